//! From a study to its tables: on this machine's threads, or as tasks for a cluster.

mod cluster;
mod executor;
mod threads;

pub use cluster::{Dispatch, run_task};
pub use threads::RunOptions;
