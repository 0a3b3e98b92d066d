//! Sampling rules: at which instants a node measures and adapts, ζ_k(n) in eq. (3a).

mod adaptive;
mod always;
mod dtras;
mod mixing;
mod noise_estimate;
mod random;
mod round_robin;

pub use adaptive::As;
pub use always::Always;
pub use dtras::Dtras;
pub use random::Random;
pub use round_robin::RoundRobin;

use crate::{Node, Real, Rule};

/// A rule for `sampling:`. At each instant the engine calls the three methods in order, each for all nodes.
/// Mark them `#[inline(always)]`, or they are compiled without the CPU's wide registers.
pub trait Sampling: Rule {
    /// How many numbers at the start of a node's state its neighbours get to hear. At most 4.
    const SHARED: usize = 0;

    /// Whether the node is sampled now.
    fn sample<R: Real>(&self, node: &mut Node<R>) -> R::Mask;

    /// Takes note of the error e_k(n). The engine undoes this at a node that was not sampled.
    #[inline(always)]
    fn measure<R: Real>(&self, _node: &mut Node<R>, _error: R) {}

    /// Prepares the next decision. `heard[j]` is Σ_i c_ik `state[j]` of node i, as `measure` left them.
    #[inline(always)]
    fn update<R: Real>(&self, _node: &mut Node<R>, _sampled: R::Mask, _heard: &[R]) {}
}
