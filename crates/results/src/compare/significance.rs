//! How far a simulated quantity may differ between two results by Monte Carlo noise alone.
//!
//! The runs are taken as independent. Results that share a seed are closer than that, which only makes a test cautious.

use crate::statistics::{DECIBELS_PER_NEPER, decibels, student};

/// The largest standard error, in dB, of a level that no single run carries.
const CALM: f64 = 1.0;

/// A mean over runs. The standard error is NaN for a single run, and so is the noise that follows from it.
#[derive(Clone, Copy)]
pub struct Estimate {
    pub mean: f64,
    pub error: f64,
    pub runs: f64,
}

/// The difference between two means that noise passes with the probability `tail`.
///
/// This is Welch's test, unless pooling the two scatters is more cautious: a small set of runs that has missed the rare
/// large values understates its own.
pub fn of_means([a, b]: [Estimate; 2], tail: f64) -> f64 {
    let ([x, y], [m, n]) = ([a.error * a.error, b.error * b.error], [a.runs, b.runs]);
    let pooled = (x * m * (m - 1.0) + y * n * (n - 1.0)) / (m + n - 2.0) * (1.0 / m + 1.0 / n);
    let freedom = ((x + y) * (x + y) / (x * x / (m - 1.0) + y * y / (n - 1.0))).max(1.0) as usize;
    if (x + y).is_nan() { f64::NAN } else { (x + y).max(pooled).sqrt() * student(tail, freedom) }
}

/// The same for mean powers in dB. It is infinite if the larger could as well be 0.
///
/// The powers themselves are tested. One run with a burst moves their mean by about its own standard error, but can
/// move its decibels by any number of theirs.
pub fn of_levels(levels: [Estimate; 2], tail: f64) -> f64 {
    let top = levels[0].mean.max(levels[1].mean);
    let as_power = |level: Estimate| {
        let mean = libm::exp10((level.mean - top) / 10.0);
        Estimate { mean, error: mean * level.error / DECIBELS_PER_NEPER, ..level }
    };
    match of_means(levels.map(as_power), tail) {
        // A few runs leave the powers' interval that wide even without a burst, and decibels are then the better scale.
        1.0.. if levels.iter().all(|level| level.error <= CALM) => of_means(levels, tail),
        1.0.. => f64::INFINITY,
        noise => -decibels(1.0 - noise),
    }
}

/// The same for two shares of the runs, with the correction for whole counts.
pub fn of_shares([a, b]: [Estimate; 2], tail: f64) -> f64 {
    let (share, weight) = ((a.mean * a.runs + b.mean * b.runs) / (a.runs + b.runs), 1.0 / a.runs + 1.0 / b.runs);
    let noise = student(tail, usize::MAX) * (share * (1.0 - share) * weight).sqrt() + weight / 2.0;
    if a.runs.min(b.runs) > 1.0 { noise } else { f64::NAN }
}
