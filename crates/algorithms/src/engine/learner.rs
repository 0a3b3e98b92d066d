//! One algorithm on one batch: the order of the phases under each strategy.

use super::Links;
use super::adapt_phase::AdaptPhase;
use super::mix::{Mix, Reading};
use super::phase::{Board, Context, recover};
use super::rows::Rows;
use super::sampling_phase::SamplingPhase;
use super::source::{Instant, Regressors};
use super::weigh_phase::WeighPhase;
use crate::random::Draws;
use crate::registry::Weighting;
use crate::simd::{Bits, Pack, keep_only};
use crate::{Algorithm, Strategy};

pub(super) struct Learner<'a, L: Pack> {
    zero: L,
    pub algorithm: &'a Algorithm,
    pub adapt: Box<dyn AdaptPhase<L>>,
    sampling: Box<dyn SamplingPhase<L>>,
    weigh: Option<Box<dyn WeighPhase<L>>>,
    pub board: Board<L>,
    unlinked: Links,
    set_aside: Vec<Reading<L>>,
    /// Where the combination step writes.
    spare: Rows<L>,
    /// Under censoring, the estimate that each node last sent.
    sent: Option<Rows<L>>,
    /// The two slots of each link, if links can fail.
    pub failing: Vec<[usize; 2]>,
    failures: Draws<L>,
}

/// About how many vectors a learner holds.
pub(super) fn vectors(algorithm: &Algorithm, taps: f64) -> f64 {
    let [node_state, link_state] = match &algorithm.weighting {
        Weighting::Changing(rule) => rule.state_widths().map(|width| width + 1),
        Weighting::Fixed(_) => [0, usize::from(algorithm.link_failure > 0.0)],
    };
    let states = algorithm.adapt.state_width() + algorithm.sampling.state_width() + node_state + 4;
    let per_node = taps * if algorithm.censor { 3.0 } else { 2.0 } + states as f64;
    algorithm.links.nodes() as f64 * per_node + algorithm.links.members.len() as f64 * link_state as f64
}

impl<'a, L: Pack> Learner<'a, L> {
    pub fn new(zero: L, algorithm: &'a Algorithm, context: Context) -> Self {
        let (links, fails) = (&algorithm.links, algorithm.link_failure > 0.0);
        let rows = || Rows::zeros(zero, context.nodes, context.taps);
        let weigh = match &algorithm.weighting {
            Weighting::Changing(rule) => Some(recover(rule.clone().phase(links, context))),
            Weighting::Fixed(_) => None,
        };
        let board = Board {
            estimates: rows(),
            readings: vec![Reading { deviation: zero.spread(), response: zero.spread() }; context.nodes],
            errors: vec![zero; context.nodes],
            sampled: vec![0; context.nodes],
            up: vec![Bits::MAX; if fails { links.members.len() } else { 0 }],
            weights: vec![zero; if fails || weigh.is_some() { links.members.len() } else { 0 }],
            spent: zero,
            live: context.live,
        };
        Self {
            zero,
            algorithm,
            adapt: recover(algorithm.adapt.clone().phase(algorithm, context)),
            sampling: recover(algorithm.sampling.clone().phase(context)),
            weigh,
            set_aside: board.readings.clone(),
            board,
            unlinked: Links::none(context.nodes),
            spare: rows(),
            sent: algorithm.censor.then(rows),
            failing: if fails { links.slot_pairs() } else { Vec::new() },
            failures: Draws::uniform(zero, context.seed, "link failures", context.batch),
        }
    }

    /// One instant, from w(n − 1) to w(n).
    pub fn step(&mut self, now: &Instant<L>) {
        self.zero.vectorize(
            #[inline(always)]
            || {
                self.board.spent = self.zero.constant(0.0);
                self.fail_links();
                self.sampling.decide(now, &mut self.board);
                self.update(now);
                self.sampling.learn(self.algorithm, now.time, &mut self.board);
            },
        );
    }

    /// The same instant as `leader` has just taken, with its sampling decisions and link failures.
    pub fn step_like(&mut self, now: &Instant<L>, leader: &Learner<L>) {
        self.board.sampled.copy_from_slice(&leader.board.sampled);
        self.board.up.copy_from_slice(&leader.board.up);
        self.zero.vectorize(
            #[inline(always)]
            || self.update(now),
        );
    }

    /// Sets each node's estimate tap by tap, as of the end of the instant `now`.
    pub fn start_at(&mut self, now: &Instant<L>, estimate: impl Fn(usize, usize) -> L) {
        for k in 0..self.board.errors.len() {
            self.board.estimates[k].iter_mut().enumerate().for_each(|(tap, w)| *w = estimate(k, tap));
            self.sent.iter_mut().for_each(|sent| sent[k].copy_from_slice(&self.board.estimates[k]));
        }
        self.read(now);
    }

    /// Combining over no links changes no estimate, and takes the readings.
    fn read(&mut self, now: &Instant<L>) {
        let (links, Board { estimates, readings, .. }) = (&self.unlinked, &mut self.board);
        let (system, combined) = (now.padded_system, &mut self.spare);
        Mix { links, own: estimates, sent: estimates, system, combined, regressors: now.next, readings }
            .run(&links.weights);
    }

    #[inline(always)]
    fn update(&mut self, now: &Instant<L>) {
        let algorithm = self.algorithm;
        match algorithm.strategy {
            Strategy::Atc => {
                if self.weigh.is_some() {
                    self.spare.all_mut().copy_from_slice(self.board.estimates.all());
                }
                self.adapt.run(algorithm, now, &mut self.board);
                self.send();
                if let Some(weigh) = &mut self.weigh {
                    weigh.run(&algorithm.links, now.time, self.sent.as_ref(), &self.spare, &mut self.board);
                }
                self.combine(now, now.next);
                std::mem::swap(&mut self.board.estimates, &mut self.spare);
            }
            Strategy::Cta => {
                self.combine(now, now.regressors);
                std::mem::swap(&mut self.board.estimates, &mut self.spare);
                self.adapt.run(algorithm, now, &mut self.board);
            }
            Strategy::Consensus => {
                // w = (combined − old w) + ψ, where ψ is adapted from the old w, whose readings must stay.
                std::mem::swap(&mut self.board.readings, &mut self.set_aside);
                self.combine(now, now.regressors);
                std::mem::swap(&mut self.board.readings, &mut self.set_aside);
                for (combined, &old) in self.spare.all_mut().iter_mut().zip(self.board.estimates.all()) {
                    *combined -= old;
                }
                self.adapt.run(algorithm, now, &mut self.board);
                for (adapted, &pull) in self.board.estimates.all_mut().iter_mut().zip(self.spare.all()) {
                    *adapted += pull;
                }
            }
            Strategy::Centralized => {
                self.adapt.run(algorithm, now, &mut self.board);
                self.average_all();
            }
        }
        if algorithm.strategy != Strategy::Atc {
            self.send();
            self.read(now);
        }
    }

    #[inline(always)]
    fn fail_links(&mut self) {
        for &[there, back] in &self.failing {
            let up = L::bits(self.failures.next().ge(self.algorithm.link_failure));
            (self.board.up[there], self.board.up[back]) = (up, up);
        }
    }

    /// Under censoring, only sampled nodes replace what their neighbours hold.
    #[inline(always)]
    fn send(&mut self) {
        let Some(sent) = &mut self.sent else { return };
        for (k, &bits) in self.board.sampled.iter().enumerate() {
            if bits != 0 {
                keep_only(!bits, &mut sent[k], &self.board.estimates[k]);
            }
        }
    }

    /// Combines the estimates into `spare`. The weight of a link that is down goes to the node itself.
    #[inline(always)]
    fn combine(&mut self, now: &Instant<L>, regressors: Regressors<L>) {
        let (links, Board { estimates, readings, weights, up, .. }) = (&self.algorithm.links, &mut self.board);
        if !up.is_empty() {
            for (weight, &fixed) in weights.iter_mut().zip(&links.weights) {
                *weight = self.zero.constant(fixed);
            }
            for k in 0..links.nodes() {
                let (own, others) = weights[links.slots(k)].split_at_mut(1);
                for (weight, &up) in others.iter_mut().zip(&up[links.slots(k)][1..]) {
                    own[0] += weight.only(!up);
                    *weight = weight.only(up);
                }
            }
        }
        let (sent, system) = (self.sent.as_ref().unwrap_or(estimates), now.padded_system);
        let mix = Mix { links, own: estimates, sent, system, combined: &mut self.spare, regressors, readings };
        if weights.is_empty() { mix.run(&links.weights) } else { mix.run(weights) }
    }

    /// All nodes started from one w, so the mean of their ψ is w moved by the mean correction.
    #[inline(always)]
    fn average_all(&mut self) {
        let (estimates, nodes) = (&mut self.board.estimates, self.board.errors.len());
        let stride = estimates.stride;
        let (mean, others) = estimates.all_mut().split_at_mut(stride);
        for row in others.chunks_exact(mean.len()) {
            for (sum, &w) in mean.iter_mut().zip(row) {
                *sum += w;
            }
        }
        for sum in mean.iter_mut() {
            *sum = *sum / nodes as f64;
        }
        others.chunks_exact_mut(mean.len()).for_each(|row| row.copy_from_slice(mean));
    }
}
