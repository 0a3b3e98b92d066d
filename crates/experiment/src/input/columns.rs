//! Values for each node, and series for each node, from tables.

use super::header::{Headed, all_differ, counts_from, is_index_heading, is_name_heading, match_names, node_name};
use super::sheet::is_text;
use super::{Note, Source};
use crate::limits;

fn by_order(what: &str, note: Note) {
    note(format!("its {what} are not named after the nodes, so they are taken in node order"));
}

/// A column or a row of numbers. With `labels` there is one for each node, matched by name where the file has names.
pub fn vector(source: &Source, labels: Option<&[String]>) -> Result<Vec<f64>, String> {
    let (values, names) = match source.array()? {
        Some(array) if array.rows == 1 || array.columns == 1 => (array.dense()?, None),
        Some(array) => return Err(format!("expected a vector, but found a {} × {} matrix", array.rows, array.columns)),
        None => named_values(source, labels.unwrap_or_default())?,
    };
    let Some(labels) = labels else {
        let numbers: Vec<_> = names.iter().flatten().filter(|name| !is_text(name)).collect();
        let in_order = counts_from(&numbers, 0) || counts_from(&numbers, 1);
        return if in_order { Ok(values) } else { Err("the numbers beside the taps must count them in order".into()) };
    };
    if let Some(names) = names {
        match match_names(&names, labels)? {
            Some(places) => return Ok(places.into_iter().map(|place| values[place]).collect()),
            None => by_order("values", source.note),
        }
    }
    if values.len() != labels.len() {
        return Err(format!("found {} values for {} nodes", values.len(), labels.len()));
    }
    Ok(values)
}

fn named_values(source: &Source, labels: &[String]) -> Result<(Vec<f64>, Option<Vec<String>>), String> {
    let sheet = source.sheet(true, None)?;
    let (width, wanted) = (sheet.width, source.spec.variable.as_deref());
    // Names can stand along the top only if the values are one row.
    let one_row = sheet.rows.iter().filter(|row| row.has_number()).count() <= 2
        && (width != 2 || sheet.rows.iter().filter(|row| row.has_number()).count() == 1);
    let Headed { mut headings, body, line } = sheet.headed(if one_row { labels } else { &[] }, source.note)?;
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
        (None, &[only]) => only,
        _ => return Err(format!("found {width} columns; keep one, or name one with `variable` under a header")),
    };
    if let (1, Some(line)) = (width, sheet.hollow.first()) {
        return Err(format!("line {line}: a number is missing"));
    } else if let (1, [first, rest @ ..], true) = (width, body, headings.is_empty())
        && first.cell(0) == "0"
        && rest.iter().all(|row| row.cell(0).contains(['.', ',']))
    {
        (source.note)(format!(
            "the 0 on line {line} is read as a value; delete it if it is a heading that pandas wrote"
        ));
    }
    let values = body.iter().map(|row| row.number(column)).collect::<Result<_, _>>()?;
    Ok((
        values,
        names.filter(|&names| names != column).map(|names| body.iter().map(|row| node_name(row.cell(names))).collect()),
    ))
}

/// A row for each instant, with a value for each node in node order.
pub struct Series {
    pub values: Vec<Option<f64>>,
    /// The headings of the columns, if they were taken in order because they do not name the nodes.
    pub unmatched: Option<Vec<String>>,
}

fn wrong_width(rows: usize, columns: usize, nodes: usize) -> String {
    let advice =
        if rows == nodes { "transpose it" } else { "keep one for each node, or head them with the nodes' names" };
    format!(
        "found {columns} columns of values for {nodes} nodes; each row is an instant and each column a node, so {advice}"
    )
}

pub fn series(source: &Source, labels: &[String]) -> Result<Series, String> {
    let nodes = labels.len();
    if let Some(array) = source.array()? {
        if array.columns != nodes {
            return Err(wrong_width(array.rows, array.columns, nodes));
        }
        return Ok(Series {
            values: array.dense()?.into_iter().map(|x| (!x.is_nan()).then_some(x)).collect(),
            unmatched: None,
        });
    }
    let sheet = source.sheet(nodes == 1, None)?;
    let Headed { headings, line, body } = sheet.headed(labels, source.note)?;
    let is_index = |heading: &String| is_index_heading(heading) && !labels.contains(heading);
    let indexed =
        sheet.width > 1 && (headings.first().is_some_and(is_index) || body.iter().all(|row| is_text(row.cell(0))));
    let (skip, on_header) = (usize::from(indexed), |cause: String| format!("line {line}: {cause}"));
    let names = headings.get(skip..).filter(|names| !names.is_empty());
    let places = match (&source.spec.variable, names) {
        (Some(name), Some(names)) if nodes == 1 => Some(vec![
            names
                .iter()
                .position(|known| known == name)
                .ok_or_else(|| on_header(format!("no column is named `{name}`")))?,
        ]),
        (Some(name), _) => return Err(format!("`variable: {name}` needs a MAT-file, or one node and a header")),
        (None, Some(names)) => match_names(names, labels).map_err(on_header)?,
        (None, None) => None,
    };
    if places.is_none() && sheet.width != nodes + skip {
        return Err(wrong_width(body.len(), sheet.width - skip, nodes));
    } else if places.is_none() && (names.is_some() || labels.iter().any(|label| is_text(label))) {
        by_order("columns", source.note);
    } else if sheet.width > nodes + skip {
        (source.note)(format!("{} columns that name no node were left out", sheet.width - nodes - skip));
    }
    if let Some(line) = sheet.blank.filter(|_| sheet.width == 1) {
        return Err(format!(
            "line {line} is blank, which in a single column could be a missing value; write NaN, or delete the line"
        ));
    }

    let instants = body.len() + sheet.hollow.len();
    if instants.saturating_mul(nodes) > limits::RECORDED_VALUES {
        let limit = limits::RECORDED_VALUES;
        return Err(format!("found {instants} instants of {nodes} nodes, and the limit is {limit} values; use a part"));
    }
    let mut hollow = sheet.hollow.iter().filter(|&&hollow| hollow > line).peekable();
    if let Some(line) = hollow.peek() {
        (source.note)(format!(
            "a row of empty cells, as on line {line}, counts as an instant at which no node has a sample"
        ));
    }
    let unmatched = names.filter(|_| places.is_none()).map(Vec::from);
    let (places, mut values) = (places.unwrap_or_else(|| (0..nodes).collect()), Vec::with_capacity(body.len() * nodes));
    for row in body {
        while hollow.next_if(|&&line| line < row.line).is_some() {
            values.resize(values.len() + nodes, None);
        }
        for &place in &places {
            values.push(row.optional(place + skip)?);
        }
    }
    Ok(Series { values, unmatched })
}
