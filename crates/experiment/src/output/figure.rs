//! The figure of a result, from its tables and its layout alone.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use difflab_figures::{self as figures, Figure, NetworkMap, Series, Stems};
use difflab_topology::{Graph, Network};

use super::layout::{Along, Chart, Layout, Panel};
use crate::document::tree;
use crate::manifest::Drawn;
use crate::spec::{ModelName, Picture};
use crate::{Block, Results};

/// How far below its start rounding stops a simulated error.
const ROUNDING_DB: f64 = 330.0;

pub(crate) fn figure(results: &Results, layout: &Layout) -> Figure {
    let drawn = &results.manifest.drawn;
    let mut painter = Painter { results, layout, groups: IndexSet::new() };
    let panels = layout.panels.iter().map(|panel| match panel {
        Panel::Picture(Picture::Network) => figures::Panel::Network(network(drawn)),
        Panel::Picture(Picture::Noise) => figures::Panel::Stems(Stems {
            x_label: "Node k".into(),
            y_label: "Noise variance".into(),
            labels: drawn.labels.clone(),
            values: drawn.noise_variance.clone().unwrap_or_default(),
        }),
        Panel::Chart(chart) => figures::Panel::Chart(painter.chart(chart)),
    });
    Figure { title: results.title().into(), width: layout.width, panels: panels.collect() }
}

fn network(drawn: &Drawn) -> NetworkMap {
    let nodes = drawn.labels.len();
    let edges: Vec<_> = drawn.edges.iter().copied().filter(|&(a, b)| a.max(b) < nodes).collect();
    let arranged =
        || Graph::from_edges(nodes, edges.iter().copied()).map(|graph| Network::numbered(graph, None).layout());
    let positions = drawn.positions.clone().unwrap_or_else(|| arranged().unwrap_or_default());
    NetworkMap { positions, labels: drawn.labels.clone(), edges }
}

fn model(source: &Block) -> Option<figures::Model> {
    let name = ModelName::ALL.into_iter().find(|name| name.key() == source.text("source"))?;
    Some(figures::Model { style: name as usize, label: name.title().into() })
}

/// Whether a column is an error power, which leaves the frame when an algorithm diverges.
fn blows_up(column: &str) -> bool {
    column.ends_with("_db") && !column.starts_with("gap")
}

/// One curve, with no group yet. `row` is its row of the summary.
fn curve_series(curve: &Block, row: &Block, x: &str, y: &str) -> Series {
    let (low, high) = (curve.numbers("nmsd_low_db"), curve.numbers("nmsd_high_db"));
    // A band with no lower edge shows its upper half, and hides no other curve.
    let mut values = curve.numbers(y).to_vec();
    let low = values
        .iter()
        .enumerate()
        .map(|(at, &mean)| low.get(at).copied().filter(|edge| !edge.is_nan()).unwrap_or(mean))
        .collect();
    // Without noise a model falls for ever, far below the rounding that stops any simulation.
    if let (true, Some(start)) = (blows_up(y) && !curve.is_simulated(), values.first().copied()) {
        values.iter_mut().filter(|level| **level < start - ROUNDING_DB).for_each(|level| *level = f64::NAN);
    }
    Series {
        model: model(curve),
        x: curve.numbers(x).to_vec(),
        y: values,
        band: (y == "nmsd_db" && !high.is_empty()).then(|| [low, high.to_vec()]),
        diverges: row.diverged() && blows_up(y),
        ..Series::default()
    }
}

struct Painter<'a> {
    results: &'a Results,
    layout: &'a Layout,
    /// An algorithm and the settings that tell its series apart. Its place here picks its colour in every panel.
    groups: IndexSet<(&'a str, Vec<String>)>,
}

impl<'a> Painter<'a> {
    /// The group and the legend text of a row, leaving out the axis along which it is drawn.
    fn group(&mut self, row: &'a Block, except: Option<usize>) -> (usize, String) {
        let settings = self.layout.sweep.describe(row.point(), row.text("algorithm"), except);
        let label =
            [row.text("label")].into_iter().chain(settings.iter().map(String::as_str)).collect::<Vec<_>>().join(", ");
        (self.groups.insert_full((row.text("algorithm"), settings)).0, label)
    }

    fn chart(&mut self, chart: &Chart) -> figures::Chart {
        let results = self.results;
        let wanted =
            |row: &&Block| chart.only.as_ref().is_none_or(|only| only.iter().any(|name| name == row.text("algorithm")));
        let rows: Vec<&Block> = results.summary().rows().iter().filter(wanted).collect();
        let mut x_axis = chart.x.clone();
        let series = if let Along::Curve(x) = chart.along {
            let curves: HashMap<_, _> = results.curves().rows().iter().map(|curve| (curve.identity(), curve)).collect();
            let drawable = rows.into_iter().filter_map(|row| Some((*curves.get(&row.identity())?, row)));
            let drawable =
                drawable.filter(|(curve, _)| !curve.numbers(x).is_empty() && !curve.numbers(chart.column).is_empty());
            let series = drawable.map(|(curve, row)| {
                let (group, label) = self.group(row, None);
                Series { group, label, ..curve_series(curve, row, x, chart.column) }
            });
            // A sweep repeats the curves of an algorithm that it does not touch.
            let mut seen = HashSet::new();
            series
                .filter(|series| seen.insert((series.group, series.model.as_ref().map(|model| model.style))))
                .collect()
        } else {
            self.summary_series(chart, &rows, &mut x_axis.categories)
        };
        figures::Chart { x: x_axis, y: chart.y.clone(), series }
    }

    fn summary_series(&mut self, chart: &Chart, rows: &[&'a Block], categories: &mut Vec<String>) -> Vec<Series> {
        let sweep = &self.layout.sweep;
        let swept = if let Along::Swept(key) = &chart.along { sweep.values(key) } else { None };
        // Against a summary column, the points along the first axis make one line.
        let except = swept.map(|(_, axis)| axis).or(matches!(chart.along, Along::Summary(_)).then_some(0));
        if let Some((values, _)) = swept.filter(|(values, _)| !values.iter().all(|value| value.is_number())) {
            *categories = values.iter().map(tree::show).collect();
        }
        let stem = chart.column.trim_end_matches("_db");
        let mut lines: IndexMap<_, (Series, Vec<[f64; 4]>)> = IndexMap::new();
        for &row in rows {
            let x = match (&chart.along, swept) {
                (_, Some((values, axis))) => {
                    let place = sweep.position(row.point())[axis];
                    values[place].as_f64().filter(|_| categories.is_empty()).unwrap_or(place as f64)
                }
                (Along::Summary(column), _) => row.number(column),
                _ => categories.iter().position(|label| label == row.text("label")).unwrap_or_else(|| {
                    categories.push(row.text("label").into());
                    categories.len() - 1
                }) as f64,
            };
            let unbounded = blows_up(chart.column) && (row.diverged() || row.unstable());
            let y = if unbounded { f64::INFINITY } else { row.number(chart.column) };
            let [low, high] = ["low", "high"].map(|edge| row.number(&format!("{stem}_{edge}_db")));
            let (group, label) = self.group(row, except);
            let start = || (Series { group, label, model: model(row), points: true, ..Series::default() }, Vec::new());
            lines.entry((group, row.text("source"))).or_insert_with(start).1.push([x, y, low, high]);
        }
        let finish = |(series, mut points): (Series, Vec<[f64; 4]>)| {
            points.retain(|point| !point[0].is_nan());
            points.sort_by(|a, b| a[0].total_cmp(&b[0]));
            let [x, y, low, high] = [0, 1, 2, 3].map(|part| points.iter().map(|point| point[part]).collect::<Vec<_>>());
            let band = high.iter().any(|edge| !edge.is_nan()).then_some([low, high]);
            y.iter().any(|y| !y.is_nan()).then_some(Series { x, y, band, ..series })
        };
        lines.into_values().filter_map(finish).collect()
    }
}
