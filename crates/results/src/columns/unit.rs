//! What a column measures, and how that is written.

/// What a column measures.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    /// No number: a name, a verdict, or a yes or no.
    Text,
    /// An error power in dB, which grows without bound when an algorithm diverges.
    Decibels,
    /// A small difference in dB.
    DecibelGap,
    /// A difference as a share of the whole.
    RelativeGap,
    /// From 0 to 1.
    Share,
    /// A whole number.
    Count,
    /// A whole number that is never undefined.
    Index,
    /// A ratio.
    Factor,
    /// Multiplications per node.
    Multiplications,
    /// Samples or transmissions per node.
    Messages,
    /// Bits sent per node.
    Bits,
    /// The signals' own.
    Plain,
}

impl Unit {
    pub(super) fn in_axis_label(self) -> &'static str {
        match self {
            Self::Decibels | Self::DecibelGap => " (dB)",
            Self::Multiplications | Self::Messages | Self::Bits => " per node",
            _ => "",
        }
    }

    pub(crate) fn is_cost(self) -> bool {
        matches!(self, Self::Multiplications | Self::Messages | Self::Bits)
    }

    /// A number as people read it. An undefined one is no text at all.
    pub fn format(self, value: f64) -> String {
        match self {
            _ if value.is_nan() => String::new(),
            Self::Count | Self::Index => format!("{value:.0}"),
            Self::Multiplications | Self::Bits => format!("{value:.1}"),
            Self::Decibels => format!("{value:.2}"),
            Self::Factor | Self::Messages => format!("{value:.3}"),
            Self::Share | Self::Plain | Self::Text => format!("{value:.4}"),
            Self::DecibelGap => format!("{value:+.2} dB"),
            Self::RelativeGap => format!("{:+.1}%", 100.0 * value),
        }
    }
}
