//! Whether steady levels are the long-run ones, and whether curves that have settled get one.
//!
//! The long run is 25 times as long, with 16 runs. A slow mode can outlast even that, so it is also run with a system
//! of zeros, which starts the estimates at the answer, and a level must be near both.

use anyhow::Result;
use serde_json::{Value, json};

use difflab_experiment::{Document, Mode};
use difflab_results::rows::Summary;
use difflab_results::{Column, Reason};

use super::{Dice, compute, document, share, simulate, trials};

const SETTINGS: usize = 1200;
/// A curve has truly settled if the mean of 256 runs over its window is this close to the long run, in dB, and its
/// sampling rate within a tenth.
const SETTLED: f64 = 0.2;
/// The largest standard error of a long run that has a level, in dB.
const MAX_ERROR: f64 = 1.5;
/// A level's steady value, its mean over the window, and that mean's standard error.
const NMSD: [Column<Summary>; 3] = [Summary::steady_nmsd_db, Summary::window_nmsd_db, Summary::window_nmsd_se_db];
const NMSE: [Column<Summary>; 3] = [Summary::steady_nmse_db, Summary::window_nmse_db, Summary::window_nmse_se_db];

struct Outcome {
    runs: usize,
    is_recording: bool,
    /// How far the steady level is from the long run, if one is given.
    error: Option<f64>,
    has_settled: bool,
    reason: &'static str,
    /// False if rare bursts carry the long run, or it diverges, so that there is no level to be near.
    has_level: bool,
}

pub fn measure(seed: u64) -> Result<()> {
    let outcomes = trials(seed, SETTINGS, trial)?;
    println!("\n| Settings | Steady levels over 1 dB off | Settled curves refused |\n|---|---|---|");
    let print = |name: &str, belongs: &dyn Fn(&&Outcome) -> bool| {
        let group = || outcomes.iter().filter(|outcome| outcome.has_level).filter(belongs);
        let wrong = share(group().filter_map(|outcome| outcome.error).map(|error| error > 1.0));
        let refused = share(group().filter(|outcome| outcome.has_settled).map(|outcome| outcome.error.is_none()));
        println!("| {name} | {wrong} | {refused} |");
    };
    print("All", &|_| true);
    print("8 to 100 runs", &|outcome| outcome.runs >= 8);
    print("1 to 4 runs", &|outcome| outcome.runs < 8 && !outcome.is_recording);
    print("Recordings", &|outcome| outcome.is_recording);
    let mut reasons = std::collections::BTreeMap::new();
    for outcome in
        outcomes.iter().filter(|case| case.has_level && case.has_settled && case.runs >= 8 && case.error.is_none())
    {
        *reasons.entry(&outcome.reason).or_insert(0) += 1;
    }
    println!("\nWith 8 runs or more, they were refused as {reasons:?}.");
    let without_level = outcomes.iter().filter(|outcome| !outcome.has_level);
    let claimed = share(without_level.map(|outcome| outcome.error.is_some()));
    println!("\nOf the {SETTINGS} settings, those whose long run bursts or diverges get a steady level in {claimed}.");
    Ok(())
}

fn algorithm(dice: &mut Dice, nodes: usize, taps: usize, noise: f64) -> Value {
    let load = dice.between(0.03, 0.8);
    let mu = load / (taps + 2) as f64;
    let lms = json!({"lms": {"mu": mu}});
    let adapts = [
        json!({"nlms": {"mu": load}}),
        json!({"leaky": {"mu": mu, "leak": dice.between(0.001, 0.1)}}),
        json!({"sign_error": {"mu": mu * noise.sqrt() * 2.0}}),
        json!({"correntropy": {"mu": mu, "width": 1.5}}),
        json!({"variable_step": {"min": mu / dice.between(3.0, 100.0), "max": mu, "memory": 1.0 - dice.between(0.002, 0.05), "gain": mu / 20.0}}),
        json!({"rls": {"forgetting": 1.0 - dice.between(0.001, 0.03)}}),
    ];
    let (gamma, delta_n) = (dice.between(2.0, 50.0), dice.between(20.0, 1000.0));
    let samplings = [
        json!("always"),
        json!("always"),
        json!({"random": {"p": dice.between(0.03, 1.0)}}),
        json!({"round_robin": {"period": dice.count(2, 10)}}),
        json!({"as": {"beta": gamma * noise, "delta_n": delta_n}}),
        json!({"dtras": {"gamma": gamma, "delta_n": delta_n, "noise": "known"}}),
        json!({"dtras": {"gamma": gamma, "delta_n": delta_n, "noise": "estimated"}}),
    ];
    let combines = [json!("uniform"), json!("none"), json!({"adaptive": {"nu": 0.05}})];
    json!({
        "adapt": if dice.chance(0.5) { lms } else { dice.pick(&adapts) },
        "sampling": dice.pick(&samplings),
        "combine": if nodes == 1 || dice.chance(0.6) { json!("metropolis") } else { dice.pick(&combines) },
    })
}

fn trial(dice: &mut Dice) -> Result<Outcome> {
    let (nodes, taps, iterations) = (dice.count(1, 24), dice.count(2, 16), dice.count(1000, 10_000));
    let (noise, system) = (dice.between(1e-4, 0.1), dice.system(taps));
    let correlation = dice.pick(&[0.0, 0.0, 0.0, 0.0, 0.0, 0.5, 0.8, 0.9, 0.99, 0.999]);
    let is_recording = dice.chance(0.2);
    let runs = if is_recording { 1 } else { dice.pick(&[1, 2, 4, 8, 8, 16, 32, 100, 100]) };
    let mut experiment = json!({
        "seed": dice.seed(), "runs": runs, "iterations": iterations, "network": dice.network(nodes),
        "signals": {"system": system, "input": {"correlation": correlation}, "noise": {"variance": noise}},
        "algorithms": {"a": algorithm(dice, nodes, taps, noise)},
    });
    if !is_recording && dice.chance(0.15) {
        experiment["signals"]["change"] =
            json!({"at": dice.count(iterations / 5, iterations * 3 / 4), "system": "negated"});
    }

    let (row, [steady, window, error]) = if is_recording {
        let knows_system = dice.chance(0.3);
        let recording = record(dice, &experiment, &system, nodes, knows_system)?;
        (compute(recording, Mode::Simulate)?.summary()[0].clone(), if knows_system { NMSD } else { NMSE })
    } else {
        (simulate(&experiment, &[])?, NMSD)
    };
    let in_window = |row: &Summary| window.number(row);
    let long = [("runs", json!(16)), ("iterations", json!(25 * iterations)), ("steady.from", json!(15 * iterations))];
    let mut long_runs = vec![simulate(&experiment, &long)?];
    // A leak's bias depends on the system.
    if experiment["algorithms"]["a"]["adapt"].get("leaky").is_none() {
        let from_answer = [&long[..], &[("signals.system", json!(vec![0.0; taps]))]].concat();
        long_runs.push(simulate(&experiment, &from_answer)?);
    }
    let has_level = long_runs.iter().all(|row| error.number(row) <= MAX_ERROR && row.reason != Some(Reason::Bursts));
    let distance = |level: f64| {
        let distances = long_runs.iter().map(|row| (level - in_window(row)).abs());
        distances.map(|distance| if distance.is_nan() { f64::INFINITY } else { distance }).fold(0.0, f64::max)
    };
    let steady = Some(steady.number(&row)).filter(|level| !level.is_nan());
    let expected = simulate(&experiment, &[("runs", json!(256))])?;
    let rate_ratio = expected.window_sampled / long_runs[0].window_sampled;
    let has_settled = distance(in_window(&expected)) <= SETTLED && (rate_ratio - 1.0).abs() <= 0.1;
    Ok(Outcome {
        runs,
        is_recording,
        error: steady.map(distance),
        has_settled,
        reason: row.reason.map_or("", Reason::key),
        has_level,
    })
}

/// The experiment on one recording of its signals.
fn record(dice: &mut Dice, experiment: &Value, system: &[f64], nodes: usize, knows_system: bool) -> Result<Document> {
    let number = |path: &str| experiment.pointer(path).and_then(Value::as_f64).unwrap_or_default();
    let (correlation, noise) = (number("/signals/input/correlation"), number("/signals/noise/variance"));
    let (mut input, mut desired) = (Vec::<f64>::new(), Vec::new());
    for cell in 0..nodes * number("/iterations") as usize {
        input.push(match cell.checked_sub(nodes) {
            Some(last) => correlation * input[last] + (1.0 - correlation * correlation).sqrt() * dice.normal(),
            None => dice.normal(),
        });
        let regressor = input.iter().rev().step_by(nodes);
        desired.push(regressor.zip(system).map(|(u, w)| u * w).sum::<f64>() + noise.sqrt() * dice.normal());
    }
    let signals = json!({
        "taps": system.len(), "system": knows_system.then_some(system), "noise": {"variance": noise},
        "recorded": {"input": "input.npy", "desired": "desired.npy"},
    });
    let mut recording = document(experiment, &[("signals", signals)])?;
    recording.attach_matrix("input.npy", nodes, &input);
    recording.attach_matrix("desired.npy", nodes, &desired);
    Ok(recording)
}
