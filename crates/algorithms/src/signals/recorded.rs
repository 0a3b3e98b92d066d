//! Signals that were measured once.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::NodeValues;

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

    /// Some cells, with NaN where [`Samples::get`] gives nothing.
    #[inline(always)]
    pub(crate) fn stretch(&self, cells: Range<usize>) -> Cow<'_, [f64]> {
        if cells.start >= self.zeros && cells.end <= self.cells {
            self.values[cells.start - self.delay..cells.end - self.delay].into()
        } else {
            cells.map(|cell| self.get(cell).unwrap_or(f64::NAN)).collect()
        }
    }

    fn has_gaps(&self) -> bool {
        let stored = self.stretch(self.zeros.min(self.cells)..self.cells);
        stored.iter().fold(false, |found, value| found | value.is_nan())
    }

    /// The mean square at each of so many nodes, which each have `hop` cells in a row.
    pub(super) fn power(&self, nodes: usize, hop: usize) -> Vec<f64> {
        let width = nodes * hop;
        let (mut sums, mut counts) = (vec![0.0; width], vec![0.0; width]);
        for row in (0..self.cells).step_by(width) {
            for ((sum, count), value) in sums.iter_mut().zip(&mut counts).zip(&*self.stretch(row..row + width)) {
                *sum += if value.is_nan() { 0.0 } else { value * value };
                *count += if value.is_nan() { 0.0 } else { 1.0 };
            }
        }
        let mean = |(sums, counts): (&[f64], &[f64])| sums.iter().sum::<f64>() / counts.iter().sum::<f64>().max(1.0);
        sums.chunks(hop).zip(counts.chunks(hop)).map(mean).collect()
    }

    /// For each row and node, whether none of its last `length` values is missing.
    pub(super) fn complete(&self, nodes: usize, hop: usize, length: usize) -> Vec<bool> {
        if !self.has_gaps() {
            return vec![true; self.cells / hop];
        }
        let (mut clear_for, mut complete) = (vec![length; nodes], Vec::with_capacity(self.cells / hop));
        for row in (0..self.cells).step_by(nodes * hop) {
            complete.extend(clear_for.iter_mut().enumerate().map(|(node, clear)| {
                *clear =
                    if (row + node * hop..).take(hop).all(|cell| self.get(cell).is_some()) { *clear + hop } else { 0 };
                *clear >= length
            }));
        }
        complete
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
    /// u_k(n), which shifts into a delay line that starts at zero. Or M cells for each node, which are its regressor.
    pub input: Samples,
    /// d_k(n).
    pub desired: Samples,
    /// σ_v² of each node, if the user knows it.
    pub noise_variance: Option<NodeValues>,
}

impl Recorded {
    /// The number of rows.
    pub fn instants(&self) -> usize {
        self.desired.cells / self.nodes
    }

    /// The input values of a node at each instant: 1, or a whole regressor's.
    pub fn hop(&self) -> usize {
        self.input.cells / self.desired.cells
    }

    /// Whether each node has its desired value and its whole regressor, at each instant.
    pub fn usable(&self, taps: usize) -> Vec<bool> {
        let mut usable = self.input.complete(self.nodes, self.hop(), taps);
        if self.desired.has_gaps() {
            usable.iter_mut().enumerate().for_each(|(cell, usable)| *usable &= self.desired.get(cell).is_some());
        }
        usable
    }
}
