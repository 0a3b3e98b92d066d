//! Node positions.

use super::{check_no_variable, count, is_a_graph};
use crate::InputFile;
use crate::array::{Array, node_of};
use crate::formats::Holding;
use crate::names::{Nodes, all_differ, node_name, some_of};
use crate::table::dialect;
use crate::table::header::{Headed, column_named, is_index_heading, name_column};
use crate::table::row::Row;
use crate::table::sheet::{Reach, Sheet};

const LONGITUDE: [&str; 4] = ["lon", "lng", "long", "longitude"];
const LATITUDE: [&str; 2] = ["lat", "latitude"];

/// The places of nodes, in the file's order.
#[derive(Clone)]
pub struct Positions {
    /// Their names, or else 1, 2, 3 and so on.
    pub labels: Vec<String>,
    /// Their x and y, or their longitude and latitude.
    pub points: Vec<[f64; 2]>,
    /// Whether the header says the latter.
    pub is_geographic: bool,
    /// Their longitude and latitude, if the file has those beside x and y.
    pub degrees: Option<Vec<[f64; 2]>>,
    /// A second name for each, if the file has one.
    pub aliases: Vec<String>,
}

impl Positions {
    /// How many they are, their names and their kind, in a few words.
    pub fn describe(&self) -> String {
        let kind = if self.is_geographic { "longitude and latitude" } else { "x and y" };
        format!("{} ({}) by {kind}", count(self.labels.len(), "node"), some_of(&self.labels))
    }
}

pub(super) fn read(file: &InputFile) -> Result<Positions, String> {
    match file.holding(Reach::NODES)? {
        (_, Holding::Array(matrix)) => from_matrix(matrix),
        (_, Holding::Table(sheet)) => from_table(&sheet, file),
        (format, Holding::Graph(_)) => Err(is_a_graph(format)),
    }
}

fn wrong_width(rows: usize, columns: usize) -> String {
    let advice = if (2..=3).contains(&rows) { "; each node is a row, so add `transpose: true`" } else { "" };
    format!(
        "found {columns} columns; expected x and y, perhaps after a name, or a header that says `x` and `y`{advice}"
    )
}

fn from_matrix(matrix: Array) -> Result<Positions, String> {
    let (rows, columns, values) = (matrix.rows, matrix.columns, matrix.into_finite_values()?);
    let node = |(index, row): (usize, &[f64])| match *row {
        [x, y] => Ok(((index + 1).to_string(), [x, y])),
        [name, x, y] if name.fract() == 0.0 => Ok((node_of(name), [x, y])),
        [name, _, _] => {
            let advice = "each node has a row with only x and y, so a 2 × 3 matrix may need `transpose: true`";
            Err(format!("row {}: found {name}, expected a node's name; {advice}", index + 1))
        }
        _ => Err(wrong_width(rows, columns)),
    };
    let (labels, points) = values.chunks(columns.max(1)).enumerate().map(node).collect::<Result<_, _>>()?;
    Ok(Positions { labels, points, is_geographic: false, degrees: None, aliases: Vec::new() })
}

fn from_table(sheet: &Sheet, file: &InputFile) -> Result<Positions, String> {
    check_no_variable(file)?;
    let (width, Headed { mut headings, body, .. }) =
        (sheet.width, sheet.headed(Nodes::default(), &|note| file.note(note))?);
    if let Some(comment) = sheet.comment().filter(|comment| headings.is_empty() && comment.filled() == width) {
        headings = comment.cells(width).map(String::from).collect();
    }
    if body.is_empty() {
        return Err(super::NO_NUMBERS.into());
    } else if headings.is_empty() {
        sheet.check_first_row(body, 0..width)?;
    }
    let named = |names: &[&str]| {
        let has_word = |heading: &String| {
            let is_name =
                |word: &str| names.iter().any(|name| word == *name || (name.len() > 7 && word.ends_with(name)));
            heading.to_lowercase().split(|c: char| !c.is_alphabetic()).any(is_name)
        };
        headings.iter().position(has_word)
    };
    let pair = |x: &[&str], y: &[&str]| named(x).zip(named(y)).filter(|(x, y)| x != y);
    let (planar, on_earth) =
        (pair(&["x", "east", "easting"], &["y", "north", "northing"]), pair(&LONGITUDE, &LATITUDE));
    let (x, y) = match planar.into_iter().chain(on_earth).min() {
        Some(first) => first,
        None if width == 2 || width == 3 => (width - 2, width - 1),
        None => return Err(wrong_width(body.len(), width)),
    };
    // A column that only counts the rows names the nodes if no other can.
    let could_name = |&column: &usize| {
        let is_name = |cell: &str| dialect::number(cell).is_none_or(|number| number.fract() == 0.0);
        let cells = || body.iter().map(|row| row.cell(column));
        headings.get(column).is_some_and(|heading| !is_index_heading(heading))
            && all_differ(cells())
            && cells().all(is_name)
    };
    let after_index =
        headings.first().filter(|first| is_index_heading(first)).and_then(|_| (1..x.min(y)).find(could_name));
    let headed = name_column(&headings).filter(could_name);
    let stated = file.request.node_column.as_ref().map(|name| column_named(&headings, width, "node_column", name));
    let first = Some(0).filter(|first| could_name(first) && ![x, y].contains(first));
    let names = stated.transpose()?.or(first).or(headed).or(after_index).or(Some(0));
    let names = names.filter(|column| ![x, y].contains(column));
    let aliases = headed.filter(|&column| Some(column) != names && ![x, y].contains(&column));
    if width > 2 + usize::from(names.is_some()) {
        let others = (0..width).filter(|&column| ![Some(x), Some(y), names, aliases].contains(&Some(column)));
        let others: Vec<_> = others
            .filter_map(|column| headings.get(column).cloned().filter(|heading| !is_index_heading(heading)))
            .collect();
        if !others.is_empty() {
            file.note(format!("only a name and two coordinates are read from each line, and not {}", some_of(&others)));
        }
    }
    let name = |(index, row): (usize, &Row)| match names.map(|column| (column, node_name(row.cell(column)))) {
        None => Ok((index + 1).to_string()),
        Some((column, name)) if name.is_empty() || dialect::number(&name).is_some_and(|x| x.fract() != 0.0) => {
            Err(row.fault(column, &format!("found `{name}`, expected a node's name; positions have only x and y")))
        }
        Some((_, name)) => Ok(name),
    };
    let points = |(x, y)| body.iter().map(|row| Ok([row.number(x)?, row.number(y)?])).collect::<Result<_, String>>();
    Ok(Positions {
        points: points((x, y))?,
        labels: body.iter().enumerate().map(name).collect::<Result<_, _>>()?,
        is_geographic: on_earth == Some((x, y)),
        degrees: on_earth.and_then(|columns| points(columns).ok()),
        aliases: aliases.iter().flat_map(|&column| body.iter().map(move |row| node_name(row.cell(column)))).collect(),
    })
}
