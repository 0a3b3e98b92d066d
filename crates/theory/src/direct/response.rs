//! How the steady deviation at each node answers to power injected at each node.
//!
//! For the rows r of R = [C; 1ᵀ] this is `H[r][k] = Σ_t (R Aᵗ)[r][k]²`. A small step size needs millions of those
//! terms, so they are summed by the low-rank ADI identity, which holds for any A and any shift |α| < 1:
//!
//! ```text
//! H(R) = (1 − α²) Y ∘ Y + H(Y (A − α I))      Y = R (I − α A)⁻¹
//! ```
//!
//! A shift removes from R what decays like αᵗ, so a few dozen terms do. No eigenvectors are used, and a defective A is
//! no special case. Real shifts cannot reach eigenvalues close to the unit circle and off the real axis, as in a
//! one-way ring; what they leave is summed by repeated squaring.

use faer::Mat;

use super::shifts::shifts;
use super::{Failure, multiply, scale_and_flush, solve_shifted};
use crate::progress::Progress;

/// An inverse costs several products, so each shift serves this many terms.
const TERMS_PER_SHIFT: usize = 6;
/// Shifts below this gain too little to pay for their inverse.
const SMALLEST_SHIFT: f64 = 0.15;
/// ‖R‖² at which the sum stops. It bounds the share of H that is left out.
const TOLERANCE: f64 = 1e-13;
/// A gain of 1 from a node back to itself is unstable. The sum goes on beyond it, for the search of the limit.
const HOPELESS_GAIN: f64 = 1e3;
/// The longest memory, in iterations, at which 1 − p g still has the digits for an answer.
const LONGEST_MEMORY: f64 = 1e10;
/// Squaring costs V⁴, so larger networks get more shifts instead.
const MAX_SQUARING_NODES: usize = 200;

/// H, for A = `transition` and R = `sources`.
///
/// `feedback[k]` is how much of its own deviation node k injects again, which tells a diverging sum from a slow one.
pub fn response(
    transition: &Mat<f64>,
    sources: Mat<f64>,
    feedback: &[f64],
    progress: &mut Progress,
) -> Result<Mat<f64>, Failure> {
    let nodes = transition.nrows();
    let mut rest = sources;
    let [mut sum, mut once, mut twice] = [(); 3].map(|()| Mat::zeros(rest.nrows(), nodes));
    let rounds = if nodes <= MAX_SQUARING_NODES { 16 } else { 40 };
    for _ in 0..rounds {
        // Two plain terms, α = 0, which also show how the rest decays.
        multiply(&mut once, &rest, transition, progress)?;
        multiply(&mut twice, &once, transition, progress)?;
        add_squares(&mut sum, &rest, 1.0);
        add_squares(&mut sum, &once, 1.0);
        let shifts = shifts(&rest, &once, &twice);
        std::mem::swap(&mut rest, &mut twice);

        for shift in shifts {
            let mut inverse = (shift.abs() >= SMALLEST_SHIFT).then(|| Mat::identity(nodes, nodes));
            if let Some(inverse) = &mut inverse {
                solve_shifted(|i, j| shift * transition[(i, j)], inverse, progress)?;
                scale_and_flush(inverse, 1.0);
            }
            for _ in 0..TERMS_PER_SHIFT {
                scale_and_flush(&mut rest, 1.0);
                multiply(&mut once, &rest, inverse.as_ref().unwrap_or(transition), progress)?;
                if inverse.is_some() {
                    let gain = (1.0 - shift) * (1.0 + shift);
                    add_squares(&mut sum, &once, gain);
                    // Y (A − α I) = ((1 − α²) Y − R) / α, which saves a product.
                    let (ahead, behind) = (gain / shift, 1.0 / shift);
                    faer::zip!(&mut rest, &once).for_each(|faer::unzip!(r, y)| *r = ahead * *y - behind * *r);
                } else {
                    add_squares(&mut sum, &rest, 1.0);
                    std::mem::swap(&mut rest, &mut once);
                }
                if rest.squared_norm_l2() < TOLERANCE {
                    return check(&sum, feedback).map(|()| sum);
                }
            }
            check(&sum, feedback)?;
        }
    }
    if nodes > MAX_SQUARING_NODES {
        return Err(Failure::Unknown);
    }
    add_by_squaring(&mut sum, &rest, transition, feedback, progress)?;
    Ok(sum)
}

/// Judges a partial sum, which can only grow.
fn check(sum: &Mat<f64>, feedback: &[f64]) -> Result<(), Failure> {
    let loop_gain = |k: usize| sum[(k, k)] * feedback[k];
    if !sum.is_all_finite() || (0..feedback.len()).any(|k| loop_gain(k) > HOPELESS_GAIN) {
        Err(Failure::Unstable)
    } else if sum.norm_max() > LONGEST_MEMORY {
        Err(Failure::Marginal)
    } else {
        Ok(())
    }
}

fn add_squares(sum: &mut Mat<f64>, term: &Mat<f64>, weight: f64) {
    faer::zip!(sum, term).for_each(|faer::unzip!(sum, term)| *sum += weight * term * term);
}

/// Adds H(`rest`) row by row: each power P = A^(2^j) doubles the terms in a sum S, by S ← S + Pᵀ S P.
fn add_by_squaring(
    sum: &mut Mat<f64>,
    rest: &Mat<f64>,
    transition: &Mat<f64>,
    feedback: &[f64],
    progress: &mut Progress,
) -> Result<(), Failure> {
    let nodes = transition.nrows();
    let [mut half, mut whole] = [(); 2].map(|()| Mat::zeros(nodes, nodes));
    let mut powers = Vec::new();
    let mut power = transition.clone();
    loop {
        match power.squared_norm_l2() {
            size if size < TOLERANCE => break,
            size if size > 1e100 => return Err(Failure::Unstable),
            _ if powers.len() == 40 => return Err(Failure::Marginal),
            _ => multiply(&mut half, &power, &power, progress)?,
        }
        powers.push((power.transpose().to_owned(), power));
        power = half.clone();
        scale_and_flush(&mut power, 1.0);
    }
    for r in 0..rest.nrows() {
        let mut terms = Mat::from_fn(nodes, nodes, |i, j| rest[(r, i)] * rest[(r, j)]);
        for (transposed, power) in &powers {
            multiply(&mut half, &terms, power, progress)?;
            multiply(&mut whole, transposed, &half, progress)?;
            terms += &whole;
        }
        (0..nodes).for_each(|k| sum[(r, k)] += terms[(k, k)]);
    }
    check(sum, feedback)
}
