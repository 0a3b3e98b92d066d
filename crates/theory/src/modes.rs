//! The eigenspaces of the input correlation ρ^|a − b|, along which the error covariance separates.
//!
//! White input has one, of dimension M. Otherwise the matrix has a tridiagonal inverse, so its eigenvectors are
//! sinusoids. For m = 1..M and taps j = 1..M:
//!
//! ```text
//! q_m[j] ∝ sin(j θ + ψ)      λ_m = (1 − ρ²) / |1 − ρ e^(−iθ)|²
//! ψ = arg(1 − ρ e^(−iθ))     (M + 1) θ + 2ψ = mπ
//! ```
//!
//! Unlike a library's eigensolver, this gives the same bits on every machine. Where nodes have no eigenvectors in
//! common, or single taps are sent, nothing separates, and one mode holds all taps.

use std::f64::consts::PI;

use crate::setting::dot;
use crate::{Regressors, Setting};

pub struct Mode {
    /// λ_m, for unit input variance.
    pub eigenvalue: f64,
    /// The dimension of the eigenspace, d. All its directions have the same recursion.
    pub copies: usize,
    /// The taps that are followed together: 1, or all.
    pub taps: usize,
    /// ρ and m, if this is one eigenvector.
    sinusoid: Option<(f64, usize)>,
}

impl Mode {
    /// How many modes a setting has, and the taps of each.
    pub fn count_and_taps(setting: &Setting) -> (usize, usize) {
        match setting.regressors {
            _ if setting.is_white() => (1, 1),
            Regressors::Gaussian(_) if setting.links.taps_sent.is_empty() => (setting.taps(), 1),
            _ => (1, setting.taps()),
        }
    }

    pub fn all(setting: &Setting) -> Vec<Self> {
        match (Self::count_and_taps(setting), &setting.regressors) {
            ((count @ 2.., _), &Regressors::Gaussian(rho)) => (1..=count)
                .map(|m| Self { eigenvalue: eigenpair(rho, count, m).0, copies: 1, taps: 1, sinusoid: Some((rho, m)) })
                .collect(),
            ((_, taps), _) => vec![Self { eigenvalue: 1.0, copies: setting.taps() / taps, taps, sinusoid: None }],
        }
    }

    /// For each copy, the taps of all these vectors within the mode.
    pub fn coordinates(&self, vectors: &[Vec<f64>]) -> Vec<Vec<f64>> {
        if let Some((rho, m)) = self.sinusoid {
            let direction = eigenpair(rho, vectors[0].len(), m).1;
            return vec![vectors.iter().map(|vector| dot(&direction, vector)).collect()];
        }
        let copy =
            |copy: usize| vectors.iter().flat_map(|vector| &vector[copy * self.taps..][..self.taps]).copied().collect();
        (0..self.copies).map(copy).collect()
    }

    /// The energy of a vector in this mode.
    pub fn energy(&self, vector: &[f64]) -> f64 {
        self.coordinates(&[vector.into()]).iter().map(|taps| dot(taps, taps)).sum()
    }
}

fn eigenpair(rho: f64, taps: usize, m: usize) -> (f64, Vec<f64>) {
    // 1 − ρ e^(−iθ), with a real part that does not cancel as |ρ| nears 1.
    let pole = |theta: f64| {
        let half = if rho > 0.0 { libm::sin(theta / 2.0) } else { libm::cos(theta / 2.0) };
        (1.0 - rho.abs() + 2.0 * rho.abs() * half * half, rho * libm::sin(theta))
    };
    // |2ψ| < π, and the left side of the equation for θ rises, so bisection finds its one root.
    let spacing = PI / (taps + 1) as f64;
    let (mut low, mut high) = ((m - 1) as f64 * spacing, (m + 1) as f64 * spacing);
    loop {
        let theta = (low + high) / 2.0;
        let (real, imaginary) = pole(theta);
        let phase = libm::atan2(imaginary, real);
        if theta <= low || theta >= high {
            let mut vector: Vec<f64> = (1..=taps).map(|j| libm::sin(j as f64 * theta + phase)).collect();
            let norm = dot(&vector, &vector).sqrt();
            vector.iter_mut().for_each(|entry| *entry /= norm);
            return ((1.0 - rho) * (1.0 + rho) / (real * real + imaginary * imaginary), vector);
        }
        // The second form is the same test, kept exact for the root that nears 0 as ρ nears 1.
        let below = match m {
            1 => (taps + 1) as f64 * theta < 2.0 * libm::atan2(real, imaginary),
            _ => (taps + 1) as f64 * theta + 2.0 * phase < m as f64 * PI,
        };
        *(if below { &mut low } else { &mut high }) = theta;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eigenpairs_rebuild_the_correlation_matrix() {
        for (rho, taps) in [(0.5, 2), (0.9, 16), (-0.7, 7), (1e-9, 5), (0.999_999, 40), (-0.999_999, 9)] {
            let pairs: Vec<_> = (1..=taps).map(|m| eigenpair(rho, taps, m)).collect();
            for (a, b) in (0..taps).flat_map(|a| (0..taps).map(move |b| (a, b))) {
                let entry: f64 = pairs.iter().map(|(value, vector)| value * vector[a] * vector[b]).sum();
                assert!((entry - libm::pow(rho, a.abs_diff(b) as f64)).abs() < 1e-11, "ρ = {rho}: {entry}");
                assert!((dot(&pairs[a].1, &pairs[b].1) - f64::from(a == b)).abs() < 1e-11);
            }
        }
    }
}
