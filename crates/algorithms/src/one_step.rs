//! For the test beside each rule: one step of it on plain numbers.

use serde_json::Value;

use difflab_topology::generate;

use crate::random::Draws;
use crate::simd::{Pack, with_pack};
use crate::{Adapt, Combine, Error, FixedWeights, Generated, InstructionSet, Link, Node, Real, Rule, Sample, Sampling};
use crate::{Setup, Signals, Source};

/// A rule for two taps on a line of three nodes, with unit input and noise variances 0.1, 0.2 and 0.4.
pub fn rule<R: Rule>(parameters: Value) -> R {
    let source = Source::Generated(Generated::white(vec![1.0; 3], vec![0.1, 0.2, 0.4]));
    let (network, signals) =
        (generate::line(3).unwrap(), Signals { taps: 2, system: None, clusters: Vec::new(), source });
    let setup =
        Setup { network: &network, signals: &signals, seed: 1, step_size: None, adapts_by_lms: false, start: &[] };
    R::new(Error::read(&parameters).unwrap(), &setup).unwrap()
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64]) {
    let is_close = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12);
    assert!(is_close, "{found:?} against {expected:?}");
}

fn packed<L: Pack>(zero: L, values: &[f64]) -> Vec<L> {
    values.iter().map(|&value| zero.constant(value)).collect()
}

fn plain<L: Pack>(values: &[L]) -> Vec<f64> {
    values.iter().map(|value| value.run(0)).collect()
}

/// Lends `work` the first node at the first instant, and returns its state afterwards.
fn at_node<L: Pack>(zero: L, state: &[f64], work: impl FnOnce(&mut Node<L>)) -> Vec<f64> {
    let (mut state, mut random) = (packed(zero, state), Draws::uniform(zero, 1, "one step", 0));
    work(&mut Node { index: 0, time: 1, state: &mut state, spent: zero, random: &mut random, seen: None });
    plain(&state)
}

/// ψ and the rule's state, from w = (1, −1), u = (1, 2) and d = 2. So e = 3 and ‖u‖² = 5.
pub fn adapt<A: Adapt>(parameters: Value) -> (Vec<f64>, Vec<f64>) {
    let rule: A = rule(parameters);
    with_pack!(InstructionSet::default(), 1, zero => {
        let (mut estimate, regressor) = (packed(zero, &[1.0, -1.0]), packed(zero, &[1.0, 2.0]));
        let [desired, error, weight] = [2.0, 3.0, 1.0].map(|value| zero.constant(value));
        let sample = Sample { node: 0, regressor: &regressor, desired, error, weight, first: zero.mask(1), direction: &regressor };
        let state = at_node(zero, &rule.state(0), |node| rule.adapt(node, &sample, &mut estimate));
        (plain(&estimate), state)
    })
}

/// The decision of a node with this state, and its state once it has measured `error` and `heard` its neighbourhood.
pub fn sample(rule: &impl Sampling, state: &[f64], error: f64, heard: &[f64]) -> (bool, Vec<f64>) {
    fn step<L: Pack>(zero: L, rule: &impl Sampling, state: &[f64], error: f64, heard: &[f64]) -> (bool, Vec<f64>) {
        let mut sampled = false;
        let state = at_node(zero, state, |node| {
            let decision = rule.sample(node);
            sampled = L::bits(decision) != 0;
            if sampled {
                rule.measure(node, zero.constant(error));
            }
            rule.update(node, decision, &packed(zero, heard));
        });
        (sampled, state)
    }
    with_pack!(InstructionSet::default(), 1, zero => step(zero, rule, state, error, heard))
}

/// The scores that a node with w(n − 1) = 0 gives the estimates that it hears, and whether each has just adapted.
pub fn scores(rule: &impl Combine, members: &[([f64; 2], bool)]) -> Vec<f64> {
    with_pack!(InstructionSet::default(), 1, zero => {
        let (own, previous, mut links) = (packed(zero, &members[0].0), [zero; 2], Vec::new());
        for (from, (heard, adapted)) in members.iter().enumerate() {
            let (heard, adapted) = (&packed(zero, heard), zero.mask(u8::from(*adapted)));
            let mut state = packed(zero, &rule.link_state());
            rule.hear(&Link { from, to: 0, time: 1, heard, own: &own, previous: &previous, adapted }, &mut state);
            links.extend(state);
        }
        let mut scores = vec![zero; members.len()];
        at_node(zero, &rule.state(0), |node| rule.weigh(node, &links, &mut scores));
        plain(&scores)
    })
}

/// The weights that the middle node gives the three.
pub fn weights<F: FixedWeights>(parameters: Value) -> Vec<f64> {
    let (weights, mut column) = (rule::<F>(parameters).weights(), vec![0.0; 3]);
    weights.column(1).for_each(|(member, weight)| column[member] = weight);
    column
}
