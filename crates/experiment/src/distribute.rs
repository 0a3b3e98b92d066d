//! A study cut into tasks that any process can run, and their answers put together to the bits of a local run.

use std::ops::Range;
use std::{collections::VecDeque, sync::Arc};

use serde::{Deserialize, Serialize};

use difflab_algorithms::{Control, Registry, Tally};

use crate::plan::{Job, Prediction};
use crate::report::{self, Tables};
use crate::{Error, Results, Study};

/// The version, and the hash of the sources that `build.rs` takes. Driver and workers must have the same.
const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("DIFFLAB_SOURCES"));
/// The work of a task, in the unit of [`Study::work`]: from about a tenth of a second to about ten seconds.
const TASK_WORK: Range<u64> = 300_000_000..30_000_000_000;
/// Within that, a study is cut into about this many tasks.
const TASKS: u64 = 128;

#[derive(Serialize, Deserialize)]
struct Task {
    /// It comes first, so that any build can read it.
    build: String,
    /// JSON, since a plan holds trees of settings, which only a self-describing format can carry.
    plan: String,
    batches: Range<usize>,
    models: bool,
}

#[derive(Serialize, Deserialize)]
struct Answer {
    tally: Option<Tally>,
    predictions: Vec<Prediction>,
}

/// Runs one task from [`Dispatch::next_task`] on the current rayon pool. It reads no file.
pub fn run_task(task: &[u8], registry: &Registry) -> Result<Vec<u8>, Error> {
    let damaged = || Error::Input("a worker's task is damaged".into());
    let (driver, _) = postcard::take_from_bytes::<&str>(task).map_err(|_| damaged())?;
    if driver != BUILD {
        return Err(Error::Input(format!(
            "a worker has difflab {BUILD} and the driver has {driver}; install both from the same source"
        )));
    }
    let task: Task = postcard::from_bytes(task).map_err(|_| damaged())?;
    let plan = serde_json::from_str(&task.plan).map_err(|_| damaged())?;
    let job = Job::new(plan, registry).map_err(|fault| Error::input("on a worker", fault))?;
    let simulation = job.simulation.as_ref().filter(|_| !task.batches.is_empty());
    let answer = Answer {
        tally: simulation.and_then(|simulation| simulation.run(task.batches, Control::default())),
        predictions: task.models.then(|| job.predict(Control::default(), &|_| true)).flatten().unwrap_or_default(),
    };
    Ok(postcard::to_stdvec(&answer).expect("it is plain data"))
}

/// A point whose tasks are being handed out or answered.
struct Open {
    job: Arc<Job>,
    plan: String,
    /// The batches in a task: a power of two, so that each task is a subtree of the engine's tree of sums.
    chunk: usize,
    tasks: usize,
    issued: usize,
    answered: usize,
    /// Finished subtrees, the largest first. There are at most as many as `answered` has binary digits.
    subtrees: Vec<Tally>,
    predictions: Vec<Prediction>,
}

/// Hands out the tasks of a study, and takes their answers back in the same order.
pub struct Dispatch {
    study: Arc<Study>,
    open: VecDeque<Open>,
    finished: Vec<Tables>,
}

impl Dispatch {
    /// Starts at the first task.
    pub fn new(study: Arc<Study>) -> Self {
        Self { study, open: VecDeque::new(), finished: Vec::new() }
    }

    /// The next task, or `None` when all have been handed out.
    pub fn next_task(&mut self) -> Result<Option<Vec<u8>>, Error> {
        if self.open.back().is_none_or(|last| last.issued == last.tasks) {
            let point = self.finished.len() + self.open.len();
            if point == self.study.points() {
                return Ok(None);
            }
            self.open.push_back(self.open_point(point)?);
        }
        let point = self.open.back_mut().expect("one is open");
        let (start, all) = (point.issued * point.chunk, batches(&point.job));
        let (batches, models) = (start.min(all)..(start + point.chunk).min(all), point.issued + 1 == point.tasks);
        point.issued += 1;
        let task = Task { build: BUILD.into(), plan: point.plan.clone(), batches, models };
        Ok(Some(postcard::to_stdvec(&task).expect("it is plain data")))
    }

    /// About how large the answer to the task that was last handed out will be.
    pub fn answer_bytes(&self) -> usize {
        self.open.back().map_or(0, |point| (8.0 * point.job.result_values()) as usize * point.job.plan.every)
    }

    fn open_point(&self, point: usize) -> Result<Open, Error> {
        let job = self.study.job(point)?;
        let wanted = (self.study.work() / TASKS).clamp(TASK_WORK.start, TASK_WORK.end);
        let per_batch = job.batch_work() * (job.plan.iterations * job.plan.algorithms.len()).max(1) as u64;
        let chunk = ((wanted / per_batch).max(1) as usize).next_power_of_two();
        // The models of a large point are a task of their own. A small point is one task in all.
        let tasks = batches(&job).div_ceil(chunk);
        let tasks = (tasks + usize::from(job.has_models() && job.work() > wanted)).max(1);
        let plan = serde_json::to_string(&job.plan).expect("its keys are text");
        Ok(Open { job, plan, chunk, tasks, issued: 0, answered: 0, subtrees: Vec::new(), predictions: Vec::new() })
    }

    /// Takes the answer to the oldest unanswered task, and says how much of [`Study::work`] that was.
    pub fn accept(&mut self, answer: &[u8]) -> Result<u64, Error> {
        let damaged = || Error::Input("a worker's answer is damaged, or was not asked for".into());
        let Answer { tally, predictions } = postcard::from_bytes(answer).map_err(|_| damaged())?;
        let point = self.open.front_mut().filter(|point| point.answered < point.issued).ok_or_else(damaged)?;
        point.answered += 1;
        point.predictions.extend(predictions);
        if let Some(tally) = tally {
            point.subtrees.push(tally);
            (0..point.answered.trailing_zeros()).for_each(|_| merge_last_two(&mut point.subtrees));
        }
        let work = point.job.work() / point.tasks as u64;
        if let Some(mut point) = self.open.pop_front_if(|point| point.answered == point.tasks) {
            (1..point.subtrees.len()).for_each(|_| merge_last_two(&mut point.subtrees));
            self.finished.push(report::tables(&point.job, point.subtrees.pop(), point.predictions));
        }
        Ok(work)
    }

    /// The results, once every task has been answered.
    pub fn finish(&mut self) -> Option<Results> {
        (self.finished.len() == self.study.points()).then(|| self.study.assemble(self.finished.drain(..)))
    }
}

fn batches(job: &Job) -> usize {
    job.simulation.as_ref().map_or(0, |simulation| simulation.batches())
}

fn merge_last_two(subtrees: &mut Vec<Tally>) {
    let (right, left) = (subtrees.pop(), subtrees.pop());
    subtrees.extend(left.zip(right).map(|(left, right)| left.merge(&right)));
}
