//! The figure from top to bottom: the legend, then rows of panels whose frames line up.

use crate::axes::{Axes, centred};
use crate::canvas::Canvas;
use crate::figure::{Figure, Panel, Width};
use crate::geometry::Rect;
use crate::{chart, legend, network, stems};

/// What the drawing may take, leaving room under 1 MB for labels.
const BUDGET: usize = 900_000;
/// One for each letter.
const MAX_PANELS: usize = 26;
const EDGE: f64 = 1.5;
const GUTTER: f64 = 9.0;
/// Above a frame, for the upper half of a tick label.
const HEADROOM: f64 = 4.5;

impl Figure {
    /// The figure as an SVG document of its printed size: under 1 MB, and the same bytes on every machine.
    ///
    /// Any data will do. What is too dense to see is thinned, keeping its peaks. Where panels, series, links or
    /// legend entries have to be left out, the figure says so.
    pub fn svg(&self) -> String {
        let (panels, omitted) = self.panels.split_at(self.panels.len().min(MAX_PANELS));
        let (width, columns, frame_height) = match (self.width, panels.len()) {
            (Width::Column, ..=1) => (252.0, 1, 150.0),
            (Width::Column, _) => (252.0, 1, 118.0),
            (Width::Page, ..=1) => (515.52, 1, 190.0),
            (Width::Page, 2 | 4) => (515.52, 2, 145.0),
            (Width::Page, _) => (515.52, 3, 115.0),
        };
        let pitch = (width - 2.0 * EDGE + GUTTER) / columns as f64;
        let cell = |index: usize, top: f64| {
            let left = EDGE + (index % columns) as f64 * pitch;
            Rect { left, top, right: left + pitch - GUTTER, bottom: top + frame_height }
        };

        let axes: Vec<Option<Axes>> = panels.iter().map(axes).collect();
        let mut margins = vec![[0.0_f64; 2]; columns];
        for (index, axes) in axes.iter().enumerate() {
            let [left, right] = axes.as_ref().map_or([0.0; 2], |axes| axes.margins(&cell(index, 0.0)));
            let shared = &mut margins[index % columns];
            *shared = [shared[0].max(left), shared[1].max(right)];
        }

        let mut canvas = Canvas::default();
        let mut bottom = legend::draw(&mut canvas, panels, [EDGE, width - EDGE], EDGE);
        for first in (0..panels.len()).step_by(columns) {
            let top = bottom + HEADROOM;
            let mut tags = Vec::new();
            for index in first..panels.len().min(first + columns) {
                let (cell, [left, right]) = (cell(index, top), margins[index % columns]);
                let frame = Rect { left: cell.left + left, right: cell.right - right, ..cell };
                let budget = BUDGET.saturating_sub(canvas.bytes()) / (panels.len() - index);
                let end = canvas.bytes() + budget;
                if let Some(axes) = &axes[index] {
                    bottom = bottom.max(axes.draw(&mut canvas, &cell, &frame));
                }
                let budget = end.saturating_sub(canvas.bytes());
                match (&panels[index], &axes[index]) {
                    (Panel::Chart(chart), Some(axes)) => chart::draw(&mut canvas, chart, axes, &frame, budget),
                    (Panel::Stems(stems), Some(axes)) => stems::draw(&mut canvas, stems, axes, &frame, budget),
                    (Panel::Network(map), _) => {
                        // A map has no labels below, and with a row to itself need not match a frame.
                        let height = if columns == 1 { 0.78 * cell.width().min(400.0) } else { frame_height + 22.0 };
                        let area = Rect { bottom: top + height, ..cell };
                        bottom = bottom.max(network::draw(&mut canvas, map, &area, budget));
                    }
                    (_, None) => unreachable!("charts and stems have axes"),
                }
                let middle = if axes[index].is_some() { frame } else { cell }.centre()[0];
                tags.push((format!("({})", char::from(b'a' + index as u8)), middle, cell));
            }
            let top = bottom + 1.5;
            for (tag, middle, cell) in tags.into_iter().filter(|_| panels.len() > 1) {
                bottom = centred(&mut canvas, &[tag], [middle, top], &cell);
            }
        }
        if !omitted.is_empty() {
            let page = Rect { right: width - EDGE, ..cell(0, bottom) };
            let note = format!("{} panels not drawn", omitted.len());
            bottom = centred(&mut canvas, &[note], [width / 2.0, bottom], &page);
        }
        canvas.finish(&self.title, width, (bottom + EDGE).ceil())
    }
}

fn axes(panel: &Panel) -> Option<Axes<'_>> {
    match panel {
        Panel::Chart(chart) => Some(chart::axes(chart)),
        Panel::Stems(stems) => Some(stems::axes(stems)),
        Panel::Network(_) => None,
    }
}
