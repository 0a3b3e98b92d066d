//! Combination rules: the weights c_ik of eq. (3b), which node k gives the estimates of its neighbourhood.

mod adaptive;
mod fixed;

pub use adaptive::Adaptive;
pub use fixed::{Hastings, Matrix, Metropolis, NoCooperation, RelativeDegree, RelativeVariance, Uniform};

use difflab_topology::Weights;

use crate::{Node, Real, Rule};

/// A rule for `combine:` and `share:` whose weights are set once. The models can use these too.
pub trait FixedWeights: Rule {
    /// The weights, on the graph of the [`Setup`](crate::Setup).
    fn weights(self) -> Weights;
}

/// A rule for `combine:` whose weights follow the data. At each instant a node hears each member of its neighbourhood,
/// itself first, and then weighs them. Mark both methods `#[inline(always)]`, or they are compiled without the CPU's
/// wide registers.
pub trait Combine: Rule {
    /// The starting values of the numbers that a node keeps for each member of its neighbourhood.
    fn link_state(&self) -> Vec<f64>;

    /// Takes note of a member's estimate in the link's `state`. The engine undoes this on a link that is down.
    fn hear<R: Real>(&self, link: &Link<R>, state: &mut [R]);

    /// Gives each member a score of at least 0, from their states, which lie one after another in `links`. The engine
    /// scales the scores to sum to 1. If all are 0, the node keeps its own estimate.
    fn weigh<R: Real>(&self, node: &mut Node<R>, links: &[R], scores: &mut [R]);
}

/// What node k has at hand when it hears node i.
#[non_exhaustive]
pub struct Link<'a, R> {
    /// The node i that is heard, counted from 0.
    pub from: usize,
    /// The node k that hears.
    pub to: usize,
    /// The instant n, counted from 1.
    pub time: usize,
    /// ψ_i(n).
    pub heard: &'a [R],
    /// ψ_k(n).
    pub own: &'a [R],
    /// w_k(n − 1).
    pub previous: &'a [R],
}

impl<R: Real> Link<'_, R> {
    /// ‖ψ_i(n) − `other`‖².
    #[inline(always)]
    pub fn squared_distance(&self, other: &[R]) -> R {
        crate::real::squared_distance(self.heard, other)
    }
}
