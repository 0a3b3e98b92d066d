//! The panel `network`: its nodes coloured by a value, and its links as wide as their weights.

use std::collections::HashMap;

use indexmap::IndexSet;
use serde_json::Value;

use difflab_figures::{NetworkMap, Shading};
use difflab_topology::{Graph, Network};

use super::layout::{column, find_point};
use super::spec::MapSpec;
use crate::error::Fault;
use crate::rows::{Estimates, LinkSummary, NodeSummary};
use crate::{Column, Drawn, Manifest, Results, Row, Sweep, settings};

#[derive(Default)]
pub(crate) struct Map {
    colour: Option<Colour>,
    has_weights: bool,
    /// Whose results are shown, and at which point of the sweep.
    algorithm: String,
    point: usize,
}

enum Colour {
    /// What is known before anything runs.
    Given(Shading),
    Measured(Column<NodeSummary>),
    /// A column of the estimates.
    Tap(String),
}

impl Map {
    pub fn new(
        spec: MapSpec,
        manifest: &Manifest,
        algorithms: &IndexSet<String>,
        sweep: &Sweep,
    ) -> Result<Self, Fault> {
        let colour = spec
            .color
            .as_ref()
            .map(|written| colour(written, manifest))
            .transpose()
            .map_err(|fault| fault.within("color"))?;
        let point = find_point(spec.point, sweep)?.unwrap_or(0);
        let mut map = Self { colour, has_weights: spec.links.is_some(), algorithm: String::new(), point };
        if map.files().next().is_some() {
            map.algorithm = match (spec.algorithm, algorithms.first().filter(|_| algorithms.len() == 1)) {
                (Some(name), _) => settings::find_algorithm(algorithms.iter(), &name)
                    .map(|_| name)
                    .map_err(|fault| fault.within("algorithm"))?,
                (None, Some(only)) => only.clone(),
                _ => return Err(Fault::new("", "missing key `algorithm`, whose results the network shows")),
            };
        }
        if point > 0 && sweep.keys().any(|key| key == "seed" || key.starts_with("network")) {
            return Err(Fault::new("point", "the sweep changes the network, and only its first is kept"));
        }
        let changes_colour = |key: &String| match spec.color.as_ref().and_then(Value::as_str) {
            Some("cluster") => {
                key == "signals" || key.strip_prefix("signals.system").is_some_and(|rest| !rest.contains("system"))
            }
            Some(name) => key.starts_with("signals") && (name.starts_with("noise") || name.starts_with("input")),
            None => false,
        };
        if point > 0 && sweep.keys().any(changes_colour) {
            return Err(Fault::new("point", "the sweep changes the signals, and only the first point's are kept"));
        }
        Ok(map)
    }

    /// The tables that it is drawn from.
    pub fn files(&self) -> impl Iterator<Item = &'static str> + use<> {
        let nodes = match self.colour {
            Some(Colour::Measured(_)) => Some(NodeSummary::FILE),
            Some(Colour::Tap(_)) => Some(Estimates::FILE),
            _ => None,
        };
        nodes.into_iter().chain(self.has_weights.then_some(LinkSummary::FILE))
    }

    pub fn draw(&self, results: &Results) -> NetworkMap {
        let (drawn, tables) = (&results.manifest.drawn, results.tables());
        let is_shown = |algorithm: &str, point: usize| (algorithm, point) == (&self.algorithm, self.point);
        let shading = self.colour.as_ref().map(|colour| match colour {
            Colour::Given(shading) => shading.clone(),
            Colour::Measured(column) => {
                let row = tables.node_summary.iter().find(|row| is_shown(&row.algorithm, row.point));
                Shading::Scale {
                    label: column.axis_label(),
                    values: row.map_or(&[][..], |row| column.numbers(row)).into(),
                }
            }
            Colour::Tap(name) => {
                let row = tables.estimates.iter().find(|row| is_shown(&row.algorithm, row.point));
                let values = row.and_then(|row| row.taps.get(name)).unwrap_or_default().into();
                Shading::Scale { label: format!("Last estimate {name}"), values }
            }
        });
        let mut map = NetworkMap { shading, ..plain(drawn) };
        if let Some(row) = tables.links.iter().find(|row| self.has_weights && is_shown(&row.algorithm, row.point)) {
            let weights: HashMap<_, _> =
                (0..row.window_weight.len()).map(|at| ((&row.from[at], &row.to[at]), row.window_weight[at])).collect();
            let given = |from: usize, to: usize| {
                weights.get(&(&*drawn.labels[from], &*drawn.labels[to])).copied().unwrap_or(0.0)
            };
            map.weights = map.edges.iter().map(|&(a, b)| [given(b, a), given(a, b)]).collect();
        }
        map
    }
}

fn colour(written: &Value, manifest: &Manifest) -> Result<Colour, Fault> {
    let drawn = &manifest.drawn;
    let given = |label: &str, values: Option<&Vec<f64>>| {
        let values = values.ok_or_else(|| Fault::new("", "these signals have none"))?.clone();
        Ok(Colour::Given(Shading::Scale { label: label.into(), values }))
    };
    let is_tap =
        |name: &str| name.strip_prefix('w').is_some_and(|number| number.parse::<usize>().is_ok_and(|tap| tap > 0));
    match written.as_str() {
        Some("noise" | "noise_variance") => given("Noise variance", drawn.noise_variance.as_ref()),
        Some("input" | "input_variance") => given("Input power", drawn.input_variance.as_ref()),
        Some("cluster") => {
            let clusters = drawn.clusters.clone().unwrap_or_else(|| vec![1; drawn.labels.len()]);
            Ok(Colour::Given(Shading::Groups(clusters.into_iter().map(|cluster| cluster.saturating_sub(1)).collect())))
        }
        Some("degree") => {
            let mut degrees = vec![1.0; drawn.labels.len()];
            for (from_end, (a, b)) in edges(drawn).into_iter().rev().enumerate() {
                degrees[a] += f64::from(from_end >= drawn.one_way.unwrap_or(0));
                degrees[b] += 1.0;
            }
            given("Size of the neighbourhood", Some(&degrees))
        }
        Some(name) if is_tap(name) => Ok(Colour::Tap(name.into())),
        Some(name) => {
            let known = "msd, emse, mse, sampled, noise, input, cluster, degree, a tap such as w1, or a list";
            let column =
                column(name, "steady_").ok_or_else(|| Fault::new("", format!("found `{name}`, expected {known}")))?;
            super::layout::check_is_measured(column.name, manifest).map(|()| Colour::Measured(column))
        }
        None => match Fault::read::<Vec<f64>>(written)? {
            values if values.len() == drawn.labels.len() => given("", Some(&values)),
            values => Err(Fault::new("", format!("found {} values for {} nodes", values.len(), drawn.labels.len()))),
        },
    }
}

fn edges(drawn: &Drawn) -> Vec<(usize, usize)> {
    drawn.edges.iter().copied().filter(|&(a, b)| a.max(b) < drawn.labels.len()).collect()
}

fn plain(drawn: &Drawn) -> NetworkMap {
    let edges = edges(drawn);
    let arranged = || {
        let graph = Graph::from_edges(drawn.labels.len(), edges.iter().copied());
        graph.map(|graph| Network::numbered(graph, None).layout()).unwrap_or_default()
    };
    let positions = drawn.positions.clone().unwrap_or_else(arranged);
    NetworkMap {
        positions,
        labels: drawn.labels.clone(),
        edges,
        one_way: drawn.one_way.unwrap_or(0),
        ..NetworkMap::default()
    }
}
