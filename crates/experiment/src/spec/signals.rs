//! The keys under `signals`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use difflab_algorithms::PerNode;

use super::{Data, FileSpec, OneOrMany};

/// `random` (uniform, scaled to unit norm), a list of taps, `{file, variable}`, `{per_node: ROWS}` or
/// `{clusters: [{nodes, system}]}`. A change may also be `negated`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("examples" = ["random"]))]
pub struct SystemSpec(pub Value);

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClusterSpec {
    /// Their names. The default is all that no other cluster has.
    pub nodes: Option<Vec<Value>>,
    /// The default is `random`.
    pub system: Option<Value>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SignalsSpec {
    /// The filter length M. The default is the length of a supplied system.
    pub taps: Option<usize>,
    /// The system w° that the nodes learn.
    pub system: Option<SystemSpec>,
    /// The input.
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

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct InputSpec {
    /// The input power of each node.
    pub variance: PerNode,
    pub regressor: RegressorSpec,
    /// The correlation of successive values, between −1 and 1.
    pub correlation: PerNode,
    /// A filter through which the white input passes, as in MATLAB's `filter(b, a, x)`.
    pub filter: Option<FilterSpec>,
    /// The variance of noise on what a node sees of its input.
    pub noise: Option<PerNode>,
}

impl Default for InputSpec {
    fn default() -> Self {
        Self {
            variance: 1.0.into(),
            regressor: RegressorSpec::DelayLine,
            correlation: 0.0.into(),
            filter: None,
            noise: None,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub enum RegressorSpec {
    /// One new sample shifts in at each instant.
    DelayLine,
    /// A fresh vector at each instant, for which the mean-square model is exact.
    Independent,
    /// Shifts of the input over the graph.
    GraphFilter,
    /// A row for each node, which it always sees.
    Constant(Data),
    /// Constant rows, from so many of the Laplacian's first eigenvectors.
    GraphSignal { bandwidth: usize },
}

/// Each is a list or a file. The default is [1].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FilterSpec {
    pub b: Option<Data>,
    pub a: Option<Data>,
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
    /// Its shape, at the given variance. The default is `gaussian`.
    pub distribution: Option<DistributionSpec>,
    /// Symmetric α-stable noise, in place of a variance.
    pub stable: Option<StableSpec>,
    /// Rare, large Gaussian noise on top.
    pub impulses: Option<ImpulseSpec>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub enum DistributionSpec {
    Gaussian,
    Uniform,
    Laplace,
    /// Student's t, with more than 2 degrees of freedom.
    Student {
        degrees: f64,
    },
}

/// Its characteristic function is exp(−|scale · t|^alpha).
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StableSpec {
    /// From 0.7 to 2. At 1 it is Cauchy's, and at 2 Gaussian.
    pub alpha: f64,
    pub scale: PerNode,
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

/// Tables with a row for each instant and a column for each node: `input` and `desired`, or one `series`. An
/// `input` alone passes through the system, with fresh noise in each run.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RecordedSpec {
    pub input: Option<FileSpec>,
    /// Whether `input` holds each node's whole regressor. The default follows from its columns.
    pub whole_regressors: Option<bool>,
    pub desired: Option<FileSpec>,
    /// Each value is predicted from the `taps` values before it.
    pub series: Option<FileSpec>,
    pub preprocess: Option<Preprocess>,
}

impl RecordedSpec {
    /// Whether the desired values are recorded too.
    pub fn has_desired(&self) -> bool {
        self.desired.is_some() || self.series.is_some()
    }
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
