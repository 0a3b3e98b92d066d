//! The summary as people read it, on a screen or in a paper.

use comfy_table::{CellAlignment, presets};

use crate::document::Sweep;
use crate::report::Reason;
use crate::{Block, Results};

/// The most rows, and the most remarks of one kind, that a screen shows.
const MAX_ROWS: usize = 60;
const MAX_REMARKS: usize = 5;
/// The margin in dB beyond which both edges of an interval are shown.
const LOPSIDED: f64 = 0.6;
/// Marks a mean over the window of a curve that has not settled.
const UNSETTLED: &str = "*";

/// Rounded columns with a heading each. Columns that are empty throughout are left out.
pub struct Digest {
    pub headings: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// How many columns at the start hold text.
    pub text_columns: usize,
}

/// A user's text on one line, without the characters that would steer a terminal or reverse what follows.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'), " ")
}

pub fn fixed(value: f64, decimals: usize) -> String {
    if value.is_nan() { String::new() } else { format!("{value:.decimals$}") }
}

fn signed(value: f64, decimals: usize, unit: &str) -> String {
    if value.is_nan() { String::new() } else { format!("{value:+.decimals$}{unit}") }
}

fn with_margin(text: String, margin: f64) -> String {
    if margin.is_nan() { text } else { format!("{text} ± {margin:.2}") }
}

/// A steady value or, if the curve has not settled, the window's mean with a mark.
fn steady_or_window(row: &Block, name: &str, decimals: usize) -> String {
    match [row.number(&format!("steady_{name}")), row.number(&format!("window_{name}"))] {
        [steady, window] if steady.is_nan() && !window.is_nan() => fixed(window, decimals) + UNSETTLED,
        [steady, _] => fixed(steady, decimals),
    }
}

/// A steady error with its 95% margin, or why there is none.
fn steady(row: &Block, name: &str) -> String {
    let value = row.number(&format!("steady_{name}_db"));
    if row.diverged() {
        "diverged".into()
    } else if row.unstable() {
        "unstable".into()
    } else if row.reason() == Some(Reason::Unconfirmed) {
        "does not hold".into()
    } else if row.reason() == Some(Reason::NoSamples) {
        "no usable sample".into()
    } else if value.is_nan() {
        steady_or_window(row, &format!("{name}_db"), 2)
    } else {
        let [low, high] = ["low", "high"].map(|edge| row.number(&format!("steady_{name}_{edge}_db")));
        // A wide interval is lopsided in decibels.
        match high - value {
            margin if margin > LOPSIDED && low.is_nan() => format!("{value:.2} (≤ {high:.1})"),
            margin if margin > LOPSIDED => format!("{value:.2} ({low:.1} to {high:.1})"),
            margin => with_margin(fixed(value, 2), margin),
        }
    }
}

type Format<'a> = (&'a str, &'a dyn Fn(&Block) -> String);

impl Digest {
    fn new(results: &Results, rows: &[&Block], numbers: &[Format]) -> Self {
        let sweep = results.sweep();
        let cells = |format: &dyn Fn(&Block) -> String| rows.iter().map(|row| format(row)).collect::<Vec<_>>();
        let mut columns = vec![("Algorithm".to_string(), cells(&|row| row.text("label").into()))];
        for key in sweep.leading_keys() {
            columns.push((sweep.short_name(key).into(), cells(&|row| row.cell(key).to_string())));
        }
        columns.push(("Source".into(), cells(&|row| row.text("source").into())));
        let text_columns = columns.len();
        let numbers = numbers.iter().map(|(heading, format)| (heading.to_string(), cells(format)));
        columns.extend(numbers.filter(|(_, cells)| cells.iter().any(|cell| !cell.is_empty())));
        let rows = (0..rows.len()).map(|row| columns.iter().map(|(_, cells)| cells[row].clone()).collect()).collect();
        Self { headings: columns.into_iter().map(|column| column.0).collect(), rows, text_columns }
    }

    /// The main table. `theory` adds what only models give.
    pub fn summary(results: &Results, theory: bool) -> Self {
        let has_system = results.manifest.drawn.system.is_some();
        let when = |shown: bool, text: String| if shown { text } else { String::new() };
        let paired = |row: &Block| {
            with_margin(signed(row.number("paired_db"), 2, ""), row.number("paired_high_db") - row.number("paired_db"))
        };
        let formats: [Format; 10] = [
            ("NMSD (dB)", &|row| when(has_system, steady(row, "nmsd"))),
            ("NMSE (dB)", &|row| when(!has_system, steady(row, "nmse"))),
            ("vs baseline", &paired),
            ("Sampled", &|row| steady_or_window(row, "sampled", 4)),
            ("Switch", &|row| fixed(row.number("switch_n"), 0)),
            ("Settle", &|row| fixed(row.number("settle_n"), 0)),
            ("Mult.", &|row| steady_or_window(row, "multiplications", 1)),
            ("Sent", &|row| steady_or_window(row, "transmissions", 3)),
            ("Limit (dB)", &|row| when(theory, fixed(row.number("limit_nmsd_db"), 2))),
            ("Max μ scale", &|row| when(theory, fixed(row.number("max_step_scale"), 3))),
        ];
        Self::new(results, &results.summary().rows().iter().collect::<Vec<_>>(), &formats)
    }

    /// How far each model is from its simulation.
    fn gaps(results: &Results) -> Self {
        let rows: Vec<_> = results.summary().rows().iter().filter(|row| !row.number("gap_worst_db").is_nan()).collect();
        let formats: [Format; 4] = [
            ("NMSD in window", &|row| signed(row.number("gap_steady_db"), 2, " dB")),
            ("NMSD at worst", &|row| signed(row.number("gap_worst_db"), 2, " dB")),
            ("Sampled", &|row| signed(100.0 * row.number("gap_sampled"), 1, "%")),
            ("Switch", &|row| signed(100.0 * row.number("gap_switch"), 1, "%")),
        ];
        Self::new(results, &rows, &formats)
    }

    /// What the mark on a number means, if one has it.
    pub fn footnote(&self) -> Option<String> {
        let mut numbers = self.rows.iter().flat_map(|row| &row[self.text_columns..]);
        numbers
            .any(|cell| cell.ends_with(UNSETTLED))
            .then(|| format!("{UNSETTLED} not settled: the mean over the window"))
    }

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
        let more = self.rows.len().checked_sub(MAX_ROWS + 1).map(|n| format!("… and {} more rows in {file}\n", n + 1));
        let footnote = self.footnote().map(|footnote| format!("{footnote}\n"));
        format!("{}\n{}{}", table.trim_fmt(), more.unwrap_or_default(), footnote.unwrap_or_default())
    }
}

/// All that a run says on a screen.
pub fn report(results: &Results) -> String {
    let (size, title) = (&results.manifest.network, printable(results.title()));
    let mut text = if title.is_empty() { String::new() } else { format!("{title}\n") };
    let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    text += &format!("{}, {}\n", count(size.nodes, "node"), count(size.links, "link"));
    let (summary, gaps) = (Digest::summary(results, true), Digest::gaps(results));
    if !summary.rows.is_empty() {
        text += &format!(
            "\nSteady state (± is a 95% interval; costs are per node and iteration)\n{}",
            summary.to_text("summary.csv")
        );
    }
    if !gaps.rows.is_empty() {
        text += &format!("\nModel minus simulation\n{}", gaps.to_text("summary.csv"));
    }
    let remarks = remarks(results);
    if remarks.is_empty() { text } else { format!("{text}\n{}\n", remarks.join("\n")) }
}

/// What must not be missed: a network in pieces, divergence, and curves that have not settled.
pub fn remarks(results: &Results) -> Vec<String> {
    let (rows, sweep) = (results.summary().rows(), results.sweep());
    let parts =
        rows.iter().map(|row| row.number("components") as usize).fold(results.manifest.network.components, usize::max);
    let mut remarks =
        Vec::from_iter((parts > 1).then(|| format!("The network is disconnected: its {parts} parts learn apart.")));
    for remark in [divergence, unsettled, bursts] {
        let all: indexmap::IndexSet<_> = rows
            .iter()
            .filter_map(|row| Some(format!("{} {}.", printable(&name(row, &sweep)), remark(row)?)))
            .collect();
        remarks.extend(all.iter().take(MAX_REMARKS).cloned());
        remarks
            .extend((all.len() > MAX_REMARKS).then(|| format!("The same goes for {} more.", all.len() - MAX_REMARKS)));
    }
    remarks
}

fn name(row: &Block, sweep: &Sweep) -> String {
    let model = (!row.is_simulated()).then(|| format!("{} model", row.text("source")));
    let details: Vec<_> = model.into_iter().chain(sweep.describe(row.point(), row.text("algorithm"), None)).collect();
    if details.is_empty() {
        row.text("label").into()
    } else {
        format!("{} ({})", row.text("label"), details.join(", "))
    }
}

fn divergence(row: &Block) -> Option<String> {
    if row.is_simulated() {
        let [diverged, runs, first] =
            ["diverged_runs", "simulated_runs", "diverged_n"].map(|column| row.number(column));
        row.diverged().then(|| format!("diverged in {diverged} of {runs} runs, first at n = {first}"))
    } else {
        let scale = Some(row.number("max_step_scale")).filter(|scale| *scale < 1.0);
        let advice = scale.map_or(String::new(), |scale| format!("; it needs step sizes under {scale:.3} times these"));
        (row.diverged() || row.unstable()).then(|| format!("is unstable in the mean square{advice}"))
    }
}

fn unsettled(row: &Block) -> Option<String> {
    if row.converged() || divergence(row).is_some() {
        return None;
    }
    let mean = [row.number("window_nmsd_db"), row.number("window_nmse_db")].into_iter().find(|mean| !mean.is_nan());
    let advice = match row.reason() {
        _ if row.number("limit_nmsd_db") == f64::NEG_INFINITY => "without noise it falls for ever",
        Some(reason) => reason.advice(),
        None => "it may need more iterations",
    };
    Some(match mean {
        Some(mean) => format!("has not settled in the steady window, where it averages {mean:.2} dB; {advice}"),
        None => format!("has no steady level: {advice}"),
    })
}

fn bursts(row: &Block) -> Option<String> {
    let lacks_interval =
        row.converged() && row.number("simulated_runs") > 1.0 && row.number("steady_nmsd_high_db").is_nan();
    lacks_interval.then(|| "has rare bursts, so the scatter between runs gives no honest interval".into())
}
