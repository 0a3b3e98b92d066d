//! Full sampling: ζ = 1.

use crate::{Error, NoParameters, Node, Rate, Real, Rule, Sampling, Setup};

/// Every node at every instant.
pub struct Always;

impl Rule for Always {
    type Parameters = NoParameters;
    const DESCRIPTION: Option<&str> = Some("Every node at every instant.");

    fn new(_: NoParameters, _: &Setup) -> Result<Self, Error> {
        Ok(Self)
    }

    fn multiplications(&self, _: usize) -> usize {
        0
    }
}

impl Sampling for Always {
    #[inline(always)]
    fn sample<R: Real>(&self, node: &mut Node<R>) -> R::Mask {
        node.constant(1.0).gt(0.0)
    }

    fn rate(&self) -> Rate {
        Rate::Constant
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::one_step::{self};

    #[test]
    fn one_step() {
        assert!(one_step::sample(&one_step::rule::<Always>(json!({})), &[], 0.0, &[]).0);
    }
}
