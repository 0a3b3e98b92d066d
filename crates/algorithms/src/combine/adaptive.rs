//! Adaptive weights: s_ik ← (1 − ν) s_ik + ν ‖ψ_i − w_k(n − 1)‖² whenever node i has adapted, and c_ik ∝ 1 / s_ik.
//!
//! A node that has not adapted has ψ = w, which says nothing of how reliable its steps are. Counting that distance too
//! would shrink its own s_kk to 0, so that it stopped listening and then threw away its next step. s starts at 0, and a
//! member whose s is still 0 counts with the mean of the others.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Bounds, Combine, Error, Link, Node, Real, Rule, Setup};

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

/// s_ik, and the instant at which it last moved.
const DISTANCE: usize = 0;
const MOVED_AT: usize = 1;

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
        vec![0.0; 2]
    }

    #[inline(always)]
    fn hear<R: Real>(&self, link: &Link<R>, state: &mut [R]) {
        let averaged = state[DISTANCE] * (1.0 - self.rate) + link.squared_distance(link.previous) * self.rate;
        state[DISTANCE] = R::select(link.adapted, averaged.flush(), state[DISTANCE]);
        state[MOVED_AT] = R::select(link.adapted, link.time as f64, state[MOVED_AT]);
    }

    #[inline(always)]
    fn weigh<R: Real>(&self, node: &mut Node<R>, links: &[R], scores: &mut [R]) {
        let [mut sum, mut known, mut moved] = [node.constant(0.0); 3];
        let mut nearest = node.constant(f64::INFINITY);
        for link in links.chunks_exact(2) {
            let is_known = link[DISTANCE].gt(0.0);
            sum += link[DISTANCE];
            known += R::select(is_known, 1.0, 0.0);
            moved += R::select(link[MOVED_AT].eq(node.time as f64), 1.0, 0.0);
            nearest = R::select(is_known, nearest.min(link[DISTANCE]), nearest);
        }
        node.spend(moved * (self.taps + 2) as f64);
        let mean = sum / known;
        for (score, link) in scores.iter_mut().zip(links.chunks_exact(2)) {
            // Scores relative to the nearest member cannot overflow.
            let distance = R::select(link[DISTANCE].gt(0.0), link[DISTANCE], mean);
            *score = R::select(known.eq(0.0), 1.0, nearest / distance);
        }
    }
}
