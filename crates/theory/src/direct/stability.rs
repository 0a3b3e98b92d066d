//! The common scale s of the step sizes at which the loop gain r(s), the spectral radius of T, reaches 1.
//!
//! The margin s (1/r − 1) is linear in s without cooperation and on a complete graph, and close to linear in between,
//! so secant steps find its root in a few solves. The search starts where every node would be stable alone, which any
//! weights keep stable, and holds a bracket in case a step fails.

use super::perron::spectral_radius;
use super::reach::remembers;
use super::{Failure, Solver};
use crate::progress::{Cancelled, Progress};

/// The last secant step, or the bracket, relative to the scale. The error after such a step is far smaller.
const TOLERANCE: f64 = 3e-10;
const MAX_SOLVES: usize = 80;

impl Solver<'_> {
    /// The scale at which stability ends, under the last step sizes and these sampling probabilities.
    pub fn max_step_scale(&self, probability: &[f64], progress: &mut Progress) -> Result<Option<f64>, Cancelled> {
        let Some((safe, mean_limit)) = self.landmarks(probability).filter(|_| self.can_search()) else {
            return Ok(None);
        };
        if !remembers(self.setting.weights, |k| self.adapts(probability, k)) {
            return Ok(None);
        }
        let frozen = self.frozen(probability);
        let (mut low, mut high, mut scale) = (0.0, f64::INFINITY, safe);
        // Where the mean recursion fails, r is infinite. That is a guess at a second point, and it costs no solve.
        let (mut last_scale, mut last_margin) = (mean_limit, -mean_limit);
        let mut high_is_certain = true;
        for solves in 0..MAX_SOLVES {
            let step_size: Vec<f64> = self.setting.step_size.last().iter().map(|mu| mu * scale).collect();
            let (margin, certain) = match self.feedback(&step_size, probability, &frozen, progress) {
                Ok(feedback) => (Some(scale * (1.0 / spectral_radius(feedback.gain, progress)? - 1.0)), true),
                Err(Failure::Unstable) => (None, true),
                Err(Failure::Marginal) if solves > 0 => (None, false),
                Err(Failure::Marginal | Failure::Unknown) => return Ok(None),
                Err(Failure::Cancelled) => return Err(Cancelled),
            };
            if margin > Some(0.0) {
                low = scale;
            } else {
                (high, high_is_certain) = (scale, certain);
            }

            let mut secant = f64::NAN;
            if let Some(margin) = margin {
                secant = scale - margin / (margin - last_margin) * (scale - last_scale);
                let short = solves > 0 && (secant - scale).abs() <= TOLERANCE * scale;
                if margin.abs() <= scale * if short { 1e-4 } else { 1e-12 } {
                    return Ok(Some(if secant.is_finite() { secant } else { scale }));
                }
                (last_scale, last_margin) = (scale, margin);
            }
            if high - low <= TOLERANCE * low {
                return Ok(high_is_certain.then_some(low));
            }
            // Past a dozen solves the secant is doing badly, and bisection takes every other turn.
            let trusted = low < secant && secant < high && (solves < 12 || solves % 2 == 0);
            scale = match () {
                () if trusted => secant,
                () if high.is_finite() => (low + high) / 2.0,
                () => 2.0 * low,
            };
        }
        Ok(None)
    }

    /// The scales up to which every adapting node, on its own, is stable in the mean square and in the mean.
    fn landmarks(&self, probability: &[f64]) -> Option<(f64, f64)> {
        let (setting, taps) = (&self.setting, self.setting.taps() as f64);
        let strongest = self.modes.iter().map(|mode| mode.eigenvalue).fold(0.0, f64::max);
        let of_node = |k: usize| {
            let (mu, input) = (setting.step_size.last()[k], setting.input_variance[k]);
            let (square, mean) = match setting.is_normalised {
                false => (mu * input * (taps + 2.0 * strongest), mu * input * strongest),
                true => (mu, mu / taps),
            };
            (2.0 / square, 2.0 / (mean * probability[k]))
        };
        let adapting = (0..setting.nodes()).filter(|&k| self.adapts(probability, k));
        adapting.map(of_node).reduce(|a, b| (a.0.min(b.0), a.1.min(b.1))).filter(|(safe, _)| safe.is_normal())
    }
}
