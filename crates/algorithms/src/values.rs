//! Settings that may differ between nodes and change at given instants.

use std::borrow::Cow;

use rand::RngExt;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Error, stream};

/// The values that a number may take.
#[derive(Debug, Clone, Copy)]
pub struct Bounds {
    words: &'static str,
    holds: fn(f64) -> bool,
}

impl Bounds {
    /// Any finite x.
    pub const ANY: Self = Self::new("finite", |_| true);
    /// x > 0.
    pub const POSITIVE: Self = Self::new("above 0", |x| x > 0.0);
    /// x ≥ 0.
    pub const NOT_NEGATIVE: Self = Self::new("0 or more", |x| x >= 0.0);
    /// 0 ≤ x ≤ 1.
    pub const PROBABILITY: Self = Self::new("from 0 to 1", |x| (0.0..=1.0).contains(&x));
    /// 0 < x ≤ 1.
    pub const FRACTION: Self = Self::new("above 0 and at most 1", |x| x > 0.0 && x <= 1.0);
    /// x ≥ 1.
    pub const AT_LEAST_ONE: Self = Self::new("1 or more", |x| x >= 1.0);

    /// Small enough that squares of powers stay finite.
    pub const AMPLITUDE: Self = Self::new("at most 1e30 in size", |x| x.abs() <= 1e30);

    /// `words` completes the sentence "it must be …".
    pub const fn new(words: &'static str, holds: fn(f64) -> bool) -> Self {
        Self { words, holds }
    }

    /// Returns `value` if it is finite and within the bounds.
    pub fn check(self, key: &str, value: f64) -> Result<f64, Error> {
        if value.is_finite() && (self.holds)(value) {
            Ok(value)
        } else {
            Err(Error::new(key, format!("found {value}, but it must be {}", self.words)))
        }
    }
}

/// A per-node setting as the user wrote it: a number, a list, `{uniform: [low, high]}`, or
/// `{schedule: [{from, value}, …]}` of those. Front ends turn `{file, variable}` into a list.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PerNode(Value);

impl PartialEq for PerNode {
    /// 1 is 1.0.
    fn eq(&self, other: &Self) -> bool {
        self.0.as_f64().map_or(self.0 == other.0, |number| other.0.as_f64() == Some(number))
    }
}

impl From<f64> for PerNode {
    fn from(value: f64) -> Self {
        Self(value.into())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenStage {
    from: usize,
    value: PerNode,
}

impl PerNode {
    /// One value for each node, with no schedule. Uniform draws depend on `seed` and `key` alone, so algorithms that
    /// ask for the same range get the same values.
    pub fn constant(&self, key: &str, bounds: Bounds, nodes: usize, seed: u64) -> Result<Vec<f64>, Error> {
        self.draw(key, bounds, nodes, seed).map_err(|error| error.within(key))
    }

    /// One value for each node and instant.
    pub fn scheduled(&self, key: &str, bounds: Bounds, nodes: usize, seed: u64) -> Result<NodeValues, Error> {
        let Some(schedule) = self.only("schedule") else {
            return self.constant(key, bounds, nodes, seed).map(NodeValues::from);
        };
        let written: Vec<WrittenStage> = Error::read(schedule).map_err(|e| e.within(&format!("{key}.schedule")))?;
        if written.first().is_none_or(|first| first.from != 1) || !written.is_sorted_by(|a, b| a.from < b.from) {
            let message = "the first stage must have `from: 1`, and each later one a larger `from`";
            return Err(Error::new(format!("{key}.schedule"), message));
        }
        let stages = written.iter().enumerate().map(|(index, stage)| {
            let place = |error: Error| error.within(&format!("{key}.schedule[{index}].value"));
            Ok(Stage { from: stage.from, values: stage.value.draw(key, bounds, nodes, seed).map_err(place)? })
        });
        Ok(NodeValues { stages: stages.collect::<Result<_, Error>>()? })
    }

    fn only(&self, key: &str) -> Option<&Value> {
        self.0.as_object().filter(|map| map.len() == 1)?.get(key)
    }

    fn draw(&self, purpose: &str, bounds: Bounds, nodes: usize, seed: u64) -> Result<Vec<f64>, Error> {
        if let Some(value) = self.0.as_f64() {
            Ok(vec![bounds.check("", value)?; nodes])
        } else if self.0.is_array() {
            let list: Vec<f64> = Error::read(&self.0)?;
            if list.len() != nodes {
                let advice = "give one value for each node, or a single number for all";
                return Err(Error::new("", format!("found {} values for {nodes} nodes; {advice}", list.len())));
            }
            list.iter().enumerate().map(|(index, &value)| bounds.check(&format!("[{index}]"), value)).collect()
        } else if let Some(range) = self.only("uniform") {
            let (low, high) = match Error::read::<[f64; 2]>(range) {
                Ok([low, high]) if low <= high => (bounds.check("uniform", low)?, bounds.check("uniform", high)?),
                _ => return Err(Error::new("uniform", format!("found {range}, expected [low, high] with low ≤ high"))),
            };
            let mut generator = stream(seed, &format!("values of {purpose}"), 0);
            Ok((0..nodes).map(|_| low + (high - low) * generator.random::<f64>()).collect())
        } else if self.only("schedule").is_some() {
            Err(Error::new("", "this cannot follow a schedule"))
        } else {
            let forms = "a number, a list with one for each node, {uniform: [low, high]} or {file, variable}";
            Err(Error::new("", format!("found {}, expected {forms}", self.0)))
        }
    }
}

impl JsonSchema for PerNode {
    fn schema_name() -> Cow<'static, str> {
        "PerNode".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let numbers = generator.subschema_for::<Vec<f64>>();
        let stage = json_schema!({
            "type": "object", "required": ["from", "value"], "additionalProperties": false,
            "properties": {"from": {"type": "integer", "minimum": 1}, "value": generator.subschema_for::<Self>()},
        });
        let mut object = json_schema!({
            "type": "object", "additionalProperties": false,
            "properties": {"uniform": generator.subschema_for::<[f64; 2]>(), "schedule": {"type": "array", "items": stage}},
        });
        with_file_keys(&mut object);
        json_schema!({"anyOf": [{"type": "number"}, numbers, object]})
    }
}

/// Adds to an object's schema the keys with which front ends read a value from a file.
pub fn with_file_keys(schema: &mut Schema) {
    let keys = [
        ("file", json!("string"), "Its path, from the experiment's folder."),
        ("variable", json!(["string", "integer"]), "A variable, an array, a column or a channel of the file."),
        ("sheet", json!(["string", "integer"]), "A workbook's sheet, by its name or its place from 1."),
        ("header", json!(["boolean", "integer"]), "Whether a table has a header, or on which line."),
        ("node_column", json!(["string", "integer"]), "The column of a table that names the nodes."),
        ("time_column", json!(["string", "integer"]), "The column of times, in long format."),
        ("transpose", json!("boolean"), "Whether rows and columns change places."),
        ("missing", json!(["number", "string", "array"]), "What stands for a missing value, such as -999."),
        ("symmetrize", json!("boolean"), "Whether a network's one-way link counts as a link."),
        ("directed", json!("boolean"), "Whether a network's links keep their directions."),
    ];
    let properties = schema.ensure_object().entry("properties").or_insert(json!({}));
    for (key, kind, description) in keys {
        properties[key] = json!({"type": kind, "description": description});
    }
}

/// The values that hold from one instant until the next stage.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    /// The first instant n, counted from 1.
    pub from: usize,
    /// One value for each node.
    pub values: Vec<f64>,
}

/// A checked value for each node and instant. Rules read it with [`Node::value`](crate::Node::value).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NodeValues {
    pub(crate) stages: Vec<Stage>,
}

impl From<Vec<f64>> for NodeValues {
    fn from(values: Vec<f64>) -> Self {
        Self { stages: vec![Stage { from: 1, values }] }
    }
}

impl NodeValues {
    /// The values at n = 1.
    pub fn first(&self) -> &[f64] {
        &self.stages[0].values
    }

    /// What `change` makes of each node's values.
    pub fn map(mut self, change: impl Fn(usize, f64) -> f64) -> Self {
        let values = self.stages.iter_mut().flat_map(|stage| stage.values.iter_mut().enumerate());
        values.for_each(|(node, value)| *value = change(node, *value));
        self
    }

    /// The stages in order. The first starts at n = 1.
    pub fn stages(&self) -> &[Stage] {
        &self.stages
    }

    /// The value of `node` at instant `time`.
    #[inline(always)]
    pub fn at(&self, time: usize, node: usize) -> f64 {
        match &self.stages[..] {
            [only] => only.values[node],
            stages => stages[stages.partition_point(|stage| stage.from <= time) - 1].values[node],
        }
    }
}
