//! Why an experiment did not run.

use std::path::{Path, PathBuf};

/// Why an experiment did not run.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A setting or an input file is wrong. The text names the file, the key or line, and the cause.
    #[error("{0}")]
    Input(String),
    /// Results could not be written.
    #[error("{0}")]
    Output(String),
    /// Results were not written, because they would replace this file, which difflab wrote and someone has changed.
    #[error(
        "{} has changed since difflab wrote it, so it is left alone; move it away, or choose another folder",
        .0.display()
    )]
    Edited(PathBuf),
    /// The caller asked to stop.
    #[error("cancelled")]
    Cancelled,
}

/// A wrong setting, before it is known in which document.
pub(crate) type Fault = difflab_algorithms::Error;

impl Error {
    pub(crate) fn input(file: impl std::fmt::Display, cause: impl std::fmt::Display) -> Self {
        Self::Input(crate::printable(&format!("{file}: {cause}")))
    }
}

pub(crate) trait Context<T> {
    /// Places a failure under the setting `key`.
    fn at(self, key: &str) -> Result<T, Fault>;
}

impl<T> Context<T> for Result<T, Fault> {
    fn at(self, key: &str) -> Result<T, Fault> {
        self.map_err(|fault| fault.within(key))
    }
}

impl<T> Context<T> for Result<T, String> {
    fn at(self, key: &str) -> Result<T, Fault> {
        self.map_err(|message| Fault::new(key, message))
    }
}

impl<T> Context<T> for Result<T, difflab_topology::Error> {
    fn at(self, key: &str) -> Result<T, Fault> {
        self.map_err(|error| Fault::new(key, error))
    }
}

/// For `map_err` on anything that writes to `path`.
pub(crate) fn cannot_write(path: &Path) -> impl FnOnce(std::io::Error) -> Error + '_ {
    move |error| Error::Output(format!("cannot write {}: {error}", path.display()))
}
