//! The work on taps when nodes adapt on their neighbours' samples. A tile of a node's estimate stays in registers while it
//! meets all their regressors.

use crate::rows::Rows;
use crate::simd::{Bits, Lanes, Pack, in_tiles};
use crate::stages::context::Regressors;
use crate::stages::links::Links;

/// Numbers in the slots. Those of a member that is not sampled mean nothing.
pub(super) struct LinkGains<L: Pack> {
    zero: L,
    /// u_iᵀw_k, still to be collected from its lanes.
    pub responses: Vec<Lanes<L::Simd>>,
    /// g_ik.
    pub gains: Vec<L>,
}

impl<L: Pack> LinkGains<L> {
    pub fn new(zero: L, links: &Links) -> Self {
        Self { zero, responses: vec![zero.spread(); links.share.len()], gains: vec![zero; links.share.len()] }
    }

    #[inline(never)]
    pub fn take_responses(&mut self, links: &Links, sampled: &[Bits], regressors: Regressors<L>, estimates: &Rows<L>) {
        let responses = &mut self.responses[..];
        self.zero.vectorize(
            #[inline(always)]
            || {
                in_tiles!(L, estimates.taps, [10 4 2 1], |start, VECTORS| {
                    for &[k, first, end] in &links.tour {
                        let estimate = L::load_tile::<VECTORS>(&estimates.padded(k as usize)[start..]);
                        let slots = first as usize..end as usize;
                        for (&member, response) in links.members[slots.clone()].iter().zip(&mut responses[slots]) {
                            if sampled[member as usize] != 0 {
                                let regressor = regressors.tile::<VECTORS>(member, start);
                                let mut sum = if start == 0 { self.zero.constant(0.0).spread() } else { *response };
                                for j in 0..VECTORS {
                                    sum += estimate[j] * regressor[j];
                                }
                                *response = sum;
                            }
                        }
                    }
                });
            },
        );
    }

    /// w_k += Σ g_ik u_i.
    #[inline(never)]
    pub fn step(&self, links: &Links, sampled: &[Bits], regressors: Regressors<L>, estimates: &mut Rows<L>) {
        let (gains, taps, stride) = (&self.gains[..], estimates.taps, estimates.stride);
        self.zero.vectorize(
            #[inline(always)]
            || {
                in_tiles!(L, taps, [10 4 2 1], |start, VECTORS| {
                    for &[k, first, end] in &links.tour {
                        let estimate = &mut estimates.all_mut()[k as usize * stride + start..];
                        let (mut sums, slots) = (L::load_tile::<VECTORS>(estimate), first as usize..end as usize);
                        for (&member, gain) in links.members[slots.clone()].iter().zip(&gains[slots]) {
                            if sampled[member as usize] != 0 {
                                let regressor = regressors.tile::<VECTORS>(member, start);
                                for j in 0..VECTORS {
                                    sums[j] += gain.spread() * regressor[j];
                                }
                            }
                        }
                        if start + VECTORS * L::SPAN > taps {
                            sums[VECTORS - 1] = L::without_padding(sums[VECTORS - 1], taps);
                        }
                        L::store_tile(sums, estimate);
                    }
                });
            },
        );
    }
}
