//! Recursive least squares, with forgetting λ, P(0) = I/δ, and a weight s for each sample:
//!
//! ```text
//! g = P u,   c = s / (λ + s uᵀg),   ψ = w + c e g,   P ← (P − c g gᵀ) / λ
//! ```
//!
//! Shared samples are applied in turn, and only the first of an instant forgets. Forgetting inflates P without bound
//! along whatever the input does not excite, so it pauses while u = 0 or tr(P) ‖u‖² > 10¹⁰.

use schemars::JsonSchema;
use serde::Deserialize;

use super::symmetric::{Symmetric, scaled_identity};
use crate::{Adapt, Bounds, Error, Node, Real, Rule, Sample, Setup, dot};

/// Recursive least squares.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// The forgetting factor λ.
    #[serde(default = "default_forgetting")]
    forgetting: f64,
    /// The regularisation δ: P starts as I/δ.
    #[serde(default = "default_delta")]
    delta: f64,
}

fn default_forgetting() -> f64 {
    0.99
}

fn default_delta() -> f64 {
    0.01
}

const MAX_TAPS: usize = 1024;
const MAX_SPREAD: f64 = 1e10;

/// Recursive least squares.
pub struct Rls {
    forgetting: f64,
    delta: f64,
    taps: usize,
}

impl Rule for Rls {
    type Parameters = Parameters;

    fn new(parameters: Parameters, setup: &Setup) -> Result<Self, Error> {
        if setup.signals.taps > MAX_TAPS {
            return Err(Error::new("", format!("found {} taps; the limit for RLS is {MAX_TAPS}", setup.signals.taps)));
        }
        Ok(Self {
            forgetting: Bounds::FRACTION.check("forgetting", parameters.forgetting)?,
            delta: Bounds::POSITIVE.check("delta", parameters.delta)?,
            taps: setup.signals.taps,
        })
    }

    /// Room for g, and then P.
    fn state(&self, _: usize) -> Vec<f64> {
        [vec![0.0; self.taps], scaled_identity(self.taps, 1.0 / self.delta)].concat()
    }

    fn multiplications(&self, _: usize) -> usize {
        2 * self.taps * self.taps + 4 * self.taps + 2
    }
}

impl Adapt for Rls {
    const IGNORES_BLANKS: bool = true;
    const SEQUENTIAL: bool = true;

    #[inline(always)]
    fn adapt<R: Real>(&self, node: &mut Node<R>, sample: &Sample<R>, estimate: &mut [R]) {
        let (u, (gain, rest)) = (sample.regressor, node.state.split_at_mut(self.taps));
        let mut inverse = Symmetric::of(rest, self.taps);
        inverse.multiply(u, gain);
        let spread = inverse.trace() * dot(u, u);
        let forgetting = R::select(sample.first & spread.gt(0.0) & spread.le(MAX_SPREAD), self.forgetting, 1.0);
        let scale = sample.weight / (forgetting + sample.weight * dot(u, gain));
        R::add_scaled(estimate, scale * sample.error, gain);
        inverse.downdate(gain, scale, forgetting.constant(1.0) / forgetting);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::one_step::{self, assert_close};

    #[test]
    fn one_step() {
        // From w = (1, −1), u = (1, 2) and e = 3, with P = 1.5 I: g = (1.5, 3) and c = 1 / (0.5 + 7.5).
        let (adapted, state) = one_step::adapt::<Rls>(json!({"forgetting": 0.5, "delta": 2.0 / 3.0}));
        assert_close(&adapted, &[1.0 + 4.5 / 8.0, -1.0 + 9.0 / 8.0]);
        assert_close(&state[2..], &[3.0 - 2.25 / 4.0, 3.0 - 9.0 / 4.0, 0.0, -4.5 / 4.0, -4.5 / 4.0, 0.0]);
    }
}
