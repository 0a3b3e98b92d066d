//! LMS with a variable step: ψ = w + μ e u, then μ ← clip(a μ + g e², min, max), starting from max.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Adapt, Bounds, Error, Node, Real, Rule, Sample, Setup, named_state};

/// LMS with a step size that follows the error power.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// The smallest step size.
    min: f64,
    /// The largest step size, which is also the first.
    max: f64,
    /// The share a of the step size that is kept at each sample.
    memory: f64,
    /// The gain g on the squared error.
    gain: f64,
}

/// LMS with a step size that follows the error power.
pub struct VariableStep {
    parameters: Parameters,
    taps: usize,
}

named_state! {
    struct State {
        /// μ.
        step_size,
    }
}

impl Rule for VariableStep {
    type Parameters = Parameters;

    fn new(parameters: Parameters, setup: &Setup) -> Result<Self, Error> {
        Bounds::NOT_NEGATIVE.check("min", parameters.min)?;
        Bounds::PROBABILITY.check("memory", parameters.memory)?;
        Bounds::NOT_NEGATIVE.check("gain", parameters.gain)?;
        if parameters.max < parameters.min {
            return Err(Error::new("max", format!("found {}, but it must be at least min", parameters.max)));
        }
        Ok(Self { parameters, taps: setup.signals.taps })
    }

    fn state(&self, _: usize) -> Vec<f64> {
        State { step_size: self.parameters.max }.to_vec()
    }

    fn multiplications(&self, _: usize) -> usize {
        self.taps + 4
    }
}

impl Adapt for VariableStep {
    #[inline(always)]
    fn adapt<R: Real>(&self, node: &mut Node<R>, sample: &Sample<R>, estimate: &mut [R]) {
        let Parameters { min, max, memory, gain } = self.parameters;
        let step_size = State::of(node.state).step_size;
        sample.step(estimate, *step_size * sample.error);
        *step_size = (*step_size * memory + sample.error * sample.error * gain).flush().clamp(min, max);
    }

    fn current_step_size<R: Real>(&self, node: &Node<R>) -> Option<R> {
        Some(State::read(node.state).step_size)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::one_step::{self, assert_close};

    #[test]
    fn one_step() {
        // From w = (1, −1), u = (1, 2) and e = 3: LMS with μ = 0.1, and then μ = 0.5 × 0.1 + 0.002 × 9.
        let (adapted, state) =
            one_step::adapt::<VariableStep>(json!({"min": 0.01, "max": 0.1, "memory": 0.5, "gain": 0.002}));
        assert_close(&adapted, &[1.3, -0.4]);
        assert_close(&state, &[0.068]);
    }
}
