//! The weights of a combination rule that follows the data, at all nodes.

use std::{any::Any, sync::Arc};

use super::Links;
use super::phase::{Board, Context, Memory, erase};
use super::rows::Rows;
use crate::real::squared_distance;
use crate::simd::{Bits, Pack, keep_only, with_pack};
use crate::{Combine, Link};

/// A [`Combine`] rule with its type erased.
pub(crate) trait AnyCombine: Send + Sync {
    /// A `Box<dyn WeighPhase<L>>`.
    fn phase(self: Arc<Self>, links: &Links, context: Context) -> Box<dyn Any>;
    /// The numbers kept for each node, and for each slot.
    fn state_widths(&self) -> [usize; 2];
    fn multiplications(&self, neighbourhood: usize) -> f64;
}

pub(super) trait WeighPhase<L: Pack> {
    /// Fills in the weights, from what nodes have `sent` and their `previous` estimates.
    fn run(&mut self, links: &Links, time: usize, sent: Option<&Rows<L>>, previous: &Rows<L>, board: &mut Board<L>);
}

impl<C: Combine> AnyCombine for C {
    fn phase(self: Arc<Self>, links: &Links, context: Context) -> Box<dyn Any> {
        with_pack!(context.instructions, context.width, zero => erase(Phase::boxed(zero, self, links, context)))
    }

    fn state_widths(&self) -> [usize; 2] {
        [self.state(0).len(), self.link_state().len()]
    }

    fn multiplications(&self, neighbourhood: usize) -> f64 {
        crate::rule::cost(self, neighbourhood)
    }
}

struct Phase<C, L: Pack> {
    rule: Arc<C>,
    memory: Memory<L>,
    link_states: Vec<L>,
    saved: Vec<L>,
    /// Whether each node's estimate has just changed.
    adapted: Vec<Bits>,
}

impl<C: Combine, L: Pack> Phase<C, L> {
    #[inline(never)]
    fn boxed(zero: L, rule: Arc<C>, links: &Links, context: Context) -> Box<dyn WeighPhase<L>> {
        let saved: Vec<_> = rule.link_state().into_iter().map(|value| zero.constant(value)).collect();
        let memory = Memory::new(zero, &*rule, "combine", context);
        let (link_states, adapted) = (saved.repeat(links.members.len()), vec![0; links.nodes()]);
        Box::new(Self { rule, memory, link_states, saved, adapted })
    }
}

impl<C: Combine, L: Pack> WeighPhase<L> for Phase<C, L> {
    fn run(&mut self, links: &Links, time: usize, sent: Option<&Rows<L>>, previous: &Rows<L>, board: &mut Board<L>) {
        self.memory.zero.vectorize(
            #[inline(always)]
            || {
                let width = self.saved.len();
                for (k, adapted) in self.adapted.iter_mut().enumerate() {
                    *adapted = L::bits(squared_distance(&board.estimates[k], &previous[k]).gt(0.0));
                }
                for to in 0..links.nodes() {
                    let (slots, own) = (links.slots(to), &board.estimates[to]);
                    for slot in slots.clone() {
                        let (from, state) =
                            (links.members[slot] as usize, &mut self.link_states[slot * width..][..width]);
                        let heard = if from == to { own } else { &sent.unwrap_or(&board.estimates)[from] };
                        let partly_up = board.up.get(slot).filter(|&&up| up & board.live != board.live);
                        if partly_up.is_some() {
                            self.saved.copy_from_slice(state);
                        }
                        let adapted = self.memory.zero.mask(self.adapted[from]);
                        self.rule.hear(&Link { from, to, time, heard, own, previous: &previous[to], adapted }, state);
                        if let Some(&up) = partly_up {
                            keep_only(up, state, &self.saved);
                        }
                    }
                    let (mut total, mut node) = (self.memory.zero, self.memory.node(to, time));
                    let scores = &mut board.weights[slots.clone()];
                    self.rule.weigh(&mut node, &self.link_states[slots.start * width..slots.end * width], scores);
                    board.spent += node.spent;
                    for &score in scores.iter() {
                        total += score;
                    }
                    let scale = L::select(total.eq(0.0), 0.0, total.constant(1.0) / total);
                    for score in scores.iter_mut() {
                        *score *= scale;
                    }
                    scores[0] = L::select(total.eq(0.0), 1.0, scores[0]);
                }
            },
        );
    }
}
