//! One variant from start to end: what the cache has, the draws that compute the rest, and its tables.

use std::sync::Arc;

use difflab_algorithms::Control;
use difflab_results::Tables;
use difflab_results::measure::Measured;

use super::cache::{Cache, Key};
use super::executor::{Execution, Findings, Wanted};
use crate::job::Unconfirmed;
use crate::variant::Variant;
use crate::{Error, Mode, Study};

pub struct Evaluation {
    variant: Arc<Variant>,
    keys: [Vec<Option<Key>>; 2],
    /// What the cache does not have.
    wanted: Wanted,
    /// Of each algorithm and each model, the sums over the draws so far.
    measured: Vec<Option<Measured>>,
    predicted: Vec<Option<Unconfirmed>>,
    absorbed: usize,
}

impl Evaluation {
    pub fn new(study: &Study, variant: Arc<Variant>, cache: Option<&Cache>) -> Self {
        let none = || [variant.first.simulated(), variant.first.models().count()].map(|count| vec![None; count]);
        let keys = cache.map_or_else(none, |_| study.keys(&variant));
        let measured: Vec<_> = keys[0].iter().map(|key| cache?.load(key.as_ref()?)).collect();
        let predicted: Vec<_> = keys[1].iter().map(|key| cache?.load(key.as_ref()?)).collect();
        let wanted = Wanted { algorithms: missing(&measured), models: missing(&predicted) };
        Self { variant, keys, wanted, measured, predicted, absorbed: 0 }
    }

    /// The draws that must be computed.
    pub fn draws(&self) -> usize {
        if self.wanted.algorithms.is_empty() && self.wanted.models.is_empty() { 0 } else { self.variant.draws() }
    }

    pub fn is_complete(&self) -> bool {
        self.absorbed == self.draws()
    }

    /// One of them, cut into tasks of about `task_work`.
    pub fn draw(&self, study: &Study, draw: usize, task_work: u64) -> Result<Execution, Error> {
        Ok(Execution::new(self.variant.job(study, draw)?, self.wanted.clone(), task_work))
    }

    /// Adds what the next draw has found.
    pub fn absorb(&mut self, Findings { measured, predicted }: Findings) {
        for (&index, found) in self.wanted.algorithms.iter().zip(measured) {
            match &mut self.measured[index] {
                Some(sums) => sums.add(found),
                first => *first = Some(found),
            }
        }
        self.absorbed += 1;
        for (&index, found) in self.wanted.models.iter().zip(predicted) {
            match &mut self.predicted[index] {
                Some(mean) => mean.prediction.average_in(&found.prediction, self.absorbed),
                first => *first = Some(found),
            }
        }
    }

    /// The tables, once every draw has been absorbed. What is new goes into the cache first.
    pub fn finish(self, cache: Option<&Cache>, control: Control) -> Result<Tables, Error> {
        let measured: Vec<Measured> = self.measured.into_iter().flatten().collect();
        let predicted: Vec<Unconfirmed> = self.predicted.into_iter().flatten().collect();
        let keyed = |kind: usize, index: usize| cache.zip(self.keys[kind][index].as_ref());
        for &index in &self.wanted.algorithms {
            keyed(0, index).inspect(|(cache, key)| cache.store(key, &measured[index]));
        }
        for &index in &self.wanted.models {
            keyed(1, index).inspect(|(cache, key)| cache.store(key, &predicted[index]));
        }
        let (job, plan) = (&self.variant.first, &self.variant.first.plan);
        let confirm = |(model, (algorithm, _)): (Unconfirmed, _)| model.confirm(plan, algorithm, &measured);
        let predictions = predicted.into_iter().zip(job.models()).map(confirm).collect();
        let exported = job.simulation.as_ref().filter(|_| plan.mode == Mode::SimulateAndExport);
        let trace = exported.map(|simulation| simulation.trace(0, control).ok_or(Error::Cancelled)).transpose()?;
        Ok(plan.point().tables(
            job.simulation.as_ref().map(|simulation| (simulation, &measured[..])),
            predictions,
            trace.as_ref(),
        ))
    }
}

fn missing<T>(found: &[Option<T>]) -> Vec<usize> {
    (0..found.len()).filter(|&index| found[index].is_none()).collect()
}
