//! What becomes of one exchanged vector on its way: the message that is made of it, and what arrives over each link.

use super::combination::Combination;
use super::context::Context;
use super::links::{Form, Links};
use crate::Operand;
use crate::random::Draws;
use crate::rows::Rows;
use crate::simd::Pack;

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

    /// Eq. (3b) on what has arrived, when that is more than the weighted sum of messages that `plain` is.
    pub(super) fn combine(&self, plain: Combination<L>, weights: &[impl Operand<L>]) {
        match (&self.heard, &self.honest) {
            (Some(heard), _) => plain.of_slots(heard, weights),
            (_, Some(Outbox { entries: Some(entries), .. })) => plain.of_entries(entries, weights),
            _ => plain.run(weights),
        }
    }
}
