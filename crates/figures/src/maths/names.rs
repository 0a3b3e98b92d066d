//! Every command that mathematics may use. LaTeX knows them all without a package.

use super::Role::{self, Opening, Operation, Ordinary, Relation};

/// Letters, of which the small ones are italic.
#[rustfmt::skip]
pub const GREEK: &[(&str, char)] = &[
    ("alpha", 'α'), ("beta", 'β'), ("gamma", 'γ'), ("delta", 'δ'), ("epsilon", 'ϵ'), ("varepsilon", 'ε'), ("zeta", 'ζ'),
    ("eta", 'η'), ("theta", 'θ'), ("vartheta", 'ϑ'), ("iota", 'ι'), ("kappa", 'κ'), ("lambda", 'λ'), ("mu", 'μ'),
    ("nu", 'ν'), ("xi", 'ξ'), ("pi", 'π'), ("varpi", 'ϖ'), ("rho", 'ρ'), ("varrho", 'ϱ'), ("sigma", 'σ'),
    ("varsigma", 'ς'), ("tau", 'τ'), ("upsilon", 'υ'), ("phi", 'ϕ'), ("varphi", 'φ'), ("chi", 'χ'), ("psi", 'ψ'),
    ("omega", 'ω'), ("Gamma", 'Γ'), ("Delta", 'Δ'), ("Theta", 'Θ'), ("Lambda", 'Λ'), ("Xi", 'Ξ'), ("Pi", 'Π'),
    ("Sigma", 'Σ'), ("Upsilon", 'Υ'), ("Phi", 'Φ'), ("Psi", 'Ψ'), ("Omega", 'Ω'),
];

#[rustfmt::skip]
pub const SYMBOLS: &[(&str, char, Role)] = &[
    ("ell", 'ℓ', Ordinary), ("infty", '∞', Ordinary), ("partial", '∂', Ordinary), ("nabla", '∇', Ordinary),
    ("top", '⊤', Ordinary), ("sum", '∑', Ordinary), ("ldots", '…', Ordinary), ("|", '‖', Ordinary),
    ("%", '%', Ordinary), ("{", '{', Opening), ("}", '}', Ordinary), (",", '\u{202f}', Ordinary),
    (";", '\u{a0}', Ordinary), (" ", '\u{a0}', Ordinary), ("times", '×', Operation), ("cdot", '·', Operation),
    ("pm", '±', Operation), ("circ", '∘', Operation), ("star", '⋆', Operation), ("ast", '∗', Operation),
    ("leq", '≤', Relation), ("le", '≤', Relation), ("geq", '≥', Relation), ("ge", '≥', Relation),
    ("neq", '≠', Relation), ("ne", '≠', Relation), ("approx", '≈', Relation), ("sim", '∼', Relation),
    ("ll", '≪', Relation), ("gg", '≫', Relation), ("in", '∈', Relation), ("propto", '∝', Relation),
    ("to", '→', Relation), ("rightarrow", '→', Relation),
];

/// Written upright, as they are spelt.
pub const FUNCTIONS: &[&str] = &["min", "max", "log", "ln", "exp", "sin", "cos", "lim"];

/// With their combining marks.
pub const ACCENTS: &[(&str, char)] =
    &[("hat", '\u{302}'), ("tilde", '\u{303}'), ("bar", '\u{304}'), ("dot", '\u{307}')];
