//! Fixed combination weights, which satisfy eq. (5): c_ik ≥ 0, Σ_i c_ik = 1, and c_ik = 0 outside N_k.

use serde::{Deserialize, Serialize};

use crate::{Error, Graph, Network};

/// How far from 1 a supplied column may sum: what rounding to four decimals leaves, per entry.
const ROUNDING: f64 = 5.1e-5;

/// The most sweeps over all links that balancing may take, and the most visits to a link.
const BALANCING_SWEEPS: usize = 200_000;
const BALANCING_WORK: usize = 1 << 30;

/// The matrix C, with one stored value for each slot of its graph.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Weights {
    graph: Graph,
    values: Vec<f64>,
}

impl Weights {
    /// No cooperation: C = I.
    pub fn none(graph: &Graph) -> Self {
        Self::rest_to_self(graph, |_, _| 0.0)
    }

    /// c_ik = 1 / |N_k|.
    pub fn uniform(graph: &Graph) -> Self {
        Self::proportional(graph, |_| 1.0)
    }

    /// c_ik ∝ |N_i|.
    pub fn relative_degree(graph: &Graph) -> Self {
        Self::proportional(graph, |i| size(graph, i))
    }

    /// c_ik ∝ 1 / `variance[i]`, for positive variances.
    pub fn relative_variance(graph: &Graph, variance: &[f64]) -> Self {
        Self::proportional(graph, |i| 1.0 / variance[i])
    }

    /// c_ik = 1 / max(|N_k|, |N_i|) for i ≠ k, and the rest to k.
    pub fn metropolis(graph: &Graph) -> Self {
        Self::rest_to_self(graph, |i, k| 1.0 / size(graph, i).max(size(graph, k)))
    }

    /// The same on the links inside each `cluster`, as if there were no others.
    pub fn metropolis_within(graph: &Graph, cluster: impl Fn(usize) -> usize) -> Self {
        let alike = |k: usize| graph.neighbourhood(k).iter().filter(|&&i| cluster(i as usize) == cluster(k)).count();
        let sizes: Vec<usize> = (0..graph.nodes()).map(alike).collect();
        Self::rest_to_self(graph, |i, k| f64::from(cluster(i) == cluster(k)) / sizes[i].max(sizes[k]) as f64)
    }

    /// c_ik = σ_k² / max(|N_k| σ_k², |N_i| σ_i²) for i ≠ k, and the rest to k, for positive noise variances σ².
    pub fn hastings(graph: &Graph, noise: &[f64]) -> Self {
        Self::rest_to_self(graph, |i, k| noise[k] / (size(graph, k) * noise[k]).max(size(graph, i) * noise[i]))
    }

    /// Weights whose rows sum to 1 too, by Sinkhorn's scaling of equal ones. They exist if every link lies on a cycle.
    pub fn balanced(graph: &Graph) -> Result<Self, Error> {
        let mut scores = vec![1.0; graph.nodes()];
        for _ in 0..(BALANCING_WORK / graph.slot_count()).min(BALANCING_SWEEPS) {
            let mut given = vec![0.0; graph.nodes()];
            for k in 0..graph.nodes() {
                let members = || graph.neighbourhood(k).iter().map(|&i| i as usize);
                let total: f64 = members().map(|i| scores[i]).sum();
                members().for_each(|i| given[i] += scores[i] / total);
            }
            if given.iter().all(|sum| (sum - 1.0).abs() < 1e-13) {
                return Ok(Self::proportional(graph, |i| scores[i]));
            }
            scores.iter_mut().zip(given).for_each(|(score, sum)| *score /= sum);
        }
        Err(Error("no such weights were found: every link must lie on a cycle, and not only on very long ones".into()))
    }

    /// The same weights, with 0 on the way back along each one-way link.
    pub fn two_way(&self) -> Self {
        let graph = self.graph.two_way().into_owned();
        let places = (0..graph.nodes()).flat_map(|k| graph.neighbourhood(k).iter().map(move |&i| (i as usize, k)));
        let values = places.map(|(i, k)| self.graph.slot(i, k).map_or(0.0, |slot| self.values[slot])).collect();
        Self { graph, values }
    }

    /// Checks a user's matrix, given as its non-zero entries `(i, k, c_ik)`.
    ///
    /// Columns that miss 1 only by the rounding of a printed table are rescaled, because even a sum of 0.9999 would
    /// act as a leak and bias every estimate.
    pub fn from_entries(network: &Network, entries: &[(usize, usize, f64)]) -> Result<Self, Error> {
        let Network { graph, labels, .. } = network;
        let mut values = vec![0.0; graph.slot_count()];
        let (mut rows, mut columns) = (vec![0.0; graph.nodes()], vec![0.0; graph.nodes()]);
        for &(i, k, weight) in entries {
            let place = || format!("row {}, column {} holds {weight}", i + 1, k + 1);
            if !(weight >= 0.0 && weight.is_finite()) {
                return Err(Error(format!("{}; a weight must be a number of at least 0", place())));
            }
            let slot = graph.slot(i, k).ok_or_else(|| {
                let (a, b) = (&labels[i], &labels[k]);
                match graph.slot(k, i) {
                    Some(_) => Error(format!(
                        "{}, but that link goes only from node {b} to node {a}; is it transposed?",
                        place()
                    )),
                    None => Error(format!("{}, but nodes {a} and {b} are not linked; link them or make it 0", place())),
                }
            })?;
            values[slot] = weight;
            rows[i] += weight;
            columns[k] += weight;
        }
        let first_miss = |sums: &[f64]| (0..sums.len()).find(|&k| (sums[k] - 1.0).abs() > ROUNDING * size(graph, k));
        if let Some(k) = first_miss(&columns) {
            let advice = match first_miss(&rows) {
                None => "Its rows do sum to 1, so transpose it: for a file, add `transpose: true`",
                Some(_) => "Rescale the columns, or save them with at least four decimals",
            };
            return Err(Error(format!(
                "column {} sums to {}, but every column must sum to 1: row i of column k is the weight that node k \
                 gives node i. {advice}",
                k + 1,
                columns[k]
            )));
        }
        for k in (0..graph.nodes()).filter(|&k| (columns[k] - 1.0).abs() > 1e-14) {
            values[graph.slots(k)].iter_mut().for_each(|value| *value /= columns[k]);
        }
        Ok(Self { graph: graph.clone(), values })
    }

    fn proportional(graph: &Graph, score: impl Fn(usize) -> f64) -> Self {
        let mut values = Vec::with_capacity(graph.slot_count());
        for k in 0..graph.nodes() {
            let scores = || graph.neighbourhood(k).iter().map(|&i| score(i as usize));
            let total: f64 = scores().sum();
            values.extend(scores().map(|score| score / total));
        }
        Self { graph: graph.clone(), values }
    }

    fn rest_to_self(graph: &Graph, weight: impl Fn(usize, usize) -> f64) -> Self {
        let mut values = Vec::with_capacity(graph.slot_count());
        for k in 0..graph.nodes() {
            let members = || graph.neighbourhood(k).iter().map(|&i| i as usize);
            let given: f64 = members().filter(|&i| i != k).map(|i| weight(i, k)).sum();
            values.extend(members().map(|i| if i == k { 1.0 - given } else { weight(i, k) }));
        }
        Self { graph: graph.clone(), values }
    }

    /// The graph that the weights live on.
    #[inline]
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The number of nodes, V.
    #[inline]
    pub fn nodes(&self) -> usize {
        self.graph.nodes()
    }

    /// The weight in each of the graph's slots.
    #[inline]
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// `(i, c_ik)` for every i in N_k, in ascending order. Some of the weights may be 0.
    #[inline]
    pub fn column(&self, k: usize) -> impl Iterator<Item = (usize, f64)> + '_ {
        self.graph.neighbourhood(k).iter().zip(&self.values[self.graph.slots(k)]).map(|(&i, &c)| (i as usize, c))
    }

    /// Whether no node gives any weight to another.
    pub fn is_identity(&self) -> bool {
        (0..self.nodes()).all(|k| self.column(k).all(|(i, weight)| i == k || weight == 0.0))
    }
}

fn size(graph: &Graph, node: usize) -> f64 {
    graph.neighbourhood(node).len() as f64
}
