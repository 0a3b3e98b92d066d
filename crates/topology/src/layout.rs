//! Positions for drawing a graph that has none.
//!
//! Each connected part is laid out so that distances on paper follow hop counts, by stochastic descent on the stress.
//! Large parts keep only the distances along links and to a few pivot nodes, so the work grows with the links.

use crate::Graph;

const PIVOTS: usize = 200;
const PIVOT_TERMS: usize = 400_000;
const SWEEPS: usize = 30;

/// Two nodes, and how many hops apart they should be drawn.
type Term = (usize, usize, f64);

pub(crate) fn arrange(graph: &Graph) -> Vec<[f64; 2]> {
    let mut points = vec![[0.0; 2]; graph.nodes()];
    let mut hops = vec![usize::MAX; graph.nodes()];
    let mut parts = graph.components();
    parts.sort_by_key(|part| std::cmp::Reverse(part.len()));
    let mut sizes = Vec::new();
    for part in &parts {
        relax(part, &terms(graph, part, &mut hops), &mut points);
        sizes.push(move_to_origin(part, &mut points));
    }
    // The parts go on shelves, largest first, one hop apart.
    let area: f64 = sizes.iter().map(|[width, height]| (width + 1.0) * (height + 1.0)).sum();
    let (mut x, mut y, mut shelf) = (0.0, 0.0, 0.0_f64);
    for (part, [width, height]) in parts.iter().zip(sizes) {
        if x > 0.0 && x + width > 1.3 * area.sqrt() {
            (x, y, shelf) = (0.0, y + shelf + 1.0, 0.0);
        }
        for &node in part {
            points[node] = [x + points[node][0], -y - points[node][1]];
        }
        x += width + 1.0;
        shelf = shelf.max(height);
    }
    points
}

fn terms(graph: &Graph, part: &[usize], hops: &mut [usize]) -> Vec<Term> {
    let links = part.iter().flat_map(|&a| graph.neighbourhood(a).iter().map(move |&b| (a, b as usize, 1.0)));
    let mut terms: Vec<Term> = links.filter(|(a, b, _)| a < b).take(PIVOT_TERMS).collect();
    let mut to_nearest_pivot = vec![usize::MAX; part.len()];
    for _ in 0..(PIVOT_TERMS / part.len()).clamp(8, PIVOTS).min(part.len()) {
        let pivot = part[(0..part.len()).max_by_key(|&rank| to_nearest_pivot[rank]).unwrap_or(0)];
        graph.explore(pivot, hops);
        for (&node, nearest) in part.iter().zip(&mut to_nearest_pivot) {
            let distance = std::mem::replace(&mut hops[node], usize::MAX);
            if distance > 1 && *nearest > 0 {
                terms.push((pivot, node, distance as f64));
            }
            *nearest = distance.min(*nearest);
        }
    }
    // Descent needs the terms mixed; a multiplicative hash does it without a seed.
    terms.sort_by_key(|&(a, b, _)| (((a as u64) << 32) | b as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    terms
}

fn relax(part: &[usize], terms: &[Term], points: &mut [[f64; 2]]) {
    for (rank, &node) in part.iter().enumerate() {
        let (sine, cosine) = libm::sincos(2.4 * rank as f64);
        points[node] = [sine, cosine].map(|direction| direction * (rank as f64).sqrt());
    }
    let diameter = terms.iter().map(|term| term.2).fold(1.0, f64::max);
    let mut rate = diameter * diameter;
    let cooling = libm::pow(0.05 / rate, 1.0 / (SWEEPS - 1) as f64);
    for _ in 0..SWEEPS {
        for &(a, b, wanted) in terms {
            let gap = [points[a][0] - points[b][0], points[a][1] - points[b][1]];
            let length = (gap[0] * gap[0] + gap[1] * gap[1]).sqrt().max(1e-9);
            let pull = (rate / (wanted * wanted)).min(1.0) * (length - wanted) / (2.0 * length);
            for axis in 0..2 {
                points[a][axis] -= pull * gap[axis];
                points[b][axis] += pull * gap[axis];
            }
        }
        rate *= cooling;
    }
}

/// Shifts a part so that its bounding box starts at the origin, and returns the box's size.
fn move_to_origin(part: &[usize], points: &mut [[f64; 2]]) -> [f64; 2] {
    [0, 1].map(|axis| {
        let low = part.iter().map(|&node| points[node][axis]).fold(f64::MAX, f64::min);
        part.iter().for_each(|&node| points[node][axis] -= low);
        part.iter().map(|&node| points[node][axis]).fold(0.0, f64::max)
    })
}
