//! Normalised LMS: ψ = w + μ e u / (ε + ‖u‖²).

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Adapt, Bounds, Error, Node, NodeValues, PerNode, Real, Rule, Sample, Setup, dot};

/// Normalised LMS.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// The step size μ.
    mu: PerNode,
    /// ε, which keeps the step finite when the input is weak.
    #[serde(default = "default_epsilon")]
    epsilon: f64,
}

pub(super) fn default_epsilon() -> f64 {
    1e-6
}

/// Adds `gain` × u / (ε + ‖u‖²) to `estimate`, and nothing if that is 0/0.
#[inline(always)]
pub(super) fn normalised_step<R: Real>(sample: &Sample<R>, estimate: &mut [R], gain: R, epsilon: f64) {
    let energy = dot(sample.regressor, sample.regressor) + epsilon;
    sample.step(estimate, R::select(energy.gt(0.0), gain / energy, 0.0));
}

/// Normalised LMS.
pub struct Nlms {
    step_size: NodeValues,
    /// The regularisation ε.
    pub epsilon: f64,
    taps: usize,
}

impl Rule for Nlms {
    type Parameters = Parameters;

    fn new(parameters: Parameters, setup: &Setup) -> Result<Self, Error> {
        Ok(Self {
            step_size: setup.per_node("mu", &parameters.mu, Bounds::NOT_NEGATIVE)?,
            epsilon: Bounds::NOT_NEGATIVE.check("epsilon", parameters.epsilon)?,
            taps: setup.signals.taps,
        })
    }

    fn multiplications(&self, _: usize) -> usize {
        2 * self.taps + 2
    }
}

impl Adapt for Nlms {
    const IGNORES_BLANKS: bool = true;
    const ONLY_STEPS: bool = true;

    #[inline(always)]
    fn adapt<R: Real>(&self, node: &mut Node<R>, sample: &Sample<R>, estimate: &mut [R]) {
        normalised_step(sample, estimate, node.value(&self.step_size) * sample.error, self.epsilon);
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
        // From w = (1, −1), u = (1, 2) and e = 3: μe / (ε + ‖u‖²) = 0.5 × 3 / (1 + 5) = 0.25.
        assert_close(&one_step::adapt::<Nlms>(json!({"mu": 0.5, "epsilon": 1})).0, &[1.25, -0.5]);
    }
}
