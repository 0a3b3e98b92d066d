//! A sampling rule's decisions, and what it learns from them, at all nodes.

use std::{any::Any, sync::Arc};

use super::Links;
use super::phase::{Board, Context, Memory, erase};
use super::source::Instant;
use crate::simd::{Pack, keep_only, with_pack};
use crate::{Algorithm, Operand, Rate, Sampling, Strategy};

const MAX_SHARED: usize = 4;

/// A [`Sampling`] rule with its type erased.
pub(crate) trait AnySampling: Any + Send + Sync {
    /// A `Box<dyn SamplingPhase<L>>`.
    fn phase(self: Arc<Self>, context: Context) -> Box<dyn Any>;
    fn rate(&self) -> Rate;
    fn state_width(&self) -> usize;
    fn multiplications(&self, neighbourhood: usize) -> f64;
}

pub(super) trait SamplingPhase<L: Pack> {
    /// Fills in which nodes are sampled.
    fn decide(&mut self, now: &Instant<L>, board: &mut Board<L>);
    /// Shows the rule this instant's errors.
    fn learn(&mut self, algorithm: &Algorithm, time: usize, board: &mut Board<L>);
}

impl<R: Sampling> AnySampling for R {
    fn phase(self: Arc<Self>, context: Context) -> Box<dyn Any> {
        const { assert!(R::SHARED <= MAX_SHARED, "a sampling rule may share at most 4 numbers") };
        with_pack!(context.instructions, context.width, zero => erase(Phase::boxed(zero, self, context)))
    }

    fn rate(&self) -> Rate {
        Sampling::rate(self)
    }

    fn state_width(&self) -> usize {
        self.state(0).len()
    }

    fn multiplications(&self, neighbourhood: usize) -> f64 {
        crate::rule::cost(self, neighbourhood)
    }
}

struct Phase<R, L: Pack> {
    rule: Arc<R>,
    memory: Memory<L>,
    saved: Vec<L>,
    /// What each node hears, `R::SHARED` numbers apiece.
    heard: Vec<L>,
}

impl<R: Sampling, L: Pack> Phase<R, L> {
    #[inline(never)]
    fn boxed(zero: L, rule: Arc<R>, context: Context) -> Box<dyn SamplingPhase<L>> {
        let memory = Memory::new(zero, &*rule, "sampling", context);
        assert!(R::SHARED <= memory.width, "a sampling rule's state must hold the numbers that it shares");
        let (saved, heard) = (vec![memory.zero; memory.width], vec![memory.zero; context.nodes * R::SHARED]);
        Box::new(Self { rule, memory, saved, heard })
    }

    #[inline(always)]
    fn average(&mut self, links: &Links, weights: &[impl Operand<L>]) {
        let (states, width, zero) =
            (&self.memory.states[..], self.memory.width as u32 as usize, self.memory.zero.constant(0.0));
        let (members, heard) = (&links.members[..], &mut self.heard[..]);
        for &[k, first, end] in &links.tour {
            let (slots, mut sums) = (first as usize..end as usize, [zero; MAX_SHARED]);
            for (&member, weight) in members[slots.clone()].iter().zip(&weights[slots]) {
                let shared = &states[member as usize * width..member as usize * width + R::SHARED];
                for j in 0..R::SHARED {
                    sums[j] += shared[j] * weight.like(zero);
                }
            }
            heard[k as usize * R::SHARED..][..R::SHARED].copy_from_slice(&sums[..R::SHARED]);
        }
    }

    #[inline(always)]
    fn hear(&mut self, algorithm: &Algorithm, board: &Board<L>) {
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
        } else if board.weights.is_empty() {
            self.average(links, &links.weights);
        } else {
            self.average(links, &board.weights);
        }
    }
}

impl<R: Sampling, L: Pack> SamplingPhase<L> for Phase<R, L> {
    fn decide(&mut self, now: &Instant<L>, board: &mut Board<L>) {
        self.memory.zero.vectorize(
            #[inline(always)]
            || {
                let (live, mut spent) = (board.live, board.spent);
                for (k, sampled) in board.sampled.iter_mut().enumerate() {
                    let mut node = self.memory.node(k, now.time);
                    *sampled = L::bits(self.rule.sample(&mut node)) & live;
                    spent += node.spent;
                }
                board.spent = spent;
            },
        );
        board.sampled.iter_mut().zip(now.usable).filter(|(_, usable)| !**usable).for_each(|(sampled, _)| *sampled = 0);
    }

    fn learn(&mut self, algorithm: &Algorithm, time: usize, board: &mut Board<L>) {
        // A rule without state has nothing to learn.
        if self.memory.width == 0 {
            return;
        }
        self.memory.zero.vectorize(
            #[inline(always)]
            || {
                let mut spent = board.spent;
                for (k, (&bits, &error)) in board.sampled.iter().zip(&board.errors).enumerate() {
                    if bits != 0 {
                        let mut node = self.memory.node(k, time);
                        let partial = L::WIDTH > 1 && bits != board.live;
                        if partial {
                            self.saved.copy_from_slice(node.state);
                        }
                        self.rule.measure(&mut node, error);
                        if partial {
                            keep_only(bits, node.state, &self.saved);
                        }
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
