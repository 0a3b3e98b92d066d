//! The one table reader: text as people save it, to rows of cells of equal width.

use std::borrow::Cow;
use std::sync::Arc;

use csv::{ReaderBuilder, StringRecord};

use difflab_topology::MAX_NODES;

use super::{Note, dialect};
use crate::limits;

/// The cells of many rows, trimmed and end to end, so that a row costs little more than its text.
#[derive(Debug, Default)]
struct Store {
    text: String,
    /// Where each cell ends in `text`.
    ends: Vec<u32>,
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

impl Store {
    /// Adds the cells of the line `content`.
    fn push(&mut self, content: &str, cells: &StringRecord) -> Span {
        let (first, count) = (self.ends.len() as u32, cells.len() as u32);
        for cell in cells {
            self.text.push_str(cell.trim());
            self.ends.push(self.text.len() as u32);
        }
        Span { first, count, margin: 0, quoted: content.starts_with('"') }
    }

    fn cell(&self, index: u32) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.text[start as usize..self.ends[index as usize] as usize]
    }
}

#[derive(Debug)]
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
    fn all_cells(&self) -> impl Iterator<Item = &str> {
        (self.span.first..self.span.first + self.span.count).map(|index| self.store.cell(index))
    }

    fn len(&self) -> usize {
        self.span.count as usize
    }

    pub fn cell(&self, column: usize) -> &str {
        let place = self.span.margin as usize + column;
        if place < self.len() { self.store.cell(self.span.first + place as u32) } else { "" }
    }

    pub fn cells(&self, width: usize) -> impl Iterator<Item = &str> + Clone {
        (0..width).map(|column| self.cell(column))
    }

    /// The width up to the last cell that is not empty.
    pub fn filled(&self) -> usize {
        (0..self.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    fn has_text(&self) -> bool {
        self.all_cells().any(is_text)
    }

    pub fn has_number(&self) -> bool {
        self.all_cells().any(|cell| dialect::number(cell).is_some())
    }

    /// Whether it holds words and no number, as a header does.
    pub fn is_words(&self) -> bool {
        let is_heading = |cell: &str| cell.is_empty() || is_text(cell);
        // Alone on its line, something like `O.5` or `1+2i` is more likely a damaged number.
        let damaged = |cell: &str| {
            cell.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c))
                || cell.split('.').skip(1).any(|after| after.starts_with(|c: char| c.is_ascii_digit()))
        };
        self.has_text() && self.all_cells().all(is_heading) && !(self.filled() == 1 && damaged(self.cell(0)))
    }

    /// The number in a cell, or `None` if it is missing.
    pub fn optional(&self, column: usize) -> Result<Option<f64>, String> {
        let cell = self.cell(column);
        match dialect::number(cell) {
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

pub fn is_text(cell: &str) -> bool {
    dialect::number(cell).is_none() && !dialect::is_missing(cell)
}

#[derive(Debug)]
pub struct Sheet {
    /// The header, if there is one, and the data. Never empty.
    pub rows: Vec<Row>,
    pub width: usize,
    /// The titles above the rows.
    pub titles: Vec<Row>,
    /// The last comment above the rows, without its mark. NumPy writes headers so.
    pub comment: Option<Row>,
    /// The lines between the rows that hold separators and nothing else.
    pub hollow: Vec<usize>,
    /// The first such line anywhere.
    pub first_hollow: Option<usize>,
    /// The first comment between the rows that has as many cells as they do.
    pub commented: Option<usize>,
    /// The first line between the rows that holds nothing at all.
    pub blank: Option<usize>,
}

impl Sheet {
    /// `most_rows` is the most that can be of use. A file with far more is refused before its cells are stored.
    pub fn parse(text: &str, one_column: bool, most_rows: Option<RowLimit>) -> Result<Self, String> {
        let text = normalised(text);
        check_size(&text, most_rows)?;
        let separator = dialect::separator(&text, one_column)?;
        let mut splitter = Splitter::new(separator);
        let mut store = Store::default();
        let (mut spans, mut comments, mut hollow, mut blanks) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (line, content) in (1..).zip(text.lines()) {
            if dialect::is_comment(content) {
                comments.push((line, content.trim_start_matches([' ', '#', '%', '/'])));
            } else if content.trim_matches(' ').is_empty() || (separator != b'\t' && content.trim().is_empty()) {
                blanks.push(line);
            } else {
                let cells = splitter.split(line, content)?;
                if cells.iter().all(|cell| cell.trim().is_empty()) {
                    hollow.push(line);
                } else {
                    spans.push((line, store.push(content, cells)));
                }
            }
        }
        let store = Arc::new(store);
        let mut rows: Vec<Row> =
            spans.into_iter().map(|(line, span)| Row { line, span, store: store.clone() }).collect();

        // The data decide the width. Above them, a row of text with another width is a title.
        let last = rows.last().ok_or("the file holds no data")?;
        if ["total", "totals", "sum", "mean", "average"].contains(&last.cell(0).to_lowercase().as_str())
            && last.has_number()
        {
            return Err(format!(
                "line {} starts with `{}`, and seems to sum up the others; delete it",
                last.line,
                last.cell(0)
            ));
        }
        let tail = &rows[rows.len() / 2..];
        let (cells, filled) = (last.len(), tail.iter().map(Row::filled).max().unwrap_or(1));
        let is_title = |row: &&Row| {
            row.has_text() && (row.filled() < filled.min(2) || (row.len() != cells && row.filled() != filled))
        };
        let titles: Vec<Row> = rows.drain(..rows.iter().take_while(is_title).count().min(rows.len() / 2)).collect();
        let (margin, end) = (
            rows.iter()
                .filter_map(|row| (0..row.len()).find(|&column| !row.cell(column).is_empty()))
                .min()
                .unwrap_or(0),
            rows.iter().map(Row::filled).max().unwrap_or(1),
        );
        if let Some(short) = rows.iter().find(|row| row.len() < end) {
            let long = rows.iter().find(|row| row.filled() == end).unwrap_or(short);
            return Err(format!("line {} has {} cells, but line {} has {end}", short.line, short.len(), long.line));
        }
        rows.iter_mut().for_each(|row| row.span.margin = margin as u32);

        let (first, last) = (rows[0].line, rows[rows.len() - 1].line);
        let data = rows.iter().find(|row| row.has_number()).map_or(first, |row| row.line);
        let comment =
            comments.iter().rfind(|comment| comment.0 < first).and_then(|&(line, text)| splitter.row(line, text).ok());
        let mut among_rows = comments.iter().filter(|comment| comment.0 > first);
        let commented = among_rows
            .find(|&&(line, text)| {
                splitter.row(line, text).is_ok_and(|row| row.filled() == end && (end > 1 || row.has_number()))
            })
            .map(|comment| comment.0);
        let first_hollow = hollow.first().copied();
        hollow.retain(|line| (first..last).contains(line));
        let blank = blanks.into_iter().find(|line| (data..last).contains(line));
        let sheet = Self { rows, width: end - margin, titles, comment, hollow, first_hollow, commented, blank };
        sheet.check_decimal_marks(separator)?;
        Ok(sheet)
    }

    /// Refuses numbers in which a comma or a point may be grouping thousands.
    fn check_decimal_marks(&self, separator: u8) -> Result<(), String> {
        let marked = |mark: char| {
            let cells = self.rows.iter().flat_map(|row| row.cells(self.width).map(move |cell| (row.line, cell)));
            cells.filter(move |(_, cell)| cell.contains(mark) && dialect::number(cell).is_some())
        };
        let Some((line, cell)) = marked(',').next() else { return Ok(()) };
        if let Some((other_line, other)) = marked('.').next() {
            Err(format!(
                "line {line} has `{cell}` but line {other_line} has `{other}`; \
                 use one decimal mark and no thousands separator"
            ))
        } else if separator != b';' && marked(',').all(|(_, cell)| dialect::could_group_thousands(cell)) {
            Err(format!(
                "line {line}: the comma in `{cell}` could mark decimals or thousands; \
                 use a decimal point and no thousands separator"
            ))
        } else {
            Ok(())
        }
    }

    /// Mentions the titles and the rows of `words`, but for the `header` line, and any data that was commented out.
    pub fn note_skipped(&self, words: &[Row], header: usize, note: Note) {
        for row in self.titles.iter().chain(words).filter(|row| row.line != header) {
            note(format!("line {} was skipped, as neither the header nor data", row.line));
        }
        self.commented
            .iter()
            .for_each(|line| note(format!("line {line} looks like data, but was skipped as a comment")));
    }
}

/// The text with plain line ends and blanks, and without networkx's attributes. It is copied only if it has to change.
fn normalised(text: &str) -> Cow<'_, str> {
    let mut text = Cow::from(text);
    for (found, plain) in [("\r\n", "\n"), ("\r", "\n"), ("\u{a0}", " ")] {
        if text.contains(found) {
            text = text.replace(found, plain).into();
        }
    }
    if text.contains('{') {
        text = text.lines().flat_map(|line| [dialect::without_attributes(line), "\n"]).collect::<String>().into();
    }
    text
}

/// The most rows of data that one kind of table can have, and the limit that this follows from.
#[derive(Clone, Copy)]
pub struct RowLimit {
    pub rows: usize,
    pub limit: usize,
    pub unit: &'static str,
}

impl RowLimit {
    /// A row for each node.
    pub const NODES: Self = Self { rows: MAX_NODES, limit: MAX_NODES, unit: "nodes" };
}

fn check_size(text: &str, most_rows: Option<RowLimit>) -> Result<(), String> {
    /// Room for titles and headers.
    const ABOVE_DATA: usize = 1000;
    // A store counts in 32 bits. Only a table from memory can be this large.
    if text.len() >= u32::MAX as usize {
        return Err("the table is larger than the limit of 4 GiB".into());
    }
    if text.bytes().filter(|&byte| byte == b'\n').count() > limits::TABLE_LINES {
        return Err(format!("the table has more than {} lines, which is the limit", limits::TABLE_LINES));
    }
    let Some(RowLimit { rows, limit, unit }) = most_rows else { return Ok(()) };
    let mut data = text.lines().filter(|line| line.contains(char::is_alphanumeric) && !dialect::is_comment(line));
    match data.nth(rows + ABOVE_DATA) {
        Some(_) => Err(format!("found more than {rows} rows, and the limit is {limit} {unit}")),
        None => Ok(()),
    }
}

/// Splits one line at a time, so that a stray quote cannot swallow the lines after it.
struct Splitter {
    separator: u8,
    reader: csv::Reader<std::io::Cursor<Vec<u8>>>,
    cells: StringRecord,
}

impl Splitter {
    fn new(separator: u8) -> Self {
        let mut builder = ReaderBuilder::new();
        Self {
            separator,
            reader: builder.delimiter(separator).has_headers(false).flexible(true).from_reader(Default::default()),
            cells: StringRecord::new(),
        }
    }

    /// A line as a row that stands alone.
    fn row(&mut self, line: usize, content: &str) -> Result<Row, String> {
        let mut store = Store::default();
        let span = store.push(content, self.split(line, content)?);
        Ok(Row { line, span, store: Arc::new(store) })
    }

    fn split(&mut self, line: usize, content: &str) -> Result<&StringRecord, String> {
        let mark = char::from(self.separator);
        let too_many = || match mark {
            ' ' => content.split_whitespace().nth(limits::LINE_CELLS).is_some(),
            _ => content.split(mark).nth(limits::LINE_CELLS).is_some(),
        };
        if content.len() >= limits::LINE_CELLS && too_many() {
            return Err(format!("line {line} has more than {} cells, which is the limit", limits::LINE_CELLS));
        }
        let content = match self.separator {
            b' ' => content.split_whitespace().collect::<Vec<_>>().join(" "),
            // A quote opens a cell only at its very start.
            _ if content.contains('"') => content.replace(&format!("{mark} \""), &format!("{mark}\"")),
            _ => content.into(),
        };
        *self.reader.get_mut().get_mut() = content.into_bytes();
        let read = self
            .reader
            .seek_raw(std::io::SeekFrom::Start(0), csv::Position::new())
            .and_then(|()| self.reader.read_record(&mut self.cells));
        read.map_err(|error| format!("line {line}: {error}"))?;
        Ok(&self.cells)
    }
}
