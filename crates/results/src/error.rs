//! Why results could not be read, drawn or stored.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// A wrong setting, by its key.
pub(crate) type Fault = difflab_algorithms::Error;

const ELSEWHERE: &str = "choose another folder";

/// Why results could not be read, drawn or stored.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// What should be a result, or a file of one, is not.
    #[error("{}: {}", path.display(), printable(cause))]
    Unreadable {
        /// The file or the folder.
        path: PathBuf,
        /// What was found.
        cause: String,
    },
    /// A setting of the figure or the output is wrong.
    #[error("{}", printable(&.0.to_string()))]
    Setting(#[from] Fault),
    /// The system refused.
    #[error("cannot write {}: {cause}", path.display())]
    CannotWrite {
        /// The file or the folder.
        path: PathBuf,
        /// The system's words.
        cause: String,
    },
    /// Another command holds this folder.
    #[error("another difflab is writing to {}; wait, or {ELSEWHERE}", .0.display())]
    Busy(PathBuf),
    /// This file is in the way. difflab wrote it, and someone has changed it.
    #[error("{} has changed since difflab wrote it, so it is left alone; move it away, or {ELSEWHERE}", .0.display())]
    Edited(PathBuf),
    /// This file is in the way, and is not difflab's.
    #[error("{} was not written by difflab, so it is left alone; move it away, or {ELSEWHERE}", .0.display())]
    Foreign(PathBuf),
    /// A manifest that cannot be read is in the way.
    #[error("{0}; move it away, or {ELSEWHERE}")]
    ForeignManifest(Box<Error>),
    /// This file of the earlier result is an input of the new one.
    #[error("{} is an input, and would be replaced; {ELSEWHERE}", .0.display())]
    IsInput(PathBuf),
    /// This folder holds a result, and a comparison would replace it.
    #[error("{} holds a result, which a comparison must not replace; {ELSEWHERE}", .0.display())]
    HoldsResult(PathBuf),
    /// A save to this folder was cut short, and completing it failed.
    #[error("a save to {} was cut short, and must be completed first: {}", .0.display(), .1)]
    CutShort(PathBuf, Box<Error>),
}

impl Error {
    /// Whether the fault lies in what was asked for, and not in the place that was to be written to.
    pub fn is_bad_input(&self) -> bool {
        matches!(self, Self::Unreadable { .. } | Self::Setting(_))
    }

    pub(crate) fn unreadable(path: &Path, cause: impl Display) -> Self {
        Self::Unreadable { path: path.into(), cause: cause.to_string() }
    }
}

/// For `map_err` on anything that writes to `path`.
pub(crate) fn cannot_write(path: &Path) -> impl FnOnce(std::io::Error) -> Error + '_ {
    move |error| Error::CannotWrite { path: path.into(), cause: error.to_string() }
}

/// A user's text on one line, without the characters that would steer a terminal or reverse what follows.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'), " ")
}
