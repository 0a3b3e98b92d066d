//! Recognising an adapt rule as ψ = a w + g u, for which there is a theory.

use crate::Binary::{Add, Divide, Multiply, Subtract};
use crate::{Body, Builder, Id, Input, Mistake, Operation, Output, OverTaps, Program, Rule, Shape, Unary};

/// An `adapt` body as ψ = (1 − l) w + g u. The leak l, the gain g and the next states are numbers that follow from e,
/// ‖u‖², the setting and the states.
#[derive(Debug, Clone, PartialEq)]
pub struct Form {
    /// Holds only numbers at a node. ‖u‖² is [`Input::Energy`].
    pub program: Program,
    /// g.
    pub gain: Id,
    /// l, unless the rule keeps all of w.
    pub leak: Option<Id>,
    /// The next value of each state that the update depends on, with its place in the rule.
    pub states: Vec<(usize, Id)>,
}

/// What a value of the body is, in terms of the numbers of the form.
#[derive(Clone)]
enum Term {
    Number(Id),
    /// a w + g u.
    Vector([Option<Id>; 2]),
    /// The product of two of those, tap by tap.
    Product([[Option<Id>; 2]; 2]),
    /// uᵀw, which serves only as a part of d − uᵀw.
    Response(Mistake),
    Desired(Mistake),
}

impl Form {
    /// The form of a rule that has an `adapt` body, or the first part of that which falls outside.
    pub fn of(rule: &Rule) -> Result<Self, Mistake> {
        let body = rule.body(Body::Adapt).expect("it adapts");
        let (mut builder, mut terms) = (Builder::default(), Vec::new());
        for id in 0..body.values.len() {
            let operands: Result<Vec<Term>, Mistake> =
                body[id].operands.iter().map(|&operand| Result::clone(&terms[operand])).collect();
            // An input may have no text of its own, and is then shown where it is used.
            let placed = |mistake: Mistake| match &mistake.span {
                Some(span) if span.is_empty() => Mistake { span: Some(body[id].span.clone()), ..mistake },
                _ => mistake,
            };
            terms.push(operands.and_then(|operands| term(&mut builder, body, id, &operands)).map_err(placed));
        }
        let result = body.result().expect("it assigns w");
        let Term::Vector([Some(kept), gain]) = terms[result].clone()? else {
            return Err(outside(body, result, "this is not a multiple of w plus a multiple of u"));
        };
        let (zero, one) = (builder.number(0.0), builder.number(1.0));
        let leak = builder.binary(Subtract, one, kept);
        // The outputs' names do not matter. They keep the values through pruning.
        builder.program.outputs = vec![(Output::Result, gain.unwrap_or(zero)), (Output::Bits, leak)];
        loop {
            let program = builder.program.clone().pruned();
            let is_missing = |&&(output, _): &&(Output, Id)| match output {
                Output::State(place) => program.reads(Input::State(place)) && !program.assigns_state(place),
                _ => false,
            };
            let Some(&(output, id)) = body.outputs.iter().find(is_missing) else {
                return Self::from_outputs(program, rule, leak != zero);
            };
            builder.program.outputs.push((output, number(&terms[id].clone()?, body, id)?));
        }
    }

    fn from_outputs(program: Program, rule: &Rule, leaks: bool) -> Result<Self, Mistake> {
        for (place, state) in rule.states.iter().enumerate().filter(|(place, _)| program.reads(Input::State(*place))) {
            let is_plain = |value: &crate::Value| match value.operation {
                Operation::Input(input) => input.is_setting() && value.shape == Shape::NUMBER,
                operation => operation != Operation::Mix && value.shape == Shape::NUMBER,
            };
            if !state.start.values.iter().all(is_plain) {
                let written = rule.definition.state.get_index(place).map_or("", |(name, _)| name);
                return Err(Mistake::of_key(&["state", written], "this first value is not a plain number", ADVICE));
            }
        }
        let state =
            |&(output, id): &(Output, Id)| if let Output::State(place) = output { Some((place, id)) } else { None };
        let states = program.outputs.iter().filter_map(state).collect();
        Ok(Self { gain: program.outputs[0].1, leak: leaks.then_some(program.outputs[1].1), states, program })
    }
}

const ADVICE: &str = "the formula model covers `w = a * w + g * u`, where the numbers a and g follow from `e`, `sumsq(u)`, \
                      parameters and states that are numbers";

fn outside(body: &Program, id: Id, message: &str) -> Mistake {
    Mistake::new(&body[id].span, message, ADVICE).under(&[Body::Adapt.key()])
}

fn number(term: &Term, body: &Program, id: Id) -> Result<Id, Mistake> {
    match term {
        Term::Number(number) => Ok(*number),
        Term::Response(mistake) | Term::Desired(mistake) => Err(mistake.clone()),
        Term::Vector(_) | Term::Product(_) => Err(outside(body, id, "this treats the taps one by one")),
    }
}

fn term(builder: &mut Builder, body: &Program, id: Id, operands: &[Term]) -> Result<Term, Mistake> {
    use Term::{Desired, Number, Product, Response, Vector};
    let (value, refuse) = (&body[id], |message: &str| outside(body, id, message));
    if value.shape.on_links || matches!(value.operation, Operation::Mix | Operation::Input(Input::Cluster)) {
        return Err(refuse("this looks beyond the node itself"));
    }
    let (zero, one) = (builder.number(0.0), builder.number(1.0));
    let mut each = |operation: Operation, vectors: &[[Option<Id>; 2]], [before, after]: [&[Id]; 2]| {
        Vector([0, 1].map(|part| {
            let parts: Vec<Id> = vectors.iter().map(|vector| vector[part].unwrap_or(zero)).collect();
            match (operation, &parts[..]) {
                _ if vectors.iter().all(|vector| vector[part].is_none()) => None,
                (Operation::Binary(Add | Subtract), &[only, other]) if other == zero => Some(only),
                (Operation::Binary(Add), &[other, only]) if other == zero => Some(only),
                (Operation::Binary(Multiply), &[factor]) if factor == one => Some(before[0]),
                (Operation::Where, &[yes, no]) if yes == no => Some(yes),
                _ => Some(builder.apply(operation, &[before, &parts, after].concat())),
            }
        }))
    };
    let operation = value.operation;
    Ok(match (operation, operands) {
        (Operation::Input(Input::Estimate), _) => Vector([Some(one), None]),
        (Operation::Input(Input::Regressor), _) => Vector([None, Some(one)]),
        (Operation::Input(Input::Desired), _) => {
            Desired(refuse("this reads d; write the error as `e` or `d - dot(u, w)`"))
        }
        (Operation::Input(Input::Time), _) => {
            return Err(refuse("this follows n; give a parameter a schedule instead"));
        }
        (Operation::Input(Input::Uniform(_) | Input::Normal(_)), _) => return Err(refuse("this is random")),
        (Operation::Input(Input::State(_)), _) if value.shape.is_vector => {
            return Err(refuse("this state is a vector"));
        }
        (Operation::Input(input), _) if !value.shape.is_vector => Number(builder.shaped_input(input, Shape::NUMBER)),
        (Operation::OnTaps, &[Number(number)]) if number == zero => Vector([None; 2]),
        (Operation::Unary(Unary::Negate), &[Vector(x)]) => each(operation, &[x], [&[], &[]]),
        (Operation::Binary(Add | Subtract), &[Vector(x), Vector(y)]) => each(operation, &[x, y], [&[], &[]]),
        (Operation::Binary(Multiply), &[Number(by), Vector(x)]) => each(operation, &[x], [&[by], &[]]),
        (Operation::Binary(Divide), &[Vector(x), Number(by)]) => each(operation, &[x], [&[], &[by]]),
        (Operation::Where, &[Number(test), Vector(x), Vector(y)]) => each(operation, &[x, y], [&[test], &[]]),
        (Operation::Binary(Multiply), &[Vector(x), Vector(y)]) => Product([x, y]),
        (Operation::OverTaps(OverTaps::Sum), &[Product([[None, Some(a)], [None, Some(b)]])]) => {
            let (factor, energy) = (builder.binary(Multiply, a, b), builder.input(Input::Energy));
            Number(builder.binary(Multiply, factor, energy))
        }
        (Operation::OverTaps(OverTaps::Sum), &[Product(pair)]) => {
            let (mistake, [w, u]) = (
                refuse("this makes the gain depend on w other than through the error"),
                [[Some(one), None], [None, Some(one)]],
            );
            if pair == [w, u] || pair == [u, w] { Response(mistake) } else { return Err(mistake) }
        }
        (Operation::Binary(Subtract), [Desired(_), Response(_)]) => Number(builder.input(Input::Error)),
        (Operation::Binary(Subtract), [Response(_), Desired(_)]) => {
            let error = builder.input(Input::Error);
            Number(builder.unary(Unary::Negate, error))
        }
        (_, [Response(mistake) | Desired(mistake), ..]) => return Err(mistake.clone()),
        _ if value.shape.is_vector => return Err(refuse("this treats the taps one by one")),
        _ => {
            let numbers: Vec<Id> = operands.iter().map(|term| number(term, body, id)).collect::<Result<_, _>>()?;
            Number(builder.apply(operation, &numbers))
        }
    })
}
