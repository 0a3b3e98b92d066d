//! One run, whose taps fill the lanes of a vector.

use fearless_simd::{f64x8, prelude::*};

use super::{Bits, LANES, Lanes, Pack};
use crate::real::{Operand, Packed, Real};

#[derive(Clone, Copy)]
pub(crate) struct Single<S: Simd> {
    value: f64,
    /// Takes no room.
    simd: S,
}

super::operators!(Single);

impl<S: Simd> Single<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        Self { value, simd }
    }

    #[inline(always)]
    fn with(self, value: f64) -> Self {
        Self { value, ..self }
    }
}

/// A yes or no that can make a [`Single`] from two plain numbers.
#[derive(Clone, Copy)]
pub(crate) struct Flag<S>(bool, S);

impl<S> std::ops::BitAnd for Flag<S> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0, self.1)
    }
}

impl<S> std::ops::BitOr for Flag<S> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0, self.1)
    }
}

impl<S> std::ops::Not for Flag<S> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0, self.1)
    }
}

impl<S: Simd> Real for Single<S> {
    type Mask = Flag<S>;

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        self.with(value)
    }

    #[inline(always)]
    fn select(mask: Flag<S>, yes: impl Operand<Self>, no: impl Operand<Self>) -> Self {
        let model = Self::splat(mask.1, 0.0);
        if mask.0 { yes.like(model) } else { no.like(model) }
    }

    #[inline(always)]
    fn lt(self, other: impl Operand<Self>) -> Flag<S> {
        Flag(self.value < other.like(self).value, self.simd)
    }

    #[inline(always)]
    fn le(self, other: impl Operand<Self>) -> Flag<S> {
        Flag(self.value <= other.like(self).value, self.simd)
    }

    #[inline(always)]
    fn eq(self, other: impl Operand<Self>) -> Flag<S> {
        Flag(self.value == other.like(self).value, self.simd)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self.with(self.value.abs())
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        self.with(self.value.sqrt())
    }

    #[inline(always)]
    fn exp(self) -> Self {
        self.with(self.spread().exp().run(0))
    }

    #[inline(always)]
    fn ln(self) -> Self {
        self.with(self.spread().ln().run(0))
    }
}

/// Σ `$term` over the taps of two vectors, of which the second may be the longer.
macro_rules! sum_over_taps {
    (|$a:ident, $b:ident| $term:expr) => {{
        let ((vectors, rest), (others, other_rest)) = ($a.as_chunks::<LANES>(), $b[..$a.len()].as_chunks::<LANES>());
        let mut sum = $a[0].constant(-0.0);
        for (&$a, &$b) in rest.iter().zip(other_rest).take(LANES - 1) {
            sum += $term;
        }
        if !vectors.is_empty() {
            let mut sums = sum.constant(-0.0).spread();
            for ($a, $b) in vectors.iter().zip(others) {
                let ($a, $b) = (Self::load($a), Self::load($b));
                sums += $term;
            }
            sum += Self::collect(sums);
        }
        sum
    }};
}

impl<S: Simd> Packed for Single<S> {
    const IS_ONE_RUN: bool = true;

    #[inline(always)]
    fn dot(a: &[Self], b: &[Self]) -> Self {
        sum_over_taps!(|a, b| a * b)
    }

    #[inline(always)]
    fn squared_distance(a: &[Self], b: &[Self]) -> Self {
        sum_over_taps!(|a, b| (a - b) * (a - b))
    }

    #[inline(always)]
    fn add_scaled(out: &mut [Self], gain: Self, direction: &[Self]) {
        let (others, other_rest) = direction[..out.len()].as_chunks::<LANES>();
        let (vectors, rest) = out.as_chunks_mut::<LANES>();
        for (out, direction) in vectors.iter_mut().zip(others) {
            Self::store(Self::load(out) + gain.spread() * Self::load(direction), out);
        }
        for (out, &direction) in rest.iter_mut().zip(other_rest).take(LANES - 1) {
            *out += gain * direction;
        }
    }
}

impl<S: Simd> Pack for Single<S> {
    type Simd = S;
    const WIDTH: usize = 1;

    #[inline(always)]
    fn simd(self) -> S {
        self.simd
    }

    #[inline(always)]
    fn run(self, _: usize) -> f64 {
        self.value
    }

    #[inline(always)]
    fn mask(self, bits: Bits) -> Flag<S> {
        Flag(bits & 1 == 1, self.simd)
    }

    #[inline(always)]
    fn bits(mask: Flag<S>) -> Bits {
        mask.0.into()
    }

    #[inline(always)]
    fn total(self, bits: Bits) -> f64 {
        self.only(bits).value
    }

    #[inline(always)]
    fn load(taps: &[Self]) -> Lanes<S> {
        let mut values = [0.0; LANES];
        for (value, tap) in values.iter_mut().zip(&taps[..LANES]) {
            *value = tap.value;
        }
        Lanes::of(f64x8::load_array(taps[0].simd, values))
    }

    #[inline(always)]
    fn store(vector: Lanes<S>, taps: &mut [Self]) {
        for (tap, value) in taps[..LANES].iter_mut().zip(vector.value.to_array()) {
            tap.value = value;
        }
    }

    #[inline(always)]
    fn as_vectors(_: &mut [Self]) -> Option<&mut [Lanes<S>]> {
        None
    }

    #[inline(always)]
    fn spread(self) -> Lanes<S> {
        Lanes::splat(self.simd, self.value)
    }

    #[inline(always)]
    fn collect(vector: Lanes<S>) -> Self {
        Self::splat(vector.simd(), vector.sum())
    }

    #[inline(always)]
    fn collect_each(vector: impl Fn(usize) -> Lanes<S>) -> Lanes<S> {
        // Each round adds the halves of two vectors, and leaves both results in one.
        let mut sums = [vector(0); LANES];
        for j in 1..LANES {
            sums[j] = vector(j);
        }
        for half in [4, 2, 1] {
            for j in 0..half {
                let [lower, upper] = sums[j].interleave(sums[j + half]);
                sums[j] = lower + upper;
            }
        }
        sums[0]
    }

    #[inline(always)]
    fn of_runs(self, values: [f64; LANES]) -> Self {
        self.with(values[0])
    }
}
