//! An experiment's YAML, without the keys that are there only to hold anchors.

use std::collections::HashSet;

use serde_json::Value;

use crate::error::Fault;

/// `beside` is the experiment that the text will become part of.
pub fn parse(text: &str, beside: &Value) -> Result<Value, Fault> {
    let mut tree = difflab_settings::yaml::parse(text, beside)?;
    if let Value::Object(map) = &mut tree {
        map.retain(|key, _| !key.starts_with("x-") && !only_holds_an_anchor(key, text));
    }
    // The text may be a whole experiment, or its network.
    [&tree["network"]["edges"], &tree["edges"]].into_iter().try_for_each(|edges| check_names(edges, text))?;
    Ok(tree)
}

/// Whether a top-level key is none of ours, and is there to define an anchor that is used further down.
fn only_holds_an_anchor(key: &str, text: &str) -> bool {
    let anchor = text.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':')?.trim().strip_prefix('&'));
    let used =
        anchor.and_then(|rest| rest.split_whitespace().next()).is_some_and(|name| text.contains(&format!("*{name}")));
    used && !crate::spec::KEYS.contains(&key)
}

/// YAML reads 1.1 and 1.10 as one number, so as the names of nodes they would merge. `edges` were parsed from `text`.
pub fn check_names(edges: &Value, text: &str) -> Result<(), Fault> {
    let ends = edges.as_array().into_iter().flatten().filter_map(Value::as_array).flatten();
    let names: HashSet<String> = ends.filter(|end| end.is_f64()).map(Value::to_string).collect();
    let words: HashSet<&str> = match names.is_empty() {
        true => return Ok(()),
        false => text.split(|c: char| !c.is_ascii_digit() && c != '.').collect(),
    };
    let is_merged = |word: &&str| {
        let short = word.trim_end_matches('0');
        short != *word && names.contains(short) && words.contains(short)
    };
    match words.iter().copied().filter(is_merged).min() {
        Some(long) => {
            let message =
                format!("`{long}` and `{}` are one number; put such names in quotes", long.trim_end_matches('0'));
            Err(Fault::new("network.edges", message))
        }
        None => Ok(()),
    }
}
