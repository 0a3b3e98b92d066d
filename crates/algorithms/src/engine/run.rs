//! Running a simulation: batches on threads, summed in order.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;

use rayon::prelude::*;

use super::simulation::{Control, Simulation};
use super::summation::Summation;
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

    /// Runs a range of batches, which must not be empty, on the current rayon pool. `None` means cancelled.
    pub fn run(&self, batches: Range<usize>, control: Control) -> Option<Tally> {
        self.run_these(&self.algorithms.iter().collect::<Vec<_>>(), batches, control)
    }

    /// The same for any algorithms that were built for these signals, in place of its own.
    pub fn run_these(&self, algorithms: &[&Algorithm], batches: Range<usize>, control: Control) -> Option<Tally> {
        // The last batches may be too few for the threads. Their algorithms then run side by side, at the price of drawing
        // the signals again.
        let (end, spare) = (batches.end, batches.len() % control.threads.max(1));
        let group = algorithms.len().div_ceil((control.threads / spare.max(1)).max(1)).max(1);
        let parts = batches.clone().flat_map(|batch| {
            let size = if batch + spare < end { algorithms.len().max(1) } else { group };
            algorithms.chunks(size).map(move |some| (batch, some))
        });
        let queue = Mutex::new(Queue {
            waiting: BTreeMap::new(),
            taken: 0,
            tallies: Vec::new(),
            summation: Summation::new(self.batches(), batches.start),
        });
        // The bridge hands out the parts in order, so that few have to wait for an earlier one.
        parts.enumerate().par_bridge().try_for_each(|(place, (batch, some))| {
            let part = Tally { runs: self.runs_in(batch), algorithms: self.run_batch(some, batch, control, None)? };
            queue.lock().ok()?.accept(place, part, algorithms.len());
            Some(())
        })?;
        let nothing = || Tally { runs: batches.map(|batch| self.runs_in(batch)).sum(), algorithms: Vec::new() };
        Some(queue.into_inner().ok()?.summation.finish().unwrap_or_else(nothing))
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

/// Puts the parts of batches back in order.
struct Queue {
    waiting: BTreeMap<usize, Tally>,
    taken: usize,
    /// What has been taken of the present batch.
    tallies: Vec<AlgorithmTally>,
    summation: Summation,
}

impl Queue {
    /// Takes the part that has this `place`. A batch is whole once it has so many `algorithms`.
    fn accept(&mut self, place: usize, part: Tally, algorithms: usize) {
        self.waiting.insert(place, part);
        while let Some(part) = self.waiting.remove(&self.taken) {
            self.taken += 1;
            self.tallies.extend(part.algorithms);
            if self.tallies.len() == algorithms {
                self.summation.add(Tally { runs: part.runs, algorithms: std::mem::take(&mut self.tallies) }, 1);
            }
        }
    }
}
