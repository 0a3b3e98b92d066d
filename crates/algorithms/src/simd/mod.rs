//! The two ways in which runs fill SIMD registers. Only this module knows about instruction sets.
//!
//! [`Lanes`] holds eight runs, one in each lane. [`Single`] holds one run, whose taps fill the lanes instead: that
//! suits a lone run, and long filters, eight of which would not fit in the cache. The engine and the rules are written
//! once, over [`Pack`] and [`Real`].

mod functions;
mod lanes;
mod single;

use fearless_simd::{Level, Simd, SimdBase};

pub(crate) use lanes::Lanes;
pub(crate) use single::Single;

use crate::Real;

/// The numbers in a vector, on every CPU.
pub const LANES: usize = 8;

/// One bit for each run of a batch: how the engine stores a mask.
pub(crate) type Bits = u8;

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
        #[cfg(target_arch = "x86_64")]
        let levels = [
            ("sse2", best.as_sse2().map(Level::Sse2)),
            ("avx2", best.as_avx2().map(Level::Avx2)),
            ("avx512", best.as_avx512().map(Level::Avx512)),
        ];
        #[cfg(not(target_arch = "x86_64"))]
        let levels = [("native", Some(best))];
        levels.into_iter().filter_map(|(name, level)| Some((name, Self(level?)))).collect()
    }
}

/// Evaluates an expression with `$zero` bound to a 0 of the [`Pack`] for this instruction set and batch width.
macro_rules! with_pack {
    ($instructions:expr, $width:expr, $zero:ident => $body:expr) => {{
        let level: fearless_simd::Level = $instructions.0;
        // SSE4.2 adds nothing that the engine uses, and leaving it out shortens the build.
        #[cfg(target_arch = "x86_64")]
        let value = match (level.as_avx512(), level.as_avx2(), level.as_sse2()) {
            (Some(simd), ..) => $crate::simd::with_pack!(@ simd, $width, $zero => $body),
            (_, Some(simd), _) => $crate::simd::with_pack!(@ simd, $width, $zero => $body),
            (.., simd) => $crate::simd::with_pack!(@ simd.expect("x86-64 includes SSE2"), $width, $zero => $body),
        };
        #[cfg(not(target_arch = "x86_64"))]
        let value = fearless_simd::dispatch!(level, simd => $crate::simd::with_pack!(@ simd, $width, $zero => $body));
        value
    }};
    (@ $simd:expr, $width:expr, $zero:ident => $body:expr) => {
        if $width == 1 {
            let $zero = $crate::simd::Single::splat($simd, 0.0);
            $body
        } else {
            let $zero = $crate::simd::Lanes::splat($simd, 0.0);
            $body
        }
    };
}
pub(crate) use with_pack;

/// What the engine needs of a [`Real`], and rules do not.
pub(crate) trait Pack: Real {
    type Simd: Simd;
    /// The runs that one value holds.
    const WIDTH: usize;
    /// The taps that one vector holds.
    const SPAN: usize = LANES / Self::WIDTH;

    /// The most vectors whose sums fit in registers.
    const TILE: usize = match LANES / <<Self::Simd as Simd>::f64s as SimdBase<Self::Simd>>::LEN {
        1 => 20,
        2 => 6,
        _ => 3,
    };

    fn simd(self) -> Self::Simd;
    /// The value of one run.
    fn run(self, index: usize) -> f64;
    fn mask(self, bits: Bits) -> Self::Mask;
    fn bits(mask: Self::Mask) -> Bits;
    /// The sum over the runs of `bits`, in an order that does not depend on the instruction set.
    fn total(self, bits: Bits) -> f64;

    /// The vector that holds the first `SPAN` of these taps, and the way back.
    fn load(taps: &[Self]) -> Lanes<Self::Simd>;
    fn store(vector: Lanes<Self::Simd>, taps: &mut [Self]);
    /// These values as vectors, if each is one.
    fn as_vectors(values: &mut [Self]) -> Option<&mut [Lanes<Self::Simd>]>;
    /// A vector that meets every tap in one with this value.
    fn spread(self) -> Lanes<Self::Simd>;
    /// The sum of the taps in a vector.
    fn collect(vector: Lanes<Self::Simd>) -> Self;

    /// The same for `SPAN` vectors, each of which `vector` gives. The sums are the taps of the result.
    fn collect_each(vector: impl Fn(usize) -> Lanes<Self::Simd>) -> Lanes<Self::Simd>;
    /// The first `WIDTH` of these numbers, one for each run.
    fn of_runs(self, values: [f64; LANES]) -> Self;

    /// In how many of these masks each run is.
    #[inline(always)]
    fn count(self, masks: &[Bits]) -> Self {
        let ((words, rest), mut counts) = (masks.as_chunks(), [0_u64; LANES]);
        let last = rest.iter().fold(0, |word, &bits| word << 8 | u64::from(bits));
        for word in words.iter().map(|&word| u64::from_le_bytes(word)).chain([last]) {
            for run in 0..Self::WIDTH {
                counts[run] += u64::from((word & 0x0101_0101_0101_0101 << run).count_ones());
            }
        }
        self.of_runs(counts.map(|count| count as u32 as f64))
    }

    /// The vectors that hold the first of these taps, and the way back.
    #[inline(always)]
    fn load_tile<const VECTORS: usize>(taps: &[Self]) -> [Lanes<Self::Simd>; VECTORS] {
        let taps = &taps[..VECTORS * Self::SPAN];
        let mut tile = [Self::load(taps); VECTORS];
        for j in 1..VECTORS {
            tile[j] = Self::load(&taps[j * Self::SPAN..]);
        }
        tile
    }

    #[inline(always)]
    fn store_tile<const VECTORS: usize>(tile: [Lanes<Self::Simd>; VECTORS], taps: &mut [Self]) {
        let taps = &mut taps[..VECTORS * Self::SPAN];
        for j in 0..VECTORS {
            Self::store(tile[j], &mut taps[j * Self::SPAN..]);
        }
    }

    /// The `last` vector of a row of so many `taps`, with 0 beyond them.
    #[inline(always)]
    fn without_padding(last: Lanes<Self::Simd>, taps: usize) -> Lanes<Self::Simd> {
        if Self::SPAN == 1 { last } else { last.only(Bits::MAX >> (taps.wrapping_neg() % LANES)) }
    }

    /// This value in the runs of `bits`, and 0 in the others.
    #[inline(always)]
    fn only(self, bits: Bits) -> Self {
        Self::select(self.mask(bits), self, 0.0)
    }

    /// Runs `work`, which must be marked `#[inline(always)]`, compiled for this instruction set.
    #[inline(always)]
    fn vectorize<T>(self, work: impl FnOnce() -> T) -> T {
        self.simd().vectorize(work)
    }
}

/// Covers a row of so many `$taps` with tiles, the largest sizes first. `$work` knows the tap at which its tile starts, and
/// its vectors as a constant. A size is left out if the registers cannot hold the `$at_once` tiles that the work
/// keeps in them, by default one.
macro_rules! in_tiles {
    ($pack:ty, $taps:expr, [$($size:literal)*], |$start:ident, $vectors:ident| $work:expr) => {
        $crate::simd::in_tiles!($pack, $taps, 1, [$($size)*], |$start, $vectors| $work)
    };
    ($pack:ty, $taps:expr, $at_once:expr, [$($size:literal)*], |$start:ident, $vectors:ident| $work:expr) => {
        let (mut $start, length) = (0, $taps.next_multiple_of(<$pack>::SPAN));
        $(if const { $size == 1 || $size * $at_once <= <$pack>::TILE } {
            const $vectors: usize = $size;
            while $start + $size * <$pack>::SPAN <= length {
                $work;
                $start += $size * <$pack>::SPAN;
            }
        })*
    };
}
pub(crate) use in_tiles;

/// Puts `before` back in the runs outside `bits`.
#[inline(always)]
pub(crate) fn keep_only<L: Pack>(bits: Bits, after: &mut [L], before: &[L]) {
    for (after, &before) in after.iter_mut().zip(before) {
        *after = L::select(before.mask(bits), *after, before);
    }
}

/// The arithmetic operators of a type that wraps a number or a vector in its field `value`.
macro_rules! operators {
    ($type:ident) => {
        $crate::simd::operators!($type: Add add, Sub sub, Mul mul, Div div);
        $crate::simd::operators!($type: AddAssign add_assign +, SubAssign sub_assign -, MulAssign mul_assign *);

        impl<S: Simd> std::ops::Neg for $type<S> {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                self.with(-self.value)
            }
        }
    };
    ($type:ident: $($name:ident $method:ident),*) => {$(
        impl<S: Simd, T: Operand<$type<S>>> std::ops::$name<T> for $type<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                self.with(std::ops::$name::$method(self.value, other.like(self).value))
            }
        }
    )*};
    ($type:ident: $($name:ident $method:ident $operator:tt),*) => {$(
        impl<S: Simd> std::ops::$name for $type<S> {
            #[inline(always)]
            fn $method(&mut self, other: Self) {
                *self = *self $operator other;
            }
        }
    )*};
}
use operators;
