//! Signals, the parts of a diffusion algorithm, and the Monte Carlo engine that runs them.
//!
//! An [`Algorithm`] is a choice of parts: an [`Adapt`] rule, a [`Sampling`] rule, a combination rule ([`FixedWeights`]
//! or [`Combine`]) and a [`Strategy`]. Rules are found by name in a [`Registry`], which takes a researcher's own too.
//! A [`Simulation`] runs several algorithms on the same [`Signals`], with the runs in SIMD lanes.
//!
//! ```
//! use difflab_algorithms::{Algorithm, Control, Generated, Registry, Signals, Simulation, Source};
//! use difflab_topology::generate;
//!
//! let network = generate::ring(5)?;
//! let source = Source::Generated(Generated::white(vec![1.0; 5], vec![0.01; 5]));
//! let signals = Signals { taps: 2, system: Some(vec![0.6, 0.8]), clusters: Vec::new(), source };
//! let parts = serde_json::from_str(r#"{"adapt": {"lms": {"mu": 0.05}}}"#)?;
//! let algorithm = Algorithm::new(&parts, &Registry::default(), &network, &signals, 1)?;
//!
//! let simulation = Simulation::new(signals, vec![algorithm], 1, 20, 300);
//! let tally = simulation.run(0..simulation.batches(), Control::default()).expect("nothing cancels it");
//! assert!(tally.algorithms[0].curve[299].nmsd.sum / 20.0 < 1e-3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod adapt;
mod algorithm;
mod chacha;
mod choice;
pub mod combine;
mod distributions;
mod engine;
mod formulas;
#[cfg(test)]
mod one_step;
mod parts;
mod random;
mod real;
mod record;
mod registry;
mod rows;
mod rule;
pub mod sampling;
mod signals;
mod simd;
mod stages;
mod state;
mod strategy;
mod values;

pub use adapt::{Adapt, Sample};
pub use algorithm::{Algorithm, Equations};
pub use choice::{Choice, Kind};
pub use combine::{Combine, FixedWeights, Link};
pub use difflab_settings::Error;
pub use difflab_topology::{Graph, Network, Weights};
pub use engine::{
    AlgorithmTally, AlgorithmTrace, Control, Moments, NodeTally, Pairs, Simulation, SteadyTally, Summation, Sums,
    Tally, Trace, TwinKind, TwinTally,
};
pub use formulas::{Blame, catalogue};
pub use parts::{Attack, LinkNoise, Outage, Parts};
pub use random::stream;
pub use real::{Operand, Real, dot};
pub use record::{Quantity, Record};
pub use registry::Registry;
pub use rule::{NoParameters, Node, Rule, Setup};
pub use sampling::{Rate, Sampling};
pub use signals::{
    Change, Distribution, Filter, Generated, Impulses, Input, Level, Noise, Process, Recorded, Regressor, Samples,
    Signals, Source,
};
pub use simd::{InstructionSet, LANES};
pub use strategy::Strategy;
pub use values::{Bounds, NodeValues, PerNode, Stage, with_file_keys};
