//! A strategy's formula as a list of stages, so that it runs like a built-in one.
//!
//! Each call of `adapt` or `combine` is a stage. A *stretch* of arithmetic computes the argument of a call, and the last
//! one computes w and the state. Nothing that the strategy has named changes before that, since the checker refuses it,
//! so each stretch can start from the same values.

use std::collections::HashMap;

use difflab_formula::{Builder, Id, Input, Operation, Output, Part, Program};

use crate::strategy::{Buffer, Stage, W};

pub(crate) struct Stretch {
    pub program: Program,
    /// Where its result goes.
    pub to: Option<Buffer>,
    /// The vectors that the whole strategy hears, if this is its last stretch, each with whether it also combines them.
    pub heard: Vec<bool>,
}

pub(crate) fn stages(program: &Program) -> (Vec<Stage>, Vec<Stretch>) {
    let mut list = List { program, held: HashMap::new(), stages: vec![Stage::Decide], stretches: Vec::new() };
    list.held.extend((0..program.values.len()).find(|&id| is_estimate(program, id)).map(|id| (id, W)));
    let calls: Vec<Id> =
        (0..program.values.len()).filter(|&id| matches!(program[id].operation, Operation::Call(..))).collect();
    let result = program.result().expect("it has one");
    let mut sent = Vec::new();
    for &call in &calls {
        let from = list.in_buffer(program[call].operands[0]);
        let combines = matches!(program[call].operation, Operation::Call(Part::Combine, _));
        let mut to = list.new_buffer();
        list.held.insert(call, to);
        if call == result && calls.last() == Some(&call) && !(combines && from == W) && !list.state_needs_estimate() {
            to = W;
            list.held.insert(call, W);
        }
        if combines && !sent.contains(&from) {
            sent.push(from);
            list.stages.extend((from != W).then_some(Stage::Send(from)));
        }
        list.stages.push(if combines { Stage::Combine { from, to } } else { Stage::Adapt { from, to } });
    }

    let is_done = list.held.get(&result) == Some(&W);
    let outputs = program.outputs.iter().copied().filter(|&(output, _)| !(is_done && output == Output::Result));
    let last = list.part(outputs.collect(), true);
    if !last.values.is_empty() {
        list.add(last, (!is_done).then_some(W));
    }
    if let Some(last) = list.stretches.last_mut() {
        let is_combine = |call: &&Id| matches!(program[**call].operation, Operation::Call(Part::Combine, _));
        let is_combined = |id: Id| calls.iter().filter(is_combine).any(|&call| program[call].operands[0] == id);
        last.heard = super::rewrite::messages(program).into_iter().map(is_combined).collect();
    }
    // w itself is sent as the instant ends, so that a censored node sends it when it has just been sampled.
    list.stages.extend(sent.contains(&W).then_some(Stage::Send(W)).into_iter().chain([Stage::Learn]));
    (list.stages, list.stretches)
}

fn is_estimate(program: &Program, id: Id) -> bool {
    program[id].operation == Operation::Input(Input::Estimate)
}

struct List<'a> {
    program: &'a Program,
    /// The values that are in a buffer by now.
    held: HashMap<Id, Buffer>,
    stages: Vec<Stage>,
    stretches: Vec<Stretch>,
}

impl List<'_> {
    fn new_buffer(&self) -> Buffer {
        Buffer(1 + self.held.values().map(|buffer| buffer.0).max().unwrap_or(W.0))
    }

    fn in_buffer(&mut self, id: Id) -> Buffer {
        if !self.held.contains_key(&id) {
            let to = self.new_buffer();
            self.add(self.part(vec![(Output::Result, id)], false), Some(to));
            self.held.insert(id, to);
        }
        self.held[&id]
    }

    /// Whether the last stretch needs w as the instant began, for anything but the result.
    fn state_needs_estimate(&self) -> bool {
        let states = self.program.outputs.iter().copied().filter(|&(output, _)| output != Output::Result);
        self.part(states.collect(), true).reads(Input::Buffer(W.0))
    }

    /// The program that computes these outputs from the buffers.
    fn part(&self, outputs: Vec<(Output, Id)>, is_charged: bool) -> Program {
        let charges = if is_charged { self.program.charges.clone() } else { Vec::new() };
        let wanted = Program { values: self.program.values.clone(), outputs, charges };
        let from_buffer = |builder: &mut Builder, id| Some(builder.input(Input::Buffer(self.held.get(&id)?.0)));
        wanted.rewritten(|builder, id, _| from_buffer(builder, id)).finish()
    }

    fn add(&mut self, program: Program, to: Option<Buffer>) {
        let read = self.held.values().filter(|buffer| program.reads(Input::Buffer(buffer.0)));
        let reads = read.fold(0, |reads, buffer| reads | 1 << buffer.0);
        self.stages.push(Stage::Compute { stretch: self.stretches.len(), reads, to });
        self.stretches.push(Stretch { program, to, heard: Vec::new() });
    }
}
