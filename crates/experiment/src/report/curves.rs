//! `curves.csv`: means over runs first, then decibels.

use difflab_algorithms::{AlgorithmTally, Sums};

use super::statistics::{decibels, student};
use crate::Block;
use crate::plan::{Plan, Prediction};

/// The columns after `algorithm` and `source`.
pub(crate) const CURVE_COLUMNS: [&str; 10] = [
    "n",
    "nmsd_db",
    "nmsd_low_db",
    "nmsd_high_db",
    "nmse_db",
    "emse_db",
    "sampled",
    "samples",
    "multiplications",
    "transmissions",
];

/// Powers and costs at each instant, as means over runs and nodes. A quantity that does not apply is empty.
#[derive(Default)]
pub(super) struct Curve {
    pub nmsd: Vec<f64>,
    /// Half the width of the 95% interval of `nmsd`.
    pub margin: Vec<f64>,
    pub nmse: Vec<f64>,
    pub emse: Vec<f64>,
    pub sampled: Vec<f64>,
    pub multiplications: Vec<f64>,
    pub transmissions: Vec<f64>,
}

impl Curve {
    pub fn simulated(plan: &Plan, tally: &AlgorithmTally) -> Self {
        let (runs, t) = (plan.runs as f64, student(0.05, plan.runs - 1));
        let node_runs = runs * plan.network.labels.len() as f64;
        let each = |value: &dyn Fn(&Sums) -> f64| tally.curve.iter().map(value).collect::<Vec<_>>();
        let has_system = plan.signals.as_ref().is_some_and(|signals| signals.system.is_some());
        let with_system = |value: &dyn Fn(&Sums) -> f64| if has_system { each(value) } else { Vec::new() };
        let states_cost = tally.curve.first().is_some_and(|sums| !sums.multiplications.is_nan());
        Self {
            nmsd: with_system(&|sums| sums.nmsd.sum / runs),
            margin: with_system(&|sums| t * sums.nmsd.mean_and_error(plan.runs).1),
            nmse: each(&|sums| sums.nmse / runs),
            emse: with_system(&|sums| sums.emse / runs),
            sampled: each(&|sums| sums.samples / node_runs),
            multiplications: if states_cost { each(&|sums| sums.multiplications / node_runs) } else { Vec::new() },
            transmissions: each(&|sums| sums.transmissions / node_runs),
        }
    }

    pub fn predicted(prediction: &Prediction) -> Self {
        let [nmsd, nmse, emse, sampled] = prediction.curves.clone();
        Self { nmsd, nmse, emse, sampled, ..Self::default() }
    }

    /// What convergence is judged on: the NMSD, or without a system the NMSE.
    pub fn level(&self) -> &[f64] {
        if self.nmsd.is_empty() { &self.nmse } else { &self.nmsd }
    }

    pub fn block(&self, plan: &Plan, algorithm: usize, source: &str) -> Block {
        let edge = |sign: f64| {
            let edges = self.nmsd.iter().zip(&self.margin).map(move |(mean, margin)| mean + sign * margin);
            edges.step_by(plan.every).map(|edge| if edge > 0.0 { decibels(edge) } else { f64::NAN }).collect()
        };
        let kept =
            |values: &[f64], convert: fn(f64) -> f64| values.iter().step_by(plan.every).map(|&x| convert(x)).collect();
        let so_far = |costs: &[f64]| {
            let totals = costs.iter().scan(0.0, |total, cost| {
                *total += cost;
                Some(*total)
            });
            totals.step_by(plan.every).collect()
        };
        let columns: [Vec<f64>; 10] = [
            (1..=self.sampled.len()).step_by(plan.every).map(|n| n as f64).collect(),
            kept(&self.nmsd, decibels),
            edge(-1.0),
            edge(1.0),
            kept(&self.nmse, decibels),
            kept(&self.emse, decibels),
            kept(&self.sampled, |share| share),
            so_far(&self.sampled),
            so_far(&self.multiplications),
            so_far(&self.transmissions),
        ];
        let mut block = Block::new(columns[0].len());
        block.set("algorithm", plan.algorithms[algorithm].name.as_str()).set("source", source);
        for (name, values) in CURVE_COLUMNS.into_iter().zip(columns) {
            if values.is_empty() {
                block.set(name, f64::NAN)
            } else {
                block.fill(name, values)
            };
        }
        block
    }
}
