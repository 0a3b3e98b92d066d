//! From a simulation's tally and the models' predictions to the rows of one point.

mod arrival;
mod curves;
mod export;
mod measured;
mod nodes;
mod point;
mod settling;
mod summary;

use rayon::prelude::*;

use difflab_algorithms::{Simulation, Trace};

pub use measured::Measured;
pub use point::{Entry, LAST_VALUE, NaiveGuess, Point, Prediction};
pub use settling::ROUNDING_FLOOR;

use crate::rows::{Curve, Estimates, LinkSummary, NodeModel, NodeSummary, Summary, Trajectory};
use crate::{Row, Tables};
use curves::Means;

impl Point<'_> {
    /// The files of the tables that this point gives.
    pub fn files(&self, is_simulated: bool, has_models: bool) -> Vec<&'static str> {
        let mut files = vec![Curve::FILE, Summary::FILE];
        if is_simulated {
            files.extend([NodeSummary::FILE, Estimates::FILE]);
            files.extend(self.keeps_weights.then_some(LinkSummary::FILE));
            files.extend((!self.record.nodes.is_empty()).then_some(Trajectory::FILE));
            files.extend(export::files(self).filter(|_| self.exports));
        }
        files.extend(has_models.then_some(NodeModel::FILE));
        files
    }

    /// Those tables. `trace` is the first run, if the point exports it.
    pub fn tables(
        &self,
        simulated: Option<(&Simulation, &[Measured])>,
        predictions: Vec<Prediction>,
        trace: Option<&Trace>,
    ) -> Tables {
        let files = self.files(simulated.is_some(), !predictions.is_empty());
        let mut models: Vec<Vec<Prediction>> = self.algorithms.iter().map(|_| Vec::new()).collect();
        predictions.into_iter().for_each(|prediction| models[prediction.algorithm].push(prediction));
        let of_algorithm = |(index, predictions)| self.tables_of(index, simulated, predictions);
        let parts: Vec<Tables> = models.into_par_iter().enumerate().map(of_algorithm).collect();

        let mut tables = Tables::default();
        tables.files.extend(files.into_iter().map(String::from));
        parts.into_iter().for_each(|part| tables.append(0, part));
        tables.summary.extend(summary::naive_guess(self));
        if let Some(((simulation, _), trace)) = simulated.zip(trace) {
            tables.append(0, export::tables(self, simulation, trace));
        }
        tables
    }

    fn tables_of(
        &self,
        index: usize,
        simulated: Option<(&Simulation, &[Measured])>,
        predictions: Vec<Prediction>,
    ) -> Tables {
        let mut tables = Tables::default();
        let simulated = simulated.map(|(simulation, measured)| {
            let (own, mut means) = (&measured[index].tally, Means::simulated(self, &measured[index]));
            let mut row = summary::simulated(self, index, simulation, measured, &mut means);
            if let Some(blame) = &measured[index].blame {
                summary::blame(self, blame, &mut row);
                tables.blames.push(blame.clone());
            }
            if own.diverged_runs == 0 {
                tables.node_summary.push(nodes::summary(self, own, &row));
                tables
                    .links
                    .extend(self.keeps_weights.then(|| nodes::links(self, &simulation.algorithms[index], own, &row)));
                tables.estimates.push(nodes::estimates(self, own, &row));
            }
            tables.trajectories = nodes::trajectories(self, &simulation.algorithms[index], own, &row);
            tables.curves.push(means.curve(self, &row));
            tables.summary.push(row.clone());
            (means, row)
        });
        for mut prediction in predictions {
            let means = Means::predicted(std::mem::take(&mut prediction.curves));
            let row = summary::predicted(self, &prediction, &means, simulated.as_ref());
            // Beside a simulation, the curve of a model that fails shows how. Alone, it would only mislead.
            if prediction.withheld.is_none() || (prediction.has_curves() && simulated.is_some()) {
                tables.curves.push(means.curve(self, &row));
            }
            if prediction.withheld.is_none() && !row.has_diverged() {
                tables.node_models.push(nodes::predicted(self, prediction.nodes, &row));
            }
            tables.summary.push(row);
        }
        tables
    }
}
