//! A filter as MATLAB's `filter(b, a, x)` has it: a₁ y(n) = b₁ x(n) + b₂ x(n − 1) + … − a₂ y(n − 1) − …

use std::ops::{Add, Mul, Sub};

use serde::{Deserialize, Serialize};

use super::input::energy;

/// The most coefficients on either side, and the longest impulse response.
const MAX_COEFFICIENTS: usize = 1024;
const MAX_RESPONSE: usize = 100_000;
/// An impulse response has ended when what is left in the filter is this share of its energy.
const NEGLIGIBLE: f64 = 1e-18;

/// A stable filter.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Filter {
    /// b_j / a₁ and a_j / a₁.
    coefficients: Vec<[f64; 2]>,
    response: Vec<f64>,
}

impl Filter {
    /// Checks the coefficients.
    pub fn new(b: &[f64], a: &[f64]) -> Result<Self, String> {
        let length = b.len().max(a.len());
        let Some(&first) = a.first().filter(|first| **first != 0.0 && energy(b) > 0.0) else {
            return Err("`b` must have a value other than 0, and `a` must start with one".into());
        };
        if length > MAX_COEFFICIENTS {
            return Err(format!("found {length} coefficients; the limit is {MAX_COEFFICIENTS}"));
        }
        let scaled = |j: usize| [b, a].map(|side| side.get(j).map_or(0.0, |value| value / first));
        let mut filter = Self { coefficients: (0..length).map(scaled).collect(), response: Vec::new() };
        let (mut state, mut total) = (vec![0.0; length], 0.0);
        while filter.response.len() < length || energy(&state) > NEGLIGIBLE * total {
            let output = filter.step(&mut state, f64::from(filter.response.is_empty()));
            total += output * output;
            filter.response.push(output);
            if filter.response.len() > MAX_RESPONSE || total > 1e60 {
                return Err(format!(
                    "it is unstable, or rings for more than {MAX_RESPONSE} instants; the roots of `a` must lie inside \
                     the unit circle, and y(n) = 0.9 y(n − 1) + x(n) is `a: [1, -0.9]`"
                ));
            }
        }
        Ok(filter)
    }

    /// The numbers that [`Filter::step`] keeps. They start at 0, and the last stays so.
    pub(crate) fn state_length(&self) -> usize {
        self.coefficients.len()
    }

    /// One instant, in the transposed second direct form.
    #[inline(always)]
    pub(crate) fn step<R>(&self, state: &mut [R], input: R) -> R
    where
        R: Copy + Add<Output = R> + Sub<Output = R> + Mul<f64, Output = R>,
    {
        let output = input * self.coefficients[0][0] + state[0];
        for (j, &[b, a]) in self.coefficients[1..].iter().enumerate() {
            state[j] = state[j + 1] + input * b - output * a;
        }
        output
    }

    /// The impulse response, until it has died away.
    pub(crate) fn response(&self) -> &[f64] {
        &self.response
    }

    /// The power that unit white noise has after this filter and a `system`.
    pub(super) fn power_gain(&self, system: &[f64]) -> f64 {
        let (mut state, mut total) = (vec![0.0; self.state_length()], 0.0);
        for n in 0..system.len() + self.response.len() {
            let output = self.step(&mut state, system.get(n).copied().unwrap_or(0.0));
            total += output * output;
        }
        total
    }
}
