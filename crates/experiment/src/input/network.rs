//! Edge lists, positions and square matrices from tables.

use super::sheet::{Row, Sheet, is_text};
use super::{Source, dialect};

/// Pairs of column names that mark the header of an edge list.
const ENDS: [[&str; 2]; 14] = [
    ["source", "target"],
    ["from", "to"],
    ["src", "dst"],
    ["src", "dest"],
    ["source", "destination"],
    ["start", "end"],
    ["node1", "node2"],
    ["nodea", "nodeb"],
    ["endnodes1", "endnodes2"],
    ["id1", "id2"],
    ["u", "v"],
    ["i", "j"],
    ["v1", "v2"],
    ["head", "tail"],
];

/// A node's name. Programs that save every number as a float write node 3 as `3.0` or `3.000e+00`.
pub fn node_name(cell: &str) -> String {
    let whole =
        dialect::number(cell).filter(|value| cell.contains(['.', ',']) && value.fract() == 0.0 && value.abs() < 1e15);
    whole.map_or_else(|| cell.to_string(), |value| (value as i64).to_string())
}

/// Lower-case letters and digits alone, so that `Node 1` is `node_1`.
fn plain(cell: &str) -> String {
    cell.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn no_variable(source: &Source) -> Result<(), String> {
    source
        .column_name()?
        .map_or(Ok(()), |name| Err(format!("`variable: {name}` needs a MAT-file, and this is a table")))
}

/// The two ends of each link.
pub fn edges(source: &Source) -> Result<Vec<[String; 2]>, String> {
    no_variable(source)?;
    let sheet = source.sheet(false)?;
    let (ends, body) = edge_columns(&sheet, source)?;
    if sheet.width > 2 {
        (source.note)("only the two ends of each link are read; weights come from `combine`".into());
    }
    let pair = |row: &Row| match ends.iter().find(|&&column| row.cell(column).is_empty()) {
        Some(&column) => Err(row.fault(column, "a link needs two nodes; name a node twice to add it without a link")),
        None => Ok(ends.map(|column| node_name(row.cell(column)))),
    };
    body.iter().map(pair).collect()
}

fn edge_columns<'a>(sheet: &'a Sheet, source: &Source) -> Result<([usize; 2], &'a [Row]), String> {
    let (rows, width) = (&sheet.rows[..], sheet.width);
    if width < 2 {
        return Err(format!("line {}: expected two nodes on each line, but found one", rows[0].line));
    }
    let recurs = |at: usize, ends: [usize; 2]| {
        rows[at + 1..].iter().any(|row| ends.iter().any(|&a| ends.iter().any(|&b| row.cell(a) == rows[at].cell(b))))
    };
    let (header, body) = sheet.header(&|_| ());
    for (at, row) in rows.iter().enumerate().take(3) {
        let column = |name: &str| row.cells(width).position(|cell| plain(cell) == name);
        if let Some(ends) =
            ENDS.iter().find_map(|[a, b]| Some([column(a)?, column(b)?])).filter(|&ends| !recurs(at, ends))
        {
            return Ok((ends, &rows[at + 1..]));
        }
    }
    let is_numeric = |row: &Row| !is_text(row.cell(0)) && !is_text(row.cell(1));
    let has_attributes = rows.iter().all(|row| row.cell(2).starts_with('{'));
    if width > 3 && !has_attributes {
        let advice = "head the two columns of nodes `source` and `target`, or read a matrix with `adjacency`";
        return Err(format!("line {} has {width} cells; {advice}", rows[0].line));
    }
    if let Some(header) = header.filter(|_| !body.is_empty() && (width == 3 || body.iter().all(is_numeric))) {
        sheet.header(source.note);
        return Ok((if header.cell(0).is_empty() && width == 3 { [1, 2] } else { [0, 1] }, body));
    }
    sheet.titles.iter().for_each(|title| (source.note)(format!("line {} was skipped as a title", title.line)));
    let stands_out =
        rows.len() > 1 && !is_numeric(&rows[0]) && (!recurs(0, [0, 1]) || rows[1..].iter().all(is_numeric));
    if stands_out {
        let (line, a, b) = (rows[0].line, rows[0].cell(0), rows[0].cell(1));
        let advice = "put `#` before it if it is not a link, or the header `source` and `target` above it if it is";
        return Err(format!("line {line}: `{a}` and `{b}` could be a link or a heading; {advice}"));
    }
    Ok(([0, 1], rows))
}

/// The name and the place of each node.
pub fn positions(source: &Source) -> Result<(Vec<String>, Vec<[f64; 2]>), String> {
    no_variable(source)?;
    let sheet = source.sheet(false)?;
    let (header, body) = sheet.header(source.note);
    let header = header.or(sheet.comment.as_ref().filter(|comment| comment.filled() == sheet.width));
    let named = |names: &[&str]| {
        let is_named =
            |cell: &str| cell.to_lowercase().split(|c: char| !c.is_alphabetic()).any(|word| names.contains(&word));
        header?.cells(sheet.width).position(is_named)
    };
    let (x, y) = match (named(&["x", "lon", "lng", "long", "longitude"]), named(&["y", "lat", "latitude"]), sheet.width)
    {
        (Some(x), Some(y), _) if x != y => (x, y),
        (_, _, width @ (2 | 3)) => (width - 2, width - 1),
        (_, _, width) => {
            return Err(format!(
                "found {width} columns; expected x and y, perhaps after a name, or a header that says `x` and `y`"
            ));
        }
    };
    let is_name = |column: &usize| {
        let heading = header.map_or(String::new(), |header| plain(header.cell(*column)));
        // An unnamed first column is a row index, which serves only if nothing else does.
        ![x, y].contains(column)
            && heading != "z"
            && (*column == 0 && (sheet.width == 3 || !heading.is_empty())
                || ["node", "id", "name", "label", "station"].contains(&heading.as_str()))
    };
    let name_column = (0..sheet.width).find(is_name);
    if sheet.width > 2 + usize::from(name_column.is_some()) {
        (source.note)("only a name, x and y are read from each line".into());
    }
    let name = |(index, row): (usize, &Row)| match name_column.map(|column| (column, node_name(row.cell(column)))) {
        None => Ok((index + 1).to_string()),
        Some((column, name))
            if name.is_empty() || (header.is_none() && dialect::number(&name).is_some_and(|x| x.fract() != 0.0)) =>
        {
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

pub fn square(source: &Source) -> Result<Square, String> {
    let not_square = |rows, columns| format!("expected a square matrix, but found {rows} rows and {columns} columns");
    if source.is_mat()? {
        let array = source.array()?;
        if let Some((row, column, value)) = array.entries.iter().find(|entry| !entry.2.is_finite()) {
            return Err(format!("row {}, column {}: found {value}, expected a finite number", row + 1, column + 1));
        }
        let square = Square { size: array.rows, entries: array.entries, names: None };
        return if array.rows == array.columns { Ok(square) } else { Err(not_square(array.rows, array.columns)) };
    }
    no_variable(source)?;
    let sheet = source.sheet(false)?;
    let (mut header, mut body) = sheet.header(source.note);
    // Numbered nodes give a header of numbers. It shows by one row too many, or by a corner that repeats nothing.
    let distinct = |row: &Row| row.cells(sheet.width).collect::<std::collections::HashSet<_>>().len() == sheet.width;
    if let (None, [first, rest @ ..]) = (header, body) {
        let mirrored = sheet.width > 2 && rest.iter().map(|row| row.cell(0)).eq(first.cells(sheet.width).skip(1));
        let hollow_corner = dialect::number(first.cell(0)).is_none();
        if distinct(first)
            && (rest.len() == sheet.width || (hollow_corner && (mirrored || rest.len() + 1 == sheet.width)))
        {
            (header, body) = (Some(first), rest);
        }
    }
    let (size, skip) = (body.len(), sheet.width.wrapping_sub(body.len()));
    let row_names: Option<Vec<String>> = (skip == 1).then(|| body.iter().map(|row| node_name(row.cell(0))).collect());
    let repeats = |names: &Vec<String>| names.iter().collect::<std::collections::HashSet<_>>().len() < size;
    if skip > 1 || size == 0 || row_names.as_ref().is_some_and(repeats) {
        return Err(not_square(size, sheet.width));
    }
    let column_names: Option<Vec<String>> =
        header.map(|row| row.cells(sheet.width).skip(skip).map(node_name).collect());
    let place: Vec<usize> = match (&row_names, &column_names) {
        (Some(rows), Some(columns)) if columns.iter().any(|name| rows.contains(name)) => {
            let unmatched = |name| format!("the column `{name}` has no row of that name");
            columns
                .iter()
                .map(|name| rows.iter().position(|row| row == name).ok_or_else(|| unmatched(name)))
                .collect::<Result<_, _>>()?
        }
        _ => (0..size).collect(),
    };
    let mut entries = Vec::new();
    for (index, row) in body.iter().enumerate() {
        for (column, &target) in place.iter().enumerate() {
            // A spreadsheet leaves a cell empty where there is no link.
            let value = if row.cell(column + skip).is_empty() { 0.0 } else { row.number(column + skip)? };
            entries.extend((value != 0.0).then_some((index, target, value)));
        }
    }
    Ok(Square { size, entries, names: row_names.or(column_names) })
}
