//! One algorithm on one batch: the order of the phases under each strategy.

use fearless_simd::Simd;

use super::adapt_phase::AdaptPhase;
use super::mix::Mix;
use super::phase::{Board, Context, Rows, recover};
use super::sampling_phase::SamplingPhase;
use super::source::Instant;
use super::weigh_phase::WeighPhase;
use crate::lanes::{Bits, Lanes, keep_only};
use crate::random::Uniforms;
use crate::real::squared_distance;
use crate::registry::Weighting;
use crate::{Algorithm, Real, Strategy};

pub(super) struct Learner<'a, S: Simd> {
    simd: S,
    pub algorithm: &'a Algorithm,
    pub adapt: Box<dyn AdaptPhase<S>>,
    sampling: Box<dyn SamplingPhase<S>>,
    weigh: Option<Box<dyn WeighPhase<S>>>,
    pub board: Board<S>,
    /// ‖w° − w_k(n)‖².
    pub deviations: Vec<Lanes<S>>,
    /// Where the combination step writes.
    spare: Rows<S>,
    /// Under censoring, the estimate that each node last sent.
    sent: Option<Rows<S>>,
    /// The two slots of each link, if links can fail.
    pub failing: Vec<[usize; 2]>,
    failures: Uniforms,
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

impl<'a, S: Simd> Learner<'a, S> {
    pub fn new(simd: S, algorithm: &'a Algorithm, context: Context) -> Self {
        let (links, zero, fails) = (&algorithm.links, Lanes::splat(simd, 0.0), algorithm.link_failure > 0.0);
        let rows = || Rows::zeros(simd, context.nodes, context.taps);
        let weigh = match &algorithm.weighting {
            Weighting::Changing(rule) => Some(recover(rule.clone().phase(links, context))),
            Weighting::Fixed(_) => None,
        };
        let board = Board {
            estimates: rows(),
            errors: vec![zero; context.nodes],
            sampled: vec![0; context.nodes],
            up: vec![Bits::MAX; if fails { links.members.len() } else { 0 }],
            weights: vec![zero; if fails || weigh.is_some() { links.members.len() } else { 0 }],
            spent: zero,
            live: context.live,
        };
        Self {
            simd,
            algorithm,
            adapt: recover(algorithm.adapt.clone().phase(algorithm, context)),
            sampling: recover(algorithm.sampling.clone().phase(context)),
            weigh,
            board,
            deviations: vec![zero; context.nodes],
            spare: rows(),
            sent: algorithm.censor.then(rows),
            failing: if fails { links.slot_pairs() } else { Vec::new() },
            failures: Uniforms::new(context.seed, "link failures", context.batch),
        }
    }

    /// One instant, from w(n − 1) to w(n).
    pub fn step(&mut self, now: &Instant<S>) {
        self.simd.vectorize(
            #[inline(always)]
            || self.phases(now),
        );
    }

    #[inline(always)]
    fn phases(&mut self, now: &Instant<S>) {
        let algorithm = self.algorithm;
        self.board.spent = Lanes::splat(self.simd, 0.0);
        self.fail_links();
        self.sampling.decide(now, &mut self.board);
        match algorithm.strategy {
            Strategy::Atc => {
                if self.weigh.is_some() {
                    self.spare.values.copy_from_slice(&self.board.estimates.values);
                }
                self.adapt.run(algorithm, now, &mut self.board);
                self.send();
                if let Some(weigh) = &mut self.weigh {
                    weigh.run(&algorithm.links, now.time, self.sent.as_ref(), &self.spare, &mut self.board);
                }
                self.combine(now);
                std::mem::swap(&mut self.board.estimates, &mut self.spare);
            }
            Strategy::Cta => {
                self.combine(now);
                std::mem::swap(&mut self.board.estimates, &mut self.spare);
                self.adapt.run(algorithm, now, &mut self.board);
            }
            Strategy::Consensus => {
                // w = (combined − old w) + ψ, where ψ is adapted from the old w.
                self.combine(now);
                for (combined, &old) in self.spare.values.iter_mut().zip(&self.board.estimates.values) {
                    *combined -= old;
                }
                self.adapt.run(algorithm, now, &mut self.board);
                for (adapted, &pull) in self.board.estimates.values.iter_mut().zip(&self.spare.values) {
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
            for (k, deviation) in self.deviations.iter_mut().enumerate() {
                *deviation = squared_distance(&self.board.estimates[k], now.system);
            }
        }
        self.sampling.learn(algorithm, now.time, &mut self.board);
    }

    #[inline(always)]
    fn fail_links(&mut self) {
        for &[there, back] in &self.failing {
            let up = Lanes::bits(self.failures.next(self.board.spent).ge(self.algorithm.link_failure));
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
    fn combine(&mut self, now: &Instant<S>) {
        let (links, Board { estimates, weights, up, .. }) = (&self.algorithm.links, &mut self.board);
        if !up.is_empty() {
            for (weight, &fixed) in weights.iter_mut().zip(&links.weights) {
                *weight = Lanes::splat(self.simd, fixed);
            }
            for k in 0..links.nodes() {
                let (own, others) = weights[links.slots(k)].split_at_mut(1);
                for (weight, &up) in others.iter_mut().zip(&up[links.slots(k)][1..]) {
                    own[0] += weight.only(!up);
                    *weight = weight.only(up);
                }
            }
        }
        let (sent, system) = (self.sent.as_ref().unwrap_or(estimates), now.system);
        let mix =
            Mix { links, own: estimates, sent, system, combined: &mut self.spare, deviations: &mut self.deviations };
        if weights.is_empty() { mix.run(&links.weights) } else { mix.run(weights) }
    }

    /// All nodes started from one w, so the mean of their ψ is w moved by the mean correction.
    #[inline(always)]
    fn average_all(&mut self) {
        let (estimates, nodes) = (&mut self.board.estimates, self.deviations.len());
        let (mean, others) = estimates.values.split_at_mut(estimates.stride);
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
