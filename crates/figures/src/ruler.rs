//! An axis with its range settled: where a value falls, and which ticks fit.

use std::borrow::Cow;

use libm::{exp10, log10};

use crate::figure::{Axis, Scale};
use crate::geometry::extent;
use crate::ticks::{self, Step, Tick};
use crate::{shading, text};

/// The share of the range that keeps data off the frame.
const PADDING: f64 = 0.04;
/// Beyond this, the difference of two values could overflow.
const LARGEST: f64 = 1e306;

/// How an automatic range ends.
#[derive(Clone, Copy, PartialEq)]
pub enum Ends {
    /// On the data, or a round value very near: the horizontal axis of curves.
    Tight,
    /// A little beyond the data: the horizontal axis of markers.
    Padded,
    /// Clear of the data, and on a round value if one is near: a vertical axis.
    Round,
}

#[derive(Clone)]
pub struct Ruler<'a> {
    pub label: &'a str,
    pub categories: Cow<'a, [String]>,
    /// On a log scale, the logarithms of the ends.
    range: [f64; 2],
    log: bool,
    /// The data are counts, so ticks between integers would mean nothing.
    whole: bool,
    /// The middles of a heat map's cells, which get the ticks if there is room.
    middles: Option<&'a [f64]>,
}

impl<'a> Ruler<'a> {
    pub fn categorical(label: &'a str, categories: Cow<'a, [String]>) -> Self {
        let count = categories.len().max(1) as f64;
        let margin = (count * 0.01).max(0.6);
        Self { label, categories, range: [-margin, count - 1.0 + margin], log: false, whole: true, middles: None }
    }

    pub fn linear(label: &'a str, values: impl Iterator<Item = f64>) -> Self {
        let mut ruler =
            Self { label, categories: Cow::default(), range: [0.0, 1.0], log: false, whole: false, middles: None };
        ruler.range = ruler.automatic(ruler.extent(values), Ends::Round);
        ruler
    }

    pub fn new(axis: &'a Axis, values: impl Iterator<Item = f64> + Clone, ends: Ends) -> Self {
        if !axis.categories.is_empty() {
            return Self::categorical(&axis.label, Cow::Borrowed(&axis.categories));
        }
        let (label, log) = (axis.label.as_str(), axis.scale == Scale::Log);
        let whole = ends != Ends::Round && values.clone().all(|value| value as i64 as f64 == value);
        let mut ruler = Self { label, categories: Cow::default(), range: [0.0, 1.0], log, whole, middles: None };
        let data = ruler.extent(values.clone());
        let given = axis.range.and_then(|range| ruler.extent(range.into_iter())).filter(|&range| is_open(range));
        ruler.range = match given {
            None => ruler.automatic(data, ends),
            Some(range) if ends == Ends::Tight => range,
            Some([low, high]) => {
                // A line along an end would hide in the frame. One that only crosses it needs no room.
                let padding = PADDING * (high - low);
                let near = |end: f64, inward: f64| {
                    let grazes = |extreme: &f64| (0.0..padding / 2.0).contains(&((extreme - end) * inward));
                    let mut given = axis.range.into_iter().flatten().filter(|&value| ruler.measure(value) == end);
                    data.iter().flatten().any(grazes) || given.any(|end| values.clone().any(|value| value == end))
                };
                [if near(low, 1.0) { low - padding } else { low }, if near(high, -1.0) { high + padding } else { high }]
            }
        };
        ruler
    }

    /// Just holds cells around `middles`, unless the axis has a range.
    pub fn of_cells(axis: &'a Axis, middles: &'a [f64]) -> Self {
        let mut ruler = Self { middles: Some(middles), ..Self::new(axis, middles.iter().copied(), Ends::Tight) };
        if axis.range.is_none() || !axis.categories.is_empty() {
            let outermost = extent(ruler.measured_edges(middles).into_iter());
            ruler.range = outermost.filter(|&range| is_open(range)).unwrap_or(ruler.range);
        }
        ruler
    }

    /// From the least value to the greatest, so that no colour is wasted, unless the axis has a range.
    pub fn of_colours(axis: &'a Axis, values: impl Iterator<Item = f64> + Clone) -> Self {
        Self::new(axis, values, Ends::Tight)
    }

    pub fn has_cells(&self) -> bool {
        self.middles.is_some()
    }

    /// Where cells around `middles` begin, and the last one ends, as [`Self::fraction`] gives places.
    pub fn edges(&self, middles: &[f64]) -> Vec<f64> {
        let [low, high] = self.range;
        self.measured_edges(middles).into_iter().map(|edge| (edge - low) / (high - low)).collect()
    }

    fn measured_edges(&self, middles: &[f64]) -> Vec<f64> {
        let middles: Vec<f64> = middles.iter().map(|&middle| self.measure(middle)).collect();
        let inner: Vec<f64> = middles.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0).collect();
        match (middles.first().zip(inner.first()), middles.last().zip(inner.last())) {
            (Some((first, after)), Some((last, before))) => {
                [&[2.0 * first - after], &inner[..], &[2.0 * last - before]].concat()
            }
            _ => self.range.into(),
        }
    }

    /// The values at the two ends.
    pub fn ends(&self) -> [f64; 2] {
        if self.log { self.range.map(|end| exp10(end.min(308.0))) } else { self.range }
    }

    /// Raises the upper end by a share of the range.
    pub fn add_headroom(&mut self, share: f64) {
        self.range[1] += share * (self.range[1] - self.range[0]);
    }

    /// Puts the lower end at zero.
    pub fn start_at_zero(&mut self) {
        self.range[0] = 0.0;
    }

    /// Where a value falls: 0 at the lower end, 1 at the upper, and NaN if it has no place on the scale.
    pub fn fraction(&self, value: f64) -> f64 {
        ((self.measure(value) - self.range[0]) / (self.range[1] - self.range[0])).clamp(-1e7, 1e7)
    }

    /// The densest round ticks for an axis `length` long, given the `room` that a label takes along it.
    pub fn ticks(&self, length: f64, room: impl Fn(&str) -> f64) -> Vec<Tick> {
        let [low, high] = self.range;
        let fit = |ticks: &[Tick]| {
            let labels = ticks.iter().filter_map(|tick| Some((self.fraction(tick.value), room(tick.label.as_ref()?))));
            let labels: Vec<(f64, f64)> = labels.collect();
            labels.windows(2).all(|pair| (pair[1].0 - pair[0].0) * length >= (pair[0].1 + pair[1].1) / 2.0)
        };
        if let Some(ticks) = self.cell_ticks().filter(|ticks| fit(ticks)) {
            return ticks;
        }
        let mut spacing = room("0");
        loop {
            let share = spacing / length;
            let mut ticks = if !self.categories.is_empty() {
                self.category_ticks(share)
            } else if self.log && high - low >= 1.0 {
                ticks::logarithmic(self.range, share * (high - low))
            } else {
                let [low, high] = self.ends();
                let least = if self.whole && high - low >= 1.0 { 1.0 } else { 1e-300 };
                ticks::linear([low, high], Step::at_least((share * (high - low)).max(least)))
            };
            // A heat map may have more names than cells.
            ticks.retain(|tick| (-1e-3..=1.0 + 1e-3).contains(&self.fraction(tick.value)));
            if share >= 1.0 || fit(&ticks) {
                return ticks;
            }
            spacing *= 1.25;
        }
    }

    /// One for each cell in sight, if three digits tell all their values exactly.
    fn cell_ticks(&self) -> Option<Vec<Tick>> {
        let middles = self.middles.filter(|_| self.categories.is_empty())?;
        let shown = middles.iter().filter(|&&middle| (0.0..=1.0).contains(&self.fraction(middle)));
        let tick = |&value: &f64| {
            (format!("{value:.2e}").parse() == Ok(value)).then(|| Tick { value, label: Some(shading::short(value)) })
        };
        shown.map(tick).collect::<Option<Vec<_>>>().filter(|ticks| !ticks.is_empty())
    }

    /// Every category, or every 2nd, 5th, 10th and so on, counting from one.
    fn category_ticks(&self, share: f64) -> Vec<Tick> {
        let stride = Step::at_least((share * (self.range[1] - self.range[0])).max(1.0)).size().round() as usize;
        let named = self.categories.iter().enumerate().skip(stride - 1).step_by(stride);
        named.map(|(index, name)| Tick { value: index as f64, label: Some(text::clean(name)) }).collect()
    }

    fn measure(&self, value: f64) -> f64 {
        match value {
            f64::NEG_INFINITY => f64::NAN,
            f64::INFINITY => value,
            _ if !self.log => value.clamp(-LARGEST, LARGEST),
            _ if value > 0.0 => log10(value),
            _ => f64::NAN,
        }
    }

    fn extent(&self, values: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
        extent(values.filter(|&value| !self.log || value > 0.0)).map(|ends| ends.map(|end| self.measure(end)))
    }

    fn automatic(&self, data: Option<[f64; 2]>, ends: Ends) -> [f64; 2] {
        let Some([low, high]) = data else { return [0.0, 1.0] };
        if !is_open([low, high]) {
            let half = if self.log || low.abs() < 1e-200 { 1.0 } else { 0.1 * low.abs() };
            return [low - half, high + half];
        }
        let span = high - low;
        let step = if self.log { 1.0 } else { Step::at_least(span / 6.0).size() };
        let (reach, padding) = match ends {
            Ends::Tight => (0.02 * span, 0.0),
            Ends::Padded => (0.0, PADDING * span),
            Ends::Round => (0.12 * span, PADDING * span),
        };
        let upper = |end: f64| {
            let round = (end / step - 1e-9).ceil() * step;
            (if round - end <= reach { round } else { end }).max(end + padding)
        };
        [-upper(-low), upper(high)]
    }
}

/// Whether the ends differ by enough to put ticks between them.
fn is_open([low, high]: [f64; 2]) -> bool {
    high - low > (1e-9 * low.abs()).max(1e-250)
}
