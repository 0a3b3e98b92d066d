//! What the parts of the store share: names, hashes, and the check that nothing is lost.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use indexmap::IndexSet;
use sha2::{Digest, Sha256};

use crate::{Error, Manifest};

/// The hidden directory in a result folder.
pub(super) const WORK: &str = ".difflab";

/// Checks that moving the files of `old` out of `folder`, and `new` in, loses nothing.
pub(super) fn check_replaceable(folder: &Path, old: &Manifest, new: &[String]) -> Result<(), Error> {
    let names: IndexSet<_> = new.iter().chain(&old.files).filter(|name| *name != Manifest::FILE).collect();
    for name in names {
        let path = folder.join(name);
        let Ok(metadata) = path.symlink_metadata() else { continue };
        let Some(hash) = old.sha256.get(name) else {
            return Err(Error::Foreign(path));
        };
        if !(metadata.is_file() && hash_file(&path).is_ok_and(|found| found == *hash)) {
            return Err(Error::Edited(path));
        }
    }
    Ok(())
}

/// The folder of a bare file name is the empty path, which cannot be opened.
pub(super) fn or_here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

pub(super) fn absent_is_fine(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

pub(super) fn hash_file(path: &Path) -> io::Result<String> {
    let mut out = Hashing { inner: io::sink(), hash: Sha256::new() };
    io::copy(&mut io::BufReader::with_capacity(1 << 16, File::open(path)?), &mut out)?;
    Ok(hex::encode(out.hash.finalize()))
}

/// A writer that hashes what passes through it.
pub(super) struct Hashing<W> {
    pub inner: W,
    pub hash: Sha256,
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
