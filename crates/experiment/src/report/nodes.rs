//! The tables with rows for each node.

use difflab_algorithms::{AlgorithmTally, Quantity};

use super::statistics::decibels;
use crate::plan::Plan;
use crate::{Block, Column};

/// A block with a row for each node, unless the algorithm diverged.
fn per_node(plan: &Plan, algorithm: usize, tally: &AlgorithmTally) -> Option<Block> {
    let mut block = Block::new(plan.network.labels.len());
    block.set("algorithm", plan.algorithms[algorithm].name.as_str());
    block.columns.insert("node".into(), Column::Texts(plan.network.labels.iter().collect()));
    (tally.diverged_runs == 0).then_some(block)
}

/// `node_summary.csv`. `row` is the algorithm's row of the summary.
pub(super) fn summary(plan: &Plan, algorithm: usize, tally: &AlgorithmTally, row: &Block) -> Option<Block> {
    let mut block = per_node(plan, algorithm, tally)?;
    let has_system = plan.signals.as_ref()?.system.is_some();
    let converged = row.converged();
    for (prefix, defined) in [("steady", converged), ("window", true)] {
        let mean = |sum: &f64, defined: bool| if defined { sum / plan.runs as f64 } else { f64::NAN };
        block.fill(
            &format!("{prefix}_msd_db"),
            tally.node_msd.iter().map(|sum| decibels(mean(sum, defined && has_system))),
        );
        block.fill(&format!("{prefix}_sampled"), tally.node_sampled.iter().map(|sum| mean(sum, defined)));
    }
    Some(block)
}

/// `estimates.csv`: the mean over runs of each node's last estimate.
pub(super) fn estimates(plan: &Plan, algorithm: usize, tally: &AlgorithmTally) -> Option<Block> {
    let (mut block, taps) = (per_node(plan, algorithm, tally)?, plan.signals.as_ref()?.taps);
    for tap in 0..taps {
        block.fill(
            &format!("w{}", tap + 1),
            tally.estimates[tap..].iter().step_by(taps).map(|sum| sum / plan.runs as f64),
        );
    }
    Some(block)
}

/// `nodes.csv`: a block for each recorded node.
pub(super) fn trajectories(plan: &Plan, algorithm: usize, tally: &AlgorithmTally) -> Vec<Block> {
    let (record, taps) = (&plan.record, plan.signals.as_ref().map_or(0, |signals| signals.taps));
    let names = record.quantities.iter().flat_map(|quantity| match quantity {
        Quantity::Msd => vec!["msd_db".into()],
        Quantity::Weights => (1..=taps).map(|tap| format!("w{tap}")).collect(),
        Quantity::StepSize => vec!["step_size".into()],
        Quantity::Sampled => vec!["sampled".into()],
    });
    let names: Vec<String> = names.collect();
    let instants = || (0..tally.curve.len()).step_by(plan.every);
    let block = |(place, &node): (usize, &usize)| {
        let mut block = Block::new(instants().len());
        block
            .set("algorithm", plan.algorithms[algorithm].name.as_str())
            .set("node", plan.network.labels[node].as_str());
        block.fill("n", instants().map(|at| (at + 1) as f64));
        for (column, name) in names.iter().enumerate() {
            let means = instants()
                .map(|at| tally.recorded[(at * record.nodes.len() + place) * names.len() + column] / plan.runs as f64);
            block.fill(name, means.map(|mean| if name == "msd_db" { decibels(mean) } else { mean }));
        }
        block
    };
    record.nodes.iter().enumerate().map(block).collect()
}
