//! A k-d tree that finds a node's nearest others, with ties going to the earlier node.
//!
//! Each part knows its earliest node as well as its box, so a part that could only tie with what has been found is
//! passed over too. That keeps the search short where many nodes coincide.

use std::array::from_fn;
use std::collections::BinaryHeap;

use crate::proximity::{longest_axis, squared_distance};

/// The most nodes in a part that is not split.
const LEAF: usize = 8;

/// A squared distance and a node, in the order of preference. Floats that are not negative sort as their bits do.
type Rank = (u64, usize);

pub(crate) struct Tree<const AXES: usize> {
    low: [f64; AXES],
    high: [f64; AXES],
    earliest: usize,
    content: Content<AXES>,
}

enum Content<const AXES: usize> {
    Nodes(Vec<(usize, [f64; AXES])>),
    Halves(Box<[Tree<AXES>; 2]>),
}

impl<const AXES: usize> Tree<AXES> {
    pub fn new(points: &[[f64; AXES]]) -> Self {
        Self::of(&mut points.iter().copied().enumerate().collect::<Vec<_>>())
    }

    fn of(nodes: &mut [(usize, [f64; AXES])]) -> Self {
        let along = |axis: usize| nodes.iter().map(move |(_, point)| point[axis]);
        let low: [f64; AXES] = from_fn(|axis| along(axis).fold(f64::MAX, f64::min));
        let high: [f64; AXES] = from_fn(|axis| along(axis).fold(f64::MIN, f64::max));
        let earliest = nodes.iter().map(|&(node, _)| node).min().expect("a network has a node");
        if nodes.len() <= LEAF {
            return Self { low, high, earliest, content: Content::Nodes(nodes.to_vec()) };
        }
        let (axis, middle) = (longest_axis::<AXES>(from_fn(|axis| high[axis] - low[axis])), nodes.len() / 2);
        nodes.select_nth_unstable_by(middle, |(a, here), (b, there)| {
            let across = here.partial_cmp(there).unwrap_or(std::cmp::Ordering::Equal);
            here[axis].total_cmp(&there[axis]).then(across).then(a.cmp(b))
        });
        let (lower, upper) = nodes.split_at_mut(middle);
        Self { low, high, earliest, content: Content::Halves(Box::new([Self::of(lower), Self::of(upper)])) }
    }

    /// The `count` other nodes that are nearest to `node`, which is at `here`, in no order.
    pub fn nearest(&self, node: usize, here: [f64; AXES], count: usize) -> impl Iterator<Item = usize> + use<AXES> {
        let mut found = BinaryHeap::with_capacity(count + 1);
        self.search(node, here, count, &mut found);
        found.into_iter().map(|(_, other)| other)
    }

    /// No node of this part ranks before this. Rounding is monotonic, so that holds in floating point too.
    fn best_possible(&self, here: [f64; AXES]) -> Rank {
        let closest = from_fn(|axis| here[axis].clamp(self.low[axis], self.high[axis]));
        (squared_distance(here, closest).to_bits(), self.earliest)
    }

    fn search(&self, node: usize, here: [f64; AXES], count: usize, found: &mut BinaryHeap<Rank>) {
        let improves = |found: &BinaryHeap<Rank>, rank: Rank| {
            found.len() < count || found.peek().is_some_and(|&worst| rank < worst)
        };
        match &self.content {
            Content::Nodes(nodes) => {
                for &(other, there) in nodes {
                    let rank = (squared_distance(here, there).to_bits(), other);
                    if other != node && improves(found, rank) {
                        found.push(rank);
                        if found.len() > count {
                            found.pop();
                        }
                    }
                }
            }
            Content::Halves(halves) => {
                let mut halves = halves.each_ref().map(|half| (half.best_possible(here), half));
                halves.sort_by_key(|&(rank, _)| rank);
                for (rank, half) in halves {
                    if improves(found, rank) {
                        half.search(node, here, count, found);
                    }
                }
            }
        }
    }
}
