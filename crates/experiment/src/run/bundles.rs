//! Which points of a sweep run together, on signals that are drawn once.

use std::collections::HashMap;

use crate::Study;

/// Beyond so many algorithms, drawing the signals is a small part of the work, and an interruption would lose much.
const MOST_ALGORITHMS: usize = 32;
const MOST_BYTES: f64 = 1e8;

/// How large a point is.
#[derive(Clone, Copy)]
pub(crate) struct Size {
    /// Its share of [`Study::work`].
    pub work: u64,
    /// The algorithms that it simulates, and what a batch of them takes.
    pub algorithms: usize,
    pub bytes: f64,
    pub is_tuned: bool,
}

impl Study {
    /// Every point once. Those of a bundle differ only in their algorithms, and tune nothing.
    pub(super) fn bundles(&self) -> Vec<Vec<usize>> {
        let (mut bundles, mut last_with) = (Vec::<Vec<usize>>::new(), HashMap::new());
        for (point, size) in self.sizes.iter().enumerate() {
            let mut others = self.sweep.settings(point);
            others.retain(|(key, _)| !key.starts_with("algorithms."));
            let has_room = |&place: &usize| {
                let sizes = || bundles[place].iter().map(|&own| &self.sizes[own]).chain([size]);
                sizes().all(|own| !own.is_tuned && own.algorithms > 0)
                    && sizes().map(|own| own.algorithms).sum::<usize>() <= MOST_ALGORITHMS
                    && sizes().map(|own| own.bytes).sum::<f64>() <= MOST_BYTES
            };
            match last_with.get(&others).copied().filter(has_room) {
                Some(place) => bundles[place].push(point),
                None => {
                    last_with.insert(others, bundles.len());
                    bundles.push(vec![point]);
                }
            }
        }
        bundles
    }
}
