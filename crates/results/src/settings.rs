//! An experiment's settings, as results show and compare them.

use serde_json::{Map, Value};

use crate::error::Fault;

/// A value as a table cell or a legend shows it.
pub fn show(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => format!("[{}]", items.iter().map(show).collect::<Vec<_>>().join(", ")),
        Value::Object(map) => {
            let entries: Vec<_> = map.iter().map(|(key, value)| format!("{key}: {}", show(value))).collect();
            format!("{{{}}}", entries.join(", "))
        }
        other => other.to_string(),
    }
}

/// The dotted keys at which two trees differ, with both values. An absent key reads as null.
pub fn differences<'a>(old: &'a Value, new: &'a Value) -> Vec<(String, &'a Value, &'a Value)> {
    match (old, new) {
        (Value::Object(_), Value::Object(_) | Value::Null) | (Value::Null, Value::Object(_)) if old != new => {
            let keys: indexmap::IndexSet<_> =
                [old, new].into_iter().filter_map(Value::as_object).flat_map(Map::keys).collect();
            let below = keys.into_iter().flat_map(|key| {
                let join = move |(rest, old, new): (String, _, _)| {
                    (format!("{key}{}{rest}", if rest.is_empty() { "" } else { "." }), old, new)
                };
                differences(&old[key], &new[key]).into_iter().map(join)
            });
            below.collect()
        }
        _ if old == new => Vec::new(),
        _ => vec![(String::new(), old, new)],
    }
}

/// Whether a dotted key changes only how results look.
pub fn is_presentation(key: &str) -> bool {
    let is_label = key.starts_with("algorithms.") && key.ends_with(".label");
    is_label || key.starts_with("figure.") || ["figure", "title", "output.formats"].contains(&key)
}

/// The place of an algorithm among `names`.
pub fn find_algorithm<'a>(names: impl Iterator<Item = &'a String> + Clone, name: &str) -> Result<usize, Fault> {
    names.clone().position(|known| known == name).ok_or_else(|| {
        let known = names.cloned().collect::<Vec<_>>().join(", ");
        Fault::new("", format!("there is no algorithm `{name}`; the algorithms are {known}"))
    })
}
