//! A rule as the user wrote it. The comments here are what editors show through the JSON Schema.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Body;

/// A rule, written as its equations.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Definition {
    /// What the rule is, in one line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Each parameter's default, or `required`.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub parameters: IndexMap<String, Value>,
    /// Conditions on the parameters, such as `mu >= 0`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub require: Vec<String>,
    /// What a node keeps from instant to instant, with its first value: a number, or a vector such as `zeros(M)`.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub state: IndexMap<String, Value>,
    /// What a node keeps for each member of its neighbourhood, with its first value.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub link_state: IndexMap<String, Value>,
    /// For `adapt:`. It runs at sampled nodes, sees w, u, d and e, and assigns w.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adapt: Option<String>,
    /// For `sampling:`. It runs first at every node, sees w and u, and assigns sampled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sample: Option<String>,
    /// Goes with `sample`. It runs last at every node, and sees the new w, u, sampled, and e, which is 0 if not sampled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub learn: Option<String>,
    /// For `send:`. It sees x, the last message and w, and assigns message, and perhaps bits and entries.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub send: Option<String>,
    /// For `combine:`. It sees x, which is what the nodes exchange, message and w, and assigns x.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub combine: Option<String>,
    /// For `strategy:`. It sees w, calls adapt(…) and combine(…), and assigns w.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strategy: Option<String>,
}

impl Definition {
    /// The text of a body, if the rule has it.
    pub fn text(&self, body: Body) -> Option<&str> {
        match body {
            Body::Adapt => self.adapt.as_deref(),
            Body::Sample => self.sample.as_deref(),
            Body::Learn => self.learn.as_deref(),
            Body::Send => self.send.as_deref(),
            Body::Combine => self.combine.as_deref(),
            Body::Strategy => self.strategy.as_deref(),
        }
    }
}
