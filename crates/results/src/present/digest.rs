//! The summary cut down and rounded for people, which the screen and LaTeX both show.

use crate::rows::Summary;
use crate::{Column, Reason, Results, Tuned, Unit};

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

/// How one column of a digest is filled.
#[derive(Clone, Copy)]
enum Shown {
    Plain(Column<Summary>),
    /// A steady value or, if the curve has not settled, the window's with a mark.
    Steady {
        steady: Column<Summary>,
        window: Column<Summary>,
    },
    /// The same with the edges of its interval, or in words why there is none.
    Level {
        steady: Column<Summary>,
        window: Column<Summary>,
        edges: [Column<Summary>; 2],
    },
    Paired,
}

impl Shown {
    fn heading(self) -> String {
        match self {
            Self::Paired => Summary::paired_db.heading().into(),
            Self::Plain(column) | Self::Steady { steady: column, .. } | Self::Level { steady: column, .. } => {
                format!("{}{}", column.heading(), if column.unit == Unit::Decibels { " (dB)" } else { "" })
            }
        }
    }

    fn text(self, row: &Summary) -> String {
        let format = |column: Column<Summary>| column.unit.format(column.number(row));
        match self {
            Self::Plain(column) => format(column),
            Self::Steady { steady, window } if steady.number(row).is_nan() && !window.number(row).is_nan() => {
                format(window) + UNSETTLED
            }
            Self::Steady { steady, .. } => format(steady),
            Self::Level { .. } if row.reason == Some(Reason::NotANumber) => Reason::NotANumber.key().into(),
            Self::Level { .. } if row.has_diverged() => "diverged".into(),
            Self::Level { .. } if row.is_unstable() => "unstable".into(),
            Self::Level { .. } if row.reason == Some(Reason::Unconfirmed) => "does not hold".into(),
            Self::Level { window, .. } if window.number(row).is_nan() => row.reason.map_or("", Reason::key).into(),
            Self::Level { steady, window, edges } => {
                let (value, [low, high]) = (steady.number(row), edges.map(|edge| edge.number(row)));
                // A wide interval is lopsided in decibels.
                match high - value {
                    margin if margin > LOPSIDED && low.is_nan() => format!("{value:.2} (≤ {high:.1})"),
                    margin if margin > LOPSIDED => format!("{value:.2} ({low:.1} to {high:.1})"),
                    margin => with_margin(Self::Steady { steady, window }.text(row), margin),
                }
            }
            Self::Paired if row.paired_db.is_nan() => String::new(),
            Self::Paired => with_margin(format!("{:+.2}", row.paired_db), row.paired_high_db - row.paired_db),
        }
    }
}

fn with_margin(text: String, margin: f64) -> String {
    if margin.is_nan() { text } else { format!("{text} ± {margin:.2}") }
}

impl Digest {
    fn new(results: &Results, rows: &[&Summary], numbers: &[Shown]) -> Self {
        let sweep = results.sweep();
        let cells = |text: &dyn Fn(&Summary) -> String| rows.iter().map(|row| text(row)).collect::<Vec<_>>();
        let words = |column: Column<Summary>| (column.heading().into(), cells(&|row| column.values(row).text().into()));
        let mut columns: Vec<(String, _)> = vec![words(Summary::label)];
        for key in sweep.leading_keys() {
            columns.push((sweep.short_name(key).into(), cells(&|row| sweep.cell(key, row.point).text().into())));
        }
        columns.push(words(Summary::source));
        let text_columns = columns.len();
        let numbers = numbers.iter().map(|shown| (shown.heading(), cells(&|row| shown.text(row))));
        columns.extend(numbers.filter(|(_, cells)| cells.iter().any(|cell| !cell.is_empty())));
        let rows = (0..rows.len()).map(|row| columns.iter().map(|(_, cells)| cells[row].clone()).collect()).collect();
        Self { headings: columns.into_iter().map(|column| column.0).collect(), rows, text_columns }
    }

    /// The main table. `theory` adds what only models give.
    pub fn summary(results: &Results, theory: bool) -> Self {
        let level = results.level();
        let mut shown = vec![
            Shown::Level {
                steady: level.pick(Summary::steady_nmsd_db, Summary::steady_nmse_db),
                window: level.pick(Summary::window_nmsd_db, Summary::window_nmse_db),
                edges: level.pick(
                    [Summary::steady_nmsd_low_db, Summary::steady_nmsd_high_db],
                    [Summary::steady_nmse_low_db, Summary::steady_nmse_high_db],
                ),
            },
            Shown::Paired,
            Shown::Steady { steady: Summary::steady_sampled, window: Summary::window_sampled },
            Shown::Plain(Summary::switch_n),
            Shown::Plain(Summary::reach_n),
            Shown::Plain(Summary::settle_n),
            Shown::Steady { steady: Summary::steady_multiplications, window: Summary::window_multiplications },
            Shown::Steady { steady: Summary::steady_transmissions, window: Summary::window_transmissions },
            Shown::Steady { steady: Summary::steady_bits, window: Summary::window_bits },
        ];
        if theory {
            shown.extend([Summary::limit_nmsd_db, Summary::max_step_scale].map(Shown::Plain));
        }
        Self::new(results, &results.summary().iter().collect::<Vec<_>>(), &shown)
    }

    /// The values that tuning found.
    pub fn tuned(results: &Results) -> Self {
        let has_values = |row: &&Summary| row.tuned.0.iter().any(|(_, values)| !values[0].is_nan());
        let mut rows: Vec<_> = results.summary().iter().filter(has_values).collect();
        rows.dedup_by_key(|row| (row.point, row.algorithm.clone()));
        let mut digest = Self::new(results, &rows, &[]);
        digest.headings[digest.text_columns - 1] = "Values".into();
        for (cells, row) in digest.rows.iter_mut().zip(rows) {
            let is_own = |tuned: &&Tuned| tuned.point == row.point + 1 && tuned.algorithm == row.algorithm;
            let Some(tuned) = results.manifest.tuned.iter().find(is_own) else { continue };
            let end = |key: &String| if tuned.at_ends.contains(key) { " (end of its range)" } else { "" };
            let values = tuned.values.iter().map(|(key, value)| format!("{key} = {value}{}", end(key)));
            let miss = (!tuned.missed.is_empty()).then(|| "goal missed".into());
            cells[digest.text_columns - 1] = values.chain(miss).collect::<Vec<_>>().join(", ");
        }
        digest
    }

    /// How far each model is from its simulation.
    pub fn gaps(results: &Results) -> Self {
        let rows: Vec<_> = results.summary().iter().filter(|row| !row.gap_worst_db.is_nan()).collect();
        let gaps = [Summary::gap_steady_db, Summary::gap_worst_db, Summary::gap_sampled, Summary::gap_switch];
        Self::new(results, &rows, &gaps.map(Shown::Plain))
    }

    /// What the mark on a number means, if one has it.
    pub fn footnote(&self) -> Option<String> {
        let mut numbers = self.rows.iter().flat_map(|row| &row[self.text_columns..]);
        let is_used = numbers.any(|cell| cell.ends_with(UNSETTLED));
        is_used.then(|| format!("{UNSETTLED} not settled: the mean over the window"))
    }
}
