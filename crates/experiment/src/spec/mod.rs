//! The keys of an experiment file. The comments here are what editors show through the JSON Schema.

mod file;
mod signals;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use difflab_algorithms::{Parts, Quantity};
use difflab_formula::Definition;
use difflab_results::{FigureSpec, ModelName, OutputSpec};

use crate::error::Fault;
pub use file::{Data, FileSpec, PositionsSpec};
pub use signals::*;

/// The keys that keep their meaning when they also hold an anchor.
pub const KEYS: [&str; 15] = [
    "title",
    "seed",
    "runs",
    "draws",
    "reach_db",
    "iterations",
    "steady",
    "network",
    "signals",
    "algorithms",
    "baseline",
    "record",
    "sweep",
    "figure",
    "output",
];

pub const DEFAULT_RUNS: usize = 100;

/// A difflab experiment.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Experiment {
    /// A heading for the summary.
    pub title: Option<String>,
    /// Fixes every random draw.
    #[serde(default = "one")]
    pub seed: u64,
    /// The number of Monte Carlo runs. The default is 100, and 1 for recorded signals.
    pub runs: Option<usize>,
    /// How many times the network, the per-node values and the system are drawn, each with `runs` runs.
    pub draws: Option<usize>,
    /// The number of instants. Recorded signals have their file's length.
    pub iterations: Option<usize>,
    /// The instants that count as steady state. The default is the last fifth.
    pub steady: Option<Window>,
    /// The nodes and their links.
    pub network: NetworkSpec,
    /// What the nodes measure.
    pub signals: Option<SignalsSpec>,
    /// Files whose `rules` this experiment can name too.
    #[schemars(with = "Option<OneOrMany<String>>")]
    pub include: Option<Value>,
    /// Rules of your own, written as their equations, by name.
    #[schemars(with = "Option<IndexMap<String, Definition>>")]
    pub rules: Option<IndexMap<String, Value>>,
    /// The algorithms to compare, by name.
    #[schemars(with = "Option<IndexMap<String, AlgorithmSpec>>")]
    pub algorithms: Option<IndexMap<String, Value>>,
    /// The algorithm against which the others' paired differences are taken.
    pub baseline: Option<String>,
    /// A level in dB. The column `reach_n` says when each curve gets there to stay.
    pub reach_db: Option<f64>,
    /// Per-node trajectories for nodes.csv.
    pub record: Option<RecordSpec>,
    /// Axes whose product is run. Each maps dotted keys, which move together, to their values.
    #[schemars(with = "Option<Vec<IndexMap<String, difflab_results::SweptValues>>>")]
    pub sweep: Option<Vec<IndexMap<String, Value>>>,
    /// What to draw.
    pub figure: Option<FigureSpec>,
    /// What to write.
    pub output: Option<OutputSpec>,
}

fn one() -> u64 {
    1
}

/// A range of instants, counted from 1, with both ends included.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Window {
    pub from: usize,
    /// The default is the last instant.
    pub to: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub enum NetworkSpec {
    /// Nodes uniform on [−1, 1]², linked within a radius, and redrawn until connected.
    Geometric { nodes: usize, radius: f64 },
    /// Each pair linked with probability p, and redrawn until connected.
    ErdosRenyi { nodes: usize, p: f64 },
    /// Every pair linked.
    Complete { nodes: usize },
    /// A closed chain.
    Ring { nodes: usize },
    /// An open chain.
    Line { nodes: usize },
    /// Node 1 linked to all others.
    Star { nodes: usize },
    /// A lattice, numbered row by row.
    Grid { rows: usize, columns: usize },
    /// Pairs of node names, or a file of them.
    Edges(Data),
    /// The same for one-way links: the first node of each pair sends to the second.
    Arcs(Data),
    /// A square matrix that is not zero where nodes are linked.
    Adjacency(Data),
    /// A file of node positions, linked within a `radius` or a `radius_km`, or to their `nearest` neighbours.
    Positions(PositionsSpec),
    /// A GraphML or GML file.
    Graphml(FileSpec),
}

impl NetworkSpec {
    /// Whether its links keep their directions.
    pub fn is_directed(&self) -> bool {
        match self {
            Self::Edges(Data::File(file)) | Self::Adjacency(Data::File(file)) | Self::Graphml(file) => {
                file.request().directed
            }
            other => matches!(other, Self::Arcs(_)),
        }
    }
}

#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only shapes the schema")]
enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

/// One of the `rules`.
pub fn read_rule(name: &str, tree: &Value) -> Result<Definition, Fault> {
    let key = format!("rules.{name}");
    if tree.as_object().into_iter().flatten().any(|(key, value)| key.contains(')') && value.is_null()) {
        return Err(Fault::new(key, "inside `{ }` a comma ends an entry, so put a formula that has one in quotes"));
    }
    if !tree.is_object() {
        return Err(Fault::new(key, "expected its equations under a key such as `adapt`, and its `parameters`"));
    }
    let mut tree = tree.clone();
    tree.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| !value.is_null()));
    Fault::read(&tree).map_err(|fault| fault.within(&key))
}

/// One algorithm.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AlgorithmSpec {
    /// Its name in figures and tables.
    pub label: Option<String>,
    #[serde(flatten)]
    pub parts: Parts,
    /// The models to compute beside the simulation.
    #[serde(default)]
    pub models: Vec<ModelName>,
    /// What the parameters that are written `{tune: [low, high]}` should achieve.
    pub goal: Option<Value>,
}

impl AlgorithmSpec {
    /// Reads the parts apart from the rest, since serde loses the path of an error inside a flattened field.
    pub fn read(tree: &Value) -> Result<Self, Fault> {
        let mut parts = tree.clone();
        let mut take = |key| parts.as_object_mut().and_then(|map| map.shift_remove(key)).unwrap_or_default();
        let label = Fault::read(&take("label")).map_err(|fault| fault.within("label"))?;
        let models = Fault::read::<Option<_>>(&take("models")).map_err(|fault| fault.within("models"))?;
        let goal = Some(take("goal")).filter(|goal| !goal.is_null());
        let parts = Fault::read_beside(&parts, &["label", "models", "goal"])?;
        Ok(Self { label, parts, models: models.unwrap_or_default(), goal })
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RecordSpec {
    /// `msd`, `weights`, `step_size`, `sampled`, `error`, `combination`, or the name of a rule's state.
    pub quantities: Vec<Quantity>,
    /// The names of the nodes. The default is all.
    pub nodes: Option<Vec<Value>>,
}
