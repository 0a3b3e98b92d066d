//! Results to a folder and back: the tables as they are stored, and the files that present them.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use rayon::prelude::*;
use serde_json::Value;

use crate::error::Fault;
use crate::present::Format;
use crate::rows::{Curve, Summary};
use crate::store::{Staging, csv, read_whole};
use crate::{Error, Folder, Layout, Manifest, Results, Row, Tables, present, settings};

impl Results {
    /// Reads the summary of a result folder, and its curves if they are there.
    pub fn load(path: &Path) -> Result<Self, Error> {
        read_whole(&folder_of(path), || Self::read(path))
    }

    /// Reads a folder in which the caller makes sure that no files move.
    fn read(path: &Path) -> Result<Self, Error> {
        expect_result(path)?;
        let folder = folder_of(path);
        let manifest = Manifest::of_result(&folder.join(Manifest::FILE))?;
        let mut tables = Tables::default();
        tables.read(Summary::FILE, &folder)?;
        if folder.join(Curve::FILE).exists() {
            tables.read(Curve::FILE, &folder)?;
        }
        let input_folder = folder.join(manifest.input_folder.as_deref().unwrap_or_default());
        let results = Self::new(manifest, tables, IndexMap::new(), input_folder);
        let results = results.map_err(|fault| Error::unreadable(path, fault))?;
        let mut points = results.summary().iter().map(Row::point).chain(results.curves().iter().map(Row::point));
        if points.any(|point| point >= results.sweep.points()) {
            return Err(Error::unreadable(path, "its tables have points that the manifest's sweep does not"));
        }
        Ok(results)
    }

    /// The files that [`Results::save`] writes, beside the manifest.
    pub fn files(&self) -> Result<Vec<String>, Error> {
        Ok(self.tables.files.iter().chain(self.attachments.keys()).cloned().chain(self.layout()?.files()).collect())
    }

    /// Replaces the result in `folder` with this one.
    pub fn save(&self, folder: &Folder) -> Result<(), Error> {
        folder.spare_inputs(&self.input_folder, &self.manifest)?;
        let staging = folder.stage()?;
        self.write(&staging, &self.layout()?, self.tables.files.iter().map(String::as_str).collect())?;
        self.attachments.iter().try_for_each(|(name, bytes)| staging.write(name, |out| out.write_all(bytes)))?;
        let on_disk = self.manifest.inputs.keys().any(|name| !self.attachments.contains_key(name));
        let input_folder = on_disk.then(|| relative(&self.input_folder, folder.path())).flatten();
        staging.commit(Manifest { input_folder, ..self.manifest.clone() })
    }

    /// The results as bytes that [`Results::from_bytes`] of the same version reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        let parts = (self.manifest.to_json(), &self.tables, &self.attachments, self.input_folder.to_string_lossy());
        postcard::to_stdvec(&parts).expect("it is plain data")
    }

    /// Reads what [`Results::to_bytes`] wrote. `None` means that it is damaged, or from another version.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (manifest, tables, attachments, folder): (String, _, _, String) = postcard::from_bytes(bytes).ok()?;
        Self::new(serde_json::from_str(&manifest).ok()?, tables, attachments, folder.into()).ok()
    }

    /// Draws the result in `path` again without simulating. `edit` may change the experiment's `figure`, `title`,
    /// `output.formats` and labels, and nothing that would need a new run.
    pub fn redraw<E: From<Error>>(path: &Path, edit: impl FnOnce(&Value) -> Result<Value, E>) -> Result<Self, E> {
        // What is no result folder is bad input, and not a place that cannot be written to.
        read_whole(&folder_of(path), || expect_result(path))?;
        let folder = Folder::lock(&folder_of(path))?;
        let mut results = Self::read(path)?;
        let edited = edit(&results.manifest.experiment)?;
        results.restyle(edited).map_err(|fault| Error::unreadable(folder.path(), fault))?;
        results.save_presentation(&folder)?;
        Ok(results)
    }

    fn restyle(&mut self, experiment: Value) -> Result<(), Fault> {
        let changed = settings::differences(&self.manifest.experiment, &experiment);
        if let Some((key, ..)) = changed.iter().find(|(key, ..)| !settings::is_presentation(key)) {
            return Err(Fault::new(key, "changing this needs a new run; a plot can change only how results look"));
        }
        for row in &mut self.tables.summary {
            let name = &row.algorithm;
            if changed.iter().any(|(key, ..)| *key == format!("algorithms.{name}.label")) {
                row.label = experiment["algorithms"][name]["label"].as_str().unwrap_or(name).into();
            }
        }
        self.manifest.experiment = experiment.into();
        Ok(())
    }

    /// Replaces the summary, which holds the labels, and the files that present the result. The others stay.
    fn save_presentation(&mut self, folder: &Folder) -> Result<(), Error> {
        let (layout, path) = (self.layout()?, folder.path());
        for file in layout.tables(&self.manifest) {
            let is_listed = self.manifest.files.iter().any(|name| name == file);
            if !(is_listed && path.join(file).exists()) {
                let advice = match is_listed {
                    true => format!("`difflab run {}` makes it again", path.join(Manifest::FILE).display()),
                    false => "simulate with this figure to get it".into(),
                };
                return Err(Error::unreadable(&path.join(file), format!("the figure needs this file; {advice}")));
            } else if !self.tables.files.contains(file) {
                self.tables.read(file, path)?;
            }
        }
        let staging = folder.stage()?;
        self.write(&staging, &layout, vec![Summary::FILE])?;
        let is_data = |name: &&String| name.ends_with(".csv") || self.manifest.attachments.contains(name);
        let kept = self.manifest.files.iter().filter(is_data).filter(|name| *name != Summary::FILE);
        kept.filter(|name| path.join(name).exists()).try_for_each(|name| staging.keep(name))?;
        staging.commit(self.manifest.clone())
    }

    fn write(&self, staging: &Staging, layout: &Layout, tables: Vec<&str>) -> Result<(), Error> {
        let write_table = |file: &str| staging.write(file, |out| csv::write(&self.table(file), out));
        let write_presentation = || {
            let svg = present::figure(self, layout).svg();
            let write = |format: Format| staging.write(format.file(), |out| present::write(self, format, &svg, out));
            layout.formats.par_iter().copied().try_for_each(write)
        };
        let (tables, presentation) =
            rayon::join(|| tables.into_par_iter().try_for_each(write_table), write_presentation);
        tables.and(presentation)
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
        Err(Error::unreadable(path, "expected a folder that difflab wrote results to, with a manifest.json"))
    }
}

/// The way from one folder to another, with `/` on every system, so that the two can move together.
fn relative(to: &Path, from: &Path) -> Option<String> {
    let [to, from] = [to, from].map(|path| Path::new(".").join(path).canonicalize().ok());
    let way = pathdiff::diff_paths(to.as_ref()?, from?).or(to)?;
    Some(way.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}
