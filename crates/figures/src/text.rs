//! Fitting text into a width.

use crate::font::{Face, Font};
use crate::maths::{self, Piece};

/// The size of text, in points.
pub const SIZE: f64 = 8.0;
/// The smallest size that still reads in print, for crowded names.
pub const SMALL: f64 = 6.0;
/// The distance between baselines.
pub const LEADING: f64 = 9.6;
/// Room for the widest likely stand-in, a DejaVu that is not condensed.
const FALLBACK_ALLOWANCE: f64 = 1.11;
const MAX_CHARACTERS: usize = 300;

/// One line of bounded length, with single spaces for white space and for whatever XML forbids.
pub fn clean(text: &str) -> String {
    let blank = |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    let start: String = text.chars().take(MAX_CHARACTERS).collect();
    let line = start.split(blank).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    if start.len() < text.len() { line + "…" } else { line }
}

/// What a line is never broken within: a character, or a formula.
struct Unit {
    /// Where it begins in the text.
    at: usize,
    first: char,
    width: f64,
}

impl Font {
    /// The room that one line takes at [`SIZE`].
    pub(crate) fn width(self, text: &str) -> f64 {
        self.units(text, f64::INFINITY).iter().map(|unit| unit.width).sum()
    }

    pub(crate) fn widest<'a>(self, lines: impl IntoIterator<Item = &'a String>) -> f64 {
        lines.into_iter().map(|line| self.width(line)).fold(0.0, f64::max)
    }

    /// Breaks text at spaces, or failing that anywhere. What `max_lines` cannot hold becomes an ellipsis.
    pub(crate) fn wrap(self, text: &str, room: f64, max_lines: usize) -> Vec<String> {
        let text = clean(text);
        let mut rest = text.as_str();
        let mut lines = Vec::new();
        loop {
            let units = self.units(rest, room);
            let Some(count) = fitting(&units, room) else { break };
            if lines.len() + 1 >= max_lines {
                let count = fitting(&units, room - self.width("…")).unwrap_or(count);
                lines.push(format!("{}…", rest[..units[count].at].trim_end()));
                return lines;
            }
            let space = units[..=count].iter().rfind(|unit| unit.first == ' ').map(|unit| unit.at);
            let joint = || units[..count].iter().rfind(|unit| "._/-".contains(unit.first)).map(|unit| unit.at + 1);
            let end = space.or_else(joint).unwrap_or(units[count].at);
            lines.push(rest[..end].to_owned());
            rest = rest[end..].trim_start();
        }
        lines.extend((!rest.is_empty()).then(|| rest.to_owned()));
        lines
    }

    /// One line that fits.
    pub(crate) fn shorten(self, text: &str, room: f64) -> String {
        self.wrap(text, room, 1).pop().unwrap_or_default()
    }

    /// A formula that is wider than `room` counts as the characters that it is written with, so that it can be broken.
    fn units(self, text: &str, room: f64) -> Vec<Unit> {
        let (mut units, mut start) = (Vec::new(), 0);
        for piece in maths::pieces(text) {
            let (written, whole) = match &piece {
                Piece::Text(text) => (*text, None),
                Piece::Maths(formula) => {
                    let end = maths::runs(std::slice::from_ref(&piece), self).last().map_or(0.0, |run| run.right);
                    (formula.written, Some(points(end)).filter(|&width| width <= room))
                }
            };
            match whole {
                Some(width) => units.push(Unit { at: start, first: '$', width }),
                None => units.extend(written.char_indices().map(|(at, first)| Unit {
                    at: start + at,
                    first,
                    width: points(self.advance(first, Face::Upright)),
                })),
            }
            start += written.len();
        }
        units
    }
}

fn points(advance: f64) -> f64 {
    // The floor keeps text that fits short in bytes too, whatever marks it piles up.
    advance.max(0.2) * SIZE * FALLBACK_ALLOWANCE
}

/// How many units fit, unless all do. The very first always fits.
fn fitting(units: &[Unit], room: f64) -> Option<usize> {
    let mut used = 0.0;
    units.iter().position(|unit| {
        used += unit.width;
        unit.at > 0 && used > room
    })
}
