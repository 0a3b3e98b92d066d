//! Lines that could run, but would not do what their author means.

use indexmap::IndexMap;

use crate::syntax::Equation;
use crate::{Binary, Body, Id, Input, Mistake, Operation, Program, Rule, Span, nearest};

/// A body must assign its result, and a line with a slip in its name would silently do nothing. `unread` are the names
/// that were assigned and not read since.
pub(crate) fn check_assignments(
    rule: &Rule,
    body: Body,
    program: &Program,
    last: Option<&Equation>,
    unread: &IndexMap<String, Span>,
) -> Result<(), Mistake> {
    if let Some((result, example)) = body.result().filter(|_| program.result().is_none()) {
        let (span, advice) = match unread.last() {
            Some((name, span)) => (span.clone(), format!("write `{result}` for `{name}`, or add `{result} = {name}`")),
            None => (last.map_or(0..0, |last| last.name_span.clone()), format!("add a line such as `{example}`")),
        };
        return Err(Mistake::new(&span, format!("`{}` never assigns its result, `{result}`", body.key()), advice));
    }
    let states = rule.states.iter().enumerate().filter(|&(place, _)| !program.assigns_state(place));
    let idle: Vec<&str> = states.map(|(_, state)| state.name.as_str()).collect();
    for (name, span) in unread {
        let is_next_value = |state: &&str| name.strip_prefix(*state).is_some_and(|rest| rest.starts_with('_'));
        if let Some(state) = nearest(name, idle.iter().copied()).or(idle.iter().copied().find(is_next_value)) {
            let message = format!("`{name}` is never used, and the state `{state}` is not assigned");
            return Err(Mistake::new(span, message, format!("did you mean `{state}`?")));
        }
    }
    let Some(Equation { name, name_span, .. }) = last.filter(|last| unread.contains_key(&last.name)) else {
        return Ok(());
    };
    let keep = format!("list `{name}` under `state` to keep it");
    let advice = body.result().map_or(keep.clone(), |(result, _)| format!("assign `{result}`, or {keep}"));
    Err(Mistake::new(name_span, format!("`{name}` is never used, so this last line does nothing"), advice))
}

/// A number such as 0.3 would count as true, though it reads as a probability.
pub(crate) fn check_decision(program: &Program, decision: Id, span: &Span) -> Result<(), Mistake> {
    let advice = "for a probability p, write `uniform() < p`; for a number that is 0 or 1, compare it: `flag == 1`";
    match program.is_truth(decision) {
        true => Ok(()),
        false => Err(Mistake::new(span, "`sampled` is true or false, but this is a number", advice)),
    }
}

/// Where each link has a message of its own, a node has no one last message, and no state for those that it sends to.
pub(crate) fn check_messages(program: &Program, span: &Span) -> Result<(), Mistake> {
    let is_kept = |value: &crate::Value| match value.operation {
        Operation::Input(Input::State(_)) => value.shape.on_links,
        operation => operation == Operation::Input(Input::Message),
    };
    if program.result().is_some_and(|message| program[message].shape.on_links) && program.values.iter().any(is_kept) {
        let message = "this makes a message for each link, and so cannot read the last `message` or a `link_state`";
        return Err(Mistake::new(span, message, "keep what it needs in `state`"));
    }
    Ok(())
}

/// In `total(c * x)`, x is the node's own on every link.
pub(crate) fn check_total(program: &Program, term: Id, span: &Span) -> Result<(), Mistake> {
    let (Operation::Binary(Binary::Multiply), &[a, b]) = (program[term].operation, &program[term].operands[..]) else {
        return Ok(());
    };
    let (weight, own) = if program[a].shape.on_links { (a, b) } else { (b, a) };
    let is_estimate = program.is_exchanged(own) || program[own].operation == Operation::Input(Input::Estimate);
    let is_weighed = program[weight].operation == Operation::Input(Input::Weight) && program.varying()[own];
    if program[own].shape.on_links || program[weight].shape.is_vector || !(is_estimate || is_weighed) {
        return Ok(());
    }
    let advice = "write `their(…)` around it for the neighbours' values, or else move it out of `total`";
    Err(Mistake::new(span, "this weighs the node's own value on every link", advice))
}

/// A strategy's states are read and stored once its calls are done. So one that `adapt` or `combine` also works on may
/// not be named before a call. `named` are the places of the states that the strategy has named so far, each with whether
/// it assigned them.
pub(crate) fn check_call(rule: &Rule, called: Body, named: &[(usize, bool, Span)]) -> Result<(), Mistake> {
    let Some(program) = rule.body(called) else { return Ok(()) };
    let clashes = |&&(state, is_assigned, _): &&(usize, bool, Span)| {
        program.assigns_state(state) || (is_assigned && program.reads(Input::State(state)))
    };
    let Some((state, _, span)) = named.iter().find(clashes) else { return Ok(()) };
    let (name, part) = (&rule.states[*state].name, called.key());
    let message = format!("`{name}` is shared with `{part}`, so the strategy can name it only after calling that");
    Err(Mistake::new(span, message, format!("compute it in `{part}`, or move this line below the call")))
}
