//! One algorithm on one batch: its pipeline, run an instant at a time.

use crate::Algorithm;
use crate::registry::Weighting;
use crate::simd::Pack;
use crate::stages::adapt::{AdaptStage, take_errors};
use crate::stages::buffers::{Activity, Buffers, Vectors};
use crate::stages::context::{Context, Instant};
use crate::stages::erased::recover;
use crate::stages::exchange::{self, Exchange};
use crate::stages::pipeline::{Operation, Timing};
use crate::stages::sampling::SamplingStage;
use crate::stages::weigh::WeighStage;
use crate::strategy::Buffer;

pub(super) struct Learner<'a, L: Pack> {
    zero: L,
    operations: &'a [Operation],
    sampling: Box<dyn SamplingStage<L>>,
    pub adapt: Box<dyn AdaptStage<L>>,
    weigh: Option<Box<dyn WeighStage<L>>>,
    pub exchange: Exchange<'a, L>,
    buffers: Buffers<L>,
    pub activity: Activity<L>,
}

/// About how many vectors a learner holds.
pub(super) fn vectors_held(algorithm: &Algorithm, taps: usize) -> f64 {
    let links = &algorithm.links;
    let [node_state, link_state] = match &algorithm.weighting {
        Weighting::Changing(rule) => rule.state_widths(),
        Weighting::Fixed(_) => [0, 0],
    };
    let buffers = Buffer::ALL.into_iter().filter(|&buffer| algorithm.pipeline.uses(buffer)).count();
    let per_node =
        buffers * (taps + 2) + algorithm.adapt.state_width() + algorithm.sampling.state_width() + node_state + 1;
    let exchange = exchange::vectors_held(links, taps);
    links.nodes() as f64 * per_node as f64 + links.members.len() as f64 * link_state as f64 + exchange as f64
}

impl<'a, L: Pack> Learner<'a, L> {
    pub fn new(zero: L, algorithm: &'a Algorithm, context: Context) -> Self {
        let links = &algorithm.links;
        Self {
            zero,
            operations: &algorithm.pipeline.operations,
            sampling: recover(algorithm.sampling.clone().stage(links, context)),
            adapt: recover(algorithm.adapt.clone().stage(links, context)),
            weigh: match &algorithm.weighting {
                Weighting::Changing(rule) => Some(recover(rule.clone().stage(links, context))),
                Weighting::Fixed(_) => None,
            },
            exchange: Exchange::new(zero, links, context),
            buffers: Buffers::new(zero, |buffer| algorithm.pipeline.uses(buffer), context),
            activity: Activity::new(zero, context),
        }
    }

    /// w, with each node's distance from the system.
    #[inline(always)]
    pub fn estimates(&self) -> &Vectors<L> {
        &self.buffers[Buffer::W]
    }

    /// One instant, from w(n − 1) to w(n). With a `leader`, the sampling decisions and link failures are those that it
    /// has just had.
    pub fn step(&mut self, now: &Instant<L>, leader: Option<&Learner<L>>) {
        self.zero.vectorize(
            #[inline(always)]
            || {
                (self.activity.multiplications, self.activity.transmissions) = (self.zero.constant(0.0), 0);
                match leader {
                    Some(leader) => self.exchange.fail_like(&leader.exchange),
                    None => self.exchange.fail_links(),
                }
                for &operation in self.operations {
                    match (operation, leader) {
                        (Operation::Decide, Some(leader)) => {
                            self.activity.sampled.copy_from_slice(&leader.activity.sampled)
                        }
                        (Operation::Learn, Some(_)) => {}
                        _ => self.perform(operation, now),
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn perform(&mut self, operation: Operation, now: &Instant<L>) {
        let Self { buffers, exchange, activity, .. } = self;
        let regressors = |timing| if timing == Timing::Present { now.regressors } else { now.next_regressors };
        match operation {
            Operation::Decide => self.sampling.decide(now, activity),
            Operation::TakeErrors(buffer) => take_errors(now, &buffers[buffer].products, &mut activity.errors),
            Operation::TakeProducts(buffer, timing) => {
                buffers[buffer].take_products(now.padded_system, regressors(timing))
            }
            Operation::Copy { from, to } => {
                let [from, to] = buffers.pair(from, to);
                to.rows.all_mut().copy_from_slice(from.rows.all());
            }
            Operation::Swap { from, to } => {
                let [from, to] = buffers.pair(from, to);
                std::mem::swap(&mut from.rows, &mut to.rows);
            }
            Operation::Adapt(buffer) => self.adapt.run(now, exchange, &mut buffers[buffer].rows, activity),
            Operation::Send(buffer) => exchange.send(&buffers[buffer].rows, activity),
            Operation::Weigh(buffer) => {
                if let Some(weigh) = &mut self.weigh {
                    weigh.run(now.time, exchange, &buffers[buffer].rows, &buffers[Buffer::W].rows, activity);
                }
            }
            Operation::Combine { from, to, timing } => {
                let [from, to] = buffers.pair(from, to);
                exchange.combine(&from.rows, to, (now.padded_system, regressors(timing)), activity);
            }
            Operation::Average(buffer) => exchange.average(&mut buffers[buffer].rows, activity),
            Operation::Add { term, to } => {
                let [term, to] = buffers.pair(term, to);
                for (sum, &term) in to.rows.all_mut().iter_mut().zip(term.rows.all()) {
                    *sum += term;
                }
            }
            Operation::Subtract { term, from } => {
                let [term, from] = buffers.pair(term, from);
                for (rest, &term) in from.rows.all_mut().iter_mut().zip(term.rows.all()) {
                    *rest -= term;
                }
            }
            Operation::Learn => self.sampling.learn(now.time, exchange, activity),
        }
    }

    /// Sets each node's estimate tap by tap, as of the end of the instant `now`.
    pub fn start_at(&mut self, now: &Instant<L>, estimate: impl Fn(usize, usize) -> L) {
        let estimates = &mut self.buffers[Buffer::W];
        for k in 0..self.activity.errors.len() {
            estimates.rows[k].iter_mut().enumerate().for_each(|(tap, w)| *w = estimate(k, tap));
        }
        self.exchange.assume_sent(&estimates.rows);
        estimates.take_products(now.padded_system, now.next_regressors);
    }
}
