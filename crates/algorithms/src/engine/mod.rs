//! The Monte Carlo engine: runs in SIMD lanes, and batches of them on threads.

mod batch;
mod best_fit;
mod feed;
mod influence;
mod learner;
mod meter;
mod powers;
mod replay;
mod run;
mod simulation;
mod summation;
mod tally;
mod trace;
mod twin;

pub use simulation::{Control, Simulation};
pub use summation::Summation;
pub use tally::{AlgorithmTally, Moments, NodeTally, Pairs, SteadyTally, Sums, Tally, TwinKind, TwinTally};
pub use trace::{AlgorithmTrace, Trace};
