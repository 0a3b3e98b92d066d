//! A result folder. Results appear whole or not at all, and only difflab's own, unedited files are ever replaced.
//!
//! New files are written to `.difflab/new` under the folder's [lock](super::lock), and the [journal](super::journal)
//! moves them in. The folder itself is never replaced, so it keeps its group, ACL and mode, and passes them on.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use indexmap::IndexMap;
use sha2::{Digest, Sha256};

use super::files::{Hashing, WORK, absent_is_fine, check_replaceable, or_here};
use super::journal::Journal;
use super::lock::Lock;
use crate::error::cannot_write;
use crate::{Error, Manifest};

/// A folder that is locked for one result.
pub struct Folder {
    path: PathBuf,
    _lock: Lock,
}

impl Folder {
    /// Creates and locks the folder, and checks that `files` can be written there without loss. A folder that was
    /// created goes again if nothing is saved.
    pub fn open(path: &Path, files: &[String]) -> Result<Self, Error> {
        let folder = Self::lock(path)?;
        folder.replaceable(files)?;
        Ok(folder)
    }

    /// Creates and locks the folder, and leaves the checks to the commit.
    pub(crate) fn lock(path: &Path) -> Result<Self, Error> {
        Self::try_lock(path)?.ok_or_else(|| Error::Busy(path.into()))
    }

    /// Locks the folder and completes a save that was cut short. `None` means that another writer has it.
    pub(super) fn try_lock(path: &Path) -> Result<Option<Self>, Error> {
        let path = or_here(path);
        let Some(lock) = Lock::take(&path.join(WORK)).map_err(cannot_write(path))? else { return Ok(None) };
        Journal::of(path).recover()?;
        Ok(Some(Self { path: path.into(), _lock: lock }))
    }

    /// Where the folder is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn work(&self, name: &str) -> PathBuf {
        self.path.join(WORK).join(name)
    }

    /// The manifest of the result that is here now, if there is one.
    pub(crate) fn manifest(&self) -> Result<Option<Manifest>, Error> {
        let path = self.path.join(Manifest::FILE);
        let refuse = |error| Error::ForeignManifest(Box::new(error));
        path.symlink_metadata().is_ok().then(|| Manifest::read(&path).map_err(refuse)).transpose()
    }

    /// The files of the last result, once it is certain that replacing them with `files` loses nothing.
    fn replaceable(&self, files: &[String]) -> Result<Vec<String>, Error> {
        let old = self.manifest()?.unwrap_or_default();
        check_replaceable(&self.path, &old, files)?;
        Ok(old.files)
    }

    /// Refuses to replace a result if one of its files is an input of the new one, whose paths start at `base`.
    pub fn spare_inputs(&self, base: &Path, new: &Manifest) -> Result<(), Error> {
        let on_disk = new.inputs.keys().filter(|name| !new.attachments.contains(name));
        let inputs: Vec<_> = on_disk.filter_map(|name| base.join(name).canonicalize().ok()).collect();
        let old = if inputs.is_empty() { Vec::new() } else { self.manifest()?.unwrap_or_default().files };
        let mut paths = old.iter().map(|name| self.path.join(name));
        let input = paths.find(|path| path.canonicalize().is_ok_and(|path| inputs.contains(&path)));
        input.map_or(Ok(()), |path| Err(Error::IsInput(path)))
    }

    pub(crate) fn stage(&self) -> Result<Staging<'_>, Error> {
        let path = self.work("new");
        absent_is_fine(fs::remove_dir_all(&path))
            .and_then(|()| fs::create_dir(&path))
            .map_err(cannot_write(&self.path))?;
        Ok(Staging { folder: self, path, hashes: Mutex::default() })
    }
}

/// The files of a result that is not yet visible.
pub(crate) struct Staging<'a> {
    folder: &'a Folder,
    path: PathBuf,
    hashes: Mutex<IndexMap<String, String>>,
}

impl Staging<'_> {
    pub fn write(&self, name: &str, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
        let write = || {
            let mut out = Hashing { inner: BufWriter::new(File::create(self.path.join(name))?), hash: Sha256::new() };
            fill(&mut out)?;
            out.inner.into_inner().map_err(io::IntoInnerError::into_error)?.sync_all()?;
            Ok(hex::encode(out.hash.finalize()))
        };
        let hash = write().map_err(cannot_write(&self.folder.path.join(name)))?;
        self.hashes.lock().expect("no writer panics with the lock").insert(name.into(), hash);
        Ok(())
    }

    /// Carries a file of the last result over to this one.
    pub fn keep(&self, name: &str) -> Result<(), Error> {
        self.write(name, |out| io::copy(&mut File::open(self.folder.path.join(name))?, out).map(drop))
    }

    /// Adds the manifest and makes the result visible.
    pub fn commit(self, mut manifest: Manifest) -> Result<(), Error> {
        let folder = self.folder;
        manifest.sha256 = self.hashes.lock().expect("no writer panics with the lock").clone();
        manifest.sha256.sort_keys();
        manifest.files = manifest.sha256.keys().cloned().chain([Manifest::FILE.into()]).collect();
        self.write(Manifest::FILE, |out| out.write_all(manifest.to_json().as_bytes()))?;

        let old_files = folder.replaceable(&manifest.files)?;
        Journal::of(&folder.path).commit(&self.path, &old_files, &manifest.files).map_err(cannot_write(&folder.path))
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.path);
    }
}
