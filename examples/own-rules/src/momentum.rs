//! An adapt rule. LMS with momentum: v ← β v + μ e u, then ψ = w + v.

use difflab_algorithms::{Adapt, Bounds, Error, Node, NodeValues, PerNode, Real, Rule, Sample, Setup};

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// The step size: a number, a list, a file or a schedule.
    mu: PerNode,
    /// The share of the last step that is taken again.
    beta: f64,
}

pub struct Momentum {
    step_size: NodeValues,
    beta: f64,
    taps: usize,
}

impl Rule for Momentum {
    type Parameters = Parameters;

    fn new(parameters: Parameters, setup: &Setup) -> Result<Self, Error> {
        Ok(Self {
            step_size: setup.per_node("mu", &parameters.mu, Bounds::POSITIVE)?,
            beta: Bounds::PROBABILITY.check("beta", parameters.beta)?,
            taps: setup.signals.taps,
        })
    }

    /// The velocity v.
    fn state(&self, _node: usize) -> Vec<f64> {
        vec![0.0; self.taps]
    }

    fn multiplications(&self, _neighbourhood: usize) -> usize {
        2 * self.taps + 1
    }
}

impl Adapt for Momentum {
    #[inline(always)]
    fn adapt<R: Real>(&self, node: &mut Node<R>, sample: &Sample<R>, estimate: &mut [R]) {
        let gain = node.value(&self.step_size) * sample.error;
        let velocity = &mut *node.state;
        for (tap, w) in estimate.iter_mut().enumerate() {
            velocity[tap] = velocity[tap] * self.beta + gain * sample.regressor[tap];
            *w += velocity[tap];
        }
    }

    fn step_size(&self) -> Option<&NodeValues> {
        Some(&self.step_size)
    }
}
