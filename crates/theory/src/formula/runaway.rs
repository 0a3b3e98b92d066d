//! The chance that one large error starts a chain of ever larger ones.
//!
//! A gain that grows faster than the error, as LMF's does, can be stable in the mean and still diverge in some runs. An
//! error e moves the estimate by g u, and so causes next errors of the power σ_u² g² ‖u‖².

use std::f64::consts::FRAC_1_SQRT_2;

use difflab_formula::Form;

use super::batch::Batch;
use crate::noise::Mixture;

/// How many times their mean power the largest of the next errors may be: three standard deviations.
const MARGIN: f64 = 9.0;

/// The least error from which each causes a larger one, if there is one. Neighbours take at most the share `weight` of a
/// step. `energy` is the mean ‖u‖².
pub fn critical_error(form: &Form, batch: &mut Batch, (input_variance, energy): (f64, f64), weight: f64) -> f64 {
    let errors: Vec<f64> = (-240..=240).rev().map(|step| libm::exp2(f64::from(step) / 8.0)).collect();
    let of_side = |side: f64| {
        batch.run(errors.iter().map(|error| (side * error, energy)));
        let growth = |at: usize| {
            let step = weight * batch.value(form.gain)[at] / errors[at];
            MARGIN * input_variance * energy * step * step
        };
        // A linear gain has the same growth at every size, and the mean square then tells all.
        let is_steep = growth(0).is_infinite() || growth(0) > 2.0 * growth(80);
        let last = (0..errors.len()).take_while(|&at| is_steep && (growth(at) > 1.0 || growth(at).is_nan())).last();
        last.map_or(f64::INFINITY, |at| errors[at])
    };
    [1.0, -1.0].map(of_side).into_iter().fold(f64::INFINITY, f64::min)
}

/// Whether g² grows like 1/|e| or faster towards e = 0, so that its mean is infinite.
pub fn has_pole(form: &Form, batch: &mut Batch, energy: f64) -> bool {
    let errors = [1e-40, 1e-30, -1e-40, -1e-30];
    batch.run(errors.iter().map(|&error| (error, energy)));
    let share = |at: usize| batch.value(form.gain)[at] * batch.value(form.gain)[at] * errors[at].abs();
    [0, 2].into_iter().any(|near| share(near) > 0.9 * share(near + 1))
}

/// The chance that an error of the power `excess`, plus the noise, passes the `critical` size.
pub fn chance(critical: f64, excess: f64, noise: &Mixture) -> f64 {
    let beyond =
        |variance: f64| libm::erfc(FRAC_1_SQRT_2 * (critical - noise.reach).max(1e-300) / (excess + variance).sqrt());
    noise.octaves.iter().flatten().map(|part| part.probability * beyond(part.variance)).sum()
}
