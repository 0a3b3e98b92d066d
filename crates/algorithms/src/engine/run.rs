//! Running a simulation: batches on threads, summed along one tree.

use std::ops::Range;

use rayon::prelude::*;

use super::simulation::{Control, Simulation};
use super::tally::{AlgorithmTally, Sums, Tally};
use super::trace::Trace;
use super::{batch, feed, learner, twin};
use crate::Algorithm;
use crate::simd::with_pack;

impl Simulation {
    /// About how many bytes one batch takes, with its results.
    pub fn bytes_per_batch(&self) -> f64 {
        let vector = (8 * self.batch_width()) as f64;
        let states = self.algorithms.iter().map(|algorithm| {
            let learners = 1 + twin::kinds(algorithm, self, 0).len();
            learners as f64 * vector * learner::vectors_held(algorithm, self.signals.taps) + self.tally_bytes(algorithm)
        });
        feed::vectors_held(&self.signals) * vector + states.sum::<f64>()
    }

    /// About how many bytes one algorithm's tally takes.
    pub fn tally_bytes(&self, algorithm: &Algorithm) -> f64 {
        let at_the_end = self.runs + algorithm.links.members.len() + self.signals.nodes() * (self.signals.taps + 4);
        self.iterations as f64 * (size_of::<Sums>() + 8 * self.recorded_width(algorithm)) as f64
            + 8.0 * at_the_end as f64
    }

    /// Where a range of batches divides in the one tree along which tallies are summed. Tallies of the two sides,
    /// computed anywhere, [merge](Tally::merge) to the bits of the whole.
    pub fn split(batches: &Range<usize>) -> usize {
        batches.start + batches.len().next_power_of_two() / 2
    }

    /// Runs a range of batches, which must not be empty, on the current rayon pool. `None` means cancelled.
    pub fn run(&self, batches: Range<usize>, control: Control) -> Option<Tally> {
        self.run_these(&self.algorithms.iter().collect::<Vec<_>>(), batches, control)
    }

    /// The same for any algorithms that were built for these signals, in place of its own.
    pub fn run_these(&self, algorithms: &[&Algorithm], batches: Range<usize>, control: Control) -> Option<Tally> {
        // With too few batches for the threads, algorithms run side by side, at the price of drawing signals again.
        let groups = (control.threads / batches.len()).max(1);
        self.run_tree(algorithms, batches, algorithms.len().div_ceil(groups).max(1), control)
    }

    fn run_tree(
        &self,
        algorithms: &[&Algorithm],
        batches: Range<usize>,
        group: usize,
        control: Control,
    ) -> Option<Tally> {
        if batches.len() > 1 {
            let middle = Self::split(&batches);
            let (left, right) = rayon::join(
                || self.run_tree(algorithms, batches.start..middle, group, control),
                || self.run_tree(algorithms, middle..batches.end, group, control),
            );
            return Some(left?.merge(&right?));
        }
        let groups =
            algorithms.par_chunks(group).map(|algorithms| self.run_batch(algorithms, batches.start, control, None));
        let algorithms = groups.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect();
        Some(Tally { runs: self.runs_in(batches.start), algorithms })
    }

    /// Everything about one run, counted from 0, for checking against other code. `None` means cancelled.
    pub fn trace(&self, run: usize, control: Control) -> Option<Trace> {
        let width = self.batch_width();
        let mut trace = Trace::new(run % width, self.algorithms.len());
        self.run_batch(&self.algorithms.iter().collect::<Vec<_>>(), run / width, control, Some(&mut trace))?;
        Some(trace)
    }

    fn run_batch(
        &self,
        algorithms: &[&Algorithm],
        index: usize,
        control: Control,
        trace: Option<&mut Trace>,
    ) -> Option<Vec<AlgorithmTally>> {
        let width = self.batch_width();
        with_pack!(control.instructions, width, zero => batch::run(zero, self, algorithms, index, control, trace))
    }
}
