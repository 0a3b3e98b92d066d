//! What is wrong with a formula, where, and what would work.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

/// The bytes of a formula's text.
pub type Span = std::ops::Range<usize>;

/// What is wrong with a formula.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mistake {
    /// The keys under which it stands in its rule, such as `["state", "v"]`.
    pub path: Vec<String>,
    /// The part of the text there that is wrong. `None` if the fault is not in a text.
    pub span: Option<Span>,
    /// What was found.
    pub message: String,
    /// What would work.
    pub advice: String,
}

impl Mistake {
    pub(crate) fn new(span: &Span, message: impl Into<String>, advice: impl Into<String>) -> Self {
        Self { path: Vec::new(), span: Some(span.clone()), message: message.into(), advice: advice.into() }
    }

    pub(crate) fn of_key(path: &[&str], message: impl Into<String>, advice: impl Into<String>) -> Self {
        Self { span: None, ..Self::new(&(0..0), message, advice).under(path) }
    }

    pub(crate) fn under(self, path: &[&str]) -> Self {
        Self { path: path.iter().map(|key| key.to_string()).collect(), ..self }
    }

    /// The lines that follow the message: the line of `text` that holds `span`, a caret under it, and the advice.
    pub fn excerpt(&self, name: &str, text: &str, span: Span) -> String {
        let snippet = Snippet::source(text).path(name).annotation(AnnotationKind::Primary.span(span));
        let group = Group::with_level(Level::ERROR).element(snippet).element(Level::HELP.message(&self.advice));
        Renderer::plain().render(&[group])
    }
}

/// The one of the `known` names that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (lower, length) = (name.to_lowercase(), name.chars().count());
    let slips = |other: &&str| {
        let is_same_letter = GREEK.iter().any(|pair| *pair == (name, *other) || *pair == (*other, name));
        let is_short_form = length >= 3 && other.starts_with(name);
        match (is_same_letter, is_short_form) {
            (true, _) => 0,
            (_, true) => 1,
            _ => strsim::damerau_levenshtein(&lower, &other.to_lowercase()),
        }
    };
    // Every single letter is one slip from every other.
    let allowed = if length == 1 { 0 } else { (length + 1) / 3 };
    // A slip is less likely in the first letter.
    let rank = |other: &&str| (slips(other), other.chars().next() != name.chars().next());
    known.into_iter().min_by_key(rank).filter(|other| slips(other) <= allowed)
}

#[rustfmt::skip]
const GREEK: [(&str, &str); 16] = [
    ("α", "alpha"), ("β", "beta"), ("γ", "gamma"), ("δ", "delta"), ("ε", "epsilon"), ("ζ", "zeta"), ("η", "eta"),
    ("λ", "lambda"), ("μ", "mu"), ("ν", "nu"), ("ξ", "xi"), ("π", "pi"), ("ρ", "rho"), ("σ", "sigma"), ("φ", "phi"),
    ("ψ", "psi"),
];
