//! One point of an experiment, checked and with all its data drawn or read.

mod algorithms;
mod network;
mod recorded;
mod signals;

use std::sync::{Arc, Mutex};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use difflab_algorithms::{Bounds, PerNode, Quantity, Record, Signals, Source};
use difflab_formula::Definition;
use difflab_readers::{Files, node_name};
use difflab_results::measure::{Entry, LAST_VALUE, NaiveGuess, Point};
use difflab_results::settings::{find_algorithm, show};
use difflab_topology::Network;

use crate::error::{Context, Fault};
use crate::spec::{DEFAULT_RUNS, Experiment, FileSpec, NetworkSpec, Preprocess, RecordSpec};
use crate::{Mode, limits};

/// Everything that the results of a point depend on. It needs no file, so it can travel to another machine.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub mode: Mode,
    pub seed: u64,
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
    pub record: Record,
    /// Every so many instants are kept in the curves.
    pub every: usize,
}

impl Plan {
    /// What measuring needs to know.
    pub fn point(&self) -> Point<'_> {
        Point {
            network: &self.network,
            signals: self.signals.as_ref(),
            algorithms: &self.algorithms,
            baseline: self.baseline,
            runs: self.runs,
            iterations: self.iterations,
            steady: self.steady,
            every: self.every,
            record: &self.record,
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
}

/// What resolving a per-node value needs.
#[derive(Clone, Copy)]
struct Scope<'a> {
    inputs: &'a Files,
    network: &'a Network,
    seed: u64,
}

impl Scope<'_> {
    /// Replaces every `{file, variable}` in a tree with that file's value for each node.
    fn load_files(&self, tree: &mut Value) -> Result<(), Fault> {
        match tree {
            Value::Object(map) if map.contains_key("file") => {
                *tree = FileSpec::read(tree)?.open(self.inputs).vector(Some(self.network)).at("")?.into();
                Ok(())
            }
            Value::Object(map) => map.iter_mut().try_for_each(|(key, value)| self.load_files(value).at(key)),
            Value::Array(items) => items
                .iter_mut()
                .enumerate()
                .try_for_each(|(index, item)| self.load_files(item).at(&format!("[{index}]"))),
            _ => Ok(()),
        }
    }

    fn per_node(&self, key: &str, value: &PerNode, bounds: Bounds) -> Result<Vec<f64>, Fault> {
        let mut tree = serde_json::to_value(value).expect("it is a tree");
        self.load_files(&mut tree).at(key)?;
        Fault::read::<PerNode>(&tree)?.constant(key, bounds, self.network.graph.nodes(), self.seed)
    }
}

impl Planner {
    pub fn new(inputs: Files, mode: Mode) -> Self {
        Self { inputs, mode, last_network: Mutex::default() }
    }

    pub fn plan(&self, experiment: &Experiment) -> Result<Plan, Fault> {
        let (seed, specs) = (experiment.seed, experiment.algorithms.clone().unwrap_or_default());
        let runs = experiment.runs.map(|runs| limits::count("runs", runs, limits::RUNS)).transpose()?;
        let iterations =
            experiment.iterations.map(|n| limits::count("iterations", n, limits::ITERATIONS)).transpose()?;
        let every = experiment.output.as_ref().map_or(1, |output| output.every);
        let network = self.network(experiment)?;
        let scope = Scope { inputs: &self.inputs, network: &network, seed };
        let signals = match &experiment.signals {
            Some(spec) => Some(signals::resolve(spec, scope, iterations, specs.is_empty()).at("signals")?),
            None if specs.is_empty() => None,
            None => return Err(Fault::new("", "missing key `signals`, which the algorithms need")),
        };

        let (runs, iterations) = match signals.as_ref().map(|signals| &signals.source) {
            Some(Source::Recorded(recorded)) => recorded::extent(recorded, runs, iterations)?,
            _ => {
                let missing = || Fault::new("", "missing key `iterations`, the number of instants to simulate");
                (runs.unwrap_or(DEFAULT_RUNS), iterations.or(specs.is_empty().then_some(1)).ok_or_else(missing)?)
            }
        };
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
        let algorithms = algorithms::resolve(&specs, &rules, scope).at("algorithms")?;
        let changes = signals.iter().flat_map(Signals::changes).map(|change| change.at);
        if let Some(late) = changes
            .chain(algorithms.iter().flat_map(|entry| entry.parts.scheduled_changes()))
            .find(|&at| at > iterations)
        {
            self.inputs.note(format!("the change at n = {late} comes after the last instant, {iterations}"));
        }
        let baseline =
            experiment.baseline.as_ref().map(|name| find_algorithm(specs.keys(), name)).transpose().at("baseline")?;
        let has_system = signals.as_ref().is_some_and(|signals| signals.system.is_some());
        let record =
            experiment.record.as_ref().map(|spec| record(spec, &network, has_system)).transpose().at("record")?;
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
            mode: self.mode,
            seed,
            runs,
            iterations,
            steady,
            network,
            signals,
            series,
            rules,
            algorithms,
            baseline,
            record,
            every,
        })
    }

    fn network(&self, experiment: &Experiment) -> Result<Arc<Network>, Fault> {
        let last = || self.last_network.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if let Some((_, _, network)) =
            last().as_ref().filter(|last| last.0 == experiment.network && last.1 == experiment.seed)
        {
            return Ok(network.clone());
        }
        let network = Arc::new(network::resolve(&experiment.network, experiment.seed, &self.inputs).at("network")?);
        *last() = Some((experiment.network.clone(), experiment.seed, network.clone()));
        Ok(network)
    }
}

fn record(spec: &RecordSpec, network: &Network, has_system: bool) -> Result<Record, Fault> {
    if spec.quantities.contains(&Quantity::Msd) && !has_system {
        return Err(Fault::new("quantities", "msd is the distance to signals.system, which is not given"));
    }
    let find = |name: &Value| {
        let (name, labels) = (node_name(&show(name)), &network.labels);
        let unknown = || {
            format!("there is no node `{name}`; the names run from `{}` to `{}`", labels[0], labels[labels.len() - 1])
        };
        let among = |names: &[String]| names.iter().position(|other| *other == name);
        among(labels).or(among(&network.aliases)).ok_or_else(unknown).at("nodes")
    };
    let nodes = match &spec.nodes {
        Some(names) => names.iter().map(find).collect::<Result<_, _>>()?,
        None => (0..network.graph.nodes()).collect(),
    };
    Ok(Record { quantities: spec.quantities.clone(), nodes })
}
