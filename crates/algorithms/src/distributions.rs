//! From pairs of uniform numbers between 0 and 1 to other distributions, eight at a time.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, PI};

use fearless_simd::Simd;

use crate::Distribution;
use crate::real::{Real, inverse_factorials, polynomial, polynomials};
use crate::simd::{Lanes, Pack};

impl Distribution {
    /// Whether a pair of uniform numbers gives only one value, which [`shape`] leaves in the first place.
    pub(crate) fn takes_pairs(self) -> bool {
        self.tail_index().is_some()
    }
}

#[inline(always)]
pub(crate) fn shape<S: Simd>(distribution: Distribution, pairs: &mut [[Lanes<S>; 2]]) {
    match distribution {
        Distribution::Gaussian if const { Lanes::<S>::TILE >= 16 } => box_muller::<S, 4>(pairs),
        Distribution::Gaussian => box_muller::<S, 1>(pairs),
        Distribution::Uniform => {
            for value in pairs.as_flattened_mut() {
                *value = (*value - 0.5) * 12.0_f64.sqrt();
            }
        }
        Distribution::Laplace => {
            for value in pairs.as_flattened_mut() {
                let size = (nearer_end(*value) * 2.0).ln_of_positive::<7>() * FRAC_1_SQRT_2;
                *value = Lanes::select(value.lt(0.5), size, -size);
            }
        }
        // Bailey's form: √(ν (U^(−2/ν) − 1)) cos(πV), and a factor that makes its variance 1.
        Distribution::Student(degrees) => {
            for [radius, angle] in pairs {
                let grown = (radius.ln_of_positive::<7>() * (-2.0 / degrees)).exp() - 1.0;
                *radius = (grown * (degrees - 2.0)).sqrt() * sine((*angle - 0.5) * PI);
            }
        }
        // Chambers, Mallows and Stuck: sin(αθ) (cos θ)^(−1/α) (cos((1 − α)θ) / W)^((1 − α)/α), for an exponential W.
        Distribution::Stable(alpha) => {
            for [uniform, other] in pairs {
                let (angle, wait) = ((*uniform - 0.5) * PI, -other.ln_of_positive::<7>());
                let half = angle * (alpha / 2.0);
                let steep = sine(nearer_end(*uniform) * PI).ln_of_positive::<7>();
                let rest = (cosine(angle * (1.0 - alpha)) / wait).ln_of_positive::<7>();
                *uniform = sine(half) * cosine(half) * 2.0 * ((rest * (1.0 - alpha) - steep) * (1.0 / alpha)).exp();
            }
        }
    }
}

#[inline(always)]
fn nearer_end<R: Real>(uniform: R) -> R {
    uniform.min(-uniform + 1.0)
}

/// Up to π/2 in size.
#[inline(always)]
fn sine<R: Real>(angle: R) -> R {
    angle * polynomial(-(angle * angle), &const { inverse_factorials::<8>(1, 2) })
}

#[inline(always)]
fn cosine<R: Real>(angle: R) -> R {
    sine(-angle.abs() + FRAC_PI_2)
}

/// Turns pairs of uniform numbers into pairs of standard normal ones. The series are cut near 10⁻¹¹, below the spacing
/// of the uniforms. Pairs `IN_STEP`, of which there must be a whole number, keep a CPU with many registers busy.
#[inline(always)]
fn box_muller<S: Simd, const IN_STEP: usize>(pairs: &mut [[Lanes<S>; 2]]) {
    let pairs = pairs.as_chunks_mut::<IN_STEP>().0;
    for pairs in pairs.iter_mut() {
        let logarithms = Lanes::ln_of_each::<7, IN_STEP>(pairs.map(|[uniform, _]| uniform));
        for k in 0..IN_STEP {
            pairs[k][0] = logarithms[k] * -2.0;
        }
    }
    for pairs in pairs {
        let [mut radii, mut quarters, mut squares] = [[pairs[0][0]; IN_STEP]; 3];
        for k in 0..IN_STEP {
            (radii[k], quarters[k]) = (pairs[k][0].sqrt(), (pairs[k][1] - 0.5) * FRAC_PI_2);
            squares[k] = -(quarters[k] * quarters[k]);
        }
        let mut cosines = polynomials(squares, &const { inverse_factorials::<7>(0, 2) });
        let mut sines = polynomials(squares, &const { inverse_factorials::<6>(1, 2) });
        for k in 0..IN_STEP {
            sines[k] *= quarters[k];
        }
        for _doubling in 0..2 {
            for (cosine, sine) in cosines.iter_mut().zip(&mut sines) {
                (*cosine, *sine) = (*cosine * *cosine - *sine * *sine, (*cosine + *cosine) * *sine);
            }
        }
        for k in 0..IN_STEP {
            pairs[k] = [radii[k] * cosines[k], radii[k] * sines[k]];
        }
    }
}
