//! Experiment files in, results out: the library behind the command line, the Python package and `cargo xtask`.
//!
//! A [`Document`] is an experiment as it was written. A [`Study`] has checked every point of it. Running that gives
//! [`Results`], which a [`Folder`] stores whole or not at all.
//!
//! ```
//! use difflab_experiment::{Document, Mode, Program, Run, Study};
//!
//! let yaml = "
//! iterations: 500
//! network: {ring: {nodes: 8}}
//! signals: {taps: 4, noise: {variance: 0.01}}
//! algorithms:
//!   plain: {adapt: {lms: {mu: 0.05}}, models: [mean_square]}
//! ";
//! let document = Document::from_yaml("example", yaml, ".".as_ref())?;
//! let results = Study::new(document, Program::default(), Mode::Simulate)?.run(Run::default())?;
//! let [simulated, predicted] = results.summary().rows() else { panic!("expected two rows") };
//! assert!((simulated.number("window_nmsd_db") - predicted.number("limit_nmsd_db")).abs() < 1.0);
//! # Ok::<(), difflab_experiment::Error>(())
//! ```

mod compare;
mod distribute;
mod document;
mod error;
pub mod examples;
mod input;
mod limits;
mod manifest;
mod output;
mod plan;
mod report;
mod results;
mod significance;
mod spec;
mod study;
mod table;
mod texts;

pub use compare::Comparison;
pub use distribute::{Dispatch, run_task};
pub use document::Document;
pub use error::Error;
pub use manifest::Manifest;
pub use output::Folder;
pub use output::screen::printable;
pub use results::Results;
pub use spec::schema;
pub use study::{Mode, Program, Run, Study};
pub use table::{Block, Cell, Column, Table};
pub use texts::Texts;
