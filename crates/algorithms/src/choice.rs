//! How an experiment names a rule.

use schemars::Schema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use difflab_formula::Body;

/// A rule as the user wrote it: `name`, or `{name: {parameters}}`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Choice(pub(crate) Value);

impl Choice {
    pub(crate) fn named(name: &str) -> Self {
        Self(name.into())
    }

    /// The name, and the parameters, which are null if there are none. `None` if it is not one rule.
    pub fn split(&self) -> Option<(&str, &Value)> {
        match &self.0 {
            Value::String(name) => Some((name, &Value::Null)),
            Value::Object(map) if map.len() == 1 => {
                map.iter().next().map(|(name, parameters)| (name.as_str(), parameters))
            }
            _ => None,
        }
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
    /// A [`Strategy`](crate::Strategy).
    Strategy,
    /// A formula that makes messages.
    Send,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 5] = [Self::Adapt, Self::Sampling, Self::Combine, Self::Strategy, Self::Send];

    /// The key of an algorithm that takes such a rule.
    pub fn key(self) -> &'static str {
        ["adapt", "sampling", "combine", "strategy", "send"][self as usize]
    }

    /// The body that makes a formula such a rule.
    pub fn body(self) -> Body {
        [Body::Adapt, Body::Sample, Body::Combine, Body::Strategy, Body::Send][self as usize]
    }

    /// The name under which the JSON Schema defines the rules of this kind.
    pub fn definition(self) -> String {
        format!("{self:?}Rule")
    }

    pub(crate) fn reference(self) -> Schema {
        Schema::new_ref(format!("#/definitions/{}", self.definition()))
    }
}
