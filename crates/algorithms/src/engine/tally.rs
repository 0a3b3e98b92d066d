//! What a simulation measured, as sums over runs, so that parts of it can be added up.

use serde::{Deserialize, Serialize};

/// Sums over a range of batches.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    /// The runs that are summed.
    pub runs: usize,
    /// One tally for each algorithm.
    pub algorithms: Vec<AlgorithmTally>,
}

/// One algorithm's sums over runs. If a run diverged, only `curve`, `recorded`, `diverged_runs` and `not_finite` mean anything.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct AlgorithmTally {
    /// One entry for each instant, up to the first at which a run diverged.
    pub curve: Vec<Sums>,
    /// The runs that diverged at any time.
    pub diverged_runs: usize,
    /// The first instant at which a run ended in NaN or an infinity, and that run.
    pub not_finite: Option<(usize, usize)>,
    /// Means over the steady window.
    pub steady: SteadyTally,
    /// Each run's level there, for pairing with another algorithm's.
    pub levels: Vec<f64>,
    /// Whether the start is forgotten, in the few runs that have twins.
    pub twins: Vec<TwinTally>,
    /// The samples that a node took in the whole run, on average.
    pub samples: Moments,
    /// The mean over all instants of the logarithm of the level, which any change in the transient moves.
    pub log_level: Moments,
    /// Each node's means over the steady window.
    pub nodes: Vec<NodeTally>,
    /// The same of each [weight](crate::Algorithm::weighted_links).
    pub weights: Vec<f64>,
    /// w_k(N), node by node.
    pub estimates: Vec<f64>,
    /// What [`Record`](crate::Record) asks for: by instant, then node, then quantity.
    pub recorded: Vec<f64>,
}

/// One node's means over the steady window, summed over runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct NodeTally {
    /// ‖w° − w_k‖².
    pub msd: f64,
    /// The squared error. NaN if the node had no usable sample.
    pub mse: f64,
    /// The same without the noise.
    pub emse: f64,
    /// The share of sampled instants.
    pub sampled: f64,
}

/// Sums over runs at one instant. Errors are means over the nodes, and costs are totals. Under an attack, all but the
/// multiplications are those of the honest nodes, as if all nodes were such.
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
    /// The multiplications and divisions. NaN if a rule does not state its cost.
    pub multiplications: f64,
    /// The vectors that were broadcast.
    pub transmissions: f64,
    /// All that was sent.
    pub bits: f64,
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
    /// Σ NMSD³, which shows whether a few runs carry the mean.
    pub cubes: f64,
}

/// Where a twin of an algorithm starts, late in a run. Each kind finds slow curves that the others miss.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum TwinKind {
    /// At the answer, so that its error comes up to the steady level. It finds an error that is left from the start.
    FromAnswer,
    /// At the algorithm's estimates, moved at random. It finds directions that coloured input hardly excites, in which
    /// the error is still growing.
    Displaced,
    /// At the answer, with the adapt rule's first state. It finds a step size that is itself still on its way.
    FreshState,
    /// The same for formulas that read n, which it counts from 1 again. It finds a level that follows a step of 1 / n.
    FreshClock,
}

impl TwinKind {
    pub(super) fn is_fresh(self) -> bool {
        matches!(self, Self::FreshState | Self::FreshClock)
    }
}

/// How near a twin came to the algorithm.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct TwinTally {
    /// Which twin.
    pub kind: TwinKind,
    /// The algorithm's level summed over the steady window, and the twin's.
    pub levels: Pairs,
    /// The distance between the two, summed likewise, instant by instant.
    pub distance: f64,
    /// The share of the first gap between its state and the algorithm's that was left at the end of that window.
    pub state_kept: f64,
}

/// Sums over runs of two quantities that each run has.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Pairs {
    /// The runs that are summed.
    pub runs: usize,
    /// The sums of each quantity.
    pub sides: [Moments; 2],
    /// Σ x y.
    pub products: f64,
}

impl Pairs {
    /// Of each run's two values.
    pub fn of(pairs: impl Iterator<Item = [f64; 2]>) -> Self {
        let mut sums = Self::default();
        for [x, y] in pairs {
            let sides = [x, y].map(|value| Moments { sum: value, squares: value * value });
            sums.add(Self { runs: 1, sides, products: x * y });
        }
        sums
    }

    /// The ratio x̄/ȳ of the means, and its relative standard error, from the scatter of x/x̄ − y/ȳ between runs. The
    /// error is NaN for a single run.
    pub fn ratio_and_error(self) -> (f64, f64) {
        let ([x, y], runs) = (self.sides, self.runs as f64);
        let scatter = x.squares / (x.sum * x.sum) + y.squares / (y.sum * y.sum) - 2.0 * self.products / (x.sum * y.sum);
        (x.sum / y.sum, if runs > 1.0 { (scatter.max(0.0) * runs / (runs - 1.0)).sqrt() } else { f64::NAN })
    }

    fn add(&mut self, other: Self) {
        self.runs += other.runs;
        self.sides.iter_mut().zip(other.sides).for_each(|(own, other)| own.add(other));
        self.products += other.products;
    }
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
    /// The tally of both ranges of batches.
    pub fn merge(mut self, other: &Self) -> Self {
        self.runs += other.runs;
        self.algorithms.iter_mut().zip(&other.algorithms).for_each(|(own, other)| own.add(other));
        self
    }
}

impl AlgorithmTally {
    /// The means over its `runs` as if they were one run, with only what an interval is made from.
    pub fn as_one_run(&self, runs: usize) -> Self {
        let one = |moments: Moments| {
            let mean = moments.sum / runs as f64;
            Moments { sum: mean, squares: mean * mean }
        };
        let SteadyTally { nmsd, nmse, sampled, .. } = self.steady;
        Self {
            curve: self.curve.iter().map(|sums| Sums { nmsd: one(sums.nmsd), ..Sums::default() }).collect(),
            steady: SteadyTally { nmsd: one(nmsd), nmse: one(nmse), sampled: one(sampled), ..SteadyTally::default() },
            levels: vec![self.levels.iter().sum::<f64>() / runs as f64],
            samples: one(self.samples),
            log_level: one(self.log_level),
            ..Self::default()
        }
    }

    /// Adds later runs.
    pub fn add(&mut self, other: &Self) {
        self.diverged_runs += other.diverged_runs;
        self.not_finite = self.not_finite.into_iter().chain(other.not_finite).min();
        self.curve.truncate(other.curve.len());
        for (own, other) in self.curve.iter_mut().zip(&other.curve) {
            own.nmsd.add(other.nmsd);
            own.nmse += other.nmse;
            own.emse += other.emse;
            own.samples += other.samples;
            own.multiplications += other.multiplications;
            own.transmissions += other.transmissions;
            own.bits += other.bits;
        }
        self.steady.nmsd.add(other.steady.nmsd);
        self.steady.nmse.add(other.steady.nmse);
        self.samples.add(other.samples);
        self.log_level.add(other.log_level);
        self.steady.sampled.add(other.steady.sampled);
        self.steady.trend.add(other.steady.trend);
        self.steady.cubes += other.steady.cubes;
        self.levels.extend(&other.levels);
        for (own, other) in self.twins.iter_mut().zip(&other.twins) {
            own.levels.add(other.levels);
            own.distance += other.distance;
            own.state_kept = own.state_kept.max(other.state_kept);
        }
        if self.twins.is_empty() {
            self.twins.clone_from(&other.twins);
        }
        for (own, other) in self.nodes.iter_mut().zip(&other.nodes) {
            own.msd += other.msd;
            own.mse += other.mse;
            own.emse += other.emse;
            own.sampled += other.sampled;
        }
        for (own, other) in [
            (&mut self.weights, &other.weights),
            (&mut self.estimates, &other.estimates),
            (&mut self.recorded, &other.recorded),
        ] {
            own.truncate(other.len());
            own.iter_mut().zip(other).for_each(|(own, other)| *own += other);
        }
    }
}
