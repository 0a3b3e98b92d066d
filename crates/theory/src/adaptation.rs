//! What adapting does to the error covariance B of one mode: eqs. (22), (23), (28) and (29), per node.
//!
//! ```text
//! X[i][j] = a_i a_j B[i][j] + δ_ij z_i      a = 1 − p g
//! z_k     = p g² (2 − p) B[k][k] + p (s D_k + r)
//! ```
//!
//! `D_k = Σ_m λ_m B_m[k][k]` is node k's EMSE over σ_uk². For a mode of dimension d:
//!
//! ```text
//! LMS:   g = μ σ_u² λ    s = d g μ σ_u²    r = d g μ σ_v²
//! NLMS:  g = μ / M       s = (M − 2) g²    r = μ² σ_v² / ((M − 2) σ_u²)
//! ```

use crate::modes::Mode;
use crate::{Setting, Update};

/// The coefficients of one mode, per node.
#[derive(Default)]
pub struct Adaptation {
    /// a: the share of the mean error that stays.
    pub keep: Vec<f64>,
    /// The weight of `B[k][k]` in z_k.
    pub own: Vec<f64>,
    /// The weight of D_k in z_k.
    pub shared: Vec<f64>,
    /// The constant in z_k.
    pub noise: Vec<f64>,
}

impl Adaptation {
    pub fn new(setting: &Setting, mode: &Mode, step_size: &[f64], probability: &[f64]) -> Self {
        let mut adaptation = Self::default();
        adaptation.set(setting, mode, step_size, probability);
        adaptation
    }

    /// Recomputes the coefficients in place.
    #[inline(always)]
    pub fn set(&mut self, setting: &Setting, mode: &Mode, step_size: &[f64], probability: &[f64]) {
        let (nodes, taps) = (setting.nodes(), setting.taps() as f64);
        let [keep, own, shared, noise] = [&mut self.keep, &mut self.own, &mut self.shared, &mut self.noise].map(|v| {
            v.resize(nodes, 0.0);
            &mut v[..nodes]
        });
        for k in 0..nodes {
            let (p, input, variance) = (probability[k], setting.input_variance[k], setting.noise_variance[k]);
            let mu = step_size[k];
            let (g, s, r) = match setting.update {
                _ if p == 0.0 || input == 0.0 => (0.0, 0.0, 0.0),
                Update::Lms => {
                    let g = mu * input * mode.eigenvalue;
                    (g, mode.dimension * g * mu * input, mode.dimension * g * mu * variance)
                }
                Update::Nlms => {
                    let g = mu / taps;
                    (g, (taps - 2.0) * g * g, mu * mu * variance / ((taps - 2.0) * input))
                }
            };
            (keep[k], own[k], shared[k], noise[k]) = (1.0 - p * g, p * g * g * (2.0 - p), p * s, p * r);
        }
    }

    /// z_k, from `B[k][k]` and D_k.
    #[inline(always)]
    pub fn added(&self, k: usize, deviation: f64, weighted: f64) -> f64 {
        self.own[k] * deviation + self.shared[k] * weighted + self.noise[k]
    }
}
