//! An experiment whose every point has been checked, and running it.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexSet;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use difflab_algorithms::{Control, InstructionSet, Registry};

use crate::document::{Sweep, resolved, tree};
use crate::error::Fault;
use crate::input::Inputs;
use crate::output::{self, Checkpoints, Layout};
use crate::plan::{Job, Planner};
use crate::report::{self, Tables};
use crate::{Cell, Document, Error, Folder, Manifest, Results, limits, printable};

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

/// How to run a study. No field changes a bit of the result. Threads come from the current rayon pool.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    /// The SIMD instructions to use.
    pub instructions: InstructionSet,
    /// Hears how much more of [`Study::work`] is done. Returning false cancels the run.
    pub proceed: &'a (dyn Fn(u64) -> bool + Sync),
    /// Where a sweep saves its finished points, and looks for those of an interrupted run.
    pub folder: Option<&'a Folder>,
}

impl Default for Run<'_> {
    fn default() -> Self {
        Self { instructions: InstructionSet::default(), proceed: &|_| true, folder: None }
    }
}

/// An experiment whose every point has been checked.
pub struct Study {
    /// The experiment without its sweep.
    document: Document,
    program: Program,
    sweep: Sweep,
    planner: Planner,
    first: Option<Arc<Job>>,
    manifest: Manifest,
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
        let planner = Planner::new(Inputs::new(&document), mode);
        let (first, manifest, files) = (None, Manifest::default(), Vec::new());
        let mut study = Self { document, program, sweep, planner, first, manifest, files, work: 0 };

        let (mut values, mut names, mut tables) = (0.0, IndexSet::new(), IndexSet::new());
        for point in 0..study.points() {
            let job = study.job(point)?;
            study.work = study.work.saturating_add(job.work());
            values += job.result_values() + report::exported_values(&job);
            if values > limits::RESULT_VALUES {
                let advice = "keep fewer instants with `output: {every: 100}`, or record and export less";
                let message =
                    format!("the results would pass the limit of {:e} numbers; {advice}", limits::RESULT_VALUES);
                return Err(study.document.error(Fault::new("", message)));
            }
            names.extend(job.plan.algorithms.iter().map(|entry| entry.name.clone()));
            tables.extend(report::table_names(&job));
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
        study.manifest = Manifest {
            inputs: study.planner.inputs.hashes(),
            attachments: study.document.attachments.keys().cloned().collect(),
            ..Manifest::new(mode, experiment, plan)
        };
        let layout = Layout::new(&study.manifest, &names).map_err(|fault| study.document.error(fault))?;
        study.files = tables.into_iter().map(String::from).chain(output::presentation_files(&layout)).collect();
        study.files.extend(study.manifest.attachments.iter().cloned());
        Ok(study)
    }

    /// The number of points: 1 without a sweep.
    pub fn points(&self) -> usize {
        self.sweep.points()
    }

    /// The total of what [`Run::proceed`] will hear.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// The files that the results will be saved as.
    pub fn files(&self) -> &[String] {
        &self.files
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

    /// Runs every point.
    pub fn run(&self, run: Run) -> Result<Results, Error> {
        run.folder.map_or(Ok(()), |folder| folder.spare_inputs(&self.document.folder, &self.manifest))?;
        let binary = self.program.binary.as_deref().filter(|_| self.points() > 1);
        let checkpoints = run.folder.zip(binary).and_then(|(folder, binary)| Checkpoints::new(folder, binary));
        let threads = rayon::current_num_threads().div_ceil(self.points());
        // The bridge hands out points in order, so that few are half done when a sweep is interrupted.
        let points = (0..self.points()).par_bridge().map(|point| {
            let job = self.job(point)?;
            let slot = checkpoints.as_ref().map(|checkpoints| checkpoints.slot(&job.plan));
            if let Some(tables) = slot.as_ref().and_then(|slot| slot.load()) {
                return (run.proceed)(job.work()).then_some((point, tables)).ok_or(Error::Cancelled);
            }
            let tables = compute(&job, run, threads).ok_or(Error::Cancelled)?;
            slot.map_or(Ok(()), |slot| slot.save(&tables))?;
            Ok((point, tables))
        });
        let mut points = points.collect::<Result<Vec<_>, Error>>()?;
        points.sort_by_key(|(point, _)| *point);
        Ok(self.assemble(points.into_iter().map(|(_, tables)| tables)))
    }

    pub(crate) fn job(&self, point: usize) -> Result<Arc<Job>, Error> {
        if let (0, Some(first)) = (point, &self.first) {
            return Ok(first.clone());
        }
        let job = self
            .sweep
            .apply(self.document.tree.clone(), point)
            .and_then(|tree| Fault::read(&tree))
            .and_then(|experiment| Job::new(self.planner.plan(&experiment)?, &self.program.registry));
        job.map(Arc::new).map_err(|mut fault| {
            if !self.sweep.is_empty() {
                let settings =
                    self.sweep.settings(point).into_iter().map(|(key, v)| format!("{key} = {}", tree::show(v)));
                fault.message += &format!(" (at the sweep's point {})", settings.collect::<Vec<_>>().join(", "));
            }
            self.document.error(fault)
        })
    }

    /// Joins the tables of all points, which come in order.
    pub(crate) fn assemble(&self, points: impl Iterator<Item = Tables>) -> Results {
        let mut all = Tables::new();
        for (point, tables) in points.enumerate() {
            for (name, mut table) in tables {
                for block in table.blocks.iter_mut().filter(|_| !self.sweep.is_empty()) {
                    block.set("point", point + 1);
                    for (key, value) in self.sweep.settings(point) {
                        block.set(key, value.as_f64().map_or_else(|| Cell::Text(tree::show(value)), Cell::Number));
                    }
                }
                all.entry(name).or_default().blocks.append(&mut table.blocks);
            }
        }
        // The working directory may change before the results are saved.
        let input_folder = std::path::absolute(self.document.folder.join(".")).unwrap_or_default();
        let attachments = self.document.attachments.clone();
        Results { manifest: self.manifest.clone(), tables: all, attachments, input_folder }
    }
}

fn compute(job: &Job, run: Run, threads: usize) -> Option<Tables> {
    let control = Control { instructions: run.instructions, threads, proceed: &|_| (run.proceed)(0) };
    let (tally, predictions) = rayon::join(
        || job.simulation.as_ref().map(|simulation| job.simulate(simulation, control, run.proceed)),
        || job.predict(control, run.proceed),
    );
    let tally = match tally {
        Some(tally) => Some(tally?),
        None => None,
    };
    let mut tables = report::tables(job, tally, predictions?);
    if let (Mode::SimulateAndExport, Some(simulation)) = (job.plan.mode, &job.simulation) {
        let trace = simulation.trace(0, control)?;
        tables.extend(report::export(&job.plan, simulation, &trace));
    }
    Some(tables)
}
