//! Mean-square models of adaptive diffusion networks: learning curves, the steady state and the stability limit.
//!
//! A [`Setting`] describes the network and its signals, and a [`Model`] says how its nodes are sampled. Equation
//! numbers are those of Tiglea, Candido and Silva, "Can Adaptive Diffusion Networks Do Better with Less Data?";
//! `docs/theory.md` has the derivations. Nothing here shares code with the simulator but the reading of formulas, so
//! that their agreement is evidence.
//!
//! ```
//! use difflab_theory::{Limit, Model, Schedule, Setting};
//! use difflab_topology::{Weights, generate};
//!
//! let weights = Weights::metropolis(&generate::ring(5)?.graph);
//! let setting = Setting::new(weights, 0.1, vec![0.01; 5], vec![0.6, 0.0, -0.8]);
//! let model = Model::MeanSquare { probability: Schedule::constant(vec![0.5; 5]) };
//! model.check(&setting)?;
//!
//! let curves = model.curves(&setting, 1000, 800..1000, &|_| true).expect("never cancelled");
//! let analysis = model.analyse(&setting, &|_| true).expect("never cancelled");
//! let Limit::Stable(limit) = analysis.limit else { panic!("this step size is stable") };
//! assert!((curves.nmsd[999] / limit - 1.0).abs() < 1e-9);
//! assert!(analysis.max_step_scale > Some(4.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod direct;
mod formula;
mod models;
mod modes;
mod noise;
mod progress;
mod recursion;
mod results;
mod setting;
mod settling;

pub use formula::Formula;
pub use models::{Dtras, MAX_NODES, Model};
pub use noise::{Distribution, Noise};
pub use results::{Analysis, Curves, Doubt, Limit, Nodes};
pub use setting::{Links, Order, Regressors, Schedule, Setting, Systems, Update};

/// The assumption or limit that keeps a model from a setting, and what would work.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);
