//! A `send` body, rewritten for an honest node or for an attacker.

use difflab_formula::{Binary, Builder, Id, Input, Operation, Output, OverTaps, Program, Shape};

use crate::stages::buffers::NUMBER_BITS;
use crate::stages::links::Form;

/// What its messages look like.
pub(crate) fn form(program: &Program) -> Form {
    let on_links = program[program.result().expect("it has one")].shape.on_links;
    Form { on_links, has_entries: output(program, Output::Entries).is_some() }
}

fn output(program: &Program, wanted: Output) -> Option<Id> {
    program.outputs.iter().find(|(output, _)| *output == wanted).map(|&(_, id)| id)
}

/// Without `bits`, each tap that is sent costs a plain number. Under censoring, only sampled nodes do any work.
pub(super) fn honest(program: Program, censor: bool) -> Program {
    let mut builder = Builder::from(program);
    if output(&builder.program, Output::Bits).is_none() {
        let (zero, price) = (builder.number(0.0), builder.number(NUMBER_BITS));
        let taps = match output(&builder.program, Output::Entries) {
            Some(entries) => {
                let is_sent = builder.binary(Binary::Unequal, entries, zero);
                builder.apply(Operation::OverTaps(OverTaps::Sum), &[is_sent])
            }
            None => builder.input(Input::Taps),
        };
        let bits = builder.binary(Binary::Multiply, price, taps);
        builder.program.outputs.push((Output::Bits, bits));
    }
    for place in 0..if censor { builder.program.charges.len() } else { 0 } {
        let (when, sampled) = (builder.program.charges[place].when, builder.input(Input::Sampled));
        builder.program.charges[place].when = builder.binary(Binary::And, when, sampled);
    }
    builder.finish()
}

/// Nothing is charged. A message for each link is written from the sender's side, and computed in the listener's slots,
/// so a node's own values and `their` values change places.
pub(super) fn forged(program: &Program) -> Program {
    let (mut builder, mut turned) = (Builder::from(program.clone()), Vec::with_capacity(program.values.len()));
    for (id, value) in program.values.iter().enumerate() {
        let operands: Vec<Id> = value.operands.iter().map(|&operand| turned[operand]).collect();
        turned.push(match value.operation {
            _ if !value.shape.on_links => builder.apply(Operation::Their, &[id]),
            Operation::Their => builder.spread(value.operands[0], Shape::LINK_NUMBER),
            Operation::OnLinks => operands[0],
            Operation::Input(_) => id,
            operation => builder.apply(operation, &operands),
        });
    }
    builder.program.charges.clear();
    builder.program.outputs.retain(|(output, _)| *output != Output::Bits);
    for (_, id) in builder.program.outputs.iter_mut().filter(|(output, _)| *output == Output::Result) {
        *id = if program[*id].shape.on_links { turned[*id] } else { *id };
    }
    builder.finish()
}
