//! A recording in long format: a row for each value, with its time and its node.

mod layout;
mod times;

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexSet;

use super::{Read, Series, Times, check_size, note_order, value};
use crate::InputFile;
use crate::contents::count;
use crate::names::{Nodes, node_name, some_of};
use crate::table::Note;
use crate::table::row::Row;
use crate::table::sheet::Sheet;
pub(super) use layout::{Glance, Layout};

impl Layout {
    /// Puts its columns of time in order, and says in a few words which column is which.
    pub(super) fn settle(&mut self, table: &Glance) -> String {
        self.times.sort_by_key(|&column| times::rank(table.heading(column).unwrap_or_default()));
        let times: Vec<_> = self.times.iter().map(|&column| table.name(column)).collect();
        let times = if times.is_empty() { "none".into() } else { times.join(" + ") };
        format!(", in long format (time: {times}; node: {}; value: {})", table.name(self.node), table.name(self.value))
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
    /// Whether some time came up again after another had.
    is_scattered: bool,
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
        self.is_scattered |= time < self.last[1];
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

    /// The instant of each time: by its value if that is certain, and otherwise as they come, if that is one order.
    fn instants(&self, note: Note) -> Result<Vec<usize>, String> {
        let count = self.columns.iter().map(Vec::len).max().unwrap_or(0);
        let keys: Option<Vec<_>> = self.times.iter().map(|time| times::sort_key(time.split_terminator('\0'))).collect();
        let Some(keys) = keys.filter(|keys| !keys.is_empty()) else {
            let is_one_order = !self.is_scattered || self.progress.iter().any(|&(rows, _)| rows == count);
            let advice = "write them as numbers, or as 2026-01-31 12:00";
            return match self.step_back {
                Some(line) => Err(format!("line {line}: its times are not in one order; {advice}")),
                None if !is_one_order => Err(format!("no node has all its times, so their order is open; {advice}")),
                None => Ok((0..count).collect()),
            };
        };
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by(|&a, &b| keys[a].partial_cmp(&keys[b]).expect("no key is NaN"));
        if let Some(pair) = order.windows(2).find(|pair| keys[pair[0]] == keys[pair[1]]) {
            let [first, second] = [0, 1].map(|side| self.times[pair[side]].replace('\0', " "));
            return Err(format!("`{}` and `{}` are one time; spell them alike", first.trim(), second.trim()));
        } else if !order.is_sorted() {
            note("its rows were sorted by their times".into());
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
    (layout, described): (&Layout, String),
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

    let (instants, width) = (cells.instants(&|note| file.note(note))?, places.len());
    let mut times = Times { is_long: true, ..Times::default() };
    cells.times.into_iter().zip(&instants).for_each(|(time, &instant)| times.add(instant, time.trim_end_matches('\0')));
    let mut values = vec![f64::NAN; instants.len() * width];
    for (time, &instant) in instants.iter().enumerate() {
        for (value, &name) in values[instant * width..].iter_mut().zip(&places) {
            *value = cells.columns[name].get(time).copied().filter(|value| !value.is_nan()).unwrap_or(f64::NAN);
        }
    }
    let series = Series { values: Arc::new(values), nodes: width, unmatched, times, ..Series::default() };
    Ok(Read { series, names: Some(places.iter().map(|&name| names[name].clone()).collect()), layout: described })
}
