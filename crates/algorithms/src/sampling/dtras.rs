//! DTRAS: eq. (10) with the penalty γσ²_N of eq. (9), and eq. (11) with the margin (γ − 1)σ²_N, where σ²_N is the
//! weighted mean of the neighbourhood's noise variances. The two equations are in `alpha.rs`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::alpha::{self, ALPHA_MAX, AlphaUpdate};
use super::noise_estimate::{self, NoiseEstimate};
use crate::{Bounds, Error, Node, NodeValues, Rate, Real, Rule, Sampling, Setup, named_state};

/// Dynamic-tuning-and-resetting adaptive sampling.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// γ, above 1. In steady state at most about one node in γ is sampled.
    gamma: f64,
    /// Δn: about how long sampling goes on once the error has settled.
    delta_n: f64,
    /// The default is `known` for generated signals and `estimated` for recorded ones.
    noise: Option<Noise>,
    /// With estimated noise, whether a change in the error restarts full sampling. The default is true.
    reset: Option<bool>,
}

/// Where the noise variances come from.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Noise {
    /// The true variances, as in the paper's figures.
    Known,
    /// Each node's running estimate.
    Estimated,
}

/// Dynamic-tuning-and-resetting adaptive sampling.
pub struct Dtras {
    /// γ.
    pub gamma: f64,
    /// Δn.
    pub delta_n: f64,
    update: AlphaUpdate,
    /// The true variances, or zeros from which the estimate starts.
    noise: NodeValues,
    estimate: Option<NoiseEstimate>,
}

named_state! {
    /// The noise estimate's own state follows these.
    struct State {
        /// ε², the last squared error.
        held_error,
        /// σ², true or estimated.
        noise,
        alpha,
    }
}

named_state! {
    /// The first two of those, as weighted means over the neighbourhood.
    struct Heard {
        /// Σ c_ik ε_i².
        error_power,
        /// σ²_N.
        noise,
    }
}

impl Dtras {
    /// Whether nodes know the true noise variances.
    pub fn knows_noise(&self) -> bool {
        self.estimate.is_none()
    }
}

impl Rule for Dtras {
    type Parameters = Parameters;
    const STATE_NAMES: &[&str] = State::NAMES;

    fn new(Parameters { gamma, delta_n, noise, reset }: Parameters, setup: &Setup) -> Result<Self, Error> {
        let gamma = Bounds::new("above 1", |gamma| gamma > 1.0).check("gamma", gamma)?;
        let update = AlphaUpdate::new(delta_n)?;
        let (noise, estimate) = match (noise, setup.signals.generated().is_some() && setup.signals.has_finite_noise()) {
            (Some(Noise::Known), _) | (None, true) => {
                if reset == Some(true) {
                    return Err(Error::new(
                        "reset",
                        "the reset watches the noise estimate, so it needs `noise: estimated`",
                    ));
                }
                let advise = |error: Error| Error::new("noise", format!("{}; use `noise: estimated`", error.message));
                (setup.known_noise().and_then(|_| setup.noise_schedule()).map_err(advise)?.clone(), None)
            }
            _ => (vec![0.0; setup.signals.nodes()].into(), Some(NoiseEstimate::new(setup, reset.unwrap_or(true)))),
        };
        Ok(Self { gamma, delta_n, update, noise, estimate })
    }

    fn state(&self, node: usize) -> Vec<f64> {
        let mut state = State { held_error: 0.0, noise: self.noise.first()[node], alpha: ALPHA_MAX }.to_vec();
        state.extend(self.estimate.iter().flat_map(NoiseEstimate::first_state));
        state
    }

    fn multiplications(&self, neighbourhood: usize) -> usize {
        let estimate = self.estimate.as_ref().map_or(0, |estimate| estimate.multiplications(neighbourhood));
        neighbourhood + alpha::MULTIPLICATIONS + estimate
    }
}

impl Sampling for Dtras {
    const SHARED: usize = Heard::LENGTH;

    #[inline(always)]
    fn sample<R: Real>(&self, node: &mut Node<R>) -> R::Mask {
        if self.noise.stages().len() > 1 {
            *State::of(node.state).noise = node.value(&self.noise);
        }
        State::read(node.state).alpha.ge(0.0)
    }

    #[inline(always)]
    fn measure<R: Real>(&self, node: &mut Node<R>, error: R) {
        let (own, rest) = node.state.split_at_mut(State::LENGTH);
        let state = State::of(own);
        *state.held_error = error * error;
        let mut multiplications = 1;
        if let Some(estimate) = &self.estimate {
            *state.noise = estimate.track(rest, *state.noise, *state.held_error);
            multiplications += estimate.multiplications_per_sample();
        }
        node.spend(node.constant(multiplications as f64));
    }

    #[inline(always)]
    fn update<R: Real>(&self, node: &mut Node<R>, sampled: R::Mask, heard: &[R]) {
        let Heard { error_power, noise } = Heard::read(heard);
        let state = std::mem::take(&mut node.state);
        let (own, rest) = state.split_at_mut(State::LENGTH);
        let alpha = State::of(own).alpha;
        let (penalty, margin) = (noise * self.gamma, noise * (self.gamma - 1.0));
        let drive = if self.knows_noise() { error_power } else { noise_estimate::floored(error_power, noise) };
        *alpha = self.update.next(*alpha, sampled, drive, penalty, margin);
        if let Some(estimate) = &self.estimate {
            *alpha = estimate.revise(node, rest, *alpha, error_power, noise);
        }
        node.state = state;
    }

    fn rate(&self) -> Rate {
        // An estimate of the noise follows the error to any level.
        let last = &self.noise.stages()[self.noise.stages().len() - 1].values;
        let noise = if self.knows_noise() { last.iter().sum::<f64>() / last.len() as f64 } else { f64::INFINITY };
        Rate::FallsBelow(self.gamma * noise)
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
        // The penalty is 3 × 0.2 and the margin 2 × 0.2, so from α⁺ the step is 4 (0.1 − 0.6) / 0.4 = −5.
        let rule: Dtras = one_step::rule(json!({"gamma": 3, "delta_n": 1}));
        let (sampled, state) = one_step::sample(&rule, &rule.state(0), 3.0, &[0.1, 0.2]);
        assert_close(&state, &[9.0, 0.1, -1.0]);
        assert!(sampled && !one_step::sample(&rule, &state, 3.0, &[0.1, 0.2]).0);
    }
}
