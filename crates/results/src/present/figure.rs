//! The figure of a result, from its tables and its layout alone.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use difflab_figures::{self as figures, Figure, Series, Stems};

use super::layout::{Along, Chart, Layout, NODE_AXIS, Panel, Plot, is_column_of};
use super::looks::Looks;
use crate::rows::{Curve, NodeModel, NodeSummary, Summary};
use crate::{Column, Origin, Results, Row, Unit, settings};

/// How far below its start rounding stops a simulated error.
const ROUNDING_DB: f64 = 330.0;

pub(crate) fn figure(results: &Results, layout: &Layout) -> Figure {
    let drawn = &results.manifest.drawn;
    let mut painter = Painter { results, looks: &layout.looks, groups: IndexSet::new(), is_one_point: false };
    let panels = layout.panels.iter().map(|panel| match panel {
        Panel::Network(map) => figures::Panel::Network(map.draw(results)),
        Panel::Stems(label, values) => figures::Panel::Stems(Stems {
            x_label: NODE_AXIS.into(),
            y_label: label.to_string(),
            labels: drawn.labels.clone(),
            values: values.clone(),
        }),
        Panel::Chart(chart) => figures::Panel::Chart(painter.chart(chart)),
        Panel::Heat(heat) => figures::Panel::Heat(heat.draw(results)),
    });
    Figure {
        title: results.title().into(),
        width: layout.width,
        panels: panels.collect(),
        captions: layout.captions.clone(),
        font: layout.font,
        legend: layout.looks.legend,
    }
}

/// One curve, as a series that is still `blank`. `row` is its row of the summary.
fn curve_series(curve: &Curve, row: &Summary, x: Column<Curve>, y: Column<Curve>, blank: Series) -> Series {
    let (low, high) = (Curve::nmsd_low_db.numbers(curve), Curve::nmsd_high_db.numbers(curve));
    // A band with no lower edge shows its upper half, and hides no other curve.
    let mut values = y.numbers(curve).to_vec();
    let low = values
        .iter()
        .enumerate()
        .map(|(at, &mean)| low.get(at).copied().filter(|edge| !edge.is_nan()).unwrap_or(mean))
        .collect();
    // Without noise a model falls for ever, far below the rounding that stops any simulation.
    if let (true, Some(start)) =
        (y.unit == Unit::Decibels && curve.source != Origin::Simulation, values.first().copied())
    {
        values.iter_mut().filter(|level| **level < start - ROUNDING_DB).for_each(|level| *level = f64::NAN);
    }
    Series {
        x: x.numbers(curve).to_vec(),
        y: values,
        band: (y == Curve::nmsd_db && !high.is_empty()).then(|| [low, high.to_vec()]),
        diverges: row.has_diverged() && y.unit == Unit::Decibels,
        ..blank
    }
}

struct Painter<'a> {
    results: &'a Results,
    looks: &'a Looks,
    /// An algorithm and the settings that tell its series apart. Its place here picks its colour in every panel.
    groups: IndexSet<(&'a str, Vec<String>)>,
    /// Whether the chart in hand shows one point of a sweep.
    is_one_point: bool,
}

impl<'a> Painter<'a> {
    /// A row's series without its values: its group, legend text and look. They leave out the axis along which it is
    /// drawn, and `details` tell it from others of the row, such as those of other nodes.
    fn blank(&mut self, row: &'a Summary, except: Option<usize>, details: Vec<String>) -> Series {
        // Where each chart shows one point, an algorithm keeps its colour from chart to chart.
        let swept = if self.is_one_point {
            Vec::new()
        } else {
            self.results.sweep().describe(row.point, &row.algorithm, except)
        };
        let settings = [swept, details].concat();
        let (label, style) = self.looks.entry(row, &settings);
        let group = self.groups.insert_full((row.algorithm.as_str(), settings)).0;
        Series { group, label, style, model: self.looks.model(row.source), ..Series::default() }
    }

    fn chart(&mut self, chart: &Chart) -> figures::Chart {
        let is_wanted = |row: &&Summary| chart.only.as_ref().is_none_or(|only| only.contains(&row.algorithm));
        let rows: Vec<&Summary> = self
            .results
            .summary()
            .iter()
            .filter(is_wanted)
            .filter(|row| chart.point.is_none_or(|point| point == row.point))
            .collect();
        self.is_one_point = chart.point.is_some();
        let mut x_axis = chart.x.clone();
        let series = match &chart.plot {
            Plot::Curves { x, y } => self.curves(&rows, *x, *y),
            Plot::Summary { x, y, tuned } => {
                self.summary_series(&rows, x, (*y, tuned.as_deref()), &mut x_axis.categories)
            }
            Plot::Nodes { y } => {
                x_axis.categories.clone_from(&self.results.manifest.drawn.labels);
                self.nodes(&rows, *y)
            }
            Plot::Trajectories { y, nodes } => self.trajectories(&rows, y, nodes.as_deref()),
        };
        figures::Chart { x: x_axis, y: chart.y.clone(), series, inset: chart.inset.clone().map(Box::new) }
    }

    fn curves(&mut self, rows: &[&'a Summary], x: Column<Curve>, y: Column<Curve>) -> Vec<Series> {
        let curves: HashMap<_, _> = self.results.curves().iter().map(|curve| (curve.identity(), curve)).collect();
        let drawable = rows.iter().filter_map(|&row| Some((*curves.get(&row.identity())?, row)));
        let drawable = drawable.filter(|(curve, _)| !x.numbers(curve).is_empty() && !y.numbers(curve).is_empty());
        // A sweep repeats the curves of an algorithm that it does not touch.
        let mut seen = HashSet::new();
        let series = drawable.filter_map(|(curve, row)| {
            let blank = self.blank(row, None, Vec::new());
            seen.insert((blank.group, row.source)).then(|| curve_series(curve, row, x, y, blank))
        });
        series.collect()
    }

    fn nodes(&mut self, rows: &[&'a Summary], column: Column<NodeSummary>) -> Vec<Series> {
        let (tables, of_models) = (self.results.tables(), NodeModel::column(column.name).expect("it has the same"));
        let simulated = tables
            .node_summary
            .iter()
            .map(|own| ((own.point, &*own.algorithm, Origin::Simulation), column.numbers(own)));
        let predicted =
            tables.node_models.iter().map(|own| ((own.point, &*own.algorithm, own.source), of_models.numbers(own)));
        let values: HashMap<_, _> = simulated.chain(predicted).collect();
        let drawable = rows.iter().filter_map(|&row| Some((*values.get(&row.identity())?, row)));
        let mut seen = HashSet::new();
        let series = drawable.filter(|(y, _)| y.iter().any(|y| !y.is_nan())).filter_map(|(y, row)| {
            let (blank, x) = (self.blank(row, None, Vec::new()), (0..y.len()).map(|node| node as f64).collect());
            seen.insert((blank.group, row.source)).then(|| Series { x, y: y.into(), points: true, ..blank })
        });
        series.collect()
    }

    fn trajectories(&mut self, rows: &[&'a Summary], name: &str, nodes: Option<&[String]>) -> Vec<Series> {
        let all =
            self.results.tables().trajectories.iter().filter(|own| nodes.is_none_or(|nodes| nodes.contains(&own.node)));
        let has_several = all.clone().zip(all.clone().skip(1)).any(|(first, next)| first.node != next.node);
        let (rows, mut series): (HashMap<_, _>, _) =
            (rows.iter().map(|&row| (row.identity(), row)).collect(), Vec::new());
        for own in all {
            let Some(&row) = rows.get(&(own.point, &*own.algorithm, Origin::Simulation)) else { continue };
            let is_drawn =
                |(column, y): &&(String, Vec<f64>)| is_column_of(column, name) && y.iter().any(|y| !y.is_nan());
            let columns: Vec<_> = own.recorded.0.iter().filter(is_drawn).collect();
            for (column, y) in &columns {
                let details =
                    [has_several.then(|| format!("node {}", own.node)), (columns.len() > 1).then(|| column.clone())];
                let blank = self.blank(row, None, details.into_iter().flatten().collect());
                series.push(Series { x: own.n.clone(), y: y.clone(), ..blank });
            }
        }
        series
    }

    fn summary_series(
        &mut self,
        rows: &[&'a Summary],
        along: &Along,
        (column, tuned): (Column<Summary>, Option<&str>),
        categories: &mut Vec<String>,
    ) -> Vec<Series> {
        let sweep = self.results.sweep();
        let swept = if let Along::Swept(key) = along { sweep.values(key) } else { None };
        // Against a summary column, the points along the first axis make one line.
        let except = swept.map(|(_, axis)| axis).or(matches!(along, Along::Column(_)).then_some(0));
        if let Some((values, _)) = swept.filter(|(values, _)| !values.iter().all(|value| value.is_number())) {
            *categories = values.iter().map(settings::show).collect();
        }
        // An interval's edges are named after its column.
        let edges =
            ["low", "high"].map(|edge| Summary::column(&format!("{}_{edge}_db", column.name.trim_end_matches("_db"))));
        let mut lines: IndexMap<_, (Series, Vec<[f64; 4]>)> = IndexMap::new();
        for &row in rows {
            let x = match (along, swept) {
                (_, Some((values, axis))) => {
                    let place = sweep.position(row.point)[axis];
                    values[place].as_f64().filter(|_| categories.is_empty()).unwrap_or(place as f64)
                }
                (Along::Column(column), _) => column.number(row),
                _ => categories.iter().position(|label| label == row.label.as_str()).unwrap_or_else(|| {
                    categories.push(row.label.as_str().into());
                    categories.len() - 1
                }) as f64,
            };
            let unbounded = column.unit == Unit::Decibels && (row.has_diverged() || row.is_unstable());
            let value = tuned.and_then(|name| row.tuned.get(name)).map_or(column.number(row), |values| values[0]);
            let y = if unbounded { f64::INFINITY } else { value };
            let [low, high] = edges.map(|edge| edge.map_or(f64::NAN, |edge| edge.number(row)));
            let series = Series { points: true, ..self.blank(row, except, Vec::new()) };
            lines.entry((series.group, row.source)).or_insert((series, Vec::new())).1.push([x, y, low, high]);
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
