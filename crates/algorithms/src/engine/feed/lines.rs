//! Each node's input on a line that fills backwards, so that every regressor is a window on it, newest value first.

use crate::simd::{Lanes, Pack, in_tiles};
use crate::stages::context::Regressors;

#[derive(Clone)]
pub(super) struct Lines<L> {
    pub values: Vec<L>,
    pub stride: usize,
    /// The values in a window, and the new ones at each instant.
    pub length: usize,
    pub hop: usize,
    /// Where the window of the block's first instant starts.
    pub head: usize,
}

impl<L: Pack> Lines<L> {
    /// With room for blocks of so many `instants`.
    pub fn new(zero: L, nodes: usize, [length, hop]: [usize; 2], instants: usize) -> Self {
        // A line has room beyond a block, so that its window moves back to the top only now and then.
        let stride = ((instants * hop).max(length / 2) + length) | 1;
        Self { values: vec![zero; nodes * stride + 2 * L::SPAN], stride, length, hop, head: stride - length }
    }

    /// Leaves some `passed` instants behind, and makes room for the `coming` ones.
    #[inline(always)]
    pub fn advance(&mut self, passed: usize, coming: usize) {
        self.head -= passed * self.hop;
        if self.head < coming * self.hop {
            let (window, top) = (self.head..self.head + self.length, self.stride - self.length);
            self.values.chunks_exact_mut(self.stride).for_each(|line| line.copy_within(window.clone(), top));
            self.head = top;
        }
    }

    /// Where the window of an instant of the block starts.
    #[inline(always)]
    pub fn start(&self, offset: usize) -> usize {
        self.head - offset * self.hop
    }

    #[inline(always)]
    pub fn regressors(&self, offset: usize) -> Regressors<'_, L> {
        Regressors { lines: &self.values[self.start(offset)..], stride: self.stride }
    }

    /// Each node's line.
    #[inline(always)]
    pub fn each(&mut self, nodes: usize) -> impl Iterator<Item = &mut [L]> {
        self.values.chunks_exact_mut(self.stride).take(nodes)
    }
}

/// The responses of a `system` to the first `count` windows of a delay `line`. Several windows share each load of a tap.
/// `out` has room to fill a last vector, and `line` for one more.
#[inline(always)]
pub(super) fn convolve<L: Pack>(system: &[L], line: &[L], count: usize, out: &mut [L]) {
    in_tiles!(L, count, [8 4 2 1], |start, VECTORS| {
        let mut sums = [system[0].constant(0.0).spread(); VECTORS];
        if L::SPAN == 1 {
            for (tap, values) in system.iter().zip(line[start..].windows(VECTORS)) {
                for j in 0..VECTORS {
                    sums[j] += tap.spread() * L::load(&values[j..]);
                }
            }
        } else {
            add_in_strides(system, &line[start..], &mut sums);
        }
        L::store_tile(sums, &mut out[start..]);
    });
}

/// The same for a run alone, whose loads straddle cache lines and so are slow. Taps that are a whole vector apart meet the
/// same vectors of the line, one place on, so each is loaded once.
#[inline(always)]
fn add_in_strides<L: Pack, const VECTORS: usize>(system: &[L], line: &[L], sums: &mut [Lanes<L::Simd>; VECTORS]) {
    for first in 0..L::SPAN.min(system.len()) {
        let (line, mut tap) = (&line[first..], first);
        let mut window = L::load_tile::<VECTORS>(line);
        for next in line[VECTORS * L::SPAN..].chunks_exact(L::SPAN).take((system.len() - first).div_ceil(L::SPAN)) {
            for j in 0..VECTORS {
                sums[j] += system[tap].spread() * window[j];
                window[j] = if j + 1 < VECTORS { window[j + 1] } else { L::load(next) };
            }
            tap += L::SPAN;
        }
    }
}
