//! Kernels that run straight through memory, whatever the shape. They mean what `difflab_formula` says of plain numbers.
//!
//! The cheap ones are part of the machine's own loop, since calling them would cost more than they do.

use std::f64::consts::LOG10_2;

use difflab_formula::{Binary, Unary};

use super::frame::Frame;
use crate::Real;
use crate::formulas::tape::Straight;
use crate::simd::{Lanes, Pack};

/// Fills `out` from three sources. Those with a bit in `UNIFORM` are one number.
#[inline(always)]
fn fill<L: Pack, const UNIFORM: u8>(
    out: &mut [L],
    sources: [&[L]; 3],
    value: impl Fn([Lanes<L::Simd>; 3]) -> Lanes<L::Simd>,
) {
    let is_uniform = const { [UNIFORM & 1 != 0, UNIFORM & 2 != 0, UNIFORM & 4 != 0] };
    let numbers = [L::load(sources[0]), L::load(sources[1]), L::load(sources[2])];
    // A uniform source is not walked. Another stands in for it, and is not read.
    let (stand_in, length) = (sources[UNIFORM.trailing_ones() as usize], out.len());
    let walk = |j: usize| (if is_uniform[j] { stand_in } else { sources[j] })[..length].chunks_exact(L::SPAN);
    for (((out, a), b), c) in out.chunks_exact_mut(L::SPAN).zip(walk(0)).zip(walk(1)).zip(walk(2)) {
        let a = if is_uniform[0] { numbers[0] } else { L::load(a) };
        let b = if is_uniform[1] { numbers[1] } else { L::load(b) };
        let c = if is_uniform[2] { numbers[2] } else { L::load(c) };
        L::store(value([a, b, c]), out);
    }
}

/// [`fill`], for whichever sources of a step are uniform.
macro_rules! each {
    ($frame:ident, $out:ident, |$x:ident| $value:expr) => {
        each!(@ $frame, $out, [$frame.straight(0); 3], |[$x, ..]| $value,)
    };
    ($frame:ident, $out:ident, |$a:ident, $b:ident| $value:expr) => {{
        let (first, second) = ($frame.straight(0), $frame.straight(1));
        each!(@ $frame, $out, [first, second, second], |[$a, $b, _]| $value, 1 => 1, 2 => 6)
    }};
    ($frame:ident, $out:ident, |$a:ident, $b:ident, $c:ident| $value:expr) => {{
        let sources = [$frame.straight(0), $frame.straight(1), $frame.straight(2)];
        each!(@ $frame, $out, sources, |[$a, $b, $c]| $value, 1 => 1, 2 => 2, 3 => 3, 4 => 4, 5 => 5, 6 => 6)
    }};
    (@ $frame:ident, $out:ident, $sources:expr, |$operands:pat_param| $value:expr, $($found:literal => $uniform:literal),*) => {
        match $frame.step.uniform_sources {
            $($found => fill::<L, $uniform>($out, $sources, #[inline(always)] |$operands| $value),)*
            _ => fill::<L, 0>($out, $sources, #[inline(always)] |$operands| $value),
        }
    };
}

/// Whether the kernel was a cheap one, and is done.
#[inline(always)]
pub(super) fn cheap<L: Pack>(kernel: Straight, frame: &Frame<L>, out: &mut [L]) -> bool {
    use Straight::{Binary as Two, Unary as One};
    match kernel {
        One(Unary::Negate) => each!(frame, out, |x| -x),
        One(Unary::Abs) => each!(frame, out, |x| x.abs()),
        One(Unary::Sign) => each!(frame, out, |x| x.sign_or_nan()),
        Two(Binary::Add) => each!(frame, out, |a, b| a + b),
        Two(Binary::Subtract) => each!(frame, out, |a, b| a - b),
        Two(Binary::Multiply) => each!(frame, out, |a, b| a * b),
        Two(Binary::Divide) => each!(frame, out, |a, b| a / b),
        Two(Binary::Min) => each!(frame, out, |a, b| a.least(b)),
        Two(Binary::Max) => each!(frame, out, |a, b| a.most(b)),
        Straight::Less => each!(frame, out, |a, b| Lanes::truth(a.lt(b), a.ge(b))),
        Straight::AtMost => each!(frame, out, |a, b| Lanes::truth(a.le(b), a.gt(b))),
        Straight::Where => each!(frame, out, |test, yes, no| test.choose(yes, no)),
        Straight::Clip => each!(frame, out, |x, low, high| x.most(low).least(high)),
        Straight::AddProduct => each!(frame, out, |x, a, b| x + a * b),
        Straight::SubtractProduct => each!(frame, out, |x, a, b| x - a * b),
        One(_) | Two(_) | Straight::ExactPower => return false,
    }
    true
}

pub(super) fn dear<L: Pack>(kernel: Straight, frame: &Frame<L>, out: &mut [L]) {
    use Straight::{Binary as Two, Unary as One};
    macro_rules! apart {
        (|$($operand:ident),+| $value:expr) => {
            frame.zero.vectorize(#[inline(always)] || each!(frame, out, |$($operand),+| $value))
        };
    }
    match kernel {
        One(Unary::Not) => apart!(|x| Lanes::truth(x.eq(0.0), x.is_true())),
        One(Unary::Floor) => apart!(|x| x.floor()),
        One(Unary::Ceil) => apart!(|x| -(-x).floor()),
        One(Unary::Round) => apart!(|x| x.round()),
        One(Unary::Sqrt) => apart!(|x| x.sqrt()),
        One(Unary::Exp) => apart!(|x| x.exp()),
        One(Unary::Log) => apart!(|x| x.ln()),
        One(Unary::Log2) => apart!(|x| x.log2()),
        One(Unary::Log10) => apart!(|x| x.log2() * LOG10_2),
        One(Unary::Tanh) => apart!(|x| x.tanh()),
        One(Unary::Cosh) => apart!(|x| x.cosh()),
        One(Unary::Atan) => apart!(|x| x.atan()),
        One(Unary::Erf) => apart!(|x| x.erf()),
        One(function) => apart!(|x| x.by_lane(x, |x, _| function.of(x))),
        Two(Binary::Power) => apart!(|a, b| a.power(b)),
        Two(Binary::Mod) => apart!(|a, b| a - b * (a / b).floor()),
        Two(Binary::Equal) => apart!(|a, b| Lanes::truth(a.eq(b), a.lt(b) | a.gt(b))),
        Two(Binary::Unequal) => apart!(|a, b| Lanes::truth(a.lt(b) | a.gt(b), a.eq(b))),
        Two(Binary::And) => apart!(|a, b| Lanes::truth(a.is_true() & b.is_true(), a.eq(0.0) | b.eq(0.0))),
        Two(Binary::Or) => apart!(|a, b| Lanes::truth(a.is_true() | b.is_true(), a.eq(0.0) & b.eq(0.0))),
        Straight::ExactPower => apart!(|a, b| a.by_lane(b, libm::pow)),
        _ => unreachable!("{kernel:?} is one of the cheap kernels"),
    }
}
