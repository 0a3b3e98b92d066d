//! A user's files: tables and MAT-files, and what they hold.

mod array;
mod columns;
mod dialect;
mod header;
mod mat;
mod network;
mod sheet;

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use indexmap::{IndexMap, IndexSet};
use sha2::{Digest, Sha256};

use array::Array;
pub(crate) use array::csv;
pub(crate) use columns::{Series, series, vector};
pub(crate) use header::{match_names, node_name};
pub(crate) use network::{Square, edges, positions, square};
use sheet::{RowLimit, Sheet};

use crate::spec::FileSpec;
use crate::{Document, limits};

/// Reads a whole file, unless it is larger than `limit`.
pub(crate) fn read(path: &Path, limit: u64) -> Result<Vec<u8>, String> {
    let cannot = |error: std::io::Error| format!("cannot read it: {error}");
    let (file, mut bytes) = (std::fs::File::open(path).map_err(cannot)?, Vec::new());
    let size = file.metadata().map_err(cannot)?.len();
    // A pipe or a device states no size.
    if size > limit || file.take(limit + 1).read_to_end(&mut bytes).map_err(cannot)? as u64 > limit {
        return Err(format!("the file is larger than the limit of {} MiB", limit >> 20));
    }
    Ok(bytes)
}

/// UTF-8, or what a byte-order mark says.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, String> {
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    match text.find(['\0', if damaged { char::REPLACEMENT_CHARACTER } else { '\0' }]) {
        Some(at) => {
            Err(format!("line {}: this is not UTF-8 text; save it as such", 1 + text[..at].matches('\n').count()))
        }
        None => Ok(text.into_owned()),
    }
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// The input files of a study. Each is read once, so all points of a sweep see the same bytes.
pub(crate) struct Inputs {
    folder: PathBuf,
    attachments: IndexMap<String, Arc<[u8]>>,
    files: Mutex<IndexMap<String, Arc<[u8]>>>,
    sheets: Mutex<HashMap<(FileSpec, bool), Arc<Sheet>>>,
    notes: Mutex<IndexSet<String>>,
}

/// Tells the user about something in a file that was passed over or taken in one of two ways.
pub(crate) type Note<'a> = &'a dyn Fn(String);

impl Inputs {
    pub fn new(document: &Document) -> Self {
        let (folder, attachments) = (document.folder.clone(), document.attachments.clone());
        Self { folder, attachments, files: Mutex::default(), sheets: Mutex::default(), notes: Mutex::default() }
    }

    /// The SHA-256 of each file read so far.
    pub fn hashes(&self) -> IndexMap<String, String> {
        lock(&self.files).iter().map(|(name, bytes)| (name.clone(), sha256(bytes))).collect()
    }

    pub fn note(&self, note: String) {
        lock(&self.notes).insert(note);
    }

    pub fn notes(&self) -> Vec<String> {
        lock(&self.notes).iter().cloned().collect()
    }

    fn bytes(&self, name: &str) -> Result<Arc<[u8]>, String> {
        let mut files = lock(&self.files);
        if !files.contains_key(name) {
            let bytes = match self.attachments.get(name) {
                Some(bytes) => bytes.clone(),
                None => read(&self.folder.join(name), limits::FILE_BYTES)?.into(),
            };
            files.insert(name.into(), bytes);
        }
        Ok(files[name].clone())
    }

    /// Runs a reader, and puts the file's path before its error and its notes.
    pub fn with<T>(&self, spec: &FileSpec, reader: impl FnOnce(&Source) -> Result<T, String>) -> Result<T, String> {
        let path = self.folder.join(&spec.file);
        let note = |note: String| self.note(format!("{}: {note}", path.display()));
        reader(&Source { inputs: self, spec, note: &note }).map_err(|cause| format!("{}: {cause}", path.display()))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// One input file, as a reader sees it.
pub(crate) struct Source<'a> {
    inputs: &'a Inputs,
    spec: &'a FileSpec,
    note: Note<'a>,
}

impl Source<'_> {
    pub fn text(&self) -> Result<String, String> {
        decode(&self.inputs.bytes(&self.spec.file)?)
    }

    /// The matrix that is asked for, if the file is a MAT-file. `save -ascii` gives a table that name too.
    fn array(&self) -> Result<Option<Array>, String> {
        let bytes = self.inputs.bytes(&self.spec.file)?;
        let is_mat =
            mat::is_mat(&bytes) || (self.spec.file.to_lowercase().ends_with(".mat") && decode(&bytes).is_err());
        is_mat.then(|| mat::read(&bytes, self.spec.variable.as_deref())).transpose()
    }

    /// The file as a table of which no one column is picked.
    fn whole_sheet(&self, most_rows: RowLimit) -> Result<Arc<Sheet>, String> {
        match (self.array()?, &self.spec.variable) {
            (Some(array), _) => {
                Sheet::parse(&csv(array.columns, &array.dense()?), false, Some(most_rows)).map(Arc::new)
            }
            (None, Some(name)) => Err(format!("`variable: {name}` needs a MAT-file, and this is a table")),
            (None, None) => self.sheet(false, Some(most_rows)),
        }
    }

    /// The file as a table. `one_column` says that a single column is plausible, so a comma may be a decimal one.
    fn sheet(&self, one_column: bool, most_rows: Option<RowLimit>) -> Result<Arc<Sheet>, String> {
        let key = (self.spec.clone(), one_column);
        if let Some(sheet) = lock(&self.inputs.sheets).get(&key) {
            return Ok(sheet.clone());
        }
        let sheet = Arc::new(Sheet::parse(&self.text()?, one_column, most_rows)?);
        lock(&self.inputs.sheets).insert(key, sheet.clone());
        Ok(sheet)
    }
}
