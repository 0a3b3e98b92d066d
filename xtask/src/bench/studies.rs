//! Draws and sweeps against the same work as one experiment.

use std::time::Instant;

use anyhow::Result;
use serde_json::{Map, Value, json};

use difflab_experiment::{Document, Mode, Program, RunOptions, Study};

use super::REPEATS;

pub fn against_one_experiment() -> Result<()> {
    println!("\n| Fig. 2's setting | Times the time |\n|---|---|");
    let no_models = ["full", "sparse", "dtras"].map(|name| (format!("algorithms.{name}.models"), json!([])));
    let draws = [("draws".into(), json!(100)), ("runs".into(), json!(8))];
    let sides = [[&no_models[..], &draws].concat(), [&no_models[..], &[("runs".into(), json!(800))]].concat()];
    println!("| 100 draws of 8 runs, against 800 runs | {:.2} |", ratio(&sides)?);

    let step_sizes: Vec<f64> = (1..=20).map(|step| 0.005 * f64::from(step)).collect();
    let lms = |mu: f64| json!({"adapt": {"lms": {"mu": mu}}});
    let each: Map<_, _> = step_sizes.iter().map(|&mu| (format!("at {mu}"), lms(mu))).collect();
    let only = |algorithms: Value| vec![("baseline".into(), Value::Null), ("algorithms".into(), algorithms)];
    let sweep = ("sweep".into(), json!([{"algorithms.a.adapt.lms.mu": step_sizes}]));
    let sides = [[only(json!({"a": lms(0.1)})), vec![sweep]].concat(), only(each.into())];
    println!("| A sweep over 20 step sizes, against 20 algorithms | {:.2} |", ratio(&sides)?);
    Ok(())
}

/// The time of Fig. 2 with the first settings over that with the second, from the file to the tables.
fn ratio(sides: &[Vec<(String, Value)>; 2]) -> Result<f64> {
    let mut least = [f64::INFINITY; 2];
    for side in (0..2).cycle().take(2 * REPEATS) {
        let began = Instant::now();
        let mut document = Document::open("experiments/fig2.yaml".as_ref())?;
        sides[side].iter().try_for_each(|(key, value)| document.set_value(key, value.clone()))?;
        Study::new(document, Program::default(), Mode::Simulate)?.run(RunOptions::default())?;
        least[side] = least[side].min(began.elapsed().as_secs_f64());
    }
    Ok(least[0] / least[1])
}
