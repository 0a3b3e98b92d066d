//! What DTRAS needs when nodes do not know their noise: an estimate of it, and a reset. Both are difflab's own.
//!
//! On each sample, σ̂² += (min(e², 6σ̂²) − σ̂²) / max(20, 2M), from 10⁻³ times the first non-zero e². With
//! a = Σ c_ik ε_i² and b = Σ c_ik σ̂_i², α restarts from α⁺ when
//!
//! - a > 40b: one error is far too large to be noise;
//! - s > 20, where s ← max(0, s + min(e²/σ̂², 16) − 3) on each sample: several are somewhat too large;
//! - b is 3 times above or below the level r that it had when the node last restarted or first stopped sampling.
//!
//! The estimate follows the error, so it cannot tell that learning goes on once the error is near the noise. So after a restart
//! a node keeps sampling for as long as its estimate keeps its [heading](super::heading).

use super::alpha::ALPHA_MAX;
use super::heading;
use crate::{Node, Real, Setup, named_state};

named_state! {
    /// The heading's state follows these.
    struct State {
        /// r.
        level,
        /// 1 from a restart until the node first stops sampling.
        fresh,
        /// s.
        surprise,
    }
}

pub(super) struct NoiseEstimate {
    rate: f64,
    reset: bool,
    taps: usize,
}

/// Keeps a tiny held error from putting a node to sleep for much more than 4γ instants.
#[inline(always)]
pub(super) fn floored<R: Real>(error_power: R, noise: R) -> R {
    error_power.max(noise * 0.25)
}

impl NoiseEstimate {
    pub fn new(setup: &Setup, reset: bool) -> Self {
        Self { rate: 1.0 / (2 * setup.signals.taps).max(20) as f64, reset, taps: setup.signals.taps }
    }

    pub fn first_state(&self) -> Vec<f64> {
        let own = State { level: 0.0, fresh: 1.0, surprise: 0.0 }.to_vec();
        [own, if self.reset { heading::first_state(self.taps) } else { Vec::new() }].concat()
    }

    /// For each instant.
    pub fn multiplications(&self, neighbourhood: usize) -> usize {
        neighbourhood + if self.reset { 7 } else { 4 }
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
    pub fn revise<R: Real>(&self, node: &mut Node<R>, state: &mut [R], alpha: R, error_power: R, noise: R) -> R {
        if !self.reset {
            return R::select(noise.eq(0.0), ALPHA_MAX, alpha);
        }
        let (own, rest) = state.split_at_mut(State::LENGTH);
        let state = State::of(own);
        let (level, fresh) = (*state.level, state.fresh.gt(0.0));
        let has_moved = noise.gt(level * 3.0) | level.gt(noise * 3.0);
        let restart = noise.eq(0.0) | error_power.gt(noise * 40.0) | state.surprise.gt(20.0) | has_moved;
        let (is_learning, cost) = heading::follow(node, rest, fresh, restart);
        node.spend(cost);
        let alpha = R::select(restart, ALPHA_MAX, R::select(fresh & is_learning, alpha.max(0.0), alpha));
        let settled = fresh & alpha.lt(0.0);

        *state.level = R::select(restart | settled, noise, level);
        *state.fresh = R::select(restart | (fresh & !settled), 1.0, 0.0);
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
        let before = [&[0.0, 1.0, 0.5, 2.0, 0.0, 0.0][..], &[0.0; 8]].concat();
        let after = |heard: f64| one_step::sample(&rule, &before, 3.0, &[heard, 1.0]).1;
        assert_close(&after(3.0)[..6], &[9.0, 1.25, 0.5, 2.0, 0.0, 6.0]);
        assert_close(&after(50.0)[..7], &[9.0, 1.25, 4.0, 1.0, 1.0, 0.0, 1.0]);
    }
}
