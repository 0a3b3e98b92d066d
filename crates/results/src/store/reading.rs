//! Reading a result folder that another command may be writing to.
//!
//! A reader takes no lock, so it neither waits for a long run nor needs the right to write. Every move replaces the
//! manifest, so what was read is of one result if the manifest is still the same file afterwards.

use std::path::Path;
use std::time::{Duration, SystemTime};

use same_file::Handle;

use super::files::or_here;
use super::folder::Folder;
use super::journal::Journal;
use crate::{Error, Manifest};

/// A move takes far less than one pause. All of them make half a minute.
const ATTEMPTS: usize = 3000;
const PAUSE: Duration = Duration::from_millis(10);

/// What tells one state of a folder from the next.
#[derive(PartialEq)]
enum State {
    /// The manifest, held open so that no later file can take its identity.
    Whole(Handle),
    /// Without a manifest, the time of the folder's last change tells the middle of one move from that of another.
    NoResult(Option<SystemTime>),
}

impl State {
    fn of(folder: &Path) -> Self {
        match Handle::from_path(folder.join(Manifest::FILE)) {
            Ok(manifest) => Self::Whole(manifest),
            Err(_) => Self::NoResult(folder.metadata().and_then(|folder| folder.modified()).ok()),
        }
    }
}

/// What `read` gives at a time when no files move in `folder`. A move that was cut short is completed first.
pub fn read_whole<T, E: From<Error>>(folder: &Path, read: impl Fn() -> Result<T, E>) -> Result<T, E> {
    let folder = or_here(folder);
    let journal = Journal::of(folder);
    for _ in 0..ATTEMPTS {
        if !journal.is_pending() {
            let (before, outcome) = (State::of(folder), read());
            if !journal.is_pending() && State::of(folder) == before {
                return outcome;
            }
        } else if Folder::try_lock(folder).map_err(|error| Error::CutShort(folder.into(), Box::new(error)))?.is_none() {
            std::thread::sleep(PAUSE);
        }
    }
    Err(Error::Busy(folder.into()).into())
}
