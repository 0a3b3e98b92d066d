//! The results of a study: in memory, saved, and read back.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use serde_json::Value;

use crate::document::{Sweep, tree};
use crate::error::Fault;
use crate::output::{self, Layout, Staging, csv, screen};
use crate::report::{CURVE_COLUMNS, CURVES, SUMMARY, SUMMARY_COLUMNS, Tables};
use crate::{Document, Error, Folder, Manifest, Table};

/// The tables of a study, with what made them.
#[derive(Debug, Clone)]
pub struct Results {
    pub(crate) manifest: Manifest,
    pub(crate) tables: Tables,
    pub(crate) attachments: IndexMap<String, Arc<[u8]>>,
    pub(crate) input_folder: PathBuf,
}

static NO_TABLE: Table = Table { blocks: Vec::new() };

impl Results {
    /// Reads the summary of a result folder, and its curves if they are there.
    pub fn load(path: &Path) -> Result<Self, Error> {
        output::read_whole(&folder_of(path), || Self::read(path))
    }

    /// Reads a folder in which the caller makes sure that no files move.
    fn read(path: &Path) -> Result<Self, Error> {
        expect_result(path)?;
        let folder = folder_of(path);
        let manifest = Manifest::of_result(&folder.join(Manifest::FILE))?;
        let mut tables = Tables::from([(SUMMARY.into(), csv::read(&folder.join(SUMMARY), &[])?)]);
        if folder.join(CURVES).exists() {
            tables.insert(CURVES.into(), csv::read(&folder.join(CURVES), &CURVE_COLUMNS)?);
        }
        let input_folder = folder.join(manifest.input_folder.as_deref().unwrap_or_default());
        let results = Self { manifest, tables, attachments: IndexMap::new(), input_folder };
        let points =
            Sweep::of(&results.manifest.experiment).map_err(|fault| Error::input(path.display(), fault))?.points();
        if results.summary().rows().iter().any(|row| row.point() >= points) {
            return Err(Error::input(path.display(), "the summary has points that the manifest's sweep does not"));
        }
        Ok(results)
    }

    /// A table by the name of its file, such as `estimates.csv`. It is empty if the result has none of that name.
    pub fn table(&self, name: &str) -> &Table {
        self.tables.get(name).unwrap_or(&NO_TABLE)
    }

    /// `summary.csv`.
    pub fn summary(&self) -> &Table {
        self.table(SUMMARY)
    }

    /// `curves.csv`.
    pub fn curves(&self) -> &Table {
        self.table(CURVES)
    }

    /// What made the results.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The experiment's title, or nothing.
    pub fn title(&self) -> &str {
        self.manifest.experiment["title"].as_str().unwrap_or_default()
    }

    /// The summary as a readable table, with remarks on whatever diverged or has not settled.
    pub fn report(&self) -> String {
        screen::report(self)
    }

    /// Those remarks alone.
    pub fn remarks(&self) -> Vec<String> {
        screen::remarks(self)
    }

    /// The figure.
    pub fn svg(&self) -> Result<String, Error> {
        Ok(output::figure(self, &self.layout()?).svg())
    }

    /// The files that [`Results::save`] writes, beside the manifest.
    pub fn files(&self) -> Result<Vec<String>, Error> {
        Ok(self
            .tables
            .keys()
            .chain(self.attachments.keys())
            .cloned()
            .chain(output::presentation_files(&self.layout()?))
            .collect())
    }

    /// Replaces the result in `folder` with this one.
    pub fn save(&self, folder: &Folder) -> Result<(), Error> {
        folder.spare_inputs(&self.input_folder, &self.manifest)?;
        let staging = folder.stage()?;
        self.write(&staging, self.tables.keys().collect())?;
        self.attachments.iter().try_for_each(|(name, bytes)| staging.write(name, |out| out.write_all(bytes)))?;
        let on_disk = self.manifest.inputs.keys().any(|name| !self.attachments.contains_key(name));
        let input_folder = on_disk.then(|| relative(&self.input_folder, folder.path())).flatten();
        staging.commit(Manifest { input_folder, ..self.manifest.clone() })?;
        folder.discard_points()
    }

    /// The results as bytes that [`Results::from_bytes`] of the same version reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(&(
            self.manifest.to_json(),
            &self.tables,
            &self.attachments,
            self.input_folder.to_string_lossy(),
        ))
        .expect("it is plain data")
    }

    /// Reads what [`Results::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let read = || {
            let (manifest, tables, attachments, folder): (String, _, _, String) = postcard::from_bytes(bytes).ok()?;
            Some(Self {
                manifest: serde_json::from_str(&manifest).ok()?,
                tables,
                attachments,
                input_folder: folder.into(),
            })
        };
        read().ok_or_else(|| Error::Input("these results are damaged, or from another version of difflab".into()))
    }

    /// Draws the result in `path` again without simulating. `edit` may change the experiment's `figure`, `title`,
    /// `output.formats` and labels, and nothing that would need a new run.
    pub fn redraw(path: &Path, edit: impl FnOnce(&mut Document) -> Result<(), Error>) -> Result<Self, Error> {
        // What is no result folder is bad input, and not a place that cannot be written to.
        output::read_whole(&folder_of(path), || expect_result(path))?;
        let folder = Folder::lock(&folder_of(path))?;
        let mut results = Self::read(path)?;
        let path = folder.path();
        let mut document =
            Document::from_tree(&path.display().to_string(), Value::clone(&results.manifest.experiment), path)?;
        edit(&mut document)?;
        let changed = tree::differences(&results.manifest.experiment, &document.tree);
        if let Some((key, ..)) = changed.iter().find(|(key, ..)| !tree::is_presentation(key)) {
            return Err(document
                .error(Fault::new(key, "changing this needs a new run; a plot can change only how results look")));
        }
        for row in &mut results.tables[SUMMARY].blocks {
            let name = row.text("algorithm").to_string();
            if changed.iter().any(|(key, ..)| *key == format!("algorithms.{name}.label")) {
                row.set("label", document.tree["algorithms"][&name]["label"].as_str().unwrap_or(&name));
            }
        }
        results.manifest.experiment = document.tree.into();

        let layout = results.layout()?;
        if layout.needs_curves() && !results.tables.contains_key(CURVES) {
            let advice = format!("`difflab run {}` makes it again", path.join(Manifest::FILE).display());
            return Err(Error::input(path.join(CURVES).display(), format!("the figure needs this file; {advice}")));
        }
        let staging = folder.stage()?;
        results.write(&staging, vec![&SUMMARY.into()])?;
        let kept = results
            .manifest
            .files
            .iter()
            .filter(|name| name.ends_with(".csv") || results.manifest.attachments.contains(name));
        kept.filter(|name| *name != SUMMARY && path.join(name).exists()).try_for_each(|name| staging.keep(name))?;
        staging.commit(results.manifest.clone())?;
        Ok(results)
    }

    fn write(&self, staging: &Staging, tables: Vec<&String>) -> Result<(), Error> {
        let layout = self.layout()?;
        let write_table = |name: &String| {
            let columns: Vec<&str> = match name.as_str() {
                SUMMARY => SUMMARY_COLUMNS.into(),
                CURVES => ["algorithm", "source"].into_iter().chain(CURVE_COLUMNS).collect(),
                _ if self.tables[name].blocks.is_empty() => vec!["algorithm", "node"],
                _ => Vec::new(),
            };
            staging.write(name, |out| csv::write(&self.tables[name], &columns, out))
        };
        let (tables, presentation) = rayon::join(
            || tables.into_par_iter().try_for_each(write_table),
            || output::present(self, &layout, staging),
        );
        tables.and(presentation)
    }

    pub(crate) fn sweep(&self) -> Sweep {
        Sweep::of(&self.manifest.experiment).expect("it has been checked")
    }

    pub(crate) fn layout(&self) -> Result<Layout, Error> {
        let listed = self.manifest.experiment["algorithms"].as_object().into_iter().flat_map(|map| map.keys().cloned());
        let names: IndexSet<String> =
            listed.chain(self.summary().rows().iter().map(|row| row.text("algorithm").into())).collect();
        Layout::new(&self.manifest, &names).map_err(|fault| Error::Input(fault.to_string()))
    }
}

/// A result is named by its folder or by its manifest.
fn folder_of(path: &Path) -> PathBuf {
    if path.file_name().is_some_and(|name| name == Manifest::FILE) { path.with_file_name("") } else { path.into() }
}

fn expect_result(path: &Path) -> Result<(), Error> {
    if folder_of(path).join(Manifest::FILE).exists() {
        Ok(())
    } else {
        Err(Error::input(path.display(), "expected a folder that difflab wrote results to, with a manifest.json"))
    }
}

/// The way from one folder to another, with `/` on every system, so that the two can move together.
fn relative(to: &Path, from: &Path) -> Option<String> {
    let [to, from] = [to, from].map(|path| Path::new(".").join(path).canonicalize().ok());
    let way = pathdiff::diff_paths(to.as_ref()?, from?).or(to)?;
    Some(way.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}
