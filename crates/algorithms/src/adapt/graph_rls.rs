//! [RLS](super::rls) in which each sample has the weight 1/σ_v² of the node that took it. At a centre, one filter is fed
//! all samples.

use super::Rls;
use crate::{Adapt, Error, Node, Real, Rule, Sample, Setup};

/// RLS that weighs each sample by the inverse of its noise variance.
pub struct GraphRls {
    filter: Rls,
    weights: Vec<f64>,
}

impl Rule for GraphRls {
    type Parameters = <Rls as Rule>::Parameters;
    const DESCRIPTION: Option<&str> = Some(
        "RLS that weighs each sample by the inverse of its noise variance. At a centre, it is one filter for all.",
    );

    fn new(parameters: Self::Parameters, setup: &Setup) -> Result<Self, Error> {
        let weights = setup.known_noise()?.iter().map(|variance| 1.0 / variance).collect();
        Ok(Self { filter: Rls::new(parameters, setup)?, weights })
    }

    fn state(&self, node: usize) -> Vec<f64> {
        self.filter.state(node)
    }

    fn multiplications(&self, neighbourhood: usize) -> usize {
        self.filter.multiplications(neighbourhood) + 1
    }
}

impl Adapt for GraphRls {
    const IGNORES_BLANKS: bool = true;
    const SEQUENTIAL: bool = true;
    const ONE_AT_CENTRE: bool = true;

    #[inline(always)]
    fn adapt<R: Real>(&self, node: &mut Node<R>, sample: &Sample<R>, estimate: &mut [R]) {
        self.filter.adapt(node, &Sample { weight: sample.weight * self.weights[sample.node], ..*sample }, estimate);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::one_step::{self, assert_close};

    #[test]
    fn one_step() {
        // From w = (1, −1), u = (1, 2) and e = 3, with P = I and the weight 10: g = u and c = 10 / (1 + 50).
        let (adapted, _) = one_step::adapt::<GraphRls>(json!({"forgetting": 1, "delta": 1}));
        assert_close(&adapted, &[1.0 + 30.0 / 51.0, -1.0 + 60.0 / 51.0]);
    }
}
