//! Why DTRAS samples less than eq. (40) says: a small error slows the climb of α, so it is held longer.
//!
//! Node k draws the squared error MSE_k x, with x chi-square of one degree, and holds it for a time inversely
//! proportional to c_kk MSE_k x + O, where O is its neighbours' part of the sum in eq. (10). Weighted by that time, the
//! mean of x is
//!
//! ```text
//! ψ(b) = E{x / (x + b)} / E{1 / (x + b)} = √(2b/π) / (e^(b/2) erfc √(b/2)) − b      b = O / (c_kk MSE_k)
//! ```
//!
//! O is itself a sum of squared errors. It is taken as constant during a hold and gamma distributed between holds:
//!
//! ```text
//! Ψ(b, v) = E{ψ(b G)}      G gamma, with mean 1 and variance v
//! ```

use std::f64::consts::FRAC_2_PI;
use std::sync::LazyLock;

/// Intervals of the table along √b / (1 + √b), which runs from 0 to 1 and makes Ψ smooth.
const RATIOS: usize = 48;
/// Intervals along v.
const SPREADS: usize = 8;
/// The variance of a chi-square of one degree, which no sum of them passes.
const MAX_SPREAD: f64 = 2.0;

/// Ψ, tabulated.
pub struct Holding([[f64; SPREADS + 1]; RATIOS + 1]);

pub static HOLDING: LazyLock<Holding> = LazyLock::new(Holding::new);

impl Holding {
    fn new() -> Self {
        // The trapezoidal rule in ln G, whose density is proportional to exp((ln G − G) / v).
        let logs: [f64; 41] = std::array::from_fn(|i| i as f64 / 2.0 - 16.0);
        let points = logs.map(libm::exp);
        let weights: [[f64; 41]; SPREADS] = std::array::from_fn(|column| {
            let spread = MAX_SPREAD * (column + 1) as f64 / SPREADS as f64;
            let density: [f64; 41] = std::array::from_fn(|i| libm::exp((logs[i] - points[i]) / spread));
            let total: f64 = density.iter().sum();
            density.map(|density| density / total)
        });
        let mut table = [[1.0; SPREADS + 1]; RATIOS + 1];
        for row in 0..RATIOS {
            let root = row as f64 / (RATIOS - row) as f64;
            let values = points.map(|point| psi(root * root * point));
            table[row][0] = psi(root * root);
            for column in 0..SPREADS {
                table[row][column + 1] = crate::setting::dot(&weights[column], &values);
            }
        }
        Self(table)
    }

    /// Ψ, for `own` = c_kk MSE_k and for O with the mean `others` and this variance.
    #[inline]
    pub fn bias(&self, own: f64, others: f64, variance: f64) -> f64 {
        // `min` also turns the 0/0 of a missing term into the end of the table, where that term does not matter.
        let across = (RATIOS as f64 / (1.0 + (own / others).sqrt())).min(RATIOS as f64);
        let along = (SPREADS as f64 / MAX_SPREAD * variance / (others * others)).min(SPREADS as f64);
        let (row, column) = ((across as u32).min(RATIOS as u32 - 1), (along as u32).min(SPREADS as u32 - 1));
        let blend = |low: f64, high: f64, share: f64| low + (high - low) * share;
        let in_row = |row: u32| {
            let row = &self.0[row as usize];
            blend(row[column as usize], row[column as usize + 1], along - f64::from(column))
        };
        blend(in_row(row), in_row(row + 1), across - f64::from(row))
    }
}

fn psi(b: f64) -> f64 {
    if b > 500.0 {
        // The asymptotic series, where the closed form would cancel and then overflow.
        return 1.0 - 2.0 / (b + 5.0);
    }
    (FRAC_2_PI * b).sqrt() / (libm::exp(b / 2.0) * libm::erfc((b / 2.0).sqrt())) - b
}

#[cfg(test)]
mod tests {
    use super::*;

    /// E{f(x)} for x chi-square of one degree, by the midpoint rule on the normal variable under it.
    fn expect(f: impl Fn(f64) -> f64) -> f64 {
        let squares = (0..8000).map(|i| (f64::from(i) + 0.5) / 1000.0).map(|u| u * u);
        squares.map(|x| f(x) * libm::exp(-x / 2.0)).sum::<f64>() * FRAC_2_PI.sqrt() / 1000.0
    }

    #[test]
    fn the_closed_form_matches_its_definition() {
        for b in [0.001, 0.05, 1.0, 30.0, 499.0, 501.0, 1e6] {
            assert!((psi(b) - expect(|x| x / (x + b)) / expect(|x| 1.0 / (x + b))).abs() < 1e-6, "b = {b}");
        }
    }

    #[test]
    fn the_table_matches_one_steady_and_one_chi_square_neighbour() {
        for b in [0.001, 0.05, 0.7, 3.0, 30.0, 1e4] {
            assert!((HOLDING.bias(1.0, b, 0.0) / psi(b) - 1.0).abs() < 0.01, "b = {b}");
            assert!((HOLDING.bias(1.0, b, 2.0 * b * b) / expect(|x| psi(b * x)) - 1.0).abs() < 0.01, "b = {b}");
        }
    }

    #[test]
    fn missing_terms_give_numbers() {
        assert_eq!(
            [HOLDING.bias(0.0, 1.0, 1.0), HOLDING.bias(1.0, 0.0, 0.0), HOLDING.bias(0.0, 0.0, 0.0)],
            [1.0, 0.0, 1.0]
        );
    }
}
