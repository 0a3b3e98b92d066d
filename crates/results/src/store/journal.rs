//! Moving a finished result into its folder, in a way that can be cut short anywhere and completed later.
//!
//! 1. The staged files are on disk. Renaming their directory to `.difflab/ready` commits the result.
//! 2. The old manifest becomes `.difflab/old.json`, and the old files go to `.difflab/old`.
//! 3. The new files move in, the manifest last.
//! 4. Once that is on disk, the old files are deleted.
//!
//! So old and new files are never side by side, and a folder with a manifest is whole. Steps 2 and 3 are renames and
//! nothing else. They need no flush between them, since what is left to do follows from what is still in `ready`,
//! whichever of them a power cut has undone. Only the holder of the folder's lock may call what changes anything here.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::files::{WORK, absent_is_fine, check_replaceable};
use crate::error::cannot_write;
use crate::{Error, Manifest};

/// The places that a move uses.
pub(super) struct Journal {
    folder: PathBuf,
    work: PathBuf,
    ready: PathBuf,
    old_manifest: PathBuf,
    old_files: PathBuf,
}

impl Journal {
    pub fn of(folder: &Path) -> Self {
        let work = folder.join(WORK);
        let [ready, old_manifest, old_files] = ["ready", "old.json", "old"].map(|name| work.join(name));
        Self { folder: folder.into(), work, ready, old_manifest, old_files }
    }

    /// Whether a committed result has yet to move in, wholly or in part.
    pub fn is_pending(&self) -> bool {
        self.waiting().is_ok_and(|names| !names.is_empty())
    }

    fn waiting(&self) -> io::Result<Vec<String>> {
        match fs::read_dir(&self.ready) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            entries => entries?.map(|entry| Ok(entry?.file_name().to_string_lossy().into())).collect(),
        }
    }

    /// Replaces the files `old` with the files `new`, which are in `staged`.
    pub fn commit(&self, staged: &Path, old: &[String], new: &[String]) -> io::Result<()> {
        flush(staged)?;
        fs::rename(staged, &self.ready)?;
        self.replace(old, new)
    }

    /// Completes a move that was cut short, if there is one.
    pub fn recover(&self) -> Result<(), Error> {
        let waiting = self.waiting().map_err(cannot_write(&self.ready))?;
        let (staged, visible) = (self.ready.join(Manifest::FILE), self.folder.join(Manifest::FILE));
        let may_have_old_files = self.old_manifest.exists() && visible.exists();
        if waiting.is_empty() && !may_have_old_files {
            return self.clear().map_err(cannot_write(&self.folder));
        }
        let (new, old) = match (staged.exists(), visible.exists()) {
            (true, true) => (&staged, &visible),
            (true, false) => (&staged, &self.old_manifest),
            (false, _) => (&visible, &self.old_manifest),
        };
        let new = Manifest::read(new)?;
        let mut old = if old.exists() { Manifest::read(old)? } else { Manifest::default() };
        let has_moved_in = |name: &String| new.files.contains(name) && !waiting.contains(name);
        old.files.retain(|name| !has_moved_in(name));
        // The user may have been at the folder since.
        check_replaceable(&self.folder, &old, &waiting)?;
        self.replace(&old.files, &waiting).map_err(cannot_write(&self.folder))
    }

    fn replace(&self, old: &[String], new: &[String]) -> io::Result<()> {
        let is_data = |name: &&String| *name != Manifest::FILE;
        let brings_manifest = new.iter().any(|name| name == Manifest::FILE);
        let manifest = self.folder.join(Manifest::FILE);
        fs::create_dir_all(&self.old_files)?;
        flush(&self.work)?;
        flush(&self.folder)?;

        if brings_manifest {
            absent_is_fine(fs::rename(&manifest, &self.old_manifest))?;
        }
        for name in old.iter().filter(is_data) {
            absent_is_fine(fs::rename(self.folder.join(name), self.old_files.join(name)))?;
        }
        for name in new.iter().filter(is_data) {
            fs::rename(self.ready.join(name), self.folder.join(name))?;
        }
        if brings_manifest {
            fs::rename(self.ready.join(Manifest::FILE), &manifest)?;
        }

        flush(&self.folder)?;
        self.clear()
    }

    fn clear(&self) -> io::Result<()> {
        absent_is_fine(fs::remove_dir(&self.ready))?;
        absent_is_fine(fs::remove_file(&self.old_manifest))?;
        absent_is_fine(fs::remove_dir_all(&self.old_files))
    }
}

/// Puts a directory's entries on disk, where the system has a way to. Windows and some network file systems have none.
fn flush(directory: &Path) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    match fs::File::open(directory).and_then(|directory| directory.sync_all()) {
        Err(error) if matches!(error.kind(), InvalidInput | PermissionDenied | Unsupported) => Ok(()),
        outcome => outcome,
    }
}
