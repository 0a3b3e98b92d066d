//! Node positions.

use crate::InputFile;
use crate::array::{Array, node_of};
use crate::table::dialect;
use crate::table::header::{Headed, counts_from, is_name_heading, node_name};
use crate::table::sheet::{Row, RowLimit};

/// Nodes in the plane, in the file's order.
pub struct Positions {
    /// Their names, or else 1, 2, 3 and so on.
    pub labels: Vec<String>,
    /// Their x and y.
    pub points: Vec<[f64; 2]>,
}

pub(super) fn read(file: &InputFile) -> Result<Positions, String> {
    match file.matrix()? {
        Some(matrix) => from_matrix(matrix),
        None => from_table(file),
    }
}

fn from_matrix(matrix: Array) -> Result<Positions, String> {
    let (columns, values) = (matrix.columns, matrix.into_finite_values()?);
    let node = |(index, row): (usize, &[f64])| match *row {
        [x, y] => Ok(((index + 1).to_string(), [x, y])),
        [name, x, y] if name.fract() == 0.0 => Ok((node_of(name), [x, y])),
        [name, _, _] => {
            let advice = "each node has a row with only x and y, so a 2 × 3 matrix may need transposing";
            Err(format!("row {}: found {name}, expected a node's name; {advice}", index + 1))
        }
        _ => Err(format!("found {columns} columns; expected x and y, perhaps after a name")),
    };
    let (labels, points) = values.chunks(columns.max(1)).enumerate().map(node).collect::<Result<_, _>>()?;
    Ok(Positions { labels, points })
}

fn from_table(file: &InputFile) -> Result<Positions, String> {
    let sheet = file.whole_sheet(RowLimit::NODES)?;
    let (width, Headed { mut headings, line, body }) = (sheet.width, sheet.headed(&[], &|note| file.note(note))?);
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
        file.note("only a name, x and y are read from each line".into());
    }
    let name = |(index, row): (usize, &Row)| match names.map(|column| (column, node_name(row.cell(column)))) {
        None => Ok((index + 1).to_string()),
        Some((column, name)) if name.is_empty() || dialect::number(&name).is_some_and(|x| x.fract() != 0.0) => {
            Err(row.fault(column, &format!("found `{name}`, expected a node's name; positions have only x and y")))
        }
        Some((_, name)) => Ok(name),
    };
    let points = body.iter().map(|row| Ok([row.number(x)?, row.number(y)?])).collect::<Result<_, String>>()?;
    Ok(Positions { labels: body.iter().enumerate().map(name).collect::<Result<_, _>>()?, points })
}
