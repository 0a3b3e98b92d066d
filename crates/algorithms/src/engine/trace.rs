//! Everything about one run, so that other code can be checked against the engine.

use serde::{Deserialize, Serialize};

use super::learner::Learner;
use super::meter::deviation;
use crate::simd::Pack;
use crate::stages::context::Instant;

/// One run. Every list goes by instant first, then by node, then by tap.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    lane: usize,
    /// w°(n), cluster by cluster, with zeros up to M taps. It has room for the most clusters that there ever are.
    pub systems: Vec<f64>,
    /// u_k(n).
    pub regressors: Vec<f64>,
    /// d_k(n).
    pub desired: Vec<f64>,
    /// Whether the node had a usable sample. Where it had none, missing values read 0.
    pub usable: Vec<bool>,
    /// What each algorithm did.
    pub algorithms: Vec<AlgorithmTrace>,
}

/// One algorithm in one run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct AlgorithmTrace {
    /// ζ_k(n).
    pub sampled: Vec<bool>,
    /// e_k(n).
    pub errors: Vec<f64>,
    /// ‖w°(n) − w_k(n)‖².
    pub deviations: Vec<f64>,
    /// Whether each link was up, in the order of the graph's edges. Empty if links never fail.
    pub links_up: Vec<bool>,
}

impl Trace {
    pub(super) fn new(lane: usize, algorithms: usize) -> Self {
        Self { lane, algorithms: vec![AlgorithmTrace::default(); algorithms], ..Self::default() }
    }

    pub(super) fn keep<L: Pack>(&mut self, algorithm: usize, now: &Instant<L>, learner: &Learner<L>) {
        let lane = self.lane;
        let (value, bit) = (|lanes: &L| lanes.run(lane), |bits: u8| bits >> lane & 1 == 1);
        if algorithm == 0 {
            let nodes = 0..now.desired.len();
            self.systems.extend(now.systems.whole.iter().map(value));
            self.regressors.extend(nodes.clone().flat_map(|k| now.regressor(k)).map(value));
            self.desired.extend(now.desired.iter().map(value));
            self.usable.extend(nodes.map(|k| now.usable.get(k) != Some(&false)));
        }
        let (own, activity) = (&mut self.algorithms[algorithm], &learner.activity);
        own.sampled.extend(activity.sampled.iter().map(|&bits| bit(bits)));
        own.errors.extend(activity.errors.iter().map(value));
        own.deviations.extend((0..now.desired.len()).map(|node| value(&deviation(now, learner, node))));
        own.links_up.extend(learner.exchange.links_up().map(bit));
    }
}
