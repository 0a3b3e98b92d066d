//! The executor: it cuts one draw of a point into tasks, performs them, and adds up their answers.
//!
//! Threads and clusters differ only in how large a task is and where it is performed, so they give the same bits.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use difflab_algorithms::{Control, Tally};
use difflab_results::measure::Measured;

use crate::Error;
use crate::job::{Job, Proceed, Unconfirmed};

/// The places of some of a job's algorithms, and of some of its models.
#[derive(Clone, Serialize, Deserialize)]
pub struct Wanted {
    pub algorithms: Vec<usize>,
    pub models: Vec<usize>,
}

/// What one draw says of those.
pub struct Findings {
    pub measured: Vec<Measured>,
    pub predicted: Vec<Unconfirmed>,
}

/// A part of one draw's work.
#[derive(Serialize, Deserialize)]
pub struct Task {
    batches: Range<usize>,
    wanted: Wanted,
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
        let simulate = |simulation| {
            job.simulate(simulation, &self.wanted.algorithms, self.batches, control, proceed).ok_or(Error::Cancelled)
        };
        let (tally, predictions) = rayon::join(
            || simulation.map(simulate).transpose(),
            || job.predict(&self.wanted.models, control, proceed).ok_or(Error::Cancelled),
        );
        Ok(Answer { tally: tally?, predictions: predictions? })
    }
}

/// One draw, from its first task to its findings. Answers come in the order of their tasks.
pub struct Execution {
    pub job: Arc<Job>,
    wanted: Wanted,
    /// The work of all that, in the unit of [`Job::work`].
    pub work: u64,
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
    /// Cuts a draw into tasks of about `task_work`.
    pub fn new(job: Arc<Job>, wanted: Wanted, task_work: u64) -> Self {
        let simulation = job.simulation.as_ref().filter(|_| !wanted.algorithms.is_empty());
        let batches = simulation.map_or(0, |simulation| simulation.batches());
        let per_batch = job.batch_work() * (job.plan.iterations * wanted.algorithms.len()).max(1) as u64;
        let chunk = ((task_work / per_batch).min(batches as u64).max(1) as usize).next_power_of_two();
        let work = wanted
            .models
            .iter()
            .map(|&model| job.model_work(model))
            .fold(per_batch.saturating_mul(batches as u64), u64::saturating_add);
        // The models of a large draw are a task of their own. A small draw is one task in all.
        let tasks = (batches.div_ceil(chunk) + usize::from(!wanted.models.is_empty() && work > task_work)).max(1);
        Self {
            job,
            wanted,
            work,
            batches,
            chunk,
            tasks,
            issued: 0,
            answered: 0,
            subtrees: Vec::new(),
            predictions: Vec::new(),
        }
    }

    /// The next task, or `None` when all have been handed out.
    pub fn next_task(&mut self) -> Option<Task> {
        let start = self.issued * self.chunk;
        let batches = start.min(self.batches)..(start + self.chunk).min(self.batches);
        (self.issued < self.tasks).then(|| {
            self.issued += 1;
            let models = if self.issued == self.tasks { self.wanted.models.clone() } else { Vec::new() };
            Task { batches, wanted: Wanted { algorithms: self.wanted.algorithms.clone(), models } }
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

    /// What was found, once every task has been answered.
    pub fn finish(mut self) -> Findings {
        (1..self.subtrees.len()).for_each(|_| self.merge_last_two());
        let (job, tallies) = (&self.job, self.subtrees.pop().map_or(Vec::new(), |tally| tally.algorithms));
        let measure = |(&index, tally)| {
            let simulation = job.simulation.as_ref().expect("it has been run");
            Measured::of_draw(simulation, index, tally, job.plan.draws > 1)
        };
        Findings {
            measured: self.wanted.algorithms.iter().zip(tallies).map(measure).collect(),
            predicted: self.predictions,
        }
    }

    fn merge_last_two(&mut self) {
        let (right, left) = (self.subtrees.pop(), self.subtrees.pop());
        self.subtrees.extend(left.zip(right).map(|(left, right)| left.merge(&right)));
    }
}
