//! The functions that a formula can call: what each takes, and what it is made of.

use crate::check::Checker;
use crate::syntax::Expression;
use crate::{Binary, Body, Id, Input, Mistake, Operation, OverLinks, OverTaps, Part, Shape, Span, Unary};
use crate::{habits, limits, nearest, slips};

/// What an argument must be.
#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Any,
    Vector,
    AtNode,
    OnLinks,
    NodeVector,
    NodeNumber,
    /// The name `M`.
    Length,
}

#[derive(Clone, Copy)]
enum Meaning {
    Plain(Operation),
    Clip,
    Dot,
    Norm,
    Mean,
    Filled(f64),
    Draw(fn(usize) -> Input),
    Call(Part),
}

/// Each as its usage, which starts with its name.
#[rustfmt::skip]
const FUNCTIONS: [(&str, &[Takes], Meaning); 42] = {
    use Meaning::{Call, Clip, Dot, Draw, Filled, Mean, Norm, Plain};
    use Takes::{Any, AtNode, Length, NodeNumber, NodeVector, OnLinks, Vector};
    const fn unary(function: Unary) -> Meaning { Plain(Operation::Unary(function)) }
    const fn binary(function: Binary) -> Meaning { Plain(Operation::Binary(function)) }
    const fn links(reduction: OverLinks) -> Meaning { Plain(Operation::OverLinks(reduction)) }
    [
        ("abs(x)", &[Any], unary(Unary::Abs)),
        ("sign(x)", &[Any], unary(Unary::Sign)),
        ("floor(x)", &[Any], unary(Unary::Floor)),
        ("ceil(x)", &[Any], unary(Unary::Ceil)),
        ("round(x)", &[Any], unary(Unary::Round)),
        ("sqrt(x)", &[Any], unary(Unary::Sqrt)),
        ("exp(x)", &[Any], unary(Unary::Exp)),
        ("log(x)", &[Any], unary(Unary::Log)),
        ("log2(x)", &[Any], unary(Unary::Log2)),
        ("log10(x)", &[Any], unary(Unary::Log10)),
        ("tanh(x)", &[Any], unary(Unary::Tanh)),
        ("cosh(x)", &[Any], unary(Unary::Cosh)),
        ("sinh(x)", &[Any], unary(Unary::Sinh)),
        ("atan(x)", &[Any], unary(Unary::Atan)),
        ("erf(x)", &[Any], unary(Unary::Erf)),
        ("sin(x)", &[Any], unary(Unary::Sin)),
        ("cos(x)", &[Any], unary(Unary::Cos)),
        ("min(a, b)", &[Any, Any], binary(Binary::Min)),
        ("max(a, b)", &[Any, Any], binary(Binary::Max)),
        ("mod(a, b)", &[Any, Any], binary(Binary::Mod)),
        ("clip(x, low, high)", &[Any, Any, Any], Clip),
        ("where(condition, yes, no)", &[Any, Any, Any], Plain(Operation::Where)),
        ("dot(a, b)", &[Vector, Vector], Dot),
        ("sumsq(x)", &[Vector], Dot),
        ("norm(x)", &[Vector], Norm),
        ("sum(x)", &[Vector], Plain(Operation::OverTaps(OverTaps::Sum))),
        ("mean(x)", &[Vector], Mean),
        ("largest(x)", &[Vector], Plain(Operation::OverTaps(OverTaps::Largest))),
        ("top(x, count)", &[Vector, NodeNumber], Plain(Operation::Top)),
        ("zeros(M)", &[Length], Filled(0.0)),
        ("ones(M)", &[Length], Filled(1.0)),
        ("uniform()", &[Length], Draw(Input::Uniform)),
        ("normal()", &[Length], Draw(Input::Normal)),
        ("their(x)", &[AtNode], Plain(Operation::Their)),
        ("mix(x)", &[AtNode], Plain(Operation::Mix)),
        ("total(their(x))", &[OnLinks], links(OverLinks::Total)),
        ("least(their(x))", &[OnLinks], links(OverLinks::Least)),
        ("most(their(x))", &[OnLinks], links(OverLinks::Most)),
        ("median(their(x))", &[OnLinks], links(OverLinks::Median)),
        ("trimmed(their(x), count)", &[OnLinks, NodeNumber], links(OverLinks::Trimmed)),
        ("adapt(w)", &[NodeVector], Call(Part::Adapt)),
        ("combine(w)", &[NodeVector], Call(Part::Combine)),
    ]
};

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().filter_map(|(usage, ..)| usage.split('(').next())
}

pub(crate) fn call(
    checker: &mut Checker,
    (name, name_span): (&str, &Span),
    arguments: &[Expression],
    span: &Span,
) -> Result<Id, Mistake> {
    let place = names().position(|known| known == name).ok_or_else(|| unknown(checker, name, name_span))?;
    let (usage, takes, meaning) = FUNCTIONS[place];
    let is_plain_draw = matches!(meaning, Meaning::Draw(_)) && arguments.is_empty();
    if arguments.len() != takes.len() && !is_plain_draw {
        return Err(miscounted(name, usage, arguments.len(), span));
    }
    let mut ids = Vec::new();
    for (argument, &takes) in arguments.iter().zip(takes) {
        let id = checker.expression(argument)?;
        ids.push(fitted(checker, id, takes, (name, usage), &argument.span)?);
    }
    (checker.draws, checker.calls) = match meaning {
        Meaning::Draw(_) => (checker.draws + 1, checker.calls),
        Meaning::Call(_) if checker.body != Some(Body::Strategy) => {
            let advice = "write the equations themselves here, or move this line to a `strategy` body";
            return Err(Mistake::new(name_span, format!("only a strategy can call `{name}`"), advice));
        }
        Meaning::Call(_) if checker.calls == limits::CALLS => {
            let message = format!("the limit is {} calls of `adapt` and `combine`", limits::CALLS);
            return Err(Mistake::new(name_span, message, "give a result a name, to use it twice"));
        }
        Meaning::Call(_) => (checker.draws, checker.calls + 1),
        _ => (checker.draws, checker.calls),
    };
    match meaning {
        Meaning::Call(part) => slips::check_call(checker.rule, part.body(), &checker.named_states)?,
        Meaning::Plain(Operation::OverLinks(OverLinks::Total)) => {
            slips::check_total(&checker.builder.program, ids[0], &arguments[0].span)?
        }
        _ => {}
    }
    Ok(build(checker, meaning, &ids, span))
}

fn build(checker: &mut Checker, meaning: Meaning, ids: &[Id], span: &Span) -> Id {
    let (draws, calls, builder) = (checker.draws, checker.calls, checker.at(span));
    let sum = Operation::OverTaps(OverTaps::Sum);
    match meaning {
        Meaning::Plain(operation) => builder.apply(operation, ids),
        Meaning::Clip => {
            let raised = builder.binary(Binary::Max, ids[0], ids[1]);
            builder.binary(Binary::Min, raised, ids[2])
        }
        Meaning::Dot | Meaning::Norm => {
            let products = builder.binary(Binary::Multiply, ids[0], ids[ids.len() - 1]);
            let dot = builder.apply(sum, &[products]);
            if matches!(meaning, Meaning::Norm) { builder.unary(Unary::Sqrt, dot) } else { dot }
        }
        Meaning::Mean => {
            let (sum, taps) = (builder.apply(sum, ids), builder.input(Input::Taps));
            builder.binary(Binary::Divide, sum, taps)
        }
        Meaning::Filled(number) => {
            let number = builder.number(number);
            builder.spread(number, Shape::VECTOR)
        }
        Meaning::Draw(input) => {
            builder.shaped_input(input(draws), Shape { is_vector: !ids.is_empty(), on_links: false })
        }
        Meaning::Call(part) => builder.apply(Operation::Call(part, calls), ids),
    }
}

/// An argument, if it has the shape that the function takes.
fn fitted(
    checker: &mut Checker,
    id: Id,
    takes: Takes,
    (name, usage): (&str, &str),
    span: &Span,
) -> Result<Id, Mistake> {
    let (found, operation) = (checker.builder.shape(id), checker.builder.program[id].operation);
    let (wanted, advice): (&str, String) = match takes {
        Takes::Length if operation != Operation::Input(Input::Taps) => {
            let message = format!("every vector has M taps, so `{name}` takes only `M`");
            return Err(Mistake::new(span, message, format!("write `{name}(M)`")));
        }
        Takes::Vector if found == Shape::NUMBER => ("a vector of M taps", "for numbers, use `*`, `^` and `abs`".into()),
        Takes::Vector if !found.is_vector => (
            "a vector of M taps",
            "reduce links with `total`, `least` or `most`; their mean is `total(x) / degree`".into(),
        ),
        Takes::OnLinks if matches!(operation, Operation::Number(_)) => {
            return Ok(checker.builder.spread(id, Shape::LINK_NUMBER));
        }
        Takes::OnLinks if !found.on_links => {
            ("a value on each link", format!("write `{usage}`; over the taps, use `sum`, `mean` or `largest`"))
        }
        Takes::AtNode if found.on_links => ("a value at a node", "weigh links with `total(weight * their(x))`".into()),
        Takes::NodeVector if found != Shape::VECTOR => ("a vector of M taps", format!("write `{usage}`")),
        Takes::NodeNumber if found != Shape::NUMBER => ("a number", format!("write `{usage}`")),
        _ => return Ok(id),
    };
    Err(Mistake::new(span, format!("`{name}` takes {wanted} here, but this is {found}"), advice))
}

fn miscounted(name: &str, usage: &str, count: usize, span: &Span) -> Mistake {
    let more = match name {
        "max" | "min" => "; the largest tap is `largest(x)`, and links are reduced by `most` and `least`",
        "norm" => "; other norms are `sum(abs(x))` and `largest(abs(x))`",
        "uniform" | "normal" => ", or with `(M)` for a vector, and scale the result",
        "zeros" | "ones" => "; formulas have no matrices",
        _ => "",
    };
    let found = format!("{count} argument{}", if count == 1 { "" } else { "s" });
    Mistake::new(span, format!("`{name}` does not take {found}"), format!("write `{usage}`{more}"))
}

fn unknown(checker: &Checker, name: &str, span: &Span) -> Mistake {
    if checker.knows(name) {
        let advice = format!("write `{name} * (…)` for a product, and plain `{name}` for its value here and now");
        return Mistake::new(span, format!("`{name}` is not a function, and takes no index"), advice);
    }
    let advice = match (habits::function(name), nearest(name, names())) {
        (Some(advice), _) => advice.into(),
        (_, Some(known)) => format!("did you mean `{known}`?"),
        _ => format!("the functions are {}", names().collect::<Vec<_>>().join(", ")),
    };
    Mistake::new(span, format!("unknown function `{name}`"), advice)
}
