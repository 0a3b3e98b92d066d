//! An experiment's YAML, without the keys that are there only to hold anchors.

use serde_json::Value;

use crate::error::Fault;

/// `beside` is the experiment that the text will become part of.
pub fn parse(text: &str, beside: &Value) -> Result<Value, Fault> {
    let mut tree = difflab_settings::yaml::parse(text, beside)?;
    if let Value::Object(map) = &mut tree {
        map.retain(|key, _| !key.starts_with("x-") && !only_holds_an_anchor(key, text));
    }
    Ok(tree)
}

/// Whether a top-level key is none of ours, and is there to define an anchor that is used further down.
fn only_holds_an_anchor(key: &str, text: &str) -> bool {
    let anchor = text.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':')?.trim().strip_prefix('&'));
    let used =
        anchor.and_then(|rest| rest.split_whitespace().next()).is_some_and(|name| text.contains(&format!("*{name}")));
    used && !crate::spec::KEYS.contains(&key)
}
