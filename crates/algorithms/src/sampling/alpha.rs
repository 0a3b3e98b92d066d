//! The variable α that AS and DTRAS steer. A node is sampled while α ≥ 0, eq. (7), and
//!
//! ```text
//! α ← clip(α + μ_ζ φ′(α) [Σ_i c_ik ε_i² − ρ ζ], ±α⁺)                                (10)
//! μ_ζ = α⁺ / (margin (φ′(0) − φ′(α⁺))) · [(φ′(0) / φ′(α⁺))^(1/Δn) − 1]              (11)
//! ```
//!
//! where ρ is the penalty on sampling, and the margin is by how much ρ exceeds the noise. From eq. (6),
//! φ′(α) = φ′(0) / cosh²(α/2), with φ′(0) = 1 / (4 tanh(α⁺/2)).

use std::ops::Mul;

use crate::real::{inverse_factorials, polynomial};
use crate::{Bounds, Error, Real};

/// α⁺, which is also where α starts.
pub(super) const ALPHA_MAX: f64 = 4.0;
/// φ′(0).
const STEEPEST_SLOPE: f64 = 0.259_328_680_181_887;

/// What eq. (10) costs beyond the sum, with φ′ from a table.
pub(super) const MULTIPLICATIONS: usize = 2;

pub(super) struct AlphaUpdate {
    /// μ_ζ times the margin.
    step_size_times_margin: f64,
}

impl AlphaUpdate {
    /// Eq. (11).
    pub fn new(delta_n: f64) -> Result<Self, Error> {
        let delta_n = Bounds::AT_LEAST_ONE.check("delta_n", delta_n)?;
        let flattest_slope = STEEPEST_SLOPE / libm::pow(libm::cosh(ALPHA_MAX / 2.0), 2.0);
        let growth = libm::expm1(libm::log(STEEPEST_SLOPE / flattest_slope) / delta_n);
        Ok(Self { step_size_times_margin: ALPHA_MAX / (STEEPEST_SLOPE - flattest_slope) * growth })
    }

    /// Eq. (10). `error_power` is Σ_i c_ik ε_i².
    #[inline(always)]
    pub fn next<R: Real>(&self, alpha: R, sampled: R::Mask, error_power: R, penalty: R, margin: R) -> R {
        let mu_zeta = Fraction { top: self.step_size_times_margin, bottom: margin };
        let drive = R::select(sampled, error_power - penalty, error_power);
        (alpha + mu_zeta * phi_prime(alpha) * drive).clamp(-ALPHA_MAX, ALPHA_MAX)
    }
}

/// φ′(α).
#[inline(always)]
fn phi_prime<R: Real>(alpha: R) -> Fraction<R> {
    // Eleven terms of the series are exact to 15 digits up to α⁺.
    let cosh = polynomial(alpha * alpha * 0.25, &const { inverse_factorials::<11>(0, 2) });
    Fraction { top: STEEPEST_SLOPE, bottom: cosh * cosh }
}

/// A quotient that waits to be divided out, since divisions are slow and a product needs only one.
struct Fraction<R> {
    top: f64,
    bottom: R,
}

impl<R: Real> Mul for Fraction<R> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self { top: self.top * other.top, bottom: self.bottom * other.bottom }
    }
}

impl<R: Real> Mul<R> for Fraction<R> {
    type Output = R;

    #[inline(always)]
    fn mul(self, factor: R) -> R {
        factor * self.top / self.bottom
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_steepest_slope_is_that_of_equation_6() {
        assert!((STEEPEST_SLOPE * 4.0 * libm::tanh(ALPHA_MAX / 2.0) - 1.0).abs() < 1e-15);
    }
}
