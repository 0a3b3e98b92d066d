//! The finished points of a sweep, kept until the whole result is saved.
//!
//! A point's file is named by a hash of the program and of its plan, which holds every setting and all input data. So
//! a changed setting, input file or program simply finds no file.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use sha2::{Digest, Sha256};

use super::files::{POINTS, hash_file};
use super::folder::Folder;
use crate::error::cannot_write;
use crate::{Error, Tables};

/// The finished points of a sweep, in its result folder.
pub struct Checkpoints {
    directory: PathBuf,
    program: String,
}

/// Where one point is kept.
pub struct Checkpoint(PathBuf);

impl Checkpoints {
    /// `None` if the program cannot be read, and so cannot be told from another.
    pub fn new(folder: &Folder, binary: &Path) -> Option<Self> {
        Some(Self { directory: folder.work(POINTS), program: hash_file(binary).ok()? })
    }

    /// The place of the point with this plan.
    pub fn of(&self, plan: &impl Serialize) -> Checkpoint {
        let plan = serde_json::to_vec(plan).expect("its keys are text");
        let hash = Sha256::new().chain_update(&self.program).chain_update(plan).finalize();
        Checkpoint(self.directory.join(hex::encode(hash)))
    }
}

impl Checkpoint {
    /// The point's tables, if they were saved whole.
    pub fn load(&self) -> Option<Tables> {
        let bytes = fs::read(&self.0).ok()?;
        let (body, checksum) = bytes.split_last_chunk::<32>()?;
        (Sha256::digest(body)[..] == checksum[..]).then(|| postcard::from_bytes(body).ok())?
    }

    /// Keeps them.
    pub fn save(&self, tables: &Tables) -> Result<(), Error> {
        let mut bytes = postcard::to_stdvec(tables).expect("it is plain data");
        bytes.extend(Sha256::digest(&bytes));
        let directory = self.0.parent().expect("a checkpoint lies in a directory");
        fs::create_dir_all(directory).and_then(|()| fs::write(&self.0, bytes)).map_err(cannot_write(&self.0))
    }
}
