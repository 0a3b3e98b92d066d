//! Whether every accepted combination of parts learns: each ends beside the same rules without cooperation.
//!
//! The system flips its sign halfway, so a combination must also find its way back.

use anyhow::Result;
use rayon::prelude::*;
use serde_json::{Value, json};

use difflab_experiment::Error;

use super::simulate;

/// How far above no cooperation a combination is listed, in dB.
const CLEARLY_WORSE: f64 = 2.0;

/// Every way to cooperate, of which the experiment refuses some.
fn arrangements() -> Vec<Value> {
    let combines =
        ["uniform", "metropolis", "hastings", "relative_degree", "relative_variance", "none"].map(Value::from);
    let combines = combines.into_iter().chain([json!({"adaptive": {"nu": 0.2}}), Value::Null]);
    let mut all: Vec<Value> = combines.map(|combine| json!({"combine": combine})).collect();
    for (key, values) in [
        ("strategy", json!(["atc", "cta", "consensus", "centralized"])),
        ("share", json!([null, "metropolis"])),
        ("censor", json!([false, true])),
        ("link_failure", json!([0, 0.3])),
    ] {
        let with = |parts: &Value, value: &Value| {
            let mut parts = parts.clone();
            parts[key] = value.clone();
            parts
        };
        let values = values.as_array().cloned().unwrap_or_default();
        all = all.iter().flat_map(|parts| values.iter().map(|value| with(parts, value))).collect();
    }
    all.retain(|parts| parts["combine"].is_null() == (parts["strategy"] == "centralized"));
    all
}

pub fn measure(seed: u64) -> Result<()> {
    let adapts = json!([
        {"lms": {"mu": 0.05}}, {"nlms": {"mu": 0.3}}, {"leaky": {"mu": 0.05, "leak": 0.001}},
        {"zero_attracting": {"mu": 0.05, "rho": 1e-4}}, {"set_membership": {"bound": 0.15}},
        {"variable_step": {"min": 0.02, "max": 0.05, "memory": 0.97, "gain": 0.01}}, {"sign_error": {"mu": 0.02}},
        {"correntropy": {"mu": 0.05, "width": 2}}, {"rls": {"forgetting": 0.95}},
    ]);
    let samplings = json!([
        "always", {"random": {"p": 0.2}}, {"round_robin": {"period": 5}}, {"as": {"beta": 0.05, "delta_n": 200}},
        {"dtras": {"gamma": 8, "delta_n": 200}}, {"dtras": {"gamma": 8, "delta_n": 200, "noise": "estimated"}},
    ]);
    let experiment = json!({
        "seed": seed, "runs": 8, "iterations": 6000, "network": {"geometric": {"nodes": 10, "radius": 0.8}},
        "signals": {"taps": 6, "noise": {"variance": {"uniform": [0.001, 0.01]}}, "change": {"at": 2500, "system": "negated"}},
    });
    let level = |adapt: &Value, sampling: &Value, mut parts: Value| {
        (parts["adapt"], parts["sampling"]) = (adapt.clone(), sampling.clone());
        match simulate(&experiment, &[("algorithms", json!({"a": parts}))]) {
            Ok(row) => Ok(Some(row.window_nmsd_db.min(f64::INFINITY))),
            Err(error) if error.downcast_ref().is_some_and(Error::is_bad_input) => Ok(None),
            Err(error) => Err(error),
        }
    };

    println!("\nCombinations that end over {CLEARLY_WORSE} dB above no cooperation:");
    let (mut accepted, mut listed) = (0, 0);
    for adapt in adapts.as_array().into_iter().flatten() {
        for sampling in samplings.as_array().into_iter().flatten() {
            let alone = level(adapt, sampling, json!({"combine": "none"}))?.unwrap_or(f64::NAN);
            let trial = |parts: Value| Ok(level(adapt, sampling, parts.clone())?.map(|level| (level, parts)));
            let levels: Vec<_> = arrangements().into_par_iter().map(trial).collect::<Result<_>>()?;
            accepted += levels.iter().flatten().count();
            for (level, parts) in levels.iter().flatten().filter(|(level, _)| *level > alone + CLEARLY_WORSE) {
                println!("  {level:.1} dB against {alone:.1}: {adapt} {sampling} {parts}");
                listed += 1;
            }
        }
    }
    println!("That is {listed} of {accepted}.");
    Ok(())
}
