//! Typed result tables, their statistics, the folder that stores them, and their presentation.
//!
//! [`rows`] declares every table and column, once. [`measure`] fills them from a simulation and its models. [`Results`]
//! holds them with what made them, and a [`Folder`] stores them whole or not at all.
//!
//! ```
//! use difflab_results::rows::Summary;
//!
//! let row = Summary { steady_nmsd_db: -33.8, ..Summary::default() };
//! let column = Summary::steady_nmsd_db;
//! assert_eq!((column.name, column.number(&row)), ("steady_nmsd_db", -33.8));
//! assert_eq!(column.axis_label(), "Steady NMSD (dB)");
//! assert!(row.limit_nmsd_db.is_nan(), "what is undefined is NaN");
//! ```

mod columns;
mod compare;
mod error;
mod manifest;
pub mod measure;
mod origin;
mod present;
mod reason;
mod results;
pub mod rows;
mod saving;
pub mod settings;
pub mod statistics;
mod store;
mod sweep;
mod tables;
mod verdict;

pub use columns::{Column, Named, Row, Texts, Unit, Values};
pub use compare::Comparison;
pub use error::{Error, printable};
pub use manifest::{Command, Drawn, Manifest, Size, Tuned};
pub use origin::{ModelName, Origin};
pub use present::{FigureSpec, Layout, OutputSpec};
pub use reason::Reason;
pub use results::Results;
pub use store::{Folder, read_whole};
pub use sweep::{Sweep, SweptValues};
pub use tables::{Block, Table, Tables};
pub use verdict::Verdict;
