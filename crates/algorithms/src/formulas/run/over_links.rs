//! Kernels that make one value of those on a node's links.

use difflab_formula::OverLinks;

use super::frame::Frame;
use super::ranks;
use crate::Real;
use crate::simd::{Bits, Lanes, Pack, in_tiles};

pub(super) fn mix<L: Pack>(frame: &Frame<L>, out: &mut [L]) {
    let nodes = frame.rows().len();
    frame.zero.vectorize(
        #[inline(always)]
        || frame.around.exchange.combine_numbers(&frame.straight(0)[..nodes], (1, 1), &mut out[..nodes]),
    );
}

/// A link whose weight is 0 adds nothing, even if what it carries is not finite.
pub(super) fn weighted_total<L: Pack>(frame: &Frame<L>, out: &mut [L]) {
    let (gain, y, links) = (frame.view(0, true), frame.view(1, true), frame.around.exchange.links);
    frame.zero.vectorize(
        #[inline(always)]
        || {
            for (out, node) in out.chunks_exact_mut(frame.stride()).zip(frame.rows()) {
                in_tiles!(L, frame.taps(), [10 4 2 1], |start, VECTORS| {
                    let mut sums = [frame.zero.constant(0.0).spread(); VECTORS];
                    for slot in links.slots(node) {
                        let (gain, y) = (gain.number(slot).spread(), &y.taps(slot, start + VECTORS * L::SPAN)[start..]);
                        for j in 0..VECTORS {
                            sums[j] = Lanes::select(gain.eq(0.0), sums[j], sums[j] + gain * L::load(&y[j * L::SPAN..]));
                        }
                    }
                    L::store_tile(sums, &mut out[start..]);
                });
            }
        },
    );
}

pub(super) fn reduce<L: Pack>(reduction: OverLinks, frame: &Frame<L>, out: &mut [L], sorter: &mut Sorter<L>) {
    let (x, links, is_vector) = (frame.view(0, true), frame.around.exchange.links, frame.step.to.shape.is_vector);
    frame.zero.vectorize(
        #[inline(always)]
        || {
            if reduction == OverLinks::Total {
                for (out, node) in out.iter_mut().zip(frame.rows()) {
                    let (slots, mut sum) = (links.slots(node), out.constant(0.0));
                    match x.in_a_run(slots.clone()) {
                        Some(numbers) => numbers.iter().for_each(|&number| sum += number),
                        None => slots.for_each(|slot| sum += x.number(slot)),
                    }
                    *out = sum;
                }
                return;
            }
            let count = frame.view(1, false);
            for (out, node) in out.chunks_exact_mut(frame.stride()).zip(frame.rows()) {
                let dropped = (reduction == OverLinks::Trimmed).then(|| count.number(node));
                let has_ranks = matches!(reduction, OverLinks::Median | OverLinks::Trimmed);
                let (exchange, live) = (frame.around.exchange, frame.around.activity.live);
                let length = frame.taps().next_multiple_of(L::SPAN);
                if has_ranks
                    && is_vector
                    && ranks::reduce(x, (links.slots(node), exchange, live), dropped, &mut out[..length])
                {
                    continue;
                }
                let dropped = dropped.unwrap_or(frame.zero).spread();
                for start in (0..if is_vector { frame.taps() } else { 1 }).step_by(L::SPAN) {
                    sorter.vectors.clear();
                    let mut present = dropped.constant(0.0);
                    for slot in links.slots(node) {
                        let heard = if is_vector {
                            L::load(&x.taps(slot, start + L::SPAN)[start..])
                        } else {
                            x.number(slot).spread()
                        };
                        // A link that is down has no rank: it goes to the end, and is not counted.
                        let up = frame
                            .zero
                            .constant(1.0)
                            .only(if has_ranks { exchange.is_up(slot) } else { Bits::MAX })
                            .spread();
                        present += up;
                        sorter.vectors.push(Lanes::select(up.gt(0.0), heard, f64::INFINITY));
                    }
                    let value = sorter.reduce(reduction, dropped, present);
                    if is_vector || L::SPAN == 1 {
                        L::store(value, &mut out[start..]);
                    } else {
                        out[0] = frame.zero.constant(value.run(0));
                    }
                }
            }
        },
    );
}

/// Room for values to sort, and the comparisons that sort a list of each length whatever is in it.
pub(super) struct Sorter<L: Pack> {
    pub numbers: Vec<L>,
    vectors: Vec<Lanes<L::Simd>>,
    networks: Vec<Vec<[u32; 2]>>,
}

impl<L: Pack> Default for Sorter<L> {
    fn default() -> Self {
        Self { numbers: Vec::new(), vectors: Vec::new(), networks: Vec::new() }
    }
}

impl<L: Pack> Sorter<L> {
    #[inline(always)]
    pub fn sort_numbers(&mut self) {
        sort(&mut self.numbers, &mut self.networks);
    }

    /// One value of the `vectors`, of which the node's own is the first. Only so many are `present`, and the rest are ∞.
    #[inline(always)]
    fn reduce(&mut self, reduction: OverLinks, dropped: Lanes<L::Simd>, present: Lanes<L::Simd>) -> Lanes<L::Simd> {
        let (mut value, heard) = (self.vectors[0], &mut self.vectors[..]);
        match reduction {
            OverLinks::Total => unreachable!("totals have kernels of their own"),
            OverLinks::Least => heard.iter().for_each(|&other| value = value.least(other)),
            OverLinks::Most => heard.iter().for_each(|&other| value = value.most(other)),
            OverLinks::Median => {
                sort(heard, &mut self.networks);
                let [mut low, mut high] = [heard[0]; 2];
                for place in 1..=heard.len() / 2 {
                    low = Lanes::select(present.gt(2.0 * place as f64), heard[place], low);
                    high = Lanes::select(present.ge(2.0 * place as f64), heard[place], high);
                }
                value = (low + high + 0.0) * 0.5;
            }
            OverLinks::Trimmed => {
                let mut count = dropped.constant(1.0);
                sort(&mut heard[1..], &mut self.networks);
                for place in 1..heard.len() {
                    let is_kept = dropped.lt((present - place as f64).min(place as f64));
                    value = Lanes::select(is_kept, value + heard[place], value);
                    count = Lanes::select(is_kept, count + 1.0, count);
                }
                value = Lanes::select(dropped.eq(dropped), (value + 0.0) / count, dropped);
            }
        }
        value
    }
}

/// Sorts each lane upwards. NaN becomes ∞, and so counts as the largest.
#[inline(always)]
fn sort<R: Real>(values: &mut [R], networks: &mut Vec<Vec<[u32; 2]>>) {
    if values.len() > 1 && networks.get(values.len()).is_none_or(Vec::is_empty) {
        networks.resize(networks.len().max(values.len() + 1), Vec::new());
        networks[values.len()] = merge_exchange(values.len());
    }
    for value in values.iter_mut() {
        *value = R::select(value.eq(*value), *value, f64::INFINITY);
    }
    for &[low, high] in networks.get(values.len()).into_iter().flatten() {
        let (a, b) = (values[low as usize], values[high as usize]);
        (values[low as usize], values[high as usize]) = (R::select(a.gt(b), b, a), R::select(a.gt(b), a, b));
    }
}

/// The pairs of Batcher's merge exchange sort, for at least two values.
#[cold]
fn merge_exchange(count: usize) -> Vec<[u32; 2]> {
    let (top, mut pairs) = (count.next_power_of_two() / 2, Vec::new());
    for bit in (0..=top.ilog2()).rev().map(|power| 1_usize << power) {
        let later_passes = (bit.ilog2() + 1..=top.ilog2()).rev().map(|power| ((1 << power) - bit, bit));
        for (distance, side) in [(bit, 0_usize)].into_iter().chain(later_passes) {
            let lows = (0..count - distance).filter(|low| low & bit == side);
            pairs.extend(lows.map(|low| [low as u32, (low + distance) as u32]));
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Comparisons that sort every list of zeros and ones sort every list.
    #[test]
    fn the_comparisons_sort_every_list_of_zeros_and_ones() {
        for count in 2..=14 {
            let pairs = merge_exchange(count);
            for pattern in 0..1_u32 << count {
                let mut values: Vec<u32> = (0..count).map(|place| pattern >> place & 1).collect();
                for &[low, high] in &pairs {
                    if values[low as usize] > values[high as usize] {
                        values.swap(low as usize, high as usize);
                    }
                }
                assert!(values.is_sorted(), "{count} values, pattern {pattern:b}");
            }
        }
    }
}
