//! Reads a formula, and writes it again for LaTeX as it goes. `None` means that it is not within the subset.

use super::names::{ACCENTS, FUNCTIONS, GREEK, SYMBOLS};
use super::{Atom, Role};
use crate::font::Face;

/// In bytes. No label has room for more.
const LONGEST: usize = 200;
/// Of braces, commands and scripts within each other.
const DEEPEST: usize = 8;

pub fn formula(source: &str) -> Option<(Vec<Atom>, String)> {
    let mut parser = Parser { rest: Some(source).filter(|_| source.len() <= LONGEST)?, latex: String::new(), depth: 0 };
    let atoms = parser.list(None)?;
    (parser.rest.is_empty() && !atoms.is_empty()).then_some((atoms, parser.latex))
}

struct Parser<'a> {
    rest: &'a str,
    latex: String,
    depth: usize,
}

fn atom(text: impl Into<String>, face: Face, role: Role) -> Atom {
    Atom { text: text.into(), face, role, below: Vec::new(), above: Vec::new() }
}

fn blank() -> Atom {
    atom("", Face::Upright, Role::Ordinary)
}

/// Wherever a method takes a `face`, it is that of an enclosing `\mathrm` or `\mathbf`.
impl Parser<'_> {
    /// The next character that is not a space.
    fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start_matches(' ');
        self.rest.chars().next()
    }

    fn take(&mut self) -> Option<char> {
        let next = self.peek()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    /// Items with their scripts, up to a closing brace or the end.
    fn list(&mut self, face: Option<Face>) -> Option<Vec<Atom>> {
        let mut atoms = Vec::new();
        while let Some(next) = self.peek().filter(|&next| next != '}') {
            let mut item = if matches!(next, '_' | '^') { Vec::new() } else { self.item(face)? };
            if item.last().is_none_or(|last| !last.below.is_empty() || !last.above.is_empty()) {
                item.push(blank());
                // TeX looks through braces around an accent, and would find two scripts on it.
                if matches!(self.peek(), Some('_' | '^')) {
                    self.latex += "{}";
                }
            }
            self.scripts(item.last_mut()?, face)?;
            atoms.extend(item.into_iter().filter(|atom| *atom != blank()));
        }
        Some(atoms)
    }

    fn scripts(&mut self, base: &mut Atom, face: Option<Face>) -> Option<()> {
        while let Some(sign @ ('_' | '^')) = self.peek() {
            self.take();
            self.latex.push(sign);
            let script = if sign == '_' { &mut base.below } else { &mut base.above };
            // LaTeX stops at a second script on the same side.
            *script = self.argument(face).filter(|atoms| script.is_empty() && !atoms.is_empty())?;
        }
        Some(())
    }

    /// An item, which LaTeX gets in braces whether it has them or not.
    fn argument(&mut self, face: Option<Face>) -> Option<Vec<Atom>> {
        if self.peek()? == '{' {
            return self.item(face);
        }
        self.latex.push('{');
        let atoms = self.item(face);
        self.latex.push('}');
        atoms
    }

    /// A character, a command with its argument, or a list in braces.
    fn item(&mut self, face: Option<Face>) -> Option<Vec<Atom>> {
        self.depth = Some(self.depth + 1).filter(|&depth| depth <= DEEPEST)?;
        let atoms = match self.take()? {
            '{' => {
                self.latex.push('{');
                let atoms = self.list(face)?;
                self.take()?;
                self.latex.push('}');
                atoms
            }
            '\\' => self.command(face)?,
            character => vec![self.character(character, face)?],
        };
        self.depth -= 1;
        Some(atoms)
    }

    fn character(&mut self, character: char, face: Option<Face>) -> Option<Atom> {
        let (shown, face, role) = match character {
            'a'..='z' | 'A'..='Z' => (character, face.unwrap_or(Face::Italic), Role::Ordinary),
            '0'..='9' => (character, face.unwrap_or(Face::Upright), Role::Ordinary),
            '.' | '/' | '|' | '!' | ')' | ']' => (character, Face::Upright, Role::Ordinary),
            '(' | '[' => (character, Face::Upright, Role::Opening),
            ',' | ';' => (character, Face::Upright, Role::Comma),
            '=' | '<' | '>' | ':' => (character, Face::Upright, Role::Relation),
            '+' => ('+', Face::Upright, Role::Operation),
            '-' => ('−', Face::Upright, Role::Operation),
            '*' => ('∗', Face::Upright, Role::Operation),
            '\'' => {
                // A bare prime is a superscript to LaTeX, and might be a second one.
                self.latex += "{{}'}";
                return Some(atom('′', Face::Upright, Role::Ordinary));
            }
            _ => {
                let mut named = GREEK.iter().copied().chain(SYMBOLS.iter().map(|&(name, symbol, _)| (name, symbol)));
                // A bare `%`, `{` or `}` means something else than the command for it.
                let (name, _) = named.find(|&(_, symbol)| symbol == character && !character.is_ascii())?;
                return self.symbol(name, face);
            }
        };
        self.latex.push(character);
        Some(atom(shown, face, role))
    }

    fn command(&mut self, face: Option<Face>) -> Option<Vec<Atom>> {
        let letters = self.rest.bytes().take_while(u8::is_ascii_alphabetic).count();
        let (name, rest) = self.rest.split_at_checked(letters.max(1))?;
        self.rest = rest;
        if let Some((name, mark)) = ACCENTS.iter().find(|accent| accent.0 == name) {
            self.latex += &format!("{{\\{name}");
            let [mut letter] = <[Atom; 1]>::try_from(self.argument(face)?).ok()?;
            self.latex.push('}');
            letter.text.push(*mark);
            return Some(vec![letter]);
        }
        let (command, face) = match name {
            "mathrm" => (r"\mathrm", Face::Upright),
            "mathbf" => (r"\mathbf", Face::Bold),
            "text" | "textrm" => return self.words(),
            _ => return Some(vec![self.symbol(name, face)?]),
        };
        self.latex += command;
        self.argument(Some(face))
    }

    /// The argument of `\text`, which LaTeX alone has no command for that shrinks in a script.
    fn words(&mut self) -> Option<Vec<Atom>> {
        let (words, rest) = self.rest.strip_prefix('{')?.split_once('}')?;
        self.rest = rest;
        self.latex += &format!(r"\mathrm{{{}}}", words.replace(' ', r"\ ").replace('-', r"\mbox{-}"));
        let is_plain =
            words.chars().all(|character| character.is_ascii_alphanumeric() || " .,-()/".contains(character));
        is_plain.then(|| vec![atom(words, Face::Upright, Role::Ordinary)])
    }

    fn symbol(&mut self, name: &str, face: Option<Face>) -> Option<Atom> {
        let (name, atom) = if let Some(&(name, letter)) = GREEK.iter().find(|letter| letter.0 == name) {
            let face = if letter.is_lowercase() { Face::Italic } else { face.unwrap_or(Face::Upright) };
            (name, atom(letter, face, Role::Ordinary))
        } else if let Some(&(name, symbol, role)) = SYMBOLS.iter().find(|symbol| symbol.0 == name) {
            (name, atom(symbol, Face::Upright, role))
        } else {
            let &name = FUNCTIONS.iter().find(|&&function| function == name)?;
            (name, atom(name, Face::Upright, Role::Function))
        };
        // The space ends the command's name.
        self.latex += &format!("\\{name} ");
        Some(atom)
    }
}
