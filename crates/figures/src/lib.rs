//! Print-ready figures of curves and networks.
//!
//! A [`Figure`] says what to show. [`Figure::svg`] chooses ranges, ticks, colours and the legend, and draws it with
//! plotters at the width of an IEEE column or page. [`pdf`], [`png`] and [`pgf`] convert the result. The fonts are
//! bundled, and nothing here reads a file. Any label may hold [mathematics](pieces).
//!
//! ```
//! use difflab_figures::{Axis, Chart, Figure, Model, Panel, Series};
//!
//! let x: Vec<f64> = (1..=1000).map(f64::from).collect();
//! let y = x.iter().map(|n| (-0.1 * n).max(-30.0)).collect();
//! let measured = Series { label: "μ = 0.1".into(), x, y, ..Series::default() };
//! let theory = Series { model: Some(Model { label: "Theory".into(), ..Model::default() }), ..measured.clone() };
//! let chart = Chart {
//!     x: Axis { label: "Iteration".into(), ..Axis::default() },
//!     y: Axis { label: "Error (dB)".into(), ..Axis::default() },
//!     series: vec![measured, theory],
//!     inset: None,
//! };
//! let figure = Figure { title: "Learning curve".into(), panels: vec![Panel::Chart(chart)], ..Figure::default() };
//!
//! let svg = figure.svg();
//! assert!(svg.contains(">−30<"));
//! assert!(difflab_figures::pdf(&svg)?.starts_with(b"%PDF"));
//! # Ok::<(), difflab_figures::Error>(())
//! ```

mod axes;
mod canvas;
mod chart;
mod clearing;
mod decimate;
mod export;
mod figure;
mod font;
mod geometry;
mod heat;
mod inset;
mod interval;
mod layout;
mod legend;
mod look;
mod maths;
mod network;
mod pgf;
mod placement;
mod ruler;
mod shading;
mod stems;
mod style;
mod text;
mod ticks;
mod trace;

pub use export::{Error, pdf, png};
pub use figure::{Axis, Cell, Chart, Figure, HeatMap, Inset, NetworkMap, Panel, Scale, Series, Shading, Stems, Width};
pub use font::Font;
pub use look::{Colour, Corner, LegendPlace, Line, Marker, Model, ModelColour, Style};
pub use maths::{Formula, Piece, pieces};
pub use pgf::pgf;
