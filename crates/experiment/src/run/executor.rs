//! The executor: it cuts one draw of a point into tasks, performs them, and adds up their answers.
//!
//! Threads and clusters differ only in how large a task is and where it is performed, so they give the same bits.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use difflab_algorithms::{Algorithm, Control, Summation, Tally};
use difflab_results::measure::Measured;

use crate::Error;
use crate::job::{Job, Proceed, Unconfirmed};

/// About ten seconds, in the unit of [`Job::work`].
pub const LONGEST_TASK: u64 = 30_000_000_000;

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
        Ok(Self::perform_together(&[(self, job)], control, proceed)?.remove(0))
    }

    /// Does tasks whose jobs differ only in their algorithms, and which have the same batches or none. The signals are drawn
    /// once, and an algorithm that several have runs once.
    pub fn perform_together(tasks: &[(Self, &Job)], control: Control, proceed: Proceed) -> Result<Vec<Answer>, Error> {
        let mut distinct: IndexMap<String, &Algorithm> = IndexMap::new();
        let mut shared = None;
        let mut places = Vec::new();
        for (task, job) in tasks {
            let simulation = job.simulation.as_ref().filter(|_| !task.batches.is_empty());
            shared = shared.or(simulation.map(|simulation| (job, simulation, task.batches.clone())));
            places.push(simulation.map(|simulation| {
                let place = |&index: &usize| {
                    let written = serde_json::to_string(&job.plan.algorithms[index].parts).expect("its keys are text");
                    distinct.insert_full(written, &simulation.algorithms[index]).0
                };
                task.wanted.algorithms.iter().map(place).collect::<Vec<_>>()
            }));
        }
        let algorithms: Vec<&Algorithm> = distinct.into_values().collect();
        let simulate = || {
            let tally = shared
                .map(|(job, simulation, batches)| job.simulate(simulation, &algorithms, batches, control, proceed));
            tally.map(|tally| tally.ok_or(Error::Cancelled)).transpose()
        };
        let predict = |(task, job): &(Self, &Job)| job.predict(&task.wanted.models, control, proceed);
        let (tally, predictions) = rayon::join(simulate, || tasks.par_iter().map(predict).collect::<Option<Vec<_>>>());
        let (tallies, predictions) = (share_out(tally?, &places), predictions.ok_or(Error::Cancelled)?);
        Ok(tallies.into_iter().zip(predictions).map(|(tally, predictions)| Answer { tally, predictions }).collect())
    }
}

/// For each list of `places`, a tally of the algorithms there. Only what is needed again is copied.
fn share_out(all: Option<Tally>, places: &[Option<Vec<usize>>]) -> Vec<Option<Tally>> {
    let Some(Tally { runs, mut algorithms }) = all else { return vec![None; places.len()] };
    let mut uses = vec![0; algorithms.len()];
    places.iter().flatten().flatten().for_each(|&place| uses[place] += 1);
    let mut take = |&place: &usize| {
        uses[place] -= 1;
        if uses[place] == 0 { std::mem::take(&mut algorithms[place]) } else { algorithms[place].clone() }
    };
    places.iter().map(|own| Some(Tally { runs, algorithms: own.as_ref()?.iter().map(&mut take).collect() })).collect()
}

/// One draw, from its first task to its findings. Answers come in the order of their tasks.
pub struct Execution {
    pub job: Arc<Job>,
    wanted: Wanted,
    /// The work of all that, in the unit of [`Job::work`].
    pub work: u64,
    batches: usize,
    /// The batches in a task: one, one block of the summation, or all.
    chunk: usize,
    pub tasks: usize,
    pub issued: usize,
    pub answered: usize,
    summation: Summation,
    predictions: Vec<Unconfirmed>,
}

impl Execution {
    /// Cuts a draw into tasks of about `task_work`.
    pub fn new(job: Arc<Job>, wanted: Wanted, task_work: u64) -> Self {
        let simulation = job.simulation.as_ref().filter(|_| !wanted.algorithms.is_empty());
        let batches = simulation.map_or(0, |simulation| simulation.batches());
        let per_batch = job.batch_work() * (job.plan.iterations * wanted.algorithms.len()).max(1) as u64;
        let summation = Summation::new(batches, 0);
        let chunk = batches_in_a_task([batches, summation.block()], per_batch, task_work);
        let work = wanted
            .models
            .iter()
            .map(|&model| job.model_work(model))
            .fold(per_batch.saturating_mul(batches as u64), u64::saturating_add);
        // The models of a large draw are a task of their own. A small draw is one task in all.
        let tasks = (batches.div_ceil(chunk) + usize::from(!wanted.models.is_empty() && work > task_work)).max(1);
        Self { job, wanted, work, batches, chunk, tasks, issued: 0, answered: 0, summation, predictions: Vec::new() }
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
            self.summation.add(tally, self.chunk);
        }
    }

    /// What was found, once every task has been answered.
    pub fn finish(self) -> Findings {
        let (job, tallies) = (&self.job, self.summation.finish().map_or(Vec::new(), |tally| tally.algorithms));
        let measure = |(&index, tally)| {
            let simulation = job.simulation.as_ref().expect("it has been run");
            Measured::of_draw(simulation, index, tally, job.plan.draws > 1)
        };
        Findings {
            measured: self.wanted.algorithms.iter().zip(tallies).map(measure).collect(),
            predicted: self.predictions,
        }
    }
}

/// All batches, if they fit in a task. Otherwise a block or one batch, whichever misses `task_work` by the smaller factor.
fn batches_in_a_task([all, block]: [usize; 2], per_batch: u64, task_work: u64) -> usize {
    let work = |size: usize| per_batch.saturating_mul(size as u64);
    let is_block_nearer = work(block) as f64 / task_work as f64 <= task_work as f64 / work(1) as f64;
    if work(all) <= task_work {
        all.max(1)
    } else if is_block_nearer && work(block) <= LONGEST_TASK {
        block
    } else {
        1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_is_all_batches_a_block_or_one_long_batch() {
        let size = |per_batch, task_work| batches_in_a_task([100, 10], per_batch, task_work);
        assert_eq!([1, 2, 25, 40, 5000].map(|per_batch| size(per_batch, 100)), [100, 10, 10, 1, 1]);
        assert_eq!([LONGEST_TASK, u64::MAX].map(|task_work| size(LONGEST_TASK / 5, task_work)), [1, 100]);
    }
}
