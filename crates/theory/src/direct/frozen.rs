//! Nodes that no adapting node reaches. They never forget, so A has the eigenvalue 1 and they are set apart.

use crate::Setting;

/// Marks the nodes that neither adapt nor hear, through any chain of non-zero weights, from one that does.
pub fn frozen(setting: &Setting, adapts: impl Fn(usize) -> bool) -> Vec<bool> {
    let graph = setting.weights.graph();
    let mut frozen: Vec<bool> = (0..graph.nodes()).map(|k| !adapts(k)).collect();
    let mut pending: Vec<usize> = (0..graph.nodes()).filter(|&k| !frozen[k]).collect();
    while let Some(i) = pending.pop() {
        for k in graph.neighbourhood(i).iter().map(|&k| k as usize) {
            if frozen[k] && graph.slot(i, k).is_some_and(|slot| setting.weights.values()[slot] > 0.0) {
                frozen[k] = false;
                pending.push(k);
            }
        }
    }
    frozen
}
