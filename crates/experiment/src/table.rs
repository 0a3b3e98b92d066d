//! Result tables. Rows come in blocks, so that what a long curve repeats on every row is stored once.

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use crate::Texts;
use crate::report::Reason;

/// One value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Cell {
    /// Undefined.
    Empty,
    /// A number other than NaN.
    Number(f64),
    /// `true` or `false`.
    Flag(bool),
    /// Text.
    Text(String),
}

impl From<f64> for Cell {
    fn from(value: f64) -> Self {
        if value.is_nan() { Self::Empty } else { Self::Number(value) }
    }
}

impl From<usize> for Cell {
    fn from(value: usize) -> Self {
        Self::Number(value as f64)
    }
}

impl From<bool> for Cell {
    fn from(value: bool) -> Self {
        Self::Flag(value)
    }
}

impl From<&str> for Cell {
    fn from(value: &str) -> Self {
        Self::Text(value.into())
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, T::into)
    }
}

impl std::fmt::Display for Cell {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Empty => Ok(()),
            Self::Number(value) => value.fmt(out),
            Self::Flag(flag) => flag.fmt(out),
            Self::Text(text) => text.fmt(out),
        }
    }
}

/// One column of a block.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Column {
    /// The same on every row.
    Same(Cell),
    /// A number for each row, with NaN where it is undefined.
    Numbers(Vec<f64>),
    /// Text for each row.
    Texts(Texts),
}

/// Consecutive rows: one curve, or one row of a summary.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Block {
    /// The number of rows.
    pub length: usize,
    /// The columns by name.
    pub columns: IndexMap<String, Column>,
}

impl Block {
    pub(crate) fn new(length: usize) -> Self {
        Self { length, columns: IndexMap::new() }
    }

    pub(crate) fn set(&mut self, name: &str, cell: impl Into<Cell>) -> &mut Self {
        self.columns.insert(name.into(), Column::Same(cell.into()));
        self
    }

    pub(crate) fn fill(&mut self, name: &str, values: impl IntoIterator<Item = f64>) -> &mut Self {
        self.columns.insert(name.into(), Column::Numbers(values.into_iter().collect()));
        self
    }

    /// The value that a column has on every row, if it has one.
    pub fn cell(&self, name: &str) -> &Cell {
        match self.columns.get(name) {
            Some(Column::Same(cell)) => cell,
            _ => &Cell::Empty,
        }
    }

    /// [`Block::cell`] as a number, or NaN.
    pub fn number(&self, name: &str) -> f64 {
        if let Cell::Number(value) = self.cell(name) { *value } else { f64::NAN }
    }

    /// [`Block::cell`] as text, or nothing.
    pub fn text(&self, name: &str) -> &str {
        if let Cell::Text(text) = self.cell(name) { text } else { "" }
    }

    /// A column that has a number for each row, or nothing.
    pub fn numbers(&self, name: &str) -> &[f64] {
        if let Some(Column::Numbers(values)) = self.columns.get(name) { values } else { &[] }
    }

    /// Whether the block comes from a simulation and not from a model.
    pub fn is_simulated(&self) -> bool {
        self.text("source") == "simulation"
    }

    /// The point of the sweep, counted from 0.
    pub(crate) fn point(&self) -> usize {
        (self.number("point") as usize).saturating_sub(1)
    }

    /// What tells the curves of a result apart, and links each to its row of the summary.
    pub(crate) fn identity(&self) -> (usize, &str, &str) {
        (self.point(), self.text("algorithm"), self.text("source"))
    }

    pub(crate) fn converged(&self) -> bool {
        self.cell("converged") == &Cell::Flag(true)
    }

    pub(crate) fn reason(&self) -> Option<Reason> {
        Reason::from_key(self.text("reason"))
    }

    pub(crate) fn unstable(&self) -> bool {
        self.cell("stable") == &Cell::Flag(false)
    }

    pub(crate) fn diverged(&self) -> bool {
        self.number("diverged_n") > 0.0
    }
}

/// A table of results.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub(crate) blocks: Vec<Block>,
}

impl Table {
    /// The blocks in order. In a summary each is one row, and in the curves each is one curve.
    pub fn rows(&self) -> &[Block] {
        &self.blocks
    }

    /// The names of the columns in order. A block that lacks one is undefined there.
    pub fn header(&self) -> IndexSet<&str> {
        self.blocks.iter().flat_map(|block| block.columns.keys()).map(String::as_str).collect()
    }
}
