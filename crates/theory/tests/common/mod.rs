//! Settings and helpers that the tests and the benchmarks share.
#![allow(dead_code, reason = "each test file uses a part")]

use difflab_theory::{Analysis, Curves, Limit, Model, Schedule, Setting, Systems};
use difflab_topology::{Graph, Network, Weights, generate};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

pub fn uniform(count: usize, low: f64, high: f64, rng: &mut ChaCha8Rng) -> Vec<f64> {
    (0..count).map(|_| rng.random_range(low..high)).collect()
}

pub fn geometric(nodes: usize, radius: f64) -> Graph {
    generate::geometric(nodes, radius, &mut rng(1)).unwrap().graph
}

/// Asymmetric weights on an irregular graph of five nodes.
pub fn irregular() -> Weights {
    Weights::uniform(&Graph::from_edges(5, [(0, 1), (0, 2), (0, 3), (1, 2), (3, 4)]).unwrap())
}

/// Weights from `(i, k, c_ik)`.
pub fn weights(nodes: usize, entries: &[(usize, usize, f64)]) -> Weights {
    let graph = Graph::from_edges(nodes, entries.iter().map(|&(i, k, _)| (i, k))).unwrap();
    Weights::from_entries(&Network::numbered(graph, None), entries).unwrap()
}

/// Each node keeps `own` and takes the rest from the one before it. On a ring the eigenvalues are complex; on a line,
/// whose first node is alone, the matrix is one Jordan block but for that node.
pub fn one_way(nodes: usize, own: f64, ring: bool) -> Weights {
    let before = |k: usize| if k > 0 || ring { (k + nodes - 1) % nodes } else { 0 };
    let column = |k| if before(k) == k { vec![(k, k, 1.0)] } else { vec![(k, k, own), (before(k), k, 1.0 - own)] };
    weights(nodes, &(0..nodes).flat_map(column).collect::<Vec<_>>())
}

/// The paper's signals: white input of unit power, noise between 0.001 and 0.01, and a system of unit norm.
pub fn paper(weights: Weights, taps: usize, mu: f64) -> Setting {
    let (nodes, rng) = (weights.nodes(), &mut rng(2));
    let system = uniform(taps, -1.0, 1.0, rng);
    let norm = energy(&system).sqrt();
    Setting::new(weights, mu, uniform(nodes, 0.001, 0.01, rng), system.iter().map(|tap| tap / norm).collect())
}

pub fn noise(setting: &Setting) -> &[f64] {
    &setting.noise.variance.stages[0].1
}

pub fn with_changes(mut setting: Setting, changes: &[(usize, Vec<f64>)]) -> Setting {
    setting.systems.extend(changes.iter().map(|(at, system)| Systems::common(*at, system.clone())));
    setting
}

pub fn random(probability: Vec<f64>) -> Model {
    Model::MeanSquare { probability: Schedule::constant(probability) }
}

pub fn curves(model: &Model, setting: &Setting, iterations: usize) -> Curves {
    model.check(setting).unwrap();
    model.curves(setting, iterations, iterations - 1..iterations, &|_| true).unwrap()
}

pub fn analyse(model: &Model, setting: &Setting) -> Analysis {
    model.check(setting).unwrap();
    model.analyse(setting, &|_| true).unwrap()
}

#[track_caller]
pub fn limit(model: &Model, setting: &Setting) -> f64 {
    match analyse(model, setting).limit {
        Limit::Stable(power) => power,
        other => panic!("{other:?} for {model:?} in {setting:?}"),
    }
}

pub fn energy(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum()
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub fn decibels(power: f64) -> f64 {
    10.0 * libm::log10(power)
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64, relative: f64) {
    assert!((found - expected).abs() <= relative * expected.abs(), "found {found}, expected {expected}");
}

/// C, dense.
pub fn dense(weights: &Weights) -> faer::Mat<f64> {
    let mut matrix = faer::Mat::zeros(weights.nodes(), weights.nodes());
    (0..weights.nodes()).for_each(|k| weights.column(k).for_each(|(i, weight)| matrix[(i, k)] = weight));
    matrix
}

/// Φ = Ω ⊙ (C ⊗ C)ᵀ of eqs. (36) to (39), for unit input power.
pub fn phi(weights: &Weights, taps: usize, mu: f64, p: f64) -> faer::Mat<f64> {
    let (c, nodes) = (dense(weights), weights.nodes());
    let theta = 1.0 - 2.0 * mu * p + mu * mu * p * (taps + 2) as f64;
    let tau = 1.0 - 2.0 * mu * p + mu * mu * p * p;
    faer::Mat::from_fn(nodes * nodes, nodes * nodes, |row, column| {
        let omega = if column / nodes == column % nodes { theta } else { tau };
        omega * c[(column / nodes, row / nodes)] * c[(column % nodes, row % nodes)]
    })
}
