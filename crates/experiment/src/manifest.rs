//! `manifest.json`: what made a result, and which files belong to it.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::ser::{Formatter, Serializer};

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
    pub(crate) experiment: Arc<Value>,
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
            experiment: experiment.into(),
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
        let mut out = Serializer::with_formatter(Vec::new(), ListsInLine::default());
        self.serialize(&mut out).expect("its keys are text");
        String::from_utf8(out.into_inner()).expect("JSON is text") + "\n"
    }
}

/// Indents maps, but for those inside a list. It writes as it goes, since a tree of all links would take gigabytes.
#[derive(Default)]
struct ListsInLine {
    open_maps: usize,
    open_lists: usize,
    map_is_empty: bool,
}

impl ListsInLine {
    fn new_line<W: ?Sized + Write>(&self, out: &mut W) -> io::Result<()> {
        if self.open_lists == 0 { write!(out, "\n{}", "  ".repeat(self.open_maps)) } else { Ok(()) }
    }
}

impl Formatter for ListsInLine {
    fn begin_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.open_lists += 1;
        out.write_all(b"[")
    }

    fn end_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.open_lists -= 1;
        out.write_all(b"]")
    }

    fn begin_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.open_maps += 1;
        self.map_is_empty = true;
        out.write_all(b"{")
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.map_is_empty = false;
        out.write_all(if first { b"" } else { b"," })?;
        self.new_line(out)
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(if self.open_lists == 0 { b": " } else { b":" })
    }

    fn end_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.open_maps -= 1;
        if !std::mem::take(&mut self.map_is_empty) {
            self.new_line(out)?;
        }
        out.write_all(b"}")
    }
}
