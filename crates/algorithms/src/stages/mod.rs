//! What each [stage](crate::strategy::Stage) of a strategy does, at all nodes of one batch of runs.
//!
//! A stage that runs a rule is compiled once for each rule, instruction set and layout, and called through a trait
//! object. So code grows with the number of rules, and not with their combinations.

pub(crate) mod adapt;
pub(crate) mod buffers;
pub(crate) mod channel;
mod combination;
pub(crate) mod context;
pub(crate) mod erased;
pub(crate) mod exchange;
pub(crate) mod links;
mod memory;
pub(crate) mod mixing;
pub(crate) mod pipeline;
mod presence;
pub(crate) mod sampling;
pub(crate) mod weigh;
