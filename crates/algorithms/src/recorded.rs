//! Signals that were measured once.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A table of measurements: a row for each instant, with a cell for each node. Several can share one file's numbers.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(from = "Vec<Option<f64>>", into = "Vec<Option<f64>>")]
pub struct Samples {
    /// NaN where a value is missing.
    values: Arc<Vec<f64>>,
    cells: usize,
    /// The table is `values`, so many cells late.
    delay: usize,
    /// So many cells at its start are 0. They cover the delay.
    zeros: usize,
}

impl Samples {
    /// The first `cells` of these values, in which NaN is a missing one.
    pub fn new(values: Arc<Vec<f64>>, cells: usize) -> Self {
        Self { cells: cells.min(values.len()), values, delay: 0, zeros: 0 }
    }

    /// The same, `delay` cells later, with 0 in the first `zeros` cells or more.
    pub fn delayed(&self, delay: usize, zeros: usize) -> Self {
        Self { delay: self.delay + delay, zeros: zeros.max(self.zeros + delay), ..self.clone() }
    }

    /// The number of cells.
    pub fn cells(&self) -> usize {
        self.cells
    }

    /// `None` where the value is missing, and beyond the last cell.
    #[inline(always)]
    pub fn get(&self, cell: usize) -> Option<f64> {
        match cell {
            _ if cell >= self.cells => None,
            _ if cell < self.zeros => Some(0.0),
            _ => Some(self.values[cell - self.delay]).filter(|value| !value.is_nan()),
        }
    }

    /// The mean square at each of so many nodes.
    pub(crate) fn power(&self, nodes: usize) -> Vec<f64> {
        let mut sums = vec![(0.0, 0.0_f64); nodes];
        for row in (0..self.cells).step_by(nodes) {
            for (node, (sum, count)) in sums.iter_mut().enumerate() {
                if let Some(value) = self.get(row + node) {
                    (*sum, *count) = (*sum + value * value, *count + 1.0);
                }
            }
        }
        sums.into_iter().map(|(sum, count)| sum / count.max(1.0)).collect()
    }
}

impl PartialEq for Samples {
    fn eq(&self, other: &Self) -> bool {
        self.cells == other.cells && (0..self.cells).all(|cell| self.get(cell) == other.get(cell))
    }
}

impl From<Vec<Option<f64>>> for Samples {
    fn from(cells: Vec<Option<f64>>) -> Self {
        Self::new(Arc::new(cells.into_iter().map(|cell| cell.unwrap_or(f64::NAN)).collect()), usize::MAX)
    }
}

impl From<Samples> for Vec<Option<f64>> {
    fn from(samples: Samples) -> Self {
        (0..samples.cells).map(|cell| samples.get(cell)).collect()
    }
}

/// Measurements of the input and the desired signal.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recorded {
    /// The number of nodes, V.
    pub nodes: usize,
    /// u_k(n), which shifts into a delay line that starts at zero.
    pub input: Samples,
    /// d_k(n).
    pub desired: Samples,
    /// σ_v² of each node, if the user knows it.
    pub noise_variance: Option<Vec<f64>>,
}

impl Recorded {
    /// The number of rows.
    pub fn instants(&self) -> usize {
        self.desired.cells / self.nodes
    }

    /// Whether each node has its desired value and its whole regressor, at each instant.
    pub fn usable(&self, taps: usize) -> Vec<bool> {
        let (mut clear_for, mut usable) = (vec![taps; self.nodes], Vec::with_capacity(self.desired.cells));
        for row in (0..self.desired.cells).step_by(self.nodes) {
            usable.extend(clear_for.iter_mut().enumerate().map(|(node, clear)| {
                *clear = if self.input.get(row + node).is_some() { *clear + 1 } else { 0 };
                *clear >= taps && self.desired.get(row + node).is_some()
            }));
        }
        usable
    }
}
