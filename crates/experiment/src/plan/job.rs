//! A plan with its rules built and its models chosen.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use difflab_algorithms::{Algorithm, Registry, Simulation};
use difflab_theory::{Limit, Model, Setting};

use super::{Plan, models};
use crate::error::{Context, Fault};
use crate::spec::ModelName;
use crate::{Mode, limits};

pub(crate) struct Job {
    pub plan: Plan,
    /// `None` if there is nothing to simulate.
    pub simulation: Option<Simulation>,
    models: Vec<(usize, ModelName, Model, Setting)>,
    /// Why some algorithms have no prediction.
    pub notes: Vec<String>,
}

/// What one model says about one algorithm. Errors are powers, not decibels.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Prediction {
    pub algorithm: usize,
    pub model: ModelName,
    /// NMSD, NMSE, EMSE and the sampled share. They end early if the model diverges.
    pub curves: [Vec<f64>; 4],
    pub limit: Option<f64>,
    pub stable: Option<bool>,
    pub max_step_scale: Option<f64>,
}

impl Job {
    pub fn new(plan: Plan, registry: &Registry) -> Result<Self, Fault> {
        let (mut algorithms, mut models, mut unpredicted) = (Vec::new(), Vec::new(), Vec::new());
        let Some(signals) = plan.signals.as_ref().filter(|_| !plan.algorithms.is_empty()) else {
            return Ok(Self { plan, simulation: None, models, notes: Vec::new() });
        };
        for (index, entry) in plan.algorithms.iter().enumerate() {
            let key = format!("algorithms.{}", entry.name);
            let algorithm = Algorithm::new(&entry.parts, registry, &plan.network, signals, plan.seed).at(&key)?;
            let translate = |&name: &ModelName| {
                models::translate(name, &algorithm, &entry.parts, signals, plan.iterations)
                    .map(|(model, setting)| (index, name, model, setting))
            };
            for name in &entry.models {
                models.push(translate(name).at("models").at(&key)?);
            }
            if plan.mode == Mode::Predict && entry.models.is_empty() {
                let tried = models::candidates(&algorithm).iter().map(translate);
                match tried
                    .reduce(|best, next| best.or_else(|cause| next.map_err(|_| cause)))
                    .expect("there is a candidate")
                {
                    Ok(model) => models.push(model),
                    Err(cause) => unpredicted.push(Fault::new(key, format!("no model applies: {cause}"))),
                }
            }
            algorithms.push(algorithm);
        }
        if let (true, Some(fault)) = (models.is_empty(), unpredicted.first()) {
            return Err(fault.clone());
        }

        let simulation = (plan.mode != Mode::Predict).then(|| Simulation {
            steady: plan.steady[0]..=plan.steady[1],
            baseline: plan.baseline,
            record: plan.record.clone(),
            ..Simulation::new(signals.clone(), algorithms, plan.seed, plan.runs, plan.iterations)
        });
        if let Some(bytes) = simulation.as_ref().map(Simulation::bytes_per_batch).filter(|&b| b > limits::BATCH_BYTES) {
            let (needed, limit) = (bytes / 1e9, limits::BATCH_BYTES / 1e9);
            let advice = "use fewer nodes, taps, iterations or algorithms, or record less";
            return Err(Fault::new(
                "",
                format!("a thread would need {needed:.1} GB, and the limit is {limit} GB; {advice}"),
            ));
        }
        Ok(Self { plan, simulation, models, notes: unpredicted.iter().map(Fault::to_string).collect() })
    }

    pub fn has_models(&self) -> bool {
        !self.models.is_empty()
    }

    /// About how much work an instant of one algorithm on one batch is, and an instant of one model, in one unit.
    pub fn step_work(&self) -> [u64; 2] {
        let graph = &self.plan.network.graph;
        let taps = self.plan.signals.as_ref().map_or(1, |signals| signals.taps);
        [(graph.slot_count() + 4 * graph.nodes()) * (taps + 4), graph.slot_count() * graph.nodes() / 4 + 1]
            .map(|w| w as u64)
    }

    pub fn work(&self) -> u64 {
        let simulated =
            self.simulation.as_ref().map_or(0, |simulation| simulation.batches() * simulation.algorithms.len());
        let [batch, model] = self.step_work();
        (simulated as u64 * batch + self.models.len() as u64 * model).saturating_mul(self.plan.iterations as u64)
    }

    /// About how many numbers the result tables will hold.
    pub fn result_values(&self) -> f64 {
        let (plan, taps) = (&self.plan, self.plan.signals.as_ref().map_or(0, |signals| signals.taps));
        let simulated = self.simulation.as_ref().map_or(0, |simulation| simulation.algorithms.len());
        let per_instant =
            simulated * (10 + plan.record.nodes.len() * (1 + plan.record.width(taps))) + 6 * self.models.len();
        plan.iterations.div_ceil(plan.every) as f64 * per_instant as f64
            + (simulated * plan.network.labels.len() * (taps + 8)) as f64
    }

    /// Computes the models. `proceed` hears of finished instants. `None` means cancelled.
    pub fn predict(&self, proceed: &(dyn Fn(usize) -> bool + Sync)) -> Option<Vec<Prediction>> {
        let predict = |(algorithm, name, model, setting): &(usize, ModelName, Model, Setting)| {
            let (curves, analysis) = rayon::join(
                || model.curves(setting, self.plan.iterations, proceed),
                || model.analyse(setting, proceed),
            );
            let (curves, analysis) = (curves?, analysis?);
            let (limit, stable) = match analysis.limit {
                Limit::Stable(limit) => (Some(limit), Some(true)),
                Limit::Unstable => (None, Some(false)),
                Limit::Unknown => (None, None),
            };
            let (curves, max_step_scale) =
                ([curves.nmsd, curves.nmse, curves.emse, curves.sampled], analysis.max_step_scale);
            Some(Prediction { algorithm: *algorithm, model: *name, curves, limit, stable, max_step_scale })
        };
        self.models.par_iter().map(predict).collect()
    }
}
