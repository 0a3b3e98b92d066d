//! The error, eq. (4), and an adapt rule's update, eq. (3a), at all nodes.

mod gains;
mod link_gains;
mod own;
mod shared;

use std::{any::Any, sync::Arc};

use super::buffers::{Activity, InnerProducts};
use super::context::{Context, Instant};
use super::erased::erase;
use super::exchange::Exchange;
use super::links::Links;
use super::memory::Memory;
use crate::rows::Rows;
use crate::rule::cost;
use crate::simd::{Bits, Pack, keep_only, with_pack};
use crate::{Adapt, Node, NodeValues, Sample, dot};
use gains::Gains;
use link_gains::LinkGains;

/// Eq. (4), at every node, sampled or not: e = d − uᵀx, from the inner products of x.
#[inline(always)]
pub(crate) fn take_errors<L: Pack>(now: &Instant<L>, products: &[InnerProducts<L>], errors: &mut [L]) {
    let given = now.desired.chunks_exact(L::SPAN).zip(products.chunks_exact(L::SPAN));
    for (errors, (desired, products)) in errors.chunks_exact_mut(L::SPAN).zip(given) {
        L::store(
            L::load(desired)
                - L::collect_each(
                    #[inline(always)]
                    |j| products[j].response,
                ),
            errors,
        );
    }
    for k in errors.len() - errors.len() % L::SPAN..errors.len() {
        errors[k] = now.desired[k] - L::collect(products[k].response);
    }
}

/// Gives a node the estimate of the one before it, and returns its error with that.
#[inline(always)]
pub(crate) fn take_turn<L: Pack>(estimates: &mut Rows<L>, node: usize, regressor: &[L], desired: L) -> L {
    let (stride, all) = (estimates.stride, estimates.all_mut());
    let before = if node == 0 { all.len() } else { node * stride } - stride;
    all.copy_within(before..before + stride, node * stride);
    desired - dot(regressor, &estimates[node])
}

/// An [`Adapt`] rule with its type erased.
pub(crate) trait AnyAdapt: Any + Send + Sync {
    /// A `Box<dyn AdaptStage<L>>`.
    fn stage(self: Arc<Self>, links: &Links, context: Context) -> Box<dyn Any>;
    fn step_size(&self) -> Option<&NodeValues>;
    fn state_width(&self) -> usize;
    fn state_names(&self) -> &[&str];
    fn is_one_at_centre(&self) -> bool;
}

pub(crate) trait AdaptStage<L: Pack> {
    /// Adapts the `estimates` in place where a node is sampled. The errors must be theirs.
    fn run(&mut self, now: &Instant<L>, exchange: &Exchange<L>, estimates: &mut Rows<L>, activity: &mut Activity<L>);
    /// Sampled nodes send their samples to a centre, whose one filter takes them in turn. All nodes get its estimate.
    fn pool(&mut self, now: &Instant<L>, estimates: &mut Rows<L>, activity: &mut Activity<L>);
    /// One estimate visits the nodes in order. Each keeps it as it passes it on.
    fn relay(&mut self, now: &Instant<L>, estimates: &mut Rows<L>, activity: &mut Activity<L>);
    fn step_size(&mut self, node: usize, time: usize) -> Option<L>;
    /// The rule's state at all nodes.
    fn state(&self) -> &[L];
    fn state_mut(&mut self) -> &mut [L];
}

impl<A: Adapt> AnyAdapt for A {
    fn stage(self: Arc<Self>, links: &Links, context: Context) -> Box<dyn Any> {
        with_pack!(context.instructions, context.width, zero => erase(Adapting::boxed(zero, self, links, context)))
    }

    fn step_size(&self) -> Option<&NodeValues> {
        Adapt::step_size(self)
    }

    fn state_width(&self) -> usize {
        self.state(0).len()
    }

    fn state_names(&self) -> &[&str] {
        A::STATE_NAMES
    }

    fn is_one_at_centre(&self) -> bool {
        A::ONE_AT_CENTRE
    }
}

struct Adapting<A, L: Pack> {
    rule: Arc<A>,
    memory: Memory<L>,
    /// The multiplications for one sample at each node, its error included.
    costs: Vec<f64>,
    /// Room for copies of an estimate and of a state.
    saved: Vec<L>,
    scratch: [Vec<L>; 2],
    states: [Vec<L>; 2],
    gains: Gains<L>,
    link_gains: LinkGains<L>,
}

impl<A: Adapt, L: Pack> Adapting<A, L> {
    #[inline(never)]
    fn boxed(zero: L, rule: Arc<A>, links: &Links, context: Context) -> Box<dyn AdaptStage<L>> {
        let memory = Memory::new(zero, &*rule, "adapt", context);
        let costs = (0..context.nodes).map(|k| context.taps as f64 + cost(&*rule, links.combined_count(k)));
        let [scratch, states] = [context.taps, memory.width].map(|count| [(); 2].map(|()| vec![memory.zero; count]));
        let (costs, link_gains) = (costs.collect(), LinkGains::new(zero, links));
        Box::new(Self {
            costs,
            rule,
            memory,
            saved: scratch[0].clone(),
            scratch,
            states,
            gains: Gains::new(zero, context.nodes),
            link_gains,
        })
    }

    /// Applies the rule to `estimate` in the lanes of `bits`, and returns what that cost.
    #[inline(always)]
    fn apply(
        &mut self,
        (index, time): (usize, usize),
        sample: &Sample<L>,
        estimate: &mut [L],
        runs: (Bits, Bits),
    ) -> L {
        let mut node = self.memory.node(index, time);
        apply(&*self.rule, &mut node, sample, estimate, runs, [&mut self.saved, &mut self.states[0]]);
        (node.spent + self.costs[index]).only(runs.0)
    }
}

/// A node's sample as the only one of an instant, with the `error` that some estimate has on it.
#[inline(always)]
fn sample_of<'a, L: Pack>(now: &Instant<'a, L>, node: usize, error: L) -> Sample<'a, L> {
    let (regressor, weight, first) = (now.regressor(node), error.constant(1.0), error.mask(Bits::MAX));
    Sample { node, regressor, desired: now.desired[node], error, weight, first, direction: regressor }
}

/// Applies a rule in the runs of `bits` alone. `saved` has room for the estimate and the state.
#[inline(always)]
fn apply<A: Adapt, L: Pack>(
    rule: &A,
    node: &mut Node<L>,
    sample: &Sample<L>,
    estimate: &mut [L],
    (bits, live): (Bits, Bits),
    [saved, saved_state]: [&mut [L]; 2],
) {
    if L::WIDTH > 1 && A::IGNORES_BLANKS {
        let (error, weight) = (sample.error.only(bits), sample.weight.only(bits));
        return rule.adapt(
            node,
            &Sample { error, weight, first: sample.first & error.mask(bits), ..*sample },
            estimate,
        );
    }
    let (partial, saved) = (L::WIDTH > 1 && bits != live, &mut saved[..estimate.len()]);
    if partial {
        saved.copy_from_slice(estimate);
        if !node.state.is_empty() {
            saved_state.copy_from_slice(node.state);
        }
    }
    rule.adapt(node, sample, estimate);
    if partial {
        keep_only(bits, estimate, saved);
        keep_only(bits, node.state, saved_state);
    }
}

impl<A: Adapt, L: Pack> AdaptStage<L> for Adapting<A, L> {
    fn run(&mut self, now: &Instant<L>, exchange: &Exchange<L>, estimates: &mut Rows<L>, activity: &mut Activity<L>) {
        let zero = self.memory.zero;
        // An unknown cost stays unknown at an instant without a sample.
        if self.costs[0].is_nan() {
            activity.multiplications = zero.constant(f64::NAN);
        }
        if exchange.shares_samples() {
            zero.vectorize(
                #[inline(always)]
                || self.on_shared_samples(now, exchange, estimates, activity),
            );
        } else {
            zero.vectorize(
                #[inline(always)]
                || self.on_own_samples(now, estimates, activity),
            );
        }
    }

    fn pool(&mut self, now: &Instant<L>, estimates: &mut Rows<L>, activity: &mut Activity<L>) {
        if !A::ONE_AT_CENTRE {
            return;
        }
        let (zero, stride) = (self.memory.zero, estimates.stride);
        zero.vectorize(
            #[inline(always)]
            || {
                let mut used = 0;
                for (node, &bits) in activity.sampled.iter().enumerate().filter(|(_, bits)| **bits != 0) {
                    let (regressor, desired, weight) = (now.regressor(node), now.desired[node], zero.constant(1.0));
                    let error = desired - dot(regressor, &estimates[0]);
                    let sample = Sample { weight, first: zero.mask(!used), ..sample_of(now, node, error) };
                    activity.multiplications +=
                        self.apply((0, now.time), &sample, &mut estimates[0], (bits, activity.live));
                    used |= bits;
                }
                activity.send(activity.sampled.iter().map(|bits| bits.count_ones()).sum(), now.taps + 1);
                let (centre, others) = estimates.all_mut().split_at_mut(stride);
                others.chunks_exact_mut(stride).for_each(|row| row.copy_from_slice(centre));
            },
        );
    }

    fn relay(&mut self, now: &Instant<L>, estimates: &mut Rows<L>, activity: &mut Activity<L>) {
        let one = self.memory.zero.constant(1.0);
        one.vectorize(
            #[inline(always)]
            || {
                for (node, &bits) in activity.sampled.iter().enumerate() {
                    let (regressor, desired) = (now.regressor(node), now.desired[node]);
                    let error = take_turn(estimates, node, regressor, desired);
                    activity.errors[node] = error;
                    if bits != 0 {
                        let sample = sample_of(now, node, error);
                        activity.multiplications +=
                            self.apply((node, now.time), &sample, &mut estimates[node], (bits, activity.live));
                    }
                }
            },
        );
        if self.costs[0].is_nan() {
            activity.multiplications = one.constant(f64::NAN);
        }
    }

    fn step_size(&mut self, node: usize, time: usize) -> Option<L> {
        self.rule.current_step_size(&self.memory.node(node, time))
    }

    fn state(&self) -> &[L] {
        &self.memory.states
    }

    fn state_mut(&mut self) -> &mut [L] {
        &mut self.memory.states
    }
}
