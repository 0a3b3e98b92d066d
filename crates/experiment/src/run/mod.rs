//! Running a study: one executor, on this machine's threads or on other processes, behind one cache.

mod bundles;
mod cache;
mod cluster;
mod evaluation;
mod executor;
mod keys;
mod threads;

pub(crate) use bundles::Size;
pub use cache::Cache;
pub(crate) use cache::Key;
pub use cluster::{Dispatch, run_task};
pub use threads::RunOptions;

/// The version, and the hash of the sources that `build.rs` takes. Driver, workers and cache must have the same.
const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("DIFFLAB_SOURCES"));
