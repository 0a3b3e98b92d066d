//! A checked body: a list of values, each computed from earlier ones.

use std::fmt;
use std::ops::Index;

use crate::{Binary, Builder, Input, Operation, OverLinks, OverTaps, Span, Unary};

/// A value's place in its program.
pub type Id = usize;

/// A value is a number or a vector of M taps, at a node or on each of its links.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Shape {
    /// Whether it has taps.
    pub is_vector: bool,
    /// Whether there is one on each link.
    pub on_links: bool,
}

impl Shape {
    /// A number at a node.
    pub const NUMBER: Self = Self { is_vector: false, on_links: false };
    /// A vector at a node.
    pub const VECTOR: Self = Self { is_vector: true, on_links: false };
    /// A number on each link.
    pub const LINK_NUMBER: Self = Self { is_vector: false, on_links: true };

    /// The smallest shape to which both spread.
    pub fn join(self, other: Self) -> Self {
        Self { is_vector: self.is_vector || other.is_vector, on_links: self.on_links || other.on_links }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(if self.is_vector { "a vector of M taps" } else { "a number" })?;
        out.write_str(if self.on_links { " on each link" } else { "" })
    }
}

/// One step of a program.
#[derive(Debug, Clone, PartialEq)]
pub struct Value {
    /// How it is computed.
    pub operation: Operation,
    /// From what.
    pub operands: Vec<Id>,
    /// Its shape.
    pub shape: Shape,
    /// The text that first asked for it.
    pub span: Span,
}

/// Where a value goes when a body ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Output {
    /// It is the body's `w`, `x`, `message` or `sampled`, or the value of a lone expression.
    Result,
    /// It is what a message costs.
    Bits,
    /// It says which taps a message holds.
    Entries,
    /// Into a state, by its place in the rule.
    State(usize),
}

/// Multiplications, divisions and functions: `per_tap` × M + `plain`, at each node or link where `when` is 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the line above explains them")]
pub struct Charge {
    pub when: Id,
    pub per_tap: usize,
    pub plain: usize,
}

/// A checked body. It holds only values that its outputs or its charges need.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Program {
    /// Each comes after its operands.
    pub values: Vec<Value>,
    /// What it assigns, in the order of the last assignments.
    pub outputs: Vec<(Output, Id)>,
    /// What it costs.
    pub charges: Vec<Charge>,
}

impl Index<Id> for Program {
    type Output = Value;

    fn index(&self, id: Id) -> &Value {
        &self.values[id]
    }
}

impl Program {
    /// The value of [`Output::Result`].
    pub fn result(&self) -> Option<Id> {
        self.outputs.iter().find(|(output, _)| *output == Output::Result).map(|&(_, id)| id)
    }

    /// Whether it reads an input.
    pub fn reads(&self, input: Input) -> bool {
        self.values.iter().any(|value| value.operation == Operation::Input(input))
    }

    /// Whether it assigns a state.
    pub fn assigns_state(&self, place: usize) -> bool {
        self.outputs.iter().any(|&(output, _)| output == Output::State(place))
    }

    /// Whether a value is the vector that the algorithm exchanges: `x`, or the `message` that was made of it.
    pub fn is_exchanged(&self, id: Id) -> bool {
        matches!(self[id].operation, Operation::Input(Input::Exchanged | Input::Message))
    }

    /// For each value, whether it `is_source` or follows from one that is.
    pub fn follows_from(&self, is_source: impl Fn(&Value) -> bool) -> Vec<bool> {
        let mut follows = Vec::with_capacity(self.values.len());
        for value in &self.values {
            follows.push(is_source(value) || value.operands.iter().any(|&id| follows[id]));
        }
        follows
    }

    /// For each value, whether it can change during a run other than by a schedule.
    pub fn varying(&self) -> Vec<bool> {
        self.follows_from(|value| match value.operation {
            Operation::Input(input) => !input.is_setting(),
            operation => matches!(operation, Operation::Call(..)),
        })
    }

    /// The values that a node hears from its neighbours, each once.
    pub fn heard(&self) -> Vec<Id> {
        let hearing = self.values.iter().filter(|value| matches!(value.operation, Operation::Their | Operation::Mix));
        let mut heard: Vec<Id> = hearing.map(|value| value.operands[0]).collect();
        heard.sort_unstable();
        heard.dedup();
        heard
    }

    /// Whether a value can only be 0 or 1.
    pub fn is_truth(&self, id: Id) -> bool {
        let mut truths: Vec<bool> = Vec::with_capacity(id + 1);
        for value in &self.values[..=id] {
            let all = |operands: &[Id]| operands.iter().all(|&operand| truths[operand]);
            truths.push(match value.operation {
                Operation::Number(bits) => [0.0, 1.0].contains(&f64::from_bits(bits)),
                Operation::Input(input) => matches!(input, Input::Sampled | Input::Own | Input::Up),
                Operation::Unary(Unary::Not) | Operation::Top => true,
                Operation::Binary(Binary::Multiply | Binary::Min | Binary::Max)
                | Operation::OverLinks(OverLinks::Least | OverLinks::Most)
                | Operation::OverTaps(OverTaps::Largest)
                | Operation::Their
                | Operation::OnTaps
                | Operation::OnLinks => all(&value.operands),
                Operation::Binary(operator) => operator.is_test(),
                Operation::Where => all(&value.operands[1..]),
                _ => false,
            });
        }
        truths[id]
    }

    /// The number and the vector of which a value is the product, if it is such a one.
    pub fn as_scaled(&self, id: Id) -> Option<[Id; 2]> {
        match (self[id].operation, &self[id].operands[..]) {
            (Operation::Binary(Binary::Multiply), &[gain, vector]) if !self[gain].shape.is_vector => {
                self[vector].shape.is_vector.then_some([gain, vector])
            }
            _ => None,
        }
    }

    /// Copies the program. `replace` sees each value's place and its new operands, and may build something else for it.
    pub fn rewritten(&self, mut replace: impl FnMut(&mut Builder, Id, &[Id]) -> Option<Id>) -> Builder {
        let (mut builder, mut new) = (Builder::default(), Vec::with_capacity(self.values.len()));
        for (id, value) in self.values.iter().enumerate() {
            let operands: Vec<Id> = value.operands.iter().map(|&operand| new[operand]).collect();
            builder.span = value.span.clone();
            new.push(replace(&mut builder, id, &operands).unwrap_or_else(|| match value.operation {
                Operation::Input(input) => builder.shaped_input(input, value.shape),
                operation => builder.apply(operation, &operands),
            }));
        }
        builder.program.outputs = self.outputs.iter().map(|&(output, id)| (output, new[id])).collect();
        builder.program.charges = self.charges.iter().map(|old| Charge { when: new[old.when], ..*old }).collect();
        builder
    }

    /// Without the values that nothing needs.
    pub(crate) fn pruned(mut self) -> Self {
        let mut is_needed = vec![false; self.values.len()];
        self.roots().for_each(|root| is_needed[*root] = true);
        for (id, value) in self.values.iter().enumerate().rev() {
            value.operands.iter().for_each(|&operand| is_needed[operand] |= is_needed[id]);
        }
        let (mut kept, mut new) = (Vec::new(), Vec::new());
        for (mut value, is_needed) in std::mem::take(&mut self.values).into_iter().zip(is_needed) {
            new.push(kept.len());
            value.operands.iter_mut().for_each(|operand| *operand = new[*operand]);
            kept.extend(is_needed.then_some(value));
        }
        self.roots().for_each(|root| *root = new[*root]);
        Self { values: kept, ..self }
    }

    fn roots(&mut self) -> impl Iterator<Item = &mut Id> {
        self.outputs.iter_mut().map(|(_, id)| id).chain(self.charges.iter_mut().map(|charge| &mut charge.when))
    }
}
