//! `summary.tex`: the summary as a booktabs table that pdfLaTeX takes as it is.

use super::screen::{Digest, remarks};
use crate::Results;

/// Greek letters from α and from Α, as LaTeX's mathematics writes them.
#[rustfmt::skip]
const GREEK: [[&str; 25]; 2] = [
    [r"\alpha", r"\beta", r"\gamma", r"\delta", r"\varepsilon", r"\zeta", r"\eta", r"\theta", r"\iota", r"\kappa",
     r"\lambda", r"\mu", r"\nu", r"\xi", "o", r"\pi", r"\rho", r"\varsigma", r"\sigma", r"\tau", r"\upsilon", r"\varphi",
     r"\chi", r"\psi", r"\omega"],
    [r"\mathrm{A}", r"\mathrm{B}", r"\Gamma", r"\Delta", r"\mathrm{E}", r"\mathrm{Z}", r"\mathrm{H}", r"\Theta",
     r"\mathrm{I}", r"\mathrm{K}", r"\Lambda", r"\mathrm{M}", r"\mathrm{N}", r"\Xi", r"\mathrm{O}", r"\Pi", r"\mathrm{P}",
     r"\Sigma", r"\Sigma", r"\mathrm{T}", r"\Upsilon", r"\Phi", r"\mathrm{X}", r"\Psi", r"\Omega"],
];

fn escape(text: &str) -> String {
    let mut out = String::new();
    for c in text.chars() {
        let math = match c {
            'α'..='ω' => GREEK[0][c as usize - 'α' as usize].into(),
            'Α'..='Ω' => GREEK[1][c as usize - 'Α' as usize].into(),
            '<' | '>' | '|' => c.to_string(),
            '₀'..='₉' => format!("_{}", c as u32 - '₀' as u32),
            '⁰' | '⁴'..='⁹' => format!("^{}", c as u32 - '⁰' as u32),
            _ => {
                let symbols =
                    [('−', "-"), ('±', r"\pm"), ('≤', r"\leq"), ('≥', r"\geq"), ('≈', r"\approx"), ('≠', r"\neq")];
                let more =
                    [('∞', r"\infty"), ('→', r"\to"), ('⁻', "^-"), ('⁺', "^+"), ('∆', r"\Delta"), ('ϵ', r"\epsilon")];
                symbols.iter().chain(&more).find(|symbol| symbol.0 == c).map_or("", |symbol| symbol.1).into()
            }
        };
        out += &match c {
            _ if !math.is_empty() => format!("${math}$"),
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
            '\\' => r"\textbackslash{}".into(),
            '~' => r"\textasciitilde{}".into(),
            '^' => r"\textasciicircum{}".into(),
            '"' => r"\texttt{\char34}".into(),
            // After a row's end, these would be read as options of that command.
            '[' | '*' => format!("{{{c}}}"),
            _ if c.is_control() => " ".into(),
            _ => c.to_string(),
        };
    }
    out
}

pub fn table(results: &Results) -> String {
    let Digest { headings, rows, text_columns } = Digest::summary(results, false);
    let line = |cells: &[String], numbers: usize| {
        let cell = |(index, cell): (usize, &String)| {
            escape(&if index < numbers { cell.clone() } else { cell.replace('-', "−") })
        };
        format!("  {} \\\\\n", cells.iter().enumerate().map(cell).collect::<Vec<_>>().join(" & "))
    };
    let alignment = "l".repeat(text_columns) + &"r".repeat(headings.len() - text_columns);
    let mut text = "% Needs \\usepackage{booktabs}.\n".to_string();
    text += "% Steady-state values with 95 percent intervals, and costs per node and iteration.\n";
    text.extend(remarks(results).iter().map(|remark| format!("% {}\n", escape(remark))));
    text += &format!("\\begin{{tabular}}{{{alignment}}}\n  \\toprule\n{}  \\midrule\n", line(&headings, usize::MAX));
    text.extend(rows.iter().map(|row| line(row, text_columns)));
    text + "  \\bottomrule\n\\end{tabular}\n"
}
