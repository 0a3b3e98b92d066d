//! The tables with lines for each node. `row` is the algorithm's row of the summary.

use difflab_algorithms::{Algorithm, AlgorithmTally, Level, NodeTally, Quantity};

use super::point::Point;
use crate::Named;
use crate::rows::{Estimates, LinkSummary, NodeModel, NodeSummary, Summary, Trajectory};
use crate::statistics::decibels;

pub(super) fn summary(point: &Point, tally: &AlgorithmTally, row: &Summary) -> NodeSummary {
    let means = |sum: fn(&NodeTally) -> f64| tally.nodes.iter().map(move |node| sum(node) / point.runs as f64);
    let levels = |applies: bool, sum| means(sum).filter(|_| applies).map(decibels).collect::<Vec<_>>();
    let has_system = point.level() == Level::Nmsd;
    let (window_msd_db, window_emse_db) = (levels(has_system, |node| node.msd), levels(has_system, |node| node.emse));
    let window_mse_db = levels(point.has_nmse(), |node| node.mse);
    let window_sampled: Vec<f64> = means(|node| node.sampled).collect();
    let if_settled = |values: &[f64]| if row.converged { values.to_vec() } else { Vec::new() };
    NodeSummary {
        algorithm: row.algorithm.clone(),
        node: point.network.labels.iter().collect(),
        steady_msd_db: if_settled(&window_msd_db),
        steady_sampled: if_settled(&window_sampled),
        steady_emse_db: if_settled(&window_emse_db),
        steady_mse_db: if_settled(&window_mse_db),
        window_msd_db,
        window_sampled,
        window_emse_db,
        window_mse_db,
        point: row.point,
    }
}

pub(super) fn predicted(point: &Point, [msd, emse, mse, window_sampled]: [Vec<f64>; 4], row: &Summary) -> NodeModel {
    let [window_msd_db, window_emse_db, window_mse_db] = [msd, emse, if point.has_nmse() { mse } else { Vec::new() }]
        .map(|powers| powers.into_iter().map(decibels).collect::<Vec<_>>());
    let if_settled = |values: &[f64]| if row.converged { values.to_vec() } else { Vec::new() };
    NodeModel {
        algorithm: row.algorithm.clone(),
        source: row.source,
        node: point.network.labels.iter().collect(),
        steady_msd_db: if_settled(&window_msd_db),
        steady_emse_db: if_settled(&window_emse_db),
        steady_mse_db: if_settled(&window_mse_db),
        steady_sampled: if_settled(&window_sampled),
        window_msd_db,
        window_emse_db,
        window_mse_db,
        window_sampled,
        point: row.point,
    }
}

pub(super) fn links(point: &Point, algorithm: &Algorithm, tally: &AlgorithmTally, row: &Summary) -> LinkSummary {
    let labels = &point.network.labels;
    LinkSummary {
        algorithm: row.algorithm.clone(),
        from: algorithm.weighted_links().map(|(from, _)| &labels[from]).collect(),
        to: algorithm.weighted_links().map(|(_, to)| &labels[to]).collect(),
        window_weight: tally.weights.iter().map(|sum| sum / point.runs as f64).collect(),
        point: row.point,
    }
}

pub(super) fn estimates(point: &Point, tally: &AlgorithmTally, row: &Summary) -> Estimates {
    let tap =
        |tap: usize| tally.estimates[tap..].iter().step_by(point.taps()).map(|sum| sum / point.runs as f64).collect();
    Estimates {
        algorithm: row.algorithm.clone(),
        node: point.network.labels.iter().collect(),
        taps: Named::numbered("w", (0..point.taps()).map(tap)),
        point: row.point,
    }
}

/// One for each recorded node.
pub(super) fn trajectories(
    point: &Point,
    algorithm: &Algorithm,
    tally: &AlgorithmTally,
    row: &Summary,
) -> Vec<Trajectory> {
    let (record, labels) = (point.record, &point.network.labels);
    let columns: Vec<_> =
        record.nodes.iter().map(|&node| record.columns(algorithm, node, point.taps(), labels)).collect();
    let (width, mut place) = (columns.iter().map(Vec::len).sum::<usize>(), 0);
    let instants = || (0..tally.curve.len()).step_by(point.every);
    let mut column = |(quantity, name): (&Quantity, String)| {
        let means = instants().map(|at| tally.recorded[at * width + place] / point.runs as f64);
        let values = means.map(|mean| if *quantity == Quantity::Msd { decibels(mean) } else { mean }).collect();
        place += 1;
        (name, values)
    };
    let trajectory = |(&node, columns): (&usize, Vec<_>)| Trajectory {
        algorithm: row.algorithm.clone(),
        node: labels[node].clone(),
        n: instants().map(|at| (at + 1) as f64).collect(),
        recorded: Named(columns.into_iter().map(&mut column).collect()),
        point: row.point,
    };
    record.nodes.iter().zip(columns).map(trajectory).collect()
}
