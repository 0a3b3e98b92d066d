//! Affine projection, over the node's last P samples, whose regressors are the columns of X:
//!
//! ```text
//! ψ = w + μ X (XᵀX + εI)⁻¹ (d − Xᵀw)
//! ```
//!
//! XᵀX gains one row with each sample, and the system is solved as LDLᵀ. A formula has no matrices, so this is Rust.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Adapt, Bounds, Error, Node, NodeValues, PerNode, Real, Rule, Sample, Setup, dot};

/// Affine projection, which converges fast on coloured input.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// The step size μ.
    mu: PerNode,
    /// P, the number of samples that each step fits.
    order: usize,
    /// ε, which keeps the step finite when the regressors are weak or alike.
    #[serde(default = "super::nlms::default_epsilon")]
    epsilon: f64,
}

const MAX_ORDER: usize = 32;
/// A regressor counts only if this share of its energy is new. Less would be rounding.
const NEW_ENERGY: f64 = 1e-12;

/// Affine projection, which converges fast on coloured input.
pub struct AffineProjection {
    step_size: NodeValues,
    order: usize,
    epsilon: f64,
    taps: usize,
}

impl Rule for AffineProjection {
    type Parameters = Parameters;

    fn new(Parameters { mu, order, epsilon }: Parameters, setup: &Setup) -> Result<Self, Error> {
        let taps = setup.signals.taps;
        if !(1..=MAX_ORDER.min(taps)).contains(&order) {
            let limit = format!("from 1 to the number of taps, and at most {MAX_ORDER}");
            return Err(Error::new("order", format!("found {order}, but it must be {limit}")));
        }
        let step_size = setup.per_node("mu", &mu, Bounds::NOT_NEGATIVE)?;
        Ok(Self { step_size, order, epsilon: Bounds::NOT_NEGATIVE.check("epsilon", epsilon)?, taps })
    }

    /// The regressors and the desired values, newest first, then XᵀX, then room for its factors and the solution.
    fn state(&self, _: usize) -> Vec<f64> {
        vec![0.0; self.order * (self.taps + 2 * self.order + 2)]
    }

    /// The other errors, the new row of XᵀX and the step; the factors; the two substitutions; and μ.
    fn multiplications(&self, _: usize) -> usize {
        let p = self.order;
        (3 * p - 1) * self.taps + p * (p - 1) * (p + 4) / 6 + p * p + p
    }
}

impl Adapt for AffineProjection {
    #[inline(always)]
    fn adapt<R: Real>(&self, node: &mut Node<R>, sample: &Sample<R>, estimate: &mut [R]) {
        let (order, taps, step_size) = (self.order, self.taps, node.value(&self.step_size));
        let (regressors, rest) = node.state.split_at_mut(order * taps);
        let (desired, rest) = rest.split_at_mut(order);
        let (products, rest) = rest.split_at_mut(order * order);
        let (factors, solution) = rest.split_at_mut(order * order);

        regressors.copy_within(..(order - 1) * taps, taps);
        regressors[..taps].copy_from_slice(sample.regressor);
        desired.copy_within(..order - 1, 1);
        desired[0] = sample.desired;
        // Only the lower triangle is kept. It moves one place down its diagonal.
        products.copy_within(..(order * order).saturating_sub(order + 1), (order + 1).min(order * order));
        for (i, regressor) in regressors.chunks_exact(taps).enumerate() {
            products[i * order] = dot(regressor, sample.regressor);
            solution[i] = step_size * if i == 0 { sample.error } else { desired[i] - dot(regressor, estimate) };
        }
        self.solve(products, factors, solution);
        for (regressor, &gain) in regressors.chunks_exact(taps).zip(&*solution) {
            R::add_scaled(estimate, gain, regressor);
        }
    }

    fn step_size(&self) -> Option<&NodeValues> {
        Some(&self.step_size)
    }
}

impl AffineProjection {
    /// Turns b in `solution` into (`products` + εI)⁻¹ b. `factors` gets L below its diagonal, 1/D on it, and DLᵀ above.
    #[inline(always)]
    fn solve<R: Real>(&self, products: &[R], factors: &mut [R], solution: &mut [R]) {
        let at = |row: usize, column: usize| row * self.order + column;
        for i in 0..self.order {
            for j in 0..=i {
                let mut entry = products[at(i, j)] + if i == j { self.epsilon } else { 0.0 };
                for l in 0..j {
                    entry -= factors[at(i, l)] * factors[at(l, j)];
                }
                if j < i {
                    (factors[at(j, i)], factors[at(i, j)]) = (entry, entry * factors[at(j, j)]);
                    let known = factors[at(i, j)] * solution[j];
                    solution[i] -= known;
                } else {
                    let is_new = entry.gt(products[at(i, i)] * NEW_ENERGY);
                    factors[at(i, i)] = R::select(is_new, entry.constant(1.0) / entry, 0.0);
                }
            }
        }
        for i in (0..self.order).rev() {
            solution[i] *= factors[at(i, i)];
            for j in i + 1..self.order {
                let known = factors[at(j, i)] * solution[j];
                solution[i] -= known;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::one_step::{self, assert_close};

    #[test]
    fn one_step() {
        // From w = (1, −1), u = (1, 2) and e = 3, with no earlier sample, it is NLMS: 0.5 × 3 / (1 + 5) = 0.25.
        let (adapted, _) = one_step::adapt::<AffineProjection>(json!({"mu": 0.5, "order": 2, "epsilon": 1}));
        assert_close(&adapted, &[1.25, -0.5]);
    }
}
