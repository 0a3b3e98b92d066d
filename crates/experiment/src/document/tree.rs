//! Edits to an experiment's tree, before it is read into types.

use serde_json::{Map, Value, json};

use crate::error::Fault;
use crate::spec::FileSpec;

/// Keys whose values are a user's own text, or names of nodes, algorithms and files.
const TEXT_KEYS: [&str; 16] = [
    "title",
    "label",
    "x_label",
    "y_label",
    "file",
    "variable",
    "sheet",
    "node_column",
    "time_column",
    "baseline",
    "only",
    "graphml",
    "edges",
    "series",
    "desired",
    "quantities",
];

/// Keys that hold exactly one choice, which a new choice replaces.
const CHOICE_KEYS: [&str; 8] = ["network", "adapt", "sampling", "combine", "weights", "share", "strategy", "send"];

/// Makes `1e4`, `10_000` and `10000.0` the whole number that was meant, and leaves text as it is.
pub fn tidy_numbers(tree: &mut Value, key: &str) {
    let last = key.rsplit('.').next().filter(|_| !is_named_by_a_rule(key)).unwrap_or_default();
    match tree {
        Value::Object(map) => map.iter_mut().for_each(|(name, value)| tidy_numbers(value, &format!("{key}.{name}"))),
        Value::Array(items) => items.iter_mut().for_each(|item| tidy_numbers(item, key)),
        Value::Number(number) if TEXT_KEYS.contains(&last) && last != "edges" && !number.is_f64() => {
            *tree = number.to_string().into();
        }
        _ if TEXT_KEYS.contains(&last) => {}
        Value::String(text) if is_grouped_count(text) || (text.contains('_') && last != "nodes") => {
            if let Some(number) = text.replace('_', "").parse().ok().and_then(serde_json::Number::from_f64) {
                *tree = number.into();
                tidy_numbers(tree, key);
            }
        }
        Value::Number(number) => {
            if let Some(whole) = number.as_f64().filter(|x| number.is_f64() && x.fract() == 0.0 && x.abs() < 9e15) {
                *tree = (whole as i64).into();
            }
        }
        _ => {}
    }
}

/// Whether a dotted path ends in a rule's parameter or state, whose name has no meaning of its own.
fn is_named_by_a_rule(key: &str) -> bool {
    let mut steps = key.rsplit('.');
    let [last, parent, grandparent] = [(); 3].map(|()| steps.next().unwrap_or_default());
    let is_given = CHOICE_KEYS[1..].contains(&grandparent) && key.matches('.').count() >= 4;
    (is_given || ["parameters", "state", "link_state"].contains(&parent))
        && !["file", "variable", "sheet", "node_column"].contains(&last)
}

/// `nodes` may hold names, so there only digits in groups of three count as a number.
fn is_grouped_count(text: &str) -> bool {
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    text.split_once('_')
        .is_some_and(|(first, rest)| digits(first) && rest.split('_').all(|g| g.len() == 3 && digits(g)))
}

/// Sets the value at a dotted path. Nothing, as a value, removes the key.
pub fn set(tree: &mut Value, key: &str, mut value: Value) -> Result<(), Fault> {
    tidy_numbers(&mut value, key);
    let path = key.replace('[', ".").replace(']', "");
    set_below(tree, "", &path, value).map_err(|message| Fault::new(key, message))
}

fn set_below(tree: &mut Value, parent: &str, path: &str, value: Value) -> Result<(), String> {
    // The name of an algorithm may itself hold a dot.
    let starts_path =
        |key: &&String| path.strip_prefix(key.as_str()).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    let known = tree.as_object().and_then(|map| map.keys().filter(starts_path).map(String::len).max());
    let (step, rest) = path.split_at(known.or(path.find('.')).unwrap_or(path.len()));
    let rest = rest.strip_prefix('.');
    if step.is_empty() {
        return Err("expected a dotted path such as signals.taps".into());
    }
    let child = if let Value::Array(items) = tree {
        let count = items.len();
        let item = step.parse().ok().and_then(|index: usize| items.get_mut(index));
        item.ok_or_else(|| format!("`{parent}` is a list of {count}, so `{step}` must be a position in it, from 0"))?
    } else {
        if tree.is_string() && !CHOICE_KEYS.contains(&parent) && FileSpec::KEYS.contains(&step) {
            *tree = json!({"file": tree.take()});
        }
        if !tree.is_object() || (known.is_none() && CHOICE_KEYS.contains(&parent) && !value.is_null()) {
            *tree = Value::Object(Map::new());
        }
        let map = tree.as_object_mut().expect("made one above");
        if parent == "algorithms" && known.is_none() && rest.is_some() {
            let names: Vec<_> = map.keys().map(String::as_str).collect();
            return Err(format!("there is no algorithm `{step}`; the algorithms are {}", names.join(", ")));
        }
        if value.is_null() && (rest.is_none() || known.is_none()) {
            map.shift_remove(step);
            return Ok(());
        }
        map.entry(step).or_insert(Value::Null)
    };
    match rest {
        Some(rest) => set_below(child, if parent == "algorithms" { "algorithm" } else { step }, rest, value),
        None => {
            *child = value;
            Ok(())
        }
    }
}
