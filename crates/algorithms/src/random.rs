//! Random streams, each a fresh ChaCha8 keyed by seed, purpose and batch.

use std::f64::consts::FRAC_PI_2;

use fearless_simd::Simd;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sha2::{Digest, Sha256};

use crate::lanes::{LANES, Lanes};
use crate::real::{Real, inverse_factorials, polynomial};

/// The generator for one purpose, such as "network" or "noise". Draws for one purpose never move those for another.
pub fn stream(seed: u64, purpose: &str, batch: usize) -> ChaCha8Rng {
    let key = Sha256::new().chain_update(seed.to_le_bytes()).chain_update((batch as u64).to_le_bytes());
    ChaCha8Rng::from_seed(key.chain_update(purpose).finalize().into())
}

const BUFFER: usize = 64;

/// Uniform numbers, one for each run of a batch at a time.
pub(crate) struct Uniforms {
    generator: ChaCha8Rng,
    words: [[u32; LANES]; BUFFER],
    used: usize,
}

impl Uniforms {
    pub fn new(seed: u64, purpose: &str, batch: usize) -> Self {
        Self { generator: stream(seed, purpose, batch), words: [[0; LANES]; BUFFER], used: BUFFER }
    }

    #[inline(always)]
    pub fn next<R: Real>(&mut self, model: R) -> R {
        if self.used >= BUFFER {
            self.refill();
        }
        self.used += 1;
        model.unit_interval(&self.words[(self.used - 1) % BUFFER])
    }

    #[cold]
    fn refill(&mut self) {
        self.generator.fill(self.words.as_flattened_mut());
        self.used = 0;
    }
}

/// Standard normal numbers by the Box-Muller transform. With 32-bit uniforms they reach 6.76 deviations.
pub(crate) struct Normals<S: Simd> {
    simd: S,
    uniforms: Uniforms,
    spare: Option<Lanes<S>>,
}

impl<S: Simd> Normals<S> {
    pub fn new(simd: S, seed: u64, purpose: &str, batch: usize) -> Self {
        Self { simd, uniforms: Uniforms::new(seed, purpose, batch), spare: None }
    }

    /// The numbers do not depend on how the calls divide them up.
    pub fn fill(&mut self, mut out: &mut [Lanes<S>]) {
        if let Some(spare) = self.spare.take_if(|_| !out.is_empty()) {
            out[0] = spare;
            out = &mut out[1..];
        }
        let (pairs, rest) = out.as_chunks_mut();
        self.fill_pairs(pairs);
        if let [last] = rest {
            let mut pair = [[*last; 2]];
            self.fill_pairs(&mut pair);
            (*last, self.spare) = (pair[0][0], Some(pair[0][1]));
        }
    }

    fn fill_pairs(&mut self, pairs: &mut [[Lanes<S>; 2]]) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                let zero = Lanes::splat(self.simd, 0.0);
                // Short loops let the CPU overlap many pairs, whose operations form long chains.
                for pairs in pairs.chunks_mut(BUFFER / 2) {
                    for pair in pairs.iter_mut() {
                        *pair = [self.uniforms.next(zero), self.uniforms.next(zero)];
                    }
                    // The series are cut near 10⁻¹¹, below the spacing of the uniforms.
                    for [radius, _] in pairs.iter_mut() {
                        *radius = (radius.ln_of_positive::<7>() * -2.0).sqrt();
                    }
                    for pair in pairs.iter_mut() {
                        let quarter = (pair[1] - 0.5) * FRAC_PI_2;
                        let square = -(quarter * quarter);
                        let mut cosine = polynomial(square, &const { inverse_factorials::<7>(0, 2) });
                        let mut sine = quarter * polynomial(square, &const { inverse_factorials::<6>(1, 2) });
                        for _doubling in 0..2 {
                            (cosine, sine) = (cosine * cosine - sine * sine, (cosine + cosine) * sine);
                        }
                        *pair = [pair[0] * cosine, pair[0] * sine];
                    }
                }
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    fn draw(vectors: usize, chunk: usize) -> Vec<f64> {
        dispatch!(Level::new(), simd => {
            let mut out = vec![Lanes::splat(simd, 0.0); vectors];
            let mut normals = Normals::new(simd, 1, "test", 0);
            out.chunks_mut(chunk).for_each(|chunk| normals.fill(chunk));
            out.into_iter().flat_map(Lanes::to_array).collect()
        })
    }

    #[test]
    fn normals_are_box_muller_on_the_stream_however_they_are_chunked() {
        let mut generator = stream(1, "test", 0);
        let uniforms: Vec<f64> =
            (0..1600).map(|_| (f64::from(generator.random::<u32>()) + 0.5) / 4294967296.0).collect();
        for (index, found) in draw(200, 200).into_iter().enumerate() {
            let first = index / 16 * 16 + index % 8;
            let (sine, cosine) = libm::sincos((uniforms[first + 8] - 0.5) * std::f64::consts::TAU);
            let expected = (-2.0 * libm::log(uniforms[first])).sqrt() * if index % 16 < 8 { cosine } else { sine };
            assert!((found - expected).abs() < 1e-9, "{found} against {expected}");
        }
        assert_eq!(draw(200, 200), draw(200, 7));
    }

    #[test]
    fn normals_have_the_right_moments_tails_and_no_correlation() {
        let x = draw(1 << 20, 1000);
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
