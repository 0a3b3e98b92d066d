//! The exchange: the one place where a node learns anything of another.
//!
//! It knows which links are up, what censored nodes last sent, and what sending and combining cost.

use std::ops::Range;

use super::buffers::{Activity, Vectors};
use super::combination::Combination;
use super::context::{Context, Regressors, Systems};
use super::links::Links;
use super::pipeline::Pipeline;
use crate::Operand;
use crate::random::Draws;
use crate::rows::Rows;
use crate::simd::{Bits, Pack, keep_only};
use crate::strategy::Buffer;

/// The most numbers that a sampling rule may share with its neighbours.
pub(crate) const MAX_SHARED: usize = 4;

pub(crate) struct Exchange<'a, L: Pack> {
    zero: L,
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
    /// Under censoring, what each node last sent of each buffer that is sent.
    last_sent: Vec<Option<Rows<L>>>,
    /// The nodes that have a neighbour to send their estimate to, and the multiplications of one combination.
    senders: u32,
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
    let has_weights = links.failure > 0.0 || links.weights.is_empty();
    let messages = if links.censor { pipeline.sent().count() } else { 0 };
    usize::from(has_weights) * links.members.len() + messages * links.nodes() * taps
}

impl<'a, L: Pack> Exchange<'a, L> {
    pub fn new(zero: L, links: &'a Links, pipeline: &Pipeline, context: Context) -> Self {
        let (slots, can_fail) = (links.members.len(), links.failure > 0.0);
        let sizes = || (0..context.nodes).map(|k| links.combined_count(k)).filter(|&size| size > 1);
        let message = |number| {
            let is_kept = links.censor && pipeline.sent().any(|sent| sent.0 == number);
            is_kept.then(|| Rows::zeros(zero, context.nodes, context.taps))
        };
        let mut exchange = Self {
            zero,
            links,
            up: vec![Bits::MAX; if can_fail { slots } else { 0 }],
            slot_pairs: if can_fail { links.slot_pairs() } else { Vec::new() },
            failures: Draws::uniform(zero, context.seed, "link failures", context.batch),
            weights: vec![zero; if can_fail || links.weights.is_empty() { slots } else { 0 }],
            moved_weights: Vec::new(),
            last_sent: (0..pipeline.buffers()).map(message).collect(),
            senders: sizes().count() as u32,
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

    /// Draws which links are down at this instant.
    #[inline(always)]
    pub fn fail_links(&mut self) {
        for &[there, back] in &self.slot_pairs {
            let up = L::bits(self.failures.next().ge(self.links.failure));
            (self.up[there], self.up[back]) = (up, up);
        }
        if !self.up.is_empty() {
            self.apply_failures();
        }
    }

    /// Takes the failures of another exchange on the same links.
    #[inline(always)]
    pub fn fail_like(&mut self, other: &Exchange<L>) {
        if !self.up.is_empty() {
            self.up.copy_from_slice(&other.up);
            self.apply_failures();
        }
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
        let Some(last_sent) = &mut self.last_sent[buffer.0] else {
            activity.transmissions += self.senders * activity.live.count_ones();
            return;
        };
        for (k, &sampled) in activity.sampled.iter().enumerate().filter(|(_, sampled)| **sampled != 0) {
            keep_only(!sampled, &mut last_sent[k], &estimates[k]);
            activity.transmissions += if self.links.combined_count(k) > 1 { sampled.count_ones() } else { 0 };
        }
    }

    /// Lets every node's neighbours hold its row of `estimates`, at no cost, as when an algorithm starts.
    pub fn assume_sent(&mut self, estimates: &Rows<L>) {
        self.last_sent.iter_mut().flatten().for_each(|sent| sent.all_mut().copy_from_slice(estimates.all()));
    }

    /// Eq. (3b) on a buffer, into `combined`, whose products it takes with these systems and these regressors.
    /// `weights` are a formula's, in place of the algorithm's.
    #[inline(always)]
    pub fn combine(
        &mut self,
        (buffer, own): (Buffer, &Rows<L>),
        combined: &mut Vectors<L>,
        (systems, regressors): (Systems<L>, Regressors<L>),
        weights: Option<&[L]>,
    ) {
        let (links, sent) = (self.links, self.last_sent[buffer.0].as_ref().unwrap_or(own));
        let Vectors { rows: combined, products } = combined;
        let combination = Combination { links, own, sent, systems, combined, regressors, products };
        let weights = match weights {
            Some(given) if !self.up.is_empty() => {
                given.clone_into(&mut self.moved_weights);
                keep_weight_of_failed_links(links, &self.up, &mut self.moved_weights);
                &self.moved_weights
            }
            _ => weights.unwrap_or(&self.weights),
        };
        if weights.is_empty() { combination.run(&links.weights) } else { combination.run(weights) }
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
        activity.transmissions += activity.sampled.iter().map(|sampled| sampled.count_ones()).sum::<u32>();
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
        let sent = self.last_sent[buffer.0].as_ref().filter(|_| member != node).unwrap_or(estimates);
        Heard { member, estimate: &sent[member], up: self.is_up(slot) }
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

    /// A formula's own weights as they were last used, if links can fail.
    pub fn moved_weights(&self) -> &[L] {
        &self.moved_weights
    }

    /// Under censoring, what the nodes last sent of a buffer.
    pub fn message(&mut self, buffer: Buffer) -> Option<&mut Rows<L>> {
        self.last_sent[buffer.0].as_mut()
    }

    /// Whether nodes adapt on their neighbours' samples too.
    #[inline(always)]
    pub fn shares_samples(&self) -> bool {
        !self.links.share.is_empty()
    }

    /// Sampled nodes broadcast their sample.
    #[inline(always)]
    pub fn send_samples(&self, activity: &mut Activity<L>) {
        for (k, sampled) in activity.sampled.iter().enumerate() {
            activity.transmissions += if self.links.slots(k).len() > 1 { sampled.count_ones() } else { 0 };
        }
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

    /// Gives each node Σ c_ik x_i for the first `count` of the `width` numbers that each node has in `states`. These
    /// ride along with the estimates, at no cost.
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
        // Knowing that both factors fit in 32 bits, the compiler drops its checks for overflow.
        let (members, width, zero) = (&self.links.members[..], width as u32 as usize, self.zero.constant(0.0));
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
