//! The errors of one instant, as means over the nodes.

use super::learner::Learner;
use crate::Level;
use crate::simd::Pack;
use crate::stages::context::Instant;

/// What one instant gave, run by run. The errors are means over the nodes.
pub(super) struct Powers<L> {
    pub nmsd: L,
    pub nmse: L,
    pub emse: L,
    /// The nodes that were sampled.
    pub samples: L,
    /// The nodes that had a usable sample.
    pub usable: usize,
}

impl<L: Pack> Powers<L> {
    #[inline(always)]
    pub fn of(now: &Instant<L>, learner: &Learner<L>) -> Self {
        let (activity, counted) = (&learner.activity, &learner.exchange.presence.counted[..]);
        if !(counted.is_empty() && now.usable.is_empty() && now.systems.beyond.is_empty()) {
            return Self::of_some(now, learner, counted);
        }
        let (errors, zero) = (&activity.errors[..], activity.multiplications.constant(0.0));
        let (noise, products) = (&now.noise[..errors.len()], &learner.estimates().products[..errors.len()]);
        let (whole, [mut deviations, mut squares, mut excess]) = (errors.len() / L::SPAN, [zero.spread(); 3]);
        for first in (0..whole).map(|vector| vector * L::SPAN) {
            let (error, noise, mut deviation) =
                (L::load(&errors[first..]), L::load(&noise[first..]), products[first].deviation);
            for other in &products[first + 1..first + L::SPAN] {
                deviation += other.deviation;
            }
            (deviations, squares, excess) =
                (deviations + deviation, squares + error * error, excess + (error - noise) * (error - noise));
        }
        let (mut nmse, mut emse, per_node) = (L::collect(squares), L::collect(excess), 1.0 / errors.len() as f64);
        for k in whole * L::SPAN..errors.len() {
            deviations += products[k].deviation;
            (nmse, emse) = (nmse + errors[k] * errors[k], emse + (errors[k] - noise[k]) * (errors[k] - noise[k]));
        }
        let (nmsd, samples) = (L::collect(deviations) * per_node, zero.count(&activity.sampled));
        Self { nmsd, nmse: nmse * per_node, emse: emse * per_node, samples, usable: errors.len() }
    }

    /// The same where some nodes do not count, lack a sample, or cannot match all of their system.
    #[inline(always)]
    fn of_some(now: &Instant<L>, learner: &Learner<L>, counted: &[bool]) -> Self {
        let is_counted = |node: usize| counted.get(node) != Some(&false);
        let (activity, estimates, mut counted) = (&learner.activity, learner.estimates(), 0);
        let [mut nmse, mut emse, mut samples] = [activity.multiplications.constant(0.0); 3];
        let (mut deviations, one, mut usable) = (nmse.spread(), nmse.constant(1.0), 0);
        let nodes = estimates.products.iter().zip(&activity.errors).zip(now.noise).zip(&activity.sampled);
        for (k, (((products, &error), &noise), &sampled)) in nodes.enumerate() {
            if !is_counted(k) {
                continue;
            }
            counted += 1;
            deviations += products.deviation;
            samples += one.only(sampled);
            if now.usable.get(k) != Some(&false) {
                nmse += error * error;
                emse += (error - noise) * (error - noise);
                usable += 1;
            }
        }
        let (per_node, per_usable) = (1.0 / f64::from(counted), 1.0 / usable.max(1) as f64);
        let mut deviations = L::collect(deviations);
        for k in 0..if now.systems.beyond.is_empty() { 0 } else { now.noise.len() } {
            deviations = if is_counted(k) { now.systems.deviation(k, deviations) } else { deviations };
        }
        let (nmsd, nmse, emse) = (deviations * per_node, nmse * per_usable, emse * per_usable);
        Self { nmsd, nmse, emse, samples, usable }
    }

    #[inline(always)]
    pub fn level(&self, level: Level) -> L {
        level.pick(self.nmsd, self.nmse)
    }
}
