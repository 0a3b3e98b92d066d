//! Mathematics between dollar signs, in a small subset of LaTeX. Whatever is not in it stays text.

mod names;
mod parse;
mod setting;

pub(crate) use setting::{Run, runs};

use crate::font::Face;

/// A stretch of a label.
#[derive(Debug, Clone, PartialEq)]
pub enum Piece<'a> {
    /// To be shown as it is written.
    Text(&'a str),
    /// What stood between two dollar signs.
    Maths(Formula<'a>),
}

/// Mathematics that is wholly within the subset.
#[derive(Debug, Clone, PartialEq)]
pub struct Formula<'a> {
    /// With its dollar signs.
    pub(crate) written: &'a str,
    latex: String,
    atoms: Vec<Atom>,
}

impl Formula<'_> {
    /// Source for LaTeX's mathematics mode. It is put together from what was understood, and is not the label's own.
    pub fn latex(&self) -> &str {
        &self.latex
    }
}

/// A symbol or a word, with its scripts.
#[derive(Debug, Clone, PartialEq)]
struct Atom {
    text: String,
    face: Face,
    role: Role,
    below: Vec<Atom>,
    above: Vec<Atom>,
}

/// Decides the space around an atom.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Role {
    Ordinary,
    Function,
    Operation,
    Relation,
    Opening,
    Comma,
}

/// Cuts a label into text and mathematics.
///
/// So that prices stay prices, an opening `$` has no space after it, and a closing one has no space before it and no
/// digit after it.
///
/// ```
/// use difflab_figures::{Piece, pieces};
///
/// assert!(matches!(&pieces(r"step $\mu_k$")[..], [Piece::Text("step "), Piece::Maths(_)]));
/// assert_eq!(pieces("costs $5 or $6"), [Piece::Text("costs $5 or $6")]);
/// ```
pub fn pieces(label: &str) -> Vec<Piece<'_>> {
    let (mut pieces, mut done) = (Vec::new(), 0);
    let mut signs = label.match_indices('$').map(|(at, _)| at).peekable();
    while let (Some(open), Some(&close)) = (signs.next(), signs.peek()) {
        let inner = &label[open + 1..close];
        if inner.trim() != inner || label[close + 1..].starts_with(|next: char| next.is_ascii_digit()) {
            continue;
        }
        signs.next();
        if let Some((atoms, latex)) = parse::formula(inner) {
            pieces.extend((done < open).then(|| Piece::Text(&label[done..open])));
            pieces.push(Piece::Maths(Formula { written: &label[open..=close], latex, atoms }));
            done = close + 1;
        }
    }
    pieces.extend((done < label.len()).then(|| Piece::Text(&label[done..])));
    pieces
}

/// A label for places that hold only characters, such as a document's title: `$\mu_k$` becomes `μ_k`.
pub(crate) fn plain(label: &str) -> String {
    fn spell(atoms: &[Atom]) -> String {
        let script = |sign: char, atoms: &[Atom]| match atoms.len() {
            0 => String::new(),
            1 => format!("{sign}{}", spell(atoms)),
            _ => format!("{sign}({})", spell(atoms)),
        };
        atoms.iter().flat_map(|atom| [atom.text.clone(), script('_', &atom.below), script('^', &atom.above)]).collect()
    }
    let spelt = pieces(label).into_iter().map(|piece| match piece {
        Piece::Text(text) => text.to_owned(),
        Piece::Maths(formula) => spell(&formula.atoms),
    });
    spelt.collect()
}
