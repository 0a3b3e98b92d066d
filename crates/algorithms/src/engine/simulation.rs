//! What to simulate, and how its runs fall into batches.

use std::ops::RangeInclusive;

use crate::simd::Bits;
use crate::stages::context::Context;
use crate::{Algorithm, InstructionSet, LANES, Record, Signals};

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
    /// The per-node trajectories to keep.
    pub record: Record,
    /// Whether a few of the runs have twins, which test that the start is forgotten.
    pub has_twins: bool,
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
        Self { signals, algorithms, seed, runs, iterations, steady, record: Record::default(), has_twins: true }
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

    /// The numbers that are recorded of an algorithm at each instant.
    pub fn recorded_width(&self, algorithm: &Algorithm) -> usize {
        self.record.nodes.iter().map(|&node| self.record.width(algorithm, node, self.signals.taps)).sum()
    }

    pub(super) fn context(&self, batch: usize, width: usize, instructions: InstructionSet) -> Context {
        let (nodes, taps, live) = (self.signals.nodes(), self.signals.taps, Bits::MAX >> (LANES - self.runs_in(batch)));
        Context { instructions, width, seed: self.seed, batch, nodes, taps, live, watched: None }
    }

    pub(super) fn runs_in(&self, batch: usize) -> usize {
        (self.runs - batch * self.batch_width()).min(self.batch_width())
    }
}
