//! Any text as source that pdfLaTeX takes, with amssymb and in either of the usual font encodings.
//!
//! Only what is listed is typeset. Anything else shows as its code point in a frame, so no text can stop a compilation.

mod symbols;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use difflab_figures::Piece;

use symbols::{ACCENTS, ACCENTS_BELOW, COMPANION, GREEK, MATHEMATICS, SUBSCRIPTS, SUPERSCRIPTS, T1_ONLY, TEXT};

/// TeX's lines and widths have limits, and this many characters are wider than any page.
const LONGEST: usize = 400;
/// TeX nests only so deep, and no script stacks more marks on a letter.
const MOST_MARKS: usize = 3;

/// Source for one character, and the mode that it needs.
enum Glyph {
    Text(String),
    Math(String),
}

impl Glyph {
    fn in_text(self) -> String {
        match self {
            Self::Text(source) => source,
            Self::Math(source) => format!("${source}$"),
        }
    }

    fn in_math(self) -> String {
        match self {
            Self::Text(source) => format!(r"\textrm{{{source}}}"),
            Self::Math(source) => source,
        }
    }
}

/// A user's label: its formulas as mathematics, if they are within the subset that figures know, and the rest as text.
pub fn label(text: &str) -> String {
    let end = text.char_indices().nth(LONGEST).map_or(text.len(), |(at, _)| at);
    let pieces = difflab_figures::pieces(&text[..end]).into_iter().map(|piece| match piece {
        Piece::Text(text) => escape(text),
        Piece::Maths(formula) => format!("${}$", formula.latex()),
    });
    pieces.chain((end < text.len()).then(|| escape("…"))).collect()
}

pub fn escape(text: &str) -> String {
    let mut characters: Vec<char> = text.nfc().filter(|&c| !is_invisible(c)).take(LONGEST + 1).collect();
    if let Some(last) = characters.get_mut(LONGEST) {
        *last = '…';
    }
    let mut source = String::new();
    for cluster in characters.chunk_by(|_, &next| is_combining_mark(next)) {
        let next = marked(cluster).map_or_else(|| cluster.iter().map(|&c| stand_in(c)).collect(), Glyph::in_text);
        // Twice in a row, these would merge into a dash or a quotation mark.
        if ["-", "'", ","].contains(&next.as_str()) && source.ends_with(&next) {
            source += "{}";
        }
        source += &next;
    }
    source
}

/// Joiners, direction marks, variation selectors and the soft hyphen.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2064}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
}

fn stand_in(c: char) -> String {
    format!(r"{{\fboxsep=1pt\fbox{{\tiny U+{:04X}}}}}", u32::from(c))
}

/// A character with its combining marks.
fn marked(cluster: &[char]) -> Option<Glyph> {
    if let [single] = cluster
        && let Some(glyph) = plain(*single)
    {
        return Some(glyph);
    }
    let decomposed: Vec<char> = cluster.iter().copied().nfd().collect();
    let (&base, marks) = decomposed.split_first().filter(|(_, marks)| marks.len() <= MOST_MARKS)?;
    let below = |mark: &char| ACCENTS_BELOW.iter().find(|accent| accent.0 == *mark).map(|accent| accent.1);
    let above: Vec<char> = marks.iter().copied().filter(|mark| below(mark).is_none()).collect();
    let mut glyph = match base {
        'i' | 'j' if !above.is_empty() => Glyph::Text(format!(r"\{base}")),
        _ => plain(base)?,
    };
    for (index, mark) in above.into_iter().enumerate() {
        let &(_, in_text, in_math) = ACCENTS.iter().find(|accent| accent.0 == mark)?;
        glyph = match (glyph, in_text, in_math) {
            // An accent of text sits only on a bare letter.
            (Glyph::Text(letter), Some(accent), _) if index == 0 && base.is_ascii_alphabetic() => {
                Glyph::Text(format!("{accent}{{{letter}}}"))
            }
            (glyph, _, accent) => Glyph::Math(format!("{}{{{}}}", accent?, glyph.in_math())),
        };
    }
    for accent in marks.iter().filter_map(below) {
        let is_bare = base.is_ascii_alphabetic() && marks.len() == 1;
        let under = if is_bare { glyph.in_text() } else { format!(r"\mbox{{{}}}", glyph.in_text()) };
        glyph = Glyph::Text(format!("{accent}{{{under}}}"));
    }
    Some(glyph)
}

/// A character that bears no mark.
fn plain(c: char) -> Option<Glyph> {
    let find = |table: &[(char, &'static str)]| table.iter().find(|entry| entry.0 == c).map(|entry| entry.1);
    if let Some(source) = find(MATHEMATICS) {
        return Some(Glyph::Math(source.into()));
    } else if let Some(source) = find(TEXT) {
        // The braces end the command's name, and keep it out of ligatures.
        return Some(Glyph::Text(format!("{{{source}}}")));
    } else if let Some(command) = find(T1_ONLY) {
        return Some(Glyph::Text(format!(r"{{\UseTextSymbol{{T1}}{command}}}")));
    }
    Some(match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => Glyph::Text(format!(r"\{c}")),
        '"' => Glyph::Text(r"\texttt{\char34}".into()),
        // After a row's end, these would be read as options of that command.
        '[' | '*' => Glyph::Text(format!("{{{c}}}")),
        _ if c.is_control() || c.is_whitespace() => Glyph::Text(" ".into()),
        _ if c.is_ascii() || COMPANION.contains(c) => Glyph::Text(c.into()),
        'α'..='ω' => Glyph::Math(GREEK[0][c as usize - 'α' as usize].into()),
        'Α'..='Ρ' | 'Σ'..='Ω' => Glyph::Math(GREEK[1][c as usize - 'Α' as usize].into()),
        _ => return variant(c),
    })
}

/// A character that Unicode defines as others in some style: raised, lowered, bold, joined and so on.
fn variant(c: char) -> Option<Glyph> {
    let parts: Vec<char> = [c].into_iter().nfkc().collect();
    if parts == [c] {
        return None;
    }
    let script = |place: &str| {
        let source = match plain(parts[0])? {
            // Unlike `\textrm`, this shrinks.
            Glyph::Text(letter) => format!(r"\mathrm{{{letter}}}"),
            Glyph::Math(symbol) => symbol,
        };
        Some(Glyph::Math(format!("{{}}{place}{{{source}}}")))
    };
    let alphabet = |command: &str| Some(Glyph::Math(format!("{command}{{{}}}", parts[0])));
    let is_capital = parts[0].is_ascii_uppercase();
    match c {
        _ if SUBSCRIPTS.contains(c) => script("_"),
        _ if SUPERSCRIPTS.contains(c) => script("^"),
        '𝐀'..='𝐳' | '𝟎'..='𝟗' => alphabet(r"\mathbf"),
        '𝐴'..='𝑧' | 'ℎ' => alphabet(""),
        '𝑨'..='𝒛' => Some(Glyph::Text(format!(r"\mbox{{\boldmath${}$}}", parts[0]))),
        '𝒜'..='𝓏' | 'ℬ' | 'ℰ' | 'ℱ' | 'ℋ' | 'ℐ' | 'ℒ' | 'ℳ' | 'ℛ' if is_capital => {
            alphabet(r"\mathcal")
        }
        '𝔄'..='𝔷' | 'ℭ' | 'ℌ' | 'ℨ' => alphabet(r"\mathfrak"),
        '𝔸'..='𝕫' | 'ℂ' | 'ℍ' | 'ℕ' | 'ℙ' | 'ℚ' | 'ℝ' | 'ℤ' if is_capital => alphabet(r"\mathbb"),
        '𝖠'..='𝗓' | '𝟢'..='𝟫' => alphabet(r"\mathsf"),
        '𝙰'..='𝚣' | '𝟶'..='𝟿' => alphabet(r"\mathtt"),
        '𝛢'..='𝜛' => plain(parts[0]),
        '𝚨'..='𝛡' | '𝜜'..='𝝕' => {
            Some(Glyph::Text(format!(r"\mbox{{\boldmath{}}}", plain(parts[0])?.in_text())))
        }
        '⅐'..='⅞' => {
            let fraction = String::from_iter(parts);
            fraction.split_once('⁄').map(|(top, bottom)| Glyph::Math(format!(r"\frac{{{top}}}{{{bottom}}}")))
        }
        // Digraphs, ligatures, Roman numerals, repeated primes and integrals, and the wide forms of ASCII.
        'Ĳ' | 'ĳ' | 'Ǆ'..='ǌ' | 'ﬀ'..='ﬆ' | 'Ⅰ'..='ⅿ' | '″' | '‴' | '∬' | '∭' | '℉' | '！'..='～' => {
            Some(Glyph::Text(format!("{{{}}}", escape(&String::from_iter(parts)))))
        }
        _ => None,
    }
}
