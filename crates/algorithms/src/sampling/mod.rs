//! Sampling rules: at which instants a node measures and adapts, ζ_k(n) in eq. (3a).

mod adaptive_sampling;
mod alpha;
mod always;
pub(crate) mod design;
mod dtras;
mod heading;
mod noise_estimate;
mod random;

pub use adaptive_sampling::As;
pub use always::Always;
pub use design::{Greedy, LeastSum};
pub use dtras::Dtras;
pub use random::Random;

use crate::{Node, Real, Rule};

/// How the share of sampled nodes behaves.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Rate {
    /// It does not change with time, so there is no switch to look for.
    Constant,
    /// It may change.
    Varies,
    /// It starts at 1, and falls in time if the mean squared error is below this. Until then there is no steady state.
    FallsBelow(f64),
}

/// A rule for `sampling:`. At each instant the engine calls `sample` for all nodes, and then, if the rule has state,
/// `measure` and `update`. Mark those three `#[inline(always)]`, or they are compiled without the CPU's wide registers.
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

    /// How the share of sampled nodes behaves, which the summary uses.
    fn rate(&self) -> Rate {
        Rate::Varies
    }
}
