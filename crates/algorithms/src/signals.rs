//! The data that the nodes learn from: d_k(n) = u_kᵀ(n) w° + v_k(n), eq. (1).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Recorded;

/// The signals of an experiment, which all its algorithms share. Values are taken as already checked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Signals {
    /// The length M of every estimate.
    pub taps: usize,
    /// w° at the start. Recorded signals may have none.
    pub system: Option<Vec<f64>>,
    /// Where the samples come from.
    pub source: Source,
}

/// Where samples come from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Source {
    /// Drawn afresh for each run.
    Generated(Generated),
    /// Measured once.
    Recorded(Recorded),
}

/// Gaussian input and noise.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Generated {
    /// σ_u² of each node.
    pub input_variance: Vec<f64>,
    /// The correlation of neighbouring taps. The input is first-order autoregressive.
    pub correlation: f64,
    /// How one regressor follows from the last.
    pub regressor: Regressor,
    /// σ_v² of each node, without impulses.
    pub noise_variance: Vec<f64>,
    /// Rare, large noise on top of that.
    pub impulses: Option<Impulses>,
    /// Abrupt changes of the system, in order of time.
    pub changes: Vec<Change>,
    /// The variance of the step that each tap of the system takes before each sample.
    pub random_walk: f64,
}

impl Generated {
    /// White input through a delay line, and a system that stays as it is.
    pub fn white(input_variance: Vec<f64>, noise_variance: Vec<f64>) -> Self {
        let (regressor, changes) = (Regressor::DelayLine, Vec::new());
        Self { input_variance, correlation: 0.0, regressor, noise_variance, impulses: None, changes, random_walk: 0.0 }
    }

    /// The noise power of each node, impulses included.
    pub fn noise_power(&self) -> Vec<f64> {
        let impulses = |k: usize| self.impulses.as_ref().map_or(0.0, |i| i.probability * i.variance[k]);
        self.noise_variance.iter().enumerate().map(|(k, background)| background + impulses(k)).collect()
    }
}

/// How one regressor follows from the last.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Regressor {
    /// One new sample shifts in at each instant.
    #[default]
    DelayLine,
    /// A fresh vector at each instant, for which the mean-square model is exact.
    Independent,
}

/// Bernoulli-Gaussian noise.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Impulses {
    /// The chance of an impulse at each node and instant.
    pub probability: f64,
    /// The variance of an impulse at each node.
    pub variance: Vec<f64>,
}

/// An abrupt change of the system. What a random walk has added so far stays.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// The first changed sample.
    pub at: usize,
    /// The new system.
    pub system: Vec<f64>,
}

/// What an algorithm is judged by.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    /// The distance of its estimates from the system.
    Nmsd,
    /// Its squared error.
    Nmse,
}

impl Level {
    /// The NMSD wherever the system is known.
    pub fn given(system: Option<&[f64]>) -> Self {
        if system.is_some() { Self::Nmsd } else { Self::Nmse }
    }

    /// The one of the two that this level is.
    #[inline(always)]
    pub fn pick<T>(self, nmsd: T, nmse: T) -> T {
        match self {
            Self::Nmsd => nmsd,
            Self::Nmse => nmse,
        }
    }
}

impl Signals {
    /// What algorithms are judged by on these signals.
    #[inline]
    pub fn level(&self) -> Level {
        Level::given(self.system.as_deref())
    }

    /// The number of nodes, V.
    pub fn nodes(&self) -> usize {
        match &self.source {
            Source::Generated(generated) => generated.input_variance.len(),
            Source::Recorded(recorded) => recorded.nodes,
        }
    }

    /// The input power of each node.
    pub fn input_variance(&self) -> Vec<f64> {
        match &self.source {
            Source::Generated(generated) => generated.input_variance.clone(),
            Source::Recorded(recorded) => recorded.input.power(recorded.nodes),
        }
    }

    /// The noise variance of each node, without impulses, if it is known.
    pub fn noise_variance(&self) -> Option<&[f64]> {
        match &self.source {
            Source::Generated(generated) => Some(&generated.noise_variance),
            Source::Recorded(recorded) => recorded.noise_variance.as_deref(),
        }
    }

    /// The abrupt changes of the system.
    pub fn changes(&self) -> &[Change] {
        match &self.source {
            Source::Generated(generated) => &generated.changes,
            Source::Recorded(_) => &[],
        }
    }

    /// The order of size of the desired signal's power, against which divergence is judged.
    pub(crate) fn scale(&self, iterations: usize) -> f64 {
        let mean = |values: Vec<f64>| values.iter().sum::<f64>() / values.len() as f64;
        match &self.source {
            Source::Recorded(recorded) => mean(recorded.desired.power(recorded.nodes)),
            Source::Generated(generated) => {
                let systems = self.system.iter().chain(generated.changes.iter().map(|change| &change.system));
                let energy = systems.map(|system| system.iter().map(|w| w * w).sum()).fold(0.0, f64::max);
                let walk = generated.random_walk * self.taps as f64 * iterations as f64;
                mean(self.input_variance()) * (energy + walk) + mean(generated.noise_power())
            }
        }
    }
}
