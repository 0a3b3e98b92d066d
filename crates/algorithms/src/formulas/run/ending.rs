//! What follows a tape: counting its cost, and handing its result to the engine.

use difflab_formula::Body;

use super::Machine;
use crate::formulas::tape::{Combiner, Counted, Ending, Extent, Routine};
use crate::simd::Pack;
use crate::stages::buffers::{Activity, Buffers};
use crate::stages::context::Instant;
use crate::stages::exchange::Exchange;
use crate::stages::links::Links;

impl<L: Pack> Machine<'_, L> {
    /// The multiplications of a routine that are fixed, or those that are not, but for those of each sample.
    #[inline(always)]
    pub(super) fn cost(&self, routine: &Routine, fixed: bool, links: &Links) -> L {
        let mut sum = self.zero.constant(0.0);
        for cost in &routine.costs {
            if let Counted::Ones { place, on_links, is_fixed } = cost.of
                && is_fixed == fixed
            {
                let (flags, rows) =
                    (self.registers[place.register].all(), if on_links { links.members.len() } else { links.nodes() });
                let mut ones = self.zero.constant(0.0);
                match place.extent {
                    Extent::Uniform => ones = flags[0] * rows as f64,
                    _ => flags[..rows].iter().for_each(|&flag| ones += flag),
                }
                sum += ones * cost.each;
            }
        }
        sum
    }

    #[inline(always)]
    pub(super) fn charge(&mut self, index: usize, exchange: &Exchange<L>, activity: &mut Activity<L>) {
        let (routine, prepared) = (&self.compiled.routines[index], &self.routines[index]);
        activity.multiplications += prepared.fixed_cost + self.cost(routine, false, exchange.links);
        for cost in routine.costs.iter().filter(|cost| matches!(cost.of, Counted::Samples)) {
            let samples: u32 = activity.sampled.iter().map(|bits| bits.count_ones()).sum();
            activity.multiplications += self.zero.constant(f64::from(samples) * cost.each).only(1);
        }
        activity
            .send(routine.messages * exchange.presence.speakers * activity.live.count_ones(), self.compiled.rule.taps);
        for (&(place, price), sent) in routine.numbers.iter().zip(&mut self.routines[index].sent) {
            exchange.charge_numbers((self.registers[place.register].all(), 1), sent, price, activity);
        }
        if routine.body == Some(Body::Adapt) && exchange.shares_samples() {
            exchange.send_samples(activity);
        }
    }

    #[inline(always)]
    pub(super) fn end(
        &self,
        ending: Ending,
        now: &Instant<L>,
        buffers: &mut Buffers<L>,
        exchange: &mut Exchange<L>,
        activity: &mut Activity<L>,
    ) {
        match ending {
            Ending::Nothing | Ending::Send { bits: None, .. } => {}
            Ending::Send { bits: Some(place), .. } => {
                exchange.charge_messages(self.registers[place.register].all(), activity)
            }
            Ending::Relay => {
                activity.errors.copy_from_slice(&self.errors);
                exchange.charge_round(activity);
            }
            Ending::Decide(place) => {
                let (live, mut decided) = (activity.live, activity.live);
                let decisions = self.registers[place.register].all();
                for (k, (sampled, &decision)) in activity.sampled.iter_mut().zip(decisions).enumerate() {
                    *sampled = L::bits(decision.abs().gt(0.0)) & live;
                    decided &= if now.usable.get(k) == Some(&false) { live } else { L::bits(decision.eq(decision)) };
                }
                activity.undecided |= live & !decided;
                activity.skip_unusable(now.usable);
            }
            Ending::Combine { from: buffer, to, needs, by } => {
                let ([from, to], against) = (buffers.pair(buffer, to), now.against(needs));
                let weights = match by {
                    Combiner::Tape => return to.take_products(self.zero, against),
                    Combiner::FixedWeights => None,
                    Combiner::Weights(place) => Some(self.registers[place.register].all()),
                };
                exchange.combine((buffer, &from.rows), to, against, weights);
            }
        }
    }
}
