//! AS, adaptive sampling: eq. (10) with one penalty β for all nodes, and eq. (11) with the margin β − max σ_v².

use schemars::JsonSchema;
use serde::Deserialize;

use super::alpha::{self, ALPHA_MAX, AlphaUpdate};
use crate::{Error, Node, Rate, Real, Rule, Sampling, Setup, named_state};

/// Adaptive sampling with a fixed penalty.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// The penalty β on sampling, above the largest noise variance.
    beta: f64,
    /// Δn: about how long sampling goes on once the error has settled.
    delta_n: f64,
}

/// Adaptive sampling with a fixed penalty.
pub struct As {
    penalty: f64,
    margin: f64,
    update: AlphaUpdate,
}

named_state! {
    struct State {
        /// ε², the last squared error. The neighbours hear it.
        held_error,
        alpha,
    }
}

impl Rule for As {
    type Parameters = Parameters;
    const STATE_NAMES: &[&str] = State::NAMES;

    fn new(Parameters { beta, delta_n }: Parameters, setup: &Setup) -> Result<Self, Error> {
        let advise = |error: Error| Error::new("", format!("{}; or use dtras", error.message));
        let stages = setup.noise_schedule().map_err(advise)?.stages();
        let noise = stages.iter().flat_map(|stage| &stage.values).copied().fold(0.0, f64::max);
        if beta <= noise {
            return Err(Error::new(
                "beta",
                format!("found {beta}, but it must be above the largest noise variance, {noise}"),
            ));
        }
        Ok(Self { penalty: beta, margin: beta - noise, update: AlphaUpdate::new(delta_n)? })
    }

    fn state(&self, _: usize) -> Vec<f64> {
        State { held_error: 0.0, alpha: ALPHA_MAX }.to_vec()
    }

    fn multiplications(&self, neighbourhood: usize) -> usize {
        neighbourhood + alpha::MULTIPLICATIONS
    }
}

impl Sampling for As {
    const SHARED: usize = 1;

    #[inline(always)]
    fn sample<R: Real>(&self, node: &mut Node<R>) -> R::Mask {
        State::read(node.state).alpha.ge(0.0)
    }

    #[inline(always)]
    fn measure<R: Real>(&self, node: &mut Node<R>, error: R) {
        *State::of(node.state).held_error = error * error;
        node.spend(node.constant(1.0));
    }

    #[inline(always)]
    fn update<R: Real>(&self, node: &mut Node<R>, sampled: R::Mask, heard: &[R]) {
        let (penalty, margin) = (node.constant(self.penalty), node.constant(self.margin));
        let (alpha, error_power) = (State::of(node.state).alpha, heard[0]);
        *alpha = self.update.next(*alpha, sampled, error_power, penalty, margin);
    }

    fn rate(&self) -> Rate {
        Rate::FallsBelow(self.penalty)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::one_step::{self, assert_close};

    #[test]
    fn one_step() {
        // With Δn = 1, eq. (11) gives μ_ζ φ′(α⁺) = α⁺ / margin.
        // The margin is 1.2 − 0.4, so from α⁺ the step is 4 (1 − 1.2) / 0.8 = −1.
        let rule: As = one_step::rule(json!({"beta": 1.2, "delta_n": 1}));
        let (sampled, state) = one_step::sample(&rule, &rule.state(0), 3.0, &[1.0]);
        assert!(sampled);
        assert_close(&state, &[9.0, 3.0]);
    }
}
