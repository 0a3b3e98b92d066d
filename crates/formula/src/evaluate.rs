//! A program's values, one number at a time: for checking parameters, and for finding where a NaN began.

use std::collections::HashMap;

use crate::{Binary, Id, Input, Operation, OverLinks, OverTaps, Program};

/// Which of a value's numbers is meant. A value ignores what its shape does not have.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct At {
    /// The node, from 0.
    pub node: usize,
    /// The place in its neighbourhood, where 0 is the node itself.
    pub link: usize,
    /// The tap, from 0.
    pub tap: usize,
}

/// What a program is evaluated on.
pub trait Inputs {
    /// M.
    fn taps(&self) -> usize;
    /// A node's neighbourhood, with the node itself first.
    fn members(&self, node: usize) -> Vec<usize>;
    /// One number of an input.
    fn read(&self, input: Input, at: At) -> f64;
}

/// Computes the numbers that are asked for, each once. A part of the algorithm that is called changes nothing.
pub struct Evaluator<'a> {
    program: &'a Program,
    inputs: &'a dyn Inputs,
    known: HashMap<(Id, At), f64>,
}

impl<'a> Evaluator<'a> {
    /// Nothing is computed yet.
    pub fn new(program: &'a Program, inputs: &'a dyn Inputs) -> Self {
        Self { program, inputs, known: HashMap::new() }
    }

    /// One number of a value.
    pub fn value(&mut self, id: Id, at: At) -> f64 {
        let wanted = self.key(id, at);
        let mut waiting = vec![wanted];
        while let Some(&(id, at)) = waiting.last() {
            let (sources, before) = (self.sources(id, at), waiting.len());
            waiting.extend(sources.iter().filter(|source| !self.known.contains_key(source)));
            if waiting.len() == before {
                let numbers = sources.iter().map(|source| self.known[source]).collect();
                self.known.insert((id, at), self.compute(id, at, numbers));
                waiting.pop();
            }
        }
        self.known[&wanted]
    }

    /// Follows a NaN or an infinity back to the value that first made it, and gives that with its operands' numbers.
    /// `None` if it was in the inputs already.
    pub fn origin(&mut self, mut id: Id, mut at: At) -> Option<(Id, At, Vec<f64>)> {
        loop {
            let (found, sources) = (self.value(id, at), self.sources(id, at));
            let numbers: Vec<f64> = sources.iter().map(|source| self.known[source]).collect();
            let matters = |place: usize| match self.program[id].operation {
                Operation::Where if place > 0 => (numbers[0] == 0.0) == (place == 2),
                _ => true,
            };
            let is_alike = |number: f64| if found.is_nan() { number.is_nan() } else { number.is_infinite() };
            // One piece of text can be several operations, of which the first to fail says most.
            let is_earlier_part = |place: usize| {
                numbers[place].is_infinite() && self.program[sources[place].0].span == self.program[id].span
            };
            match (0..numbers.len())
                .find(|&place| matters(place) && (is_alike(numbers[place]) || is_earlier_part(place)))
            {
                Some(place) => (id, at) = sources[place],
                None if matches!(self.program[id].operation, Operation::Input(_)) => return None,
                None => return Some((id, at, numbers)),
            }
        }
    }

    fn key(&self, id: Id, At { node, link, tap }: At) -> (Id, At) {
        let shape = self.program[id].shape;
        (id, At { node, link: if shape.on_links { link } else { 0 }, tap: if shape.is_vector { tap } else { 0 } })
    }

    /// The numbers that one number is computed from: the first operand's, and then one of each other operand.
    fn sources(&self, id: Id, at: At) -> Vec<(Id, At)> {
        let (value, members) = (&self.program[id], || self.inputs.members(at.node));
        let Some((&first, others)) = value.operands.split_first() else { return Vec::new() };
        let places: Vec<At> = match value.operation {
            Operation::OverTaps(_) | Operation::Top => (0..self.inputs.taps()).map(|tap| At { tap, ..at }).collect(),
            Operation::OverLinks(OverLinks::Median | OverLinks::Trimmed) => {
                let links = (0..members().len()).map(|link| At { link, ..at });
                links.filter(|&at| at.link == 0 || self.inputs.read(Input::Up, at) != 0.0).collect()
            }
            Operation::OverLinks(_) => (0..members().len()).map(|link| At { link, ..at }).collect(),
            Operation::Mix => members().into_iter().map(|node| At { node, ..at }).collect(),
            Operation::Their => vec![At { node: members()[at.link], ..at }],
            _ => vec![at],
        };
        let firsts = places.into_iter().map(|at| self.key(first, at));
        firsts.chain(others.iter().map(|&other| self.key(other, at))).collect()
    }

    fn compute(&self, id: Id, at: At, mut x: Vec<f64>) -> f64 {
        let fold = |function: Binary, x: &[f64]| x[1..].iter().fold(x[0], |a, &b| function.of(a, b));
        // NaN counts as the largest.
        let rank = |number: f64| if number.is_nan() { f64::INFINITY } else { number };
        let sort = |x: &mut [f64]| x.sort_by(|&a, &b| rank(a).total_cmp(&rank(b)));
        match self.program[id].operation {
            Operation::Number(bits) => f64::from_bits(bits),
            Operation::Input(input) => self.inputs.read(input, at),
            Operation::Unary(function) => function.of(x[0]),
            Operation::Binary(function) => function.of(x[0], x[1]),
            Operation::Where if x[0].is_nan() => f64::NAN,
            Operation::Where => x[if x[0] == 0.0 { 2 } else { 1 }],
            Operation::OnTaps | Operation::OnLinks | Operation::Their | Operation::Call(..) => x[0],
            Operation::OverTaps(OverTaps::Sum) | Operation::OverLinks(OverLinks::Total) => fold(Binary::Add, &x),
            Operation::OverTaps(OverTaps::Largest) | Operation::OverLinks(OverLinks::Most) => fold(Binary::Max, &x),
            Operation::OverLinks(OverLinks::Least) => fold(Binary::Min, &x),
            Operation::Mix => {
                (0..x.len()).map(|link| self.inputs.read(Input::Weight, At { link, ..at }) * x[link]).sum()
            }
            Operation::Top if x.iter().any(|number| number.is_nan()) => f64::NAN,
            Operation::Top => {
                let (count, own) = (x.pop().expect("it has a count"), x[at.tap]);
                let ahead = (0..x.len()).filter(|&tap| x[tap] > own || (x[tap] == own && tap < at.tap));
                f64::from((ahead.count() + 1) as f64 <= count)
            }
            Operation::OverLinks(OverLinks::Median) => {
                sort(&mut x);
                (x[(x.len() - 1) / 2] + x[x.len() / 2]) * 0.5
            }
            Operation::OverLinks(OverLinks::Trimmed) => {
                let dropped = x.pop().expect("it has a count");
                sort(&mut x[1..]);
                let is_kept = |&place: &usize| place == 0 || place.min(x.len() - place) as f64 > dropped;
                let kept: Vec<f64> = (0..x.len()).filter(is_kept).map(|place| x[place]).collect();
                if dropped.is_nan() { dropped } else { fold(Binary::Add, &kept) / kept.len() as f64 }
            }
        }
    }
}
