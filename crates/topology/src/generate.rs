//! Standard and random networks. Their nodes are named 1, 2, 3 and so on.

use std::f64::consts::TAU;

use rand::{Rng, RngExt};

use crate::{Error, Graph, Network, Reach, graph::check_size, proximity};

/// Every node linked to every other.
pub fn complete(nodes: usize) -> Result<Network, Error> {
    check_size(nodes, nodes.saturating_mul(nodes.saturating_sub(1)) / 2)?;
    let graph = Graph::from_edges(nodes, (0..nodes).flat_map(|a| (0..a).map(move |b| (a, b))))?;
    Ok(Network::numbered(graph, Some(circle(nodes).collect())))
}

/// A closed chain.
pub fn ring(nodes: usize) -> Result<Network, Error> {
    let graph = Graph::from_edges(nodes, (0..nodes).map(|node| (node, (node + 1) % nodes)))?;
    Ok(Network::numbered(graph, Some(circle(nodes).collect())))
}

/// An open chain.
pub fn line(nodes: usize) -> Result<Network, Error> {
    grid(1, nodes)
}

/// The first node linked to each of the others.
pub fn star(nodes: usize) -> Result<Network, Error> {
    let graph = Graph::from_edges(nodes, (1..nodes).map(|leaf| (0, leaf)))?;
    Ok(Network::numbered(graph, Some([[0.0, 0.0]].into_iter().chain(circle(nodes - 1)).collect())))
}

/// A rectangular lattice, numbered row by row.
pub fn grid(rows: usize, columns: usize) -> Result<Network, Error> {
    let nodes = rows.saturating_mul(columns);
    let across = (0..nodes).filter(|node| node % columns > 0).map(|node| (node - 1, node));
    let down = (columns..nodes).map(|node| (node - columns, node));
    let graph = Graph::from_edges(nodes, across.chain(down))?;
    let positions = (0..nodes).map(|node| [(node % columns) as f64, (rows - 1 - node / columns) as f64]).collect();
    Ok(Network::numbered(graph, Some(positions)))
}

/// Nodes uniform on [−1, 1]², linked when closer than `radius`, and redrawn until connected.
pub fn geometric(nodes: usize, radius: f64, rng: &mut impl Rng) -> Result<Network, Error> {
    // The radius at which a disc holds ln V + 4 nodes on average, with a margin for the square's border.
    let enough = 1.25 * (4.0 * (libm::log(nodes as f64) + 4.0) / (TAU / 2.0 * nodes as f64)).sqrt();
    redraw_until_connected(nodes, "radius", radius, enough, || {
        let mut coordinate = || 2.0 * rng.random::<f64>() - 1.0;
        let positions: Vec<_> = (0..nodes).map(|_| [coordinate(), coordinate()]).collect();
        Ok(Network::numbered(proximity::link(&positions, Reach::Radius(radius))?, Some(positions)))
    })
}

/// Each pair of nodes linked with probability `p`, and redrawn until connected.
pub fn erdos_renyi(nodes: usize, p: f64, rng: &mut impl Rng) -> Result<Network, Error> {
    let enough = ((libm::log(nodes as f64) + 2.0) / nodes as f64).min(1.0);
    redraw_until_connected(nodes, "p", p, enough, || {
        check_size(nodes, (p * (nodes * (nodes - 1) / 2) as f64) as usize)?;
        // The gaps between links are geometric, so the work follows the links and not the pairs.
        let mut gap = || (libm::log(1.0 - rng.random::<f64>()) / libm::log1p(-p)) as usize;
        let mut edges = Vec::new();
        for a in (1..nodes).filter(|_| p > 0.0) {
            let mut b = gap();
            while b < a {
                edges.push((a, b));
                b = (b + 1).saturating_add(gap());
            }
        }
        Ok(Network::numbered(Graph::from_edges(nodes, edges)?, None))
    })
}

fn redraw_until_connected(
    nodes: usize,
    name: &str,
    value: f64,
    enough: f64,
    mut draw: impl FnMut() -> Result<Network, Error>,
) -> Result<Network, Error> {
    check_size(nodes, 0)?;
    // A fixed amount of work, so that a hopeless setting fails within about a second at any size.
    let attempts = (1_000_000 / nodes).clamp(10, 10_000);
    for _ in 0..attempts {
        let network = draw()?;
        if network.graph.components().len() == 1 {
            return Ok(network);
        }
    }
    Err(Error(format!(
        "{name} = {value} left {nodes} nodes disconnected in each of {attempts} draws; try a {name} near {enough:.4}"
    )))
}

fn circle(nodes: usize) -> impl Iterator<Item = [f64; 2]> {
    (0..nodes).map(move |node| {
        let (sine, cosine) = libm::sincos(TAU * node as f64 / nodes as f64);
        [sine, cosine]
    })
}
