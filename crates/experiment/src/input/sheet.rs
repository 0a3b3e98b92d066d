//! The one table reader: text as people save it, to rows of cells of equal width.

use csv::{ReaderBuilder, StringRecord};

use super::{Note, dialect};

#[derive(Debug)]
pub struct Row {
    pub line: usize,
    /// Whether it starts with a quote.
    pub quoted: bool,
    cells: StringRecord,
    /// The empty columns on the left.
    margin: usize,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(self.margin + column).unwrap_or_default().trim()
    }

    pub fn cells(&self, width: usize) -> impl Iterator<Item = &str> + Clone {
        (0..width).map(|column| self.cell(column))
    }

    /// The width up to the last cell that is not empty.
    pub fn filled(&self) -> usize {
        (0..self.cells.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    fn has_text(&self) -> bool {
        self.cells.iter().map(str::trim).any(is_text)
    }

    pub fn has_number(&self) -> bool {
        self.cells.iter().any(|cell| dialect::number(cell.trim()).is_some())
    }

    /// Whether it holds words and no number, as a header does.
    pub fn is_words(&self) -> bool {
        let is_heading = |cell: &str| cell.is_empty() || is_text(cell);
        // Alone on its line, something like `O.5` or `1+2i` is more likely a damaged number.
        let damaged = |cell: &str| {
            cell.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c))
                || cell.split('.').skip(1).any(|after| after.starts_with(|c: char| c.is_ascii_digit()))
        };
        self.has_text()
            && self.cells.iter().map(str::trim).all(is_heading)
            && !(self.filled() == 1 && damaged(self.cell(0)))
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
        format!("line {}, column {}: {cause}", self.line, self.margin + column + 1)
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
    pub fn parse(text: &str, one_column: bool) -> Result<Self, String> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ");
        let text = if text.contains('{') {
            text.lines().flat_map(|line| [dialect::without_attributes(line), "\n"]).collect()
        } else {
            text
        };
        let separator = dialect::separator(&text, one_column)?;
        let mut splitter = Splitter::new(separator);
        let (mut rows, mut comments, mut hollow, mut blanks) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (line, content) in (1..).zip(text.lines()) {
            if dialect::is_comment(content) {
                comments.push((line, content.trim_start_matches([' ', '#', '%', '/'])));
            } else if content.trim_matches(' ').is_empty() || (separator != b'\t' && content.trim().is_empty()) {
                blanks.push(line);
            } else {
                let row = splitter.split(line, content)?;
                if row.filled() == 0 { hollow.push(line) } else { rows.push(row) }
            }
        }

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
        let (cells, filled) = (last.cells.len(), tail.iter().map(Row::filled).max().unwrap_or(1));
        let is_title = |row: &&Row| {
            row.has_text() && (row.filled() < filled.min(2) || (row.cells.len() != cells && row.filled() != filled))
        };
        let titles: Vec<Row> = rows.drain(..rows.iter().take_while(is_title).count().min(rows.len() / 2)).collect();
        let (margin, end) = (
            rows.iter()
                .filter_map(|row| (0..row.cells.len()).find(|&column| !row.cell(column).is_empty()))
                .min()
                .unwrap_or(0),
            rows.iter().map(Row::filled).max().unwrap_or(1),
        );
        if let Some(short) = rows.iter().find(|row| row.cells.len() < end) {
            let long = rows.iter().find(|row| row.filled() == end).unwrap_or(short);
            return Err(format!(
                "line {} has {} cells, but line {} has {end}",
                short.line,
                short.cells.len(),
                long.line
            ));
        }
        rows.iter_mut().for_each(|row| row.margin = margin);

        let (first, last) = (rows[0].line, rows[rows.len() - 1].line);
        let data = rows.iter().find(|row| row.has_number()).map_or(first, |row| row.line);
        let comment = comments
            .iter()
            .rfind(|comment| comment.0 < first)
            .and_then(|&(line, text)| splitter.split(line, text).ok());
        let mut among_rows = comments.iter().filter(|comment| comment.0 > first);
        let commented = among_rows
            .find(|&&(line, text)| {
                splitter.split(line, text).is_ok_and(|row| row.filled() == end && (end > 1 || row.has_number()))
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

/// Splits one line at a time, so that a stray quote cannot swallow the lines after it.
struct Splitter {
    separator: u8,
    reader: csv::Reader<std::io::Cursor<Vec<u8>>>,
}

impl Splitter {
    fn new(separator: u8) -> Self {
        let mut builder = ReaderBuilder::new();
        Self {
            separator,
            reader: builder.delimiter(separator).has_headers(false).flexible(true).from_reader(Default::default()),
        }
    }

    fn split(&mut self, line: usize, content: &str) -> Result<Row, String> {
        let (mut cells, mark, quoted) = (StringRecord::new(), char::from(self.separator), content.starts_with('"'));
        let content = match self.separator {
            b' ' => content.split_whitespace().collect::<Vec<_>>().join(" "),
            // A quote opens a cell only at its very start.
            _ => content.replace(&format!("{mark} \""), &format!("{mark}\"")),
        };
        *self.reader.get_mut().get_mut() = content.into_bytes();
        let read = self
            .reader
            .seek_raw(std::io::SeekFrom::Start(0), csv::Position::new())
            .and_then(|()| self.reader.read_record(&mut cells));
        read.map_err(|error| format!("line {line}: {error}"))?;
        Ok(Row { line, quoted, cells, margin: 0 })
    }
}
