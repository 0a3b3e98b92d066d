//! From an algorithm's formulas to tapes.
//!
//! [`fit`] rewrites a body for the algorithm's links, [`stretches`] cuts a strategy at its calls, [`patterns`] picks a
//! kernel for each value, [`lower`] lists them, and [`place`] gives the values registers.

mod fit;
mod lower;
mod patterns;
mod place;
pub(crate) mod stretches;

use std::collections::HashMap;
use std::sync::Arc;

use difflab_formula::{Body, Builder, Input, Operation, Output, Program, Shape};

use super::bound::Bound;
use super::tape::{Combiner, Compiled, Cost, Counted, Ending, Extent, Place, Routine};
use crate::stages::links::Links;
use crate::stages::pipeline::Timing;
use crate::strategy::{Buffer, W};
pub(crate) use fit::messages;
use lower::Lowering;
use place::Registers;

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
            self.routine(None, builder.finish(), None).0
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

    pub fn combine(&mut self, from: Buffer, to: Buffer, timing: Timing) -> usize {
        let written = self.rule.rule.body(Body::Combine).expect("it is a combination rule");
        let (messages, (program, ends_in)) = (fit::messages(written), fit::weighted_sum(written));
        let program = fit::on_buffers(&fit::hearing(&program, self.links), [W, from], self.links);
        let (routine, kept) = self.routine(Some(Body::Combine), program, (ends_in == fit::Sum::None).then_some(to));
        let by = match (ends_in, kept) {
            (fit::Sum::None, _) => Combiner::Tape,
            (_, Some(weights)) => Combiner::Weights(weights),
            (_, None) => Combiner::FixedWeights,
        };
        self.add(Routine { ending: Ending::Combine { from, to, timing, by }, messages, ..routine })
    }

    /// Adds one stretch of the strategy.
    pub fn stretch(&mut self, stretch: &stretches::Stretch) -> usize {
        let (routine, _) = self.routine(Some(Body::Strategy), fit::hearing(&stretch.program, self.links), stretch.to);
        self.add(Routine { messages: stretch.messages, ..routine })
    }

    fn add(&mut self, routine: Routine) -> usize {
        self.routines.push(routine);
        self.routines.len() - 1
    }

    fn whole_body(&mut self, body: Body, estimate: Buffer, to: Option<Buffer>) -> (Routine, Option<Place>) {
        let written = self.rule.rule.body(body).expect("the rule has this body");
        let (messages, mut program) = (fit::messages(written), fit::hearing(written, self.links));
        if body == Body::Adapt {
            program = if self.links.share.is_empty() { fit::on_own_sample(program) } else { fit::on_shared(&program) };
        }
        let (routine, kept) = self.routine(Some(body), fit::on_buffers(&program, [estimate; 2], self.links), to);
        (Routine { messages, ..routine }, kept)
    }

    /// The program's result goes `to` a buffer, or else stays in the register that this gives too.
    fn routine(&mut self, body: Option<Body>, program: Program, to: Option<Buffer>) -> (Routine, Option<Place>) {
        let weights_vary = self.links.failure > 0.0 || self.links.weights.is_empty();
        let varying = program.follows_from(|value| match value.operation {
            Operation::Input(Input::Weight) | Operation::Mix => weights_vary,
            Operation::Input(input) => !input.is_setting(),
            _ => false,
        });
        let mut inputs = if body == Some(Body::Strategy) { self.draws.clone() } else { HashMap::new() };
        let fixed = fixed_numbers(&program, &varying);
        let mut setup = Lowering::new(&program, &self.rule, &mut self.registers, &mut inputs, &HashMap::new());
        setup.patterns.is_setup = true;
        let wanted: Vec<_> = fixed.iter().map(|&id| setup.keep(id, false)).collect();
        let (setup, places) = setup.finish(false);
        let stored: HashMap<_, _> = fixed.into_iter().zip(wanted.into_iter().map(|node| places[node])).collect();

        let mut main = Lowering::new(&program, &self.rule, &mut self.registers, &mut inputs, &stored);
        let mut outputs = Vec::new();
        for &(output, id) in &program.outputs {
            outputs.push(match (output, to) {
                (Output::State(place), _) => main.store(id, Input::State(place)),
                (Output::Result, Some(buffer)) => main.store(id, Input::Buffer(buffer.0)),
                (Output::Result, None) => main.keep(id, true),
            });
        }
        let is_samples = |id: usize| program[id].operation == Operation::Input(Input::Sampled);
        let counted: Vec<_> = program
            .charges
            .iter()
            .map(|charge| (!is_samples(charge.when)).then(|| main.keep(charge.when, false)))
            .collect();
        let (main, places) = main.finish(body == Some(Body::Adapt) && self.links.share.is_empty());

        let cost = |(charge, node): (&difflab_formula::Charge, Option<usize>)| {
            let (on_links, is_fixed) = (program[charge.when].shape.on_links, !varying[charge.when]);
            let of = node.map_or(Counted::Samples, |node| Counted::Ones { place: places[node], on_links, is_fixed });
            Cost { each: (charge.per_tap * self.rule.taps + charge.plain) as f64, of }
        };
        let costs = program.charges.iter().zip(counted).map(cost).collect();
        if body == Some(Body::Strategy) {
            self.draws.extend(inputs.iter().filter(|(input, _)| matches!(input, Input::Uniform(_) | Input::Normal(_))));
        }
        let outputs: Vec<Place> = outputs.into_iter().map(|node| places[node]).collect();
        let result = program.outputs.iter().position(|(output, _)| *output == Output::Result);
        let kept = result.filter(|_| to.is_none()).map(|place| outputs[place]);
        let (inputs, ending): (Vec<_>, _) = (inputs.into_iter().collect(), Ending::Nothing);
        let lent = inputs.iter().copied().filter(|(_, place)| place.extent == Extent::Lent).collect();
        (Routine { body, program, setup, main, inputs, lent, outputs, costs, messages: 0, ending }, kept)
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
