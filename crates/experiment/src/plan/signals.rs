//! The `signals` key.

use rand::RngExt;
use serde_json::Value;

use difflab_algorithms::{Bounds, Change, Generated, Impulses, Signals, Source, stream};

use super::{Scope, recorded};
use crate::error::{Context, Fault};
use crate::limits;
use crate::spec::{ChangeSpec, FileSpec, NoiseSpec, Reference, SignalsSpec, SystemSpec};

/// Far beyond any unit of measure, and small enough that squares of powers stay finite.
pub const POWER: Bounds = Bounds::new("0, or from 1e-60 to 1e60", |x| x == 0.0 || (1e-60..=1e60).contains(&x));
pub const AMPLITUDE: Bounds = Bounds::new("at most 1e30 in size", |x| x.abs() <= 1e30);
const DECIBELS: Bounds = Bounds::new("from -300 to 300", |x| x.abs() <= 300.0);
const CORRELATION: Bounds = Bounds::new("between -1 and 1", |x| x.abs() < 1.0);

/// `unused` says that no algorithm will run on these signals, so only their noise matters.
pub fn resolve(spec: &SignalsSpec, scope: Scope, iterations: Option<usize>, unused: bool) -> Result<Signals, Fault> {
    let supplied = spec.system.as_ref().map(|system| supplied(system, scope)).transpose().at("system")?.flatten();
    let taps = spec.taps.or(supplied.as_ref().map(Vec::len)).or(unused.then_some(1));
    let taps = limits::count(
        "taps",
        taps.ok_or_else(|| Fault::new("", "missing key `taps`, the filter length"))?,
        limits::TAPS,
    )?;
    let supplied = supplied.map(|system| fitting(system, taps)).transpose().at("system")?;
    if let Some(recorded) = &spec.recorded {
        return recorded::resolve(spec, recorded, scope, (taps, iterations), supplied);
    }

    let system = supplied.unwrap_or_else(|| random(taps, scope.seed, 0));
    let input = spec.input.clone().unwrap_or_default();
    let input_variance = scope.per_node("input.variance", &input.variance, POWER)?;
    let correlation = CORRELATION.check("input.correlation", input.correlation)?;
    let missing = || Fault::new("", "missing key `noise`, such as `noise: {variance: 0.01}` or `noise: {snr_db: 20}`");
    let noise = spec.noise.as_ref().ok_or_else(missing)?;
    let impulses = noise.impulses.as_ref().map(|spec| {
        let probability = Bounds::PROBABILITY.check("noise.impulses.probability", spec.probability)?;
        Ok::<_, Fault>(Impulses {
            probability,
            variance: scope.per_node("noise.impulses.variance", &spec.variance, POWER)?,
        })
    });
    let generated = Generated {
        noise_variance: noise_variance(noise, scope, &input_variance, power_gain(&system, correlation))?,
        input_variance,
        correlation,
        regressor: input.regressor,
        impulses: impulses.transpose()?,
        changes: spec.change.as_ref().map_or(Ok(Vec::new()), |tree| changes(tree, &system, scope)).at("change")?,
        random_walk: POWER.check("random_walk.variance", spec.random_walk.map_or(0.0, |walk| walk.variance))?,
    };
    Ok(Signals { taps, system: Some(system), source: Source::Generated(generated) })
}

/// The taps of a system, unless it is `random`.
fn supplied(spec: &SystemSpec, scope: Scope) -> Result<Option<Vec<f64>>, Fault> {
    let taps: Vec<f64> = match &spec.0 {
        Value::String(word) if word == "random" => return Ok(None),
        Value::Array(_) => Fault::read(&spec.0)?,
        Value::Object(_) => FileSpec::read(&spec.0)?.open(scope.inputs).vector(None).at("")?,
        other => {
            return Err(Fault::new(
                "",
                format!("found {other}, expected `random`, a list of taps, or {{file, variable}}"),
            ));
        }
    };
    taps.into_iter().map(|tap| AMPLITUDE.check("", tap)).collect::<Result<_, _>>().map(Some)
}

fn fitting(system: Vec<f64>, taps: usize) -> Result<Vec<f64>, String> {
    if system.len() == taps {
        Ok(system)
    } else {
        Err(format!("found {} values, but there are {taps} taps", system.len()))
    }
}

fn random(taps: usize, seed: u64, index: usize) -> Vec<f64> {
    let mut generator = stream(seed, "system", index);
    let system: Vec<f64> = (0..taps).map(|_| 2.0 * generator.random::<f64>() - 1.0).collect();
    let norm = system.iter().map(|tap| tap * tap).sum::<f64>().sqrt();
    system.into_iter().map(|tap| tap / norm).collect()
}

/// wᵀRw for R_ab = ρ^|a − b|: the output power for unit input power.
fn power_gain(system: &[f64], correlation: f64) -> f64 {
    let (mut gain, mut earlier) = (0.0, 0.0);
    for &tap in system {
        gain += tap * (tap + 2.0 * earlier);
        earlier = correlation * (earlier + tap);
    }
    gain
}

fn noise_variance(spec: &NoiseSpec, scope: Scope, input_variance: &[f64], gain: f64) -> Result<Vec<f64>, Fault> {
    match (&spec.variance, &spec.snr_db, spec.reference) {
        (Some(variance), None, None) => scope.per_node("noise.variance", variance, POWER),
        (None, Some(snr), reference) => {
            let gain = if reference == Some(Reference::Input) { 1.0 } else { gain };
            let ratios = scope.per_node("noise.snr_db", snr, DECIBELS)?;
            Ok(ratios.iter().zip(input_variance).map(|(snr, input)| input * gain * libm::exp10(-snr / 10.0)).collect())
        }
        _ => Err(Fault::new("noise", "give either `variance`, or `snr_db` and perhaps its `reference`")),
    }
}

fn changes(tree: &Value, start: &[f64], scope: Scope) -> Result<Vec<Change>, Fault> {
    let specs: Vec<ChangeSpec> = if tree.is_array() { Fault::read(tree)? } else { vec![Fault::read(tree)?] };
    let mut changes: Vec<Change> = Vec::new();
    for (index, ChangeSpec { at, system }) in specs.into_iter().enumerate() {
        let place = if tree.is_array() { format!("[{index}]") } else { String::new() };
        let (after, before) = changes.last().map_or((0, start), |last| (last.at, &last.system[..]));
        if at <= after {
            return Err(Fault::new("at", format!("found {at}, but it must be after {after}")).within(&place));
        }
        let system = if system.0 == "negated" {
            before.iter().map(|tap| -tap).collect()
        } else {
            let taps = supplied(&system, scope).at("system").at(&place)?;
            fitting(taps.unwrap_or_else(|| random(start.len(), scope.seed, index + 1)), start.len())
                .at("system")
                .at(&place)?
        };
        changes.push(Change { at, system });
    }
    Ok(changes)
}
