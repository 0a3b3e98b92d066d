//! Random sampling: ζ = 1 with probability p, independently at each node and instant.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Bounds, Error, Node, NodeValues, PerNode, Rate, Real, Rule, Sampling, Setup};

/// Random sampling.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// The probability that a node is sampled.
    p: PerNode,
}

/// Random sampling.
pub struct Random {
    /// p_ζ.
    pub probability: NodeValues,
}

impl Rule for Random {
    type Parameters = Parameters;

    fn new(parameters: Parameters, setup: &Setup) -> Result<Self, Error> {
        Ok(Self { probability: setup.per_node("p", &parameters.p, Bounds::PROBABILITY)? })
    }

    fn multiplications(&self, _: usize) -> usize {
        0
    }
}

impl Sampling for Random {
    #[inline(always)]
    fn sample<R: Real>(&self, node: &mut Node<R>) -> R::Mask {
        node.uniform().lt(node.value(&self.probability))
    }

    fn rate(&self) -> Rate {
        if self.probability.stages().len() == 1 { Rate::Constant } else { Rate::Varies }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::one_step::{self};

    #[test]
    fn one_step() {
        // The coin is the first word of the stream, as a number between 0 and 1.
        let coin = f64::from(rand::RngExt::random::<u32>(&mut crate::stream(1, "one step", 0))) / 4294967296.0;
        let sampled = |p: f64| one_step::sample(&one_step::rule::<Random>(json!({"p": p})), &[], 0.0, &[]).0;
        assert!(sampled(coin + 1e-6) && !sampled(coin - 1e-6));
    }
}
