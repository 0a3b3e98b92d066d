//! The result tables of one point, from its tally and its predictions.

mod arrival;
mod curves;
mod export;
mod nodes;
mod reason;
mod settling;
pub(crate) mod statistics;
mod summary;

use indexmap::IndexMap;
use rayon::prelude::*;

use difflab_algorithms::Tally;

pub(crate) use curves::CURVE_COLUMNS;
pub(crate) use export::{export, exported_values};
pub(crate) use reason::Reason;
pub(crate) use settling::ROUNDING_FLOOR;
pub(crate) use summary::SUMMARY_COLUMNS;

use crate::plan::{Job, Prediction};
use crate::{Mode, Table};
use curves::Curve;

/// Tables by the name of their file.
pub(crate) type Tables = IndexMap<String, Table>;

pub(crate) const CURVES: &str = "curves.csv";
pub(crate) const SUMMARY: &str = "summary.csv";
const NODE_SUMMARY: &str = "node_summary.csv";
const ESTIMATES: &str = "estimates.csv";
const NODES: &str = "nodes.csv";

/// The tables that a job gives.
pub(crate) fn table_names(job: &Job) -> Vec<&'static str> {
    let mut names = vec![CURVES, SUMMARY];
    if let Some(simulation) = &job.simulation {
        names.extend([NODE_SUMMARY, ESTIMATES]);
        names.extend((!simulation.record.nodes.is_empty()).then_some(NODES));
        names.extend(export::names(&job.plan).filter(|_| job.plan.mode == Mode::SimulateAndExport));
    }
    names
}

pub(crate) fn tables(job: &Job, tally: Option<Tally>, predictions: Vec<Prediction>) -> Tables {
    let plan = &job.plan;
    let of_algorithm = |index: usize| {
        let mut blocks = Vec::new();
        let simulated = job.simulation.as_ref().zip(tally.as_ref()).map(|(simulation, tally)| {
            let (own, mut curve) = (&tally.algorithms[index], Curve::simulated(plan, &tally.algorithms[index]));
            let row = summary::simulated(plan, index, simulation, tally, &mut curve);
            blocks.extend(nodes::summary(plan, index, own, &row).map(|block| (NODE_SUMMARY, block)));
            blocks.extend(nodes::estimates(plan, index, own).map(|block| (ESTIMATES, block)));
            blocks.extend(nodes::trajectories(plan, index, own).into_iter().map(|block| (NODES, block)));
            blocks.extend([(CURVES, curve.block(plan, index, "simulation")), (SUMMARY, row.clone())]);
            (curve, row)
        });
        for prediction in predictions.iter().filter(|prediction| prediction.algorithm == index) {
            let (curve, holds) = (Curve::predicted(prediction), prediction.holds(plan, tally.as_ref()));
            blocks.push((SUMMARY, summary::predicted(plan, prediction, holds, &curve, simulated.as_ref())));
            // Beside a simulation, the curve of a model that fails shows how. Alone, it would only mislead.
            if holds || simulated.is_some() {
                blocks.push((CURVES, curve.block(plan, index, prediction.model.key())));
            }
        }
        blocks
    };
    let blocks: Vec<_> = (0..plan.algorithms.len()).into_par_iter().flat_map_iter(of_algorithm).collect();

    let mut tables: Tables = table_names(job).into_iter().map(|name| (name.into(), Table::default())).collect();
    for (name, block) in blocks.into_iter().chain(summary::last_value(plan).map(|row| (SUMMARY, row))) {
        tables[name].blocks.push(block);
    }
    tables
}
