//! A value per node, each on a stem from zero.

use std::borrow::Cow;

use crate::axes::Axes;
use crate::canvas::Canvas;
use crate::decimate::{Keep, extremes};
use crate::figure::Stems;
use crate::font::Font;
use crate::geometry::{Rect, is_gap};
use crate::ruler::Ruler;
use crate::style;

pub fn axes(stems: &Stems, font: Font) -> Axes<'_> {
    let mut names = Cow::Borrowed(stems.labels.as_slice());
    for index in names.len()..stems.values.len() {
        names.to_mut().push((index + 1).to_string());
    }
    let mut y = Ruler::linear(&stems.y_label, stems.values.iter().copied().chain([0.0]));
    if !stems.values.iter().any(|&value| value < 0.0) {
        y.start_at_zero();
    }
    Axes { x: Ruler::categorical(&stems.x_label, names), y, font }
}

pub fn draw(canvas: &mut Canvas, stems: &Stems, axes: &Axes, frame: &Rect, budget: usize) {
    let (colour, zero) = (style::colour(0), axes.up(frame, 0.0));
    let slot = axes.across(frame, 1.0) - axes.across(frame, 0.0);
    let finite = stems.values.iter().enumerate().filter(|(_, value)| value.is_finite());
    let tips = finite.map(|(index, &value)| axes.project(frame, index as f64, value));
    canvas.within(budget, |canvas, coarseness| {
        let column = 0.5 * coarseness;
        let width = if slot < column { 1.2 * column } else { (0.5 * slot).clamp(0.3, 0.9) };
        for mut tip in extremes(tips.clone(), column, Keep::Both).into_iter().filter(|tip| !is_gap(tip)) {
            if slot < column {
                tip[0] = ((tip[0] / column).floor() + 0.5) * column;
            }
            canvas.line(&[[tip[0], zero], tip], colour, width);
            if slot > 2.0 * coarseness {
                canvas.disc(tip, (0.4 * slot).min(2.0), colour);
            }
        }
    });
    canvas.line(&[[frame.left, zero], [frame.right, zero]], style::INK, style::THIN);
}
