//! The formula model against simulation, rule by rule and noise by noise.

use std::time::Instant;

use anyhow::Result;
use serde_json::{Map, Value, json};

use difflab_experiment::Mode;

use super::{compute, networks, worst};

/// Rules that had no part in making the model: one with kinks, one normalised, and one whose jump follows a state.
pub fn unseen_rules() -> Value {
    json!({
        "hampel": {
            "parameters": {"mu": "required", "a": 0.3},
            "adapt": "w = w + mu * sign(e) * min(abs(e), clip((8 * a - abs(e)) / 5, 0, a)) * u",
        },
        "normalised_sign": {"parameters": {"mu": "required"}, "adapt": "w = w + mu * sign(e) * u / norm(u)"},
        "m_estimate": {
            "parameters": {"mu": "required"},
            "state": {"power": 1},
            "adapt": "w = w + where(e^2 < 6.6 * power, mu * e, 0) * u\npower = 0.95 * power + 0.05 * min(e^2, 9 * power)",
        },
    })
}

fn rules(taps: usize) -> Value {
    let (mu, root) = (0.3 / taps as f64, (taps as f64).sqrt());
    json!({
        "lms": {"mu": mu},
        "nlms": {"mu": 0.3},
        "leaky": {"mu": mu, "leak": 0.05},
        "bias_compensated": {"mu": mu},
        "sign_error": {"mu": mu / 6.0},
        "correntropy": {"mu": mu, "width": 1},
        "lmp": {"mu": mu / 2.0, "p": 1.4},
        "lmf": {"mu": mu / 30.0},
        "huber": {"mu": mu, "threshold": 0.2},
        "variable_step": {"min": mu / 5.0, "max": 2.0 * mu, "memory": 0.97, "gain": mu / 2.0},
        "set_membership": {"bound": 0.15},
        "hampel": {"mu": mu},
        "normalised_sign": {"mu": 0.05 / root},
        "m_estimate": {"mu": mu},
    })
}

/// Each column's name, with its settings.
fn conditions() -> [(&'static str, Value); 7] {
    let shape = |distribution: Value| json!({"signals.noise.distribution": distribution});
    [
        ("Gaussian", json!({})),
        ("CTA, p = 0.5, moving", json!({"signals.random_walk.variance": 1e-7, "signals.input.noise": 0.003})),
        ("Uniform", shape(json!("uniform"))),
        ("Laplace", shape(json!("laplace"))),
        ("Student", shape(json!({"student": {"degrees": 5}}))),
        ("Impulses", json!({"signals.noise.impulses": {"probability": 0.02, "variance": 2}})),
        ("Stable", json!({"signals.noise": {"stable": {"alpha": 1.5, "scale": 0.05}}})),
    ]
}

fn experiment(seed: u64, network: &Value, taps: usize, is_moving: bool) -> Value {
    let algorithm = |(name, parameters): (&String, &Value)| {
        let (strategy, p) = if is_moving { ("cta", 0.5) } else { ("atc", 1.0) };
        let parts = json!({"adapt": {name: parameters}, "strategy": strategy, "sampling": {"random": {"p": p}}, "models": ["formula"]});
        (name.clone(), parts)
    };
    let algorithms: Map<_, _> = rules(taps).as_object().into_iter().flatten().map(algorithm).collect();
    let change = is_moving.then(|| json!({"at": 10 * taps + 1, "system": "random"}));
    json!({
        "seed": seed, "runs": 12_800 / taps, "iterations": 160 * taps, "steady": {"from": 120 * taps}, "network": network,
        "signals": {
            "taps": taps, "input": {"regressor": "independent"}, "noise": {"variance": {"uniform": [0.001, 0.01]}}, "change": change,
        },
        "rules": unseen_rules(), "algorithms": algorithms,
    })
}

pub fn measure(seed: u64) -> Result<()> {
    let names: Vec<String> = rules(1).as_object().into_iter().flatten().map(|(name, _)| format!("`{name}`")).collect();
    let mut lines = names.clone();
    for (column, (_, settings)) in conditions().iter().enumerate() {
        // For each rule, the gaps of the settings in which `predict` gives a number, and how many those are.
        let mut gaps = vec![Vec::new(); names.len()];
        for (network, taps) in networks(12).iter().flat_map(|network| [4, 16, 64].map(|taps| (network, taps))) {
            let [predicted, simulated] = [Mode::Predict, Mode::Simulate]
                .map(|mode| compute(experiment(seed, network, taps, column == 1), settings, mode));
            let (predicted, simulated) = (predicted?, simulated?);
            let beside = simulated.summary().iter().filter(|row| row.source.key() == "formula");
            for ((gaps, alone), beside) in gaps.iter_mut().zip(predicted.summary()).zip(beside) {
                let or_infinite = |gap: f64| if gap.is_nan() { f64::INFINITY } else { gap };
                gaps.extend(
                    alone
                        .window_nmsd_db
                        .is_finite()
                        .then_some([beside.gap_steady_db, beside.gap_worst_db].map(or_infinite)),
                );
            }
        }
        for (line, gaps) in lines.iter_mut().zip(gaps) {
            let [steady, stretch] = [0, 1].map(|kind| worst(gaps.iter().map(|gaps| gaps[kind])));
            let mark = if steady > 0.25 || stretch > 0.75 { "**" } else { "" };
            *line += &match gaps.len() {
                0 => " | none".into(),
                9 => format!(" | {mark}{steady:.2}, {stretch:.2}{mark}"),
                count => format!(" | {mark}{steady:.2}, {stretch:.2}{mark} ({count})"),
            };
        }
    }
    println!(
        "\nThe worst gap in dB, in the window and over ten instants, of 9 settings or of (so many), seed {seed}.\n"
    );
    println!(
        "| Rule | {} |\n|---|{}",
        conditions().map(|(name, _)| name).join(" | "),
        "---|".repeat(conditions().len())
    );
    lines.iter().for_each(|line| println!("| {line} |"));
    time(seed)
}

fn time(seed: u64) -> Result<()> {
    let mut times = Vec::new();
    for (name, parameters) in rules(10).as_object().into_iter().flatten() {
        let experiment = experiment(seed, &json!({"geometric": {"nodes": 20, "radius": 0.6}}), 10, false);
        let algorithms = json!({"only": {"adapt": {name: parameters}, "models": ["formula"]}});
        let (settings, start) = (json!({"iterations": 3000, "algorithms": algorithms}), Instant::now());
        compute(experiment, &settings, Mode::Predict)?;
        times.push(format!("{name} {:.3}", start.elapsed().as_secs_f64()));
    }
    println!("\nSeconds for a prediction at the size of Fig. 2: {}", times.join(", "));
    Ok(())
}
