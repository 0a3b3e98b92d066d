//! A graph's spectrum: the basis of its smooth signals, and the scale of its shift.

mod symmetric;

pub use symmetric::{Eigen, Symmetric, add_scaled, dot};

use crate::{Error, Graph};

/// The most nodes whose Laplacian is decomposed. The time grows with their cube.
pub const MAX_NODES: usize = 2000;
/// Eigenvalues this close, as a share of the largest, are one repeated eigenvalue.
const SAME: f64 = 1e-10;
/// Lanczos steps for the largest eigenvalue.
const STEPS: usize = 300;

/// The eigenvectors of a Laplacian with the least eigenvalues.
#[derive(Debug, Clone)]
pub struct Band {
    /// For each node, its entry in each of them.
    pub rows: Vec<Vec<f64>>,
    /// If the band ends inside a repeated eigenvalue, the nearest widths below and above that do not.
    pub whole_widths: Option<[usize; 2]>,
}

impl Band {
    /// The first `width` eigenvectors of D − A. Each is fixed by the graph alone: within an eigenvalue, they are what
    /// Gram and Schmidt make of the projections of the nodes' own unit vectors, in node order.
    pub fn of(graph: &Graph, width: usize) -> Result<Self, Error> {
        let nodes = graph.nodes();
        if nodes > MAX_NODES {
            return Err(Error(format!("found {nodes} nodes; the limit for a graph's spectrum is {MAX_NODES}")));
        } else if !(1..=nodes).contains(&width) {
            return Err(Error(format!("found {width}, but it must be from 1 to the {nodes} nodes")));
        }
        let mut laplacian = Symmetric::diagonal(nodes, 0.0);
        for k in 0..nodes {
            graph.neighbourhood(k).iter().for_each(|&i| laplacian[k][i as usize] = -1.0);
            laplacian[k][k] = graph.neighbourhood(k).len() as f64 - 1.0;
        }
        let Eigen { values, vectors } = laplacian.eigen();
        let (mut basis, mut start, mut end) = (Vec::new(), 0, 0);
        while end < width {
            start = end;
            end +=
                values[start..].iter().take_while(|value| *value - values[start] <= SAME * values[nodes - 1]).count();
            basis.extend(canonical(&vectors[start..end], end.min(width) - start));
        }
        let rows = (0..nodes).map(|k| basis.iter().map(|vector| vector[k]).collect()).collect();
        Ok(Self { rows, whole_widths: (end > width).then_some([start, end]) })
    }
}

/// The first `count` vectors of a basis that depends only on the space which these `vectors` span.
fn canonical(vectors: &[Vec<f64>], count: usize) -> Vec<Vec<f64>> {
    let (nodes, mut chosen) = (vectors[0].len(), Vec::<Vec<f64>>::new());
    for node in 0..nodes {
        // The projection of the node's unit vector, in terms of the vectors.
        let mut rest: Vec<f64> = vectors.iter().map(|vector| vector[node]).collect();
        for earlier in chosen.iter().chain(&chosen) {
            let overlap = dot(earlier, &rest);
            add_scaled(&mut rest, -overlap, earlier);
        }
        let length = dot(&rest, &rest).sqrt();
        if length > 1e-4 {
            chosen.push(rest.into_iter().map(|entry| entry / length).collect());
        }
        if chosen.len() == count {
            break;
        }
    }
    let combined = |weights: &Vec<f64>| {
        let mut sum = vec![0.0; nodes];
        weights.iter().zip(vectors).for_each(|(&weight, vector)| add_scaled(&mut sum, weight, vector));
        sum
    };
    chosen.iter().map(combined).collect()
}

/// The largest eigenvalue of the adjacency matrix, by Lanczos's method from a vector of ones.
pub fn largest_eigenvalue(graph: &Graph) -> f64 {
    let nodes = graph.nodes();
    let (mut last, mut vector) = (vec![0.0; nodes], vec![1.0 / (nodes as f64).sqrt(); nodes]);
    let (mut diagonal, mut beside) = (Vec::new(), Vec::new());
    while diagonal.len() < STEPS.min(2 * nodes) {
        let others = |k: usize| graph.neighbourhood(k).iter().filter(move |&&i| i as usize != k);
        let mut next: Vec<f64> = (0..nodes).map(|k| others(k).map(|&i| vector[i as usize]).sum()).collect();
        add_scaled(&mut next, -beside.last().unwrap_or(&0.0), &last);
        let own = dot(&next, &vector);
        add_scaled(&mut next, -own, &vector);
        let length = dot(&next, &next).sqrt();
        diagonal.push(own);
        beside.push(length);
        if length <= 1e-9 {
            break;
        }
        last = std::mem::replace(&mut vector, next.into_iter().map(|entry| entry / length).collect());
    }
    *beside.last_mut().expect("there was a step") = 0.0;
    symmetric::diagonalise(&mut diagonal, &mut beside, None);
    diagonal.into_iter().fold(0.0, f64::max)
}
