//! Neighbourhoods as the engine walks them: one slot for each member, the node itself first.

use std::ops::Range;

use difflab_topology::{Graph, Weights};

use super::mixing::Mixing;

pub(crate) struct Links {
    starts: Vec<usize>,
    pub members: Vec<u32>,
    /// The node that each slot belongs to.
    pub listeners: Vec<u32>,
    /// c_ik, if the weights are fixed.
    pub weights: Vec<f64>,
    /// The weights on shared samples, if there are any.
    pub share: Vec<f64>,
    /// Each node with the ends of its slots, in an order that keeps neighbours close in time, and so in the cache.
    pub tour: Vec<[u32; 3]>,
    /// Whether nodes exchange estimates at all.
    pub combines: bool,
    /// The chance that a link is down at an instant.
    pub failure: f64,
    /// Whether nodes that are not sampled stay silent.
    pub censor: bool,
    /// Whether nodes talk to a centre or pass one estimate around, and use no links.
    pub has_centre: bool,
    pub outages: Vec<Outage>,
    /// The standard deviation of the noise in each slot. Empty if there is none.
    pub noise: Vec<f64>,
    /// Whether each node is an attacker. Empty if there is no attack.
    pub attackers: Vec<bool>,
    /// What neighbours hold of an honest node's vector, unless that is the vector itself, and of an attacker's.
    pub message: Option<Form>,
    pub forged: Option<Form>,
    /// Whether what arrives is worked out link by link.
    pub differ: bool,
    /// How to combine by the fixed weights.
    pub mixing: Mixing,
}

/// Other slots than those of the links, with a `tour` and `members` like theirs.
#[derive(Default)]
pub(crate) struct Walk {
    pub tour: Vec<[u32; 3]>,
    pub members: Vec<u32>,
}

impl Walk {
    pub fn push(&mut self, node: u32, members: impl IntoIterator<Item = u32>) {
        let first = self.members.len() as u32;
        self.members.extend(members);
        self.tour.push([node, first, self.members.len() as u32]);
    }
}

pub(crate) struct Outage {
    pub instants: Range<usize>,
    pub nodes: Vec<usize>,
    pub links: Vec<[usize; 2]>,
}

/// What a rule's messages look like.
#[derive(Clone, Copy, Default)]
pub(crate) struct Form {
    /// Whether there is one for each link.
    pub on_links: bool,
    /// Whether they may lack some taps.
    pub has_entries: bool,
}

impl Links {
    /// Links that never fail. Without `fixed` weights, they follow the data. Neighbours get slots if anything
    /// is heard from them, which a rule that `listens` does whatever the weights.
    pub fn new(graph: &Graph, fixed: Option<&Weights>, share: Option<&Weights>, listens: bool) -> Self {
        let combines = fixed.is_none_or(|weights| !weights.is_identity());
        let is_linked = combines || share.is_some() || listens;
        let mut links = Self {
            starts: vec![0],
            members: Vec::new(),
            listeners: Vec::new(),
            weights: Vec::new(),
            share: Vec::new(),
            tour: Vec::new(),
            combines,
            failure: 0.0,
            censor: false,
            has_centre: false,
            outages: Vec::new(),
            noise: Vec::new(),
            attackers: Vec::new(),
            message: None,
            forged: None,
            differ: false,
            mixing: Mixing::default(),
        };
        for node in 0..graph.nodes() {
            let neighbours = graph.neighbourhood(node).iter().map(|&member| member as usize);
            for member in [node].into_iter().chain(neighbours.filter(|&i| i != node && is_linked)) {
                let slot = graph.slot(member, node).expect("it is a member");
                links.members.push(member as u32);
                links.listeners.push(node as u32);
                links.weights.extend(fixed.map(|weights| weights.values()[slot]));
                links.share.extend(share.map(|weights| weights.values()[slot]));
            }
            links.starts.push(links.members.len());
        }
        let stop = |node: usize| [node, links.starts[node], links.starts[node + 1]].map(|index| index as u32);
        links.tour = graph.components().into_iter().flatten().map(stop).collect();
        links
    }

    pub fn nodes(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    pub fn slots(&self, node: usize) -> Range<usize> {
        self.starts[node]..self.starts[node + 1]
    }

    /// The size of the neighbourhood over which a node combines.
    pub fn combined_count(&self, node: usize) -> usize {
        if self.combines { self.slots(node).len() } else { 1 }
    }

    pub fn can_fail(&self) -> bool {
        self.failure > 0.0 || !self.outages.is_empty()
    }

    /// Whether a node may hear anything but its neighbours' vectors as they are.
    pub fn alters_vectors(&self) -> bool {
        self.message.is_some() || self.differ
    }

    #[inline(always)]
    pub fn attacks(&self, node: usize) -> bool {
        self.attackers.get(node) == Some(&true)
    }

    /// The slot in which a node hears another, if it does.
    pub fn slot(&self, from: usize, to: usize) -> Option<usize> {
        let others = self.slots(to).start + 1..self.slots(to).end;
        self.members[others.clone()].binary_search(&u32::try_from(from).ok()?).ok().map(|place| others.start + place)
    }

    /// The two slots of each link, in the order of [`Graph::edges`]. A one-way link has its one slot twice.
    pub fn slot_pairs(&self) -> Vec<[usize; 2]> {
        let (mut pairs, mut one_way) = (Vec::new(), Vec::new());
        for (slot, (&from, &to)) in self.members.iter().zip(&self.listeners).enumerate() {
            match self.slot(to as usize, from as usize) {
                Some(back) if from > to => pairs.push([slot, back]),
                None if from != to => one_way.push([slot, slot]),
                _ => {}
            }
        }
        [pairs, one_way].concat()
    }
}
