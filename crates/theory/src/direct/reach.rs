//! Where estimates travel: from node i to node k if c_ik > 0.

use difflab_topology::Weights;

/// Marks the nodes that neither adapt nor hear, however indirectly, from one that does. They never forget, which
/// gives A the eigenvalue 1, so they are set apart.
pub fn frozen(weights: &Weights, adapts: impl Fn(usize) -> bool) -> Vec<bool> {
    let heard = reached(weights, (0..weights.nodes()).filter(|&k| adapts(k)).collect());
    (0..weights.nodes()).map(|k| !adapts(k) && !heard[k]).collect()
}

/// Whether the estimate of some adapting node comes back to it. If none does, no step size is unstable.
pub fn remembers(weights: &Weights, adapts: impl Fn(usize) -> bool) -> bool {
    (0..weights.nodes()).any(|k| adapts(k) && reached(weights, vec![k])[k])
}

/// Marks the nodes that these estimates reach in one or more combinations.
fn reached(weights: &Weights, mut pending: Vec<usize>) -> Vec<bool> {
    let graph = weights.graph();
    let mut reached = vec![false; graph.nodes()];
    while let Some(i) = pending.pop() {
        for k in graph.neighbourhood(i).iter().map(|&k| k as usize) {
            if !reached[k] && graph.slot(i, k).is_some_and(|slot| weights.values()[slot] > 0.0) {
                reached[k] = true;
                pending.push(k);
            }
        }
    }
    reached
}
