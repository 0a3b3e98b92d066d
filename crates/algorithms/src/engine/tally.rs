//! What a simulation measured, as sums over runs, so that parts of it can be added up.

use serde::{Deserialize, Serialize};

use super::meter::Outcome;

/// Sums over a range of batches.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    /// The runs that are summed.
    pub runs: usize,
    /// One tally for each algorithm.
    pub algorithms: Vec<AlgorithmTally>,
}

/// One algorithm's sums over runs. If a run diverged, only `curve`, `recorded` and `diverged_runs` mean anything.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct AlgorithmTally {
    /// One entry for each instant, up to the first at which a run diverged.
    pub curve: Vec<Sums>,
    /// The runs that diverged at any time.
    pub diverged_runs: usize,
    /// Means over the steady window.
    pub steady: SteadyTally,
    /// The samples that a node took in the whole run, on average.
    pub samples: Moments,
    /// The mean over all instants of the logarithm of the level, which any change in the transient moves.
    pub log_level: Moments,
    /// Each node's mean MSD over the steady window.
    pub node_msd: Vec<f64>,
    /// Each node's share of sampled instants in the steady window.
    pub node_sampled: Vec<f64>,
    /// w_k(N), node by node.
    pub estimates: Vec<f64>,
    /// What [`Record`](super::Record) asks for: by instant, then node, then quantity.
    pub recorded: Vec<f64>,
}

/// Sums over runs at one instant. Errors are means over the nodes, and costs are totals.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Sums {
    /// NMSD after the update, eq. (12).
    pub nmsd: Moments,
    /// The squared error before it, at all nodes with a usable sample. NaN if there is none.
    pub nmse: f64,
    /// The same without the noise.
    pub emse: f64,
    /// The nodes that were sampled.
    pub samples: f64,
    /// The multiplications and divisions.
    pub multiplications: f64,
    /// The vectors that were broadcast.
    pub transmissions: f64,
}

/// Each run's means over the steady window. A run's *level* is its NMSD, or its NMSE if there is no system.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct SteadyTally {
    /// NMSD.
    pub nmsd: Moments,
    /// NMSE.
    pub nmse: Moments,
    /// The share of sampled nodes.
    pub sampled: Moments,
    /// The logarithm of the level in the window's second half over that in its first. Its mean is 0 in steady state.
    pub trend: Moments,
    /// The sum of the level times the baseline's level in the same run.
    pub paired: f64,
}

/// The first two sums of a quantity over runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Moments {
    /// Σ x.
    pub sum: f64,
    /// Σ x².
    pub squares: f64,
}

impl Moments {
    /// The mean, and its standard error, which is NaN for a single run.
    pub fn mean_and_error(self, runs: usize) -> (f64, f64) {
        let (mean, runs) = (self.sum / runs as f64, runs as f64);
        (mean, if runs > 1.0 { ((self.squares / runs - mean * mean).max(0.0) / (runs - 1.0)).sqrt() } else { f64::NAN })
    }

    fn add(&mut self, other: Self) {
        self.sum += other.sum;
        self.squares += other.squares;
    }
}

impl Tally {
    pub(super) fn of_batch(outcomes: Vec<Outcome>, runs: usize, baseline: Option<usize>) -> Self {
        let reference = baseline.map(|index| outcomes[index].levels).unwrap_or_default();
        let algorithms = outcomes.into_iter().map(|Outcome { mut tally, levels }| {
            tally.steady.paired = levels.iter().zip(reference).take(runs).map(|(own, other)| own * other).sum();
            tally
        });
        Self { runs, algorithms: algorithms.collect() }
    }

    /// The tally of both ranges of batches.
    pub fn merge(mut self, other: &Self) -> Self {
        self.runs += other.runs;
        self.algorithms.iter_mut().zip(&other.algorithms).for_each(|(own, other)| own.add(other));
        self
    }
}

impl AlgorithmTally {
    fn add(&mut self, other: &Self) {
        self.diverged_runs += other.diverged_runs;
        self.curve.truncate(other.curve.len());
        for (own, other) in self.curve.iter_mut().zip(&other.curve) {
            own.nmsd.add(other.nmsd);
            own.nmse += other.nmse;
            own.emse += other.emse;
            own.samples += other.samples;
            own.multiplications += other.multiplications;
            own.transmissions += other.transmissions;
        }
        self.steady.nmsd.add(other.steady.nmsd);
        self.steady.nmse.add(other.steady.nmse);
        self.samples.add(other.samples);
        self.log_level.add(other.log_level);
        self.steady.sampled.add(other.steady.sampled);
        self.steady.trend.add(other.steady.trend);
        self.steady.paired += other.steady.paired;
        for (own, other) in [
            (&mut self.node_msd, &other.node_msd),
            (&mut self.node_sampled, &other.node_sampled),
            (&mut self.estimates, &other.estimates),
            (&mut self.recorded, &other.recorded),
        ] {
            own.truncate(other.len());
            own.iter_mut().zip(other).for_each(|(own, other)| *own += other);
        }
    }
}
