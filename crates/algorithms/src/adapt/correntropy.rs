//! Maximum correntropy: ψ = w + μ e exp(−e² / 2s²) u.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Adapt, Bounds, Error, Node, NodeValues, PerNode, Real, Rule, Sample, Setup};

/// Maximum correntropy, which ignores errors far beyond its kernel width.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// The step size μ.
    mu: PerNode,
    /// The kernel width s.
    width: f64,
}

/// Maximum correntropy, which ignores errors far beyond its kernel width.
pub struct Correntropy {
    step_size: NodeValues,
    /// −1 / 2s².
    exponent: f64,
    taps: usize,
}

impl Rule for Correntropy {
    type Parameters = Parameters;

    fn new(parameters: Parameters, setup: &Setup) -> Result<Self, Error> {
        let width = Bounds::new("above 1e-100", |width| width > 1e-100).check("width", parameters.width)?;
        Ok(Self {
            step_size: setup.per_node("mu", &parameters.mu, Bounds::NOT_NEGATIVE)?,
            exponent: -0.5 / (width * width),
            taps: setup.signals.taps,
        })
    }

    fn multiplications(&self, _: usize) -> usize {
        self.taps + 4
    }
}

impl Adapt for Correntropy {
    #[inline(always)]
    fn adapt<R: Real>(&self, node: &mut Node<R>, sample: &Sample<R>, estimate: &mut [R]) {
        let kernel = (sample.error * sample.error * self.exponent).exp().flush();
        sample.step(estimate, node.value(&self.step_size) * sample.error * kernel);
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
        // From w = (1, −1), u = (1, 2) and e = 3: with s = 3 the kernel is exp(−½).
        let gain = 0.3 * 0.606_530_659_712_633;
        assert_close(
            &one_step::adapt::<Correntropy>(json!({"mu": 0.1, "width": 3})).0,
            &[1.0 + gain, -1.0 + 2.0 * gain],
        );
    }
}
