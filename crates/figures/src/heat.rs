//! A grid of coloured cells, the bar that explains the colours, and the marks of cells without a value.

use std::collections::BTreeMap;

use plotters::style::text_anchor::HPos;
use plotters::style::{RGBColor, WHITE};

use crate::axes::Axes;
use crate::canvas::Canvas;
use crate::figure::{Cell, HeatMap};
use crate::font::Font;
use crate::geometry::Rect;
use crate::ruler::Ruler;
use crate::shading;
use crate::style::{INK, THIN};
use crate::text::{LEADING, SIZE, SMALL};
use crate::ticks::Tick;

/// More steps of colour than an eye tells apart.
const LEVELS: u8 = 128;
const BAR_GAP: f64 = 6.0;
const BAR_WIDTH: f64 = 7.0;
const SPACE: f64 = 3.0;
/// Between the labels of the bar's ticks and its title.
const TITLE_GAP: f64 = 2.5;
/// The length of the point on an end of the bar beyond which there are values.
const POINT: f64 = 5.0;
/// In a smaller cell a mark would be a blot, and the fill alone tells.
const LEAST_MARKED: f64 = 3.5;
/// What the bar and the key take at most.
const BYTES_OF_BAR: usize = 14_000;

/// How a cell looks. No colour of the scale is grey or red.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fill {
    Level(u8),
    Unsettled,
    Diverged,
    Undefined,
}

impl Fill {
    fn of(cell: Cell, scale: &Ruler) -> Self {
        match cell {
            Cell::Value(value) => match scale.fraction(value) {
                share if share.is_nan() => Self::Undefined,
                share => Self::Level(((share * f64::from(LEVELS)) as u8).min(LEVELS - 1)),
            },
            Cell::Unsettled => Self::Unsettled,
            Cell::Diverged => Self::Diverged,
        }
    }

    fn draw(self, canvas: &mut Canvas, cells: &[Rect]) {
        let colour = match self {
            Self::Level(level) => shading::colour((f64::from(level) + 0.5) / f64::from(LEVELS)),
            Self::Unsettled => RGBColor(0xDC, 0xDC, 0xDC),
            Self::Diverged => RGBColor(0xF4, 0xC4, 0xBC),
            Self::Undefined => WHITE,
        };
        canvas.tiles(cells, colour);
        for cell in cells.iter().filter(|cell| cell.width().min(cell.height()) >= LEAST_MARKED) {
            let reach = (0.27 * cell.width().min(cell.height())).min(2.6);
            let [a, b, c, d] = Rect::around(cell.centre(), reach, reach).corners();
            match self {
                Self::Unsettled => canvas.ring(cell.centre(), 0.85 * reach, RGBColor(0x50, 0x50, 0x50), THIN),
                Self::Diverged => canvas.line(&[a, c, cell.centre(), b, d], RGBColor(0xA0, 0x1C, 0x14), 0.7),
                Self::Level(_) | Self::Undefined => {}
            }
        }
    }
}

pub fn axes(map: &HeatMap, font: Font) -> Axes<'_> {
    Axes { x: Ruler::of_cells(&map.x, &map.columns), y: Ruler::of_cells(&map.y, &map.rows), font }
}

fn values(map: &HeatMap) -> impl Iterator<Item = f64> + Clone {
    map.cells.iter().filter_map(|cell| if let Cell::Value(value) = cell { Some(*value) } else { None })
}

/// The scale of colours, as it stands beside a panel.
struct Bar<'a> {
    scale: Ruler<'a>,
    ticks: Vec<Tick>,
    labels_width: f64,
    title: Vec<String>,
}

impl<'a> Bar<'a> {
    fn new(map: &'a HeatMap, font: Font, cell: &Rect) -> Self {
        let scale = Ruler::of_colours(&map.colour, values(map));
        // Without values, any ticks would be made up.
        let mut ticks = scale.ticks(cell.height(), |_| 15.0);
        ticks.retain(|_| values(map).any(f64::is_finite));
        for label in ticks.iter_mut().filter_map(|tick| tick.label.as_mut()) {
            *label = font.shorten(label, 0.3 * cell.width());
        }
        let labels_width = font.widest(ticks.iter().filter_map(|tick| tick.label.as_ref()));
        Self { scale, ticks, labels_width, title: font.wrap(&map.colour.label, cell.height() + SIZE, 2) }
    }

    fn width(&self) -> f64 {
        BAR_GAP + BAR_WIDTH + SPACE + self.labels_width + TITLE_GAP + self.title.len() as f64 * LEADING
    }

    fn draw(&self, canvas: &mut Canvas, map: &HeatMap, frame: &Rect) {
        let shares = values(map).map(|value| self.scale.fraction(value));
        let point = |is_passed: bool| if is_passed { POINT } else { 0.0 };
        let (below, above) =
            (shares.clone().any(|share| share < -1e-9), shares.clone().any(|share| share > 1.0 + 1e-9));
        let (left, right) = (frame.right + BAR_GAP, frame.right + BAR_GAP + BAR_WIDTH);
        let bar = Rect { left, right, top: frame.top + point(above), bottom: frame.bottom - point(below) };
        let up = |share: f64| bar.bottom - share * bar.height();
        for level in (0..LEVELS).step_by(2) {
            let [bottom, top] = [level, level + 2].map(|level| up(f64::from(level) / f64::from(LEVELS)));
            Fill::Level(level).draw(canvas, &[Rect { top, bottom, ..bar }]);
        }
        let [a, b, c, d] = bar.corners();
        let [peak, foot] = [frame.top, frame.bottom].map(|y| [bar.centre()[0], y]);
        canvas.polygon(&[a, peak, b], shading::colour(1.0));
        canvas.polygon(&[c, foot, d], shading::colour(0.0));
        canvas.outline(&[a, peak, b, c, foot, d], INK, THIN);
        for tick in &self.ticks {
            let y = up(self.scale.fraction(tick.value));
            canvas.line(&[[right, y], [right + if tick.label.is_some() { 2.0 } else { 1.0 }, y]], INK, THIN);
            tick.label.iter().for_each(|label| canvas.text(label, [right + SPACE, y], SIZE, HPos::Left));
        }
        for (row, line) in self.title.iter().enumerate() {
            let x = right + SPACE + self.labels_width + TITLE_GAP + (row as f64 + 0.5) * LEADING;
            canvas.upright_text(line, [x, frame.centre()[1]], SIZE, HPos::Center);
        }
    }
}

/// The room that the bar needs to the right of the frame.
pub fn margin(map: &HeatMap, font: Font, cell: &Rect) -> f64 {
    Bar::new(map, font, cell).width()
}

/// Draws the whole panel, and returns how far down the page it reaches.
pub fn draw(canvas: &mut Canvas, map: &HeatMap, axes: &Axes, cell: &Rect, frame: &Rect, budget: usize) -> f64 {
    let bar = Bar::new(map, axes.font, cell);
    let across: Vec<f64> = axes.x.edges(&map.columns).iter().map(|share| frame.left + share * frame.width()).collect();
    let up: Vec<f64> = axes.y.edges(&map.rows).iter().map(|share| frame.bottom - share * frame.height()).collect();
    let (columns, rows) = (map.columns.len(), map.rows.len());
    let (mut stride, mut fills) = (1, Vec::new());
    canvas.within(budget.saturating_sub(BYTES_OF_BAR), |canvas, coarseness| {
        stride = coarseness as usize;
        let mut tiles: BTreeMap<Fill, Vec<Rect>> = BTreeMap::new();
        for row in (0..rows).step_by(stride) {
            for column in (0..columns).step_by(stride) {
                let fill =
                    map.cells.get(row * columns + column).map_or(Fill::Undefined, |&cell| Fill::of(cell, &bar.scale));
                let (right, top) = (across[columns.min(column + stride)], up[rows.min(row + stride)]);
                if let Some(tile) = (Rect { left: across[column], top, right, bottom: up[row] }).within(frame) {
                    tiles.entry(fill).or_default().push(tile);
                }
            }
        }
        tiles.iter().for_each(|(fill, cells)| fill.draw(canvas, cells));
        fills = tiles.into_keys().collect();
    });
    bar.draw(canvas, map, frame);
    let bottom = axes.draw(canvas, cell, frame);
    let bottom = key(canvas, &fills, cell, frame, bottom);
    if stride == 1 {
        return bottom;
    }
    let note = format!("Showing 1 row and column in {stride}");
    canvas.text(&note, [cell.centre()[0], bottom + SMALL / 2.0], SMALL, HPos::Center);
    bottom + LEADING
}

/// Says from `top` down what the marks among `fills` mean, and returns where that ends.
fn key(canvas: &mut Canvas, fills: &[Fill], cell: &Rect, frame: &Rect, top: f64) -> f64 {
    const SAMPLE: f64 = 7.0;
    let meanings = [(Fill::Unsettled, "Not settled"), (Fill::Diverged, "Diverged"), (Fill::Undefined, "No value")];
    let font = canvas.font;
    let width = |meaning: &str| SAMPLE + SPACE + font.width(meaning) + SPACE;
    let shown: Vec<_> = meanings.into_iter().filter(|(fill, _)| fills.contains(fill)).collect();
    let all: f64 = shown.iter().map(|(_, meaning)| width(meaning)).sum();
    let mut bottom = top;
    for row in shown.chunks(if all <= cell.width() { 3 } else { 2 }) {
        let total: f64 = row.iter().map(|(_, meaning)| width(meaning)).sum();
        let (mut x, y) =
            ((frame.centre()[0] - total / 2.0).min(cell.right - total).max(cell.left), bottom + 1.5 + LEADING / 2.0);
        for &(fill, meaning) in row {
            let sample = Rect::around([x + SAMPLE / 2.0, y], SAMPLE / 2.0, SAMPLE / 2.0);
            fill.draw(canvas, &[sample]);
            canvas.outline(&sample.corners(), INK, 0.3);
            canvas.text(meaning, [x + SAMPLE + SPACE, y], SIZE, HPos::Left);
            x += width(meaning);
        }
        bottom += 1.5 + LEADING;
    }
    bottom
}
