//! What is wrong with a setting, and where.

use serde::de::DeserializeOwned;
use serde_json::Value;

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

    /// Reads typed settings from a tree, and words a failure for someone who does not know Rust's types.
    pub fn read<T: DeserializeOwned>(tree: &Value) -> Result<T, Self> {
        serde_path_to_error::deserialize(tree).map_err(|error| {
            let mut message = error.inner().to_string();
            if let Some((start, _)) = message.split_once("expected struct ") {
                message = format!("{start}expected `key: value` pairs");
            }
            for (jargon, words) in [
                ("invalid type: ", "found "),
                ("invalid value: ", "found "),
                ("unknown field", "unknown key"),
                ("missing field", "missing key"),
                ("no fields", "no keys"),
                ("unknown variant", "unknown choice"),
                (
                    "found unit variant, expected struct variant",
                    "this choice needs its parameters, as `name: {key: value}`",
                ),
                ("found unit variant, expected newtype variant", "this choice needs a value, as `name: value`"),
                ("found floating point", "found"),
                ("found integer", "found"),
                ("found null", "found nothing"),
                ("found sequence", "found a list"),
                ("expected a sequence", "expected a list"),
                ("expected f64", "expected a number"),
                ("expected usize", "expected a whole number, 0 or more"),
                ("expected u64", "expected a whole number, 0 or more"),
                ("expected a boolean", "expected true or false"),
            ] {
                message = message.replace(jargon, words);
            }
            Self::new(error.path().to_string().trim_matches('.'), message)
        })
    }
}
