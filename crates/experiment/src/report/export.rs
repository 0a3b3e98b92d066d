//! The tables of `--export-signals`: all that other code needs to repeat the first run, and what difflab got.

use difflab_algorithms::{Simulation, Trace};

use super::Tables;
use crate::plan::{Job, Plan};
use crate::{Block, Column, Mode, Table};

const SIGNALS: &str = "export_signals.csv";
const RUN: &str = "export_run.csv";
const WEIGHTS: &str = "export_weights.csv";
const SYSTEM: &str = "export_system.csv";
const LINKS: &str = "export_links.csv";

pub(super) fn names(plan: &Plan) -> impl Iterator<Item = &'static str> {
    let has_system = plan.signals.as_ref().is_some_and(|signals| signals.system.is_some());
    let links_fail = plan.algorithms.iter().any(|entry| entry.parts.link_failure > 0.0);
    [SIGNALS, RUN, WEIGHTS].into_iter().chain(has_system.then_some(SYSTEM)).chain(links_fail.then_some(LINKS))
}

/// About how many numbers an export holds, counting the trace that it is made from.
pub(crate) fn exported_values(job: &Job) -> f64 {
    let (plan, graph) = (&job.plan, &job.plan.network.graph);
    let Some(signals) = plan.signals.as_ref().filter(|_| plan.mode == Mode::SimulateAndExport) else { return 0.0 };
    let failing = plan.algorithms.iter().filter(|entry| entry.parts.link_failure > 0.0).count();
    let per_instant = graph.nodes() * (signals.taps + 2 + 4 * plan.algorithms.len()) + 2 * failing * graph.links();
    2.0 * per_instant as f64 * plan.iterations as f64
}

pub(crate) fn export(plan: &Plan, simulation: &Simulation, trace: &Trace) -> Tables {
    let (labels, taps) = (&plan.network.labels, simulation.signals.taps);
    let (nodes, has_system) = (labels.len(), simulation.signals.system.is_some());
    let mut tables: Tables = names(plan).map(|name| (name.into(), Table::default())).collect();
    let mut add = |table: &str, identity: &[(&str, &str)], fill: &dyn Fn(&mut Block)| {
        let mut block = Block::new(plan.iterations);
        for (name, text) in identity {
            block.set(name, *text);
        }
        fill(block.fill("n", (1..=plan.iterations).map(|n| n as f64)));
        tables[table].blocks.push(block);
    };
    let every =
        |values: &[f64], first: usize, step: usize| values[first..].iter().step_by(step).copied().collect::<Vec<_>>();
    let flags = |values: &[bool], first: usize, step: usize| {
        values[first..].iter().step_by(step).map(|&f| f64::from(f)).collect::<Vec<_>>()
    };

    if has_system {
        add(SYSTEM, &[], &|block| {
            for j in 0..taps {
                block.fill(&format!("w{}", j + 1), every(&trace.systems, j, taps));
            }
        });
    }
    for (k, label) in labels.iter().enumerate() {
        let if_usable = |values: Vec<f64>| {
            values
                .into_iter()
                .zip(trace.usable[k..].iter().step_by(nodes))
                .map(|(x, &usable)| if usable { x } else { f64::NAN })
        };
        add(SIGNALS, &[("node", label)], &|block| {
            block.fill("d", if_usable(every(&trace.desired, k, nodes)));
            for j in 0..taps {
                block.fill(&format!("u{}", j + 1), if_usable(every(&trace.regressors, k * taps + j, nodes * taps)));
            }
        });
        for (entry, own) in plan.algorithms.iter().zip(&trace.algorithms) {
            add(RUN, &[("algorithm", &entry.name), ("node", label)], &|block| {
                block
                    .fill("sampled", flags(&own.sampled, k, nodes))
                    .fill("error", if_usable(every(&own.errors, k, nodes)));
                if has_system {
                    block.fill("msd", every(&own.deviations, k, nodes));
                }
            });
        }
    }
    let graph = &plan.network.graph;
    for (entry, own) in plan.algorithms.iter().zip(&trace.algorithms).filter(|(_, own)| !own.links_up.is_empty()) {
        for (link, (a, b)) in graph.edges().enumerate() {
            let identity = [("algorithm", entry.name.as_str()), ("from", &labels[a]), ("to", &labels[b])];
            add(LINKS, &identity, &|block| {
                block.fill("up", flags(&own.links_up, link, graph.links()));
            });
        }
    }

    for (entry, algorithm) in plan.algorithms.iter().zip(&simulation.algorithms) {
        let columns = algorithm.weights().into_iter().flat_map(|c| (0..nodes).map(move |k| (k, c.column(k))));
        let combine: Vec<_> = columns.flat_map(|(k, column)| column.map(move |(i, weight)| (i, k, weight))).collect();
        for (role, entries) in [("combine", combine), ("share", algorithm.shared().collect())] {
            let mut block = Block::new(entries.len());
            block.set("algorithm", entry.name.as_str()).set("role", role);
            block.columns.insert("from".into(), Column::Texts(entries.iter().map(|e| &labels[e.0]).collect()));
            block.columns.insert("to".into(), Column::Texts(entries.iter().map(|e| &labels[e.1]).collect()));
            block.fill("weight", entries.iter().map(|entry| entry.2));
            tables[WEIGHTS].blocks.push(block);
        }
    }
    tables
}
