//! Square matrices: adjacencies and weights.

use difflab_topology::{MAX_LINKS, MAX_NODES};

use super::{check_no_variable, count, is_a_graph};
use crate::InputFile;
use crate::array::{Array, check_finite};
use crate::formats::{Format, Holding};
use crate::names::{Nodes, all_differ, counts_from, node_name, some_of};
use crate::table::dialect::{self, is_text};
use crate::table::header::Headed;
use crate::table::sheet::{Reach, Sheet};

/// A link has two entries, and a node one.
const MAX_ENTRIES: usize = 2 * MAX_LINKS + MAX_NODES;

/// A square matrix, by its entries that are not zero.
#[derive(Clone)]
pub struct Square {
    /// The number of rows, and of columns.
    pub size: usize,
    /// `(row, column, value)`, counted from 0.
    pub entries: Vec<(usize, usize, f64)>,
    /// The names of its rows and columns, if the file has them.
    pub names: Option<Vec<String>>,
}

fn check_entries(count: usize) -> Result<(), String> {
    if count > MAX_ENTRIES {
        return Err(format!("the matrix holds more than {MAX_LINKS} links, which is the limit"));
    }
    Ok(())
}

fn not_square(rows: usize, columns: usize) -> String {
    format!("expected a square matrix, but found {rows} rows and {columns} columns")
}

/// The matrix with its rows and columns in the order of the `nodes`.
pub(super) fn of_nodes(file: &InputFile, nodes: Nodes) -> Result<Square, String> {
    let Square { size, mut entries, names } = read(file, file.holding(Reach::NODES)?, nodes)?;
    if size != nodes.count() {
        return Err(format!("found a {size} × {size} matrix for {}", count(nodes.count(), "node")));
    }
    let mut node_at: Vec<usize> = (0..size).collect();
    let places = names.as_ref().map(|names| nodes.find(names, &|note| file.note(note))).transpose()?.flatten();
    if names.is_some() && places.is_none() {
        file.note(format!("its names are not the nodes', so it is taken in node order: {}", some_of(nodes.labels)));
    }
    let order = names
        .filter(|_| places.is_some())
        .map_or("in node order".into(), |names| format!("by name ({})", some_of(&names)));
    places.into_iter().flatten().enumerate().for_each(|(node, place)| node_at[place] = node);
    entries.iter_mut().for_each(|entry| *entry = (node_at[entry.0], node_at[entry.1], entry.2));
    file.report(format!("a {size} × {size} matrix with {} that are not 0, {order}", count(entries.len(), "value")));
    Ok(Square { size, entries, names: None })
}

pub(super) fn read(file: &InputFile, (format, holding): (Format, Holding), nodes: Nodes) -> Result<Square, String> {
    match holding {
        Holding::Array(matrix) => from_matrix(matrix, file),
        Holding::Table(sheet) => from_table(&sheet, nodes, file),
        Holding::Graph(_) => Err(is_a_graph(format)),
    }
}

pub(super) fn from_matrix(matrix: Array, file: &InputFile) -> Result<Square, String> {
    if matrix.rows != matrix.columns {
        return Err(not_square(matrix.rows, matrix.columns));
    }
    let (size, mut entries) = (matrix.rows, matrix.into_entries(MAX_ENTRIES + 1));
    check_entries(entries.len())?;
    entries.retain(|entry| !(entry.2.is_nan() && file.request.missing.is_some()));
    entries.iter().copied().try_for_each(check_finite)?;
    Ok(Square { size, entries, names: None })
}

fn from_table(sheet: &Sheet, nodes: Nodes, file: &InputFile) -> Result<Square, String> {
    check_no_variable(file)?;
    let has_gaps =
        sheet.rows().iter().filter(|row| row.has_number()).any(|row| row.cells(sheet.width).skip(1).any(str::is_empty));
    if let (true, Some(line)) = (has_gaps, sheet.batch.hollow.first()) {
        return Err(format!("line {line} is empty, and could be a node without links; write 0 in the empty cells"));
    }
    // A matrix shows a header of numbers by its shape, so only names that are words are looked for.
    let words = if nodes.labels.iter().any(|label| is_text(label)) || sheet.rows().len() == sheet.width {
        nodes
    } else {
        Nodes::default()
    };
    let Headed { mut headings, mut body, .. } = sheet
        .headed(words, &|note| file.note(note))
        .or_else(|_| sheet.headed(Nodes::default(), &|note| file.note(note)))?;
    if let ([first, rest @ ..], true) = (body, headings.is_empty() && sheet.header.is_none()) {
        let has_corner = dialect::number(first.cell(0)).is_none();
        if all_differ(first.cells(sheet.width).skip(usize::from(has_corner)))
            && rest.len() + usize::from(has_corner) == sheet.width
        {
            (headings, body) = (first.cells(sheet.width).map(node_name).collect(), rest);
        }
    }
    if let Some(comment) =
        sheet.comment().filter(|row| headings.is_empty() && sheet.header.is_none() && row.filled() == body.len())
    {
        file.note(format!("line {0} was skipped as a comment; if it names the nodes, add `header: {0}`", comment.line));
    }
    let (size, skip) = (body.len(), sheet.width.wrapping_sub(body.len()));
    if skip > 1 || size == 0 || (skip == 1 && !all_differ(body.iter().map(|row| row.cell(0)))) {
        return Err(not_square(size, sheet.width));
    }
    let row_names: Option<Vec<String>> = (skip == 1).then(|| body.iter().map(|row| node_name(row.cell(0))).collect());
    let column_names = (!headings.is_empty()).then(|| headings.split_off(skip));
    let columns = match (&row_names, &column_names) {
        (Some(rows), Some(columns)) if columns.iter().any(|name| rows.contains(name)) => {
            Nodes::from(&rows[..]).find(columns, &|note| file.note(note))?
        }
        _ => None,
    };
    let mut entries = Vec::new();
    for (index, row) in body.iter().enumerate() {
        for target in 0..size {
            // A spreadsheet leaves a cell empty where there is no link.
            let column = skip + columns.as_ref().map_or(target, |columns| columns[target]);
            let value = match row.optional(column)? {
                None if row.cell(column).is_empty() || file.request.missing.is_some() => 0.0,
                _ => row.number(column)?,
            };
            entries.extend((value != 0.0).then_some((index, target, value)));
        }
        check_entries(entries.len())?;
    }
    let only_counted = |names: &Vec<String>| columns.is_none() && column_names.is_some() && counts_from(names, 0);
    Ok(Square { size, entries, names: row_names.filter(|names| !only_counted(names)).or(column_names) })
}
