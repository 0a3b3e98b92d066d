//! Which row of a table names its columns.

use super::Note;
use super::dialect::{self, is_text};
use super::row::Row;
use super::sheet::Sheet;
use crate::Header;
use crate::names::{Nodes, all_differ, counts_from, node_name, some_of};

/// Headings of a column that says when the rows were taken.
#[rustfmt::skip]
const TIME_HEADINGS: [&str; 14] = [
    "time", "date", "datetime", "timestamp", "ts", "year", "month", "day", "hour", "minute", "second", "epoch", "step",
    "instant",
];
/// Headings of a column of node names.
const NAME_HEADINGS: [&str; 5] = ["node", "id", "name", "label", "station"];

/// How to settle a doubt about the first line.
pub const EITHER: &str = "add `header: true` if it is a heading, or `header: false` if it is data";

/// What pandas and R put above their count of the rows.
pub fn is_counter_heading(heading: &str) -> bool {
    ["", "index", "unnamed: 0"].contains(&heading.to_lowercase().as_str())
}

/// A capital `T` is more likely a temperature.
pub fn is_time_heading(heading: &str) -> bool {
    let lower = heading.to_lowercase();
    // As in `Time (s)` or `time_stamp`.
    let first_word = lower.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    ["n", "t"].contains(&heading) || TIME_HEADINGS.contains(&lower.as_str()) || ["time", "date"].contains(&first_word)
}

/// Either of those.
pub fn is_index_heading(heading: &str) -> bool {
    is_counter_heading(heading) || is_time_heading(heading)
}

/// The column that a `key` names: by its heading, or in a table without any by its number.
pub fn column_named(headings: &[String], width: usize, key: &str, name: &str) -> Result<usize, String> {
    if headings.is_empty() {
        let number = name.parse::<usize>().ok().filter(|number| (1..=width).contains(number));
        return Ok(number
            .ok_or_else(|| format!("without a header, `{key}` is a column's number, from 1 to {width}"))?
            - 1);
    }
    let place = headings.iter().position(|heading| heading == name);
    place.ok_or_else(|| format!("no column is named `{name}`, as `{key}` asks; they are {}", some_of(headings)))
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
    /// 3. the row of words at the top with the most usual headings, or the last of equals; or R's row that leaves out the column of row names.
    pub fn headed(&self, nodes: Nodes, note: Note) -> Result<Headed<'_>, String> {
        let (words, mut body) =
            self.rows().split_at(if self.header == Some(Header::Absent) { 0 } else { self.rows_of_words(nodes) });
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

    /// Below a full row of words, another is data if it has a gap, a date, or a node in its first cell. Its number is
    /// then missing or damaged.
    fn rows_of_words(&self, nodes: Nodes) -> usize {
        let (rows, is_node) = (self.rows(), nodes.recogniser());
        let is_data = |row: &Row| {
            let named = row.all_cells().filter(|cell| is_node(cell)).count();
            !self.is_full(row) || row.all_cells().any(dialect::is_iso_date) || (named == 1 && nodes.count() > 1)
        };
        let is_above_data = |&at: &usize| {
            rows[at].is_words() && !(is_data(&rows[at]) && rows[..at].iter().any(|row| self.is_full(row)))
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
        let likeliest = words.iter().max_by_key(|row| usual_headings(row));
        Ok(header.or(likeliest).or(from_r).or(self.comment().into_iter().chain(&self.titles).find(names_nodes)))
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

    /// Whether a row of whole numbers is a header: pandas' names of the columns beside an empty corner, or the nodes.
    fn is_numeric_header(&self, row: &Row, below: &[Row], nodes: Nodes) -> Result<bool, String> {
        let cells: Vec<&str> = row.cells(self.width).collect();
        if self.width == 1 || below.is_empty() {
            return Ok(false);
        } else if cells[0].is_empty() && counts_from(&cells[1..], 0) && all_differ(below.iter().map(|row| row.cell(0)))
        {
            return Ok(true);
        }
        let are_ids =
            all_differ(cells[1..].iter().copied()) && cells[1..].iter().all(|cell| cell.parse::<u64>().is_ok());
        if cells[0].is_empty() && are_ids && below.iter().all(|row| is_text(row.cell(0))) {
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

    /// pandas heads a series without a name with 0.
    pub fn note_lone_zero(&self, body: &[Row], note: Note) {
        if let [first, rest @ ..] = body
            && (self.width, self.header, first.cell(0)) == (1, None, "0")
            && rest.iter().all(|row| row.cell(0).contains(['.', ',']))
        {
            let advice = "if it is a heading that pandas wrote, add `header: true`";
            note(format!("the 0 on line {} is read as a value; {advice}", first.line));
        }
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

/// How many cells head a column of times, names or coordinates. A row of units has none.
fn usual_headings(row: &Row) -> usize {
    let is_usual = |cell: &&str| {
        let is_coordinate = ["x", "y", "lat", "lon", "latitude", "longitude"].contains(&cell.to_lowercase().as_str());
        is_coordinate || name_column(&[cell.to_string()]).is_some() || (!cell.is_empty() && is_index_heading(cell))
    };
    row.all_cells().filter(is_usual).count()
}

/// Whether each number of a row is over 100, and far above its column below: twenty times any, or further from all than
/// ten or more of them are from each other.
fn is_far_above(row: &Row, below: &[Row], mut columns: std::ops::Range<usize>) -> bool {
    columns.all(|column| {
        let own = dialect::number(row.cell(column)).unwrap_or(0.0);
        let others = below.iter().filter_map(|other| dialect::number(other.cell(column)));
        let (low, high) = others.fold((f64::MAX, f64::MIN), |(low, high), x| (low.min(x), high.max(x)));
        let is_apart = below.len() >= 10 && own - high > high - low;
        own > 100.0 && (is_apart || low > high || 20.0 * low.abs().max(high.abs()) < own)
    })
}
