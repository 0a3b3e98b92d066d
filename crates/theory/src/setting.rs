//! What a model is asked about: the network, the algorithm and the signals.

use difflab_topology::Weights;

use crate::{Formula, Noise};

/// A diffusion network and its signals.
///
/// The caller has validated the values: they are finite, there is one per node or tap, and variances and step sizes
/// are at least 0.
#[derive(Debug, Clone, PartialEq)]
pub struct Setting {
    /// The combination weights, C, on a graph whose links go both ways. An order without links has those of the complete
    /// graph if it is centralized, and any if it is incremental.
    pub weights: Weights,
    /// What disturbs the exchange.
    pub links: Links,
    /// The weights s_lk with which node k adapts on node l's sample, unless it uses only its own.
    pub share: Option<Weights>,
    /// The order of adapting and combining.
    pub order: Order,
    /// The adaptation rule.
    pub update: Update,
    /// μ_k, the factor on the update's correction.
    pub step_size: Schedule,
    /// w(0), as a row for all nodes or one for each. Empty if it is 0.
    pub start: Vec<Vec<f64>>,
    /// What regressors are made of.
    pub regressors: Regressors,
    /// σ_uk², per node.
    pub input_variance: Vec<f64>,
    /// The variance of the noise on what each node sees of its input. Empty if there is none.
    pub input_noise: Vec<f64>,
    /// v_k(n).
    pub noise: Noise,
    /// The systems at the start, and then those that replace them. The random walk so far is kept.
    pub systems: Vec<Systems>,
    /// The variance q that each tap of each cluster's system gains before each sample.
    pub random_walk: f64,
}

/// The systems from one instant on.
#[derive(Debug, Clone, PartialEq)]
pub struct Systems {
    /// The first sample that they make.
    pub from: usize,
    /// The M taps of each cluster's w°.
    pub rows: Vec<Vec<f64>>,
    /// Each node's cluster, from 0. Empty if there is one. A new cluster goes on with the walk of its first node.
    pub clusters: Vec<usize>,
}

impl Systems {
    /// One for all nodes.
    pub fn common(from: usize, system: Vec<f64>) -> Self {
        Self { from, rows: vec![system], clusters: Vec::new() }
    }

    pub(crate) fn cluster(&self, node: usize) -> usize {
        self.clusters.get(node).copied().unwrap_or(0)
    }
}

/// What regressors are made of. They are independent between nodes and instants.
#[derive(Debug, Clone, PartialEq)]
pub enum Regressors {
    /// Entry (a, b) of node k's covariance is σ_uk² ρ^|a − b|, with this ρ in (−1, 1).
    Gaussian(f64),
    /// The same, with a ρ for each node.
    GaussianPerNode(Vec<f64>),
    /// Each node has one row for ever.
    Constant(Vec<Vec<f64>>),
}

/// What disturbs the exchange.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Links {
    /// The chance that a link is down, both ways, at an instant.
    pub failure: f64,
    /// `(i, k, variance)` of the noise on each tap that node k hears from node i.
    pub noise: Vec<(usize, usize, f64)>,
    /// How many random taps each node sends. Empty if they send all.
    pub taps_sent: Vec<f64>,
}

/// The order of adaptation and combination.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// ATC, eq. (3).
    AdaptThenCombine,
    /// CTA. The error is that of the combined vectors.
    CombineThenAdapt,
    /// The correction at a node's old estimate is added to the combined one.
    Consensus,
    /// One estimate moves by the mean of all corrections.
    Centralized,
    /// One estimate visits the nodes in order.
    Incremental,
}

/// The adaptation rule.
#[derive(Debug, Clone, PartialEq)]
pub enum Update {
    /// ψ = w + μ e u.
    Lms,
    /// ψ = w + μ e u / ‖u‖². A node with no input does not adapt.
    Nlms,
    /// ψ = w + μ (g u − l w).
    Formula(Formula),
}

/// A value per node that changes at given instants.
#[derive(Debug, Clone, PartialEq)]
pub struct Schedule {
    /// `(from n, value per node)`, ascending. The first stage is from n = 1.
    pub stages: Vec<(usize, Vec<f64>)>,
}

impl Schedule {
    /// One stage that lasts for ever.
    pub fn constant(values: Vec<f64>) -> Self {
        Self { stages: vec![(1, values)] }
    }

    fn stage(&self, n: usize) -> &(usize, Vec<f64>) {
        &self.stages[self.stages.partition_point(|(from, _)| *from <= n) - 1]
    }

    /// The values at an instant.
    pub(crate) fn at(&self, n: usize) -> &[f64] {
        &self.stage(n).1
    }

    /// Whether a stage begins at an instant.
    pub(crate) fn changes_at(&self, n: usize) -> bool {
        self.stage(n).0 == n
    }

    /// The values that stay.
    pub(crate) fn last(&self) -> &[f64] {
        self.at(usize::MAX)
    }

    /// Whether a node's value is ever above 0.
    pub(crate) fn ever_positive(&self, node: usize) -> bool {
        self.stages.iter().any(|(_, values)| values[node] > 0.0)
    }
}

impl Setting {
    /// The paper's: ATC with LMS on white input of unit power, and Gaussian noise.
    pub fn new(weights: Weights, step_size: f64, noise_variance: Vec<f64>, system: Vec<f64>) -> Self {
        Self {
            links: Links::default(),
            share: None,
            order: Order::AdaptThenCombine,
            update: Update::Lms,
            step_size: Schedule::constant(vec![step_size; weights.nodes()]),
            start: Vec::new(),
            regressors: Regressors::Gaussian(0.0),
            input_variance: vec![1.0; weights.nodes()],
            input_noise: Vec::new(),
            noise: Noise::gaussian(noise_variance),
            systems: vec![Systems::common(1, system)],
            random_walk: 0.0,
            weights,
        }
    }

    pub(crate) fn nodes(&self) -> usize {
        self.weights.nodes()
    }

    /// M.
    pub fn taps(&self) -> usize {
        self.systems[0].rows[0].len()
    }

    pub(crate) fn is_white(&self) -> bool {
        match self.regressors {
            Regressors::Gaussian(correlation) => correlation == 0.0 || self.taps() == 1,
            Regressors::GaussianPerNode(_) | Regressors::Constant(_) => false,
        }
    }

    pub(crate) fn formula(&self) -> Option<&Formula> {
        if let Update::Formula(formula) = &self.update { Some(formula) } else { None }
    }

    pub(crate) fn most_clusters(&self) -> usize {
        self.systems.iter().map(|systems| systems.rows.len()).fold(1, usize::max)
    }

    /// The power of a tap that a node sees, with the noise on it.
    pub(crate) fn seen_variance(&self, node: usize) -> f64 {
        self.input_variance[node] + self.input_noise.get(node).unwrap_or(&0.0)
    }

    /// Whether the step sizes, the noise or a formula's parameters take new values at an instant.
    pub(crate) fn changes_at(&self, n: usize) -> bool {
        let mut given = self.formula().into_iter().flat_map(|formula| &formula.given);
        self.step_size.changes_at(n)
            || self.noise.variance.changes_at(n)
            || given.any(|(_, values)| values.changes_at(n))
    }

    /// Σ_i c_ik `values[i]`.
    pub(crate) fn combined(&self, values: &[f64], k: usize) -> f64 {
        self.weights.column(k).map(|(i, weight)| weight * values[i]).sum()
    }
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
