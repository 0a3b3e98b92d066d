//! The keys that name an input file and settle how it is read.

use std::borrow::Cow;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, de::Error as _};
use serde_json::Value;

use difflab_algorithms::with_file_keys;
use difflab_readers::{Files, Header, InputFile, Marker, Request};
use difflab_results::settings::show;

use crate::error::Fault;

/// A path, or `{file, …}` with the keys of [`Request`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(transparent)]
pub struct FileSpec {
    written: Value,
    #[serde(skip)]
    request: Box<Request>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    file: String,
    variable: Option<String>,
    sheet: Option<String>,
    header: Option<Value>,
    node_column: Option<String>,
    time_column: Option<String>,
    transpose: Option<bool>,
    missing: Option<Value>,
    symmetrize: Option<bool>,
    directed: Option<bool>,
}

impl FileSpec {
    /// The keys beside `file`.
    pub const KEYS: [&str; 9] =
        ["variable", "sheet", "header", "node_column", "time_column", "transpose", "missing", "symmetrize", "directed"];

    pub fn open<'a>(&self, files: &'a Files) -> InputFile<'a> {
        files.open(self.request().clone())
    }

    pub fn read(tree: &Value) -> Result<Self, Fault> {
        Self::read_beside(tree, &[])
    }

    /// `others` are the keys that may stand beside those of a file, and were taken out.
    fn read_beside(tree: &Value, others: &[&str]) -> Result<Self, Fault> {
        let written = match tree {
            Value::String(file) => serde_json::json!({"file": file}),
            Value::Object(_) => tree.clone(),
            _ => return Err(Fault::new("", "expected a path, or {file, variable}")),
        };
        let Keys { file, variable, sheet, header, node_column, time_column, transpose, missing, symmetrize, directed } =
            Fault::read_beside(&written, others)?;
        if symmetrize == Some(true) && directed == Some(true) {
            return Err(Fault::new("directed", "give either this or `symmetrize`"));
        }
        let request = Request {
            file,
            variable,
            sheet,
            node_column,
            time_column,
            header: header.as_ref().map(read_header).transpose()?,
            transpose: transpose == Some(true),
            missing: missing.as_ref().map(read_markers).transpose()?,
            symmetrize: symmetrize == Some(true),
            directed: directed == Some(true),
        };
        Ok(Self { written, request: Box::new(request) })
    }

    pub fn request(&self) -> &Request {
        &self.request
    }
}

fn read_header(tree: &Value) -> Result<Header, Fault> {
    match (tree.as_bool(), tree.as_u64()) {
        (Some(true), _) => Ok(Header::First),
        (Some(false), _) => Ok(Header::Absent),
        (_, Some(line @ 1..)) => Ok(Header::Line(line as usize)),
        _ => Err(Fault::new("header", format!("found {tree}, expected true, false, or its line, counted from 1"))),
    }
}

fn read_markers(tree: &Value) -> Result<Vec<Marker>, Fault> {
    let marker = |item: &Value| match item {
        Value::Number(_) | Value::String(_) => Ok(Marker::of(&show(item))),
        _ => Err(Fault::new("missing", format!("found {item}, expected a number, a word, or a list of them"))),
    };
    tree.as_array().map_or(std::slice::from_ref(tree), Vec::as_slice).iter().map(marker).collect()
}

impl<'de> Deserialize<'de> for FileSpec {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::read(&Value::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

impl JsonSchema for FileSpec {
    fn schema_name() -> Cow<'static, str> {
        "File".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let mut schema =
            json_schema!({"type": ["string", "object"], "required": ["file"], "additionalProperties": false});
        with_file_keys(&mut schema);
        schema
    }
}

/// A list written in place, or a file that holds it.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Data {
    List(Arc<[Value]>),
    File(FileSpec),
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::Array(items) => Ok(Self::List(items.into())),
            number @ Value::Number(_) => Ok(Self::List([number].into())),
            other => FileSpec::read(&other).map(Self::File).map_err(D::Error::custom),
        }
    }
}

/// A file of node positions, and which nodes are linked.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[schemars(transform = with_file_keys, extend("required" = ["file"], "additionalProperties" = false))]
pub struct PositionsSpec {
    #[serde(flatten)]
    #[schemars(skip)]
    pub file: FileSpec,
    /// Those less than this far apart, in the file's own units.
    pub radius: Option<f64>,
    /// For longitudes and latitudes: those less than so many kilometres apart on the ground.
    pub radius_km: Option<f64>,
    /// Each node and so many of its nearest.
    pub nearest: Option<usize>,
}

impl PositionsSpec {
    fn read(mut tree: Value) -> Result<Self, Fault> {
        const REACH: [&str; 3] = ["radius", "radius_km", "nearest"];
        let [radius, radius_km, nearest] =
            REACH.map(|key| tree.as_object_mut().and_then(|map| map.shift_remove(key)).unwrap_or_default());
        Ok(Self {
            file: FileSpec::read_beside(&tree, &REACH)?,
            radius: Fault::read(&radius).map_err(|fault| fault.within("radius"))?,
            radius_km: Fault::read(&radius_km).map_err(|fault| fault.within("radius_km"))?,
            nearest: Fault::read(&nearest).map_err(|fault| fault.within("nearest"))?,
        })
    }
}

impl<'de> Deserialize<'de> for PositionsSpec {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::read(Value::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}
