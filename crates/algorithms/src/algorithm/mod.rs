//! An algorithm: a choice of parts, checked and ready to run.

mod assembly;
mod conditions;
mod equations;
mod fit;
mod rules;
mod start;

use std::{any::Any, sync::Arc};

use difflab_topology::{Network, Weights};

use crate::formulas::Compiled;
use crate::formulas::bound::Bound;
use crate::record::NamedState;
use crate::stages::adapt::AnyAdapt;
use crate::stages::links::Links;
use crate::stages::pipeline::Pipeline;
use crate::stages::sampling::AnySampling;
use crate::stages::weigh::AnyCombine;
use crate::{Adapt, Error, Parts, Rate, Registry, Sampling, Setup, Signals, Strategy};

pub use equations::Equations;

/// One part of an algorithm.
pub(crate) enum Part<T> {
    Rust(T),
    Formula(Arc<Bound>),
}

impl<T> Part<T> {
    pub fn rust(&self) -> Option<&T> {
        if let Self::Rust(rule) = self { Some(rule) } else { None }
    }

    pub fn formula(&self) -> Option<&Arc<Bound>> {
        if let Self::Formula(rule) = self { Some(rule) } else { None }
    }
}

/// A combination rule in Rust.
pub(crate) enum Weighting {
    Fixed(Weights),
    Changing(Arc<dyn AnyCombine>),
}

/// The rules of an algorithm, built from their parameters.
pub(crate) struct Rules {
    pub adapt: Part<Arc<dyn AnyAdapt>>,
    pub sampling: Part<Arc<dyn AnySampling>>,
    /// The combination rule, or else the weights that its formula knows as c.
    pub weighting: Weighting,
    pub combine: Option<Arc<Bound>>,
    pub share: Option<Weights>,
    pub strategy: Part<Strategy>,
    pub send: Option<Arc<Bound>>,
    pub attack: Option<Arc<Bound>>,
}

/// Checked parts, ready to run.
pub struct Algorithm {
    pub(crate) rules: Rules,
    pub(crate) links: Links,
    pub(crate) pipeline: Pipeline,
    /// One for each machine that the pipeline runs.
    pub(crate) formulas: Vec<Compiled>,
    states: Vec<NamedState>,
    pub(crate) scheduled_changes: Vec<usize>,
    /// The sets of nodes that learn from each other.
    pub(crate) groups: Vec<Vec<usize>>,
    /// w(0), as a row for all nodes or one for each. Empty if it is 0.
    pub(crate) start: Vec<Vec<f64>>,
}

impl Algorithm {
    /// Builds the rules, and refuses a combination of parts that makes no sense.
    pub fn new(
        parts: &Parts,
        registry: &Registry,
        network: &Network,
        signals: &Signals,
        seed: u64,
    ) -> Result<Self, Error> {
        let parts = &parts.with_defaults(network.graph.is_directed());
        let start = start::rows(parts.start.as_ref(), signals).map_err(|error| error.within("start"))?;
        let rules = rules::build(
            parts,
            registry,
            &Setup { network, signals, seed, step_size: None, adapts_by_lms: false, start: &start },
        )?;
        fit::check_senders(&rules)?;
        let algorithm = assembly::assemble(rules, parts, (network, seed), start)?;
        fit::check(&algorithm, parts)?;
        fit::check_recovery(&algorithm, signals).map(|()| algorithm)
    }

    /// The adapt rule, if it is an `R`.
    pub fn adapt_rule<R: Adapt>(&self) -> Option<&R> {
        (self.rules.adapt.rust()?.as_ref() as &dyn Any).downcast_ref()
    }

    /// The adapt rule, if it is a formula.
    pub fn adapt_equations(&self) -> Option<Equations<'_>> {
        self.rules.adapt.formula().map(|rule| Equations(rule))
    }

    /// The rule that makes messages, if there is one.
    pub fn send_equations(&self) -> Option<Equations<'_>> {
        self.rules.send.as_deref().map(Equations)
    }

    /// The sampling rule, if it is an `R`.
    pub fn sampling_rule<R: Sampling>(&self) -> Option<&R> {
        (self.rules.sampling.rust()?.as_ref() as &dyn Any).downcast_ref()
    }

    /// The strategy, unless it is a formula.
    pub fn strategy(&self) -> Option<Strategy> {
        self.rules.strategy.rust().copied()
    }

    /// How its share of sampled nodes behaves.
    pub fn rate(&self) -> Rate {
        match &self.rules.sampling {
            Part::Rust(rule) => rule.rate(),
            Part::Formula(rule) => rule.rate(),
        }
    }

    /// The combination weights, if they are fixed and the strategy uses them.
    pub fn weights(&self) -> Option<&Weights> {
        match &self.rules.weighting {
            Weighting::Fixed(weights) if !self.links.has_centre && self.rules.combine.is_none() => Some(weights),
            _ => None,
        }
    }

    /// The weights on neighbours' samples, unless nodes use only their own.
    pub fn share(&self) -> Option<&Weights> {
        self.rules.share.as_ref()
    }

    /// `(i, k, variance)` of the noise on what each node k hears from a node i. It is empty if there is none.
    pub fn link_noise(&self) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        self.weighted_links().zip(&self.links.noise).map(|((i, k), deviation)| (i, k, deviation * deviation))
    }

    /// `(l, k, weight)` for each sample of a node l on which node k adapts. It is empty if nodes use only their own.
    pub fn shared(&self) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        let links = &self.links;
        let nodes = if links.share.is_empty() { 0 } else { links.nodes() };
        (0..nodes).flat_map(move |k| links.slots(k).map(move |at| (links.members[at] as usize, k, links.share[at])))
    }

    /// `(i, k)` for each weight c_ik that it may have, node by node, with the node's own first.
    pub fn weighted_links(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.links.members.iter().zip(&self.links.listeners).map(|(&from, &to)| (from as usize, to as usize))
    }

    /// w(0), as a row for all nodes or one for each. Empty if it is 0.
    pub fn start(&self) -> &[Vec<f64>] {
        &self.start
    }

    /// The instants after the first at which a parameter of any rule takes a new value.
    pub fn scheduled_changes(&self) -> &[usize] {
        &self.scheduled_changes
    }

    /// The names of the states that can be recorded.
    pub fn state_names(&self) -> impl Iterator<Item = &str> {
        self.states.iter().map(|state| state.name.as_str())
    }

    /// Those of them that lie on links.
    pub fn link_state_names(&self) -> impl Iterator<Item = &str> {
        let states = self.formulas.iter().flat_map(|compiled| &compiled.rule.rule.states);
        states.filter(|state| state.shape.on_links).map(|state| state.name.as_str())
    }

    pub(crate) fn states_named(&self, name: &str) -> impl Iterator<Item = &NamedState> {
        self.states.iter().filter(move |state| state.name == name)
    }

    /// Whether a formula makes the estimates depend on n.
    pub(crate) fn drifts(&self) -> bool {
        self.formulas.iter().any(|compiled| compiled.rule.drifts)
    }

    /// Whether the adapt rule keeps anything.
    pub(crate) fn adapts_with_state(&self) -> bool {
        match &self.rules.adapt {
            Part::Rust(rule) => rule.state_width() > 0,
            Part::Formula(bound) => !bound.rule.states.is_empty(),
        }
    }
}
