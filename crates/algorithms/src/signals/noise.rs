//! The measurement noise v_k(n) of generated signals.

use serde::{Deserialize, Serialize};

use crate::NodeValues;

/// Noise that is independent between nodes and instants.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Noise {
    /// σ_v², without impulses. Stable noise has none, and this is the square of its scale, which no rule is told.
    pub variance: NodeValues,
    /// Its shape.
    pub distribution: Distribution,
    /// Rare, large noise on top of that.
    pub impulses: Option<Impulses>,
}

/// A symmetric distribution.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Distribution {
    /// With unit variance.
    Gaussian,
    /// With unit variance.
    Uniform,
    /// With unit variance.
    Laplace,
    /// Student's t with more than 2 degrees of freedom, scaled to unit variance.
    Student(f64),
    /// With the characteristic function exp(−|t|^α), for an α under 2.
    Stable(f64),
}

/// Bernoulli-Gaussian noise.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Impulses {
    /// The chance of an impulse at each node and instant.
    pub probability: f64,
    /// The variance of an impulse at each node.
    pub variance: Vec<f64>,
}

impl Distribution {
    /// The order from which its moments are infinite, if there is one.
    pub fn tail_index(self) -> Option<f64> {
        match self {
            Self::Gaussian | Self::Uniform | Self::Laplace => None,
            Self::Student(index) | Self::Stable(index) => Some(index),
        }
    }
}

impl Noise {
    /// Gaussian noise of constant variances.
    pub fn gaussian(variance: Vec<f64>) -> Self {
        Self { variance: variance.into(), distribution: Distribution::Gaussian, impulses: None }
    }

    /// Whether its variance is finite.
    pub fn has_variance(&self) -> bool {
        !matches!(self.distribution, Distribution::Stable(_))
    }

    /// The power of each node at an instant, impulses included.
    pub fn power(&self, time: usize) -> Vec<f64> {
        let impulses = |k: usize| self.impulses.as_ref().map_or(0.0, |i| i.probability * i.variance[k]);
        (0..self.variance.first().len()).map(|k| self.variance.at(time, k) + impulses(k)).collect()
    }

    /// The largest mean of that over the nodes. Of heavy tails, it is about the square of the largest value that is drawn.
    pub(super) fn scale(&self) -> f64 {
        let mean = |time| self.power(time).iter().sum::<f64>() / self.variance.first().len() as f64;
        let largest = self.variance.stages().iter().map(|stage| mean(stage.from)).fold(0.0, f64::max);
        largest * self.distribution.tail_index().map_or(1.0, |index| libm::exp2(66.0 / index))
    }
}
