//! Tuning: the search for the values of `{tune: [low, high]}` that meet an algorithm's `goal`.
//!
//! A point is a series of [variants](Variant) of its experiment. All but the last try candidates, on signals of their own.
//! The last has the winners, and is the one that is reported. Nothing here runs anything, so any executor can drive it.

mod goal;
mod knob;
mod search;
mod setup;
mod surface;
mod tuner;

use std::sync::Arc;

use serde_json::{Map, Value};

use difflab_results::Tables;
use difflab_results::rows::Summary;

use crate::plan::Purpose;
use crate::variant::Variant;
use crate::{Error, Study};
pub(crate) use goal::columns as goal_columns;
use tuner::Tuner;

/// What the variant that was last handed out is for.
enum Waiting {
    Baseline,
    Candidates(Vec<Vec<f64>>),
    Report,
}

/// One point on its way to its tables.
pub(crate) struct Tuning {
    point: usize,
    /// The experiment as it is written, at this point.
    experiment: Value,
    /// The baseline comes first, since the others may need its values.
    tuners: Vec<Tuner>,
    finished: usize,
    /// The baseline's rows on the signals of the search, once it has been run.
    baseline: Option<Vec<Summary>>,
    waiting: Waiting,
}

impl Tuning {
    /// About how many simulations of one algorithm the search takes.
    pub fn expected_candidates(&self) -> usize {
        self.tuners.iter().map(|tuner| search::budget(tuner.knobs.len())).sum()
    }

    /// The experiment with each algorithm at its best values so far.
    pub fn best(&self) -> Value {
        let mut experiment = self.experiment.clone();
        self.tuners.iter().for_each(|tuner| experiment["algorithms"][&tuner.name] = tuner.at(&tuner.position()));
        experiment
    }

    /// What to compute next.
    pub fn next(&mut self, study: &Study) -> Result<Arc<Variant>, Error> {
        while let Some(tuner) = self.tuners.get_mut(self.finished) {
            if tuner.goal.needs_baseline() && tuner.obstacle.is_none() {
                if let Some(rows) = &self.baseline {
                    tuner.obstacle = tuner.goal.take_baseline(rows.first()).err();
                    continue;
                }
                let name = self.experiment["baseline"].as_str().expect("it has been checked");
                let alone = self.trial(study, [self.best()["algorithms"][name].take()], Purpose::Search);
                // In a prediction, it may have no model.
                (self.waiting, self.baseline) = (Waiting::Baseline, Some(Vec::new()));
                if alone.is_ok() {
                    return alone;
                }
            } else if let Some(variant) = self.candidates(study) {
                return Ok(variant);
            }
        }
        self.waiting = Waiting::Report;
        study.reported(self.point, self.best())
    }

    /// The present tuner's next candidates. Without any, it has moved on.
    fn candidates(&mut self, study: &Study) -> Option<Arc<Variant>> {
        let mut positions = self.tuners[self.finished].proposals();
        if positions.is_empty() {
            self.finished += 1;
        }
        while !positions.is_empty() {
            let tuner = &self.tuners[self.finished];
            let purpose = if tuner.is_guided { Purpose::Guide } else { Purpose::Search };
            match self.trial(study, positions.iter().map(|position| tuner.at(position)), purpose) {
                Ok(variant) => {
                    self.waiting = Waiting::Candidates(positions);
                    return Some(variant);
                }
                // One of them breaks a rule's requirements, or together they take too much memory.
                Err(_) if positions.len() > 1 => positions.truncate(positions.len() / 2),
                Err(_) => self.tuners[self.finished].record(positions.remove(0), None),
            }
        }
        None
    }

    /// The experiment with only these algorithms, named by their places, and with nothing to draw or record.
    fn trial(
        &self,
        study: &Study,
        algorithms: impl IntoIterator<Item = Value>,
        purpose: Purpose,
    ) -> Result<Arc<Variant>, Error> {
        let named = algorithms.into_iter().enumerate().map(|(place, tree)| (place.to_string(), tree));
        study.variant(self.point, only(&self.experiment, named.collect()), purpose)
    }

    /// Takes the tables of the last variant. If they are the point's, it gives them back with the tuned values.
    pub fn accept(&mut self, mut tables: Tables) -> Option<Tables> {
        let row = |place: usize| tables.summary.iter().find(|row| row.algorithm == place.to_string());
        match std::mem::replace(&mut self.waiting, Waiting::Report) {
            Waiting::Baseline => self.baseline = Some(tables.summary),
            Waiting::Candidates(positions) => {
                let tuner = &mut self.tuners[self.finished];
                positions.into_iter().enumerate().for_each(|(place, position)| tuner.record(position, row(place)));
            }
            Waiting::Report => {
                // Others have been tuned to the baseline as it is.
                let is_fixed = |tuner: &Tuner| self.baseline.is_some() && self.experiment["baseline"] == tuner.name;
                let is_settled = |tuner: &Tuner| {
                    tables.summary.iter().find(|row| row.algorithm == tuner.name).is_none_or(|row| row.converged)
                };
                let unsettled = self.tuners.iter_mut().filter(|tuner| !is_fixed(tuner) && !is_settled(tuner));
                if unsettled.map(Tuner::step_back).fold(false, |any, has_moved| any | has_moved) {
                    return None;
                }
                self.tuners.iter().for_each(|tuner| tables.add_tuned(tuner.outcome(self.point)));
                return Some(tables);
            }
        }
        None
    }
}

fn only(experiment: &Value, algorithms: Map<String, Value>) -> Value {
    let kept = experiment.as_object().into_iter().flatten();
    let kept =
        kept.filter(|(key, _)| !["algorithms", "baseline", "record", "figure", "output"].contains(&key.as_str()));
    let others = [
        ("algorithms".into(), algorithms.into()),
        ("output".into(), serde_json::json!({"every": crate::limits::ITERATIONS})),
    ];
    Value::Object(kept.map(|(key, value)| (key.clone(), value.clone())).chain(others).collect())
}
