//! What MATLAB, Python and print write in another way, and how a formula says it.

use crate::{Mistake, Span};

const INNER_PRODUCT: &str = "write the inner product as `dot(u, w)`; a vector times a number needs no transpose";
const CHOICE: &str = "choose with `where(condition, yes, no)`, as in `w = where(abs(e) > bound, w + mu * e * u, w)`";

/// What to say of a sign or a word that formulas do not have.
pub(crate) fn sign(text: &str, span: &Span) -> Mistake {
    let first = text[span.start..].chars().next().map_or(0, char::len_utf8);
    let span = &(span.start..text.ceil_char_boundary(span.end).max(span.start + first));
    let (found, after) = (&text[span.clone()], &text[span.end..]);
    let advice = match found {
        "'" | ".'" | "’" | "′" | "@" => INNER_PRODUCT,
        "." if after.starts_with('T') || after.starts_with("dot") && !text[..span.start].ends_with("np") => {
            INNER_PRODUCT
        }
        "." => "call a function by its bare name, such as `exp(x)` for `np.exp(x)`",
        ".*" => "write `*`; every operator already works tap by tap",
        "./" => "write `/`; every operator already works tap by tap",
        ".^" => "write `^`; every operator already works tap by tap",
        "**" => "write a power with `^`, as in `e^2`",
        "²" | "³" | "⁴" => "write a power with `^`, as in `e^2`",
        "~=" => "write `!=`",
        "&&" | "&" => "write `and`",
        "||" | "‖" => "write `or` between conditions, `norm(u)` for a vector's length, or `sumsq(u)` for its square",
        "|" => "write `abs(e)` for a size, or `or` between conditions",
        "!" | "~" => "write `not`",
        "%" => "start a comment with `#`; a remainder is `mod(a, b)`",
        "//" => "start a comment with `#`; a whole quotient is `floor(a / b)`",
        ":=" => "write `=`",
        "√" => "write `sqrt(x)`",
        "..." | "\\" => "a line goes on by itself after an operator, and inside brackets",
        "[" | "]" | "{" | "}" => {
            "group with `( )`. Names take no index: a body is written for one node at one instant, earlier values \
             are kept in `state`, and the neighbours' are `their(x)`"
        }
        "if" | "else" | "elif" | "elseif" | "end" | "?" | ":" => CHOICE,
        "for" | "while" => {
            "the body already runs at every node and instant; sum over taps with `sum`, and over neighbours with \
             `total(their(x))`"
        }
        "def" | "function" | "return" | "import" => "write only the equations, one on each line",
        _ => "a formula has names, numbers, `+ - * / ^`, comparisons, `and or not`, brackets and `#` comments",
    };
    Mistake::new(
        span,
        format!("formulas have no `{}`", found.escape_debug().collect::<String>().replace('\\', "")),
        advice,
    )
}

/// What to write for a function that has another name here.
pub(crate) fn function(name: &str) -> Option<&'static str> {
    Some(match name {
        "sgn" => "write `sign(x)`",
        "ln" => "write `log(x)`",
        "pow" | "power" | "square" => "write a power with `^`",
        "rand" | "random" => "write `uniform()`, or `uniform(M)` for a vector",
        "randn" => "write `normal()`, or `normal(M)` for a vector",
        "maximum" => "write `max(a, b)`",
        "minimum" => "write `min(a, b)`",
        "clamp" | "sat" => "write `clip(x, low, high)`",
        "arctan" => "write `atan(x)`",
        "sgm" | "sigmoid" => "write `1 / (1 + exp(-x))`",
        "log1p" => "write `log(1 + x)`",
        "length" | "len" | "numel" | "size" => "the number of taps is `M`, and that of a neighbourhood is `degree`",
        "transpose" | "inner" => INNER_PRODUCT,
        "diag" => "a diagonal matrix times a vector is `g * u`, tap by tap",
        "inv" | "eye" | "outer" | "trace" => "formulas have no matrices; use `rls` or `affine_projection`, or Rust",
        "ifelse" | "select" => CHOICE,
        _ => return None,
    })
}

/// What to write for a name that is really an expression.
pub(crate) fn name(name: &str) -> Option<&'static str> {
    match name {
        _ if name.starts_with("req") => Some("a parameter without a default is written `required`"),
        _ if name.len() > 1 && name.starts_with(['u', 'w']) && name[1..].starts_with('T') => Some(INNER_PRODUCT),
        _ if name.ends_with("_k") => Some("a body is written for one node, so names need no `_k`"),
        _ if name.ends_with("_i") || name.ends_with("_l") => Some("a neighbour's value is `their(x)`"),
        _ => None,
    }
}
