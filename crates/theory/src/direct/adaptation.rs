//! What adapting does to the error covariance B of one mode in a plain setting, as coefficients for each node.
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

use super::Plain;
use crate::modes::Mode;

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
    pub fn new(setting: &Plain, mode: &Mode, step_size: &[f64], probability: &[f64]) -> Self {
        let (mut adaptation, taps, dimension) = (Self::default(), setting.taps() as f64, mode.copies as f64);
        for k in 0..setting.nodes() {
            let (p, input, variance) = (probability[k], setting.input_variance[k], setting.noise_variance[k]);
            let mu = step_size[k];
            let (g, s, r) = if p == 0.0 || input == 0.0 {
                (0.0, 0.0, 0.0)
            } else if setting.is_normalised {
                let g = mu / taps;
                (g, (taps - 2.0) * g * g, mu * mu * variance / ((taps - 2.0) * input))
            } else {
                let g = mu * input * mode.eigenvalue;
                (g, dimension * g * mu * input, dimension * g * mu * variance)
            };
            adaptation.keep.push(1.0 - p * g);
            adaptation.own.push(p * g * g * (2.0 - p));
            adaptation.shared.push(p * s);
            adaptation.noise.push(p * r);
        }
        adaptation
    }
}
