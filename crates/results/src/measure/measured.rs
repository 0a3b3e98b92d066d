//! One algorithm's sums over all runs of all draws.

use serde::{Deserialize, Serialize};

use difflab_algorithms::{AlgorithmTally, Blame, Control, Simulation};

/// What simulation found of one algorithm.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Measured {
    /// The sums over all runs.
    pub tally: AlgorithmTally,
    /// If there are several draws, the sums over their means. Runs that share a network resemble each other, so only
    /// these tell how precise a mean is.
    between_draws: Option<AlgorithmTally>,
    /// Where a formula first made NaN.
    pub(super) blame: Option<Blame>,
}

impl Measured {
    /// From the `tally` of all runs of a simulation's algorithm.
    pub fn of_draw(simulation: &Simulation, algorithm: usize, tally: AlgorithmTally, is_one_of_many: bool) -> Self {
        let blame = simulation.blame(algorithm, &tally, Control::default());
        Self { between_draws: is_one_of_many.then(|| tally.as_one_run(simulation.runs)), tally, blame }
    }

    /// Adds the next draw. Its system may be another, so the estimates stay those of the first.
    pub fn add(&mut self, mut other: Self) {
        let draws = self.repeats().1 as f64;
        other.tally.estimates = self.tally.estimates.iter().map(|sum| sum / draws).collect();
        self.tally.add(&other.tally);
        self.tally.levels.clear();
        self.between_draws.iter_mut().zip(&other.between_draws).for_each(|(own, other)| own.add(other));
        self.blame = self.blame.take().into_iter().chain(other.blame).min_by_key(|blame| blame.time);
    }

    /// The sums over independent repeats, and how many those are.
    pub(super) fn repeats(&self) -> (&AlgorithmTally, usize) {
        let tally = self.between_draws.as_ref().unwrap_or(&self.tally);
        (tally, tally.levels.len())
    }
}
