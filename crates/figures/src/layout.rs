//! The figure from top to bottom: rows of panels whose frames line up, each legend by the charts that it explains.

use std::ops::Range;

use crate::axes::{Axes, centred};
use crate::canvas::Canvas;
use crate::figure::{Chart, Figure, Panel, Width};
use crate::geometry::Rect;
use crate::legend::{self, Legend};
use crate::look::LegendPlace;
use crate::{chart, clearing, heat, inset, network, stems};

/// What the drawing may take, leaving room under 1 MB for labels.
const BUDGET: usize = 900_000;
/// One for each letter.
const MAX_PANELS: usize = 26;
const EDGE: f64 = 1.5;
const GUTTER: f64 = 9.0;
/// Above a frame, for the upper half of a tick label.
const HEADROOM: f64 = 4.5;
/// The most that legends at the right take, of a column and of a page.
const LEGEND_MARGINS: [f64; 2] = [90.0, 110.0];

impl Figure {
    /// The figure as an SVG document of its printed size: under 1 MB, and the same bytes on every machine.
    ///
    /// Any data will do. What is too dense to see is thinned, keeping its peaks. Where panels, series, links or
    /// legend entries have to be left out, the figure says so.
    pub fn svg(&self) -> String {
        let page = Page::new(self);
        let mut canvas = Canvas::new(self.font);
        let mut bottom = EDGE;
        for first in (0..page.panels.len()).step_by(page.columns) {
            bottom = page.draw_row(&mut canvas, first..page.panels.len().min(first + page.columns), bottom);
        }
        if self.panels.len() > MAX_PANELS {
            let whole = Rect { right: page.width - EDGE, ..page.cell(0, bottom) };
            let note = format!("{} panels not drawn", self.panels.len() - MAX_PANELS);
            bottom = centred(&mut canvas, &[note], [page.width / 2.0, bottom], &whole);
        }
        canvas.finish(&self.title, page.width, (bottom + EDGE).ceil())
    }
}

/// All that is settled before anything is drawn.
struct Page<'a> {
    figure: &'a Figure,
    panels: &'a [Panel],
    width: f64,
    columns: usize,
    /// From one column to the next.
    pitch: f64,
    frame_height: f64,
    axes: Vec<Option<Axes<'a>>>,
    /// To the left and right of the frames of each column.
    margins: Vec<[f64; 2]>,
    legends: Vec<Legend<'a>>,
}

impl<'a> Page<'a> {
    fn new(figure: &'a Figure) -> Self {
        let (panels, font) = (&figure.panels[..figure.panels.len().min(MAX_PANELS)], figure.font);
        let (width, columns, frame_height) = match (figure.width, panels.len()) {
            (Width::Column, ..=1) => (252.0, 1, 150.0),
            (Width::Column, _) => (252.0, 1, 118.0),
            (Width::Page, ..=1) => (515.52, 1, 190.0),
            (Width::Page, 2 | 4) => (515.52, 2, 145.0),
            (Width::Page, _) => (515.52, 3, 115.0),
        };
        let legends = legend::all(panels, figure.legend, font);
        let at_right = legends.iter().filter(|legend| legend.place == LegendPlace::Right);
        let most = LEGEND_MARGINS[figure.width as usize];
        let reserved = at_right.map(|legend| legend.size(most)[0] + GUTTER / 2.0).fold(0.0, f64::max);
        let pitch = (width - reserved - 2.0 * EDGE + GUTTER) / columns as f64;
        let axes = panels.iter().map(|panel| match panel {
            Panel::Chart(chart) => Some(chart::axes([&chart.x, &chart.y], &chart.series, font)),
            Panel::Stems(stems) => Some(stems::axes(stems, font)),
            Panel::Heat(map) => Some(heat::axes(map, font)),
            Panel::Network(_) => None,
        });
        let (axes, margins) = (axes.collect(), vec![[0.0; 2]; columns]);
        let mut page = Self { figure, panels, width, columns, pitch, frame_height, axes, margins, legends };
        page.widen_margins();
        page.make_room_inside();
        // A raised range may have longer labels.
        page.widen_margins();
        page
    }

    fn widen_margins(&mut self) {
        for (index, axes) in self.axes.iter().enumerate() {
            let cell = self.cell(index, 0.0);
            let [left, right] = match (axes, &self.panels[index]) {
                (Some(axes), Panel::Heat(map)) => [axes.margins(&cell)[0], heat::margin(map, axes.font, &cell)],
                (Some(axes), _) => axes.margins(&cell),
                (None, _) => [0.0; 2],
            };
            let shared = &mut self.margins[index % self.columns];
            *shared = [shared[0].max(left), shared[1].max(right)];
        }
    }

    /// Clears a place in each chart for its inset and its legend. A legend for which there is none goes above.
    fn make_room_inside(&mut self) {
        for index in 0..self.panels.len() {
            let frame = self.frame(index, 0.0);
            let (Panel::Chart(chart), Some(axes)) = (&self.panels[index], &mut self.axes[index]) else { continue };
            if let Some(legend) = self.legends.iter_mut().find(|legend| legend.is_inside(index)) {
                let (wanted, mut raised) = (Some(legend.wanted(&frame)), axes.clone());
                if legend.fits(&frame) {
                    clearing::make_room(chart, &mut raised, &frame, wanted);
                    if !clearing::find(chart, &raised, &frame, wanted).is_crowded {
                        *axes = raised;
                        continue;
                    }
                }
                legend.place = LegendPlace::Above;
            }
            clearing::make_room(chart, axes, &frame, None);
        }
    }

    fn cell(&self, index: usize, top: f64) -> Rect {
        let left = EDGE + (index % self.columns) as f64 * self.pitch;
        Rect { left, top, right: left + self.pitch - GUTTER, bottom: top + self.frame_height }
    }

    fn frame(&self, index: usize, top: f64) -> Rect {
        let (cell, [left, right]) = (self.cell(index, top), self.margins[index % self.columns]);
        // However long the labels are, some frame is left.
        let left = left.min(cell.width() - right - 12.0);
        Rect { left: cell.left + left, right: cell.right - right, ..cell }
    }

    fn legend_inside(&self, index: usize) -> Option<&Legend<'a>> {
        self.legends.iter().find(|legend| legend.is_inside(index))
    }

    /// The legends of this place that a row carries, each with the left and right ends of its panels there.
    fn legends_of(&self, row: &Range<usize>, place: LegendPlace) -> Vec<(&Legend<'a>, [f64; 2])> {
        let carrier = |legend: &Legend| match place {
            LegendPlace::Below => legend.panels.end - 1,
            _ => legend.panels.start,
        };
        let ends = |legend: &Legend| match legend.panels.len() == self.panels.len() {
            true => [EDGE, self.width - EDGE],
            false => {
                let (first, last) = (legend.panels.start.max(row.start), legend.panels.end.min(row.end) - 1);
                [self.cell(first, 0.0).left, self.cell(last, 0.0).right]
            }
        };
        let carried = self.legends.iter().filter(|legend| legend.place == place && row.contains(&carrier(legend)));
        carried.map(|legend| (legend, ends(legend))).collect()
    }

    /// Draws a row of panels with their legends from `top` down, and returns where it ends.
    fn draw_row(&self, canvas: &mut Canvas, row: Range<usize>, mut top: f64) -> f64 {
        let above = self.legends_of(&row, LegendPlace::Above);
        if !above.is_empty() && row.start > 0 {
            top += HEADROOM;
        }
        // Legends of unequal height all end just over their frames.
        let tallest = above.iter().map(|(legend, ends)| legend.height(*ends)).fold(0.0, f64::max);
        for (legend, ends) in above {
            legend.draw_across(canvas, ends, top + (tallest - legend.height(ends)));
        }
        let top = top + tallest + HEADROOM;
        let mut bottom = row.clone().map(|index| self.draw_panel(canvas, index, top)).fold(top, f64::max);

        let under = bottom + 1.5;
        for index in row.clone() {
            let cell = self.cell(index, top);
            let tag = (self.panels.len() > 1).then(|| format!("({})", char::from(b'a' + index as u8)));
            let words: Vec<String> = tag.into_iter().chain(self.figure.captions.get(index).cloned()).collect();
            let lines = self.figure.font.wrap(&words.join(" "), cell.width(), 3);
            let middle = if self.axes[index].is_some() { self.frame(index, top) } else { cell }.centre()[0];
            if !lines.is_empty() {
                bottom = bottom.max(centred(canvas, &lines, [middle, under], &cell));
            }
        }

        let under = bottom + 3.0;
        for (legend, ends) in self.legends_of(&row, LegendPlace::Below) {
            legend.draw_across(canvas, ends, under);
            bottom = bottom.max(under + legend.height(ends));
        }
        let mut corner = [self.cell(self.columns - 1, top).right + GUTTER / 2.0, top];
        for (legend, _) in self.legends_of(&row, LegendPlace::Right) {
            let room = LEGEND_MARGINS[self.figure.width as usize];
            legend.draw_down(canvas, corner, room);
            corner[1] += legend.size(room)[1] + HEADROOM;
            bottom = bottom.max(corner[1]);
        }
        bottom
    }

    /// Returns how far down the page the panel reaches.
    fn draw_panel(&self, canvas: &mut Canvas, index: usize, top: f64) -> f64 {
        let (cell, frame) = (self.cell(index, top), self.frame(index, top));
        let budget = BUDGET.saturating_sub(canvas.bytes()) / (self.panels.len() - index);
        let end = canvas.bytes() + budget;
        match (&self.panels[index], &self.axes[index]) {
            (Panel::Chart(chart), Some(axes)) => {
                let bottom = axes.draw(canvas, &cell, &frame);
                let budget = end.saturating_sub(canvas.bytes());
                draw_chart(canvas, chart, axes, &frame, self.legend_inside(index), budget);
                bottom
            }
            (Panel::Stems(stems), Some(axes)) => {
                let bottom = axes.draw(canvas, &cell, &frame);
                stems::draw(canvas, stems, axes, &frame, end.saturating_sub(canvas.bytes()));
                bottom
            }
            (Panel::Heat(map), Some(axes)) => heat::draw(canvas, map, axes, &cell, &frame, budget),
            (Panel::Network(map), _) => {
                // A map has no labels below, and with a row to itself need not match a frame.
                let height = if self.columns == 1 { 0.78 * cell.width().min(400.0) } else { self.frame_height + 22.0 };
                network::draw(canvas, map, &Rect { bottom: top + height, ..cell }, budget)
            }
            (_, None) => unreachable!("only a network has no axes"),
        }
    }
}

/// All that is within a chart's frame.
fn draw_chart(canvas: &mut Canvas, chart: &Chart, axes: &Axes, frame: &Rect, legend: Option<&Legend>, budget: usize) {
    let wanted = legend.map(|legend| legend.wanted(frame));
    let places = clearing::find(chart, axes, frame, wanted);
    let for_inset = if places.inset.is_some() { budget / 2 } else { 0 };
    chart::draw(canvas, &chart.series, axes, frame, budget - for_inset);
    if let Some(place) = &places.inset {
        inset::draw(canvas, chart, axes, frame, place, for_inset);
    }
    if let Some((legend, place)) = legend.zip(places.legend) {
        legend.draw_boxed(canvas, &place, frame);
    }
}
