//! Every shipped experiment, as text that a reviewer can read a diff of. Simulations and models are kept apart.

use std::fmt::Write;
use std::path::Path;

use difflab_experiment::Results;
use difflab_experiment::examples::SHIPPED;
use difflab_results::rows::{Curve, Summary};
use difflab_results::{Origin, Row, Values};

use crate::support::{drawn, run, shipped};

const SNAPSHOTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../snapshots");

fn show(value: f64) -> String {
    if value.is_nan() {
        "-".into()
    } else if value.fract() == 0.0 {
        value.to_string()
    } else {
        format!("{value:.4}")
    }
}

/// Twelve instants spaced by ratio, for the transient, and twelve spaced evenly.
fn instants(length: usize) -> Vec<usize> {
    let by_ratio = (0..12).map(|i| libm::pow(length as f64, f64::from(i) / 12.0).round() as usize);
    let mut instants: Vec<_> = by_ratio.chain((1..=12).map(|i| (i * length).div_ceil(12))).collect();
    instants.sort_unstable();
    instants.dedup();
    instants
}

fn digest(results: &Results, simulated: bool) -> String {
    let mut text = String::new();
    let table = results.table(Summary::FILE);
    for ((row, curve), block) in results.summary().iter().zip(results.curves()).zip(&table.blocks) {
        if (row.source == Origin::Simulation) != simulated {
            continue;
        }
        writeln!(text, "== {} ({})", row.algorithm, row.source.key()).unwrap();
        for (name, value) in table.header.iter().zip(&block.values) {
            match value {
                // The gaps would tie the models' snapshot to the simulations.
                _ if name.starts_with("gap_") || name.starts_with("window_") => {}
                Values::Number(value) => writeln!(text, "{name}: {}", show(*value)).unwrap(),
                Values::Flag(flag) => writeln!(text, "{name}: {flag}").unwrap(),
                _ => {}
            }
        }
        let columns = [Curve::n, Curve::nmsd_db, Curve::nmse_db, Curve::sampled];
        writeln!(text, "{}", columns.map(|column| format!("{:>10}", column.name)).concat()).unwrap();
        for n in instants(curve.n.len()) {
            let value = |numbers: &[f64]| numbers.get(n - 1).copied().unwrap_or(f64::NAN);
            let cells = columns.map(|column| format!("{:>10}", show(value(column.numbers(curve)))));
            writeln!(text, "{}", cells.concat()).unwrap();
        }
    }
    text
}

#[test]
fn shipped_experiments_are_as_they_were() {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(SNAPSHOTS);
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    // Each is checked even if an earlier one fails, so that all the new snapshots are written in one go.
    let mut changed = Vec::new();
    for (name, yaml) in SHIPPED {
        let results = run(yaml, &[]);
        let setting = ["edges", "noise_variance"].map(|key| format!("{key}: {}\n", drawn(&results)[key])).concat();
        let setting = if results.summary().is_empty() { setting.replace("],[", "]\n[") } else { String::new() };
        for (part, text) in
            [("simulation", digest(&results, true)), ("models", digest(&results, false)), ("setting", setting)]
        {
            let snapshot = format!("{name}.{part}");
            let check = std::panic::AssertUnwindSafe(|| settings.bind(|| insta::assert_snapshot!(&*snapshot, text)));
            // A part that an experiment lacks has no snapshot. One that it has lost must fail.
            let is_expected = Path::new(SNAPSHOTS).join(format!("{snapshot}.snap")).exists();
            if (is_expected || !text.is_empty()) && std::panic::catch_unwind(check).is_err() {
                changed.push(snapshot);
            }
        }
    }
    assert!(changed.is_empty(), "changed: {changed:?}. If that is meant, run the tests with INSTA_UPDATE=always");
}

#[test]
fn a_step_size_that_is_off_by_a_thousandth_shows_in_both_snapshots() {
    let (right, wrong) = (run(shipped("fig2"), &[]), run(shipped("fig2"), &["algorithms.full.adapt.lms.mu=0.1001"]));
    assert!([true, false].into_iter().all(|simulated| digest(&right, simulated) != digest(&wrong, simulated)));
}

#[test]
fn every_experiment_file_is_shipped() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../experiments")).unwrap();
    for path in files.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("yaml".as_ref())) {
        assert!(
            SHIPPED.iter().any(|example| path.file_stem().unwrap() == example.0),
            "{path:?} is missing from experiments/lib.rs"
        );
    }
}
