//! Sorting in registers: the median and the trimmed mean at a node with few links, and the largest of few taps.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::frame::View;
use crate::Real;
use crate::simd::{Bits, Lanes, Pack};
use crate::stages::exchange::Exchange;

/// Fills a node's row from its `slots` of `x`: with their median, or with the mean without so many `dropped` at each end.
/// It says whether they were few enough. The numbers are those of [`Sorter`](super::over_links::Sorter).
#[inline(always)]
pub(super) fn reduce<L: Pack>(
    x: View<L>,
    (slots, exchange, live): (Range<usize>, &Exchange<L>, Bits),
    dropped: Option<L>,
    out: &mut [L],
) -> bool {
    let are_all_up = !exchange.links.can_fail() || slots.clone().all(|slot| exchange.is_up(slot) & live == live);
    // A trimmed mean always keeps the node's own value, which is the first.
    let ranked = slots.start + usize::from(dropped.is_some())..slots.end;
    macro_rules! by_count {
        ($($count:literal)*) => {
            match ranked.len() {
                $($count if are_all_up && dropped.is_none() => median::<L, $count>(x, ranked.start, out),
                $count => middle::<L, $count>(x, ranked.start, exchange, dropped, out),)*
                _ => return false,
            }
        };
    }
    by_count!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);
    true
}

#[inline(never)]
fn median<L: Pack, const N: usize>(x: View<L>, first: usize, out: &mut [L]) {
    out[0].vectorize(
        #[inline(always)]
        || {
            let rows = rows::<L, N>(x, first, out.len());
            for start in (0..out.len()).step_by(L::SPAN) {
                let sorted = sorted(&rows, start, None);
                L::store((sorted[(N - 1) / 2] + sorted[N / 2] + 0.0) * 0.5, &mut out[start..]);
            }
        },
    );
}

/// The mean of the middle ranks among `N` slots from the `first` on, of which only those that are up count. With a number
/// `dropped`, the slot before them joins it. Without one it is their median.
#[inline(never)]
fn middle<L: Pack, const N: usize>(
    x: View<L>,
    first: usize,
    exchange: &Exchange<L>,
    dropped: Option<L>,
    out: &mut [L],
) {
    let zero = out[0].constant(0.0);
    zero.vectorize(
        #[inline(always)]
        || {
            let (own, rows) = (dropped.map(|_| x.taps(first - 1, out.len())), rows::<L, N>(x, first, out.len()));
            let (mut blanks, mut present) = ([zero.spread(); N], zero.constant(N as f64).spread());
            let can_fail = exchange.links.can_fail();
            for place in 0..if can_fail { N } else { 0 } {
                let is_down = !exchange.is_up(first + place);
                blanks[place] = zero.constant(f64::NAN).only(is_down).spread();
                present -= zero.constant(1.0).only(is_down).spread();
            }
            // Only the middle one or two ranks are further than this from both ends.
            let dropped = if let Some(dropped) = dropped { dropped.spread() } else { present * 0.5 - 0.25 };
            let (mut is_kept, mut count) = ([present.eq(present); N], present.constant(own.is_some().into()));
            for place in 0..N {
                is_kept[place] = dropped.lt((present - place as f64).min((place + 1) as f64));
                count = Lanes::select(is_kept[place], count + 1.0, count);
            }
            let count = Lanes::select(dropped.eq(dropped), count, dropped);
            for start in (0..out.len()).step_by(L::SPAN) {
                let sorted = sorted(&rows, start, can_fail.then_some(&blanks));
                let mut sum = if let Some(own) = own { L::load(&own[start..]) } else { zero.spread() };
                for place in 0..N {
                    sum = Lanes::select(is_kept[place], sum + sorted[place], sum);
                }
                L::store((sum + 0.0) / count, &mut out[start..]);
            }
        },
    );
}

/// The `count`-th largest of few `taps`, or ∞ for none. `None` if they are too many, or lie in the lanes.
#[inline(always)]
pub(super) fn threshold<L: Pack>(taps: &[L], count: L) -> Option<L> {
    macro_rules! by_count {
        ($($count:literal)*) => {
            match taps.len() {
                $($count if L::SPAN == 1 => Some(ranked::<L, $count>(taps, count)),)*
                _ => None,
            }
        };
    }
    by_count!(2 3 4 5 6 7 8 9 10 11 12 13 14 15 16)
}

#[inline(never)]
fn ranked<L: Pack, const N: usize>(taps: &[L], count: L) -> L {
    count.vectorize(
        #[inline(always)]
        || {
            let mut rows = [taps; N];
            for place in 0..N {
                rows[place] = &taps[place..=place];
            }
            let (sorted, mut found) = (sorted(&rows, 0, None), [count]);
            let mut threshold = count.constant(f64::INFINITY).spread();
            for rank in 1..=N {
                threshold = Lanes::select(count.spread().ge(rank as f64), sorted[N - rank], threshold);
            }
            L::store(threshold, &mut found);
            found[0]
        },
    )
}

#[inline(always)]
fn rows<L: Pack, const N: usize>(x: View<'_, L>, first: usize, length: usize) -> [&[L]; N] {
    let mut rows = [x.taps(first, length); N];
    for place in 1..N {
        rows[place] = x.taps(first + place, length);
    }
    rows
}

/// One vector of each row, by Batcher's odd-even merge sort for up to 16. NaN becomes ∞, and so does a row whose
/// blank is NaN and not 0. Processors differ in which of two zeros comes first, so add 0 to what is made of these.
#[inline(always)]
fn sorted<L: Pack, const N: usize>(
    rows: &[&[L]; N],
    start: usize,
    blanks: Option<&[Lanes<L::Simd>; N]>,
) -> [Lanes<L::Simd>; N] {
    let mut values = [L::load(&rows[0][start..]); N];
    for place in 0..N {
        let value = L::load(&rows[place][start..]);
        let value = if let Some(blanks) = blanks { value + blanks[place] } else { value };
        values[place] = Lanes::select(value.eq(value), value, f64::INFINITY);
    }
    macro_rules! passes {
        ($($size:literal: $($step:literal)+),+) => { $($(pass::<_, N, $size, $step>(&mut values);)+)+ };
    }
    passes!(2: 1, 4: 2 1, 8: 4 2 1, 16: 8 4 2 1);
    values
}

/// Orders values that are a `STEP` apart, on the way to merging the halves of each block of a `SIZE`.
#[inline(always)]
fn pass<S: Simd, const N: usize, const SIZE: usize, const STEP: usize>(values: &mut [Lanes<S>; N]) {
    macro_rules! from {
        ($($low:literal)+) => {$(
            if const { is_compared(N, SIZE, STEP, $low) } {
                let [low, high] = [$low % N, ($low + STEP) % N];
                let (a, b) = (values[low].value, values[high].value);
                (values[low], values[high]) = (Lanes::of(a.min(b)), Lanes::of(a.max(b)));
            }
        )+};
    }
    from!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14);
}

const fn is_compared(count: usize, size: usize, step: usize, low: usize) -> bool {
    let (block, place) = (low / size * size, low % size);
    let is_due = if 2 * step == size { place < step } else { place / step % 2 == 1 && place + step < size };
    is_due && low + step < count && block + size / 2 < count
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{InstructionSet, LANES, simd::with_pack};

    fn assert_sorts<L: Pack, const N: usize>(zero: L) {
        for pattern in 0..1_u32 << N {
            let values: [[L; 1]; N] = std::array::from_fn(|place| [zero.constant(f64::from(pattern >> place & 1))]);
            let found = sorted::<L, N>(&values.each_ref().map(|row| &row[..]), 0, None).map(|value| value.run(0));
            assert!(found.is_sorted() && found.iter().sum::<f64>() == f64::from(pattern.count_ones()), "{pattern:b}");
        }
    }

    /// Comparisons that sort every list of zeros and ones sort every list.
    #[test]
    fn the_comparisons_sort_every_list_of_zeros_and_ones() {
        macro_rules! for_counts {
            ($zero:ident: $($count:literal)+) => {{ $(assert_sorts::<_, $count>($zero);)+ }};
        }
        with_pack!(InstructionSet::default(), LANES, zero => for_counts!(zero: 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16));
    }
}
