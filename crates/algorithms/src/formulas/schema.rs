//! What editors know of a formula rule's parameters.

use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use difflab_formula::{Fallback, Rule};

use crate::PerNode;

pub(crate) fn of_rule(rule: &Rule, generator: &mut SchemaGenerator) -> Schema {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for ((name, written), parameter) in rule.definition.parameters.iter().zip(&rule.parameters) {
        let mut schema = json!({"anyOf": [generator.subschema_for::<PerNode>(), {"type": "boolean"}]});
        match parameter.fallback {
            Fallback::Required => required.push(name),
            Fallback::Written(_) => schema["default"] = written.clone(),
            Fallback::Computed(_) => {
                schema["description"] = format!("The default is {}.", written.as_str().unwrap_or("")).into()
            }
        }
        properties.insert(name.clone(), schema);
    }
    let mut schema = json_schema!({"type": "object", "properties": properties, "additionalProperties": false});
    if !required.is_empty() {
        schema.insert("required".into(), json!(required));
    }
    if let Some(description) = &rule.definition.description {
        schema.insert("description".into(), Value::from(description.as_str()));
    }
    schema
}
