//! The JSON Schema of experiment files, from which editors complete and check them.

use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use difflab_algorithms::{Kind, Registry};

use crate::spec::{Experiment, read_rule};
use crate::tune::goal_columns;
use crate::{Document, Error};

/// The JSON Schema of an experiment file, with the rules of `registry`.
pub fn schema(registry: &Registry) -> Value {
    let mut generator = SchemaSettings::draft07().into_generator();
    registry.define_schemas(&mut generator);
    let mut schema = generator.into_root_schema_for::<Experiment>().to_value();
    schema["patternProperties"] = json!({"^x-": {}});

    allow_tuning(&mut schema["definitions"]);

    // A file with rules of its own may name any rule. In others, an unknown name is a slip.
    let any_rule = json!({"type": ["string", "object"], "minProperties": 1, "maxProperties": 1});
    let mut known = Map::new();
    for kind in Kind::ALL {
        let (name, known_name) = (kind.definition(), format!("Known{}", kind.definition()));
        let reference = json!({"$ref": format!("#/definitions/{known_name}")});
        schema["definitions"][&known_name] = schema["definitions"][&name].take();
        schema["definitions"][&name] = json!({"anyOf": [reference, any_rule]});
        let others: &[&str] = if kind == Kind::Combine { &["share", "weights"] } else { &[] };
        known.extend(others.iter().chain([&kind.key()]).map(|key| (key.to_string(), reference.clone())));
    }
    schema["if"] = json!({"anyOf": [{"required": ["rules"]}, {"required": ["include"]}]});
    schema["else"] = json!({"properties": {"algorithms": {"additionalProperties": {"properties": known}}}});
    schema
}

/// Lets each number of an algorithm be `{tune: [low, high]}`, and describes its `goal`.
fn allow_tuning(definitions: &mut Value) {
    fn widen(schema: &mut Value) {
        let types = [&schema["type"]].into_iter().chain(schema["type"].as_array().into_iter().flatten());
        if types.into_iter().any(|kind| kind == "number" || kind == "integer") {
            let description = schema["description"].as_str().unwrap_or("A number.").to_string();
            *schema = json!({"description": description, "anyOf": [schema.take(), {"$ref": "#/definitions/Tune"}]});
        } else if let Value::Object(map) = schema {
            map.values_mut().for_each(widen);
        } else if let Value::Array(items) = schema {
            items.iter_mut().for_each(widen);
        }
    }
    for name in Kind::ALL.map(Kind::definition).into_iter().chain(["AlgorithmSpec", "PerNode"].map(String::from)) {
        widen(&mut definitions[name]);
    }
    let pair = json!({"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 2});
    definitions["Tune"] = json!({
        "description": "The range in which to search for the value that meets the algorithm's `goal`.",
        "type": "object", "properties": {"tune": pair}, "required": ["tune"], "additionalProperties": false,
    });
    let (target, names) =
        (json!({"anyOf": [{"type": "number"}, {"const": "baseline"}]}), || goal_columns().map(|column| column.name));
    let limits = json!({"type": "object", "properties": {"max": target, "min": target}, "additionalProperties": false});
    let objectives = ["minimize", "minimise", "maximize", "maximise"]
        .map(|key| (key.into(), json!({"enum": names().collect::<Vec<_>>()})));
    let keys: Map<_, _> =
        names().map(|name| (name.into(), json!({"anyOf": [target, limits]}))).chain(objectives).collect();
    let goal = &mut definitions["AlgorithmSpec"]["properties"]["goal"];
    (goal["properties"], goal["additionalProperties"]) = (keys.into(), false.into());
}

/// The same for one experiment, whose own rules are then completed and checked too.
pub fn schema_of(document: &Document, registry: &Registry) -> Result<Value, Error> {
    let written = document.tree["rules"].as_object().into_iter().flatten();
    let rules: Result<_, _> = written.map(|(name, tree)| Ok((name.clone(), read_rule(name, tree)?))).collect();
    let mut schema = schema(&document.register(&rules.map_err(|fault| document.error(fault))?, registry)?);
    schema["if"] = false.into();
    Ok(schema)
}
