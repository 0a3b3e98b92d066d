//! A graph whose nodes have names and perhaps positions, and the ways to make one from a user's data.

use std::collections::HashSet;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::{Error, Graph, MAX_NODES, Reach, graph::check_size, layout, proximity};

/// A graph with what people know about its nodes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Network {
    /// The links.
    pub graph: Graph,
    /// A distinct name for each node.
    pub labels: Vec<String>,
    /// Where the nodes are, if that is known for all of them.
    pub positions: Option<Vec<[f64; 2]>>,
}

/// Orders labels by value when all are integers, and otherwise leaves them in order of first appearance.
pub(crate) fn in_node_order(mut labels: IndexSet<&str>) -> IndexSet<&str> {
    if labels.iter().all(|label| label.parse::<i128>().is_ok()) {
        labels.sort_by_cached_key(|label| label.parse::<i128>().ok());
    }
    labels
}

pub(crate) fn distinct<'a>(labels: impl IntoIterator<Item = &'a str>) -> Result<IndexSet<&'a str>, Error> {
    let mut set = IndexSet::new();
    match labels.into_iter().find(|label| !set.insert(*label)) {
        Some(label) => Err(Error(format!("node {label} is listed twice; give each node its own name"))),
        None => Ok(set),
    }
}

pub(crate) fn owned(labels: &IndexSet<&str>) -> Vec<String> {
    labels.iter().map(|label| label.to_string()).collect()
}

impl Network {
    /// Names the nodes 1, 2, 3 and so on.
    pub fn numbered(graph: Graph, positions: Option<Vec<[f64; 2]>>) -> Self {
        Self { labels: (1..=graph.nodes()).map(|node| node.to_string()).collect(), graph, positions }
    }

    /// A network of the nodes that these pairs name. A pair of one name twice adds a node without a link.
    pub fn from_pairs(pairs: impl IntoIterator<Item = [String; 2]>) -> Result<Self, Error> {
        let (mut names, mut links) = (IndexSet::new(), Vec::new());
        for pair in pairs {
            links.push(pair.map(|name| names.insert_full(name).0 as u32));
            if names.len() > MAX_NODES {
                return Err(Error(format!("found more than {MAX_NODES} nodes, which is the limit")));
            }
        }
        let labels = in_node_order(names.iter().map(String::as_str).collect());
        let nodes: Vec<usize> = names.iter().filter_map(|name| labels.get_index_of(name.as_str())).collect();
        let graph = Graph::from_edges(nodes.len(), links.iter().map(|&[a, b]| (nodes[a as usize], nodes[b as usize])))?;
        Ok(Self { graph, labels: owned(&labels), positions: None })
    }

    /// A network from the places `(row, column)` at which an adjacency matrix is not zero.
    pub fn from_adjacency(labels: &[String], entries: &[(usize, usize)]) -> Result<Self, Error> {
        let present: HashSet<_> = entries.iter().copied().collect();
        if let Some((row, column)) = entries.iter().find(|&&(row, column)| !present.contains(&(column, row))) {
            let (row, column) = (row + 1, column + 1);
            return Err(Error(format!(
                "the matrix is one-way: row {row}, column {column} is a link but row {column}, column {row} is not. \
                 Links carry data both ways, so save A + A' instead; for one-way weights, use `combine: {{matrix: ...}}` \
                 on that network"
            )));
        }
        let ordered = in_node_order(distinct(labels.iter().map(String::as_str))?);
        let index = |row: usize| ordered.get_index_of(labels[row].as_str()).expect("collected above");
        let links = entries.iter().filter(|(a, b)| a < b).map(|&(a, b)| (index(a), index(b)));
        Ok(Self { graph: Graph::from_edges(labels.len(), links)?, labels: owned(&ordered), positions: None })
    }

    /// A network that links the nodes which are close to each other.
    pub fn from_positions(labels: &[String], positions: &[[f64; 2]], reach: Reach) -> Result<Self, Error> {
        check_size(labels.len(), 0)?;
        let given = distinct(labels.iter().map(String::as_str))?;
        let ordered = in_node_order(given.clone());
        let positions: Vec<_> = ordered.iter().filter_map(|l| given.get_index_of(l)).map(|i| positions[i]).collect();
        Ok(Self { graph: proximity::link(&positions, reach)?, labels: owned(&ordered), positions: Some(positions) })
    }

    /// Where to draw the nodes: their positions, or else a layout computed from the links.
    pub fn layout(&self) -> Vec<[f64; 2]> {
        self.positions.clone().unwrap_or_else(|| layout::arrange(&self.graph))
    }
}
