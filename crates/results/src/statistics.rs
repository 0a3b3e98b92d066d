//! Means, decibels and Student's t.

use std::f64::consts::{FRAC_PI_2, LN_10, SQRT_2};

/// Decibels for each unit of a natural logarithm, or of a small relative change.
pub const DECIBELS_PER_NEPER: f64 = 10.0 / LN_10;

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
