//! `summary.tex`: the summary as a booktabs table that pdfLaTeX takes as it is.

use super::digest::Digest;
use super::remarks::remarks;
use super::typeset::{escape, label};
use crate::Results;

pub fn table(results: &Results) -> String {
    let mut text = "% Needs \\usepackage{booktabs, amssymb}.\n".to_string();
    text += "% Steady-state values with 95 percent intervals, and costs per node and iteration.\n";
    text.extend(remarks(results).iter().map(|remark| format!("% {}\n", escape(remark))));
    text += &tabular(Digest::summary(results, false));
    let tuned = Digest::tuned(results);
    if tuned.rows.is_empty() { text } else { text + "\\par\\medskip\n" + &tabular(tuned) }
}

fn tabular(digest: Digest) -> String {
    let footnote = digest.footnote();
    let Digest { headings, rows, text_columns } = digest;
    let line = |cells: &[String], numbers: usize| {
        let cell = |(index, cell): (usize, &String)| {
            if index < numbers { label(cell) } else { escape(&cell.replace('-', "−")) }
        };
        format!("  {} \\\\\n", cells.iter().enumerate().map(cell).collect::<Vec<_>>().join(" & "))
    };
    let alignment = "l".repeat(text_columns) + &"r".repeat(headings.len() - text_columns);
    let mut text =
        format!("\\begin{{tabular}}{{{alignment}}}\n  \\toprule\n{}  \\midrule\n", line(&headings, usize::MAX));
    text.extend(rows.iter().map(|row| line(row, text_columns)));
    text += "  \\bottomrule\n";
    text.extend(footnote.map(|note| format!("  \\multicolumn{{{}}}{{l}}{{{}}} \\\\\n", headings.len(), escape(&note))));
    text + "\\end{tabular}\n"
}
