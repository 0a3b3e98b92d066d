//! A network, from whatever holds its links.

use difflab_topology::{MAX_NODES, Network};

use super::square::{self, Square};
use super::{count, edges};
use crate::InputFile;
use crate::formats::{Format, Holding};
use crate::names::{Nodes, some_of};
use crate::table::sheet::Reach;

/// A network's size and names, in a few words.
pub fn describe(network: &Network) -> String {
    let (graph, placed) = (&network.graph, if network.positions.is_some() { ", with positions" } else { "" });
    let one_way = match graph.one_way_links().count() {
        0 => String::new(),
        count => format!(" ({count} one-way)"),
    };
    format!(
        "{} ({}), {}{one_way}{placed}",
        count(graph.nodes(), "node"),
        some_of(&network.labels),
        count(graph.links(), "link")
    )
}

pub(super) fn of_graph(file: &InputFile) -> Result<Network, String> {
    match file.identify()?.format {
        Format::GraphMl | Format::Gml => of_adjacency(file),
        format => {
            Err(format!("this is {}, and not GraphML or GML; read it with `edges` or `adjacency`", format.name()))
        }
    }
}

pub(super) fn of_edges(file: &InputFile) -> Result<Network, String> {
    match file.holding(edges::REACH)? {
        (_, Holding::Graph(drawing)) => drawing.into_network(file),
        (_, Holding::Table(sheet)) => edges::from_table(&sheet, file),
        (_, Holding::Array(matrix)) if matrix.is_sparse() && matrix.rows == matrix.columns => {
            square::from_matrix(matrix, file)?.into_network(Some(&file.request))
        }
        (_, Holding::Array(matrix)) => edges::from_matrix(matrix, file),
    }
}

pub(super) fn of_adjacency(file: &InputFile) -> Result<Network, String> {
    match file.holding(Reach::NODES)? {
        (_, Holding::Graph(drawing)) => drawing.into_network(file),
        holding => square::read(file, holding, Nodes::default())?.into_network(Some(&file.request)),
    }
}

impl Square {
    /// The network whose adjacency matrix this is. It has a `request` if it comes from a file.
    pub fn into_network(self, request: Option<&crate::Request>) -> Result<Network, String> {
        if let Some((row, column, value)) = self.entries.iter().find(|entry| entry.2 < 0.0) {
            let advice = "an adjacency matrix has 0 for no link and a positive number for a link; is this a Laplacian?";
            return Err(format!("row {}, column {} holds {value}, but {advice}", row + 1, column + 1));
        }
        if self.size > MAX_NODES {
            return Err(format!("found {} nodes; the limit is {MAX_NODES}", self.size));
        }
        let mut places: Vec<_> = self.entries.iter().map(|&(row, column, _)| (row, column)).collect();
        places.sort_unstable();
        let one_way = places.iter().find(|&&(row, column)| places.binary_search(&(column, row)).is_err());
        if let Some((row, column)) = one_way
            .map(|(row, column)| (row + 1, column + 1))
            .filter(|_| request.is_none_or(|keys| !keys.symmetrize && !keys.directed))
        {
            let remedy = if request.is_some() {
                "add `directed: true` if a row's node sends to a column's, or `symmetrize: true` for links both ways"
            } else {
                "write both, or list one-way links under `arcs`"
            };
            return Err(format!(
                "the matrix is one-way: row {row}, column {column} is a link but row {column}, column {row} is not; {remedy}"
            ));
        }
        let labels = self.names.unwrap_or_else(|| (1..=self.size).map(|node| node.to_string()).collect());
        Network::from_entries(&labels, &places, request.is_some_and(|keys| keys.directed)).map_err(|error| error.0)
    }
}
