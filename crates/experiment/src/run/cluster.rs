//! The executor's tasks and answers as bytes, so that any process can perform them.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use difflab_algorithms::{Control, Registry};
use difflab_formula::Rule;
use difflab_results::Tables;

use super::executor::{Execution, Task};
use crate::job::Job;
use crate::plan::Plan;
use crate::{Error, Results, Study};

/// The version, and the hash of the sources that `build.rs` takes. Driver and workers must have the same.
const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("DIFFLAB_SOURCES"));
/// The work of a task, in the unit of [`Study::work`]: from about a tenth of a second to about ten seconds.
const TASK_WORK: Range<u64> = 300_000_000..30_000_000_000;
/// Within that, a study is cut into about this many tasks.
const TASKS: u64 = 128;

/// Runs one task from [`Dispatch::next_task`] on the current rayon pool. It reads no file.
pub fn run_task(task: &[u8], registry: &Registry) -> Result<Vec<u8>, Error> {
    // The build comes first, so that any other can read it.
    let (driver, rest) = postcard::take_from_bytes::<&str>(task).map_err(|_| Error::DamagedTask)?;
    if driver != BUILD {
        return Err(Error::OtherBuild { worker: BUILD.into(), driver: driver.into() });
    }
    let (plan, task): (&str, Task) = postcard::from_bytes(rest).map_err(|_| Error::DamagedTask)?;
    let plan: Plan = serde_json::from_str(plan).map_err(|_| Error::DamagedTask)?;
    let mut registry = registry.clone();
    for (name, definition) in &plan.rules {
        registry = registry.formula(name, Arc::new(Rule::check(definition).map_err(|_| Error::DamagedTask)?));
    }
    let job = Job::new(plan, &registry).map_err(|fault| Error::setting("on a worker", fault))?;
    Ok(postcard::to_stdvec(&task.perform(&job, Control::default(), &|_| true)?).expect("it is plain data"))
}

/// Hands out the tasks of a study, and takes their answers back in the same order.
pub struct Dispatch {
    study: Arc<Study>,
    open: VecDeque<Execution>,
    /// The plan of the newest open point. It holds trees of settings, which only a self-describing format can carry.
    plan_json: String,
    finished: Vec<Tables>,
}

impl Dispatch {
    /// Starts at the first task.
    pub fn new(study: Arc<Study>) -> Self {
        Self { study, open: VecDeque::new(), plan_json: String::new(), finished: Vec::new() }
    }

    /// The next task, or `None` when all have been handed out.
    pub fn next_task(&mut self) -> Result<Option<Vec<u8>>, Error> {
        let next_point = self.finished.len() + self.open.len();
        if self.open.back().is_none_or(|last| last.issued == last.tasks) && next_point < self.study.points() {
            let job = self.study.job(next_point)?;
            self.plan_json = serde_json::to_string(&job.plan).expect("its keys are text");
            self.open.push_back(Execution::new(job, (self.study.work() / TASKS).clamp(TASK_WORK.start, TASK_WORK.end)));
        }
        let task = self.open.back_mut().and_then(Execution::next_task);
        Ok(task.map(|task| postcard::to_stdvec(&(BUILD, &self.plan_json, task)).expect("it is plain data")))
    }

    /// About how large the answer to the task that was last handed out will be.
    pub fn answer_bytes(&self) -> usize {
        self.open.back().map_or(0, |point| (8.0 * point.job.result_values()) as usize * point.job.plan.every)
    }

    /// Takes the answer to the oldest unanswered task, and says how much of [`Study::work`] that was.
    pub fn accept(&mut self, answer: &[u8]) -> Result<u64, Error> {
        let point = self.open.front_mut().filter(|point| point.answered < point.issued).ok_or(Error::DamagedAnswer)?;
        point.accept(postcard::from_bytes(answer).map_err(|_| Error::DamagedAnswer)?);
        let work = point.job.work() / point.tasks as u64;
        if let Some(point) = self.open.pop_front_if(|point| point.answered == point.tasks) {
            self.finished.push(point.finish(Control::default())?);
        }
        Ok(work)
    }

    /// The results, once every task has been answered.
    pub fn finish(&mut self) -> Option<Results> {
        (self.finished.len() == self.study.points()).then(|| self.study.assemble(self.finished.drain(..)))
    }
}
