//! Which parts do not fit together, and why.

use std::sync::Arc;

use difflab_formula::{Body, Input, Operation, Program};

use super::assembly::uses_links;
use super::{Algorithm, Rules, Weighting};
use crate::formulas::compile::{messages, sending};
use crate::sampling::{Always, Random, design};
use crate::{Choice, Error, Kind, Parts, Signals, Strategy};

pub(super) fn check(algorithm: &Algorithm, parts: &Parts) -> Result<(), Error> {
    let (rules, centralized) = (&algorithm.rules, algorithm.links.has_centre);
    let (censor, fails, shares) = (parts.censor, parts.link_failure > 0.0, rules.share.is_some());
    let any_body = |has: fn(&Program) -> bool| rules.bodies().any(|(.., program)| has(program));
    let is_none = parts.combine == Some(Choice::named("none")) && rules.combine.is_none();
    let silent = is_none && !shares && !any_body(uses_links);
    let never_combines = !centralized && algorithm.pipeline.sent().next().is_none();
    let no_links = "this strategy has one estimate and uses no links; remove this key";
    let is_incremental = rules.strategy.rust() == Some(&Strategy::Incremental);
    let on_channel = [
        ("send", parts.send.is_some()),
        ("link_noise", parts.link_noise.is_some()),
        ("attack", parts.attack.is_some()),
    ];
    let channel_key = on_channel.into_iter().find(|key| key.1).map(|key| key.0);
    let (uses_channel, channel_key) = (channel_key.is_some(), channel_key.unwrap_or_default());
    let refusals = [
        (centralized && parts.combine.is_some(), "combine", no_links),
        (centralized && shares, "share", no_links),
        (centralized && fails, "link_failure", no_links),
        (centralized && uses_channel, channel_key, no_links),
        (centralized && !parts.outages.is_empty(), "outages", no_links),
        (is_incremental && censor, "censor", "every node must pass the estimate on; remove this key"),
        (
            is_incremental
                && rules.bodies().any(|(kind, _, program)| kind == Kind::Adapt && !program.heard().is_empty()),
            "strategy",
            "nodes adapt one after another here, so the adapt rule cannot hear the others",
        ),
        (
            uses_channel && (is_none || never_combines),
            channel_key,
            "this works on the estimates that nodes combine, and here they combine none",
        ),
        (
            uses_channel && any_body(|program| !messages(program).is_empty()),
            channel_key,
            "this works on the vector that nodes combine, and one of the rules hears another, which would get past it",
        ),
        (
            centralized && algorithm.start.windows(2).any(|pair| pair[0] != pair[1]),
            "start",
            "this strategy has one estimate; give it one start",
        ),
        (centralized && censor, "censor", "an unsampled node already sends nothing to the centre; remove this key"),
        (
            centralized && any_body(|program| uses_links(program) || mixes(program, true)),
            "strategy",
            "one of its rules hears neighbours, and this strategy uses no links; there a formula can only `mix` numbers, over the whole network",
        ),
        (
            parts.weights.is_some() && rules.combine.is_none(),
            "weights",
            "these are the weights c of a `combine` formula; name fixed weights under `combine` itself",
        ),
        (
            never_combines && (rules.combine.is_some() || matches!(rules.weighting, Weighting::Changing(_))),
            "combine",
            "the strategy never calls `combine(…)`, so this rule would not run",
        ),
        (
            matches!(rules.weighting, Weighting::Changing(_)) && !algorithm.pipeline.combines_adapted(),
            "combine",
            "these weights compare freshly adapted estimates, which only `strategy: atc` exchanges",
        ),
        (
            shares
                && rules.bodies().any(|(kind, _, program)| {
                    kind == Kind::Adapt && (uses_links(program) || mixes(program, false) || mixes(program, true))
                }),
            "share",
            "the adapt rule hears its neighbours itself, so it cannot also be applied to each of their samples",
        ),
        (
            censor && algorithm.sampling_rule::<Always>().is_some(),
            "censor",
            "only unsampled nodes are censored, and every node is always sampled; choose a sampling rule",
        ),
        (
            censor && any_body(|program| !messages(program).is_empty()),
            "censor",
            "one of its rules hears a vector other than a `combine` body's `x`, as `multitask` hears `w`, and a silent node could not send that",
        ),
        (
            algorithm.pipeline.exchanges() > 1 && exchange_shares_state(rules),
            if rules.combine.is_some() { "combine" } else { "send" },
            "each `combine(…)` of the strategy has a state of its own, so the rule's other bodies cannot share it",
        ),
        (silent && censor, "censor", "with `combine: none` no node transmits anyway; remove this key"),
        (silent && fails, "link_failure", "with `combine: none` no link is used; remove this key"),
    ];
    refusals.into_iter().find(|refusal| refusal.0).map_or(Ok(()), |(_, key, reason)| Err(Error::new(key, reason)))
}

/// An honest node makes one message, of what it has.
pub(super) fn check_senders(rules: &Rules) -> Result<(), Error> {
    let Some(program) = rules.send.as_ref().and_then(|bound| bound.rule.body(Body::Send)) else { return Ok(()) };
    if sending::form(program).on_links || program.heard().iter().any(|&id| program[id].shape.is_vector) {
        let cause =
            "this rule hears its neighbours' vectors, or makes a message for each link, and only an `attack` can";
        return Err(Error::new("send", cause));
    }
    Ok(())
}

/// With constant regressors, the nodes that are ever sampled must see every tap of a common system.
pub(super) fn check_recovery(algorithm: &Algorithm, signals: &Signals) -> Result<(), Error> {
    let Some(rows) = signals.constant_regressors().filter(|_| signals.clusters.is_empty()) else { return Ok(()) };
    design::check_recovery(rows, |k| algorithm.ever_samples(k)).map_err(|cause| Error::new("sampling", cause))
}

impl Algorithm {
    fn ever_samples(&self, node: usize) -> bool {
        let stages = self.sampling_rule::<Random>().map(|rule| rule.probability.stages());
        stages.is_none_or(|stages| stages.iter().any(|stage| stage.values[node] > 0.0))
    }

    /// Whether, with constant regressors, some nodes that learn one system from each other do not see all its taps.
    pub fn leaves_taps_unseen(&self, signals: &Signals) -> bool {
        let Some(rows) = signals.constant_regressors() else { return false };
        let is_blind = |team: &[usize]| {
            let own: Vec<_> = team.iter().map(|&k| rows[k].clone()).collect();
            design::check_recovery(&own, |place| self.ever_samples(team[place])).is_err()
        };
        self.groups.iter().cloned().any(|mut group| {
            group.sort_by_key(|&k| signals.cluster(k));
            group.chunk_by(|&a, &b| signals.cluster(a) == signals.cluster(b)).any(is_blind)
        })
    }
}

/// Whether a body that runs for each exchange works on a state that another kind of body assigns, or the reverse.
fn exchange_shares_state(rules: &Rules) -> bool {
    let (exchanging, others): (Vec<_>, Vec<_>) =
        rules.bodies().partition(|(kind, ..)| matches!(kind, Kind::Send | Kind::Combine));
    exchanging.iter().any(|&(_, bound, own)| {
        let passes = |from: &Program, to: &Program| {
            (0..bound.rule.states.len()).any(|state| from.assigns_state(state) && to.reads(Input::State(state)))
        };
        others.iter().any(|&(_, rule, other)| Arc::ptr_eq(rule, bound) && (passes(other, own) || passes(own, other)))
    })
}

/// Whether a program takes a neighbourhood's mean of vectors, or else of numbers.
fn mixes(program: &Program, vectors: bool) -> bool {
    program.values.iter().any(|value| value.operation == Operation::Mix && value.shape.is_vector == vectors)
}
