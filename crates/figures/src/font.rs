//! The bundled fonts, and how wide their characters are.

use std::sync::LazyLock;

/// The typeface of a figure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Font {
    /// DejaVu Sans Condensed.
    #[default]
    Sans,
    /// DejaVu Serif Condensed.
    Serif,
}

/// Text is upright, and mathematics needs the others.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Face {
    Upright,
    Italic,
    Bold,
}

/// Each face in each font. The upright ones come first, since a missing character is looked for in this order.
pub fn files() -> [&'static [u8]; 6] {
    use dejavu::{sans_condensed as sans, serif_condensed as serif};
    [sans::regular(), serif::regular(), sans::oblique(), serif::italic(), sans::bold(), serif::bold()]
}

static FACES: LazyLock<[ttf_parser::Face; 6]> =
    LazyLock::new(|| files().map(|file| ttf_parser::Face::parse(file, 0).expect("the bundled fonts are valid")));

impl Font {
    /// The bundled font, then others of nearly its widths for viewers that lack it.
    pub(crate) fn families(self) -> &'static str {
        match self {
            Self::Sans => "'DejaVu Sans Condensed', Helvetica, Arial, sans-serif",
            Self::Serif => "'DejaVu Serif Condensed', Georgia, 'Times New Roman', serif",
        }
    }

    /// How far a character moves the pen, as a share of the size of the text.
    pub(crate) fn advance(self, character: char, face: Face) -> f64 {
        let advance = |face: &ttf_parser::Face| {
            let units = face.glyph_hor_advance(face.glyph_index(character)?)?;
            Some(f64::from(units) / f64::from(face.units_per_em()))
        };
        advance(&FACES[2 * face as usize + self as usize]).or_else(|| advance(&FACES[0])).unwrap_or(1.0)
    }
}
