//! What DTRAS needs when nodes do not know their noise: an estimate of it, and a reset. Both are difflab's own.
//!
//! On each sample, σ̂² += (min(e², 6σ̂²) − σ̂²) / max(20, 2M), from 10⁻³ times the first non-zero e². With
//! a = Σ c_ik ε_i² and b = Σ c_ik σ̂_i², α restarts from α⁺ when
//!
//! - a > 40b: one error is far too large to be noise;
//! - s > 20, where s ← max(0, s + min(e²/σ̂², 16) − 3) on each sample: several are somewhat too large;
//! - b is 3 times above or below the level r that it had when the node last restarted or first stopped sampling.
//!
//! The estimate follows the error, so it cannot tell that learning goes on once the error is near the noise. A node
//! therefore times how fast b falls, and after a restart keeps sampling for 5 times its quickest threefold fall.

use super::mixing::ALPHA_MAX;
use crate::{Real, Setup};

pub(super) const STATE: [f64; 5] = [0.0, 1.0, 0.0, 0.0, 0.0];
/// r.
const LEVEL: usize = 0;
/// 1 from a restart until the node first stops sampling.
const FRESH: usize = 1;
/// The instants since the last restart.
const AGE: usize = 2;
/// The fewest instants in which b has fallen threefold, or 0 if it never has.
const QUICKEST: usize = 3;
/// s.
const SURPRISE: usize = 4;

pub(super) struct NoiseEstimate {
    rate: f64,
    reset: bool,
}

/// Keeps a tiny held error from putting a node to sleep for much more than 4γ instants.
#[inline(always)]
pub(super) fn floored<R: Real>(error_power: R, noise: R) -> R {
    error_power.max(noise * 0.25)
}

impl NoiseEstimate {
    pub fn new(setup: &Setup, reset: bool) -> Self {
        Self { rate: 1.0 / (2 * setup.signals.taps).max(20) as f64, reset }
    }

    /// For each instant, and on top of that for each sample.
    pub fn multiplications(&self, neighbourhood: usize) -> [usize; 2] {
        if self.reset { [neighbourhood + 8, 3] } else { [neighbourhood + 4, 2] }
    }

    /// The estimate after a sample with this squared error.
    #[inline(always)]
    pub fn track<R: Real>(&self, state: &mut [R], noise: R, square: R) -> R {
        let unstarted = noise.eq(0.0);
        state[SURPRISE] =
            R::select(unstarted, state[SURPRISE], (state[SURPRISE] + (square / noise).min(16.0) - 3.0).max(0.0));
        R::select(unstarted, square * 1e-3, noise + (square.min(noise * 6.0) - noise) * self.rate).flush()
    }

    /// α after the reset has had its say. It stays at α⁺ while b = 0, where eq. (11) has no value.
    #[inline(always)]
    pub fn revise<R: Real>(&self, state: &mut [R], alpha: R, error_power: R, noise: R) -> R {
        if !self.reset {
            return R::select(noise.eq(0.0), ALPHA_MAX, alpha);
        }
        let (level, fresh, age, quickest) = (state[LEVEL], state[FRESH].gt(0.0), state[AGE] + 1.0, state[QUICKEST]);
        let (rose, fell) = (noise.gt(level * 3.0), level.gt(noise * 3.0));
        let restart = noise.eq(0.0) | error_power.gt(noise * 40.0) | state[SURPRISE].gt(20.0) | rose | fell;
        let alpha = R::select(restart, ALPHA_MAX, R::select(age.lt(quickest * 5.0), alpha.max(0.0), alpha));
        let settled = fresh & alpha.lt(0.0);

        state[LEVEL] = R::select(restart | settled, noise, level);
        state[FRESH] = R::select(restart | (fresh & !settled), 1.0, 0.0);
        state[AGE] = R::select(restart, 0.0, age);
        state[QUICKEST] = R::select(fresh & fell & (quickest.eq(0.0) | age.lt(quickest)), age, quickest);
        state[SURPRISE] = R::select(restart, 0.0, state[SURPRISE]);
        alpha
    }
}
