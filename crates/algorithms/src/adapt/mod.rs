//! Adapt rules: how a node moves its estimate w towards a sample (u, d), giving ψ. The others are formulas,
//! in the [catalogue](crate::catalogue).

mod affine_projection;
mod graph_rls;
mod lms;
mod nlms;
mod rls;
mod set_membership;
mod symmetric;

pub use affine_projection::AffineProjection;
pub use graph_rls::GraphRls;
pub use lms::Lms;
pub use nlms::Nlms;
pub use rls::Rls;
pub use set_membership::SetMembership;

use crate::{Node, NodeValues, Real, Rule};

/// A rule for `adapt:`.
///
/// The engine undoes whatever the rule does at a node that is not sampled, to its state too. With `share:` it applies
/// the rule to each neighbour's sample from the same estimate and takes the weighted mean; only the node's own sample
/// then changes the state.
pub trait Adapt: Rule {
    /// Whether shared samples are instead applied one after another, each to the result of the last. Such a rule must
    /// use [`Sample::weight`] itself.
    const SEQUENTIAL: bool = false;

    /// Whether under `centralized` one filter takes all nodes' samples in that way, in place of a mean of corrections.
    const ONE_AT_CENTRE: bool = false;

    /// Whether a sample whose `error` and `weight` are 0, and which is not the `first`, changes neither the estimate nor the
    /// state. The engine then gives that to the runs in which a node is not sampled, which is quicker than undoing a step.
    const IGNORES_BLANKS: bool = false;

    /// Whether the rule does nothing with the estimate but [`Sample::step`], and steps nothing else. The engine then hands it
    /// one number in place of the M taps, takes the gain from that, and moves the estimate itself. That is much quicker
    /// with `share:`.
    const ONLY_STEPS: bool = false;

    /// Turns the estimate w into ψ. Mark it `#[inline(always)]`, or it is compiled without the CPU's wide registers.
    fn adapt<R: Real>(&self, node: &mut Node<R>, sample: &Sample<R>, estimate: &mut [R]);

    /// The step size μ, if the rule has one that does not depend on the data.
    fn step_size(&self) -> Option<&NodeValues> {
        None
    }

    /// The step size that `record` reports for a node after its update.
    fn current_step_size<R: Real>(&self, node: &Node<R>) -> Option<R> {
        self.step_size().map(|step_size| node.value(step_size))
    }
}

/// One sample, as an adapt rule sees it.
#[non_exhaustive]
pub struct Sample<'a, R: Real> {
    /// The node that took it, counted from 0.
    pub node: usize,
    /// The regressor u, newest value first.
    pub regressor: &'a [R],
    /// The desired value d.
    pub desired: R,
    /// The error e = d − uᵀw, eq. (4).
    pub error: R,
    /// The sample's weight under `share:`, and otherwise 1.
    pub weight: R,
    /// Whether this is the first sample that the node uses at this instant.
    pub first: R::Mask,
    /// What a step adds a multiple of: u, or the number 1 where the engine wants only the gain.
    pub(crate) direction: &'a [R],
}

impl<R: Real> Sample<'_, R> {
    /// Adds `gain` × u to `estimate`.
    #[inline(always)]
    pub fn step(&self, estimate: &mut [R], gain: R) {
        R::add_scaled(estimate, gain, self.direction);
    }
}
