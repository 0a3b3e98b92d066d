//! The error, eq. (4), and an adapt rule's update, eq. (3a), at all nodes.

use std::{any::Any, sync::Arc};

use fearless_simd::{Simd, dispatch};

use super::phase::{Board, Context, Memory};
use super::source::Instant;
use crate::lanes::{Bits, Lanes, keep_only};
use crate::{Adapt, Algorithm, NodeValues, Real, Sample, dot};

/// An [`Adapt`] rule with its type erased.
pub(crate) trait AnyAdapt: Any + Send + Sync {
    /// A `Box<dyn AdaptPhase<S>>`.
    fn phase(self: Arc<Self>, algorithm: &Algorithm, context: Context) -> Box<dyn Any>;
    fn step_size(&self) -> Option<&NodeValues>;
    fn state_width(&self) -> usize;
}

pub(super) trait AdaptPhase<S: Simd> {
    /// Fills in the errors, and turns w into ψ where a node is sampled.
    fn run(&mut self, algorithm: &Algorithm, now: &Instant<S>, board: &mut Board<S>);
    fn step_size(&mut self, node: usize, time: usize) -> Option<Lanes<S>>;
}

impl<A: Adapt> AnyAdapt for A {
    fn phase(self: Arc<Self>, algorithm: &Algorithm, context: Context) -> Box<dyn Any> {
        dispatch!(context.level, simd => Box::new(Phase::boxed(simd, self, algorithm, context)))
    }

    fn step_size(&self) -> Option<&NodeValues> {
        Adapt::step_size(self)
    }

    fn state_width(&self) -> usize {
        self.state(0).len()
    }
}

struct Phase<A, S: Simd> {
    rule: Arc<A>,
    memory: Memory<S>,
    /// The multiplications for one sample at each node, its error included.
    costs: Vec<f64>,
    /// Room for copies of an estimate and of a state.
    estimates: [Vec<Lanes<S>>; 2],
    states: [Vec<Lanes<S>>; 2],
}

impl<A: Adapt, S: Simd> Phase<A, S> {
    #[inline(never)]
    fn boxed(simd: S, rule: Arc<A>, algorithm: &Algorithm, context: Context) -> Box<dyn AdaptPhase<S>> {
        let memory = Memory::new(simd, &*rule, "adapt", context);
        let costs =
            (0..context.nodes).map(|k| (context.taps + rule.multiplications(algorithm.links.combined(k))) as f64);
        let [estimates, states] = [context.taps, memory.width].map(|count| [(); 2].map(|()| vec![memory.zero; count]));
        Box::new(Self { costs: costs.collect(), rule, memory, estimates, states })
    }

    /// Applies the rule to `estimate` in the lanes of `bits`, and returns what that cost.
    #[inline(always)]
    fn apply(
        &mut self,
        (index, time): (usize, usize),
        sample: &Sample<Lanes<S>>,
        estimate: &mut [Lanes<S>],
        (bits, live): (Bits, Bits),
    ) -> Lanes<S> {
        let mut node = self.memory.node(index, time);
        if bits != live {
            self.estimates[0].copy_from_slice(estimate);
            if !node.state.is_empty() {
                self.states[0].copy_from_slice(node.state);
            }
        }
        self.rule.adapt(&mut node, sample, estimate);
        if bits != live {
            keep_only(bits, estimate, &self.estimates[0]);
            keep_only(bits, node.state, &self.states[0]);
        }
        (node.spent + self.costs[index]).only(bits)
    }

    #[inline(always)]
    fn on_own_samples(&mut self, now: &Instant<S>, board: &mut Board<S>) {
        let Board { estimates, errors, sampled, live, .. } = board;
        let (taps, one, mut spent) = (now.system.len(), self.memory.zero.constant(1.0), board.spent);
        let rows = estimates.values.chunks_exact_mut(estimates.stride).zip(errors).zip(now.desired).zip(&*sampled);
        for (k, (((row, kept), &desired), &bits)) in rows.enumerate() {
            let (estimate, regressor) = (&mut row[..taps], now.regressor(k));
            let error = desired - dot(regressor, estimate);
            *kept = error;
            if bits != 0 {
                let sample = Sample { regressor, desired, error, weight: one, first: one.mask(Bits::MAX) };
                spent += self.apply((k, now.time), &sample, estimate, (bits, *live));
            }
        }
        board.spent = spent;
    }

    /// A node uses each sample that a member of its neighbourhood took and could send.
    #[inline(always)]
    fn on_shared_samples(&mut self, algorithm: &Algorithm, now: &Instant<S>, board: &mut Board<S>) {
        let (links, zero) = (&algorithm.links, self.memory.zero);
        let (mut trial, mut change) = (std::mem::take(&mut self.estimates[1]), vec![zero; now.system.len()]);
        for k in 0..links.nodes() {
            let (estimate, slots) = (&mut board.estimates[k], links.slots(k));
            board.errors[k] = now.desired[k] - dot(now.regressor(k), estimate);
            let awake = if algorithm.censor { board.sampled[k] } else { board.live };
            let (mut own_weight, mut used) = (zero.constant(links.share[slots.start]), 0);
            change.fill(zero);
            // The node's own sample comes last, when it is known how much weight the failed links leave to it.
            for slot in (slots.start + 1..slots.end).chain([slots.start]) {
                let (member, up) = (links.members[slot] as usize, board.up.get(slot).copied().unwrap_or(Bits::MAX));
                let weight = if member == k { own_weight } else { zero.constant(links.share[slot]) };
                own_weight += weight.only(!up);
                let bits = board.sampled[member] & up & awake & Lanes::bits(weight.gt(0.0));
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
        self.estimates[1] = trial;
    }
}

impl<A: Adapt, S: Simd> AdaptPhase<S> for Phase<A, S> {
    fn run(&mut self, algorithm: &Algorithm, now: &Instant<S>, board: &mut Board<S>) {
        let simd = self.memory.zero.simd();
        if algorithm.links.share.is_empty() {
            simd.vectorize(
                #[inline(always)]
                || self.on_own_samples(now, board),
            );
        } else {
            simd.vectorize(
                #[inline(always)]
                || self.on_shared_samples(algorithm, now, board),
            );
        }
    }

    fn step_size(&mut self, node: usize, time: usize) -> Option<Lanes<S>> {
        self.rule.current_step_size(&self.memory.node(node, time))
    }
}
