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
//! Unlike a library's eigensolver, this gives the same bits on every machine.

use std::f64::consts::PI;

use crate::Setting;
use crate::setting::dot;

pub struct Mode {
    /// λ_m, for unit input variance.
    pub eigenvalue: f64,
    /// The dimension of the eigenspace.
    pub dimension: f64,
    /// The coordinates in the eigenspace of each of [`Setting::systems`].
    pub systems: Vec<Vec<f64>>,
}

impl Mode {
    pub fn all(setting: &Setting) -> Vec<Self> {
        if setting.is_white() {
            let systems = setting.systems().map(<[f64]>::to_vec).collect();
            return vec![Self { eigenvalue: 1.0, dimension: setting.taps() as f64, systems }];
        }
        let mode = |m| {
            let (eigenvalue, vector) = eigenpair(setting.correlation, setting.taps(), m);
            let systems = setting.systems().map(|system| vec![dot(&vector, system)]).collect();
            Self { eigenvalue, dimension: 1.0, systems }
        };
        (1..=setting.taps()).map(mode).collect()
    }

    /// The energy in this mode of one of the systems.
    pub fn energy(&self, system: usize) -> f64 {
        dot(&self.systems[system], &self.systems[system])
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
