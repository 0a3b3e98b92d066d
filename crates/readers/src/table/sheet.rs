//! A table's rows, all of one width, without the titles above them and the empty columns beside them.

use std::ops::Range;

use difflab_topology::MAX_NODES;

use super::Note;
use super::columns::Columns;
use super::marks::Marks;
use super::row::{Batch, Row};
use super::scanner::Scanner;
use crate::{Header, Request};

/// How much of a table is wanted at once, and what it can look like.
#[derive(Clone, Copy)]
pub struct Reach {
    /// Otherwise the sheet has the first rows, and [`Sheet::more`] gives the others.
    pub is_whole: bool,
    /// Then a comma may be a decimal one.
    pub may_be_one_column: bool,
    pub most_rows: Option<RowLimit>,
}

/// The most rows of data that one kind of table can have, and the limit that this follows from.
#[derive(Clone, Copy)]
pub struct RowLimit {
    pub rows: usize,
    pub limit: usize,
    pub unit: &'static str,
}

impl Reach {
    /// A row for each node.
    pub const NODES: Self = Self::whole(RowLimit { rows: MAX_NODES, limit: MAX_NODES, unit: "nodes" });

    pub const fn whole(most_rows: RowLimit) -> Self {
        Self { is_whole: true, may_be_one_column: false, most_rows: Some(most_rows) }
    }
}

pub struct Sheet {
    /// The header, if there is one, and the data. Its rows are never empty.
    pub batch: Batch,
    pub width: usize,
    /// The cells in a line, with the empty columns at either side.
    pub full_width: usize,
    /// The titles above the rows.
    pub titles: Vec<Row>,
    pub header: Option<Header>,
    /// `None` for a workbook.
    pub separator: Option<u8>,
    margin: usize,
    marks: Marks,
    rest: Option<Rest>,
}

/// Where the rows after the first batch come from.
enum Rest {
    Text(Box<Scanner>),
    Columns(Box<Columns>),
}

impl Sheet {
    pub fn of_text(mut scanner: Scanner, request: &Request, reach: Reach) -> Result<Self, String> {
        let mut batch = scanner.batch()?.unwrap_or_default();
        if !request.transpose {
            let sheet = Self::new(batch, Some(scanner.separator()), request)?;
            return Ok(Self { rest: Some(Rest::Text(Box::new(scanner))), ..sheet });
        }
        while let Some(more) = scanner.batch()? {
            batch.rows.extend(more.rows);
            batch.has_commas |= more.has_commas;
        }
        Self::new(batch, Some(scanner.separator()), request)?.transposed(request, reach)
    }

    pub fn of_cells(batch: Batch, request: &Request, reach: Reach) -> Result<Self, String> {
        let sheet = Self::new(batch, None, request)?;
        if request.transpose { sheet.transposed(request, reach) } else { Ok(sheet) }
    }

    fn new(mut batch: Batch, separator: Option<u8>, request: &Request) -> Result<Self, String> {
        let titles = take_titles(&mut batch.rows, separator)?;
        let used = used_columns(&batch.rows);
        let full_width = if separator.is_some() { batch.rows[batch.rows.len() - 1].length() } else { used.end };
        let (width, margin, header, marks) = (used.len(), used.start, request.header, Marks::default());
        let mut sheet =
            Self { batch: Batch::default(), width, full_width, titles, header, separator, margin, marks, rest: None };
        sheet.batch = sheet.fitted(batch)?;
        sheet.marks.check(separator).map(|()| sheet)
    }

    fn transposed(self, request: &Request, reach: Reach) -> Result<Self, String> {
        let first = if let Some(Header::Line(line)) = request.header { line - 1 } else { 0 };
        let end = self.full_width.max(self.margin + self.width);
        let mut columns = Columns::new(self.batch.rows, first..end, reach.is_whole, request);
        let sheet = Self::new(columns.batch().unwrap_or_default(), self.separator, request)?;
        Ok(Self { rest: Some(Rest::Columns(Box::new(columns))), ..sheet })
    }

    /// A batch whose rows are checked against the sheet's columns, and count from its margin.
    fn fitted(&mut self, mut batch: Batch) -> Result<Batch, String> {
        let end = self.margin + self.width;
        if let Some(last) = batch.rows.last().filter(|last| is_total(last)) {
            return Err(format!(
                "line {} starts with `{}`, and seems to sum up the others; delete it",
                last.line,
                last.cell(0)
            ));
        }
        let is_outside = |row: &&Row| row.filled() > end || row.cells(self.margin).any(|cell| !cell.is_empty());
        let is_short = |row: &&Row| row.length() < end && self.separator.is_some();
        if let Some(odd) = batch.rows.iter().find(|row| is_short(row) || is_outside(row)) {
            let full = self.rows().iter().chain(&batch.rows).find(|row| row.length() >= end).unwrap_or(odd);
            let hint = if self.separator == Some(b' ') {
                "; blanks separate its cells, so put a name that has one in quotes"
            } else {
                ""
            };
            return Err(format!(
                "line {} has {} cells, but line {} has {end}{hint}",
                odd.line,
                odd.length(),
                full.line
            ));
        }
        batch.rows.iter_mut().for_each(|row| row.set_margin(self.margin));
        self.marks.add(&batch)?;
        Ok(batch)
    }

    /// The rows after those that have been given.
    pub fn more(&mut self) -> Result<Option<Batch>, String> {
        let batch = match &mut self.rest {
            Some(Rest::Text(scanner)) => scanner.batch()?,
            Some(Rest::Columns(columns)) => columns.batch(),
            None => None,
        };
        match batch {
            Some(batch) => self.fitted(batch).map(Some),
            None => self.marks.check(self.separator).map(|()| None),
        }
    }

    /// Takes the empty columns at either side for columns too.
    pub fn widen(&mut self) {
        (self.margin, self.width) = (0, self.full_width.max(self.margin + self.width));
        self.batch.rows.iter_mut().for_each(|row| row.set_margin(0));
    }

    pub fn rows(&self) -> &[Row] {
        &self.batch.rows
    }

    /// The last comment above the rows. NumPy writes headers so.
    pub fn comment(&self) -> Option<&Row> {
        self.batch.comments.iter().rfind(|comment| comment.line < self.rows()[0].line)
    }

    /// The first line that holds only separators, and lies between rows.
    pub fn hollow_inside(&self) -> Option<usize> {
        let lines = self.rows()[0].line..self.rows()[self.rows().len() - 1].line;
        self.batch.hollow.iter().copied().find(|line| lines.contains(line))
    }

    /// Mentions the titles and the rows of `words`, but for the `header` line, and any data that was commented out.
    pub fn note_skipped(&self, words: &[Row], header: usize, note: Note) {
        for row in self.titles.iter().chain(words).filter(|row| row.line != header) {
            note(format!("line {} was skipped, as neither the header nor data", row.line));
        }
        self.note_comments(&self.batch, header, note);
    }

    pub fn note_comments(&self, batch: &Batch, header: usize, note: Note) {
        let is_like_data = |row: &&Row| {
            let is_inside = row.line > self.rows()[0].line;
            let numbers =
                |row: &Row| row.cells(self.width).map(|cell| !super::dialect::is_text(cell)).collect::<Vec<_>>();
            let is_like_last =
                row.has_number() && numbers(row)[1..] == numbers(&self.rows()[self.rows().len() - 1])[1..];
            row.line != header
                && row.filled() == self.margin + self.width
                && (is_like_last || (is_inside && self.width > 1))
        };
        match &batch.comments.iter().filter(is_like_data).collect::<Vec<_>>()[..] {
            [] => {}
            [only] => note(format!("line {} looks like data, but was skipped as a comment", only.line)),
            [first, others @ ..] => note(format!(
                "line {} and {} more look like data, but were skipped as comments",
                first.line,
                others.len()
            )),
        }
    }
}

fn is_total(row: &Row) -> bool {
    ["total", "totals", "sum", "mean", "average"].contains(&row.cell(0).to_lowercase().as_str()) && row.has_number()
}

/// The data decide the width. Above them, a row of text with another width is a title.
fn take_titles(rows: &mut Vec<Row>, separator: Option<u8>) -> Result<Vec<Row>, String> {
    let (last, tail) = (rows.last().ok_or("the file holds no data")?, &rows[rows.len() / 2..]);
    let (cells, filled) = (last.length(), tail.iter().map(Row::filled).max().unwrap_or(1));
    let is_title = |row: &&Row| {
        let is_as_wide = row.length() == cells || separator.is_none();
        let is_instant = is_as_wide && row.is_lone_figure() && last.cell(0).len() == row.cell(0).len();
        let is_lone =
            row.all_cells().filter(|cell| !cell.is_empty()).count() < 2 && (row.filled() < 2 || row.filled() < filled);
        row.has_text() && !is_instant && ((is_lone && filled >= 2) || (!is_as_wide && row.filled() != filled))
    };
    let count = rows.iter().take_while(is_title).count().min(rows.len() / 2);
    Ok(rows.drain(..count).collect())
}

fn used_columns(rows: &[Row]) -> Range<usize> {
    let first_filled = |row: &Row| row.all_cells().position(|cell| !cell.is_empty());
    rows.iter().filter_map(first_filled).min().unwrap_or(0)..rows.iter().map(Row::filled).max().unwrap_or(1)
}
