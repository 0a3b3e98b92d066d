//! A graph as GraphML and GML hold it, and the network that it means.

use std::collections::{HashMap, HashSet};

use difflab_topology::{Graph, Network, NodeOrder};

use crate::InputFile;
use crate::names::{all_differ, node_name};

#[derive(Default)]
pub(crate) struct Drawing {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// Whether the ids are only what the program that wrote the file needed for its edges.
    pub has_made_up_ids: bool,
}

#[derive(Default)]
pub(crate) struct Node {
    pub id: String,
    /// Of those that could be a name or a position, or that `variable` could ask for. Names are in lower case.
    pub attributes: Vec<(String, String)>,
}

pub(crate) struct Edge {
    pub line: usize,
    pub ends: [String; 2],
    pub is_directed: bool,
    pub weight: Option<f64>,
}

impl Node {
    fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(other, _)| other == name).map(|(_, value)| value.trim())
    }
}

impl Drawing {
    pub fn into_network(self, file: &InputFile) -> Result<Network, String> {
        let ids: Vec<&str> = self.nodes.iter().map(|node| node.id.as_str()).collect();
        let order = NodeOrder::of(ids.iter().copied()).map_err(|error| error.0)?;
        let mut nodes: Vec<&Node> = self.nodes.iter().collect();
        nodes.sort_by_key(|node| order.place(&node.id));
        let link = |edge: &Edge| {
            let [source, target] = edge
                .ends
                .each_ref()
                .map(|id| order.place(id).ok_or_else(|| format!("line {}: no node has the id {id}", edge.line)));
            Ok((source?, target?))
        };
        let links: Vec<(usize, usize)> = self.edges.iter().map(link).collect::<Result<_, String>>()?;
        let ways_back = links.iter().zip(&self.edges).filter(|(_, edge)| !edge.is_directed).map(|(&(a, b), _)| (b, a));
        let arcs: Vec<_> = links.iter().copied().chain(ways_back).collect();
        self.check_directions(&arcs, file)?;
        if let weightless @ 1.. = self.edges.iter().filter(|edge| edge.weight == Some(0.0)).count() {
            file.note(format!("{weightless} edges have the weight 0, and are links all the same"));
        }

        let numbers = |name: &str| -> Option<Vec<f64>> {
            nodes.iter().map(|node| node.attribute(name)?.parse().ok().filter(|x: &f64| x.is_finite())).collect()
        };
        let positions = [["x", "y"], ["longitude", "latitude"], ["lon", "lat"], ["lng", "lat"]]
            .into_iter()
            .find_map(|[x, y]| Some(numbers(x)?.into_iter().zip(numbers(y)?).map(Into::into).collect()));
        let graph = Graph::new(nodes.len(), arcs, file.request.directed).map_err(|error| error.0)?;
        let (ids, names) = (order.into_labels(), self.names(&nodes, file)?);
        let (labels, aliases) = match names {
            Some(names) if self.has_made_up_ids || file.request.variable.is_some() => (names, ids),
            names => (ids, names.unwrap_or_default()),
        };
        Ok(Network { graph, labels, aliases, positions })
    }

    /// The attribute that names every node, if one does.
    fn names(&self, nodes: &[&Node], file: &InputFile) -> Result<Option<Vec<String>>, String> {
        let of = |attribute: &str| {
            let names: Vec<String> =
                nodes.iter().map(|node| node.attribute(attribute).map(node_name)).collect::<Option<_>>()?;
            all_differ(names.iter().map(String::as_str)).then_some(names)
        };
        let Some(wanted) = &file.request.variable else {
            let names = ["name", "label", "id"].into_iter().find_map(of);
            let has_some = nodes.iter().any(|node| node.attribute("name").or(node.attribute("label")).is_some());
            if names.is_none() && has_some && self.has_made_up_ids {
                file.note("some of its labels are missing or alike, so the nodes are named by their ids".into());
            }
            return Ok(names);
        };
        of(&wanted.to_lowercase()).map(Some).ok_or_else(|| {
            let known: HashMap<_, _> = nodes.iter().flat_map(|node| node.attributes.iter().cloned()).collect();
            let mut known: Vec<_> = known.into_keys().filter(|name| of(name).is_some()).collect();
            known.sort();
            format!(
                "no attribute `{wanted}` gives each node a name of its own; those that do are [{}]",
                known.join(", ")
            )
        })
    }

    /// The `arcs` start with one for each edge.
    fn check_directions(&self, arcs: &[(usize, usize)], file: &InputFile) -> Result<(), String> {
        let present: HashSet<_> = arcs.iter().copied().collect();
        match arcs.iter().zip(&self.edges).find(|((source, target), _)| !present.contains(&(*target, *source))) {
            Some((_, edge)) if !file.request.symmetrize && !file.request.directed => Err(format!(
                "line {}: this edge is one-way; add `directed: true` to keep it so, or `symmetrize: true` for links both ways",
                edge.line
            )),
            _ => Ok(()),
        }
    }
}
