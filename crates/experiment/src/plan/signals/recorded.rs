//! The `signals.recorded` key.

use std::sync::Arc;

use difflab_algorithms::{Bounds, Recorded, Samples, Signals, Source};
use difflab_readers::Series;

use super::systems::{Systems, WrittenSystems};
use super::{POWER, Scope};
use crate::error::{Context, Fault};
use crate::spec::{FileSpec, NoiseSpec, Preprocess, RecordedSpec, SignalsSpec};

/// A recorded input.
pub struct Recording {
    pub samples: Samples,
    /// Whether it holds whole regressors, and not what shifts into a delay line.
    pub is_whole: bool,
}

struct Reader<'a> {
    scope: Scope<'a>,
    taps: usize,
    iterations: Option<usize>,
    preprocess: Preprocess,
}

const KEYS: &str = "give either `input` and perhaps `desired`, or `series`";

/// Where the desired values are recorded too.
pub fn signals(
    signals: &SignalsSpec,
    spec: &RecordedSpec,
    scope: Scope,
    (taps, iterations): (usize, Option<usize>),
    systems: WrittenSystems,
) -> Result<Signals, Fault> {
    let noise = |has: fn(&NoiseSpec) -> bool| signals.noise.as_ref().is_some_and(has);
    let generated_only = [
        ("input", signals.input.is_some()),
        ("change", signals.change.is_some()),
        ("random_walk", signals.random_walk.is_some()),
        ("system", signals.system.is_some() && !systems.is_supplied()),
        ("noise.snr_db", noise(|noise| noise.snr_db.is_some() || noise.reference.is_some())),
        ("noise.impulses", noise(|noise| noise.impulses.is_some())),
        ("noise.distribution", noise(|noise| noise.distribution.is_some())),
        ("noise.stable", noise(|noise| noise.stable.is_some())),
    ];
    if let Some((key, _)) = generated_only.into_iter().find(|(_, present)| *present) {
        return Err(Fault::new(key, "this describes generated signals, and these are recorded; remove it"));
    }
    let variance = signals.noise.as_ref().and_then(|noise| noise.variance.as_ref());
    let noise_variance = variance.map(|variance| scope.scheduled("noise.variance", variance, POWER)).transpose()?;

    let (nodes, preprocess) = (scope.network.graph.nodes(), spec.preprocess.unwrap_or(Preprocess::None));
    let reader = Reader { scope, taps, iterations, preprocess };
    let (input, desired) = match (&spec.input, &spec.desired, &spec.series) {
        (None, None, Some(file)) if spec.whole_regressors.is_none() => {
            let series = reader.prepared(reader.read(file).at("recorded.series")?, file);
            // The first instant has no change. It is not predicted, and is part of the delay line's zero start.
            (series.delayed(nodes, if preprocess == Preprocess::Difference { 2 * nodes } else { nodes }), series)
        }
        (Some(input_file), Some(desired_file), None) => {
            let mut input = reader.read_input(input_file, spec.whole_regressors).at("recorded.input")?;
            let mut desired = reader.read(desired_file).at("recorded.desired")?;
            input.pair_with(&mut desired, &|note| scope.inputs.note(note)).at("recorded")?;
            (reader.prepared(input, input_file), reader.prepared(desired, desired_file))
        }
        _ => return Err(Fault::new("recorded", KEYS)),
    };
    let recorded = Recorded { nodes, input, desired, noise_variance };
    if let Some(length) = systems.length().filter(|&length| length > taps && recorded.hop() > 1) {
        return Err(Fault::new("system", format!("found {length} values, but each regressor has {taps}")));
    }
    let systems = signals.system.as_ref().map(|_| systems.resolve(taps, scope)).transpose()?;
    let (system, clusters) = systems.map(|Systems { first, clusters, .. }| (first, clusters)).unzip();
    check_usable(Signals { taps, system, clusters: clusters.unwrap_or_default(), source: Source::Recorded(recorded) })
}

/// Where only the input is recorded.
pub fn input(
    spec: &RecordedSpec,
    scope: Scope,
    (taps, iterations): (usize, Option<usize>),
) -> Result<Recording, Fault> {
    let file = spec.input.as_ref().ok_or_else(|| Fault::new("recorded", KEYS))?;
    let reader = Reader { scope, taps, iterations, preprocess: spec.preprocess.unwrap_or(Preprocess::None) };
    let series = reader
        .read_input(file, spec.whole_regressors)
        .or_else(|fault| reader.read_common(file).filter(|_| spec.whole_regressors != Some(true)).ok_or(fault));
    let series = series.at("recorded.input")?;
    Ok(Recording { is_whole: series.nodes > scope.network.graph.nodes(), samples: reader.prepared(series, file) })
}

pub fn check_usable(signals: Signals) -> Result<Signals, Fault> {
    let (usable, length) = (signals.usable(), signals.regressor_length());
    if usable.is_empty() || usable.contains(&true) {
        return Ok(signals);
    }
    Err(Fault::new(
        "recorded",
        format!("no node ever has a desired value with {length} inputs in a row; use fewer taps"),
    ))
}

impl Reader<'_> {
    fn read(&self, file: &FileSpec) -> Result<Series, Fault> {
        self.checked(file.open(self.scope.inputs).series(Some(self.scope.network)).at("")?)
    }

    /// A column for each node, or a whole regressor for each. The first is tried first, unless `is_whole` says which.
    fn read_input(&self, file: &FileSpec, is_whole: Option<bool>) -> Result<Series, Fault> {
        let width = self.scope.network.graph.nodes() * self.taps;
        match is_whole {
            Some(false) => self.read(file),
            Some(true) => self.read_whole(file),
            None if self.taps == 1 => self.read(file),
            None => match self.read(file) {
                Ok(series) if series.numbered_columns == Some(width) => Err(Fault::new(
                    "",
                    format!(
                        "its {width} numbered columns could be whole regressors, or nodes of which only some are in the \
                     network; add `whole_regressors: true` or `false` beside `input`"
                    ),
                )),
                Ok(series) => Ok(series),
                Err(fault) => self.read_whole(file).ok().filter(|series| series.rate.is_none()).ok_or(fault),
            },
        }
    }

    fn read_whole(&self, file: &FileSpec) -> Result<Series, Fault> {
        let (nodes, taps, opened) = (self.scope.network.graph.nodes(), self.taps, file.open(self.scope.inputs));
        let series = opened.series(None).at("")?;
        if series.nodes != nodes * taps {
            let message =
                format!("found {} columns of values, but whole regressors take {nodes} × {taps}", series.nodes);
            return Err(Fault::new("", message));
        }
        let order = if nodes == 1 { "" } else { " of each node, in node order" };
        opened.note(format!("its {} columns are taken for the whole regressor{order}", series.nodes));
        self.checked(series)
    }

    /// A single column, which every node then has.
    fn read_common(&self, file: &FileSpec) -> Option<Series> {
        let opened = file.open(self.scope.inputs);
        let series = opened.series(None).ok().filter(|series| series.nodes == 1)?;
        let repeated = self.checked(series).ok()?.repeated(self.scope.network.graph.nodes()).ok()?;
        opened.note("its one column is the input of every node".into());
        Some(repeated)
    }

    fn checked(&self, mut series: Series) -> Result<Series, Fault> {
        let mut present = series.values.iter().filter(|value| !value.is_nan());
        present.try_for_each(|&value| Bounds::AMPLITUDE.check("", value).map(drop))?;
        series.fill_to(self.iterations.unwrap_or(0));
        Ok(series)
    }

    fn prepared(&self, series: Series, file: &FileSpec) -> Samples {
        if series.empty_at_end > 0 && self.iterations.is_none() {
            let rows = series.instants() + series.empty_at_end;
            let note = format!("its empty rows at the end were left out; `iterations: {rows}` would run them too");
            file.open(self.scope.inputs).note(note);
        }
        prepare(series, self.iterations, self.preprocess)
    }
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
