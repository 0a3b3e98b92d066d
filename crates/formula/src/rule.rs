//! A whole rule, checked: its parameters, its state and its bodies.

use indexmap::IndexMap;
use serde_json::Value;

use crate::token::{is_name, normal_name};
use crate::{Body, Definition, Input, Mistake, Operation, Program, Shape, check, limits};

/// A checked rule.
#[derive(Debug, Clone, Default)]
pub struct Rule {
    /// As it was written.
    pub definition: Definition,
    /// Its parameters.
    pub parameters: Vec<Parameter>,
    /// What must hold of them.
    pub requirements: Vec<Requirement>,
    /// Its `state`, and then its `link_state`.
    pub states: Vec<State>,
    bodies: Vec<(Body, Program)>,
}

/// A number at each node, which an algorithm gives.
#[derive(Debug, Clone)]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// What it is if the algorithm gives none.
    pub fallback: Fallback,
}

/// A parameter's default.
#[derive(Debug, Clone)]
pub enum Fallback {
    /// It has none.
    Required,
    /// A per-node value, in any of its forms.
    Written(Value),
    /// A number that follows from the network and the signals, such as `V`.
    Computed(Program),
}

/// A condition on the parameters.
#[derive(Debug, Clone)]
pub struct Requirement {
    /// As it was written.
    pub text: String,
    /// Whether it holds at a node.
    pub program: Program,
}

/// What a rule keeps from instant to instant.
#[derive(Debug, Clone)]
pub struct State {
    /// Its name.
    pub name: String,
    /// Its shape.
    pub shape: Shape,
    /// Its first value, which may have a smaller shape.
    pub start: Program,
}

impl Rule {
    /// Checks everything that does not depend on an experiment.
    pub fn check(definition: &Definition) -> Result<Self, Mistake> {
        let mut rule = Self { definition: definition.clone(), ..Self::default() };
        check_keys(definition)?;
        for (name, default) in &definition.parameters {
            let fallback = match default {
                Value::String(text) if text != "required" => {
                    // It sees none of the parameters.
                    let bare = Self { definition: definition.clone(), ..Self::default() };
                    Fallback::Computed(bare.number(text).map_err(|m| m.under(&["parameters", name]))?)
                }
                Value::String(_) | Value::Null => Fallback::Required,
                written => Fallback::Written(written.clone()),
            };
            let name = rule.new_name("parameters", name)?;
            rule.parameters.push(Parameter { name, fallback });
        }
        for (place, text) in definition.require.iter().enumerate() {
            let program = rule.number(text).map_err(|mistake| mistake.under(&["require", &place.to_string()]))?;
            rule.requirements.push(Requirement { text: text.trim().into(), program });
        }
        rule.add_states("state", &definition.state)?;
        rule.add_states("link_state", &definition.link_state)?;
        for (body, text) in Body::ALL.into_iter().filter_map(|body| Some((body, definition.text(body)?))) {
            let program = check::body(&rule, body, text).map_err(|mistake| mistake.under(&[body.key()]))?;
            rule.bodies.push((body, program));
        }
        Ok(rule)
    }

    /// The program of a body, if the rule has it.
    pub fn body(&self, body: Body) -> Option<&Program> {
        self.bodies.iter().find(|(other, _)| *other == body).map(|(_, program)| program)
    }

    /// The program of an expression that must be one number at each node, with no chance in it.
    fn number(&self, text: &str) -> Result<Program, Mistake> {
        let program = check::setting(self, text)?;
        let is_plain = |value: &&crate::Value| match value.operation {
            Operation::Input(Input::Uniform(_) | Input::Normal(_)) | Operation::Mix => false,
            _ => value.shape == Shape::NUMBER,
        };
        match program.values.iter().find(|value| !is_plain(value)) {
            None => Ok(program),
            Some(_) => Err(Mistake::new(
                &(0..text.len()),
                "expected a plain number at each node",
                "a vector, a link's value or a random one can be the first value of a `state`",
            )),
        }
    }

    fn add_states(&mut self, key: &str, written: &IndexMap<String, Value>) -> Result<(), Mistake> {
        for (name, first) in written {
            let (path, advice) = ([key, name], "write a number, or a vector such as `zeros(M)`");
            let text = match first {
                Value::String(text) => text.clone(),
                Value::Number(_) | Value::Bool(_) => first.to_string(),
                _ => return Err(Mistake::of_key(&path, format!("found {first} as a first value"), advice)),
            };
            let start = check::setting(self, &text).map_err(|mistake| mistake.under(&path))?;
            let found = start[start.result().expect("an expression has one")].shape;
            if found.on_links && key == "state" {
                return Err(Mistake::of_key(&path, format!("this is {found}"), "list it under `link_state`"));
            }
            let (name, shape) = (self.new_name(key, name)?, Shape { on_links: key == "link_state", ..found });
            self.states.push(State { name, shape, start });
        }
        Ok(())
    }

    /// A name of the rule's own may hide one such as `k` or `c`, but not what its bodies work on.
    fn new_name(&self, key: &str, written: &str) -> Result<String, Mistake> {
        let (name, has) = (normal_name(written), |body| self.definition.text(body).is_some());
        let mut own = self.parameters.iter().map(|p| &p.name).chain(self.states.iter().map(|state| &state.name));
        let is_taken = match name.as_str() {
            "w" | "u" | "e" | "M" | "file" => true,
            "x" => has(Body::Combine) || has(Body::Send),
            "message" | "bits" | "entries" => has(Body::Send),
            "sampled" => has(Body::Sample),
            _ => own.any(|other| *other == name),
        };
        match is_taken {
            true => {
                Err(Mistake::of_key(&[key, written], format!("`{name}` already has a meaning"), "choose another name"))
            }
            false => Ok(name),
        }
    }
}

fn check_keys(definition: &Definition) -> Result<(), Mistake> {
    let Definition { parameters, require, state, link_state, .. } = definition;
    let too_many = |key, count: usize| {
        let message = format!("found {count} entries; the limit is {}", limits::NAMES);
        if count > limits::NAMES { Err(Mistake::of_key(&[key], message, "use fewer")) } else { Ok(()) }
    };
    too_many("require", require.len())?;
    for (key, entries) in [("parameters", parameters), ("state", state), ("link_state", link_state)] {
        too_many(key, entries.len())?;
        if let Some(name) = entries.keys().find(|name| !is_name(name)) {
            let advice = match name.contains(')') {
                true => "inside `{ }` a comma ends an entry, so put a formula that has one in quotes",
                false => "a name has letters, digits and `_`, and starts with a letter",
            };
            return Err(Mistake::of_key(&[key], format!("`{name}` cannot be a name"), advice));
        }
    }
    if Body::ALL.iter().all(|&body| definition.text(body).is_none()) {
        return Err(Mistake::of_key(
            &[],
            "it has no equations",
            "add `adapt`, `sample`, `send`, `combine` or `strategy`",
        ));
    }
    if definition.learn.is_some() && definition.sample.is_none() {
        let advice = "add `sample: sampled = true`, and name the rule under `sampling:`";
        return Err(Mistake::of_key(&["learn"], "it runs only as part of a sampling rule", advice));
    }
    Ok(())
}
