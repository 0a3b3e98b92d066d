//! Links between nodes that are close in the plane.

use crate::{Error, Graph, graph::check_size, nearest::Tree};

/// Which nodes count as close.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reach {
    /// Those less than this far apart.
    Radius(f64),
    /// Those of which either is among the other's k nearest. A tie goes to the earlier node.
    Nearest(usize),
}

pub(crate) fn squared_distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1])
}

pub(crate) fn link(points: &[[f64; 2]], reach: Reach) -> Result<Graph, Error> {
    match reach {
        Reach::Radius(radius) => within(points, radius),
        Reach::Nearest(count) => {
            let count = count.min(points.len() - 1);
            check_size(points.len(), points.len() * count / 2)?;
            let tree = Tree::new(points);
            let links = |node| tree.nearest(node, points[node], count).map(move |other| (node, other));
            Graph::from_edges(points.len(), (0..points.len()).flat_map(links))
        }
    }
}

/// Sweeps along the longer axis, so that each node meets only those in a strip around it.
fn within(points: &[[f64; 2]], radius: f64) -> Result<Graph, Error> {
    let extent = |axis: usize| {
        let values = || points.iter().map(|point| point[axis]);
        values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min)
    };
    let axis = usize::from(extent(1) > extent(0));
    let mut sorted: Vec<(usize, [f64; 2])> = points.iter().copied().enumerate().collect();
    sorted.sort_by(|a, b| a.1[axis].total_cmp(&b.1[axis]));
    let mut edges = Vec::new();
    for (rank, &(node, here)) in sorted.iter().enumerate() {
        let strip = sorted[rank + 1..].iter().take_while(|(_, there)| there[axis] - here[axis] < radius);
        let close = strip.filter(|(_, there)| squared_distance(here, *there).sqrt() < radius);
        edges.extend(close.map(|&(other, _)| (node, other)));
        check_size(points.len(), edges.len())?;
    }
    Graph::from_edges(points.len(), edges)
}
