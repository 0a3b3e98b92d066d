//! A row of numbers for each node: its system, its regressor or its first estimate.

use std::collections::HashMap;

use super::{check_no_variable, count, is_a_graph};
use crate::InputFile;
use crate::formats::Holding;
use crate::names::{Nodes, node_name, some_of};
use crate::table::dialect::is_text;
use crate::table::header::{Headed, column_named, is_counter_heading, name_column};
use crate::table::row::Row;
use crate::table::sheet::{Reach, Sheet};

/// The rows, and their names if they have any.
type Named = (Vec<Vec<f64>>, Option<Vec<String>>);

/// In node order.
pub(super) fn read(file: &InputFile, nodes: Nodes) -> Result<Vec<Vec<f64>>, String> {
    let (rows, names): Named = match file.holding(Reach::NODES)? {
        (_, Holding::Array(matrix)) => {
            let columns = matrix.columns;
            (matrix.into_finite_values()?.chunks(columns).map(Vec::from).collect(), None)
        }
        (_, Holding::Table(sheet)) => from_table(&sheet, nodes, file)?,
        (format, Holding::Graph(_)) => return Err(is_a_graph(format)),
    };
    let shape = format!("{} of {}", count(rows.len(), "row"), count(rows.first().map_or(0, Vec::len), "value"));
    if let Some(names) = &names
        && let Some(places) = nodes.find(names, &|note| file.note(note))?
    {
        file.report(format!("{shape}, by name ({})", some_of(names)));
        return Ok(places.into_iter().map(|place| rows[place].clone()).collect());
    }
    if rows.len() != nodes.count() {
        let has_columns = rows.first().is_some_and(|row| row.len() == nodes.count());
        let advice = if has_columns { "; add `transpose: true`" } else { "" };
        return Err(format!("found {shape}, but each of the {} nodes needs a row{advice}", nodes.count()));
    }
    file.report(format!("{shape}, in node order"));
    Ok(rows)
}

fn from_table(sheet: &Sheet, nodes: Nodes, file: &InputFile) -> Result<Named, String> {
    check_no_variable(file)?;
    let Headed { headings, body, .. } = sheet.headed(Nodes::default(), &|note| file.note(note))?;
    let stated =
        file.request.node_column.as_ref().map(|name| column_named(&headings, sheet.width, "node_column", name));
    let is_counted = headings.first().is_some_and(|first| is_counter_heading(first));
    let by_look = (is_counted || body.iter().all(|row| is_text(row.cell(0)))).then_some(0);
    let names = stated.transpose()?.or(name_column(&headings)).or(by_look);
    let mut columns: Vec<usize> =
        (usize::from(is_counted)..sheet.width).filter(|&column| Some(column) != names).collect();
    if let Some(numbers) = tap_numbers(&headings, &columns) {
        columns.sort_by_key(|column| numbers[column]);
    }
    if body.is_empty() || columns.is_empty() {
        return Err(super::NO_NUMBERS.into());
    } else if headings.is_empty() && names.is_none() {
        sheet.check_first_row(body, 0..sheet.width)?;
        let first: Vec<String> = body.iter().map(|row| node_name(row.cell(0))).collect();
        let names_all = matches!(nodes.find(&first, &|_| ()), Ok(Some(_)));
        if names_all && body.len() > 2 && sheet.width > 1 && file.request.header.is_none() {
            return Err(
                "column 1 could name the nodes; add `node_column: 1` if it does, and `header: false` if it is a tap"
                    .into(),
            );
        }
    }
    let numbers = |row: &Row| columns.iter().map(|&column| row.number(column)).collect::<Result<Vec<_>, _>>();
    let names = names.map(|column| body.iter().map(|row| node_name(row.cell(column))).collect());
    Ok((body.iter().map(numbers).collect::<Result<_, _>>()?, names))
}

/// The number in each column's heading, if they are one word with different numbers, as `w1` and `w2` are.
fn tap_numbers(headings: &[String], columns: &[usize]) -> Option<HashMap<usize, usize>> {
    let word = |column: usize| Some(headings.get(column)?.trim_end_matches(|c: char| c.is_ascii_digit()));
    let first = word(*columns.first()?)?;
    columns.iter().map(|&column| Some((column, headings.get(column)?.strip_prefix(first)?.parse().ok()?))).collect()
}
