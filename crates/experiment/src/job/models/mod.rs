//! An algorithm in the terms of a model, or the assumption that it breaks.
//!
//! Every part and every property of the signals is matched against what the models accept, and the structs are taken
//! apart field by field. So a new part is refused, or fails to compile, until someone decides how to model it.

mod signals;
mod update;

use difflab_algorithms::sampling::{Always, Dtras, Random};
use difflab_algorithms::{Algorithm, Parts, Registry, Stage, Strategy};
use difflab_formula::Input;
use difflab_results::ModelName;
use difflab_theory::{Links, Model, Order, Schedule, Setting};
use difflab_topology::{Weights, generate};

use super::pilot::Basis;
use crate::plan::Plan;

/// One algorithm of a plan, as it has been built.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub plan: &'a Plan,
    pub parts: &'a Parts,
    pub algorithm: &'a Algorithm,
    pub registry: &'a Registry,
}

/// Why a model does not apply.
enum Refusal {
    Assumes(&'static str),
    Other(String),
}

impl Subject<'_> {
    /// The models that could suit the algorithm, the best first.
    pub fn candidates(self) -> &'static [ModelName] {
        match self.algorithm.sampling_rule::<Dtras>() {
            Some(_) => &[ModelName::Drift, ModelName::Step],
            None if self.is_linear() => &[ModelName::MeanSquare, ModelName::Formula],
            None => &[ModelName::Formula],
        }
    }

    pub fn translate(self, name: ModelName) -> Result<(Model, Setting, Basis), String> {
        let (model, (setting, is_independent)) =
            self.model(name).and_then(|model| Ok((model, self.setting(name)?))).map_err(|refusal| match refusal {
                Refusal::Assumes(what) => format!("the {} model assumes {what}", name.key()),
                Refusal::Other(message) => message,
            })?;
        model.check(&setting).map_err(|error| error.0)?;
        let basis = Basis::of(&model, &setting, is_independent);
        Ok((model, setting, basis))
    }

    /// A stage that is never reached must not decide the limit.
    fn schedule(self, stages: &[Stage]) -> Schedule {
        let reached = stages.iter().filter(|stage| stage.from <= self.plan.iterations);
        Schedule { stages: reached.map(|stage| (stage.from, stage.values.clone())).collect() }
    }

    fn model(self, name: ModelName) -> Result<Model, Refusal> {
        let algorithm = self.algorithm;
        let dtras = || match algorithm.sampling_rule::<Dtras>() {
            None => Err(Refusal::Assumes("`dtras` sampling; for `always` and `random`, use mean_square or formula")),
            Some(rule) if !rule.knows_noise() => Err(Refusal::Assumes("`noise: known`")),
            Some(rule) => Ok(difflab_theory::Dtras { gamma: rule.gamma, delta_n: rule.delta_n }),
        };
        Ok(match (name, algorithm.sampling_rule::<Random>(), algorithm.sampling_rule::<Always>()) {
            (ModelName::Step, ..) => Model::Step(dtras()?),
            (ModelName::Drift, ..) => Model::Drift(dtras()?),
            (_, Some(rule), _) => Model::MeanSquare { probability: self.schedule(rule.probability.stages()) },
            (_, _, Some(_)) => Model::MeanSquare { probability: Schedule::constant(vec![1.0; self.nodes()]) },
            _ => return Err(Refusal::Assumes("`always` or `random` sampling; for `dtras`, use drift or step")),
        })
    }

    fn nodes(self) -> usize {
        self.plan.network.graph.nodes()
    }

    /// The setting, and whether its regressors are independent of each other, as the models assume.
    fn setting(self, name: ModelName) -> Result<(Setting, bool), Refusal> {
        // The rules are matched as they were built.
        let Parts {
            adapt: _,
            sampling: _,
            combine: _,
            weights: _,
            share: _,
            strategy: _,
            start: _,
            send: _,
            link_noise: _,
            censor,
            link_failure,
            outages,
            attack,
        } = self.parts;
        let assumptions = [
            (!censor, "that unsampled nodes still transmit, without `censor`"),
            (outages.is_empty(), "a network without `outages`"),
            (attack.is_none(), "honest nodes, without `attack`"),
        ];
        if let Some((_, assumption)) = assumptions.into_iter().find(|(holds, _)| !holds) {
            return Err(Refusal::Assumes(assumption));
        }
        let (order, weights) = self.order()?;
        let (signals, is_independent) = self.signals(weights)?;
        let (update, step_size) = self.update(name, &signals)?;
        let links = Links {
            failure: *link_failure,
            noise: self.algorithm.link_noise().collect(),
            taps_sent: self.taps_sent()?,
        };
        let (share, start) = (self.algorithm.share().map(Weights::two_way), self.algorithm.start().into());
        Ok((Setting { order, update, step_size, links, share, start, ..signals }, is_independent))
    }

    fn order(self) -> Result<(Order, Weights), Refusal> {
        let fixed =
            || self.algorithm.weights().map(Weights::two_way).ok_or(Refusal::Assumes("fixed combination weights"));
        Ok(match self.algorithm.strategy() {
            Some(Strategy::Atc) => (Order::AdaptThenCombine, fixed()?),
            Some(Strategy::Cta) => (Order::CombineThenAdapt, fixed()?),
            Some(Strategy::Consensus) => (Order::Consensus, fixed()?),
            Some(Strategy::Incremental) => (Order::Incremental, Weights::none(&self.plan.network.graph).two_way()),
            Some(Strategy::Centralized) => {
                let complete = generate::complete(self.nodes())
                    .map_err(|error| Refusal::Other(format!("a model of a centre takes a complete graph: {error}")))?;
                (Order::Centralized, Weights::uniform(&complete.graph))
            }
            None => {
                return Err(Refusal::Assumes("the `atc`, `cta`, `consensus`, `centralized` or `incremental` strategy"));
            }
        })
    }

    fn taps_sent(self) -> Result<Vec<f64>, Refusal> {
        let Some(send) = self.algorithm.send_equations() else { return Ok(Vec::new()) };
        match &send.is("random_partial").then(|| self.schedule(&send.values(Input::Parameter(0))).stages).as_deref() {
            Some([(_, counts)]) => Ok(counts.clone()),
            _ => {
                Err(Refusal::Assumes("that nodes send whole estimates, or use `random_partial` with a constant count"))
            }
        }
    }
}
