//! Graphs, stored as one sorted neighbourhood per node.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Error;

/// The most nodes that a graph may have.
pub const MAX_NODES: usize = 100_000;
/// The most links that a graph may have.
pub const MAX_LINKS: usize = 5_000_000;

/// A graph on the nodes `0..nodes`. Its links carry data both ways, unless it is directed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Graph {
    starts: Vec<usize>,
    members: Vec<u32>,
    is_directed: bool,
    /// The links that carry data one way only.
    one_way: usize,
}

pub(crate) fn check_size(nodes: usize, links: usize) -> Result<(), Error> {
    if nodes == 0 {
        Err(Error("the network has no nodes; it needs at least 1".into()))
    } else if nodes > MAX_NODES {
        Err(Error(format!("found {nodes} nodes; the limit is {MAX_NODES}")))
    } else if links > MAX_LINKS {
        Err(Error(format!("the network would have more than {MAX_LINKS} links, which is the limit")))
    } else {
        Ok(())
    }
}

impl Graph {
    /// Builds a graph from pairs of nodes below `nodes`. Self-loops and repeated pairs change nothing.
    pub fn from_edges(nodes: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Result<Self, Error> {
        Self::new(nodes, edges, false)
    }

    /// The same, where each pair of a graph that `is_directed` only lets its second node hear its first.
    pub fn new(
        nodes: usize,
        edges: impl IntoIterator<Item = (usize, usize)>,
        is_directed: bool,
    ) -> Result<Self, Error> {
        check_size(nodes, 0)?;
        let mut lists: Vec<Vec<u32>> = (0..nodes as u32).map(|node| vec![node]).collect();
        for (seen, (a, b)) in edges.into_iter().enumerate() {
            // A list may name every link in both directions.
            check_size(nodes, seen / 2)?;
            lists[a].extend((!is_directed).then_some(b as u32));
            lists[b].push(a as u32);
        }
        let mut graph = Self { starts: vec![0], members: Vec::new(), is_directed, one_way: 0 };
        for mut list in lists {
            list.sort_unstable();
            list.dedup();
            graph.members.extend(list);
            graph.starts.push(graph.members.len());
        }
        graph.one_way = graph.one_way_links().count();
        check_size(nodes, graph.links())?;
        Ok(graph)
    }

    /// Whether its links were given with directions.
    pub fn is_directed(&self) -> bool {
        self.is_directed
    }

    /// `(from, to)` for each link that has no way back.
    pub fn one_way_links(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        let listeners = 0..if self.is_directed { self.nodes() } else { 0 };
        let arcs = listeners.flat_map(|to| self.neighbourhood(to).iter().map(move |&from| (from as usize, to)));
        arcs.filter(|&(from, to)| self.slot(to, from).is_none())
    }

    /// Whether there is any.
    pub fn has_one_way_links(&self) -> bool {
        self.one_way > 0
    }

    /// The graph in which every link carries data both ways.
    pub fn two_way(&self) -> Cow<'_, Self> {
        match self.one_way {
            0 => Cow::Borrowed(self),
            _ => Cow::Owned(Self::from_edges(self.nodes(), self.edges()).expect("it has as many links")),
        }
    }

    /// The number of nodes, V.
    #[inline]
    pub fn nodes(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of links between distinct nodes.
    pub fn links(&self) -> usize {
        (self.members.len() - self.nodes() + self.one_way) / 2
    }

    /// N_k: the node itself and the neighbours that it hears, in ascending order.
    #[inline]
    pub fn neighbourhood(&self, node: usize) -> &[u32] {
        &self.members[self.slots(node)]
    }

    /// Where a node's neighbourhood lies in an array that holds a value for each member of each neighbourhood.
    #[inline]
    pub fn slots(&self, node: usize) -> Range<usize> {
        self.starts[node]..self.starts[node + 1]
    }

    /// The length of such an array.
    pub fn slot_count(&self) -> usize {
        self.members.len()
    }

    /// The slot of `member` in the neighbourhood of `node`, if they are linked or the same.
    pub fn slot(&self, member: usize, node: usize) -> Option<usize> {
        self.neighbourhood(node).binary_search(&(member as u32)).ok().map(|offset| self.starts[node] + offset)
    }

    /// Every link once: those that go both ways as `(lower, higher)`, in ascending order, and then the one-way ones.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        let pairs = (0..self.nodes()).flat_map(move |a| self.neighbourhood(a).iter().map(move |&b| (a, b as usize)));
        pairs.filter(|&(a, b)| a < b && (self.one_way == 0 || self.slot(a, b).is_some())).chain(self.one_way_links())
    }

    /// The parts that links of any direction connect, each in breadth-first order from its lowest node.
    pub fn components(&self) -> Vec<Vec<usize>> {
        let (graph, mut hops) = (self.two_way(), vec![usize::MAX; self.nodes()]);
        let mut parts = Vec::new();
        for node in 0..self.nodes() {
            if hops[node] == usize::MAX {
                parts.push(graph.explore(node, &mut hops));
            }
        }
        parts
    }

    /// Visits breadth first what `start` reaches among the nodes whose `hops` is `usize::MAX`, and fills those in.
    pub(crate) fn explore(&self, start: usize, hops: &mut [usize]) -> Vec<usize> {
        hops[start] = 0;
        let mut order = vec![start];
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            for &neighbour in self.neighbourhood(node) {
                if hops[neighbour as usize] == usize::MAX {
                    hops[neighbour as usize] = hops[node] + 1;
                    order.push(neighbour as usize);
                }
            }
            next += 1;
        }
        order
    }
}
