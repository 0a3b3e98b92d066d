//! A kernel for each value of a program. Where one kernel can do the work of several values, those in between are never
//! stored. No pattern changes a rounding.

use std::collections::HashMap;

use difflab_formula::{Binary, Id, Operation, OverLinks, OverTaps, Program};

use crate::formulas::tape::{Kernel, Place, Straight};

/// A kernel, if the value takes one, and its sources. A source that is `None` is 1, as a number or at every tap.
pub(super) type Pattern = (Option<Kernel>, Vec<Option<Id>>);

pub(super) struct Patterns<'a> {
    program: &'a Program,
    /// Whether a value has one use, and is not in a register already.
    is_passing: Vec<bool>,
    pub is_setup: bool,
}

fn pattern<const N: usize>(kernel: Kernel, sources: [Id; N]) -> Pattern {
    (Some(kernel), sources.map(Some).into())
}

impl<'a> Patterns<'a> {
    pub fn new(program: &'a Program, stored: &HashMap<Id, Place>) -> Self {
        let mut uses = vec![0; program.values.len()];
        let operands = program.values.iter().flat_map(|value| &value.operands);
        operands.chain(program.outputs.iter().map(|(_, id)| id)).for_each(|&id| uses[id] += 1);
        let is_passing = (0..uses.len()).map(|id| uses[id] == 1 && !stored.contains_key(&id)).collect();
        Self { program, is_passing, is_setup: false }
    }

    pub fn of(&self, id: Id) -> Pattern {
        self.of_vectors(id).or_else(|| self.of_several(id)).unwrap_or_else(|| self.of_one(id))
    }

    fn is_vector(&self, id: Id) -> bool {
        self.program[id].shape.is_vector
    }

    fn operands(&self, id: Id, function: Binary) -> Option<[Id; 2]> {
        let value = &self.program[id];
        (value.operation == Operation::Binary(function)).then(|| [value.operands[0], value.operands[1]])
    }

    fn vectors(&self, id: Id, function: Binary) -> Option<[Id; 2]> {
        self.operands(id, function).filter(|operands| operands.iter().all(|&id| self.is_vector(id)))
    }

    /// A vector as a number times a vector.
    fn term(&self, id: Id) -> [Option<Id>; 2] {
        self.program.as_scaled(id).map_or([None, Some(id)], |parts| parts.map(Some))
    }

    /// A sum or a difference of two vectors, and whether it is the latter.
    fn as_sum(&self, id: Id) -> Option<([Id; 2], bool)> {
        let sum = self.vectors(id, Binary::Add).map(|terms| (terms, false));
        sum.or_else(|| self.vectors(id, Binary::Subtract).map(|terms| (terms, true)))
    }

    fn of_vectors(&self, id: Id) -> Option<Pattern> {
        if let Some(([a, b], is_difference)) = self.as_sum(id) {
            let (terms, negated) = match self.as_sum(a).filter(|_| self.is_passing[a]) {
                Some(([first, second], is_negated)) => (vec![first, second, b], [false, is_negated, is_difference]),
                None => (vec![a, b], [false, is_difference, false]),
            };
            let kernel = Kernel::Sum { terms: terms.len(), negated, in_place: None };
            return Some((Some(kernel), terms.into_iter().flat_map(|id| self.term(id)).collect()));
        }
        Some(match (self.program[id].operation, &self.program[id].operands[..]) {
            (Operation::OverTaps(OverTaps::Sum), &[x]) => {
                let [a, b] = self.vectors(x, Binary::Multiply)?;
                let ends = self.vectors(a, Binary::Subtract).filter(|_| a == b);
                ends.map_or(pattern(Kernel::Dot, [a, b]), |ends| pattern(Kernel::Distance, ends))
            }
            (Operation::OverLinks(OverLinks::Total), &[x]) if self.is_vector(x) => {
                (Some(Kernel::WeightedTotal), self.term(x).into())
            }
            (Operation::OnTaps, &[x]) => (Some(Kernel::SCALE), vec![Some(x), None]),
            (Operation::Where, &[test, yes, no]) if self.is_vector(id) && !self.is_vector(test) => {
                pattern(Kernel::Choose { in_place: false }, [test, yes, no])
            }
            _ => pattern(Kernel::SCALE, self.program.as_scaled(id)?),
        })
    }

    /// Two operations in one pass, where the first has the shape of the second.
    fn of_several(&self, id: Id) -> Option<Pattern> {
        let inner = |operand: Id, function| {
            let fits = self.is_passing[operand] && self.program[operand].shape == self.program[id].shape;
            self.operands(operand, function).filter(|_| fits && !self.is_setup)
        };
        let with_product = |kernel, x, product| inner(product, Binary::Multiply).map(|[a, b]| (kernel, [x, a, b]));
        let (kernel, sources) = match (self.program[id].operation, &self.program[id].operands[..]) {
            (Operation::Binary(Binary::Add), &[a, b]) => {
                with_product(Straight::AddProduct, a, b).or_else(|| with_product(Straight::AddProduct, b, a))?
            }
            (Operation::Binary(Binary::Subtract), &[a, b]) => with_product(Straight::SubtractProduct, a, b)?,
            (Operation::Binary(Binary::Min), &[a, high]) => {
                inner(a, Binary::Max).map(|[x, low]| (Straight::Clip, [x, low, high]))?
            }
            _ => return None,
        };
        Some(pattern(Kernel::Straight(kernel), sources))
    }

    fn of_one(&self, id: Id) -> Pattern {
        let mut sources: Vec<_> = self.program[id].operands.iter().copied().map(Some).collect();
        let kernel = match self.program[id].operation {
            Operation::Binary(function) => Some(Kernel::Straight(match function {
                Binary::Less | Binary::Greater => Straight::Less,
                Binary::AtMost | Binary::AtLeast => Straight::AtMost,
                Binary::Power if self.is_setup => Straight::ExactPower,
                _ => Straight::Binary(function),
            })),
            Operation::Unary(function) => Some(Kernel::Straight(Straight::Unary(function))),
            Operation::Where => Some(Kernel::Straight(Straight::Where)),
            Operation::OverTaps(reduction) => Some(Kernel::OverTaps(reduction)),
            Operation::Top => Some(Kernel::Top),
            Operation::Mix => Some(if self.is_vector(id) { Kernel::WeightedTotal } else { Kernel::Mix }),
            Operation::OverLinks(reduction) => Some(Kernel::OverLinks(reduction)),
            Operation::Number(_) | Operation::Input(_) | Operation::OnLinks | Operation::Their => None,
            Operation::OnTaps => unreachable!("it is a product with a vector of ones"),
            Operation::Call(..) => unreachable!("a strategy is cut at its calls"),
        };
        if matches!(self.program[id].operation, Operation::Binary(Binary::Greater | Binary::AtLeast)) {
            sources.reverse();
        }
        (kernel, sources)
    }
}
