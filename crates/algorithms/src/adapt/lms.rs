//! Least mean squares, eq. (3a): ψ = w + μ e u.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Adapt, Bounds, Error, Node, NodeValues, PerNode, Real, Rule, Sample, Setup};

/// Least mean squares.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// The step size μ.
    mu: PerNode,
}

/// Least mean squares.
pub struct Lms {
    step_size: NodeValues,
    taps: usize,
}

impl Rule for Lms {
    type Parameters = Parameters;

    fn new(parameters: Parameters, setup: &Setup) -> Result<Self, Error> {
        Ok(Self { step_size: setup.per_node("mu", &parameters.mu, Bounds::NOT_NEGATIVE)?, taps: setup.signals.taps })
    }

    fn multiplications(&self, _: usize) -> usize {
        self.taps + 1
    }
}

impl Adapt for Lms {
    const IGNORES_BLANKS: bool = true;
    const ONLY_STEPS: bool = true;

    #[inline(always)]
    fn adapt<R: Real>(&self, node: &mut Node<R>, sample: &Sample<R>, estimate: &mut [R]) {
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
        // From w = (1, −1), u = (1, 2) and e = 3: μe = 0.3.
        assert_close(&one_step::adapt::<Lms>(json!({"mu": 0.1})).0, &[1.3, -0.4]);
    }
}
