//! The JSON Schema of experiment files, from which editors complete and check them.

use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use difflab_algorithms::{Kind, Registry};

use crate::spec::{Experiment, read_rule};
use crate::{Document, Error};

/// The JSON Schema of an experiment file, with the rules of `registry`.
pub fn schema(registry: &Registry) -> Value {
    let mut generator = SchemaSettings::draft07().into_generator();
    registry.define_schemas(&mut generator);
    let mut schema = generator.into_root_schema_for::<Experiment>().to_value();
    schema["patternProperties"] = json!({"^x-": {}});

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

/// The same for one experiment, whose own rules are then completed and checked too.
pub fn schema_of(document: &Document, registry: &Registry) -> Result<Value, Error> {
    let written = document.tree["rules"].as_object().into_iter().flatten();
    let rules: Result<_, _> = written.map(|(name, tree)| Ok((name.clone(), read_rule(name, tree)?))).collect();
    let mut schema = schema(&document.register(&rules.map_err(|fault| document.error(fault))?, registry)?);
    schema["if"] = false.into();
    Ok(schema)
}
