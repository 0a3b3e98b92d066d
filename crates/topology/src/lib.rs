//! Graphs, their generators and spectra, and combination weights.
//!
//! A neighbourhood includes its own node. `c_ik` is the weight that node k gives node i, so the weights of a
//! neighbourhood, which are a *column* of the matrix C, sum to 1.
//!
//! ```
//! use difflab_topology::{Weights, generate};
//!
//! let star = generate::star(4)?;
//! let weights = Weights::metropolis(&star.graph);
//! assert_eq!(weights.column(1).collect::<Vec<_>>(), [(0, 0.25), (1, 0.75)]);
//! # Ok::<(), difflab_topology::Error>(())
//! ```

pub mod generate;
mod graph;
mod layout;
mod nearest;
mod network;
mod proximity;
pub mod spectrum;
mod weights;

pub use graph::{Graph, MAX_LINKS, MAX_NODES};
pub use network::{Network, NodeOrder};
pub use proximity::Reach;
pub use weights::Weights;

/// Why a network or its weights could not be built, and what would work.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);
