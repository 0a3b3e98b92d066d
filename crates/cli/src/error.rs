//! Why a command failed.

use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Experiment(#[from] difflab_experiment::Error),
    #[error("{}: {difference}, so this result would be replaced by another; say where to write with --out", file.display())]
    WouldReplace { file: PathBuf, difference: String },
    #[error("there is no rule `{0}`; {1}`difflab rules` lists them")]
    UnknownRule(String, String),
    #[error("`{0}` is written in Rust and has no formula; `difflab rules` marks those that have one")]
    NoFormula(String),
    #[error("{0} already exists, and is left alone; rename it first")]
    Exists(String),
    #[error("cannot write {0}: {1}")]
    CannotWrite(String, io::Error),
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

impl From<difflab_results::Error> for Error {
    fn from(error: difflab_results::Error) -> Self {
        Self::Experiment(error.into())
    }
}

impl Error {
    /// 2 for bad input, and 1 for anything else.
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Experiment(error) if error.is_bad_input() => 2,
            Self::WouldReplace { .. } | Self::UnknownRule(..) | Self::NoFormula(_) => 2,
            Self::Experiment(_) | Self::Exists(_) | Self::CannotWrite(..) | Self::Threads(_) => 1,
        }
    }
}
