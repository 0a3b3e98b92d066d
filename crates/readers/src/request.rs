//! A file, with the keys that settle how it is read.

/// Which file to read, and how. Only `file` is needed where the file has one reading.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Request {
    /// Its path.
    pub file: String,
    /// A variable or an array of the file, a table's column, a sound's channel, or the attribute that names a graph's nodes.
    pub variable: Option<String>,
    /// A workbook's sheet, by its name or its place from 1.
    pub sheet: Option<String>,
    /// Which line of a table names its columns.
    pub header: Option<Header>,
    /// The column of a table that names the nodes. In a recording, it says that the table is in long format.
    pub node_column: Option<String>,
    /// The column of times in long format.
    pub time_column: Option<String>,
    /// Whether rows and columns change places.
    pub transpose: bool,
    /// What stands for a missing value, beside the usual words. An empty list says that nothing else does.
    pub missing: Option<Vec<Marker>>,
    /// Whether a one-way link counts as a link.
    pub symmetrize: bool,
    /// Whether links keep their directions.
    pub directed: bool,
}

impl From<&str> for Request {
    fn from(file: &str) -> Self {
        Self { file: file.into(), ..Self::default() }
    }
}

/// Where a table's header is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Header {
    /// It has none.
    Absent,
    /// Its first line below any titles.
    First,
    /// On this line, counted from 1. All above it is skipped.
    Line(usize),
}

/// What a file has in place of a missing value.
#[derive(Debug, Clone, PartialEq)]
pub enum Marker {
    /// However it is spelt.
    Number(f64),
    /// A whole cell.
    Text(String),
}

impl Marker {
    /// A number if it reads as one.
    pub fn of(text: &str) -> Self {
        crate::table::dialect::number(text.trim()).map_or_else(|| Self::Text(text.trim().into()), Self::Number)
    }

    /// Whether it stands for this number, which may have been stored in single precision.
    pub(crate) fn is(&self, value: f64) -> bool {
        matches!(*self, Self::Number(marker) if value == marker || value == f64::from(marker as f32))
    }
}

impl Request {
    pub(crate) fn markers(&self) -> &[Marker] {
        self.missing.as_deref().unwrap_or_default()
    }
}
