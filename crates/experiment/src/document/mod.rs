//! An experiment as it was written: a tree of settings, and where its input files are.

mod defaults;
mod rules;
pub(crate) mod tree;
mod yaml;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value;

use difflab_readers::{limits::FILE_BYTES, read_bytes, read_text, to_npy};
use difflab_results::{Command, Sweep, read_whole};

pub(crate) use defaults::resolved;

use crate::error::Fault;
use crate::{Error, Manifest, Mode, limits};

/// An experiment as it was written. Nothing but its syntax is checked until it becomes a [`Study`](crate::Study).
#[derive(Debug, Clone)]
pub struct Document {
    /// What errors call it.
    pub(crate) name: String,
    pub(crate) tree: Value,
    /// What its paths are relative to.
    pub(crate) folder: PathBuf,
    /// Input files that exist only in memory.
    pub(crate) attachments: IndexMap<String, Arc<[u8]>>,
    /// The files that its rules were written in.
    sources: Vec<rules::Source>,
    /// The manifest that it was read from, if it was.
    pub(crate) origin: Option<Arc<Manifest>>,
}

impl Document {
    /// Reads an experiment file, or the `manifest.json` of a result.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let (name, folder) = (path.display().to_string(), path.parent().unwrap_or(Path::new("")));
        if path.file_name().is_some_and(|file| file == Manifest::FILE) {
            return read_whole(folder, || Self::from_manifest(path, folder));
        }
        let text = read_text(path, limits::YAML_BYTES);
        Self::from_yaml(&name, &text.map_err(|cause| Error::document(&name, cause))?, folder)
    }

    fn from_manifest(path: &Path, folder: &Path) -> Result<Self, Error> {
        let manifest = Manifest::of_result(path)?;
        let inputs = folder.join(manifest.input_folder.as_deref().unwrap_or_default());
        let mut document = Self::from_tree(&path.display().to_string(), Value::clone(&manifest.experiment), &inputs)?;
        for (name, path) in manifest.attachments.iter().map(|name| (name, folder.join(name))) {
            let bytes = read_bytes(&path, FILE_BYTES).map_err(|cause| Error::document(path.display(), cause))?;
            document.attach(name, bytes);
        }
        Ok(Self { origin: Some(Arc::new(manifest)), ..document })
    }

    /// An experiment from YAML text, whose paths are relative to `folder`.
    pub fn from_yaml(name: &str, text: &str, folder: &Path) -> Result<Self, Error> {
        let tree = yaml::parse(text, &Value::Null).map_err(|fault| Error::setting(name, fault))?;
        let source = rules::Source::new(name, text, &tree)?;
        let mut document = Self::from_tree(name, tree, folder)?;
        document.sources.insert(0, source);
        Ok(document)
    }

    /// An experiment from a tree with the YAML's keys, whose paths are relative to `folder`.
    pub fn from_tree(name: &str, mut tree: Value, folder: &Path) -> Result<Self, Error> {
        if !tree.is_object() {
            let advice = "expected `key: value` settings such as network and signals; `difflab init` writes a starter";
            return Err(Error::document(name, advice));
        }
        tree::tidy_numbers(&mut tree, "");
        let (attachments, sources) = (IndexMap::new(), Vec::new());
        let mut document = Self { name: name.into(), tree, folder: folder.into(), attachments, sources, origin: None };
        document.include().map(|()| document)
    }

    /// Applies `KEY=VALUE`, where the key is a dotted path and the value is YAML.
    pub fn set(&mut self, assignment: &str) -> Result<(), Error> {
        let fail = |cause: &dyn std::fmt::Display| Error::document(format!("--set {assignment}"), cause);
        let (key, text) = assignment.split_once('=').ok_or_else(|| fail(&"expected KEY=VALUE, such as runs=1000"))?;
        let key = key.trim();
        let is_prose = (key == "title" || key.ends_with("label")) && !text.starts_with(['"', '\'']);
        let value = if is_prose { text.into() } else { yaml::parse(text, &self.tree).map_err(|fault| fail(&fault))? };
        if key == "network.edges" {
            yaml::check_names(&value, text).map_err(|fault| self.error(fault))?;
        }
        self.set_value(key, value)
    }

    /// Sets the value at a dotted path. Null removes the key.
    pub fn set_value(&mut self, key: &str, value: Value) -> Result<(), Error> {
        let covers = |swept: &String| {
            key.strip_prefix(swept.as_str()).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        if Sweep::of(&self.tree).is_ok_and(|sweep| sweep.keys().any(covers)) {
            let message = "the sweep would replace this value; change the sweep, or first remove it with `sweep=null`";
            return Err(self.error(Fault::new(key, message)));
        }
        tree::set(&mut self.tree, key, value).map_err(|fault| self.error(fault))?;
        self.include()
    }

    /// Takes the title, the figure, the formats and the labels of another document.
    pub fn restyle(&mut self, other: &Self) -> Result<(), Error> {
        let shared = self.tree["algorithms"].as_object().into_iter().flat_map(|map| map.keys());
        let shared = shared.filter(|name| other.tree["algorithms"].get(name).is_some());
        let labels: Vec<_> =
            shared.map(|name| (format!("algorithms.{name}.label"), &other.tree["algorithms"][name]["label"])).collect();
        let looks = [
            ("title", &other.tree["title"]),
            ("figure", &other.tree["figure"]),
            ("output.formats", &other.tree["output"]["formats"]),
        ];
        let mut settings = looks.into_iter().chain(labels.iter().map(|(key, label)| (key.as_str(), *label)));
        settings
            .try_for_each(|(key, value)| tree::set(&mut self.tree, key, value.clone()))
            .map_err(|fault| other.error(fault))
    }

    /// Supplies the bytes of an input file that is not on disk. Saved results hold a copy.
    pub fn attach(&mut self, name: &str, bytes: Vec<u8>) {
        self.attachments.insert(name.into(), bytes.into());
    }

    /// Supplies a matrix, given row by row, as the NumPy file `name`, which ends in `.npy`.
    pub fn attach_matrix(&mut self, name: &str, columns: usize, values: &[f64]) {
        self.attach(name, to_npy(columns, values));
    }

    /// If it was read from a manifest, what was computed then.
    pub fn original_mode(&self) -> Option<Mode> {
        self.origin.as_ref().map(|manifest| match manifest.command {
            Command::Predict => Mode::Predict,
            _ if manifest.files.iter().any(|name| name.starts_with("export_")) => Mode::SimulateAndExport,
            _ => Mode::Simulate,
        })
    }

    pub(crate) fn error(&self, fault: Fault) -> Error {
        Error::setting(&self.name, fault)
    }
}
