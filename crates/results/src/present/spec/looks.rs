//! The keys that choose how a figure looks. The comments here are what editors show through the JSON Schema.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use difflab_figures::{self as figures, Corner, LegendPlace};

use super::colour::WrittenColour;

/// How an algorithm, a model or one entry of the legend is drawn.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct StyleSpec {
    /// `'#RRGGBB'` in quotes, or blue, amber, green, orange, sky, pink, wine, grey, red, purple or black.
    #[serde(alias = "colour", deserialize_with = "WrittenColour::read", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    pub color: Option<WrittenColour>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<Line>,
    /// Of the line, in points.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub marker: Option<Marker>,
    /// Whether markers are filled with the colour.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filled: Option<bool>,
}

#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only describes the key, whose two forms are read apart for clearer errors")]
pub enum LegendSpec {
    Position(LegendPosition),
    Keys(LegendKeys),
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct LegendKeys {
    pub position: LegendPosition,
    /// New texts, by the name of an algorithm or a model, or by an entry's whole text. An empty one hides the entry.
    pub labels: IndexMap<String, String>,
}

/// Where each legend goes.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LegendPosition {
    /// Over the charts that it explains.
    #[default]
    Above,
    /// Under them.
    Below,
    /// At the right of the figure.
    Right,
    /// Within the frame, clear of the curves.
    Inside,
    TopLeft,
    TopRight,
    BottomLeft,
    BottomRight,
    None,
}

impl From<LegendPosition> for LegendPlace {
    fn from(choice: LegendPosition) -> Self {
        match choice {
            LegendPosition::Above => Self::Above,
            LegendPosition::Below => Self::Below,
            LegendPosition::Right => Self::Right,
            LegendPosition::Inside => Self::Inside(None),
            LegendPosition::TopLeft => Self::Inside(Some(Corner::TopLeft)),
            LegendPosition::TopRight => Self::Inside(Some(Corner::TopRight)),
            LegendPosition::BottomLeft => Self::Inside(Some(Corner::BottomLeft)),
            LegendPosition::BottomRight => Self::Inside(Some(Corner::BottomRight)),
            LegendPosition::None => Self::Hidden,
        }
    }
}

/// Where an inset goes.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum InsetPosition {
    /// Clear of the curves.
    #[default]
    Auto,
    TopLeft,
    TopRight,
    BottomLeft,
    BottomRight,
}

impl From<InsetPosition> for Option<Corner> {
    fn from(choice: InsetPosition) -> Self {
        match choice {
            InsetPosition::Auto => None,
            InsetPosition::TopLeft => Some(Corner::TopLeft),
            InsetPosition::TopRight => Some(Corner::TopRight),
            InsetPosition::BottomLeft => Some(Corner::BottomLeft),
            InsetPosition::BottomRight => Some(Corner::BottomRight),
        }
    }
}

/// The typeface.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Font {
    #[default]
    Sans,
    Serif,
}

impl From<Font> for figures::Font {
    fn from(choice: Font) -> Self {
        match choice {
            Font::Sans => Self::Sans,
            Font::Serif => Self::Serif,
        }
    }
}

/// The colour of the models' lines.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ModelColor {
    /// Black, or the algorithm's where black would not tell whose model it is.
    #[default]
    Auto,
    Algorithm,
    Black,
}

/// The pattern of a line.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Line {
    Solid,
    Dashed,
    Dotted,
    DashDot,
    LongDash,
    None,
}

impl From<Line> for figures::Line {
    fn from(choice: Line) -> Self {
        match choice {
            Line::Solid => Self::Solid,
            Line::Dashed => Self::Dashed,
            Line::Dotted => Self::Dotted,
            Line::DashDot => Self::DashDot,
            Line::LongDash => Self::LongDash,
            Line::None => Self::None,
        }
    }
}

/// The shape of a marker.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Marker {
    Circle,
    Square,
    Triangle,
    Diamond,
    TriangleDown,
    Cross,
    Plus,
    None,
}

impl From<Marker> for figures::Marker {
    fn from(choice: Marker) -> Self {
        match choice {
            Marker::Circle => Self::Circle,
            Marker::Square => Self::Square,
            Marker::Triangle => Self::Triangle,
            Marker::Diamond => Self::Diamond,
            Marker::TriangleDown => Self::TriangleDown,
            Marker::Cross => Self::Cross,
            Marker::Plus => Self::Plus,
            Marker::None => Self::None,
        }
    }
}
