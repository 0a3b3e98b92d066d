//! A kernel for each value of a program. Products that feed a sum are folded into it, so that they are never stored.

use std::collections::HashMap;

use difflab_formula::{Binary, Id, Input, Operation, OverLinks, OverTaps, Program, Shape};

use super::place::{self, Node, Operand, Registers};
use crate::formulas::bound::Bound;
use crate::formulas::tape::{Extent, Kernel, Place, Tape};

pub(super) struct Lowering<'a> {
    program: &'a Program,
    rule: &'a Bound,
    registers: &'a mut Registers,
    inputs: &'a mut HashMap<Input, Place>,
    pub is_setup: bool,
    loads: Vec<(Operation, Place)>,
    nodes: Vec<Node>,
    /// Each value of the program that has been lowered.
    lowered: Vec<Option<Operand>>,
    /// Nodes that were made only to bring an operand into another form.
    converted: HashMap<(Operand, Shape), Operand>,
    /// The nodes that must end up in a state or a buffer.
    stores: Vec<(usize, Place)>,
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
        let (loads, nodes, stores, converted) = (Vec::new(), Vec::new(), Vec::new(), HashMap::new());
        let lowered = vec![None; program.values.len()];
        let mut lowering =
            Self { program, rule, registers, inputs, is_setup: false, loads, nodes, lowered, converted, stores };
        for id in (0..program.values.len()).filter(|id| stored.contains_key(id)) {
            lowering.lowered[id] = Some(lowering.given(stored[&id]));
        }
        lowering
    }

    /// The tape, and where each node's value is. With `is_masked`, nothing lasting changes at an unsampled node.
    pub fn finish(self, is_masked: bool) -> (Tape, Vec<Place>) {
        let (segments, places) = place::arrange(self.nodes, &self.stores, is_masked, self.registers);
        (Tape { loads: self.loads, segments }, places)
    }

    /// Has a number stay in a register after the tape. With `in_full`, it has one for each node or link even if uniform.
    pub fn keep(&mut self, id: Id, in_full: bool) -> usize {
        let (operand, shape) = (self.operand(id), self.program[id].shape);
        let mut kept = self.straight(operand, shape).node;
        let is_state = self.nodes[kept].place.is_some_and(|place| place.register < self.rule.rule.states.len());
        if is_state || (in_full && self.nodes[kept].is_uniform) {
            kept = self.step(Kernel::Copy, vec![operand], shape).node;
        }
        self.nodes[kept].is_kept = true;
        kept
    }

    /// Has a value replace a state or a buffer, and gives the node that stands for that place.
    pub fn store(&mut self, id: Id, home: Input) -> usize {
        let (operand, shape) = (self.operand(id), self.program[id].shape);
        let (home, node) = (self.input(home, shape), &self.nodes[operand.node]);
        let is_computed = node.place.is_none() && !node.is_uniform && node.shape == shape && !operand.is_theirs;
        if node.place != Some(home) || operand.is_theirs {
            let value = if is_computed { operand } else { self.step(Kernel::Copy, vec![operand], shape) };
            self.stores.push((value.node, home));
        }
        self.given(home).node
    }

    /// Lowers what a value needs without recursion, since a program may be one long chain.
    fn operand(&mut self, wanted: Id) -> Operand {
        let mut waiting = vec![wanted];
        while let Some(&id) = waiting.last() {
            let (kernel, parts) = self.pattern(id);
            match parts.iter().flatten().find(|&&part| self.lowered[part].is_none()) {
                _ if self.lowered[id].is_some() => drop(waiting.pop()),
                Some(&part) => waiting.push(part),
                None => self.lowered[id] = Some(self.lower(id, kernel, &parts)),
            }
        }
        self.lowered[wanted].expect("it has just been lowered")
    }

    /// The kernel for a value, if it takes one, and its sources. A source that is `None` is 1, as a number or at every tap.
    fn pattern(&self, id: Id) -> (Option<Kernel>, Vec<Option<Id>>) {
        let (program, value) = (self.program, &self.program[id]);
        let is_vector = |id: Id| program[id].shape.is_vector;
        let term = |id: Id| program.as_scaled(id).map_or([None, Some(id)], |parts| parts.map(Some));
        let both_vectors = |id: Id, function| match (program[id].operation, &program[id].operands[..]) {
            (Operation::Binary(found), &[a, b]) if found == function && is_vector(a) && is_vector(b) => Some([a, b]),
            _ => None,
        };
        let kernel = match (value.operation, &value.operands[..]) {
            (Operation::Binary(function @ (Binary::Add | Binary::Subtract)), &[a, b])
                if is_vector(a) && is_vector(b) =>
            {
                let negated = [false, function == Binary::Subtract];
                return (Some(Kernel::Update { negated, in_place: false }), [term(a), term(b)].concat());
            }
            (Operation::OverTaps(OverTaps::Sum), &[x]) if let Some([a, b]) = both_vectors(x, Binary::Multiply) => {
                return match both_vectors(a, Binary::Subtract).filter(|_| a == b) {
                    Some(ends) => (Some(Kernel::Distance), ends.map(Some).into()),
                    None => (Some(Kernel::Dot), vec![Some(a), Some(b)]),
                };
            }
            (Operation::OverLinks(OverLinks::Total), &[x]) if is_vector(x) => {
                return (Some(Kernel::WeightedTotal), term(x).into());
            }
            (Operation::Binary(_), _) if program.as_scaled(id).is_some() => Some(Kernel::Scale),
            (Operation::Binary(Binary::Power), _) if self.is_setup => Some(Kernel::ExactPower),
            (Operation::Binary(function), _) => Some(Kernel::Binary(function)),
            (Operation::Unary(function), _) => Some(Kernel::Unary(function)),
            (Operation::Where, &[test, ..]) if is_vector(id) && !is_vector(test) => {
                Some(Kernel::Choose { in_place: false })
            }
            (Operation::Where, _) => Some(Kernel::Where),
            (Operation::OnTaps, &[x]) => return (Some(Kernel::Scale), vec![Some(x), None]),
            (Operation::OverTaps(reduction), _) => Some(Kernel::OverTaps(reduction)),
            (Operation::Top, _) => Some(Kernel::Top),
            (Operation::Mix, _) => Some(if is_vector(id) { Kernel::WeightedTotal } else { Kernel::Mix }),
            (Operation::OverLinks(reduction), _) => Some(Kernel::OverLinks(reduction)),
            (Operation::Number(_) | Operation::Input(_) | Operation::OnLinks | Operation::Their, _) => None,
            (Operation::Call(..) | Operation::OnTaps, _) => unreachable!("a strategy is cut at its calls"),
        };
        (kernel, value.operands.iter().copied().map(Some).collect())
    }

    fn lower(&mut self, id: Id, kernel: Option<Kernel>, parts: &[Option<Id>]) -> Operand {
        let (operation, shape) = (self.program[id].operation, self.program[id].shape);
        let mut from: Vec<Operand> =
            parts.iter().map(|part| part.and_then(|id| self.lowered[id]).unwrap_or_else(|| self.one())).collect();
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
            Kernel::Unary(_) | Kernel::Binary(_) | Kernel::ExactPower | Kernel::Where => {
                from = from.into_iter().map(|operand| self.straight(operand, shape)).collect();
            }
            Kernel::Choose { .. } => from[1..].iter_mut().for_each(|side| *side = self.with_taps(*side)),
            Kernel::Mix if self.nodes[from[0].node].is_uniform => {
                from[0] = self.step(Kernel::Copy, from.clone(), shape)
            }
            Kernel::WeightedTotal if operation == Operation::Mix => {
                let weights = self.input(Input::Weight, Shape::LINK_NUMBER);
                from = vec![self.given(weights), Operand { is_theirs: true, ..from[0] }];
            }
            _ => {}
        }
        self.step(kernel, from, shape)
    }

    fn step(&mut self, kernel: Kernel, from: Vec<Operand>, shape: Shape) -> Operand {
        let is_straight = matches!(kernel, Kernel::Unary(_) | Kernel::Binary(_) | Kernel::ExactPower | Kernel::Where);
        let is_uniform =
            is_straight && !shape.is_vector && from.iter().all(|operand| self.nodes[operand.node].is_uniform);
        self.nodes.push(Node { kernel: Some(kernel), from, shape, is_uniform, is_kept: false, place: None });
        Operand { node: self.nodes.len() - 1, is_theirs: false }
    }

    fn given(&mut self, place: Place) -> Operand {
        let (shape, is_uniform) = (place.shape, place.extent == Extent::Uniform);
        self.nodes.push(Node { kernel: None, from: Vec::new(), shape, is_uniform, is_kept: false, place: Some(place) });
        Operand { node: self.nodes.len() - 1, is_theirs: false }
    }

    fn one(&mut self) -> Operand {
        let place = self.registers.all[self.rule.rule.states.len()];
        self.given(place)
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
            Input::Buffer(_) | Input::Message => self.registers.add(shape, Extent::Lent),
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
        if shape.is_vector { operand } else { self.convert(Kernel::Scale, operand, wanted) }
    }

    /// An operand that lies in memory as a value of this shape does, or is one uniform number.
    fn straight(&mut self, operand: Operand, shape: Shape) -> Operand {
        let node = &self.nodes[operand.node];
        let is_signal = node.place.is_some_and(|place| place.extent == Extent::Signal);
        match (node.is_uniform, node.shape.is_vector) {
            (true, false) => operand,
            (false, _) if node.shape == shape && !operand.is_theirs && !is_signal => operand,
            (_, is_vector) if is_vector == shape.is_vector => self.convert(Kernel::Copy, operand, shape),
            _ => self.convert(Kernel::Scale, operand, shape),
        }
    }

    fn convert(&mut self, kernel: Kernel, operand: Operand, shape: Shape) -> Operand {
        let known = self.converted.get(&(operand, shape)).copied();
        let converted = known.unwrap_or_else(|| {
            let ones = (kernel == Kernel::Scale).then(|| self.one());
            self.step(kernel, [operand].into_iter().chain(ones).collect(), shape)
        });
        *self.converted.entry((operand, shape)).or_insert(converted)
    }
}
