//! This project's model of DTRAS: the mean of eq. (10), per node.

use super::dtras::{ALPHA_MAX, Dtras, slope};
use super::holding::bias;
use crate::direct::{Failure, Solver, Steady};
use crate::progress::Progress;
use crate::recursion::Sampling;
use crate::{Schedule, Setting};

pub struct Drift<'a> {
    setting: &'a Setting,
    gamma: f64,
    step_size: f64,
    floor: Vec<f64>,
    own: Vec<f64>,
    alpha: Vec<f64>,
    held: Vec<f64>,
    drive: Vec<f64>,
    rate: Vec<f64>,
}

impl<'a> Drift<'a> {
    pub fn new(dtras: &Dtras, setting: &'a Setting) -> Self {
        let nodes = setting.nodes();
        Self {
            setting,
            gamma: dtras.gamma,
            step_size: dtras.step_size(),
            floor: (0..nodes).map(|k| setting.combined(&setting.noise_variance, k)).collect(),
            own: (0..nodes).map(|k| setting.weights.column(k).filter(|e| e.0 == k).map(|e| e.1).sum()).collect(),
            alpha: vec![ALPHA_MAX; nodes],
            held: vec![0.0; nodes],
            drive: vec![0.0; nodes],
            rate: vec![1.0; nodes],
        }
    }

    fn fresh(&self, k: usize, mse: f64) -> f64 {
        let own = self.own[k] / self.floor[k];
        mse * bias(own * mse, self.drive[k] - own * self.held[k], self.gamma)
    }
}

impl Sampling for Drift<'_> {
    fn update(&mut self, _: usize, mse: &[f64], probability: &mut [f64]) -> bool {
        let changed = *probability != *self.rate;
        probability.copy_from_slice(&self.rate);
        for k in 0..mse.len() {
            let fresh = if self.alpha[k] > 0.0 { mse[k] } else { self.fresh(k, mse[k]) };
            self.held[k] += self.rate[k] * (fresh - self.held[k]);
        }
        for k in 0..mse.len() {
            self.drive[k] = self.setting.combined(&self.held, k) / self.floor[k];
            let change = self.step_size * slope(self.alpha[k]) * (self.drive[k] - self.gamma);
            self.alpha[k] = (self.alpha[k] + change).clamp(0.0, ALPHA_MAX);
            self.rate[k] = if self.alpha[k] > 0.0 { 1.0 } else { (self.drive[k] / self.gamma).min(1.0) };
        }
        changed
    }
}

pub fn steady(dtras: &Dtras, setting: &Setting, solver: &Solver, progress: &mut Progress) -> Result<Steady, Failure> {
    if !solver.can_search() {
        return Err(Failure::Unknown);
    }
    let mut drift = Drift::new(dtras, setting);
    let mut mse = setting.noise_variance.clone();
    drift.held = mse.clone();
    for _ in 0..50 {
        for _ in 0..50 {
            drift.drive = (0..mse.len()).map(|k| setting.combined(&drift.held, k) / drift.floor[k]).collect();
            drift.held = (0..mse.len()).map(|k| drift.fresh(k, mse[k])).collect();
        }
        let rate = drift.drive.iter().map(|drive| (drive / drift.gamma).min(1.0)).collect();
        let steady = solver.steady(&Schedule::constant(rate), progress)?;
        if mse.iter().zip(&steady.mse).all(|(old, new)| (old - new).abs() <= 1e-9 * new) {
            return Ok(steady);
        }
        mse = steady.mse;
    }
    Err(Failure::Unknown)
}
