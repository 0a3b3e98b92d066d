//! The `signals.recorded` key.

use std::sync::Arc;

use difflab_algorithms::{Recorded, Samples, Signals, Source};
use difflab_readers::Series;

use super::Scope;
use super::signals::{AMPLITUDE, POWER};
use crate::error::{Context, Fault};
use crate::limits;
use crate::spec::{FileSpec, Preprocess, RecordedSpec, SignalsSpec};

pub fn resolve(
    signals: &SignalsSpec,
    spec: &RecordedSpec,
    scope: Scope,
    (taps, iterations): (usize, Option<usize>),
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
        let mut series = file.open(scope.inputs).series(Some(scope.network)).at(key)?;
        let mut present = series.values.iter().filter(|value| !value.is_nan());
        present.try_for_each(|&value| AMPLITUDE.check(key, value).map(drop))?;
        series.fill_to(iterations.unwrap_or(0));
        Ok::<Series, Fault>(series)
    };
    let preprocess = spec.preprocess.unwrap_or(Preprocess::None);
    let prepared = |series: Series, file: &FileSpec| {
        if series.empty_at_end > 0 && iterations.is_none() {
            let rows = series.instants() + series.empty_at_end;
            let note = format!("its empty rows at the end were left out; `iterations: {rows}` would run them too");
            file.open(scope.inputs).note(note);
        }
        prepare(series, iterations, preprocess)
    };
    let (input, desired) = match (&spec.input, &spec.desired, &spec.series) {
        (None, None, Some(file)) => {
            let series = prepared(read(file, "recorded.series")?, file);
            // The first instant has no change. It is not predicted, and is part of the delay line's zero start.
            (series.delayed(nodes, if preprocess == Preprocess::Difference { 2 * nodes } else { nodes }), series)
        }
        (Some(input_file), Some(desired_file), None) => {
            let (mut input, mut desired) =
                (read(input_file, "recorded.input")?, read(desired_file, "recorded.desired")?);
            input.pair_with(&mut desired, &|note| scope.inputs.note(note)).at("recorded")?;
            (prepared(input, input_file), prepared(desired, desired_file))
        }
        _ => return Err(Fault::new("recorded", "give either `input` and `desired`, or `series`")),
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

/// The rows that are run, after `preprocess`. No later row has any effect on them.
fn prepare(series: Series, iterations: Option<usize>, preprocess: Preprocess) -> Samples {
    let nodes = series.nodes;
    let run = &series.values[..nodes * series.instants().min(iterations.unwrap_or(usize::MAX))];
    let values = match preprocess {
        Preprocess::None => series.values.clone(),
        Preprocess::Center => {
            let means = means(run, nodes);
            Arc::new(run.iter().zip(means.iter().cycle()).map(|(value, mean)| value - mean).collect())
        }
        Preprocess::Difference => {
            let changes = run[nodes..].iter().zip(run).map(|(value, last)| value - last);
            Arc::new(std::iter::repeat_n(f64::NAN, nodes).chain(changes).collect())
        }
    };
    Samples::new(values, run.len())
}

/// Of the values that each node has.
fn means(values: &[f64], nodes: usize) -> Vec<f64> {
    let mut sums = vec![(0.0, 0.0); nodes];
    for row in values.chunks(nodes) {
        for ((sum, count), value) in sums.iter_mut().zip(row).filter(|(_, value)| !value.is_nan()) {
            (*sum, *count) = (*sum + value, *count + 1.0);
        }
    }
    sums.into_iter().map(|(sum, count)| sum / count).collect()
}

/// The runs and the instants that recorded signals imply.
pub fn extent(recorded: &Recorded, runs: Option<usize>, iterations: Option<usize>) -> Result<(usize, usize), Fault> {
    let rows = recorded.instants();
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
