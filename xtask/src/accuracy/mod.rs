//! `cargo xtask accuracy`: the tables of model errors in `docs/theory.md`.

mod dtras;
mod exact;
mod formula;

use anyhow::Result;
use clap::ValueEnum;
use serde_json::{Value, json};

use difflab_experiment::{Document, Mode, Program, Results, Study};

pub use formula::unseen_rules;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Part {
    /// The model that is derived from a rule's formula
    Formula,
    /// The exact model's extensions, node by node
    Exact,
    /// The step and the drift model
    Dtras,
    /// The drift model with other rules and under impulses
    Impulses,
}

pub fn run(parts: &[Part], seed: u64) -> Result<()> {
    for part in if parts.is_empty() { Part::value_variants() } else { parts } {
        match part {
            Part::Formula => formula::measure(seed)?,
            Part::Exact => exact::measure(seed)?,
            Part::Dtras => dtras::measure(seed)?,
            Part::Impulses => dtras::under_impulses(seed)?,
        }
    }
    Ok(())
}

fn networks(nodes: usize) -> [Value; 3] {
    let radius = 2.6 / (nodes as f64).sqrt();
    [
        json!({"geometric": {"nodes": nodes, "radius": radius}}),
        json!({"ring": {"nodes": nodes}}),
        json!({"star": {"nodes": nodes}}),
    ]
}

/// Computes an experiment, with some values set by dotted key.
fn compute(experiment: Value, settings: &Value, mode: Mode) -> Result<Results> {
    let mut document = Document::from_tree("accuracy", experiment, "".as_ref())?;
    document.set("output.every=1e7")?;
    settings.as_object().into_iter().flatten().try_for_each(|(key, value)| document.set_value(key, value.clone()))?;
    crate::reproduce::compute(&Study::new(document, Program::default(), mode)?, None)
}

/// The largest size among numbers, or 0.
fn worst(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(0.0, |worst, value| value.abs().max(worst))
}
