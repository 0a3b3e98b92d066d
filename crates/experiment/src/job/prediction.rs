//! One model of one algorithm: computing it, and what it says.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde::{Deserialize, Serialize};

use difflab_algorithms::{AlgorithmTally, Signals};
use difflab_results::measure::{Measured, Prediction};
use difflab_results::statistics::{decibels, mean};
use difflab_results::{ModelName, Reason};
use difflab_theory::{Analysis, Doubt, Limit, Model, Nodes, Setting, Update};

use super::pilot::{self, Basis, Finding};
use crate::plan::{Plan, Purpose};

/// Hears how much more work is done. Returning false cancels it.
pub type Proceed<'a> = &'a (dyn Fn(u64) -> bool + Sync);

/// About how many multiply-adds of a dense matrix product make one unit of work.
const SOLVED_PER_UNIT: f64 = 8.0;

/// A level this near a limit has reached it, in dB.
const REACHED: f64 = 1.0;

pub struct Predictor {
    pub algorithm: usize,
    pub name: ModelName,
    pub model: Model,
    pub setting: Setting,
    pub basis: Basis,
}

/// What one model says about one algorithm, before it is known whether the model holds.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Unconfirmed {
    pub prediction: Prediction,
    pub basis: Basis,
    /// What a pilot simulation found, if there was one.
    pub pilot: Option<Finding>,
    /// Whether the algorithm bursts at a somewhat larger step, and so may at this one, too rarely for a pilot to see.
    pub is_near_bursts: bool,
}

impl Predictor {
    /// About how much work an instant of the curves is.
    fn step_work(&self) -> u64 {
        (Model::instant_work(&self.setting) / SOLVED_PER_UNIT) as u64 + 1
    }

    /// Whether the noise matters to it by more than one power.
    pub fn follows_the_noise(&self) -> bool {
        let is_linear =
            matches!((&self.model, &self.setting.update), (Model::MeanSquare { .. }, Update::Lms | Update::Nlms));
        !is_linear || self.setting.noise.variance.stages.len() > 1
    }

    fn solve_work(&self) -> u64 {
        (self.model.analysis_work(&self.setting) / SOLVED_PER_UNIT) as u64 + 1
    }

    pub fn work(&self, plan: &Plan) -> u64 {
        self.step_work() * plan.iterations as u64 + if plan.purpose == Purpose::Guide { 0 } else { self.solve_work() }
    }

    /// `None` means cancelled.
    pub fn predict(&self, plan: &Plan, proceed: Proceed) -> Option<Unconfirmed> {
        let (step_work, window) = (self.step_work(), plan.steady[0] - 1..plan.steady[1]);
        let (curves, analysis) = rayon::join(
            || {
                self.model
                    .curves(&self.setting, plan.iterations, window, &|instants| proceed(instants as u64 * step_work))
            },
            // No result of faer may steer a simulation, since its last bits differ between machines.
            || match plan.purpose {
                Purpose::Guide => Some(Analysis { limit: Limit::Unknown, max_step_scale: None }),
                _ => self.analyse(proceed),
            },
        );
        let (curves, analysis) = (curves?, analysis?);
        let (limit, stable) = match analysis.limit {
            Limit::Stable(limit) => (Some(limit), Some(true)),
            Limit::Unstable | Limit::Unreached => (None, Some(false)),
            Limit::Unknown => (None, None),
        };
        // A state may take a rule where its model fails, and a simulation vouches only for the levels that it reaches.
        let has_states = matches!(&self.setting.update, Update::Formula(formula) if !formula.form.states.is_empty());
        let is_reached = |limit: &f64| decibels(mean(&curves.nodes.msd) / limit).abs() <= REACHED;
        let limit = limit.filter(|limit| !has_states || curves.diverged || is_reached(limit));
        let stable = stable.filter(|&stable| !stable || limit.is_some());
        let Nodes { msd, emse, mse, sampled } = curves.nodes;
        let withheld = curves.doubt.map(|doubt| match doubt {
            Doubt::Runaway => Reason::MayDiverge,
            Doubt::InfiniteMean => Reason::InfiniteMean,
            Doubt::Undefined => Reason::NotANumber,
        });
        let prediction = Prediction {
            algorithm: self.algorithm,
            model: self.name,
            curves: [curves.nmsd, curves.nmse, curves.emse, curves.sampled],
            nodes: [msd, emse, mse, sampled],
            limit,
            stable,
            // On a delay line, bursts set in at a far smaller step, and at no sharp one.
            max_step_scale: analysis
                .max_step_scale
                .filter(|_| matches!(self.basis, Basis::Assumptions | Basis::Closure)),
            withheld: withheld.or((analysis.limit == Limit::Unreached).then_some(Reason::OutOfReach)),
        };
        Some(Unconfirmed { prediction, basis: self.basis, pilot: None, is_near_bursts: false })
    }

    /// The direct solves. Their length is only estimated, so the work that they report nears its total ever more
    /// slowly, and reaches it when they end.
    fn analyse(&self, proceed: Proceed) -> Option<Analysis> {
        let (total, solved) = (self.solve_work(), AtomicU64::new(0));
        let reported = |solved: u64| {
            let share = solved as f64 / SOLVED_PER_UNIT / total as f64;
            ((total as f64 * share / (1.0 + share * share).sqrt()) as u64).min(total - 1)
        };
        let analysis = self.model.analyse(&self.setting, &|more| {
            let before = solved.fetch_add(more as u64, Relaxed);
            proceed(reported(before + more as u64).saturating_sub(reported(before)))
        })?;
        proceed(total - reported(solved.into_inner())).then_some(analysis)
    }
}

impl Unconfirmed {
    pub(super) fn compare(&self, plan: &Plan, simulated: &AlgorithmTally, runs: usize) -> Finding {
        let [nmsd, nmse, _, sampled] = &self.prediction.curves;
        pilot::compare(
            ([nmsd, nmse, sampled], self.basis),
            simulated,
            runs,
            plan.steady,
            plan.signals.as_ref().is_some_and(Signals::has_finite_noise),
        )
    }

    /// Decides whether its levels and its verdict on stability may be shown. It is of the `algorithm` at this place,
    /// and `measured` is the experiment's own simulation.
    pub fn confirm(self, plan: &Plan, algorithm: usize, measured: &[Measured]) -> Prediction {
        let tally = measured.get(algorithm).map(|measured| &measured.tally);
        let withheld = self.prediction.withheld.or_else(|| (!self.holds(plan, tally)).then_some(Reason::Unconfirmed));
        Prediction { algorithm, withheld, ..self.prediction }
    }

    fn holds(&self, plan: &Plan, tally: Option<&AlgorithmTally>) -> bool {
        if !self.basis.needs_simulation() || plan.purpose == Purpose::Guide {
            return true;
        }
        let own = || tally.map(|tally| self.compare(plan, tally, plan.runs * plan.draws));
        let is_unstable = self.prediction.stable == Some(false) || self.prediction.curves[0].len() < plan.iterations;
        match self.pilot.or_else(own) {
            Some(Finding::Diverges) => is_unstable,
            Some(Finding::Agrees) => !is_unstable && !self.is_near_bursts,
            Some(Finding::Differs) | None => false,
        }
    }
}
