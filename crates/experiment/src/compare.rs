//! What changed between two results, and whether it is more than Monte Carlo noise.
//!
//! Each quantity is a mean over runs with a standard error, and gets Welch's test. The threshold allows for the number
//! of tests, so that two honest repeats are called different one time in a hundred. The runs are taken as independent;
//! results that share a seed are closer than that, which only makes the test cautious.

use std::collections::HashMap;
use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use crate::document::{resolved, tree};
use crate::output::screen::{Digest, fixed};
use crate::output::{csv, overlay};
use crate::report::statistics::student;
use crate::{Block, Error, Folder, Manifest, Results, Table};

const FALSE_ALARM: f64 = 0.01;
/// What comes from faer varies this much between machines.
const ROUNDING: f64 = 1e-9;

/// A column, and that of its standard error.
const SIMULATED: [(&str, &str); 6] = [
    ("window_nmsd_db", "window_nmsd_se_db"),
    ("window_nmse_db", "window_nmse_se_db"),
    ("window_sampled", "window_sampled_se"),
    ("curve_mean_db", "curve_mean_se_db"),
    ("total_samples", "total_samples_se"),
    ("diverged_runs", ""),
];
const PREDICTED: [&str; 7] =
    ["window_nmsd_db", "window_sampled", "switch_n", "settle_n", "limit_nmsd_db", "max_step_scale", "diverged_n"];

const SAME: &str = "same";
const NOISE: &str = "within noise";
const MOVED: &str = "MOVED";
const UNKNOWN: &str = "differs, noise unknown";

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
    let experiment = &results.manifest.experiment;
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

/// A simulated quantity and its standard error. Diverged runs count as a share, with a binomial error.
fn estimate(row: &Block, (column, error): (&str, &str)) -> (f64, f64) {
    let (value, runs) = (row.number(column), row.number("simulated_runs"));
    if error.is_empty() {
        (value / runs, (value * (1.0 - value / runs) / (runs - 1.0) / runs).sqrt())
    } else {
        (value, row.number(error))
    }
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
            let quantities =
                if rows[0].is_simulated() { SIMULATED.to_vec() } else { PREDICTED.map(|column| (column, "")).into() };
            for quantity in
                quantities.into_iter().filter(|(column, _)| rows.iter().any(|row| !row.number(column).is_nan()))
            {
                let [old, new] = rows.map(|row| row.number(quantity.0));
                let (mut noise, mut difference) = (0.0, new - old);
                if rows[0].is_simulated() {
                    let [a, b] = rows.map(|row| estimate(row, quantity));
                    let [x, y] = [a.1 * a.1, b.1 * b.1];
                    let [m, n] = rows.map(|row| row.number("simulated_runs") - 1.0);
                    let freedom = ((x + y) * (x + y) / (x * x / m + y * y / n)).max(1.0) as usize;
                    (noise, difference) = ((x + y).sqrt() * student(FALSE_ALARM / tests as f64, freedom), b.0 - a.0);
                }
                let verdict = match () {
                    () if close(old, new) || difference == 0.0 => SAME,
                    () if difference.is_nan() => MOVED,
                    () if noise.is_nan() => UNKNOWN,
                    () if difference.abs() <= noise => NOISE,
                    () => MOVED,
                };
                let mut row = Block::new(1);
                row.set("algorithm", name.as_str()).set("source", *source).set("quantity", quantity.0);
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
            format!("What differs\n  {}\n", lines.join("\n  "))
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
