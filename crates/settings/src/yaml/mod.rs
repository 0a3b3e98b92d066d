//! YAML text to a plain tree. Only this module knows the YAML library.

mod expansion;
mod locate;

use serde_json::{Map, Value};
use serde_yaml::Value as Yaml;

pub use locate::Written;

use crate::Error;

/// Parses one document, with its anchors and merges applied. `beside` is the experiment that it will become part of.
pub fn parse(text: &str, beside: &Value) -> Result<Value, Error> {
    // The parser's time grows with the square of the depth, and it finds that too deep only afterwards.
    let mut depth = 0_usize;
    for (line, content) in (1..).zip(text.lines()) {
        for byte in content.bytes() {
            depth = (depth + usize::from(b"[{".contains(&byte))).saturating_sub(usize::from(b"]}".contains(&byte)));
            if depth > 500 {
                return Err(Error::new("", format!("line {line}: more than 500 brackets are open")));
            }
        }
    }
    expansion::check(text, serde_yaml::Deserializer::from_str(text), beside)?;
    let mut yaml: Yaml = serde_yaml::from_str(text).map_err(|error| {
        let line = error.location().and_then(|place| text.lines().nth(place.line().saturating_sub(1)));
        let tabs = line.is_some_and(|line| line.trim_start_matches(' ').starts_with('\t'));
        Error::new("", format!("{error}{}", if tabs { "; YAML is indented with spaces, not tabs" } else { "" }))
    })?;
    // One pass misses a merge that itself merges another.
    while has_merge(&yaml) {
        yaml.apply_merge().map_err(|error| Error::new("", error))?;
    }
    convert(yaml)
}

fn has_merge(yaml: &Yaml) -> bool {
    match yaml {
        Yaml::Mapping(map) => map.contains_key("<<") || map.values().any(has_merge),
        Yaml::Sequence(items) => items.iter().any(has_merge),
        _ => false,
    }
}

fn convert(yaml: Yaml) -> Result<Value, Error> {
    Ok(match yaml {
        Yaml::Null => Value::Null,
        Yaml::Bool(flag) => flag.into(),
        Yaml::String(text) => text.into(),
        Yaml::Number(number) if number.is_finite() => serde_json::to_value(number).expect("a finite number is JSON"),
        Yaml::Number(number) => return Err(Error::new("", format!("found {number}, expected a finite number"))),
        Yaml::Tagged(tagged) => {
            return Err(Error::new("", format!("found the tag {}; put text in quotes", tagged.tag)));
        }
        Yaml::Sequence(items) => {
            let item = |(index, item)| convert(item).map_err(|error| error.within(&format!("[{index}]")));
            Value::Array(items.into_iter().enumerate().map(item).collect::<Result<_, _>>()?)
        }
        Yaml::Mapping(entries) => {
            let mut map = Map::new();
            for (key, value) in entries {
                let key = match convert(key)? {
                    Value::String(key) => key,
                    other => other.to_string(),
                };
                let value = convert(value).map_err(|error| error.within(&key))?;
                if map.insert(key.clone(), value).is_some() {
                    return Err(Error::new(key, "this key appears twice"));
                }
            }
            Value::Object(map)
        }
    })
}
