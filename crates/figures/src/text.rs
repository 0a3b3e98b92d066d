//! The font, and fitting text into a width with its advances.

use std::sync::LazyLock;

/// The size of text, in points.
pub const SIZE: f64 = 8.0;
/// The smallest size that still reads in print, for crowded names.
pub const SMALL: f64 = 6.0;
/// The distance between baselines.
pub const LEADING: f64 = 9.6;
/// The bundled font, then others of nearly its widths for viewers that lack it.
pub const FAMILIES: &str = "'DejaVu Sans Condensed', Helvetica, Arial, sans-serif";
/// Room for the widest likely stand-in, DejaVu Sans.
const FALLBACK_ALLOWANCE: f64 = 1.11;
const MAX_CHARACTERS: usize = 300;

pub fn font() -> &'static [u8] {
    dejavu::sans_condensed::regular()
}

static FACE: LazyLock<ttf_parser::Face> =
    LazyLock::new(|| ttf_parser::Face::parse(font(), 0).expect("the bundled font is valid"));

fn advance(character: char) -> f64 {
    let units = FACE.glyph_index(character).and_then(|glyph| FACE.glyph_hor_advance(glyph));
    let ems = units.map_or(1.0, |units| f64::from(units) / f64::from(FACE.units_per_em()));
    // The floor keeps text that fits short in bytes too, whatever marks it piles up.
    ems.max(0.2) * SIZE * FALLBACK_ALLOWANCE
}

/// The room that one line takes at [`SIZE`].
pub fn width(text: &str) -> f64 {
    text.chars().map(advance).sum()
}

pub fn widest<'a>(lines: impl IntoIterator<Item = &'a String>) -> f64 {
    lines.into_iter().map(|line| width(line)).fold(0.0, f64::max)
}

/// One line of bounded length, with single spaces for white space and for whatever XML forbids.
pub fn clean(text: &str) -> String {
    let blank = |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    let start: String = text.chars().take(MAX_CHARACTERS).collect();
    let line = start.split(blank).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    if start.len() < text.len() { line + "…" } else { line }
}

/// Breaks text at spaces, or failing that anywhere. What `max_lines` cannot hold becomes an ellipsis.
pub fn wrap(text: &str, room: f64, max_lines: usize) -> Vec<String> {
    let text = clean(text);
    let mut rest = text.as_str();
    let mut lines = Vec::new();
    while let Some(end) = overflow(rest, room) {
        if lines.len() + 1 >= max_lines {
            let end = overflow(rest, room - advance('…')).unwrap_or(end);
            lines.push(format!("{}…", rest[..end].trim_end()));
            return lines;
        }
        let (head, tail) = rest.split_at(end);
        let joint = || head.rfind(['.', '_', '/', '-']).map(|at| at + 1);
        let end = if tail.starts_with(' ') { end } else { head.rfind(' ').or_else(joint).unwrap_or(end) };
        lines.push(rest[..end].to_owned());
        rest = rest[end..].trim_start();
    }
    lines.extend((!rest.is_empty()).then(|| rest.to_owned()));
    lines
}

/// One line that fits.
pub fn shorten(text: &str, room: f64) -> String {
    wrap(text, room, 1).pop().unwrap_or_default()
}

/// Where the first character that does not fit begins. The very first always fits.
fn overflow(text: &str, room: f64) -> Option<usize> {
    let mut used = 0.0;
    text.char_indices().find_map(|(at, character)| {
        used += advance(character);
        (at > 0 && used > room).then_some(at)
    })
}
