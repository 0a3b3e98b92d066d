//! The executor's tasks and answers as bytes, so that any process can perform them.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use difflab_algorithms::{Control, Registry};
use difflab_formula::Rule;
use difflab_results::Tables;

use super::evaluation::Evaluation;
use super::executor::{Execution, LONGEST_TASK, Task};
use super::{BUILD, Cache};
use crate::job::Job;
use crate::plan::Plan;
use crate::tune::Tuning;
use crate::{Error, Results, Study};

/// The work of a task, in the unit of [`Study::work`]: from about a tenth of a second to about ten seconds.
const TASK_WORK: Range<u64> = 300_000_000..LONGEST_TASK;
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

/// A point whose tasks are being handed out.
struct Open {
    tuning: Tuning,
    evaluation: Evaluation,
    /// Its draws that are under way, each with its plan. A plan holds trees of settings, which only a self-describing
    /// format can carry.
    draws: VecDeque<(Execution, String)>,
    started: usize,
    /// What is left of its share of [`Study::work`].
    work: u64,
}

/// Hands out the tasks of a study, and takes their answers back in the same order.
pub struct Dispatch {
    study: Arc<Study>,
    cache: Option<Cache>,
    open: BTreeMap<usize, Open>,
    finished: BTreeMap<usize, Tables>,
    /// The point of each unanswered task.
    unanswered: VecDeque<usize>,
    answer_bytes: usize,
    /// Work that is done and has not been told.
    done: u64,
}

impl Dispatch {
    /// Starts at the first task.
    pub fn new(study: Arc<Study>) -> Self {
        let (open, finished) = (BTreeMap::new(), BTreeMap::new());
        Self { study, cache: None, open, finished, unanswered: VecDeque::new(), answer_bytes: 0, done: 0 }
    }

    /// The same, but it hands out only what a cache does not have, and keeps the answers there.
    pub fn with_cache(self, cache: Option<Cache>) -> Self {
        Self { cache, ..self }
    }

    /// The next task. `None` means that there is none for now: an answer may bring more, if something is tuned.
    pub fn next_task(&mut self) -> Result<Option<Vec<u8>>, Error> {
        let task_work = (self.study.work() / TASKS).clamp(TASK_WORK.start, TASK_WORK.end);
        loop {
            for (&point, open) in &mut self.open {
                if open.draws.back().is_none_or(|(last, _)| last.issued == last.tasks)
                    && open.started < open.evaluation.draws()
                {
                    let execution = open.evaluation.draw(&self.study, open.started, task_work)?;
                    let plan = serde_json::to_string(&execution.job.plan).expect("its keys are text");
                    open.draws.push_back((execution, plan));
                    open.started += 1;
                }
                let Some((execution, plan)) = open.draws.back_mut() else { continue };
                let Some(task) = execution.next_task() else { continue };
                self.answer_bytes = (8.0 * execution.job.result_values()) as usize
                    * execution.job.plan.every.min(execution.job.plan.iterations);
                self.unanswered.push_back(point);
                return Ok(Some(postcard::to_stdvec(&(BUILD, &*plan, task)).expect("it is plain data")));
            }
            let point = self.finished.len() + self.open.len();
            if point == self.study.points() {
                return Ok(None);
            }
            self.go_on(point, self.study.tuning(point, &[])?, self.study.sizes[point].work)?;
            self.settle(point)?;
        }
    }

    /// Takes a point to its next variant.
    fn go_on(&mut self, point: usize, mut tuning: Tuning, work: u64) -> Result<(), Error> {
        let evaluation = Evaluation::new(&self.study, tuning.next(&self.study)?, self.cache.as_ref());
        self.open.insert(point, Open { tuning, evaluation, draws: VecDeque::new(), started: 0, work });
        Ok(())
    }

    /// Ends a point's variants as long as they lack nothing.
    fn settle(&mut self, point: usize) -> Result<(), Error> {
        while self.open.get(&point).is_some_and(|open| open.evaluation.is_complete()) {
            let Open { mut tuning, evaluation, work, .. } = self.open.remove(&point).expect("it is there");
            match tuning.accept(evaluation.finish(self.cache.as_ref(), Control::default())?) {
                None => self.go_on(point, tuning, work)?,
                Some(tables) => {
                    self.finished.insert(point, tables);
                    self.done += work;
                }
            }
        }
        Ok(())
    }

    /// About how large the answer to the task that was last handed out will be.
    pub fn answer_bytes(&self) -> usize {
        self.answer_bytes
    }

    /// Takes the answer to the oldest unanswered task, and says how much more of [`Study::work`] is done.
    pub fn accept(&mut self, answer: &[u8]) -> Result<u64, Error> {
        let answer = postcard::from_bytes(answer).map_err(|_| Error::DamagedAnswer)?;
        let point = self.unanswered.pop_front().ok_or(Error::DamagedAnswer)?;
        let open = self.open.get_mut(&point).expect("it waits for this");
        let (execution, _) = open.draws.front_mut().expect("it waits for this");
        execution.accept(answer);
        let work = open.work.min(execution.work / execution.tasks as u64);
        (open.work, self.done) = (open.work - work, self.done + work);
        if let Some((execution, _)) = open.draws.pop_front_if(|(first, _)| first.answered == first.tasks) {
            open.evaluation.absorb(execution.finish());
        }
        self.settle(point)?;
        Ok(std::mem::take(&mut self.done))
    }

    /// The results, once every task has been answered.
    pub fn finish(&mut self) -> Option<Results> {
        (self.finished.len() == self.study.points())
            .then(|| self.study.assemble(std::mem::take(&mut self.finished).into_values()))
    }
}
