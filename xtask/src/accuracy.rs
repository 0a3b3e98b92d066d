//! `cargo xtask accuracy`: the table of model errors in `docs/theory.md`.

use anyhow::Result;
use serde_json::json;

use difflab_experiment::{Document, Mode, Program, Study};
use difflab_results::rows::Summary;

use crate::reproduce::compute;

pub fn run(seed: u64) -> Result<()> {
    let mut grid = Vec::new();
    for mu in [0.02, 0.05, 0.1] {
        for gamma in [3.0, 10.0, 25.0, 50.0] {
            grid.extend(
                [300.0, 1000.0, 3000.0]
                    .map(|delta_n| [mu, gamma, delta_n, 2.0 * delta_n + 400.0 + f64::max(2000.0, 10.0 * gamma / mu)]),
            );
        }
    }
    let axis = |index: usize| grid.iter().map(|point| point[index]).collect::<Vec<_>>();

    println!("Median and worst absolute error over {} settings, 256 runs each, seed {seed}.\n", grid.len());
    println!(
        "| Network | Model | Switch (%) | Steady NMSD (dB) | Steady rate (%) | Not settled |\n|---|---|---|---|---|---|"
    );
    for (name, network) in [
        ("Geometric, 20 nodes", json!({"geometric": {"nodes": 20, "radius": 0.6}})),
        ("Geometric, 50 nodes", json!({"geometric": {"nodes": 50, "radius": 0.39}})),
        ("Ring, 20 nodes", json!({"ring": {"nodes": 20}})),
        ("Star, 20 nodes", json!({"star": {"nodes": 20}})),
        ("Complete, 20 nodes", json!({"complete": {"nodes": 20}})),
    ] {
        let experiment = json!({
            "seed": seed, "runs": 256, "network": network, "output": {"every": 1000},
            "signals": {"taps": 10, "input": {"regressor": "independent"}, "noise": {"variance": {"uniform": [0.001, 0.01]}}},
            "algorithms": {"a": {"models": ["step", "drift"]}},
            "sweep": [{
                "algorithms.a.adapt.lms.mu": axis(0), "algorithms.a.sampling.dtras.gamma": axis(1),
                "algorithms.a.sampling.dtras.delta_n": axis(2), "iterations": axis(3),
            }],
        });
        let study =
            Study::new(Document::from_tree("accuracy", experiment, "".as_ref())?, Program::default(), Mode::Simulate)?;
        let results = compute(&study, None)?;
        let rows = |source: &'static str| results.summary().iter().filter(move |row| row.source.key() == source);
        let unsettled = rows("simulation").filter(|row| row.steady_nmsd_db.is_nan()).count();
        for model in ["step", "drift"] {
            let errors =
                [(Summary::gap_switch, 100.0, 1), (Summary::gap_steady_db, 1.0, 2), (Summary::gap_sampled, 100.0, 1)]
                    .map(|(column, scale, digits)| {
                        let mut errors: Vec<f64> = rows(model).map(|row| scale * column.number(row).abs()).collect();
                        errors.sort_by(f64::total_cmp);
                        let median = (errors[errors.len() / 2] + errors[(errors.len() - 1) / 2]) / 2.0;
                        format!("{median:.digits$}, {:.digits$}", errors[errors.len() - 1])
                    });
            println!("| {name} | {model} | {} | {unsettled} |", errors.join(" | "));
        }
    }
    Ok(())
}
