//! A program's values as a list of kernels, with each source in the form that its kernel takes.

use std::collections::HashMap;

use difflab_formula::{Id, Input, Operation, Program, Shape};

use super::patterns::Patterns;
use super::place::{self, Node, Operand, Registers};
use crate::formulas::bound::Bound;
use crate::formulas::tape::{Extent, Kernel, Place, Tape};
use crate::strategy::W;

const ONE: Operand = Operand { node: place::ONE, is_theirs: false };

pub(super) struct Lowering<'a> {
    program: &'a Program,
    pub patterns: Patterns<'a>,
    rule: &'a Bound,
    registers: &'a mut Registers,
    inputs: &'a mut HashMap<Input, Place>,
    loads: Vec<(Operation, Place)>,
    nodes: Vec<Node>,
    /// Each value of the program that has been lowered.
    lowered: Vec<Option<Operand>>,
    /// Nodes that were made only to bring an operand into another form.
    converted: HashMap<(Operand, Shape), Operand>,
    /// The nodes that must end up in a state or a buffer.
    stores: Vec<(usize, Place)>,
    /// Whether nothing needs a buffer but w after this program, so that a state may take over its memory.
    pub ends_buffers: bool,
}

impl<'a> Lowering<'a> {
    /// The `stored` values are in registers already.
    pub fn new(
        program: &'a Program,
        rule: &'a Bound,
        registers: &'a mut Registers,
        inputs: &'a mut HashMap<Input, Place>,
        stored: &HashMap<Id, Place>,
    ) -> Self {
        let nodes = vec![Node::given(registers.all[rule.rule.states.len()])];
        let (loads, stores, converted) = (Vec::new(), Vec::new(), HashMap::new());
        let (lowered, patterns) = (vec![None; program.values.len()], Patterns::new(program, stored));
        let mut lowering = Self {
            program,
            patterns,
            rule,
            registers,
            inputs,
            loads,
            nodes,
            lowered,
            converted,
            stores,
            ends_buffers: false,
        };
        for id in (0..program.values.len()).filter(|id| stored.contains_key(id)) {
            lowering.lowered[id] = Some(lowering.given(stored[&id]));
        }
        lowering
    }

    /// The tape, and where each node's value is. With `is_masked`, nothing lasting changes at an unsampled node.
    pub fn finish(self, is_masked: bool) -> (Tape, Vec<Place>) {
        let (tape, places) = place::arrange(self.nodes, &self.stores, is_masked, self.registers);
        (Tape { loads: self.loads, ..tape }, places)
    }

    /// Has a number stay in a register after the tape. With `in_full`, it has one for each node or link even if uniform.
    pub fn keep(&mut self, id: Id, in_full: bool) -> usize {
        let (operand, shape) = (self.operand(id), self.program[id].shape);
        let mut kept = self.straight(operand, shape).node;
        let is_state = self.nodes[kept].place.is_some_and(|place| place.register < self.rule.rule.states.len());
        if is_state || (in_full && self.nodes[kept].is_uniform) {
            kept = self.copy(operand, shape).node;
        }
        self.nodes[kept].is_kept = true;
        kept
    }

    /// Has a value replace a state or a buffer, and gives the node that stands for that place.
    pub fn store(&mut self, id: Id, home: Input) -> usize {
        let (operand, shape) = (self.operand(id), self.program[id].shape);
        let (home, node) = (self.input(home, shape), &self.nodes[operand.node]);
        let is_spent = matches!(self.program[id].operation, Operation::Input(Input::Buffer(number)) if number != W.0);
        let is_spent = is_spent && self.ends_buffers && home.extent == Extent::Network;
        let is_computed =
            (node.place.is_none() || is_spent) && !node.is_uniform && node.shape == shape && !operand.is_theirs;
        if node.place != Some(home) || operand.is_theirs {
            let value = if is_computed { operand } else { self.copy(operand, shape) };
            self.stores.push((value.node, home));
        }
        self.given(home).node
    }

    /// Lowers what a value needs without recursion, since a program may be one long chain.
    fn operand(&mut self, wanted: Id) -> Operand {
        let mut waiting = vec![wanted];
        while let Some(&id) = waiting.last() {
            let (kernel, parts) = self.patterns.of(id);
            match parts.iter().flatten().find(|&&part| self.lowered[part].is_none()) {
                _ if self.lowered[id].is_some() => drop(waiting.pop()),
                Some(&part) => waiting.push(part),
                None => self.lowered[id] = Some(self.lower(id, kernel, &parts)),
            }
        }
        self.lowered[wanted].expect("it has just been lowered")
    }

    fn lower(&mut self, id: Id, kernel: Option<Kernel>, parts: &[Option<Id>]) -> Operand {
        let (operation, shape) = (self.program[id].operation, self.program[id].shape);
        let mut from: Vec<Operand> =
            parts.iter().map(|part| part.and_then(|id| self.lowered[id]).unwrap_or(ONE)).collect();
        let Some(kernel) = kernel else {
            let place = match operation {
                Operation::Input(input) => self.input(input, shape),
                Operation::Number(_) => self.load(operation, shape, Extent::Uniform),
                _ => {
                    let is_theirs = operation == Operation::Their && !self.nodes[from[0].node].is_uniform;
                    return Operand { is_theirs, ..from[0] };
                }
            };
            return self.given(place);
        };
        match kernel {
            Kernel::Straight(_) => {
                from = from.into_iter().map(|operand| self.straight(operand, shape)).collect();
            }
            Kernel::Choose { .. } => from = vec![from[0], self.with_taps(from[1]), from[0], self.with_taps(from[2])],
            Kernel::Mix if self.nodes[from[0].node].is_uniform => from[0] = self.copy(from[0], shape),
            Kernel::WeightedTotal if operation == Operation::Mix => {
                let weights = self.input(Input::Weight, Shape::LINK_NUMBER);
                from = vec![self.given(weights), Operand { is_theirs: true, ..from[0] }];
            }
            _ => {}
        }
        self.step(kernel, from, shape)
    }

    fn step(&mut self, kernel: Kernel, from: Vec<Operand>, shape: Shape) -> Operand {
        let is_straight = matches!(kernel, Kernel::Straight(_));
        let is_uniform =
            is_straight && !shape.is_vector && from.iter().all(|operand| self.nodes[operand.node].is_uniform);
        self.nodes.push(Node { kernel: Some(kernel), from, shape, is_uniform, is_kept: false, place: None });
        Operand { node: self.nodes.len() - 1, is_theirs: false }
    }

    fn given(&mut self, place: Place) -> Operand {
        self.nodes.push(Node::given(place));
        Operand { node: self.nodes.len() - 1, is_theirs: false }
    }

    fn load(&mut self, operation: Operation, shape: Shape, extent: Extent) -> Place {
        let place = self.registers.add(shape, extent);
        self.loads.push((operation, place));
        place
    }

    fn input(&mut self, input: Input, shape: Shape) -> Place {
        let place = match input {
            _ if self.inputs.contains_key(&input) => self.inputs[&input],
            Input::State(state) => self.registers.all[state],
            Input::Buffer(_) | Input::Message | Input::Entries | Input::Heard => {
                self.registers.add(shape, Extent::Lent)
            }
            Input::Regressor => self.registers.add(shape, Extent::Signal),
            _ if self.rule.is_uniform(input) => self.load(Operation::Input(input), shape, Extent::Uniform),
            _ => self.load(Operation::Input(input), shape, Extent::Network),
        };
        self.inputs.insert(input, place);
        place
    }

    fn with_taps(&mut self, operand: Operand) -> Operand {
        let shape = self.nodes[operand.node].shape;
        let wanted = Shape { is_vector: true, on_links: shape.on_links || operand.is_theirs };
        if shape.is_vector { operand } else { self.convert(operand, wanted) }
    }

    /// An operand that lies in memory as a value of this shape does, or is one uniform number.
    fn straight(&mut self, operand: Operand, shape: Shape) -> Operand {
        let node = &self.nodes[operand.node];
        let is_signal = node.place.is_some_and(|place| place.extent == Extent::Signal);
        match (node.is_uniform, node.shape.is_vector) {
            (true, false) => operand,
            (false, _) if node.shape == shape && !operand.is_theirs && !is_signal => operand,
            _ => self.convert(operand, shape),
        }
    }

    fn convert(&mut self, operand: Operand, shape: Shape) -> Operand {
        let known = self.converted.get(&(operand, shape)).copied();
        let converted = known.unwrap_or_else(|| self.copy(operand, shape));
        *self.converted.entry((operand, shape)).or_insert(converted)
    }

    /// A copy, spread to a shape.
    fn copy(&mut self, operand: Operand, shape: Shape) -> Operand {
        if !shape.is_vector {
            return self.step(Kernel::Copy, vec![operand], shape);
        }
        let has_taps = self.nodes[operand.node].shape.is_vector;
        self.step(Kernel::SCALE, if has_taps { vec![ONE, operand] } else { vec![operand, ONE] }, shape)
    }
}
