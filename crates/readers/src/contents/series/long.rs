//! A recording in long format: a row for each value, with its time and its node.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexSet;

use super::{Read, Series, check_size, note_order, value};
use crate::InputFile;
use crate::contents::count;
use crate::names::{Nodes, node_name, some_of};
use crate::table::dialect::{self, is_text};
use crate::table::header::{is_index_heading, name_column};
use crate::table::row::Row;
use crate::table::sheet::Sheet;

/// Which column holds what.
pub(super) struct Layout {
    /// Several if the date and the hour stand apart. Without any, each node's rows are its instants.
    times: Vec<usize>,
    node: usize,
    value: usize,
}

fn distinct<'a>(body: &'a [Row], columns: &[usize]) -> usize {
    let cells = |row: &'a Row| columns.iter().map(|&column| row.cell(column)).collect::<Vec<_>>();
    body.iter().map(cells).collect::<HashSet<_>>().len()
}

impl Layout {
    /// `None` if the table is not in long format.
    pub fn of(
        headings: &[String],
        body: &[Row],
        width: usize,
        nodes: Nodes,
        file: &InputFile,
    ) -> Result<Option<Self>, String> {
        let is_node = nodes.recogniser();
        let heads_nodes = nodes.count() > 0 && matches!(nodes.find(headings, &|_| ()), Ok(Some(_)));
        if heads_nodes || body.len() < 2 || width < 2 || (headings.is_empty() && width != 3) {
            return Ok(None);
        }
        let repeats = |column: usize| distinct(body, &[column]) < body.len();
        let is_words = |column: usize| {
            body.iter()
                .all(|row| is_text(row.cell(column)) && !row.cell(column).starts_with(|c: char| c.is_ascii_digit()))
        };
        let names_nodes = |column: usize| {
            let mut named = body.iter().map(|row| is_node(&node_name(row.cell(column))));
            if is_words(column) { nodes.count() == 0 || named.any(|is| is) } else { named.all(|is| is) }
        };
        let is_time = |column: &usize| {
            headings.get(*column).is_some_and(|heading| {
                is_index_heading(heading) && !["", "index", "unnamed: 0"].contains(&heading.to_lowercase().as_str())
            })
        };
        // The last column of three is the value. Where either of the others could name nodes, the one with fewer names does.
        let candidates = (0..if headings.is_empty() { 2 } else { width }).filter(|column| !is_time(column));
        let by_content = candidates
            .filter(|&column| repeats(column) && names_nodes(column))
            .min_by_key(|&column| (!is_words(column), distinct(body, &[column])));
        let Some(node) = name_column(headings)
            .filter(|&column| repeats(column) && (by_content.is_none() || names_nodes(column)))
            .or(by_content)
        else {
            return Ok(None);
        };

        let is_picked = |column: &usize| {
            headings.get(*column).is_some_and(|heading| Some(heading) == file.request.variable.as_ref())
        };
        let mut others: Vec<usize> = (0..width)
            .filter(|&column| column != node && headings.get(column).is_none_or(|h| !h.is_empty() || width == 3))
            .collect();
        let mut times: Vec<usize> =
            others.iter().copied().filter(|column| is_time(column) && !is_picked(column)).collect();
        if times.is_empty() && others.len() >= 2 {
            let is_dates = |column: &usize| body.iter().all(|row| is_text(row.cell(*column))) && !is_words(*column);
            times.extend(
                others
                    .iter()
                    .copied()
                    .find(is_dates)
                    .or((others.len() == 2).then(|| others[usize::from(is_picked(&others[0]))])),
            );
        }
        others.retain(|column| !times.contains(column) && body.iter().any(|row| !is_text(row.cell(*column))));

        // Whole numbers in a wide table can look like nodes, but then a time and a node would meet twice.
        let is_plain = names_nodes(node) && (is_words(node) || name_column(headings) == Some(node));
        let is_grid = !times.is_empty()
            && 2 * distinct(body, &times) <= body.len() + 1
            && distinct(body, &[&times[..], &[node]].concat()) == body.len();
        let has_shared_times =
            !times.is_empty() && distinct(body, &times) < body.len() && name_column(headings) == Some(node);
        let cannot_be_wide = width != nodes.count() || body.len() >= 3 * nodes.count();
        if !(is_plain || has_shared_times || (is_grid && cannot_be_wide)) {
            return Ok(None);
        }
        let listed =
            || others.iter().filter_map(|&column| headings.get(column).cloned()).collect::<Vec<_>>().join(", ");
        match (&file.request.variable, others.iter().copied().find(is_picked), &others[..]) {
            (_, Some(value), _) | (None, _, &[value]) => Ok(Some(Self { times, node, value })),
            _ => Err(format!(
                "it has a row for each node and instant; pick the column of values with `variable`: [{}]",
                listed()
            )),
        }
    }
}

/// What the rows so far have held.
#[derive(Default)]
struct Cells {
    times: IndexSet<Box<str>>,
    names: IndexSet<Box<str>>,
    /// The rows of each name so far, and the time of its last.
    progress: Vec<(usize, usize)>,
    /// A line on which a node goes back to a time that came up earlier.
    step_back: Option<usize>,
    /// For each name, its values by the places of their times. [`UNSET`] where it has no row.
    columns: Vec<Vec<f64>>,
    /// The places of the last row's name and time. Rows mostly repeat those, or take the next.
    last: [usize; 2],
    key: String,
}

/// A NaN other than that of a missing value.
const UNSET: u64 = f64::NAN.to_bits() + 1;

fn place_in(set: &mut IndexSet<Box<str>>, text: &str, last: usize) -> usize {
    let near = [last, last + 1].into_iter().find(|&place| set.get_index(place).is_some_and(|other| **other == *text));
    near.or_else(|| set.get_index_of(text)).unwrap_or_else(|| set.insert_full(text.into()).0)
}

impl Cells {
    fn add(&mut self, row: &Row, layout: &Layout) -> Result<(), String> {
        if let Some(&column) = layout.times.iter().chain([&layout.node]).find(|&&column| row.cell(column).is_empty()) {
            return Err(row.fault(column, "each row needs its time and its node"));
        }
        let name = place_in(&mut self.names, row.cell(layout.node), self.last[0]);
        self.columns.resize(self.names.len(), Vec::new());
        self.progress.resize(self.names.len(), (0, 0));
        let (rows, last) = self.progress[name];
        self.key.clear();
        layout.times.iter().for_each(|&column| self.key.extend([row.cell(column), "\0"]));
        let time = if layout.times.is_empty() { rows } else { place_in(&mut self.times, &self.key, self.last[1]) };
        self.step_back = self.step_back.or((time < last).then_some(row.line));
        self.progress[name] = (rows + 1, time);
        self.last = [name, time];
        check_size(self.times.len().max(time + 1), self.names.len())?;
        let column = &mut self.columns[name];
        column.resize(column.len().max(time + 1), f64::from_bits(UNSET));
        if std::mem::replace(&mut column[time], value(row, layout.value)?).to_bits() != UNSET {
            let (name, time) = (&self.names[name], self.key.replace('\0', " "));
            return Err(format!("line {}: node {name} has two rows for the time {}; keep one", row.line, time.trim()));
        }
        Ok(())
    }

    /// The instant of each time: by value if they are numbers or dates with the year first, and otherwise as they come.
    fn instants(&self) -> Result<Vec<usize>, String> {
        let parts = |time: &str| -> Option<Vec<f64>> {
            let mut numbers = Vec::new();
            for part in time.split_terminator('\0') {
                let is_clock = dialect::is_iso_date(part) || part.split(':').all(|piece| piece.parse::<f64>().is_ok());
                match dialect::number(part) {
                    Some(number) => numbers.push(number),
                    None if is_clock => numbers
                        .extend(part.split(|c: char| !c.is_ascii_digit() && c != '.').flat_map(str::parse::<f64>)),
                    None => return None,
                }
            }
            Some(numbers)
        };
        let count = self.times.len().max(self.progress.iter().map(|(_, last)| last + 1).max().unwrap_or(0));
        let mut order: Vec<usize> = (0..count).collect();
        match (self.step_back, self.times.iter().map(|time| parts(time)).collect::<Option<Vec<_>>>()) {
            (_, Some(keys)) if !keys.is_empty() => {
                order.sort_by(|&a, &b| keys[a].partial_cmp(&keys[b]).unwrap_or(std::cmp::Ordering::Equal))
            }
            (Some(line), _) => {
                return Err(format!(
                    "line {line}: its times are not in one order; write them as numbers, or as 2026-01-31 12:00"
                ));
            }
            _ => {}
        }
        let mut instants = vec![0; count];
        order.into_iter().enumerate().for_each(|(instant, time)| instants[time] = instant);
        Ok(instants)
    }
}

/// The data start at the sheet's row `start`.
pub(super) fn read(
    mut sheet: Sheet,
    start: usize,
    layout: &Layout,
    nodes: Nodes,
    file: &InputFile,
) -> Result<Read, String> {
    let mut cells = Cells::default();
    sheet.rows()[start..].iter().try_for_each(|row| cells.add(row, layout))?;
    while let Some(batch) = sheet.more()? {
        batch.rows.iter().try_for_each(|row| cells.add(row, layout))?;
    }
    let names: Vec<String> = cells.names.iter().map(|name| node_name(name)).collect();
    if layout.times.is_empty() && cells.progress.iter().any(|(rows, _)| *rows != cells.progress[0].0) {
        return Err("its nodes have different numbers of rows; add a column headed `time`".into());
    }
    let found = if nodes.count() == 0 { None } else { nodes.find(&names, &|note| file.note(note))? };
    let unmatched = found.is_none().then(|| names.clone());
    if found.is_none() && nodes.count() > 0 {
        if names.len() != nodes.count() {
            return Err(format!(
                "it names {} ({}), and the network has {} others",
                count(names.len(), "node"),
                some_of(&names),
                nodes.count()
            ));
        }
        note_order(nodes, true, file);
    }
    let places = found.unwrap_or_else(|| (0..names.len()).collect());
    let used: HashSet<&usize> = places.iter().collect();
    let others: Vec<String> =
        (0..names.len()).filter(|name| !used.contains(name)).map(|name| names[name].clone()).collect();
    if !others.is_empty() {
        file.note(format!("rows that name no node were left out: {}", some_of(&others)));
    }

    let (instants, width) = (cells.instants()?, places.len());
    drop(cells.times);
    let mut values = vec![f64::NAN; instants.len() * width];
    for (time, &instant) in instants.iter().enumerate() {
        for (value, &name) in values[instant * width..].iter_mut().zip(&places) {
            *value = cells.columns[name].get(time).copied().filter(|value| !value.is_nan()).unwrap_or(f64::NAN);
        }
    }
    let series = Series { values: Arc::new(values), nodes: width, unmatched, ..Series::default() };
    Ok(Read {
        series,
        names: Some(places.iter().map(|&name| names[name].clone()).collect()),
        layout: ", from long format",
    })
}
