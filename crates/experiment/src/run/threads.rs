//! The executor on this machine's threads.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;
use serde_json::Value;

use difflab_algorithms::{Control, InstructionSet};
use difflab_results::Tables;

use super::Cache;
use super::evaluation::Evaluation;
use super::executor::{Execution, Task};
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
        let bundles = self.bundles();
        let threads = rayon::current_num_threads().div_ceil(bundles.len());
        // The bridge hands out bundles in order, so that few are half done when a sweep is interrupted.
        let done = bundles.into_iter().par_bridge().map(|points| {
            // Tuning takes an unknown time, and the cache none, so a bundle reports up to its share and then the rest.
            let left = AtomicU64::new(points.iter().map(|&point| self.sizes[point].work).fold(0, u64::saturating_add));
            let take = |work: u64| {
                left.fetch_update(Relaxed, Relaxed, |left| Some(left.saturating_sub(work))).unwrap_or(0).min(work)
            };
            let proceed = &|work| (options.proceed)(take(work));
            let tunings = points.iter().map(|&point| self.tuning(point, &[])).collect::<Result<_, _>>()?;
            let tables = self.follow(tunings, RunOptions { proceed, ..options }, threads)?;
            (left.load(Relaxed) == 0 || proceed(u64::MAX))
                .then_some(points.into_iter().zip(tables))
                .ok_or(Error::Cancelled)
        });
        let mut points: Vec<_> = done.collect::<Result<Vec<_>, Error>>()?.into_iter().flatten().collect();
        points.sort_by_key(|(point, _)| *point);
        Ok(self.assemble(points.into_iter().map(|(_, tables)| tables)))
    }

    /// Runs one point, counted from 0, with some values changed by dotted key. Input files are not read again, and
    /// nothing is saved.
    pub fn evaluate(&self, point: usize, changes: &[(&str, Value)], options: RunOptions) -> Result<Tables, Error> {
        Ok(self.follow(vec![self.tuning(point, changes)?], options, rayon::current_num_threads())?.remove(0))
    }

    /// Computes the variants of a [bundle](Self::bundles) until they give its tables. Only a point that is alone has several.
    fn follow(&self, mut tunings: Vec<Tuning>, options: RunOptions, threads: usize) -> Result<Vec<Tables>, Error> {
        let control = Control { instructions: options.instructions, threads, proceed: &|_| (options.proceed)(0) };
        loop {
            let next = |tuning: &mut Tuning| Ok(Evaluation::new(self, tuning.next(self)?, options.cache));
            let mut evaluations = tunings.par_iter_mut().map(next).collect::<Result<Vec<_>, Error>>()?;
            self.compute(evaluations.iter_mut().filter(|own| !own.is_complete()).collect(), control, options)?;
            let finish = |(evaluation, tuning): (Evaluation, &mut Tuning)| {
                Ok(tuning.accept(evaluation.finish(options.cache, control)?))
            };
            let tables =
                evaluations.into_par_iter().zip(&mut tunings).map(finish).collect::<Result<Option<_>, Error>>()?;
            if let Some(tables) = tables {
                return Ok(tables);
            }
        }
    }

    /// Computes all draws of evaluations that share their signals.
    fn compute(
        &self,
        mut evaluations: Vec<&mut Evaluation>,
        control: Control,
        options: RunOptions,
    ) -> Result<(), Error> {
        let (draws, at_once) = (evaluations.first().map_or(0, |own| own.draws()), DRAWS_FOR_A_THREAD * control.threads);
        let control = Control { threads: control.threads.div_ceil(draws.max(1)), ..control };
        for first in (0..draws).step_by(at_once) {
            // The engine shares a task among threads by itself, so here a draw is one task.
            let compute = |draw: usize| {
                let mut executions =
                    evaluations.iter().map(|own| own.draw(self, draw, u64::MAX)).collect::<Result<Vec<_>, _>>()?;
                let tasks: Vec<_> = executions.iter_mut().filter_map(Execution::next_task).collect();
                let tasks: Vec<_> = tasks.into_iter().zip(executions.iter().map(|own| &*own.job)).collect();
                let answers = Task::perform_together(&tasks, control, options.proceed)?;
                executions.iter_mut().zip(answers).for_each(|(execution, answer)| execution.accept(answer));
                Ok(executions.into_iter().map(Execution::finish).collect::<Vec<_>>())
            };
            let found = (first..draws.min(first + at_once)).into_par_iter().with_max_len(1).map(compute);
            for of_draw in found.collect::<Result<Vec<_>, Error>>()? {
                evaluations.iter_mut().zip(of_draw).for_each(|(evaluation, findings)| evaluation.absorb(findings));
            }
        }
        Ok(())
    }
}
