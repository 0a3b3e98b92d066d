//! The input files of a study, and one of them as a reader sees it.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::{IndexMap, IndexSet};
use sha2::{Digest, Sha256};

use crate::array::Array;
use crate::bytes::{decode, read_bytes};
use crate::table::sheet::{RowLimit, Sheet};
use crate::{formats, limits};

/// Why a file cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// The line or the variable, what was found there, and what would work.
    pub cause: String,
}

/// The input files of a study. Each is read once, so all points of a sweep see the same bytes.
pub struct Files {
    folder: PathBuf,
    in_memory: IndexMap<String, Arc<[u8]>>,
    read: Mutex<IndexMap<String, Arc<[u8]>>>,
    sheets: Mutex<HashMap<(String, bool), Arc<Sheet>>>,
    notes: Mutex<IndexSet<String>>,
}

impl Files {
    /// Names are paths from `folder`, unless they are those of files `in_memory`.
    pub fn new(folder: PathBuf, in_memory: IndexMap<String, Arc<[u8]>>) -> Self {
        Self { folder, in_memory, read: Mutex::default(), sheets: Mutex::default(), notes: Mutex::default() }
    }

    /// One file. `variable` picks a MAT-file's variable or a table's column.
    pub fn open<'a>(&'a self, name: &'a str, variable: Option<&'a str>) -> InputFile<'a> {
        InputFile { files: self, name, variable }
    }

    /// The SHA-256 of each file read so far.
    pub fn hashes(&self) -> IndexMap<String, String> {
        lock(&self.read).iter().map(|(name, bytes)| (name.clone(), hex::encode(Sha256::digest(bytes)))).collect()
    }

    /// Keeps something that the user should know, once.
    pub fn note(&self, note: String) {
        lock(&self.notes).insert(note);
    }

    /// The notes so far.
    pub fn notes(&self) -> Vec<String> {
        lock(&self.notes).iter().cloned().collect()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One input file. Its methods read it as one content or another.
pub struct InputFile<'a> {
    files: &'a Files,
    name: &'a str,
    pub(crate) variable: Option<&'a str>,
}

impl InputFile<'_> {
    /// An error about this file, or about what was read from it.
    pub fn error(&self, cause: impl Display) -> Error {
        Error { path: self.files.folder.join(self.name), cause: cause.to_string() }
    }

    pub(crate) fn note(&self, note: String) {
        self.files.note(self.error(note).to_string());
    }

    fn bytes(&self) -> Result<Arc<[u8]>, String> {
        let mut read = lock(&self.files.read);
        if !read.contains_key(self.name) {
            let bytes = match self.files.in_memory.get(self.name) {
                Some(bytes) => bytes.clone(),
                None => read_bytes(&self.files.folder.join(self.name), limits::FILE_BYTES)?.into(),
            };
            read.insert(self.name.into(), bytes);
        }
        Ok(read[self.name].clone())
    }

    pub(crate) fn text(&self) -> Result<String, String> {
        decode(&self.bytes()?)
    }

    /// The matrix that is asked for, unless the file is a table.
    pub(crate) fn matrix(&self) -> Result<Option<Array>, String> {
        formats::matrix(self.name, &self.bytes()?, self.variable)
    }

    /// The file as a table of which no one column is picked.
    pub(crate) fn whole_sheet(&self, most_rows: RowLimit) -> Result<Arc<Sheet>, String> {
        match self.variable {
            Some(name) => Err(format!("`variable: {name}` needs a MAT-file, and this is a table")),
            None => self.sheet(false, Some(most_rows)),
        }
    }

    /// The file as a table. `one_column` says that a single column is plausible, so a comma may be a decimal one.
    pub(crate) fn sheet(&self, one_column: bool, most_rows: Option<RowLimit>) -> Result<Arc<Sheet>, String> {
        let key = (self.name.to_string(), one_column);
        if let Some(sheet) = lock(&self.files.sheets).get(&key) {
            return Ok(sheet.clone());
        }
        let sheet = Arc::new(Sheet::parse(&self.text()?, one_column, most_rows)?);
        lock(&self.files.sheets).insert(key, sheet.clone());
        Ok(sheet)
    }
}
