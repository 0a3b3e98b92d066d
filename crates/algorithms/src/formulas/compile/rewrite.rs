//! A body rewritten for one algorithm: for its failing links, its censoring, its shared samples and its buffers.

use difflab_formula::{
    Binary, Builder, Charge, Id, Input, Operation, Output, OverLinks, OverTaps, Program, Shape, Unary,
};

use crate::stages::links::Links;
use crate::strategy::Buffer;

const TOTAL: Operation = Operation::OverLinks(OverLinks::Total);

/// The vectors that a node must send for a body, beside the one that the algorithm exchanges.
pub(crate) fn messages(program: &Program) -> Vec<Id> {
    let (varying, mut heard) = (program.varying(), program.heard());
    heard.retain(|&id| varying[id] && program[id].shape.is_vector && !program.is_exchanged(id));
    heard
}

/// The numbers that a node must tell its neighbours for a body.
pub(super) fn numbers(program: &Program) -> Vec<Id> {
    let (varying, mut heard) = (program.varying(), program.heard());
    heard.retain(|&id| varying[id] && !program[id].shape.is_vector);
    heard
}

/// Makes `their` what is really heard. Over a link that is down a node hears itself, and of a neighbour's `x` or
/// `message` it has what arrived.
pub(super) fn hearing(program: &Program, links: &Links) -> Program {
    let can_fail = links.can_fail();
    let rewritten = program.rewritten(|builder, id, operands| {
        let (value, first) = (&program[id], program[id].operands.first().map(|&x| program[x].operation));
        let is_x = first == Some(Operation::Input(Input::Exchanged));
        let is_altered =
            (is_x && links.alters_vectors()) || (first == Some(Operation::Input(Input::Message)) && links.differ);
        match value.operation {
            Operation::Input(Input::Up) if !can_fail => {
                let yes = builder.number(1.0);
                Some(builder.spread(yes, Shape::LINK_NUMBER))
            }
            Operation::Their | Operation::Mix if is_altered => {
                let (message, own) = (builder.input(Input::Message), builder.input(Input::Own));
                let theirs = if links.differ {
                    builder.input(Input::Heard)
                } else {
                    builder.apply(Operation::Their, &[message])
                };
                let heard = if links.differ && is_x {
                    theirs
                } else {
                    builder.apply(Operation::Where, &[own, operands[0], theirs])
                };
                if value.operation == Operation::Their {
                    return Some(if can_fail { or_own(builder, heard, operands[0]) } else { heard });
                }
                let weight = builder.input(Input::Weight);
                let term = builder.binary(Binary::Multiply, weight, heard);
                Some(builder.apply(TOTAL, &[term]))
            }
            // Ranks leave out the links that are down, so it does not matter what those carry.
            Operation::OverLinks(OverLinks::Median | OverLinks::Trimmed) if first == Some(Operation::Their) => {
                let heard = &builder.program[operands[0]];
                let is_up = |id: Id| builder.program[id].operation == Operation::Input(Input::Up);
                let theirs =
                    (heard.operation == Operation::Where && is_up(heard.operands[0])).then(|| heard.operands[1])?;
                Some(builder.apply(value.operation, &[&[theirs], &operands[1..]].concat()))
            }
            Operation::Their if can_fail => {
                let heard = builder.apply(Operation::Their, operands);
                Some(or_own(builder, heard, operands[0]))
            }
            _ => None,
        }
    });
    rewritten.finish()
}

fn or_own(builder: &mut Builder, heard: usize, own: usize) -> usize {
    let up = builder.input(Input::Up);
    builder.apply(Operation::Where, &[up, heard, own])
}

/// Says in which buffers `w` and `x` are. Unless nodes `keep_messages`, a node's `message` is its `x`.
pub(super) fn on_buffers(program: &Program, [estimate, exchanged]: [Buffer; 2], keep_messages: bool) -> Program {
    let rewritten = program.rewritten(|builder, id, _| match program[id].operation {
        Operation::Input(Input::Estimate) => Some(builder.input(Input::Buffer(estimate.0))),
        Operation::Input(Input::Message) if keep_messages => None,
        Operation::Input(Input::Exchanged | Input::Message) => Some(builder.input(Input::Buffer(exchanged.0))),
        _ => None,
    });
    rewritten.finish()
}

/// What a `combine` body ends in.
#[derive(PartialEq)]
pub(super) enum Sum {
    None,
    Weighted,
}

/// If a `combine` body ends in `mix(x)`, the body without its result. If it ends in `total(weight * their(x))`, the
/// body with the weights as its result.
pub(super) fn weighted_sum(program: &Program) -> (Program, Sum) {
    let result = &program[program.result().expect("it has one")];
    let is_x = |id: usize| program[id].operation == Operation::Input(Input::Exchanged);
    let is_heard = |id: usize| program[id].operation == Operation::Their && is_x(program[id].operands[0]);
    let mut builder = Builder::from(program.clone());
    builder.program.outputs.retain(|(output, _)| *output != Output::Result);
    match (result.operation, result.operands.first().and_then(|&term| program.as_scaled(term))) {
        (Operation::Mix, _) if is_x(result.operands[0]) => {}
        (TOTAL, Some([weight, heard])) if is_heard(heard) => {
            let weights = builder.spread(weight, Shape::LINK_NUMBER);
            builder.program.outputs.push((Output::Result, weights));
        }
        _ => return (program.clone(), Sum::None),
    }
    (builder.finish(), Sum::Weighted)
}

/// An adapt body with its cost, and that of its error, at the sampled nodes.
pub(super) fn on_own_sample(program: Program) -> Program {
    let mut builder = Builder::from(program);
    let sampled = builder.input(Input::Sampled);
    charge_where(&mut builder, sampled, 0);
    builder.finish()
}

/// An adapt body that is applied to each neighbour's sample from the same estimate. The node moves by the weighted sum
/// of the changes, and only its own sample changes its state.
pub(super) fn on_shared(program: &Program) -> Program {
    let their = |builder: &mut Builder, input| {
        let own = builder.input(input);
        builder.apply(Operation::Their, &[own])
    };
    let mut builder = program.rewritten(|builder, id, _| match program[id].operation {
        Operation::Input(input @ (Input::Regressor | Input::Desired)) => Some(their(builder, input)),
        Operation::Input(Input::Error) => {
            let (regressor, desired) = (their(builder, Input::Regressor), their(builder, Input::Desired));
            let estimate = builder.input(Input::Estimate);
            let products = builder.binary(Binary::Multiply, regressor, estimate);
            let response = builder.apply(Operation::OverTaps(OverTaps::Sum), &[products]);
            Some(builder.binary(Binary::Subtract, desired, response))
        }
        _ => None,
    });
    let (weight, own, zero) = (builder.input(Input::Share), builder.input(Input::Own), builder.number(0.0));
    let is_used = builder.binary(Binary::Greater, weight, zero);
    for (place, (output, adapted)) in builder.program.outputs.clone().into_iter().enumerate() {
        builder.span = builder.program[adapted].span.clone();
        builder.program.outputs[place].1 = match output {
            Output::Result => {
                let estimate = builder.input(Input::Estimate);
                let change = step_of(&builder.program, adapted, estimate)
                    .unwrap_or_else(|| builder.binary(Binary::Subtract, adapted, estimate));
                let term = builder.binary(Binary::Multiply, weight, change);
                let sum = builder.apply(TOTAL, &[term]);
                builder.binary(Binary::Add, estimate, sum)
            }
            Output::Bits | Output::Entries => unreachable!("only `send` assigns them"),
            Output::State(state) => {
                let old =
                    builder.shaped_input(Input::State(state), Shape { on_links: false, ..builder.shape(adapted) });
                let counts = builder.binary(Binary::And, own, is_used);
                let (term, unused) =
                    (builder.apply(Operation::Where, &[counts, adapted, zero]), builder.apply(TOTAL, &[counts]));
                let (new, unused) = (builder.apply(TOTAL, &[term]), builder.unary(Unary::Not, unused));
                builder.apply(Operation::Where, &[unused, old, new])
            }
        };
    }
    charge_where(&mut builder, is_used, 1);
    builder.finish()
}

/// What is added to the `estimate` to make the `adapted` one, if that is how it is written.
fn step_of(program: &Program, adapted: Id, estimate: Id) -> Option<Id> {
    match (program[adapted].operation, &program[adapted].operands[..]) {
        (Operation::Binary(Binary::Add), &[old, step] | &[step, old]) if old == estimate => {
            program[step].shape.is_vector.then_some(step)
        }
        _ => None,
    }
}

/// Restricts the charges to where a sample `is_used`, and adds the error's M multiplications, and some `more`.
fn charge_where(builder: &mut Builder, is_used: usize, more: usize) {
    let mut merged = vec![Charge { when: is_used, per_tap: 1, plain: more }];
    for charge in std::mem::take(&mut builder.program.charges) {
        match builder.binary(Binary::And, charge.when, is_used) {
            when if when == is_used => {
                (merged[0].per_tap, merged[0].plain) =
                    (merged[0].per_tap + charge.per_tap, merged[0].plain + charge.plain);
            }
            when => merged.push(Charge { when, ..charge }),
        }
    }
    builder.program.charges = merged;
}
