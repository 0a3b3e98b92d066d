//! The spectral radius of a non-negative matrix, as the limit of ‖Tⁿ‖^(1/n) along n = 2, 4, 8, ...
//!
//! Unlike the power method, squaring is not slowed by the close or repeated eigenvalues of long and of disconnected
//! networks.

use faer::Mat;

use super::{multiply, scale_and_flush};
use crate::progress::{Cancelled, Progress};

pub fn spectral_radius(mut power: Mat<f64>, progress: &mut Progress) -> Result<f64, Cancelled> {
    let mut square = Mat::zeros(power.nrows(), power.ncols());
    let size = power.norm_l2();
    scale_and_flush(&mut power, 1.0 / size);
    let (mut logarithm, mut weight) = (libm::log(size), 1.0);
    for _ in 0..50 {
        multiply(&mut square, &power, &power, progress)?;
        let growth = square.norm_l2();
        if growth.is_nan() || growth == 0.0 {
            return Ok(0.0);
        }
        scale_and_flush(&mut square, 1.0 / growth);
        weight /= 2.0;
        logarithm += weight * libm::log(growth);
        power -= &square;
        if power.norm_l2() < 1e-12 {
            // Every later squaring grows by the same factor, and their weights sum to this one.
            logarithm += weight * libm::log(growth);
            break;
        }
        std::mem::swap(&mut power, &mut square);
    }
    Ok(libm::exp(logarithm))
}
