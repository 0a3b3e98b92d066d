//! An experiment with its defaults written out.

use serde_json::{Value, json};

use super::tree;
use crate::error::Fault;
use crate::spec::{AlgorithmSpec, DEFAULT_RUNS, Experiment, RecordedSpec, SystemSpec};

/// The experiment of one point with every default named. What cannot be read stays as it is.
pub(crate) fn resolved(tree: &Value) -> Value {
    let Ok(mut experiment) = Fault::read::<Experiment>(tree) else { return tree.clone() };
    experiment.output.get_or_insert_default();
    if let Some(signals) =
        experiment.signals.as_mut().filter(|signals| !signals.recorded.as_ref().is_some_and(RecordedSpec::has_desired))
    {
        experiment.runs.get_or_insert(DEFAULT_RUNS);
        signals.system.get_or_insert_with(|| SystemSpec("random".into()));
        signals.input.get_or_insert_default();
    }
    for tree in experiment.algorithms.iter_mut().flat_map(|algorithms| algorithms.values_mut()) {
        if let Ok(spec) = AlgorithmSpec::read(tree) {
            *tree = json!(AlgorithmSpec { parts: spec.parts.with_defaults(experiment.network.is_directed()), ..spec });
        }
    }
    let mut tree = json!(experiment);
    drop_nulls(&mut tree, 4);
    // A null among a rule's parameters is a required one.
    if let Some(rules) = experiment.rules {
        tree["rules"] = json!(rules);
    }
    tree::tidy_numbers(&mut tree, "");
    tree
}

/// In a map of one key, a null is a rule without parameters, and stays.
fn drop_nulls(tree: &mut Value, depth: usize) {
    if let (Value::Object(map), 1..) = (tree, depth) {
        let is_rule = map.len() == 1;
        map.retain(|_, value| is_rule || !value.is_null());
        map.values_mut().for_each(|value| drop_nulls(value, depth - 1));
    }
}
