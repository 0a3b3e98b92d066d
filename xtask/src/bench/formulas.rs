//! Formulas against the same rules in Rust.

use std::time::Instant;

use anyhow::Result;
use serde_json::{Value, json};

use difflab_algorithms::catalogue;
use difflab_settings::yaml;

use super::sides::Case;
use super::{FIG2, REPEATS};

/// Each ratio is the median of so many pairs of runs.
const PAIRS: usize = 15;

/// Each twin's name, its key in an algorithm, and its parameters.
fn twins(taps: usize) -> [(&'static str, &'static str, Value); 6] {
    [
        ("lms", "adapt", json!({"mu": 0.2 / taps as f64})),
        ("nlms", "adapt", json!({"mu": 0.3})),
        ("dtras", "sampling", json!({"gamma": 25, "delta_n": 100})),
        ("adaptive", "combine", json!({"nu": 0.1})),
        ("cta", "strategy", Value::Null),
        ("consensus", "strategy", Value::Null),
    ]
}

fn text(name: &str) -> &'static str {
    catalogue::TWINS.iter().find(|twin| twin.0 == name).expect("it has a twin").1
}

pub fn against_twins() -> Result<()> {
    let names = twins(1).map(|twin| twin.0);
    println!("\nThe formula's time over the built-in rule's, on one thread.\n");
    println!("| Case | {} |\n|---|{}", names.join(" | "), "---|".repeat(names.len()));
    let grid = [10, 20, 200].into_iter().flat_map(|nodes| [2, 10, 128].map(|taps| (nodes, taps, 32)));
    for (nodes, taps, runs) in grid.chain([(1, 10, 32), (20, 10, 1), (1, 10, 1)]) {
        let iterations = (40_000_000 / ((nodes + 2) * (taps + 6) * (runs + 4))).max(300);
        let case = Case { nodes, taps, runs, iterations, threads: 1, ..FIG2 };
        let ratios: Vec<String> = twins(taps).iter().map(|twin| ratio(case, twin)).collect::<Result<_>>()?;
        println!("| V = {nodes}, M = {taps}{} | {} |", if runs == 1 { ", one run" } else { "" }, ratios.join(" | "));
    }

    let mut least = f64::INFINITY;
    for _ in 0..4 * REPEATS {
        let began = Instant::now();
        catalogue::RULES.iter().chain(catalogue::TWINS).for_each(|(_, text)| drop(catalogue::rule(text)));
        least = least.min(began.elapsed().as_secs_f64());
    }
    let count = catalogue::RULES.len() + catalogue::TWINS.len();
    println!("\nReading and checking all {count} files of the catalogue takes {:.2} ms.", 1e3 * least);
    Ok(())
}

fn ratio(case: Case, (name, key, parameters): &(&str, &str, Value)) -> Result<String> {
    let rules = yaml::parse(text(name), &Value::Null)?["rules"].take();
    let seconds = |prefix: &str| -> Result<f64> {
        let mut parts = json!({"adapt": {"lms": twins(case.taps)[0].2}});
        parts[key] = json!({format!("{prefix}{name}"): parameters});
        Ok(case.simulate_these(json!({"only": parts}), rules.clone())?.0.seconds)
    };
    let mut ratios: Vec<f64> = (0..PAIRS).map(|_| Ok(seconds("my_")? / seconds("")?)).collect::<Result<_>>()?;
    ratios.sort_by(f64::total_cmp);
    Ok(format!("{:.2}", ratios[PAIRS / 2]))
}
