//! Sampling probabilities for constant regressors r_k, chosen from H = Σ p_k r_k r_kᵀ. The signal can be recovered if H
//! has full rank, and its least eigenvalue sets the rate of convergence.

mod barrier;
mod greedy;
mod least_sum;

use difflab_topology::spectrum::Symmetric;

pub use greedy::Greedy;
pub use least_sum::LeastSum;

use crate::{Error, Setup};

/// A direction counts as unseen if its power is under this share of the whole.
const UNSEEN: f64 = 1e-12;

fn rows<'a>(setup: &Setup<'a>) -> Result<&'a [Vec<f64>], Error> {
    let advice = "this rule is for constant regressors; set `signals.input.regressor` to `graph_signal` or `constant`";
    setup.signals.constant_regressors().ok_or_else(|| Error::new("", advice))
}

/// H, plus `shift` on its diagonal.
fn information(rows: &[Vec<f64>], weights: impl IntoIterator<Item = f64>, shift: f64) -> Symmetric {
    let mut sum = Symmetric::diagonal(rows[0].len(), shift);
    rows.iter().zip(weights).filter(|(_, weight)| *weight != 0.0).for_each(|(row, weight)| sum.add_outer(weight, row));
    sum
}

/// Refuses to sample only nodes that together cannot tell all signals apart.
pub(crate) fn check_recovery(rows: &[Vec<f64>], is_sampled: impl Fn(usize) -> bool) -> Result<(), String> {
    let (taps, sampled) = (rows[0].len(), (0..rows.len()).filter(|&k| is_sampled(k)).count());
    let whole: f64 = rows.iter().flatten().map(|entry| entry * entry).sum();
    let seen = information(rows, (0..rows.len()).map(|k| f64::from(is_sampled(k))), -UNSEEN * whole);
    seen.solve(vec![0.0; taps]).map(drop).ok_or_else(|| {
        let remedy = match sampled {
            _ if sampled == rows.len() => "use fewer taps, or rows that are not combinations of each other",
            _ if sampled < taps => "sample at least as many nodes",
            _ => "choose other nodes, as `greedy` does",
        };
        format!("the regressors of the {sampled} sampled nodes do not span all {taps} taps, so the signal cannot be recovered; {remedy}")
    })
}
