//! The data that the nodes learn from: d_k(n) = u_kᵀ(n) w° + v_k(n), eq. (1).

mod filter;
mod input;
mod noise;
mod recorded;

use serde::{Deserialize, Serialize};

pub use filter::Filter;
pub use input::{Input, Process, Regressor};
pub use noise::{Distribution, Impulses, Noise};
pub use recorded::{Recorded, Samples};

use crate::NodeValues;
use crate::values::Stage;

/// The signals of an experiment, which all its algorithms share. Values are taken as already checked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Signals {
    /// The length M of every estimate.
    pub taps: usize,
    /// w° at the start, cluster after cluster. It may be longer or shorter than an estimate. Recorded signals may have none.
    pub system: Option<Vec<f64>>,
    /// The cluster of each node at the start, counted from 0. Empty if all nodes have one system.
    pub clusters: Vec<usize>,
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

/// An input through the system, and noise.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Generated {
    /// u_k(n).
    pub input: Input,
    /// v_k(n).
    pub noise: Noise,
    /// Abrupt changes of the system, in order of time.
    pub changes: Vec<Change>,
    /// The variance of the step that each tap of each cluster's system takes before each sample.
    pub random_walk: f64,
}

impl Generated {
    /// White input through a delay line, Gaussian noise, and a system that stays as it is.
    pub fn white(input_variance: Vec<f64>, noise_variance: Vec<f64>) -> Self {
        Self {
            input: Input::white(input_variance),
            noise: Noise::gaussian(noise_variance),
            changes: Vec::new(),
            random_walk: 0.0,
        }
    }
}

/// An abrupt change of the systems. A cluster keeps what a random walk has added so far at its first node.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// The first changed sample.
    pub at: usize,
    /// The new ones, each as long as the first.
    pub system: Vec<f64>,
    /// The cluster of each node from then on. Empty if all have one system.
    pub clusters: Vec<usize>,
}

/// How many clusters there are in a list of each node's.
fn count(clusters: &[usize]) -> usize {
    clusters.iter().max().map_or(1, |last| last + 1)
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

    /// The signals, if they are generated.
    #[inline]
    pub fn generated(&self) -> Option<&Generated> {
        if let Source::Generated(generated) = &self.source { Some(generated) } else { None }
    }

    /// The number of nodes, V.
    pub fn nodes(&self) -> usize {
        match &self.source {
            Source::Generated(generated) => generated.input.variance.len(),
            Source::Recorded(recorded) => recorded.nodes,
        }
    }

    /// A node's cluster at the start, counted from 0.
    #[inline]
    pub fn cluster(&self, node: usize) -> usize {
        self.clusters.get(node).copied().unwrap_or(0)
    }

    /// The first instant of each stage between changes, with each node's cluster in it. That list is empty for one cluster.
    pub fn groupings(&self) -> impl Iterator<Item = (usize, &[usize])> {
        let later = self.changes().iter().map(|change| (change.at, &change.clusters[..]));
        // A change at the first instant replaces the start.
        let is_replaced = self.changes().first().is_some_and(|change| change.at == 1);
        std::iter::once((1, &self.clusters[..])).skip(is_replaced.into()).chain(later)
    }

    /// The most clusters that there are at any time.
    pub fn most_clusters(&self) -> usize {
        self.changes().iter().map(|change| count(&change.clusters)).fold(count(&self.clusters), usize::max)
    }

    /// Each node's cluster at each instant, counted from 1.
    pub fn cluster_schedule(&self) -> NodeValues {
        let stage = |(from, clusters): (usize, &[usize])| {
            let number = |k: usize| clusters.get(k).map_or(1, |cluster| cluster + 1) as f64;
            Stage { from, values: (0..self.nodes()).map(number).collect() }
        };
        NodeValues { stages: self.groupings().map(stage).collect() }
    }

    /// The taps of a system, or 0 if none is known.
    pub(crate) fn system_length(&self) -> usize {
        self.system.as_ref().map_or(0, |all| all.len() / count(&self.clusters))
    }

    /// Each cluster's system at the start, if that is known.
    pub fn systems(&self) -> Option<Vec<&[f64]>> {
        self.system.as_ref().map(|all| all.chunks(self.system_length()).collect())
    }

    /// The input values that make an output: M, or more for a longer system.
    pub fn regressor_length(&self) -> usize {
        self.taps.max(self.system_length())
    }

    /// How many of them are new at each instant.
    pub(crate) fn hop(&self) -> usize {
        match &self.source {
            Source::Generated(generated) => generated.input.hop(self.regressor_length()),
            Source::Recorded(recorded) => recorded.hop(),
        }
    }

    /// Each node's regressor, if that never changes.
    pub fn constant_regressors(&self) -> Option<&[Vec<f64>]> {
        if let Regressor::Constant(rows) = &self.generated()?.input.regressor { Some(rows) } else { None }
    }

    /// Whether each node has a sample without a missing value, at each instant. Empty if nothing is recorded.
    pub fn usable(&self) -> Vec<bool> {
        match &self.source {
            Source::Recorded(recorded) => recorded.usable(self.taps),
            Source::Generated(Generated { input: Input { process: Process::Recorded(samples), .. }, .. }) => {
                samples.complete(self.nodes(), self.hop(), self.regressor_length())
            }
            Source::Generated(_) => Vec::new(),
        }
    }

    /// The input power of each node.
    pub fn input_variance(&self) -> Vec<f64> {
        match &self.source {
            Source::Generated(generated) => generated.input.power(self.regressor_length()),
            Source::Recorded(recorded) => recorded.input.power(recorded.nodes, recorded.hop()),
        }
    }

    /// The variance of the noise on each node's input, if there is any.
    pub fn input_noise(&self) -> Option<&[f64]> {
        Some(&self.generated()?.input.noise_variance[..]).filter(|variances| !variances.is_empty())
    }

    /// The noise variance of each node and instant, without impulses, if it is known and finite.
    pub fn noise_schedule(&self) -> Option<&NodeValues> {
        match &self.source {
            Source::Generated(generated) => generated.noise.has_variance().then_some(&generated.noise.variance),
            Source::Recorded(recorded) => recorded.noise_variance.as_ref(),
        }
    }

    /// The same at the first instant.
    pub fn noise_variance(&self) -> Option<&[f64]> {
        self.noise_schedule().map(NodeValues::first)
    }

    /// Whether the squared error has a finite mean, and so the NMSE exists.
    pub fn has_finite_noise(&self) -> bool {
        self.generated().is_none_or(|generated| generated.noise.has_variance())
    }

    /// The abrupt changes of the system.
    pub fn changes(&self) -> &[Change] {
        self.generated().map_or(&[], |generated| &generated.changes)
    }

    /// The instants at which the system changes abruptly, or the noise after the first, in order.
    pub fn change_times(&self) -> Vec<usize> {
        let stages = self.generated().map_or(&[][..], |generated| &generated.noise.variance.stages()[1..]);
        let mut times: Vec<_> =
            self.changes().iter().map(|change| change.at).chain(stages.iter().map(|stage| stage.from)).collect();
        times.sort_unstable();
        times
    }

    /// The order of size of the desired signal's power, against which divergence is judged. Estimates that `start` far
    /// away count as a system would.
    pub(crate) fn scale(&self, iterations: usize, start: &[Vec<f64>]) -> f64 {
        let mean = |values: Vec<f64>| values.iter().sum::<f64>() / values.len() as f64;
        let far = start.iter().map(|row| input::energy(row)).fold(0.0, f64::max);
        match &self.source {
            Source::Recorded(recorded) if far == 0.0 => mean(recorded.desired.power(recorded.nodes, 1)),
            Source::Recorded(recorded) => {
                mean(recorded.desired.power(recorded.nodes, 1)) + far * mean(self.input_variance())
            }
            Source::Generated(generated) => {
                let systems = self.system.iter().chain(generated.changes.iter().map(|change| &change.system));
                let energy = systems.map(|system| input::energy(system)).fold(far, f64::max);
                let walk = generated.random_walk * self.taps as f64 * iterations as f64;
                let input = mean(self.input_variance()) + self.input_noise().map_or(0.0, |noise| mean(noise.into()));
                input * (energy + walk) + generated.noise.scale()
            }
        }
    }
}
