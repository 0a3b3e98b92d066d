//! Whether the formula model gives its numbers where they hold, and only there.

use anyhow::Result;
use serde_json::json;

use difflab_experiment::Mode;

use super::{Dice, compute, document, share, trials};
use crate::accuracy::unseen_rules;

const SETTINGS: usize = 500;
const RUNS: usize = 1000;

struct Outcome {
    is_lmf: bool,
    is_shown: bool,
    diverged_runs: f64,
    /// The model less the simulation in the window, in dB. NaN if either has no curve.
    gap: f64,
}

pub fn measure(seed: u64) -> Result<()> {
    let outcomes = trials(seed, SETTINGS, trial)?;
    let shown = || outcomes.iter().filter(|case| case.is_shown);
    println!("\nOf {SETTINGS} settings, `predict` gives the formula model's level in {}. Of those,", shown().count());
    for tolerance in [0.25, 0.5, 1.0] {
        println!("  {} are over {tolerance} dB off", share(shown().map(|case| case.gap.abs() > tolerance)));
    }
    println!("  {} diverge in one of {RUNS} runs or more", share(shown().map(|case| case.diverged_runs > 0.0)));
    let close = outcomes.iter().filter(|case| case.gap.abs() <= 0.25);
    println!("A simulation withholds {} of those that are within 0.25 dB", share(close.map(|case| !case.is_shown)));
    for (diverges, verb) in [(true, "diverges"), (false, "does not")] {
        let cases = outcomes.iter().filter(|case| case.is_lmf && (case.diverged_runs > 0.0) == diverges);
        println!("Where LMF {verb}, {} get a number", share(cases.map(|case| case.is_shown)));
    }
    Ok(())
}

fn trial(dice: &mut Dice) -> Result<Outcome> {
    let (nodes, taps, variance) = (dice.count(2, 16), dice.count(4, 32), dice.between(0.001, 0.3));
    let (mu, deviation) = (dice.between(0.08, 0.8) / taps as f64, variance.sqrt());
    let lmf = json!({"lmf": {"mu": dice.between(0.003, 0.3) / taps as f64}});
    let rules = [
        json!({"leaky": {"mu": mu, "leak": dice.between(0.01, 0.3)}}),
        json!({"sign_error": {"mu": mu / 5.0}}),
        json!({"correntropy": {"mu": mu, "width": dice.between(0.4, 3.0)}}),
        json!({"lmp": {"mu": mu / 3.0, "p": dice.between(1.1, 2.5)}}),
        json!({"huber": {"mu": mu, "threshold": deviation * dice.between(1.0, 5.0)}}),
        json!({"variable_step": {"min": mu / 10.0, "max": mu, "memory": 1.0 - dice.between(0.01, 0.1), "gain": mu * dice.between(0.03, 1.0)}}),
        json!({"set_membership": {"bound": deviation * dice.between(1.0, 3.0)}}),
        json!({"hampel": {"mu": mu, "a": dice.between(0.2, 1.0)}}),
        json!({"normalised_sign": {"mu": mu / 2.0}}),
        json!({"m_estimate": {"mu": mu}}),
    ];
    let is_lmf = dice.chance(0.25);
    let impulses = json!({"probability": dice.between(0.003, 0.1), "variance": variance * dice.between(10.0, 1000.0)});
    let noise = match dice.pick(&["gaussian", "gaussian", "uniform", "laplace", "impulses"]) {
        "impulses" => json!({"variance": variance, "impulses": impulses}),
        distribution => json!({"variance": variance, "distribution": distribution}),
    };
    let experiment = json!({
        "seed": dice.seed(), "runs": RUNS, "iterations": 100 * taps, "network": dice.network(nodes), "rules": unseen_rules(),
        "signals": {"taps": taps, "input": {"regressor": "independent"}, "noise": noise},
        "algorithms": {"a": {
            "adapt": if is_lmf { lmf } else { dice.pick(&rules) }, "strategy": dice.pick(&["atc", "atc", "cta"]),
            "sampling": {"random": {"p": dice.between(0.3, 3.0).min(1.0)}}, "models": ["formula"],
        }},
    });
    let (alone, beside) =
        (compute(document(&experiment, &[])?, Mode::Predict)?, compute(document(&experiment, &[])?, Mode::Simulate)?);
    Ok(Outcome {
        is_lmf,
        is_shown: alone.summary()[0].window_nmsd_db.is_finite(),
        diverged_runs: beside.summary()[0].diverged_runs,
        gap: beside.summary()[1].gap_steady_db,
    })
}
