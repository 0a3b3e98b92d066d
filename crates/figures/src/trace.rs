//! One series on the page: its line and its markers.

use crate::axes::Axes;
use crate::canvas::Canvas;
use crate::decimate::{Keep, extremes, straighten};
use crate::figure::Series;
use crate::geometry::{Point, Rect, between, distance, is_gap, pieces};
use crate::style::{self, MEASURED_WIDTH, MODEL_WIDTH};

/// Well under a line's width, so that what decimation drops lies under what it keeps.
const COLUMN: f64 = 0.3;
/// Up to here, every point of a sweep is tried with a marker of its own.
const FEW_POINTS: usize = 2000;
/// The distance between a curve's markers.
const MARKER_SPACING: f64 = 52.0;

pub struct Trace<'a> {
    pub series: &'a Series,
    /// Carries its group's full colour and markers: a measurement, or the first model of a group that has none.
    pub leads: bool,
    window: Rect,
    /// Not yet clipped.
    path: Vec<Point>,
    /// Where a diverging curve last crosses the top of the frame.
    exit: Option<Point>,
}

impl<'a> Trace<'a> {
    pub fn new(series: &'a Series, axes: &Axes, frame: &Rect, window: Rect, leads: bool) -> Self {
        let points = series.x.iter().zip(&series.y).map(|(&x, &y)| axes.project(frame, x, y));
        let few = series.points && series.x.len() <= FEW_POINTS;
        let mut path: Vec<Point> = if few { points.collect() } else { extremes(points, COLUMN, Keep::Both) };
        let mut exit = None;
        if series.diverges && !series.points {
            while path.pop_if(|point| is_gap(point)).is_some() {}
            if let Some(&[x, y]) = path.last() {
                path.push([x, y.min(window.top - 1.0)]);
            }
            let crossing = window.clip_line(&path).into_iter().rfind(|point| point[1] == window.top);
            let above = path.iter().find(|point| point[1] < window.top).map(|point| [point[0], window.top]);
            exit = crossing.or(above);
        }
        Self { series, leads, window, path, exit }
    }

    pub fn line(&self, canvas: &mut Canvas, coarseness: f64) {
        let group = self.series.group;
        let stroke = |canvas: &mut Canvas, line: &[Point], colour, width| {
            for piece in pieces(line).filter(|piece| piece.len() > 1) {
                canvas.line(&straighten(piece, 0.03), colour, width);
            }
        };
        let mut line = self.visible(coarseness);
        let Some(model) = &self.series.model else {
            return stroke(canvas, &line, style::colour(group), MEASURED_WIDTH);
        };
        // Dashes run along the path, so a dense zigzag would fill in. Its teeth are widened until they show.
        let length = |line: &[Point]| -> f64 {
            line.windows(2).map(|pair| distance(pair[0], pair[1])).filter(|step| !step.is_nan()).sum()
        };
        if length(&line) > 2.0 * (self.window.width() + self.window.height()) {
            line = self.visible(coarseness.max(16.0));
        }
        let colour = if self.leads { style::colour(group) } else { style::shade(group) };
        canvas.dashed(style::dashes(model.style), |canvas| stroke(canvas, &line, colour, MODEL_WIDTH));
    }

    /// `stagger`, from 0 to 1, shifts a curve's markers clear of those of curves that coincide with it.
    pub fn markers(&self, canvas: &mut Canvas, stagger: f64, coarseness: f64) {
        let Series { group, points, .. } = *self.series;
        let path = self.thinned(coarseness);
        let above = path.iter().filter(|point| points && point[1] < self.window.top);
        for exit in above.map(|point| [point[0], self.window.top]).chain(self.exit) {
            if self.window.contains(exit) {
                style::arrowhead(canvas, group, exit);
            }
        }
        let mut spots: Vec<Point> = if points && self.leads {
            path
        } else {
            pieces(&path).filter(|piece| piece.len() == 1).map(|piece| piece[0]).collect()
        };
        spots.retain(|&spot| self.window.contains(spot));
        if self.leads && !points {
            spots.extend(self.spaced(stagger, coarseness));
        }
        for spot in spots {
            (if self.leads { style::marker } else { style::model_marker })(canvas, group, spot);
        }
    }

    /// Points of the curve at even steps across the frame, or one in its middle if it is too short to meet any.
    fn spaced(&self, stagger: f64, coarseness: f64) -> Vec<Point> {
        let line = self.visible(1.0);
        let count = (self.window.width() / MARKER_SPACING).max(3.0).round() / coarseness;
        let at = |x: f64| {
            let pair = line.windows(2).find(|pair| pair[0][0] <= x && x < pair[1][0])?;
            let run = pair[1][0] - pair[0][0];
            // A noisy curve zigzags between its extremes, and its marker belongs half way.
            Some(between(pair[0], pair[1], if run < 2.0 * COLUMN { 0.5 } else { (x - pair[0][0]) / run }))
        };
        let place = |step: u32| self.window.left + (f64::from(step) + stagger) / count * self.window.width();
        let mut spots: Vec<Point> = (0..count as u32).map(place).filter_map(at).collect();
        if spots.is_empty() {
            spots.extend(pieces(&line).find(|piece| piece.len() > 1).map(|piece| piece[(piece.len() - 1) / 2]));
        }
        spots
    }

    fn thinned(&self, coarseness: f64) -> Vec<Point> {
        match coarseness {
            1.0 => self.path.clone(),
            _ => extremes(self.path.iter().copied(), COLUMN * coarseness, Keep::Both),
        }
    }

    fn visible(&self, coarseness: f64) -> Vec<Point> {
        self.window.clip_line(&self.thinned(coarseness))
    }
}
