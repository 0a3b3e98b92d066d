//! The colours of a map's nodes, and the bar that explains them.

use plotters::style::RGBColor;
use plotters::style::text_anchor::HPos;

use crate::canvas::Canvas;
use crate::figure::Shading;
use crate::geometry::{Rect, extent};
use crate::{style, text};

/// From light to dark, so that it reads in grey too.
const STOPS: [[f64; 3]; 4] = [[255.0, 247.0, 188.0], [140.0, 208.0, 168.0], [44.0, 140.0, 190.0], [30.0, 44.0, 120.0]];
const UNDEFINED: RGBColor = RGBColor(0xFF, 0xFF, 0xFF);
const BAR_PIECES: u32 = 40;

pub fn colour(share: f64) -> RGBColor {
    let place = share.clamp(0.0, 1.0) * (STOPS.len() - 1) as f64;
    let low = (place as usize).min(STOPS.len() - 2);
    let [red, green, blue] =
        [0, 1, 2].map(|part| STOPS[low][part] + (place - low as f64) * (STOPS[low + 1][part] - STOPS[low][part]));
    RGBColor(red as u8, green as u8, blue as u8)
}

fn range(values: &[f64]) -> Option<[f64; 2]> {
    extent(values.iter().copied().filter(|value| value.is_finite()))
}

/// Whether text on this colour must be white.
pub fn is_dark(RGBColor(red, green, blue): RGBColor) -> bool {
    3 * u32::from(red) + 6 * u32::from(green) + u32::from(blue) < 1250
}

impl Shading {
    /// Of so many nodes.
    pub(crate) fn fills(&self, count: usize) -> Vec<RGBColor> {
        let mut fills: Vec<RGBColor> = match self {
            Self::Groups(groups) => groups.iter().map(|&group| style::colour(group)).collect(),
            Self::Scale { values, .. } => {
                let [low, high] = range(values).unwrap_or_default();
                let share = |value: f64| if high > low { (value - low) / (high - low) } else { 0.5 };
                values.iter().map(|&value| if value.is_nan() { UNDEFINED } else { colour(share(value)) }).collect()
            }
        };
        fills.resize(count, UNDEFINED);
        fills
    }

    /// Draws the bar from `top` down, in the middle of `area`, and returns its bottom.
    pub(crate) fn draw_bar(&self, canvas: &mut Canvas, area: &Rect, top: f64) -> f64 {
        let Self::Scale { label, values } = self else { return top };
        let (middle, half) = (area.centre()[0], (0.22 * area.width()).min(50.0));
        let bar = Rect { left: middle - half, right: middle + half, top: top + 2.0, bottom: top + 7.0 };
        let label = match range(values) {
            None => format!("{label}: no values"),
            Some([low, high]) => {
                for piece in (0..BAR_PIECES).map(f64::from) {
                    let left = bar.left + piece / f64::from(BAR_PIECES) * bar.width();
                    let share = if high > low { (piece + 0.5) / f64::from(BAR_PIECES) } else { 0.5 };
                    canvas.polygon(&Rect { left, ..bar }.corners(), colour(share));
                }
                canvas.outline(&bar.corners(), style::INK, style::THIN);
                for (value, x, anchor) in [(low, bar.left - 3.0, HPos::Right), (high, bar.right + 3.0, HPos::Left)] {
                    canvas.text(&short(value), [x, bar.centre()[1]], text::SMALL, anchor);
                }
                label.clone()
            }
        };
        canvas.text(
            &canvas.font.shorten(&label, area.width()),
            [middle, bar.bottom + text::SIZE],
            text::SIZE,
            HPos::Center,
        );
        bar.bottom + text::SIZE / 2.0 + text::LEADING
    }
}

/// To three digits.
pub fn short(value: f64) -> String {
    let rounded: f64 = format!("{value:.2e}").parse().expect("it is a number");
    let is_plain = rounded == 0.0 || (1e-4..1e5).contains(&rounded.abs());
    if is_plain { rounded.to_string() } else { format!("{rounded:e}") }.replace('-', "−")
}
