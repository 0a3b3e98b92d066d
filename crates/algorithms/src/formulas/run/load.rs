//! Putting a program's numbers and inputs into registers.

use difflab_formula::{Body, Input, Operation};

use super::Surroundings;
use crate::formulas::bound::Bound;
use crate::formulas::tape::{Extent, Place};
use crate::random::Draws;
use crate::rows::Rows;
use crate::simd::Pack;
use crate::stages::context::Context;
use crate::stages::exchange::SharedSample;

/// A routine's random streams.
#[derive(Clone)]
pub(super) struct Chance<L> {
    uniform: Draws<L>,
    normal: Draws<L>,
}

impl<L: Pack> Chance<L> {
    pub fn new(zero: L, purpose: &str, context: Context) -> Self {
        let normal = Draws::normal(zero, context.seed, &format!("normal {purpose}"), context.batch);
        Self { uniform: Draws::uniform(zero, context.seed, purpose, context.batch), normal }
    }
}

#[inline(always)]
pub(super) fn fill<L: Pack>(
    zero: L,
    (what, place): (Operation, Place),
    register: &mut Rows<L>,
    (rule, body): (&Bound, Option<Body>),
    chance: &mut Chance<L>,
    around: &Surroundings<L>,
) {
    let Surroundings { time, clock, desired, exchange, activity, .. } = *around;
    let (links, one) = (exchange.links, zero.constant(1.0));
    let input = match what {
        Operation::Input(input) => input,
        Operation::Number(bits) => return register.all_mut().fill(zero.constant(f64::from_bits(bits))),
        _ => unreachable!("only numbers and inputs are loaded"),
    };
    if let Input::Uniform(_) | Input::Normal(_) = input {
        let draws = if let Input::Uniform(_) = input { &mut chance.uniform } else { &mut chance.normal };
        let (rows, length) = if place.shape.is_vector { (links.nodes(), register.taps) } else { (1, links.nodes()) };
        for row in 0..rows {
            for value in &mut register[row][..length] {
                *value = draws.next();
            }
        }
        return;
    }
    if input == Input::Start {
        for (node, row) in (0..links.nodes()).zip(rule.start.iter().cycle()) {
            register[node].iter_mut().zip(row).for_each(|(tap, &value)| *tap = zero.constant(value));
        }
        return;
    }
    let out = register.all_mut();
    macro_rules! each {
        ($item:pat in $items:expr => $value:expr) => {
            for (out, $item) in out.iter_mut().zip($items) {
                *out = $value;
            }
        };
    }
    match input {
        Input::Error if body == Some(Body::Learn) => {
            each!((error, &bits) in activity.errors.iter().zip(&activity.sampled) => error.only(bits))
        }
        Input::Time => out.fill(zero.constant(clock as f64)),
        Input::Error => each!(&error in &activity.errors => error),
        Input::Desired => each!(&desired in desired => desired),
        Input::Sampled => each!(&bits in &activity.sampled => one.only(bits)),
        Input::Tap => each!(tap in 1..=around.taps => zero.constant(tap as f64)),
        Input::Weight => each!(slot in 0..links.members.len() => exchange.weight(slot)),
        Input::Up => each!(slot in 0..links.members.len() => one.only(exchange.is_up(slot))),
        Input::Own => each!((a, b) in links.members.iter().zip(&links.listeners) => zero.constant(f64::from(a == b))),
        Input::Share => {
            for node in 0..links.nodes() {
                for SharedSample { slot, weight, usable, .. } in exchange.shared_samples(node, &activity.sampled) {
                    out[slot] = weight.only(usable);
                }
            }
        }
        _ => {
            let setting = |node| rule.setting(input, time, node).expect("every other input is lent");
            match place.extent {
                Extent::Uniform => out.fill(zero.constant(setting(0))),
                _ => each!(node in 0..links.nodes() => zero.constant(setting(node))),
            }
        }
    }
}
