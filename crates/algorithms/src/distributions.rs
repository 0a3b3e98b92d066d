//! From pairs of uniform numbers between 0 and 1 to other distributions, eight at a time.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, PI};

use fearless_simd::Simd;

use crate::Distribution;
use crate::real::{Real, inverse_factorials, polynomial};
use crate::simd::Lanes;

impl Distribution {
    /// Whether a pair of uniform numbers gives only one value, which [`shape`] leaves in the first place.
    pub(crate) fn takes_pairs(self) -> bool {
        self.tail_index().is_some()
    }
}

#[inline(always)]
pub(crate) fn shape<S: Simd>(distribution: Distribution, pairs: &mut [[Lanes<S>; 2]]) {
    match distribution {
        Distribution::Gaussian => box_muller(pairs),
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
/// of the uniforms.
#[inline(always)]
fn box_muller<S: Simd>(pairs: &mut [[Lanes<S>; 2]]) {
    // Short loops let the CPU overlap many pairs.
    for [radius, _] in pairs.iter_mut() {
        *radius = radius.ln_of_positive::<7>() * -2.0;
    }
    for pair in pairs {
        let (radius, quarter) = (pair[0].sqrt(), (pair[1] - 0.5) * FRAC_PI_2);
        let square = -(quarter * quarter);
        let mut cosine = polynomial(square, &const { inverse_factorials::<7>(0, 2) });
        let mut sine = quarter * polynomial(square, &const { inverse_factorials::<6>(1, 2) });
        for _doubling in 0..2 {
            (cosine, sine) = (cosine * cosine - sine * sine, (cosine + cosine) * sine);
        }
        *pair = [radius * cosine, radius * sine];
    }
}
