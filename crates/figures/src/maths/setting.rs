//! Where the characters of a label go. All lengths are shares of the size of its text.

use super::{Atom, Piece, Role};
use crate::font::{Face, Font};

const SCRIPT_SIZE: f64 = 0.72;
/// A script of a script of a script would be unreadable if it shrank again.
const LEAST_SIZE: f64 = 0.55;
const SCRIPT_RISE: f64 = 0.4;
const SCRIPT_DROP: f64 = 0.22;
/// Keeps a superscript off a letter that leans towards it.
const LEAN: f64 = 0.06;

/// Characters of one face and size, side by side.
pub struct Run {
    pub text: String,
    pub face: Face,
    pub size: f64,
    /// From the start of the label.
    pub left: f64,
    pub right: f64,
    /// Above the baseline.
    pub rise: f64,
}

/// The runs of a label. The last one ends where the label does.
pub fn runs(pieces: &[Piece], font: Font) -> Vec<Run> {
    let mut pen = Pen { font, x: 0.0, runs: Vec::new() };
    for piece in pieces {
        match piece {
            Piece::Text(text) => pen.write(text, Face::Upright, 1.0, 0.0),
            Piece::Maths(formula) => pen.set(&formula.atoms, 1.0, 0.0),
        }
    }
    pen.runs
}

struct Pen {
    font: Font,
    x: f64,
    runs: Vec<Run>,
}

impl Pen {
    fn write(&mut self, text: &str, face: Face, size: f64, rise: f64) {
        let left = self.x;
        self.x += size * text.chars().map(|character| self.font.advance(character, face)).sum::<f64>();
        match self.runs.last_mut() {
            Some(last) if (last.face, last.size, last.rise, last.right) == (face, size, rise, left) => {
                last.text += text;
                last.right = self.x;
            }
            _ if text.is_empty() => {}
            _ => self.runs.push(Run { text: text.into(), face, size, left, right: self.x, rise }),
        }
    }

    fn set(&mut self, atoms: &[Atom], size: f64, rise: f64) {
        let mut previous = None;
        for atom in atoms {
            // With nothing to its left to work on, a minus is a sign.
            let is_sign = atom.role == Role::Operation && previous != Some(Role::Ordinary);
            let role = if is_sign { Role::Opening } else { atom.role };
            // Scripts are set tight, as TeX does.
            if let (Some(previous), 1.0) = (previous, size) {
                self.x += space(previous, role);
            }
            self.write(&atom.text, atom.face, size, rise);
            self.scripts(atom, size, rise);
            previous = Some(role);
        }
    }

    /// One over the other, with the longer last, so that a viewer's own font decides where what follows starts.
    fn scripts(&mut self, atom: &Atom, size: f64, rise: f64) {
        let lean = if atom.face == Face::Italic { LEAN * size } else { 0.0 };
        let sides = [(&atom.below, 0.0, -SCRIPT_DROP), (&atom.above, lean, SCRIPT_RISE)];
        let mut scripts = Vec::new();
        for (atoms, indent, shift) in sides.into_iter().filter(|(atoms, ..)| !atoms.is_empty()) {
            let mut pen = Self { font: self.font, x: self.x + indent, runs: Vec::new() };
            pen.set(atoms, (size * SCRIPT_SIZE).max(LEAST_SIZE), rise + shift * size);
            scripts.push(pen);
        }
        scripts.sort_by(|a, b| a.x.total_cmp(&b.x));
        for script in scripts {
            self.x = script.x;
            self.runs.extend(script.runs);
        }
    }
}

fn space(left: Role, right: Role) -> f64 {
    match (left, right) {
        (Role::Relation, Role::Relation) => 0.0,
        (Role::Relation, _) | (_, Role::Relation) => 0.25,
        (Role::Operation, _) | (_, Role::Operation) => 0.17,
        (Role::Comma, _) | (Role::Function, Role::Ordinary) | (Role::Ordinary, Role::Function) => 0.17,
        _ => 0.0,
    }
}
