//! The input of generated signals: where its values come from, and how they make regressors.

use serde::{Deserialize, Serialize};

use difflab_topology::Graph;

use super::{Filter, Samples};

/// What the nodes' regressors are made of.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// At each node, the variance of autoregressive values, or of the white noise that enters a filter.
    pub variance: Vec<f64>,
    /// Where new values come from.
    pub process: Process,
    /// How they make a regressor.
    pub regressor: Regressor,
    /// The variance of the noise on what each node sees of its input. Empty if there is none.
    pub noise_variance: Vec<f64>,
}

/// Where a node's new input values come from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Process {
    /// Gaussian, with this correlation of successive values at each node. It is white where that is 0.
    Autoregressive(Vec<f64>),
    /// White Gaussian noise through a filter.
    Filtered(Filter),
    /// The same in every run: a value for each node and instant, or with independent regressors a whole one.
    Recorded(Samples),
}

/// How one regressor follows from the last.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Regressor {
    /// One new value shifts in at each instant.
    DelayLine,
    /// All its values are new at each instant.
    Independent,
    /// The first tap is new, and the others are the neighbours' last ones, shifted: u_k,m(n) = s Σ_i u_i,m−1(n − 1).
    GraphFilter {
        /// Whose neighbours.
        graph: Graph,
        /// s.
        scale: f64,
    },
    /// Each node has one row for ever.
    Constant(Vec<Vec<f64>>),
}

impl Input {
    /// White, through a delay line.
    pub fn white(variance: Vec<f64>) -> Self {
        let process = Process::Autoregressive(vec![0.0; variance.len()]);
        Self { variance, process, regressor: Regressor::DelayLine, noise_variance: Vec::new() }
    }

    /// The correlation of successive values, if they are autoregressive with the same one at all nodes.
    pub fn correlation(&self) -> Option<f64> {
        let Process::Autoregressive(each) = &self.process else { return None };
        each.iter().all(|other| *other == each[0]).then_some(each[0])
    }

    /// Whether every direction of a regressor has the same power.
    pub(crate) fn is_white(&self) -> bool {
        self.correlation() == Some(0.0) && matches!(self.regressor, Regressor::DelayLine | Regressor::Independent)
    }

    /// The new values of a regressor of this length at each instant.
    pub fn hop(&self, length: usize) -> usize {
        match self.regressor {
            Regressor::DelayLine => 1,
            Regressor::Constant(_) if self.noise_variance.is_empty() => 0,
            _ => length,
        }
    }

    /// σ_u² of each node: the mean power of a tap, or of a graph filter's first. `length` is that of a regressor.
    pub fn power(&self, length: usize) -> Vec<f64> {
        match (&self.regressor, &self.process) {
            (Regressor::Constant(rows), _) => rows.iter().map(|row| energy(row) / length as f64).collect(),
            (_, Process::Autoregressive(_)) => self.variance.clone(),
            (_, Process::Filtered(filter)) => {
                let gain = energy(filter.response());
                self.variance.iter().map(|variance| variance * gain).collect()
            }
            (Regressor::Independent, Process::Recorded(samples)) => samples.power(self.variance.len(), length),
            (_, Process::Recorded(samples)) => samples.power(self.variance.len(), 1),
        }
    }

    /// The power of uᵀw at a node. `None` for a graph filter.
    pub fn output_power(&self, node: usize, system: &[f64]) -> Option<f64> {
        Some(match (&self.regressor, &self.process) {
            (Regressor::GraphFilter { .. }, _) => return None,
            (Regressor::Constant(rows), _) => energy(&[rows[node].iter().zip(system).map(|(u, w)| u * w).sum()]),
            (_, Process::Autoregressive(correlation)) => self.variance[node] * power_gain(system, correlation[node]),
            (_, Process::Filtered(filter)) => self.variance[node] * filter.power_gain(system),
            (regressor, Process::Recorded(samples)) => {
                let (nodes, is_whole) = (self.variance.len(), *regressor == Regressor::Independent);
                let hop = if is_whole { self.hop(system.len()) } else { 1 };
                let value = |n: usize, tap: usize| match is_whole {
                    true => samples.get((n * nodes + node) * hop + tap),
                    false => n.checked_sub(tap).map_or(Some(0.0), |n| samples.get(n * nodes + node)),
                };
                let output = |n: usize| system.iter().enumerate().map(|(tap, w)| Some(w * value(n, tap)?)).sum();
                let outputs: Vec<f64> = (0..samples.cells() / (nodes * hop)).filter_map(output).collect();
                energy(&outputs) / outputs.len().max(1) as f64
            }
        })
    }
}

pub(super) fn energy(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum()
}

/// wᵀRw for R_ab = ρ^|a − b|: the output power for unit input power.
fn power_gain(system: &[f64], correlation: f64) -> f64 {
    let (mut gain, mut earlier) = (0.0, 0.0);
    for &tap in system {
        gain += tap * (tap + 2.0 * earlier);
        earlier = correlation * (earlier + tap);
    }
    gain
}
