//! Whether tuned parameters meet goals that are known to be within reach, and how two of them compare with a grid.

use std::time::Instant;

use anyhow::Result;
use serde_json::{Value, json};

use difflab_experiment::Mode;
use difflab_results::rows::Summary;
use difflab_results::{Column, Unit};

use super::{Dice, compute, document, share, simulate, trials};

const SETTINGS: usize = 200;
const GRIDS: usize = 12;
const GRID_STEPS: usize = 30;
const MANY_RUNS: usize = 1600;

/// What came of a goal that some value in the range meets.
struct Landing {
    is_called_met: bool,
    /// The miss with many other runs, over 0.1 dB or 3%.
    miss: f64,
    candidates: usize,
}

pub fn measure(seed: u64) -> Result<()> {
    let landings: Vec<Landing> = trials(seed, SETTINGS, one_parameter)?.into_iter().flatten().collect();
    let met = || landings.iter().filter(|landing| landing.is_called_met);
    let candidates = || landings.iter().map(|landing| landing.candidates);
    println!("\nOf goals for one parameter that are within reach:");
    println!("  {} are called missed", share(landings.iter().map(|landing| !landing.is_called_met)));
    println!("  of the others, {} are over 0.1 dB or 3% off,", share(met().map(|landing| landing.miss > 1.0)));
    println!("  and {} over twice that", share(met().map(|landing| landing.miss > 2.0)));
    let mean = candidates().sum::<usize>() as f64 / landings.len() as f64;
    println!("  {mean:.1} candidates on average, and at most {}", candidates().max().unwrap_or(0));

    println!("\n| Two parameters | Tuned (dB) | Best of the grid (dB) | Share of its time |\n|---|---|---|---|");
    (0..GRIDS).try_for_each(|index| two_parameters(&mut Dice::new(seed, SETTINGS + index)))
}

fn setting(dice: &mut Dice, runs: usize) -> (Value, f64) {
    let (nodes, taps) = (dice.count(4, 16), dice.count(4, 12));
    let noise = dice.between(0.001, 0.02);
    let experiment = json!({
        "seed": dice.seed(), "runs": runs, "iterations": 3000, "reach_db": -15,
        "network": dice.network(nodes),
        "signals": {"taps": taps, "noise": {"variance": {"uniform": [noise / 2.0, noise]}}},
    });
    (experiment, 1.0 / taps as f64)
}

/// The goal is what a hidden value gives with many runs. `None` if that has not settled early.
fn one_parameter(dice: &mut Dice) -> Result<Option<Landing>> {
    let (experiment, scale) = setting(dice, 200);
    let of_speed = dice.pick(&[Summary::steady_nmsd_db, Summary::steady_nmsd_db, Summary::reach_n]);
    let (mu, lms) = (dice.between(0.05, 0.4), json!({"lms": {"mu": 0.4 * scale}}));
    let (algorithm, key, hidden, range, column): (_, _, _, _, Column<Summary>) = dice.pick(&[
        (json!({}), "adapt.lms.mu", mu * scale, [1e-4, 1.0], of_speed),
        (json!({"strategy": "exact_diffusion"}), "adapt.lms.mu", mu * scale, [1e-3, 0.5], of_speed),
        (json!({"strategy": "cta"}), "adapt.nlms.mu", 2.0 * mu, [0.01, 1.9], of_speed),
        (json!({}), "adapt.sign_error.mu", 0.3 * mu * scale, [1e-4, 0.1], of_speed),
        (json!({}), "adapt.rls.forgetting", 1.0 - 0.1 * mu, [0.8, 0.9999], Summary::steady_nmsd_db),
        (json!({"adapt": lms}), "sampling.random.p", 2.0 * mu, [0.01, 1.0], Summary::reach_n),
        (
            json!({"adapt": lms, "sampling": {"dtras": {"delta_n": 100}}}),
            "sampling.dtras.gamma",
            1.0 / mu,
            [1.2, 200.0],
            Summary::steady_sampled,
        ),
        (json!({"adapt": lms}), "send.event.threshold", 1e-3 * mu, [1e-6, 0.1], Summary::steady_bits),
    ]);
    let path = format!("algorithms.a.{key}");
    let truth = |value: f64| {
        simulate(&experiment, &[("algorithms.a", algorithm.clone()), (&path, json!(value)), ("runs", json!(MANY_RUNS))])
    };
    let wanted = truth(hidden)?;
    let target = column.number(&wanted);
    if !(wanted.settle_n < 1500.0 && target.is_finite()) {
        return Ok(None);
    }
    let settings = [
        ("algorithms.a", algorithm.clone()),
        (&path, json!({"tune": range})),
        ("algorithms.a.goal", json!({column.name: target})),
    ];
    let tuned = compute(document(&experiment, &settings)?, Mode::Simulate)?.manifest().tuned[0].clone();
    let found = tuned.values.get(key).map(|&value| truth(value)).transpose()?.map(|row| column.number(&row));
    let miss = found.map_or(f64::NAN, |found| match column.unit {
        Unit::Decibels => (found - target).abs() / 0.1,
        // An instant cannot be split.
        Unit::Count => (found - target).abs() / (0.03 * target).max(1.0),
        _ => (found / target - 1.0).abs() / 0.03,
    });
    let miss = if miss.is_nan() { f64::INFINITY } else { miss };
    Ok(Some(Landing { is_called_met: tuned.missed.is_empty(), miss, candidates: tuned.candidates }))
}

/// The lowest level within limits on the time and the samples. The grid is judged on the signals that it was picked on,
/// which flatters it.
fn two_parameters(dice: &mut Dice) -> Result<()> {
    let (experiment, scale) = setting(dice, 32);
    let (sampling, key, range) = dice.pick(&[
        (json!({"random": {}}), "sampling.random.p", [0.02, 1.0]),
        (json!({"dtras": {"delta_n": 200}}), "sampling.dtras.gamma", [1.5, 50.0]),
    ]);
    let (slowest, most) = (dice.between(15.0, 40.0) / scale, dice.between(0.15, 0.6));
    let knobs = [("adapt.lms.mu", [0.01 * scale, 1.2 * scale]), (key, range)];
    let knobs = knobs.map(|(key, range)| (format!("algorithms.a.{key}"), range));
    let timed = |settings: &[(&str, Value)]| -> Result<_> {
        let algorithm = [("algorithms.a", json!({"adapt": {"lms": {}}, "sampling": sampling}))];
        let began = Instant::now();
        let results = compute(document(&experiment, &[&algorithm, settings].concat())?, Mode::Simulate)?;
        Ok((results, began.elapsed().as_secs_f64()))
    };

    let goal = json!({"minimize": "steady_nmsd_db", "reach_n": {"max": slowest}, "steady_sampled": {"max": most}});
    let tunes = knobs.iter().map(|(key, range)| (key.as_str(), json!({"tune": range})));
    let (tuned, tuning_time) = timed(&tunes.chain([("algorithms.a.goal", goal)]).collect::<Vec<_>>())?;
    let axes = knobs
        .iter()
        .map(|(key, [from, to])| json!({key: {"from": from, "to": to, "steps": GRID_STEPS, "scale": "log"}}));
    let (grid, grid_time) = timed(&[("sweep", axes.collect())])?;

    let meets = |row: &&Summary| row.reach_n <= slowest && row.steady_sampled <= most;
    let best = grid.summary().iter().filter(meets).map(|row| row.steady_nmsd_db).fold(f64::NAN, f64::min);
    let row = &tuned.summary()[0];
    let level = format!("{:.2}{}", row.steady_nmsd_db, if row.goal_missed.is_empty() { "" } else { ", missed" });
    println!("| μ and {key} | {level} | {best:.2} | {:.3} |", tuning_time / grid_time);
    Ok(())
}
