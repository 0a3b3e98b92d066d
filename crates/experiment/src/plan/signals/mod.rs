//! The `signals` key.

mod input;
mod noise;
mod recorded;
mod systems;

use difflab_algorithms::{Bounds, Generated, Process, Signals, Source};

use super::Scope;
use crate::error::{Context, Fault};
use crate::limits;
use crate::spec::SignalsSpec;
use systems::{Systems, WrittenSystems};

/// Far beyond any unit of measure, and small enough that squares of powers stay finite.
const POWER: Bounds = Bounds::new("0, or from 1e-60 to 1e60", |x| x == 0.0 || (1e-60..=1e60).contains(&x));

/// `unused` says that no algorithm will run on these signals, so only their noise matters.
pub fn resolve(spec: &SignalsSpec, scope: Scope, iterations: Option<usize>, unused: bool) -> Result<Signals, Fault> {
    let (written, input) = (WrittenSystems::read(spec, scope)?, spec.input.clone().unwrap_or_default());
    let regressor = input::regressor(&input, scope).at("input.regressor")?;
    let taps = spec.taps.or(input::width(&regressor)).or(written.length()).or(unused.then_some(1));
    let taps = taps.ok_or_else(|| Fault::new("", "missing key `taps`, the filter length"))?;
    let taps = limits::count("taps", taps, limits::TAPS)?;
    if let Some(recorded) = spec.recorded.as_ref().filter(|recorded| recorded.has_desired()) {
        return recorded::signals(spec, recorded, scope, (taps, iterations), written);
    }

    let Systems { first, clusters, changes } = written.resolve(taps, scope)?;
    let recording = spec.recorded.as_ref().map(|recorded| recorded::input(recorded, scope, (taps, iterations)));
    let input = input::resolve(&input, regressor, recording.transpose()?, scope)?;
    let length = first.len() / clusters.iter().max().map_or(1, |last| last + 1);
    input::check_length(&input, [taps, length], spec.recorded.is_some())?;

    let system_of = |node: usize| &first[clusters.get(node).unwrap_or(&0) * length..][..length];
    let noise = spec.noise.as_ref().ok_or_else(|| {
        Fault::new("", "missing key `noise`, such as `noise: {variance: 0.01}` or `noise: {snr_db: 20}`")
    })?;
    let noise = noise::resolve(noise, scope, (&input, taps.max(length)), system_of)?;
    let random_walk = POWER.check("random_walk.variance", spec.random_walk.map_or(0.0, |walk| walk.variance))?;
    let source = Source::Generated(Generated { input, noise, changes, random_walk });
    recorded::check_usable(Signals { taps, system: Some(first), clusters, source })
}

/// The instants that a recording has, if the signals come from one.
pub fn recorded_instants(signals: &Signals) -> Option<usize> {
    match &signals.source {
        Source::Recorded(recorded) => Some(recorded.instants()),
        Source::Generated(Generated { input, .. }) => {
            let Process::Recorded(samples) = &input.process else { return None };
            Some(samples.cells() / (signals.nodes() * input.hop(signals.taps)))
        }
    }
}
