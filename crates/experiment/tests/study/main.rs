//! Experiments from their text to their results.

mod caching;
mod closed_forms;
mod comparing;
mod delay_line;
mod drawing;
mod draws;
mod errors;
mod files;
mod formula_model;
mod formulas;
mod fuzzing;
mod links;
mod models;
mod paper;
mod per_node;
mod recorded;
mod released;
mod reports;
mod settling;
mod snapshots;
mod storing;
mod support;
mod sweeps;
mod tuning;
