//! The ranges of a chart, and the order in which its series are drawn.

use plotters::style::text_anchor::HPos;

use crate::axes::Axes;
use crate::canvas::Canvas;
use crate::figure::{Axis, Series};
use crate::font::Font;
use crate::geometry::Rect;
use crate::ruler::{Ends, Ruler};
use crate::trace::Trace;
use crate::{interval, text};

/// The fewest bytes in which a series can be drawn at all.
const LEAST_BUDGET: usize = 1600;

pub fn axes<'a>([x_axis, y_axis]: [&'a Axis; 2], series: &[Series], font: Font) -> Axes<'a> {
    let all = series.iter();
    let ends = if all.clone().any(|series| series.points) { Ends::Padded } else { Ends::Tight };
    let x = Ruler::new(x_axis, all.clone().flat_map(|series| series.x.iter().copied()), ends);

    // A range given for x is a close-up, and y follows what is in it.
    let [left, right] = x_axis.range.map_or([f64::NEG_INFINITY, f64::INFINITY], |[a, b]| [a.min(b), a.max(b)]);
    let shown = move |series, values| between(series, values, left, right);
    let stable = all.clone().filter(|series| !series.diverges).flat_map(|series| {
        // The band of a curve can plunge where runs are few, so only error bars count.
        let bars = series.band.iter().flatten().filter(|_| series.points);
        std::iter::once(&series.y).chain(bars).flat_map(move |values| shown(series, values))
    });
    let mut y = if stable.clone().any(f64::is_finite) {
        Ruler::new(y_axis, stable, Ends::Round)
    } else {
        Ruler::new(y_axis, all.clone().flat_map(before_blowing_up), Ends::Round)
    };
    if y_axis.range.is_none() && all.clone().any(|series| series.diverges) {
        y.add_headroom(0.15);
    }
    Axes { x, y, font }
}

fn between<'a>(series: &'a Series, values: &'a [f64], left: f64, right: f64) -> impl Iterator<Item = f64> + Clone {
    series.x.iter().zip(values).filter(move |&(&x, _)| left <= x && x <= right).map(|(_, &value)| value)
}

/// The first quarter of a series, to give a range where every one diverges.
fn before_blowing_up(series: &Series) -> impl Iterator<Item = f64> + Clone {
    let count = series.y.iter().filter(|value| value.is_finite()).count();
    series.y.iter().copied().filter(|value| value.is_finite()).take(count / 4 + 2)
}

pub fn draw(canvas: &mut Canvas, series: &[Series], axes: &Axes, frame: &Rect, budget: usize) {
    let (drawn, omitted) = series.split_at(series.len().min(budget / LEAST_BUDGET));
    let share = budget / drawn.len().max(1);
    // Keeps values that lie exactly on an end of a range, whatever the rounding.
    let window = Rect::around(frame.centre(), frame.width() / 2.0 + 1e-3, frame.height() / 2.0 + 1e-3);
    for series in drawn {
        interval::draw(canvas, series, axes, &window, share / 4);
    }

    let trace = |(index, series): (usize, _)| {
        let Series { group, model, .. }: &Series = series;
        let leads = match drawn.iter().any(|other| other.group == *group && other.model.is_none()) {
            true => model.is_none(),
            false => drawn[..index].iter().all(|other| other.group != *group),
        };
        Trace::new(series, axes, frame, window, leads)
    };
    let mut traces: Vec<Trace> = drawn.iter().enumerate().map(trace).collect();
    // Among several groups, a black line tells whose it is only by lying on that group's curve.
    if drawn.iter().any(|series| series.group != drawn[0].group) {
        for index in 0..traces.len() {
            let own = traces.iter().find(|other| other.leads && other.series.group == drawn[index].group);
            traces[index].strays = !traces[index].leads && own.is_some_and(|own| !traces[index].follows(own));
        }
    }
    traces.sort_by_key(|trace| trace.series.model.is_some());
    for trace in &traces {
        canvas.within(share / 2, |canvas, coarseness| trace.line(canvas, coarseness));
    }
    let leaders = traces.iter().filter(|trace| trace.leads).count().max(1);
    let mut rank = 0;
    for trace in &traces {
        let stagger = (rank as f64 + 0.5) / leaders as f64;
        canvas.within(share / 4, |canvas, coarseness| trace.markers(canvas, stagger, coarseness));
        rank += usize::from(trace.leads);
    }
    if !omitted.is_empty() {
        let note = format!("{} series not drawn", omitted.len());
        canvas.text(&note, [frame.right - 3.0, frame.top + text::SIZE], text::SIZE, HPos::Right);
    }
}
