//! Which row of a table names its columns.

use super::Note;
use super::dialect::{self, is_text};
use super::row::Row;
use super::sheet::Sheet;
use crate::Header;
use crate::names::{Nodes, all_differ, counts_from, node_name};

/// Headings of a column that counts the rows or says when they were taken.
const INDEX_HEADINGS: [&str; 17] = [
    "",
    "n",
    "t",
    "time",
    "date",
    "datetime",
    "timestamp",
    "index",
    "year",
    "month",
    "day",
    "hour",
    "minute",
    "second",
    "epoch",
    "step",
    "unnamed: 0",
];
/// Headings of a column of node names.
const NAME_HEADINGS: [&str; 5] = ["node", "id", "name", "label", "station"];

/// How to settle a doubt about the first line.
pub const EITHER: &str = "add `header: true` if it is a heading, or `header: false` if it is data";

pub fn is_index_heading(heading: &str) -> bool {
    let heading = heading.to_lowercase();
    // As in `Time (s)` or `time_stamp`.
    let first_word = heading.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    INDEX_HEADINGS.contains(&heading.as_str()) || ["time", "date"].contains(&first_word)
}

/// The column that is headed as one of names: plainly, or else as in `sensor_id`.
pub fn name_column(headings: &[String]) -> Option<usize> {
    let is_plain = |heading: &String| NAME_HEADINGS.contains(&heading.to_lowercase().as_str());
    let is_compound = |heading: &String| {
        let heading = heading.to_lowercase();
        let ends = ["_id", " id", ".id", "_name", " name"].iter().any(|end| heading.ends_with(end));
        ends || ["node", "sensor", "station", "site", "mote"]
            .iter()
            .any(|word| heading.strip_prefix(word).is_some_and(|rest| ["", "id", "name"].contains(&rest)))
    };
    headings.iter().position(is_plain).or_else(|| headings.iter().position(is_compound))
}

/// A table's data, and what its columns are called.
pub struct Headed<'a> {
    /// One for each column, or none at all.
    pub headings: Vec<String>,
    pub line: usize,
    pub body: &'a [Row],
}

impl Sheet {
    /// Finds the header, unless the request has said where it is. In order of preference, it is
    ///
    /// 1. a row above the data that names most of the `nodes`, even in a comment, where NumPy puts it;
    /// 2. a first row of whole numbers that cannot be data;
    /// 3. the last row of words at the top, or R's row that leaves out the column of row names.
    pub fn headed(&self, nodes: Nodes, note: Note) -> Result<Headed<'_>, String> {
        let (words, mut body) =
            self.rows().split_at(if self.header == Some(Header::Absent) { 0 } else { self.rows_of_words() });
        let from_r = self.titles.last().filter(|row| self.is_from_r(row, body));
        let header = match self.header {
            Some(Header::Absent) => None,
            Some(Header::Line(line)) => {
                self.batch.comments.iter().chain(&self.titles).chain(words).find(|row| row.line == line)
            }
            Some(Header::First) | None => self.header_by_content(nodes, words, &mut body, from_r)?,
        };
        let header = match (header, self.header) {
            (None, Some(Header::First | Header::Line(_))) => Some(self.stated_header(&mut body)?),
            _ => header,
        };

        self.note_skipped(words, header.map_or(0, |header| header.line), note);
        let first_line = self.rows()[0].line;
        let Some(header) = header else { return Ok(Headed { headings: Vec::new(), line: first_line, body }) };
        let mut headings: Vec<String> = header.cells(self.width.max(header.filled())).map(node_name).collect();
        if from_r.is_some_and(|row| row.line == header.line) {
            headings.rotate_right(1);
        } else if header.line < first_line && header.filled() != self.width {
            return Err(format!(
                "line {} names {} columns, but the rows have {}",
                header.line,
                header.filled(),
                self.width
            ));
        }
        Ok(Headed { headings, line: header.line, body })
    }

    fn is_full(&self, row: &Row) -> bool {
        row.cells(self.width).skip(1).all(|cell| !cell.is_empty())
    }

    /// Below a full row of words, one with a gap is data with a value missing.
    fn rows_of_words(&self) -> usize {
        let rows = self.rows();
        let is_above_data = |&at: &usize| {
            rows[at].is_words() && (self.is_full(&rows[at]) || !rows[..at].iter().any(|row| self.is_full(row)))
        };
        (0..rows.len()).take_while(is_above_data).count()
    }

    /// R heads all columns but the first, which names or counts the rows.
    fn is_from_r(&self, row: &Row, body: &[Row]) -> bool {
        let row_names = || body.iter().map(|row| row.cell(0));
        row.filled() + 1 == self.width
            && if row.is_quoted() {
                all_differ(row_names())
            } else {
                body.len() > 1
                    && counts_from(row_names(), 1)
                    && self.rows().len() == body.len()
                    && row.line + 1 == body[0].line
            }
    }

    fn header_by_content<'a>(
        &'a self,
        nodes: Nodes,
        words: &'a [Row],
        body: &mut &'a [Row],
        from_r: Option<&'a Row>,
    ) -> Result<Option<&'a Row>, String> {
        let is_node = nodes.recogniser();
        let names_nodes = |row: &&Row| {
            nodes.count() > 1 && 2 * row.all_cells().filter(|cell| is_node(&node_name(cell))).count() > nodes.count()
        };
        let mut header = words.iter().find(names_nodes);
        if let (None, [first, rest @ ..]) = (header, *body)
            && words
                .last()
                .is_none_or(|last| !self.is_full(last) || nodes.count() > 1 && first.cells(self.width).all(&is_node))
            && self.is_numeric_header(first, rest, nodes)?
        {
            (header, *body) = (Some(first), rest);
        }
        Ok(header.or(words.last()).or(from_r).or(self.comment().into_iter().chain(&self.titles).find(names_nodes)))
    }

    /// The header that the request says there is: the first row, or else the comment above it.
    fn stated_header<'a>(&'a self, body: &mut &'a [Row]) -> Result<&'a Row, String> {
        let (first, rest) = body.split_first().ok_or("the file holds no data")?;
        let value = first.cells(self.width).find(|cell| dialect::number(cell).is_some_and(|x| x.fract() != 0.0));
        match (value, self.comment().filter(|comment| comment.filled() == self.width)) {
            (Some(_), Some(comment)) => Ok(comment),
            (Some(value), None) if self.header == Some(Header::First) => Err(format!(
                "line {0} holds `{value}`, which is more likely a value than a heading; if it is one, write `header: {0}`",
                first.line
            )),
            _ => {
                *body = rest;
                Ok(first)
            }
        }
    }

    /// Whether a row of whole numbers is a header: pandas' count of the columns beside an empty corner, or the nodes.
    fn is_numeric_header(&self, row: &Row, below: &[Row], nodes: Nodes) -> Result<bool, String> {
        let cells: Vec<&str> = row.cells(self.width).collect();
        if self.width == 1 || below.is_empty() {
            return Ok(false);
        } else if cells[0].is_empty() && counts_from(&cells[1..], 0) && all_differ(below.iter().map(|row| row.cell(0)))
        {
            return Ok(true);
        }
        let numbers = &cells[usize::from(is_text(cells[0]) || cells[0].is_empty())..];
        let counted = numbers.len() == nodes.count() && (counts_from(numbers, 0) || counts_from(numbers, 1));
        let names: Vec<String> = cells.iter().map(|cell| cell.to_string()).collect();
        if nodes.count() < 2 || !(counted || matches!(nodes.find(&names, &|_| ()), Ok(Some(_)))) {
            return Ok(false);
        }
        let has_decimals = below.iter().any(|row| row.cells(self.width).any(|cell| cell.contains(['.', ','])));
        if has_decimals
            || cells.iter().any(|cell| dialect::number(cell).is_none())
            || self.header.is_some()
            || is_far_above(row, below, 0..self.width)
        {
            return Ok(true);
        }
        Err(format!("line {} could be the nodes' names or the first values; {EITHER}", row.line))
    }

    /// Refuses a first row of different whole numbers that is unlike the rest, in a table that seems to have no header.
    pub fn check_first_row(&self, body: &[Row], columns: std::ops::Range<usize>) -> Result<(), String> {
        let (Some((first, below)), None) = (body.split_first(), self.header) else { return Ok(()) };
        let cells = |row| columns.clone().map(move |column| Row::cell(row, column));
        if below.is_empty() || !all_differ(cells(first)) || !cells(first).all(|cell| cell.parse::<i64>().is_ok()) {
            return Ok(());
        }
        let values = || below.iter().flat_map(cells).filter(|cell| !dialect::is_missing(cell) && *cell != "0");
        let decimals = values().filter(|cell| cell.contains(['.', ','])).count();
        // By chance, few cells of such a table are whole.
        let is_unlikely = columns.len() >= 3 && below.len() >= 10 && 100 * decimals >= 95 * values().count().max(1);
        let is_count =
            columns.len() >= 2 && counts_from(cells(first), 0) && decimals == values().count() && decimals > 0;
        if is_unlikely || is_count || is_far_above(first, below, columns.clone()) {
            return Err(format!(
                "line {} holds whole numbers such as {} that are unlike the values below; {EITHER}",
                first.line,
                first.cell(columns.end - 1)
            ));
        }
        Ok(())
    }
}

/// Whether each number of a row is over 100, and twenty times any in its column below.
fn is_far_above(row: &Row, below: &[Row], mut columns: std::ops::Range<usize>) -> bool {
    let size = |row: &Row, column| dialect::number(row.cell(column)).unwrap_or(0.0);
    columns.all(|column| {
        size(row, column) > 100.0 && below.iter().all(|other| 20.0 * size(other, column).abs() < size(row, column))
    })
}
