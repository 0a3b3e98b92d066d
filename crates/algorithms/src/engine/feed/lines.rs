//! Each node's input on a line that fills backwards, so that every regressor is a window on it, newest value first.

use crate::simd::Pack;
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
        Self { values: vec![zero; nodes * stride + L::SPAN - 1], stride, length, hop, head: stride - length }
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
/// Both `line` and `out` have room to fill a last vector.
#[inline(always)]
pub(super) fn convolve<L: Pack>(system: &[L], line: &[L], count: usize, out: &mut [L]) {
    let (vectors, mut done) = (count.div_ceil(L::SPAN), 0);
    while done < vectors {
        let (line, out) = (&line[done * L::SPAN..], &mut out[done * L::SPAN..]);
        done += match vectors - done {
            8.. => convolve_some::<L, 8>(system, line, out),
            4.. => convolve_some::<L, 4>(system, line, out),
            2.. => convolve_some::<L, 2>(system, line, out),
            _ => convolve_some::<L, 1>(system, line, out),
        };
    }
}

#[inline(always)]
fn convolve_some<L: Pack, const VECTORS: usize>(system: &[L], line: &[L], out: &mut [L]) -> usize {
    let mut sums = [system[0].constant(0.0).spread(); VECTORS];
    for (tap, values) in system.iter().zip(line.windows(VECTORS * L::SPAN)) {
        for j in 0..VECTORS {
            sums[j] += tap.spread() * L::load(&values[j * L::SPAN..]);
        }
    }
    for j in 0..VECTORS {
        L::store(sums[j], &mut out[j * L::SPAN..]);
    }
    VECTORS
}
