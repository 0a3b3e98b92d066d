//! Experiment files in, results out: the library behind the command line, the Python package and `cargo xtask`.
//!
//! A [`Document`] is an experiment as it was written. A [`Study`] has checked every point of it. Running that gives
//! [`Results`], which a [`Folder`] stores whole or not at all.
//!
//! ```
//! use difflab_experiment::{Document, Mode, Program, RunOptions, Study};
//!
//! let yaml = "
//! iterations: 500
//! network: {ring: {nodes: 8}}
//! signals: {taps: 4, noise: {variance: 0.01}}
//! algorithms:
//!   plain: {adapt: {lms: {mu: 0.05}}, models: [mean_square]}
//! ";
//! let document = Document::from_yaml("example", yaml, ".".as_ref())?;
//! let results = Study::new(document, Program::default(), Mode::Simulate)?.run(RunOptions::default())?;
//! let [simulated, predicted] = results.summary() else { panic!("expected two rows") };
//! assert!((simulated.window_nmsd_db - predicted.limit_nmsd_db).abs() < 1.0);
//! # Ok::<(), difflab_experiment::Error>(())
//! ```

mod document;
mod error;
pub mod examples;
mod inspect;
mod job;
mod limits;
mod plan;
mod run;
mod schema;
mod spec;
mod stored;
mod study;
mod tune;
mod variant;

pub use difflab_results::{Comparison, Folder, Manifest, Results, printable};
pub use document::Document;
pub use error::Error;
pub use inspect::inspect;
pub use run::{Cache, Dispatch, RunOptions, run_task};
pub use schema::{schema, schema_of};
pub use stored::{compare, redraw};
pub use study::{Mode, Program, Study};
