//! Kernels that look at all the taps of a vector.

use difflab_formula::OverTaps;

use super::frame::{Frame, by_rows};
use super::over_links::Sorter;
use super::ranks;
use crate::simd::{Lanes, Pack};

pub(super) fn dot<L: Pack>(frame: &Frame<L>, out: &mut [L]) {
    by_rows!(frame, |on_links| {
        let (x, y, taps) = (frame.view(0, on_links), frame.view(1, on_links), frame.taps());
        for (out, row) in out.iter_mut().zip(frame.tile.rows(on_links)) {
            *out = L::dot(x.taps(row, taps), y.taps(row, taps));
        }
    })
}

pub(super) fn distance<L: Pack>(frame: &Frame<L>, out: &mut [L]) {
    by_rows!(frame, |on_links| sum_rows(
        (frame, on_links),
        out,
        #[inline(always)]
        |x, y| (x - y) * (x - y)
    ))
}

pub(super) fn reduce<L: Pack>(reduction: OverTaps, frame: &Frame<L>, out: &mut [L]) {
    by_rows!(frame, |on_links| match reduction {
        OverTaps::Sum => sum_rows(
            (frame, on_links),
            out,
            #[inline(always)]
            |x, _| x,
        ),
        OverTaps::Largest => {
            let x = frame.view(0, on_links);
            for (out, row) in out.iter_mut().zip(frame.rows()) {
                *out = x.number(row);
                for &tap in x.taps(row, frame.taps()) {
                    *out = L::select(tap.eq(tap), out.max(tap), tap);
                }
            }
        }
    })
}

/// Sums a `term` of the taps of two sources.
#[inline(always)]
fn sum_rows<L: Pack>(
    (frame, on_links): (&Frame<L>, bool),
    out: &mut [L],
    term: impl Fn(Lanes<L::Simd>, Lanes<L::Simd>) -> Lanes<L::Simd>,
) {
    let (x, y, zero) = (frame.view(0, on_links), frame.view(1, on_links), frame.zero.spread());
    let length = frame.taps().next_multiple_of(L::SPAN);
    for (out, row) in out.iter_mut().zip(frame.rows()) {
        let ((x, x_last), (y, y_last)) =
            (x.taps(row, length).split_at(length - L::SPAN), y.taps(row, length).split_at(length - L::SPAN));
        // Two sums halve the chain of dependent additions.
        let (mut sum, mut other) = (L::without_padding(term(L::load(x_last), L::load(y_last)), frame.taps()), zero);
        for (x, y) in x.chunks_exact(L::SPAN).zip(y.chunks_exact(L::SPAN)) {
            (sum, other) = (other + term(L::load(x), L::load(y)), sum);
        }
        *out = L::collect(sum + other);
    }
}

/// Sorts the taps to find the smallest that is among the largest. Of equal ones, the first count.
pub(super) fn top<L: Pack>(frame: &Frame<L>, out: &mut [L], sorter: &mut Sorter<L>) {
    let on_links = frame.step.to.shape.on_links;
    let (x, count, taps) = (frame.view(0, on_links), frame.view(1, on_links), frame.taps());
    frame.zero.vectorize(
        #[inline(always)]
        || {
            for (out, row) in out.chunks_exact_mut(frame.stride()).zip(frame.rows()) {
                let (x, mut left) = (x.taps(row, taps), count.number(row));
                let mut threshold = left.constant(f64::INFINITY);
                if let Some(found) = ranks::threshold(x, left) {
                    threshold = found;
                } else {
                    sorter.numbers.clear();
                    sorter.numbers.extend_from_slice(x);
                    sorter.sort_numbers();
                    for (rank, &tap) in sorter.numbers.iter().rev().enumerate() {
                        threshold = L::select(left.ge((rank + 1) as f64), tap, threshold);
                    }
                }
                let mut is_defined = left.eq(left);
                for &tap in x {
                    left -= L::select(tap.gt(threshold), 1.0, 0.0);
                    is_defined = is_defined & tap.eq(tap);
                }
                for (out, &tap) in out.iter_mut().zip(x) {
                    let wins_tie = tap.eq(threshold) & left.ge(1.0);
                    left -= L::select(wins_tie, 1.0, 0.0);
                    *out = L::select(is_defined, L::select(wins_tie | tap.gt(threshold), 1.0, 0.0), f64::NAN);
                }
            }
        },
    );
}
