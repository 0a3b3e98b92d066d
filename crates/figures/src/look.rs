//! What may be chosen about the look of a figure. Each default suits a journal.

/// Red, green and blue.
pub type Colour = [u8; 3];

/// The look of a group of series. Whatever is `None` follows from the group's number.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Style {
    /// Of its line, markers and band.
    pub colour: Option<Colour>,
    /// Of a measurement. A model has its own.
    pub line: Option<Line>,
    /// That line's width, in points.
    pub width: Option<f64>,
    /// The shape of its markers.
    pub marker: Option<Marker>,
    /// Whether they are filled with the colour, and not white inside.
    pub filled: Option<bool>,
}

/// The pattern of a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Line {
    Solid,
    Dashed,
    Dotted,
    DashDot,
    LongDash,
    None,
}

/// The shape of a marker.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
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

/// The theory behind a [`Series`](crate::Series).
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Model {
    /// Tells models apart, and picks one of four dash patterns.
    pub style: usize,
    /// The pattern's text in the legend.
    pub label: String,
    /// Another pattern.
    pub line: Option<Line>,
    /// The line's width in points, if not the usual.
    pub width: Option<f64>,
    /// The line's colour.
    pub colour: ModelColour,
}

/// The colour of a model's line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum ModelColour {
    /// Nearly black, unless it strays from its measurement in a chart of several groups. Then it has its group's.
    #[default]
    Automatic,
    /// Always its group's.
    Group,
    /// Always this.
    Fixed(Colour),
}

/// Where legends go. Neighbouring charts that show the same groups share one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum LegendPlace {
    /// Over the first of those charts.
    #[default]
    Above,
    /// Under the last.
    Below,
    /// In a margin at the right of the figure.
    Right,
    /// Within a chart's frame: in this corner, or else clear of the curves. One that finds no room goes above.
    Inside(Option<Corner>),
    /// Nowhere.
    Hidden,
}

/// A corner of a chart's frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Corner {
    TopLeft,
    TopRight,
    BottomLeft,
    BottomRight,
}
