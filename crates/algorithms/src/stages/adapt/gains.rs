//! The steps w += g u of the sampled nodes, once a rule has given their gains.

use crate::rows::{Rows, narrow};
use crate::simd::{Bits, Pack, in_tiles};
use crate::stages::context::Regressors;

pub(super) struct Gains<L> {
    /// The first `count` of these are the sampled nodes, and their gains.
    nodes: Vec<u32>,
    gains: Vec<L>,
    count: usize,
}

impl<L: Pack> Gains<L> {
    pub fn new(zero: L, nodes: usize) -> Self {
        Self { nodes: vec![0; nodes], gains: vec![zero; nodes], count: 0 }
    }

    /// The nodes that are `sampled` in any run, and room for their gains.
    #[inline(always)]
    pub fn list(&mut self, sampled: &[Bits]) -> (&[u32], &mut [L]) {
        // A branch on each node would often be guessed wrong. The list of all nodes is worth keeping.
        if self.count < sampled.len() || sampled.iter().fold(false, |found, &bits| found | (bits == 0)) {
            let (nodes, mut count) = (&mut self.nodes[..], 0);
            for (node, &bits) in sampled.iter().enumerate() {
                nodes[count] = node as u32;
                count += usize::from(bits != 0);
            }
            self.count = count;
        }
        (&self.nodes[..self.count], &mut self.gains[..self.count])
    }

    #[inline(never)]
    pub fn step(&self, regressors: Regressors<L>, estimates: &mut Rows<L>) {
        let [stride, line_stride] = [estimates.stride, regressors.stride].map(narrow);
        let (taps, rows) = (estimates.taps, estimates.all_mut());
        let (nodes, gains) = (&self.nodes[..self.count], &self.gains[..self.count]);
        self.gains[0].vectorize(
            #[inline(always)]
            || {
                in_tiles!(L, taps, 0, [16 10 8 4 2 1], |start, VECTORS| {
                    let (rows, lines, length) = (&mut rows[start..], &regressors.lines[start..], VECTORS * L::SPAN);
                    let real_taps = taps.min(start + length);
                    for (&node, gain) in nodes.iter().zip(gains) {
                        let (at, from, mut gain) = (node as usize * stride, node as usize * line_stride, gain.spread());
                        let (w, u) = (&mut rows[at..at + length], &lines[from..from + length]);
                        for tap in (0..VECTORS).map(|j| j * L::SPAN) {
                            gain = if tap + L::SPAN == length { L::without_padding(gain, real_taps) } else { gain };
                            L::store(L::load(&w[tap..]) + gain * L::load(&u[tap..]), &mut w[tap..]);
                        }
                    }
                });
            },
        );
    }
}
