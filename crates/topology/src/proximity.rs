//! Links between nodes that are close in the plane.

use crate::{Error, Graph, graph::check_size};

/// Which nodes count as close.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reach {
    /// Those less than this far apart.
    Radius(f64),
    /// Those of which either is among the other's k nearest. A tie goes to the earlier node.
    Nearest(usize),
}

fn squared_distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1])
}

/// Sweeps along the longer axis, so that each node meets only those in a strip around it.
pub(crate) fn link(points: &[[f64; 2]], reach: Reach) -> Result<Graph, Error> {
    let extent = |axis: usize| {
        let values = || points.iter().map(|point| point[axis]);
        values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min)
    };
    let axis = usize::from(extent(1) > extent(0));
    let mut sorted: Vec<(usize, [f64; 2])> = points.iter().copied().enumerate().collect();
    sorted.sort_by(|a, b| a.1[axis].total_cmp(&b.1[axis]));
    let mut edges = Vec::new();
    for (rank, &(node, here)) in sorted.iter().enumerate() {
        match reach {
            Reach::Radius(radius) => {
                let strip = sorted[rank + 1..].iter().take_while(|(_, there)| there[axis] - here[axis] < radius);
                let close = strip.filter(|(_, there)| squared_distance(here, *there).sqrt() < radius);
                edges.extend(close.map(|&(other, _)| (node, other)));
                check_size(points.len(), edges.len())?;
            }
            Reach::Nearest(count) => {
                check_size(points.len(), points.len() * count.min(points.len() - 1) / 2)?;
                let mut best = Vec::new();
                keep_nearest(&mut best, count, here, axis, sorted[rank + 1..].iter());
                keep_nearest(&mut best, count, here, axis, sorted[..rank].iter().rev());
                edges.extend(best.iter().map(|&(_, other)| (node, other)));
            }
        }
    }
    Graph::from_edges(points.len(), edges)
}

/// Merges candidates, which recede along `axis`, into the sorted list of the `count` nearest so far.
fn keep_nearest<'a>(
    best: &mut Vec<(f64, usize)>,
    count: usize,
    here: [f64; 2],
    axis: usize,
    candidates: impl Iterator<Item = &'a (usize, [f64; 2])>,
) {
    for &(other, there) in candidates {
        let gap = there[axis] - here[axis];
        if best.len() == count && best.last().is_none_or(|worst| gap * gap > worst.0) {
            break;
        }
        let entry = (squared_distance(here, there), other);
        best.insert(best.partition_point(|kept| *kept < entry), entry);
        best.truncate(count);
    }
}
