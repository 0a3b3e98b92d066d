//! What a model needs to know of a rule that is a formula.

use difflab_formula::{Input, Rule};

use crate::formulas::bound::Bound;
use crate::{Stage, catalogue};

/// A formula with the values that an algorithm gives it.
#[derive(Clone, Copy)]
pub struct Equations<'a>(pub(super) &'a Bound);

impl<'a> Equations<'a> {
    /// What the algorithm calls it.
    pub fn name(self) -> &'a str {
        &self.0.name
    }

    /// The rule.
    pub fn rule(self) -> &'a Rule {
        &self.0.rule
    }

    /// Whether it is the catalogue's rule of this name, or a copy of that.
    pub fn is(self, name: &str) -> bool {
        catalogue::checked().any(|(own, rule)| own == name && rule.definition == self.rule().definition)
    }

    /// A parameter or another part of the setting, at each node and stage. Of a state, it is the first value.
    pub fn values(self, input: Input) -> Vec<Stage> {
        let stage =
            |&from: &usize| Stage { from, values: (0..self.0.nodes()).map(|k| self.0.given(input, from, k)).collect() };
        let mut stages: Vec<Stage> = self.0.changes.iter().map(stage).collect();
        stages.dedup_by(|later, earlier| later.values == earlier.values || matches!(input, Input::State(_)));
        stages
    }
}
