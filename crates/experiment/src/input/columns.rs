//! Values for each node, and series for each node, from tables.

use std::collections::HashMap;

use super::sheet::{Row, is_text};
use super::{Note, Source, node_name};

/// Headings of a column that counts the rows or says when they were taken.
const INDEX_HEADINGS: [&str; 9] = ["", "n", "t", "time", "date", "datetime", "timestamp", "index", "hour"];

/// For each node, where its name stands among `names`. `None` means that the names say nothing about these nodes,
/// which have only numbers of their own, so order must decide.
pub(crate) fn match_names(names: &[String], labels: &[String]) -> Result<Option<Vec<usize>>, String> {
    let mut places = HashMap::new();
    for (place, name) in names.iter().enumerate() {
        if places.insert(name, place).is_some() && labels.contains(name) {
            return Err(format!("node {name} appears twice"));
        }
    }
    let Some(missing) = labels.iter().find(|label| !places.contains_key(label)) else {
        return Ok(Some(labels.iter().map(|label| places[label]).collect()));
    };
    let counts_from =
        |names: &[String], first: usize| names.iter().zip(first..).all(|(name, n)| *name == n.to_string());
    let numbered = labels.iter().all(|label| label.parse::<i64>().is_ok());
    let other_base = [(0, 1), (1, 0)].iter().any(|&(a, b)| counts_from(labels, a) && counts_from(names, b));
    if (other_base && names.len() == labels.len())
        || (numbered && !labels.iter().any(|label| places.contains_key(label)))
    {
        return Ok(None);
    }
    let stranger =
        names.iter().find(|name| !labels.contains(name) && !INDEX_HEADINGS.contains(&name.to_lowercase().as_str()));
    let hint = stranger.map_or(String::new(), |name| format!(", and `{name}` is not a node"));
    Err(format!("nothing is named after node `{missing}`{hint}; names must match the network's exactly"))
}

fn by_order(what: &str, note: Note) {
    note(format!("its {what} are not named after the nodes, so they are taken in node order"));
}

/// Whether a row of whole numbers is a header of node names, and not the first row of data.
fn is_numeric_header(row: &Row, below: &[Row], width: usize, labels: &[String]) -> Result<bool, String> {
    let names: Vec<String> = row.cells(width).map(String::from).collect();
    let whole = |cell: &str| cell.parse::<i64>().is_ok();
    let numbers: Vec<String> = names.iter().filter(|name| whole(name)).cloned().collect();
    let fits =
        numbers.len() == labels.len() && names.iter().all(|name| whole(name) || name.is_empty() || is_text(name));
    let counts = (0..2).any(|first| numbers.iter().zip(first..).all(|(name, n): (_, usize)| *name == n.to_string()));
    let named = labels.iter().all(|label| names.contains(label));
    if below.is_empty() || !(named || (fits && counts)) {
        return Ok(false);
    }
    let differs = |column: usize| {
        names[column].parse::<f64>().is_err() || below.iter().any(|row| row.cell(column).contains(['.', ',']))
    };
    if (0..width).any(differs) && (width > 1 || is_text(&names[0])) {
        return Ok(true);
    }
    let advice = "write the values with a decimal point, or put a title such as `node` in a first column of the header";
    if width == 1 {
        Ok(false)
    } else {
        Err(format!("line {} could be the nodes' names or the first values; {advice}", row.line))
    }
}

/// A column or a row of numbers. With `labels` there is one for each node, matched by name where the file has names.
pub fn vector(source: &Source, labels: Option<&[String]>) -> Result<Vec<f64>, String> {
    let sheet = source.sheet(true)?;
    let (mut header, mut body) = sheet.header(source.note);
    let (width, wanted) = (sheet.width, source.column_name()?);
    if let (None, [first, _], Some(labels)) = (header, body, labels)
        && width == labels.len()
        && width != 2
        && is_numeric_header(first, &body[1..], width, labels)?
    {
        (header, body) = (Some(first), &body[1..]);
    }
    let header = header.or(sheet.comment.as_ref().filter(|comment| wanted.is_some() && comment.filled() == width));
    let headings: Vec<String> = header.iter().flat_map(|row| row.cells(width)).map(node_name).collect();

    let (values, names): (Vec<f64>, Option<Vec<String>>) = match (body, wanted) {
        ([row], None) if width > 1 && labels.is_none_or(|labels| labels.len() > 1) => {
            ((0..width).map(|column| row.number(column)).collect::<Result<_, _>>()?, header.map(|_| headings))
        }
        _ => {
            let column = match wanted {
                Some(name) => headings
                    .iter()
                    .position(|heading| heading == name)
                    .ok_or_else(|| format!("there is no column `{name}`; the header is [{}]", headings.join(", ")))?,
                None if width == 1 || (width == 2 && body.iter().all(|row| is_name(row.cell(0)))) => width - 1,
                None => {
                    return Err(format!("found {width} columns; keep one, or name one with `variable` under a header"));
                }
            };
            let has_names = column > 0 && body.iter().all(|row| is_name(row.cell(0)));
            let is_data = headings.first().is_some_and(|heading| {
                let repeats = body.iter().any(|row| row.cell(0) == body[0].cell(0) && row.line != body[0].line);
                repeats && !["node", "id", "name", "label", "station"].contains(&heading.to_lowercase().as_str())
            });
            let names = (has_names && !is_data).then(|| body.iter().map(|row| node_name(row.cell(0))).collect());
            (body.iter().map(|row| row.number(column)).collect::<Result<_, _>>()?, names)
        }
    };
    let Some(labels) = labels else { return Ok(values) };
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

fn is_name(cell: &str) -> bool {
    is_text(cell) || node_name(cell).parse::<i64>().is_ok()
}

/// A row for each instant, with a value for each node in node order.
pub struct Series {
    pub values: Vec<Option<f64>>,
    /// The headings of the columns, if they were taken in order because they do not name the nodes.
    pub unmatched: Option<Vec<String>>,
}

pub fn series(source: &Source, labels: &[String]) -> Result<Series, String> {
    let (nodes, sheet) = (labels.len(), source.sheet(labels.len() == 1)?);
    let (mut header, mut body) = sheet.header(source.note);
    let names_of = |row: &Row| row.cells(sheet.width.max(row.filled())).map(node_name).collect::<Vec<_>>();
    if let [first, rest @ ..] = body
        && header.is_none_or(|header| !labels.iter().any(|label| names_of(header).contains(label)))
        && is_numeric_header(first, rest, sheet.width, labels)?
    {
        (header, body) = (Some(first), rest);
    }
    let names_nodes = |row: &&Row| 2 * names_of(row).iter().filter(|name| labels.contains(name)).count() > nodes;
    let header = header.or(sheet.comment.iter().chain(&sheet.titles).find(names_nodes));
    if let Some(header) =
        header.filter(|header| header.filled() != sheet.width && !sheet.rows.iter().any(|row| row.line == header.line))
    {
        return Err(format!(
            "line {} names {} columns, but the rows have {}",
            header.line,
            header.filled(),
            sheet.width
        ));
    }

    let names = header.map(names_of);
    let on_header = |cause: String| format!("line {}: {cause}", header.map_or(1, |header| header.line));
    let indexed = sheet.width == nodes + 1
        && (names.as_ref().is_some_and(|names| INDEX_HEADINGS.contains(&names[0].to_lowercase().as_str()))
            || body.iter().all(|row| is_text(row.cell(0))));
    let skip = usize::from(indexed);
    let (columns, unmatched) = match (source.column_name()?, &names) {
        (Some(name), Some(names)) if nodes == 1 => (
            vec![
                names
                    .iter()
                    .position(|known| known == name)
                    .ok_or_else(|| on_header(format!("no column is named `{name}`")))?,
            ],
            None,
        ),
        (Some(name), _) => return Err(format!("`variable: {name}` needs a MAT-file, or one node and a header")),
        _ => match names
            .as_ref()
            .map(|names| match_names(&names[skip..], labels))
            .transpose()
            .map_err(on_header)?
            .flatten()
        {
            Some(places) => (places.into_iter().map(|place| place + skip).collect(), None),
            None if sheet.width == nodes + skip => {
                ((skip..sheet.width).collect(), names.map(|names| names[skip..].to_vec()))
            }
            None => {
                let advice =
                    if body.len() == nodes { "transpose it" } else { "head the columns with the nodes' names" };
                return Err(format!(
                    "found {} columns for {nodes} nodes; each row is an instant and each column a node, so {advice}",
                    sheet.width
                ));
            }
        },
    };
    if unmatched.is_some() || (header.is_none() && labels.iter().any(|label| is_text(label))) {
        by_order("columns", source.note);
    }
    if sheet.width > nodes + skip {
        (source.note)(format!("{} columns that name no node were left out", sheet.width - nodes - skip));
    }
    if let Some(line) = sheet.blank.filter(|_| sheet.width == 1) {
        return Err(format!(
            "line {line} is blank, which in a single column could be a missing value; write NaN, or delete the line"
        ));
    }

    let mut hollow = sheet.hollow.iter().filter(|&&line| header.is_none_or(|header| line > header.line)).peekable();
    if let Some(line) = hollow.peek() {
        (source.note)(format!(
            "a row of empty cells, as on line {line}, counts as an instant at which no node has a sample"
        ));
    }
    let mut values = Vec::with_capacity(body.len() * nodes);
    for row in body {
        while hollow.next_if(|&&line| line < row.line).is_some() {
            values.resize(values.len() + nodes, None);
        }
        for &column in &columns {
            values.push(row.optional(column)?);
        }
    }
    if values.iter().all(Option::is_none) {
        return Err("the file holds no values".into());
    }
    Ok(Series { values, unmatched })
}
