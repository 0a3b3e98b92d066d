//! A sampling rule's decisions, and what it learns from them, at all nodes.

use std::{any::Any, sync::Arc};

use fearless_simd::{Simd, dispatch};

use super::phase::{Board, Context, Memory};
use super::source::Instant;
use crate::lanes::{Lanes, keep_only};
use crate::{Algorithm, Operand, Sampling, Strategy};

const MAX_SHARED: usize = 4;

/// A [`Sampling`] rule with its type erased.
pub(crate) trait AnySampling: Any + Send + Sync {
    /// A `Box<dyn SamplingPhase<S>>`.
    fn phase(self: Arc<Self>, context: Context) -> Box<dyn Any>;
    fn state_width(&self) -> usize;
    fn multiplications(&self, neighbourhood: usize) -> usize;
}

pub(super) trait SamplingPhase<S: Simd> {
    /// Fills in which nodes are sampled.
    fn decide(&mut self, now: &Instant<S>, board: &mut Board<S>);
    /// Shows the rule this instant's errors.
    fn learn(&mut self, algorithm: &Algorithm, time: usize, board: &mut Board<S>);
}

impl<R: Sampling> AnySampling for R {
    fn phase(self: Arc<Self>, context: Context) -> Box<dyn Any> {
        const { assert!(R::SHARED <= MAX_SHARED, "a sampling rule may share at most 4 numbers") };
        dispatch!(context.level, simd => Box::new(Phase::boxed(simd, self, context)))
    }

    fn state_width(&self) -> usize {
        self.state(0).len()
    }

    fn multiplications(&self, neighbourhood: usize) -> usize {
        crate::Rule::multiplications(self, neighbourhood)
    }
}

struct Phase<R, S: Simd> {
    rule: Arc<R>,
    memory: Memory<S>,
    saved: Vec<Lanes<S>>,
    /// What each node hears, `R::SHARED` numbers apiece.
    heard: Vec<Lanes<S>>,
}

impl<R: Sampling, S: Simd> Phase<R, S> {
    #[inline(never)]
    fn boxed(simd: S, rule: Arc<R>, context: Context) -> Box<dyn SamplingPhase<S>> {
        let memory = Memory::new(simd, &*rule, "sampling", context);
        assert!(R::SHARED <= memory.width, "a sampling rule's state must hold the numbers that it shares");
        let (saved, heard) = (vec![memory.zero; memory.width], vec![memory.zero; context.nodes * R::SHARED]);
        Box::new(Self { rule, memory, saved, heard })
    }

    #[inline(always)]
    fn average(&self, members: &[u32], weights: &[impl Operand<Lanes<S>>]) -> [Lanes<S>; MAX_SHARED] {
        let zero = Lanes::splat(self.memory.zero.simd(), 0.0);
        let mut sums = [zero; MAX_SHARED];
        for (&member, weight) in members.iter().zip(weights) {
            let shared = &self.memory.states[member as usize * self.memory.width..][..R::SHARED];
            for j in 0..R::SHARED {
                sums[j] += shared[j] * weight.like(zero);
            }
        }
        sums
    }

    #[inline(always)]
    fn hear(&mut self, algorithm: &Algorithm, board: &Board<S>) {
        let links = &algorithm.links;
        if algorithm.strategy == Strategy::Centralized {
            for j in 0..R::SHARED {
                let mut sum = self.memory.zero;
                for state in self.memory.states.chunks_exact(self.memory.width) {
                    sum += state[j];
                }
                let mean = sum / links.nodes() as f64;
                self.heard[j..].iter_mut().step_by(R::SHARED).for_each(|heard| *heard = mean);
            }
            return;
        }
        for k in 0..links.nodes() {
            let members = &links.members[links.slots(k)];
            let sums = if board.weights.is_empty() {
                self.average(members, &links.weights[links.slots(k)])
            } else {
                self.average(members, &board.weights[links.slots(k)])
            };
            self.heard[k * R::SHARED..][..R::SHARED].copy_from_slice(&sums[..R::SHARED]);
        }
    }
}

impl<R: Sampling, S: Simd> SamplingPhase<S> for Phase<R, S> {
    fn decide(&mut self, now: &Instant<S>, board: &mut Board<S>) {
        self.memory.zero.simd().vectorize(
            #[inline(always)]
            || {
                let (live, mut spent) = (board.live, board.spent);
                for (k, sampled) in board.sampled.iter_mut().enumerate() {
                    let mut node = self.memory.node(k, now.time);
                    *sampled = Lanes::bits(self.rule.sample(&mut node)) & live;
                    spent += node.spent;
                }
                board.spent = spent;
            },
        );
        board.sampled.iter_mut().zip(now.usable).filter(|(_, usable)| !**usable).for_each(|(sampled, _)| *sampled = 0);
    }

    fn learn(&mut self, algorithm: &Algorithm, time: usize, board: &mut Board<S>) {
        // A rule without state has nothing to learn.
        if self.memory.width == 0 {
            return;
        }
        self.memory.zero.simd().vectorize(
            #[inline(always)]
            || {
                let mut spent = board.spent;
                for (k, (&bits, &error)) in board.sampled.iter().zip(&board.errors).enumerate() {
                    if bits != 0 {
                        let mut node = self.memory.node(k, time);
                        self.saved.copy_from_slice(node.state);
                        self.rule.measure(&mut node, error);
                        keep_only(bits, node.state, &self.saved);
                        spent += node.spent.only(bits);
                    }
                }
                if R::SHARED > 0 {
                    self.hear(algorithm, board);
                }
                for (k, &bits) in board.sampled.iter().enumerate() {
                    let mut node = self.memory.node(k, time);
                    self.rule.update(&mut node, spent.mask(bits), &self.heard[k * R::SHARED..][..R::SHARED]);
                    spent += node.spent;
                }
                board.spent = spent;
            },
        );
    }
}
