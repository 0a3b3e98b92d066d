//! Eight runs, one in each lane of a vector.

use std::f64::consts::{LN_2, LOG2_E, SQRT_2};

use fearless_simd::{f64x8, mask64x8, prelude::*};

use super::{Bits, LANES, Pack};
use crate::real::{Operand, Packed, Real, inverse_factorials, polynomial_in_pairs, polynomials};

/// 2⁵². Added to a small whole number, it leaves that number in the low bits.
const SHIFT: f64 = (1_u64 << 52) as f64;

#[derive(Clone, Copy)]
pub(crate) struct Lanes<S: Simd> {
    pub value: f64x8<S>,
}

super::operators!(Lanes);

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub fn of(value: f64x8<S>) -> Self {
        Self { value }
    }

    #[inline(always)]
    fn with(self, value: f64x8<S>) -> Self {
        Self { value }
    }

    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        Self::of(f64x8::splat(simd, value))
    }

    #[inline(always)]
    pub fn sum(self) -> f64 {
        let (low, high) = self.value.split();
        let (low, high) = (low + high).split();
        let [even, odd] = (low + high).to_array();
        even + odd
    }

    /// The lanes of the two in turn: first their lower halves, then their upper ones.
    #[inline(always)]
    pub fn interleave(self, other: Self) -> [Self; 2] {
        let (lower, upper) = self.value.interleave(other.value);
        [Self::of(lower), Self::of(upper)]
    }

    /// The logarithm of a positive normal number.
    #[inline(always)]
    pub fn ln_of_positive<const TERMS: usize>(self) -> Self {
        Self::ln_of_each::<TERMS, 1>([self])[0]
    }

    /// The same for several in step.
    #[inline(always)]
    pub fn ln_of_each<const TERMS: usize, const K: usize>(values: [Self; K]) -> [Self; K] {
        let [exponents, mut logarithms] = Self::ln_in_parts::<TERMS, K>(values);
        for k in 0..K {
            logarithms[k] += exponents[k] * LN_2;
        }
        logarithms
    }

    /// Their binary exponents, and the logarithm of each mantissa m by the series of 2 artanh((m − 1)/(m + 1)).
    #[inline(always)]
    fn ln_in_parts<const TERMS: usize, const K: usize>(values: [Self; K]) -> [[Self; K]; 2] {
        let series = const {
            let (mut series, mut i) = ([0.0; TERMS], 0);
            while i < TERMS {
                series[i] = 2.0 / (2 * i + 1) as f64;
                i += 1;
            }
            series
        };
        let [mut exponents, mut ratios, mut squares] = [values; 3];
        for k in 0..K {
            let (exponent, mantissa) = values[k].in_parts();
            (exponents[k], ratios[k]) = (exponent, (mantissa - 1.0) / (mantissa + 1.0));
        }
        for k in 0..K {
            squares[k] = ratios[k] * ratios[k];
        }
        let sums = polynomials(squares, &series);
        for k in 0..K {
            ratios[k] *= sums[k];
        }
        [exponents, ratios]
    }

    /// The binary exponent of a positive normal number, and its mantissa, which lies from √½ to √2.
    #[inline(always)]
    pub fn in_parts(self) -> (Self, Self) {
        // The offset moves the point at which the exponent steps from 1 to √½, which centres the mantissa on 1.
        let low = (SQRT_2 / 2.0).to_bits();
        let bits = self.value.to_bits() + (1.0_f64.to_bits() - low);
        let exponent = Self::of(((bits >> 52) | SHIFT.to_bits()).bitcast()) - (SHIFT + 1023.0);
        (exponent, Self::of(((bits & ((1_u64 << 52) - 1)) + low).bitcast()))
    }

    /// A `logarithm` that is right for positive normal numbers, made right for the others.
    #[inline(always)]
    fn as_logarithm(self, logarithm: Self) -> Self {
        let value = Self::select(self.lt(f64::INFINITY), logarithm, self);
        Self::select(self.lt(f64::MIN_POSITIVE), Self::select(self.lt(0.0), f64::NAN, f64::NEG_INFINITY), value)
    }

    /// log₂ x, which is exact for a power of two.
    #[inline(always)]
    pub fn log2(self) -> Self {
        let [[exponent], [ln_of_mantissa]] = Self::ln_in_parts::<11, 1>([self]);
        self.as_logarithm(exponent + ln_of_mantissa * LOG2_E)
    }

    /// 2ˣ, which is exact for a whole x.
    #[inline(always)]
    pub fn exp2(self) -> Self {
        let x = self.clamp(-1021.0, 1023.0);
        let biased = x + (SHIFT + 1023.0);
        let value = biased.scaled_exp((x - (biased - (SHIFT + 1023.0))) * LN_2);
        Self::select(self.lt(-1021.0), 0.0, Self::select(self.gt(1023.0), f64::INFINITY, value))
    }

    /// 2ⁱ exp(`rest`) for a `rest` within ±0.35, where `self` is i + 1023 + `SHIFT`.
    #[inline(always)]
    fn scaled_exp(self, rest: Self) -> Self {
        polynomial_in_pairs(rest, &const { inverse_factorials::<14>(0, 1) })
            * Self::of((self.value.to_bits() << 52).bitcast())
    }
}

impl<S: Simd> Real for Lanes<S> {
    type Mask = mask64x8<S>;

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self::splat(self.simd(), value)
    }

    #[inline(always)]
    fn select(mask: Self::Mask, yes: impl Operand<Self>, no: impl Operand<Self>) -> Self {
        let model = Self::splat(mask.token(), 0.0);
        Self::of(mask.select(yes.like(model).value, no.like(model).value))
    }

    #[inline(always)]
    fn lt(self, other: impl Operand<Self>) -> Self::Mask {
        self.value.simd_lt(other.like(self).value)
    }

    #[inline(always)]
    fn le(self, other: impl Operand<Self>) -> Self::Mask {
        self.value.simd_le(other.like(self).value)
    }

    #[inline(always)]
    fn eq(self, other: impl Operand<Self>) -> Self::Mask {
        self.value.simd_eq(other.like(self).value)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self::of(self.value.abs())
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self::of(self.value.sqrt())
    }

    #[inline(always)]
    fn exp(self) -> Self {
        // ln 2 in two parts, the first so short that its multiples are exact.
        const LN_2_HIGH: f64 = 0.693_359_375;
        const LN_2_LOW: f64 = -2.121_944_400_546_905_8e-4;
        let x = self.clamp(-708.0, 709.0);
        let biased = x * LOG2_E + (SHIFT + 1023.0);
        let whole = biased - (SHIFT + 1023.0);
        let rest = x - whole * LN_2_HIGH - whole * LN_2_LOW;
        let value = biased.scaled_exp(rest);
        Self::select(self.lt(-708.0), 0.0, Self::select(self.gt(709.0), f64::INFINITY, value))
    }

    #[inline(always)]
    fn ln(self) -> Self {
        self.as_logarithm(self.ln_of_positive::<11>())
    }
}

/// Visits the taps `0..count` in straight runs of 8, 4, 2 and 1, which for short filters beats a loop.
macro_rules! unrolled {
    ($a:ident, $b:ident, $split:ident, |$j:ident| $body:expr) => {
        let mut $b = &$b[..$a.len()];
        let mut $a = $a;
        unrolled!(@ while 8, $a, $b, $split, $j, $body);
        unrolled!(@ if 4, $a, $b, $split, $j, $body);
        unrolled!(@ if 2, $a, $b, $split, $j, $body);
        if let ([_], [_], $j) = (&*$a, $b, 0) {
            $body;
        }
    };
    (@ $keyword:tt $size:literal, $a:ident, $b:ident, $split:ident, $j:ident, $body:expr) => {
        $keyword $a.len() >= $size && $b.len() >= $size {
            for $j in 0..$size {
                $body;
            }
            ($a, $b) = ($a.$split($size).1, &$b[$size..]);
        }
    };
}

impl<S: Simd> Packed for Lanes<S> {
    const IS_ONE_RUN: bool = false;

    #[inline(always)]
    fn dot(a: &[Self], b: &[Self]) -> Self {
        // Two sums halve the chain of dependent additions. −0 is the one number that adding leaves no trace of.
        let mut sums = [a[0].constant(-0.0); 2];
        unrolled!(a, b, split_at, |j| sums[j % 2] += a[j] * b[j]);
        sums[0] + sums[1]
    }

    #[inline(always)]
    fn squared_distance(a: &[Self], b: &[Self]) -> Self {
        let mut sums = [a[0].constant(-0.0); 2];
        unrolled!(a, b, split_at, |j| sums[j % 2] += (a[j] - b[j]) * (a[j] - b[j]));
        sums[0] + sums[1]
    }

    #[inline(always)]
    fn add_scaled(out: &mut [Self], gain: Self, direction: &[Self]) {
        unrolled!(out, direction, split_at_mut, |j| out[j] += gain * direction[j]);
    }
}

impl<S: Simd> Pack for Lanes<S> {
    type Simd = S;
    const WIDTH: usize = LANES;

    #[inline(always)]
    fn simd(self) -> S {
        self.value.simd
    }

    #[inline(always)]
    fn run(self, index: usize) -> f64 {
        self.value.to_array()[index]
    }

    #[inline(always)]
    fn mask(self, bits: Bits) -> mask64x8<S> {
        mask64x8::from_bitmask(self.simd(), bits.into())
    }

    #[inline(always)]
    fn bits(mask: mask64x8<S>) -> Bits {
        mask.to_bitmask() as Bits
    }

    #[inline(always)]
    fn total(self, bits: Bits) -> f64 {
        self.only(bits).sum()
    }

    #[inline(always)]
    fn load(taps: &[Self]) -> Self {
        taps[0]
    }

    #[inline(always)]
    fn store(vector: Self, taps: &mut [Self]) {
        taps[0] = vector;
    }

    #[inline(always)]
    fn as_vectors(values: &mut [Self]) -> Option<&mut [Self]> {
        Some(values)
    }

    #[inline(always)]
    fn spread(self) -> Self {
        self
    }

    #[inline(always)]
    fn collect(vector: Self) -> Self {
        vector
    }

    #[inline(always)]
    fn collect_each(vector: impl Fn(usize) -> Self) -> Self {
        vector(0)
    }

    #[inline(always)]
    fn of_runs(self, values: [f64; LANES]) -> Self {
        Self::of(f64x8::load_array(self.simd(), values))
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::InstructionSet;

    #[test]
    fn exp_and_ln_match_libm_with_the_same_bits_at_every_level() {
        let special = [0.0, 1.0, -800.0, 800.0, 1e-300, 1e300, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
        for x in (-2000..2000).map(|i| f64::from(i) * 0.3517).chain(special) {
            let results: Vec<[f64; 2]> = InstructionSet::available()
                .iter()
                .map(|(_, set)| dispatch!(set.0, simd => [Lanes::splat(simd, x).exp(), Lanes::splat(simd, x).ln()].map(|y| y.run(3))))
                .collect();
            for (which, expected) in [libm::exp(x), libm::log(x)].into_iter().enumerate() {
                let found = results[0][which];
                let close = found == expected || (found / expected - 1.0).abs() < 1e-15;
                assert!(close || (found.is_nan() && expected.is_nan()), "{x}: {found} against {expected}");
                assert!(found.is_nan() || results.iter().all(|other| other[which].to_bits() == found.to_bits()));
            }
        }
    }
}
