//! A value for each node, or the taps of a system.

use crate::InputFile;
use crate::array::{Array, node_of};
use crate::table::header::{Headed, all_differ, counts_from, is_name_heading, match_names, node_name};
use crate::table::sheet::is_text;

pub(super) fn read(file: &InputFile, labels: Option<&[String]>) -> Result<Vec<f64>, String> {
    let (values, names) = match file.matrix()? {
        Some(matrix) => from_matrix(matrix)?,
        None => from_table(file, labels.unwrap_or_default())?,
    };
    let Some(labels) = labels else {
        let numbers: Vec<_> = names.iter().flatten().filter(|name| !is_text(name)).collect();
        let in_order = counts_from(&numbers, 0) || counts_from(&numbers, 1);
        return if in_order { Ok(values) } else { Err("the numbers beside the taps must count them in order".into()) };
    };
    if let Some(names) = names {
        match match_names(&names, labels)? {
            Some(places) => return Ok(places.into_iter().map(|place| values[place]).collect()),
            None => file.note("its values are not named after the nodes, so they are taken in node order".into()),
        }
    }
    if values.len() != labels.len() {
        return Err(format!("found {} values for {} nodes", values.len(), labels.len()));
    }
    Ok(values)
}

/// Values, and their names if they have any.
type Named = (Vec<f64>, Option<Vec<String>>);

/// One row or one column, or a column of whole numbers that name the values beside them.
fn from_matrix(matrix: Array) -> Result<Named, String> {
    let (rows, columns) = (matrix.rows, matrix.columns);
    let not_a_vector = || format!("expected a vector, but found a {rows} × {columns} matrix");
    if rows == 1 || columns == 1 {
        return Ok((matrix.into_finite_values()?, None));
    } else if columns != 2 {
        return Err(not_a_vector());
    }
    let pairs = matrix.into_finite_values()?;
    let named = |pair: &[f64]| (pair[0].fract() == 0.0).then(|| (pair[1], node_of(pair[0])));
    let (values, names): (_, Vec<String>) =
        pairs.chunks(2).map(named).collect::<Option<_>>().ok_or_else(not_a_vector)?;
    all_differ(names.iter().map(String::as_str)).then_some((values, Some(names))).ok_or_else(not_a_vector)
}

fn from_table(file: &InputFile, labels: &[String]) -> Result<Named, String> {
    let sheet = file.sheet(true, None)?;
    let (width, wanted) = (sheet.width, file.variable);
    // Names can stand along the top only if the values are one row.
    let one_row = sheet.rows.iter().filter(|row| row.has_number()).count() <= 2
        && (width != 2 || sheet.rows.iter().filter(|row| row.has_number()).count() == 1);
    let Headed { mut headings, body, line } =
        sheet.headed(if one_row { labels } else { &[] }, &|note| file.note(note))?;
    if let (Some(comment), true) =
        (sheet.comment.as_ref().filter(|row| row.filled() == width), headings.is_empty() && wanted.is_some())
    {
        headings = comment.cells(width).map(node_name).collect();
    }
    if let ([row], None, 2.., true) = (body, wanted, width, labels.len() != 1) {
        let skip = usize::from(headings.first().is_some_and(String::is_empty));
        let values = (skip..width).map(|column| row.number(column)).collect::<Result<_, _>>()?;
        return Ok((values, (!headings.is_empty()).then(|| headings.split_off(skip))));
    }

    let is_name = |cell: &str| is_text(cell) || node_name(cell).parse::<i64>().is_ok();
    let holds_names = |column: &usize| width > 1 && body.iter().all(|row| is_name(row.cell(*column)));
    let unheaded = Some(0).filter(|_| all_differ(body.iter().map(|row| row.cell(0))));
    let names = headings.iter().position(|heading| is_name_heading(heading)).or(unheaded).filter(holds_names);
    let mut others: Vec<usize> = (0..width)
        .filter(|&c| Some(c) != names && (width == 1 || headings.get(c).is_none_or(|h| !h.is_empty())))
        .collect();
    if others.len() > 1 {
        others.retain(|&column| body.iter().any(|row| !is_text(row.cell(column))));
    }
    let column = match (wanted, &others[..]) {
        (Some(name), _) => (headings.iter().position(|heading| heading == name))
            .ok_or_else(|| format!("there is no column `{name}`; the header is [{}]", headings.join(", ")))?,
        (None, &[only]) if headings.get(only).is_some_and(|heading| is_name_heading(heading)) => {
            return Err(format!("found only the column `{}`, which names nodes; add one of values", headings[only]));
        }
        (None, &[only]) => only,
        _ if headings.is_empty() => {
            return Err(format!("found {width} columns; keep one, or name one with `variable` under a header"));
        }
        _ => {
            let header = headings.join(", ");
            return Err(format!("found {width} columns; keep one of values, or name it with `variable`: [{header}]"));
        }
    };
    if let (1, Some(line)) = (width, sheet.hollow.first()) {
        return Err(format!("line {line}: a number is missing"));
    } else if let (1, [first, rest @ ..], true) = (width, body, headings.is_empty())
        && first.cell(0) == "0"
        && rest.iter().all(|row| row.cell(0).contains(['.', ',']))
    {
        file.note(format!("the 0 on line {line} is read as a value; delete it if it is a heading that pandas wrote"));
    }
    let values = body.iter().map(|row| row.number(column)).collect::<Result<_, _>>()?;
    Ok((
        values,
        names.filter(|&names| names != column).map(|names| body.iter().map(|row| node_name(row.cell(names))).collect()),
    ))
}
