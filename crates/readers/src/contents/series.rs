//! Recordings.

use crate::table::header::{Headed, is_index_heading, match_names};
use crate::table::sheet::is_text;
use crate::{InputFile, limits};

/// A row for each instant, with a value for each node in node order.
pub struct Series {
    /// `None` where a value is missing.
    pub values: Vec<Option<f64>>,
    /// The headings of the columns, if they were taken in order because they do not name the nodes.
    pub unmatched: Option<Vec<String>>,
}

fn check_size(instants: usize, nodes: usize) -> Result<(), String> {
    if instants.saturating_mul(nodes) > limits::RECORDED_VALUES {
        let limit = limits::RECORDED_VALUES;
        return Err(format!("found {instants} instants of {nodes} nodes, and the limit is {limit} values; use a part"));
    }
    Ok(())
}

fn wrong_width(rows: usize, columns: usize, nodes: usize) -> String {
    let advice =
        if rows == nodes { "transpose it" } else { "keep one for each node, or head them with the nodes' names" };
    format!(
        "found {columns} columns of values for {nodes} nodes; each row is an instant and each column a node, so {advice}"
    )
}

pub(super) fn read(file: &InputFile, labels: &[String]) -> Result<Series, String> {
    let nodes = labels.len();
    if let Some(array) = file.matrix()? {
        if array.columns != nodes {
            return Err(wrong_width(array.rows, array.columns, nodes));
        }
        check_size(array.rows, nodes)?;
        return Ok(Series {
            values: array.into_values()?.into_iter().map(|x| (!x.is_nan()).then_some(x)).collect(),
            unmatched: None,
        });
    }
    let sheet = file.sheet(nodes == 1, None)?;
    let Headed { headings, line, body } = sheet.headed(labels, &|note| file.note(note))?;
    let is_index = |heading: &String| is_index_heading(heading) && !labels.contains(heading);
    let indexed =
        sheet.width > 1 && (headings.first().is_some_and(is_index) || body.iter().all(|row| is_text(row.cell(0))));
    let (skip, on_header) = (usize::from(indexed), |cause: String| format!("line {line}: {cause}"));
    let names = headings.get(skip..).filter(|names| !names.is_empty());
    let places = match (file.variable, names) {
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
        file.note("its columns are not named after the nodes, so they are taken in node order".into());
    } else if sheet.width > nodes + skip {
        file.note(format!("{} columns that name no node were left out", sheet.width - nodes - skip));
    }
    if let Some(line) = sheet.blank.filter(|_| sheet.width == 1) {
        return Err(format!(
            "line {line} is blank, which in a single column could be a missing value; write NaN, or delete the line"
        ));
    }

    check_size(body.len() + sheet.hollow.len(), nodes)?;
    let mut hollow = sheet.hollow.iter().filter(|&&hollow| hollow > line).peekable();
    if let Some(line) = hollow.peek() {
        file.note(format!(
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
