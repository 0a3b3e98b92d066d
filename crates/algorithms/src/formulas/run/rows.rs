//! Kernels that write one row after another. Only these write to a buffer, so they keep a row's padding at 0, and leave
//! an unsampled node alone where they must.

use super::frame::{Frame, by_rows};
use crate::Real;
use crate::simd::{Lanes, Pack};

/// Sets each row of the destination from the step's sources, which are `N` pairs of a number and a vector. `value` makes
/// a tap of the numbers and the vectors' taps. The vector at `IN_PLACE`, if there is one, is the destination's own.
#[inline(always)]
fn write<L: Pack, const N: usize, const IN_PLACE: usize>(
    frame: &Frame<L>,
    on_links: bool,
    out: &mut [L],
    signs: [f64; N],
    value: impl Fn([Lanes<L::Simd>; N], [Lanes<L::Simd>; N]) -> Lanes<L::Simd>,
) {
    let (mask, length, zero) = (frame.mask(on_links), frame.taps().next_multiple_of(L::SPAN), frame.zero.spread());
    let mut views = [[frame.view(0, on_links); 2]; N];
    for j in 0..N {
        views[j] = [frame.view(2 * j, on_links), frame.view(2 * j + 1, on_links)];
    }
    let (mut start, stride) = (0, frame.stride());
    for row in frame.tile.rows(on_links) {
        let (bits, out) = (mask.of(row), &mut out[start..start + length]);
        start += stride;
        if bits == 0 {
            continue;
        }
        let mut numbers = [zero; N];
        for j in 0..N {
            numbers[j] = views[j][0].number(row).spread() * signs[j];
        }
        // Where there is nothing to walk, another vector stands in, and is not read.
        let is_read = |j: usize| j < N && j != IN_PLACE;
        let stand_in = views[usize::from(IN_PLACE == 0) % N][1].taps(row, length);
        let walk = |j: usize| (if is_read(j) { views[j][1].taps(row, length) } else { stand_in }).chunks_exact(L::SPAN);
        macro_rules! each_tap {
            (|$new:ident, $old:ident| $kept:expr) => {
                for (((out, a), b), c) in out.chunks_exact_mut(L::SPAN).zip(walk(0)).zip(walk(1)).zip(walk(2)) {
                    let $old = L::load(out);
                    let mut taps = [$old; N];
                    for j in 0..N {
                        taps[j] = if j == IN_PLACE { $old } else { L::load([a, b, c][j]) };
                    }
                    let $new = value(numbers, taps);
                    L::store($kept, out);
                }
            };
        }
        if L::WIDTH > 1 && bits != mask.live {
            each_tap!(|new, old| Lanes::select(zero.mask(bits), new, old));
        } else {
            each_tap!(|new, old| new);
        }
        if L::SPAN > 1 {
            let last = &mut out[length - L::SPAN..];
            L::store(L::without_padding(L::load(last), frame.taps()), last);
        }
    }
}

/// No vector is the destination's own.
pub(super) const APART: usize = usize::MAX;

pub(super) fn sum<L: Pack, const N: usize, const IN_PLACE: usize>(negated: [bool; 3], frame: &Frame<L>, out: &mut [L]) {
    let signs = std::array::from_fn(|j| if negated[j] { -1.0 } else { 1.0 });
    by_rows!(frame, |on_links| write::<L, N, IN_PLACE>(
        frame,
        on_links,
        out,
        signs,
        #[inline(always)]
        |gains, taps| {
            let mut sum = gains[0] * taps[0];
            for j in 1..N {
                sum += gains[j] * taps[j];
            }
            sum
        }
    ))
}

pub(super) fn choose<L: Pack, const IN_PLACE: usize>(frame: &Frame<L>, out: &mut [L]) {
    by_rows!(frame, |on_links| write::<L, 2, IN_PLACE>(
        frame,
        on_links,
        out,
        [1.0; 2],
        #[inline(always)]
        |[test, _], [yes, no]| test.choose(yes, no)
    ))
}

pub(super) fn copy_numbers<L: Pack>(frame: &Frame<L>, out: &mut [L]) {
    by_rows!(frame, |on_links| {
        let (x, mask, rows) = (frame.view(0, on_links), frame.mask(on_links), frame.tile.rows(on_links));
        if frame.step.is_masked {
            for (out, row) in out.iter_mut().zip(rows) {
                *out = L::select(out.mask(mask.of(row)), x.number(row), *out);
            }
        } else {
            for (out, row) in out.iter_mut().zip(rows) {
                *out = x.number(row);
            }
        }
    })
}
