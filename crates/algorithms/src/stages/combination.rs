//! The combination step, eq. (3b): w_k = Σ_i c_ik ψ_i.
//!
//! This is where most of the time goes. A tile of taps is summed in registers, and its shares of ‖w° − w_k‖² and of
//! the response uᵀw_k to the coming regressor are taken before it is stored. Taps are summed in the same order whatever
//! the tile, so its size can follow the CPU.

use fearless_simd::{Simd, SimdBase};

use super::buffers::InnerProducts;
use super::context::{Regressors, Systems};
use super::links::Links;
use crate::rows::Rows;
use crate::simd::{LANES, Lanes, Pack};
use crate::{Operand, Real};

pub(super) struct Combination<'a, L: Pack> {
    pub links: &'a Links,
    /// What each node uses for itself, and what it hears from the others.
    pub own: &'a Rows<L>,
    pub sent: &'a Rows<L>,
    pub systems: Systems<'a, L>,
    pub combined: &'a mut Rows<L>,
    pub regressors: Regressors<'a, L>,
    pub products: &'a mut [InnerProducts<L>],
}

/// What a neighbour's row holds: its whole vector, some entries of it, or what arrived in one slot.
const WHOLE: u8 = 0;
const ENTRIES: u8 = 1;
const SLOT: u8 = 2;

impl<'a, L: Pack> Combination<'a, L> {
    /// The most vectors whose sums fit in registers.
    const TILE: usize = match LANES / <<L::Simd as Simd>::f64s as SimdBase<L::Simd>>::LEN {
        1 => 16,
        2 => 6,
        _ => 3,
    };

    pub fn run(mut self, weights: &[impl Operand<L>]) {
        let (vectors, mut start) = (self.own.taps.div_ceil(L::SPAN), 0);
        for remaining_tiles in (1..=vectors.div_ceil(Self::TILE)).rev() {
            let size = if remaining_tiles == 1 { vectors - start } else { (vectors - start).div_ceil(remaining_tiles) };
            macro_rules! tile_of {
                ($($size:literal)*) => {
                    $(if const { $size <= Self::TILE } {
                        if size == $size {
                            self.tile::<$size, WHOLE>(start * L::SPAN, weights, self.sent);
                        }
                    })*
                };
            }
            tile_of!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);
            start += size;
        }
    }

    /// A tap outside the sender's `entries` is the listener's own.
    pub fn of_entries(self, entries: &Rows<L>, weights: &[impl Operand<L>]) {
        self.in_small_tiles::<ENTRIES>(weights, entries);
    }

    /// With what was `heard` in each slot. What has the weight 0 does no harm, even if it is not finite.
    pub fn of_slots(self, heard: &'a Rows<L>, weights: &[impl Operand<L>]) {
        Self { sent: heard, ..self }.in_small_tiles::<SLOT>(weights, heard);
    }

    fn in_small_tiles<const ROWS: u8>(mut self, weights: &[impl Operand<L>], entries: &Rows<L>) {
        let (vectors, mut done) = (self.own.taps.div_ceil(L::SPAN), 0);
        while done < vectors {
            done += match vectors - done {
                1 => self.tile::<1, ROWS>(done * L::SPAN, weights, entries),
                2 => self.tile::<2, ROWS>(done * L::SPAN, weights, entries),
                3 | 4 | 6 => self.tile::<3, ROWS>(done * L::SPAN, weights, entries),
                _ => self.tile::<5, ROWS>(done * L::SPAN, weights, entries),
            };
        }
    }

    fn tile<const VECTORS: usize, const ROWS: u8>(
        &mut self,
        start: usize,
        weights: &[impl Operand<L>],
        entries: &Rows<L>,
    ) -> usize {
        self.systems.heads[0].vectorize(
            #[inline(always)]
            || {
                // Knowing that both factors fit in 32 bits, the compiler drops its checks for overflow.
                let (length, stride, zero) =
                    (VECTORS * L::SPAN, self.own.stride as u32 as usize, self.systems.heads[0].constant(0.0));
                let (own, sent, entries) =
                    (&self.own.all()[start..], &self.sent.all()[start..], &entries.all()[start..]);
                let (systems, starts) = (&self.systems.heads[start..], self.systems.starts);
                let (common, combined) = (&systems[..length], &mut self.combined.all_mut()[start..]);
                let (members, products) = (&self.links.members[..], &mut *self.products);
                let (lines, line_stride) = (&self.regressors.lines[start..], self.regressors.stride as u32 as usize);
                let weights = &weights[..members.len()];
                for &[k, first, end] in &self.links.tour {
                    let (k, first, end) = (k as usize, first as usize, end as usize);
                    let (own, weight) = (&own[k * stride..k * stride + length], weights[first].like(zero).spread());
                    let mut sums = [weight; VECTORS];
                    for j in 0..VECTORS {
                        sums[j] = L::load(&own[j * L::SPAN..]) * weight;
                    }
                    let others = members[first + 1..end].iter().zip(&weights[first + 1..end]);
                    for (slot, (&member, weight)) in (first + 1..).zip(others) {
                        let at = if ROWS == SLOT { slot } else { member as usize } * stride;
                        let entries = if ROWS == ENTRIES { &entries[at..at + length] } else { own };
                        let (theirs, weight) = (&sent[at..at + length], weight.like(zero).spread());
                        for j in 0..VECTORS {
                            let (theirs, own) = (L::load(&theirs[j * L::SPAN..]), L::load(&own[j * L::SPAN..]));
                            sums[j] += match ROWS {
                                WHOLE => theirs,
                                ENTRIES => Lanes::select(L::load(&entries[j * L::SPAN..]).eq(0.0), own, theirs),
                                _ => Lanes::select(weight.eq(0.0), 0.0, theirs),
                            } * weight;
                        }
                    }
                    let combined = &mut combined[k * stride..k * stride + length];
                    let (regressor, taken) = (&lines[k * line_stride..k * line_stride + length], &mut products[k]);
                    let system = starts.get(k).map_or(common, |&at| &systems[at as usize..at as usize + length]);
                    let [mut deviation, mut response] =
                        if start == 0 { [zero.spread(); 2] } else { [taken.deviation, taken.response] };
                    for j in 0..VECTORS {
                        L::store(sums[j], &mut combined[j * L::SPAN..]);
                        let gap = sums[j] - L::load(&system[j * L::SPAN..]);
                        deviation += gap * gap;
                        response += sums[j] * L::load(&regressor[j * L::SPAN..]);
                    }
                    *taken = InnerProducts { deviation, response };
                }
            },
        );
        VECTORS
    }
}
