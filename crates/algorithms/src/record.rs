//! Per-node trajectories: what can be kept, and the columns that it fills.

use std::borrow::Cow;
use std::collections::HashMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use difflab_formula::{Shape, normal_name};

use crate::{Algorithm, Kind};

/// Per-node trajectories to keep.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// What to keep.
    pub quantities: Vec<Quantity>,
    /// At which nodes, counted from 0.
    pub nodes: Vec<usize>,
}

/// Something that can be recorded at a node.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Quantity {
    /// ‖w° − w_k‖².
    Msd,
    /// The taps of the estimate w_k.
    Weights,
    /// The step size after the update.
    StepSize,
    /// ζ_k.
    Sampled,
    /// e_k, with its sign.
    Error,
    /// The weight c_ik of each member of the neighbourhood.
    Combination,
    /// A rule's state, by its name, in each algorithm that has it.
    State(String),
}

impl Quantity {
    /// Those that every algorithm has, with their names.
    pub const COMMON: [(&str, Self); 6] = [
        ("msd", Self::Msd),
        ("weights", Self::Weights),
        ("step_size", Self::StepSize),
        ("sampled", Self::Sampled),
        ("error", Self::Error),
        ("combination", Self::Combination),
    ];
}

impl From<String> for Quantity {
    fn from(name: String) -> Self {
        let common = Self::COMMON.into_iter().find(|(common, _)| *common == name);
        common.map_or_else(|| Self::State(normal_name(&name)), |(_, quantity)| quantity)
    }
}

impl From<Quantity> for String {
    fn from(quantity: Quantity) -> Self {
        match quantity {
            Quantity::State(name) => name,
            _ => Quantity::COMMON.iter().filter(|(_, common)| *common == quantity).map(|(name, _)| *name).collect(),
        }
    }
}

impl JsonSchema for Quantity {
    fn schema_name() -> Cow<'static, str> {
        "Quantity".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let state = json_schema!({"type": "string", "description": "The name of a rule's state."});
        json_schema!({"anyOf": [{"enum": Self::COMMON.map(|(name, _)| name)}, state]})
    }
}

/// A state of one of an algorithm's rules.
pub(crate) struct NamedState {
    pub name: String,
    pub shape: Shape,
    /// The part that keeps it, its place in that rule's state, and the rule's machine if it is a formula.
    pub kind: Kind,
    pub place: usize,
    pub machine: Option<usize>,
}

/// The names that a table of trajectories has already.
const TAKEN: [&str; 5] = ["algorithm", "node", "n", "point", "msd_db"];

impl Record {
    /// How many numbers are kept of an algorithm's node at each instant.
    pub(crate) fn width(&self, algorithm: &Algorithm, node: usize, taps: usize) -> usize {
        let size = |Shape { is_vector, on_links }| {
            (if is_vector { taps } else { 1 }) * if on_links { algorithm.links.slots(node).len() } else { 1 }
        };
        let width = |quantity: &Quantity| match quantity {
            Quantity::State(name) => algorithm.states_named(name).map(|state| size(state.shape)).sum(),
            Quantity::Weights => taps,
            Quantity::Combination => algorithm.links.slots(node).len(),
            Quantity::Msd | Quantity::StepSize | Quantity::Sampled | Quantity::Error => 1,
        };
        self.quantities.iter().map(width).sum()
    }

    /// A name that would stand for two things: a quantity that every algorithm has and a state, or two columns.
    pub fn clash(&self, algorithm: &Algorithm, taps: usize) -> Option<String> {
        let common =
            self.quantities.iter().filter(|quantity| !matches!(quantity, Quantity::State(_) | Quantity::StepSize));
        let hidden = common.cloned().map(String::from).find(|name| algorithm.states_named(name).next().is_some());
        let numbers: Vec<_> = (1..=algorithm.links.nodes()).map(|node| node.to_string()).collect();
        let mut meanings = HashMap::new();
        let mut columns = self.columns(algorithm, *self.nodes.first()?, taps, &numbers).into_iter();
        let twice = columns.find(|(quantity, name)| *meanings.entry(name.clone()).or_insert(*quantity) != *quantity);
        hidden.or(twice.map(|(_, name)| name))
    }

    /// The names of those numbers, each with its quantity. `labels` name the nodes.
    pub fn columns(
        &self,
        algorithm: &Algorithm,
        node: usize,
        taps: usize,
        labels: &[String],
    ) -> Vec<(&Quantity, String)> {
        let by_tap = |stem: &str| (1..=taps).map(|tap| format!("{stem}{tap}")).collect::<Vec<_>>();
        let members = || algorithm.links.members[algorithm.links.slots(node)].iter().map(|&i| &labels[i as usize]);
        let of_state = |state: &NamedState| {
            let name = &state.name;
            let is_a_tap = name.trim_end_matches(|c: char| c.is_ascii_digit()) == "w";
            let is_ambiguous = algorithm.states_named(name).count() > 1 || TAKEN.contains(&name.as_str()) || is_a_tap;
            let stem = if is_ambiguous { format!("{}.{name}", state.kind.key()) } else { name.clone() };
            let gap = if stem.ends_with(|c: char| c.is_ascii_digit()) { "_" } else { "" };
            let names = if state.shape.is_vector { by_tap(&format!("{stem}{gap}")) } else { vec![stem] };
            match state.shape.on_links {
                true => {
                    members().flat_map(|from| names.iter().map(move |name| format!("{name}_from_{from}"))).collect()
                }
                false => names,
            }
        };
        let names = |quantity: &Quantity| match quantity {
            Quantity::Msd => vec!["msd_db".into()],
            Quantity::Weights => by_tap("w"),
            Quantity::Combination => members().map(|from| format!("c_from_{from}")).collect(),
            Quantity::StepSize | Quantity::Sampled | Quantity::Error => vec![quantity.clone().into()],
            Quantity::State(name) => algorithm.states_named(name).flat_map(of_state).collect(),
        };
        self.quantities
            .iter()
            .flat_map(|quantity| names(quantity).into_iter().map(move |name| (quantity, name)))
            .collect()
    }
}
