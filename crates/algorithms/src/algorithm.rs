//! An algorithm as a choice of parts, and which parts fit together.

use std::{any::Any, sync::Arc};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

use difflab_topology::{Network, Weights};

use crate::registry::Weighting;
use crate::sampling::Always;
use crate::stages::adapt::AnyAdapt;
use crate::stages::links::Links;
use crate::stages::pipeline::Pipeline;
use crate::stages::sampling::AnySampling;
use crate::{Adapt, Bounds, Choice, Error, Kind, Rate, Registry, Sampling, Setup, Signals, Strategy};

/// The parts of an algorithm, as an experiment file names them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parts {
    /// How a node moves its estimate towards a sample.
    #[schemars(schema_with = "adapt_schema")]
    pub adapt: Choice,
    /// When a node takes a sample. The default is `always`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "sampling_schema")]
    pub sampling: Option<Choice>,
    /// How a node weighs its neighbours' estimates. The default is `metropolis`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "combine_schema")]
    pub combine: Option<Choice>,
    /// Fixed weights for adapting on neighbours' samples too. The default is `none`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "combine_schema")]
    pub share: Option<Choice>,
    /// The order in which nodes adapt and combine.
    #[serde(default)]
    pub strategy: Strategy,
    /// Whether a node that is not sampled also stays silent.
    #[serde(default)]
    pub censor: bool,
    /// The chance that a link is down, both ways, at an instant.
    #[serde(default)]
    pub link_failure: f64,
}

impl Parts {
    /// The same parts, with the default sampling and combination rules named.
    pub fn with_defaults(&self) -> Self {
        let combines = self.strategy.uses_links();
        let sampling = self.sampling.clone().or(Some(Choice::named("always")));
        let combine = self.combine.clone().or(combines.then(|| Choice::named("metropolis")));
        Self { sampling, combine, ..self.clone() }
    }

    /// The instants at which a scheduled parameter of any rule takes a new value.
    pub fn scheduled_changes(&self) -> Vec<usize> {
        let choices = [&self.sampling, &self.combine, &self.share].into_iter().flatten().chain([&self.adapt]);
        choices.flat_map(Choice::stage_starts).filter(|&from| from > 1).collect()
    }
}

fn adapt_schema(_: &mut SchemaGenerator) -> Schema {
    Kind::Adapt.reference()
}

fn sampling_schema(_: &mut SchemaGenerator) -> Schema {
    Kind::Sampling.reference()
}

fn combine_schema(_: &mut SchemaGenerator) -> Schema {
    Kind::Combine.reference()
}

/// Checked parts, ready to run.
pub struct Algorithm {
    pub(crate) adapt: Arc<dyn AnyAdapt>,
    pub(crate) sampling: Arc<dyn AnySampling>,
    pub(crate) weighting: Weighting,
    pub(crate) links: Links,
    pub(crate) pipeline: Pipeline,
    pub(crate) scheduled_changes: Vec<usize>,
    /// The sets of nodes that learn from each other.
    pub(crate) groups: Vec<Vec<usize>>,
}

impl Algorithm {
    /// Builds the rules, and refuses a combination of parts that makes no sense.
    pub fn new(
        parts: &Parts,
        rules: &Registry,
        network: &Network,
        signals: &Signals,
        seed: u64,
    ) -> Result<Self, Error> {
        let parts = &parts.with_defaults();
        let Parts { strategy, censor, .. } = *parts;
        let link_failure = Bounds::PROBABILITY.check("link_failure", parts.link_failure)?;
        let or_none = |choice: &Option<Choice>| choice.clone().unwrap_or_else(|| Choice::named("none"));
        let centralized = !strategy.uses_links();

        let setup = Setup { network, signals, seed, step_size: None };
        let adapt = rules.adapt.build(&parts.adapt, &setup).map_err(|error| error.within("adapt"))?;
        let setup = Setup { step_size: adapt.step_size(), ..setup };
        let sampling = rules.sampling.build(&or_none(&parts.sampling), &setup).map_err(|e| e.within("sampling"))?;
        let weighting =
            rules.combine.build(&or_none(&parts.combine), &setup).map_err(|error| error.within("combine"))?;
        let share = match rules.combine.build(&or_none(&parts.share), &setup).map_err(|e| e.within("share"))? {
            Weighting::Fixed(weights) => Some(weights).filter(|weights| !weights.is_identity()),
            Weighting::Changing(_) => {
                return Err(Error::new("share", "this rule weighs estimates, not samples; choose fixed weights"));
            }
        };

        let no_links = "a centralized algorithm has one estimate and uses no links; remove this key";
        let silent = parts.combine == Some(Choice::named("none")) && share.is_none();
        let refusals = [
            (centralized && parts.combine.is_some(), "combine", no_links),
            (centralized && share.is_some(), "share", no_links),
            (centralized && link_failure > 0.0, "link_failure", no_links),
            (centralized && censor, "censor", "an unsampled node already sends nothing to the centre; remove this key"),
            (
                matches!(weighting, Weighting::Changing(_)) && !strategy.combines_adapted(),
                "combine",
                "these weights compare freshly adapted estimates, which only `strategy: atc` exchanges",
            ),
            (
                censor && (sampling.as_ref() as &dyn Any).is::<Always>(),
                "censor",
                "only unsampled nodes are censored, and every node is always sampled; choose a sampling rule",
            ),
            (silent && censor, "censor", "with `combine: none` no node transmits anyway; remove this key"),
            (silent && link_failure > 0.0, "link_failure", "with `combine: none` no link is used; remove this key"),
        ];
        if let Some((_, key, reason)) = refusals.into_iter().find(|refusal| refusal.0) {
            return Err(Error::new(key, reason));
        }
        let fixed = match &weighting {
            Weighting::Fixed(weights) => Some(weights),
            Weighting::Changing(_) => None,
        };
        let mut links = Links::new(&network.graph, fixed, share.as_ref());
        (links.failure, links.censor, links.has_centre) = (link_failure, censor, centralized);
        let pipeline = Pipeline::new(strategy.stages(), fixed.is_none());
        let nodes = 0..network.graph.nodes();
        let groups = match (centralized, links.combines || share.is_some()) {
            (true, _) => vec![nodes.collect()],
            (false, true) => network.graph.components(),
            (false, false) => nodes.map(|node| vec![node]).collect(),
        };
        let scheduled_changes = parts.scheduled_changes();
        Ok(Self { adapt, sampling, weighting, links, pipeline, scheduled_changes, groups })
    }

    /// The adapt rule, if it is an `R`.
    pub fn adapt_rule<R: Adapt>(&self) -> Option<&R> {
        (self.adapt.as_ref() as &dyn Any).downcast_ref()
    }

    /// The sampling rule, if it is an `R`.
    pub fn sampling_rule<R: Sampling>(&self) -> Option<&R> {
        (self.sampling.as_ref() as &dyn Any).downcast_ref()
    }

    /// How its share of sampled nodes behaves.
    pub fn rate(&self) -> Rate {
        self.sampling.rate()
    }

    /// The combination weights, if they are fixed and the strategy uses them.
    pub fn weights(&self) -> Option<&Weights> {
        match &self.weighting {
            Weighting::Fixed(weights) if !self.links.has_centre => Some(weights),
            _ => None,
        }
    }

    /// `(l, k, weight)` for each sample of a node l on which node k adapts. It is empty if nodes use only their own.
    pub fn shared(&self) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        let links = &self.links;
        let nodes = if links.share.is_empty() { 0 } else { links.nodes() };
        (0..nodes).flat_map(move |k| links.slots(k).map(move |at| (links.members[at] as usize, k, links.share[at])))
    }
}
