//! Which nodes and links take part, while no outage begins or ends.

use super::links::Links;
use crate::simd::Bits;

pub(crate) struct Presence {
    /// The first instant for which it no longer holds.
    pub until: usize,
    pub away: Vec<usize>,
    /// Whether an outage cuts the link in each slot. Empty if there are no outages.
    pub cut: Vec<bool>,
    /// For each node, all runs if what it sends is charged, and else none. It must be honest, here, and have a listener.
    pub speaks: Vec<Bits>,
    pub speakers: u32,
    /// Whether each node is honest and here, and so counts in the network's errors. Empty if all are.
    pub counted: Vec<bool>,
}

impl Presence {
    #[cold]
    pub fn at(links: &Links, time: usize) -> Self {
        let mut is_here = vec![true; links.nodes()];
        let mut cut = vec![false; if links.outages.is_empty() { 0 } else { links.members.len() }];
        for outage in links.outages.iter().filter(|outage| outage.instants.contains(&time)) {
            outage.nodes.iter().for_each(|&node| is_here[node] = false);
            let slots = outage.links.iter().flat_map(|&[a, b]| [links.slot(a, b), links.slot(b, a)]);
            slots.flatten().for_each(|slot| cut[slot] = true);
        }
        for (cut, (&from, &to)) in cut.iter_mut().zip(links.members.iter().zip(&links.listeners)) {
            *cut |= from != to && !(is_here[from as usize] && is_here[to as usize]);
        }

        let counted: Vec<bool> = (0..links.nodes()).map(|k| is_here[k] && !links.attacks(k)).collect();
        let mut speaks: Vec<Bits> = vec![if links.has_centre { Bits::MAX } else { 0 }; links.nodes()];
        for (&from, _) in links.members.iter().zip(&links.listeners).filter(|(from, to)| from != to) {
            speaks[from as usize] = if counted[from as usize] { Bits::MAX } else { 0 };
        }
        let edges = links.outages.iter().flat_map(|outage| [outage.instants.start, outage.instants.end]);
        Self {
            until: edges.filter(|&edge| edge > time).min().unwrap_or(usize::MAX),
            away: (0..links.nodes()).filter(|&k| !is_here[k]).collect(),
            cut,
            speakers: speaks.iter().filter(|&&runs| runs != 0).count() as u32,
            speaks,
            counted: if counted.contains(&false) { counted } else { Vec::new() },
        }
    }
}
