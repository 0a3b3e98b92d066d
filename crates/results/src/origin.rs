//! Where a curve comes from.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What the column `source` holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Origin {
    /// Monte Carlo runs.
    #[default]
    Simulation,
    /// A model.
    Model(ModelName),
}

impl Origin {
    /// What the column calls it.
    pub fn key(self) -> &'static str {
        match self {
            Self::Simulation => "simulation",
            Self::Model(name) => name.key(),
        }
    }

    pub(crate) fn from_key(key: &str) -> Option<Self> {
        ModelName::ALL.map(Self::Model).into_iter().chain([Self::Simulation]).find(|origin| origin.key() == key)
    }
}

/// A model of an algorithm.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ModelName {
    /// The exact model of LMS and NLMS, for `always` and `random` sampling.
    MeanSquare,
    /// The paper's model of DTRAS.
    Step,
    /// difflab's model of DTRAS.
    Drift,
    /// Derived from the adapt rule's formula, for `always` and `random` sampling.
    Formula,
}

impl ModelName {
    pub(crate) const ALL: [Self; 4] = [Self::MeanSquare, Self::Step, Self::Drift, Self::Formula];

    /// What an experiment file calls it.
    pub fn key(self) -> &'static str {
        ["mean_square", "step", "drift", "formula"][self as usize]
    }

    /// What a legend calls it.
    pub(crate) fn title(self) -> &'static str {
        ["Mean-square model", "Step model (paper)", "Drift model (difflab)", "Formula model"][self as usize]
    }
}
