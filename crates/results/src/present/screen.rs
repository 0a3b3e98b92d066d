//! Results as text on a screen.

use comfy_table::{CellAlignment, presets};

use super::digest::Digest;
use super::remarks::remarks;
use crate::rows::Summary;
use crate::{Results, Row, printable};

/// The most rows that a screen shows.
const MAX_ROWS: usize = 60;

impl Digest {
    /// The table with aligned columns. `file` is where the rows that do not fit can be found.
    pub fn to_text(&self, file: &str) -> String {
        let mut table = comfy_table::Table::new();
        let cells = |row: &Vec<String>| row.iter().map(|cell| printable(cell)).collect::<Vec<_>>();
        table.load_style(presets::NOTHING).set_header(cells(&self.headings));
        table.add_rows(self.rows.iter().take(MAX_ROWS).map(cells));
        for (index, column) in table.column_iter_mut().enumerate() {
            column.set_padding((0, 2));
            column.set_cell_alignment(if index < self.text_columns {
                CellAlignment::Left
            } else {
                CellAlignment::Right
            });
        }
        let more = self.rows.len().checked_sub(MAX_ROWS + 1).map(|n| format!("… and {} more rows in {file}", n + 1));
        [table.trim_fmt()].into_iter().chain(more).chain(self.footnote()).map(|lines| lines + "\n").collect()
    }
}

/// All that a run says on a screen.
pub fn report(results: &Results) -> String {
    let (size, title) = (&results.manifest.network, printable(results.title()));
    let mut text = if title.is_empty() { String::new() } else { format!("{title}\n") };
    let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let draws = results
        .summary()
        .first()
        .filter(|row| row.draws > 1.0)
        .map(|row| format!(" in the first of {} draws", row.draws));
    text += &format!("{}, {}{}\n", count(size.nodes, "node"), count(size.links, "link"), draws.unwrap_or_default());
    for (heading, digest) in [
        ("Steady state (± is a 95% interval; costs are per node and iteration)", Digest::summary(results, true)),
        ("Tuned", Digest::tuned(results)),
        ("Model minus simulation", Digest::gaps(results)),
    ] {
        if !digest.rows.is_empty() {
            text += &format!("\n{heading}\n{}", digest.to_text(Summary::FILE));
        }
    }
    let remarks = remarks(results);
    if remarks.is_empty() { text } else { format!("{text}\n{}\n", remarks.join("\n")) }
}
