//! Adaptive weights: s_ik ← (1 − ν) s_ik + ν ‖ψ_i − w_k(n − 1)‖², and c_ik ∝ 1 / s_ik.
//!
//! s starts at 0, and members whose s is still 0 share the weight equally.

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

impl Rule for Adaptive {
    type Parameters = Parameters;

    fn new(parameters: Parameters, setup: &Setup) -> Result<Self, Error> {
        Ok(Self { rate: Bounds::FRACTION.check("nu", parameters.nu)?, taps: setup.signals.taps })
    }

    fn multiplications(&self, neighbourhood: usize) -> usize {
        neighbourhood * (self.taps + 4)
    }
}

impl Combine for Adaptive {
    fn link_state(&self) -> Vec<f64> {
        vec![0.0]
    }

    #[inline(always)]
    fn hear<R: Real>(&self, link: &Link<R>, state: &mut [R]) {
        state[0] = (state[0] * (1.0 - self.rate) + link.squared_distance(link.previous) * self.rate).flush();
    }

    #[inline(always)]
    fn weigh<R: Real>(&self, _: &mut Node<R>, distances: &[R], scores: &mut [R]) {
        // Scores relative to the nearest member cannot overflow, and settle the case of s = 0 too.
        let mut nearest = distances[0];
        for &distance in distances {
            nearest = nearest.min(distance);
        }
        for (score, &distance) in scores.iter_mut().zip(distances) {
            *score = R::select(distance.eq(nearest), 1.0, nearest / distance);
        }
    }
}
