//! The lock that gives a result folder one writer at a time.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use same_file::Handle;

/// An attempt is lost only to a writer that leaves at that very moment, so this many mean a lasting cause.
const ATTEMPTS: usize = 1000;

/// A held lock. Its file and the directories that were made for it go with it, and the system frees it on a kill.
pub(super) struct Lock {
    path: PathBuf,
    /// What to remove afterwards if it is empty, innermost first.
    directories: Vec<PathBuf>,
    _file: Handle,
}

impl Lock {
    /// Creates `directory` and locks it. `None` means that another writer holds it.
    pub fn take(directory: &Path) -> io::Result<Option<Self>> {
        let is_new = |parent: &&Path| !parent.as_os_str().is_empty() && !parent.exists();
        let new_parents = directory.ancestors().skip(1).take_while(is_new);
        let directories = [directory].into_iter().chain(new_parents).map(PathBuf::from).collect();
        let path = directory.join("lock");
        let mut attempts = 0;
        loop {
            attempts += 1;
            match fs::create_dir_all(directory).and_then(|()| lock_file(&path)) {
                Ok(file) => return Ok(file.map(|file| Self { path, directories, _file: file })),
                Err(error) if attempts < ATTEMPTS && was_removed_meanwhile(&error) => {}
                Err(error) => return Err(error),
            }
        }
    }
}

/// `create_dir_all` reports a directory that vanishes under it as something else that exists.
fn was_removed_meanwhile(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::AlreadyExists | ErrorKind::StaleNetworkFileHandle)
}

fn lock_file(path: &Path) -> io::Result<Option<Handle>> {
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    // Some network file systems have no locks. Only a lock that is held stops us.
    let is_held = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
    // The last holder may have removed this file since it was opened, and then its lock keeps nobody out.
    let file = Handle::from_file(file)?;
    if file != Handle::from_path(path)? {
        return Err(ErrorKind::NotFound.into());
    }
    Ok((!is_held).then_some(file))
}

impl Drop for Lock {
    fn drop(&mut self) {
        // The file goes while it is still locked. The next writer's own file then keeps the directories from going.
        let _ = fs::remove_file(&self.path);
        for directory in &self.directories {
            let _ = fs::remove_dir(directory);
        }
    }
}
