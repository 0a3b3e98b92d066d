//! Adaptive weights: s_ik ← (1 − ν) s_ik + ν ‖ψ_i − w_k(n − 1)‖² whenever node i has adapted, and c_ik ∝ 1 / s_ik.
//!
//! A node that has not adapted has ψ = w, which says nothing of how reliable its steps are. Counting that distance too
//! would shrink its own s_kk to 0, so that it stopped listening and then threw away its next step. s starts at 0, and a
//! member whose s is still 0 counts with the mean of the others.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Bounds, Combine, Error, Link, Node, Real, Rule, Setup, named_state};

/// Weights that learn which neighbours are reliable.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// The rate ν at which the distances are averaged.
    nu: f64,
}

/// Weights that learn which neighbours are reliable.
pub struct Adaptive {
    rate: f64,
    taps: usize,
}

named_state! {
    struct LinkState {
        /// s_ik.
        distance,
        /// The instant at which it last moved.
        moved_at,
    }
}

impl Rule for Adaptive {
    type Parameters = Parameters;

    fn new(parameters: Parameters, setup: &Setup) -> Result<Self, Error> {
        Ok(Self { rate: Bounds::FRACTION.check("nu", parameters.nu)?, taps: setup.signals.taps })
    }

    fn multiplications(&self, neighbourhood: usize) -> usize {
        2 * neighbourhood
    }
}

impl Combine for Adaptive {
    fn link_state(&self) -> Vec<f64> {
        LinkState { distance: 0.0, moved_at: 0.0 }.to_vec()
    }

    #[inline(always)]
    fn hear<R: Real>(&self, link: &Link<R>, state: &mut [R]) {
        let state = LinkState::of(state);
        let averaged = *state.distance * (1.0 - self.rate) + link.squared_distance(link.previous) * self.rate;
        *state.distance = R::select(link.adapted, averaged.flush(), *state.distance);
        *state.moved_at = R::select(link.adapted, link.time as f64, *state.moved_at);
    }

    #[inline(always)]
    fn weigh<R: Real>(&self, node: &mut Node<R>, links: &[R], scores: &mut [R]) {
        let [mut sum, mut known, mut moved] = [node.constant(0.0); 3];
        let mut nearest = node.constant(f64::INFINITY);
        for link in links.chunks_exact(LinkState::LENGTH) {
            let link = LinkState::read(link);
            let is_known = link.distance.gt(0.0) & link.distance.lt(f64::INFINITY);
            sum += R::select(is_known, link.distance, 0.0);
            known += R::select(is_known, 1.0, 0.0);
            moved += R::select(link.moved_at.eq(node.time as f64), 1.0, 0.0);
            nearest = R::select(is_known, nearest.min(link.distance), nearest);
        }
        node.spend(moved * (self.taps + 2) as f64);
        let mean = sum / known;
        for (score, link) in scores.iter_mut().zip(links.chunks_exact(LinkState::LENGTH)) {
            let link = LinkState::read(link);
            // Scores relative to the nearest member cannot overflow.
            let distance = R::select(link.distance.gt(0.0), link.distance, mean);
            let usual = R::select(known.eq(0.0), 1.0, nearest / distance);
            // A member that has sent something that is not finite is not heard again.
            *score = R::select(link.distance.lt(f64::INFINITY), usual, 0.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::one_step::{self, assert_close};

    #[test]
    fn one_step() {
        // With ν = ½, s is ½ and 2 for the two that have adapted. The third counts with their mean, 1.25.
        let rule: Adaptive = one_step::rule(json!({"nu": 0.5}));
        let members = [([1.0, 0.0], true), ([0.0, 2.0], true), ([9.0, 9.0], false)];
        assert_close(&one_step::scores(&rule, &members), &[1.0, 0.25, 0.4]);
    }
}
