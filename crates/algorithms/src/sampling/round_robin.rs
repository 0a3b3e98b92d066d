//! Sampling in turn: node k is sampled when n − k is a multiple of the period, both counted from 1.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Bounds, Error, Node, Rate, Real, Rule, Sampling, Setup, named_state};

/// Sampling in turn.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// The instants from one sample of a node to its next. The default is the number of nodes.
    period: Option<usize>,
}

/// Sampling in turn.
pub struct RoundRobin {
    period: usize,
}

named_state! {
    struct State {
        /// The instants until the node's turn.
        wait,
    }
}

impl Rule for RoundRobin {
    type Parameters = Parameters;

    fn new(parameters: Parameters, setup: &Setup) -> Result<Self, Error> {
        let period = parameters.period.unwrap_or(setup.network.graph.nodes());
        Bounds::AT_LEAST_ONE.check("period", period as f64)?;
        Ok(Self { period })
    }

    fn state(&self, node: usize) -> Vec<f64> {
        State { wait: (node % self.period) as f64 }.to_vec()
    }

    fn multiplications(&self, _: usize) -> usize {
        0
    }
}

impl Sampling for RoundRobin {
    #[inline(always)]
    fn sample<R: Real>(&self, node: &mut Node<R>) -> R::Mask {
        let wait = State::of(node.state).wait;
        let due = wait.eq(0.0);
        *wait = R::select(due, self.period as f64, *wait) - 1.0;
        due
    }

    fn rate(&self) -> Rate {
        Rate::Constant
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::one_step::{self};

    #[test]
    fn one_step() {
        // At n = 1 it is the turn of node 1, which then sits out two instants. Node 2 is next.
        let rule: RoundRobin = one_step::rule(json!({"period": 3}));
        assert_eq!(one_step::sample(&rule, &rule.state(0), 0.0, &[]), (true, vec![2.0]));
        assert_eq!(one_step::sample(&rule, &rule.state(1), 0.0, &[]), (false, vec![0.0]));
    }
}
