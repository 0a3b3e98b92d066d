//! What a stage is told: which batch it works on, and the signals of the present instant.

use super::pipeline::{Needs, Timing};
use crate::InstructionSet;
use crate::rows::narrow;
use crate::simd::{Bits, Lanes, Pack};

/// Which batch is being run.
#[derive(Clone, Copy)]
pub(crate) struct Context {
    pub instructions: InstructionSet,
    /// The runs that a batch holds.
    pub width: usize,
    pub seed: u64,
    pub batch: usize,
    pub nodes: usize,
    pub taps: usize,
    /// The lanes that hold a run which was asked for.
    pub live: Bits,
    /// The lane in which formulas look for the start of a NaN, if the batch is run for that.
    pub watched: Option<usize>,
}

/// The signals at one instant.
#[derive(Clone, Copy)]
pub(crate) struct Instant<'a, L> {
    /// n, counted from 1.
    pub time: usize,
    pub taps: usize,
    pub systems: Systems<'a, L>,
    pub desired: &'a [L],
    pub noise: &'a [L],
    /// Whether each node has a usable sample. Empty if all have.
    pub usable: &'a [bool],
    /// u(n), and u(n + 1).
    pub regressors: Regressors<'a, L>,
    pub next_regressors: Regressors<'a, L>,
}

/// w°(n) of each cluster.
#[derive(Clone, Copy)]
pub(crate) struct Systems<'a, L> {
    /// Their first M taps, padded like a row of estimates, and where each node's start if there are several.
    pub heads: &'a [L],
    pub starts: &'a [u32],
    /// All their taps.
    pub whole: &'a [L],
    /// The energy of those beyond the first M, which no estimate can match. Empty if there are none.
    pub beyond: &'a [L],
    /// Each node's cluster. Empty if there is one.
    pub clusters: &'a [usize],
}

impl<'a, L: Pack> Systems<'a, L> {
    #[inline(always)]
    pub fn head(&self, node: usize) -> &'a [L] {
        self.starts.get(node).map_or(self.heads, |&start| &self.heads[start as usize..])
    }

    /// ‖w° − w_k‖², given that of the first M taps.
    #[inline(always)]
    pub fn deviation(&self, node: usize, within: L) -> L {
        self.beyond.get(self.clusters.get(node).copied().unwrap_or(0)).map_or(within, |&beyond| within + beyond)
    }
}

/// Each node's regressor, `stride` apart, with enough after it to fill a last vector.
#[derive(Clone, Copy)]
pub(crate) struct Regressors<'a, L> {
    pub lines: &'a [L],
    pub stride: usize,
}

impl<L: Pack> Regressors<'_, L> {
    /// Some vectors of a node's regressor, from the tap `start` on.
    #[inline(always)]
    pub fn tile<const VECTORS: usize>(&self, node: u32, start: usize) -> [Lanes<L::Simd>; VECTORS] {
        let at = node as usize * narrow(self.stride) + narrow(start);
        L::load_tile(&self.lines[at..at + VECTORS * L::SPAN])
    }
}

/// What the inner products of a buffer are taken with. One that nothing needs means nothing afterwards.
#[derive(Clone, Copy)]
pub(crate) struct Against<'a, L> {
    pub systems: Option<Systems<'a, L>>,
    pub regressors: Option<Regressors<'a, L>>,
}

impl<'a, L: Copy> Instant<'a, L> {
    #[inline(always)]
    pub fn against(&self, needs: Needs) -> Against<'a, L> {
        let regressors = |timing| if timing == Timing::Present { self.regressors } else { self.next_regressors };
        Against { systems: needs.deviation.then_some(self.systems), regressors: needs.response.map(regressors) }
    }

    #[inline(always)]
    pub fn regressor(&self, node: usize) -> &'a [L] {
        &self.regressors.lines[node * self.regressors.stride..][..self.taps]
    }
}
