//! One point of an experiment, checked and with all its data drawn or read.

mod algorithms;
mod network;
mod scope;
mod signals;

use std::sync::{Arc, Mutex};

use indexmap::IndexMap;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use difflab_algorithms::{Quantity, Record, Signals, stream};
use difflab_formula::Definition;
use difflab_readers::Files;
use difflab_results::FigureSpec;
use difflab_results::measure::{Entry, LAST_VALUE, NaiveGuess, Point};
use difflab_results::settings::find_algorithm;
use difflab_topology::Network;

use crate::error::{Context, Fault};
use crate::spec::{DEFAULT_RUNS, Experiment, NetworkSpec, Preprocess, RecordSpec};
use crate::{Mode, limits};
use scope::{LastBand, Scope};

/// What a plan is computed for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Purpose {
    /// The results that the user sees.
    Report,
    /// Only to find out whether its algorithms can be built.
    Check,
    /// Trying candidates. The network and the system are those of the report, and the signals are others.
    Search,
    /// The same by the curves of models, which nothing confirms.
    Guide,
}

/// A guide averages at most so many draws.
const GUIDE_DRAWS: usize = 8;

/// Everything that the results of one draw of a point depend on. It needs no file, so it can travel to another machine.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub mode: Mode,
    pub purpose: Purpose,
    /// The seed of this draw, which is counted from 0.
    pub seed: u64,
    pub draw: usize,
    pub draws: usize,
    pub runs: usize,
    pub iterations: usize,
    /// The first and the last instant of the steady window.
    pub steady: [usize; 2],
    pub network: Arc<Network>,
    /// Only an experiment without algorithms may have none.
    pub signals: Option<Signals>,
    /// How a recorded series was prepared, if the signals are one.
    pub series: Option<Preprocess>,
    /// The experiment's own rules.
    pub rules: IndexMap<String, Definition>,
    pub algorithms: Vec<Entry>,
    pub baseline: Option<usize>,
    pub reach_db: Option<f64>,
    pub record: Record,
    /// Whether the combination weights' means are kept.
    pub keeps_weights: bool,
    /// Every so many instants are kept in the curves.
    pub every: usize,
}

impl Plan {
    /// The seed of all that differs between runs.
    pub fn signal_seed(&self) -> u64 {
        if self.purpose == Purpose::Report { self.seed } else { stream(self.seed, "search", 0).random() }
    }

    /// What measuring needs to know.
    pub fn point(&self) -> Point<'_> {
        Point {
            network: &self.network,
            signals: self.signals.as_ref(),
            algorithms: &self.algorithms,
            baseline: self.baseline,
            runs: self.runs * self.draws,
            draws: self.draws,
            reach_db: self.reach_db,
            iterations: self.iterations,
            steady: self.steady,
            every: self.every,
            record: &self.record,
            keeps_weights: self.keeps_weights,
            naive_guess: self.series.map(|preprocess| match preprocess {
                Preprocess::None | Preprocess::Center => NaiveGuess::NewestInput,
                Preprocess::Difference => NaiveGuess::Zero,
            }),
            exports: self.mode == Mode::SimulateAndExport,
        }
    }
}

/// Makes the plans of a study's points.
pub(crate) struct Planner {
    pub inputs: Files,
    mode: Mode,
    /// Successive points mostly share their network.
    last_network: Mutex<Option<(NetworkSpec, u64, Arc<Network>)>>,
    last_band: LastBand,
}

impl Planner {
    pub fn new(inputs: Files, mode: Mode) -> Self {
        Self { inputs, mode, last_network: Mutex::default(), last_band: Mutex::default() }
    }

    pub fn plan(&self, experiment: &Experiment, purpose: Purpose, draw: usize) -> Result<Plan, Fault> {
        let seed = if draw == 0 { experiment.seed } else { stream(experiment.seed, "draw", draw).random() };
        let specs = experiment.algorithms.clone().unwrap_or_default();
        let draws = limits::count("draws", experiment.draws.unwrap_or(1), limits::DRAWS)?;
        let runs = experiment.runs.map(|runs| limits::count("runs", runs, limits::RUNS)).transpose()?;
        let iterations =
            experiment.iterations.map(|n| limits::count("iterations", n, limits::ITERATIONS)).transpose()?;
        let every = experiment.output.as_ref().map_or(1, |output| output.every);
        let network = self.network(&experiment.network, seed)?;
        let scope = Scope { inputs: &self.inputs, network: &network, seed, last_band: &self.last_band };
        let signals = match &experiment.signals {
            Some(spec) => Some(signals::resolve(spec, scope, iterations, specs.is_empty()).at("signals")?),
            None if specs.is_empty() => None,
            None => return Err(Fault::new("", "missing key `signals`, which the algorithms need")),
        };

        let (runs, iterations) = extent(signals.as_ref(), runs, iterations, specs.is_empty())?;
        limits::count("draws × runs", draws * runs, limits::RUNS)?;
        let steady = match experiment.steady.map(|window| [window.from, window.to.unwrap_or(iterations)]) {
            None => [iterations - iterations.div_ceil(5) + 1, iterations],
            Some([from, to]) if 1 <= from && from <= to && to <= iterations => [from, to],
            Some([from, to]) => {
                return Err(Fault::new(
                    "steady",
                    format!("found {from} to {to}, but the instants are 1 to {iterations}"),
                ));
            }
        };

        let rules = algorithms::rules(experiment.rules.as_ref(), scope)?;
        let mut algorithms = algorithms::resolve(&specs, &rules, scope).at("algorithms")?;
        let mode = match (self.mode, purpose) {
            (_, Purpose::Guide) => Mode::Predict,
            (Mode::SimulateAndExport, Purpose::Check | Purpose::Search) => Mode::Simulate,
            (mode, _) => mode,
        };
        // A search looks at one row of each candidate.
        if purpose != Purpose::Report {
            algorithms.iter_mut().for_each(|entry| entry.models.truncate(usize::from(self.mode == Mode::Predict)));
        }
        let changes = signals.iter().flat_map(Signals::change_times);
        if let Some(late) = changes
            .chain(algorithms.iter().flat_map(|entry| entry.parts.scheduled_changes()))
            .find(|&at| at > iterations)
        {
            self.inputs.note(format!("the change at n = {late} comes after the last instant, {iterations}"));
        }
        let baseline =
            experiment.baseline.as_ref().map(|name| find_algorithm(specs.keys(), name)).transpose().at("baseline")?;
        let has_system = signals.as_ref().is_some_and(|signals| signals.system.is_some());
        let record = experiment.record.as_ref().map(|spec| record(spec, scope, has_system)).transpose().at("record")?;
        let recorded = experiment.signals.as_ref().and_then(|signals| signals.recorded.as_ref());
        let series =
            recorded.filter(|spec| spec.series.is_some()).map(|spec| spec.preprocess.unwrap_or(Preprocess::None));
        if series.is_some() && specs.contains_key(LAST_VALUE) {
            return Err(Fault::new(
                format!("algorithms.{LAST_VALUE}"),
                "the summary of a series uses this name; choose another",
            ));
        }
        let (record, every) = (record.unwrap_or_default(), limits::count("output.every", every, limits::ITERATIONS)?);
        Ok(Plan {
            mode,
            purpose,
            seed,
            draw,
            draws: if purpose == Purpose::Guide { draws.min(GUIDE_DRAWS) } else { draws },
            reach_db: experiment.reach_db,
            runs,
            iterations,
            steady,
            network,
            signals,
            series,
            rules,
            algorithms,
            baseline,
            keeps_weights: record.quantities.contains(&Quantity::Combination)
                || experiment.figure.as_ref().is_some_and(FigureSpec::shows_weights),
            record,
            every,
        })
    }

    fn network(&self, spec: &NetworkSpec, seed: u64) -> Result<Arc<Network>, Fault> {
        let last = || self.last_network.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let is_random = matches!(spec, NetworkSpec::Geometric { .. } | NetworkSpec::ErdosRenyi { .. });
        if let Some((_, _, network)) = last().as_ref().filter(|last| last.0 == *spec && (last.1 == seed || !is_random))
        {
            return Ok(network.clone());
        }
        let network = Arc::new(network::resolve(spec, seed, &self.inputs).at("network")?);
        *last() = Some((spec.clone(), seed, network.clone()));
        Ok(network)
    }
}

/// The runs and the instants, from those that are given. `unused` says that nothing will run.
fn extent(
    signals: Option<&Signals>,
    runs: Option<usize>,
    iterations: Option<usize>,
    unused: bool,
) -> Result<(usize, usize), Fault> {
    let runs = match (runs, signals.is_some_and(|signals| signals.generated().is_none())) {
        (Some(runs @ 2..), true) => {
            return Err(Fault::new("runs", format!("found {runs}, but recorded signals are one run; remove this key")));
        }
        (_, true) => 1,
        (_, false) => runs.unwrap_or(DEFAULT_RUNS),
    };
    match (iterations, signals.and_then(signals::recorded_instants)) {
        (Some(count), Some(rows)) if count > rows => Err(Fault::new(
            "iterations",
            format!("found {count}, but the recording has {rows} instants; remove this key"),
        )),
        (Some(count), _) => Ok((runs, count)),
        (None, Some(rows)) => Ok((runs, limits::count("signals.recorded", rows, limits::ITERATIONS)?)),
        (None, None) if unused => Ok((runs, 1)),
        (None, None) => Err(Fault::new("", "missing key `iterations`, the number of instants to simulate")),
    }
}

fn record(spec: &RecordSpec, scope: Scope, has_system: bool) -> Result<Record, Fault> {
    if spec.quantities.contains(&Quantity::Msd) && !has_system {
        return Err(Fault::new("quantities", "msd is the distance to signals.system, which is not given"));
    }
    let nodes = match &spec.nodes {
        Some(names) => scope.nodes(names).at("nodes")?,
        None => (0..scope.network.graph.nodes()).collect(),
    };
    Ok(Record { quantities: spec.quantities.clone(), nodes })
}
