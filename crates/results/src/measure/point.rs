//! What measuring needs to know of one point of an experiment.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use difflab_algorithms::{Level, Network, Parts, Record, Signals};

use crate::{ModelName, Reason};

/// The name of the summary's row for a [`NaiveGuess`].
pub const LAST_VALUE: &str = "last_value";

/// One point of an experiment.
pub struct Point<'a> {
    /// The network.
    pub network: &'a Network,
    /// Only a point without algorithms may have none.
    pub signals: Option<&'a Signals>,
    /// The algorithms.
    pub algorithms: &'a [Entry],
    /// The one against which the others' paired differences are taken.
    pub baseline: Option<usize>,
    /// The level for `reach_n`, in dB.
    pub reach_db: Option<f64>,
    /// The Monte Carlo runs of all draws.
    pub runs: usize,
    /// The draws. The network and the signals are those of the first.
    pub draws: usize,
    /// The instants.
    pub iterations: usize,
    /// The first and the last instant of the steady window.
    pub steady: [usize; 2],
    /// Every so many instants are kept in the curves.
    pub every: usize,
    /// The per-node trajectories that were kept.
    pub record: &'a Record,
    /// Whether the combination weights' means were kept.
    pub keeps_weights: bool,
    /// If the signals are one series, how to predict that it repeats its last value.
    pub naive_guess: Option<NaiveGuess>,
    /// Whether all about the first run is exported.
    pub exports: bool,
}

impl Point<'_> {
    /// The steady window as places in a curve, counted from 0.
    pub(super) fn window(&self) -> Range<usize> {
        self.steady[0] - 1..self.steady[1]
    }

    pub(super) fn level(&self) -> Level {
        Level::given(self.signals.and_then(|signals| signals.system.as_deref()))
    }

    /// Whether the squared error has a finite mean.
    pub(super) fn has_nmse(&self) -> bool {
        self.signals.is_none_or(Signals::has_finite_noise)
    }

    pub(super) fn taps(&self) -> usize {
        self.signals.map_or(0, |signals| signals.taps)
    }
}

/// One algorithm of an experiment.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    /// Its key in the experiment.
    pub name: String,
    /// What figures and tables call it.
    pub label: String,
    /// Its parts.
    pub parts: Parts,
    /// The models that are listed for it.
    pub models: Vec<ModelName>,
}

/// What predicts that a series repeats its last value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum NaiveGuess {
    /// The newest input.
    NewestInput,
    /// 0, since the series is one of changes.
    Zero,
}

/// What one model says about one algorithm. Errors are powers, not decibels.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Prediction {
    /// The algorithm's place in the experiment.
    pub algorithm: usize,
    /// The model.
    pub model: ModelName,
    /// NMSD, NMSE, EMSE and the sampled share. They end early if the model diverges.
    pub curves: [Vec<f64>; 4],
    /// Each node's MSD, EMSE, MSE and sampling probability in the steady window.
    pub nodes: [Vec<f64>; 4],
    /// The NMSD as n → ∞.
    pub limit: Option<f64>,
    /// Whether the model is stable, if that is known.
    pub stable: Option<bool>,
    /// The factor on the step sizes at which that ends.
    pub max_step_scale: Option<f64>,
    /// Why its levels may not be shown, if the model does not hold here.
    pub withheld: Option<Reason>,
}

impl Prediction {
    /// Takes in the same model's prediction for one more draw, which makes `count` draws.
    pub fn average_in(&mut self, other: &Self, count: usize) {
        let mean = |own: f64, other: f64| own + (other - own) / count as f64;
        for (own, other) in self.curves.iter_mut().chain(&mut self.nodes).zip(other.curves.iter().chain(&other.nodes)) {
            *own = own.iter().zip(other).map(|(&own, &other)| mean(own, other)).collect();
        }
        self.limit = self.limit.zip(other.limit).map(|(own, other)| mean(own, other));
        self.stable = [self.stable, other.stable]
            .into_iter()
            .find(|&stable| stable == Some(false))
            .unwrap_or(self.stable.and(other.stable));
        self.max_step_scale = self.max_step_scale.zip(other.max_step_scale).map(|(own, other)| own.min(other));
        self.withheld = self.withheld.or(other.withheld);
    }

    /// Whether its curves mean anything. Those that a simulation has not confirmed show how it fails.
    pub(super) fn has_curves(&self) -> bool {
        self.withheld.is_none_or(|reason| reason == Reason::Unconfirmed)
    }
}
