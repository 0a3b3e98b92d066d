//! What has been computed before, as one file for each algorithm or model on one set of signals.
//!
//! A file is named by a hash of all that its content depends on, and ends in a checksum. It appears whole, by renaming. So
//! no lock is needed, and a file that is missing, stale or damaged is only work to do again.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

/// The most bytes that the files take. Those that have gone unused for longest make room.
const LIMIT: u64 = 2_000_000_000;
/// Set to `off`, it turns the user's cache off.
const SWITCH: &str = "DIFFLAB_CACHE";
const ENDING: &str = ".tally";

/// A folder of finished simulations and predictions, which any number of programs may share.
#[derive(Debug)]
pub struct Cache {
    folder: PathBuf,
    limit: u64,
    /// The bytes that may still be written before the folder's size is looked at again.
    allowance: AtomicU64,
}

/// A hash that grows by what it is told.
#[derive(Clone, Default)]
pub(crate) struct Key(Sha256);

impl Key {
    pub fn and(self, value: &impl Serialize) -> Self {
        postcard::to_io(value, io::BufWriter::new(self))
            .ok()
            .and_then(|out| out.into_inner().ok())
            .expect("it is plain data")
    }

    /// With a tree of settings, in which a value's type is part of its meaning.
    pub fn and_tree(self, tree: &impl Serialize) -> Self {
        self.and(&serde_json::to_string(tree).expect("its keys are text"))
    }

    pub fn and_file(mut self, path: &Path) -> Option<Self> {
        io::copy(&mut File::open(path).ok()?, &mut self).ok().map(|_| self)
    }
}

impl Write for Key {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Cache {
    /// `difflab` in the user's cache folder, of at most 2 GB. `None` if the variable `DIFFLAB_CACHE` is `off`, or if the
    /// user has no such folder.
    pub fn of_user() -> Option<Self> {
        let is_off =
            std::env::var(SWITCH).is_ok_and(|value| ["off", "0", "false", "no"].contains(&&*value.to_lowercase()));
        dirs::cache_dir().filter(|_| !is_off).map(|folder| Self::new(folder.join("difflab"), LIMIT))
    }

    /// One in another folder, of at most so many bytes.
    pub fn new(folder: PathBuf, limit: u64) -> Self {
        Self { folder, limit, allowance: AtomicU64::new(0) }
    }

    fn path(&self, key: &Key) -> PathBuf {
        self.folder.join(hex::encode(key.0.clone().finalize()) + ENDING)
    }

    pub(crate) fn load<T: DeserializeOwned>(&self, key: &Key) -> Option<T> {
        let path = self.path(key);
        let bytes = fs::read(&path).ok()?;
        let (body, checksum) = bytes.split_last_chunk::<32>()?;
        (key.0.clone().chain_update(body).finalize()[..] == checksum[..]).then_some(())?;
        let _ = File::options().append(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        postcard::from_bytes(body).ok()
    }

    /// A cache that cannot be written costs only time, so that is no error.
    pub(crate) fn store(&self, key: &Key, value: &impl Serialize) {
        let mut bytes = postcard::to_stdvec(value).expect("it is plain data");
        bytes.extend(key.0.clone().chain_update(&bytes).finalize());
        let size = bytes.len() as u64;
        let write = || {
            fs::create_dir_all(&self.folder)?;
            if self.allowance.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(size)).is_err() {
                self.make_room(size)?;
            }
            let mut file = tempfile::Builder::new().suffix(ENDING).tempfile_in(&self.folder)?;
            file.write_all(&bytes)?;
            file.persist(self.path(key)).map(drop).map_err(io::Error::from)
        };
        if size <= self.limit / 2 {
            let _ = write();
        }
    }

    /// Makes room for a file of this `size`, and for a twentieth of the limit beyond it.
    fn make_room(&self, size: u64) -> io::Result<()> {
        let own =
            fs::read_dir(&self.folder)?.flatten().filter(|entry| entry.file_name().to_string_lossy().ends_with(ENDING));
        let described =
            own.filter_map(|entry| entry.metadata().ok().map(|data| (data.modified().ok(), data.len(), entry.path())));
        let mut files: Vec<_> = described.collect();
        files.sort();
        let (allowance, mut total) = (self.limit / 20, files.iter().map(|file| file.1).sum::<u64>());
        for (_, length, path) in files {
            if total + size + allowance > self.limit {
                // Another program may have removed it.
                let _ = fs::remove_file(path);
                total -= length;
            }
        }
        self.allowance.store(allowance, Relaxed);
        Ok(())
    }
}
