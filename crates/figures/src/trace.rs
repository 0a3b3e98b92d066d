//! One series on the page: its line and its markers.

use crate::axes::Axes;
use crate::canvas::Canvas;
use crate::decimate::{Keep, extremes, straighten};
use crate::figure::Series;
use crate::geometry::{Point, Rect, between, distance, is_gap, pieces};
use crate::look::ModelColour;
use crate::style::{Pen, SAMPLE, Stroke};

/// Well under a line's width, so that what decimation drops lies under what it keeps.
const COLUMN: f64 = 0.3;
/// Up to here, every point of a sweep is tried with a marker of its own.
const FEW_POINTS: usize = 2000;
/// The distance between a curve's markers.
const MARKER_SPACING: f64 = 52.0;
/// A model that is further than this from its measurement is seen as a curve of its own.
const NEAR: f64 = 2.5;

pub struct Trace<'a> {
    pub series: &'a Series,
    /// Carries its group's full colour and markers: a measurement, or the first model of a group that has none.
    pub leads: bool,
    /// A model that only its colour can tie to its group.
    pub strays: bool,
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
        Self { series, leads, strays: false, window, path, exit }
    }

    /// Whether nine tenths of what shows of this line lie on another.
    pub fn follows(&self, other: &Self) -> bool {
        let (own, other) = (self.visible(4.0), other.visible(4.0));
        let is_near = |point: Point| {
            let reach = Rect::around(point, NEAR, NEAR);
            let touches = |pair: &[Point]| {
                pair[0][0] <= reach.right
                    && reach.left <= pair[1][0]
                    && reach.clip_line(pair).iter().any(|point| !is_gap(point))
            };
            other.iter().any(|&spot| reach.contains(spot)) || other.windows(2).any(touches)
        };
        let spots: Vec<Point> = own.iter().copied().filter(|point| !is_gap(point)).collect();
        let tried = spots.iter().step_by(spots.len() / 50 + 1);
        10 * tried.clone().filter(|&&spot| !is_near(spot)).count() <= tried.count()
    }

    fn stroke(&self) -> Stroke {
        let pen = Pen::of(self.series);
        match &self.series.model {
            None => pen.stroke,
            Some(model) if self.leads => Stroke::of_model(model, pen.stroke.colour),
            Some(model) if self.strays || model.colour == ModelColour::Group => Stroke::of_model(model, pen.tone()),
            Some(model) => Stroke::of_model(model, pen.shade()),
        }
    }

    pub fn line(&self, canvas: &mut Canvas, coarseness: f64) {
        let (stroke, mut line) = (self.stroke(), self.visible(coarseness));
        // Dashes run along the path, so a dense zigzag would fill in. Its teeth are widened until they show.
        let length = |line: &[Point]| -> f64 {
            line.windows(2).map(|pair| distance(pair[0], pair[1])).filter(|step| !step.is_nan()).sum()
        };
        if stroke.is_broken() && length(&line) > 2.0 * (self.window.width() + self.window.height()) {
            line = self.visible(coarseness.max(16.0));
        }
        stroke.draw(canvas, pieces(&line).filter(|piece| piece.len() > 1).map(|piece| straighten(piece, 0.03)));
    }

    /// `stagger`, from 0 to 1, shifts a curve's markers clear of those of curves that coincide with it.
    pub fn markers(&self, canvas: &mut Canvas, stagger: f64, coarseness: f64) {
        let (pen, points) = (Pen::of(self.series), self.series.points);
        let path = self.thinned(coarseness);
        let above = path.iter().filter(|point| points && point[1] < self.window.top);
        for exit in above.map(|point| [point[0], self.window.top]).chain(self.exit) {
            if self.window.contains(exit) {
                pen.arrowhead(canvas, exit);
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
            if self.leads { pen.marker(canvas, spot) } else { self.sample(canvas, spot) }
        }
    }

    /// Where a model has a value but no line, a piece of line like the legend's tells which model it is.
    fn sample(&self, canvas: &mut Canvas, [x, y]: Point) {
        let line = self.window.clip_line(&[[x - SAMPLE / 2.0, y], [x + SAMPLE / 2.0, y]]);
        self.stroke().draw(canvas, pieces(&line).map(<[Point]>::to_vec));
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
