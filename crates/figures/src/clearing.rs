//! Room within a chart's frame for its legend and its inset, clear of the curves.

use std::collections::BTreeSet;

use crate::axes::Axes;
use crate::decimate::{Keep, extremes};
use crate::figure::Chart;
use crate::geometry::{Point, Rect, between, distance, pieces};
use crate::inset;
use crate::look::Corner;

/// Between a box and the frame, whose ticks point inwards.
pub const MARGIN: f64 = 4.0;
/// Between a box and a curve, for its markers.
const CLEARANCE: f64 = 3.5;
/// Curves are followed to within this.
const GRAIN: f64 = 2.0;
/// So many steps are tried across the frame, and as many down it.
const STEPS: u32 = 16;

/// A box that needs a place.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub size: [f64; 2],
    pub corner: Option<Corner>,
}

#[derive(Default)]
pub struct Places {
    pub legend: Option<Rect>,
    pub inset: Option<Rect>,
    /// How much of the curves those hide.
    hidden: usize,
    /// Whether the legend covers the inset, or found no place clear of the curves though it was free to choose.
    pub is_crowded: bool,
}

pub fn find(chart: &Chart, axes: &Axes, frame: &Rect, legend: Option<Wanted>) -> Places {
    if legend.is_none() && chart.inset.is_none() {
        return Places::default();
    }
    let inked = inked(chart, axes, frame);
    let mut taken: Vec<Rect> = inset::source(chart, axes, frame).into_iter().collect();
    let mut place = |wanted: Option<Wanted>| {
        let found = wanted.map(|wanted| best(wanted, frame, &inked, &taken));
        taken.extend(found.map(|(_, place)| place));
        found.map_or((0, None), |(hidden, place)| (hidden, Some(place)))
    };
    let inset = chart.inset.as_ref().map(|inset| inset::wanted(inset, frame));
    // One that may go anywhere makes way for one that may not.
    let is_legend_free = legend.is_some_and(|wanted| wanted.corner.is_none());
    let ((under_legend, legend), (under_inset, inset)) = if is_legend_free {
        let inset = place(inset);
        (place(legend), inset)
    } else {
        (place(legend), place(inset))
    };
    let collide = legend.zip(inset).is_some_and(|(legend, inset)| legend.overlaps(&inset));
    let is_crowded = collide || (is_legend_free && under_legend > 0);
    Places { legend, inset, hidden: under_legend + under_inset, is_crowded }
}

/// Raises the top of an automatic range, if that gets the boxes off the curves.
pub fn make_room(chart: &Chart, axes: &mut Axes, frame: &Rect, legend: Option<Wanted>) {
    if chart.y.range.is_some() {
        return;
    }
    let mut raised = axes.clone();
    for _ in 0..8 {
        if find(chart, &raised, frame, legend).hidden == 0 {
            return *axes = raised;
        }
        raised.y.add_headroom(0.13);
    }
}

/// The place that hides least, and how much that is. Of equal ones it is the furthest from the curves.
fn best(
    Wanted { size: [width, height], corner }: Wanted,
    frame: &Rect,
    inked: &[Point],
    taken: &[Rect],
) -> (usize, Rect) {
    let at = |[across, down]: [u32; 2]| {
        let share = |step| f64::from(step) / f64::from(STEPS);
        let left = frame.left + MARGIN + share(across) * (frame.width() - 2.0 * MARGIN - width);
        let top = frame.top + MARGIN + share(down) * (frame.height() - 2.0 * MARGIN - height);
        Rect { left, top, right: left + width, bottom: top + height }
    };
    let steps: Vec<[u32; 2]> = match corner {
        Some(Corner::TopLeft) => vec![[0, 0]],
        Some(Corner::TopRight) => vec![[STEPS, 0]],
        Some(Corner::BottomLeft) => vec![[0, STEPS]],
        Some(Corner::BottomRight) => vec![[STEPS, STEPS]],
        None => (0..=STEPS).flat_map(|down| (0..=STEPS).rev().map(move |across| [across, down])).collect(),
    };
    let judge = |place: Rect| {
        let gaps = inked.iter().map(|&point| distance(point, place.nearest(point)));
        // To cover another box is worse than to cover all the curves.
        let collisions = taken.iter().filter(|other| other.overlaps(&place.grown(1.0))).count() * (inked.len() + 1);
        (gaps.clone().filter(|&gap| gap < CLEARANCE).count() + collisions, gaps.fold(f64::MAX, f64::min), place)
    };
    let best = steps.into_iter().map(at).map(judge).min_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    best.map(|(hidden, _, place)| (hidden, place)).expect("some place was tried")
}

/// Points along all that the chart draws, with the ends of its error bars.
fn inked(chart: &Chart, axes: &Axes, frame: &Rect) -> Vec<Point> {
    let mut grains = BTreeSet::new();
    for series in &chart.series {
        let bars = series.band.iter().flatten().filter(|_| series.points);
        for values in std::iter::once(&series.y).chain(bars) {
            let points = series.x.iter().zip(values).map(|(&x, &y)| axes.project(frame, x, y));
            let line = frame.grown(0.01).clip_line(&extremes(points, GRAIN, Keep::Both));
            for piece in pieces(&line) {
                for (&from, &to) in piece.iter().zip(piece[1..].iter().chain(piece.last())) {
                    let steps = (distance(from, to) / GRAIN) as u32 + 1;
                    let along = (0..steps).map(|step| between(from, to, f64::from(step) / f64::from(steps)));
                    grains.extend(along.map(|point| point.map(|part| (part / GRAIN).round() as i32)));
                }
            }
        }
    }
    grains.into_iter().map(|grain| grain.map(|part| f64::from(part) * GRAIN)).collect()
}
