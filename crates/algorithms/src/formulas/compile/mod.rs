//! From an algorithm's formulas to tapes.
//!
//! [`rewrite`] rewrites a body for the algorithm's links, [`stretches`] cuts a strategy at its calls, [`patterns`] picks a
//! kernel for each value, [`lower`] lists them, and [`place`] gives the values registers.

mod lower;
mod patterns;
mod place;
mod rewrite;
pub(crate) mod sending;
pub(crate) mod stretches;

use std::collections::HashMap;
use std::sync::Arc;

use difflab_formula::{Body, Builder, Charge, Id, Input, Operation, Output, OverLinks, Program, Shape};

use super::bound::Bound;
use super::tape::{Combiner, Compiled, Cost, Counted, Ending, Extent, Place, Routine, Tape};
use crate::stages::buffers::NUMBER_BITS;
use crate::stages::channel::Sender;
use crate::stages::links::Links;
use crate::stages::pipeline::Needs;
use crate::strategy::{Buffer, W};
use lower::Lowering;
use place::Registers;
pub(crate) use rewrite::messages;

/// Compiles the bodies of one rule, which share its registers.
pub(crate) struct Compiler<'a> {
    rule: Arc<Bound>,
    links: &'a Links,
    registers: Registers,
    routines: Vec<Routine>,
    /// A strategy's random numbers, which all its stretches must agree on.
    draws: HashMap<Input, Place>,
}

impl<'a> Compiler<'a> {
    pub fn new(rule: Arc<Bound>, links: &'a Links) -> Self {
        let mut registers = Registers::default();
        rule.rule.states.iter().for_each(|state| _ = registers.add(state.shape, Extent::Network));
        registers.add(Shape::VECTOR, Extent::Uniform);
        Self { rule, links, registers, routines: Vec::new(), draws: HashMap::new() }
    }

    pub fn finish(mut self) -> Compiled {
        let rule = self.rule.clone();
        let start = |(place, state): (usize, &difflab_formula::State)| {
            let mut builder = Builder::from(state.start.clone());
            let first = builder.spread(builder.program.outputs[0].1, state.shape);
            builder.program.outputs = vec![(Output::State(place), first)];
            let stream = format!("first {} of {}", state.name, self.routines[0].stream);
            Routine { stream, ..self.routine(None, builder.finish(), None).0 }
        };
        let starts = rule.rule.states.iter().enumerate().map(start).collect();
        Compiled { rule, registers: self.registers.all, starts, routines: self.routines }
    }

    /// Adds the `sample` body. Like the other methods, it gives the routine's number.
    pub fn sample(&mut self) -> usize {
        let (mut routine, kept) = self.whole_body(Body::Sample, W, None);
        routine.ending = Ending::Decide(kept.expect("it has a result"));
        self.add(routine)
    }

    pub fn learn(&mut self) -> usize {
        let (routine, _) = self.whole_body(Body::Learn, W, None);
        self.add(routine)
    }

    /// Adds the `adapt` body, to work in place on a buffer.
    pub fn adapt(&mut self, buffer: Buffer) -> usize {
        let (routine, _) = self.whole_body(Body::Adapt, buffer, Some(buffer));
        self.add(routine)
    }

    /// The same for an estimate that visits the nodes in order.
    pub fn relay(&mut self) -> usize {
        let (routine, _) = self.whole_body(Body::Adapt, W, Some(W));
        self.add(Routine { ending: Ending::Relay, ..routine })
    }

    /// Adds the `send` body, to make messages of a buffer. An attacker knows all, and pays for nothing.
    pub fn send(&mut self, buffer: Buffer, sender: Sender) -> usize {
        let written = self.rule.rule.body(Body::Send).expect("it is a rule that sends");
        let program = match sender {
            Sender::Honest => sending::honest(rewrite::hearing(written, self.links), self.links.censor),
            Sender::Attacker => sending::forged(written),
        };
        let (program, is_masked) =
            (rewrite::on_buffers(&program, [W, buffer], true), sender == Sender::Honest && self.links.censor);
        let (mut routine, bits) = self.masked_routine(Some(Body::Send), program, Some(Input::Message), is_masked);
        if sender == Sender::Attacker {
            (routine.stream, routine.numbers) = ("attack".into(), Vec::new());
        }
        self.add(Routine { ending: Ending::Send { buffer, sender, bits }, ..routine })
    }

    pub fn combine(&mut self, from: Buffer, to: Buffer, needs: Needs) -> usize {
        let written = self.rule.rule.body(Body::Combine).expect("it is a combination rule");
        let (messages, (program, ends_in)) = (rewrite::messages(written).len() as u32, rewrite::weighted_sum(written));
        let program =
            rewrite::on_buffers(&rewrite::hearing(&program, self.links), [W, from], self.links.message.is_some());
        let (routine, kept) = self.routine(Some(Body::Combine), program, (ends_in == rewrite::Sum::None).then_some(to));
        let by = match (ends_in, kept) {
            (rewrite::Sum::None, _) => Combiner::Tape,
            (_, Some(weights)) => Combiner::Weights(weights),
            (_, None) => Combiner::FixedWeights,
        };
        self.add(Routine { ending: Ending::Combine { from, to, needs, by }, messages, ..routine })
    }

    /// Adds one stretch of the strategy.
    pub fn stretch(&mut self, stretch: &stretches::Stretch) -> usize {
        let (routine, _) =
            self.routine(Some(Body::Strategy), rewrite::hearing(&stretch.program, self.links), stretch.to);
        let is_extra = |&&is_combined: &&bool| !(is_combined && self.links.combines);
        self.add(Routine { messages: stretch.heard.iter().filter(is_extra).count() as u32, ..routine })
    }

    fn add(&mut self, routine: Routine) -> usize {
        self.routines.push(routine);
        self.routines.len() - 1
    }

    fn whole_body(&mut self, body: Body, estimate: Buffer, to: Option<Buffer>) -> (Routine, Option<Place>) {
        let written = self.rule.rule.body(body).expect("the rule has this body");
        let (messages, mut program) = (rewrite::messages(written).len() as u32, rewrite::hearing(written, self.links));
        if body == Body::Adapt {
            program = if self.links.share.is_empty() {
                rewrite::on_own_sample(program)
            } else {
                rewrite::on_shared(&program)
            };
        }
        let (routine, kept) = self.routine(Some(body), rewrite::on_buffers(&program, [estimate; 2], false), to);
        (Routine { messages, ..routine }, kept)
    }

    /// The program's result goes `to` a buffer, or else stays in the register that this gives too.
    fn routine(&mut self, body: Option<Body>, program: Program, to: Option<Buffer>) -> (Routine, Option<Place>) {
        let is_masked = body == Some(Body::Adapt) && self.links.share.is_empty();
        self.masked_routine(body, program, to.map(|buffer| Input::Buffer(buffer.0)), is_masked)
    }

    /// The same for any `home` of the result. If it `is_masked`, nothing lasting changes at a node that is not sampled.
    fn masked_routine(
        &mut self,
        body: Option<Body>,
        program: Program,
        home: Option<Input>,
        is_masked: bool,
    ) -> (Routine, Option<Place>) {
        let varying = self.varying(&program);
        let mut inputs = if body == Some(Body::Strategy) { self.draws.clone() } else { HashMap::new() };
        let (setup, stored) = self.setup(&program, &varying, &mut inputs);

        let mut main = Lowering::new(&program, &self.rule, &mut self.registers, &mut inputs, &stored);
        // Only the last stretch of a strategy assigns states.
        main.ends_buffers = body == Some(Body::Strategy);
        // Shared samples are charged whole.
        let hears_samples = body == Some(Body::Adapt) && !self.links.share.is_empty();
        let told = rewrite::numbers(&program).into_iter().filter(|_| body.is_some() && !hears_samples);
        let told: Vec<_> =
            told.map(|id| (main.keep(id, true), if program.is_truth(id) { 1.0 } else { NUMBER_BITS })).collect();
        let mut outputs = Vec::new();
        for &(output, id) in &program.outputs {
            outputs.push(match (output, home) {
                (Output::State(place), _) => main.store(id, Input::State(place)),
                (Output::Entries, _) => main.store(id, Input::Entries),
                (Output::Result, Some(home)) => main.store(id, home),
                (Output::Result, None) | (Output::Bits, _) => main.keep(id, true),
            });
        }
        let is_samples = |id: usize| program[id].operation == Operation::Input(Input::Sampled);
        let counted: Vec<_> = program
            .charges
            .iter()
            .map(|charge| (!is_samples(charge.when)).then(|| main.keep(charge.when, false)))
            .collect();
        let (main, places) = main.finish(is_masked);
        let numbers = told.into_iter().map(|(node, price)| (places[node], price)).collect();

        let cost = |(charge, node): (&Charge, Option<usize>)| {
            self.cost(charge, &program, &varying, node.map(|node| places[node]))
        };
        let costs = program.charges.iter().zip(counted).map(cost).collect();
        if body == Some(Body::Strategy) {
            self.draws.extend(inputs.iter().filter(|(input, _)| matches!(input, Input::Uniform(_) | Input::Normal(_))));
        }
        let outputs: Vec<Place> = outputs.into_iter().map(|node| places[node]).collect();
        let in_register = if home.is_none() { Output::Result } else { Output::Bits };
        let kept = program.outputs.iter().position(|(output, _)| *output == in_register).map(|place| outputs[place]);
        let (inputs, ending): (Vec<_>, _) = (inputs.into_iter().collect(), Ending::Nothing);
        let lent = inputs.iter().copied().filter(|(_, place)| place.extent == Extent::Lent).collect();
        // A formula's first sampling body has the coins of a Rust rule.
        let stream = body.map_or("", |body| if body == Body::Sample { "sampling" } else { body.key() }).into();
        (
            Routine { body, stream, program, setup, main, inputs, lent, outputs, costs, messages: 0, numbers, ending },
            kept,
        )
    }

    /// For each value, whether it must be computed at every instant.
    fn varying(&self, program: &Program) -> Vec<bool> {
        let weights_vary = self.links.can_fail() || self.links.weights.is_empty();
        program.follows_from(|value| match value.operation {
            Operation::Input(Input::Weight) | Operation::Mix => weights_vary,
            Operation::OverLinks(OverLinks::Median | OverLinks::Trimmed) => self.links.can_fail(),
            Operation::Input(input) => !input.is_setting(),
            _ => false,
        })
    }

    /// The tape of the numbers that do not vary, and where it stores each.
    fn setup(
        &mut self,
        program: &Program,
        varying: &[bool],
        inputs: &mut HashMap<Input, Place>,
    ) -> (Tape, HashMap<Id, Place>) {
        let (fixed, nothing_stored) = (fixed_numbers(program, varying), HashMap::new());
        let mut setup = Lowering::new(program, &self.rule, &mut self.registers, inputs, &nothing_stored);
        setup.patterns.is_setup = true;
        let wanted: Vec<_> = fixed.iter().map(|&id| setup.keep(id, false)).collect();
        let (tape, places) = setup.finish(false);
        (tape, fixed.into_iter().zip(wanted.into_iter().map(|node| places[node])).collect())
    }

    /// A charge that is due where the register `when` holds 1, or else for each sample.
    fn cost(&self, charge: &Charge, program: &Program, varying: &[bool], when: Option<Place>) -> Cost {
        let (on_links, is_fixed) = (program[charge.when].shape.on_links, !varying[charge.when]);
        let of = when.map_or(Counted::Samples, |place| Counted::Ones { place, on_links, is_fixed });
        Cost { each: (charge.per_tap * self.rule.taps + charge.plain) as f64, of }
    }
}

/// The numbers that do not vary, and that an output, a charge, a vector or something that varies needs.
fn fixed_numbers(program: &Program, varying: &[bool]) -> Vec<usize> {
    let is_fixed = |id: usize| !varying[id] && program[id].shape.join(Shape::LINK_NUMBER) == Shape::LINK_NUMBER;
    let roots = program.outputs.iter().map(|&(_, id)| id).chain(program.charges.iter().map(|charge| charge.when));
    let users = (0..program.values.len()).filter(|&id| !is_fixed(id));
    let mut fixed: Vec<_> = roots.chain(users.flat_map(|id| program[id].operands.clone())).collect();
    fixed.retain(|&id| is_fixed(id));
    fixed.sort_unstable();
    fixed.dedup();
    fixed
}
