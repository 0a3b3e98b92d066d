//! The keys of an experiment file. The comments here are what editors show through the JSON Schema.

mod file;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use difflab_algorithms::{Parts, PerNode, Quantity, Regressor};
use difflab_formula::Definition;
use difflab_results::{FigureSpec, ModelName, OutputSpec};

use crate::error::Fault;
pub use file::{Data, FileSpec, PositionsSpec};

/// The keys that keep their meaning when they also hold an anchor.
pub const KEYS: [&str; 13] = [
    "title",
    "seed",
    "runs",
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
    /// Per-node trajectories for nodes.csv.
    pub record: Option<RecordSpec>,
    /// Axes whose product is run. Each maps dotted keys, which move together, to their values.
    pub sweep: Option<Vec<IndexMap<String, Vec<Value>>>>,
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
    /// A square matrix that is not zero where nodes are linked.
    Adjacency(Data),
    /// A file of node positions, linked within a `radius` or a `radius_km`, or to their `nearest` neighbours.
    Positions(PositionsSpec),
    /// A GraphML or GML file.
    Graphml(FileSpec),
}

/// `random` (uniform, scaled to unit norm), a list of taps, or `{file, variable}`. A change may also be `negated`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("examples" = ["random"]))]
pub struct SystemSpec(pub Value);

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SignalsSpec {
    /// The filter length M. The default is the length of a supplied system.
    pub taps: Option<usize>,
    /// The system w° that the nodes learn.
    pub system: Option<SystemSpec>,
    /// The Gaussian input.
    pub input: Option<InputSpec>,
    /// The measurement noise.
    pub noise: Option<NoiseSpec>,
    /// One abrupt change of the system, or a list of them.
    #[schemars(with = "Option<OneOrMany<ChangeSpec>>")]
    pub change: Option<Value>,
    /// A system that drifts.
    pub random_walk: Option<WalkSpec>,
    /// Measurements, in place of generated signals.
    pub recorded: Option<RecordedSpec>,
}

#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only shapes the schema")]
enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct InputSpec {
    /// The input power of each node.
    pub variance: PerNode,
    pub regressor: Regressor,
    /// The correlation of successive values, between −1 and 1.
    pub correlation: f64,
}

impl Default for InputSpec {
    fn default() -> Self {
        Self { variance: 1.0.into(), regressor: Regressor::DelayLine, correlation: 0.0 }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoiseSpec {
    /// The noise variance of each node.
    pub variance: Option<PerNode>,
    /// The signal-to-noise ratio of each node in dB, in place of `variance`.
    pub snr_db: Option<PerNode>,
    /// Whose power `snr_db` refers to.
    pub reference: Option<Reference>,
    /// Rare, large Gaussian noise on top.
    pub impulses: Option<ImpulseSpec>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reference {
    /// The system's output uᵀw°, which is the default.
    Output,
    /// The input.
    Input,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ImpulseSpec {
    /// The chance of an impulse at each node and instant.
    pub probability: f64,
    /// The variance of an impulse.
    pub variance: PerNode,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChangeSpec {
    /// The first changed sample.
    pub at: usize,
    pub system: SystemSpec,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WalkSpec {
    /// The variance of each tap's step at each instant.
    pub variance: f64,
}

/// Tables with a row for each instant and a column for each node: `input` and `desired`, or one `series`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RecordedSpec {
    pub input: Option<FileSpec>,
    pub desired: Option<FileSpec>,
    /// Each value is predicted from the `taps` values before it.
    pub series: Option<FileSpec>,
    pub preprocess: Option<Preprocess>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Preprocess {
    /// The values as they are, which is the default.
    None,
    /// Each node's mean over the instants that are run is taken off.
    Center,
    /// Each value is replaced by its change since the last.
    Difference,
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
}

impl AlgorithmSpec {
    /// Reads the parts apart from the rest, since serde loses the path of an error inside a flattened field.
    pub fn read(tree: &Value) -> Result<Self, Fault> {
        let mut parts = tree.clone();
        let mut take = |key| parts.as_object_mut().and_then(|map| map.shift_remove(key)).unwrap_or_default();
        let label = Fault::read(&take("label")).map_err(|fault| fault.within("label"))?;
        let models = Fault::read::<Option<_>>(&take("models")).map_err(|fault| fault.within("models"))?;
        let parts = Fault::read_beside(&parts, &["label", "models"])?;
        Ok(Self { label, parts, models: models.unwrap_or_default() })
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RecordSpec {
    /// `msd`, `weights`, `step_size`, `sampled`, or the name of a rule's state.
    pub quantities: Vec<Quantity>,
    /// The names of the nodes. The default is all.
    pub nodes: Option<Vec<Value>>,
}
