//! A sampling rule. The pause between samples doubles after a small error, and ends after a large one.

use difflab_algorithms::{Bounds, Error, Node, Real, Rule, Sampling, Setup};

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Backoff {
    /// The largest error that counts as small.
    bound: f64,
    /// The most instants from one sample to the next.
    longest: f64,
}

const INTERVAL: usize = 0;
const WAIT: usize = 1;

impl Rule for Backoff {
    type Parameters = Self;

    fn new(rule: Self, _setup: &Setup) -> Result<Self, Error> {
        Bounds::NOT_NEGATIVE.check("bound", rule.bound)?;
        Bounds::AT_LEAST_ONE.check("longest", rule.longest)?;
        Ok(rule)
    }

    fn state(&self, _node: usize) -> Vec<f64> {
        vec![1.0, 1.0]
    }

    /// Doubling needs none. Without this method, the cost would be unknown and left empty.
    fn multiplications(&self, _neighbourhood: usize) -> usize {
        0
    }
}

impl Sampling for Backoff {
    #[inline(always)]
    fn sample<R: Real>(&self, node: &mut Node<R>) -> R::Mask {
        node.state[WAIT] = node.state[WAIT] - 1.0;
        node.state[WAIT].le(0.0)
    }

    #[inline(always)]
    fn measure<R: Real>(&self, node: &mut Node<R>, error: R) {
        let doubled = (node.state[INTERVAL] * 2.0).min(self.longest);
        node.state[INTERVAL] = R::select(error.abs().le(self.bound), doubled, 1.0);
        node.state[WAIT] = node.state[INTERVAL];
    }
}
