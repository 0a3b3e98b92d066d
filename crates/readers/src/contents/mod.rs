//! What a file is expected to hold. Each content is read from a matrix or from a table, and a network from a graph too.

mod edges;
mod network;
mod positions;
mod rows;
mod series;
mod square;
mod vector;

use difflab_topology::Network;

pub use network::describe;
pub use positions::Positions;
pub use series::Series;
pub use square::Square;

use crate::formats::Format;
use crate::names::Nodes;
use crate::{Error, InputFile};

const NO_NUMBERS: &str = "the file holds no numbers";

impl InputFile<'_> {
    /// The network of an edge list, a sparse matrix, or a GraphML or GML file.
    pub fn edges(&self) -> Result<Network, Error> {
        self.network(network::of_edges)
    }

    /// The network of an adjacency matrix, or of a GraphML or GML file.
    pub fn adjacency(&self) -> Result<Network, Error> {
        self.network(network::of_adjacency)
    }

    /// The network of a GraphML or GML file.
    pub fn graph(&self) -> Result<Network, Error> {
        self.network(network::of_graph)
    }

    fn network(&self, read: fn(&InputFile) -> Result<Network, String>) -> Result<Network, Error> {
        let network = read(self).map_err(|cause| self.error(self.with_orientation(cause)))?;
        self.report(describe(&network));
        Ok(network)
    }

    /// The name and the place of each node.
    pub fn positions(&self) -> Result<Positions, Error> {
        self.content(Nodes::default(), || positions::read(self))
    }

    /// A square matrix, with its rows and columns in the order of the network's nodes.
    pub fn weights(&self, network: &Network) -> Result<Square, Error> {
        self.content(network.into(), || square::of_nodes(self, network.into()))
    }

    /// A column or a row of numbers. With a `network` there is one for each node, matched by name where the file has names.
    pub fn vector(&self, network: Option<&Network>) -> Result<Vec<f64>, Error> {
        let nodes = network.map(Nodes::from).unwrap_or_default();
        self.content(nodes, || vector::read(self, nodes))
    }

    /// A row of numbers for each node, matched by name where the file has names.
    pub fn rows(&self, network: &Network) -> Result<Vec<Vec<f64>>, Error> {
        self.content(network.into(), || rows::read(self, network.into()))
    }

    /// A recording of the network's nodes, or without one of all that the file has.
    pub fn series(&self, network: Option<&Network>) -> Result<Series, Error> {
        let nodes = network.map(Nodes::from).unwrap_or_default();
        self.content(nodes, || series::read(self, nodes))
    }

    fn content<T: Clone + Send + 'static>(
        &self,
        nodes: Nodes,
        read: impl FnOnce() -> Result<T, String>,
    ) -> Result<T, Error> {
        if self.request.symmetrize || self.request.directed {
            let key = if self.request.directed { "directed" } else { "symmetrize" };
            return Err(self.error(format!("`{key}` is for the links of a network; remove it here")));
        }
        self.remembered(nodes, || read().map_err(|cause| self.with_orientation(cause)))
    }

    fn with_orientation(&self, cause: String) -> String {
        if self.request.transpose { cause + " (after transposing)" } else { cause }
    }
}

fn is_a_graph(format: Format) -> String {
    format!("this is {}, which holds a network; name it under `network: {{graphml: …}}`", format.name())
}

fn check_no_variable(file: &InputFile) -> Result<(), String> {
    if file.request.time_column.is_some() {
        return Err("`time_column` is for a recording in long format; remove it".into());
    }
    match &file.request.variable {
        Some(name) => {
            Err(format!("`variable: {name}` picks one column or array, and this table is read whole; remove it"))
        }
        None => Ok(()),
    }
}

/// A count with its noun.
pub(crate) fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
