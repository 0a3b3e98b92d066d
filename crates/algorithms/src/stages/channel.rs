//! What becomes of one exchanged vector on its way: the message that is made of it, and what arrives over each link.

use super::context::Context;
use super::links::{Form, Links};
use crate::random::Draws;
use crate::rows::Rows;
use crate::simd::{Lanes, Pack};
use crate::{Operand, Real};

/// Whose rule makes a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sender {
    Honest,
    Attacker,
}

/// What the nodes last sent.
pub(crate) struct Outbox<L> {
    pub message: Rows<L>,
    /// Not 0 at the taps that a message holds, if it may lack some.
    pub entries: Option<Rows<L>>,
}

pub(crate) struct Channel<L> {
    /// `None` if nodes hear the vector itself.
    pub honest: Option<Outbox<L>>,
    pub forged: Option<Outbox<L>>,
    /// What has arrived in each slot, if links differ in that. A node's own slot holds its own vector.
    pub heard: Option<Rows<L>>,
    noise: Option<Draws<L>>,
}

/// About how many rows of taps a channel holds.
pub(super) fn rows_held(links: &Links) -> usize {
    let forms = [links.message, links.forged].into_iter().flatten();
    let outboxes = forms.map(|form| rows(links, form) + usize::from(form.has_entries) * links.nodes());
    outboxes.sum::<usize>() + usize::from(links.differ) * links.members.len()
}

fn rows(links: &Links, form: Form) -> usize {
    if form.on_links { links.members.len() } else { links.nodes() }
}

impl<L: Pack> Channel<L> {
    /// For the exchange of an instant that has this `place`, from 0. It is idle without one.
    pub fn new(zero: L, links: &Links, place: Option<usize>, context: Context) -> Self {
        let Some(place) = place else { return Self { honest: None, forged: None, heard: None, noise: None } };
        let zeros = |rows| Rows::zeros(zero, rows, context.taps);
        let outbox = |form| Outbox {
            message: zeros(rows(links, form)),
            entries: form.has_entries.then(|| zeros(links.nodes())),
        };
        let noise = || Draws::normal(zero, context.seed, &format!("link noise {place}"), context.batch);
        Self {
            honest: links.message.map(outbox),
            forged: links.forged.map(outbox),
            heard: links.differ.then(|| zeros(links.members.len())),
            noise: (!links.noise.is_empty()).then(noise),
        }
    }

    pub fn outbox(&mut self, sender: Sender) -> &mut Outbox<L> {
        let outbox = if sender == Sender::Honest { &mut self.honest } else { &mut self.forged };
        outbox.as_mut().expect("it has one for each rule that sends")
    }

    /// Goes on with the noise and the forgeries of another.
    pub fn take_over(&mut self, other: &Self) {
        self.noise.clone_from(&other.noise);
        if let (Some(own), Some(other)) = (&mut self.forged, &other.forged) {
            own.message.all_mut().copy_from_slice(other.message.all());
        }
    }

    /// Fills in what arrives, when the nodes have these vectors of their `own`. Attackers do not deceive each other.
    #[inline(always)]
    pub fn receive(&mut self, links: &Links, own: &Rows<L>) {
        let Some(heard) = &mut self.heard else { return };
        let is_for_each_link = links.forged.is_some_and(|form| form.on_links);
        for (slot, (&from, &to)) in links.members.iter().zip(&links.listeners).enumerate() {
            let (from, to, heard) = (from as usize, to as usize, &mut heard[slot]);
            if from == to {
                heard.copy_from_slice(&own[to]);
                continue;
            }
            let (outbox, row) = match links.attacks(from) && !links.attacks(to) {
                true => (&self.forged, if is_for_each_link { slot } else { from }),
                false => (&self.honest, from),
            };
            heard.copy_from_slice(&outbox.as_ref().map_or(own, |outbox| &outbox.message)[row]);
            if let Some(noise) = &mut self.noise {
                for tap in heard.iter_mut() {
                    *tap += noise.next() * links.noise[slot];
                }
            }
            if let Some(Outbox { entries: Some(entries), .. }) = outbox {
                for ((tap, &is_sent), &own) in heard.iter_mut().zip(&entries[from]).zip(&own[to]) {
                    *tap = L::select(is_sent.eq(0.0), own, *tap);
                }
            }
        }
    }

    /// Eq. (3b), if this channel needs more than a weighted sum of messages. It says whether it did.
    pub fn combine(&self, links: &Links, weights: &[impl Operand<L>], own: &Rows<L>, combined: &mut Rows<L>) -> bool {
        match (&self.heard, &self.honest) {
            (Some(heard), _) => {
                Gathering::<L, false> { links, own, sent: heard, entries: heard }.run(weights, combined)
            }
            (_, Some(Outbox { message, entries: Some(entries) })) => {
                Gathering::<L, true> { links, own, sent: message, entries }.run(weights, combined)
            }
            _ => return false,
        }
        true
    }
}

/// A weighted sum over links. If it `FILLS`, `sent` has a row for each node, and a tap outside its `entries` is the
/// listener's own. Otherwise it has one for each slot, and what has the weight 0 does no harm even if it is not finite.
struct Gathering<'a, L, const FILLS: bool> {
    links: &'a Links,
    own: &'a Rows<L>,
    sent: &'a Rows<L>,
    entries: &'a Rows<L>,
}

impl<L: Pack, const FILLS: bool> Gathering<'_, L, FILLS> {
    fn run(&self, weights: &[impl Operand<L>], combined: &mut Rows<L>) {
        let (vectors, mut done) = (self.own.taps.div_ceil(L::SPAN), 0);
        while done < vectors {
            done += match vectors - done {
                1 => self.block::<1>(done * L::SPAN, weights, combined),
                2 => self.block::<2>(done * L::SPAN, weights, combined),
                3 | 4 | 6 => self.block::<3>(done * L::SPAN, weights, combined),
                _ => self.block::<5>(done * L::SPAN, weights, combined),
            };
        }
    }

    fn block<const VECTORS: usize>(&self, start: usize, weights: &[impl Operand<L>], combined: &mut Rows<L>) -> usize {
        let (zero, length, stride) =
            (self.own.all()[0].constant(0.0), VECTORS * L::SPAN, self.own.stride as u32 as usize);
        let [own, sent, entries] = [self.own, self.sent, self.entries].map(|rows| &rows.all()[start..]);
        let combined = &mut combined.all_mut()[start..];
        zero.vectorize(
            #[inline(always)]
            || {
                for &[k, first, end] in &self.links.tour {
                    let (at, first, end) = (k as usize * stride, first as usize, end as usize);
                    let (own, weight) = (&own[at..at + length], weights[first].like(zero).spread());
                    let mut sums = [weight; VECTORS];
                    for j in 0..VECTORS {
                        sums[j] = L::load(&own[j * L::SPAN..]) * weight;
                    }
                    let others = self.links.members[first + 1..end].iter().zip(&weights[first + 1..end]);
                    for (slot, (&member, weight)) in (first + 1..).zip(others) {
                        let row = if FILLS { member as usize } else { slot } * stride;
                        let (sent, entries) = (&sent[row..row + length], &entries[row..row + length]);
                        let weight = weight.like(zero).spread();
                        for j in 0..VECTORS {
                            let (is_left_out, stand_in) = match FILLS {
                                true => (L::load(&entries[j * L::SPAN..]).eq(0.0), L::load(&own[j * L::SPAN..])),
                                false => (weight.eq(0.0), zero.spread()),
                            };
                            sums[j] += Lanes::select(is_left_out, stand_in, L::load(&sent[j * L::SPAN..])) * weight;
                        }
                    }
                    let combined = &mut combined[at..at + length];
                    for j in 0..VECTORS {
                        L::store(sums[j], &mut combined[j * L::SPAN..]);
                    }
                }
            },
        );
        VECTORS
    }
}
