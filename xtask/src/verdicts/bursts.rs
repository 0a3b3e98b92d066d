//! Whether intervals cover the true level, and how often `compare` calls honest repeats different.
//!
//! Steps are large enough that many of these settings burst. Each is repeated with other seeds, and its true level is
//! the mean of all repeats.

use anyhow::Result;
use serde_json::json;

use difflab_experiment::{Mode, Results, compare};
use difflab_results::rows::Summary;

use super::{Dice, compute, document, share, trials};

const SETTINGS: usize = 150;
const REPEATS: usize = 40;

struct Outcome {
    /// Whether the level of some repeat is over twice the median.
    bursty: bool,
    alarms: Vec<bool>,
    /// For each repeat, whether its interval covers the true level, if it has one.
    covers: Vec<Option<bool>>,
}

pub fn measure(seed: u64) -> Result<()> {
    let outcomes = trials(seed, SETTINGS, trial)?;
    println!(
        "\n| Settings | Honest repeats called different | Intervals given | Of those, covering |\n|---|---|---|---|"
    );
    for (name, bursty) in [("Calm", false), ("Bursty", true)] {
        let group = || outcomes.iter().filter(|outcome| outcome.bursty == bursty);
        let covers = || group().flat_map(|outcome| &outcome.covers);
        let alarms = share(group().flat_map(|outcome| outcome.alarms.iter().copied()));
        println!(
            "| {name} | {alarms} | {} | {} |",
            share(covers().map(Option::is_some)),
            share(covers().flatten().copied())
        );
    }
    Ok(())
}

fn trial(dice: &mut Dice) -> Result<Outcome> {
    let (nodes, taps) = (dice.count(1, 10), dice.count(2, 10));
    let sampling = match dice.pick(&["always", "always", "random", "dtras"]) {
        "random" => json!({"random": {"p": 0.5}}),
        "dtras" => json!({"dtras": {"gamma": 4, "delta_n": 50, "noise": dice.pick(&["known", "estimated"])}}),
        _ => json!("always"),
    };
    let mut experiment = json!({
        "iterations": dice.count(500, 1500), "network": {"ring": {"nodes": nodes}},
        "signals": {"system": dice.system(taps), "input": {"correlation": dice.pick(&[0.0, 0.0, 0.5])}, "noise": {"variance": 0.01}},
        "algorithms": {"a": {
            "adapt": {"lms": {"mu": dice.between(0.3, 1.9) / (taps + 2) as f64}},
            "sampling": sampling, "combine": dice.pick(&["none", "metropolis"]),
        }},
    });
    if dice.chance(0.2) {
        experiment["signals"]["noise"]["impulses"] = json!({"probability": dice.between(1e-4, 1e-2), "variance": 10});
    }
    // Half of the settings compare results of unequal size.
    let runs = dice.pick(&[8, 16, 32, 100, 100]);
    let runs = [runs, runs * dice.pick(&[1, 3])];
    let repeat = |index: usize| {
        let settings = [("seed", json!(dice.seed())), ("runs", json!(runs[index % 2]))];
        compute(document(&experiment, &settings)?, Mode::Simulate)
    };
    let repeats: Vec<Results> = (0..REPEATS).map(repeat).collect::<Result<_>>()?;

    let rows: Vec<&Summary> = repeats.iter().map(|results| &results.summary()[0]).collect();
    let power = |row: &&Summary| libm::exp10(row.window_nmsd_db / 10.0).min(f64::INFINITY);
    let mut powers: Vec<f64> = rows.iter().map(power).collect();
    let total: f64 = rows.iter().map(|row| power(row) * row.simulated_runs).sum();
    let truth = 10.0 * libm::log10(total / ((runs[0] + runs[1]) * REPEATS / 2) as f64);
    powers.sort_by(f64::total_cmp);
    let covers = |row: &&Summary| {
        let [low, high] = [row.steady_nmsd_low_db, row.steady_nmsd_high_db];
        (!high.is_nan()).then_some((low.is_nan() || low <= truth) && truth <= high)
    };
    Ok(Outcome {
        bursty: powers[REPEATS - 1] > 2.0 * powers[REPEATS / 2],
        alarms: repeats.chunks(2).map(|pair| compare(&pair[0], &pair[1]).moved()).collect(),
        covers: rows.iter().map(covers).collect(),
    })
}
