//! Whether the interval of a mean over `draws` covers the mean over many more.

use anyhow::Result;
use serde_json::json;

use super::{Dice, share, simulate, trials};

const SETTINGS: usize = 60;
const REPEATS: usize = 10;
const MANY_DRAWS: usize = 2000;

pub fn measure(seed: u64) -> Result<()> {
    let covered = trials(seed, SETTINGS, trial)?.into_iter().flatten();
    println!("\nIntervals over draws cover the mean of {MANY_DRAWS} draws in {}", share(covered));
    Ok(())
}

fn trial(dice: &mut Dice) -> Result<Vec<bool>> {
    let (nodes, taps) = (dice.count(4, 16), dice.count(2, 8));
    let sampling = dice.pick(&[json!("always"), json!({"random": {"p": 0.5}})]);
    let experiment = json!({
        "seed": dice.seed(), "runs": 8, "draws": dice.count(5, 50), "iterations": 800,
        "network": dice.network(nodes),
        "signals": {"taps": taps, "noise": {"variance": {"uniform": [0.001, dice.between(0.002, 0.1)]}}},
        "algorithms": {"a": {"adapt": {"lms": {"mu": dice.between(0.1, 0.25) / taps as f64}}, "sampling": sampling}},
    });
    let truth = simulate(&experiment, &[("draws", json!(MANY_DRAWS))])?.window_nmsd_db;
    let mut covered = Vec::new();
    for _ in 0..REPEATS {
        let row = simulate(&experiment, &[("seed", json!(dice.seed()))])?;
        // An interval without a lower edge reaches down to 0.
        let misses = row.steady_nmsd_low_db > truth || row.steady_nmsd_high_db < truth;
        covered.extend(row.steady_nmsd_high_db.is_finite().then_some(!misses));
    }
    Ok(covered)
}
