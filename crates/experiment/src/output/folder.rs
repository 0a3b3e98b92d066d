//! A result folder. Results appear whole or not at all, and only difflab's own, unedited files are ever replaced.
//!
//! New files are written to `.difflab/new` inside the folder, and the two directories then change places in one step.
//! Where that cannot be done, `new` is renamed `ready`, the old files go, and the new ones move in with the manifest
//! last. Old and new files are never side by side, and whoever opens the folder next completes a move that was cut
//! short.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use indexmap::IndexMap;
use sha2::{Digest, Sha256};

use super::swap;
use crate::error::cannot_write;
use crate::{Error, Manifest};

pub(super) const WORK: &str = ".difflab";

/// A folder that is locked for one result.
pub struct Folder {
    path: PathBuf,
    /// The directories that opening it created, innermost first. They go again if nothing is saved.
    created: Vec<PathBuf>,
    _lock: File,
}

impl Folder {
    /// Creates and locks the folder, and checks that `files` can be written there without loss.
    pub fn open(path: &Path, files: &[String]) -> Result<Self, Error> {
        let created = path
            .ancestors()
            .take_while(|dir| !dir.as_os_str().is_empty() && !dir.exists())
            .map(PathBuf::from)
            .collect();
        let work = path.join(WORK);
        let lock =
            fs::create_dir_all(&work).and_then(|()| File::create(work.join("lock"))).map_err(cannot_write(path))?;
        // Some network file systems have no locks. Only a lock that is held stops us.
        if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Error::Output(format!(
                "another difflab is writing to {}; wait, or choose another folder",
                path.display()
            )));
        }
        let folder = Self { path: path.into(), created, _lock: lock };
        folder.complete_move().and_then(|()| swap::clean_up(&folder.path)).map_err(cannot_write(path))?;
        folder.replaceable(files)?;
        Ok(folder)
    }

    /// Completes a save that was cut short, before a folder is read.
    pub(crate) fn recover(path: &Path) -> Result<(), Error> {
        if path.join(WORK).join("ready").exists() { Self::open(path, &[]).map(drop) } else { Ok(()) }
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
        let refuse = |error: Error| Error::Output(format!("{error}; move it away, or choose another folder"));
        path.symlink_metadata().is_ok().then(|| Manifest::read(&path).map_err(refuse)).transpose()
    }

    /// The files of the last result, once it is certain that replacing them with `files` loses nothing.
    fn replaceable(&self, files: &[String]) -> Result<Vec<String>, Error> {
        let old = self.manifest()?.unwrap_or_default();
        for name in
            files.iter().chain(&old.files).filter(|name| *name != Manifest::FILE).collect::<indexmap::IndexSet<_>>()
        {
            let path = self.path.join(name);
            let Ok(metadata) = path.symlink_metadata() else { continue };
            let cause = match old.sha256.get(name) {
                Some(hash) if metadata.is_file() && hash_file(&path).is_ok_and(|found| found == *hash) => continue,
                Some(_) => "has changed since difflab wrote it",
                None => "was not written by difflab",
            };
            return Err(Error::Output(format!(
                "{} {cause}, so it is left alone; move it away, or choose another folder",
                path.display()
            )));
        }
        Ok(old.files)
    }

    /// Refuses to replace a result if one of its files is an input of the new one, whose paths start at `base`.
    pub(crate) fn spare_inputs(&self, base: &Path, new: &Manifest) -> Result<(), Error> {
        let on_disk = new.inputs.keys().filter(|name| !new.attachments.contains(name));
        let inputs: Vec<_> = on_disk.filter_map(|name| base.join(name).canonicalize().ok()).collect();
        let old = if inputs.is_empty() { Vec::new() } else { self.manifest()?.unwrap_or_default().files };
        match old
            .iter()
            .map(|name| self.path.join(name))
            .find(|path| path.canonicalize().is_ok_and(|p| inputs.contains(&p)))
        {
            Some(path) => Err(Error::Output(format!(
                "{} is an input, and would be replaced; choose another folder",
                path.display()
            ))),
            None => Ok(()),
        }
    }

    pub(crate) fn stage(&self) -> Result<Staging<'_>, Error> {
        let path = self.work("new");
        absent_is_fine(fs::remove_dir_all(&path))
            .and_then(|()| fs::create_dir(&path))
            .map_err(cannot_write(&self.path))?;
        Ok(Staging { folder: self, path, hashes: Mutex::default() })
    }

    /// Moves `ready` into the folder. It can be cut short at any point and called again.
    fn complete_move(&self) -> io::Result<()> {
        let (ready, old) = (self.work("ready"), self.work("old.json"));
        if ready.join(Manifest::FILE).exists() {
            absent_is_fine(fs::rename(self.path.join(Manifest::FILE), &old))?;
            remove_listed(&old, &self.path)?;
            let mut names =
                fs::read_dir(&ready)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
            names.sort_by_key(|name| name == Manifest::FILE);
            for name in names {
                if self.path.join(&name).symlink_metadata().is_ok() {
                    return Err(io::Error::other(format!(
                        "{} is in the way of a finished result; move it away",
                        name.display()
                    )));
                }
                fs::rename(ready.join(&name), self.path.join(&name))?;
            }
        }
        absent_is_fine(fs::remove_dir(ready))
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        // Only what is empty goes: saved points and a finished result that still has to move in are kept.
        let _ = fs::remove_file(self.work("lock"));
        for directory in [self.work("points"), self.path.join(WORK)].iter().chain(&self.created) {
            let _ = fs::remove_dir(directory);
        }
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
            out.inner.into_inner().map_err(io::IntoInnerError::into_error)?.sync_data()?;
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
        let moved = match swap::exchange(&folder.path, &self.path, &old_files) {
            Some(()) => swap::clean_up(&folder.path),
            None => fs::rename(&self.path, folder.work("ready")).and_then(|()| folder.complete_move()),
        };
        moved
            .and_then(|()| absent_is_fine(fs::remove_dir_all(folder.work("points"))))
            .map_err(cannot_write(&folder.path))
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.path);
    }
}

/// Removes from `folder` the files that a manifest lists, and then the manifest, if there is one.
pub(super) fn remove_listed(manifest: &Path, folder: &Path) -> io::Result<()> {
    if !manifest.exists() {
        return Ok(());
    }
    let files = Manifest::read(manifest).map_err(io::Error::other)?.files;
    files
        .iter()
        .filter(|name| *name != Manifest::FILE)
        .try_for_each(|name| absent_is_fine(fs::remove_file(folder.join(name))))?;
    fs::remove_file(manifest)
}

pub(super) fn absent_is_fine(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

pub(super) fn hash_file(path: &Path) -> io::Result<String> {
    let mut out = Hashing { inner: io::sink(), hash: Sha256::new() };
    io::copy(&mut io::BufReader::with_capacity(1 << 16, File::open(path)?), &mut out)?;
    Ok(hex::encode(out.hash.finalize()))
}

struct Hashing<W> {
    inner: W,
    hash: Sha256,
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.inner.write(bytes)?;
        self.hash.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
