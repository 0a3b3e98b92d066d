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
    /// How a node weighs its neighbours' estimates. The default is `metropolis`, or `uniform` on a directed network.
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
    /// What a node sends of its estimate. The default is all of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "send_schema")]
    pub send: Option<Choice>,
    /// Noise on each tap that is heard from another node.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link_noise: Option<LinkNoise>,
    /// Nodes and links that are away for a time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outages: Vec<Outage>,
    /// Nodes that send by another rule. Results then cover the others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attack: Option<Attack>,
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

/// White Gaussian noise on links.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LinkNoise {
    /// A number, `{uniform: [low, high]}` drawn for each link and direction, or a matrix with a row for each sender.
    pub variance: Value,
}

/// A time in which some nodes or links are away.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Outage {
    /// Its first instant. The default is 1.
    pub from: Option<usize>,
    /// Its last. The default is the end.
    pub to: Option<usize>,
    /// The names of nodes, which neither sample, send nor hear.
    #[serde(default)]
    pub nodes: Vec<Value>,
    /// Pairs of names. Those links are down both ways.
    #[serde(default)]
    pub links: Vec<[Value; 2]>,
}

/// Nodes that learn as the others do, and send something else.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Attack {
    /// Their names.
    pub nodes: Vec<Value>,
    /// What they send.
    #[schemars(schema_with = "send_schema")]
    pub send: Choice,
}

impl Parts {
    /// Whether a link can be down.
    pub fn has_failing_links(&self) -> bool {
        self.link_failure > 0.0 || !self.outages.is_empty()
    }

    /// The same parts, with the default sampling and combination rules named, on a network that `is_directed` or not.
    pub fn with_defaults(&self, is_directed: bool) -> Self {
        let combines = self.strategy.split().is_none_or(|(name, _)| !["centralized", "incremental"].contains(&name));
        let sampling = self.sampling.clone().or(Some(Choice::named("always")));
        let combine = self
            .combine
            .clone()
            .or(combines.then(|| Choice::named(if is_directed { "uniform" } else { "metropolis" })));
        Self { sampling, combine, ..self.clone() }
    }

    /// The instants at which a scheduled parameter of any rule takes a new value, or an outage begins or ends.
    pub fn scheduled_changes(&self) -> Vec<usize> {
        let choices =
            [&self.sampling, &self.combine, &self.share].into_iter().flatten().chain([&self.adapt, &self.strategy]);
        let outages = self.outages.iter().flat_map(|outage| [outage.from, outage.to.map(|to| to.saturating_add(1))]);
        choices.flat_map(Choice::stage_starts).chain(outages.flatten()).filter(|&from| from > 1).collect()
    }
}

fn adapt_schema(_: &mut SchemaGenerator) -> Schema {
    Kind::Adapt.reference()
}

fn sampling_schema(_: &mut SchemaGenerator) -> Schema {
    Kind::Sampling.reference()
}

fn send_schema(_: &mut SchemaGenerator) -> Schema {
    Kind::Send.reference()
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
