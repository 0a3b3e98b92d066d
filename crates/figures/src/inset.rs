//! A part of a chart, enlarged within its frame.

use plotters::style::text_anchor::HPos;
use plotters::style::{RGBColor, WHITE};

use crate::axes::Axes;
use crate::canvas::Canvas;
use crate::chart;
use crate::clearing::{MARGIN, Wanted};
use crate::figure::{Chart, Inset};
use crate::geometry::{Rect, distance, pieces};
use crate::style::{GRID, INK, THIN};
use crate::text::{SIZE, SMALL};

const POINTER: RGBColor = RGBColor(0x60, 0x60, 0x60);
/// Between the frame and tick labels.
const SPACE: f64 = 2.0;
/// Enough for the labels of the two axes to pass each other at the corner.
const SPACE_BELOW: f64 = 3.0;
const TICK: f64 = 2.0;

/// Its box, with the labels of its ticks.
pub fn wanted(inset: &Inset, frame: &Rect) -> Wanted {
    let side = |share: f64, whole: f64| (share.max(0.2) * whole).min(whole - 2.0 * MARGIN);
    Wanted { size: [side(inset.size[0], frame.width()), side(inset.size[1], frame.height())], corner: inset.corner }
}

/// The part of the chart's frame that its inset shows, if that is in sight.
pub fn source(chart: &Chart, axes: &Axes, frame: &Rect) -> Option<Rect> {
    let inset = chart.inset.as_ref()?;
    let zoomed = chart::axes([&inset.x, &inset.y], &chart.series, axes.font);
    let ([left, right], [low, high]) = (zoomed.x.ends(), zoomed.y.ends());
    let ([left, top], [right, bottom]) = (axes.project(frame, left, high), axes.project(frame, right, low));
    Rect { left, top, right, bottom }.within(frame)
}

/// Draws the chart's inset in `place`, and marks what it shows.
pub fn draw(canvas: &mut Canvas, chart: &Chart, axes: &Axes, outer: &Rect, place: &Rect, budget: usize) {
    let Some(inset) = &chart.inset else { return };
    let zoomed = chart::axes([&inset.x, &inset.y], &chart.series, axes.font);
    let width = |label: &str| axes.font.width(label) * SMALL / SIZE;
    let (top, bottom) = (place.top + SMALL / 2.0, place.bottom - SMALL - SPACE_BELOW);
    let y_ticks = zoomed.y.ticks(bottom - top, |_| 1.5 * SMALL);
    let labels = y_ticks.iter().filter_map(|tick| tick.label.as_deref()).map(width).fold(0.0, f64::max);
    let left = place.left + (labels + SPACE).min(place.width() / 2.0);
    let frame = Rect { left, top, right: place.right - SPACE, bottom };
    // The chart's own labels can leave it a mere sliver.
    if frame.width() < SMALL {
        return;
    }

    canvas.polygon(&place.corners(), WHITE);
    if let Some(source) = source(chart, axes, outer) {
        canvas.outline(&source.corners(), POINTER, THIN);
        point_to(canvas, &source, &frame, place);
    }
    for tick in &y_ticks {
        let y = zoomed.up(&frame, tick.value);
        if let Some(label) = tick.label.as_ref().filter(|label| frame.left - width(label) > place.left) {
            canvas.line(&[[frame.left, y], [frame.right, y]], GRID, 0.3);
            canvas.text(label, [frame.left - SPACE, y], SMALL, HPos::Right);
        }
        canvas.line(&[[frame.left, y], [frame.left + TICK, y]], INK, THIN);
    }
    for tick in zoomed.x.ticks(frame.width(), |label| width(label) + 5.0) {
        let x = zoomed.across(&frame, tick.value);
        if let Some(label) = tick.label.as_ref().filter(|label| width(label) < place.width()) {
            canvas.line(&[[x, frame.top], [x, frame.bottom]], GRID, 0.3);
            // The last label may use the margin, but must not reach the chart's own frame.
            if x + width(label) / 2.0 < outer.right && x - width(label) / 2.0 > outer.left {
                canvas.text(label, [x, frame.bottom + SPACE_BELOW + SMALL / 2.0], SMALL, HPos::Center);
            }
        }
        canvas.line(&[[x, frame.bottom], [x, frame.bottom - TICK]], INK, THIN);
    }
    canvas.outline(&frame.corners(), INK, THIN);
    chart::draw(canvas, &chart.series, &zoomed, &frame, budget);
    let places = || chart.series.iter().flat_map(|series| &series.x).map(|&x| zoomed.x.fraction(x));
    if places().all(|place| place < 0.0) || places().all(|place| place > 1.0) {
        canvas.text("No data here", frame.centre(), SMALL, HPos::Center);
    }
}

/// An arrow from what is enlarged towards the inset's frame, which stops short of its labels.
fn point_to(canvas: &mut Canvas, source: &Rect, frame: &Rect, place: &Rect) {
    let from = source.nearest(frame.centre());
    let covered = place.clip_line(&[from, frame.centre()]);
    let Some(&[tip, ..]) = pieces(&covered).next() else { return };
    let length = distance(from, tip);
    if length > 5.0 {
        let [across, down] = [0, 1].map(|axis| (tip[axis] - from[axis]) / length);
        let [x, y] = [tip[0] - 3.5 * across, tip[1] - 3.5 * down];
        canvas.line(&[from, [x, y]], POINTER, THIN);
        canvas.polygon(&[tip, [x + 1.3 * down, y - 1.3 * across], [x - 1.3 * down, y + 1.3 * across]], POINTER);
    }
}
