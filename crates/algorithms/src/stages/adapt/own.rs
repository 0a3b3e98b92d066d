//! Each sampled node adapts on its own sample.

use super::gains::Gains;
use super::{Adapting, apply};
use crate::rows::{Rows, narrow};
use crate::simd::{Bits, Pack};
use crate::stages::buffers::Activity;
use crate::stages::context::{Instant, Regressors};
use crate::stages::memory::Memory;
use crate::{Adapt, Sample};

impl<A: Adapt, L: Pack> Adapting<A, L> {
    #[inline(always)]
    pub(super) fn on_own_samples(&mut self, now: &Instant<L>, estimates: &mut Rows<L>, activity: &mut Activity<L>) {
        let (saved, stride) = ([&mut self.saved[..], &mut self.states[0][..]], estimates.stride);
        let given = (now, &*activity, &self.costs[..]);
        if A::ONLY_STEPS {
            let spent = gains_on_own(&*self.rule, &mut self.memory, given, &mut self.gains, saved[1]);
            activity.multiplications += spent;
            self.gains.step(now.regressors, estimates);
        } else {
            let spent = each_on_its_own(&*self.rule, &mut self.memory, given, estimates.all_mut(), stride, saved);
            activity.multiplications += spent;
        }
    }
}

/// Applies any rule to the estimates. Returns what that cost.
///
/// The estimates are an argument of their own, so that the compiler knows that writing them changes nothing else.
#[inline(always)]
fn each_on_its_own<A: Adapt, L: Pack>(
    rule: &A,
    memory: &mut Memory<L>,
    (now, activity, costs): (&Instant<L>, &Activity<L>, &[f64]),
    estimates: &mut [L],
    stride: usize,
    [saved, saved_state]: [&mut [L]; 2],
) -> L {
    let (nodes, taps, live) = (activity.sampled.len(), now.taps, activity.live);
    let (errors, desired, costs) = (&activity.errors[..nodes], &now.desired[..nodes], &costs[..nodes]);
    let (one, mut spent) = (memory.zero.constant(1.0), memory.zero.constant(0.0));
    let (Regressors { lines, stride: line_stride }, stride) = (now.regressors, narrow(stride));
    let (line_stride, taps) = (narrow(line_stride), narrow(taps));
    for (k, &bits) in activity.sampled.iter().enumerate() {
        if bits != 0 {
            let (at, from) = (narrow(k) * stride, narrow(k) * line_stride);
            let (regressor, first) = (&lines[from..from + taps], one.mask(Bits::MAX));
            let sample = Sample {
                node: k,
                regressor,
                desired: desired[k],
                error: errors[k],
                weight: one,
                first,
                direction: regressor,
            };
            let mut node = memory.node(k, now.time);
            apply(rule, &mut node, &sample, &mut estimates[at..at + taps], (bits, live), [saved, saved_state]);
            spent += (node.spent + costs[k]).only(bits);
        }
    }
    spent
}

/// Lists the gain of each sampled node, for a rule that only steps. Returns what they cost.
#[inline(always)]
fn gains_on_own<A: Adapt, L: Pack>(
    rule: &A,
    memory: &mut Memory<L>,
    (now, activity, costs): (&Instant<L>, &Activity<L>, &[f64]),
    gains: &mut Gains<L>,
    saved_state: &mut [L],
) -> L {
    let (nodes, live) = (activity.sampled.len(), activity.live);
    let (sampled, errors, costs) = (&activity.sampled[..], &activity.errors[..nodes], &costs[..nodes]);
    let (desired, one, mut spent) = (&now.desired[..nodes], memory.zero.constant(1.0), memory.zero.constant(0.0));
    let (Regressors { lines, stride }, taps, time) = (now.regressors, narrow(now.taps), now.time);
    let (listed, gains) = gains.list(sampled);
    for (&k, slot) in listed.iter().zip(gains) {
        let (k, from) = (k as usize, k as usize * narrow(stride));
        let (regressor, first, direction) = (&lines[from..from + taps], one.mask(Bits::MAX), &[one]);
        let sample =
            Sample { node: k, regressor, desired: desired[k], error: errors[k], weight: one, first, direction };
        let (mut node, mut gain) = (memory.node(k, time), [one.constant(-0.0)]);
        apply(rule, &mut node, &sample, &mut gain, (sampled[k], live), [&mut [one], saved_state]);
        (*slot, spent) = (gain[0], spent + (node.spent + costs[k]).only(sampled[k]));
    }
    spent
}
