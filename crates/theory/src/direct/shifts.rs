//! The shifts of the ADI sum, from the two eigenvalues of A that best explain how its remainder R decays.
//!
//! With δ = 1 − λ, they are the roots of the δ² + b δ + c that minimises ‖R ((I − A)² + b (I − A) + c I)‖. A single
//! estimate would settle between a slow and a fast part of R, and remove neither.

use faer::Mat;

/// I − α A must keep some digits.
const LARGEST: f64 = 1.0 - 1e-12;

/// One or two real shifts, from R, R A and R A².
pub fn shifts(rest: &Mat<f64>, once: &Mat<f64>, twice: &Mat<f64>) -> Vec<f64> {
    let [mut g00, mut g01, mut g11, mut g02, mut g12] = [0.0; 5];
    faer::zip!(rest, once, twice).for_each(|faer::unzip!(r0, r1, r2)| {
        let (d0, d1) = (*r0, r0 - r1);
        let d2 = d1 - (r1 - r2);
        (g00, g01, g11, g02, g12) = (g00 + d0 * d0, g01 + d0 * d1, g11 + d1 * d1, g02 + d0 * d2, g12 + d1 * d2);
    });
    let real = |delta: f64| nearest_shift(delta.abs(), (2.0 - delta).abs());
    let determinant = g00 * g11 - g01 * g01;
    if determinant <= 1e-12 * g00 * g11 {
        return vec![real(g01 / g00)];
    }
    let (b, c) = ((g01 * g02 - g00 * g12) / determinant, (g01 * g12 - g11 * g02) / determinant);
    let discriminant = b * b - 4.0 * c;
    if discriminant <= 0.0 {
        return vec![nearest_shift(c.sqrt(), (4.0 + 2.0 * b + c).sqrt())];
    }
    let larger = -(b + discriminant.sqrt().copysign(b)) / 2.0;
    vec![real(larger), real(c / larger)]
}

/// The real shift that best removes an eigenvalue at these distances from 1 and from −1.
fn nearest_shift(from_one: f64, from_minus_one: f64) -> f64 {
    ((from_minus_one - from_one) / (from_minus_one + from_one)).clamp(-LARGEST, LARGEST)
}
