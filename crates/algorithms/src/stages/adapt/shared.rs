//! Each node adapts on the samples of its neighbourhood.

use super::{Adapting, sample_of};
use crate::rows::Rows;
use crate::simd::Pack;
use crate::stages::buffers::Activity;
use crate::stages::context::Instant;
use crate::stages::exchange::{Exchange, SharedSample};
use crate::{Adapt, Sample, dot};

impl<A: Adapt, L: Pack> Adapting<A, L> {
    /// A node uses each sample that a member of its neighbourhood took and could send.
    #[inline(always)]
    pub(super) fn on_shared_samples(
        &mut self,
        now: &Instant<L>,
        exchange: &Exchange<L>,
        estimates: &mut Rows<L>,
        activity: &mut Activity<L>,
    ) {
        let (zero, links, live) = (self.memory.zero, exchange.links, activity.live);
        let [mut trial, mut change] = std::mem::take(&mut self.scratch);
        let (one, mut spent) = ([zero.constant(1.0)], zero.constant(0.0));
        let takes_gains = A::ONLY_STEPS && !A::SEQUENTIAL;
        exchange.send_samples(activity);
        if !A::SEQUENTIAL {
            self.link_gains.take_responses(links, &activity.sampled, now.regressors, estimates);
        }
        for k in 0..activity.sampled.len() {
            let (estimate, mut used) = (&mut estimates[k], 0);
            for SharedSample { slot, member, weight, usable: bits } in exchange.shared_samples(k, &activity.sampled) {
                if bits == 0 {
                    self.link_gains.gains[slot] = zero;
                    continue;
                }
                let response = match A::SEQUENTIAL {
                    true => dot(now.regressor(member), estimate),
                    false => L::collect(self.link_gains.responses[slot]),
                };
                let error = now.desired[member] - response;
                let sample = Sample { weight, first: zero.mask(!used), ..sample_of(now, member, error) };
                // Unless samples are taken in turn, only the node's own changes its state.
                let (place, keeps_state) = ((k, now.time), !A::SEQUENTIAL && member != k && self.memory.width > 0);
                if keeps_state {
                    self.states[1].copy_from_slice(self.memory.node(k, now.time).state);
                }
                if A::SEQUENTIAL {
                    spent += self.apply(place, &sample, estimate, (bits, live));
                } else if takes_gains {
                    let mut gain = [zero.constant(0.0)];
                    spent += self.apply(place, &Sample { direction: &one, ..sample }, &mut gain, (bits, live));
                    self.link_gains.gains[slot] = gain[0] * weight;
                } else {
                    trial.copy_from_slice(estimate);
                    spent += self.apply(place, &sample, &mut trial, (bits, live));
                    for ((change, &adapted), &old) in change.iter_mut().zip(&trial).zip(&*estimate) {
                        *change += (adapted - old) * weight;
                    }
                }
                if keeps_state {
                    self.memory.node(k, now.time).state.copy_from_slice(&self.states[1]);
                }
                (used, spent) = (used | bits, spent + one[0].only(bits));
            }
            if !(A::SEQUENTIAL || takes_gains) {
                for (w, change) in estimate.iter_mut().zip(&mut change) {
                    *w += std::mem::replace(change, zero);
                }
            }
        }
        if takes_gains {
            self.link_gains.step(links, &activity.sampled, now.regressors, estimates);
        }
        activity.multiplications += spent;
        self.scratch = [trial, change];
    }
}
