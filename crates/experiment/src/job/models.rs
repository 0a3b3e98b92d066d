//! An algorithm in the terms of a model, or the assumption that it breaks.
//!
//! Every part and every property of the signals is matched against what the models accept, and the structs are taken
//! apart field by field. So a new part is refused, or fails to compile, until someone decides how to model it.

use difflab_algorithms::adapt::{Lms, Nlms};
use difflab_algorithms::sampling::{Always, Dtras, Random};
use difflab_algorithms::{
    Adapt, Algorithm, Distribution, Generated, Input, NodeValues, Noise, Parts, Regressor, Signals, Source, Strategy,
};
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
    let Generated { input, noise, changes, random_walk } = generated;
    let Input { variance: input_variance, process: _, regressor, noise_variance: input_noise } = input;
    let Noise { variance: noise_variance, distribution, impulses } = noise;
    let correlation =
        input.correlation().ok_or_else(|| assumes("white or autoregressive input, of one correlation"))?;
    // The rules are matched below, as they were built.
    let Parts {
        adapt: _,
        sampling: _,
        combine: _,
        weights: _,
        share: _,
        strategy: _,
        start: _,
        censor,
        link_failure,
        send,
        link_noise,
        outages,
        attack,
    } = parts;
    let nodes = signals.nodes();
    // A stage that is never reached must not decide the limit.
    let schedule = |values: &NodeValues| {
        let reached = values.stages().iter().filter(|stage| stage.from <= iterations);
        Schedule { stages: reached.map(|stage| (stage.from, stage.values.clone())).collect() }
    };
    let dtras = || match algorithm.sampling_rule::<Dtras>() {
        None => Err(assumes("`dtras` sampling; for `always` and `random`, use mean_square")),
        Some(rule) if !rule.knows_noise() => Err(assumes("`noise: known`")),
        Some(_) if impulses.is_some() || *distribution != Distribution::Gaussian => {
            Err(assumes("Gaussian noise, without impulses"))
        }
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
        (*link_failure == 0.0 && outages.is_empty(), "links that never fail"),
        (send.is_none() && link_noise.is_none() && attack.is_none(), "that whole estimates arrive as they are"),
        (matches!(regressor, Regressor::DelayLine | Regressor::Independent), "Gaussian regressors"),
        (input_noise.is_empty(), "an input without noise"),
        (noise.has_variance() && noise_variance.stages().len() == 1, "a finite noise variance that does not change"),
        (signals.most_clusters() == 1, "one system for all nodes"),
        (
            system.len() <= signals.taps && (system.len() == signals.taps || *random_walk == 0.0),
            "a system as long as the filter",
        ),
        (algorithm.start().windows(2).all(|pair| pair[0] == pair[1]), "that all nodes start from one estimate"),
    ];
    if let Some((_, assumption)) = assumptions.into_iter().find(|(holds, _)| !holds) {
        return Err(assumes(assumption));
    }
    let fixed_weights =
        || algorithm.weights().map(Weights::two_way).ok_or_else(|| assumes("fixed combination weights"));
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
    // The models start at 0, and only the distance to the system matters.
    let tap = |row: Option<&Vec<f64>>, tap: usize| row.and_then(|row| row.get(tap)).copied().unwrap_or(0.0);
    let from_start =
        |system| (0..signals.taps).map(|j| tap(Some(system), j) - tap(algorithm.start().first(), j)).collect();
    let setting = Setting {
        weights,
        order,
        update,
        step_size: schedule(step_size.expect("LMS and NLMS have one")),
        input_variance: input_variance.clone(),
        correlation,
        noise_variance: noise.power(1),
        system: from_start(system),
        changes: changes.iter().map(|change| (change.at, from_start(&change.system))).collect(),
        random_walk: *random_walk,
    };
    model.check(&setting).map_err(|error| error.0)?;
    let basis = Basis::of(&model, &setting, *regressor == Regressor::Independent);
    Ok((model, setting, basis))
}
