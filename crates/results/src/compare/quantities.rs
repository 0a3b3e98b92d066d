//! Which quantities of two rows are compared, and the verdict on each.

use super::significance::{self, Estimate};
use crate::rows::{Compared, Summary};
use crate::{Column, Origin, Reason, Verdict};

/// What comes from faer varies this much between machines.
const ROUNDING: f64 = 1e-9;

/// How the noise of a quantity is found.
#[derive(Clone, Copy)]
enum Test {
    /// From the column of its standard error: as a power, or as it is.
    Level(Column<Summary>),
    Mean(Column<Summary>),
    /// From its share of the runs.
    Share,
    /// A model has none.
    Exact,
}

pub(super) const SIMULATED: usize = MEANS.len();
const MEANS: [(Column<Summary>, Test); 5] = [
    (Summary::window_nmsd_db, Test::Level(Summary::window_nmsd_se_db)),
    (Summary::window_nmse_db, Test::Level(Summary::window_nmse_se_db)),
    (Summary::window_sampled, Test::Mean(Summary::window_sampled_se)),
    (Summary::curve_mean_db, Test::Mean(Summary::curve_mean_se_db)),
    (Summary::total_samples, Test::Mean(Summary::total_samples_se)),
];
const PREDICTED: [Column<Summary>; 6] = [
    Summary::window_nmsd_db,
    Summary::window_sampled,
    Summary::switch_n,
    Summary::settle_n,
    Summary::limit_nmsd_db,
    Summary::diverged_n,
];

pub(super) fn close(a: f64, b: f64) -> bool {
    a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() <= ROUNDING * a.abs().min(b.abs()).max(1.0)
}

/// What one of the two was not able to give is not compared.
fn tests(rows: [&Summary; 2]) -> Vec<(Column<Summary>, Test)> {
    match rows[0].source {
        Origin::Simulation if rows.iter().any(|row| row.has_diverged()) => vec![(Summary::diverged_runs, Test::Share)],
        Origin::Simulation => MEANS.into(),
        Origin::Model(_) if rows.iter().any(|row| row.reason == Some(Reason::Unconfirmed)) => Vec::new(),
        Origin::Model(_) => {
            let scale = rows.iter().all(|row| !row.max_step_scale.is_nan()).then_some(Summary::max_step_scale);
            PREDICTED.into_iter().chain(scale).map(|column| (column, Test::Exact)).collect()
        }
    }
}

/// Compares an old row with a new one. Noise may pass for a difference with the probability `tail` in each quantity.
pub(super) fn compare(name: &str, rows: [&Summary; 2], tail: f64) -> impl Iterator<Item = Compared> {
    let is_defined = move |(column, _): &(Column<Summary>, Test)| rows.iter().any(|row| !column.number(row).is_nan());
    tests(rows).into_iter().filter(is_defined).map(move |(column, test)| {
        let estimates = rows.map(|row| {
            let (mean, runs) = (column.number(row), row.simulated_runs);
            match test {
                Test::Level(error) | Test::Mean(error) => {
                    Estimate { mean, error: error.number(row), runs: row.repeats() }
                }
                Test::Share => Estimate { mean: mean / runs, error: f64::NAN, runs },
                Test::Exact => Estimate { mean, error: 0.0, runs },
            }
        });
        let noise = match test {
            Test::Level(_) => significance::of_levels(estimates, tail),
            Test::Mean(_) => significance::of_means(estimates, tail),
            Test::Share => significance::of_shares(estimates, tail),
            Test::Exact => 0.0,
        };
        let ([old, new], difference) = (rows.map(|row| column.number(row)), estimates[1].mean - estimates[0].mean);
        let verdict = match test {
            _ if close(old, new) || difference == 0.0 => Verdict::Same,
            _ if difference.is_nan() => Verdict::Moved,
            _ if noise.is_nan() => Verdict::NoiseUnknown,
            _ if difference.abs() > noise => Verdict::Moved,
            Test::Share => Verdict::Undecided,
            _ if noise.is_infinite() => Verdict::Undecided,
            _ => Verdict::WithinNoise,
        };
        let (algorithm, source, quantity) = (name.into(), rows[0].source, column.name.into());
        Compared { algorithm, source, quantity, old, new, difference, noise, verdict, point: 0 }
    })
}
