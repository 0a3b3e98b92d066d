//! The models of DTRAS against simulation.

use anyhow::Result;
use serde_json::json;

use difflab_experiment::{Mode, Results};
use difflab_results::rows::Summary;

use super::{compute, networks};

pub fn measure(seed: u64) -> Result<()> {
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

    println!("\nMedian and worst absolute error over {} settings, 256 runs each, seed {seed}.\n", grid.len());
    println!("| Network | Model | Switch (%) | Steady NMSD (dB) | Steady rate (%) |\n|---|---|---|---|---|");
    for (name, network) in [
        ("Geometric, 20 nodes", json!({"geometric": {"nodes": 20, "radius": 0.6}})),
        ("Geometric, 50 nodes", json!({"geometric": {"nodes": 50, "radius": 0.39}})),
        ("Ring, 20 nodes", json!({"ring": {"nodes": 20}})),
        ("Ring, 100 nodes", json!({"ring": {"nodes": 100}})),
        ("Star, 20 nodes", json!({"star": {"nodes": 20}})),
        ("Star, 50 nodes", json!({"star": {"nodes": 50}})),
        ("Star, 100 nodes", json!({"star": {"nodes": 100}})),
        ("Complete, 20 nodes", json!({"complete": {"nodes": 20}})),
    ] {
        let experiment = json!({
            "seed": seed, "runs": 256, "network": network,
            "signals": {"taps": 10, "input": {"regressor": "independent"}, "noise": {"variance": {"uniform": [0.001, 0.01]}}},
            "algorithms": {"a": {"models": ["step", "drift"]}},
            "sweep": [{
                "algorithms.a.adapt.lms.mu": axis(0), "algorithms.a.sampling.dtras.gamma": axis(1),
                "algorithms.a.sampling.dtras.delta_n": axis(2), "iterations": axis(3),
            }],
        });
        let results = compute(experiment, &json!({}), Mode::Simulate)?;
        for model in ["step", "drift"] {
            println!("| {name} | {model} | {} |", errors(&results, model, "a"));
        }
    }
    Ok(())
}

pub fn under_impulses(seed: u64) -> Result<()> {
    let rules = json!({
        "lms": {"mu": 0.04}, "sign_error": {"mu": 0.006}, "correntropy": {"mu": 0.04, "width": 1}, "lmp": {"mu": 0.02, "p": 1.3},
    });
    let algorithm = |(name, parameters): (&String, &serde_json::Value)| {
        let sampling = json!({"dtras": {"gamma": 15, "delta_n": 600}});
        (name.clone(), json!({"adapt": {name: parameters}, "sampling": sampling, "models": ["drift"]}))
    };
    let algorithms: serde_json::Map<_, _> = rules.as_object().into_iter().flatten().map(algorithm).collect();
    let impulses = [(0.0, 0.0), (0.03, 0.2), (0.01, 1.5), (0.002, 8.0)].map(|(probability, variance)| {
        (probability > 0.0).then(|| json!({"probability": probability, "variance": variance}))
    });
    let experiment = json!({
        "seed": seed, "runs": 512, "iterations": 14_000, "network": networks(20)[0], "algorithms": algorithms,
        "signals": {"taps": 10, "input": {"regressor": "independent"}, "noise": {"variance": {"uniform": [0.001, 0.01]}}},
        "sweep": [{"network": networks(20)}, {"signals.noise.impulses": impulses}],
    });
    let results = compute(experiment, &json!({}), Mode::Simulate)?;
    println!("\nMedian and worst absolute error of the drift model over 12 settings, 512 runs each, seed {seed}.\n");
    println!("| Rule | Switch (%) | Steady NMSD (dB) | Steady rate (%) |\n|---|---|---|---|");
    algorithms.keys().for_each(|name| println!("| `{name}` | {} |", errors(&results, "drift", name)));
    Ok(())
}

/// The cells of one model of one algorithm.
fn errors(results: &Results, model: &str, algorithm: &str) -> String {
    let rows = || results.summary().iter().filter(|row| row.source.key() == model && row.algorithm == algorithm);
    let cell = |(column, scale, digits): (difflab_results::Column<Summary>, f64, usize)| {
        let mut errors: Vec<f64> = rows().map(|row| scale * column.number(row).abs()).collect();
        errors.sort_by(f64::total_cmp);
        let median = (errors[errors.len() / 2] + errors[(errors.len() - 1) / 2]) / 2.0;
        format!("{median:.digits$}, {:.digits$}", errors[errors.len() - 1])
    };
    [(Summary::gap_switch, 100.0, 1), (Summary::gap_steady_db, 1.0, 2), (Summary::gap_sampled, 100.0, 1)]
        .map(cell)
        .join(" | ")
}
