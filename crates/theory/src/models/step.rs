//! The paper's model of DTRAS: every node is sampled until n_switch, and then with the probability of eq. (40).
//!
//! ```text
//! χ        = (μ M σ_u² / ((2 − μ σ_u²) V) + 1) σ̄_v²          (45)
//! n_ss     = 1 + ⌈ln(δ χ / η) / ln τ₀⌉                       (46)
//! n_switch = n_ss + Δn                                       (47)
//! τ₀ = (1 − μ σ_u²)²      η = σ_u² (‖w°‖² − μ² M σ_u² σ̄_v² / V)      δ = 0.01
//! ```

use super::Dtras;
use crate::direct::Plain;
use crate::setting::{dot, mean};
use crate::{Error, Order, Schedule, Setting, Update};

/// δ: how close to χ the NMSE is once it counts as steady.
const CLOSENESS: f64 = 0.01;

/// The paper's assumptions.
pub fn check(setting: &Setting) -> Result<(), Error> {
    let common = |values: &[f64]| values.iter().all(|&value| value > 0.0 && value == values[0]);
    let step_size = setting.step_size.last();
    let constant = setting.step_size.stages.iter().all(|(_, stage)| stage == step_size);
    let assumptions = [
        (setting.update == Update::Lms, "the LMS update of eq. (3a)"),
        (
            matches!(setting.order, Order::AdaptThenCombine | Order::Centralized),
            "that nodes adapt and then combine, as in eq. (3)",
        ),
        (constant && common(step_size), "one constant step size above 0 for all nodes (A1)"),
        (common(&setting.input_variance), "one input variance above 0 for all nodes (A4)"),
        (setting.is_white(), "white input (A4)"),
        (setting.systems.len() == 1 && setting.random_walk == 0.0, "a system that never changes"),
        (setting.noise.impulses.is_none(), "Gaussian noise, without impulses"),
        (Plain::of(setting).is_some(), "that all nodes start from one estimate"),
    ];
    match assumptions.iter().find(|(holds, _)| !holds) {
        None => Ok(()),
        Some((_, assumption)) => Err(Error(format!("the step model assumes {assumption}; the drift model does not"))),
    }
}

/// Eq. (41).
pub fn schedule(dtras: &Dtras, setting: &Setting) -> Schedule {
    let mut schedule = Schedule::constant(vec![1.0; setting.nodes()]);
    if let Some(steady) = Plain::of(setting).and_then(steady_from) {
        let switch = (steady + dtras.delta_n).ceil().max(2.0) as usize;
        schedule.stages.push((switch, vec![dtras.max_steady_rate(); setting.nodes()]));
    }
    schedule
}

/// n_ss, or `None` if τ₀ ≥ 1 and the error never settles.
fn steady_from(setting: Plain) -> Option<f64> {
    let (mu, input, noise) = (setting.step_size.last()[0], setting.input_variance[0], mean(&setting.noise_variance));
    let (gain, taps_per_node) = (mu * input, setting.taps() as f64 / setting.nodes() as f64);
    if gain >= 2.0 {
        return None;
    }
    let chi = (gain * taps_per_node / (2.0 - gain) + 1.0) * noise;
    let eta = input * (dot(&setting.error, &setting.error) - mu * gain * taps_per_node * noise);
    if eta <= CLOSENESS * chi {
        // The error starts within δ of χ, where the logarithm of (46) is positive or undefined.
        return Some(1.0);
    }
    // τ₀ = 0 makes the ratio 0, but the error still takes one update to fall.
    let log_tau = libm::log1p(gain * (gain - 2.0));
    Some(1.0 + (libm::log(CLOSENESS * chi / eta) / log_tau).ceil().max(1.0))
}
