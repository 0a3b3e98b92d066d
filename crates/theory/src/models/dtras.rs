//! The parameters of DTRAS with known noise, and what follows from them alone: eqs. (6), (11) and (40).

use crate::{Distribution, Error, Links, Order, Regressors, Setting};

/// α⁺.
pub const ALPHA_MAX: f64 = 4.0;
/// sgm(α⁺) − sgm(−α⁺) = tanh 2, the denominator of eq. (6).
const PHI_RANGE: f64 = 0.964_027_580_075_816_9;

/// DTRAS with the true noise variances, and α⁺ = 4.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Dtras {
    /// γ > 1, the penalty on sampling in eq. (9).
    pub gamma: f64,
    /// Δn > 0, the iterations from steady state to the end of full sampling that eq. (11) aims at.
    pub delta_n: f64,
}

impl Dtras {
    pub(crate) fn check(&self, setting: &Setting) -> Result<(), Error> {
        let Self { gamma, delta_n } = *self;
        if !(gamma > 1.0 && delta_n > 0.0) {
            return Err(Error(format!("DTRAS needs γ > 1 and Δn > 0, not γ = {gamma} and Δn = {delta_n}")));
        }
        let assumptions = [
            (setting.noise.distribution == Distribution::Gaussian, "Gaussian noise, with or without impulses"),
            (setting.noise.variance.stages.len() == 1, "a noise variance that does not change"),
            (
                !matches!(setting.order, Order::Consensus | Order::Incremental),
                "the `atc`, `cta` or `centralized` strategy",
            ),
            (setting.links == Links::default(), "that whole estimates arrive as they are, over links that never fail"),
            (setting.share.is_none(), "that nodes adapt on their own samples, without `share`"),
            (setting.most_clusters() == 1, "one system for all nodes"),
            (!matches!(setting.regressors, Regressors::Constant(_)), "Gaussian regressors"),
            (setting.input_noise.is_empty(), "an input without noise"),
        ];
        if let Some((_, assumption)) = assumptions.iter().find(|(holds, _)| !holds) {
            return Err(Error(format!("the models of DTRAS assume {assumption}")));
        }
        match (0..setting.nodes()).find(|&k| setting.combined(setting.noise.variance.last(), k) == 0.0) {
            None => Ok(()),
            Some(k) => Err(Error(format!(
                "eq. (11) divides by the noise variance around each node, which is 0 around node number {}; \
                 give it a variance above 0",
                k + 1
            ))),
        }
    }

    /// The braces of eq. (11): μ_ζk times the noise variance around node k.
    pub(crate) fn step_size(&self) -> f64 {
        let (high, low) = (slope(0.0), slope(ALPHA_MAX));
        ALPHA_MAX / ((self.gamma - 1.0) * (high - low)) * libm::expm1(libm::log(high / low) / self.delta_n)
    }

    /// Eq. (40), the paper's bound on the steady sampling probability.
    pub(crate) fn max_steady_rate(&self) -> f64 {
        // In floating point 1/(1.2 − 1) is just above 5, and must not be rounded up to 6.
        let snap = |x: f64| if (x - x.round()).abs() <= 1e-9 * x { x.round() } else { x };
        let sampled = snap(1.0 / (self.gamma - 1.0)).ceil();
        sampled / (sampled + snap(self.gamma - 1.0).floor().max(1.0))
    }
}

/// φ′(α), the derivative of eq. (6).
pub fn slope(alpha: f64) -> f64 {
    let decay = libm::exp(-alpha);
    decay / ((1.0 + decay) * (1.0 + decay) * PHI_RANGE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slope_has_its_known_values() {
        assert!((slope(0.0) - 0.259_328_7).abs() < 5e-8);
        assert!((slope(ALPHA_MAX) - 0.018_321_8).abs() < 5e-8);
        assert!((PHI_RANGE - libm::tanh(ALPHA_MAX / 2.0)).abs() < 1e-15);
    }

    #[test]
    fn equation_40_has_its_known_values() {
        let cases =
            [(25.0, 0.04), (3.0, 1.0 / 3.0), (1.5, 2.0 / 3.0), (1.2, 5.0 / 6.0), (1.1, 10.0 / 11.0), (2.9, 0.5)];
        for (gamma, rate) in cases {
            assert_eq!(Dtras { gamma, delta_n: 100.0 }.max_steady_rate(), rate, "γ = {gamma}");
        }
    }
}
