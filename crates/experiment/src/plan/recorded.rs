//! The `signals.recorded` key.

use difflab_algorithms::{Recorded, Signals, Source};
use difflab_readers::{Series, match_names};

use super::Scope;
use super::signals::{AMPLITUDE, POWER};
use crate::error::{Context, Fault};
use crate::limits;
use crate::spec::{FileSpec, Preprocess, RecordedSpec, SignalsSpec};

pub fn resolve(
    signals: &SignalsSpec,
    spec: &RecordedSpec,
    scope: Scope,
    taps: usize,
    system: Option<Vec<f64>>,
) -> Result<Signals, Fault> {
    let noise = signals.noise.as_ref();
    let generated_only = [
        ("input", signals.input.is_some()),
        ("change", signals.change.is_some()),
        ("random_walk", signals.random_walk.is_some()),
        ("system", signals.system.is_some() && system.is_none()),
        ("noise.snr_db", noise.is_some_and(|noise| noise.snr_db.is_some() || noise.reference.is_some())),
        ("noise.impulses", noise.is_some_and(|noise| noise.impulses.is_some())),
    ];
    if let Some((key, _)) = generated_only.into_iter().find(|(_, present)| *present) {
        return Err(Fault::new(key, "this describes generated signals, and these are recorded; remove it"));
    }
    let variance = noise.and_then(|noise| noise.variance.as_ref());
    let noise_variance = variance.map(|variance| scope.per_node("noise.variance", variance, POWER)).transpose()?;

    let nodes = scope.network.graph.nodes();
    let read = |file: &FileSpec, key: &str| {
        let series = file.open(scope.inputs).series(&scope.network.labels).at(key)?;
        series.values.iter().flatten().try_for_each(|&value| AMPLITUDE.check(key, value).map(drop))?;
        Ok::<Series, Fault>(series)
    };
    let (input, desired) = match spec {
        RecordedSpec { input: None, desired: None, series: Some(file), preprocess } => {
            predict_from_past(read(file, "recorded.series")?.values, nodes, preprocess.unwrap_or(Preprocess::None))
        }
        RecordedSpec { input: Some(input), desired: Some(desired), series: None, preprocess: None } => {
            let (input, desired) = (read(input, "recorded.input")?, read(desired, "recorded.desired")?);
            paired(input, desired, nodes).at("recorded")?
        }
        _ => {
            return Err(Fault::new(
                "recorded",
                "give either `input` and `desired`, or `series` and perhaps `preprocess`",
            ));
        }
    };
    let recorded = Recorded { nodes, input, desired, noise_variance };
    if !recorded.usable(taps).contains(&true) {
        return Err(Fault::new(
            "recorded",
            format!("no node ever has a desired value with {taps} inputs in a row; use fewer taps"),
        ));
    }
    Ok(Signals { taps, system, source: Source::Recorded(recorded) })
}

type Values = Vec<Option<f64>>;

fn paired(input: Series, desired: Series, nodes: usize) -> Result<(Values, Values), String> {
    let [inputs, desireds] = [&input, &desired].map(|series| series.values.len() / nodes);
    if inputs != desireds {
        return Err(format!("`input` has {inputs} rows of data and `desired` has {desireds}; they must have as many"));
    }
    let mut values = desired.values;
    // Headings that name no node may still name the same things in two orders.
    if let (Some(first), Some(second)) = (&input.unmatched, &desired.unmatched)
        && first != second
        && let Some(places) = match_names(second, first).ok().flatten()
    {
        values = values.chunks(nodes).flat_map(|row| places.iter().map(|&place| row[place])).collect();
    }
    Ok((input.values, values))
}

/// The input and the desired values that predict a series one step ahead.
fn predict_from_past(mut series: Values, nodes: usize, preprocess: Preprocess) -> (Values, Values) {
    let mut padding = nodes;
    match preprocess {
        Preprocess::None => {}
        Preprocess::Center => {
            for node in 0..nodes {
                let present = || series[node..].iter().step_by(nodes).flatten();
                let mean = present().sum::<f64>() / present().count() as f64;
                series[node..].iter_mut().step_by(nodes).flatten().for_each(|value| *value -= mean);
            }
        }
        Preprocess::Difference => {
            let change = |cell: usize| Some(series[cell]? - series[cell.checked_sub(nodes)?]?);
            series = (0..series.len()).map(change).collect();
            // The first instant has no change. It is not predicted, and is part of the delay line's zero start.
            padding = 2 * nodes;
        }
    }
    let input = (0..series.len()).map(|cell| if cell < padding { Some(0.0) } else { series[cell - nodes] }).collect();
    (input, series)
}

/// The runs and the instants that recorded signals imply.
pub fn extent(recorded: &Recorded, runs: Option<usize>, iterations: Option<usize>) -> Result<(usize, usize), Fault> {
    let rows = recorded.desired.len() / recorded.nodes;
    if let Some(runs @ 2..) = runs {
        return Err(Fault::new("runs", format!("found {runs}, but recorded signals are one run; remove this key")));
    }
    match iterations {
        Some(count) if count > rows => Err(Fault::new(
            "iterations",
            format!("found {count}, but the recording has {rows} instants; remove this key"),
        )),
        _ => Ok((1, limits::count("signals.recorded", iterations.unwrap_or(rows), limits::ITERATIONS)?)),
    }
}
