//! Putting built rules together: the links that they use, the operations of an instant, and the formulas among those.

use std::collections::HashMap;
use std::sync::Arc;

use difflab_formula::{self as formula, Body, Input, Program, Shape};
use difflab_topology::Network;

use super::{Algorithm, Part, Rules, Weighting, conditions};
use crate::formulas::Compiled;
use crate::formulas::bound::Bound;
use crate::formulas::compile::stretches::{self, Stretch};
use crate::formulas::compile::{Compiler, sending};
use crate::record::NamedState;
use crate::stages::channel::Sender;
use crate::stages::links::{Form, Links};
use crate::stages::mixing::Mixing;
use crate::stages::pipeline::{Operation, Pipeline};
use crate::strategy::{Buffer, POOLED, Stage};
use crate::{Error, Kind, Parts, Strategy};

impl Rules {
    /// Each body that an honest node runs, with its rule, and the kind of part that it belongs to.
    pub(super) fn bodies(&self) -> impl Iterator<Item = (Kind, &Arc<Bound>, &Program)> {
        let parts = [
            (Kind::Adapt, Body::Adapt, self.adapt.formula()),
            (Kind::Sampling, Body::Sample, self.sampling.formula()),
            (Kind::Sampling, Body::Learn, self.sampling.formula()),
            (Kind::Send, Body::Send, self.send.as_ref()),
            (Kind::Combine, Body::Combine, self.combine.as_ref()),
            (Kind::Strategy, Body::Strategy, self.strategy.formula()),
        ];
        parts.into_iter().filter_map(|(kind, body, bound)| Some((kind, bound?, bound?.rule.body(body)?)))
    }
}

/// Whether a program looks at single links, and not only at a weighted mean over them.
pub(super) fn uses_links(program: &Program) -> bool {
    program.values.iter().any(|value| match value.operation {
        formula::Operation::Their | formula::Operation::OverLinks(_) => true,
        operation => matches!(operation, formula::Operation::Input(_)) && value.shape.on_links,
    })
}

pub(super) fn assemble(
    rules: Rules,
    parts: &Parts,
    (network, seed): (&Network, u64),
    start: Vec<Vec<f64>>,
) -> Result<Algorithm, Error> {
    let graph = &network.graph;
    let (mut stages, stretches) = match &rules.strategy {
        Part::Rust(Strategy::Centralized) if rules.adapt.rust().is_some_and(|rule| rule.is_one_at_centre()) => {
            (POOLED.into(), Vec::new())
        }
        Part::Rust(strategy) => (strategy.stages().to_vec(), Vec::new()),
        Part::Formula(bound) => stretches::stages(bound.rule.body(Body::Strategy).expect("it is a strategy")),
    };
    let combine = rules.combine.as_ref().and_then(|bound| bound.rule.body(Body::Combine));
    let hears_exchanged = combine.is_none_or(|program| program.heard().into_iter().any(|id| program.is_exchanged(id)));
    let combines = stages.iter().any(|stage| matches!(stage, Stage::Combine { .. }));

    let fixed = match &rules.weighting {
        Weighting::Fixed(weights) => Some(weights),
        Weighting::Changing(_) => None,
    };
    let starts_with_links =
        |bound: &Bound| bound.rule.states.iter().any(|state| state.shape.on_links || uses_links(&state.start));
    let listens =
        combine.is_some() || rules.bodies().any(|(_, bound, program)| uses_links(program) || starts_with_links(bound));
    let mut links = Links::new(graph, fixed, rules.share.as_ref(), listens);
    links.has_centre = rules.strategy.rust().is_some_and(|strategy| !strategy.uses_links());
    (links.failure, links.censor) = (parts.link_failure, parts.censor);
    links.combines = (links.combines || combine.is_some()) && hears_exchanged && combines;
    conditions::apply(&mut links, parts, network, seed)?;
    let [send, forge] =
        [&rules.send, &rules.attack].map(|bound| bound.as_ref().and_then(|bound| bound.rule.body(Body::Send)));
    (links.message, links.forged) =
        (send.map(sending::form).or(parts.censor.then(Form::default)), forge.map(sending::form));
    let rule_fills_gaps = links.message.is_some_and(|form| form.has_entries) && (combine.is_some() || fixed.is_none());
    links.differ = !links.noise.is_empty() || forge.is_some() || rule_fills_gaps;
    links.mixing = Mixing::of(&links);
    stages.retain(|stage| {
        !matches!(stage, Stage::Learn)
            || rules.sampling.formula().is_none_or(|bound| bound.rule.body(Body::Learn).is_some())
    });

    let reads_estimate =
        fixed.is_none() || [combine, send, forge].into_iter().flatten().any(|program| program.reads(Input::Estimate));
    let mut pipeline = Pipeline::new(&stages, reads_estimate);
    pipeline.operations = pipeline.operations.iter().flat_map(|&operation| with_channel(operation, &links)).collect();
    let mut machines = Machines { links: &links, all: Vec::new() };
    for operation in &mut pipeline.operations {
        *operation = machines.stand_in(*operation, &rules, &stretches).unwrap_or(*operation);
    }
    let states = named_states(&rules, &machines);
    let mut formulas: Vec<_> = machines.all.into_iter().map(|machine| machine.compiler.finish()).collect();
    separate_streams(&mut formulas);

    let hears = rules.bodies().any(|(_, _, program)| program.heard().iter().any(|&id| program[id].shape.is_vector));
    let nodes = 0..graph.nodes();
    let groups = match (links.has_centre, links.combines || rules.share.is_some() || hears) {
        (true, _) => vec![nodes.collect()],
        (false, true) => graph.components(),
        (false, false) => nodes.map(|node| vec![node]).collect(),
    };
    let mut scheduled_changes = parts.scheduled_changes();
    scheduled_changes.extend(rules.bodies().flat_map(|(_, bound, _)| bound.scheduled_changes()));
    scheduled_changes.extend(rules.attack.iter().flat_map(|bound| bound.scheduled_changes()));
    Ok(Algorithm { rules, links, pipeline, formulas, states, scheduled_changes, groups, start })
}

/// An operation, with what attackers and links do around it.
fn with_channel(operation: Operation, links: &Links) -> Vec<Operation> {
    match operation {
        Operation::Send(buffer) if links.forged.is_some() => vec![operation, Operation::Forge(buffer)],
        Operation::Combine { from, .. } if links.differ => vec![Operation::Receive(from), operation],
        _ => vec![operation],
    }
}

/// Numbers the routines that would draw the same random numbers, as those of two exchanges would.
fn separate_streams(formulas: &mut [Compiled]) {
    let mut counts = HashMap::<String, usize>::new();
    for routine in formulas.iter_mut().flat_map(|rule| rule.routines.iter_mut().chain(&mut rule.starts)) {
        let earlier = *counts.entry(routine.stream.clone()).and_modify(|count| *count += 1).or_default();
        if earlier > 0 {
            routine.stream += &format!(" {earlier}");
        }
    }
}

/// A machine for each formula rule. One that sends or combines has one for each exchange, so that each has a state of its own.
struct Machines<'a> {
    links: &'a Links,
    all: Vec<Machine<'a>>,
}

struct Machine<'a> {
    bound: Arc<Bound>,
    compiler: Compiler<'a>,
    /// The buffer that it sends or combines.
    exchanged: Option<Buffer>,
    has_combined: bool,
}

impl Machines<'_> {
    /// What does an operation's work, if that is a formula.
    fn stand_in(&mut self, operation: Operation, rules: &Rules, stretches: &[Stretch]) -> Option<Operation> {
        let (body, bound) = match operation {
            Operation::Decide => (Body::Sample, rules.sampling.formula()?),
            Operation::Learn => (Body::Learn, rules.sampling.formula()?),
            Operation::Adapt(_) | Operation::Relay => (Body::Adapt, rules.adapt.formula()?),
            Operation::Send(_) => (Body::Send, rules.send.as_ref()?),
            Operation::Forge(_) => (Body::Send, rules.attack.as_ref()?),
            Operation::Combine { .. } => (Body::Combine, rules.combine.as_ref()?),
            Operation::Compute { .. } => (Body::Strategy, rules.strategy.formula()?),
            _ => return None,
        };
        let exchanged = match operation {
            Operation::Send(buffer) | Operation::Forge(buffer) | Operation::Combine { from: buffer, .. } => {
                Some(buffer)
            }
            _ => None,
        };
        let fits = |machine: &Machine| {
            let is_taken = machine.exchanged.zip(exchanged).is_some_and(|(own, other)| own != other);
            Arc::ptr_eq(&machine.bound, bound) && !is_taken && !(body == Body::Combine && machine.has_combined)
        };
        let machine = self.all.iter().position(fits).unwrap_or_else(|| {
            self.all.push(Machine {
                bound: bound.clone(),
                compiler: Compiler::new(bound.clone(), self.links),
                exchanged: None,
                has_combined: false,
            });
            self.all.len() - 1
        });
        let Machine { compiler, exchanged: own, has_combined, .. } = &mut self.all[machine];
        (*own, *has_combined) = (own.or(exchanged), *has_combined || body == Body::Combine);
        let routine = match operation {
            Operation::Adapt(buffer) => compiler.adapt(buffer),
            Operation::Relay => compiler.relay(),
            Operation::Send(buffer) => compiler.send(buffer, Sender::Honest),
            Operation::Forge(buffer) => compiler.send(buffer, Sender::Attacker),
            Operation::Combine { from, to, needs } => compiler.combine(from, to, needs),
            Operation::Compute { stretch } => compiler.stretch(&stretches[stretch]),
            Operation::Decide => compiler.sample(),
            _ => compiler.learn(),
        };
        Some(Operation::Formula { machine, routine, body })
    }
}

fn named_states(rules: &Rules, machines: &Machines) -> Vec<NamedState> {
    let in_rust = [
        (Kind::Adapt, rules.adapt.rust().map(|rule| rule.state_names())),
        (Kind::Sampling, rules.sampling.rust().map(|rule| rule.state_names())),
    ];
    let mut states = Vec::new();
    for (kind, names) in in_rust {
        let named = |(place, name): (usize, &&str)| NamedState {
            name: name.to_string(),
            shape: Shape::NUMBER,
            kind,
            place,
            machine: None,
        };
        states.extend(names.into_iter().flatten().enumerate().map(named));
    }
    for (kind, bound, _) in rules.bodies() {
        let machine = machines.all.iter().position(|machine| Arc::ptr_eq(&machine.bound, bound));
        if machine.is_some() && states.iter().all(|state| state.machine != machine) {
            let all = bound.rule.states.iter().enumerate();
            states.extend(all.map(|(place, state)| NamedState {
                name: state.name.clone(),
                shape: state.shape,
                kind,
                place,
                machine,
            }));
        }
    }
    states
}
