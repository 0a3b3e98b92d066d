//! From a plan to its tables: on this machine's threads, or as tasks for a cluster.

mod cluster;
mod executor;
mod job;
mod models;
mod pilot;
mod prediction;
mod threads;

pub use cluster::{Dispatch, run_task};
pub(crate) use job::Job;
pub use threads::RunOptions;
