//! The grammar: lines of `name = expression`, with the precedence of print.

use crate::token::{Token, normal_name, tokens};
use crate::{Binary, Mistake, Span, Unary, limits};

#[derive(Debug, Clone)]
pub(crate) struct Expression {
    pub form: Form,
    pub span: Span,
}

#[derive(Debug, Clone)]
pub(crate) enum Form {
    Number(f64),
    Name(String),
    Unary(Unary, Box<Expression>),
    Binary(Binary, Box<[Expression; 2]>),
    /// `a · b`, which print uses for the inner product too.
    Dotted(Box<[Expression; 2]>),
    /// `a < b <= c`: the comparisons, and one more operand than those.
    Chain(Vec<Binary>, Vec<Expression>),
    Call {
        name: String,
        name_span: Span,
        arguments: Vec<Expression>,
    },
}

pub(crate) struct Equation {
    pub name: String,
    pub name_span: Span,
    pub value: Expression,
}

pub(crate) fn equations(text: &str) -> Result<Vec<Equation>, Mistake> {
    let (mut parser, mut equations) = (Parser::new(text)?, Vec::new());
    while parser.place < parser.tokens.len() {
        if parser.take(Token::End).is_none() {
            equations.push(parser.equation()?);
        }
    }
    Ok(equations)
}

/// A text that is one expression.
pub(crate) fn expression(text: &str) -> Result<Expression, Mistake> {
    let mut parser = Parser::new(text.trim_end())?;
    let value = parser.expression(0)?;
    parser.end(&value)?;
    match parser.tokens[parser.place..].iter().find(|(token, _)| *token != Token::End) {
        Some((_, span)) => Err(Mistake::new(span, "found a second line", "write one expression here")),
        None => Ok(value),
    }
}

const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const SIGN: u8 = 7;

/// How tightly an operator binds.
fn precedence(operator: Binary) -> u8 {
    match operator {
        Binary::Or => 1,
        Binary::And => 2,
        Binary::Add | Binary::Subtract => 5,
        Binary::Multiply | Binary::Divide => 6,
        Binary::Power => 8,
        _ => COMPARISON,
    }
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token, Span)>,
    place: usize,
    /// Where the present equation began.
    first: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Result<Self, Mistake> {
        Ok(Self { text, tokens: tokens(text)?, place: 0, first: 0, depth: 0 })
    }

    fn peek(&self) -> (Token, Span) {
        self.tokens[self.place].clone()
    }

    fn take(&mut self, wanted: Token) -> Option<Span> {
        let (token, span) = self.peek();
        self.place += usize::from(token == wanted);
        (token == wanted).then_some(span)
    }

    fn equation(&mut self) -> Result<Equation, Mistake> {
        self.first = self.place;
        let (first, span) = self.peek();
        let Some(name_span) = self.take(Token::Name) else {
            let advice = match first {
                Token::Operator(_) => "to continue the line above, end it with this operator, or open a bracket there",
                _ => "write each line as `name = expression`",
            };
            return Err(Mistake::new(&span, "a line must start with the name that it assigns", advice));
        };
        let (name, (sign, span)) = (normal_name(&self.text[name_span.clone()]), self.peek());
        self.place += 1;
        let value = match sign {
            Token::Assign => self.expression(0)?,
            Token::Update(operator) => {
                let old = Expression { form: Form::Name(name.clone()), span: name_span.clone() };
                binary(operator, old, self.expression(0)?)
            }
            Token::Open => {
                let advice = format!("write `{name} = …`; lines run in order, so the right side has the old `{name}`");
                return Err(Mistake::new(&span, "a name takes no index", advice));
            }
            _ => {
                let advice = "write each line as `name = expression`, such as `w = w + mu * e * u`";
                return Err(Mistake::new(&span, format!("expected `=` after `{name}`"), advice));
            }
        };
        self.end(&value)?;
        Ok(Equation { name, name_span, value })
    }

    fn end(&mut self, last: &Expression) -> Result<(), Mistake> {
        self.take(Token::End).map(drop).ok_or_else(|| self.unexpected_after(last))
    }

    /// An expression whose operators bind more tightly than `floor`.
    fn expression(&mut self, floor: u8) -> Result<Expression, Mistake> {
        self.depth += 1;
        if self.depth > limits::NESTING || self.place - self.first > limits::EQUATION {
            let limit = match self.depth > limits::NESTING {
                true => format!("nests deeper than the limit of {}", limits::NESTING),
                false => format!("is longer than the limit of {} names, numbers and signs", limits::EQUATION),
            };
            return Err(Mistake::new(
                &self.peek().1,
                format!("this {limit}"),
                "name a part of it on a line of its own",
            ));
        }
        let mut left = self.operand()?;
        while let Token::Operator(operator) = self.peek().0
            && precedence(operator) > floor
        {
            if precedence(operator) == COMPARISON {
                left = self.comparisons(left)?;
                continue;
            }
            let is_dot = matches!(&self.text[self.peek().1], "·" | "⋅");
            self.place += 1;
            // A power groups from the right.
            let floor = if operator == Binary::Power { SIGN } else { precedence(operator) };
            left = binary(operator, left, self.expression(floor)?);
            left.form = match left.form {
                Form::Binary(_, operands) if is_dot => Form::Dotted(operands),
                form => form,
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn comparisons(&mut self, first: Expression) -> Result<Expression, Mistake> {
        let (mut span, mut operators, mut operands) = (first.span.clone(), Vec::new(), vec![first]);
        while let Token::Operator(operator) = self.peek().0
            && precedence(operator) == COMPARISON
        {
            self.place += 1;
            let operand = self.expression(COMPARISON)?;
            span.end = operand.span.end;
            operators.push(operator);
            operands.push(operand);
        }
        Ok(Expression { form: Form::Chain(operators, operands), span })
    }

    fn operand(&mut self) -> Result<Expression, Mistake> {
        let (token, span) = self.peek();
        let word = &self.text[span.clone()];
        self.place += 1;
        let (form, end) = match token {
            Token::Number => match word.replace('−', "-").parse::<f64>() {
                Ok(number) if number.is_finite() => (Form::Number(number), span.end),
                _ => return Err(Mistake::new(&span, "this number is too large", "the largest is about 1e308")),
            },
            Token::Name => match self.take(Token::Open) {
                None => (Form::Name(normal_name(word)), span.end),
                Some(open) => {
                    let (arguments, end) = self.arguments(&open)?;
                    (Form::Call { name: normal_name(word), name_span: span.clone(), arguments }, end)
                }
            },
            Token::Open => {
                let inner = self.expression(0)?;
                let end = self.close(&span, &inner)?;
                (inner.form, end)
            }
            Token::Operator(Binary::Add) => return self.expression(SIGN),
            Token::Operator(Binary::Subtract) | Token::Not => {
                let (operator, floor) = if token == Token::Not { (Unary::Not, NOT) } else { (Unary::Negate, SIGN) };
                let inner = self.expression(floor)?;
                let end = inner.span.end;
                (Form::Unary(operator, Box::new(inner)), end)
            }
            _ => {
                let found = if token == Token::End { "the line ends".into() } else { format!("found `{word}`") };
                let span = if token == Token::End && self.place > 1 { &self.tokens[self.place - 2].1 } else { &span };
                return Err(Mistake::new(
                    span,
                    format!("{found} where a value belongs"),
                    "write a name, a number or `(`",
                ));
            }
        };
        Ok(Expression { form, span: span.start..end })
    }

    /// The arguments of a call, and where it ends.
    fn arguments(&mut self, open: &Span) -> Result<(Vec<Expression>, usize), Mistake> {
        if let Some(close) = self.take(Token::Close) {
            return Ok((Vec::new(), close.end));
        }
        let mut arguments = vec![self.expression(0)?];
        while self.take(Token::Comma).is_some() {
            arguments.push(self.expression(0)?);
        }
        let end = self.close(open, &arguments[arguments.len() - 1])?;
        Ok((arguments, end))
    }

    fn close(&mut self, open: &Span, last: &Expression) -> Result<usize, Mistake> {
        if let Some(close) = self.take(Token::Close) {
            Ok(close.end)
        } else if self.peek().0 == Token::End || self.starts_equation() {
            Err(Mistake::new(open, "this bracket is never closed", "add a `)`"))
        } else {
            Err(self.unexpected_after(last))
        }
    }

    fn starts_equation(&self) -> bool {
        matches!(self.tokens[self.place..], [(Token::Name, _), (Token::Assign | Token::Update(_), _), ..])
    }

    /// What to say of a token that cannot follow the expression `last`.
    fn unexpected_after(&self, last: &Expression) -> Mistake {
        let ((token, span), before) = (self.peek(), &self.tokens[self.place - 1].1);
        let (word, word_before) = (&self.text[span.clone()], &self.text[before.clone()]);
        match token {
            _ if self.starts_equation() => Mistake::new(
                &span,
                "a second equation starts on this line",
                "give each its own line, under a key that ends in `: |`; without the `|`, YAML joins the lines",
            ),
            Token::Name | Token::Number | Token::Open => Mistake::new(
                &(before.start..span.end),
                format!("no operator stands between `{word_before}` and `{word}`"),
                format!("write a product with `*`: `{word_before} * {word}`"),
            ),
            Token::Assign => Mistake::new(&span, "found `=` inside an expression", "compare with `==`"),
            Token::Close => Mistake::new(&span, "this bracket closes nothing", "remove it, or add a `(`"),
            Token::Comma => Mistake::new(
                &span,
                "found a comma outside a function's arguments",
                "write decimals with a point, and one equation on each line",
            ),
            _ => {
                let expression = &self.text[last.span.clone()];
                Mistake::new(
                    &span,
                    format!("found `{word}` after `{expression}`"),
                    "write an operator, or end the line",
                )
            }
        }
    }
}

fn binary(operator: Binary, left: Expression, right: Expression) -> Expression {
    Expression { span: left.span.start..right.span.end, form: Form::Binary(operator, Box::new([left, right])) }
}
