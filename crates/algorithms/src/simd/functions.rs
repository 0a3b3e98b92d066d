//! The functions of formulas on eight numbers at once, from operations that every CPU rounds alike.

use std::f64::consts::{FRAC_2_SQRT_PI, FRAC_PI_2, FRAC_PI_4, SQRT_2};

use fearless_simd::{f64x8, mask64x8, prelude::*};

use super::{Bits, LANES, Lanes, Pack};
use crate::real::{Real, inverse_factorials, polynomial, polynomial_in_pairs};

impl<S: Simd> Lanes<S> {
    /// 1 where `holds`, 0 where `fails`, and NaN where neither does.
    #[inline(always)]
    pub fn truth(holds: mask64x8<S>, fails: mask64x8<S>) -> Self {
        Self::select(holds, 1.0, Self::select(fails, 0.0, f64::NAN))
    }

    /// Neither 0 nor NaN.
    #[inline(always)]
    pub fn is_true(self) -> mask64x8<S> {
        self.abs().gt(0.0)
    }

    /// `yes` where this is true, `no` where it is 0, and NaN where it is.
    #[inline(always)]
    pub fn choose(self, yes: Self, no: Self) -> Self {
        Self::select(self.eq(0.0), no, Self::select(self.eq(self), yes, self))
    }

    /// The smaller of the two, or NaN if either is.
    #[inline(always)]
    pub fn least(self, other: Self) -> Self {
        Self::select(other.eq(other), Real::min(self, other), other)
    }

    /// The larger of the two, or NaN if either is.
    #[inline(always)]
    pub fn most(self, other: Self) -> Self {
        Self::select(other.eq(other), Real::max(self, other), other)
    }

    /// −1, 0, 1 or NaN.
    #[inline(always)]
    pub fn sign_or_nan(self) -> Self {
        Self::select(self.gt(0.0), 1.0, Self::select(self.lt(0.0), -1.0, self.abs()))
    }

    #[inline(always)]
    pub fn floor(self) -> Self {
        Self::of(self.value.floor())
    }

    /// Halves go away from 0.
    #[inline(always)]
    pub fn round(self) -> Self {
        (self.abs() + 0.5_f64.next_down()).floor().with_sign_of(self)
    }

    #[inline(always)]
    fn with_sign_of(self, other: Self) -> Self {
        Self::of(self.value.copysign(other.value))
    }

    /// A function of plain numbers, lane by lane.
    #[inline(always)]
    pub fn by_lane(self, other: Self, function: impl Fn(f64, f64) -> f64) -> Self {
        let (mut values, others) = (self.value.to_array(), other.value.to_array());
        for lane in 0..LANES {
            values[lane] = function(values[lane], others[lane]);
        }
        Self::of(f64x8::load_array(self.simd(), values))
    }

    #[inline(always)]
    pub fn power(self, exponent: Self) -> Self {
        let size = (exponent * self.abs().log2()).exp2();
        let size = Self::select(exponent.eq(0.0) | self.abs().eq(1.0), 1.0, size);
        let (is_whole, is_even) = (exponent.floor().eq(exponent), ((exponent * 0.5).floor() * 2.0).eq(exponent));
        Self::select(self.lt(0.0) & !is_even, Self::select(is_whole, -size, f64::NAN), size)
    }

    /// eˣ − 1, for an x of at least 0.
    #[inline(always)]
    fn exp_less_one(self) -> Self {
        Self::select(
            self.lt(0.35),
            self * polynomial(self, &const { inverse_factorials::<13>(1, 1) }),
            self.exp() - 1.0,
        )
    }

    #[inline(always)]
    pub fn tanh(self) -> Self {
        let grown = Real::min(self.abs() * 2.0, 40.0).exp_less_one();
        (grown / (grown + 2.0)).with_sign_of(self)
    }

    #[inline(always)]
    pub fn cosh(self) -> Self {
        let (series, is_small) =
            (polynomial_in_pairs(self * self, &const { inverse_factorials::<12>(0, 2) }), self.abs().le(2.0));
        if Self::bits(is_small) == Bits::MAX {
            return series;
        }
        let grown = self.abs().exp();
        Self::select(is_small, series, grown * 0.5 + self.constant(0.5) / grown)
    }

    #[inline(always)]
    pub fn atan(self) -> Self {
        let series = const {
            let (mut series, mut i) = ([0.0; 21], 0);
            while i < series.len() {
                series[i] = 1.0 / (2 * i + 1) as f64;
                i += 1;
            }
            series
        };
        // The angle is measured from 0, π/4 or π/2, whichever is nearest, so that its tangent is at most √2 − 1.
        let size = self.abs();
        let (is_middle, is_steep) = (size.gt(SQRT_2 - 1.0), size.gt(SQRT_2 + 1.0));
        let top = Self::select(is_steep, -1.0, Self::select(is_middle, size - 1.0, size));
        let tangent = top / Self::select(is_steep, size, Self::select(is_middle, size + 1.0, 1.0));
        let base = Self::select(is_steep, FRAC_PI_2, Self::select(is_middle, FRAC_PI_4, 0.0));
        (base + tangent * polynomial(-(tangent * tangent), &series)).with_sign_of(self)
    }

    /// erf x = (2/√π) x exp(−x²) Σ (2x²)ⁱ / (2i + 1)!!, whose terms do not cancel. From x = 6 on it rounds to 1.
    #[inline(always)]
    pub fn erf(self) -> Self {
        let series = const {
            let (mut series, mut i) = ([FRAC_2_SQRT_PI; 100], 1);
            while i < series.len() {
                series[i] = series[i - 1] * 2.0 / (2 * i + 1) as f64;
                i += 1;
            }
            series
        };
        let size = Real::min(self.abs(), 6.0);
        let value = size * (-(size * size)).exp() * polynomial(size * size, &series);
        Self::select(size.eq(6.0), 1.0, Real::min(value, 1.0)).with_sign_of(self)
    }
}
