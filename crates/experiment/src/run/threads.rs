//! The executor on this machine's threads.

use std::sync::Arc;

use rayon::prelude::*;
use serde_json::Value;

use difflab_algorithms::{Control, InstructionSet};
use difflab_results::{Checkpoints, Tables};

use super::executor::Execution;
use crate::job::Job;
use crate::{Error, Folder, Results, Study};

/// How to run a study. No field changes a bit of the result. Threads come from the current rayon pool.
#[derive(Clone, Copy)]
pub struct RunOptions<'a> {
    /// The SIMD instructions to use.
    pub instructions: InstructionSet,
    /// Hears how much more of [`Study::work`] is done. Returning false cancels the run.
    pub proceed: &'a (dyn Fn(u64) -> bool + Sync),
    /// Where a sweep saves its finished points, and looks for those of an interrupted run.
    pub folder: Option<&'a Folder>,
}

impl Default for RunOptions<'_> {
    fn default() -> Self {
        Self { instructions: InstructionSet::default(), proceed: &|_| true, folder: None }
    }
}

impl Study {
    /// Runs every point.
    pub fn run(&self, options: RunOptions) -> Result<Results, Error> {
        options.folder.map_or(Ok(()), |folder| folder.spare_inputs(&self.document.folder, &self.manifest))?;
        let binary = self.program.binary.as_deref().filter(|_| self.points() > 1);
        let checkpoints = options.folder.zip(binary).and_then(|(folder, binary)| Checkpoints::new(folder, binary));
        let threads = rayon::current_num_threads().div_ceil(self.points());
        // The bridge hands out points in order, so that few are half done when a sweep is interrupted.
        let points = (0..self.points()).par_bridge().map(|point| {
            let job = self.job(point)?;
            let checkpoint = checkpoints.as_ref().map(|checkpoints| checkpoints.of(&job.plan));
            if let Some(tables) = checkpoint.as_ref().and_then(|checkpoint| checkpoint.load()) {
                return (options.proceed)(job.work()).then_some((point, tables)).ok_or(Error::Cancelled);
            }
            let tables = execute(job, options, threads)?;
            checkpoint.map_or(Ok(()), |checkpoint| checkpoint.save(&tables))?;
            Ok((point, tables))
        });
        let mut points = points.collect::<Result<Vec<_>, Error>>()?;
        points.sort_by_key(|(point, _)| *point);
        Ok(self.assemble(points.into_iter().map(|(_, tables)| tables)))
    }

    /// Runs one point, counted from 0, with some values changed by dotted key. Input files are not read again, and
    /// nothing is saved.
    pub fn evaluate(&self, point: usize, changes: &[(&str, Value)], options: RunOptions) -> Result<Tables, Error> {
        execute(Arc::new(self.changed_job(point, changes)?), options, rayon::current_num_threads())
    }
}

/// The engine shares a task among threads by itself, so here a point is not cut.
fn execute(job: Arc<Job>, options: RunOptions, threads: usize) -> Result<Tables, Error> {
    let control = Control { instructions: options.instructions, threads, proceed: &|_| (options.proceed)(0) };
    let mut execution = Execution::new(job, u64::MAX);
    while let Some(task) = execution.next_task() {
        execution.accept(task.perform(&execution.job, control, options.proceed)?);
    }
    execution.finish(control)
}
