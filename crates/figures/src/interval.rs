//! The uncertainty of a series: a shaded band, or error bars.

use plotters::style::Color;

use crate::axes::Axes;
use crate::canvas::Canvas;
use crate::decimate::{Keep, extremes, straighten};
use crate::figure::Series;
use crate::geometry::{GAP, Rect, is_gap, pieces};
use crate::style::Pen;

/// A band is an envelope, so it needs less detail than its curve.
const COLUMN: f64 = 1.0;
/// More bars than this would merge, and are drawn as a band.
const MAX_BARS: usize = 150;
const CAP: f64 = 1.8;

pub fn draw(canvas: &mut Canvas, series: &Series, axes: &Axes, frame: &Rect, budget: usize) {
    let Some([low, high]) = &series.band else { return };
    let colour = Pen::of(series).stroke.colour;
    let spans = series.x.iter().zip(low).zip(high).map(|((&x, &low), &high)| {
        let (top, bottom) = (axes.project(frame, x, high), axes.up(frame, low));
        if is_gap(&top) { [GAP; 2] } else { [top, [top[0], if bottom.is_nan() { frame.bottom + 1.0 } else { bottom }]] }
    });

    let bars = series.points && series.x.len() <= MAX_BARS;
    let upper = extremes(spans.clone().map(|[top, _]| top), COLUMN, Keep::Top);
    let lower = extremes(spans.clone().map(|[_, bottom]| bottom), COLUMN, Keep::Bottom);
    canvas.within(budget, |canvas, coarseness| {
        if bars && coarseness == 1.0 {
            for span in spans.clone() {
                let caps = span.into_iter().filter(|&end| frame.contains(end));
                let caps = caps.map(|[x, y]| vec![[x - CAP, y], [x + CAP, y]]);
                for line in caps.chain(pieces(&frame.clip_line(&span)).map(<[_]>::to_vec)) {
                    canvas.line(&line, colour, 0.6);
                }
            }
            return;
        }
        let upper = extremes(upper.iter().copied(), COLUMN * coarseness, Keep::Top);
        let lower = extremes(lower.iter().copied(), COLUMN * coarseness, Keep::Bottom);
        for (upper, lower) in pieces(&upper).zip(pieces(&lower)) {
            let mut ring = straighten(upper, 0.1);
            ring.extend(straighten(lower, 0.1).iter().rev());
            let ring = frame.clip_polygon(ring);
            if !ring.is_empty() {
                canvas.polygon(&ring, colour.mix(0.22));
            }
        }
    });
}
