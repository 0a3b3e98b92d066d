//! What a comparison says of one quantity.

use serde::{Deserialize, Serialize};

/// What a comparison says of one quantity.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    /// It is the same, up to rounding.
    #[default]
    Same,
    /// Noise could make the difference.
    WithinNoise,
    /// It could not.
    Moved,
    /// A single run gives no measure of noise.
    NoiseUnknown,
    /// Bursts or divergence leave no mean to test.
    Undecided,
}

impl Verdict {
    pub(crate) fn key(self) -> &'static str {
        ["same", "within noise", "MOVED", "differs, noise unknown", "cannot tell"][self as usize]
    }

    pub(crate) fn from_key(key: &str) -> Option<Self> {
        let all = [Self::Same, Self::WithinNoise, Self::Moved, Self::NoiseUnknown, Self::Undecided];
        all.into_iter().find(|verdict| verdict.key() == key)
    }
}
