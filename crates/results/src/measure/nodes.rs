//! The tables with lines for each node. `row` is the algorithm's row of the summary.

use difflab_algorithms::{Algorithm, AlgorithmTally, Level, Quantity};

use super::point::Point;
use crate::Named;
use crate::rows::{Estimates, NodeSummary, Summary, Trajectory};
use crate::statistics::decibels;

pub(super) fn summary(point: &Point, tally: &AlgorithmTally, row: &Summary) -> NodeSummary {
    let mean = |sum: &f64| sum / point.runs as f64;
    let deviations = tally.node_msd.iter().filter(|_| point.level() == Level::Nmsd);
    let window_msd_db: Vec<f64> = deviations.map(mean).map(decibels).collect();
    let window_sampled: Vec<f64> = tally.node_sampled.iter().map(mean).collect();
    let if_settled = |values: &[f64]| if row.converged { values.to_vec() } else { Vec::new() };
    NodeSummary {
        algorithm: row.algorithm.clone(),
        node: point.network.labels.iter().collect(),
        steady_msd_db: if_settled(&window_msd_db),
        steady_sampled: if_settled(&window_sampled),
        window_msd_db,
        window_sampled,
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
