//! The variable α that AS and DTRAS steer. A node is sampled while α ≥ 0, eq. (7), and
//!
//! ```text
//! α ← clip(α + μ_ζ φ′(α) [Σ_i c_ik ε_i² − ρ ζ], ±α⁺)                                (10)
//! μ_ζ = α⁺ / (margin (φ′(0) − φ′(α⁺))) · [(φ′(0) / φ′(α⁺))^(1/Δn) − 1]              (11)
//! ```
//!
//! where ρ is the penalty on sampling, and the margin is by how much ρ exceeds the noise. From eq. (6),
//! φ′(α) = 1 / (4 tanh(α⁺/2) cosh²(α/2)).

use crate::real::{inverse_factorials, polynomial};
use crate::{Bounds, Error, Real};

/// α⁺, which is also where α starts.
pub(super) const ALPHA_MAX: f64 = 4.0;

/// What eq. (10) costs beyond the sum, with φ′ from a table.
pub(super) const MULTIPLICATIONS: usize = 2;

pub(super) struct Mixing {
    /// μ_ζ φ′(0) times the margin.
    gain: f64,
}

impl Mixing {
    pub fn new(delta_n: f64) -> Result<Self, Error> {
        let delta_n = Bounds::AT_LEAST_ONE.check("delta_n", delta_n)?;
        let ratio = libm::pow(libm::cosh(ALPHA_MAX / 2.0), 2.0);
        Ok(Self { gain: ALPHA_MAX / (1.0 - 1.0 / ratio) * libm::expm1(libm::log(ratio) / delta_n) })
    }

    /// Eq. (10).
    #[inline(always)]
    pub fn advance<R: Real>(&self, alpha: R, sampled: R::Mask, error_power: R, penalty: R, margin: R) -> R {
        // Eleven terms of the series are exact to 15 digits up to α⁺.
        let cosh = polynomial(alpha * alpha * 0.25, &const { inverse_factorials::<11>(0, 2) });
        let drive = R::select(sampled, error_power - penalty, error_power);
        (alpha + drive * self.gain / (margin * cosh * cosh)).clamp(-ALPHA_MAX, ALPHA_MAX)
    }
}
