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

use super::alpha::ALPHA_MAX;
use crate::{Real, Setup, named_state};

named_state! {
    struct State {
        /// r.
        level,
        /// 1 from a restart until the node first stops sampling.
        fresh,
        /// The instants since the last restart.
        age,
        /// The fewest instants in which b has fallen threefold, or 0 if it never has.
        quickest,
        /// s.
        surprise,
    }
}

pub(super) fn first_state() -> Vec<f64> {
    State { level: 0.0, fresh: 1.0, age: 0.0, quickest: 0.0, surprise: 0.0 }.to_vec()
}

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

    /// For each instant.
    pub fn multiplications(&self, neighbourhood: usize) -> usize {
        neighbourhood + if self.reset { 8 } else { 4 }
    }

    #[inline(always)]
    pub fn multiplications_per_sample(&self) -> usize {
        if self.reset { 3 } else { 2 }
    }

    /// The estimate after a sample with this squared error.
    #[inline(always)]
    pub fn track<R: Real>(&self, state: &mut [R], noise: R, square: R) -> R {
        let (state, unstarted) = (State::of(state), noise.eq(0.0));
        *state.surprise =
            R::select(unstarted, *state.surprise, (*state.surprise + (square / noise).min(16.0) - 3.0).max(0.0));
        R::select(unstarted, square * 1e-3, noise + (square.min(noise * 6.0) - noise) * self.rate).flush()
    }

    /// α after the reset has had its say. It stays at α⁺ while b = 0, where eq. (11) has no value.
    #[inline(always)]
    pub fn revise<R: Real>(&self, state: &mut [R], alpha: R, error_power: R, noise: R) -> R {
        if !self.reset {
            return R::select(noise.eq(0.0), ALPHA_MAX, alpha);
        }
        let state = State::of(state);
        let (level, fresh, age, quickest) = (*state.level, state.fresh.gt(0.0), *state.age + 1.0, *state.quickest);
        let (rose, fell) = (noise.gt(level * 3.0), level.gt(noise * 3.0));
        let restart = noise.eq(0.0) | error_power.gt(noise * 40.0) | state.surprise.gt(20.0) | rose | fell;
        let alpha = R::select(restart, ALPHA_MAX, R::select(age.lt(quickest * 5.0), alpha.max(0.0), alpha));
        let settled = fresh & alpha.lt(0.0);

        *state.level = R::select(restart | settled, noise, level);
        *state.fresh = R::select(restart | (fresh & !settled), 1.0, 0.0);
        *state.age = R::select(restart, 0.0, age);
        *state.quickest = R::select(fresh & fell & (quickest.eq(0.0) | age.lt(quickest)), age, quickest);
        *state.surprise = R::select(restart, 0.0, *state.surprise);
        alpha
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::one_step::{self, assert_close};
    use crate::sampling::Dtras;

    #[test]
    fn one_step() {
        // From σ̂² = 1 and e² = 9: σ̂² += (6 − 1) / 20, and s = 9 − 3. A heard error of 50 is over 40 times the heard
        // noise, so α restarts from α⁺, with r = 1 and s cleared.
        let rule: Dtras = one_step::rule(json!({"gamma": 3, "delta_n": 1000, "noise": "estimated"}));
        let before = [0.0, 1.0, 0.5, 2.0, 0.0, 7.0, 0.0, 0.0];
        assert_close(&one_step::sample(&rule, &before, 3.0, &[3.0, 1.0]).1, &[9.0, 1.25, 0.5, 2.0, 0.0, 8.0, 0.0, 6.0]);
        assert_close(
            &one_step::sample(&rule, &before, 3.0, &[50.0, 1.0]).1,
            &[9.0, 1.25, 4.0, 1.0, 1.0, 0.0, 0.0, 0.0],
        );
    }
}
