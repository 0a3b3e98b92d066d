//! Random sampling, assumption A6: ζ_k(n) is 1 with probability p_k(n), whatever else happens.
//!
//! ```text
//! β(n) = Φ(n) β(n − 1) + μ² p(n) M σ_u² σ      (33)
//! ```
//!
//! The probabilities are given, so this model is the recursion itself.

use crate::Schedule;
use crate::recursion::{Rates, Sampling};

impl Sampling for &Schedule {
    fn rates(&self, n: usize) -> Rates<'_> {
        Rates { probability: self.at(n), healed: &[] }
    }
}
