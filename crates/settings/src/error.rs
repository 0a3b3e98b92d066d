//! What is wrong with a setting, and where.

/// A setting that cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{key}{}{message}", if key.is_empty() { "" } else { ": " })]
pub struct Error {
    /// The dotted path of the setting. It may be empty.
    pub key: String,
    /// What was found, and what would work.
    pub message: String,
}

impl Error {
    /// An error about the setting `key`.
    pub fn new(key: impl Into<String>, message: impl ToString) -> Self {
        Self { key: key.into(), message: message.to_string() }
    }

    /// The same error, seen from the setting that contains this one.
    pub fn within(self, parent: &str) -> Self {
        let dot = if self.key.is_empty() || parent.is_empty() || self.key.starts_with('[') { "" } else { "." };
        Self { key: format!("{parent}{dot}{}", self.key), ..self }
    }
}
