//! Combination rules: the weights c_ik of eq. (3b), which node k gives the estimates of its neighbourhood.

mod adaptive_weights;
mod fixed;

pub use adaptive_weights::Adaptive;
pub use fixed::{
    Balanced, Hastings, Matrix, Metropolis, NoCooperation, RelativeDegree, RelativeVariance, Uniform, WithinClusters,
};

use difflab_topology::Weights;

use crate::{Node, Real, Rule};

/// A rule for `combine:` and `share:` whose weights are set once. The models can use these too.
///
/// ```
/// use difflab_algorithms::{Error, FixedWeights, NoParameters, Registry, Rule, Setup, Weights};
///
/// /// Half to the node itself, and half shared equally over its neighbourhood.
/// struct Lazy(Weights);
///
/// impl Rule for Lazy {
///     type Parameters = NoParameters;
///
///     fn new(_: NoParameters, setup: &Setup) -> Result<Self, Error> {
///         let (graph, mut entries) = (&setup.network.graph, Vec::new());
///         for k in 0..graph.nodes() {
///             let share = 0.5 / graph.neighbourhood(k).len() as f64;
///             for i in graph.neighbourhood(k).iter().map(|&i| i as usize) {
///                 entries.push((i, k, if i == k { 0.5 + share } else { share }));
///             }
///         }
///         Weights::from_entries(setup.network, &entries).map(Self).map_err(|error| Error::new("", error))
///     }
/// }
///
/// impl FixedWeights for Lazy {
///     fn weights(self) -> Weights {
///         self.0
///     }
/// }
///
/// let registry = Registry::default().fixed_weights::<Lazy>("lazy");
/// assert!(registry.names(difflab_algorithms::Kind::Combine).contains(&"lazy"));
/// ```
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
pub struct Link<'a, R: Real> {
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
    /// Whether node i adapted at this instant, so that ψ_i(n) differs from w_i(n − 1).
    pub adapted: R::Mask,
}

impl<R: Real> Link<'_, R> {
    /// ‖ψ_i(n) − `other`‖².
    #[inline(always)]
    pub fn squared_distance(&self, other: &[R]) -> R {
        R::squared_distance(self.heard, other)
    }
}
