//! This project's model of DTRAS: the mean of eq. (10), followed at every node.
//!
//! With h_k the mean of the held error ε_k², F_k = Σ c_ik σ_vi² and S_k = Σ c_ik h_i / F_k:
//!
//! ```text
//! h_k += p_k (fresh_k − h_k)
//! α_k += μ_ζk F_k φ′(α_k) (S_k − γ)      kept within [0, α⁺]
//! ```
//!
//! While α_k > 0, p_k = 1 and fresh_k = MSE_k. At 0, p_k = min(1, S_k / γ), the rate at which α_k has no drift, and
//!
//! ```text
//! fresh_k = MSE_k (w + (1 − w) Ψ)      w = S(Ψ) / (S(Ψ) + 2 max(0, γ − S(1)))
//! ```
//!
//! Ψ ≤ 1 corrects for small errors being held longer (see `holding`), and S(x) is S_k with MSE_k x in place of h_k.
//! The share w of the time escapes that correction, because a hold lasts a whole number of instants.

use super::dtras::{ALPHA_MAX, Dtras, slope};
use super::holding::{HOLDING, Holding};
use crate::direct::{Failure, Solver, Steady};
use crate::progress::{Cancelled, Progress};
use crate::recursion::Sampling;
use crate::setting::dot;
use crate::{Error, Schedule, Setting};

/// How far the logarithms of the rates may be from their fixed point.
const TOLERANCE: f64 = 1e-10;
const MAX_SOLVES: usize = 200;
const MAX_SWEEPS: usize = 100_000;

/// A node on its own holds an error for a time ∝ 1/ε², whose mean is infinite.
pub fn check(setting: &Setting) -> Result<(), Error> {
    let alone = |&k: &usize| setting.weights.column(k).all(|(i, weight)| i == k || weight == 0.0);
    match (0..setting.nodes()).find(alone) {
        None => Ok(()),
        Some(k) => Err(Error(format!(
            "the drift model assumes that every node gives weight to another, and node number {} does not, so its \
             sampling rate falls for ever; let the nodes cooperate, or use the step model",
            k + 1
        ))),
    }
}

/// One node. Its weights are divided by F_k.
struct Node {
    own_weight: f64,
    neighbours: Vec<(usize, f64)>,
    /// The mean and the variance of the neighbours' part of S_k.
    others: f64,
    variance: f64,
    alpha: f64,
}

impl Node {
    /// The value that h_k moves towards.
    #[inline]
    fn fresh(&self, mse: f64, gamma: f64, holding: &Holding) -> f64 {
        let own = self.own_weight * mse;
        let slack = gamma - (own + self.others);
        if slack <= 0.0 {
            return mse;
        }
        let bias = holding.bias(own, self.others, self.variance);
        let biased = own * bias + self.others;
        mse * (biased + 2.0 * slack * bias) / (biased + 2.0 * slack)
    }

    /// Sums the held errors, each as variable as a chi-square, and returns S_k.
    fn listen(&mut self, k: usize, held: &[f64]) -> f64 {
        let terms = self.neighbours.iter().map(|&(i, weight)| weight * held[i]);
        let (sum, squares) = terms.fold((0.0, 0.0), |(sum, squares), term| (sum + term, squares + term * term));
        (self.others, self.variance) = (sum, 2.0 * squares);
        self.own_weight * held[k] + sum
    }
}

pub struct Drift {
    gamma: f64,
    step_size: f64,
    nodes: Vec<Node>,
    held: Vec<f64>,
    rates: Vec<f64>,
}

impl Drift {
    pub fn new(dtras: &Dtras, setting: &Setting) -> Self {
        let node = |k| {
            let floor = setting.combined(setting.noise.variance.last(), k);
            let weights = || setting.weights.column(k).map(move |(i, weight)| (i, weight / floor));
            Node {
                own_weight: weights().find(|&(i, _)| i == k).map_or(0.0, |(_, weight)| weight),
                neighbours: weights().filter(|&(i, _)| i != k).collect(),
                others: 0.0,
                variance: 0.0,
                alpha: ALPHA_MAX,
            }
        };
        let nodes = (0..setting.nodes()).map(node).collect();
        Self {
            gamma: dtras.gamma,
            step_size: dtras.step_size(),
            nodes,
            held: vec![0.0; setting.nodes()],
            rates: vec![1.0; setting.nodes()],
        }
    }
}

impl Sampling for Drift {
    fn probability(&self, _: usize) -> &[f64] {
        &self.rates
    }

    fn observe(&mut self, mse: &[f64]) {
        let holding = &*HOLDING;
        for (k, node) in self.nodes.iter().enumerate() {
            let fresh = if node.alpha > 0.0 { mse[k] } else { node.fresh(mse[k], self.gamma, holding) };
            self.held[k] += self.rates[k] * (fresh - self.held[k]);
        }
        for (k, node) in self.nodes.iter_mut().enumerate() {
            let drive = node.listen(k, &self.held);
            if node.alpha > 0.0 || drive > self.gamma {
                let alpha = node.alpha + self.step_size * slope(node.alpha) * (drive - self.gamma);
                node.alpha = if alpha > 0.0 { alpha.min(ALPHA_MAX) } else { 0.0 };
            }
            self.rates[k] = if node.alpha > 0.0 { 1.0 } else { (drive / self.gamma).min(1.0) };
        }
    }

    /// The held errors come to rest down from full sampling.
    fn rest(&mut self, mse: &[f64], progress: &mut Progress) -> Result<bool, Cancelled> {
        let holding = &*HOLDING;
        self.held.copy_from_slice(mse);
        for _ in 0..MAX_SWEEPS {
            let (mut moved, mut work) = (false, 0);
            for (k, node) in self.nodes.iter_mut().enumerate() {
                self.rates[k] = (node.listen(k, &self.held) / self.gamma).min(1.0);
                let fresh = node.fresh(mse[k], self.gamma, holding);
                moved |= (fresh - self.held[k]).abs() > 0.01 * TOLERANCE * fresh;
                self.held[k] = fresh;
                work += 100 + 4 * node.neighbours.len();
            }
            progress.work(work)?;
            if !moved {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The state in which the rates and the error powers agree, approached from full sampling as DTRAS approaches it.
pub fn steady(dtras: &Dtras, setting: &Setting, solver: &Solver, progress: &mut Progress) -> Result<Steady, Failure> {
    if !solver.can_search() {
        return Err(Failure::Unknown);
    }
    let mut drift = Drift::new(dtras, setting);
    let mut log_rate = vec![0.0; setting.nodes()];
    let (mut last_gap, mut relaxation) = (Vec::new(), 1.0);
    for _ in 0..MAX_SOLVES {
        let rate = log_rate.iter().map(|&log| libm::exp(log)).collect();
        let steady = solver.steady(&Schedule::constant(rate), progress)?;
        if !drift.rest(&steady.mse, progress)? {
            break;
        }
        let gap = difference(&drift.rates.iter().map(|&rate| libm::log(rate)).collect::<Vec<_>>(), &log_rate);
        if gap.iter().all(|gap| gap.abs() <= TOLERANCE) {
            return Ok(steady);
        }
        // When tracking, less sampling means more error and so more sampling. Aitken's relaxation damps that swing.
        let change = difference(&last_gap, &gap);
        if dot(&change, &change) > 0.0 {
            let best = relaxation * dot(&last_gap, &change) / dot(&change, &change);
            relaxation = if best > 0.0 { best.clamp(0.1, 1.0) } else { 1.0 };
        }
        log_rate.iter_mut().zip(&gap).for_each(|(log, gap)| *log += relaxation * gap);
        last_gap = gap;
    }
    Err(Failure::Unknown)
}

fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}
