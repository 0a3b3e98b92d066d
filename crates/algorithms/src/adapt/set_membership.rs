//! Set-membership NLMS: ψ = w + μ e u / (ε + ‖u‖²), with μ = max(0, 1 − bound / |e|).
//!
//! As a formula it takes half as long again, so it runs as Rust.

use schemars::JsonSchema;
use serde::Deserialize;

use super::nlms::{default_epsilon, normalised_step};
use crate::{Adapt, Bounds, Error, Node, NodeValues, PerNode, Real, Rule, Sample, Setup};

/// Set-membership NLMS, which updates only when the error passes a bound.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// The largest error that causes no update.
    bound: PerNode,
    /// ε, which keeps the step finite when the input is weak.
    #[serde(default = "default_epsilon")]
    epsilon: f64,
}

/// Set-membership NLMS, which updates only when the error passes a bound.
pub struct SetMembership {
    bound: NodeValues,
    epsilon: f64,
    taps: usize,
}

impl Rule for SetMembership {
    type Parameters = Parameters;

    fn new(parameters: Parameters, setup: &Setup) -> Result<Self, Error> {
        Ok(Self {
            bound: setup.per_node("bound", &parameters.bound, Bounds::NOT_NEGATIVE)?,
            epsilon: Bounds::NOT_NEGATIVE.check("epsilon", parameters.epsilon)?,
            taps: setup.signals.taps,
        })
    }

    fn multiplications(&self, _: usize) -> usize {
        0
    }
}

impl Adapt for SetMembership {
    const IGNORES_BLANKS: bool = true;
    const ONLY_STEPS: bool = true;

    #[inline(always)]
    fn adapt<R: Real>(&self, node: &mut Node<R>, sample: &Sample<R>, estimate: &mut [R]) {
        let bound = node.value(&self.bound);
        // μe is what is left of the error beyond the bound, which needs no division.
        let beyond = sample.error - sample.error.clamp(-bound, bound);
        node.spend(R::select(beyond.eq(0.0), 0.0, (2 * self.taps + 1) as f64));
        normalised_step(sample, estimate, beyond, self.epsilon);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::one_step::{self, assert_close};

    #[test]
    fn one_step() {
        // From w = (1, −1), u = (1, 2) and e = 3: μ = 1 − 0.5/3, so μe / ‖u‖² = 0.5, and the new error is 0.5.
        let with_bound = |bound: f64| one_step::adapt::<SetMembership>(json!({"bound": bound, "epsilon": 0})).0;
        assert_close(&with_bound(0.5), &[1.5, 0.0]);
        assert_close(&with_bound(4.0), &[1.0, -1.0]);
    }
}
