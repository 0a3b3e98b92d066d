//! The frame, grid, ticks and labels around a chart, stems or a heat map, and the margins that they need.

use plotters::style::text_anchor::HPos;

use crate::canvas::Canvas;
use crate::font::Font;
use crate::geometry::{GAP, Point, Rect, is_gap};
use crate::ruler::Ruler;
use crate::style::{GRID, INK, THIN};
use crate::text::{self, LEADING, SIZE, SMALL};
use crate::ticks::Tick;

/// Between the frame and tick labels, and between those and the axis label.
const SPACE: f64 = 3.0;
const MAX_LINES: usize = 4;

#[derive(Clone)]
pub struct Axes<'a> {
    pub x: Ruler<'a>,
    pub y: Ruler<'a>,
    pub font: Font,
}

impl Axes<'_> {
    pub fn project(&self, frame: &Rect, x: f64, y: f64) -> Point {
        let point = [self.across(frame, x), self.up(frame, y)];
        if is_gap(&point) { GAP } else { point }
    }

    pub fn across(&self, frame: &Rect, x: f64) -> f64 {
        frame.left + self.x.fraction(x) * frame.width()
    }

    pub fn up(&self, frame: &Rect, y: f64) -> f64 {
        frame.bottom - self.y.fraction(y) * frame.height()
    }

    /// The room needed to the left and right of a frame that is as high as `cell`.
    pub fn margins(&self, cell: &Rect) -> [f64; 2] {
        let ticks = self.y_ticks(cell);
        let labels = self.font.widest(ticks.iter().filter_map(|tick| tick.label.as_ref()));
        let left = (self.y_label(cell).len() as f64 * LEADING + labels + 2.0 * SPACE).min(0.7 * cell.width());
        let length = cell.width() - left;
        let overhang = |tick: &Tick| {
            let label = tick.label.as_ref().filter(|_| self.x.categories.is_empty())?;
            Some(self.font.width(label) / 2.0 - (1.0 - self.x.fraction(tick.value)) * length)
        };
        [left, self.x_ticks(length).0.iter().filter_map(overhang).fold(SPACE, f64::max).min(0.1 * cell.width())]
    }

    /// Draws everything but the data, and returns how far down the page that reaches.
    pub fn draw(&self, canvas: &mut Canvas, cell: &Rect, frame: &Rect) -> f64 {
        let ((x_ticks, upright), y_ticks) = (self.x_ticks(frame.width()), self.y_ticks(cell));
        // Ticks point away from cells, on which they would not show.
        let inwards = if self.x.has_cells() { -0.7 } else { 1.0 };
        let length = |tick: &Tick| inwards * if tick.label.is_some() { 2.8 } else { 1.5 };
        for tick in
            x_ticks.iter().filter(|tick| tick.label.is_some() && self.x.categories.is_empty() && !self.x.has_cells())
        {
            let x = self.across(frame, tick.value);
            canvas.line(&[[x, frame.top], [x, frame.bottom]], GRID, 0.4);
        }
        for tick in &y_ticks {
            let y = self.up(frame, tick.value);
            if let Some(label) = &tick.label {
                if !self.y.has_cells() {
                    canvas.line(&[[frame.left, y], [frame.right, y]], GRID, 0.4);
                }
                canvas.text(label, [frame.left - SPACE, y], SIZE, HPos::Right);
            }
            canvas.line(&[[frame.left, y], [frame.left + length(tick), y]], INK, THIN);
        }
        for (row, line) in self.y_label(cell).iter().enumerate() {
            canvas.upright_text(
                line,
                [cell.left + (row as f64 + 0.5) * LEADING, frame.centre()[1]],
                SIZE,
                HPos::Center,
            );
        }

        let top = frame.bottom + SPACE;
        let mut bottom = top;
        let pitch = x_ticks
            .get(1)
            .map_or(frame.width(), |next| self.across(frame, next.value - x_ticks[0].value) - self.across(frame, 0.0));
        for tick in &x_ticks {
            let x = self.across(frame, tick.value);
            canvas.line(&[[x, frame.bottom], [x, frame.bottom - length(tick)]], INK, THIN);
            let Some(label) = &tick.label else { continue };
            let end = if upright {
                upright_name(canvas, label, [x, top], pitch)
            } else {
                let lines = self.font.wrap(label, self.slot(frame.width()).unwrap_or(cell.width()), MAX_LINES);
                centred(canvas, &lines, [x, top], cell)
            };
            bottom = bottom.max(end);
        }
        canvas.outline(&frame.corners(), INK, THIN);
        centred(canvas, &self.font.wrap(self.x.label, cell.width(), MAX_LINES), [frame.centre()[0], bottom + 1.0], cell)
    }

    /// The ticks, and whether their labels must be turned upright.
    fn x_ticks(&self, length: f64) -> (Vec<Tick>, bool) {
        let names = &self.x.categories;
        let wraps = |slot: f64, name: &String| self.font.wrap(name, slot, MAX_LINES).join(" ") == text::clean(name);
        if names.is_empty() {
            (self.x.ticks(length, |label| (self.font.width(label) + 8.0).max(26.0)), false)
        } else if names.iter().all(|name| name.len() <= 7 && name.parse::<u32>().is_ok()) {
            (self.x.ticks(length, |label| self.font.width(label) + 4.0), false)
        } else {
            let level = self.slot(length).is_some_and(|slot| slot > SIZE && names.iter().all(|name| wraps(slot, name)));
            (self.x.ticks(length, |_| 0.9 * SMALL), !level)
        }
    }

    /// The width that each category has to itself, unless they are numbers, which are thinned out instead.
    fn slot(&self, length: f64) -> Option<f64> {
        let named = self.x.categories.iter().any(|name| name.len() > 7 || name.parse::<u32>().is_err());
        named.then(|| (self.x.fraction(1.0) - self.x.fraction(0.0)) * length - SPACE)
    }

    fn y_ticks(&self, cell: &Rect) -> Vec<Tick> {
        let room = if self.y.categories.is_empty() { 15.0 } else { SIZE };
        let mut ticks = self.y.ticks(cell.height(), |_| room);
        for label in ticks.iter_mut().filter_map(|tick| tick.label.as_mut()) {
            *label = self.font.shorten(label, 0.38 * cell.width());
        }
        ticks
    }

    fn y_label(&self, cell: &Rect) -> Vec<String> {
        self.font.wrap(self.y.label, cell.height() + SIZE, MAX_LINES)
    }
}

/// Writes a name upright from `top` down, in as many lines as `pitch` has room for, and returns where it ends.
fn upright_name(canvas: &mut Canvas, name: &str, [x, top]: Point, pitch: f64) -> f64 {
    let size = if pitch < SIZE { SMALL } else { SIZE };
    let lines = canvas.font.wrap(name, 85.0 * SIZE / size, ((pitch / LEADING) as usize).clamp(1, MAX_LINES));
    for (row, line) in lines.iter().enumerate() {
        let offset = row as f64 - (lines.len() - 1) as f64 / 2.0;
        canvas.upright_text(line, [x + offset * LEADING, top], size, HPos::Right);
    }
    top + canvas.font.widest(&lines) * size / SIZE
}

/// Writes lines from `top` down, as near to centred on `x` as the cell allows, and returns where they end.
pub fn centred(canvas: &mut Canvas, lines: &[String], [x, top]: Point, cell: &Rect) -> f64 {
    let half = canvas.font.widest(lines) / 2.0;
    let x = x.max(cell.left + half).min(cell.right - half);
    for (row, line) in lines.iter().enumerate() {
        canvas.text(line, [x, top + (row as f64 + 0.5) * LEADING], SIZE, HPos::Center);
    }
    top + lines.len() as f64 * LEADING
}
