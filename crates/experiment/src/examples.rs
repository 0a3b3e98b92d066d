//! The experiment files that ship inside the program.

/// A commented file to start from.
pub const STARTER: &str = include_str!("starter.yaml");

pub use difflab_examples::SHIPPED;
