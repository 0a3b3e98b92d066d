//! `cargo xtask verdicts`: how often difflab's verdicts are wrong, on random settings whose truth is found the long way.

mod bursts;
mod combinations;
mod delay_line;
mod dice;
mod draws;
mod formula;
mod heavy_tails;
mod steady;
mod tuning;

use anyhow::Result;
use clap::ValueEnum;
use rayon::prelude::*;
use serde_json::Value;

use difflab_experiment::{Document, Mode, Program, Results, RunOptions, Study};
use difflab_results::rows::Summary;

use dice::Dice;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Part {
    /// Steady levels against the long run
    Steady,
    /// The models' levels on a delay line against simulation
    DelayLine,
    /// Intervals, and `compare` on honest repeats, with and without bursts
    Bursts,
    /// Infinite means and steady levels under stable and Student noise
    HeavyTails,
    /// The levels of the formula model against many runs
    Formula,
    /// Every combination of parts against no cooperation
    Combinations,
    /// Tuned values against many runs, and against a grid
    Tuning,
    /// Intervals over draws against many more draws
    Draws,
}

pub fn run(parts: &[Part], seed: u64) -> Result<()> {
    for part in if parts.is_empty() { Part::value_variants() } else { parts } {
        match part {
            Part::Steady => steady::measure(seed)?,
            Part::DelayLine => delay_line::measure(seed)?,
            Part::Bursts => bursts::measure(seed)?,
            Part::HeavyTails => heavy_tails::measure(seed)?,
            Part::Formula => formula::measure(seed)?,
            Part::Combinations => combinations::measure(seed)?,
            Part::Tuning => tuning::measure(seed)?,
            Part::Draws => draws::measure(seed)?,
        }
    }
    Ok(())
}

/// Runs `trial` side by side, each time with dice of its own.
fn trials<T: Send>(seed: u64, count: usize, trial: impl Fn(&mut Dice) -> Result<T> + Sync) -> Result<Vec<T>> {
    (0..count).into_par_iter().map(|index| trial(&mut Dice::new(seed, index))).collect()
}

/// An experiment with some values set by dotted key. Its curves are not kept.
fn document(experiment: &Value, settings: &[(&str, Value)]) -> Result<Document> {
    let mut document = Document::from_tree("verdicts", experiment.clone(), "".as_ref())?;
    document.set("output.every=1e7")?;
    settings.iter().try_for_each(|(key, value)| document.set_value(key, value.clone()))?;
    Ok(document)
}

fn compute(document: Document, mode: Mode) -> Result<Results> {
    Ok(Study::new(document, Program::default(), mode)?.run(RunOptions::default())?)
}

/// The summary's first row.
fn simulate(experiment: &Value, settings: &[(&str, Value)]) -> Result<Summary> {
    Ok(compute(document(experiment, settings)?, Mode::Simulate)?.summary()[0].clone())
}

/// "2 of 50 (4.0%)", for those of `cases` that are true.
fn share(cases: impl Iterator<Item = bool>) -> String {
    let (count, all) = cases.fold((0, 0), |(count, all), case| (count + usize::from(case), all + 1));
    format!("{count} of {all} ({:.1}%)", 100.0 * count as f64 / all.max(1) as f64)
}
