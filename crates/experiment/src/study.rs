//! An experiment whose every point has been checked.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use difflab_algorithms::Registry;
use difflab_readers::Files;
use difflab_results::settings::show;
use difflab_results::{Command, Layout, Sweep, Tables};

use crate::document::{resolved, tree};
use crate::error::Fault;
use crate::job::Job;
use crate::plan::Planner;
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
    /// The file that holds this code. Saved points of a sweep are reused only by the same one, and never without it.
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
    sweep: Sweep,
    planner: Planner,
    first: Option<Arc<Job>>,
    pub(crate) manifest: Manifest,
    files: Vec<String>,
    work: u64,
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
        let mut study = Self { document, program, sweep, planner, first, manifest, files, work: 0 };

        let (mut values, mut names, mut tables) = (0.0, IndexSet::new(), IndexSet::new());
        for point in 0..study.points() {
            let job = study.job(point)?;
            study.work = study.work.saturating_add(job.work());
            values += job.result_values() + job.exported_values();
            if values > limits::RESULT_VALUES {
                let advice = "keep fewer instants with `output: {every: 100}`, or record and export less";
                let message =
                    format!("the results would pass the limit of {:e} numbers; {advice}", limits::RESULT_VALUES);
                return Err(study.document.error(Fault::new("", message)));
            }
            names.extend(job.plan.algorithms.iter().map(|entry| entry.name.clone()));
            tables.extend(job.plan.point().files(job.simulation.is_some(), job.has_models()));
            job.notes.iter().for_each(|note| study.planner.inputs.note(note.clone()));
            study.first.get_or_insert(job);
        }

        let plan = &study.first.as_ref().expect("there is a point").plan;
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
        self.work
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

    pub(crate) fn job(&self, point: usize) -> Result<Arc<Job>, Error> {
        match &self.first {
            Some(first) if point == 0 => Ok(first.clone()),
            _ => self.changed_job(point, &[]).map(Arc::new),
        }
    }

    /// The job of a point, with some values changed.
    pub(crate) fn changed_job(&self, point: usize, changes: &[(&str, Value)]) -> Result<Job, Error> {
        if point >= self.points() {
            let message = format!("there is no point {point}; they run from 0 to {}", self.points() - 1);
            return Err(self.document.error(Fault::new("sweep", message)));
        }
        let (swept, mut experiment) = (self.sweep.settings(point), self.document.tree.clone());
        let mut settings = swept.iter().copied().chain(changes.iter().map(|(key, value)| (*key, value)));
        let plan = settings
            .try_for_each(|(key, value)| tree::set(&mut experiment, key, value.clone()))
            .and_then(|()| Fault::read(&experiment))
            .and_then(|experiment| self.planner.plan(&experiment));
        let at_point = |mut fault: Fault| {
            if !swept.is_empty() {
                let swept: Vec<_> = swept.iter().map(|(key, value)| format!("{key} = {}", show(value))).collect();
                fault.message += &format!(" (at the sweep's point {})", swept.join(", "));
            }
            self.document.error(fault)
        };
        let plan = plan.map_err(at_point)?;
        let registry = self.document.register(&plan.rules, &self.program.registry)?;
        Job::new(plan, &registry).map_err(at_point)
    }

    /// Joins the tables of all points, which come in order.
    pub(crate) fn assemble(&self, points: impl Iterator<Item = Tables>) -> Results {
        let mut all = Tables::default();
        points.enumerate().for_each(|(point, tables)| all.append(point, tables));
        // The working directory may change before the results are saved.
        let input_folder = std::path::absolute(self.document.folder.join(".")).unwrap_or_default();
        let explanations: IndexSet<_> =
            all.blames.iter().take(EXPLAINED).map(|blame| self.document.explain(blame)).collect();
        Results::new(self.manifest.clone(), all, self.document.attachments.clone(), input_folder)
            .expect("its sweep has been checked")
            .explained(explanations.into_iter().collect())
    }
}
