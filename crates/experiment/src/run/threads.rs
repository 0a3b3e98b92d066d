//! The executor on this machine's threads.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;
use serde_json::Value;

use difflab_algorithms::{Control, InstructionSet};
use difflab_results::Tables;

use super::Cache;
use super::evaluation::Evaluation;
use crate::tune::Tuning;
use crate::{Error, Folder, Results, Study};

/// The draws that each thread is given at a time. Their findings are added in order, and so wait for each other.
const DRAWS_FOR_A_THREAD: usize = 8;

/// How to run a study. No field changes a bit of the result. Threads come from the current rayon pool.
#[derive(Clone, Copy)]
pub struct RunOptions<'a> {
    /// The SIMD instructions to use.
    pub instructions: InstructionSet,
    /// Hears how much more of [`Study::work`] is done. Returning false cancels the run.
    pub proceed: &'a (dyn Fn(u64) -> bool + Sync),
    /// Where the results will be saved. The run is refused if that would replace one of its inputs.
    pub folder: Option<&'a Folder>,
    /// Where finished work is kept and looked for. By default there is none.
    pub cache: Option<&'a Cache>,
}

impl Default for RunOptions<'_> {
    fn default() -> Self {
        Self { instructions: InstructionSet::default(), proceed: &|_| true, folder: None, cache: None }
    }
}

impl Study {
    /// Runs every point.
    pub fn run(&self, options: RunOptions) -> Result<Results, Error> {
        options.folder.map_or(Ok(()), |folder| folder.spare_inputs(&self.document.folder, &self.manifest))?;
        let threads = rayon::current_num_threads().div_ceil(self.points());
        // The bridge hands out points in order, so that few are half done when a sweep is interrupted.
        let points = (0..self.points()).par_bridge().map(|point| {
            // Tuning takes an unknown time, and the cache none, so a point reports up to its share and then the rest.
            let left = AtomicU64::new(self.point_work[point]);
            let take = |work: u64| {
                left.fetch_update(Relaxed, Relaxed, |left| Some(left.saturating_sub(work))).unwrap_or(0).min(work)
            };
            let proceed = &|work| (options.proceed)(take(work));
            let tables = self.follow(self.tuning(point, &[])?, RunOptions { proceed, ..options }, threads)?;
            (left.load(Relaxed) == 0 || proceed(u64::MAX)).then_some((point, tables)).ok_or(Error::Cancelled)
        });
        let mut points = points.collect::<Result<Vec<_>, Error>>()?;
        points.sort_by_key(|(point, _)| *point);
        Ok(self.assemble(points.into_iter().map(|(_, tables)| tables)))
    }

    /// Runs one point, counted from 0, with some values changed by dotted key. Input files are not read again, and
    /// nothing is saved.
    pub fn evaluate(&self, point: usize, changes: &[(&str, Value)], options: RunOptions) -> Result<Tables, Error> {
        self.follow(self.tuning(point, changes)?, options, rayon::current_num_threads())
    }

    /// Computes a point's variants until one gives its tables.
    fn follow(&self, mut tuning: Tuning, options: RunOptions, threads: usize) -> Result<Tables, Error> {
        let control = Control { instructions: options.instructions, threads, proceed: &|_| (options.proceed)(0) };
        loop {
            let mut evaluation = Evaluation::new(self, tuning.next(self)?, options.cache);
            let (draws, at_once) = (evaluation.draws(), DRAWS_FOR_A_THREAD * threads);
            let control = Control { threads: threads.div_ceil(draws.max(1)), ..control };
            // The engine shares a task among threads by itself, so here a draw is not cut.
            let compute = |evaluation: &Evaluation, draw: usize| {
                let mut execution = evaluation.draw(self, draw, u64::MAX)?;
                while let Some(task) = execution.next_task() {
                    execution.accept(task.perform(&execution.job, control, options.proceed)?);
                }
                Ok(execution.finish())
            };
            for first in (0..draws).step_by(at_once) {
                let found = (first..draws.min(first + at_once))
                    .into_par_iter()
                    .with_max_len(1)
                    .map(|draw| compute(&evaluation, draw));
                found.collect::<Result<Vec<_>, Error>>()?.into_iter().for_each(|findings| evaluation.absorb(findings));
            }
            if let Some(tables) = tuning.accept(evaluation.finish(options.cache, control)?) {
                return Ok(tables);
            }
        }
    }
}
