//! Rows of cells, stored so that a row costs little more than its text.

use std::sync::Arc;

use super::dialect::{self, is_text};
use crate::{Marker, Request};

/// The cells of many rows, trimmed and end to end.
#[derive(Debug, Default)]
struct Store {
    text: String,
    /// Where each cell ends in `text`.
    ends: Vec<u32>,
    markers: Vec<Marker>,
}

impl Store {
    #[inline]
    fn cell(&self, index: u32) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.text[start as usize..self.ends[index as usize] as usize]
    }
}

/// Where a line's cells are in a [`Store`].
#[derive(Debug, Clone, Copy)]
struct Span {
    first: u32,
    count: u32,
    /// The empty columns on the left.
    margin: u32,
    /// Whether the line starts with a quote.
    quoted: bool,
}

/// Successive lines of a table, by kind.
#[derive(Debug, Default)]
pub struct Batch {
    pub rows: Vec<Row>,
    /// The lines that hold separators and nothing else.
    pub hollow: Vec<usize>,
    /// The lines that hold nothing at all.
    pub blanks: Vec<usize>,
    /// The first comments, as rows without their marks.
    pub comments: Vec<Row>,
    /// The lines whose link has the weight 0 among the attributes that networkx writes after it.
    pub weightless: Vec<usize>,
    /// Whether any cell holds a comma.
    pub has_commas: bool,
}

pub struct Builder {
    store: Store,
    /// Where the open row starts.
    first: usize,
    rows: Vec<(usize, Span)>,
    comments: Vec<(usize, Span)>,
    pub batch: Batch,
}

impl Builder {
    pub fn new(request: &Request) -> Self {
        let store = Store { markers: request.markers().into(), ..Store::default() };
        Self { store, first: 0, rows: Vec::new(), comments: Vec::new(), batch: Batch::default() }
    }

    /// Adds a cell to the open row.
    #[inline]
    pub fn cell(&mut self, cell: &str) {
        let cell = cell.trim();
        let is_marked = self.store.markers.iter().any(|marker| matches!(marker, Marker::Text(text) if text == cell));
        self.store.text.push_str(if is_marked && !cell.is_empty() { "NaN" } else { cell });
        self.store.ends.push(self.store.text.len() as u32);
    }

    fn close(&mut self, quoted: bool) -> Span {
        let first = std::mem::replace(&mut self.first, self.store.ends.len());
        Span { first: first as u32, count: (self.first - first) as u32, margin: 0, quoted }
    }

    pub fn end_row(&mut self, line: usize, quoted: bool) {
        let start = self.first.checked_sub(1).map_or(0, |before| self.store.ends[before]);
        if start as usize == self.store.text.len() {
            self.store.ends.truncate(self.first);
            self.batch.hollow.push(line);
        } else {
            let span = self.close(quoted);
            self.rows.push((line, span));
        }
    }

    pub fn end_comment(&mut self, line: usize) {
        let span = self.close(false);
        self.comments.push((line, span));
    }

    pub fn comments(&self) -> usize {
        self.comments.len()
    }

    pub fn add_cells(&mut self, line: usize, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        cells.into_iter().for_each(|cell| self.cell(cell.as_ref()));
        self.end_row(line, false);
    }

    pub fn finish(self) -> Batch {
        let (has_commas, store) = (self.store.text.contains(','), Arc::new(self.store));
        let rows = |spans: Vec<(usize, Span)>| {
            spans.into_iter().map(|(line, span)| Row { line, span, store: store.clone() }).collect()
        };
        Batch { rows: rows(self.rows), comments: rows(self.comments), has_commas, ..self.batch }
    }
}

#[derive(Debug, Clone)]
pub struct Row {
    pub line: usize,
    span: Span,
    store: Arc<Store>,
}

impl Row {
    /// Whether it starts with a quote.
    pub fn is_quoted(&self) -> bool {
        self.span.quoted
    }

    /// Every cell of the line, with the margin and the empty ones at its end.
    pub fn all_cells(&self) -> impl Iterator<Item = &str> {
        (self.span.first..self.span.first + self.span.count).map(|index| self.store.cell(index))
    }

    /// How many those are.
    pub fn length(&self) -> usize {
        self.span.count as usize
    }

    /// Columns count from here on.
    pub fn set_margin(&mut self, margin: usize) {
        self.span.margin = margin as u32;
    }

    #[inline]
    pub fn cell(&self, column: usize) -> &str {
        let place = self.span.margin as usize + column;
        if place < self.length() { self.store.cell(self.span.first + place as u32) } else { "" }
    }

    pub fn cells(&self, width: usize) -> impl Iterator<Item = &str> + Clone {
        (0..width).map(|column| self.cell(column))
    }

    /// The width up to the last cell that is not empty.
    pub fn filled(&self) -> usize {
        (0..self.length()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    pub fn has_text(&self) -> bool {
        self.all_cells().any(is_text)
    }

    pub fn has_number(&self) -> bool {
        self.all_cells().any(|cell| dialect::number(cell).is_some())
    }

    /// Whether it is one cell that starts as a number or a date does. That is more likely data than a word: a damaged
    /// number such as `O.5`, or a time at which all values are missing.
    pub fn is_lone_figure(&self) -> bool {
        let cell = self.cell(0);
        self.filled() == 1
            && (cell.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c))
                || cell.split('.').skip(1).any(|after| after.starts_with(|c: char| c.is_ascii_digit())))
    }

    /// Whether it holds words and no number, as a header does.
    pub fn is_words(&self) -> bool {
        self.has_text() && self.all_cells().all(|cell| cell.is_empty() || is_text(cell)) && !self.is_lone_figure()
    }

    /// The number in a cell, or `None` if it is missing.
    #[inline]
    pub fn optional(&self, column: usize) -> Result<Option<f64>, String> {
        let cell = self.cell(column);
        match dialect::number(cell) {
            Some(value) if self.store.markers.iter().any(|marker| marker.is(value)) => Ok(None),
            Some(value) if value.is_finite() => Ok(Some(value)),
            _ if dialect::is_missing(cell) => Ok(None),
            _ => Err(self.fault(column, &format!("found `{cell}`, expected a finite number"))),
        }
    }

    pub fn number(&self, column: usize) -> Result<f64, String> {
        self.optional(column)?.ok_or_else(|| self.fault(column, "a number is missing"))
    }

    pub fn fault(&self, column: usize, cause: &str) -> String {
        format!("line {}, column {}: {cause}", self.line, self.span.margin as usize + column + 1)
    }
}
