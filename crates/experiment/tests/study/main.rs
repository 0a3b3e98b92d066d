//! Experiments from their text to their results.

mod comparing;
mod errors;
mod files;
mod fuzzing;
mod models;
mod paper;
mod recorded;
mod reports;
mod snapshots;
mod storing;
mod support;
mod sweeps;
