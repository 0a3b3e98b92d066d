//! `manifest.json`: what made a result, and which files belong to it.

use std::path::Path;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::plan::Plan;
use crate::{Error, Mode, input};

/// What made a result, and which files belong to it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub(crate) format_version: u32,
    pub(crate) program: String,
    pub(crate) program_version: String,
    /// `run`, `predict` or `compare`.
    pub(crate) command: String,
    /// The experiment, after merges and `--set`.
    pub(crate) experiment: Value,
    /// The SHA-256 of each input file.
    pub(crate) inputs: IndexMap<String, String>,
    /// What their paths are relative to, seen from the result's folder.
    pub(crate) input_folder: Option<String>,
    /// The inputs that came from memory, and are stored with the result.
    pub(crate) attachments: Vec<String>,
    pub(crate) network: Size,
    /// What was drawn or read for the first point.
    pub(crate) drawn: Drawn,
    /// The files that difflab wrote here.
    pub(crate) files: Vec<String>,
    /// Their SHA-256, by which one that has since been edited is left alone.
    pub(crate) sha256: IndexMap<String, String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Size {
    pub nodes: usize,
    pub links: usize,
    pub components: usize,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Drawn {
    pub labels: Vec<String>,
    pub positions: Option<Vec<[f64; 2]>>,
    /// Pairs of places in `labels`, counted from 0.
    pub edges: Vec<(usize, usize)>,
    pub input_variance: Option<Vec<f64>>,
    pub noise_variance: Option<Vec<f64>>,
    pub system: Option<Vec<f64>>,
}

const FORMAT_VERSION: u32 = 1;

impl Manifest {
    /// The manifest's name in a result folder.
    pub const FILE: &str = "manifest.json";

    pub(crate) fn blank(command: &str) -> Self {
        let (program, program_version) = ("difflab".into(), env!("CARGO_PKG_VERSION").into());
        Self { format_version: FORMAT_VERSION, program, program_version, command: command.into(), ..Self::default() }
    }

    pub(crate) fn new(mode: Mode, experiment: Value, plan: &Plan) -> Self {
        let (network, signals) = (&plan.network, plan.signals.as_ref());
        let graph = &network.graph;
        Self {
            experiment,
            network: Size { nodes: graph.nodes(), links: graph.links(), components: graph.components().len() },
            drawn: Drawn {
                labels: network.labels.clone(),
                positions: network.positions.clone(),
                edges: graph.edges().collect(),
                input_variance: signals.map(|signals| signals.input_variance()),
                noise_variance: signals.and_then(|signals| signals.noise_variance()).map(Vec::from),
                system: signals.and_then(|signals| signals.system.clone()),
            },
            ..Self::blank(if mode == Mode::Predict { "predict" } else { "run" })
        }
    }

    /// Reads a manifest that difflab wrote.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let fail = |cause: String| Error::input(path.display(), cause);
        let text = input::read(path, u64::MAX - 1).and_then(|bytes| input::decode(&bytes)).map_err(fail)?;
        let unreadable = |error: serde_json::Error| fail(format!("this is not a manifest that difflab wrote: {error}"));
        #[derive(Deserialize)]
        struct Version {
            format_version: u32,
        }
        let Version { format_version } = serde_json::from_str(&text).map_err(unreadable)?;
        if format_version > FORMAT_VERSION {
            return Err(fail(format!(
                "it has format {format_version} and this difflab reads {FORMAT_VERSION}; upgrade"
            )));
        }
        let manifest: Self = serde_json::from_str(&text).map_err(unreadable)?;
        // These names are joined to the folder's path, and the files may be replaced.
        let is_plain = |name: &&String| Path::new(name).file_name().is_some_and(|last| last == name.as_str());
        match manifest.files.iter().chain(&manifest.attachments).find(|name| !is_plain(name)) {
            Some(name) => Err(fail(format!("it lists `{name}`, which is not a file in its own folder"))),
            None => Ok(manifest),
        }
    }

    /// Reads the manifest of a run or a prediction.
    pub(crate) fn of_result(path: &Path) -> Result<Self, Error> {
        let manifest = Some(Self::read(path)?).filter(|manifest| manifest.command != "compare");
        manifest.ok_or_else(|| Error::input(path.display(), "this folder holds a comparison, not a result"))
    }

    /// JSON with each list of plain values on one line.
    pub(crate) fn to_json(&self) -> String {
        let mut text = String::new();
        write(&serde_json::to_value(self).expect("its keys are text"), 0, &mut text);
        text + "\n"
    }
}

fn write(value: &Value, depth: usize, out: &mut String) {
    let Some(map) = value.as_object().filter(|map| !map.is_empty()) else {
        return out.push_str(&value.to_string());
    };
    for (index, (key, value)) in map.iter().enumerate() {
        let opening = if index == 0 { '{' } else { ',' };
        out.push_str(&format!("{opening}\n{}{}: ", "  ".repeat(depth + 1), Value::from(key.as_str())));
        write(value, depth + 1, out);
    }
    out.push_str(&format!("\n{}}}", "  ".repeat(depth)));
}
