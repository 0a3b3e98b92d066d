//! Random streams, each a fresh ChaCha8 keyed by seed, purpose and run.

use fearless_simd::{prelude::*, u64x8};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use sha2::{Digest, Sha256};

use crate::chacha::Keys;
use crate::distributions::shape;
use crate::simd::{LANES, Lanes, Pack};
use crate::{Distribution, Real};

/// The vectors that one draw fills.
const VECTORS: usize = 32;

fn key(seed: u64, purpose: &str, index: usize) -> [u8; 32] {
    let numbers = Sha256::new().chain_update(seed.to_le_bytes()).chain_update((index as u64).to_le_bytes());
    numbers.chain_update(purpose).finalize().into()
}

/// The generator for one purpose, such as "network" or "noise". Draws for one purpose never move those for another.
pub fn stream(seed: u64, purpose: &str, index: usize) -> ChaCha8Rng {
    ChaCha8Rng::from_seed(key(seed, purpose, index))
}

/// Random numbers for the runs of a batch. Each run has its own stream, and each number takes one 32-bit word of it, or two if
/// it has heavy tails.
#[derive(Clone)]
pub(crate) struct Draws<R> {
    purpose: String,
    seed: u64,
    runs: std::ops::Range<usize>,
    /// `None` for uniform numbers between 0 and 1.
    distribution: Option<Distribution>,
    /// [`draw`] for this layout. Rules know their numbers only as [`Real`], which cannot name it.
    draw: fn(&mut Keys, Option<Distribution>, &mut [R]),
    /// Made at the first draw, since most streams of a batch are never used.
    keys: Option<Keys>,
    values: Vec<R>,
    used: usize,
}

impl<L: Pack> Draws<L> {
    /// Uniform numbers strictly between 0 and 1.
    pub fn uniform(zero: L, seed: u64, purpose: &str, batch: usize) -> Self {
        let (runs, values) = (batch * L::WIDTH..(batch + 1) * L::WIDTH, vec![zero; VECTORS * L::SPAN]);
        Self { purpose: purpose.into(), seed, runs, distribution: None, draw, keys: None, used: values.len(), values }
    }

    /// Standard normal numbers. With 32-bit uniforms they reach 6.76 deviations.
    pub fn normal(zero: L, seed: u64, purpose: &str, batch: usize) -> Self {
        Self::of(Distribution::Gaussian, zero, seed, purpose, batch)
    }

    pub fn of(distribution: Distribution, zero: L, seed: u64, purpose: &str, batch: usize) -> Self {
        Self { distribution: Some(distribution), ..Self::uniform(zero, seed, purpose, batch) }
    }
}

impl<R: Real> Draws<R> {
    #[inline(always)]
    pub fn next(&mut self) -> R {
        if self.used >= self.values.len() {
            self.refill();
        }
        self.used += 1;
        self.values[self.used - 1]
    }

    /// Gives each place the next number times its own factor.
    #[inline(always)]
    pub fn fill<'a>(&mut self, places: impl Iterator<Item = (&'a mut R, f64)>) {
        // A count in memory would make each number wait for the last.
        let mut ready = &self.values[self.used..];
        for (place, factor) in places {
            if ready.is_empty() {
                self.refill();
                ready = &self.values[self.used..];
            }
            (*place, ready) = (ready[0] * factor, &ready[1..]);
        }
        self.used = self.values.len() - ready.len();
    }

    #[cold]
    #[inline(never)]
    fn refill(&mut self) {
        let keys =
            self.keys.get_or_insert_with(|| Keys::new(self.runs.clone().map(|run| key(self.seed, &self.purpose, run))));
        (self.draw)(keys, self.distribution, &mut self.values);
        self.used = 0;
        if self.distribution.is_some_and(Distribution::takes_pairs) {
            self.used = self.values.len() / 2;
            (0..self.used).rev().for_each(|pair| self.values[self.used + pair] = self.values[2 * pair]);
        }
    }
}

/// The next uniform numbers between 0 and 1 of each run's stream, or what a distribution makes of them.
fn draw<L: Pack>(keys: &mut Keys, distribution: Option<Distribution>, out: &mut [L]) {
    let zero = out[0];
    zero.vectorize(
        #[inline(always)]
        || match L::as_vectors(out) {
            Some(vectors) => draw_side_by_side(zero.simd(), keys, distribution, &mut vectors[..VECTORS]),
            None => {
                let mut vectors = [zero.spread(); VECTORS];
                draw_side_by_side(zero.simd(), keys, distribution, &mut vectors);
                lane_after_lane(&vectors, out);
            }
        },
    );
}

/// Each lane gets two successive blocks.
#[inline(always)]
fn draw_side_by_side<S: Simd>(simd: S, keys: &mut Keys, distribution: Option<Distribution>, out: &mut [Lanes<S>]) {
    for (j, words) in keys.side_by_side(simd).into_iter().enumerate() {
        [out[j], out[VECTORS / 2 + j]] = uniforms(words.bitcast());
    }
    if let Some(distribution) = distribution {
        shape(distribution, out.as_chunks_mut().0);
    }
}

/// The lanes of a run alone hold successive stretches of its stream.
#[inline(always)]
fn lane_after_lane<L: Pack>(vectors: &[Lanes<L::Simd>; VECTORS], out: &mut [L]) {
    let out = &mut out[..VECTORS * LANES];
    for (index, &(mut square)) in vectors.as_chunks::<LANES>().0.iter().enumerate() {
        // Three perfect shuffles transpose it.
        for _ in 0..3 {
            let before = square;
            for j in 0..LANES / 2 {
                [square[2 * j], square[2 * j + 1]] = before[j].interleave(before[LANES / 2 + j]);
            }
        }
        for lane in 0..LANES {
            L::store(square[lane], &mut out[lane * VECTORS + index * LANES..]);
        }
    }
}

/// (word + ½) / 2³², for the words in the low and in the high halves of the lanes.
#[inline(always)]
fn uniforms<S: Simd>(words: u64x8<S>) -> [Lanes<S>; 2] {
    // Under the exponent of 2²⁰, the last bit of a mantissa is worth 2⁻³².
    let base = f64::from(1 << 20);
    let (low, high) = ((words & 0xffff_ffff) | base.to_bits(), (words >> 32) | base.to_bits());
    let offset = base - 0.5 / (1_u64 << 32) as f64;
    [Lanes::of(low.bitcast()) - offset, Lanes::of(high.bitcast()) - offset]
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::{InstructionSet, simd::with_pack};

    /// Time by time, and within each time run by run.
    fn drawn(width: usize, normal: bool, count: usize) -> Vec<f64> {
        with_pack!(InstructionSet::default(), width, zero => {
            let mut draws = Draws { distribution: normal.then_some(Distribution::Gaussian), ..Draws::uniform(zero, 1, "test", 1) };
            (0..count).map(|_| draws.next()).flat_map(|value| (0..width).map(move |run| value.run(run))).collect()
        })
    }

    #[test]
    fn each_run_gets_box_muller_on_its_own_stream() {
        for (width, lane) in [(1, 0), (LANES, 0), (LANES, 3), (LANES, 6)] {
            let mut generator = stream(1, "test", width + lane);
            let uniforms: Vec<f64> =
                (0..600).map(|_| (f64::from(generator.random::<u32>()) + 0.5) / 4294967296.0).collect();
            let of_run = |normal| drawn(width, normal, 600).into_iter().skip(lane).step_by(width).collect::<Vec<_>>();
            assert_eq!(of_run(false), uniforms);
            for (found, pair) in of_run(true).chunks(2).zip(uniforms.chunks(2)) {
                let (sine, cosine) = libm::sincos((pair[1] - 0.5) * std::f64::consts::TAU);
                let radius = (-2.0 * libm::log(pair[0])).sqrt();
                assert!((found[0] - radius * cosine).abs() < 1e-9 && (found[1] - radius * sine).abs() < 1e-9);
            }
        }
    }

    #[test]
    fn normals_have_the_right_moments_tails_and_no_correlation() {
        let x = drawn(LANES, true, 1 << 20);
        let count = x.len() as f64;
        let within_four_errors = |name: &str, sum: f64, mean: f64, variance: f64| {
            assert!((sum / count - mean).abs() < 4.0 * (variance / count).sqrt(), "{name}: {}", sum / count);
        };
        for (order, mean, variance) in
            [(1, 0.0, 1.0), (2, 1.0, 2.0), (3, 0.0, 15.0), (4, 3.0, 96.0), (6, 15.0, 10170.0)]
        {
            let sum = x.iter().map(|&x| std::iter::repeat_n(x, order).product::<f64>()).sum();
            within_four_errors("moment", sum, mean, variance);
        }
        for edge in [1.0, 2.0, 3.0, 4.0, 4.5] {
            let p = libm::erfc(edge / std::f64::consts::SQRT_2);
            within_four_errors("tail", x.iter().filter(|x| x.abs() > edge).count() as f64, p, p * (1.0 - p));
        }
        // Lags below 8 are across runs, lag 8 is within a Box-Muller pair, and the others are along time.
        for lag in [1, 2, 7, 8, 16, 24, 512] {
            let pairs = || x.iter().zip(&x[lag..]);
            within_four_errors("lag", pairs().map(|(a, b)| a * b).sum(), 0.0, 1.0);
            within_four_errors("squared lag", pairs().map(|(a, b)| (a * a - 1.0) * (b * b - 1.0)).sum(), 0.0, 4.0);
        }
    }
}
