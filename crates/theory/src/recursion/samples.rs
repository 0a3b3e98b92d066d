//! What a sample does to the moments: eqs. (22), (23), (28) and (29), for each estimate that uses it.
//!
//! Let R be the covariance of node l's regressor, r_i the error of estimate i against node l's system, and ω_i the
//! step that it takes on the sample. With Q = E{r_i r_jᵀ}, LMS moves estimate i by ω_i p R r_i in the mean, and adds
//!
//! ```text
//! ω_i ω_j p ((1 − p) R Q R + R Qᵀ R + R tr(R Q) + σ_v² R)
//! ```
//!
//! to the covariance of two such estimates. A constant regressor lacks the two terms in the middle.

use super::covariance::Map;
use super::layout::{Layout, Sum};
use super::moments::Moments;
use crate::formula::Gains;
use crate::modes::Mode;
use crate::{Order, Regressors, Setting, Systems, Update};

/// One estimate's use of a sample.
pub struct Use {
    pub estimate: usize,
    /// ω, with NLMS's division by the mean of ‖u‖².
    pub step: f64,
    error: Sum,
}

/// One node's samples, under the parameters in force.
pub struct Samples {
    pub uses: Vec<Use>,
    /// The node's own estimate: its distance from the system, and from what its samples show of that.
    pub deviation: Sum,
    pub error: Sum,
    /// R in each mode, row by row.
    covariance: Vec<f64>,
    /// The noise's power, and the impulses' part of it.
    pub noise_power: f64,
    pub impulse_power: f64,
    /// Noise on the input acts as noise of this many times the system's energy.
    input_noise: (f64, Sum),
    /// This instant's [`Rates`](super::Rates).
    pub probability: f64,
    pub healed: f64,
    /// A formula's, at this instant.
    pub gains: Gains,
}

impl Samples {
    /// Those of all nodes at an instant.
    pub fn all(setting: &Setting, (layout, modes): (Layout, &[Moments]), systems: &Systems, n: usize) -> Vec<Self> {
        let (noise_power, step_size) = (setting.noise.power(n), setting.step_size.at(n));
        let of_node = |l: usize| {
            let (seen, cluster, own) = (setting.seen_variance(l), systems.cluster(l), layout.estimate_of(l));
            let shrink = if seen > 0.0 { setting.input_variance[l] / seen } else { 1.0 };
            let scale = match setting.update {
                Update::Nlms if seen > 0.0 => 1.0 / (seen * setting.taps() as f64),
                _ => 1.0,
            } * if setting.order == Order::Centralized { 1.0 / setting.nodes() as f64 } else { 1.0 };
            let by = |k: usize, weight: f64| {
                let estimate = layout.estimate_of(k);
                Use { estimate, step: step_size[k] * weight * scale, error: layout.error(estimate, cluster, shrink) }
            };
            let uses = match &setting.share {
                None => vec![by(l, 1.0)],
                Some(share) => {
                    let weights =
                        share.column(l).filter_map(|(k, _)| Some((k, share.values()[share.graph().slot(l, k)?])));
                    weights.filter(|&(_, weight)| weight > 0.0).map(|(k, weight)| by(k, weight)).collect()
                }
            };
            Self {
                uses,
                deviation: layout.error(own, cluster, 1.0),
                error: layout.error(own, cluster, shrink),
                covariance: modes.iter().flat_map(|moments| covariance(setting, l, &moments.mode)).collect(),
                noise_power: noise_power[l],
                impulse_power: noise_power[l] - setting.noise.variance.at(n)[l],
                input_noise: (shrink * (seen - setting.input_variance[l]), layout.system(cluster)),
                probability: 0.0,
                healed: 0.0,
                gains: Gains::default(),
            }
        };
        (0..setting.nodes()).map(of_node).collect()
    }

    /// E{aᵀ R b}.
    #[inline(always)]
    fn weighted(&self, modes: &[Moments], taps: usize, (a, b): (&Sum, &Sum)) -> f64 {
        let mut sum = 0.0;
        for (mode, moments) in modes.iter().enumerate() {
            for (row, column) in (0..taps).flat_map(|row| (0..taps).map(move |column| (row, column))) {
                sum += self.covariance[(mode * taps + row) * taps + column] * moments.product((a, row), (b, column));
            }
        }
        sum
    }

    /// The power of the node's error that its estimate causes, and that which the noise on its input does.
    #[inline(always)]
    pub fn powers(&self, modes: &[Moments], taps: usize) -> [f64; 2] {
        let (factor, system) = &self.input_noise;
        let added = if *factor > 0.0 { factor * modes[0].inner(system, system) } else { 0.0 };
        // Rounding may leave less than 0. NaN must stay.
        [self.weighted(modes, taps, (&self.error, &self.error)).clamp(0.0, f64::INFINITY), added]
    }

    /// Adds the mean correction by one use to the open row of a map, which is that of a `tap` in a `mode`.
    #[inline(always)]
    pub fn add_mean(&self, by: &Use, (mode, taps, tap): (usize, usize, usize), layout: Option<Layout>, map: &mut Map) {
        let step = by.step * self.probability;
        let mut add = |sum: &Sum, column: usize, factor: f64| {
            sum.terms().iter().for_each(|&(vector, sign)| map.add(vector * taps + column, sign * step * factor));
        };
        match layout {
            None => (0..taps)
                .for_each(|column| add(&by.error, column, -self.covariance[(mode * taps + tap) * taps + column])),
            Some(layout) => {
                add(&by.error, 0, -self.gains.pull);
                if self.gains.leak != 0.0 {
                    add(&layout.estimate(by.estimate), 0, self.gains.leak);
                }
            }
        }
    }

    /// Notes the scatter of a formula's correction around its mean. Its input is white.
    pub fn add_formula_scatter(&self, moments: &mut Moments, layout: Layout) {
        let (Gains { pull, leaked_pull, spread, leak, leak_squared }, p) = (self.gains, self.probability);
        for Use { estimate, step, error } in &self.uses {
            let mut scatter = spread - p * pull * pull * moments.inner(error, error);
            if leak_squared != 0.0 {
                let w = layout.estimate(*estimate);
                scatter += (leak_squared - p * leak * leak) * moments.inner(&w, &w)
                    - 2.0 * (leaked_pull - p * leak * pull) * moments.inner(&w, error);
            }
            moments.added.push((*estimate, *estimate, step * step * p * scatter));
        }
    }

    /// The same for LMS and NLMS, with `noise` of this power.
    #[inline(always)]
    pub fn add_scatter(&self, setting: &Setting, modes: &mut [Moments], taps: usize, noise: f64, room: &mut Vec<f64>) {
        let (p, copies, length) = (self.probability, modes[0].mode.copies as f64, setting.taps() as f64);
        let varies = f64::from(!matches!(setting.regressors, Regressors::Constant(_)));
        // NLMS, on white input: E{u uᵀ/‖u‖²} = I/M and E{1/‖u‖²} = 1/((M − 2) σ_u²).
        let (spread, noise) = match setting.update {
            Update::Nlms => (length - 2.0, noise * length * length / (length - 2.0)),
            _ => (copies, noise * copies),
        };
        room.resize(2 * taps * taps, 0.0);
        let (inner, half) = room.split_at_mut(taps * taps);
        let cells = || (0..taps).flat_map(|row| (0..taps).map(move |column| (row, column)));
        for (a, b) in self.uses.iter().flat_map(|a| self.uses.iter().map(move |b| (a, b))) {
            let shared = noise + varies * spread * self.weighted(modes, taps, (&a.error, &b.error));
            for (mode, moments) in modes.iter_mut().enumerate() {
                let r = &self.covariance[mode * taps * taps..][..taps * taps];
                for (i, j) in cells() {
                    let product = |i, j| moments.product((&a.error, i), (&b.error, j));
                    inner[i * taps + j] = (1.0 - p) * product(i, j) + varies * product(j, i);
                }
                let times = |left: &[f64], right: &[f64], (i, j): (usize, usize)| -> f64 {
                    (0..taps).map(|m| left[i * taps + m] * right[m * taps + j]).sum()
                };
                cells().for_each(|(i, j)| half[i * taps + j] = times(r, inner, (i, j)));
                for (i, j) in cells() {
                    let scatter = times(half, r, (i, j)) + shared * r[i * taps + j];
                    moments.added.push((a.estimate * taps + i, b.estimate * taps + j, a.step * b.step * p * scatter));
                }
            }
        }
    }
}

/// R of a node within a mode, row by row.
fn covariance(setting: &Setting, node: usize, mode: &Mode) -> Vec<f64> {
    let entry = |a: usize, b: usize| match &setting.regressors {
        Regressors::Constant(rows) => rows[node][a] * rows[node][b],
        _ if mode.taps == 1 => setting.seen_variance(node) * mode.eigenvalue,
        Regressors::Gaussian(correlation) => {
            setting.input_variance[node] * libm::pow(*correlation, a.abs_diff(b) as f64)
        }
        Regressors::GaussianPerNode(each) => setting.input_variance[node] * libm::pow(each[node], a.abs_diff(b) as f64),
    };
    (0..mode.taps).flat_map(|a| (0..mode.taps).map(move |b| (a, b))).map(|(a, b)| entry(a, b)).collect()
}
