//! Whether the levels that `predict` shows on a delay line are those of a simulation with 200 other runs.

use anyhow::Result;
use serde_json::{Value, json};

use difflab_experiment::Mode;
use difflab_results::rows::Summary;

use super::{Dice, compute, document, share, simulate, trials};

const SETTINGS: usize = 600;
/// How far a level may be from the simulation, in dB.
const TOLERANCE: f64 = 1.5;

struct Outcome {
    shown: bool,
    /// Whether the model has a level, and whether that is right.
    right: Option<bool>,
}

pub fn measure(seed: u64) -> Result<()> {
    let outcomes = trials(seed, SETTINGS, trial)?;
    let wrong = |outcome: &&Outcome| outcome.right == Some(false);
    let with_level = || outcomes.iter().filter(|outcome| outcome.right.is_some());
    println!("\nOf {SETTINGS} settings on a delay line:");
    println!("  the model alone is over {TOLERANCE} dB off in {}", share(with_level().map(|case| wrong(&case))));
    println!("  the levels shown are in {}", share(with_level().filter(|case| case.shown).map(|case| wrong(&case))));
    println!("  of its right levels, {} are shown", share(with_level().filter(|c| !wrong(c)).map(|case| case.shown)));
    Ok(())
}

fn trial(dice: &mut Dice) -> Result<Outcome> {
    let (nodes, taps, iterations) = (dice.count(1, 24), dice.count(2, 64), dice.count(1000, 4000));
    let correlation = dice.pick(&[0.0, 0.0, 0.0, 0.3, 0.5, 0.7, 0.9, 0.95, 0.99]);
    let load = dice.between(0.03, 3.0);
    let adapt = match correlation == 0.0 && taps > 2 && dice.chance(0.3) {
        true => json!({"nlms": {"mu": load}}),
        false => json!({"lms": {"mu": load / taps as f64}}),
    };
    let combine = dice.pick(&["metropolis", "metropolis", "uniform", "relative_degree", "none"]);
    let sampling = match dice.pick(&["always", "always", "random", "dtras"]) {
        "random" => json!({"random": {"p": dice.between(0.05, 1.0)}}),
        "dtras" if nodes > 1 && combine != "none" => {
            json!({"dtras": {"gamma": dice.between(3.0, 30.0), "delta_n": dice.between(50.0, 500.0)}})
        }
        _ => json!("always"),
    };
    let strategy = dice.pick(&["atc", "atc", "atc", "cta"]);
    let noise: Vec<f64> = (0..nodes).map(|_| dice.between(0.001, 0.03)).collect();
    let (seed, system) = (dice.seed(), dice.system(taps));
    let mut experiment = json!({
        "seed": seed, "runs": 200, "iterations": iterations, "network": dice.network(nodes),
        "signals": {"system": system, "input": {"correlation": correlation}, "noise": {"variance": noise}},
        "algorithms": {"a": {"adapt": adapt, "sampling": sampling, "combine": combine, "strategy": strategy}},
    });
    let predict = |regressor: &str| -> Result<(Summary, Value)> {
        let document = document(&experiment, &[("signals.input.regressor", json!(regressor))])?;
        let results = compute(document, Mode::Predict)?;
        Ok((results.summary()[0].clone(), json!(results.manifest())["drawn"]["edges"].take()))
    };
    // The model gives the same numbers for independent regressors, and there it always shows them.
    let ((model, edges), (guarded, _)) = (predict("independent")?, predict("delay_line")?);
    let shown = !guarded.window_nmsd_db.is_nan();

    // Another seed draws other runs, and must not draw another network.
    let ends = |pair: &Value| json!([0, 1].map(|end| pair[end].as_u64().map(|node| node + 1)));
    experiment["network"] =
        json!({"edges": edges.as_array().into_iter().flatten().map(ends).chain([json!([1, 1])]).collect::<Vec<_>>()});
    experiment["seed"] = json!(dice.seed());
    let near = |model: f64, simulated: Summary| (model - simulated.window_nmsd_db).abs() <= TOLERANCE;
    let (window, limit) = (model.window_nmsd_db, model.limit_nmsd_db);
    let truth = simulate(&experiment, &[])?;
    let mut right = near(window, truth.clone());
    // Where the curve is still far from its limit, that is checked by a long run from the answer.
    if right && (window - limit).abs() > 0.5 {
        let long = [("signals.system", json!(vec![0.0; taps])), ("iterations", json!(10 * iterations))];
        let independent = [&long[..], &[("signals.input.regressor", json!("independent"))]].concat();
        let model = compute(document(&experiment, &independent)?, Mode::Predict)?;
        let simulated = simulate(&experiment, &[&long[..], &[("runs", json!(32))]].concat())?;
        right = near(model.summary()[0].window_nmsd_db, simulated);
    }
    Ok(Outcome { shown, right: (!limit.is_nan()).then_some(right) })
}
