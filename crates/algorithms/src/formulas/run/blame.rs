//! Where a formula first made NaN. A run that ends in one is played again, with a watch on all that its rules assign.

use serde::{Deserialize, Serialize};

use difflab_formula::{At, Binary, Evaluator, Input, Inputs, Operation, Output, Span, Unary};

use super::Surroundings;
use crate::formulas::bound::Bound;
use crate::formulas::tape::{Extent, Place, Routine};
use crate::rows::Rows;
use crate::simd::Pack;

/// The operation that first made a NaN or an infinity.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Blame {
    /// The instant n.
    pub time: usize,
    /// The node, counted from 0.
    pub node: usize,
    /// The rule's name.
    pub rule: String,
    /// The keys of the text within the rule, such as `["adapt"]`.
    pub path: Vec<String>,
    /// That text.
    pub text: String,
    /// The operation in it.
    pub span: Span,
    /// NaN or an infinity.
    pub made: String,
    /// What the operation was given, and what would avoid it.
    pub advice: String,
}

impl Blame {
    /// The line of the text on which the operation starts, without its comment.
    pub fn line(&self) -> &str {
        let start = self.text[..self.span.start].rfind('\n').map_or(0, |end| end + 1);
        self.text[start..].split(['\n', '#']).next().unwrap_or_default().trim()
    }
}

/// Looks at one run.
pub(crate) struct Watch {
    lane: usize,
    pub found: Option<Blame>,
    /// An infinite state may be meant, and is blamed only if nothing worse follows.
    is_sure: bool,
}

impl Watch {
    pub(super) fn new(lane: usize) -> Self {
        Self { lane, found: None, is_sure: false }
    }

    pub(super) fn is_open(&self) -> bool {
        !self.is_sure
    }

    /// Sorts the findings of several watches: the sure ones first, and then the earliest.
    pub fn rank(&self) -> Option<(bool, usize)> {
        self.found.as_ref().map(|blame| (!self.is_sure, blame.time))
    }

    /// Looks at what a routine has just assigned.
    #[cold]
    pub(super) fn inspect<L: Pack>(
        &mut self,
        rule: &Bound,
        routine: &Routine,
        [before, after]: [&[Rows<L>]; 2],
        around: &Surroundings<L>,
    ) {
        let [before, after] = [before, after].map(|registers| Snapshot { lane: self.lane, routine, registers, around });
        for node in 0..around.exchange.links.nodes() {
            for (&(output, id), &place) in routine.program.outputs.iter().zip(&routine.outputs) {
                let links = if place.shape.on_links { after.members(node).len() } else { 1 };
                let taps = if place.shape.is_vector { around.taps } else { 1 };
                let mut all = (0..links).flat_map(|link| (0..taps).map(move |tap| At { node, link, tap }));
                let is_new = |&at: &At| !after.number(place, at).is_finite() && before.number(place, at).is_finite();
                let is_worse = |&at: &At| after.number(place, at).is_nan() && !before.number(place, at).is_nan();
                let Some(at) = all.find(|at| is_new(at) || is_worse(at)) else { continue };
                let is_sure = output == Output::Result || after.number(place, at).is_nan();
                if (is_sure || self.found.is_none())
                    && let Some(blame) = blame(rule, routine, &before, (output, id), at, after.number(place, at))
                {
                    (self.found, self.is_sure) = (Some(blame), is_sure);
                }
                if self.is_sure {
                    return;
                }
            }
        }
    }
}

/// `None` if the rule only passed on what it was given.
fn blame<L: Pack>(
    rule: &Bound,
    routine: &Routine,
    before: &Snapshot<L>,
    (output, id): (Output, usize),
    at: At,
    stored: f64,
) -> Option<Blame> {
    let mut evaluator = Evaluator::new(&routine.program, before);
    let (id, at, operands) = evaluator.origin(id, at)?;
    let value = &routine.program[id];
    let definition = &rule.rule.definition;
    let (path, text) = match (routine.body, output) {
        (Some(body), _) => (vec![body.key().into()], definition.text(body)?.into()),
        (None, Output::State(state)) => {
            let mut written = definition
                .state
                .iter()
                .map(|entry| ("state", entry))
                .chain(definition.link_state.iter().map(|entry| ("link_state", entry)));
            let (key, (name, first)) = written.nth(state)?;
            (vec![key.into(), name.clone()], first.as_str()?.into())
        }
        (None, _) => return None,
    };
    let given = operands.iter().take(3).map(|&number| short(number)).collect::<Vec<_>>().join(" and ");
    let advice = match value.operation {
        Operation::Number(_) => "change these numbers".into(),
        Operation::Binary(Binary::Divide) if operands[1] == 0.0 => {
            "it divides by 0; add a small number to the divisor, or guard it with `where`".into()
        }
        Operation::Unary(Unary::Sqrt | Unary::Log | Unary::Log2 | Unary::Log10) | Operation::Binary(Binary::Power)
            if operands[0] <= 0.0 =>
        {
            format!("it was given {given}; keep that above 0 with `abs`, `max` or a small added number")
        }
        _ => format!("it was given {given}; keep it finite with `clip`, or guard it with `where`"),
    };
    let made = if stored.is_nan() { "NaN" } else { "an infinite value" }.into();
    let (time, span) = (before.around.time, value.span.clone());
    Some(Blame { time, node: at.node, rule: rule.name.clone(), path, text, span, made, advice })
}

fn short(number: f64) -> String {
    if number == 0.0 || (1e-3..1e4).contains(&number.abs()) {
        format!("{}", (number * 1e5).round() / 1e5)
    } else {
        format!("{number:.2e}")
    }
}

/// One run's numbers in the registers.
struct Snapshot<'a, L: Pack> {
    lane: usize,
    routine: &'a Routine,
    registers: &'a [Rows<L>],
    around: &'a Surroundings<'a, L>,
}

impl<L: Pack> Snapshot<'_, L> {
    fn number(&self, place: Place, At { node, link, tap }: At) -> f64 {
        let (register, signal) = (&self.registers[place.register], self.around.regressors);
        let row = if place.shape.on_links { self.around.exchange.slots(node).start + link } else { node };
        let row = if place.extent == Extent::Uniform { 0 } else { row };
        let lanes = match (place.extent, place.shape.is_vector) {
            (Extent::Signal, _) => signal.lines[row * signal.stride + tap],
            (_, true) => register[row][tap],
            (_, false) => register.all()[row],
        };
        lanes.run(self.lane)
    }
}

impl<L: Pack> Inputs for Snapshot<'_, L> {
    fn taps(&self) -> usize {
        self.around.taps
    }

    fn members(&self, node: usize) -> Vec<usize> {
        let links = self.around.exchange.links;
        links.members[links.slots(node)].iter().map(|&member| member as usize).collect()
    }

    fn read(&self, input: Input, at: At) -> f64 {
        let exchange = self.around.exchange;
        match (input, self.routine.inputs.iter().find(|(other, _)| *other == input)) {
            (_, Some(&(_, place))) => self.number(place, at),
            (Input::Weight, _) => exchange.weight(exchange.slots(at.node).start + at.link).run(self.lane),
            (Input::Up, _) => f64::from(exchange.is_up(exchange.slots(at.node).start + at.link) >> self.lane & 1),
            _ => f64::from(self.around.activity.sampled[at.node] >> self.lane & 1),
        }
    }
}
