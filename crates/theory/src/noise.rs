//! The measurement noise, and its form as a mixture of Gaussians.

use std::f64::consts::{LN_2, PI};

use crate::Schedule;

/// The octaves of variance that a mixture covers. What is weaker counts to the first.
const OCTAVES: std::ops::Range<i32> = -20..48;
/// Student's t is taken for Gaussian beyond so many degrees of freedom.
const MAX_DEGREES: f64 = 1e4;

/// Noise that is white, and independent between nodes.
#[derive(Debug, Clone, PartialEq)]
pub struct Noise {
    /// σ_vk² without impulses, or the square of a stable noise's scale.
    pub variance: Schedule,
    /// Its shape.
    pub distribution: Distribution,
    /// The chance that a Gaussian impulse is added, and its variance at each node.
    pub impulses: Option<(f64, Vec<f64>)>,
}

/// A symmetric distribution, of unit variance if it has one.
#[derive(Debug, Clone, Copy, PartialEq)]
#[expect(missing_docs, reason = "they go by their usual names")]
pub enum Distribution {
    Gaussian,
    Uniform,
    Laplace,
    /// With so many degrees of freedom, above 2.
    Student(f64),
    /// With the characteristic function exp(−|t|^α), for an α under 2.
    Stable(f64),
}

impl Noise {
    /// Gaussian noise of constant variances.
    pub fn gaussian(variance: Vec<f64>) -> Self {
        Self { variance: Schedule::constant(variance), distribution: Distribution::Gaussian, impulses: None }
    }

    /// The power of each node at an instant, with impulses.
    pub(crate) fn power(&self, n: usize) -> Vec<f64> {
        let impulses = |k: usize| self.impulses.as_ref().map_or(0.0, |(chance, variance)| chance * variance[k]);
        self.variance.at(n).iter().enumerate().map(|(k, variance)| variance + impulses(k)).collect()
    }
}

/// One Gaussian of a mixture.
#[derive(Debug, Clone, Copy)]
pub struct Part {
    pub probability: f64,
    pub variance: f64,
    pub has_impulse: bool,
}

/// A uniform noise plus a mixture of Gaussians.
#[derive(Debug, Clone)]
pub struct Mixture {
    /// The largest size of the uniform noise.
    pub reach: f64,
    /// The parts, octave by octave of their variance.
    pub octaves: Vec<Vec<Part>>,
    /// Whether the octaves go on for ever, each a constant share less likely than the last.
    pub has_tail: bool,
}

impl Mixture {
    /// At unit scale.
    pub fn of(distribution: Distribution) -> Self {
        let single = |reach, variance| Self {
            reach,
            octaves: vec![vec![Part { probability: 1.0, variance, has_impulse: false }]],
            has_tail: false,
        };
        match distribution {
            Distribution::Uniform => single(3.0_f64.sqrt(), 0.0),
            // The variance is exponential.
            Distribution::Laplace => Self::with_density(|log| log - libm::exp(log)),
            // The variance is ν − 2 over a chi-square of ν degrees.
            Distribution::Student(degrees) if degrees <= MAX_DEGREES => {
                Self::with_density(|log| -(degrees * log + (degrees - 2.0) * libm::expm1(-log)) / 2.0)
            }
            Distribution::Gaussian | Distribution::Student(_) => single(0.0, 1.0),
            Distribution::Stable(alpha) => Self::of_atoms(stable(alpha / 2.0)),
        }
    }

    /// That of one node at an instant.
    pub fn scaled(&self, noise: &Noise, n: usize, node: usize) -> Self {
        let scale = noise.variance.at(n)[node];
        let (chance, added) = noise.impulses.as_ref().map_or((0.0, 0.0), |(chance, added)| (*chance, added[node]));
        let split = |part: &Part| {
            [(1.0 - chance, 0.0), (chance, added)].map(|(chance, added)| Part {
                probability: chance * part.probability,
                variance: scale * part.variance + added,
                has_impulse: added > 0.0,
            })
        };
        let octave = |parts: &Vec<Part>| parts.iter().flat_map(split).filter(|part| part.probability > 0.0).collect();
        Self { reach: self.reach * scale.sqrt(), octaves: self.octaves.iter().map(octave).collect(), ..*self }
    }

    /// From the logarithm of the density of ln(variance), up to a constant.
    fn with_density(log_density: impl Fn(f64) -> f64) -> Self {
        const STEPS: i32 = 64;
        let logs =
            (3 * OCTAVES.start * STEPS..OCTAVES.end * STEPS).map(|at| (f64::from(at) + 0.5) * LN_2 / f64::from(STEPS));
        let total: f64 = logs.clone().map(|log| libm::exp(log_density(log))).sum();
        Self::of_atoms(logs.map(|log| (libm::exp(log_density(log)) / total, log)))
    }

    /// From many `(probability, ln variance)`. Each octave becomes two parts with its first two moments.
    fn of_atoms(atoms: impl Iterator<Item = (f64, f64)>) -> Self {
        let mut sums = vec![[0.0; 3]; OCTAVES.len()];
        for (probability, log) in atoms {
            let octave = ((log / LN_2).floor() - f64::from(OCTAVES.start)).max(0.0) as usize;
            if let Some([mass, first, second]) = sums.get_mut(octave) {
                let variance = libm::exp(log);
                *mass += probability;
                *first += probability * variance;
                *second += probability * variance * variance;
            }
        }
        let octave = |&[mass, first, second]: &[f64; 3]| {
            let centre = first / mass;
            let spread = (second / mass - centre * centre).max(0.0).sqrt().min(centre);
            [-spread, spread]
                .map(|offset| Part { probability: mass / 2.0, variance: centre + offset, has_impulse: false })
                .to_vec()
        };
        let matters = |sums: &&[f64; 3]| sums[0] > 1e-100;
        let has_tail = sums.last().is_some_and(|last| matters(&last));
        Self { reach: 0.0, octaves: sums.iter().filter(matters).map(octave).collect(), has_tail }
    }
}

/// Stable noise is Gaussian with the variance 2A, for a positive stable A of half its index, β. By Kanter's form,
/// A = sin βθ (sin θ)^(−1/β) (sin (1 − β)θ / W)^(1/β − 1), with θ uniform up to π and W exponential.
fn stable(beta: f64) -> impl Iterator<Item = (f64, f64)> {
    // In ln θ/(π − θ), each octave of the tail takes a whole number of steps, and so has the same shape as the last.
    let step = beta * LN_2 / 12.0;
    let logits = (0..).map(move |at| f64::from(at) * step - 14.0).take_while(move |&logit| logit < 18.0 + 36.0 * beta);
    logits.flat_map(move |logit| {
        let (share, rest) = (1.0 / (1.0 + libm::exp(-logit)), 1.0 / (1.0 + libm::exp(logit)));
        let log_sine = |turns: f64| libm::log(libm::sin(PI * turns));
        let power = 1.0 / beta - 1.0;
        let angular =
            log_sine(beta * share) - log_sine(share.min(rest)) / beta + power * log_sine((1.0 - beta) * share);
        (-36..8).map(|at| 0.4 * f64::from(at)).map(move |log_wait| {
            let probability = step * share * rest * 0.4 * libm::exp(log_wait - libm::exp(log_wait));
            (probability, LN_2 + angular - power * log_wait)
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mixture_has_its_characteristic_function() {
        let cases: [(Distribution, &dyn Fn(f64) -> f64); 5] = [
            (Distribution::Laplace, &|t| 1.0 / (1.0 + t * t / 2.0)),
            (Distribution::Student(3.0), &|t| (1.0 + t) * libm::exp(-t)),
            (Distribution::Stable(1.0), &|t| libm::exp(-t)),
            (Distribution::Stable(1.98), &|t| libm::exp(-libm::pow(t, 1.98))),
            (Distribution::Stable(0.6), &|t| libm::exp(-libm::pow(t, 0.6))),
        ];
        for (distribution, expected) in cases {
            let parts = Mixture::of(distribution).octaves.concat();
            for t in [0.01, 0.3, 1.0, 2.0, 7.0] {
                let found: f64 =
                    parts.iter().map(|part| part.probability * libm::exp(-part.variance * t * t / 2.0)).sum();
                assert!((found - expected(t)).abs() < 5e-4, "{distribution:?} at {t}: {found}");
            }
        }
    }
}
