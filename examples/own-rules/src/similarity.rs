//! A combination rule. A node trusts the neighbours whose estimates are near its own: c_ik ∝ exp(−s_ik / width²),
//! where s_ik is a running mean of ‖ψ_i − ψ_k‖².

use difflab_algorithms::{Bounds, Combine, Error, Link, Node, Real, Rule, Setup};

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// The distance at which trust has fallen to 1/e.
    width: f64,
}

pub struct Similarity {
    exponent: f64,
    taps: usize,
}

impl Rule for Similarity {
    type Parameters = Parameters;

    fn new(parameters: Parameters, setup: &Setup) -> Result<Self, Error> {
        let width = Bounds::POSITIVE.check("width", parameters.width)?;
        Ok(Self { exponent: -1.0 / (width * width), taps: setup.signals.taps })
    }

    fn multiplications(&self, neighbourhood: usize) -> usize {
        neighbourhood * (self.taps + 5)
    }
}

impl Combine for Similarity {
    /// s_ik.
    fn link_state(&self) -> Vec<f64> {
        vec![0.0]
    }

    #[inline(always)]
    fn hear<R: Real>(&self, link: &Link<R>, state: &mut [R]) {
        let distance = &mut state[0];
        *distance = *distance * 0.9 + link.squared_distance(link.own) * 0.1;
    }

    #[inline(always)]
    fn weigh<R: Real>(&self, _node: &mut Node<R>, distances: &[R], scores: &mut [R]) {
        for member in 0..scores.len() {
            scores[member] = (distances[member] * self.exponent).exp();
        }
    }
}
