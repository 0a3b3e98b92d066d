//! The combination step, eq. (3b): w_k = Σ_i c_ik ψ_i.
//!
//! This is where most of the time goes. A tile of taps is summed in registers, and its shares of ‖w° − w_k‖² and of
//! the response uᵀw_k to the coming regressor are taken before it is stored. Taps are summed in the same order whatever
//! the tile, so its size can follow the CPU.

use super::buffers::{InnerProducts, Vectors};
use super::context::Regressors;
use super::links::Walk;
use crate::rows::{Rows, narrow};
use crate::simd::{Lanes, Pack, in_tiles};
use crate::{Operand, Real};

pub(super) struct Combination<'a, L: Pack> {
    pub zero: L,
    /// Each node with the ends of its slots, and the row that is heard in each slot.
    pub tour: &'a [[u32; 3]],
    pub members: &'a [u32],
    /// What each node uses for itself, and what it hears from the others.
    pub own: &'a Rows<L>,
    pub sent: &'a Rows<L>,
    pub combined: &'a mut Vectors<L>,
    /// What the products are taken with. Without one, its product means nothing.
    pub system: Option<&'a [L]>,
    pub regressors: Option<Regressors<'a, L>>,
}

/// What a neighbour's row holds: its whole vector, some entries of it, or what arrived in one slot.
const WHOLE: u8 = 0;
const ENTRIES: u8 = 1;
const SLOT: u8 = 2;

impl<'a, L: Pack> Combination<'a, L> {
    /// Larger tiles would gain nothing, and lengthen the build.
    const TILE: usize = if L::TILE > 16 { 16 } else { L::TILE };

    /// The same over other slots.
    #[inline(always)]
    pub fn along(self, walk: &'a Walk) -> Self {
        Self { tour: &walk.tour, members: &walk.members, ..self }
    }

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
        in_tiles!(L, self.own.taps, [5 3 2 1], |start, VECTORS| self.tile::<VECTORS, ROWS>(start, weights, entries));
    }

    fn tile<const VECTORS: usize, const ROWS: u8>(
        &mut self,
        start: usize,
        weights: &[impl Operand<L>],
        entries: &Rows<L>,
    ) {
        self.zero.vectorize(
            #[inline(always)]
            || {
                // Slices of one length share a check and a register.
                let (length, stride, zero) = (VECTORS * L::SPAN, narrow(self.own.stride), self.zero.constant(0.0));
                let (own, Vectors { rows, products }) = (&self.own.all()[start..], &mut *self.combined);
                let (combined, products) = (&mut rows.all_mut()[start..][..own.len()], &mut products[..]);
                let (sent, entries) = (&self.sent.all()[start..], &entries.all()[start..]);
                let (members, weights) = (self.members, &weights[..self.members.len()]);
                let system = L::load_tile::<VECTORS>(self.system.map_or(own, |system| &system[start..]));
                let (lines, line_stride) = match self.regressors {
                    Some(Regressors { lines, stride }) => (&lines[start..], narrow(stride)),
                    None => (own, 0),
                };
                for &[k, first, end] in self.tour {
                    let (k, slots) = (k as usize, first as usize + 1..end as usize);
                    let (own, weight) =
                        (&own[k * stride..k * stride + length], weights[first as usize].like(zero).spread());
                    let mut sums = [weight; VECTORS];
                    for j in 0..VECTORS {
                        sums[j] = L::load(&own[j * L::SPAN..]) * weight;
                    }
                    let others = members[slots.clone()].iter().zip(&weights[slots.clone()]);
                    for (slot, (&member, weight)) in (slots.start..).zip(others) {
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
                    let (combined, taken) = (&mut combined[k * stride..k * stride + length], &mut products[k]);
                    let regressor = &lines[k * line_stride..k * line_stride + length];
                    let [mut deviation, mut response] =
                        if start == 0 { [zero.constant(-0.0).spread(); 2] } else { [taken.deviation, taken.response] };
                    for j in 0..VECTORS {
                        L::store(sums[j], &mut combined[j * L::SPAN..]);
                        deviation += (sums[j] - system[j]) * (sums[j] - system[j]);
                        response += sums[j] * L::load(&regressor[j * L::SPAN..]);
                    }
                    *taken = InnerProducts { deviation, response };
                }
            },
        );
    }
}
