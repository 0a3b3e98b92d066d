//! The Monte Carlo engine: runs in SIMD lanes, and batches of them on threads.

mod adapt_phase;
mod batch;
mod learner;
mod links;
mod meter;
mod mix;
mod phase;
mod rows;
mod sampling_phase;
mod source;
mod tally;
mod trace;
mod twin;
mod weigh_phase;

use std::ops::{Range, RangeInclusive};

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use adapt_phase::AnyAdapt;
pub(crate) use links::Links;
pub(crate) use sampling_phase::AnySampling;
pub use tally::{AlgorithmTally, Moments, Pairs, SteadyTally, Sums, Tally, TwinKind, TwinTally};
pub use trace::{AlgorithmTrace, Trace};
pub(crate) use weigh_phase::AnyCombine;

use crate::simd::with_pack;
use crate::{Algorithm, InstructionSet, LANES, Signals};

/// Algorithms to run on the same signals.
pub struct Simulation {
    /// The signals.
    pub signals: Signals,
    /// The algorithms, built for these signals.
    pub algorithms: Vec<Algorithm>,
    /// The seed of every random stream.
    pub seed: u64,
    /// The number of Monte Carlo runs, at least 1.
    pub runs: usize,
    /// The number of instants N, at least 1.
    pub iterations: usize,
    /// The instants that count as steady state.
    pub steady: RangeInclusive<usize>,
    /// The algorithm with which the others are paired.
    pub baseline: Option<usize>,
    /// The per-node trajectories to keep.
    pub record: Record,
}

/// Per-node trajectories to keep.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// What to keep.
    pub quantities: Vec<Quantity>,
    /// At which nodes, counted from 0.
    pub nodes: Vec<usize>,
}

/// Something that can be recorded at a node.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Quantity {
    /// ‖w° − w_k‖².
    Msd,
    /// The taps of the estimate w_k.
    Weights,
    /// The step size after the update.
    StepSize,
    /// ζ_k.
    Sampled,
}

impl Record {
    /// The values kept for each node and instant.
    pub fn width(&self, taps: usize) -> usize {
        self.quantities.iter().map(|&quantity| if quantity == Quantity::Weights { taps } else { 1 }).sum()
    }
}

/// How to run. No field changes a bit of the result.
#[derive(Clone, Copy)]
pub struct Control<'a> {
    /// The SIMD instructions to use.
    pub instructions: InstructionSet,
    /// How many threads this simulation may expect to have to itself.
    pub threads: usize,
    /// Hears how many more instants of one algorithm on one batch are done. Returning false cancels the simulation.
    pub proceed: &'a (dyn Fn(usize) -> bool + Sync),
}

impl Default for Control<'_> {
    fn default() -> Self {
        Self { instructions: InstructionSet::default(), threads: rayon::current_num_threads(), proceed: &|_| true }
    }
}

impl Simulation {
    /// A simulation whose steady state is its last fifth, and which records nothing more.
    pub fn new(signals: Signals, algorithms: Vec<Algorithm>, seed: u64, runs: usize, iterations: usize) -> Self {
        let steady = iterations - iterations.div_ceil(5) + 1..=iterations;
        Self { signals, algorithms, seed, runs, iterations, steady, baseline: None, record: Record::default() }
    }

    /// The runs in a batch: eight side by side, or one whose taps fill the lanes. The choice follows from the sizes
    /// alone, and not from the CPU or the algorithms, because the two sum a filter's taps in different orders.
    pub fn batch_width(&self) -> usize {
        let (nodes, taps) = (self.signals.nodes(), self.signals.taps);
        let overflows_cache = taps >= 32 && nodes * taps >= 20_000;
        // Measured: a run alone costs about 40 + M at each node, and a batch of eight about 8 (6 + M).
        let leaves_lanes_idle = self.runs < LANES && self.runs * (40 + taps) < LANES * (6 + taps);
        if overflows_cache || leaves_lanes_idle { 1 } else { LANES }
    }

    /// The number of batches.
    pub fn batches(&self) -> usize {
        self.runs.div_ceil(self.batch_width())
    }

    /// About how many bytes one batch takes, with its results.
    pub fn bytes_per_batch(&self) -> f64 {
        let (nodes, taps) = (self.signals.nodes() as f64, self.signals.taps as f64);
        let recorded = self.record.nodes.len() as f64 * self.record.width(self.signals.taps) as f64;
        let results = self.iterations as f64 * (size_of::<Sums>() as f64 + 8.0 * recorded);
        let vector = (8 * self.batch_width()) as f64;
        let states = self.algorithms.iter().map(|algorithm| {
            let learners = 1 + twin::kinds(algorithm, &self.signals, 0).len();
            learners as f64 * vector * learner::vectors(algorithm, taps) + results
        });
        nodes * (2.0 * taps + 24.0) * vector + states.sum::<f64>()
    }

    /// Where a range of batches divides in the one tree along which tallies are summed. Tallies of the two sides,
    /// computed anywhere, [merge](Tally::merge) to the bits of the whole.
    pub fn split(batches: &Range<usize>) -> usize {
        batches.start + batches.len().next_power_of_two() / 2
    }

    /// Runs a range of batches, which must not be empty, on the current rayon pool. `None` means cancelled.
    pub fn run(&self, batches: Range<usize>, control: Control) -> Option<Tally> {
        // With too few batches for the threads, algorithms run side by side, at the price of drawing signals again.
        let groups = (control.threads / batches.len()).max(1);
        self.run_tree(batches, self.algorithms.len().div_ceil(groups).max(1), control)
    }

    fn run_tree(&self, batches: Range<usize>, group: usize, control: Control) -> Option<Tally> {
        if batches.len() > 1 {
            let middle = Self::split(&batches);
            let (left, right) = rayon::join(
                || self.run_tree(batches.start..middle, group, control),
                || self.run_tree(middle..batches.end, group, control),
            );
            return Some(left?.merge(&right?));
        }
        let groups = self
            .algorithms
            .par_chunks(group)
            .map(|algorithms| self.run_batch(algorithms, batches.start, control, None));
        let outcomes = groups.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect();
        Some(Tally::of_batch(outcomes, self.runs_in(batches.start), self.baseline))
    }

    /// Everything about one run, counted from 0, for checking against other code. `None` means cancelled.
    pub fn trace(&self, run: usize, control: Control) -> Option<Trace> {
        let width = self.batch_width();
        let mut trace = Trace::new(run % width, self.algorithms.len());
        self.run_batch(&self.algorithms, run / width, control, Some(&mut trace))?;
        Some(trace)
    }

    fn run_batch(
        &self,
        algorithms: &[Algorithm],
        index: usize,
        control: Control,
        trace: Option<&mut Trace>,
    ) -> Option<Vec<meter::Outcome>> {
        let width = self.batch_width();
        with_pack!(control.instructions, width, zero => batch::run(zero, self, algorithms, index, control, trace))
    }

    fn runs_in(&self, batch: usize) -> usize {
        (self.runs - batch * self.batch_width()).min(self.batch_width())
    }
}
