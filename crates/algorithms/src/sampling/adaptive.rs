//! AS, adaptive sampling: eq. (10) with one penalty β for all nodes, and eq. (11) with the margin β − max σ_v².

use schemars::JsonSchema;
use serde::Deserialize;

use super::mixing::{self, ALPHA_MAX, Mixing};
use crate::{Error, Node, Rate, Real, Rule, Sampling, Setup};

/// Adaptive sampling with a fixed penalty.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// The penalty β on sampling, above the largest noise variance.
    beta: f64,
    /// Δn: about how long sampling goes on once the error has settled.
    delta_n: f64,
}

/// Adaptive sampling with a fixed penalty.
pub struct As {
    penalty: f64,
    margin: f64,
    mixing: Mixing,
}

const HELD: usize = 0;
const ALPHA: usize = 1;

impl Rule for As {
    type Parameters = Parameters;

    fn new(Parameters { beta, delta_n }: Parameters, setup: &Setup) -> Result<Self, Error> {
        let unknown =
            || Error::new("", "AS needs the largest noise variance; set signals.noise.variance, or use dtras");
        let noise = setup.signals.noise_variance().ok_or_else(unknown)?.iter().copied().fold(0.0, f64::max);
        if beta <= noise {
            return Err(Error::new(
                "beta",
                format!("found {beta}, but it must be above the largest noise variance, {noise}"),
            ));
        }
        Ok(Self { penalty: beta, margin: beta - noise, mixing: Mixing::new(delta_n)? })
    }

    fn state(&self, _: usize) -> Vec<f64> {
        vec![0.0, ALPHA_MAX]
    }

    fn multiplications(&self, neighbourhood: usize) -> usize {
        neighbourhood + mixing::MULTIPLICATIONS
    }
}

impl Sampling for As {
    const SHARED: usize = 1;

    #[inline(always)]
    fn sample<R: Real>(&self, node: &mut Node<R>) -> R::Mask {
        node.state[ALPHA].ge(0.0)
    }

    #[inline(always)]
    fn measure<R: Real>(&self, node: &mut Node<R>, error: R) {
        node.state[HELD] = error * error;
        node.spend(node.constant(1.0));
    }

    #[inline(always)]
    fn update<R: Real>(&self, node: &mut Node<R>, sampled: R::Mask, heard: &[R]) {
        let (penalty, margin) = (node.constant(self.penalty), node.constant(self.margin));
        node.state[ALPHA] = self.mixing.advance(node.state[ALPHA], sampled, heard[HELD], penalty, margin);
    }

    fn rate(&self) -> Rate {
        Rate::FallsBelow(self.penalty)
    }
}
