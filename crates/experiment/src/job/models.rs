//! An algorithm in the terms of a model, or the assumption that it breaks.
//!
//! Every part and every property of the signals is matched against what the models accept, and the structs are taken
//! apart field by field. So a new part is refused, or fails to compile, until someone decides how to model it.

use difflab_algorithms::adapt::{Lms, Nlms};
use difflab_algorithms::sampling::{Always, Dtras, Random};
use difflab_algorithms::{Adapt, Algorithm, Generated, NodeValues, Parts, Signals, Source, Strategy};
use difflab_results::ModelName;
use difflab_theory::{Model, Order, Schedule, Setting, Update};
use difflab_topology::{Weights, generate};

use super::pilot::Basis;

/// The models leave out NLMS's ε, so it may be at most this share of the regressor's mean energy.
const NEGLIGIBLE_EPSILON: f64 = 1e-3;

/// The models that could suit an algorithm's sampling rule, the best first.
pub fn candidates(algorithm: &Algorithm) -> &'static [ModelName] {
    match algorithm.sampling_rule::<Dtras>() {
        Some(_) => &[ModelName::Drift, ModelName::Step],
        None => &[ModelName::MeanSquare],
    }
}

pub fn translate(
    name: ModelName,
    algorithm: &Algorithm,
    parts: &Parts,
    signals: &Signals,
    iterations: usize,
) -> Result<(Model, Setting, Basis), String> {
    let assumes = |what: &str| format!("the {} model assumes {what}", name.key());
    let (Source::Generated(generated), Some(system)) = (&signals.source, &signals.system) else {
        return Err(assumes("generated Gaussian signals, not recorded ones"));
    };
    let Generated { input_variance, correlation, regressor, noise_variance: _, impulses, changes, random_walk } =
        generated;
    // The rules are matched below, as they were built.
    let Parts { adapt: _, sampling: _, combine: _, weights: _, share: _, strategy: _, censor, link_failure } = parts;
    let nodes = signals.nodes();
    // A stage that is never reached must not decide the limit.
    let schedule = |values: &NodeValues| {
        let reached = values.stages().iter().filter(|stage| stage.from <= iterations);
        Schedule { stages: reached.map(|stage| (stage.from, stage.values.clone())).collect() }
    };
    let dtras = || match algorithm.sampling_rule::<Dtras>() {
        None => Err(assumes("`dtras` sampling; for `always` and `random`, use mean_square")),
        Some(rule) if !rule.knows_noise() => Err(assumes("`noise: known`")),
        Some(_) if impulses.is_some() => Err(assumes("Gaussian noise, without impulses")),
        Some(rule) => Ok(difflab_theory::Dtras { gamma: rule.gamma, delta_n: rule.delta_n }),
    };
    let model = match (name, algorithm.sampling_rule::<Random>(), algorithm.sampling_rule::<Always>()) {
        (ModelName::Step, ..) => Model::Step(dtras()?),
        (ModelName::Drift, ..) => Model::Drift(dtras()?),
        (_, Some(rule), _) => Model::MeanSquare { probability: schedule(&rule.probability) },
        (_, _, Some(_)) => Model::MeanSquare { probability: Schedule::constant(vec![1.0; nodes]) },
        _ => return Err(assumes("`always` or `random` sampling; for `dtras`, use drift or step")),
    };

    let (update, step_size) = match (algorithm.adapt_rule::<Lms>(), algorithm.adapt_rule::<Nlms>()) {
        (Some(rule), _) => (Update::Lms, rule.step_size()),
        (_, Some(rule)) => {
            let energy = |variance: &f64| variance * signals.taps as f64;
            if input_variance.iter().any(|variance| rule.epsilon > NEGLIGIBLE_EPSILON * energy(variance)) {
                return Err(assumes("that `epsilon` is under a thousandth of taps × input variance"));
            }
            (Update::Nlms, rule.step_size())
        }
        _ => return Err(assumes("`lms` or `nlms` adaptation")),
    };
    let assumptions = [
        (algorithm.shared().next().is_none(), "that nodes adapt on their own samples, without `share`"),
        (!censor, "that unsampled nodes still transmit, without `censor`"),
        (*link_failure == 0.0, "links that never fail"),
    ];
    if let Some((_, assumption)) = assumptions.into_iter().find(|(holds, _)| !holds) {
        return Err(assumes(assumption));
    }
    let fixed_weights = || algorithm.weights().cloned().ok_or_else(|| assumes("fixed combination weights"));
    let (order, weights) = match algorithm.strategy() {
        Some(Strategy::Atc) => (Order::AdaptThenCombine, fixed_weights()?),
        Some(Strategy::Cta) => (Order::CombineThenAdapt, fixed_weights()?),
        // The mean of all corrections is diffusion on a complete graph with uniform weights.
        Some(Strategy::Centralized) => {
            let complete = generate::complete(nodes).map_err(|e| assumes(&format!("a complete graph here: {e}")))?;
            (Order::AdaptThenCombine, Weights::uniform(&complete.graph))
        }
        _ => return Err(assumes("the `atc`, `cta` or `centralized` strategy")),
    };
    let setting = Setting {
        weights,
        order,
        update,
        step_size: schedule(step_size.expect("LMS and NLMS have one")),
        input_variance: input_variance.clone(),
        correlation: *correlation,
        noise_variance: generated.noise_power(),
        system: system.clone(),
        changes: changes.iter().map(|change| (change.at, change.system.clone())).collect(),
        random_walk: *random_walk,
    };
    model.check(&setting).map_err(|error| error.0)?;
    let basis = Basis::of(&model, &setting, *regressor);
    Ok((model, setting, basis))
}
