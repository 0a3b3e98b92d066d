//! The stated limits, which `docs/experiments.md` lists. Those on networks, files and sweeps lie with their code.

use crate::error::Fault;

pub const TAPS: usize = 4096;
pub const ITERATIONS: usize = 10_000_000;
pub const RUNS: usize = 100_000_000;
pub const DRAWS: usize = 100_000;
/// The tuned parameters of one algorithm.
pub const TUNED: usize = 6;
pub const ALGORITHMS: usize = 200;
pub const RULES: usize = 200;
pub const INCLUDED_FILES: usize = 64;
/// The taps of all clusters' systems, before and after each change.
pub const SYSTEM_VALUES: f64 = 5e7;
pub const YAML_BYTES: u64 = 16 << 20;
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
