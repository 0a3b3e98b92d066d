//! The multiplications of a program, counted as `docs/algorithms.md` counts them.
//!
//! What could be stored is free, and so is a product with a sign or a truth value. What only one side of a `where` needs
//! is charged when that side is taken.

use indexmap::IndexMap;

use crate::{Binary, Builder, Charge, Id, Operation, OverLinks, Program, Shape, Unary};

/// The tests under which a value is needed, the outermost first, each with the outcome that it must have.
type Guard = Vec<(Id, bool)>;

/// The program with its charges.
pub(crate) fn charged(program: &Program) -> Program {
    let mut counts = IndexMap::<(Guard, bool), [usize; 2]>::new();
    for ((id, guard), varies) in guards(program).into_iter().enumerate().zip(program.varying()) {
        let value = &program[id];
        if varies && !is_free(program, id) {
            let on_links = value.shape.on_links || value.operation == Operation::Mix;
            counts.entry((guard, on_links)).or_default()[usize::from(value.shape.is_vector)] += 1;
        }
    }
    let mut builder = Builder::from(program.clone());
    for ((guard, on_links), [plain, per_tap]) in counts {
        let mut when = builder.number(1.0);
        for (test, outcome) in guard {
            let holds = if outcome { test } else { builder.unary(Unary::Not, test) };
            when = builder.binary(Binary::And, when, holds);
        }
        let when = builder.spread(when, Shape { is_vector: false, on_links });
        builder.program.charges.push(Charge { when, per_tap, plain });
    }
    builder.finish()
}

fn is_free(program: &Program, id: Id) -> bool {
    use Unary::{Abs, Ceil, Floor, Negate, Not, Round, Sign};
    let is_sign = |&id: &Id| program.is_truth(id) || program[id].operation == Operation::Unary(Sign);
    match program[id].operation {
        Operation::Binary(Binary::Multiply) => program[id].operands.iter().any(is_sign),
        Operation::Binary(Binary::Divide | Binary::Power) | Operation::Mix => false,
        Operation::OverLinks(OverLinks::Trimmed) => false,
        Operation::Unary(function) => matches!(function, Negate | Not | Abs | Sign | Floor | Ceil | Round),
        _ => true,
    }
}

/// For each value, the tests that all its uses share.
fn guards(program: &Program) -> Vec<Guard> {
    let mut guards: Vec<Option<Guard>> = vec![None; program.values.len()];
    program.outputs.iter().for_each(|&(_, id)| guards[id] = Some(Guard::new()));
    for (id, value) in program.values.iter().enumerate().rev() {
        for (place, &operand) in value.operands.iter().enumerate() {
            let mut guard = guards[id].clone().unwrap_or_default();
            match value.operation {
                Operation::Where if place > 0 && !program[value.operands[0]].shape.is_vector => {
                    guard.push((value.operands[0], place == 1));
                }
                // A node cannot know whether its neighbours will want it.
                Operation::Their | Operation::Mix => guard.clear(),
                _ => {}
            }
            let fits = |&(test, _): &(Id, bool)| program[operand].shape.on_links || !program[test].shape.on_links;
            let other = guards[operand].take().unwrap_or_else(|| guard.clone());
            let shared = guard.into_iter().zip(other).take_while(|(own, other)| own == other && fits(own));
            guards[operand] = Some(shared.map(|(test, _)| test).collect());
        }
    }
    guards.into_iter().map(Option::unwrap_or_default).collect()
}
