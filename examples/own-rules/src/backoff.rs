//! A sampling rule. The pause between samples doubles after a small error, and ends after a large one.

use difflab_algorithms::{Bounds, Error, Node, Real, Rule, Sampling, Setup, named_state};

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Backoff {
    /// The largest error that counts as small.
    bound: f64,
    /// The most instants from one sample to the next.
    longest: f64,
}

named_state! {
    struct State { interval, wait }
}

impl Rule for Backoff {
    type Parameters = Self;

    fn new(rule: Self, _setup: &Setup) -> Result<Self, Error> {
        Bounds::NOT_NEGATIVE.check("bound", rule.bound)?;
        Bounds::AT_LEAST_ONE.check("longest", rule.longest)?;
        Ok(rule)
    }

    fn state(&self, _node: usize) -> Vec<f64> {
        State { interval: 1.0, wait: 1.0 }.to_vec()
    }

    /// Doubling needs none. Without this method, the cost would be unknown and left empty.
    fn multiplications(&self, _neighbourhood: usize) -> usize {
        0
    }
}

impl Sampling for Backoff {
    #[inline(always)]
    fn sample<R: Real>(&self, node: &mut Node<R>) -> R::Mask {
        let wait = State::of(node.state).wait;
        *wait = *wait - 1.0;
        wait.le(0.0)
    }

    #[inline(always)]
    fn measure<R: Real>(&self, node: &mut Node<R>, error: R) {
        let state = State::of(node.state);
        let doubled = (*state.interval * 2.0).min(self.longest);
        *state.interval = R::select(error.abs().le(self.bound), doubled, 1.0);
        *state.wait = *state.interval;
    }
}
