//! The weights of a combination rule that follows the data, at all nodes.

use std::{any::Any, sync::Arc};

use super::buffers::Activity;
use super::context::Context;
use super::erased::erase;
use super::exchange::{Exchange, Heard};
use super::links::Links;
use super::memory::Memory;
use crate::rows::Rows;
use crate::rule::cost;
use crate::simd::{Bits, Pack, keep_only, with_pack};
use crate::strategy::Buffer;
use crate::{Combine, Link};

/// A [`Combine`] rule with its type erased.
pub(crate) trait AnyCombine: Send + Sync {
    /// A `Box<dyn WeighStage<L>>`.
    fn stage(self: Arc<Self>, links: &Links, context: Context) -> Box<dyn Any>;
    /// The numbers kept for each node, and for each slot.
    fn state_widths(&self) -> [usize; 2];
}

pub(crate) trait WeighStage<L: Pack> {
    /// Fills in the weights, from the nodes' `adapted` estimates and their `previous` ones.
    fn run(
        &mut self,
        time: usize,
        exchange: &mut Exchange<L>,
        adapted: (Buffer, &Rows<L>),
        previous: &Rows<L>,
        activity: &mut Activity<L>,
    );
}

impl<C: Combine> AnyCombine for C {
    fn stage(self: Arc<Self>, links: &Links, context: Context) -> Box<dyn Any> {
        with_pack!(context.instructions, context.width, zero => erase(Weighing::boxed(zero, self, links, context)))
    }

    fn state_widths(&self) -> [usize; 2] {
        [self.state(0).len(), self.link_state().len()]
    }
}

struct Weighing<C, L: Pack> {
    rule: Arc<C>,
    memory: Memory<L>,
    link_states: Vec<L>,
    saved: Vec<L>,
    /// Whether each node's estimate has just changed.
    adapted: Vec<Bits>,
    /// The multiplications of all nodes at an instant, as far as they do not depend on the data.
    cost: f64,
}

impl<C: Combine, L: Pack> Weighing<C, L> {
    #[inline(never)]
    fn boxed(zero: L, rule: Arc<C>, links: &Links, context: Context) -> Box<dyn WeighStage<L>> {
        let saved: Vec<_> = rule.link_state().into_iter().map(|value| zero.constant(value)).collect();
        let memory = Memory::new(zero, &*rule, "combine", context);
        let (link_states, adapted) = (saved.repeat(links.members.len()), vec![0; links.nodes()]);
        let cost = (0..context.nodes).map(|k| cost(&*rule, links.combined_count(k))).sum();
        Box::new(Self { rule, memory, link_states, saved, adapted, cost })
    }
}

impl<C: Combine, L: Pack> WeighStage<L> for Weighing<C, L> {
    fn run(
        &mut self,
        time: usize,
        exchange: &mut Exchange<L>,
        (buffer, adapted): (Buffer, &Rows<L>),
        previous: &Rows<L>,
        activity: &mut Activity<L>,
    ) {
        self.memory.zero.vectorize(
            #[inline(always)]
            || {
                let width = self.saved.len();
                for (k, has_adapted) in self.adapted.iter_mut().enumerate() {
                    let now = L::bits(L::squared_distance(&adapted[k], &previous[k]).gt(0.0));
                    // Telling the neighbours of a change in that takes one bit.
                    activity.bits +=
                        f64::from(((now ^ *has_adapted) & exchange.presence.speaks[k] & activity.live).count_ones());
                    *has_adapted = now;
                }
                activity.multiplications = activity.multiplications + self.cost;
                for to in 0..self.adapted.len() {
                    let (slots, own, previous) = (exchange.slots(to), &adapted[to], &previous[to]);
                    for slot in slots.clone() {
                        let Heard { member: from, estimate: heard, up } = exchange.hear(to, slot, (buffer, adapted));
                        let state = &mut self.link_states[slot * width..][..width];
                        let is_partly_down = up & activity.live != activity.live;
                        if is_partly_down {
                            self.saved.copy_from_slice(state);
                        }
                        let adapted = self.memory.zero.mask(self.adapted[from]);
                        self.rule.hear(&Link { from, to, time, heard, own, previous, adapted }, state);
                        if is_partly_down {
                            keep_only(up, state, &self.saved);
                        }
                    }
                    let (mut total, mut node) = (self.memory.zero, self.memory.node(to, time));
                    let scores = exchange.weights_mut(to);
                    self.rule.weigh(&mut node, &self.link_states[slots.start * width..slots.end * width], scores);
                    activity.multiplications += node.spent;
                    for &score in scores.iter() {
                        total += score;
                    }
                    let scale = L::select(total.eq(0.0), 0.0, total.constant(1.0) / total);
                    for score in scores.iter_mut() {
                        *score *= scale;
                    }
                    scores[0] = L::select(total.eq(0.0), 1.0, scores[0]);
                }
                exchange.apply_failures();
            },
        );
    }
}
