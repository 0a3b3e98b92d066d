//! The loop from the nodes' deviations, through the gradient noise z that they cause, back to the deviations.
//!
//! Per mode, y = diag B obeys y = Hᵀ z + y₀ with z = own ∘ y + shared ∘ D + noise, where y₀ is the lag behind a
//! random walk, or the bias that frozen nodes cause. Solving for y and summing D = Σ λ y over the modes gives
//!
//! ```text
//! y = G D + u      D = T D + b      T = Σ λ G      b = Σ λ u
//! ```
//!
//! All of these are non-negative. So the recursion is stable exactly if A is, each mode's own loop is, and the spectral
//! radius of T is below 1. A non-negative loop L is stable exactly if (I − L) x = 1 has a positive solution.

use faer::{Col, Mat, Row, Scale};

use super::adaptation::Adaptation;
use super::reach::frozen;
use super::response::response;
use super::{Failure, MAX_STEADY_WORK, Solver, solve_shifted};
use crate::Schedule;
use crate::modes::Mode;
use crate::progress::Progress;

/// A loop that amplifies by more than this is too close to instability to tell.
const LARGEST_GAIN: f64 = 1e9;

/// The steady state.
pub struct Steady {
    pub nmsd: f64,
    /// The error power per node.
    pub mse: Vec<f64>,
}

/// D = `gain` D + `drive`, and V × NMSD = `readout` D + `offset`.
pub struct Feedback {
    pub gain: Mat<f64>,
    drive: Col<f64>,
    readout: Row<f64>,
    offset: f64,
}

impl Solver<'_> {
    /// The steady state under the last step sizes and the last of these sampling probabilities.
    pub fn steady(&self, probability: &Schedule, progress: &mut Progress) -> Result<Steady, Failure> {
        if self.work() > MAX_STEADY_WORK {
            return Err(Failure::Unknown);
        }
        let (setting, nodes) = (&self.setting, self.setting.nodes());
        let frozen = self.frozen(probability.last());
        let feedback = self.feedback(setting.step_size.last(), probability.last(), &frozen, progress)?;
        let drive = Mat::from_fn(nodes, 1, |k, _| feedback.drive[k]);
        let weighted = close_loop(|i, j| feedback.gain[(i, j)], drive, progress)?;

        // A frozen node falls ever further behind a walk, and if it once adapted it keeps what it had by then.
        let once_adapted =
            |k| setting.input_variance[k] > 0.0 && setting.step_size.ever_positive(k) && probability.ever_positive(k);
        let nmsd = (&feedback.readout * weighted.col(0) + feedback.offset) / nodes as f64;
        if !nmsd.is_finite() || (0..nodes).any(|k| frozen[k] && (setting.random_walk > 0.0 || once_adapted(k))) {
            return Err(Failure::Unknown);
        }
        let mse = (0..nodes).map(|k| setting.input_variance[k] * weighted[(k, 0)] + setting.noise_variance[k]);
        Ok(Steady { nmsd: nmsd.max(0.0), mse: mse.collect() })
    }

    pub(super) fn adapts(&self, probability: &[f64], k: usize) -> bool {
        probability[k] > 0.0 && self.setting.step_size.last()[k] > 0.0 && self.setting.input_variance[k] > 0.0
    }

    pub(super) fn frozen(&self, probability: &[f64]) -> Vec<bool> {
        frozen(self.setting.weights, |k| self.adapts(probability, k))
    }

    pub(super) fn feedback(
        &self,
        step_size: &[f64],
        probability: &[f64],
        frozen: &[bool],
        progress: &mut Progress,
    ) -> Result<Feedback, Failure> {
        let (setting, nodes) = (&self.setting, self.setting.nodes());
        let mut total = Feedback {
            gain: Mat::zeros(nodes, nodes),
            drive: Col::zeros(nodes),
            readout: Row::zeros(nodes),
            offset: 0.0,
        };
        for mode in &self.modes {
            let adaptation = Adaptation::new(setting, mode, step_size, probability);
            let Adaptation { keep, own, shared, noise } = &adaptation;
            let solved = self.solve_mode(mode, &adaptation, frozen, progress)?;
            let (gain, drive) = (solved.subcols(0, nodes), solved.col(nodes));
            total.gain += Scale(mode.eigenvalue) * gain;
            total.drive += Scale(mode.eigenvalue) * drive;

            let weight = match setting.combines_first {
                false => {
                    total.offset -= nodes as f64 * mode.copies as f64 * setting.random_walk;
                    Col::ones(nodes)
                }
                true => {
                    total.offset += noise.iter().sum::<f64>();
                    total.readout += Row::from_fn(nodes, |k| shared[k]);
                    Col::from_fn(nodes, |k| keep[k] * keep[k] + own[k])
                }
            };
            total.readout += weight.transpose() * gain;
            total.offset += weight.transpose() * drive;
        }
        Ok(total)
    }

    /// [G u] for one mode.
    fn solve_mode(
        &self,
        mode: &Mode,
        adaptation: &Adaptation,
        frozen: &[bool],
        progress: &mut Progress,
    ) -> Result<Mat<f64>, Failure> {
        let (setting, nodes) = (&self.setting, self.setting.nodes());
        let Adaptation { keep, own, shared, noise } = adaptation;
        let walk = mode.copies as f64 * setting.random_walk;
        let mut transition = Mat::zeros(nodes, nodes);
        let mut sources = Mat::from_fn(nodes + usize::from(walk > 0.0), nodes, |i, _| f64::from(i == nodes));
        for k in 0..nodes {
            for (i, weight) in setting.weights.column(k).filter(|&(i, _)| !frozen[i]) {
                (transition[(i, k)], sources[(i, k)]) = (keep[i] * weight, weight);
            }
        }
        let returned: Vec<f64> = (0..nodes).map(|k| own[k] + mode.eigenvalue * shared[k]).collect();
        let response = response(&transition, sources, &returned, progress)?;

        // The share of w° that each node misses in the mean, because frozen nodes pull it towards 0.
        let pull: Vec<f64> = frozen.iter().map(|&frozen| f64::from(frozen)).collect();
        let mut bias = Mat::from_fn(nodes, 1, |k, _| setting.whole.combined(&pull, k));
        if frozen.contains(&true) {
            solve_shifted(|k, i| transition[(i, k)], &mut bias, progress)?;
        }
        let energy = mode.energy(&setting.error);
        let drive = |k: usize| {
            let lag = if walk > 0.0 { walk * response[(nodes, k)] } else { 0.0 };
            (0..nodes).map(|i| response[(i, k)] * noise[i]).sum::<f64>() + lag + energy * bias[(k, 0)] * bias[(k, 0)]
        };
        let right =
            Mat::from_fn(nodes, nodes + 1, |k, i| if i < nodes { response[(i, k)] * shared[i] } else { drive(k) });
        close_loop(|k, i| response[(i, k)] * own[i], right, progress)
    }
}

/// Solves x = L x + `right` for a non-negative L, if that loop is stable.
fn close_loop(
    gain: impl Fn(usize, usize) -> f64,
    mut right: Mat<f64>,
    progress: &mut Progress,
) -> Result<Mat<f64>, Failure> {
    let (rows, columns) = right.shape();
    right.resize_with(rows, columns + 1, |_, _| 1.0);
    solve_shifted(gain, &mut right, progress)?;
    let amplified = right.col_as_slice(columns);
    // A stable loop gives at least 1 everywhere, and an unstable one something negative.
    if amplified.iter().any(|x| !x.is_finite() || *x < 0.5) {
        return Err(Failure::Unstable);
    }
    if amplified.iter().any(|&x| x > LARGEST_GAIN) {
        return Err(Failure::Marginal);
    }
    right.truncate(rows, columns);
    Ok(right)
}
