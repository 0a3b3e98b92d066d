//! Random rules, as trees and as text. Every product has a bounded factor, and no jump lies where values tend to, so that
//! rounding stays small.

use std::fmt;

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

#[derive(Clone)]
pub enum Tree {
    Number(f64),
    Name(String),
    /// An operator between two operands, or a function.
    Apply(&'static str, Vec<Tree>),
}

impl fmt::Display for Tree {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => write!(out, "({number})"),
            Self::Name(name) => write!(out, "{name}"),
            Self::Apply(sign @ ("+" | "-" | "*" | "/" | "^" | "<" | ">=" | "==" | "and" | "or"), operands) => {
                write!(out, "({} {sign} {})", operands[0], operands[1])
            }
            Self::Apply(sign @ ("not" | "negate"), operands) => {
                write!(out, "({} {})", sign.replace("negate", "-"), operands[0])
            }
            Self::Apply(name, operands) => {
                write!(out, "{name}({})", operands.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

/// Whether a value has taps, and whether it is on links.
pub type Shape = (bool, bool);
const NUMBER: Shape = (false, false);
const VECTOR: Shape = (true, false);

pub type Lines = Vec<(String, Tree)>;

pub const STATES: [(&str, Shape, &str); 6] = [
    ("s", NUMBER, "0.3"),
    ("t", NUMBER, "k / V"),
    ("v", VECTOR, "ones(M) * 0.3"),
    ("z", VECTOR, "tap / M"),
    ("l", (false, true), "c"),
    ("m", (true, true), "zeros(M)"),
];

pub struct Generator<'a> {
    pub dice: &'a mut ChaCha8Rng,
    pub names: Vec<(String, Shape)>,
    /// Whether values on links may appear, and whether vectors other than `x` may be heard.
    pub has_links: bool,
    pub hears_vectors: bool,
}

fn name(name: &str) -> Tree {
    Tree::Name(name.into())
}

fn apply<const N: usize>(function: &'static str, operands: [Tree; N]) -> Tree {
    Tree::Apply(function, operands.into())
}

impl Generator<'_> {
    /// The lines of a body that `sees` these names too, and that assigns a `result`.
    pub fn body(&mut self, sees: &[(&str, Shape)], result: Option<&str>, calls: &[&'static str]) -> Lines {
        let common = [("a", NUMBER), ("b", NUMBER), ("n", NUMBER), ("degree", NUMBER), ("noise_variance", NUMBER)];
        let links = [("c", (false, true)), ("own", (false, true)), ("up", (false, true))];
        let states = STATES.map(|(name, shape, _)| (name, shape));
        let all = common.iter().chain(&links).chain(&states).chain(sees).chain(sees);
        self.names =
            all.filter(|(_, shape)| self.has_links || !shape.1).map(|&(name, shape)| (name.into(), shape)).collect();

        let mut lines = Lines::new();
        for line in 0..self.dice.random_range(calls.len()..6) {
            let (target, shape, value) = if let Some(&part) = calls.get(line) {
                (format!("y{line}"), VECTOR, apply(part, [self.tree(VECTOR, 1)]))
            } else {
                let (state, shape, _) = *STATES[..if self.has_links { 6 } else { 4 }].choose(self.dice).unwrap();
                let depth = self.dice.random_range(0..4);
                let target = if self.dice.random_bool(0.6) { state.into() } else { format!("y{line}") };
                (target, shape, self.tree(shape, depth))
            };
            self.names.extend([(target.clone(), shape), (target.clone(), shape)]);
            lines.push((target, value));
        }
        if let Some(result) = result {
            let mut value = match (result, self.dice.random_range(0..4)) {
                ("sampled", _) => self.test(NUMBER, 2),
                ("x", 0) => apply("mix", [name("x")]),
                ("x", 1) => apply("total", [apply("*", [self.bounded((false, true), 2), apply("their", [name("x")])])]),
                (_, 2) => apply("+", [name(result), apply("*", [self.bounded(NUMBER, 2), self.tree(VECTOR, 1)])]),
                (_, depth) => self.tree(VECTOR, depth),
            };
            // Every call is used, and the last is sometimes the result itself.
            for line in (0..calls.len()).rev() {
                let is_result = calls.len() == 1 && self.dice.random_bool(0.5);
                value = if is_result { name("y0") } else { apply("-", [name(&format!("y{line}")), value]) };
            }
            let place =
                if calls.is_empty() && self.hears_vectors && lines.iter().all(|(name, _)| !name.starts_with('y')) {
                    self.dice.random_range(0..=lines.len())
                } else {
                    lines.len()
                };
            lines.insert(place, (result.into(), value));
        }
        // The checker refuses a last line that does nothing.
        while lines.pop_if(|(name, _)| name.starts_with('y')).is_some() {}
        lines
    }

    fn number(&mut self) -> Tree {
        Tree::Number(self.dice.random_range(-1.0..1.0))
    }

    /// A shape that spreads to this one.
    fn smaller(&mut self, (vector, links): Shape) -> Shape {
        (vector && self.dice.random_bool(0.5), links && self.dice.random_bool(0.6))
    }

    fn leaf(&mut self, shape: Shape) -> Tree {
        let fitting: Vec<_> = self.names.iter().filter(|(_, other)| *other == shape).collect();
        let can_hear_x = shape == (true, true) && self.names.iter().any(|(name, _)| name == "message");
        match self.dice.random_range(0..8) {
            0 if shape == NUMBER => self.number(),
            0 | 1 if can_hear_x => apply("their", [name(["x", "message"].choose(self.dice).unwrap())]),
            2..5 if shape.1 && (self.hears_vectors || !shape.0) => apply("their", [self.leaf((shape.0, false))]),
            _ => name(&fitting.choose(self.dice).unwrap().0),
        }
    }

    fn off_centre(&mut self, shape: Shape, depth: usize) -> Tree {
        apply("+", [self.tree(shape, depth), self.number()])
    }

    fn test(&mut self, shape: Shape, depth: usize) -> Tree {
        let other = self.smaller(shape);
        match self.dice.random_range(0..if depth == 0 { 2 } else { 6 }) {
            0 | 1 => {
                apply(["<", ">="].choose(self.dice).unwrap(), [self.off_centre(shape, depth), self.tree(other, 0)])
            }
            2 => apply("not", [self.test(shape, depth - 1)]),
            _ => {
                let join = ["and", "or", "=="].choose(self.dice).unwrap();
                apply(join, [self.test(other, depth - 1), self.test(shape, depth - 1)])
            }
        }
    }

    fn bounded(&mut self, shape: Shape, depth: usize) -> Tree {
        match self.dice.random_range(0..6) {
            0 => self.test(shape, depth),
            1 => apply("sign", [self.off_centre(shape, depth)]),
            2 => apply("clip", [self.tree(shape, depth), Tree::Number(-0.9), name("a")]),
            _ => apply(["tanh", "atan", "erf", "sin", "cos"].choose(self.dice).unwrap(), [self.tree(shape, depth)]),
        }
    }

    fn positive(&mut self, shape: Shape, depth: usize) -> Tree {
        apply("+", [Tree::Number(2.1), self.bounded(shape, depth)])
    }

    fn tree(&mut self, shape: Shape, depth: usize) -> Tree {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(shape) };
        let (other, (vector, links)) = (self.smaller(shape), shape);
        let [first, second] = if self.dice.random_bool(0.5) { [shape, other] } else { [other, shape] };
        let can_hear = self.has_links && (self.hears_vectors || !vector);
        let mut pick = |names: &[&'static str]| *names.choose(self.dice).unwrap();
        let [sum, extreme, smooth, rounding, of_taps, of_links] = [
            pick(&["+", "-"]),
            pick(&["min", "max"]),
            pick(&["sqrt", "exp", "log", "log2", "log10", "cosh", "sinh"]),
            pick(&["floor", "ceil", "round"]),
            pick(&["sum", "mean", "largest", "norm"]),
            pick(&["total", "least", "most", "median"]),
        ];
        match self.dice.random_range(0..24) {
            0..4 => apply(sum, [self.tree(first, depth), self.tree(second, depth)]),
            4 | 5 => apply("*", [self.bounded(first, depth), self.tree(second, depth)]),
            6 => apply("*", [self.tree(first, depth), self.bounded(second, depth)]),
            7 => apply("/", [self.tree(first, depth), self.positive(second, depth)]),
            8 => apply(extreme, [self.tree(first, depth), self.tree(second, depth)]),
            9 => apply(smooth, [self.positive(shape, depth)]),
            10 => apply(rounding, [self.off_centre(shape, depth)]),
            11 => apply("^", [self.positive(first, depth), self.bounded(second, depth)]),
            12 => apply("^", [self.positive(shape, depth), Tree::Number(self.dice.random_range(-2..4).into())]),
            13 | 14 => {
                let test = self.smaller(shape);
                apply("where", [self.test(test, depth), self.tree(first, depth), self.tree(second, depth)])
            }
            15 => apply(["abs", "negate"].choose(self.dice).unwrap(), [self.tree(shape, depth)]),
            16 if !vector => apply(of_taps, [self.tree((true, links), depth)]),
            17 if !vector => apply("dot", [self.bounded((true, other.1), depth), self.tree((true, links), depth)]),
            18 if !vector => {
                let gap = apply("-", [self.tree((true, links), depth), self.tree((true, other.1), depth)]);
                apply("sqrt", [apply("+", [apply("sumsq", [gap]), Tree::Number(1.0)])])
            }
            16 if vector => apply("top", [apply("+", [self.tree(shape, depth), name("z")]), self.positive(NUMBER, 0)]),
            19 | 20 if self.has_links && !links => {
                let term = self.tree((vector, true), depth);
                // The checker takes a total of the node's own value times a weight for a slip.
                let is_heard = matches!(&term, Tree::Apply(_, sides) if sides.iter().any(|side| matches!(side, Tree::Apply("their", _))));
                apply(of_links, [if of_links == "total" && !is_heard { apply("negate", [term]) } else { term }])
            }
            21 if self.has_links && !links => {
                apply("trimmed", [self.tree((vector, true), depth), self.test(NUMBER, 0)])
            }
            22 | 23 if can_hear => apply(if links { "their" } else { "mix" }, [self.tree((vector, false), depth)]),
            _ => apply("mod", [self.off_centre(shape, depth), Tree::Number(0.77)]),
        }
    }
}
