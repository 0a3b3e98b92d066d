//! Square matrices: adjacencies and weights.

use difflab_topology::{MAX_LINKS, MAX_NODES};

use crate::InputFile;
use crate::table::dialect;
use crate::table::header::{Headed, all_differ, counts_from, match_names, node_name};
use crate::table::sheet::{RowLimit, is_text};

/// A link has two entries, and a node one.
const MAX_ENTRIES: usize = 2 * MAX_LINKS + MAX_NODES;

/// A square matrix, by its entries that are not zero.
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

pub(super) fn read(file: &InputFile, labels: &[String]) -> Result<Square, String> {
    let not_square = |rows, columns| format!("expected a square matrix, but found {rows} rows and {columns} columns");
    if let Some(matrix) = file.matrix()? {
        if matrix.rows != matrix.columns {
            return Err(not_square(matrix.rows, matrix.columns));
        }
        let (size, entries) = (matrix.rows, matrix.into_entries(MAX_ENTRIES + 1)?);
        return check_entries(entries.len()).map(|()| Square { size, entries, names: None });
    }
    let sheet = file.whole_sheet(RowLimit::NODES)?;
    let has_gaps =
        sheet.rows.iter().filter(|row| row.has_number()).any(|row| row.cells(sheet.width).skip(1).any(str::is_empty));
    if let (true, Some(line)) = (has_gaps, sheet.first_hollow) {
        return Err(format!("line {line} is empty, and could be a node without links; write 0 in the empty cells"));
    }
    // A matrix shows a header of numbers by its shape, so only names that are words are looked for.
    let words = if labels.iter().any(|label| is_text(label)) || sheet.rows.len() == sheet.width { labels } else { &[] };
    let Headed { mut headings, mut body, .. } =
        sheet.headed(words, &|note| file.note(note)).or_else(|_| sheet.headed(&[], &|note| file.note(note)))?;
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
