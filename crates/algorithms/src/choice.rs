//! How an experiment names a rule.

use schemars::Schema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A rule as the user wrote it: `name`, or `{name: {parameters}}`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Choice(pub(crate) Value);

impl Choice {
    pub(crate) fn named(name: &str) -> Self {
        Self(name.into())
    }

    /// The instants at which a parameter that has a schedule takes another value.
    pub(crate) fn stage_starts(&self) -> impl Iterator<Item = usize> {
        let rules = self.0.as_object().into_iter().flat_map(|map| map.values());
        let parameters = rules.filter_map(Value::as_object).flat_map(|map| map.values());
        let schedules = parameters.filter_map(|parameter| parameter["schedule"].as_array());
        let changes =
            schedules.flat_map(|stages| stages.windows(2)).filter(|pair| pair[0]["value"] != pair[1]["value"]);
        changes.filter_map(|pair| pair[1]["from"].as_u64().map(|from| from as usize))
    }
}

/// The kinds of rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// [`Adapt`](crate::Adapt) rules.
    Adapt,
    /// [`Sampling`](crate::Sampling) rules.
    Sampling,
    /// [`FixedWeights`](crate::FixedWeights) and [`Combine`](crate::Combine) rules.
    Combine,
}

impl Kind {
    /// The name under which the JSON Schema defines the rules of this kind.
    pub(crate) fn definition(self) -> String {
        format!("{self:?}Rule")
    }

    pub(crate) fn reference(self) -> Schema {
        Schema::new_ref(format!("#/definitions/{}", self.definition()))
    }
}
