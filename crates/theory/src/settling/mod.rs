//! The steady state and the stability limit of any setting, by letting its recursion leap.
//!
//! A leap goes to where the moments would settle if an instant's gains and scatter stayed as they are. No node's error may
//! more than double or halve in one, so a rule with several steady states ends in the first that it meets from its start.

mod series;

use fearless_simd::Level;

use crate::direct::Failure;
use crate::progress::{Cancelled, Progress};
use crate::recursion::{DIVERGED, Network, Rates, Sampling, Size, scale};
use crate::setting::{dot, mean};
use crate::{Limit, Schedule, Setting};

/// The most that modes × rows³ may be, for a steady state and for a stability limit.
const MAX_STEADY_WORK: f64 = 6.5e7;
const MAX_SEARCH_WORK: f64 = 1e6;
const MAX_LEAPS: usize = 600;
/// The most multiply-adds for each node that following a rule's states may take.
const MAX_INTEGRATING: usize = 500_000_000;
/// The relative change of each node's error at which leaping ends.
const TOLERANCE: f64 = 1e-9;
/// The two values that stand for a clipped state may never come to rest. The level must then stay this close, this long.
const CHATTER: f64 = 1e-4;
const CHATTER_LEAPS: usize = 40;
/// Plain instants come first, so that no error is 0, and between leaps for a rule's states.
const FIRST_INSTANTS: usize = 4;
const STATE_INSTANTS: usize = 48;
/// The relative width to which a stability limit is narrowed.
const SCALE_TOLERANCE: f64 = 1e-4;

fn size(setting: &Setting) -> f64 {
    let Size { modes, rows, .. } = Size::of(setting);
    modes as f64 * libm::pow(rows as f64, 3.0)
}

/// About how many multiply-adds the steady state and the stability limit take.
pub fn expected_work(setting: &Setting) -> f64 {
    match size(setting) {
        size if size <= MAX_SEARCH_WORK && setting.formula().is_none() => 6000.0 * size,
        size if size <= MAX_STEADY_WORK => 1000.0 * size,
        _ => 0.0,
    }
}

/// Where the NMSD goes under the last stage of every schedule. `sampling` makes the model afresh.
pub fn limit<S: Sampling>(
    setting: &Setting,
    sampling: impl Fn() -> S,
    progress: &mut Progress,
) -> Result<Limit, Cancelled> {
    let mut attempt = |setting: &Setting| match steady(setting, &mut sampling(), progress) {
        Ok(nmsd) => Ok(Limit::Stable(nmsd)),
        Err(Failure::Unstable) => Ok(Limit::Unstable),
        Err(Failure::Marginal | Failure::Unknown) => Ok(Limit::Unknown),
        Err(Failure::Cancelled) => Err(Cancelled),
    };
    let last = setting.systems.last().expect("there is a system");
    let mut at_the_end = Setting { systems: vec![last.clone()], ..setting.clone() };
    let from_the_start = attempt(&at_the_end)?;
    if from_the_start != Limit::Unstable || setting.formula().is_none() {
        return Ok(from_the_start);
    }
    at_the_end.start = (0..setting.nodes()).map(|k| last.rows[last.cluster(k)].clone()).collect();
    Ok(if let Limit::Stable(_) = attempt(&at_the_end)? { Limit::Unreached } else { Limit::Unstable })
}

fn steady(setting: &Setting, sampling: &mut dyn Sampling, progress: &mut Progress) -> Result<f64, Failure> {
    let mut network = Network::new(setting, Level::new());
    if size(setting) > MAX_STEADY_WORK || (setting.random_walk > 0.0 && network.layout.has_systems()) {
        return Err(Failure::Unknown);
    }
    network.prepare(usize::MAX, progress)?;
    (0..FIRST_INSTANTS).try_for_each(|_| network.advance(sampling.rates(usize::MAX), progress))?;
    let deviations = |network: &Network| (0..setting.nodes()).map(|k| network.deviation(k)).collect::<Vec<_>>();
    // Beside the systems' energy, rounding hides an error much sooner.
    let floor = mean(&deviations(&network)) * if network.layout.has_systems() { 1e-13 } else { 1e-40 };
    let (mut relaxation, mut last_gaps, mut levels) = (1.0, Vec::new(), Vec::new());
    let scale = scale(setting) + setting.random_walk;
    let mut integrating = 0;
    for _ in 0..MAX_LEAPS {
        if !sampling.rest(&network, progress)? {
            break;
        }
        let rates = sampling.rates(usize::MAX);
        if let Some(rule) = &mut network.rule {
            rule.relax_states(rates.probability, STATE_INSTANTS);
            integrating += rule.work;
        }
        if integrating > MAX_INTEGRATING * (4 + setting.nodes()) {
            break;
        }
        let (before, old) = (series::read(&network), deviations(&network));
        let change = series::after_an_instant(&mut network, &before, rates, progress)?;
        if mean(&network.mse) > DIVERGED * scale || mean(&old).is_nan() {
            return Err(Failure::Unstable);
        } else if network.rule.as_ref().is_some_and(|rule| rule.doubt.is_some()) {
            break;
        } else if old.iter().all(|&deviation| deviation <= floor) {
            return Ok(0.0);
        }
        series::write(&mut network, &before, 1.0, &change);
        let least = floor + 1e-6 * mean(&old);
        let gaps: Vec<f64> =
            deviations(&network).iter().zip(&old).map(|(new, old)| (new - old) / (old + least)).collect();
        let widest = gaps.iter().fold(0.0, |widest: f64, gap| widest.max(gap.abs()));
        let (movement, nmsd) = (network.rule.as_ref().map_or(0.0, |rule| rule.movement), mean(&network.msd));
        levels.push(nmsd);
        let stays = |last: &[f64; CHATTER_LEAPS]| last.iter().all(|level| (level / nmsd - 1.0).abs() <= CHATTER);
        if widest.max(movement) <= TOLERANCE
            || (widest.max(movement) <= CHATTER && levels.last_chunk().is_some_and(stays))
        {
            return Ok(nmsd);
        }
        // Aitken's relaxation damps a swing, and hastens a crawl.
        let turn: Vec<f64> = last_gaps.iter().zip(&gaps).map(|(last, gap)| last - gap).collect();
        if dot(&turn, &turn) > 0.0 {
            let best = relaxation * dot(&last_gaps, &turn) / dot(&turn, &turn);
            relaxation = if best > 0.0 { best.clamp(0.1 * relaxation, 2.0 * relaxation) } else { 2.0 * relaxation };
        }
        let allowed = |&gap: &f64| if gap > 0.0 { 1.0 / gap } else { 0.5 / gap.abs() };
        relaxation = gaps.iter().map(allowed).fold(relaxation.clamp(0.01, 1e4), f64::min);
        series::write(&mut network, &before, relaxation, &change);
        last_gaps = gaps;
    }
    Err(Failure::Unknown)
}

/// The common factor on the step sizes of a linear rule at which stability ends, by bisection.
pub fn max_step_scale(
    setting: &Setting,
    probability: &[f64],
    progress: &mut Progress,
) -> Result<Option<f64>, Cancelled> {
    if size(setting) > MAX_SEARCH_WORK || setting.formula().is_some() {
        return Ok(None);
    }
    let (mut low, mut high, mut scale) = (0.0, f64::INFINITY, 1.0);
    for _ in 0..80 {
        let step_size = Schedule::constant(setting.step_size.last().iter().map(|mu| mu * scale).collect());
        match decays(&Setting { step_size, ..setting.clone() }, probability, progress) {
            Ok(true) => low = scale,
            Ok(false) | Err(Failure::Unstable) => high = scale,
            Err(Failure::Marginal | Failure::Unknown) => break,
            Err(Failure::Cancelled) => return Err(Cancelled),
        }
        if high - low <= SCALE_TOLERANCE * low {
            return Ok(Some(low));
        }
        scale = if high.is_infinite() { 4.0 * low } else { (low * high).sqrt().max(high / 4.0) };
    }
    Ok(None)
}

/// Whether errors die out without noise. Leaps then multiply them by a constant factor, which the power method finds.
fn decays(setting: &Setting, probability: &[f64], progress: &mut Progress) -> Result<bool, Failure> {
    let mut network = Network::new(setting, Level::new());
    network.prepare(usize::MAX, progress)?;
    let errors = network.layout.estimates * network.modes[0].mode.taps;
    network.is_driven = false;
    network.modes.iter_mut().for_each(|moments| moments.covariance.update(|i, j, _| f64::from(i == j && i < errors)));
    let powers = |network: &Network| {
        let power = |row: usize| network.modes.iter().map(|moments| moments.covariance.get(row, row)).sum();
        (0..errors).map(power).collect::<Vec<f64>>()
    };
    let (mut factor, rates) = (f64::NAN, Rates { probability, healed: &[] });
    for leap in 0..MAX_LEAPS {
        let (before, old) = (series::read(&network), powers(&network));
        let change = series::after_an_instant(&mut network, &before, rates, progress)?;
        series::write(&mut network, &before, 1.0, &change);
        let (last, new) = (factor, powers(&network));
        factor = mean(&new) / mean(&old);
        if factor < 1e-9 || (leap > 1 && (factor - last).abs() < 0.003 * (factor - 1.0).abs().max(SCALE_TOLERANCE)) {
            break;
        }
        network.modes.iter_mut().for_each(|moments| moments.covariance.update(|_, _, entry| entry / factor));
    }
    Ok(factor < 1.0)
}
