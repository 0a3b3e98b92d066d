//! The combination step, eq. (3b): w_k = Σ_i c_ik ψ_i.
//!
//! This is where most of the time goes. A tile of taps is summed in registers, and its share of ‖w° − w_k‖² is taken
//! before it is stored. Taps are summed in the same order whatever the tile, so its size can follow the CPU.

use fearless_simd::{Simd, SimdBase};

use super::Links;
use super::phase::Rows;
use crate::Operand;
use crate::lanes::{LANES, Lanes};

pub(super) struct Mix<'a, S: Simd> {
    pub links: &'a Links,
    /// What each node uses for itself, and what it hears from the others.
    pub own: &'a Rows<S>,
    pub sent: &'a Rows<S>,
    pub system: &'a [Lanes<S>],
    pub combined: &'a mut Rows<S>,
    pub deviations: &'a mut [Lanes<S>],
}

impl<S: Simd> Mix<'_, S> {
    /// The most taps whose sums fit in registers.
    const TILE: usize = match LANES / <S::f64s as SimdBase<S>>::LEN {
        1 => 12,
        2 => 6,
        _ => 3,
    };

    pub fn run(mut self, weights: &[impl Operand<Lanes<S>>]) {
        let (taps, mut start) = (self.system.len(), 0);
        for remaining_tiles in (1..=taps.div_ceil(Self::TILE)).rev() {
            let size = (taps - start).div_ceil(remaining_tiles);
            macro_rules! tile_of {
                ($($size:literal)*) => {
                    match size {
                        $($size if const { $size <= Self::TILE } => self.tile::<$size>(start, weights),)*
                        _ => unreachable!("no tile is larger than TILE"),
                    }
                };
            }
            tile_of!(1 2 3 4 5 6 7 8 9 10 11 12);
            start += size;
        }
    }

    fn tile<const TAPS: usize>(&mut self, start: usize, weights: &[impl Operand<Lanes<S>>]) {
        let simd = self.system[0].simd();
        simd.vectorize(
            #[inline(always)]
            || {
                let (links, stride, zero) = (self.links, self.own.stride, Lanes::splat(simd, 0.0));
                let (system, sent) = (&self.system[start..][..TAPS], &self.sent.values[start..]);
                let rows = self.own.values.chunks_exact(stride).zip(self.combined.values.chunks_exact_mut(stride));
                for (k, ((own, combined), deviation)) in rows.zip(self.deviations.iter_mut()).enumerate() {
                    let (members, weights) = (&links.members[links.slots(k)], &weights[links.slots(k)]);
                    let (own, weight) = (&own[start..][..TAPS], weights[0].like(zero));
                    let mut sums = [zero; TAPS];
                    for j in 0..TAPS {
                        sums[j] = own[j] * weight;
                    }
                    for (&member, weight) in members[1..].iter().zip(&weights[1..]) {
                        let (theirs, weight) = (&sent[member as usize * stride..][..TAPS], weight.like(zero));
                        for j in 0..TAPS {
                            sums[j] += theirs[j] * weight;
                        }
                    }
                    let (combined, mut total) =
                        (&mut combined[start..][..TAPS], if start == 0 { zero } else { *deviation });
                    for j in 0..TAPS {
                        combined[j] = sums[j];
                        total += (sums[j] - system[j]) * (sums[j] - system[j]);
                    }
                    *deviation = total;
                }
            },
        );
    }
}
