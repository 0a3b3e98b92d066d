//! Leaky LMS: ψ = (1 − μλ) w + μ e u.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Adapt, Bounds, Error, Node, NodeValues, PerNode, Real, Rule, Sample, Setup};

/// Leaky LMS.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// The step size μ.
    mu: PerNode,
    /// The leak λ.
    leak: f64,
}

/// Leaky LMS.
pub struct Leaky {
    step_size: NodeValues,
    leak: f64,
    taps: usize,
}

impl Rule for Leaky {
    type Parameters = Parameters;

    fn new(parameters: Parameters, setup: &Setup) -> Result<Self, Error> {
        Ok(Self {
            step_size: setup.per_node("mu", &parameters.mu, Bounds::NOT_NEGATIVE)?,
            leak: Bounds::NOT_NEGATIVE.check("leak", parameters.leak)?,
            taps: setup.signals.taps,
        })
    }

    fn multiplications(&self, _: usize) -> usize {
        2 * self.taps + 1
    }
}

impl Adapt for Leaky {
    #[inline(always)]
    fn adapt<R: Real>(&self, node: &mut Node<R>, sample: &Sample<R>, estimate: &mut [R]) {
        let step_size = node.value(&self.step_size);
        let kept = node.constant(1.0) - step_size * self.leak;
        for w in estimate.iter_mut() {
            *w = (*w * kept).flush();
        }
        sample.step(estimate, step_size * sample.error);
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
        // From w = (1, −1), u = (1, 2) and e = 3: 0.95 w + 0.3 u.
        assert_close(&one_step::adapt::<Leaky>(json!({"mu": 0.1, "leak": 0.5})).0, &[1.25, -0.35]);
    }
}
