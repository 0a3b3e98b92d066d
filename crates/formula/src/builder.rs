//! Building a program, simplified as it grows.
//!
//! Equal values are made once, and plain numbers are worked out. The one change to the order of arithmetic is that the
//! numbers in a product meet before they meet a vector, as anyone would count and program it: `mu * u * e / p` becomes
//! `(mu * e / p) * u`. That is decided here, from the text alone, so it is the same on every machine.

use std::collections::HashMap;

use crate::Binary::{And, Divide, Multiply, Power};
use crate::{Binary, Id, Input, Operation, OverLinks, Program, Shape, Span, Unary, Value};

/// Whole powers up to this one are multiplied out.
const SMALL_POWER: f64 = 16.0;

/// A program that is being built.
#[derive(Debug, Default)]
pub struct Builder {
    /// What has been built so far.
    pub program: Program,
    /// The text that new values stand for.
    pub span: Span,
    known: HashMap<(Operation, Vec<Id>), Id>,
}

impl From<Program> for Builder {
    /// Goes on with a program, whose values keep their places.
    fn from(program: Program) -> Self {
        let known =
            program.values.iter().enumerate().map(|(id, value)| ((value.operation, value.operands.clone()), id));
        Self { known: known.collect(), program, span: 0..0 }
    }
}

impl Builder {
    /// The program, without what nothing needs.
    pub fn finish(self) -> Program {
        self.program.pruned()
    }

    /// The shape of a value.
    pub fn shape(&self, id: Id) -> Shape {
        self.program[id].shape
    }

    /// A plain number.
    pub fn number(&mut self, number: f64) -> Id {
        self.push(Operation::Number(number.to_bits()), &[], Shape::NUMBER)
    }

    /// An input that has the same shape in every rule.
    pub fn input(&mut self, input: Input) -> Id {
        use Input::{Buffer, Estimate, Exchanged, Heard, Message, Own, Regressor, Share, Start, Tap, Up, Weight};
        let is_vector = matches!(input, Estimate | Regressor | Exchanged | Message | Start | Tap | Heard | Buffer(_));
        self.shaped_input(input, Shape { is_vector, on_links: matches!(input, Weight | Own | Up | Share | Heard) })
    }

    /// A state or a random draw.
    pub fn shaped_input(&mut self, input: Input, shape: Shape) -> Id {
        self.push(Operation::Input(input), &[], shape)
    }

    /// A function of one value.
    pub fn unary(&mut self, function: Unary, x: Id) -> Id {
        self.apply(Operation::Unary(function), &[x])
    }

    /// A function of two.
    pub fn binary(&mut self, function: Binary, a: Id, b: Id) -> Id {
        self.apply(Operation::Binary(function), &[a, b])
    }

    /// A value spread to at least this shape.
    pub fn spread(&mut self, mut id: Id, shape: Shape) -> Id {
        if shape.is_vector && !self.shape(id).is_vector {
            id = self.push(Operation::OnTaps, &[id], self.shape(id).join(Shape::VECTOR));
        }
        if shape.on_links && !self.shape(id).on_links {
            id = self.push(Operation::OnLinks, &[id], self.shape(id).join(Shape::LINK_NUMBER));
        }
        id
    }

    /// Any operation but an input, on operands of the shapes that it takes.
    pub fn apply(&mut self, operation: Operation, operands: &[Id]) -> Id {
        let joined = operands.iter().fold(Shape::NUMBER, |shape, &id| shape.join(self.shape(id)));
        let shape = match operation {
            Operation::OnTaps => joined.join(Shape::VECTOR),
            Operation::OnLinks | Operation::Their => joined.join(Shape::LINK_NUMBER),
            Operation::OverTaps(_) => Shape { is_vector: false, ..joined },
            Operation::OverLinks(_) => Shape { on_links: false, ..joined },
            _ => joined,
        };
        match self.simplified(operation, operands) {
            Some(simpler) => self.spread(simpler, shape),
            None => self.push(operation, operands, shape),
        }
    }

    fn push(&mut self, operation: Operation, operands: &[Id], shape: Shape) -> Id {
        *self.known.entry((operation, operands.to_vec())).or_insert_with(|| {
            self.program.values.push(Value { operation, operands: operands.to_vec(), shape, span: self.span.clone() });
            self.program.values.len() - 1
        })
    }

    fn as_number(&self, id: Id) -> Option<f64> {
        match self.program[id].operation {
            Operation::Number(bits) => Some(f64::from_bits(bits)),
            Operation::OnLinks => self.as_number(self.program[id].operands[0]),
            _ => None,
        }
    }

    /// The operands of a value, if it comes from this operation.
    fn operands_of<const N: usize>(&self, id: Id, operation: Operation) -> Option<[Id; N]> {
        let value = &self.program[id];
        (value.operation == operation).then(|| value.operands[..].try_into().ok()).flatten()
    }

    fn simplified(&mut self, operation: Operation, operands: &[Id]) -> Option<Id> {
        let numbers: Vec<_> = operands.iter().map(|&id| self.as_number(id)).collect();
        match (operation, operands, &numbers[..]) {
            (Operation::Unary(function), _, &[Some(x)]) => Some(self.number(function.of(x))),
            (Operation::Binary(function), _, &[Some(a), Some(b)]) => Some(self.number(function.of(a, b))),
            (Operation::Where, &[_, yes, no], &[Some(test), ..]) if !test.is_nan() => {
                Some(if test == 0.0 { no } else { yes })
            }
            (Operation::Their, &[x], &[Some(_)]) => Some(x),
            (Operation::Binary(And), &[_, x], &[Some(1.0), _]) if self.program.is_truth(x) => Some(x),
            (Operation::Binary(Multiply), &[_, x], &[Some(1.0), _]) => Some(x),
            (Operation::Binary(Power), &[x, _], &[_, Some(exponent)]) => self.small_power(x, exponent),
            // Only for a power of two is the reciprocal exact.
            (Operation::Binary(Divide), &[x, _], &[_, Some(by)]) if by.is_normal() && by.to_bits() << 12 == 0 => {
                let reciprocal = self.number(1.0 / by);
                Some(self.binary(Multiply, reciprocal, x))
            }
            (Operation::Binary(function @ (Multiply | Divide)), &[a, b], _) => self.numbers_first(function, a, b),
            (Operation::OverLinks(OverLinks::Total), &[term], _) => self.as_mix(term),
            _ => None,
        }
    }

    fn small_power(&mut self, x: Id, exponent: f64) -> Option<Id> {
        if exponent == 0.5 {
            Some(self.unary(Unary::Sqrt, x))
        } else if exponent.fract() != 0.0 || exponent == 0.0 || exponent.abs() > SMALL_POWER {
            None
        } else if exponent < 0.0 {
            let (one, power) = (self.number(1.0), self.small_power(x, -exponent)?);
            Some(self.binary(Divide, one, power))
        } else if exponent == 1.0 {
            Some(x)
        } else {
            let root = self.small_power(x, (exponent / 2.0).floor())?;
            let square = self.binary(Multiply, root, root);
            Some(if exponent % 2.0 == 0.0 { square } else { self.binary(Multiply, square, x) })
        }
    }

    /// A vector times or over a number, in the form gain × vector.
    fn numbers_first(&mut self, function: Binary, a: Id, b: Id) -> Option<Id> {
        let (vector, number) = match (self.shape(a).is_vector, self.shape(b).is_vector) {
            (true, false) => (a, b),
            (false, true) if function == Multiply => (b, a),
            _ => return None,
        };
        let (gain, direction) = if let Some([gain, direction]) = self.program.as_scaled(vector) {
            (self.binary(function, gain, number), direction)
        } else if let Some([direction, divisor]) = self.operands_of(vector, Operation::Binary(Divide))
            && !self.shape(divisor).is_vector
            && function == Multiply
        {
            (self.binary(Divide, number, divisor), direction)
        } else if let Some([term]) = self.operands_of(vector, Operation::OverLinks(OverLinks::Total))
            && !self.shape(number).on_links
            && (self.program.as_scaled(term).is_some() || self.program[term].operation == Operation::Their)
        {
            let one = self.number(1.0);
            let factor = self.binary(function, one, number);
            let scaled = self.binary(Multiply, term, factor);
            return Some(self.apply(Operation::OverLinks(OverLinks::Total), &[scaled]));
        } else if function == Divide && self.program[vector].operation == Operation::Their {
            let one = self.number(1.0);
            (self.binary(Divide, one, number), vector)
        } else if function == Multiply && vector == a {
            (number, vector)
        } else {
            return None;
        };
        Some(self.binary(Multiply, gain, direction))
    }

    /// `total(c * their(x))` is `mix(x)`.
    fn as_mix(&mut self, term: Id) -> Option<Id> {
        let [a, b] = self.operands_of(term, Operation::Binary(Multiply))?;
        let is_weight = |id: Id| self.program[id].operation == Operation::Input(Input::Weight);
        let heard = if is_weight(a) { b } else { is_weight(b).then_some(a)? };
        let [x] = self.operands_of(heard, Operation::Their)?;
        Some(self.apply(Operation::Mix, &[x]))
    }
}
