//! The `network` key.

use serde_json::Value;

use difflab_algorithms::{Bounds, stream};
use difflab_readers::{Files, Positions, Square, node_name};
use difflab_results::settings::show;
use difflab_topology::{Network, Reach, generate};

use crate::error::{Context, Fault};
use crate::spec::{Data, NetworkSpec};

pub fn resolve(spec: &NetworkSpec, seed: u64, inputs: &Files) -> Result<Network, Fault> {
    let generator = &mut stream(seed, "network", 0);
    match spec {
        &NetworkSpec::Geometric { nodes, radius } => {
            generate::geometric(nodes, Bounds::POSITIVE.check("geometric.radius", radius)?, generator).at("geometric")
        }
        &NetworkSpec::ErdosRenyi { nodes, p } => {
            generate::erdos_renyi(nodes, Bounds::PROBABILITY.check("erdos_renyi.p", p)?, generator).at("erdos_renyi")
        }
        &NetworkSpec::Complete { nodes } => generate::complete(nodes).at("complete.nodes"),
        &NetworkSpec::Ring { nodes } => generate::ring(nodes).at("ring.nodes"),
        &NetworkSpec::Line { nodes } => generate::line(nodes).at("line.nodes"),
        &NetworkSpec::Star { nodes } => generate::star(nodes).at("star.nodes"),
        &NetworkSpec::Grid { rows, columns } => generate::grid(rows, columns).at("grid"),
        NetworkSpec::Edges(Data::List(items)) => Network::from_pairs(pairs(items).at("edges")?).at("edges"),
        NetworkSpec::Edges(Data::File(file)) => file.open(inputs).edges().at("edges"),
        NetworkSpec::Adjacency(data) => with_square(data, inputs, &[], adjacency).at("adjacency"),
        NetworkSpec::Positions { file, variable, radius, nearest } => {
            let reach = match (*radius, *nearest) {
                (Some(radius), None) => Reach::Radius(Bounds::POSITIVE.check("positions.radius", radius)?),
                (None, Some(count @ 1..)) => Reach::Nearest(count),
                _ => {
                    return Err(Fault::new(
                        "positions",
                        "give either `radius`, or `nearest` with a count of 1 or more",
                    ));
                }
            };
            let file = inputs.open(file, variable.as_deref());
            let Positions { labels, points } = file.positions().at("positions")?;
            Network::from_positions(&labels, &points, reach).map_err(|cause| file.error(cause)).at("positions")
        }
        NetworkSpec::Graphml(file) => file.open(inputs).graphml().at("graphml"),
    }
}

fn pairs(items: &[Value]) -> Result<Vec<[String; 2]>, Fault> {
    let pair = |(index, item): (usize, &Value)| match item.as_array().map(Vec::as_slice) {
        Some([a, b]) if [a, b].iter().all(|end| end.is_string() || end.is_number()) => {
            Ok([a, b].map(|end| if end.is_string() { show(end) } else { node_name(&show(end)) }))
        }
        _ => Err(Fault::new(format!("[{index}]"), format!("found {}, expected two nodes such as [1, 2]", show(item)))),
    };
    items.iter().enumerate().map(pair).collect()
}

/// Uses a square matrix that is written as a list of rows or stored in a file.
pub fn with_square<T>(
    data: &Data,
    inputs: &Files,
    labels: &[String],
    build: impl FnOnce(Square) -> Result<T, String>,
) -> Result<T, Fault> {
    let rows: Vec<Vec<f64>> = match data {
        Data::File(file) => {
            let file = file.open(inputs);
            return build(file.square(labels).at("")?).map_err(|cause| file.error(cause)).at("");
        }
        Data::List(rows) => {
            let read = |(index, row)| Fault::read(row).at(&format!("[{index}]"));
            rows.iter().enumerate().map(read).collect::<Result<_, _>>()?
        }
    };
    if let Some(index) = rows.iter().position(|row| row.len() != rows.len()) {
        let message =
            format!("found {} values, but a square matrix of {} rows needs as many", rows[index].len(), rows.len());
        return Err(Fault::new(format!("[{index}]"), message));
    }
    let cells =
        rows.iter().enumerate().flat_map(|(i, row)| row.iter().enumerate().map(move |(k, &value)| (i, k, value)));
    build(Square { size: rows.len(), entries: cells.filter(|entry| entry.2 != 0.0).collect(), names: None }).at("")
}

fn adjacency(square: Square) -> Result<Network, String> {
    if let Some((row, column, value)) = square.entries.iter().find(|entry| entry.2 < 0.0) {
        let advice = "an adjacency matrix has 0 for no link and a positive number for a link; is this a Laplacian?";
        return Err(format!("row {}, column {} holds {value}, but {advice}", row + 1, column + 1));
    }
    if square.size > difflab_topology::MAX_NODES {
        return Err(format!("found {} nodes; the limit is {}", square.size, difflab_topology::MAX_NODES));
    }
    let labels = square.names.unwrap_or_else(|| (1..=square.size).map(|node| node.to_string()).collect());
    let entries: Vec<_> = square.entries.iter().map(|&(row, column, _)| (row, column)).collect();
    Network::from_adjacency(&labels, &entries).map_err(|error| error.0)
}
