//! Replacing a result folder in one step.
//!
//! The new result moves beside the folder, takes hard links to the user's own files there, and changes places with it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::folder::{WORK, absent_is_fine, remove_listed};
use crate::Manifest;

/// Beside the folder, where the new result waits for the exchange and the old one ends up.
fn sibling(folder: &Path) -> Option<PathBuf> {
    let path = folder.canonicalize().ok()?;
    Some(path.with_file_name(format!(".{}{WORK}-swap", path.file_name()?.to_string_lossy())))
}

/// Puts `new` in the folder's place. `None` means that this could not be done, and that all is as it was.
pub(super) fn exchange(folder: &Path, new: &Path, old_files: &[String]) -> Option<()> {
    let (path, sibling) = (folder.canonicalize().ok()?, sibling(folder)?);
    // A shell that stands in the folder would be left in the old one.
    (!std::env::current_dir().is_ok_and(|current| current.starts_with(&path)) && !sibling.exists()).then_some(())?;
    let mut others =
        fs::read_dir(&path).ok()?.map(|entry| Some(entry.ok()?.file_name())).collect::<Option<Vec<_>>>()?;
    others.retain(|name| name != WORK && !old_files.iter().any(|ours| name == ours.as_str()));
    fs::set_permissions(new, path.metadata().ok()?.permissions()).and_then(|()| fs::rename(new, &sibling)).ok()?;

    // A directory cannot be linked, so one of the user's rules the exchange out.
    let linked = others.iter().take_while(|name| fs::hard_link(path.join(name), sibling.join(name)).is_ok()).count();
    if linked == others.len() && system::exchange(&sibling, &path) {
        return Some(());
    }
    let _ = others[..linked]
        .iter()
        .try_for_each(|name| fs::remove_file(sibling.join(name)))
        .and_then(|()| fs::rename(&sibling, new));
    None
}

/// Removes what an exchange has left beside the folder, whether it was completed or cut short.
pub(super) fn clean_up(folder: &Path) -> io::Result<()> {
    let Some(sibling) = sibling(folder).filter(|sibling| sibling.exists()) else { return Ok(()) };
    absent_is_fine(fs::remove_dir_all(sibling.join(WORK)))?;
    remove_listed(&sibling.join(Manifest::FILE), &sibling)?;
    for entry in fs::read_dir(&sibling)? {
        let entry = entry?;
        if system::same_file(&entry.path(), &folder.join(entry.file_name())) {
            fs::remove_file(entry.path())?;
        }
    }
    // It stays if it holds the only copy of anything.
    fs::remove_dir(sibling).or(Ok(()))
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
mod system {
    use std::os::unix::fs::MetadataExt;
    use std::path::Path;

    use rustix::fs::{CWD, RenameFlags, renameat_with};

    pub fn exchange(a: &Path, b: &Path) -> bool {
        renameat_with(CWD, a, CWD, b, RenameFlags::EXCHANGE).is_ok()
    }

    pub fn same_file(a: &Path, b: &Path) -> bool {
        let [a, b] = [a, b].map(|path| path.symlink_metadata().ok().map(|file| (file.dev(), file.ino())));
        a.is_some() && a == b
    }
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
mod system {
    use std::path::Path;

    pub fn exchange(_: &Path, _: &Path) -> bool {
        false
    }

    pub fn same_file(_: &Path, _: &Path) -> bool {
        false
    }
}
