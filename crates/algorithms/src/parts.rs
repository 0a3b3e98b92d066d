//! The parts of an algorithm, as an experiment file names them.

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Choice, Kind};

/// The parts of an algorithm, as an experiment file names them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parts {
    /// How a node moves its estimate towards a sample.
    #[schemars(schema_with = "adapt_schema")]
    pub adapt: Choice,
    /// When a node takes a sample. The default is `always`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "sampling_schema")]
    pub sampling: Option<Choice>,
    /// How a node weighs its neighbours' estimates. The default is `metropolis`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "combine_schema")]
    pub combine: Option<Choice>,
    /// Fixed weights for adapting on neighbours' samples too. The default is `none`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "combine_schema")]
    pub share: Option<Choice>,
    /// The fixed weights that a `combine` formula knows as c. The default is `metropolis`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "combine_schema")]
    pub weights: Option<Choice>,
    /// The order in which nodes adapt and combine. The default is `atc`.
    #[serde(default = "atc")]
    #[schemars(schema_with = "strategy_schema")]
    pub strategy: Choice,
    /// Whether a node that is not sampled also stays silent.
    #[serde(default)]
    pub censor: bool,
    /// The chance that a link is down, both ways, at an instant.
    #[serde(default)]
    pub link_failure: f64,
    /// The estimate w(0): a number, a list of taps, `{file, variable}`, `{per_node: ROWS}` or `system`. The default is 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start: Option<Value>,
}

impl Parts {
    /// The same parts, with the default sampling and combination rules named.
    pub fn with_defaults(&self) -> Self {
        let combines = self.strategy.split().is_none_or(|(name, _)| name != "centralized");
        let sampling = self.sampling.clone().or(Some(Choice::named("always")));
        let combine = self.combine.clone().or(combines.then(|| Choice::named("metropolis")));
        Self { sampling, combine, ..self.clone() }
    }

    /// The instants at which a scheduled parameter of any rule takes a new value.
    pub fn scheduled_changes(&self) -> Vec<usize> {
        let choices =
            [&self.sampling, &self.combine, &self.share].into_iter().flatten().chain([&self.adapt, &self.strategy]);
        choices.flat_map(Choice::stage_starts).filter(|&from| from > 1).collect()
    }
}

fn adapt_schema(_: &mut SchemaGenerator) -> Schema {
    Kind::Adapt.reference()
}

fn sampling_schema(_: &mut SchemaGenerator) -> Schema {
    Kind::Sampling.reference()
}

fn combine_schema(_: &mut SchemaGenerator) -> Schema {
    Kind::Combine.reference()
}

fn strategy_schema(_: &mut SchemaGenerator) -> Schema {
    Kind::Strategy.reference()
}

fn atc() -> Choice {
    Choice::named("atc")
}
