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
    #[inline(always)]
    fn adapt<R: Real>(&self, node: &mut Node<R>, sample: &Sample<R>, estimate: &mut [R]) {
        normalised_step(sample, estimate, node.value(&self.step_size) * sample.error, self.epsilon);
    }

    fn step_size(&self) -> Option<&NodeValues> {
        Some(&self.step_size)
    }
}
