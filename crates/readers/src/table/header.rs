//! Which row of a table names its columns, and how names are matched to nodes.

use std::collections::{HashMap, HashSet};

use super::sheet::{Row, Sheet, is_text};
use super::{Note, dialect};

/// Headings of a column that counts the rows or says when they were taken.
const INDEX_HEADINGS: [&str; 9] = ["", "n", "t", "time", "date", "datetime", "timestamp", "index", "hour"];
/// Headings of a column of node names.
const NAME_HEADINGS: [&str; 5] = ["node", "id", "name", "label", "station"];

pub fn is_index_heading(heading: &str) -> bool {
    INDEX_HEADINGS.contains(&heading.to_lowercase().as_str())
}

pub fn is_name_heading(heading: &str) -> bool {
    NAME_HEADINGS.contains(&heading.to_lowercase().as_str())
}

/// A node's name. Programs that save every number as a float write node 3 as `3.0` or `3.000e+00`.
pub fn node_name(cell: &str) -> String {
    let whole = dialect::number(cell).filter(|x| {
        (cell.contains(['.', ',']) || cell.to_lowercase().contains("e+")) && x.fract() == 0.0 && x.abs() < 1e15
    });
    whole.map_or_else(|| cell.to_string(), |value| (value as i64).to_string())
}

/// Whether the cells are the whole numbers from `first` on.
pub fn counts_from(cells: impl IntoIterator<Item = impl AsRef<str>>, first: usize) -> bool {
    cells.into_iter().zip(first..).all(|(cell, n)| cell.as_ref().parse() == Ok(n))
}

pub fn all_differ<'a>(cells: impl IntoIterator<Item = &'a str>) -> bool {
    let mut seen = HashSet::new();
    cells.into_iter().all(|cell| !cell.is_empty() && seen.insert(cell))
}

/// A table's data, and what its columns are called.
pub struct Headed<'a> {
    /// One for each column, or none at all.
    pub headings: Vec<String>,
    pub line: usize,
    pub body: &'a [Row],
}

impl Sheet {
    /// Finds the header. `labels` are the nodes that it may name. In order of preference, it is
    ///
    /// 1. a row above the data that names most of the nodes, even in a comment, where NumPy puts it;
    /// 2. a first row of whole numbers that cannot be data;
    /// 3. the last row of words at the top, or R's quoted row that leaves out the column of row names.
    pub fn headed(&self, labels: &[String], note: Note) -> Result<Headed<'_>, String> {
        let known: HashSet<&str> = labels.iter().map(String::as_str).collect();
        let cells = |row: &Row| row.cells(self.width.max(row.filled())).map(node_name).collect::<Vec<_>>();
        let names_nodes = |row: &&Row| {
            labels.len() > 1
                && 2 * cells(row).iter().filter(|name| known.contains(name.as_str())).count() > labels.len()
        };
        // Below a full row of words, one with a gap is data with a value missing.
        let is_full = |row: &Row| row.cells(self.width).skip(1).all(|cell| !cell.is_empty());
        let words = (0..self.rows.len()).take_while(|&at| {
            self.rows[at].is_words() && (is_full(&self.rows[at]) || !self.rows[..at].iter().any(is_full))
        });
        let (words, mut body) = self.rows.split_at(words.count());

        let mut header = words.iter().find(names_nodes);
        if let (None, [first, rest @ ..]) = (header, body)
            && words.last().is_none_or(|last| {
                !is_full(last) || labels.len() > 1 && first.cells(self.width).all(|c| known.contains(c))
            })
            && self.is_numeric_header(first, rest, labels)?
        {
            (header, body) = (Some(first), rest);
        }
        let from_r = self.titles.last().filter(|row| {
            row.is_quoted() && row.filled() + 1 == self.width && all_differ(body.iter().map(|row| row.cell(0)))
        });
        let above = from_r.or(self.comment.iter().chain(&self.titles).find(names_nodes));
        let header = header.or(words.last()).or(above);

        self.note_skipped(words, header.map_or(0, |header| header.line), note);
        let Some(header) = header else { return Ok(Headed { headings: Vec::new(), line: self.rows[0].line, body }) };
        let mut headings = cells(header);
        if from_r.is_some_and(|row| row.line == header.line) {
            headings.rotate_right(1);
        } else if header.line < self.rows[0].line && header.filled() != self.width {
            return Err(format!(
                "line {} names {} columns, but the rows have {}",
                header.line,
                header.filled(),
                self.width
            ));
        }
        Ok(Headed { headings, line: header.line, body })
    }

    /// Whether a row of whole numbers is a header: pandas' count of the columns beside an empty corner, or the nodes.
    fn is_numeric_header(&self, row: &Row, below: &[Row], labels: &[String]) -> Result<bool, String> {
        let cells: Vec<&str> = row.cells(self.width).collect();
        if self.width == 1 || below.is_empty() {
            return Ok(false);
        } else if cells[0].is_empty() && counts_from(&cells[1..], 0) && all_differ(below.iter().map(|row| row.cell(0)))
        {
            return Ok(true);
        }
        let numbers = &cells[usize::from(is_text(cells[0]) || cells[0].is_empty())..];
        let counted = numbers.len() == labels.len() && (counts_from(numbers, 0) || counts_from(numbers, 1));
        let present: HashSet<&str> = cells.iter().copied().collect();
        if labels.len() < 2 || !(counted || labels.iter().all(|label| present.contains(label.as_str()))) {
            return Ok(false);
        }
        let has_decimals = below.iter().any(|row| row.cells(self.width).any(|cell| cell.contains(['.', ','])));
        if has_decimals || cells.iter().any(|cell| dialect::number(cell).is_none()) {
            return Ok(true);
        }
        Err(format!(
            "line {} could be the nodes' names or the first values; write the values with a decimal point",
            row.line
        ))
    }
}

/// For each node, where its name stands among `names`. `None` means that the names say nothing about these nodes,
/// which have only numbers of their own, so order must decide.
pub fn match_names(names: &[String], labels: &[String]) -> Result<Option<Vec<usize>>, String> {
    let known: HashSet<&String> = labels.iter().collect();
    // Leading zeros and case are forgiven, in a name that is no node's as it stands.
    let by_lower_case: HashMap<String, &String> = labels.iter().map(|label| (label.to_lowercase(), label)).collect();
    let meant = |name: &String| {
        let plain = name.parse::<i64>().map_or_else(|_| name.to_lowercase(), |number| number.to_string());
        by_lower_case
            .get(&plain)
            .copied()
            .filter(|_| !known.contains(name) && by_lower_case.len() == labels.len())
            .unwrap_or(name)
            .clone()
    };
    let mut places = HashMap::new();
    for (place, name) in names.iter().map(meant).enumerate() {
        if places.insert(name.clone(), place).is_some() && known.contains(&name) {
            return Err(format!("node {name} appears twice"));
        }
    }
    let Some(missing) = labels.iter().find(|label| !places.contains_key(*label)) else {
        return Ok(Some(labels.iter().map(|label| places[label]).collect()));
    };
    let numbered = labels.iter().all(|label| label.parse::<i64>().is_ok());
    let only_counted =
        names.len() == labels.len() && (counts_from(names, 0) || (counts_from(names, 1) && counts_from(labels, 0)));
    let strangers = !labels.iter().any(|label| places.contains_key(label));
    if (only_counted && (strangers || counts_from(labels, 0) || counts_from(labels, 1))) || (numbered && strangers) {
        return Ok(None);
    }
    let stranger = names.iter().find(|name| !known.contains(name) && !is_index_heading(name));
    let hint = stranger.map_or(String::new(), |name| format!(", and `{name}` is not a node"));
    Err(format!("nothing is named after node `{missing}`{hint}; the names must be the network's"))
}
