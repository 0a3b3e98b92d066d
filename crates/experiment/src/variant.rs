//! One experiment without a sweep or anything to tune, from which the job of each draw is made.

use std::sync::Arc;

use serde_json::Value;

use difflab_algorithms::{Quantity, Registry};

use crate::error::Fault;
use crate::job::Job;
use crate::plan::Purpose;
use crate::spec::Experiment;
use crate::{Error, Study};

pub(crate) struct Variant {
    /// The point of the sweep that it belongs to.
    point: usize,
    pub experiment: Experiment,
    /// With the experiment's own rules.
    registry: Registry,
    /// The job of the first draw.
    pub first: Arc<Job>,
}

impl Study {
    pub(crate) fn variant(&self, point: usize, tree: Value, purpose: Purpose) -> Result<Arc<Variant>, Error> {
        let fail = |fault| self.error_at(point, fault);
        let experiment: Experiment = Fault::read(&tree).map_err(fail)?;
        let plan = self.planner.plan(&experiment, purpose, 0).map_err(fail)?;
        let registry = self.document.register(&plan.rules, &self.program.registry)?;
        let first = Arc::new(Job::new(plan, &registry).map_err(fail)?);
        Ok(Arc::new(Variant { point, experiment, registry, first }))
    }
}

impl Variant {
    pub fn draws(&self) -> usize {
        self.first.plan.draws
    }

    /// About how much work all draws are.
    pub fn work(&self) -> u64 {
        let pilots = self.first.pilot_work();
        (self.first.work() - pilots).saturating_mul(self.draws() as u64).saturating_add(pilots)
    }

    /// The job of a draw, counted from 0.
    pub fn job(&self, study: &Study, draw: usize) -> Result<Arc<Job>, Error> {
        if draw == 0 {
            return Ok(self.first.clone());
        }
        let plan = study.planner.plan(&self.experiment, self.first.plan.purpose, draw);
        let job = plan.and_then(|plan| Job::new(plan, &self.registry)).and_then(|job| self.check_alike(job));
        job.map(Arc::new).map_err(|mut fault| {
            fault.message += &format!(" (in draw {})", draw + 1);
            study.error_at(self.point, fault)
        })
    }

    /// Draws are averaged number by number, so they must measure the same things.
    fn check_alike(&self, job: Job) -> Result<Job, Fault> {
        let models = |job: &Job| job.models().collect::<Vec<_>>();
        let system = |job: &Job| job.plan.signals.as_ref().and_then(|signals| signals.system.clone());
        if job.plan.network.graph != self.first.plan.network.graph && (job.plan.keeps_weights || job.records_links()) {
            Err(Fault::new(
                "draws",
                "the draws have different links, so what lies on links cannot be recorded or drawn",
            ))
        } else if job.plan.record.quantities.contains(&Quantity::Weights) && system(&job) != system(&self.first) {
            Err(Fault::new(
                "draws",
                "the draws have different systems, so the mean of their `weights` says nothing; give signals.system",
            ))
        } else if models(&job) != models(&self.first) {
            Err(Fault::new("draws", "different models apply to the draws; list one under `models`"))
        } else {
            Ok(job)
        }
    }
}
