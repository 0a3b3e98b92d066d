//! `manifest.json`: what made a result, and which files belong to it.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::ser::{Formatter, Serializer};

use difflab_algorithms::{Level, Network, Signals};

use crate::Error;

/// What made a result, and which files belong to it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub(crate) format_version: u32,
    pub(crate) program: String,
    /// The version of difflab.
    pub program_version: String,
    /// What was done.
    pub command: Command,
    /// The experiment, after merges and `--set`.
    pub experiment: Arc<Value>,
    /// The SHA-256 of each input file.
    pub inputs: IndexMap<String, String>,
    /// What their paths are relative to, seen from the result's folder.
    pub input_folder: Option<String>,
    /// The inputs that came from memory, and are stored with the result.
    pub attachments: Vec<String>,
    /// The size of the first point's network.
    pub network: Size,
    /// What was drawn or read for the first point.
    pub drawn: Drawn,
    /// What tuning found.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tuned: Vec<Tuned>,
    /// The files that difflab wrote here.
    pub files: Vec<String>,
    /// Their SHA-256, by which one that has since been edited is left alone.
    pub(crate) sha256: IndexMap<String, String>,
}

/// The command that wrote a folder.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    /// `difflab run`.
    #[default]
    Run,
    /// `difflab predict`.
    Predict,
    /// `difflab compare`.
    Compare,
}

/// What tuning found for one algorithm.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Tuned {
    /// The point of the sweep, counted from 1.
    pub point: usize,
    /// The algorithm's name.
    pub algorithm: String,
    /// Each value, by its dotted key within the algorithm. There are none if no candidate settled.
    pub values: IndexMap<String, f64>,
    /// The keys of those that lie at an end of their range, which may have decided them.
    pub at_ends: Vec<String>,
    /// How many candidates were tried, beside those of a model that led the search.
    pub candidates: usize,
    /// How it falls short of its goal. Empty if it does not.
    pub missed: String,
}

/// The size of a network.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Size {
    /// V.
    pub nodes: usize,
    /// Between distinct nodes.
    pub links: usize,
    /// The connected parts.
    pub components: usize,
}

/// What a seed or a file gave.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Drawn {
    /// The nodes' names.
    pub labels: Vec<String>,
    /// Their places, if all have one.
    pub positions: Option<Vec<[f64; 2]>>,
    /// Pairs of places in `labels`, counted from 0.
    pub edges: Vec<(usize, usize)>,
    /// How many of them, at the end of the list, carry data only from their first node to their second.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub one_way: Option<usize>,
    /// σ_u² of each node.
    pub input_variance: Option<Vec<f64>>,
    /// σ_v² of each node, if it is known.
    pub noise_variance: Option<Vec<f64>>,
    /// w°, if it is known and the same at all nodes.
    pub system: Option<Vec<f64>>,
    /// Otherwise each cluster's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub systems: Option<Vec<Vec<f64>>>,
    /// Each node's cluster then, counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clusters: Option<Vec<usize>>,
}

const FORMAT_VERSION: u32 = 1;

impl Manifest {
    /// The manifest's name in a result folder.
    pub const FILE: &str = "manifest.json";

    pub(crate) fn blank(command: Command) -> Self {
        let (program, program_version) = ("difflab".into(), env!("CARGO_PKG_VERSION").into());
        Self { format_version: FORMAT_VERSION, program, program_version, command, ..Self::default() }
    }

    /// The manifest of an experiment whose first point has this network and these signals. It lists no file yet.
    pub fn new(command: Command, experiment: Value, network: &Network, signals: Option<&Signals>) -> Self {
        let (graph, clustered) = (&network.graph, signals.filter(|signals| !signals.clusters.is_empty()));
        Self {
            experiment: experiment.into(),
            network: Size { nodes: graph.nodes(), links: graph.links(), components: graph.components().len() },
            drawn: Drawn {
                labels: network.labels.clone(),
                positions: network.positions.clone(),
                edges: graph.edges().collect(),
                one_way: graph.has_one_way_links().then(|| graph.one_way_links().count()),
                input_variance: signals.map(|signals| signals.input_variance()),
                noise_variance: signals.and_then(|signals| signals.noise_variance()).map(Vec::from),
                system: signals.filter(|_| clustered.is_none()).and_then(|signals| signals.system.clone()),
                systems: clustered.and_then(Signals::systems).map(|all| all.into_iter().map(Vec::from).collect()),
                clusters: clustered.map(|signals| signals.clusters.iter().map(|cluster| cluster + 1).collect()),
            },
            ..Self::blank(command)
        }
    }

    /// Reads a manifest that difflab wrote.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let fail = |cause: String| Error::unreadable(path, cause);
        let bytes = std::fs::read(path).map_err(|error| fail(format!("cannot read it: {error}")))?;
        // An editor may have added a byte-order mark.
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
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
    pub fn of_result(path: &Path) -> Result<Self, Error> {
        let manifest = Some(Self::read(path)?).filter(|manifest| manifest.command != Command::Compare);
        manifest.ok_or_else(|| Error::unreadable(path, "this folder holds a comparison, not a result"))
    }

    pub(crate) fn level(&self) -> Level {
        Level::given(self.drawn.system.as_ref().or(self.drawn.systems.iter().flatten().next()).map(Vec::as_slice))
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
