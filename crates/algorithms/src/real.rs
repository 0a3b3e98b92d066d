//! The number type that rules compute with.

use std::ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, MulAssign, Neg, Not, Sub, SubAssign};

/// A real number that stands for several Monte Carlo runs at once.
///
/// Write ordinary arithmetic with it, keeping plain `f64` constants on the right: `error * 0.5`. Runs may disagree on
/// a comparison, so in place of `if a > b { x } else { y }` write `R::select(a.gt(b), x, y)`. Every operation gives the
/// same bits on every CPU.
pub trait Real:
    Packed
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
    + Div<f64, Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
{
    /// A yes or no for each run. Combine them with `&`, `|` and `!`.
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask> + Not<Output = Self::Mask>;

    /// `value` in every run. `self` only says which type is meant.
    fn constant(self, value: f64) -> Self;
    /// `yes` where the mask holds, and `no` elsewhere. A NaN on the side that is not taken does no harm.
    fn select(mask: Self::Mask, yes: impl Operand<Self>, no: impl Operand<Self>) -> Self;
    /// `self < other`.
    fn lt(self, other: impl Operand<Self>) -> Self::Mask;
    /// `self <= other`.
    fn le(self, other: impl Operand<Self>) -> Self::Mask;
    /// `self == other`.
    fn eq(self, other: impl Operand<Self>) -> Self::Mask;
    /// The absolute value.
    fn abs(self) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;
    /// eˣ, to about 15 digits. It is 0 below x = −708 and infinite above x = 709.
    fn exp(self) -> Self;
    /// The natural logarithm, to about 15 digits. It is −∞ below 10⁻³⁰⁸, and NaN below 0.
    fn ln(self) -> Self;

    /// `self > other`.
    #[inline(always)]
    fn gt(self, other: impl Operand<Self>) -> Self::Mask {
        other.like(self).lt(self)
    }

    /// `self >= other`.
    #[inline(always)]
    fn ge(self, other: impl Operand<Self>) -> Self::Mask {
        other.like(self).le(self)
    }

    /// The smaller of the two, or `self` if either is NaN.
    #[inline(always)]
    fn min(self, other: impl Operand<Self>) -> Self {
        Self::select(self.gt(other), other, self)
    }

    /// The larger of the two, or `self` if either is NaN.
    #[inline(always)]
    fn max(self, other: impl Operand<Self>) -> Self {
        Self::select(self.lt(other), other, self)
    }

    /// The nearest value from `low` to `high`.
    #[inline(always)]
    fn clamp(self, low: impl Operand<Self>, high: impl Operand<Self>) -> Self {
        self.max(low).min(high)
    }

    /// −1, 0 or 1.
    #[inline(always)]
    fn sign(self) -> Self {
        Self::select(self.gt(0.0), 1.0, Self::select(self.lt(0.0), -1.0, 0.0))
    }

    /// 0 in place of a value below 10⁻²⁵⁰ in size. Use it on state that can decay for ever, since many CPUs slow down
    /// badly on subnormal numbers.
    #[inline(always)]
    fn flush(self) -> Self {
        Self::select(self.abs().lt(1e-250), 0.0, self)
    }
}

/// The operations on many numbers at once that differ between the two layouts. Other crates cannot name this trait,
/// and so cannot implement [`Real`].
pub trait Packed: Copy + Send + Sync + 'static {
    /// Whether a value is one run's, so that a vector of taps fills the lanes.
    const IS_ONE_RUN: bool;

    /// aᵀb, for vectors that are not empty and of which `b` may be the longer.
    fn dot(a: &[Self], b: &[Self]) -> Self;
    /// ‖a − b‖², likewise.
    fn squared_distance(a: &[Self], b: &[Self]) -> Self;
    /// `out` += `gain` × `direction`.
    fn add_scaled(out: &mut [Self], gain: Self, direction: &[Self]);
}

/// A [`Real`] or a plain `f64`.
pub trait Operand<R>: Copy {
    /// The value, in the type of `model`.
    fn like(self, model: R) -> R;
}

impl<R: Real> Operand<R> for R {
    #[inline(always)]
    fn like(self, _: R) -> R {
        self
    }
}

impl<R: Real> Operand<R> for f64 {
    #[inline(always)]
    fn like(self, model: R) -> R {
        model.constant(self)
    }
}

/// aᵀb, for vectors of one length that are not empty.
#[inline(always)]
pub fn dot<R: Real>(a: &[R], b: &[R]) -> R {
    R::dot(a, b)
}

/// Σ `coefficients[i]` xⁱ.
#[inline(always)]
pub(crate) fn polynomial<R: Real, const N: usize>(x: R, coefficients: &[f64; N]) -> R {
    polynomials([x], coefficients)[0]
}

/// That sum at several x in step, so that the CPU has other work while each waits. Horner's rule runs on the even and the
/// odd terms apart, which halves the wait.
#[inline(always)]
pub(crate) fn polynomials<R: Real, const N: usize, const K: usize>(x: [R; K], coefficients: &[f64; N]) -> [R; K] {
    let mut sums = [x; 2];
    for i in (0..N).rev() {
        for k in 0..K {
            let (sum, square) = (&mut sums[i % 2][k], x[k] * x[k]);
            *sum = if i + 2 < N { *sum * square + coefficients[i] } else { square.constant(coefficients[i]) };
        }
    }
    let [mut even, odd] = sums;
    for k in 0..K {
        even[k] += odd[k] * x[k];
    }
    even
}

/// The sum at one x by Estrin's scheme, for at most 16 coefficients: pairs of terms, then pairs of those, and so on. It takes
/// a few more products, and a third of the wait.
#[inline(always)]
pub(crate) fn polynomial_in_pairs<R: Real, const N: usize>(x: R, coefficients: &[f64; N]) -> R {
    let (mut sums, mut count, mut power) = ([x; N], N, x);
    for i in 0..N {
        sums[i] = x.constant(coefficients[i]);
    }
    for _round in 0..4 {
        for i in 0..count.div_ceil(2) {
            sums[i] = if 2 * i + 1 < count { sums[2 * i] + sums[2 * i + 1] * power } else { sums[2 * i] };
        }
        (count, power) = (count.div_ceil(2), power * power);
    }
    sums[0]
}

/// 1/first!, 1/(first + step)!, 1/(first + 2 step)! and so on: the Taylor series of exp, cosh and sinh.
pub(crate) const fn inverse_factorials<const N: usize>(first: usize, step: usize) -> [f64; N] {
    let (mut series, mut factorial, mut order, mut i) = ([0.0; N], 1.0, 0, 0);
    while i < N {
        while order < first + i * step {
            order += 1;
            factorial *= order as f64;
        }
        series[i] = 1.0 / factorial;
        i += 1;
    }
    series
}
