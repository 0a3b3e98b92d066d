//! Whether `infinite mean` is said of the right rules, and whether the other levels hold with many more runs.

use anyhow::Result;
use serde_json::json;

use difflab_results::Reason;

use super::{Dice, share, simulate, trials};

const SETTINGS: usize = 400;
const MANY_RUNS: usize = 2000;
/// How far a level may be from that of the many runs, in dB.
const TOLERANCE: f64 = 1.0;

struct Outcome {
    is_infinite: bool,
    is_called_so: bool,
    /// If there is a steady level, whether it is off.
    is_off: Option<bool>,
}

pub fn measure(seed: u64) -> Result<()> {
    let outcomes = trials(seed, SETTINGS, trial)?;
    let called = |truth: bool| outcomes.iter().filter(move |case| case.is_infinite == truth).map(|c| c.is_called_so);
    println!("\nOf {SETTINGS} settings with stable or Student noise:");
    println!(
        "  {} with an infinite mean are called so, and {} of the others",
        share(called(true)),
        share(called(false))
    );
    println!("  steady levels are over {TOLERANCE} dB off in {}", share(outcomes.iter().filter_map(|c| c.is_off)));
    Ok(())
}

fn trial(dice: &mut Dice) -> Result<Outcome> {
    let (nodes, taps, scale) = (dice.count(1, 12), dice.count(2, 12), dice.between(0.01, 0.3));
    let (mu, p) = (dice.between(0.05, 0.3) / taps as f64, dice.between(1.05, 2.0));
    // Each rule, with the power of an impulse's size by which its squared step grows.
    let (adapt, growth) = dice.pick(&[
        (json!({"lms": {"mu": mu}}), 2.0),
        (json!({"nlms": {"mu": mu * taps as f64}}), 2.0),
        (json!({"rls": {"forgetting": 1.0 - mu / 2.0}}), 2.0),
        (json!({"lmp": {"mu": mu / 3.0, "p": p}}), 2.0 * (p - 1.0)),
        (json!({"sign_error": {"mu": mu / 5.0}}), 0.0),
        (json!({"huber": {"mu": mu, "threshold": 3.0 * scale}}), 0.0),
        (json!({"correntropy": {"mu": mu, "width": 1}}), 0.0),
    ]);
    let (alpha, degrees) = (dice.between(0.7, 1.99), dice.between(2.1, 10.0));
    let (noise, tail_index) = match dice.chance(0.7) {
        true => (json!({"stable": {"alpha": alpha, "scale": scale}}), alpha),
        false => (json!({"variance": scale * scale, "distribution": {"student": {"degrees": degrees}}}), degrees),
    };
    let sampling = if dice.chance(0.3) { json!({"random": {"p": dice.between(0.3, 1.0)}}) } else { json!("always") };
    let experiment = json!({
        "seed": dice.seed(), "runs": dice.count(8, 100), "iterations": dice.count(2000, 5000),
        "network": dice.network(nodes),
        "signals": {"taps": taps, "noise": noise},
        "algorithms": {"a": {"adapt": adapt, "sampling": sampling, "strategy": dice.pick(&["atc", "atc", "cta"])}},
    });
    let row = simulate(&experiment, &[])?;
    let truth = (!row.steady_nmsd_db.is_nan()).then(|| simulate(&experiment, &[("runs", json!(MANY_RUNS))]));
    Ok(Outcome {
        is_infinite: growth >= tail_index,
        is_called_so: row.reason == Some(Reason::InfiniteMean),
        is_off: truth.transpose()?.map(|truth| (truth.window_nmsd_db - row.steady_nmsd_db).abs() > TOLERANCE),
    })
}
