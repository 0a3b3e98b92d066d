//! Undirected graphs, stored as one sorted neighbourhood per node.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Error;

/// The most nodes that a graph may have.
pub const MAX_NODES: usize = 100_000;
/// The most links that a graph may have.
pub const MAX_LINKS: usize = 5_000_000;

/// An undirected graph on the nodes `0..nodes`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Graph {
    starts: Vec<usize>,
    members: Vec<u32>,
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
        check_size(nodes, 0)?;
        let mut lists: Vec<Vec<u32>> = (0..nodes as u32).map(|node| vec![node]).collect();
        for (seen, (a, b)) in edges.into_iter().enumerate() {
            // A list may name every link in both directions.
            check_size(nodes, seen / 2)?;
            lists[a].push(b as u32);
            lists[b].push(a as u32);
        }
        let mut graph = Self { starts: vec![0], members: Vec::new() };
        for mut list in lists {
            list.sort_unstable();
            list.dedup();
            graph.members.extend(list);
            graph.starts.push(graph.members.len());
        }
        check_size(nodes, graph.links())?;
        Ok(graph)
    }

    /// The number of nodes, V.
    #[inline]
    pub fn nodes(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of links between distinct nodes.
    pub fn links(&self) -> usize {
        (self.members.len() - self.nodes()) / 2
    }

    /// N_k: the node itself and its neighbours, in ascending order.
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

    /// Every link once, as `(lower, higher)`, in ascending order.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        (0..self.nodes())
            .flat_map(move |a| self.neighbourhood(a).iter().map(move |&b| (a, b as usize)).filter(|(a, b)| a < b))
    }

    /// The connected parts, each in breadth-first order from its lowest node.
    pub fn components(&self) -> Vec<Vec<usize>> {
        let mut hops = vec![usize::MAX; self.nodes()];
        let mut parts = Vec::new();
        for node in 0..self.nodes() {
            if hops[node] == usize::MAX {
                parts.push(self.explore(node, &mut hops));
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
