//! [`Real`] on SIMD registers. This is the one place that knows about instruction sets.

use std::f64::consts::{LN_2, LOG2_E, SQRT_2};
use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};

use fearless_simd::{Level, f64x8, mask64x8, prelude::*, u64x8};

use crate::real::{Operand, Real, inverse_factorials, polynomial};

/// The Monte Carlo runs in a batch, on every CPU.
pub const LANES: usize = 8;

/// 2⁵². Added to a small whole number, it leaves that number in the low bits.
const SHIFT: f64 = (1_u64 << 52) as f64;

/// A set of SIMD instructions that this CPU has. They all give the same bits.
#[derive(Debug, Clone, Copy)]
pub struct InstructionSet(pub(crate) Level);

impl Default for InstructionSet {
    /// The fastest one.
    fn default() -> Self {
        Self(Level::new())
    }
}

impl InstructionSet {
    /// Those that this CPU has, with their names.
    pub fn available() -> Vec<(&'static str, Self)> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            ("sse2", best.as_sse2().map(Level::Sse2)),
            ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
            ("avx2", best.as_avx2().map(Level::Avx2)),
            ("avx512", best.as_avx512().map(Level::Avx512)),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let levels = [("native", Some(best))];
        levels.into_iter().filter_map(|(name, level)| Some((name, Self(level?)))).collect()
    }
}

/// What the engine needs of a [`Real`] and rules do not. It also keeps other crates from implementing that trait.
pub trait Packed: Copy + Send + Sync + 'static {
    /// (word + ½) / 2³² in each lane, which lies strictly between 0 and 1.
    fn unit_interval(self, words: &[u32; LANES]) -> Self;
}

/// One value for each run of a batch.
#[derive(Clone, Copy)]
pub(crate) struct Lanes<S: Simd>(f64x8<S>);

/// One bit for each run of a batch: how the engine stores a mask.
pub(crate) type Bits = u8;

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        Self(f64x8::splat(simd, value))
    }

    #[inline(always)]
    pub fn simd(self) -> S {
        self.0.simd
    }

    #[inline(always)]
    pub fn to_array(self) -> [f64; LANES] {
        self.0.to_array()
    }

    #[inline(always)]
    pub fn mask(self, bits: Bits) -> mask64x8<S> {
        mask64x8::from_bitmask(self.simd(), bits.into())
    }

    #[inline(always)]
    pub fn bits(mask: mask64x8<S>) -> Bits {
        mask.to_bitmask() as Bits
    }

    /// This value in the lanes of `bits`, and 0 in the others.
    #[inline(always)]
    pub fn only(self, bits: Bits) -> Self {
        Self::select(self.mask(bits), self, 0.0)
    }

    /// The sum over the lanes of `bits`, in an order that does not depend on the instruction set.
    #[inline(always)]
    pub fn total(self, bits: Bits) -> f64 {
        let (low, high) = self.only(bits).0.split();
        let (low, high) = (low + high).split();
        let [even, odd] = (low + high).to_array();
        even + odd
    }

    /// The logarithm of a positive normal number, by the series of 2 artanh((m − 1)/(m + 1)) on its mantissa m.
    #[inline(always)]
    pub fn ln_of_positive<const TERMS: usize>(self) -> Self {
        let series = const {
            let (mut series, mut i) = ([0.0; TERMS], 0);
            while i < TERMS {
                series[i] = 2.0 / (2 * i + 1) as f64;
                i += 1;
            }
            series
        };
        // The offset moves the point at which the exponent steps from 1 to √½, which centres the mantissa on 1.
        let low = (SQRT_2 / 2.0).to_bits();
        let bits = self.0.to_bits() + (1.0_f64.to_bits() - low);
        let exponent = Self(((bits >> 52) | SHIFT.to_bits()).bitcast()) - (SHIFT + 1023.0);
        let mantissa = Self(((bits & ((1_u64 << 52) - 1)) + low).bitcast());
        let ratio = (mantissa - 1.0) / (mantissa + 1.0);
        exponent * LN_2 + ratio * polynomial(ratio * ratio, &series)
    }
}

/// Puts `before` back in the lanes outside `bits`.
#[inline(always)]
pub(crate) fn keep_only<S: Simd>(bits: Bits, after: &mut [Lanes<S>], before: &[Lanes<S>]) {
    for (after, &before) in after.iter_mut().zip(before) {
        *after = Lanes::select(before.mask(bits), *after, before);
    }
}

impl<S: Simd> Packed for Lanes<S> {
    #[inline(always)]
    fn unit_interval(self, words: &[u32; LANES]) -> Self {
        let wide = u64x8::load_array(self.simd(), words.map(u64::from));
        // Under the exponent of 2²⁰, the last bit of a mantissa is worth 2⁻³².
        let base = f64::from(1 << 20);
        Self((wide | base.to_bits()).bitcast()) - (base - 0.5 / (1_u64 << 32) as f64)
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
        Self(mask.select(yes.like(model).0, no.like(model).0))
    }

    #[inline(always)]
    fn lt(self, other: impl Operand<Self>) -> Self::Mask {
        self.0.simd_lt(other.like(self).0)
    }

    #[inline(always)]
    fn le(self, other: impl Operand<Self>) -> Self::Mask {
        self.0.simd_le(other.like(self).0)
    }

    #[inline(always)]
    fn eq(self, other: impl Operand<Self>) -> Self::Mask {
        self.0.simd_eq(other.like(self).0)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs())
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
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
        let power_of_two = Self((biased.0.to_bits() << 52).bitcast());
        let value = polynomial(rest, &const { inverse_factorials::<14>(0, 1) }) * power_of_two;
        Self::select(self.lt(-708.0), 0.0, Self::select(self.gt(709.0), f64::INFINITY, value))
    }

    #[inline(always)]
    fn ln(self) -> Self {
        let value = Self::select(self.lt(f64::INFINITY), self.ln_of_positive::<11>(), self);
        Self::select(self.lt(f64::MIN_POSITIVE), Self::select(self.lt(0.0), f64::NAN, f64::NEG_INFINITY), value)
    }
}

macro_rules! operator {
    ($name:ident $method:ident $(, $assign:ident $assign_method:ident)?) => {
        impl<S: Simd, T: Operand<Lanes<S>>> $name<T> for Lanes<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                Self(self.0.$method(other.like(self).0))
            }
        }
        $(impl<S: Simd> $assign for Lanes<S> {
            #[inline(always)]
            fn $assign_method(&mut self, other: Self) {
                *self = (*self).$method(other);
            }
        })?
    };
}
operator!(Add add, AddAssign add_assign);
operator!(Sub sub, SubAssign sub_assign);
operator!(Mul mul, MulAssign mul_assign);
operator!(Div div);

impl<S: Simd> Neg for Lanes<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;

    #[test]
    fn exp_and_ln_match_libm_with_the_same_bits_at_every_level() {
        let special = [0.0, 1.0, -800.0, 800.0, 1e-300, 1e300, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
        for x in (-2000..2000).map(|i| f64::from(i) * 0.3517).chain(special) {
            let results: Vec<[f64; 2]> = InstructionSet::available()
                .iter()
                .map(|(_, set)| dispatch!(set.0, simd => [Lanes::splat(simd, x).exp(), Lanes::splat(simd, x).ln()].map(|y| y.to_array()[3])))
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
