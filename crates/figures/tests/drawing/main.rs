//! Properties of finished figures, read back from their SVG, PDF and PNG.

mod charts;
mod export;
mod heat;
mod insets;
mod limits;
mod maths;
mod networks;
mod page;
mod samples;

use difflab_figures::{Axis, Chart, Figure, Panel, Series};

fn chart(x: Axis, y: Axis, series: Vec<Series>) -> Figure {
    samples::column(vec![Panel::Chart(Chart { x, y, series, inset: None })])
}

fn plain(series: Vec<Series>) -> Figure {
    chart(Axis::default(), Axis::default(), series)
}

fn ranged(low: f64, high: f64) -> Axis {
    Axis { range: Some([low, high]), ..Axis::default() }
}

fn numbered(count: usize) -> Vec<String> {
    (1..=count).map(|number| number.to_string()).collect()
}
