//! Edge lists.

use std::collections::HashSet;

use difflab_topology::{MAX_LINKS, Network};

use crate::InputFile;
use crate::array::{Array, node_of};
use crate::table::dialect;
use crate::table::header::{Headed, is_index_heading, node_name};
use crate::table::sheet::{Row, RowLimit, Sheet, is_text};

/// A list may name every link in both directions.
const ROWS_OF_LINKS: RowLimit = RowLimit { rows: 2 * MAX_LINKS, limit: MAX_LINKS, unit: "links" };

/// So many rows of a table show whether it lists links at all.
const SAMPLED_ROWS: usize = 1000;

/// Pairs of column names that mark the header of an edge list.
#[rustfmt::skip]
const ENDS: [[&str; 2]; 14] = [
    ["source", "target"], ["from", "to"], ["src", "dst"], ["src", "dest"], ["source", "destination"], ["start", "end"],
    ["node1", "node2"], ["nodea", "nodeb"], ["endnodes1", "endnodes2"], ["id1", "id2"], ["u", "v"], ["i", "j"],
    ["v1", "v2"], ["head", "tail"],
];

/// Lower-case letters and digits alone, so that `Node 1` is `node_1`.
fn plain(cell: &str) -> String {
    cell.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn end_columns(headings: &[String]) -> Option<[usize; 2]> {
    let column = |name: &str| headings.iter().position(|heading| plain(heading) == name);
    ENDS.iter().find_map(|[a, b]| Some([column(a)?, column(b)?]))
}

pub(super) fn read(file: &InputFile) -> Result<Network, String> {
    match file.matrix()? {
        Some(matrix) => from_matrix(matrix, file),
        None => from_table(file),
    }
}

fn from_matrix(matrix: Array, file: &InputFile) -> Result<Network, String> {
    let columns = matrix.columns;
    match columns {
        2 => {}
        3 => file.note("links are read from columns 1 and 2, and their weights come from `combine`".into()),
        _ => {
            return Err(format!(
                "found {columns} columns; a link is two nodes in a row, and a matrix needs `adjacency`"
            ));
        }
    }
    let values = matrix.into_finite_values()?;
    check_is_a_list(columns, &values)?;
    Network::from_pairs(values.chunks(columns).map(|row| [row[0], row[1]].map(node_of))).map_err(|error| error.0)
}

/// Refuses bare numbers that have the shape of an edge list, but are far more likely to be something else.
fn check_is_a_list(columns: usize, values: &[f64]) -> Result<(), String> {
    let is_symmetric = || (0..9).all(|at| values[at] == values[at % 3 * 3 + at / 3]);
    let names = || values.chunks(columns).flat_map(|row| &row[..2]);
    let all_differ = || names().map(|name| name.to_bits()).collect::<HashSet<_>>().len() == names().count();
    if columns == 3 && values.len() == 9 && is_symmetric() && values.iter().all(|&x| x == 0.0 || x == 1.0) {
        Err("this looks like an adjacency matrix, and not a list of links; read it with `adjacency`".into())
    } else if names().any(|name| name.fract() != 0.0) && values.len() > columns && all_differ() {
        Err("this looks like positions, and not a list of links; read it with `positions`".into())
    } else {
        Ok(())
    }
}

fn from_table(file: &InputFile) -> Result<Network, String> {
    let sheet = file.whole_sheet(ROWS_OF_LINKS)?;
    if sheet.width < 2 {
        return Err(format!("line {}: expected two nodes on each line, but found one", sheet.rows[0].line));
    }
    let Headed { headings, line, body } = edge_header(&sheet, file)?;
    let counts_rows = headings
        .first()
        .is_some_and(|first| is_index_heading(first) || ["id", "edge", "link"].contains(&plain(first).as_str()));
    let skip = usize::from(counts_rows && sheet.width > 2);
    let ends = end_columns(&headings).or((sheet.width <= 3 + skip).then_some([skip, skip + 1])).ok_or_else(|| {
        let advice = "head the two columns of nodes `source` and `target`, or read a matrix with `adjacency`";
        format!("line {line} has {} cells; {advice}", sheet.width)
    })?;
    if headings.is_empty() {
        let numbers = body.iter().take(SAMPLED_ROWS).flat_map(|row| row.cells(sheet.width)).map(dialect::number);
        numbers.collect::<Option<Vec<f64>>>().map_or(Ok(()), |values| check_is_a_list(sheet.width, &values))?;
    }
    if sheet.width > 2 + skip {
        let [a, b] = ends.map(|end| end + 1);
        file.note(format!("links are read from columns {a} and {b}, and their weights come from `combine`"));
    }
    let mut worded = body.iter().filter(|row| ends.iter().all(|&end| is_text(row.cell(end))));
    let rest_are_numbers = |odd: &&Row| {
        body.len() > 1 && body.iter().all(|row| row.line == odd.line || ends.iter().all(|&end| !is_text(row.cell(end))))
    };
    if let Some(odd) = worded.next().filter(rest_are_numbers) {
        return Err(format!(
            "line {} has words where all other links have numbers; delete it, or put `#` before it",
            odd.line
        ));
    }
    let weight = headings.iter().position(|heading| plain(heading) == "weight");
    for row in body {
        if let Some(&column) = ends.iter().find(|&&column| row.cell(column).is_empty()) {
            return Err(row.fault(column, "a link needs two nodes; name a node twice to add it without a link"));
        }
    }
    check_no_name_is_lost(body, ends)?;
    let pairs = body.iter().flat_map(|row| {
        let [a, b] = ends.map(|column| node_name(row.cell(column)));
        let is_link = weight.is_none_or(|column| dialect::number(row.cell(column)) != Some(0.0));
        if is_link { [Some([a, b]), None] } else { [Some([a.clone(), a]), Some([b.clone(), b])] }
    });
    Network::from_pairs(pairs.flatten()).map_err(|error| error.0)
}

/// `NA` may be a node among other words. Among numbers it is one that went missing, as are `inf` and `#DIV/0!`.
fn check_no_name_is_lost(body: &[Row], ends: [usize; 2]) -> Result<(), String> {
    let is_lost = |cell: &str| {
        let is_spreadsheet_error = cell.starts_with('#') && cell.ends_with(['!', '?']);
        dialect::is_missing(cell) || is_spreadsheet_error || cell.parse().is_ok_and(f64::is_infinite)
    };
    let cells = || body.iter().flat_map(|row| ends.map(|column| (row, column, row.cell(column))));
    match cells().find(|(.., cell)| is_lost(cell)) {
        Some((row, column, cell)) if cells().all(|(.., cell)| is_lost(cell) || !is_text(cell)) => {
            Err(row
                .fault(column, &format!("found `{cell}` where all other nodes are numbers; mend or delete this link")))
        }
        _ => Ok(()),
    }
}

/// Nodes may have words for names, so here a row of words need not be a header.
fn edge_header<'a>(sheet: &'a Sheet, file: &InputFile) -> Result<Headed<'a>, String> {
    let rows = &sheet.rows[..];
    let recurs = |at: usize, ends: [usize; 2]| {
        rows[at + 1..].iter().any(|row| ends.iter().any(|&a| ends.iter().any(|&b| row.cell(a) == rows[at].cell(b))))
    };
    for (at, row) in rows.iter().enumerate().take(3) {
        let headings: Vec<String> = row.cells(sheet.width).map(String::from).collect();
        if end_columns(&headings).is_some_and(|ends| !recurs(at, ends)) {
            sheet.note_skipped(&rows[..at], row.line, &|note| file.note(note));
            return Ok(Headed { headings, line: row.line, body: &rows[at + 1..] });
        }
    }
    let is_numeric = |row: &Row| !is_text(row.cell(0)) && !is_text(row.cell(1));
    let found = sheet.headed(&[], &|_| ())?;
    if !found.headings.is_empty() && !found.body.is_empty() && (sheet.width > 2 || found.body.iter().all(is_numeric)) {
        return sheet.headed(&[], &|note| file.note(note));
    }
    if rows.len() > 1 && !is_numeric(&rows[0]) && (!recurs(0, [0, 1]) || rows[1..].iter().all(is_numeric)) {
        let (line, a, b) = (rows[0].line, rows[0].cell(0), rows[0].cell(1));
        let advice = "put `#` before it if it is not a link, or the header `source` and `target` above it if it is";
        return Err(format!("line {line}: `{a}` and `{b}` could be a link or a heading; {advice}"));
    }
    sheet.note_skipped(&[], 0, &|note| file.note(note));
    Ok(Headed { headings: Vec::new(), line: rows[0].line, body: rows })
}
