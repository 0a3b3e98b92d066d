//! The `signals.noise` key.

use difflab_algorithms::{Bounds, Distribution, Impulses, Input, NodeValues, Noise};

use super::{POWER, Scope};
use crate::error::Fault;
use crate::spec::{DistributionSpec, NoiseSpec, Reference, StableSpec};

const DECIBELS: Bounds = Bounds::new("from -300 to 300", |x| x.abs() <= 300.0);
const DEGREES: Bounds = Bounds::new("above 2, or the variance is infinite, and at most 1e6", |x| x > 2.0 && x <= 1e6);
/// Below this, the largest values would round the rest of the error away.
const ALPHA: Bounds = Bounds::new("from 0.7 to 2", |x| (0.7..=2.0).contains(&x));
const SCALE: Bounds = Bounds::new("from 1e-30 to 1e30", |x| (1e-30..=1e30).contains(&x));

/// The `input` has regressors of a `length`.
pub fn resolve<'a>(
    spec: &NoiseSpec,
    scope: Scope,
    (input, length): (&Input, usize),
    system_of: impl Fn(usize) -> &'a [f64],
) -> Result<Noise, Fault> {
    let (variance, distribution) = match spec {
        NoiseSpec { variance: Some(variance), snr_db: None, reference: None, stable: None, .. } => {
            (scope.scheduled("noise.variance", variance, POWER)?, shape(spec)?)
        }
        NoiseSpec { variance: None, snr_db: Some(ratios), stable: None, reference, .. } => {
            let output = |node| input.output_power(node, system_of(node));
            let powers = match reference {
                Some(Reference::Input) => Some(input.power(length)),
                _ => (0..input.variance.len()).map(output).collect(),
            };
            let advice = "a graph filter's output power is not worked out; add `reference: input`, or give `variance`";
            let powers = powers.ok_or_else(|| Fault::new("noise.snr_db", advice))?;
            let ratios = scope.scheduled("noise.snr_db", ratios, DECIBELS)?;
            (ratios.map(|node, ratio| powers[node] * libm::exp10(-ratio / 10.0)), shape(spec)?)
        }
        NoiseSpec { variance: None, snr_db: None, reference: None, distribution: None, stable: Some(own), .. } => {
            stable(own, scope)?
        }
        NoiseSpec { stable: Some(_), .. } => {
            let message =
                "stable noise has no variance and so no SNR, and is a distribution itself; give only its `scale`";
            return Err(Fault::new("noise", message));
        }
        _ => {
            return Err(Fault::new(
                "noise",
                "give either `variance`, or `snr_db` and perhaps its `reference`, or `stable`",
            ));
        }
    };
    let impulses = spec.impulses.as_ref().map(|spec| {
        let probability = Bounds::PROBABILITY.check("noise.impulses.probability", spec.probability)?;
        Ok::<_, Fault>(Impulses {
            probability,
            variance: scope.per_node("noise.impulses.variance", &spec.variance, POWER)?,
        })
    });
    Ok(Noise { variance, distribution, impulses: impulses.transpose()? })
}

fn shape(spec: &NoiseSpec) -> Result<Distribution, Fault> {
    Ok(match spec.distribution {
        None | Some(DistributionSpec::Gaussian) => Distribution::Gaussian,
        Some(DistributionSpec::Uniform) => Distribution::Uniform,
        Some(DistributionSpec::Laplace) => Distribution::Laplace,
        Some(DistributionSpec::Student { degrees }) => {
            Distribution::Student(DEGREES.check("noise.distribution.student.degrees", degrees)?)
        }
    })
}

/// At α = 2 it is Gaussian, with twice the square of its scale for a variance.
fn stable(spec: &StableSpec, scope: Scope) -> Result<(NodeValues, Distribution), Fault> {
    let (alpha, scale) =
        (ALPHA.check("noise.stable.alpha", spec.alpha)?, scope.scheduled("noise.stable.scale", &spec.scale, SCALE)?);
    let (factor, distribution) =
        if alpha == 2.0 { (2.0, Distribution::Gaussian) } else { (1.0, Distribution::Stable(alpha)) };
    Ok((scale.map(|_, scale| factor * scale * scale), distribution))
}
