//! Equations to a program: what each name means at each line, and whether the shapes fit.

use indexmap::IndexMap;

use crate::body::{INSTANT, SETTING};
use crate::syntax::{self, Equation, Expression, Form};
use crate::{Binary, Body, Builder, Id, Input, Mistake, Operation, Output, Part, Program, Rule, Shape, Span};
use crate::{cost, functions, habits, limits, nearest, normal_name, slips};

const CONSTANTS: [(&str, f64); 4] =
    [("pi", std::f64::consts::PI), ("inf", f64::INFINITY), ("true", 1.0), ("false", 0.0)];

/// The program of a body. `rule` has its parameters and its state by now.
pub(crate) fn body(rule: &Rule, body: Body, text: &str) -> Result<Program, Mistake> {
    let equations = syntax::equations(text)?;
    let mut checker = Checker::new(rule, Some(body), &equations);
    for equation in &equations {
        checker.assign(equation)?;
    }
    slips::check_assignments(rule, body, &checker.builder.program, equations.last(), &checker.unread)?;
    let last_line = equations.last().map_or(0..0, |equation| equation.name_span.clone());
    let program = checker.builder.finish();
    if body == Body::Send {
        slips::check_messages(&program, &last_line)?;
    }
    let adapts = program.values.iter().any(|value| matches!(value.operation, Operation::Call(Part::Adapt, _)));
    if body == Body::Strategy && !adapts {
        let advice = "call it, as in `w = combine(adapt(w))`";
        return Err(Mistake::new(&last_line, "this strategy never uses `adapt(…)`, so it cannot learn", advice));
    }
    Ok(cost::charged(&program))
}

/// The program of one expression that is computed before a run starts.
pub(crate) fn setting(rule: &Rule, text: &str) -> Result<Program, Mistake> {
    let mut checker = Checker::new(rule, None, &[]);
    let value = checker.expression(&syntax::expression(text)?)?;
    checker.builder.program.outputs.push((Output::Result, value));
    Ok(checker.builder.finish())
}

pub(crate) struct Checker<'a> {
    pub rule: &'a Rule,
    pub body: Option<Body>,
    equations: &'a [Equation],
    pub builder: Builder,
    /// What each name means by now.
    names: IndexMap<String, Id>,
    /// The names that were assigned and not read since, and where.
    unread: IndexMap<String, Span>,
    /// Each state that was named so far, by its place: whether it was assigned, and where.
    pub named_states: Vec<(usize, bool, Span)>,
    /// In an adapt body that hears neighbours, `sampled`. They must hear no sample that was not taken.
    sampled: Option<Id>,
    /// The random draws and the calls of parts so far.
    pub draws: usize,
    pub calls: usize,
}

impl<'a> Checker<'a> {
    fn new(rule: &'a Rule, body: Option<Body>, equations: &'a [Equation]) -> Self {
        let (mut builder, mut names) = (Builder::default(), IndexMap::new());
        let is_heard = body == Some(Body::Adapt) && equations.iter().any(|equation| hears(&equation.value));
        let sampled = is_heard.then(|| builder.input(Input::Sampled));
        names.extend(CONSTANTS.map(|(name, number)| (name.to_string(), builder.number(number))));
        for &(name, input) in SETTING.iter().chain(body.iter().flat_map(|body| body.sees().iter().chain(&INSTANT))) {
            let mut id = builder.input(input);
            if let (Some(sampled), Input::Regressor | Input::Desired | Input::Error) = (sampled, input) {
                let zero = builder.number(0.0);
                id = builder.apply(Operation::Where, &[sampled, id, zero]);
            }
            names.insert(name.into(), id);
        }
        if body.is_none() {
            names.insert("w".into(), builder.input(Input::Start));
        }
        for (place, parameter) in rule.parameters.iter().enumerate() {
            names.insert(parameter.name.clone(), builder.input(Input::Parameter(place)));
        }
        for (place, state) in rule.states.iter().enumerate().filter(|_| body.is_some()) {
            names.insert(state.name.clone(), builder.shaped_input(Input::State(place), state.shape));
        }
        let (unread, named_states) = (IndexMap::new(), Vec::new());
        Self { rule, body, equations, builder, names, unread, named_states, sampled, draws: 0, calls: 0 }
    }

    fn assign(&mut self, Equation { name, name_span, value }: &Equation) -> Result<(), Mistake> {
        let mut id = self.expression(value)?;
        let is_result = self.body.and_then(Body::result).is_some_and(|(result, _)| result == name);
        let output = match self.state(name, true, name_span) {
            Some(place) => Some((Output::State(place), self.rule.states[place].shape)),
            None if self.body == Some(Body::Send) => match name.as_str() {
                "message" => Some((Output::Result, Shape { is_vector: true, ..self.builder.shape(id) })),
                "bits" => Some((Output::Bits, Shape::NUMBER)),
                "entries" => Some((Output::Entries, Shape::VECTOR)),
                _ => None,
            },
            None => is_result.then_some((Output::Result, Shape { is_vector: name != "sampled", on_links: false })),
        };
        if let Some((output, shape)) = output {
            id = self.fitted(id, shape, (name, output), &value.span)?;
            if self.body == Some(Body::Sample) && is_result {
                slips::check_decision(&self.builder.program, id, &value.span)?;
            }
            let up = (shape.on_links && output != Output::Result).then(|| self.builder.input(Input::Up));
            for test in up.into_iter().chain(self.sampled) {
                id = self.builder.apply(Operation::Where, &[test, id, self.names[name]]);
            }
            self.builder.program.outputs.retain(|&(other, _)| other != output);
            self.builder.program.outputs.push((output, id));
        } else if self.rule.parameters.iter().any(|parameter| parameter.name == *name) {
            let advice = format!("use a new name, or keep a changing value in `state: {{current: {name}}}`");
            return Err(Mistake::new(name_span, format!("`{name}` is a parameter, and cannot change"), advice));
        } else if name == "w" || (name == "sampled" && self.body == Some(Body::Learn)) {
            let body = self.body.map_or("", Body::key);
            let result = self.body.and_then(Body::result).filter(|(result, _)| *result != "sampled");
            let advice = result.map_or("use a new name".into(), |(result, _)| {
                format!("assign `{result}`, which is what this body gives")
            });
            return Err(Mistake::new(name_span, format!("`{body}` cannot change `{name}`"), advice));
        } else {
            self.unread.insert(name.clone(), name_span.clone());
        }
        self.names.insert(name.clone(), id);
        Ok(())
    }

    /// The place of the state that has this name, if there is one.
    fn state(&mut self, name: &str, is_assigned: bool, span: &Span) -> Option<usize> {
        let place = self.rule.states.iter().position(|state| state.name == name)?;
        self.named_states.push((place, is_assigned, span.clone()));
        Some(place)
    }

    /// A value in the shape of the name that it is assigned to.
    fn fitted(&mut self, id: Id, wanted: Shape, (name, output): (&str, Output), span: &Span) -> Result<Id, Mistake> {
        let found = self.builder.shape(id);
        let advice = match (found.on_links && !wanted.on_links, found.is_vector, wanted.is_vector, output) {
            (true, .., Output::Result | Output::Bits | Output::Entries) => {
                "reduce the links with `total`, `least`, `most` or `median`".into()
            }
            (true, ..) => format!("reduce the links with `total` or `median`, or list `{name}` under `link_state`"),
            (_, true, false, Output::Result | Output::Bits) => {
                "make one number of it with `dot`, `sumsq`, `sum` or `largest`".into()
            }
            (_, true, false, _) => {
                format!("make one number of it with `dot`, `sumsq` or `sum`, or start it as `{name}: zeros(M)`")
            }
            (_, false, true, _) => "multiply it by a vector, such as `u` or `ones(M)`".into(),
            _ => return Ok(self.builder.spread(id, wanted)),
        };
        Err(Mistake::new(span, format!("`{name}` is {wanted}, but this is {found}"), advice))
    }

    pub fn expression(&mut self, Expression { form, span }: &Expression) -> Result<Id, Mistake> {
        let id = match form {
            Form::Number(number) => self.at(span).number(*number),
            Form::Name(name) => {
                self.unread.shift_remove(name);
                self.state(name, false, span);
                *self.names.get(name).ok_or_else(|| self.unknown(name, span))?
            }
            Form::Unary(function, operand) => {
                let operand = self.expression(operand)?;
                self.at(span).unary(*function, operand)
            }
            Form::Binary(function, operands) => {
                let (a, b) = (self.expression(&operands[0])?, self.expression(&operands[1])?);
                self.at(span).binary(*function, a, b)
            }
            Form::Dotted(operands) => {
                let (a, b) = (self.expression(&operands[0])?, self.expression(&operands[1])?);
                if self.builder.shape(a).is_vector && self.builder.shape(b).is_vector {
                    let advice = "write `dot(a, b)` for the inner product, or `a * b` for the product tap by tap";
                    return Err(Mistake::new(span, "`·` between two vectors has two meanings", advice));
                }
                self.at(span).binary(Binary::Multiply, a, b)
            }
            Form::Chain(functions, operands) => self.chain(functions, operands, span)?,
            Form::Call { name, name_span, arguments } => functions::call(self, (name, name_span), arguments, span)?,
        };
        if self.builder.program.values.len() > limits::OPERATIONS {
            let message = format!("the body passes the limit of {} operations here", limits::OPERATIONS);
            return Err(Mistake::new(span, message, "shorten it, or write the rule in Rust"));
        }
        Ok(id)
    }

    fn chain(&mut self, functions: &[Binary], operands: &[Expression], span: &Span) -> Result<Id, Mistake> {
        let ids = operands.iter().map(|operand| self.expression(operand)).collect::<Result<Vec<_>, _>>()?;
        let builder = self.at(span);
        let mut all = builder.number(1.0);
        for (&function, pair) in functions.iter().zip(ids.windows(2)) {
            let holds = builder.binary(function, pair[0], pair[1]);
            all = builder.binary(Binary::And, all, holds);
        }
        Ok(all)
    }

    /// The builder, for values that stand for this text.
    pub fn at(&mut self, span: &Span) -> &mut Builder {
        self.builder.span = span.clone();
        &mut self.builder
    }

    pub fn knows(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    fn unknown(&self, name: &str, span: &Span) -> Mistake {
        let sees = |body: &Body| body.sees().iter().chain(&INSTANT).any(|&(other, _)| other == name);
        let is_in_a_body = Body::ALL.iter().any(sees) || self.rule.states.iter().any(|state| state.name == name);
        let is_assigned = self.equations.iter().any(|equation| equation.name == name);
        let is_parameter = self.rule.definition.parameters.keys().any(|other| normal_name(other) == name);
        match self.body {
            None if is_parameter => {
                let advice = "give it a number, and work out what follows from both in a body, where that is free";
                return Mistake::new(span, format!("a default cannot use another parameter, as `{name}` is"), advice);
            }
            None if is_in_a_body => {
                let advice = "use numbers, parameters, `k`, `M`, `V`, `degree`, `cluster` and the variances";
                return Mistake::new(span, format!("`{name}` has no value before a run starts"), advice);
            }
            Some(body) if is_in_a_body && (!is_assigned || name == "sampled") => {
                return Mistake::new(span, format!("`{}` cannot see `{name}`", body.key()), body.instead_of(name));
            }
            Some(_) if is_assigned => {
                let advice = format!(
                    "to keep it from instant to instant, give it a first value, as in `state: {{{name}: 0}}` or \
                     `state: {{{name}: zeros(M)}}`"
                );
                return Mistake::new(span, format!("`{name}` is read before it is assigned"), advice);
            }
            _ => {}
        }
        // The rule's own names come last, and are the likelier.
        let advice = match (habits::name(name), nearest(name, self.names.keys().rev().map(String::as_str))) {
            (Some(advice), _) => advice.into(),
            (_, Some(known)) => format!("did you mean `{known}`?"),
            _ if functions::names().any(|function| function == name) => format!("it is a function: write `{name}(…)`"),
            _ => {
                let known: Vec<_> = self.names.keys().skip(CONSTANTS.len()).rev().map(String::as_str).collect();
                format!("add `{name}: required` under `parameters`, or use one of {}", known.join(", "))
            }
        };
        Mistake::new(span, format!("unknown name `{name}`"), advice)
    }
}

fn hears(expression: &Expression) -> bool {
    match &expression.form {
        Form::Number(_) | Form::Name(_) => false,
        Form::Unary(_, operand) => hears(operand),
        Form::Binary(_, operands) | Form::Dotted(operands) => operands.iter().any(hears),
        Form::Chain(_, operands) => operands.iter().any(hears),
        Form::Call { name, arguments, .. } => name == "their" || name == "mix" || arguments.iter().any(hears),
    }
}
