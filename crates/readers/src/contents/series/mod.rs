//! Recordings.

mod long;
mod sentinel;
mod wide;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use super::{count, is_a_graph};
use crate::array::{Array, check_finite};
use crate::formats::{Format, Holding};
use crate::names::{Nodes, counts_from, some_of};
use crate::table::header::Headed;
use crate::table::row::Row;
use crate::table::sheet::{Reach, Sheet};
use crate::{InputFile, limits};

/// A row for each instant, with a value for each node in node order.
#[derive(Clone, Default)]
pub struct Series {
    /// NaN where a value is missing.
    pub values: Arc<Vec<f64>>,
    /// The values in a row.
    pub nodes: usize,
    /// The rows of empty cells after the last value. They are instants only if something else needs them to be.
    pub empty_at_end: usize,
    /// The blank lines before the first value of a single column, which could be missing values.
    blank_at_start: usize,
    /// The samples in a second, if it is a sound.
    pub rate: Option<u32>,
    /// How many columns the file has, if their headings only count them.
    pub numbered_columns: Option<usize>,
    /// What the file calls the nodes, if they were taken in order because those are not their names.
    unmatched: Option<Vec<String>>,
    times: Times,
}

/// Enough of a recording's times to tell whether another has the same.
#[derive(Clone, Copy, Default)]
struct Times {
    /// 0 if it has none.
    digest: u64,
    /// Whether they, and not the rows, make its instants.
    is_long: bool,
}

impl Times {
    fn add(&mut self, instant: usize, time: &str) {
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one((instant, time));
        self.digest = self.digest.wrapping_add(hash);
    }
}

impl Series {
    /// The rows.
    pub fn instants(&self) -> usize {
        self.values.len() / self.nodes
    }

    /// Adds rows of missing values up to so many `instants`, as far as the file ends in empty ones.
    pub fn fill_to(&mut self, instants: usize) {
        let added = instants.saturating_sub(self.instants()).min(self.empty_at_end);
        if added > 0 {
            Arc::make_mut(&mut self.values).extend(std::iter::repeat_n(f64::NAN, added * self.nodes));
            self.empty_at_end -= added;
        }
    }

    /// With each value so many `times` in a row.
    pub fn repeated(self, times: usize) -> Result<Self, String> {
        check_size(self.instants(), self.nodes * times)?;
        let values = self.values.iter().flat_map(|&value| std::iter::repeat_n(value, times)).collect();
        Ok(Self { values: Arc::new(values), nodes: self.nodes * times, ..self })
    }

    /// Brings a recording of desired values in line with this one of the input.
    pub fn pair_with(&mut self, desired: &mut Self, note: &dyn Fn(String)) -> Result<(), String> {
        self.fill_to(desired.instants());
        desired.fill_to(self.instants());
        let (inputs, desireds) = (self.instants(), desired.instants());
        if let Some((own, other)) = self.rate.zip(desired.rate).filter(|(own, other)| own != other) {
            return Err(format!("`input` has {own} samples a second and `desired` has {other}; resample one"));
        } else if inputs != desireds {
            return Err(format!(
                "`input` has {inputs} rows of data and `desired` has {desireds}; they must have as many"
            ));
        } else if self.blank_at_start != desired.blank_at_start {
            return Err(
                "one file starts with more blank lines, which could be missing values; write NaN, or delete them"
                    .into(),
            );
        }
        let (own, other) = (self.times, desired.times);
        if own.digest != other.digest && own.digest != 0 && other.digest != 0 {
            if own.is_long || other.is_long {
                return Err("`input` and `desired` have different times; give both the same, with empty values".into());
            }
            note("`input` and `desired` have different times, and are paired row by row".into());
        }
        // Headings that name no node may still name the same things in two orders.
        if let (Some(first), Some(second)) = (&self.unmatched, &desired.unmatched)
            && first != second
            && let Ok(Some(places)) = Nodes::from(&first[..]).find(second, &|_| ())
        {
            let rows = desired.values.chunks(desired.nodes);
            desired.values = Arc::new(rows.flat_map(|row| places.iter().map(|&place| row[place])).collect());
        }
        Ok(())
    }
}

/// A series as a reader has made it, with the names that the file has for its columns.
struct Read {
    series: Series,
    names: Option<Vec<String>>,
    /// What else the user should know of its shape.
    layout: String,
}

fn check_size(instants: usize, nodes: usize) -> Result<(), String> {
    if instants.saturating_mul(nodes) > limits::RECORDED_VALUES {
        let limit = limits::RECORDED_VALUES;
        return Err(format!("found {instants} instants of {nodes} nodes, and the limit is {limit} values; use a part"));
    }
    Ok(())
}

fn wrong_width(rows: usize, columns: usize, nodes: usize, file: &InputFile) -> String {
    let advice = match () {
        _ if rows == nodes && file.request.transpose => "remove `transpose`",
        _ if rows == nodes => "add `transpose: true`",
        _ if nodes == 1 => "pick one with `variable`",
        _ => "keep one for each node, or head them with the nodes' names",
    };
    format!(
        "found {columns} columns of values for {}; each row is an instant and each column a node, so {advice}",
        count(nodes, "node")
    )
}

/// Nodes that are plainly numbered have no other order than the file's.
fn note_order(nodes: Nodes, has_names: bool, file: &InputFile) {
    let is_plain = counts_from(nodes.labels, 1) || counts_from(nodes.labels, 0);
    if nodes.count() > 1 && (has_names || !is_plain) {
        file.note(format!(
            "its columns are not named after the nodes, so they are taken in node order: {}",
            some_of(nodes.labels)
        ));
    }
}

pub(super) fn read(file: &InputFile, nodes: Nodes) -> Result<Series, String> {
    let reach = Reach { is_whole: false, may_be_one_column: nodes.count() <= 1, most_rows: None };
    let (format, holding) = file.holding(reach)?;
    let Read { series, names, layout } = match holding {
        Holding::Array(array) => from_matrix(array, nodes, file)?,
        Holding::Table(sheet) => from_table(*sheet, nodes, file)?,
        Holding::Graph(_) => return Err(is_a_graph(format)),
    };
    if series.values.is_empty() {
        return Err("the file holds no data".into());
    }
    if format != Format::Wav && file.request.missing.as_ref().is_none_or(|markers| !markers.is_empty()) {
        sentinel::check(&series, names.as_deref(), file)?;
    }
    let names = names.map_or("without names".into(), |names| format!("({})", some_of(&names)));
    let (instants, nodes) =
        (count(series.instants(), "instant"), count(series.nodes, if nodes.count() == 0 { "column" } else { "node" }));
    let missing = count(series.values.iter().filter(|value| value.is_nan()).count(), "missing value");
    let rate = series.rate.map(|rate| format!(", at {rate} Hz")).unwrap_or_default();
    let end = (series.empty_at_end > 0).then(|| format!(", and then {}", count(series.empty_at_end, "empty row")));
    file.report(format!("{instants} of {nodes} {names}{layout}{rate}, {missing}{}", end.unwrap_or_default()));
    Ok(series)
}

fn from_matrix(mut array: Array, nodes: Nodes, file: &InputFile) -> Result<Read, String> {
    if array.rows == 1 && nodes.count() <= 1 {
        array = array.transposed();
    }
    let (columns, rate) = (array.columns, array.rate);
    if nodes.count() > 0 && columns != nodes.count() {
        return Err(wrong_width(array.rows, columns, nodes.count(), file));
    }
    check_size(array.rows, columns)?;
    note_order(nodes, false, file);
    let values = array.into_values()?;
    if let Some(at) = values.iter().position(|value| value.is_infinite()) {
        let advice = format!("; if it marks a missing value, add `missing: \"{}\"`", values[at]);
        check_finite((at / columns, at % columns, values[at])).map_err(|cause| cause + &advice)?;
    }
    Ok(Read {
        series: Series { values: Arc::new(values), nodes: columns, rate, ..Series::default() },
        names: None,
        layout: String::new(),
    })
}

fn from_table(mut sheet: Sheet, nodes: Nodes, file: &InputFile) -> Result<Read, String> {
    // A node may have no value at all, or none in the rows that have been seen so far.
    if sheet.width < nodes.count() && sheet.full_width == nodes.count() && !sheet.rows()[0].has_text() {
        sheet.widen();
    }
    let Headed { headings, line, body } = sheet.headed(nodes, &|note| file.note(note))?;
    let start = sheet.rows().len() - body.len();
    let glance = long::Glance { headings: &headings, body, width: sheet.width, nodes };
    match glance.layout(&file.request)? {
        Some(mut layout) => {
            let described = layout.settle(&glance);
            long::read(sheet, start, (&layout, described), nodes, file)
        }
        None if file.request.time_column.is_some() => Err("`time_column` is for long format; add `node_column`".into()),
        None => wide::read(sheet, (headings, line, start), nodes, file),
    }
}

/// A cell of a recording, as NaN if it is missing.
#[inline]
fn value(row: &Row, column: usize) -> Result<f64, String> {
    match row.optional(column) {
        Ok(value) => Ok(value.unwrap_or(f64::NAN)),
        Err(cause) => Err(format!("{cause}; if it marks a missing value, add `missing: \"{}\"`", row.cell(column))),
    }
}
