//! The words of a formula.

use logos::Logos;
use unicode_normalization::UnicodeNormalization;

use crate::{Binary, Mistake, Span, habits, limits};

/// The signs of print count too, since equations get pasted from papers.
#[derive(Logos, Debug, Clone, Copy, PartialEq)]
#[logos(skip r"[\p{Zs}\t\r]+")]
#[logos(skip(r"#[^\n]*", allow_greedy = true))]
pub(crate) enum Token {
    #[regex(r"([0-9]+(\.[0-9]+)?|\.[0-9]+)([eE][+\-−]?[0-9]+)?")]
    #[regex(r"[0-9]+\.([eE][+\-−]?[0-9]+)?")]
    Number,
    #[regex(r"[\p{L}_][\p{L}\p{Mn}0-9₀-₉_]*")]
    Name,
    #[token("+", |_| Binary::Add)]
    #[regex("[-−–]", |_| Binary::Subtract)]
    #[regex("[*·⋅×]", |_| Binary::Multiply)]
    #[token("/", |_| Binary::Divide)]
    #[token("^", |_| Binary::Power)]
    #[token("<", |_| Binary::Less)]
    #[regex("<=|≤", |_| Binary::AtMost)]
    #[token(">", |_| Binary::Greater)]
    #[regex(">=|≥", |_| Binary::AtLeast)]
    #[token("==", |_| Binary::Equal)]
    #[regex("!=|≠", |_| Binary::Unequal)]
    #[token("and", |_| Binary::And)]
    #[token("or", |_| Binary::Or)]
    Operator(Binary),
    #[token("not")]
    Not,
    #[regex("=|←")]
    Assign,
    #[token("+=", |_| Binary::Add)]
    #[token("-=", |_| Binary::Subtract)]
    #[token("*=", |_| Binary::Multiply)]
    #[token("/=", |_| Binary::Divide)]
    Update(Binary),
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token(",")]
    Comma,
    #[regex("[\n;]")]
    End,
    /// What MATLAB or Python would understand, and a formula does not.
    #[regex(r"\*\*|\.[*/^']|~=|&&|\|\||\.\.\.|//|:=")]
    #[regex("if|else|elif|elseif|end|for|while|def|function|return|import")]
    Foreign,
}

/// A name without the differences that cannot be seen, such as that between the micro sign and the letter μ.
pub fn normal_name(name: &str) -> String {
    name.nfkc().collect()
}

pub(crate) fn is_name(text: &str) -> bool {
    Token::lexer(text).spanned().eq([(Ok(Token::Name), 0..text.len())])
}

/// The tokens of a text, which end with an `End`. A line goes on inside brackets, and after an operator.
pub(crate) fn tokens(text: &str) -> Result<Vec<(Token, Span)>, Mistake> {
    if text.len() > limits::BYTES {
        let message = format!("found {} bytes of text; the limit is {}", text.len(), limits::BYTES);
        return Err(Mistake::of_key(&[], message, "shorten it, or write the rule in Rust"));
    }
    let (mut tokens, mut open) = (Vec::<(Token, Span)>::new(), 0_usize);
    for (token, span) in Token::lexer(text).spanned() {
        let token = token.ok().filter(|&token| token != Token::Foreign).ok_or_else(|| habits::sign(text, &span))?;
        open = (open + usize::from(token == Token::Open)).saturating_sub(usize::from(token == Token::Close));
        let goes_on = open > 0 || matches!(tokens.last(), Some((Token::Operator(_) | Token::Assign, _)));
        if !(goes_on && &text[span.clone()] == "\n") {
            tokens.push((token, span));
        }
    }
    let end = tokens.last().map_or(0, |(_, span)| span.end);
    tokens.push((Token::End, end..end));
    Ok(tokens)
}
