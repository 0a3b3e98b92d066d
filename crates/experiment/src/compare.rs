//! What changed between two results, and whether it is more than Monte Carlo noise.
//!
//! Each quantity is a mean over runs, and gets a test of its own. The threshold allows for the number of tests, so that
//! two honest repeats are called different at most one time in a hundred.

use std::collections::HashMap;
use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use crate::document::{resolved, tree};
use crate::output::screen::{Digest, fixed, printable};
use crate::output::{csv, overlay};
use crate::report::Reason;
use crate::significance::{self, Estimate};
use crate::{Block, Error, Folder, Manifest, Results, Table};

const FALSE_ALARM: f64 = 0.01;
/// What comes from faer varies this much between machines.
const ROUNDING: f64 = 1e-9;

/// How the noise of a simulated quantity is found: from the column of its standard error, or from its count of runs.
#[derive(Clone, Copy)]
enum Test {
    Level(&'static str),
    Mean(&'static str),
    Share,
}

const SIMULATED: [(&str, Test); 5] = [
    ("window_nmsd_db", Test::Level("window_nmsd_se_db")),
    ("window_nmse_db", Test::Level("window_nmse_se_db")),
    ("window_sampled", Test::Mean("window_sampled_se")),
    ("curve_mean_db", Test::Mean("curve_mean_se_db")),
    ("total_samples", Test::Mean("total_samples_se")),
];
/// A result in which a run diverged has no means, so this alone is compared.
const DIVERGED: [(&str, Test); 1] = [("diverged_runs", Test::Share)];
const PREDICTED: [&str; 7] =
    ["window_nmsd_db", "window_sampled", "switch_n", "settle_n", "limit_nmsd_db", "max_step_scale", "diverged_n"];

const SAME: &str = "same";
const NOISE: &str = "within noise";
const MOVED: &str = "MOVED";
const UNKNOWN: &str = "differs, noise unknown";
/// Bursts or divergence leave no mean to test.
const UNDECIDED: &str = "cannot tell";

/// Two results side by side.
pub struct Comparison<'a> {
    results: [&'a Results; 2],
    /// A row for each quantity of each algorithm that both have.
    table: Table,
    /// The rows of the summary that only one has, and which.
    unmatched: Vec<(usize, String)>,
}

/// An experiment with its defaults named. Swept keys have their first values.
fn settings(results: &Results) -> Value {
    let experiment = &*results.manifest.experiment;
    resolved(&results.sweep().apply(experiment.clone(), 0).unwrap_or_else(|_| experiment.clone()))
}

/// Rows by algorithm, source and the values of `keys`, whether they are swept here or fixed.
fn keyed<'a>(results: &'a Results, keys: &IndexSet<String>) -> IndexMap<(String, &'a str, usize), &'a Block> {
    let (mut rows, mut seen, settings, sweep) = (IndexMap::new(), HashMap::new(), settings(results), results.sweep());
    for row in results.summary().rows() {
        let value = |key: &String| match sweep.values(key) {
            Some((values, axis)) => &values[sweep.position(row.point())[axis]],
            None => key.split('.').fold(&settings, |tree, step| &tree[step]),
        };
        let point =
            keys.iter().map(|key| format!(", {} = {}", key.rsplit('.').next().unwrap_or(key), tree::show(value(key))));
        let (name, source) = (row.text("algorithm").to_string() + &point.collect::<String>(), row.text("source"));
        let repeat = *seen.entry((name.clone(), source)).and_modify(|count| *count += 1).or_insert(0);
        rows.insert((name, source, repeat), row);
    }
    rows
}

fn close(a: f64, b: f64) -> bool {
    a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() <= ROUNDING * a.abs().min(b.abs()).max(1.0)
}

/// A quantity that both rows may have, with the difference between them and how large noise could make it.
struct Difference {
    column: &'static str,
    value: f64,
    noise: f64,
}

fn of_simulations(rows: [&Block; 2], tail: f64) -> Vec<Difference> {
    let difference = |&(column, test): &(&'static str, Test)| {
        let estimates = rows.map(|row| {
            let (value, runs) = (row.number(column), row.number("simulated_runs"));
            match test {
                Test::Level(error) | Test::Mean(error) => Estimate { mean: value, error: row.number(error), runs },
                Test::Share => Estimate { mean: value / runs, error: f64::NAN, runs },
            }
        });
        let noise = match test {
            Test::Level(_) => significance::of_levels(estimates, tail),
            Test::Mean(_) => significance::of_means(estimates, tail),
            Test::Share => significance::of_shares(estimates, tail),
        };
        Difference { column, value: estimates[1].mean - estimates[0].mean, noise }
    };
    let quantities = if rows.iter().any(|row| row.diverged()) { &DIVERGED[..] } else { &SIMULATED };
    quantities.iter().map(difference).collect()
}

/// Models have no noise. What one of the two was not able to give is not compared.
fn of_models(rows: [&Block; 2]) -> Vec<Difference> {
    let is_withheld = |row: &&Block, column| {
        row.reason() == Some(Reason::Unconfirmed) || (column == "max_step_scale" && row.number(column).is_nan())
    };
    let difference = |column| Difference { column, value: rows[1].number(column) - rows[0].number(column), noise: 0.0 };
    PREDICTED.into_iter().filter(|column| !rows.iter().any(|row| is_withheld(row, *column))).map(difference).collect()
}

impl<'a> Comparison<'a> {
    /// Compares the summaries of two results.
    pub fn new(old: &'a Results, new: &'a Results) -> Self {
        let keys = old.sweep().keys().chain(new.sweep().keys()).cloned().collect();
        let sides = [keyed(old, &keys), keyed(new, &keys)];
        let lone = |side: usize| {
            sides[side]
                .keys()
                .filter(|key| !sides[1 - side].contains_key(*key))
                .map(|key| (side, format!("{} ({})", key.0, key.1)))
                .collect::<Vec<_>>()
        };
        let pairs: Vec<_> = sides[0].iter().filter_map(|(key, old)| Some((key, [*old, *sides[1].get(key)?]))).collect();
        let tests = SIMULATED.len() * pairs.iter().filter(|(_, rows)| rows[0].is_simulated()).count();

        let mut table = Table::default();
        for ((name, source, _), rows) in pairs {
            let differences = match rows[0].is_simulated() {
                true => of_simulations(rows, FALSE_ALARM / tests as f64),
                false => of_models(rows),
            };
            for Difference { column, value: difference, noise } in differences {
                let [old, new] = rows.map(|row| row.number(column));
                if old.is_nan() && new.is_nan() {
                    continue;
                }
                let verdict = match () {
                    () if close(old, new) || difference == 0.0 => SAME,
                    () if difference.is_nan() => MOVED,
                    () if noise.is_nan() => UNKNOWN,
                    () if noise.is_infinite() || (column == DIVERGED[0].0 && difference.abs() <= noise) => UNDECIDED,
                    () if difference.abs() <= noise => NOISE,
                    () => MOVED,
                };
                let mut row = Block::new(1);
                row.set("algorithm", name.as_str()).set("source", *source).set("quantity", column);
                row.set("old", old)
                    .set("new", new)
                    .set("difference", difference)
                    .set("noise", noise)
                    .set("verdict", verdict);
                table.blocks.push(row);
            }
        }
        Self { results: [old, new], table, unmatched: [lone(0), lone(1)].concat() }
    }

    fn count(&self, verdict: &str) -> usize {
        self.table.rows().iter().filter(|row| row.text("verdict") == verdict).count()
    }

    /// Whether any quantity differs by more than noise.
    pub fn moved(&self) -> bool {
        self.count(MOVED) > 0
    }

    /// Whether the two have the same experiment, the same draws and the same summary, up to rounding between machines.
    pub fn identical(&self) -> bool {
        let [old, new] = self.results;
        let same_row = |(a, b): (&Block, &Block)| {
            let same = |name: &String| {
                a.cell(name) == b.cell(name) || (!a.number(name).is_nan() && close(a.number(name), b.number(name)))
            };
            a.columns.keys().eq(b.columns.keys()) && a.columns.keys().all(same)
        };
        let unhashed = |results: &Results| Manifest {
            files: Vec::new(),
            sha256: IndexMap::new(),
            input_folder: None,
            ..results.manifest.clone()
        };
        let (a, b) = (old.summary().rows(), new.summary().rows());
        unhashed(old) == unhashed(new) && a.len() == b.len() && a.iter().zip(b).all(same_row)
    }

    /// The settings that differ, the quantities that do, and a verdict.
    pub fn report(&self) -> String {
        let [old, new] = self.results.map(|results| &results.manifest);
        let show = |value: &Value| if value.is_null() { "(not set)".into() } else { tree::show(value) };
        let trees = self.results.map(settings);
        let settings = tree::differences(&trees[0], &trees[1]);
        let mut lines: Vec<String> =
            settings.iter().map(|(key, a, b)| format!("{key}: {} → {}", show(a), show(b))).collect();
        let edited = old.inputs.iter().filter(|(name, hash)| new.inputs.get(*name).is_some_and(|other| other != *hash));
        lines.extend(edited.map(|(name, _)| format!("the input file {name} has changed")));
        lines.extend(
            (old.program_version != new.program_version)
                .then(|| format!("difflab: {} → {}", old.program_version, new.program_version)),
        );
        lines.extend((old.drawn != new.drawn).then(|| {
            "the network, the variances or the system differ, which moves results by more than noise between runs"
                .into()
        }));
        lines.extend(self.unmatched.iter().map(|(side, name)| format!("only in {}: {name}", ["OLD", "NEW"][*side])));
        let mut text = if lines.is_empty() {
            "The settings are the same.\n".into()
        } else {
            format!("What differs\n  {}\n", lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n  "))
        };

        let mut differing: Vec<_> = self.table.rows().iter().filter(|row| row.text("verdict") != SAME).collect();
        differing.sort_by_key(|row| row.text("verdict") == NOISE);
        let cells = |row: &&Block| {
            let numbers = ["old", "new", "difference", "noise"].map(|column| fixed(row.number(column), 4));
            ["algorithm", "source", "quantity", "verdict"]
                .map(|column| row.text(column).to_string())
                .into_iter()
                .chain(numbers)
                .collect()
        };
        let headings = ["Algorithm", "Source", "Quantity", "Verdict", "Old", "New", "Difference", "Noise"]
            .map(String::from)
            .into();
        if !differing.is_empty() {
            text += &format!(
                "\n{}",
                Digest { headings, rows: differing.iter().map(cells).collect(), text_columns: 4 }
                    .to_text("comparison.csv")
            );
        }
        let (all, moved) = (self.table.rows().len(), self.count(MOVED));
        let by_model = differing.iter().filter(|row| row.text("verdict") == MOVED && !row.is_simulated()).count();
        let verdict = match () {
            () if all == 0 => "the two have no algorithm or sweep point in common, so no number was compared".into(),
            () if moved > 0 => format!(
                "the results moved: {} simulated quantities beyond Monte Carlo noise, and {by_model} of models",
                moved - by_model
            ),
            () if self.count(UNKNOWN) > 0 => "the results differ, and a single run gives no measure of noise".into(),
            () if self.count(UNDECIDED) > 0 => "cannot tell; bursts or divergence leave some levels untested".into(),
            () if self.count(NOISE) > 0 => "every difference is within Monte Carlo noise".into(),
            () => format!("all {all} compared quantities are the same"),
        };
        format!("{text}\nVerdict: {verdict}.\n")
    }

    /// Writes `comparison.csv` and the overlay, `figure.svg`.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let folder = Folder::open(path, &["comparison.csv".into(), "figure.svg".into()])?;
        if folder.manifest()?.is_some_and(|manifest| manifest.command != "compare") {
            return Err(Error::Output(format!(
                "{} holds a result, which a comparison must not replace; choose another folder",
                path.display()
            )));
        }
        let (staging, svg) = (folder.stage()?, overlay::figure(self.results).svg());
        staging.write("comparison.csv", |out| csv::write(&self.table, &["algorithm", "source", "quantity"], out))?;
        staging.write("figure.svg", |out| out.write_all(svg.as_bytes()))?;
        staging.commit(Manifest::blank("compare"))
    }
}
