//! Intervals, and the tests of whether a curve has settled.

use std::f64::consts::{FRAC_PI_2, LN_10, SQRT_2};

use difflab_algorithms::Moments;

/// Decibels for each unit of a natural logarithm, or of a small relative change.
pub const DECIBELS_PER_NEPER: f64 = 10.0 / LN_10;
/// How often a settled curve may be taken for one that trends, and for one that trends by over 1 dB.
const FALSE_TREND: f64 = 0.001;
const FALSE_LARGE_TREND: f64 = 0.05;
/// The fewest runs whose scatter is a usable measure of noise.
const ENOUGH_RUNS: usize = 8;
/// With fewer runs, the window is cut into this many stretches.
const STRETCHES: usize = 20;

/// NaN for a negative power, which is undefined.
pub fn decibels(power: f64) -> f64 {
    DECIBELS_PER_NEPER * libm::log(power)
}

/// The mean of the values that are defined, or NaN.
pub fn mean(values: &[f64]) -> f64 {
    let defined = || values.iter().filter(|value| !value.is_nan());
    defined().sum::<f64>() / defined().count() as f64
}

/// The t that Student's |T| exceeds with probability `tail`. It is NaN without degrees of freedom.
pub fn student(tail: f64, freedom: usize) -> f64 {
    let solve = |mut low: f64, mut high: f64, exceeds: &dyn Fn(f64) -> f64| {
        for _ in 0..52 {
            let middle = (low + high) / 2.0;
            *(if exceeds(middle) > tail { &mut low } else { &mut high }) = middle;
        }
        low
    };
    let nu = freedom as f64;
    if freedom == 0 {
        f64::NAN
    } else if freedom <= 120 {
        nu.sqrt() * libm::tan(solve(0.0, FRAC_PI_2, &|angle| 1.0 - student_within(angle, freedom)))
    } else {
        // The first terms of the expansion about the normal quantile.
        let z = solve(0.0, 10.0, &|z| libm::erfc(z / SQRT_2));
        z + z * (z * z + 1.0) / (4.0 * nu) + z * ((5.0 * z * z + 16.0) * z * z + 3.0) / (96.0 * nu * nu)
    }
}

/// P(|T| < √ν tan θ), which is a finite sum for whole ν.
fn student_within(angle: f64, freedom: usize) -> f64 {
    let ((sine, cosine), odd) = (libm::sincos(angle), freedom % 2);
    let (mut sum, mut term) = (0.0, if odd == 1 { cosine } else { 1.0 });
    for power in (odd..freedom - 1).step_by(2) {
        sum += term;
        term *= cosine * cosine * (power + 1) as f64 / (power + 2) as f64;
    }
    if odd == 1 { (angle + sine * sum) / FRAC_PI_2 } else { sine * sum }
}

/// Whether a simulated curve still trends in its steady window, beyond its noise.
///
/// `trend` is each run's logarithmic change between the window's halves. `travel` is how far the whole curve has come,
/// in the same unit. With very many runs any remnant shows, so one that is tiny against both counts as none.
pub fn trends(trend: Moments, runs: usize, window: &[f64], travel: f64) -> bool {
    let (change, error) = trend.mean_and_error(runs);
    let (change, noise) = if runs >= ENOUGH_RUNS {
        // A large change needs less proof, since missing it would be a large error.
        let large = change.abs() * DECIBELS_PER_NEPER > 1.0;
        (change, error * student(if large { FALSE_LARGE_TREND } else { FALSE_TREND }, runs - 1))
    } else {
        let between_runs = if runs > 1 { 2.0 * error } else { 0.0 };
        let logs = (0..STRETCHES).map(|i| &window[i * window.len() / STRETCHES..(i + 1) * window.len() / STRETCHES]);
        let logs: Vec<f64> = logs.map(mean).filter(|x| !x.is_nan()).map(|x| libm::log(x.max(1e-300))).collect();
        let (early, late) = logs.split_at(logs.len() / 2);
        // The median step between stretches measures noise whatever the trend. For normal noise it is 0.954 σ.
        let mut steps: Vec<f64> = logs.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let typical = median(&mut steps);
        steps.iter_mut().for_each(|step| *step = (*step - typical).abs());
        let error = median(&mut steps) / 0.954 * (4.0 / logs.len() as f64).sqrt();
        // Neighbouring stretches are correlated, which the steps understate.
        (mean(late) - mean(early), if logs.len() < STRETCHES / 2 { f64::NAN } else { between_runs.max(8.0 * error) })
    };
    let negligible = (0.02 / DECIBELS_PER_NEPER).min(0.01 * travel.abs());
    noise.is_nan() || change.is_nan() || change.abs() > noise.max(negligible)
}

fn median(values: &mut [f64]) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn student_quantiles_match_the_printed_table() {
        for (tail, freedom, expected) in [
            (0.05, 1, 12.7062),
            (0.05, 2, 4.3027),
            (0.05, 7, 2.3646),
            (0.05, 99, 1.9842),
            (0.05, 200, 1.9719),
            (0.001, 10, 4.5869),
        ] {
            assert!((student(tail, freedom) - expected).abs() < 1e-4, "{freedom}: {}", student(tail, freedom));
        }
        assert!(student(0.05, 0).is_nan());
    }
}
