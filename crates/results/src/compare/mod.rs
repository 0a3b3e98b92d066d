//! What changed between two results, and whether it is more than Monte Carlo noise.
//!
//! Each quantity is a mean over runs, and gets a test of its own. The threshold allows for the number of tests, so that
//! two honest repeats are called different at most one time in a hundred.

mod quantities;
mod significance;

use std::collections::HashMap;
use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use crate::present::digest::Digest;
use crate::present::{Format, overlay};
use crate::rows::{Compared, Summary};
use crate::store::csv;
use crate::{
    Command, Error, Folder, Manifest, Origin, Results, Row, Sweep, Table, Values, Verdict, printable, settings,
};

const FALSE_ALARM: f64 = 0.01;

/// Two results side by side.
pub struct Comparison<'a> {
    results: [&'a Results; 2],
    experiments: [Value; 2],
    /// One for each quantity of each algorithm that both have.
    rows: Vec<Compared>,
    /// The rows of the summary that only one has, and which.
    unmatched: Vec<(usize, String)>,
}

/// Rows by algorithm, source and the values of `keys`, whether they are swept here or fixed.
fn keyed<'a>(
    results: &'a Results,
    experiment: &Value,
    keys: &IndexSet<&String>,
) -> IndexMap<(String, Origin, usize), &'a Summary> {
    let (mut rows, mut seen, sweep) = (IndexMap::new(), HashMap::new(), results.sweep());
    for row in results.summary() {
        let value = |key: &str| match sweep.values(key) {
            Some((values, axis)) => &values[sweep.position(row.point)[axis]],
            None => key.split('.').fold(experiment, |tree, step| &tree[step]),
        };
        let setting =
            |key: &&String| format!(", {} = {}", key.rsplit('.').next().unwrap_or(key), settings::show(value(key)));
        let name = row.algorithm.clone() + &keys.iter().map(setting).collect::<String>();
        let repeat = *seen.entry((name.clone(), row.source)).and_modify(|count| *count += 1).or_insert(0);
        rows.insert((name, row.source, repeat), row);
    }
    rows
}

impl<'a> Comparison<'a> {
    /// Compares the summaries of an old result and a new one. `experiments` are theirs at the first point, with every
    /// default named.
    pub fn new(results: [&'a Results; 2], experiments: [Value; 2]) -> Self {
        let keys = results.iter().flat_map(|results| results.sweep().keys()).collect();
        let sides = [0, 1].map(|side| keyed(results[side], &experiments[side], &keys));
        let mut unmatched = Vec::new();
        for side in 0..2 {
            let lone = sides[side].keys().filter(|key| !sides[1 - side].contains_key(*key));
            unmatched.extend(lone.map(|(name, source, _)| (side, format!("{name} ({})", source.key()))));
        }
        let pairs: Vec<_> =
            sides[0].iter().filter_map(|(key, old)| Some((&key.0, [*old, *sides[1].get(key)?]))).collect();
        let simulated = pairs.iter().filter(|(_, rows)| rows[0].source == Origin::Simulation).count();
        let tail = FALSE_ALARM / (quantities::SIMULATED * simulated) as f64;
        let rows = pairs.into_iter().flat_map(|(name, rows)| quantities::compare(name, rows, tail)).collect();
        Self { results, experiments, rows, unmatched }
    }

    /// Each quantity that was compared, with its verdict.
    pub fn rows(&self) -> &[Compared] {
        &self.rows
    }

    fn has(&self, verdict: Verdict) -> bool {
        self.rows.iter().any(|row| row.verdict == verdict)
    }

    /// Whether any quantity differs by more than noise.
    pub fn moved(&self) -> bool {
        self.has(Verdict::Moved)
    }

    /// Whether the two have the same experiment, the same draws and the same summary, up to rounding between machines.
    pub fn identical(&self) -> bool {
        let is_same = |(old, new): (&Summary, &Summary)| {
            Summary::COLUMNS.iter().all(|column| match (column.values(old), column.values(new)) {
                (Values::Number(old), Values::Number(new)) => quantities::close(old, new),
                (old, new) => old == new,
            })
        };
        let [old_manifest, new_manifest] = self.results.map(|results| Manifest {
            files: Vec::new(),
            sha256: IndexMap::new(),
            input_folder: None,
            ..results.manifest.clone()
        });
        let [old, new] = self.results.map(Results::summary);
        old_manifest == new_manifest && old.len() == new.len() && old.iter().zip(new).all(is_same)
    }

    /// The settings that differ, the quantities that do, and a verdict.
    pub fn report(&self) -> String {
        let changes: String = self.changes().iter().map(|line| format!("  {}\n", printable(line))).collect();
        let mut text =
            if changes.is_empty() { "The settings are the same.\n".into() } else { format!("What differs\n{changes}") };

        let mut differing: Vec<_> = self.rows.iter().filter(|row| row.verdict != Verdict::Same).collect();
        differing.sort_by_key(|row| row.verdict == Verdict::WithinNoise);
        if !differing.is_empty() {
            let words = [Compared::algorithm, Compared::source, Compared::quantity, Compared::verdict];
            let numbers = [Compared::old, Compared::new, Compared::difference, Compared::noise];
            let cells = |row: &Compared| {
                let numbers = numbers.map(|column| column.unit.format(column.number(row)));
                words.map(|column| column.values(row).text().into()).into_iter().chain(numbers).collect()
            };
            let headings = words.iter().chain(&numbers).map(|column| column.heading().into()).collect();
            let digest =
                Digest { headings, rows: differing.into_iter().map(cells).collect(), text_columns: words.len() };
            text += &format!("\n{}", digest.to_text(Compared::FILE));
        }
        format!("{text}\nVerdict: {}.\n", self.conclusion())
    }

    /// A line for each thing that went into the two and differs.
    fn changes(&self) -> Vec<String> {
        let [old, new] = self.results.map(|results| &results.manifest);
        let show = |value: &Value| if value.is_null() { "(not set)".into() } else { settings::show(value) };
        let settings = settings::differences(&self.experiments[0], &self.experiments[1]);
        let mut lines: Vec<String> =
            settings.iter().map(|(key, a, b)| format!("{key}: {} → {}", show(a), show(b))).collect();
        let edited = old.inputs.iter().filter(|(name, hash)| new.inputs.get(*name).is_some_and(|other| other != *hash));
        lines.extend(edited.map(|(name, _)| format!("the input file {name} has changed")));
        if old.program_version != new.program_version {
            lines.push(format!("difflab: {} → {}", old.program_version, new.program_version));
        }
        if old.drawn != new.drawn {
            lines.push(
                "the network, the variances or the system differ, which moves results by more than noise between runs"
                    .into(),
            );
        }
        lines.extend(self.unmatched.iter().map(|(side, name)| format!("only in {}: {name}", ["OLD", "NEW"][*side])));
        lines
    }

    fn conclusion(&self) -> String {
        let moved = self.rows.iter().filter(|row| row.verdict == Verdict::Moved);
        let (simulated, modelled): (Vec<_>, Vec<_>) = moved.partition(|row| row.source == Origin::Simulation);
        if self.rows.is_empty() {
            "the two have no algorithm or sweep point in common, so no number was compared".into()
        } else if self.moved() {
            let (simulated, modelled) = (simulated.len(), modelled.len());
            format!(
                "the results moved: {simulated} simulated quantities beyond Monte Carlo noise, and {modelled} of models"
            )
        } else if self.has(Verdict::NoiseUnknown) {
            "the results differ, and a single run gives no measure of noise".into()
        } else if self.has(Verdict::Undecided) {
            "cannot tell; bursts or divergence leave some levels untested".into()
        } else if self.has(Verdict::WithinNoise) {
            "every difference is within Monte Carlo noise".into()
        } else {
            format!("all {} compared quantities are the same", self.rows.len())
        }
    }

    /// Writes `comparison.csv` and the overlay, `figure.svg`.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let folder = Folder::open(path, &[Compared::FILE.into(), Format::Svg.file().into()])?;
        if folder.manifest()?.is_some_and(|manifest| manifest.command != Command::Compare) {
            return Err(Error::HoldsResult(path.into()));
        }
        let (staging, svg) = (folder.stage()?, overlay::figure(self.results).svg());
        staging.write(Compared::FILE, |out| csv::write(&Table::new(&self.rows, &Sweep::default()), out))?;
        staging.write(Format::Svg.file(), |out| out.write_all(svg.as_bytes()))?;
        staging.commit(Manifest::blank(Command::Compare))
    }
}
