//! DTRAS: eq. (10) with the penalty γσ²_N of eq. (9), and eq. (11) with the margin (γ − 1)σ²_N, where σ²_N is the
//! weighted mean of the neighbourhood's noise variances. The two equations are in `mixing.rs`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::mixing::{self, ALPHA_MAX, Mixing};
use super::noise_estimate::{self, NoiseEstimate};
use crate::{Bounds, Error, Node, Rate, Real, Rule, Sampling, Setup, Source};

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
    mixing: Mixing,
    /// The true variances, or zeros from which the estimate starts.
    noise: Vec<f64>,
    estimate: Option<NoiseEstimate>,
}

/// The last squared error ε², σ², and α. The noise estimate keeps the rest of the state.
const HELD: usize = 0;
const NOISE: usize = 1;
const ALPHA: usize = 2;

impl Dtras {
    /// Whether nodes know the true noise variances.
    pub fn knows_noise(&self) -> bool {
        self.estimate.is_none()
    }
}

impl Rule for Dtras {
    type Parameters = Parameters;

    fn new(Parameters { gamma, delta_n, noise, reset }: Parameters, setup: &Setup) -> Result<Self, Error> {
        let gamma = Bounds::new("above 1", |gamma| gamma > 1.0).check("gamma", gamma)?;
        let mixing = Mixing::new(delta_n)?;
        let (noise, estimate) = match (noise, &setup.signals.source) {
            (Some(Noise::Known), _) | (None, Source::Generated(_)) => {
                if reset == Some(true) {
                    return Err(Error::new(
                        "reset",
                        "the reset watches the noise estimate, so it needs `noise: estimated`",
                    ));
                }
                let advise = |error: Error| Error::new("noise", format!("{}; use `noise: estimated`", error.message));
                (setup.known_noise().map_err(advise)?.to_vec(), None)
            }
            _ => (vec![0.0; setup.signals.nodes()], Some(NoiseEstimate::new(setup, reset.unwrap_or(true)))),
        };
        Ok(Self { gamma, delta_n, mixing, noise, estimate })
    }

    fn state(&self, node: usize) -> Vec<f64> {
        let mut state = vec![0.0, self.noise[node], ALPHA_MAX];
        state.extend(self.estimate.iter().flat_map(|_| noise_estimate::STATE));
        state
    }

    fn multiplications(&self, neighbourhood: usize) -> usize {
        let estimate = self.estimate.as_ref().map_or(0, |estimate| estimate.multiplications(neighbourhood)[0]);
        neighbourhood + mixing::MULTIPLICATIONS + estimate
    }
}

impl Sampling for Dtras {
    const SHARED: usize = 2;

    #[inline(always)]
    fn sample<R: Real>(&self, node: &mut Node<R>) -> R::Mask {
        node.state[ALPHA].ge(0.0)
    }

    #[inline(always)]
    fn measure<R: Real>(&self, node: &mut Node<R>, error: R) {
        node.state[HELD] = error * error;
        node.spend(node.constant(1.0));
        if let Some(estimate) = &self.estimate {
            let (own, rest) = node.state.split_at_mut(ALPHA + 1);
            own[NOISE] = estimate.track(rest, own[NOISE], own[HELD]);
            node.spend(node.constant(estimate.multiplications(0)[1] as f64));
        }
    }

    #[inline(always)]
    fn update<R: Real>(&self, node: &mut Node<R>, sampled: R::Mask, heard: &[R]) {
        let (error_power, noise) = (heard[HELD], heard[NOISE]);
        let drive = if self.knows_noise() { error_power } else { noise_estimate::floored(error_power, noise) };
        let mut alpha =
            self.mixing.advance(node.state[ALPHA], sampled, drive, noise * self.gamma, noise * (self.gamma - 1.0));
        if let Some(estimate) = &self.estimate {
            alpha = estimate.revise(&mut node.state[ALPHA + 1..], alpha, error_power, noise);
        }
        node.state[ALPHA] = alpha;
    }

    fn rate(&self) -> Rate {
        // An estimate of the noise follows the error to any level.
        let noise =
            if self.knows_noise() { self.noise.iter().sum::<f64>() / self.noise.len() as f64 } else { f64::INFINITY };
        Rate::FallsBelow(self.gamma * noise)
    }
}
