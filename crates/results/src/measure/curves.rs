//! `curves.csv`: means over runs first, then decibels.

use difflab_algorithms::{Level, Sums};

use super::measured::Measured;
use super::point::Point;
use crate::rows::{Curve, Summary};
use crate::statistics::{decibels, student};

/// Powers and costs at every instant, as means over runs and nodes. A quantity that does not apply is empty.
#[derive(Default)]
pub(super) struct Means {
    pub nmsd: Vec<f64>,
    /// Half the width of the 95% interval of `nmsd`.
    pub margin: Vec<f64>,
    pub nmse: Vec<f64>,
    pub emse: Vec<f64>,
    pub sampled: Vec<f64>,
    pub multiplications: Vec<f64>,
    pub transmissions: Vec<f64>,
    pub bits: Vec<f64>,
}

impl Means {
    pub fn simulated(point: &Point, measured: &Measured) -> Self {
        let (tally, (repeated, repeats)) = (&measured.tally, measured.repeats());
        let (runs, t) = (point.runs as f64, student(0.05, repeats - 1));
        let margins = repeated.curve.iter().map(|sums| t * sums.nmsd.mean_and_error(repeats).1);
        let node_runs = runs * point.network.labels.len() as f64;
        let each = |applies: bool, value: &dyn Fn(&Sums) -> f64| match applies {
            true => tally.curve.iter().map(value).collect(),
            false => Vec::new(),
        };
        let has_system = point.level() == Level::Nmsd;
        let states_cost = tally.curve.first().is_some_and(|sums| !sums.multiplications.is_nan());
        Self {
            nmsd: each(has_system, &|sums| sums.nmsd.sum / runs),
            margin: if has_system && repeats > 1 { margins.collect() } else { Vec::new() },
            nmse: each(true, &|sums| sums.nmse / runs),
            emse: each(has_system, &|sums| sums.emse / runs),
            sampled: each(true, &|sums| sums.samples / node_runs),
            multiplications: each(states_cost, &|sums| sums.multiplications / node_runs),
            transmissions: each(true, &|sums| sums.transmissions / node_runs),
            bits: each(true, &|sums| sums.bits / node_runs),
        }
    }

    pub fn predicted([nmsd, nmse, emse, sampled]: [Vec<f64>; 4]) -> Self {
        Self { nmsd, nmse, emse, sampled, ..Self::default() }
    }

    pub fn of(&self, level: Level) -> &[f64] {
        level.pick(&self.nmsd, &self.nmse)
    }

    /// The curve that belongs to this row of the summary.
    pub fn curve(&self, point: &Point, row: &Summary) -> Curve {
        let every = point.every;
        let edge = |sign: f64| {
            let edges = self.nmsd.iter().zip(&self.margin).map(move |(mean, margin)| mean + sign * margin);
            edges.step_by(every).map(|edge| if edge > 0.0 { decibels(edge) } else { f64::NAN }).collect()
        };
        let in_decibels = |powers: &[f64]| powers.iter().step_by(every).map(|&power| decibels(power)).collect();
        let so_far = |costs: &[f64]| {
            let totals = costs.iter().scan(0.0, |total, cost| {
                *total += cost;
                Some(*total)
            });
            totals.step_by(every).collect()
        };
        Curve {
            algorithm: row.algorithm.clone(),
            source: row.source,
            n: (1..=self.sampled.len()).step_by(every).map(|n| n as f64).collect(),
            nmsd_db: in_decibels(&self.nmsd),
            nmsd_low_db: edge(-1.0),
            nmsd_high_db: edge(1.0),
            nmse_db: if point.has_nmse() { in_decibels(&self.nmse) } else { Vec::new() },
            emse_db: in_decibels(&self.emse),
            sampled: self.sampled.iter().step_by(every).copied().collect(),
            samples: so_far(&self.sampled),
            multiplications: so_far(&self.multiplications),
            transmissions: so_far(&self.transmissions),
            bits: so_far(&self.bits),
            point: row.point,
        }
    }
}
