//! The `network` key.

use std::collections::HashMap;

use serde_json::Value;

use difflab_algorithms::{Bounds, stream};
use difflab_readers::{Files, Request, Square, network_of_pairs, node_name};
use difflab_results::settings::show;
use difflab_topology::{Network, Reach, generate};

use crate::error::{Context, Fault};
use crate::spec::{Data, NetworkSpec, PositionsSpec};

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
        NetworkSpec::Edges(Data::List(items)) | NetworkSpec::Arcs(Data::List(items)) => {
            let key = if spec.is_directed() { "arcs" } else { "edges" };
            let note = |note| inputs.note(format!("network.{key}: {note}"));
            network_of_pairs(pairs(items).at(key)?, spec.is_directed(), &note).at(key)
        }
        NetworkSpec::Arcs(Data::File(file)) => {
            inputs.open(Request { directed: true, ..file.request().clone() }).edges().at("arcs")
        }
        NetworkSpec::Edges(Data::File(file)) => file.open(inputs).edges().at("edges"),
        NetworkSpec::Adjacency(Data::List(rows)) => square(rows).at("adjacency")?.into_network(None).at("adjacency"),
        NetworkSpec::Adjacency(Data::File(file)) => file.open(inputs).adjacency().at("adjacency"),
        NetworkSpec::Positions(spec) => from_positions(spec, inputs).at("positions"),
        NetworkSpec::Graphml(file) => file.open(inputs).graph().at("graphml"),
    }
}

fn from_positions(spec: &PositionsSpec, inputs: &Files) -> Result<Network, Fault> {
    let file = spec.file.open(inputs);
    let mut positions = file.positions().at("")?;
    let reach = match (spec.radius, spec.radius_km, spec.nearest, positions.is_geographic) {
        (Some(radius), None, None, is_geographic) => {
            if is_geographic {
                file.note("`radius` takes degrees for a plane; `radius_km` measures on the ground".into());
            }
            Reach::Radius(Bounds::POSITIVE.check("radius", radius)?)
        }
        (None, Some(kilometres), None, _) => {
            match positions.degrees.take() {
                Some(degrees) => positions.points = degrees,
                None => file.note("no columns are headed `lon` and `lat`, so x is taken for the longitude".into()),
            }
            positions.is_geographic = true;
            Reach::RadiusOnGround(Bounds::POSITIVE.check("radius_km", kilometres)?)
        }
        (None, None, Some(count @ 1..), true) => Reach::NearestOnGround(count),
        (None, None, Some(count @ 1..), false) => Reach::Nearest(count),
        _ => return Err(Fault::new("", "give either `radius`, `radius_km`, or `nearest` with a count of 1 or more")),
    };
    file.report(positions.describe());
    let network = Network::from_positions(&positions.labels, &positions.points, reach);
    let network = network.map_err(|cause| file.error(cause)).at("")?;
    let alias: HashMap<_, _> = positions.labels.iter().zip(positions.aliases).collect();
    Ok(Network { aliases: network.labels.iter().filter_map(|label| alias.get(label).cloned()).collect(), ..network })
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

/// A square matrix that is written as a list of rows.
pub fn square(rows: &[Value]) -> Result<Square, Fault> {
    let read = |(index, row)| Fault::read(row).at(&format!("[{index}]"));
    let rows: Vec<Vec<f64>> = rows.iter().enumerate().map(read).collect::<Result<_, _>>()?;
    if let Some(index) = rows.iter().position(|row| row.len() != rows.len()) {
        let message =
            format!("found {} values, but a square matrix of {} rows needs as many", rows[index].len(), rows.len());
        return Err(Fault::new(format!("[{index}]"), message));
    }
    let cells =
        rows.iter().enumerate().flat_map(|(i, row)| row.iter().enumerate().map(move |(k, &value)| (i, k, value)));
    Ok(Square { size: rows.len(), entries: cells.filter(|entry| entry.2 != 0.0).collect(), names: None })
}
