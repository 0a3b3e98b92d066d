//! What all kinds of rule have in common: how they are built, and what they see of their node.

use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};

use difflab_topology::Network;

use crate::random::Draws;
use crate::rows::Rows;
use crate::stages::context::Regressors;
use crate::{Bounds, Error, NodeValues, PerNode, Real, Signals};

/// A part of an algorithm, built from the parameters in an experiment file.
pub trait Rule: Sized + Send + Sync + 'static {
    /// What the user writes under the rule's name. Give it `#[serde(deny_unknown_fields)]`, so that a misspelt key is
    /// an error.
    type Parameters: DeserializeOwned + JsonSchema;

    /// What editors and `difflab rules` say of the rule. The default is the comment on its parameters.
    const DESCRIPTION: Option<&str> = None;
    /// The names by which `record` finds the first numbers of an adapt or a sampling rule's state, such as the `NAMES`
    /// of a [`named_state!`](crate::named_state).
    const STATE_NAMES: &[&str] = &[];

    /// Checks the parameters.
    fn new(parameters: Self::Parameters, setup: &Setup) -> Result<Self, Error>;

    /// The starting values of the numbers that a node keeps for this rule, as many at every node.
    fn state(&self, _node: usize) -> Vec<f64> {
        Vec::new()
    }

    /// The multiplications and divisions that the rule itself costs a node with a neighbourhood of this size: for each
    /// sample in an adapt rule, and for each instant in the others. The engine counts the error and the combining.
    ///
    /// Without this method the cost is unknown, and results leave the algorithm's multiplications empty. A rule that
    /// costs nothing, or counts all with [`Node::spend`], says so by returning 0.
    fn multiplications(&self, _neighbourhood: usize) -> usize {
        UNKNOWN_COST
    }
}

const UNKNOWN_COST: usize = usize::MAX;

/// [`Rule::multiplications`], or NaN if the rule does not state them.
pub(crate) fn cost(rule: &impl Rule, neighbourhood: usize) -> f64 {
    match rule.multiplications(neighbourhood) {
        UNKNOWN_COST => f64::NAN,
        count => count as f64,
    }
}

/// The parameters of a rule that has none.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoParameters {}

/// What a rule may know about the experiment when it is built.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Setup<'a> {
    /// The network.
    pub network: &'a Network,
    /// The signals. `signals.taps` is the length of an estimate.
    pub signals: &'a Signals,
    /// The experiment's seed.
    pub seed: u64,
    /// The step size of the algorithm's adapt rule, if it has one and that rule is already built.
    pub step_size: Option<&'a NodeValues>,
    /// Whether that rule is the built-in LMS.
    pub(crate) adapts_by_lms: bool,
    /// w(0), as a row for all nodes or one for each. Empty if it is 0.
    pub(crate) start: &'a [Vec<f64>],
}

impl Setup<'_> {
    /// Checks the per-node parameter `key`, which may follow a schedule.
    pub fn per_node(&self, key: &str, value: &PerNode, bounds: Bounds) -> Result<NodeValues, Error> {
        value.scheduled(key, bounds, self.network.graph.nodes(), self.seed)
    }

    /// The true noise variances at n = 1, for a rule that divides by them. It is an error if they are unknown or one is zero.
    pub fn known_noise(&self) -> Result<&[f64], Error> {
        let noise = self.noise_schedule()?;
        noise.stages().iter().try_for_each(|stage| self.no_zero("noise variance", &stage.values))?;
        Ok(noise.first())
    }

    pub(crate) fn noise_schedule(&self) -> Result<&NodeValues, Error> {
        let why = match self.signals.generated() {
            Some(_) => "stable noise does not have",
            None => "recorded signals have only if signals.noise.variance is set",
        };
        self.signals
            .noise_schedule()
            .ok_or_else(|| Error::new("", format!("this needs the noise variances, which {why}")))
    }

    pub(crate) fn no_zero(&self, name: &str, values: &[f64]) -> Result<(), Error> {
        values.iter().position(|&value| value == 0.0).map_or(Ok(()), |node| {
            let label = &self.network.labels[node];
            Err(Error::new("", format!("this divides by the {name}, which is 0 at node {label}")))
        })
    }
}

/// One node at one instant, as a rule sees it.
pub struct Node<'a, R> {
    /// Which node this is, counted from 0.
    pub index: usize,
    /// The instant n, counted from 1.
    pub time: usize,
    /// The numbers that this node keeps for the rule, which began as [`Rule::state`].
    pub state: &'a mut [R],
    pub(crate) spent: R,
    pub(crate) random: &'a mut Draws<R>,
    pub(crate) seen: Option<(&'a Rows<R>, Regressors<'a, R>)>,
}

const ONLY_SAMPLING: &str = "only a sampling rule looks at its node's vectors; the others get them as arguments";

impl<'a, R: Real> Node<'a, R> {
    /// For a sampling rule, the node's estimate: w(n − 1) in `sample`, and w(n) in `measure` and `update`.
    #[inline(always)]
    pub fn estimate(&self) -> &'a [R] {
        &self.seen.expect(ONLY_SAMPLING).0[self.index]
    }

    /// For a sampling rule, the node's regressor u(n), newest value first.
    #[inline(always)]
    pub fn regressor(&self) -> &'a [R] {
        let (estimates, regressors) = self.seen.expect(ONLY_SAMPLING);
        &regressors.lines[self.index * regressors.stride..][..estimates.taps]
    }

    /// A plain number as a [`Real`].
    #[inline(always)]
    pub fn constant(&self, value: f64) -> R {
        self.spent.constant(value)
    }

    /// A per-node parameter, here and now.
    #[inline(always)]
    pub fn value(&self, values: &NodeValues) -> R {
        self.constant(values.at(self.time, self.index))
    }

    /// A fresh random number between 0 and 1, from a seeded stream that leaves the signals as they are.
    #[inline(always)]
    pub fn uniform(&mut self) -> R {
        self.random.next()
    }

    /// Counts multiplications that depend on the data, on top of [`Rule::multiplications`].
    #[inline(always)]
    pub fn spend(&mut self, multiplications: R) {
        self.spent += multiplications;
    }
}
