//! Rules that are written as formulas.
//!
//! [`bound`] gives a checked rule its parameters. [`compile`] fits each body to the algorithm, and turns it into a
//! *tape*: steps that each loop over many nodes, so that choosing a step is paid for once for all of them. [`run`] is
//! the machine that holds a rule's state and plays its tapes on one batch.

pub(crate) mod bound;
pub mod catalogue;
pub(crate) mod compile;
pub(crate) mod run;
pub(crate) mod schema;
mod tape;

pub use run::blame::Blame;
pub(crate) use tape::Compiled;
