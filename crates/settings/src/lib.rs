//! YAML text to a tree, and a tree to typed settings, with errors that name the key and what would work.
//!
//! ```
//! use difflab_settings::{Error, yaml};
//!
//! let tree = yaml::parse("taps: [10, many]", &serde_json::Value::Null)?;
//! let error = Error::read::<std::collections::BTreeMap<String, Vec<usize>>>(&tree).unwrap_err();
//! assert_eq!(error.key, "taps[1]");
//! # Ok::<(), Error>(())
//! ```

mod error;
mod typed;
pub mod yaml;

pub use error::Error;
