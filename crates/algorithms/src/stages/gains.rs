//! The steps w += g u of the sampled nodes, once a rule has given their gains.

use super::context::Regressors;
use crate::rows::Rows;
use crate::simd::{Bits, Pack, in_tiles};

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
        let (taps, stride, rows) = (estimates.taps, estimates.stride as u32 as usize, estimates.all_mut());
        let (nodes, gains) = (&self.nodes[..self.count], &self.gains[..self.count]);
        self.gains[0].vectorize(
            #[inline(always)]
            || {
                in_tiles!(L, taps, [16 10 8 4 2 1], |start, VECTORS| {
                    let (rows, regressors) = (&mut rows[start..], Regressors { lines: &regressors.lines[start..], ..regressors });
                    let real_taps = taps.min(start + VECTORS * L::SPAN);
                    for (&node, gain) in nodes.iter().zip(gains) {
                        let row = &mut rows[node as usize * stride..node as usize * stride + VECTORS * L::SPAN];
                        let (regressor, mut gain) = (regressors.tile::<VECTORS>(node, 0), gain.spread());
                        for j in 0..VECTORS {
                            gain = if j + 1 == VECTORS { L::without_padding(gain, real_taps) } else { gain };
                            L::store(L::load(&row[j * L::SPAN..]) + gain * regressor[j], &mut row[j * L::SPAN..]);
                        }
                    }
                });
            },
        );
    }
}
