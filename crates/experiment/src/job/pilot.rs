//! Whether a model holds on a delay line, or for a rule that is not linear.
//!
//! The models assume independent regressors. A delay line's are not: a large input stays in them for many instants, and
//! with a large step the error then bursts or diverges where the model sees nothing. So a model's levels are shown only
//! if no update can overshoot, or if simulation bears them out. `cargo xtask verdicts` measures how well that works.
//!
//! The model of a formula takes the errors for Gaussian and the states as independent of them, which is checked likewise.

use serde::{Deserialize, Serialize};

use difflab_algorithms::{AlgorithmTally, Generated, Input, Noise, Signals, Source};
use difflab_results::measure::ROUNDING_FLOOR;
use difflab_results::statistics::{DECIBELS_PER_NEPER, decibels, mean};
use difflab_theory::{Model, Order, Regressors, Setting, Update};

/// The runs of a pilot simulation. An experiment that simulates as many is its own pilot.
pub const PILOT_RUNS: usize = 32;
/// How far a model may be from the simulation, in dB.
const MAX_GAP: f64 = 1.2;
/// The same where regressors are independent, beside so many standard errors of the simulation.
const MAX_CLOSURE_GAP: f64 = 0.4;
const STANDARD_ERRORS: f64 = 3.0;
const MAX_NOISY_GAP: f64 = 1.5;
/// The relative error that its sampling rate may have then.
const MAX_RATE_GAP: f64 = 0.2;
/// The factor on the input power, and so on LMS's step, that makes bursts which a pilot could miss frequent.
const STRESS: f64 = 1.3;
/// The least length of that simulation. A model's limit speaks of all time, however short the experiment is.
pub const STRESS_ITERATIONS: usize = 2000;
/// Bursts matter if they lift the mean EMSE to this many times its median,
const BURST_LIFT: f64 = 1.6;
/// or if one run has about this share of the NMSD of all, for more than one instant in a hundred.
const BURST_SHARE: f64 = 0.95;

/// What a model's levels rest on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Basis {
    /// The regressors are independent, as it assumes.
    Assumptions,
    /// They are not, but the steps are too small for that to matter.
    SmallSteps,
    /// A simulation must confirm them.
    Simulation,
    /// The regressors are independent, but the model takes the errors for Gaussian, so a simulation must agree closely.
    Closure,
}

impl Basis {
    pub fn needs_simulation(self) -> bool {
        matches!(self, Self::Simulation | Self::Closure)
    }

    pub fn of(model: &Model, setting: &Setting, is_independent: bool) -> Self {
        let one_white_tap = setting.taps() == 1 && correlation(setting) == 0.0;
        // The bound on small steps was measured on the paper's kind of network.
        let is_plain = matches!(setting.order, Order::AdaptThenCombine | Order::CombineThenAdapt | Order::Centralized)
            && setting.share.is_none()
            && setting.input_noise.is_empty()
            && setting.systems.iter().all(|systems| systems.rows.len() == 1);
        match (model, &setting.update) {
            (_, Update::Formula(_)) if is_independent => Self::Closure,
            (Model::Drift(_), _) if is_independent && setting.noise.impulses.is_some() => Self::Closure,
            _ if is_independent || one_white_tap => Self::Assumptions,
            (Model::MeanSquare { .. }, Update::Lms | Update::Nlms)
                if is_plain && !can_overshoot(setting) && !is_outpaced(setting) =>
            {
                Self::SmallSteps
            }
            _ => Self::Simulation,
        }
    }
}

/// The largest |ρ| of any node.
fn correlation(setting: &Setting) -> f64 {
    match &setting.regressors {
        Regressors::Gaussian(correlation) => correlation.abs(),
        Regressors::GaussianPerNode(each) => {
            each.iter().fold(0.0, |largest, correlation| correlation.abs().max(largest))
        }
        Regressors::Constant(_) => 0.0,
    }
}

/// The largest μσ_u² of any node and stage. NLMS and a formula count as the LMS that they are for a mean ‖u‖², the
/// formula for large errors.
fn largest_gain(setting: &Setting) -> f64 {
    let taps = setting.taps() as f64;
    let gain = |(k, variance): (usize, &f64)| {
        let largest_step = setting.step_size.stages.iter().map(|(_, steps)| steps[k]).fold(0.0, f64::max);
        match &setting.update {
            Update::Lms => largest_step * variance,
            Update::Nlms => largest_step / taps,
            Update::Formula(formula) => formula.far_slope(k, taps * variance) * variance,
        }
    };
    setting.input_variance.iter().enumerate().map(gain).fold(0.0, f64::max)
}

/// Whether μ‖u‖² passes 2, where an update enlarges the error, more often than about once in 10⁵ instants.
///
/// ‖u‖² is a weighted sum of chi-squares, and passes tr R + 2√(t tr R²) + 2t λ_max with a probability below e⁻ᵗ.
fn can_overshoot(setting: &Setting) -> bool {
    const T: f64 = 12.0;
    let (taps, rho) = (setting.taps() as f64, correlation(setting));
    let strongest = ((1.0 + rho) / (1.0 - rho)).min(taps);
    let energy = taps + 2.0 * (T * taps * strongest).sqrt() + 2.0 * T * strongest;
    largest_gain(setting) * energy > 2.0
}

/// Whether the filter adapts faster than the input changes, so that it does not see the input's mean power.
fn is_outpaced(setting: &Setting) -> bool {
    let correlation_time = (1.0 + correlation(setting)) / (1.0 - correlation(setting));
    setting.update == Update::Lms && largest_gain(setting) * correlation_time > 0.5
}

/// Whether a model also needs a simulation under stress. The experiment's own shows the bursts that matter to it, unless
/// it is short, or slow modes of coloured input hide them.
pub fn needs_stress(setting: &Setting, has_own_pilot: bool, iterations: usize) -> bool {
    let shows_bursts = has_own_pilot && iterations >= STRESS_ITERATIONS && correlation(setting) == 0.0;
    let is_normalised = match &setting.update {
        Update::Formula(formula) => formula.form.program.reads(difflab_formula::Input::Energy),
        update => *update == Update::Nlms,
    };
    !is_normalised && can_overshoot(setting) && !shows_bursts
}

/// The signals as the models take them: impulses count by their power, however rare they are.
pub fn without_impulses(signals: &Signals) -> Signals {
    let Source::Generated(generated) = &signals.source else { return signals.clone() };
    let generated = Generated { noise: Noise::gaussian(generated.noise.power(1)), ..generated.clone() };
    Signals { source: Source::Generated(generated), ..signals.clone() }
}

/// Signals that provoke bursts, and in which nothing hides or imitates one: a stronger input, estimates that start at
/// the answer, and Gaussian noise.
pub fn stressed(signals: &Signals) -> Signals {
    let Source::Generated(generated) = &signals.source else { return signals.clone() };
    let (input, noise) = (&generated.input, generated.noise.variance.first());
    let generated = Generated {
        input: Input { variance: input.variance.iter().map(|variance| STRESS * variance).collect(), ..input.clone() },
        noise: Noise::gaussian(
            if noise.iter().any(|&variance| variance > 0.0) { noise } else { &input.variance }.into(),
        ),
        changes: Vec::new(),
        random_walk: 0.0,
    };
    Signals {
        taps: signals.taps,
        system: Some(vec![0.0; signals.taps]),
        clusters: Vec::new(),
        source: Source::Generated(generated),
    }
}

/// Whether a simulation of [`stressed`] signals bursts. In its first instants few runs have sampled, and they may carry
/// the mean.
pub fn bursts(tally: &AlgorithmTally) -> bool {
    if tally.diverged_runs > 0 {
        return true;
    }
    let curve = &tally.curve[tally.curve.len() / 10..];
    // The level may also step, as DTRAS stops sampling, so each stretch has a median of its own.
    let mut emse: Vec<f64> = curve.iter().map(|sums| sums.emse).collect();
    let typical = |stretch: &mut [f64]| {
        stretch.sort_by(f64::total_cmp);
        stretch[stretch.len() / 2] * stretch.len() as f64
    };
    let lifted =
        emse.iter().sum::<f64>() > BURST_LIFT * emse.chunks_mut(curve.len().div_ceil(8)).map(typical).sum::<f64>();
    let carried = curve.iter().filter(|sums| sums.nmsd.squares.sqrt() > BURST_SHARE * sums.nmsd.sum).count();
    lifted || 100 * carried > curve.len()
}

/// What a simulation says of a model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Finding {
    Agrees,
    Diverges,
    Differs,
}

/// Sets a model's NMSD, NMSE and sampling rate beside those of a simulation, over the steady `window` and from halfway there.
pub fn compare(
    (model, basis): ([&[f64]; 3], Basis),
    tally: &AlgorithmTally,
    runs: usize,
    window: [usize; 2],
    has_nmse: bool,
) -> Finding {
    if tally.diverged_runs > 0 {
        return Finding::Diverges;
    } else if model[0].len() < tally.curve.len() {
        return Finding::Differs;
    }
    let simulated =
        |quantity: usize, at: usize| [tally.curve[at].nmsd.sum, tally.curve[at].nmse][quantity] / runs as f64;
    let (level, error) = tally.steady.nmsd.mean_and_error(runs);
    let allowed = match basis {
        Basis::Closure if level > 0.0 => {
            (MAX_CLOSURE_GAP + STANDARD_ERRORS * DECIBELS_PER_NEPER * error / level).min(MAX_NOISY_GAP)
        }
        _ => MAX_GAP,
    };
    let agrees = |quantity: usize, start: usize| {
        let floor = ROUNDING_FLOOR * model[quantity][0];
        let ratios: Vec<f64> =
            (start..window[1]).map(|at| simulated(quantity, at).max(floor) / model[quantity][at].max(floor)).collect();
        decibels(mean(&ratios)).abs() <= allowed
    };
    let (rate, error) = tally.steady.sampled.mean_and_error(runs);
    let rate_gap = (mean(&model[2][window[0] - 1..window[1]]) - rate).abs();
    if basis == Basis::Closure && rate_gap > MAX_RATE_GAP * rate + STANDARD_ERRORS * error {
        return Finding::Differs;
    }
    match (0..1 + usize::from(has_nmse && basis != Basis::Closure))
        .all(|quantity| agrees(quantity, window[0] - 1) && agrees(quantity, window[0] / 2))
    {
        true => Finding::Agrees,
        false => Finding::Differs,
    }
}
