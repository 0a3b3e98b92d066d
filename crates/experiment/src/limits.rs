//! The stated limits, which `docs/experiments.md` lists. Those on nodes and links belong to the topology crate.

use crate::error::Fault;

pub const TAPS: usize = 4096;
pub const ITERATIONS: usize = 10_000_000;
pub const RUNS: usize = 100_000_000;
pub const ALGORITHMS: usize = 200;
pub const SWEEP_POINTS: usize = 20_000;
pub const YAML_BYTES: u64 = 16 << 20;
/// What an experiment may grow to through its aliases, as `document/expansion.rs` counts it.
pub const EXPANDED_BYTES: usize = 16 << 20;
pub const FILE_BYTES: u64 = 256 << 20;
/// The lines of a table, of any kind, and the cells in one of them.
pub const TABLE_LINES: usize = 30_000_000;
pub const LINE_CELLS: usize = 1_000_000;
/// The values of a recording, missing ones included.
pub const RECORDED_VALUES: usize = 50_000_000;
/// What one thread holds while it runs a batch.
pub const BATCH_BYTES: f64 = 4e9;
/// The numbers in all result tables together.
pub const RESULT_VALUES: f64 = 5e8;

/// Checks that a count is from 1 to `limit`.
pub fn count(key: &str, found: usize, limit: usize) -> Result<usize, Fault> {
    if (1..=limit).contains(&found) {
        Ok(found)
    } else {
        Err(Fault::new(key, format!("found {found}, but it must be at least 1 and the limit is {limit}")))
    }
}
