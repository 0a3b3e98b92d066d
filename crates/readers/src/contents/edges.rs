//! Edge lists.

use std::collections::{HashMap, HashSet};

use difflab_topology::{MAX_LINKS, Network};

use crate::array::{Array, node_of};
use crate::names::{Nodes, all_differ, network_of_pairs, node_name};
use crate::table::dialect::{self, is_text};
use crate::table::header::{EITHER, Headed, is_counter_heading};
use crate::table::row::Row;
use crate::table::sheet::{Reach, RowLimit, Sheet};
use crate::{Header, InputFile};

/// A list may name every link in both directions.
pub(super) const REACH: Reach = Reach::whole(RowLimit { rows: 2 * MAX_LINKS, limit: MAX_LINKS, unit: "links" });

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

pub(super) fn from_matrix(matrix: Array, file: &InputFile) -> Result<Network, String> {
    let columns = matrix.columns;
    match (matrix.rows, columns) {
        (_, 2) => {}
        (_, 3) => file.note("links are read from columns 1 and 2, and their weights come from `combine`".into()),
        (2, _) => return Err(format!("found 2 rows and {columns} columns; a link is a row, so add `transpose: true`")),
        _ => {
            return Err(format!(
                "found {columns} columns; a link is two nodes in a row, and a matrix needs `adjacency`"
            ));
        }
    }
    let values = matrix.into_finite_values()?;
    check_is_a_list(columns, &values)?;
    network(values.chunks(columns).map(|row| [row[0], row[1]].map(node_of)), false, file)
}

/// Every pair is a link. Where the list shows or says that it has directions, the user hears that those are lost.
fn network(
    pairs: impl Iterator<Item = [String; 2]> + Clone,
    says_directed: bool,
    file: &InputFile,
) -> Result<Network, String> {
    let network = network_of_pairs(pairs.clone(), file.request.directed, &|note| file.note(note))?;
    let places: HashMap<&str, u32> = network.labels.iter().map(String::as_str).zip(0..).collect();
    let listed = pairs.filter_map(|[a, b]| Some([*places.get(a.as_str())?, *places.get(b.as_str())?]));
    let mut listed: Vec<[u32; 2]> = listed.filter(|[a, b]| a != b).collect();
    listed.sort_unstable();
    listed.dedup();
    let links = network.graph.links();
    let one_way = (2 * links).saturating_sub(listed.len()).min(links);
    if one_way > 0 && (says_directed || one_way < links) && !file.request.symmetrize && !file.request.directed {
        file.note(format!(
            "{one_way} of its {links} links are listed one way only, and carry data both ways all the same; `directed: true` would keep their directions"
        ));
    }
    Ok(network)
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

pub(super) fn from_table(sheet: &Sheet, file: &InputFile) -> Result<Network, String> {
    super::check_no_variable(file)?;
    if sheet.width < 2 {
        return Err(format!("line {}: expected two nodes on each line, but found one", sheet.rows()[0].line));
    }
    let Headed { headings, line, body } = edge_header(sheet, file)?;
    if body.is_empty() {
        return Err("the file holds no links".into());
    }
    let skip = usize::from(sheet.width > 2 && counts_rows(&headings, body));
    let ends = end_columns(&headings).or((sheet.width <= 3 + skip).then_some([skip, skip + 1])).ok_or_else(|| {
        let advice = match sheet.rows().len() {
            2 => "a link is a row, so add `transpose: true`",
            _ => "head the two columns of nodes `source` and `target`, or read a matrix with `adjacency`",
        };
        format!("line {line} has {} cells; {advice}", sheet.width)
    })?;
    if headings.is_empty() && sheet.header.is_none() {
        check_no_name_is_split(sheet, body)?;
        let numbers = body.iter().take(SAMPLED_ROWS).flat_map(|row| row.cells(sheet.width)).map(dialect::number);
        numbers.collect::<Option<Vec<f64>>>().map_or(Ok(()), |values| check_is_a_list(sheet.width, &values))?;
    }
    if sheet.width > 2 + usize::from(headings.first().is_some_and(|first| is_counter_heading(first))) {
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
    check_no_link_is_a_comment(sheet, line, body, ends, file)?;
    let is_link = |row: &Row| {
        let is_weightless = sheet.batch.weightless.binary_search(&row.line).is_ok();
        !is_weightless && weight.is_none_or(|column| row.optional(column).ok() != Some(Some(0.0)))
    };
    if let weightless @ 1.. = body.iter().filter(|row| !is_link(row)).count() {
        file.note(format!("{} with the weight 0 gave no link", super::count(weightless, "line")));
    }
    let pairs = body.iter().flat_map(|row| {
        let [a, b] = ends.map(|column| node_name(row.cell(column)));
        if is_link(row) { [Some([a, b]), None] } else { [Some([a.clone(), a]), Some([b.clone(), b])] }
    });
    // As Gephi, SNAP and KONECT say it.
    let cells = body.iter().take(1).chain(&sheet.batch.comments).flat_map(Row::all_cells);
    let says_directed = cells.flat_map(str::split_whitespace).any(|word| word == "Directed" || word == "asym");
    network(pairs.flatten(), says_directed, file)
}

/// Whether the first column only counts the links. Beside a column of weights, `id` is one end of a link.
fn counts_rows(headings: &[String], body: &[Row]) -> bool {
    let is_weight = |heading: &String| {
        ["weight", "w", "dist", "distance", "cost", "length", "km"].contains(&plain(heading).as_str())
    };
    let could_count = |first: &String| ["id", "edge", "link", "n"].contains(&plain(first).as_str());
    let is_an_end = headings.len() == 3 && is_weight(&headings[2]);
    let is_counted = |first| could_count(first) && !is_an_end && all_differ(body.iter().map(|row| row.cell(0)));
    headings.first().is_some_and(|first| is_counter_heading(first) || is_counted(first))
}

/// Where blanks separate the cells, `New York Boston` passes for a link with something after it.
fn check_no_name_is_split(sheet: &Sheet, body: &[Row]) -> Result<(), String> {
    if sheet.separator != Some(b' ') || sheet.width != 3 {
        return Ok(());
    }
    let names: HashSet<&str> = body.iter().flat_map(|row| row.cells(2)).collect();
    let is_name = |row: &&Row| {
        names.contains(row.cell(2)) && (is_text(row.cell(2)) || body.iter().any(|row| is_text(row.cell(2))))
    };
    match body.iter().find(is_name) {
        Some(row) => Err(row
            .fault(2, &format!("`{}` is a node, or a part of its name; put names with blanks in quotes", row.cell(2)))),
        None => Ok(()),
    }
}

/// A line whose first node is `#1` passes for a comment.
fn check_no_link_is_a_comment(
    sheet: &Sheet,
    header: usize,
    body: &[Row],
    ends: [usize; 2],
    file: &InputFile,
) -> Result<(), String> {
    let is_marked = |cell: &str| cell.starts_with(['#', '%']) && cell.len() > 1;
    let comments =
        sheet.batch.comments.iter().filter(|comment| comment.line != header && comment.filled() == sheet.width);
    let Some(first) = comments.clone().next() else { return Ok(()) };
    let mut cells = body.iter().chain(comments.clone()).flat_map(|row| ends.map(|column| row.cell(column)));
    if let Some(name) = cells.find(|cell| is_marked(cell)) {
        let advice = "put such names in quotes, and delete the comments";
        return Err(format!("line {} could be a comment or a link, since `{name}` is a node; {advice}", first.line));
    }
    let names: HashSet<&str> = body.iter().flat_map(|row| ends.map(|column| row.cell(column))).collect();
    if let Some(comment) = comments
        .take_while(|comment| comment.line < body[0].line)
        .find(|comment| is_text(comment.cell(ends[1])) && names.contains(comment.cell(ends[1])))
    {
        file.note(format!("line {} looks like a link, but was skipped as a comment", comment.line));
    }
    Ok(())
}

/// `NA` may be a node among other words. Among numbers it is one that went missing, as are `inf` and `#DIV/0!`.
/// A number in other digits would be a node of its own.
fn check_no_name_is_lost(body: &[Row], ends: [usize; 2]) -> Result<(), String> {
    let has_digits = body.iter().any(|row| ends.iter().any(|&end| row.cell(end).parse::<u64>().is_ok()));
    let is_lost = |cell: &str| {
        let has_other_digits = has_digits && !cell.is_ascii() && cell.chars().all(char::is_numeric);
        let is_spreadsheet_error = cell.starts_with('#') && cell.ends_with(['!', '?']);
        dialect::is_missing(cell)
            || is_spreadsheet_error
            || has_other_digits
            || cell.parse().is_ok_and(f64::is_infinite)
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
    let rows = sheet.rows();
    if let (Some(Header::First | Header::Line(_)), [first, body @ ..]) = (sheet.header, rows)
        && body.first().is_some_and(Row::is_words)
    {
        return Ok(Headed { headings: first.cells(sheet.width).map(String::from).collect(), line: first.line, body });
    } else if sheet.header.is_some() {
        return sheet.headed(Nodes::default(), &|note| file.note(note));
    }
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
    // R heads all columns but the first, which names or counts the rows.
    if let Some(title) = sheet.titles.last().filter(|title| title.filled() + 1 == sheet.width) {
        let headings: Vec<String> = [""].into_iter().chain(title.cells(sheet.width - 1)).map(String::from).collect();
        if end_columns(&headings).is_some() {
            sheet.note_skipped(&[], title.line, &|note| file.note(note));
            return Ok(Headed { headings, line: title.line, body: rows });
        }
    }
    let is_numeric = |row: &Row| !is_text(row.cell(0)) && !is_text(row.cell(1));
    let found = sheet.headed(Nodes::default(), &|_| ())?;
    if !found.headings.is_empty() && !found.body.is_empty() && (sheet.width > 2 || found.body.iter().all(is_numeric)) {
        return sheet.headed(Nodes::default(), &|note| file.note(note));
    }
    let is_odd_word = !is_numeric(&rows[0]) && (!recurs(0, [0, 1]) || rows[1..].iter().all(is_numeric));
    // pandas numbers the columns that have no names.
    let counts_columns = rows[0].cells(2).eq(["0", "1"]) && !recurs(0, [0, 1]) && !rows[1..].iter().any(is_numeric);
    if rows.len() > 1 && (is_odd_word || counts_columns) {
        let (line, a, b) = (rows[0].line, rows[0].cell(0), rows[0].cell(1));
        return Err(format!("line {line}: `{a}` and `{b}` could be a link or a heading; {EITHER}"));
    }
    sheet.note_skipped(&[], 0, &|note| file.note(note));
    Ok(Headed { headings: Vec::new(), line: rows[0].line, body: rows })
}
