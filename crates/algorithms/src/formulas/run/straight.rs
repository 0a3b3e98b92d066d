//! Kernels that run straight through memory, whatever the shape. They mean what `difflab_formula` says of plain numbers.

use std::f64::consts::LOG10_2;

use difflab_formula::{Binary, Unary};

use super::frame::Frame;
use crate::Real;
use crate::simd::{Lanes, Pack};

pub(super) fn unary<L: Pack>(function: Unary, frame: &Frame<L>, out: &mut [L]) {
    let source = frame.straight(0);
    macro_rules! each {
        (|$x:ident| $value:expr) => {
            frame.zero.vectorize(
                #[inline(always)]
                || {
                    // A uniform number fills a vector only where that is the result's shape.
                    for (out, x) in out.chunks_exact_mut(L::SPAN).zip(source.chunks_exact(L::SPAN)) {
                        let $x = L::load(x);
                        L::store($value, out);
                    }
                },
            )
        };
    }
    match function {
        Unary::Negate => each!(|x| -x),
        Unary::Not => each!(|x| Lanes::truth(x.eq(0.0), x.is_true())),
        Unary::Abs => each!(|x| x.abs()),
        Unary::Sign => each!(|x| x.sign_or_nan()),
        Unary::Floor => each!(|x| x.floor()),
        Unary::Ceil => each!(|x| -(-x).floor()),
        Unary::Round => each!(|x| x.round()),
        Unary::Sqrt => each!(|x| x.sqrt()),
        Unary::Exp => each!(|x| x.exp()),
        Unary::Log => each!(|x| x.ln()),
        Unary::Log2 => each!(|x| x.log2()),
        Unary::Log10 => each!(|x| x.log2() * LOG10_2),
        Unary::Tanh => each!(|x| x.tanh()),
        Unary::Cosh => each!(|x| x.cosh()),
        Unary::Atan => each!(|x| x.atan()),
        Unary::Erf => each!(|x| x.erf()),
        Unary::Sinh | Unary::Sin | Unary::Cos => each!(|x| x.by_lane(x, |x, _| function.of(x))),
    }
}

/// Applies an expression to two sources, of which either may be one uniform number.
macro_rules! each_pair {
    ($frame:ident, $out:ident, |$a:ident, $b:ident| $value:expr) => {{
        let (left, right) = ($frame.straight(0), $frame.straight(1));
        $frame.zero.vectorize(
            #[inline(always)]
            || {
                let (lefts, rights) = (left.chunks_exact(L::SPAN), right.chunks_exact(L::SPAN));
                let ($a, $b, outs) = (L::load(left), L::load(right), $out.chunks_exact_mut(L::SPAN));
                if left.len() < right.len() {
                    for (out, right) in outs.zip(rights) {
                        let $b = L::load(right);
                        L::store($value, out);
                    }
                } else if right.len() < left.len() {
                    for (out, left) in outs.zip(lefts) {
                        let $a = L::load(left);
                        L::store($value, out);
                    }
                } else {
                    for ((out, left), right) in outs.zip(lefts).zip(rights) {
                        let ($a, $b) = (L::load(left), L::load(right));
                        L::store($value, out);
                    }
                }
            },
        )
    }};
}

pub(super) fn binary<L: Pack>(function: Binary, frame: &Frame<L>, out: &mut [L]) {
    match function {
        Binary::Add => each_pair!(frame, out, |a, b| a + b),
        Binary::Subtract => each_pair!(frame, out, |a, b| a - b),
        Binary::Multiply => each_pair!(frame, out, |a, b| a * b),
        Binary::Divide => each_pair!(frame, out, |a, b| a / b),
        Binary::Power => each_pair!(frame, out, |a, b| a.power(b)),
        Binary::Mod => each_pair!(frame, out, |a, b| a - b * (a / b).floor()),
        Binary::Min => each_pair!(frame, out, |a, b| a.least(b)),
        Binary::Max => each_pair!(frame, out, |a, b| a.most(b)),
        Binary::Less => each_pair!(frame, out, |a, b| Lanes::truth(a.lt(b), a.ge(b))),
        Binary::AtMost => each_pair!(frame, out, |a, b| Lanes::truth(a.le(b), a.gt(b))),
        Binary::Greater => each_pair!(frame, out, |a, b| Lanes::truth(a.gt(b), a.le(b))),
        Binary::AtLeast => each_pair!(frame, out, |a, b| Lanes::truth(a.ge(b), a.lt(b))),
        Binary::Equal => each_pair!(frame, out, |a, b| Lanes::truth(a.eq(b), a.lt(b) | a.gt(b))),
        Binary::Unequal => each_pair!(frame, out, |a, b| Lanes::truth(a.lt(b) | a.gt(b), a.eq(b))),
        Binary::And => each_pair!(frame, out, |a, b| Lanes::truth(a.is_true() & b.is_true(), a.eq(0.0) | b.eq(0.0))),
        Binary::Or => each_pair!(frame, out, |a, b| Lanes::truth(a.is_true() | b.is_true(), a.eq(0.0) & b.eq(0.0))),
    }
}

pub(super) fn exact_power<L: Pack>(frame: &Frame<L>, out: &mut [L]) {
    each_pair!(frame, out, |a, b| a.by_lane(b, libm::pow));
}

pub(super) fn choose<L: Pack>(frame: &Frame<L>, out: &mut [L]) {
    let sources = [frame.straight(0), frame.straight(1), frame.straight(2)];
    frame.zero.vectorize(
        #[inline(always)]
        || {
            let [test, yes, no] = sources;
            // A uniform number is read again and again.
            let [test_last, yes_last, no_last] = [test.len() - L::SPAN, yes.len() - L::SPAN, no.len() - L::SPAN];
            for (index, out) in out.chunks_exact_mut(L::SPAN).enumerate() {
                let at = index * L::SPAN;
                let (yes, no) = (L::load(&yes[at.min(yes_last)..]), L::load(&no[at.min(no_last)..]));
                L::store(L::load(&test[at.min(test_last)..]).choose(yes, no), out);
            }
        },
    );
}
