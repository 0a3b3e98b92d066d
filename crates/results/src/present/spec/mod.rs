//! The keys `figure` and `output`. The comments here are what editors show through the JSON Schema.

mod colour;
pub mod looks;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use looks::{Font, InsetPosition, LegendSpec, ModelColor, StyleSpec};

/// What to draw.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct FigureSpec {
    pub(super) width: Width,
    /// Each is `network`, `noise`, `input`, `{network: …}` or a chart.
    #[schemars(with = "Option<Vec<PanelSpec>>")]
    pub panels: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) font: Option<Font>,
    /// A position, or `{position, labels}`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<LegendSpec>")]
    pub(super) legend: Option<Value>,
    /// By the name of an algorithm or a model, or by the whole text of a legend's entry.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub(super) styles: IndexMap<String, StyleSpec>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) model_color: Option<ModelColor>,
}

impl FigureSpec {
    /// Whether a panel needs the combination weights.
    pub fn shows_weights(&self) -> bool {
        self.panels.iter().flatten().any(|panel| !panel["network"]["links"].is_null())
    }
}

/// The width of an IEEE column, 3.5 in, or of the page, 7.16 in.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Width {
    #[default]
    Column,
    Page,
}

#[derive(Debug, Clone, JsonSchema)]
#[serde(untagged)]
pub enum PanelSpec {
    Picture(Picture),
    Map(MapPanel),
    Chart(Box<ChartSpec>),
}

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Picture {
    /// The nodes and links.
    Network,
    /// Each node's noise variance.
    Noise,
    /// Each node's input power.
    Input,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MapPanel {
    pub network: MapSpec,
    /// Written under the panel, after its letter.
    pub title: Option<String>,
}

/// The network, with something to see on it.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MapSpec {
    /// What colours the nodes: `msd`, `emse`, `mse`, `sampled`, `noise`, `input`, `cluster`, `degree`, a tap such as
    /// `w1`, or a list.
    #[serde(alias = "colour")]
    pub color: Option<Value>,
    pub links: Option<LinkWidths>,
    /// Whose results those are, if there are several algorithms.
    pub algorithm: Option<String>,
    /// The point of the sweep, counted from 1. The default is the first.
    pub point: Option<usize>,
}

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LinkWidths {
    /// The half of a link at each node is as wide as the weight that the node gives the other.
    Weights,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChartSpec {
    /// `n`, a cost (`samples`, `multiplications`, `transmissions`, `bits`), a swept key, `algorithm` or `node`.
    pub x: Option<String>,
    /// A column of curves.csv or summary.csv, of node_summary.csv against `node`, or what `record` keeps. The ending `_db` may be left out.
    /// With `color`, a swept key.
    pub y: String,
    pub x_range: Option<[f64; 2]>,
    pub y_range: Option<[f64; 2]>,
    pub x_scale: Option<Scale>,
    pub y_scale: Option<Scale>,
    pub x_label: Option<String>,
    pub y_label: Option<String>,
    /// The algorithms to draw. The default is all.
    pub only: Option<Vec<String>>,
    /// The recorded nodes whose trajectories to draw. The default is all.
    pub nodes: Option<Vec<Value>>,
    /// The one point of the sweep to draw, counted from 1. The default is all. A heat map is the one through it.
    pub point: Option<usize>,
    /// Written under the panel, after its letter.
    pub title: Option<String>,
    pub inset: Option<InsetSpec>,
    /// Makes a heat map of this column of summary.csv, over the swept keys `x` and `y`.
    #[serde(alias = "colour")]
    pub color: Option<String>,
    pub color_range: Option<[f64; 2]>,
    pub color_scale: Option<Scale>,
    pub color_label: Option<String>,
    /// Whose values a heat map shows: `simulation`, or a model.
    pub source: Option<String>,
}

/// A part of the chart, enlarged within its frame.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct InsetSpec {
    pub x_range: [f64; 2],
    /// The default holds what the curves do within `x_range`.
    pub y_range: Option<[f64; 2]>,
    #[serde(default)]
    pub position: InsetPosition,
    /// Its width and height, as shares of the chart's.
    pub size: Option<[f64; 2]>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scale {
    Linear,
    Log,
}

/// What to write.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct OutputSpec {
    /// What to write beside the CSV files and figure.svg.
    pub(super) formats: Vec<Format>,
    /// Keeps every so many instants of the curves. The summary still uses all.
    pub every: usize,
}

impl Default for OutputSpec {
    fn default() -> Self {
        Self { formats: Format::DEFAULT.into(), every: 1 }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    /// figure.svg, which is always written.
    Svg,
    /// figure.pdf.
    Pdf,
    /// figure.png.
    Png,
    /// summary.tex.
    Tex,
    /// curves.mat.
    Mat,
    /// figure.pgf, whose text LaTeX sets.
    Pgf,
}

impl Format {
    pub const ALL: [Self; 6] = [Self::Svg, Self::Pdf, Self::Png, Self::Tex, Self::Mat, Self::Pgf];
    const DEFAULT: [Self; 5] = [Self::Svg, Self::Pdf, Self::Png, Self::Tex, Self::Mat];

    pub fn file(self) -> &'static str {
        ["figure.svg", "figure.pdf", "figure.png", "summary.tex", "curves.mat", "figure.pgf"][self as usize]
    }
}
