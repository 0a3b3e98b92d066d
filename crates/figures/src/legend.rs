//! One legend for the whole figure, above the panels: the groups, then the models.

use std::collections::BTreeMap;

use plotters::style::text_anchor::HPos;

use crate::canvas::Canvas;
use crate::figure::Panel;
use crate::geometry::Point;
use crate::style::{self, INK, MEASURED_WIDTH, MODEL_WIDTH};
use crate::text::{self, LEADING, SIZE};

const KEY: f64 = 15.6;
/// From the start of a key to its text.
const INDENT: f64 = KEY + 3.5;
const BETWEEN_COLUMNS: f64 = 5.0;
/// Beyond this, styles repeat.
const MAX_GROUPS: usize = 40;
const MAX_MODELS: usize = 8;

#[derive(Clone, Copy)]
enum Key {
    Group { group: usize, measured: bool },
    Model { style: usize },
    None,
}

#[derive(Clone)]
struct Entry {
    key: Key,
    lines: Vec<String>,
    width: f64,
}

/// Draws the legend between `left` and `right` from `top` down, and returns where it ends.
pub fn draw(canvas: &mut Canvas, panels: &[Panel], [left, right]: [f64; 2], mut top: f64) -> f64 {
    let room = right - left;
    for (block, widths) in arrange(entries(panels, room), room) {
        for row in block.chunks(widths.len().max(1)) {
            let mut x = left + (room - total(&widths)) / 2.0;
            for (entry, width) in row.iter().zip(&widths) {
                entry.draw(canvas, [x, top + LEADING / 2.0]);
                x += width + BETWEEN_COLUMNS;
            }
            top += row.iter().map(|entry| entry.lines.len()).max().unwrap_or(1) as f64 * LEADING + 1.0;
        }
    }
    top
}

/// Tables of entries, each with its column widths: one row, the groups beside the models, or the groups above them.
fn arrange([groups, models]: [Vec<Entry>; 2], room: f64) -> Vec<(Vec<Entry>, Vec<f64>)> {
    let table = |entries: Vec<Entry>| {
        let widths = columns(&entries, room);
        (entries, widths)
    };
    let rows = |(entries, widths): &(Vec<Entry>, Vec<f64>)| entries.len().div_ceil(widths.len().max(1));
    let single = table([groups.clone(), models.clone()].concat());
    if rows(&single) <= 1 {
        return vec![single];
    }
    let blank = Entry { key: Key::None, lines: Vec::new(), width: 0.0 };
    let pair = |row| [&groups, &models].map(|block| block.get(row).unwrap_or(&blank).clone());
    let widths = [&groups, &models].map(|block| block.iter().map(|entry| entry.width).fold(0.0, f64::max));
    let beside = ((0..groups.len().max(models.len())).flat_map(pair).collect(), widths.to_vec());
    let above = vec![table(groups), table(models)];
    if total(&widths) <= room && rows(&beside) <= above.iter().map(rows).sum() { vec![beside] } else { above }
}

fn entries(panels: &[Panel], room: f64) -> [Vec<Entry>; 2] {
    let mut groups: BTreeMap<usize, (&str, bool)> = BTreeMap::new();
    let mut models: BTreeMap<usize, &str> = BTreeMap::new();
    for panel in panels {
        let Panel::Chart(chart) = panel else { continue };
        for series in &chart.series {
            let (label, measured) = groups.entry(series.group).or_default();
            if label.is_empty() {
                *label = &series.label;
            }
            match &series.model {
                Some(model) => _ = models.entry(model.style).or_insert(&model.label),
                None => *measured = true,
            }
        }
    }
    let groups = groups.into_iter().map(|(group, (label, measured))| (Key::Group { group, measured }, label));
    let models = models.into_iter().map(|(style, label)| (Key::Model { style }, label));
    [block(groups, MAX_GROUPS, room), block(models, MAX_MODELS, room)]
}

fn block<'a>(items: impl Iterator<Item = (Key, &'a str)>, most: usize, room: f64) -> Vec<Entry> {
    let entry = |(key, label): (Key, &str)| {
        let lines = text::wrap(label, room - INDENT, 4);
        Entry { key, width: INDENT + text::widest(&lines), lines }
    };
    let mut items = items.filter(|(_, label)| !label.trim().is_empty());
    let mut entries: Vec<Entry> = items.by_ref().take(most).map(entry).collect();
    match items.count() {
        0 => {}
        more => entries.push(entry((Key::None, &format!("and {more} more")))),
    }
    entries
}

/// The column widths of the table that has the fewest rows and fits.
fn columns(entries: &[Entry], room: f64) -> Vec<f64> {
    let widths = |rows: usize| -> Vec<f64> {
        let count = entries.len().div_ceil(rows);
        let widest = |column| entries.iter().skip(column).step_by(count).map(|entry| entry.width).fold(0.0, f64::max);
        (0..count).map(widest).collect()
    };
    (1..=entries.len()).map(widths).find(|widths| widths.len() == 1 || total(widths) <= room).unwrap_or_default()
}

fn total(widths: &[f64]) -> f64 {
    widths.iter().map(|width| width + BETWEEN_COLUMNS).sum::<f64>() - BETWEEN_COLUMNS
}

impl Entry {
    fn draw(&self, canvas: &mut Canvas, [x, y]: Point) {
        let sample = [[x, y], [x + KEY, y]];
        match self.key {
            Key::Group { group, measured } => {
                if measured {
                    canvas.line(&sample, style::colour(group), MEASURED_WIDTH);
                }
                style::marker(canvas, group, [x + KEY / 2.0, y]);
            }
            Key::Model { style } => {
                canvas.dashed(style::dashes(style), |canvas| canvas.line(&sample, INK, MODEL_WIDTH))
            }
            Key::None => {}
        }
        for (row, line) in self.lines.iter().enumerate() {
            canvas.text(line, [x + INDENT, y + row as f64 * LEADING], SIZE, HPos::Left);
        }
    }
}
