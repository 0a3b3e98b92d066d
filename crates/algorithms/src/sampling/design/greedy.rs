//! A sampling set that grows by the node which most raises the product of H's non-zero eigenvalues, or the least of them.
//!
//! While the set has s ≤ M nodes, H has rank s, and so its s largest eigenvalues count, however rounding leaves the rest.

use schemars::JsonSchema;
use serde::Deserialize;

use difflab_topology::spectrum::{Eigen, Symmetric, dot};

use crate::{Error, Rule, Setup};

/// Of nodes whose gains differ by less than this share, the first is taken.
const TIE: f64 = 1e-9;
/// The most multiplications that choosing may take.
const MAX_WORK: f64 = 1e11;

/// For constant regressors: always the same nodes, picked one by one to recover the signal well.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// How many nodes.
    size: usize,
    #[serde(default)]
    criterion: Criterion,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Criterion {
    /// The product of the non-zero eigenvalues.
    #[default]
    Determinant,
    /// The least of them.
    Eigenvalue,
}

/// A greedy sampling set, as a probability of 0 or 1 at each node.
pub struct Greedy(Vec<f64>);

impl From<Greedy> for Vec<f64> {
    fn from(set: Greedy) -> Self {
        set.0
    }
}

impl Rule for Greedy {
    type Parameters = Parameters;

    fn new(Parameters { size, criterion }: Parameters, setup: &Setup) -> Result<Self, Error> {
        let rows = super::rows(setup)?;
        let (nodes, taps) = (rows.len(), rows[0].len());
        if size > nodes {
            return Err(Error::new("size", format!("found {size}, but there are {nodes} nodes")));
        } else if size as f64 * (taps * taps) as f64 * (nodes + 10 * taps) as f64 > MAX_WORK {
            return Err(Error::new("size", format!("choosing would pass the limit of {MAX_WORK:e} multiplications")));
        }
        let (mut chosen, mut information) = (vec![0.0; nodes], Symmetric::diagonal(taps, 0.0));
        for count in 0..size {
            let eigen = information.clone().eigen();
            let gains = (0..nodes).filter(|&k| chosen[k] == 0.0).map(|k| (k, gain(criterion, &eigen, count, &rows[k])));
            let (best, _) = gains
                .reduce(|best, next| if next.1 > best.1 * (1.0 + TIE) { next } else { best })
                .expect("one is left");
            chosen[best] = 1.0;
            information.add_outer(1.0, &rows[best]);
        }
        Ok(Self(chosen))
    }
}

/// What the criterion becomes if `row` joins an H of `count` rows, up to a factor that is the same for all.
fn gain(criterion: Criterion, Eigen { values, vectors }: &Eigen, count: usize, row: &[f64]) -> f64 {
    let unseen = values.len().saturating_sub(count);
    let shares: Vec<f64> = vectors.iter().map(|vector| dot(vector, row) * dot(vector, row)).collect();
    let (new, seen) = (shares[..unseen].iter().sum::<f64>(), || values[unseen..].iter().zip(&shares[unseen..]));
    // The eigenvalues of H + r rᵀ are the roots of this.
    let secular = |x: f64| 1.0 - new / x + seen().map(|(value, share)| share / (value - x)).sum::<f64>();
    let above = |rank: usize| values.get(rank).copied().unwrap_or(f64::INFINITY);
    match (criterion, unseen) {
        (Criterion::Determinant, 0) => 1.0 + seen().map(|(value, share)| share / value).sum::<f64>(),
        (Criterion::Determinant, _) => new,
        (Criterion::Eigenvalue, 0) => root(secular, values[0], above(1).min(values[0] + dot(row, row))),
        (Criterion::Eigenvalue, _) => root(secular, 0.0, above(unseen).min(new)),
    }
}

/// Of a function that rises from `low` to `high`, by halving.
fn root(function: impl Fn(f64) -> f64, mut low: f64, mut high: f64) -> f64 {
    for _ in 0..50 {
        let middle = (low + high) / 2.0;
        *(if function(middle) < 0.0 { &mut low } else { &mut high }) = middle;
    }
    low
}
