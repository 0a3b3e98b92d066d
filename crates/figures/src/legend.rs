//! Legends: which charts share one, and how its entries are set. The groups come first, then the models.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use plotters::style::WHITE;
use plotters::style::text_anchor::HPos;

use crate::canvas::Canvas;
use crate::clearing::{MARGIN, Wanted};
use crate::figure::Panel;
use crate::font::Font;
use crate::geometry::{Point, Rect};
use crate::look::LegendPlace;
use crate::style::{GRID, INK, Pen, SAMPLE, Stroke, THIN};
use crate::text::{self, LEADING, SIZE};

/// From the start of a key to its text.
const INDENT: f64 = SAMPLE + 3.5;
const BETWEEN_COLUMNS: f64 = 5.0;
/// Beyond this, styles repeat.
const MAX_GROUPS: usize = 40;
const MAX_MODELS: usize = 8;
/// Between the entries and the box around them.
const PADDING: f64 = 2.5;

#[derive(Clone, Copy)]
enum Key {
    Group { pen: Pen, measured: bool },
    Model(Stroke),
    None,
}

#[derive(Clone)]
struct Entry {
    key: Key,
    lines: Vec<String>,
    width: f64,
}

/// The legend of some neighbouring charts.
pub struct Legend<'a> {
    /// Their places in the figure.
    pub panels: Range<usize>,
    pub place: LegendPlace,
    /// The first of them that shows all its groups.
    fullest: usize,
    charts: &'a [Panel],
    font: Font,
}

/// A chart joins those before it if it shows some of their groups and no others, or all of them and more.
pub fn all(panels: &[Panel], place: LegendPlace, font: Font) -> Vec<Legend<'_>> {
    let mut legends: Vec<Legend> = Vec::new();
    let mut explained = BTreeSet::new();
    for (index, panel) in panels.iter().enumerate() {
        let Panel::Chart(chart) = panel else { continue };
        let groups: BTreeSet<usize> = chart.series.iter().map(|series| series.group).collect();
        let is_nested = groups.is_subset(&explained) || groups.is_superset(&explained);
        match legends.last_mut().filter(|last| last.panels.end == index && is_nested) {
            Some(last) => {
                last.panels.end += 1;
                last.charts = &panels[last.panels.clone()];
                if groups.len() > explained.len() {
                    (last.fullest, explained) = (index, groups);
                }
            }
            None => {
                legends.push(Legend {
                    panels: index..index + 1,
                    place,
                    fullest: index,
                    charts: &panels[index..=index],
                    font,
                });
                explained = groups;
            }
        }
    }
    legends.retain(|legend| !legend.column(f64::MAX).is_empty());
    legends
}

impl Legend<'_> {
    /// Draws it as a table that is centred between two ends, from `top` down.
    pub fn draw_across(&self, canvas: &mut Canvas, [left, right]: [f64; 2], mut top: f64) {
        let room = right - left;
        for (block, widths) in arrange(self.entries(room), room) {
            for row in block.chunks(widths.len().max(1)) {
                let mut x = left + (room - total(&widths)) / 2.0;
                for (entry, width) in row.iter().zip(&widths) {
                    entry.draw(canvas, [x, top + LEADING / 2.0]);
                    x += width + BETWEEN_COLUMNS;
                }
                top += height(row);
            }
        }
    }

    /// Of that table.
    pub fn height(&self, [left, right]: [f64; 2]) -> f64 {
        let tables = arrange(self.entries(right - left), right - left);
        tables.iter().flat_map(|(block, widths)| block.chunks(widths.len().max(1))).map(height).sum()
    }

    /// Draws it as one column no wider than `room`, from its top left corner.
    pub fn draw_down(&self, canvas: &mut Canvas, [left, mut top]: Point, room: f64) {
        for entry in self.column(room) {
            entry.draw(canvas, [left, top + LEADING / 2.0]);
            top += height(&[entry]);
        }
    }

    /// The width and height of that column.
    pub fn size(&self, room: f64) -> [f64; 2] {
        let column = self.column(room);
        [column.iter().map(|entry| entry.width).fold(0.0, f64::max), column.chunks(1).map(height).sum()]
    }

    pub fn is_inside(&self, panel: usize) -> bool {
        matches!(self.place, LegendPlace::Inside(_)) && self.fullest == panel
    }

    /// Its box within a frame.
    pub fn wanted(&self, frame: &Rect) -> Wanted {
        let corner = if let LegendPlace::Inside(corner) = self.place { corner } else { None };
        Wanted { size: self.size(room_within(frame)).map(|side| side + 2.0 * PADDING), corner }
    }

    pub fn fits(&self, frame: &Rect) -> bool {
        room_within(frame) > 3.0 * INDENT && self.wanted(frame).size[1] <= frame.height() - 2.0 * MARGIN
    }

    /// Draws it in the box that it [wanted](Self::wanted).
    pub fn draw_boxed(&self, canvas: &mut Canvas, place: &Rect, frame: &Rect) {
        canvas.polygon(&place.corners(), WHITE);
        canvas.outline(&place.corners(), GRID, THIN);
        self.draw_down(canvas, [place.left + PADDING, place.top + PADDING + 0.5], room_within(frame));
    }

    fn column(&self, room: f64) -> Vec<Entry> {
        self.entries(room).concat()
    }

    fn entries(&self, room: f64) -> [Vec<Entry>; 2] {
        let mut groups: BTreeMap<usize, (Pen, &str, bool)> = BTreeMap::new();
        let mut models: BTreeMap<usize, (Key, &str)> = BTreeMap::new();
        for panel in self.charts {
            let Panel::Chart(chart) = panel else { continue };
            for series in &chart.series {
                let (_, label, measured) = groups.entry(series.group).or_insert((Pen::of(series), "", false));
                if label.is_empty() {
                    *label = &series.label;
                }
                match &series.model {
                    Some(model) => {
                        _ = models
                            .entry(model.style)
                            .or_insert((Key::Model(Stroke::of_model(model, INK)), &model.label))
                    }
                    None => *measured = true,
                }
            }
        }
        let groups = groups.into_values().map(|(pen, label, measured)| (Key::Group { pen, measured }, label));
        [block(groups, MAX_GROUPS, room, self.font), block(models.into_values(), MAX_MODELS, room, self.font)]
    }
}

fn room_within(frame: &Rect) -> f64 {
    frame.width() - 2.0 * (MARGIN + PADDING)
}

fn height(row: &[Entry]) -> f64 {
    row.iter().map(|entry| entry.lines.len()).max().unwrap_or(1) as f64 * LEADING + 1.0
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

fn block<'a>(items: impl Iterator<Item = (Key, &'a str)>, most: usize, room: f64, font: Font) -> Vec<Entry> {
    let entry = |(key, label): (Key, &str)| {
        let lines = font.wrap(label, room - INDENT, 4);
        Entry { key, width: INDENT + font.widest(&lines), lines }
    };
    let mut items = items.filter(|(_, label)| !text::clean(label).is_empty());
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
        let sample = std::iter::once(vec![[x, y], [x + SAMPLE, y]]);
        match self.key {
            Key::Group { pen, measured } => {
                if measured {
                    pen.stroke.draw(canvas, sample);
                }
                pen.marker(canvas, [x + SAMPLE / 2.0, y]);
            }
            Key::Model(stroke) => stroke.draw(canvas, sample),
            Key::None => {}
        }
        for (row, line) in self.lines.iter().enumerate() {
            canvas.text(line, [x + INDENT, y + row as f64 * LEADING], SIZE, HPos::Left);
        }
    }
}
