//! The executor: it cuts a point into tasks, performs them, and adds up their answers.
//!
//! Threads and clusters differ only in how large a task is and where it is performed, so they give the same bits.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use difflab_algorithms::{Control, Tally};
use difflab_results::Tables;

use crate::job::{Job, Proceed, Unconfirmed};
use crate::{Error, Mode};

/// A part of one point's work.
#[derive(Serialize, Deserialize)]
pub struct Task {
    batches: Range<usize>,
    models: bool,
}

/// What a task found.
#[derive(Serialize, Deserialize)]
pub struct Answer {
    tally: Option<Tally>,
    predictions: Vec<Unconfirmed>,
}

impl Task {
    /// Does it on the current rayon pool.
    pub fn perform(self, job: &Job, control: Control, proceed: Proceed) -> Result<Answer, Error> {
        let simulation = job.simulation.as_ref().filter(|_| !self.batches.is_empty());
        let simulate = |simulation| job.simulate(simulation, self.batches, control, proceed).ok_or(Error::Cancelled);
        let (tally, predictions) = rayon::join(
            || simulation.map(simulate).transpose(),
            || if self.models { job.predict(control, proceed).ok_or(Error::Cancelled) } else { Ok(Vec::new()) },
        );
        Ok(Answer { tally: tally?, predictions: predictions? })
    }
}

/// One point, from its first task to its tables. Answers come in the order of their tasks.
pub struct Execution {
    pub job: Arc<Job>,
    batches: usize,
    /// The batches in a task: a power of two, so that each task is a subtree of the engine's tree of sums.
    chunk: usize,
    pub tasks: usize,
    pub issued: usize,
    pub answered: usize,
    /// Finished subtrees, the largest first. There are at most as many as `answered` has binary digits.
    subtrees: Vec<Tally>,
    predictions: Vec<Unconfirmed>,
}

impl Execution {
    /// Cuts a point into tasks of about `task_work`, in the unit of [`Job::work`].
    pub fn new(job: Arc<Job>, task_work: u64) -> Self {
        let batches = job.simulation.as_ref().map_or(0, |simulation| simulation.batches());
        let per_batch = job.batch_work() * (job.plan.iterations * job.plan.algorithms.len()).max(1) as u64;
        let chunk = ((task_work / per_batch).min(batches as u64).max(1) as usize).next_power_of_two();
        // The models of a large point are a task of their own. A small point is one task in all.
        let tasks = (batches.div_ceil(chunk) + usize::from(job.has_models() && job.work() > task_work)).max(1);
        Self { job, batches, chunk, tasks, issued: 0, answered: 0, subtrees: Vec::new(), predictions: Vec::new() }
    }

    /// The next task, or `None` when all have been handed out.
    pub fn next_task(&mut self) -> Option<Task> {
        let start = self.issued * self.chunk;
        let batches = start.min(self.batches)..(start + self.chunk).min(self.batches);
        (self.issued < self.tasks).then(|| {
            self.issued += 1;
            Task { batches, models: self.issued == self.tasks }
        })
    }

    pub fn accept(&mut self, Answer { tally, predictions }: Answer) {
        self.answered += 1;
        self.predictions.extend(predictions);
        if let Some(tally) = tally {
            self.subtrees.push(tally);
            (0..self.answered.trailing_zeros()).for_each(|_| self.merge_last_two());
        }
    }

    /// The point's tables, once every task has been answered.
    pub fn finish(mut self, control: Control) -> Result<Tables, Error> {
        (1..self.subtrees.len()).for_each(|_| self.merge_last_two());
        let (plan, tally) = (&self.job.plan, self.subtrees.first());
        let predictions = self.predictions.into_iter().map(|model| model.confirm(plan, tally)).collect();
        let exported = self.job.simulation.as_ref().filter(|_| plan.mode == Mode::SimulateAndExport);
        let trace = exported.map(|simulation| simulation.trace(0, control).ok_or(Error::Cancelled)).transpose()?;
        Ok(plan.point().tables(self.job.simulation.as_ref().zip(tally), predictions, trace.as_ref()))
    }

    fn merge_last_two(&mut self) {
        let (right, left) = (self.subtrees.pop(), self.subtrees.pop());
        self.subtrees.extend(left.zip(right).map(|(left, right)| left.merge(&right)));
    }
}
