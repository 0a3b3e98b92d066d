//! What a model is asked about: the network, the algorithm and the signals.

use difflab_topology::Weights;

/// A diffusion network and its signals.
///
/// The caller has validated the values: they are finite, there is one per node or tap, and variances and step sizes
/// are at least 0.
#[derive(Debug, Clone, PartialEq)]
pub struct Setting {
    /// The combination weights, C.
    pub weights: Weights,
    /// Which half of an iteration comes first.
    pub order: Order,
    /// The adaptation rule.
    pub update: Update,
    /// μ_k.
    pub step_size: Schedule,
    /// σ_uk², per node.
    pub input_variance: Vec<f64>,
    /// ρ, in (−1, 1): entry (a, b) of node k's input covariance is σ_uk² ρ^|a − b|.
    pub correlation: f64,
    /// σ_vk², per node.
    pub noise_variance: Vec<f64>,
    /// The M taps of w° at the start.
    pub system: Vec<f64>,
    /// `(first changed sample, new system)`, ascending. The random walk so far is kept, so each jump is the
    /// difference between two listed systems.
    pub changes: Vec<(usize, Vec<f64>)>,
    /// The variance q that each tap of w° gains before each sample.
    pub random_walk: f64,
}

/// The order of adaptation and combination.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// ATC, eq. (3). The NMSD is that of the combined vectors.
    AdaptThenCombine,
    /// CTA. The error is that of the combined vectors, and the NMSD that of the adapted ones.
    CombineThenAdapt,
}

/// The adaptation rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Update {
    /// ψ = w + μ e u.
    Lms,
    /// ψ = w + μ e u / ‖u‖². A node with no input does not adapt.
    Nlms,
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

    /// The values of the stage that begins at `n`, if one does.
    pub(crate) fn starting_at(&self, n: usize) -> Option<&[f64]> {
        let (from, values) = self.stages[..self.stages.partition_point(|(from, _)| *from <= n)].last()?;
        (*from == n).then_some(values)
    }

    /// The values that stay.
    pub(crate) fn last(&self) -> &[f64] {
        &self.stages[self.stages.len() - 1].1
    }

    /// Whether a node's value is ever above 0.
    pub(crate) fn ever_positive(&self, node: usize) -> bool {
        self.stages.iter().any(|(_, values)| values[node] > 0.0)
    }
}

impl Setting {
    pub(crate) fn nodes(&self) -> usize {
        self.weights.nodes()
    }

    pub(crate) fn taps(&self) -> usize {
        self.system.len()
    }

    /// The eigenspaces of the input, each of which takes a recursion of its own.
    pub fn mode_count(&self) -> usize {
        if self.is_white() { 1 } else { self.taps() }
    }

    pub(crate) fn is_white(&self) -> bool {
        self.correlation == 0.0 || self.taps() == 1
    }

    /// The first system, and then each one that replaces it.
    pub(crate) fn systems(&self) -> impl Iterator<Item = &[f64]> {
        std::iter::once(&self.system[..]).chain(self.changes.iter().map(|(_, system)| &system[..]))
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
