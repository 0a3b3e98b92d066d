//! An experiment whose every point has been checked.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use indexmap::IndexSet;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use difflab_algorithms::{Registry, Simulation};
use difflab_readers::Files;
use difflab_results::settings::show;
use difflab_results::{Command, Layout, Sweep, Tables};

use crate::document::{resolved, tree};
use crate::error::Fault;
use crate::plan::{Planner, Purpose};
use crate::run::{Key, Size};
use crate::tune::Tuning;
use crate::variant::Variant;
use crate::{Document, Error, Manifest, Results, limits, printable};

/// The most failed formulas that a report shows in their files.
const EXPLAINED: usize = 5;

/// What to compute.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    /// Simulations, and the models that are listed.
    Simulate,
    /// The same, and everything about the first run.
    SimulateAndExport,
    /// Models alone: those that are listed, or else the best that applies.
    Predict,
}

/// The code that runs experiments.
#[derive(Clone)]
pub struct Program {
    /// The rules that files may name.
    pub registry: Arc<Registry>,
    /// The file that holds this code. If there are rules of its own, the cache serves only the same file, and none without it.
    pub binary: Option<PathBuf>,
}

impl From<Registry> for Program {
    fn from(registry: Registry) -> Self {
        Self { registry: Arc::new(registry), binary: std::env::current_exe().ok() }
    }
}

impl Default for Program {
    fn default() -> Self {
        Registry::default().into()
    }
}

/// An experiment whose every point has been checked.
pub struct Study {
    /// The experiment without its sweep.
    pub(crate) document: Document,
    pub(crate) program: Program,
    pub(crate) program_key: OnceLock<Option<Key>>,
    pub(crate) sweep: Sweep,
    pub(crate) planner: Planner,
    /// The first point as it was checked, which saves making it again.
    first: Option<(Value, Arc<Variant>)>,
    pub(crate) manifest: Manifest,
    files: Vec<String>,
    /// Of each point.
    pub(crate) sizes: Vec<Size>,
}

impl Study {
    /// Reads the input files and checks every point, before anything runs or is written.
    pub fn new(mut document: Document, program: Program, mode: Mode) -> Result<Self, Error> {
        let sweep = Sweep::of(&document.tree).map_err(|fault| document.error(fault))?;
        if mode == Mode::SimulateAndExport && !sweep.is_empty() {
            return Err(
                document.error(Fault::new("sweep", "signals are exported for one point; add `--set sweep=null`"))
            );
        }
        let written_sweep = document.tree.as_object_mut().and_then(|keys| keys.get_mut("sweep")).map(Value::take);
        let planner = Planner::new(Files::new(document.folder.clone(), document.attachments.clone()), mode);
        let (first, manifest, files) = (None, Manifest::default(), Vec::new());
        let mut study = Self {
            document,
            program,
            program_key: OnceLock::new(),
            sweep,
            planner,
            first,
            manifest,
            files,
            sizes: Vec::new(),
        };

        let (mut values, mut names, mut tables) = (0.0, IndexSet::new(), IndexSet::new());
        for point in 0..study.points() {
            let tuning = study.tuning(point, &[])?;
            let (tree, candidates) = (tuning.best(), tuning.expected_candidates());
            let variant = study.variant(point, tree.clone(), Purpose::Report)?;
            let wrong_draw =
                (1..variant.draws()).into_par_iter().find_map_first(|draw| variant.job(&study, draw).err());
            wrong_draw.map_or(Ok(()), Err)?;
            let job = &variant.first;
            let search = (variant.work() / job.plan.algorithms.len().max(1) as u64).saturating_mul(candidates as u64);
            study.sizes.push(Size {
                work: variant.work().saturating_add(search),
                algorithms: job.simulated(),
                bytes: job.simulation.as_ref().map_or(0.0, Simulation::bytes_per_batch),
                is_tuned: candidates > 0,
            });
            values += job.result_values() + job.exported_values();
            if values > limits::RESULT_VALUES {
                let advice = "keep fewer instants with `output: {every: 100}`, or record and export less";
                let message =
                    format!("the results would pass the limit of {:e} numbers; {advice}", limits::RESULT_VALUES);
                return Err(study.document.error(Fault::new("", message)));
            }
            names.extend(job.plan.algorithms.iter().map(|entry| entry.name.clone()));
            tables.extend(job.plan.point().files(job.simulation.is_some(), job.models().count() > 0));
            job.notes.iter().for_each(|note| study.note(note.clone()));
            study.first.get_or_insert((tree, variant));
        }

        let plan = &study.first.as_ref().expect("there is a point").1.first.plan;
        // A sweep keeps its own words, since defaults may differ between its points.
        let experiment = match written_sweep.filter(|_| !study.sweep.is_empty()) {
            Some(sweep) => {
                let mut experiment = study.document.tree.clone();
                experiment["sweep"] = sweep;
                experiment
            }
            None => resolved(&study.document.tree),
        };
        let command = if mode == Mode::Predict { Command::Predict } else { Command::Run };
        study.manifest = Manifest::new(command, experiment, &plan.network, plan.signals.as_ref());
        study.manifest.inputs = study.planner.inputs.hashes();
        study.manifest.attachments = study.document.attachments.keys().cloned().collect();
        let layout = Layout::new(&study.manifest, &names).map_err(|fault| study.document.error(fault))?;
        study.files = tables.into_iter().map(String::from).chain(layout.files()).collect();
        study.files.extend(study.manifest.attachments.iter().cloned());
        Ok(study)
    }

    /// The number of points: 1 without a sweep.
    pub fn points(&self) -> usize {
        self.sweep.points()
    }

    /// The total of what [`RunOptions::proceed`](crate::RunOptions::proceed) will hear.
    pub fn work(&self) -> u64 {
        self.sizes.iter().map(|size| size.work).fold(0, u64::saturating_add)
    }

    /// The files that the results will be saved as.
    pub fn files(&self) -> &[String] {
        &self.files
    }

    /// A line on what was read from each input file: its shape, its names and its missing values.
    pub fn readings(&self) -> Vec<String> {
        self.planner.inputs.readings().iter().map(|reading| printable(reading)).collect()
    }

    /// What the user should know about how the inputs were read.
    pub fn notes(&self) -> Vec<String> {
        self.planner.inputs.notes().iter().map(|note| printable(note)).collect()
    }

    /// For an experiment read from a manifest, a sentence on each input file or program that is no longer what it was.
    pub fn changes(&self) -> Vec<String> {
        let before = self.document.origin.iter().flat_map(|manifest| &manifest.inputs);
        let changed = before.filter(|(name, hash)| self.manifest.inputs.get(*name).is_some_and(|now| now != *hash));
        let path = |name| self.document.folder.join(name).display().to_string();
        let files =
            changed.map(|(name, _)| format!("the input file {} has changed since this result was made", path(name)));
        let version = self
            .document
            .origin
            .iter()
            .map(|old| &old.program_version)
            .filter(|old| **old != self.manifest.program_version);
        files
            .chain(version.map(|old| format!("this result was made by difflab {old}")))
            .map(|line| printable(&line))
            .collect()
    }

    pub(crate) fn note(&self, note: String) {
        self.planner.inputs.note(note);
    }

    /// A point with some values changed, before anything of it is tuned.
    pub(crate) fn tuning(&self, point: usize, changes: &[(&str, Value)]) -> Result<Tuning, Error> {
        if point >= self.points() {
            let message = format!("there is no point {point}; they run from 0 to {}", self.points() - 1);
            return Err(self.document.error(Fault::new("sweep", message)));
        }
        let mut experiment = self.document.tree.clone();
        for (key, value) in
            self.sweep.settings(point).into_iter().chain(changes.iter().map(|(key, value)| (*key, value)))
        {
            tree::set(&mut experiment, key, value.clone()).map_err(|fault| self.error_at(point, fault))?;
        }
        Tuning::new(self, point, experiment)
    }

    /// The variant of a point whose results are reported.
    pub(crate) fn reported(&self, point: usize, tree: Value) -> Result<Arc<Variant>, Error> {
        match &self.first {
            Some((checked, first)) if point == 0 && *checked == tree => Ok(first.clone()),
            _ => self.variant(point, tree, Purpose::Report),
        }
    }

    pub(crate) fn error_at(&self, point: usize, mut fault: Fault) -> Error {
        let swept: Vec<_> =
            self.sweep.settings(point).iter().map(|(key, value)| format!("{key} = {}", show(value))).collect();
        if !swept.is_empty() {
            fault.message += &format!(" (at the sweep's point {})", swept.join(", "));
        }
        self.document.error(fault)
    }

    /// Joins the tables of all points, which come in order.
    pub(crate) fn assemble(&self, points: impl Iterator<Item = Tables>) -> Results {
        let mut all = Tables::default();
        points.enumerate().for_each(|(point, tables)| all.append(point, tables));
        // The working directory may change before the results are saved.
        let input_folder = std::path::absolute(self.document.folder.join(".")).unwrap_or_default();
        let explanations: IndexSet<_> =
            all.blames.iter().take(EXPLAINED).map(|blame| self.document.explain(blame)).collect();
        let mut manifest = self.manifest.clone();
        manifest.tuned = std::mem::take(&mut all.tuned);
        Results::new(manifest, all, self.document.attachments.clone(), input_folder)
            .expect("its sweep has been checked")
            .explained(explanations.into_iter().collect())
    }
}
