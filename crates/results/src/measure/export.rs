//! The tables of `--export-signals`: all that other code needs to repeat the first run, and what difflab got.

use difflab_algorithms::{Level, Simulation, Trace};

use super::point::Point;
use crate::rows::{ExportedLink, ExportedRun, ExportedSignals, ExportedSystem, ExportedWeights};
use crate::{Named, Row, Tables};

pub(super) fn files(point: &Point) -> impl Iterator<Item = &'static str> {
    let system = (point.level() == Level::Nmsd).then_some(ExportedSystem::FILE);
    let links = point.algorithms.iter().any(|entry| entry.parts.has_failing_links()).then_some(ExportedLink::FILE);
    [ExportedSignals::FILE, ExportedRun::FILE, ExportedWeights::FILE].into_iter().chain(system).chain(links)
}

/// One of `width` values that a trace has at each instant.
fn column<T: Copy + Into<f64>>(values: &[T], place: usize, width: usize) -> Vec<f64> {
    values[place..].iter().step_by(width).map(|&value| value.into()).collect()
}

pub(super) fn tables(point: &Point, simulation: &Simulation, trace: &Trace) -> Tables {
    let (graph, labels, taps) = (&point.network.graph, &point.network.labels, point.taps());
    let (nodes, has_system) = (labels.len(), point.level() == Level::Nmsd);
    let n = || (1..=point.iterations).map(|n| n as f64).collect();
    let mut tables = Tables::default();

    let (clusters, length) = (simulation.signals.most_clusters(), simulation.signals.regressor_length());
    let stages: Vec<_> =
        simulation.signals.groupings().map(|(from, own)| (from, own.iter().copied().max().unwrap_or(0))).collect();
    let last_cluster = |n: usize| stages[stages.partition_point(|stage| stage.0 <= n) - 1].1;
    for cluster in (0..clusters).filter(|_| has_system) {
        let if_present = |(value, n): (f64, usize)| if cluster <= last_cluster(n) { value } else { f64::NAN };
        let tap = |tap| {
            column(&trace.systems, cluster * length + tap, clusters * length)
                .into_iter()
                .zip(1..)
                .map(if_present)
                .collect()
        };
        let mut taps = Named::numbered("w", (0..length).map(tap));
        taps.0.extend((clusters > 1).then(|| ("cluster".into(), vec![(cluster + 1) as f64; point.iterations])));
        tables.exported_system.push(ExportedSystem { n: n(), taps, point: 0 });
    }
    for (k, label) in labels.iter().enumerate() {
        let if_usable = |values: Vec<f64>| {
            let usable = trace.usable[k..].iter().step_by(nodes);
            values.into_iter().zip(usable).map(|(value, &usable)| if usable { value } else { f64::NAN }).collect()
        };
        let tap = |tap: usize| if_usable(column(&trace.regressors, k * taps + tap, nodes * taps));
        tables.exported_signals.push(ExportedSignals {
            node: label.clone(),
            n: n(),
            d: if_usable(column(&trace.desired, k, nodes)),
            regressor: Named::numbered("u", (0..taps).map(tap)),
            point: 0,
        });
        for (entry, own) in point.algorithms.iter().zip(&trace.algorithms) {
            tables.exported_runs.push(ExportedRun {
                algorithm: entry.name.clone(),
                node: label.clone(),
                n: n(),
                sampled: column(&own.sampled, k, nodes),
                error: if_usable(column(&own.errors, k, nodes)),
                msd: if has_system { column(&own.deviations, k, nodes) } else { Vec::new() },
                point: 0,
            });
        }
    }
    for (entry, own) in point.algorithms.iter().zip(&trace.algorithms).filter(|(_, own)| !own.links_up.is_empty()) {
        tables.exported_links.extend(graph.edges().enumerate().map(|(link, (from, to))| ExportedLink {
            algorithm: entry.name.clone(),
            from: labels[from].clone(),
            to: labels[to].clone(),
            n: n(),
            up: column(&own.links_up, link, graph.links()),
            point: 0,
        }));
    }
    for (entry, algorithm) in point.algorithms.iter().zip(&simulation.algorithms) {
        let columns = algorithm.weights().into_iter().flat_map(|c| (0..nodes).map(move |k| (k, c.column(k))));
        let combine: Vec<_> = columns.flat_map(|(k, column)| column.map(move |(i, weight)| (i, k, weight))).collect();
        for (role, entries) in [("combine", combine), ("share", algorithm.shared().collect())] {
            tables.exported_weights.push(ExportedWeights {
                algorithm: entry.name.clone(),
                role: role.into(),
                from: entries.iter().map(|entry| &labels[entry.0]).collect(),
                to: entries.iter().map(|entry| &labels[entry.1]).collect(),
                weight: entries.iter().map(|entry| entry.2).collect(),
                point: 0,
            });
        }
    }
    tables
}
