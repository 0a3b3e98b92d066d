//! A sampling rule's decisions, and what it learns from them, at all nodes.

use std::{any::Any, sync::Arc};

use super::buffers::{Activity, NUMBER_BITS};
use super::context::{Context, Instant};
use super::erased::erase;
use super::exchange::{Exchange, MAX_SHARED};
use super::links::Links;
use super::memory::Memory;
use crate::rows::Rows;
use crate::rule::cost;
use crate::simd::{Pack, keep_only, with_pack};
use crate::{Rate, Sampling};

/// A [`Sampling`] rule with its type erased.
pub(crate) trait AnySampling: Any + Send + Sync {
    /// A `Box<dyn SamplingStage<L>>`.
    fn stage(self: Arc<Self>, links: &Links, context: Context) -> Box<dyn Any>;
    fn rate(&self) -> Rate;
    fn state_width(&self) -> usize;
    fn state_names(&self) -> &[&str];
}

pub(crate) trait SamplingStage<L: Pack> {
    /// Fills in which nodes are sampled.
    fn decide(&mut self, now: &Instant<L>, estimates: &Rows<L>, activity: &mut Activity<L>);
    /// Shows the rule this instant's errors.
    fn learn(&mut self, now: &Instant<L>, estimates: &Rows<L>, exchange: &Exchange<L>, activity: &mut Activity<L>);
    /// The rule's state at all nodes.
    fn state(&self) -> &[L];
}

impl<R: Sampling> AnySampling for R {
    fn stage(self: Arc<Self>, links: &Links, context: Context) -> Box<dyn Any> {
        const { assert!(R::SHARED <= MAX_SHARED, "a sampling rule may share at most 4 numbers") };
        with_pack!(context.instructions, context.width, zero => erase(Deciding::boxed(zero, self, links, context)))
    }

    fn rate(&self) -> Rate {
        Sampling::rate(self)
    }

    fn state_width(&self) -> usize {
        self.state(0).len()
    }

    fn state_names(&self) -> &[&str] {
        R::STATE_NAMES
    }
}

struct Deciding<R, L: Pack> {
    rule: Arc<R>,
    memory: Memory<L>,
    saved: Vec<L>,
    /// What each node hears, `R::SHARED` numbers apiece.
    heard: Vec<L>,
    /// For each of those, what each node last sent.
    sent: Vec<Vec<L>>,
    /// The multiplications of all nodes at an instant, as far as they do not depend on the data.
    cost: f64,
}

impl<R: Sampling, L: Pack> Deciding<R, L> {
    #[inline(never)]
    fn boxed(zero: L, rule: Arc<R>, links: &Links, context: Context) -> Box<dyn SamplingStage<L>> {
        let memory = Memory::new(zero, &*rule, "sampling", context);
        assert!(R::SHARED <= memory.width, "a sampling rule's state must hold the numbers that it shares");
        let (saved, heard) = (vec![memory.zero; memory.width], vec![memory.zero; context.nodes * R::SHARED]);
        let cost = (0..context.nodes).map(|k| cost(&*rule, links.combined_count(k))).sum();
        let is_told = links.combines || links.has_centre;
        let first = |place: usize| memory.states[place..].iter().step_by(memory.width).copied().collect();
        let sent = (0..if is_told { R::SHARED } else { 0 }).map(first).collect();
        Box::new(Self { rule, memory, saved, heard, sent, cost })
    }
}

impl<R: Sampling, L: Pack> SamplingStage<L> for Deciding<R, L> {
    fn decide(&mut self, now: &Instant<L>, estimates: &Rows<L>, activity: &mut Activity<L>) {
        self.memory.zero.vectorize(
            #[inline(always)]
            || {
                let (live, mut spent) = (activity.live, activity.multiplications + self.cost);
                for (k, sampled) in activity.sampled.iter_mut().enumerate() {
                    let mut node = self.memory.seeing(k, now, estimates);
                    *sampled = L::bits(self.rule.sample(&mut node)) & live;
                    spent += node.spent;
                }
                activity.multiplications = spent;
            },
        );
        activity.skip_unusable(now.usable);
    }

    fn state(&self) -> &[L] {
        &self.memory.states
    }

    fn learn(&mut self, now: &Instant<L>, estimates: &Rows<L>, exchange: &Exchange<L>, activity: &mut Activity<L>) {
        // A rule without state has nothing to learn.
        if self.memory.width == 0 {
            return;
        }
        self.memory.zero.vectorize(
            #[inline(always)]
            || {
                let mut spent = activity.multiplications;
                for (k, (&bits, &error)) in activity.sampled.iter().zip(&activity.errors).enumerate() {
                    if bits != 0 {
                        let mut node = self.memory.seeing(k, now, estimates);
                        let partial = L::WIDTH > 1 && bits != activity.live;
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
                    exchange.combine_numbers(&self.memory.states, (self.memory.width, R::SHARED), &mut self.heard);
                    for (place, sent) in self.sent.iter_mut().enumerate() {
                        exchange.charge_numbers(
                            (&self.memory.states[place..], self.memory.width),
                            sent,
                            NUMBER_BITS,
                            activity,
                        );
                    }
                }
                for (k, &bits) in activity.sampled.iter().enumerate() {
                    let mut node = self.memory.seeing(k, now, estimates);
                    self.rule.update(&mut node, spent.mask(bits), &self.heard[k * R::SHARED..][..R::SHARED]);
                    spent += node.spent;
                }
                activity.multiplications = spent;
            },
        );
    }
}
