//! What a figure shows. Where things go on the page follows from this alone.

use crate::font::Font;
use crate::look::{Corner, LegendPlace, Model, Style};

/// One or more panels, with their legends.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Figure {
    /// Stored as metadata and not drawn, since a journal sets the caption.
    pub title: String,
    /// The printed width. The height follows from the content.
    pub width: Width,
    /// In reading order. Several are tagged (a), (b) and so on.
    pub panels: Vec<Panel>,
    /// What is written under each panel, after its tag.
    pub captions: Vec<String>,
    /// The typeface of all text.
    pub font: Font,
    /// Where legends go.
    pub legend: LegendPlace,
}

/// The widths of an IEEE journal page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Width {
    /// 3.5 in, with panels stacked.
    #[default]
    Column,
    /// 7.16 in, with two or three panels a row.
    Page,
}

/// One picture within a figure.
#[derive(Debug, Clone, PartialEq)]
pub enum Panel {
    /// Curves or points against two axes.
    Chart(Chart),
    /// Nodes and links.
    Network(NetworkMap),
    /// A value per node.
    Stems(Stems),
    /// A value for each pair of two settings.
    Heat(HeatMap),
}

/// Curves or points against two axes.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Chart {
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// Drawn in this order, except that models go over measurements.
    pub series: Vec<Series>,
    /// A part to show enlarged.
    pub inset: Option<Box<Inset>>,
}

/// A part of a [`Chart`], enlarged within its frame.
#[derive(Debug, Clone, PartialEq)]
pub struct Inset {
    /// The horizontal range and scale. Its label is not drawn.
    pub x: Axis,
    /// The vertical ones. Without a range, it holds what the series do within that of `x`.
    pub y: Axis,
    /// Its width and height with its labels, as shares of the chart's frame.
    pub size: [f64; 2],
    /// Where it goes, if not wherever it is clear of the curves.
    pub corner: Option<Corner>,
}

/// A grid of cells, each coloured by its value.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct HeatMap {
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// The label, range and scale of the colour bar.
    pub colour: Axis,
    /// The middle of each column, in rising order. A cell reaches half way to its neighbours.
    pub columns: Vec<f64>,
    /// The same for each row.
    pub rows: Vec<f64>,
    /// Row by row, from the bottom.
    pub cells: Vec<Cell>,
}

/// One cell of a [`HeatMap`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cell {
    /// Coloured, or left white if it has no place on the scale, as NaN has not.
    Value(f64),
    /// Grey, with a ring.
    Unsettled,
    /// Red, with a cross.
    Diverged,
}

/// One axis of a [`Chart`].
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Axis {
    /// The quantity and its unit.
    pub label: String,
    /// The values at the two ends. A range that is missing, empty or not on the scale is taken from the data.
    pub range: Option<[f64; 2]>,
    /// How values are spaced.
    pub scale: Scale,
    /// If not empty, value `i` is category `i`, and `range` and `scale` do not apply.
    pub categories: Vec<String>,
}

/// How an [`Axis`] spaces its values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Scale {
    /// Equal differences take equal lengths.
    #[default]
    Linear,
    /// Equal ratios take equal lengths. Values at or below zero are gaps.
    Log,
}

/// One curve, or one set of points.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Series {
    /// Picks the colour and the marker, the same in every panel.
    pub group: usize,
    /// What replaces those. It should be the same for all series of the group.
    pub style: Style,
    /// The group's text in the legend. A group without any has no entry.
    pub label: String,
    /// `None` for a measurement, which is solid by default. A model is dashed.
    pub model: Option<Model>,
    /// Positions along the horizontal axis, which for a curve never decrease.
    pub x: Vec<f64>,
    /// A value for each `x`. NaN and −∞ are gaps, and +∞ is above the frame.
    pub y: Vec<f64>,
    /// Low and high ends of an interval for each `x`: a shaded band, or error bars with `points`.
    /// A low end of NaN reaches down to the frame. A high end of NaN means no interval there.
    pub band: Option<[Vec<f64>; 2]>,
    /// The values are few, as in a sweep, so each measured one gets a marker. One above the frame gets an arrowhead.
    pub points: bool,
    /// The curve blows up. It is left out of the automatic vertical range, and leaves the frame at the top with an
    /// arrowhead: straight up from its last value, if it ends before it gets there.
    pub diverges: bool,
}

/// A network, drawn to the same scale in both directions.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct NetworkMap {
    /// Where each node is, with y upwards. Numbered circles that would overlap are moved slightly apart.
    pub positions: Vec<[f64; 2]>,
    /// A name for each node, shown if there is room.
    pub labels: Vec<String>,
    /// Links, as pairs of indices into `positions`.
    pub edges: Vec<(usize, usize)>,
    /// How many of them, at the end of the list, go only from their first node to their second, and get an arrow.
    pub one_way: usize,
    /// If not empty, the weight at each end of each link, from 0 to 1. That half of the link is as wide.
    pub weights: Vec<[f64; 2]>,
    /// What colours the nodes.
    pub shading: Option<Shading>,
}

/// The colours of a [`NetworkMap`]'s nodes.
#[derive(Debug, Clone, PartialEq)]
pub enum Shading {
    /// A value for each, on a scale that a bar explains. NaN is white.
    Scale {
        /// The text under the bar.
        label: String,
        /// The values.
        values: Vec<f64>,
    },
    /// A group for each, in the colours of series.
    Groups(Vec<usize>),
}

/// A value per node, each on a stem from zero.
#[derive(Debug, Clone, PartialEq)]
pub struct Stems {
    /// The text under the horizontal axis.
    pub x_label: String,
    /// The text beside the vertical axis.
    pub y_label: String,
    /// A name for each node. Nodes without one are numbered from 1.
    pub labels: Vec<String>,
    /// The height of each stem.
    pub values: Vec<f64>,
}
