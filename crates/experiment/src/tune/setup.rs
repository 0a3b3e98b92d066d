//! Finding what a point tunes, and checking it before anything runs.

use std::sync::Arc;

use serde_json::{Map, Value};

use difflab_algorithms::Signals;
use difflab_results::rows::Summary;
use difflab_results::{Column, Unit};

use super::goal::Goal;
use super::knob::Knob;
use super::search::spread;
use super::tuner::Tuner;
use super::{Tuning, Waiting, only};
use crate::error::{Context, Fault};
use crate::plan::{Plan, Purpose};
use crate::variant::Variant;
use crate::{Error, Mode, Study, limits};

/// How many positions are tried for one at which an algorithm can be built.
const PROBES: usize = 12;
/// A candidate is late unless it settles within this share of the time from the last change to the steady window.
const SETTLING_SHARE: f64 = 0.8;
/// A model leads the search if it takes at most this share of a simulation's work.
const GUIDE_SHARE: u64 = 8;

impl Tuning {
    /// For an `experiment` that has its point's values.
    pub fn new(study: &Study, point: usize, mut experiment: Value) -> Result<Self, Error> {
        for section in ["network", "signals"] {
            if let Some(knob) = Knob::all(&experiment[section]).unwrap_or_default().first() {
                let fault = Fault::new(knob.key(), "only the numbers of an algorithm can be tuned; sweep this one");
                return Err(study.error_at(point, fault.within(section)));
            }
        }
        let mut written = Vec::new();
        let algorithms = experiment.get_mut("algorithms").and_then(Value::as_object_mut);
        for (name, tree) in algorithms.into_iter().flatten() {
            let goal = tree.as_object_mut().and_then(|keys| keys.shift_remove("goal")).filter(|goal| !goal.is_null());
            written.push((name.clone(), goal, Knob::all(tree)));
        }
        let mut tuners = Vec::new();
        for (name, goal, knobs) in written {
            let fail = |fault: Fault| study.error_at(point, fault.within(&format!("algorithms.{name}")));
            match (goal, knobs.map_err(fail)?) {
                (None, knobs) if knobs.is_empty() => {}
                (Some(_), knobs) if knobs.is_empty() => {
                    study.note(format!("algorithms.{name} has a `goal`, but no parameter is `{{tune: [low, high]}}`"));
                }
                (None, _) => {
                    let advice = "add one, such as `goal: {steady_nmsd_db: baseline}`";
                    return Err(fail(Fault::new(
                        "",
                        format!("a parameter is tuned, but there is no `goal`; {advice}"),
                    )));
                }
                (Some(goal), mut knobs) => {
                    limits::count("", knobs.len(), limits::TUNED).map_err(fail)?;
                    let builder = Builder { study, point, experiment: &experiment, name: &name };
                    let (fallback, variant) = builder.probe(&mut knobs)?;
                    let plan = &variant.first.plan;
                    let goal = read_goal(&goal, knobs.len(), (&experiment, &name), plan).at("goal").map_err(fail)?;
                    let guide = || builder.at(&knobs, &fallback, Purpose::Guide).ok();
                    let is_guided = plan.mode != Mode::Predict
                        && goal.columns().all(is_predicted)
                        && guide().is_some_and(|guide| GUIDE_SHARE * guide.work() <= variant.work());
                    let (tree, latest_settling) = (experiment["algorithms"][&name].clone(), latest_settling(plan));
                    let (start, tried, obstacle) = (None, Vec::new(), None);
                    tuners.push(Tuner {
                        name,
                        tree,
                        knobs,
                        goal,
                        fallback,
                        latest_settling,
                        is_guided,
                        start,
                        tried,
                        obstacle,
                        steps_back: 0,
                    });
                }
            }
        }
        tuners.sort_by_key(|tuner| experiment["baseline"] != tuner.name);
        Ok(Self { point, experiment, tuners, finished: 0, baseline: None, waiting: Waiting::Report })
    }
}

/// Builds one algorithm of an experiment, alone.
struct Builder<'a> {
    study: &'a Study,
    point: usize,
    experiment: &'a Value,
    name: &'a str,
}

impl Builder<'_> {
    fn at(&self, knobs: &[Knob], position: &[f64], purpose: Purpose) -> Result<Arc<Variant>, Error> {
        let mut tree = self.experiment["algorithms"][self.name].clone();
        knobs.iter().zip(position).for_each(|(knob, &position)| knob.set(&mut tree, knob.value(position)));
        self.study.variant(self.point, only(self.experiment, Map::from_iter([(self.name.into(), tree)])), purpose)
    }

    /// A position at which it can be built. Knobs are taken for whole numbers only if it cannot be otherwise.
    fn probe(&self, knobs: &mut [Knob]) -> Result<(Vec<f64>, Arc<Variant>), Error> {
        let could_be: usize =
            knobs.iter().enumerate().map(|(place, knob)| usize::from(knob.could_be_whole()) << place).sum();
        let mut choices: Vec<usize> = (0..=could_be).filter(|choice| choice & !could_be == 0).collect();
        choices.sort_by_key(|choice| choice.count_ones());
        let mut last_error = None;
        for choice in choices {
            knobs.iter_mut().enumerate().for_each(|(place, knob)| knob.is_whole = choice >> place & 1 == 1);
            // The very middle might be whole by chance.
            for position in spread(knobs.len()).skip(1).take(PROBES) {
                match self.at(knobs, &position, Purpose::Check) {
                    Ok(variant) => {
                        // Several parameters may limit each other, but a range of one is wrong if its ends are.
                        let ends = [[0.001], [0.999]].into_iter().filter(|_| knobs.len() == 1);
                        ends.into_iter().try_for_each(|end| self.at(knobs, &end, Purpose::Check).map(drop))?;
                        return Ok((position, variant));
                    }
                    Err(error) => last_error = Some(error),
                }
            }
        }
        Err(last_error.expect("something was tried"))
    }
}

fn read_goal(tree: &Value, knobs: usize, (experiment, name): (&Value, &str), plan: &Plan) -> Result<Goal, Fault> {
    let has_system = plan.signals.as_ref().is_some_and(|signals| signals.system.is_some());
    let goal = Goal::read(tree, knobs, if has_system { Summary::steady_nmsd_db } else { Summary::steady_nmse_db })?;
    let uses =
        |test: &dyn Fn(Column<Summary>) -> bool| goal.columns().find(|&column| test(column)).map(|column| column.name);
    let message = if goal.needs_baseline() && !experiment["baseline"].is_string() {
        "it refers to the baseline; name one with the top-level key `baseline`".into()
    } else if goal.needs_baseline() && experiment["baseline"] == name {
        "this algorithm is the baseline itself; give its goal numbers".into()
    } else if plan.reach_db.is_none() && uses(&|column| column == Summary::reach_n).is_some() {
        "reach_n is when a curve gets to a level; give that with the top-level key `reach_db`".into()
    } else if let Some(name) =
        uses(&|column| !has_system && (column.name.contains("nmsd") || column.name.contains("emse")))
    {
        format!("{name} needs signals.system; without one, use steady_nmse_db")
    } else if let Some(name) = uses(&|column| plan.mode == Mode::Predict && !is_predicted(column)) {
        format!("no model gives {name}; use `run`")
    } else {
        return Ok(goal);
    };
    Err(Fault::new("", message))
}

/// Whether a model gives a column.
fn is_predicted(column: Column<Summary>) -> bool {
    column == Summary::total_samples
        || (column != Summary::curve_mean_db && matches!(column.unit, Unit::Decibels | Unit::Share | Unit::Count))
}

fn latest_settling(plan: &Plan) -> f64 {
    let scheduled = plan.algorithms.iter().flat_map(|entry| entry.parts.scheduled_changes());
    let changes = plan.signals.iter().flat_map(Signals::change_times).chain(scheduled);
    let last = changes.filter(|&at| at <= plan.steady[0]).fold(1, usize::max) as f64;
    last + SETTLING_SHARE * (plan.steady[0] as f64 - last)
}
