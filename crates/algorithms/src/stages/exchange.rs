//! The exchange: the one place where a node learns anything of another.
//!
//! It knows which links are up, what nodes last sent, and what sending and combining cost.

use std::ops::Range;

use super::buffers::{Activity, Vectors};
use super::channel::{self, Channel, Outbox};
use super::combination::Combination;
use super::context::{Against, Context};
use super::links::Links;
use super::mixing::{self, Mixing};
use super::pipeline::Pipeline;
use super::presence::Presence;
use crate::Operand;
use crate::random::Draws;
use crate::rows::{Rows, narrow};
use crate::simd::{Bits, Pack, keep_only};
use crate::strategy::Buffer;

/// The most numbers that a sampling rule may share with its neighbours.
pub(crate) const MAX_SHARED: usize = 4;

pub(crate) struct Exchange<'a, L: Pack> {
    zero: L,
    taps: usize,
    pub links: &'a Links,
    /// Whether the link in each slot is up. Empty if links never fail.
    up: Vec<Bits>,
    /// The two slots of each link, if links can fail.
    slot_pairs: Vec<[usize; 2]>,
    failures: Draws<L>,
    /// c_ik(n) in each slot. Empty if the weights are the same in all runs and at all instants.
    weights: Vec<L>,
    /// Room for a formula's own weights, while those of failed links are moved.
    moved_weights: Vec<L>,
    /// Room for the one row of [`Mixing::CommonSum`].
    common: Rows<L>,
    /// One for each buffer.
    channels: Vec<Channel<L>>,
    pub presence: Presence,
    /// The multiplications of one combination.
    combination_cost: f64,
}

/// What a node hears of one member of its neighbourhood.
pub(crate) struct Heard<'a, L> {
    pub member: usize,
    pub estimate: &'a [L],
    /// The runs in which the link is up.
    pub up: Bits,
}

/// A sample that a node may adapt on, in the runs of `usable`.
pub(crate) struct SharedSample<L> {
    pub slot: usize,
    pub member: usize,
    pub weight: L,
    pub usable: Bits,
}

/// About how many vectors an exchange holds.
pub(crate) fn vectors_held(links: &Links, pipeline: &Pipeline, taps: usize) -> usize {
    let has_weights = links.can_fail() || links.weights.is_empty();
    usize::from(has_weights) * links.members.len() + pipeline.sent().count() * channel::rows_held(links) * taps
}

impl<'a, L: Pack> Exchange<'a, L> {
    pub fn new(zero: L, links: &'a Links, pipeline: &Pipeline, context: Context) -> Self {
        let (slots, can_fail) = (links.members.len(), links.can_fail());
        let sizes = || (0..context.nodes).map(|k| links.combined_count(k)).filter(|&size| size > 1);
        let channel = |number| Channel::new(zero, links, pipeline.sent().position(|sent| sent.0 == number), context);
        let mut exchange = Self {
            zero,
            taps: context.taps,
            links,
            up: vec![Bits::MAX; if can_fail { slots } else { 0 }],
            slot_pairs: if can_fail { links.slot_pairs() } else { Vec::new() },
            failures: Draws::uniform(zero, context.seed, "link failures", context.batch),
            weights: vec![zero; if can_fail || links.weights.is_empty() { slots } else { 0 }],
            moved_weights: Vec::new(),
            common: Rows::zeros(zero, 1, context.taps),
            channels: (0..pipeline.buffers()).map(channel).collect(),
            presence: Presence::at(links, 1),
            combination_cost: (sizes().sum::<usize>() * context.taps) as f64,
        };
        // Weights that follow the data are equal until they are first set.
        for k in (0..context.nodes).filter(|_| links.weights.is_empty()) {
            exchange.weights_mut(k).fill(zero.constant(1.0 / links.slots(k).len() as f64));
        }
        if can_fail {
            exchange.apply_failures();
        }
        exchange
    }

    /// Begins an instant: draws which links are down, or takes that from a `leader` on the same links.
    #[inline(always)]
    pub fn begin(&mut self, time: usize, leader: Option<&Exchange<L>>) {
        if self.up.is_empty() {
            return;
        }
        let has_changed = time >= self.presence.until;
        if has_changed {
            self.presence = Presence::at(self.links, time);
        }
        if let Some(leader) = leader {
            self.up.copy_from_slice(&leader.up);
        } else if self.links.failure > 0.0 || has_changed || time == 1 {
            for &[there, back] in &self.slot_pairs {
                let works = L::bits(self.failures.next().ge(self.links.failure));
                let up = if self.presence.cut.get(there) == Some(&true) { 0 } else { works };
                (self.up[there], self.up[back]) = (up, up);
            }
        } else {
            return;
        }
        self.apply_failures();
    }

    /// Whether each link is up, in the order of the graph's edges. Empty if links never fail.
    pub fn links_up(&self) -> impl Iterator<Item = Bits> {
        self.slot_pairs.iter().map(|&[slot, _]| self.up[slot])
    }

    #[inline(always)]
    pub fn is_up(&self, slot: usize) -> Bits {
        self.up.get(slot).copied().unwrap_or(Bits::MAX)
    }

    /// Nodes broadcast their `estimates`. Under censoring, only the sampled ones replace what their neighbours hold.
    #[inline(always)]
    pub fn send(&mut self, buffer: Buffer, estimates: &Rows<L>, activity: &mut Activity<L>) {
        let mut senders = 0;
        if let Some(Outbox { message, .. }) = &mut self.channels[buffer.0].honest {
            for (k, &sampled) in activity.sampled.iter().enumerate().filter(|(_, sampled)| **sampled != 0) {
                keep_only(!sampled, &mut message[k], &estimates[k]);
                senders += (sampled & self.presence.speaks[k]).count_ones();
            }
        } else {
            senders = self.presence.speakers * activity.live.count_ones();
        }
        activity.send(if self.links.combines { senders } else { 0 }, self.taps);
    }

    /// Counts the messages that a rule has made, which cost each node so many `bits`. A negative cost is an unknown one.
    #[inline(always)]
    pub fn charge_messages(&self, bits: &[L], activity: &mut Activity<L>) {
        let mut total = self.zero.constant(0.0);
        for ((&bits, &speaks), &sampled) in bits.iter().zip(&self.presence.speaks).zip(&activity.sampled) {
            let runs = speaks & if self.links.censor { sampled } else { activity.live };
            total += L::select(bits.ge(0.0), bits, f64::NAN).only(runs);
            activity.transmissions += (!L::bits(bits.eq(0.0)) & runs).count_ones();
        }
        activity.bits += total.total(activity.live);
    }

    /// Counts one number that each node tells its neighbours, at a `price` in bits. It is sent when it differs from the
    /// `last`. The `numbers` are `stride` apart.
    #[inline(always)]
    pub fn charge_numbers(
        &self,
        (numbers, stride): (&[L], usize),
        last: &mut [L],
        price: f64,
        activity: &mut Activity<L>,
    ) {
        let mut sent = self.zero.constant(0.0);
        for (k, (last, &speaks)) in last.iter_mut().zip(&self.presence.speaks).enumerate() {
            let number = numbers[k * stride];
            sent += L::select(!number.eq(*last) & sent.mask(speaks), 1.0, 0.0);
            *last = number;
        }
        activity.bits += sent.total(activity.live) * price;
    }

    /// Each node passes one estimate on to the next.
    #[inline(always)]
    pub fn charge_round(&self, activity: &mut Activity<L>) {
        let hops = if self.links.nodes() > 1 { self.links.nodes() as u32 } else { 0 };
        activity.send(hops * activity.live.count_ones(), self.taps);
    }

    #[inline(always)]
    pub fn channel(&mut self, buffer: Buffer) -> &mut Channel<L> {
        &mut self.channels[buffer.0]
    }

    /// Lets every node's neighbours hold its row of `estimates`, at no cost, as when an algorithm starts.
    pub fn assume_sent(&mut self, estimates: &Rows<L>) {
        let outboxes = self.channels.iter_mut().filter_map(|channel| channel.honest.as_mut());
        outboxes.for_each(|outbox| outbox.message.all_mut().copy_from_slice(estimates.all()));
    }

    /// Goes on with the noise and the forgeries of another exchange on the same links.
    pub fn take_over(&mut self, other: &Exchange<L>) {
        self.channels.iter_mut().zip(&other.channels).for_each(|(own, other)| own.take_over(other));
    }

    /// Eq. (3b) on a buffer, into `combined`, whose products it takes too.
    /// `weights` are a formula's, in place of the algorithm's.
    #[inline(always)]
    pub fn combine(
        &mut self,
        (buffer, own): (Buffer, &Rows<L>),
        combined: &mut Vectors<L>,
        against: Against<L>,
        weights: Option<&[L]>,
    ) {
        let (links, channel) = (self.links, &self.channels[buffer.0]);
        let weights = match weights {
            Some(given) if !self.up.is_empty() => {
                given.clone_into(&mut self.moved_weights);
                keep_weight_of_failed_links(links, &self.up, &mut self.moved_weights);
                &self.moved_weights
            }
            _ => weights.unwrap_or(&self.weights),
        };
        let (zero, sent) = (self.zero, channel.honest.as_ref().map_or(own, |outbox| &outbox.message));
        // Deviations from several systems take a pass of their own.
        let (Against { systems, regressors }, tour, members) = (against, &links.tour[..], &links.members[..]);
        let system = systems.filter(|systems| systems.starts.is_empty()).map(|systems| systems.heads);
        let mut left = Against { systems: systems.filter(|_| system.is_none()), regressors: None };
        let all = Combination { zero, tour, members, own, sent, combined, system, regressors };
        match &links.mixing {
            _ if !weights.is_empty() => channel.combine(all, weights),
            Mixing::EveryLink => channel.combine(all, &links.weights),
            Mixing::SomeLinks { walk, weights } => channel.combine(all.along(walk), weights),
            Mixing::CommonSum { shares, walk, weights } => {
                mixing::common_sum(zero, shares, own, &mut self.common);
                Combination { sent: &self.common, ..all.along(walk) }.run(weights)
            }
            Mixing::Dense(matrix) => {
                mixing::dense_product(zero, matrix, own, &mut combined.rows);
                left = against;
            }
        }
        if left.systems.is_some() || left.regressors.is_some() {
            combined.take_products(zero, left);
        }
    }

    /// Counts the multiplications of one combination by the algorithm's weights.
    #[inline(always)]
    pub fn charge_combination(&self, activity: &mut Activity<L>) {
        activity.multiplications = activity.multiplications + self.combination_cost;
    }

    /// Brings the weights in line with the links that are down. Weights that follow the data need it once more when set.
    #[inline(always)]
    pub fn apply_failures(&mut self) {
        for (weight, &fixed) in self.weights.iter_mut().zip(&self.links.weights) {
            *weight = self.zero.constant(fixed);
        }
        if !self.up.is_empty() {
            keep_weight_of_failed_links(self.links, &self.up, &mut self.weights);
        }
    }

    /// Sampled nodes send their `estimates` to a centre, and all get the mean over the network. The reply is free.
    #[inline(always)]
    pub fn average(&self, estimates: &mut Rows<L>, activity: &mut Activity<L>) {
        let (taps, stride) = (estimates.taps, estimates.stride);
        let (mean, others) = estimates.all_mut().split_at_mut(stride);
        for row in others.chunks_exact(stride) {
            for (sum, &tap) in mean.iter_mut().zip(row) {
                *sum += tap;
            }
        }
        for sum in mean.iter_mut() {
            *sum = *sum / self.links.nodes() as f64;
        }
        others.chunks_exact_mut(stride).for_each(|row| row.copy_from_slice(mean));
        activity.multiplications = activity.multiplications + taps as f64;
        activity.send(activity.sampled.iter().map(|sampled| sampled.count_ones()).sum(), taps);
    }

    /// The slots of a node's neighbourhood, with the node itself first.
    #[inline(always)]
    pub fn slots(&self, node: usize) -> Range<usize> {
        self.links.slots(node)
    }

    /// What `node` hears in one of its slots, when the nodes have these `estimates` in a buffer.
    #[inline(always)]
    pub fn hear<'b>(&'b self, node: usize, slot: usize, (buffer, estimates): (Buffer, &'b Rows<L>)) -> Heard<'b, L> {
        let member = self.links.members[slot] as usize;
        let estimate = match &self.channels[buffer.0] {
            Channel { heard: Some(heard), .. } => &heard[slot],
            Channel { honest: Some(outbox), .. } if member != node => &outbox.message[member],
            _ => &estimates[member],
        };
        Heard { member, estimate, up: self.is_up(slot) }
    }

    /// The weights of a node's slots, for a rule that follows the data to set.
    #[inline(always)]
    pub fn weights_mut(&mut self, node: usize) -> &mut [L] {
        &mut self.weights[self.links.slots(node)]
    }

    /// c_ik(n) in a slot.
    #[inline(always)]
    pub fn weight(&self, slot: usize) -> L {
        if self.weights.is_empty() { self.zero.constant(self.links.weights[slot]) } else { self.weights[slot] }
    }

    /// Those of all slots. Empty if they never change.
    pub fn varying_weights(&self) -> &[L] {
        &self.weights
    }

    /// A formula's own weights as they were last used, if links can fail.
    pub fn moved_weights(&self) -> &[L] {
        &self.moved_weights
    }

    /// Whether nodes adapt on their neighbours' samples too.
    #[inline(always)]
    pub fn shares_samples(&self) -> bool {
        !self.links.share.is_empty()
    }

    /// Sampled nodes broadcast their sample.
    #[inline(always)]
    pub fn send_samples(&self, activity: &mut Activity<L>) {
        let senders =
            activity.sampled.iter().zip(&self.presence.speaks).map(|(sampled, speaks)| (sampled & speaks).count_ones());
        activity.send(senders.sum(), self.taps + 1);
    }

    /// The samples that reach a node. Its own comes last, with the weight of the links that are down. A censored node
    /// that is not sampled does not listen either.
    #[inline(always)]
    pub fn shared_samples<'b>(&'b self, node: usize, sampled: &'b [Bits]) -> SharedSamples<'b, L> {
        let slots = self.links.slots(node);
        SharedSamples {
            exchange: self,
            sampled,
            listening: if self.links.censor { sampled[node] } else { Bits::MAX },
            own_weight: self.zero.constant(self.links.share[slots.start]),
            next: slots.start + 1,
            slots,
        }
    }

    /// Gives each node Σ c_ik x_i for the first `count` of the `width` numbers that each node has in `states`.
    #[inline(always)]
    pub fn combine_numbers(&self, states: &[L], (width, count): (usize, usize), heard: &mut [L]) {
        if self.links.has_centre {
            for j in 0..count {
                let mut sum = self.zero;
                for state in states.chunks_exact(width) {
                    sum += state[j];
                }
                let mean = sum / self.links.nodes() as f64;
                heard[j..].iter_mut().step_by(count).for_each(|heard| *heard = mean);
            }
        } else if self.weights.is_empty() {
            self.weigh_numbers(&self.links.weights, states, (width, count), heard);
        } else {
            self.weigh_numbers(&self.weights, states, (width, count), heard);
        }
    }

    #[inline(always)]
    fn weigh_numbers(
        &self,
        weights: &[impl Operand<L>],
        states: &[L],
        (width, count): (usize, usize),
        heard: &mut [L],
    ) {
        let (members, width, zero) = (&self.links.members[..], narrow(width), self.zero.constant(0.0));
        for &[k, first, end] in &self.links.tour {
            let (slots, mut sums) = (first as usize..end as usize, [zero; MAX_SHARED]);
            for (&member, weight) in members[slots.clone()].iter().zip(&weights[slots]) {
                let shared = &states[member as usize * width..member as usize * width + count];
                for j in 0..count {
                    sums[j] += shared[j] * weight.like(zero);
                }
            }
            heard[k as usize * count..][..count].copy_from_slice(&sums[..count]);
        }
    }
}

/// The weight of a link that is down goes to the node itself.
#[inline(always)]
fn keep_weight_of_failed_links<L: Pack>(links: &Links, up: &[Bits], weights: &mut [L]) {
    for k in 0..links.nodes() {
        let (own, others) = weights[links.slots(k)].split_at_mut(1);
        for (weight, &up) in others.iter_mut().zip(&up[links.slots(k)][1..]) {
            own[0] += weight.only(!up);
            *weight = weight.only(up);
        }
    }
}

/// [`Exchange::shared_samples`]. A closure in its place would be compiled without the CPU's wide registers.
pub(crate) struct SharedSamples<'a, L: Pack> {
    exchange: &'a Exchange<'a, L>,
    sampled: &'a [Bits],
    listening: Bits,
    own_weight: L,
    slots: Range<usize>,
    next: usize,
}

impl<L: Pack> Iterator for SharedSamples<'_, L> {
    type Item = SharedSample<L>;

    #[inline(always)]
    fn next(&mut self) -> Option<SharedSample<L>> {
        let (links, is_own) = (self.exchange.links, self.next == self.slots.end);
        if self.next > self.slots.end {
            return None;
        }
        let slot = if is_own { self.slots.start } else { self.next };
        self.next += 1;
        let (member, up) = (links.members[slot] as usize, self.exchange.is_up(slot));
        let weight = if is_own { self.own_weight } else { self.own_weight.constant(links.share[slot]) };
        self.own_weight += weight.only(!up);
        Some(SharedSample {
            slot,
            member,
            weight,
            usable: self.sampled[member] & up & self.listening & L::bits(weight.gt(0.0)),
        })
    }
}
