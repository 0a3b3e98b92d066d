//! The error, eq. (4), and an adapt rule's update, eq. (3a), at all nodes.

use std::{any::Any, sync::Arc};

use super::phase::{Board, Context, Memory, erase};
use super::source::Instant;
use crate::simd::{Bits, Pack, keep_only, with_pack};
use crate::{Adapt, Algorithm, NodeValues, Sample, dot};

/// An [`Adapt`] rule with its type erased.
pub(crate) trait AnyAdapt: Any + Send + Sync {
    /// A `Box<dyn AdaptPhase<L>>`.
    fn phase(self: Arc<Self>, algorithm: &Algorithm, context: Context) -> Box<dyn Any>;
    fn step_size(&self) -> Option<&NodeValues>;
    fn state_width(&self) -> usize;
    fn states_its_cost(&self) -> bool;
}

pub(super) trait AdaptPhase<L: Pack> {
    /// Fills in the errors, and turns w into ψ where a node is sampled.
    fn run(&mut self, algorithm: &Algorithm, now: &Instant<L>, board: &mut Board<L>);
    fn step_size(&mut self, node: usize, time: usize) -> Option<L>;
    /// The rule's state at all nodes.
    fn state(&self) -> &[L];
    fn state_mut(&mut self) -> &mut [L];
}

impl<A: Adapt> AnyAdapt for A {
    fn phase(self: Arc<Self>, algorithm: &Algorithm, context: Context) -> Box<dyn Any> {
        with_pack!(context.instructions, context.width, zero => erase(Phase::boxed(zero, self, algorithm, context)))
    }

    fn step_size(&self) -> Option<&NodeValues> {
        Adapt::step_size(self)
    }

    fn state_width(&self) -> usize {
        self.state(0).len()
    }

    fn states_its_cost(&self) -> bool {
        !crate::rule::cost(self, 1).is_nan()
    }
}

struct Phase<A, L: Pack> {
    rule: Arc<A>,
    memory: Memory<L>,
    /// The multiplications for one sample at each node, its error included.
    costs: Vec<f64>,
    /// Room for copies of an estimate and of a state.
    saved: Vec<L>,
    scratch: [Vec<L>; 2],
    states: [Vec<L>; 2],
}

impl<A: Adapt, L: Pack> Phase<A, L> {
    #[inline(never)]
    fn boxed(zero: L, rule: Arc<A>, algorithm: &Algorithm, context: Context) -> Box<dyn AdaptPhase<L>> {
        let memory = Memory::new(zero, &*rule, "adapt", context);
        let costs =
            (0..context.nodes).map(|k| context.taps as f64 + crate::rule::cost(&*rule, algorithm.links.combined(k)));
        let [scratch, states] = [context.taps, memory.width].map(|count| [(); 2].map(|()| vec![memory.zero; count]));
        Box::new(Self { costs: costs.collect(), rule, memory, saved: scratch[0].clone(), scratch, states })
    }

    /// Applies the rule to `estimate` in the lanes of `bits`, and returns what that cost.
    #[inline(always)]
    fn apply(
        &mut self,
        (index, time): (usize, usize),
        sample: &Sample<L>,
        estimate: &mut [L],
        (bits, live): (Bits, Bits),
    ) -> L {
        let (mut node, partial) = (self.memory.node(index, time), L::WIDTH > 1 && bits != live);
        if partial {
            self.saved.copy_from_slice(estimate);
            if !node.state.is_empty() {
                self.states[0].copy_from_slice(node.state);
            }
        }
        self.rule.adapt(&mut node, sample, estimate);
        if partial {
            keep_only(bits, estimate, &self.saved);
            keep_only(bits, node.state, &self.states[0]);
        }
        (node.spent + self.costs[index]).only(bits)
    }

    #[inline(always)]
    fn on_own_samples(&mut self, now: &Instant<L>, board: &mut Board<L>) {
        let Board { estimates, readings, errors, sampled, live, .. } = board;
        let (one, mut spent) = (self.memory.zero.constant(1.0), board.spent);
        for (k, (((reading, kept), &desired), &bits)) in
            readings.iter().zip(errors).zip(now.desired).zip(&*sampled).enumerate()
        {
            let error = desired - L::collect(reading.response);
            *kept = error;
            if bits != 0 {
                let sample =
                    Sample { regressor: now.regressor(k), desired, error, weight: one, first: one.mask(Bits::MAX) };
                spent += self.apply((k, now.time), &sample, &mut estimates[k], (bits, *live));
            }
        }
        board.spent = spent;
    }

    /// A node uses each sample that a member of its neighbourhood took and could send.
    #[inline(always)]
    fn on_shared_samples(&mut self, algorithm: &Algorithm, now: &Instant<L>, board: &mut Board<L>) {
        let (links, zero) = (&algorithm.links, self.memory.zero);
        let [mut trial, mut change] = std::mem::take(&mut self.scratch);
        for k in 0..links.nodes() {
            let (estimate, slots) = (&mut board.estimates[k], links.slots(k));
            board.errors[k] = now.desired[k] - L::collect(board.readings[k].response);
            let awake = if algorithm.censor { board.sampled[k] } else { board.live };
            let (mut own_weight, mut used) = (zero.constant(links.share[slots.start]), 0);
            change.fill(zero);
            // The node's own sample comes last, when it is known how much weight the failed links leave to it.
            for slot in (slots.start + 1..slots.end).chain([slots.start]) {
                let (member, up) = (links.members[slot] as usize, board.up.get(slot).copied().unwrap_or(Bits::MAX));
                let weight = if member == k { own_weight } else { zero.constant(links.share[slot]) };
                own_weight += weight.only(!up);
                let bits = board.sampled[member] & up & awake & L::bits(weight.gt(0.0));
                if bits == 0 {
                    continue;
                }
                let (regressor, desired) = (now.regressor(member), now.desired[member]);
                let error = desired - dot(regressor, estimate);
                let sample = Sample { regressor, desired, error, weight, first: zero.mask(!used) };
                used |= bits;
                if !A::SEQUENTIAL {
                    trial.copy_from_slice(estimate);
                    self.states[1].copy_from_slice(self.memory.node(k, now.time).state);
                }
                let target = if A::SEQUENTIAL { &mut *estimate } else { &mut trial[..] };
                board.spent +=
                    self.apply((k, now.time), &sample, target, (bits, board.live)) + zero.constant(1.0).only(bits);
                if !A::SEQUENTIAL {
                    for ((change, &adapted), &old) in change.iter_mut().zip(&trial).zip(&*estimate) {
                        *change += (adapted - old) * weight;
                    }
                    if member != k {
                        self.memory.node(k, now.time).state.copy_from_slice(&self.states[1]);
                    }
                }
            }
            for (w, &change) in estimate.iter_mut().zip(&change) {
                *w += change;
            }
        }
        self.scratch = [trial, change];
    }
}

impl<A: Adapt, L: Pack> AdaptPhase<L> for Phase<A, L> {
    fn run(&mut self, algorithm: &Algorithm, now: &Instant<L>, board: &mut Board<L>) {
        let zero = self.memory.zero;
        if algorithm.links.share.is_empty() {
            zero.vectorize(
                #[inline(always)]
                || self.on_own_samples(now, board),
            );
        } else {
            zero.vectorize(
                #[inline(always)]
                || self.on_shared_samples(algorithm, now, board),
            );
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
