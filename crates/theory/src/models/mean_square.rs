//! Random sampling, assumption A6: ζ_k(n) is 1 with probability p_k(n), whatever else happens.
//!
//! ```text
//! β(n) = Φ(n) β(n − 1) + μ² p(n) M σ_u² σ      (33)
//! ```
//!
//! The probabilities are given, so this model is the recursion itself.

use crate::Schedule;
use crate::recursion::Sampling;

impl Sampling for &Schedule {
    fn update(&mut self, n: usize, _: &[f64], probability: &mut [f64]) -> bool {
        self.starting_at(n).map(|stage| probability.copy_from_slice(stage)).is_some()
    }
}
