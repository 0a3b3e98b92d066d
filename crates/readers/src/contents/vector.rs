//! A value for each node, or the taps of a system.

use super::{count, is_a_graph};
use crate::InputFile;
use crate::array::{Array, node_of};
use crate::formats::Holding;
use crate::names::{Nodes, all_differ, counts_from, node_name, some_of};
use crate::table::dialect::is_text;
use crate::table::header::{Headed, column_named, is_index_heading, name_column};
use crate::table::sheet::{Reach, Sheet};

/// Without `nodes`, they are taps.
pub(super) fn read(file: &InputFile, nodes: Nodes) -> Result<Vec<f64>, String> {
    let (values, names) = match file.holding(Reach { is_whole: true, may_be_one_column: true, most_rows: None })? {
        (_, Holding::Array(matrix)) => from_matrix(matrix)?,
        (_, Holding::Table(sheet)) => from_table(&sheet, nodes, file)?,
        (format, Holding::Graph(_)) => return Err(is_a_graph(format)),
    };
    let (low, high) =
        values.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &x| (low.min(x), high.max(x)));
    let report = |order: &str| {
        file.report(format!("{} from {} to {}{order}", count(values.len(), "value"), short(low), short(high)))
    };
    let by_name = |names: &[String]| format!(", by name ({})", some_of(names));
    if nodes.count() == 0 {
        let numbers: Vec<_> = names.iter().flatten().filter(|name| !is_text(name)).collect();
        if !(counts_from(&numbers, 0) || counts_from(&numbers, 1)) {
            return Err("the numbers beside the taps must count them in order".into());
        }
        report(&names.as_deref().map(by_name).unwrap_or_default());
        return Ok(values);
    }
    if let Some(names) = &names
        && let Some(places) = nodes.find(names, &|note| file.note(note))?
    {
        if names.len() > places.len() {
            file.note(format!("{} that name no node were left out", count(names.len() - places.len(), "value")));
        }
        report(&by_name(names));
        return Ok(places.into_iter().map(|place| values[place]).collect());
    }
    if let ([value], None) = (&values[..], &names) {
        file.report(format!("the value {value} for every node"));
        return Ok(vec![*value; nodes.count()]);
    }
    if values.len() != nodes.count() {
        let hint =
            if values.len() == nodes.count() + 1 { "; if the first is a heading, add `header: true`" } else { "" };
        return Err(format!("found {} values for {} nodes{hint}", values.len(), nodes.count()));
    }
    if names.is_some() || !(counts_from(nodes.labels, 1) || counts_from(nodes.labels, 0)) {
        file.note(format!(
            "its values are not named after the nodes, so they are taken in node order: {}",
            some_of(nodes.labels)
        ));
    }
    report(", in node order");
    Ok(values)
}

/// To four digits.
fn short(value: f64) -> String {
    let rounded: f64 = format!("{value:.3e}").parse().expect("it is a number");
    if rounded == 0.0 || (1e-4..1e6).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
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

fn from_table(sheet: &Sheet, nodes: Nodes, file: &InputFile) -> Result<Named, String> {
    let (width, wanted) = (sheet.width, file.request.variable.as_deref());
    // Names can stand along the top only if the values are one row.
    let one_row = sheet.rows().iter().filter(|row| row.has_number()).count() <= 2
        && (width != 2 || sheet.rows().iter().filter(|row| row.has_number()).count() == 1);
    let Headed { mut headings, body, .. } =
        sheet.headed(if one_row { nodes } else { Nodes::default() }, &|note| file.note(note))?;
    if body.is_empty() {
        return Err(super::NO_NUMBERS.into());
    }
    if let (Some(comment), true) =
        (sheet.comment().filter(|row| row.filled() == width), headings.is_empty() && wanted.is_some())
    {
        headings = comment.cells(width).map(node_name).collect();
    }
    if let [row] = body
        && wanted.is_none()
        && width > 1
        && nodes.count() != 1
    {
        let skip = usize::from(headings.first().is_some_and(String::is_empty));
        let values = (skip..width).map(|column| row.number(column)).collect::<Result<_, _>>()?;
        return Ok((values, (!headings.is_empty()).then(|| headings.split_off(skip))));
    }

    let is_name = |cell: &str| is_text(cell) || node_name(cell).parse::<i64>().is_ok();
    let holds_names = |column: &usize| width > 1 && body.iter().all(|row| is_name(row.cell(*column)));
    let unheaded = Some(0).filter(|_| all_differ(body.iter().map(|row| row.cell(0))));
    let stated = file.request.node_column.as_ref().map(|name| column_named(&headings, width, "node_column", name));
    let names = stated.transpose()?.or(name_column(&headings).filter(holds_names)).or(unheaded.filter(holds_names));
    let mut others: Vec<usize> = (0..width)
        .filter(|&c| Some(c) != names && (width == 1 || headings.get(c).is_none_or(|h| !h.is_empty())))
        .collect();
    if others.len() > 1 {
        others.retain(|&column| body.iter().any(|row| !is_text(row.cell(column))));
    }
    if others.len() > 1 {
        others.retain(|&column| column > 0 || !headings.first().is_some_and(|first| is_index_heading(first)));
    }
    let column = match (wanted, &others[..]) {
        (Some(name), _) => column_named(&headings, width, "variable", name)?,
        (None, &[only]) if name_column(&headings) == Some(only) => {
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
    if let Some(line) = sheet.hollow_inside().filter(|_| width == 1) {
        return Err(format!("line {line}: a number is missing"));
    } else if headings.is_empty() {
        sheet.note_lone_zero(body, &|note| file.note(note));
    }
    let values = body.iter().map(|row| row.number(column)).collect::<Result<_, _>>()?;
    Ok((
        values,
        names.filter(|&names| names != column).map(|names| body.iter().map(|row| node_name(row.cell(names))).collect()),
    ))
}
