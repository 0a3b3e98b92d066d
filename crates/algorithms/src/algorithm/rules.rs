//! Building the rules that an algorithm names.

use std::sync::Arc;

use serde_json::{Map, Value};

use difflab_formula::Body;
use difflab_topology::Weights;

use super::{Part, Rules, Weighting};
use crate::formulas::bound::Bound;
use crate::registry::{Built, Chosen};
use crate::{Bounds, Choice, Error, Kind, Parts, Registry, Setup};

/// `parts` must have their defaults named.
pub(super) fn build(parts: &Parts, registry: &Registry, setup: &Setup) -> Result<Rules, Error> {
    Bounds::PROBABILITY.check("link_failure", parts.link_failure)?;
    let choices = [
        Some(&parts.adapt),
        parts.sampling.as_ref(),
        parts.combine.as_ref(),
        Some(&parts.strategy),
        parts.send.as_ref(),
    ];
    let mut chosen = Vec::new();
    for (kind, choice) in Kind::ALL.into_iter().zip(choices).filter_map(|(kind, choice)| Some((kind, choice?))) {
        chosen.push((kind, registry.find(kind, choice).map_err(|error| error.within(kind.key()))?));
    }
    let mut formulas = bind(&chosen, setup)?;
    let mut formula = |kind: Kind| formulas[kind as usize].take();
    let rust = |kind: Kind, setup: &Setup| match chosen.iter().find(|(other, _)| *other == kind) {
        Some((_, rule)) => rule.build(setup).map_err(|error| error.within(kind.key())),
        None => Ok(None),
    };

    let adapt = match rust(Kind::Adapt, setup)? {
        Some(Built::Adapt(rule)) => Part::Rust(rule),
        _ => Part::Formula(formula(Kind::Adapt).expect("it is one or the other")),
    };
    let step_size = match &adapt {
        Part::Rust(rule) => rule.step_size(),
        Part::Formula(rule) => rule.step_size(),
    };
    let adapts_by_lms =
        adapt.rust().is_some_and(|rule| (rule.as_ref() as &dyn std::any::Any).is::<crate::adapt::Lms>());
    let setup = &Setup { step_size, adapts_by_lms, ..*setup };
    let sampling = match rust(Kind::Sampling, setup)? {
        Some(Built::Sampling(rule)) => Part::Rust(rule),
        _ => Part::Formula(formula(Kind::Sampling).expect("it is one or the other")),
    };
    let strategy = match rust(Kind::Strategy, setup)? {
        Some(Built::Strategy(strategy)) => Part::Rust(strategy),
        _ => Part::Formula(formula(Kind::Strategy).expect("it is one or the other")),
    };
    let (combine, graph) = (formula(Kind::Combine), &setup.network.graph);
    let weighting = match rust(Kind::Combine, setup)? {
        Some(Built::Weights(weights)) => Weighting::Fixed(weights),
        Some(Built::Combine(rule)) => Weighting::Changing(rule),
        _ if strategy.rust().is_some_and(|strategy| !strategy.uses_links()) => Weighting::Fixed(Weights::none(graph)),
        _ => {
            Weighting::Fixed(fixed("weights", &parts.weights, registry, setup)?.unwrap_or_else(|| {
                if graph.is_directed() { Weights::uniform(graph) } else { Weights::metropolis(graph) }
            }))
        }
    };
    let share = fixed("share", &parts.share, registry, setup)?.filter(|weights| !weights.is_identity());
    let attack = parts.attack.as_ref().map(|attack| forgery(&attack.send, registry, setup)).transpose();
    let attack = attack.map_err(|error| error.within("attack"))?;
    Ok(Rules { adapt, sampling, weighting, combine, share, strategy, send: formula(Kind::Send), attack })
}

/// An attacker's rule shares nothing with the honest ones.
fn forgery(choice: &Choice, registry: &Registry, setup: &Setup) -> Result<Arc<Bound>, Error> {
    let chosen = registry.find(Kind::Send, choice).map_err(|error| error.within("send"))?;
    Ok(bind(&[(Kind::Send, chosen)], setup)?[Kind::Send as usize].take().expect("only formulas send"))
}

fn fixed(key: &str, choice: &Option<Choice>, registry: &Registry, setup: &Setup) -> Result<Option<Weights>, Error> {
    let Some(choice) = choice else { return Ok(None) };
    match registry.find(Kind::Combine, choice).and_then(|rule| rule.build(setup)).map_err(|error| error.within(key))? {
        Some(Built::Weights(weights)) => Ok(Some(weights)),
        _ => Err(Error::new(key, "this rule works on estimates as they come; choose fixed weights")),
    }
}

/// The formula of each kind. A rule that serves as several is bound once, to the parameters that any of them gives.
fn bind(chosen: &[(Kind, Chosen)], setup: &Setup) -> Result<[Option<Arc<Bound>>; Kind::ALL.len()], Error> {
    let mut formulas: [Option<Arc<Bound>>; Kind::ALL.len()] = Default::default();
    for (first_kind, first) in chosen {
        let Some(rule) = first.formula().filter(|_| formulas[*first_kind as usize].is_none()) else { continue };
        let uses = || chosen.iter().filter(|(_, other)| other.formula().is_some_and(|other| Arc::ptr_eq(other, rule)));
        let mut given = Map::new();
        for (kind, chosen) in uses() {
            let within = |error: Error| error.within(chosen.name).within(kind.key());
            let own: Option<Map<String, Value>> = match chosen.parameters {
                // As for any rule, a list gives the parameters in their order.
                Value::Array(values) if values.len() <= rule.parameters.len() => {
                    Some(rule.parameters.iter().map(|parameter| parameter.name.clone()).zip(values.clone()).collect())
                }
                named => Error::read(named).map_err(within)?,
            };
            for (key, value) in own.into_iter().flatten() {
                if given.insert(key.clone(), value.clone()).is_some_and(|earlier| earlier != value) {
                    let message = format!("`{}:` gives this rule another value; give it once", first_kind.key());
                    return Err(within(Error::new(key, message)));
                }
            }
        }
        let learns = uses().any(|(kind, _)| *kind == Kind::Sampling).then_some(Body::Learn);
        let bodies: Vec<Body> = uses().map(|(kind, _)| kind.body()).chain(learns).collect();
        let bound = Bound::new(first.name, rule.clone(), &given, &bodies, setup);
        let bound = Arc::new(bound.map_err(|error| error.within(first.name).within(first_kind.key()))?);
        uses().for_each(|(kind, _)| formulas[*kind as usize] = Some(bound.clone()));
    }
    Ok(formulas)
}
