//! Print-ready figures of curves and networks.
//!
//! A [`Figure`] says what to show. [`Figure::svg`] chooses ranges, ticks, colours and the legend, and draws it with
//! plotters at the width of an IEEE column or page. [`pdf`] and [`png`] convert the result. The font is bundled, and
//! nothing here reads a file.
//!
//! ```
//! use difflab_figures::{Axis, Chart, Figure, Model, Panel, Series, Width};
//!
//! let x: Vec<f64> = (1..=1000).map(f64::from).collect();
//! let y = x.iter().map(|n| (-0.1 * n).max(-30.0)).collect();
//! let measured = Series { label: "μ = 0.1".into(), x, y, ..Series::default() };
//! let theory = Series { model: Some(Model { style: 0, label: "Theory".into() }), ..measured.clone() };
//! let chart = Chart {
//!     x: Axis { label: "Iteration".into(), ..Axis::default() },
//!     y: Axis { label: "Error (dB)".into(), ..Axis::default() },
//!     series: vec![measured, theory],
//! };
//! let figure = Figure { title: "Learning curve".into(), width: Width::Column, panels: vec![Panel::Chart(chart)] };
//!
//! let svg = figure.svg();
//! assert!(svg.contains(">−30<"));
//! assert!(difflab_figures::pdf(&svg)?.starts_with(b"%PDF"));
//! # Ok::<(), difflab_figures::Error>(())
//! ```

mod axes;
mod canvas;
mod chart;
mod decimate;
mod export;
mod figure;
mod geometry;
mod interval;
mod layout;
mod legend;
mod network;
mod placement;
mod ruler;
mod shading;
mod stems;
mod style;
mod text;
mod ticks;
mod trace;

pub use export::{Error, pdf, png};
pub use figure::{Axis, Chart, Figure, Model, NetworkMap, Panel, Scale, Series, Shading, Stems, Width};
