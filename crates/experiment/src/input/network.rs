//! Edge lists, positions and square matrices from tables.

use difflab_topology::{MAX_LINKS, MAX_NODES, Network};

use super::header::{Headed, all_differ, counts_from, is_index_heading, is_name_heading, match_names, node_name};
use super::sheet::{Row, RowLimit, Sheet, is_text};
use super::{Source, dialect};

/// A list may name every link in both directions.
const ROWS_OF_LINKS: RowLimit = RowLimit { rows: 2 * MAX_LINKS, limit: MAX_LINKS, unit: "links" };
const ROWS_OF_NODES: RowLimit = RowLimit { rows: MAX_NODES, limit: MAX_NODES, unit: "nodes" };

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

/// The network of an edge list.
pub fn edges(source: &Source) -> Result<Network, String> {
    let sheet = source.whole_sheet(ROWS_OF_LINKS)?;
    if sheet.width < 2 {
        return Err(format!("line {}: expected two nodes on each line, but found one", sheet.rows[0].line));
    }
    let Headed { headings, line, body } = edge_header(&sheet, source)?;
    let counts_rows = headings
        .first()
        .is_some_and(|first| is_index_heading(first) || ["id", "edge", "link"].contains(&plain(first).as_str()));
    let skip = usize::from(counts_rows && sheet.width > 2);
    let ends = end_columns(&headings).or((sheet.width <= 3 + skip).then_some([skip, skip + 1])).ok_or_else(|| {
        let advice = "head the two columns of nodes `source` and `target`, or read a matrix with `adjacency`";
        format!("line {line} has {} cells; {advice}", sheet.width)
    })?;
    if sheet.width > 2 + skip {
        let [a, b] = ends.map(|end| end + 1);
        (source.note)(format!("links are read from columns {a} and {b}, and their weights come from `combine`"));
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
    let pairs = body.iter().flat_map(|row| {
        let [a, b] = ends.map(|column| node_name(row.cell(column)));
        let is_link = weight.is_none_or(|column| dialect::number(row.cell(column)) != Some(0.0));
        if is_link { [Some([a, b]), None] } else { [Some([a.clone(), a]), Some([b.clone(), b])] }
    });
    Network::from_pairs(pairs.flatten()).map_err(|error| error.0)
}

/// Nodes may have words for names, so here a row of words need not be a header.
fn edge_header<'a>(sheet: &'a Sheet, source: &Source) -> Result<Headed<'a>, String> {
    let rows = &sheet.rows[..];
    let recurs = |at: usize, ends: [usize; 2]| {
        rows[at + 1..].iter().any(|row| ends.iter().any(|&a| ends.iter().any(|&b| row.cell(a) == rows[at].cell(b))))
    };
    for (at, row) in rows.iter().enumerate().take(3) {
        let headings: Vec<String> = row.cells(sheet.width).map(String::from).collect();
        if end_columns(&headings).is_some_and(|ends| !recurs(at, ends)) {
            sheet.note_skipped(&rows[..at], row.line, source.note);
            return Ok(Headed { headings, line: row.line, body: &rows[at + 1..] });
        }
    }
    let is_numeric = |row: &Row| !is_text(row.cell(0)) && !is_text(row.cell(1));
    let found = sheet.headed(&[], &|_| ())?;
    if !found.headings.is_empty() && !found.body.is_empty() && (sheet.width > 2 || found.body.iter().all(is_numeric)) {
        return sheet.headed(&[], source.note);
    }
    if rows.len() > 1 && !is_numeric(&rows[0]) && (!recurs(0, [0, 1]) || rows[1..].iter().all(is_numeric)) {
        let (line, a, b) = (rows[0].line, rows[0].cell(0), rows[0].cell(1));
        let advice = "put `#` before it if it is not a link, or the header `source` and `target` above it if it is";
        return Err(format!("line {line}: `{a}` and `{b}` could be a link or a heading; {advice}"));
    }
    sheet.note_skipped(&[], 0, source.note);
    Ok(Headed { headings: Vec::new(), line: rows[0].line, body: rows })
}

/// The name and the place of each node.
pub fn positions(source: &Source) -> Result<(Vec<String>, Vec<[f64; 2]>), String> {
    let sheet = source.whole_sheet(ROWS_OF_NODES)?;
    let (width, Headed { mut headings, line, body }) = (sheet.width, sheet.headed(&[], source.note)?);
    if let Some(comment) = sheet.comment.as_ref().filter(|comment| headings.is_empty() && comment.filled() == width) {
        headings = comment.cells(width).map(String::from).collect();
    }
    if let ([first, rest @ ..], true) = (body, headings.is_empty())
        && counts_from(first.cells(width), 0)
        && !rest.is_empty()
        && rest.iter().all(|row| row.cells(width).skip(width.saturating_sub(2)).all(|cell| cell.contains(['.', ','])))
    {
        return Err(format!(
            "line {line} could be a position or the heading that pandas writes; add a decimal point, or delete it"
        ));
    }
    let named = |names: &[&str]| {
        headings
            .iter()
            .position(|cell| cell.to_lowercase().split(|c: char| !c.is_alphabetic()).any(|word| names.contains(&word)))
    };
    let (x, y) =
        match (named(&["x", "lon", "lng", "long", "longitude", "east"]), named(&["y", "lat", "latitude", "north"])) {
            (Some(x), Some(y)) if x != y => (x, y),
            _ if width == 2 || width == 3 => (width - 2, width - 1),
            _ => {
                return Err(format!(
                    "found {width} columns; expected x and y, perhaps after a name, or a header that says `x` and `y`"
                ));
            }
        };
    let names = headings
        .iter()
        .position(|heading| is_name_heading(heading))
        .or(Some(0))
        .filter(|column| ![x, y].contains(column));
    if width > 2 + usize::from(names.is_some()) {
        (source.note)("only a name, x and y are read from each line".into());
    }
    let name = |(index, row): (usize, &Row)| match names.map(|column| (column, node_name(row.cell(column)))) {
        None => Ok((index + 1).to_string()),
        Some((column, name)) if name.is_empty() || dialect::number(&name).is_some_and(|x| x.fract() != 0.0) => {
            Err(row.fault(column, &format!("found `{name}`, expected a node's name; positions have only x and y")))
        }
        Some((_, name)) => Ok(name),
    };
    let points = body.iter().map(|row| Ok([row.number(x)?, row.number(y)?])).collect::<Result<_, String>>()?;
    Ok((body.iter().enumerate().map(name).collect::<Result<_, _>>()?, points))
}

/// A square matrix, by its entries that are not zero.
pub struct Square {
    pub size: usize,
    pub entries: Vec<(usize, usize, f64)>,
    /// The names of its rows and columns, if the file has them.
    pub names: Option<Vec<String>>,
}

/// A link has two entries, and a node one.
fn check_entries(count: usize) -> Result<(), String> {
    if count > 2 * MAX_LINKS + MAX_NODES {
        return Err(format!("the matrix holds more than {MAX_LINKS} links, which is the limit"));
    }
    Ok(())
}

/// `labels` are the nodes that the matrix may name, if they are known yet.
pub fn square(source: &Source, labels: &[String]) -> Result<Square, String> {
    let not_square = |rows, columns| format!("expected a square matrix, but found {rows} rows and {columns} columns");
    if let Some(array) = source.array()? {
        if let Some((row, column, value)) = array.entries.iter().find(|entry| !entry.2.is_finite()) {
            return Err(format!("row {}, column {}: found {value}, expected a finite number", row + 1, column + 1));
        }
        check_entries(array.entries.len())?;
        let square = Square { size: array.rows, entries: array.entries, names: None };
        return if array.rows == array.columns { Ok(square) } else { Err(not_square(array.rows, array.columns)) };
    }
    let sheet = source.whole_sheet(ROWS_OF_NODES)?;
    let has_gaps =
        sheet.rows.iter().filter(|row| row.has_number()).any(|row| row.cells(sheet.width).skip(1).any(str::is_empty));
    if let (true, Some(line)) = (has_gaps, sheet.first_hollow) {
        return Err(format!("line {line} is empty, and could be a node without links; write 0 in the empty cells"));
    }
    // A matrix shows a header of numbers by its shape, so only names that are words are looked for.
    let words = if labels.iter().any(|label| is_text(label)) || sheet.rows.len() == sheet.width { labels } else { &[] };
    let Headed { mut headings, mut body, .. } =
        sheet.headed(words, source.note).or_else(|_| sheet.headed(&[], source.note))?;
    if let ([first, rest @ ..], true) = (body, headings.is_empty()) {
        let has_corner = dialect::number(first.cell(0)).is_none();
        if all_differ(first.cells(sheet.width).skip(usize::from(has_corner)))
            && rest.len() + usize::from(has_corner) == sheet.width
        {
            (headings, body) = (first.cells(sheet.width).map(node_name).collect(), rest);
        }
    }
    let (size, skip) = (body.len(), sheet.width.wrapping_sub(body.len()));
    if skip > 1 || size == 0 || (skip == 1 && !all_differ(body.iter().map(|row| row.cell(0)))) {
        return Err(not_square(size, sheet.width));
    }
    let row_names: Option<Vec<String>> = (skip == 1).then(|| body.iter().map(|row| node_name(row.cell(0))).collect());
    let column_names = (!headings.is_empty()).then(|| headings.split_off(skip));
    let columns = match (&row_names, &column_names) {
        (Some(rows), Some(columns)) if columns.iter().any(|name| rows.contains(name)) => match_names(columns, rows)?,
        _ => None,
    };
    let mut entries = Vec::new();
    for (index, row) in body.iter().enumerate() {
        for target in 0..size {
            // A spreadsheet leaves a cell empty where there is no link.
            let column = skip + columns.as_ref().map_or(target, |columns| columns[target]);
            let value = if row.cell(column).is_empty() { 0.0 } else { row.number(column)? };
            entries.extend((value != 0.0).then_some((index, target, value)));
        }
        check_entries(entries.len())?;
    }
    let only_counted = |names: &Vec<String>| columns.is_none() && column_names.is_some() && counts_from(names, 0);
    Ok(Square { size, entries, names: row_names.filter(|names| !only_counted(names)).or(column_names) })
}
