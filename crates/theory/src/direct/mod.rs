//! The steady state and the stability limit of a [plain](Plain) setting, solved for on V × V matrices.
//!
//! With A = diag(a) C, the covariance of one mode before an update settles at
//!
//! ```text
//! B = Aᵀ B A + Cᵀ diag(z) C + d q 1 1ᵀ
//! ```
//!
//! and z depends on B only through its diagonal (see `adaptation`). So [`response`] finds how that diagonal answers to
//! z, and [`feedback`] closes the loop on V unknowns.

mod adaptation;
mod feedback;
mod perron;
mod plain;
mod reach;
mod response;
mod shifts;
mod stability;

use faer::linalg::solvers::Solve;
use faer::{Accum, Mat, Par};

use crate::modes::Mode;
use crate::progress::{Cancelled, Progress};
use crate::{Limit, Setting};
pub use feedback::Steady;
pub use plain::Plain;

/// The most that modes × V³ may be for a steady state: V = 2000 with white input.
const MAX_STEADY_WORK: f64 = 8e9;
/// The same for what takes several solves: V = 1000.
const MAX_SEARCH_WORK: f64 = 1e9;
/// Right-hand sides between two chances to cancel.
const SOLVED_AT_ONCE: usize = 512;

/// The products of V × V matrices in a typical solve, and the solves in a typical search.
const PRODUCTS_PER_SOLVE: f64 = 20.0;
const SOLVES_PER_SEARCH: f64 = 5.0;

/// Modes × V³.
fn size(setting: &Setting) -> f64 {
    let nodes = setting.nodes() as f64;
    Mode::count_and_taps(setting).0 as f64 * nodes * nodes * nodes
}

/// About how many multiply-adds the steady state and the stability limit take.
pub fn expected_work(setting: &Setting, steady_state_is_a_search: bool) -> f64 {
    let solves = match size(setting) {
        size if size <= MAX_SEARCH_WORK => 1.0 + SOLVES_PER_SEARCH * if steady_state_is_a_search { 2.0 } else { 1.0 },
        size if size <= MAX_STEADY_WORK => 1.0,
        _ => 0.0,
    };
    solves * PRODUCTS_PER_SOLVE * size(setting)
}

/// Why a solve gave no number.
#[derive(Debug)]
pub enum Failure {
    Unstable,
    /// Too close to the edge of stability for floating point to tell.
    Marginal,
    /// Too large, or without a limit.
    Unknown,
    Cancelled,
}

impl From<Cancelled> for Failure {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

/// Whether a stability limit leaves room for the step sizes as they are. At the limit itself the error grows linearly.
pub fn is_stable(max_step_scale: f64) -> bool {
    max_step_scale > 1.0 + 1e-9
}

/// The verdict of a solve, with the stability limit to settle a marginal one.
pub fn limit(steady: Result<Steady, Failure>, max_step_scale: Option<f64>) -> Result<Limit, Cancelled> {
    match steady {
        Ok(steady) => Ok(Limit::Stable(steady.nmsd)),
        Err(Failure::Unstable) => Ok(Limit::Unstable),
        Err(Failure::Marginal) if max_step_scale.is_some_and(|scale| !is_stable(scale)) => Ok(Limit::Unstable),
        Err(Failure::Marginal | Failure::Unknown) => Ok(Limit::Unknown),
        Err(Failure::Cancelled) => Err(Cancelled),
    }
}

/// The direct solves for one setting.
pub struct Solver<'a> {
    setting: Plain<'a>,
    modes: Vec<Mode>,
}

impl<'a> Solver<'a> {
    pub fn new(setting: Plain<'a>) -> Self {
        Self { modes: Mode::all(setting.whole), setting }
    }

    /// Whether the network is small enough for a search that solves at each of its steps.
    pub fn can_search(&self) -> bool {
        self.work() <= MAX_SEARCH_WORK
    }

    fn work(&self) -> f64 {
        size(self.setting.whole)
    }
}

/// `output = left right`.
pub fn multiply(
    output: &mut Mat<f64>,
    left: &Mat<f64>,
    right: &Mat<f64>,
    progress: &mut Progress,
) -> Result<(), Cancelled> {
    faer::linalg::matmul::matmul(&mut *output, Accum::Replace, left, right, 1.0, Par::Seq);
    progress.work(output.nrows().saturating_mul(output.ncols() * right.nrows()))
}

/// Solves (I − `matrix`) x = `right` in place.
fn solve_shifted(
    matrix: impl Fn(usize, usize) -> f64,
    right: &mut Mat<f64>,
    progress: &mut Progress,
) -> Result<(), Cancelled> {
    let (size, columns) = right.shape();
    let factors = Mat::from_fn(size, size, |i, j| f64::from(i == j) - matrix(i, j)).partial_piv_lu();
    for first in (0..columns).step_by(SOLVED_AT_ONCE) {
        let count = SOLVED_AT_ONCE.min(columns - first);
        progress.work(count.saturating_mul(size * size))?;
        factors.solve_in_place(right.subcols_mut(first, count));
    }
    Ok(())
}

/// Scales a matrix, and zeroes the entries whose products would be subnormal and slow.
pub fn scale_and_flush(matrix: &mut Mat<f64>, factor: f64) {
    for j in 0..matrix.ncols() {
        for entry in matrix.col_as_slice_mut(j) {
            let scaled = *entry * factor;
            *entry = if scaled.abs() < 1e-100 { 0.0 } else { scaled };
        }
    }
}
