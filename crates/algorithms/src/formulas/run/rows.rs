//! Kernels that write one row after another. Only these write to a state or a buffer, so they leave an unsampled node
//! alone where they must, and keep a row's padding at 0.

use super::frame::Frame;
use crate::Real;
use crate::simd::{Bits, LANES, Lanes, Pack};

/// Sets each row of the destination, tap by tap. `sources` gives a row's two vectors and what else it needs, and `value`
/// makes a tap from that, the two taps and the destination's old one.
#[inline(always)]
fn write<'a, L: Pack, T: Copy>(
    frame: &Frame<'a, L>,
    out: &mut [L],
    sources: impl Fn(usize, usize) -> (T, [&'a [L]; 2]),
    value: impl Fn(T, [Lanes<L::Simd>; 3]) -> Lanes<L::Simd>,
) {
    let (mask, length, zero) = (frame.mask(), frame.taps().next_multiple_of(L::SPAN), frame.zero.spread());
    let real_taps = zero.mask(Bits::MAX >> ((length - frame.taps()) % LANES));
    let mut start = 0;
    for row in frame.rows() {
        let (bits, out) = (mask.of(row), &mut out[start..start + length]);
        start += frame.stride;
        if bits == 0 {
            continue;
        }
        let (numbers, [x, y]) = sources(row, length);
        let pieces = out.chunks_exact_mut(L::SPAN).zip(x.chunks_exact(L::SPAN)).zip(y.chunks_exact(L::SPAN));
        if L::WIDTH > 1 && bits != mask.live {
            for ((out, x), y) in pieces {
                let old = L::load(out);
                L::store(Lanes::select(zero.mask(bits), value(numbers, [L::load(x), L::load(y), old]), old), out);
            }
        } else {
            for ((out, x), y) in pieces {
                L::store(value(numbers, [L::load(x), L::load(y), L::load(out)]), out);
            }
        }
        if L::SPAN > 1 {
            let last = &mut out[length - L::SPAN..];
            L::store(Lanes::select(real_taps, L::load(last), 0.0), last);
        }
    }
}

/// [`write`], compiled for the CPU's wide registers.
macro_rules! write_rows {
    ($frame:ident, $out:ident, |$row:pat_param, $length:ident| $sources:expr, |$numbers:pat_param, $taps:pat_param| $value:expr) => {
        $frame.zero.vectorize(
            #[inline(always)]
            || {
                write(
                    $frame,
                    $out,
                    #[inline(always)]
                    |$row, $length| $sources,
                    #[inline(always)]
                    |$numbers, $taps| $value,
                )
            },
        )
    };
}

pub(super) fn copy<L: Pack>(frame: &Frame<L>, out: &mut [L]) {
    let x = frame.view(0);
    write_rows!(frame, out, |row, length| ((), [x.taps(row, length); 2]), |(), [x, ..]| x);
}

pub(super) fn scale<L: Pack>(frame: &Frame<L>, out: &mut [L]) {
    let (gain, y) = (frame.view(0), frame.view(1));
    write_rows!(frame, out, |row, length| (gain.number(row).spread(), [y.taps(row, length); 2]), |gain, [y, ..]| gain
        * y);
}

pub(super) fn update<L: Pack, const IN_PLACE: bool>(negated: [bool; 2], frame: &Frame<L>, out: &mut [L]) {
    let (keep, x, gain, y) = (frame.view(0), frame.view(1), frame.view(2), frame.view(3));
    let [keep_sign, gain_sign] = negated.map(|is_negated| if is_negated { -1.0 } else { 1.0 });
    write_rows!(
        frame,
        out,
        |row, length| {
            let factors = ((keep.number(row) * keep_sign).spread(), (gain.number(row) * gain_sign).spread());
            let y = y.taps(row, length);
            (factors, [if IN_PLACE { y } else { x.taps(row, length) }, y])
        },
        |(keep, gain), [x, y, old]| keep * if IN_PLACE { old } else { x } + gain * y
    );
}

pub(super) fn choose<L: Pack, const IN_PLACE: bool>(frame: &Frame<L>, out: &mut [L]) {
    let (test, yes, no) = (frame.view(0), frame.view(1), frame.view(2));
    write_rows!(
        frame,
        out,
        |row, length| (test.number(row).spread(), [yes.taps(row, length), no.taps(row, length)]),
        |test, [yes, no, old]| test.choose(yes, if IN_PLACE { old } else { no })
    );
}

pub(super) fn copy_numbers<L: Pack>(frame: &Frame<L>, out: &mut [L]) {
    let (x, mask, rows) = (frame.view(0), frame.mask(), frame.rows());
    frame.zero.vectorize(
        #[inline(always)]
        || match (frame.step.is_masked, x.in_a_run(rows.clone())) {
            (false, Some(numbers)) => out[..rows.len()].copy_from_slice(numbers),
            (false, None) => {
                for (out, row) in out.iter_mut().zip(rows) {
                    *out = x.number(row);
                }
            }
            (true, _) => {
                for (out, row) in out.iter_mut().zip(rows) {
                    *out = L::select(out.mask(mask.of(row)), x.number(row), *out);
                }
            }
        },
    );
}
