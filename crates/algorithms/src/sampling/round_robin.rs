//! Sampling in turn: node k is sampled when n − k is a multiple of the period, both counted from 1.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Bounds, Error, Node, Rate, Real, Rule, Sampling, Setup};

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

impl Rule for RoundRobin {
    type Parameters = Parameters;

    fn new(parameters: Parameters, setup: &Setup) -> Result<Self, Error> {
        let period = parameters.period.unwrap_or(setup.network.graph.nodes());
        Bounds::AT_LEAST_ONE.check("period", period as f64)?;
        Ok(Self { period })
    }

    /// The instants until the node's turn.
    fn state(&self, node: usize) -> Vec<f64> {
        vec![(node % self.period) as f64]
    }

    fn multiplications(&self, _: usize) -> usize {
        0
    }
}

impl Sampling for RoundRobin {
    #[inline(always)]
    fn sample<R: Real>(&self, node: &mut Node<R>) -> R::Mask {
        let due = node.state[0].eq(0.0);
        node.state[0] = R::select(due, self.period as f64, node.state[0]) - 1.0;
        due
    }

    fn rate(&self) -> Rate {
        Rate::Constant
    }
}
