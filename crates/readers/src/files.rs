//! The input files of a study, and one of them as a reader sees it.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::fmt::Display;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader, Cursor, Read, Seek};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::{IndexMap, IndexSet};
use sha2::{Digest, Sha256};

use crate::names::Nodes;
use crate::text::{cannot_read, read_bytes};
use crate::{Request, limits};

/// A file up to this size is kept in memory. A larger one is read from the disk as it is needed.
const KEPT_BYTES: u64 = 8 << 20;

/// Why a file cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// The line or the variable, what was found there, and what would work.
    pub cause: String,
}

/// What was last made of a request, and the hash of the nodes that it was made for.
type Remembered = (u64, Box<dyn Any + Send>);

/// The input files of a study. All points of a sweep see the same bytes.
#[derive(Default)]
pub struct Files {
    folder: PathBuf,
    kept: Mutex<IndexMap<String, Arc<[u8]>>>,
    hashes: Mutex<IndexMap<String, String>>,
    contents: Mutex<HashMap<(String, TypeId), Remembered>>,
    /// Each is whether it is a reading and not a note, the file that it is about, and its text.
    remarks: Mutex<IndexSet<(bool, String, String)>>,
}

impl Files {
    /// Names are paths from `folder`, unless they are those of files `in_memory`.
    pub fn new(folder: PathBuf, in_memory: IndexMap<String, Arc<[u8]>>) -> Self {
        Self { folder, kept: Mutex::new(in_memory), ..Self::default() }
    }

    /// One file.
    pub fn open(&self, request: impl Into<Request>) -> InputFile<'_> {
        InputFile { files: self, request: request.into() }
    }

    /// The SHA-256 of each file read so far.
    pub fn hashes(&self) -> IndexMap<String, String> {
        lock(&self.hashes).clone()
    }

    /// Keeps something that the user should know, once.
    pub fn note(&self, note: String) {
        lock(&self.remarks).insert((false, String::new(), note));
    }

    /// The notes so far.
    pub fn notes(&self) -> Vec<String> {
        self.lines(false)
    }

    /// Starts the notes and the readings afresh.
    pub(crate) fn forget_remarks(&self) {
        lock(&self.remarks).clear();
    }

    /// A line for each file read so far: its shape, its names and its missing values.
    pub fn readings(&self) -> Vec<String> {
        self.lines(true)
    }

    /// The readings or the notes, each with its file.
    pub(crate) fn remarks(&self, readings: bool) -> Vec<(String, String)> {
        let remarks = lock(&self.remarks);
        remarks
            .iter()
            .filter(|remark| remark.0 == readings)
            .map(|(_, file, text)| (file.clone(), text.clone()))
            .collect()
    }

    fn lines(&self, readings: bool) -> Vec<String> {
        let line = |(file, text): (String, String)| if file.is_empty() { text } else { format!("{file}: {text}") };
        self.remarks(readings).into_iter().map(line).collect()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One input file. Its methods read it as one content or another.
pub struct InputFile<'a> {
    pub(crate) files: &'a Files,
    pub(crate) request: Request,
}

impl InputFile<'_> {
    /// An error about this file, or about what was read from it.
    pub fn error(&self, cause: impl Display) -> Error {
        Error { path: self.files.folder.join(&self.request.file), cause: cause.to_string() }
    }

    /// Keeps something that the user should know about this file.
    pub fn note(&self, note: String) {
        let path = self.files.folder.join(&self.request.file);
        lock(&self.files.remarks).insert((false, path.display().to_string(), note));
    }

    /// Says in one line what was read.
    pub fn report(&self, reading: String) {
        let Request { file, variable, sheet, .. } = &self.request;
        let parts: String = [sheet, variable].into_iter().flatten().map(|part| format!(" [{part}]")).collect();
        lock(&self.files.remarks).insert((true, format!("{file}{parts}"), reading));
    }

    /// What `read` makes of the file for these nodes, unless it has just done so.
    pub(crate) fn remembered<T: Clone + Send + 'static>(
        &self,
        nodes: Nodes,
        read: impl FnOnce() -> Result<T, String>,
    ) -> Result<T, Error> {
        let (key, mut hasher) = ((format!("{:?}", self.request), TypeId::of::<T>()), DefaultHasher::new());
        nodes.hash(&mut hasher);
        let contents = &self.files.contents;
        if let Some((_, content)) = lock(contents).get(&key).filter(|(nodes, _)| *nodes == hasher.finish()) {
            return Ok(content.downcast_ref::<T>().expect("the key has its type").clone());
        }
        let content = read().map_err(|cause| self.error(cause))?;
        lock(contents).insert(key, (hasher.finish(), Box::new(content.clone())));
        Ok(content)
    }

    /// The file's bytes, from the start.
    pub(crate) fn bytes(&self) -> Result<Box<dyn Read>, String> {
        let (name, mut kept) = (&self.request.file, lock(&self.files.kept));
        let path = self.files.folder.join(name);
        let is_large = || path.metadata().is_ok_and(|file| (KEPT_BYTES..=limits::FILE_BYTES).contains(&file.len()));
        if !kept.contains_key(name) && is_large() {
            let mut file = File::open(&path).map_err(cannot_read)?;
            let hash = hash(BufReader::with_capacity(1 << 16, &file))?;
            if *lock(&self.files.hashes).entry(name.clone()).or_insert(hash.clone()) != hash {
                return Err("it changed while it was being read".into());
            }
            file.rewind().map_err(cannot_read)?;
            return Ok(Box::new(file.take(limits::FILE_BYTES)));
        }
        if !kept.contains_key(name) {
            kept.insert(name.clone(), read_bytes(&path, limits::FILE_BYTES)?.into());
        }
        if let indexmap::map::Entry::Vacant(entry) = lock(&self.files.hashes).entry(name.clone()) {
            entry.insert(hash(&kept[name][..])?);
        }
        Ok(Box::new(Cursor::new(kept[name].clone())))
    }
}

fn hash(mut bytes: impl BufRead) -> Result<String, String> {
    let mut hash = Sha256::new();
    while let piece @ [_, ..] = bytes.fill_buf().map_err(cannot_read)? {
        hash.update(piece);
        let length = piece.len();
        bytes.consume(length);
    }
    Ok(hex::encode(hash.finalize()))
}
