//! A graph whose nodes have names and perhaps positions, and the ways to make one from a user's data.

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
    /// A second name for each node, by which files may name it too. Mostly there are none.
    pub aliases: Vec<String>,
    /// Where the nodes are, if that is known for all of them.
    pub positions: Option<Vec<[f64; 2]>>,
}

/// Distinct names in node order: by value when all are integers, and otherwise as they were given.
pub struct NodeOrder<'a>(IndexSet<&'a str>);

impl<'a> NodeOrder<'a> {
    /// Orders the names, of which none may be there twice.
    pub fn of(names: impl IntoIterator<Item = &'a str>) -> Result<Self, Error> {
        let mut ordered = IndexSet::new();
        if let Some(name) = names.into_iter().find(|name| !ordered.insert(*name)) {
            return Err(Error(format!("node {name} is listed twice; give each node its own name")));
        }
        if ordered.iter().all(|name| name.parse::<i128>().is_ok()) {
            ordered.sort_by_cached_key(|name| name.parse::<i128>().ok());
        }
        Ok(Self(ordered))
    }

    /// Which node has this name, counted from 0.
    pub fn place(&self, name: &str) -> Option<usize> {
        self.0.get_index_of(name)
    }

    /// The names in order.
    pub fn into_labels(self) -> Vec<String> {
        self.0.into_iter().map(String::from).collect()
    }
}

impl Network {
    /// Names the nodes 1, 2, 3 and so on.
    pub fn numbered(graph: Graph, positions: Option<Vec<[f64; 2]>>) -> Self {
        Self {
            labels: (1..=graph.nodes()).map(|node| node.to_string()).collect(),
            aliases: Vec::new(),
            graph,
            positions,
        }
    }

    /// A network of the nodes that these pairs name. A pair of one name twice adds a node without a link.
    pub fn from_pairs(pairs: impl IntoIterator<Item = [String; 2]>) -> Result<Self, Error> {
        Self::from_links(pairs, false)
    }

    /// The same, where in a network that `is_directed` each pair's first node sends to its second.
    pub fn from_links(pairs: impl IntoIterator<Item = [String; 2]>, is_directed: bool) -> Result<Self, Error> {
        let (mut names, mut links) = (IndexSet::new(), Vec::new());
        for pair in pairs {
            links.push(pair.map(|name| names.insert_full(name).0 as u32));
            if names.len() > MAX_NODES {
                return Err(Error(format!("found more than {MAX_NODES} nodes, which is the limit")));
            }
        }
        let labels = NodeOrder::of(names.iter().map(String::as_str))?;
        let nodes: Vec<usize> = names.iter().filter_map(|name| labels.place(name)).collect();
        let graph =
            Graph::new(nodes.len(), links.iter().map(|&[a, b]| (nodes[a as usize], nodes[b as usize])), is_directed)?;
        Ok(Self { graph, labels: labels.into_labels(), aliases: Vec::new(), positions: None })
    }

    /// A network from the places `(row, column)` at which an adjacency matrix is not zero, either way round.
    pub fn from_adjacency(labels: &[String], entries: &[(usize, usize)]) -> Result<Self, Error> {
        Self::from_entries(labels, entries, false)
    }

    /// The same, where in a network that `is_directed` each row's node sends to its column's.
    pub fn from_entries(labels: &[String], entries: &[(usize, usize)], is_directed: bool) -> Result<Self, Error> {
        let ordered = NodeOrder::of(labels.iter().map(String::as_str))?;
        let index = |row: usize| ordered.place(&labels[row]).expect("collected above");
        let links = entries.iter().filter(|(a, b)| a != b).map(|&(a, b)| (index(a), index(b)));
        Ok(Self {
            graph: Graph::new(labels.len(), links, is_directed)?,
            labels: ordered.into_labels(),
            aliases: Vec::new(),
            positions: None,
        })
    }

    /// A network that links the nodes which are close to each other.
    pub fn from_positions(labels: &[String], positions: &[[f64; 2]], reach: Reach) -> Result<Self, Error> {
        check_size(labels.len(), 0)?;
        let (ordered, given) = (NodeOrder::of(labels.iter().map(String::as_str))?, positions);
        let mut positions = given.to_vec();
        for (label, &position) in labels.iter().zip(given) {
            positions[ordered.place(label).expect("collected above")] = position;
        }
        Ok(Self {
            graph: proximity::link(&positions, reach)?,
            labels: ordered.into_labels(),
            aliases: Vec::new(),
            positions: Some(positions),
        })
    }

    /// Where to draw the nodes: their positions, or else a layout computed from the links.
    pub fn layout(&self) -> Vec<[f64; 2]> {
        self.positions.clone().unwrap_or_else(|| layout::arrange(&self.graph.two_way()))
    }
}
