//! What DTRAS needs when nodes do not know their noise: an estimate of it, and a reset. Both are difflab's own.
//!
//! On each sample, σ̂² += (min(e², 6σ̂²) − σ̂²) / max(20, 2M), from 10⁻³ times the first non-zero e². With
//! a = Σ c_ik ε_i² and b = Σ c_ik σ̂_i², α restarts from α⁺ when a > 40b, or when b has moved by a factor of 3 from the
//! level r that it had when the node last restarted or first stopped sampling.

use crate::{Real, Setup};

/// The level r, and 1 from a restart until the node first stops sampling.
pub(super) const STATE: [f64; 2] = [0.0, 1.0];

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

    pub fn multiplications(&self, neighbourhood: usize) -> usize {
        neighbourhood + if self.reset { 7 } else { 4 }
    }

    #[inline(always)]
    pub fn track<R: Real>(&self, noise: R, square: R) -> R {
        R::select(noise.eq(0.0), square * 1e-3, noise + (square.min(noise * 6.0) - noise) * self.rate).flush()
    }

    /// Whether α restarts. It always does while b = 0, where eq. (11) has no value.
    #[inline(always)]
    pub fn restarts<R: Real>(&self, state: &mut [R], alpha: R, error_power: R, noise: R) -> R::Mask {
        if !self.reset {
            return noise.eq(0.0);
        }
        let (level, fresh) = (state[0], state[1].gt(0.0));
        let restart = noise.eq(0.0) | error_power.gt(noise * 40.0) | noise.gt(level * 3.0) | level.gt(noise * 3.0);
        let settled = fresh & alpha.lt(0.0);
        state[0] = R::select(restart | settled, noise, level);
        state[1] = R::select(restart | (fresh & !settled), 1.0, 0.0);
        restart
    }
}
