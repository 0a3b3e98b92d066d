//! Zero-attracting LMS, for sparse systems: ψ = w + μ e u − ρ sign(w).

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Adapt, Bounds, Error, Node, NodeValues, PerNode, Real, Rule, Sample, Setup};

/// Zero-attracting LMS.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// The step size μ.
    mu: PerNode,
    /// The pull ρ towards zero.
    rho: f64,
}

/// Zero-attracting LMS.
pub struct ZeroAttracting {
    step_size: NodeValues,
    pull: f64,
    taps: usize,
}

impl Rule for ZeroAttracting {
    type Parameters = Parameters;

    fn new(parameters: Parameters, setup: &Setup) -> Result<Self, Error> {
        Ok(Self {
            step_size: setup.per_node("mu", &parameters.mu, Bounds::NOT_NEGATIVE)?,
            pull: Bounds::NOT_NEGATIVE.check("rho", parameters.rho)?,
            taps: setup.signals.taps,
        })
    }

    fn multiplications(&self, _: usize) -> usize {
        self.taps + 1
    }
}

impl Adapt for ZeroAttracting {
    #[inline(always)]
    fn adapt<R: Real>(&self, node: &mut Node<R>, sample: &Sample<R>, estimate: &mut [R]) {
        for w in estimate.iter_mut() {
            *w -= w.sign() * self.pull;
        }
        sample.step(estimate, node.value(&self.step_size) * sample.error);
    }

    fn step_size(&self) -> Option<&NodeValues> {
        Some(&self.step_size)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::one_step::{self, assert_close};

    #[test]
    fn one_step() {
        // From w = (1, −1), u = (1, 2) and e = 3: w + 0.3 u − 0.01 (1, −1).
        assert_close(&one_step::adapt::<ZeroAttracting>(json!({"mu": 0.1, "rho": 0.01})).0, &[1.29, -0.39]);
    }
}
