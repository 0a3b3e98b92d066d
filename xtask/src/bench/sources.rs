//! Each kind of signal against the plain kind that is nearest to it.

use std::time::Instant;

use anyhow::Result;
use serde_json::{Value, json};

use difflab_experiment::{Document, Mode, Program, RunOptions, Study};

use super::REPEATS;

/// Nodes, taps, runs and iterations.
const SIZES: [[usize; 4]; 4] = [[8, 2, 64, 4000], [20, 10, 32, 2000], [300, 64, 8, 300], [20, 10, 1, 20_000]];

/// What each pair is called, and the keys of `signals` that make its two sides.
fn pairs() -> Vec<(&'static str, [Value; 2])> {
    let noise = |key: &str, value: Value| json!({format!("noise.{key}"): value});
    let (plain, independent) = (json!({}), json!({"input.regressor": "independent"}));
    let (coloured, walk) = (json!({"input.correlation": 0.5}), json!({"random_walk.variance": 1e-6}));
    let impulses = noise("impulses", json!({"probability": 0.01, "variance": 1}));
    let schedule = json!({"schedule": [{"from": 1, "value": 0.01}, {"from": 100, "value": 0.02}]});
    let own = json!({"per_node": "random"});
    let walks = json!({"system": own, "random_walk.variance": 1e-6});
    vec![
        ("Uniform noise | Gaussian", [noise("distribution", json!("uniform")), plain.clone()]),
        ("Laplace noise | impulses", [noise("distribution", json!("laplace")), impulses.clone()]),
        ("Student noise | impulses", [noise("distribution", json!({"student": {"degrees": 3}})), impulses.clone()]),
        ("Stable noise | impulses", [json!({"noise": {"stable": {"alpha": 1.5, "scale": 0.1}}}), impulses]),
        ("Scheduled noise | constant", [noise("variance", schedule), plain.clone()]),
        ("Noise on the input | none", [json!({"input.noise": 0.1}), plain.clone()]),
        ("ρ for each node | one ρ", [json!({"input.correlation": {"uniform": [0, 0.5]}}), coloured.clone()]),
        ("A filter of order 2 | one ρ", [json!({"input.filter": {"b": [0.5, 0.2], "a": [1, -0.5, 0.2]}}), coloured]),
        ("A graph filter | independent", [json!({"input.regressor": "graph_filter"}), independent.clone()]),
        ("Constant rows | a delay line", [json!({"input.regressor": {"constant": "rows.npy"}}), plain.clone()]),
        ("A recorded input | a drawn one", [json!({"recorded.input": "input.npy"}), plain.clone()]),
        ("Whole regressors | independent", [json!({"recorded.input": "whole.npy"}), independent.clone()]),
        ("A system for each node | one", [json!({"system": own}), plain]),
        ("A walk for each node | one walk", [walks.clone(), walk]),
        ("A walk for each node | independent", [walks, independent]),
    ]
}

pub fn against_nearest() -> Result<()> {
    let heading = |[nodes, taps, runs, _]: [usize; 4]| format!("V = {nodes}, M = {taps}, runs: {runs}");
    println!("\nThe time of dLMS on each kind of signal over that on its nearest, on one thread.\n");
    println!("| Signal | Against | {} |\n|---|---|{}", SIZES.map(heading).join(" | "), "---|".repeat(SIZES.len()));
    for (name, sides) in pairs() {
        let ratios: Vec<String> = SIZES.into_iter().map(|size| ratio(size, &sides)).collect::<Result<_>>()?;
        println!("| {name} | {} |", ratios.join(" | "));
    }
    Ok(())
}

fn ratio(size: [usize; 4], [new, nearest]: &[Value; 2]) -> Result<String> {
    let (studies, mut least) = ([study(size, new)?, study(size, nearest)?], [f64::INFINITY; 2]);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    for side in (0..2).cycle().take(4 * REPEATS) {
        let began = Instant::now();
        pool.install(|| studies[side].run(RunOptions::default()))?;
        least[side] = least[side].min(began.elapsed().as_secs_f64());
    }
    Ok(format!("{:.2}", least[0] / least[1]))
}

fn study([nodes, taps, runs, iterations]: [usize; 4], signals: &Value) -> Result<Study> {
    let experiment = json!({
        "runs": runs, "iterations": iterations,
        "network": {"geometric": {"nodes": nodes, "radius": 2.8 / (nodes as f64).sqrt()}},
        "signals": {"taps": taps, "noise": {"variance": 0.01}},
        "algorithms": {"a": {"adapt": {"lms": {"mu": 0.3 / taps as f64}}}},
    });
    let mut document = Document::from_tree("sources", experiment, "".as_ref())?;
    for (key, value) in signals.as_object().into_iter().flatten() {
        document.set_value(&format!("signals.{key}"), value.clone())?;
    }
    let files = [("rows.npy", nodes, taps), ("input.npy", iterations, nodes), ("whole.npy", iterations, nodes * taps)];
    for (name, rows, columns) in files.into_iter().filter(|file| signals.to_string().contains(file.0)) {
        let values: Vec<f64> = (0..rows * columns).map(|index| libm::sin((index * index) as f64)).collect();
        document.attach_matrix(name, columns, &values);
    }
    Ok(Study::new(document, Program::default(), Mode::Simulate)?)
}
