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
//! The share w of the time escapes that correction, because a hold lasts a whole number of instants. So does the
//! time in which a node works off the spikes of [`impulses`], which add to S_k.

use super::dtras::{ALPHA_MAX, Dtras, slope};
use super::holding::{HOLDING, Holding};
use super::impulses::{self, Stay};
use crate::direct::{Failure, Solver, Steady};
use crate::progress::{Cancelled, Progress};
use crate::recursion::{Network, Rates, Sampling};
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
    /// The mean and the variance of the neighbours' part of S_k, without spikes.
    others: f64,
    variance: f64,
    /// What spikes add to S_k.
    spikes: f64,
    alpha: f64,
}

impl Node {
    /// The mean of a held error of this `power`.
    #[inline]
    fn held(&self, power: f64, gamma: f64, holding: &Holding) -> f64 {
        let own = self.own_weight * power;
        let slack = gamma - (own + self.others);
        if slack <= 0.0 {
            return power;
        }
        let bias = holding.bias(own, self.others, self.variance);
        let biased = own * bias + self.others;
        power * (biased + 2.0 * slack * bias) / (biased + 2.0 * slack)
    }

    /// The share of the time in which it works off spikes, if its own errors without them have this `power`.
    fn busy(&self, power: f64, gamma: f64) -> f64 {
        let slack = gamma - (self.own_weight * power + self.others);
        if self.alpha > 0.0 || slack <= self.spikes { 1.0 } else { self.spikes / slack }
    }
}

/// A node's impulses.
#[derive(Clone, Copy, Default)]
struct Spike {
    /// The power of an error with an impulse, and the share of that which is a spike.
    power: f64,
    share: f64,
    /// The power of an error without spikes.
    rest: f64,
}

pub struct Drift {
    gamma: f64,
    step_size: f64,
    impulses: Option<(f64, Vec<f64>)>,
    nodes: Vec<Node>,
    /// h_k, without spikes.
    held: Vec<f64>,
    spikes: Vec<Spike>,
    rates: Vec<f64>,
    /// Both are empty without impulses.
    stays: Vec<Stay>,
    healed: Vec<f64>,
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
                spikes: 0.0,
                alpha: ALPHA_MAX,
            }
        };
        let count = setting.nodes();
        let struck = if setting.noise.impulses.is_some() { count } else { 0 };
        Self {
            gamma: dtras.gamma,
            step_size: dtras.step_size(),
            impulses: setting.noise.impulses.clone(),
            nodes: (0..count).map(node).collect(),
            held: vec![0.0; count],
            spikes: vec![Spike::default(); count],
            rates: vec![1.0; count],
            stays: (0..struck).map(|k| Stay::new(setting, k)).collect(),
            healed: vec![0.0; struck],
        }
    }

    /// The value that h_k moves towards.
    #[inline]
    fn fresh(&mut self, k: usize, mse: f64) -> f64 {
        let (node, gamma, holding) = (&self.nodes[k], self.gamma, &*HOLDING);
        let Some((chance, variance)) = &self.impulses else {
            return if node.alpha > 0.0 { mse } else { node.held(mse, gamma, holding) };
        };
        let calm = mse - chance * variance[k];
        let (power, share) = (calm + variance[k], impulses::beyond(gamma / (node.own_weight * (calm + variance[k]))));
        let rest = mse - chance * power * share;
        self.spikes[k] = Spike { power, share, rest };
        let busy = node.busy(rest, gamma);
        if busy == 1.0 || node.others == 0.0 {
            return rest;
        }
        // Each kind of error counts by how long it is held.
        let [(calm, calm_time), (loud, loud_time)] =
            [(calm, 1.0 - chance), (power * (1.0 - share), *chance)].map(|(power, chance)| {
                let held = node.held(power, gamma, holding);
                (held, chance * (gamma / (node.own_weight * held + node.others)).max(1.0))
            });
        let idle = (calm * calm_time + loud * loud_time) / (calm_time + loud_time);
        busy * rest + (1.0 - busy) * idle
    }

    /// Sums the held errors, each as variable as a chi-square, and returns S_k.
    #[inline]
    fn listen(&mut self, k: usize) -> f64 {
        let node = &mut self.nodes[k];
        let terms = node.neighbours.iter().map(|&(i, weight)| weight * self.held[i]);
        let (sum, squares) = terms.fold((0.0, 0.0), |(sum, squares), term| (sum + term, squares + term * term));
        (node.others, node.variance) = (sum, 2.0 * squares);
        if let Some((chance, _)) = self.impulses {
            let (idle, pace) = (1.0 - node.busy(self.spikes[k].rest, self.gamma), self.step_size * slope(node.alpha));
            let heard = |&(i, weight): &(usize, f64)| {
                let Spike { power, share, .. } = self.spikes[i];
                let factor = match (node.alpha > 0.0, pace * weight * power) {
                    (true, jump) => impulses::unclipped(jump, node.alpha),
                    (false, jump) => {
                        let factor = impulses::amplification(jump);
                        factor.min(1.0 + (factor - 1.0) * idle)
                    }
                };
                weight * self.rates[i] * chance * power * share * factor
            };
            node.spikes = node.neighbours.iter().chain([&(k, node.own_weight)]).map(heard).sum();
        }
        node.own_weight * self.held[k] + sum + node.spikes
    }

    /// Harm that is undone while all instants are sampled lasts for the share p_k of the time that it otherwise would.
    fn heal(&mut self, network: &Network) {
        for (k, (healed, stay)) in self.healed.iter_mut().zip(&self.stays).enumerate() {
            let (node, Spike { power, share, rest }) = (&self.nodes[k], self.spikes[k]);
            let (size, slack) = (node.own_weight * power, self.gamma - node.own_weight * rest - node.others);
            let burst = size * share * impulses::amplification(self.step_size * slope(0.0) * size) / slack;
            *healed = if slack > 0.0 { (1.0 - self.rates[k]) * stay.healed(burst, network.pull(k)) } else { 0.0 };
        }
    }

    /// Lets the held errors come to rest, down from full sampling. It says whether they do.
    fn come_to_rest(&mut self, mse: &[f64], progress: &mut Progress) -> Result<bool, Cancelled> {
        for k in 0..mse.len() {
            self.nodes[k].alpha = ALPHA_MAX;
            self.held[k] = self.fresh(k, mse[k]);
            (self.nodes[k].alpha, self.rates[k]) = (0.0, 1.0);
        }
        for _ in 0..MAX_SWEEPS {
            let (mut moved, mut work) = (false, 0);
            for k in 0..mse.len() {
                let (rate, fresh) = ((self.listen(k) / self.gamma).min(1.0), self.fresh(k, mse[k]));
                moved |= (fresh - self.held[k]).abs() > 0.01 * TOLERANCE * fresh
                    || (rate - self.rates[k]).abs() > 0.01 * TOLERANCE * rate;
                (self.held[k], self.rates[k]) = (fresh, rate);
                work += 100 + if self.impulses.is_some() { 4000 } else { 4 } * self.nodes[k].neighbours.len();
            }
            progress.work(work)?;
            if !moved {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Sampling for Drift {
    fn rates(&self, _: usize) -> Rates<'_> {
        Rates { probability: &self.rates, healed: &self.healed }
    }

    fn observe(&mut self, network: &Network) {
        let mse = &network.mse;
        for k in 0..mse.len() {
            let fresh = self.fresh(k, mse[k]);
            self.held[k] += self.rates[k] * (fresh - self.held[k]);
        }
        for k in 0..mse.len() {
            let (drive, node) = (self.listen(k), &mut self.nodes[k]);
            if node.alpha > 0.0 || drive > self.gamma {
                let alpha = node.alpha + self.step_size * slope(node.alpha) * (drive - self.gamma);
                node.alpha = if alpha > 0.0 { alpha.min(ALPHA_MAX) } else { 0.0 };
            }
            self.rates[k] = if node.alpha > 0.0 { 1.0 } else { (drive / self.gamma).min(1.0) };
        }
        self.heal(network);
    }

    fn rest(&mut self, network: &Network, progress: &mut Progress) -> Result<bool, Cancelled> {
        let rests = self.come_to_rest(&network.mse, progress)?;
        self.heal(network);
        Ok(rests)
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
        if !drift.come_to_rest(&steady.mse, progress)? {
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
