//! `difflab rules`.

use schemars::generate::SchemaSettings;
use serde_json::Value;

use difflab_algorithms::{Kind, Registry, catalogue};
use difflab_formula::nearest;

use crate::error::Error;

/// Every rule with its parameters. Those that can be printed are marked.
pub fn list(registry: &Registry) -> String {
    let (mut generator, mut text) = (SchemaSettings::draft07().into_generator(), String::new());
    for kind in Kind::ALL {
        text += &format!("{}:\n", kind.key());
        for (name, schema) in registry.schemas(kind, &mut generator) {
            let mark = if registry.is_built_in(kind, name) && formula(name).is_some() { '*' } else { ' ' };
            let about = schema.get("description").and_then(Value::as_str).unwrap_or_default().replace('\n', " ");
            text += &format!("{mark} {}\n      {}\n", usage(name, schema.as_value()), about.trim_end_matches('.'));
        }
        text += "\n";
    }
    text + "A parameter in brackets may be left out. `difflab rules NAME` prints a rule marked * as a formula, to copy and\n\
            change. nlms and dtras are worked examples.\n"
}

fn usage(name: &str, schema: &Value) -> String {
    let is_required = |key: &str| schema["required"].as_array().is_some_and(|keys| keys.contains(&key.into()));
    let parameter = |(key, schema): (&String, &Value)| match schema.get("default") {
        _ if is_required(key) => key.clone(),
        Some(default) => format!("[{key}: {default}]"),
        None => format!("[{key}]"),
    };
    let parameters: Vec<_> = schema["properties"].as_object().into_iter().flatten().map(parameter).collect();
    if parameters.is_empty() { name.into() } else { format!("{name}: {{{}}}", parameters.join(", ")) }
}

fn formula(name: &str) -> Option<&'static str> {
    catalogue::RULES.iter().chain(catalogue::TWINS).find(|(other, _)| *other == name).map(|(_, text)| *text)
}

/// A rule as a file that an experiment can include. It has a name of its own, so that the original stays at hand.
pub fn print(name: &str, registry: &Registry) -> Result<String, Error> {
    if let Some(text) = formula(name) {
        return Ok(text.replacen(&format!("\n  {name}:"), &format!("\n  my_{name}:"), 1));
    }
    let names: Vec<_> = Kind::ALL.into_iter().flat_map(|kind| registry.names(kind)).collect();
    Err(match nearest(name, names) {
        Some(known) if known == name => Error::NoFormula(name.into()),
        near => {
            Error::UnknownRule(name.into(), near.map(|known| format!("did you mean `{known}`? ")).unwrap_or_default())
        }
    })
}
