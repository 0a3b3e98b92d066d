//! `summary.csv`: one row for each algorithm and source.

use difflab_algorithms::{Blame, Level, Moments, Pairs, Rate, Simulation, Source};

use super::arrival::arrival;
use super::curves::Means;
use super::measured::Measured;
use super::point::{LAST_VALUE, NaiveGuess, Point, Prediction};
use super::settling::{Evidence, Settled};
use crate::rows::Summary;
use crate::statistics::{DECIBELS_PER_NEPER, decibels, mean, student};
use crate::{Origin, Reason};

/// A model has settled when it is this close to its limit, in dB.
const NEAR_LIMIT: f64 = 0.1;
/// A model without a known limit has settled when it moves less than this between the window's halves, in dB.
const FLAT: f64 = 0.01;
/// The instants over which curves are averaged before their worst gap is taken.
const GAP_STRETCH: usize = 10;

/// A row with its names, and with the `reason` why it has no steady values, if it has none.
fn named(point: &Point, [name, label]: [&str; 2], source: Origin, reason: Option<Reason>) -> Summary {
    let components = point.network.graph.components().len() as f64;
    Summary {
        algorithm: name.into(),
        label: label.into(),
        source,
        components,
        draws: point.draws as f64,
        converged: reason.is_none(),
        reason,
        ..Summary::default()
    }
}

/// The steady window of a quantity, or nothing if that does not apply or ends too soon.
fn window<'a>(point: &Point, values: &'a [f64]) -> &'a [f64] {
    if values.len() == point.iterations { &values[point.window()] } else { &[] }
}

fn instant(n: Option<usize>) -> f64 {
    n.map_or(f64::NAN, |n| n as f64)
}

/// The instant at which the sampling rate falls, if it does.
fn switch(point: &Point, means: &Means) -> Option<usize> {
    let halfway = (1.0 + mean(window(point, &means.sampled))) / 2.0;
    // A rule decides nothing while a recording has no usable sample, and a rate that starts low has not switched.
    let decided = (1..).zip(&means.sampled).filter(|(n, _)| !means.nmse[n - 1].is_nan());
    decided.skip_while(|(_, share)| **share < halfway).find(|(_, share)| **share < halfway).map(|(n, _)| n)
}

/// The first instant from which a curve stays at or below a level in dB.
fn reach(curve: &[f64], level: f64) -> Option<usize> {
    let bound = libm::exp10(level / 10.0);
    let last_above = curve.iter().rposition(|&power| power > bound).map_or(0, |place| place + 1);
    (last_above..curve.len()).find(|&place| !curve[place].is_nan()).map(|place| place + 1)
}

/// What any curve gives, and whether it has bursts. `judge` gets the place of the last planned change, if the curve has
/// not diverged and no change lies inside the window.
fn of_curve(
    point: &Point,
    (algorithm, source): (usize, Origin),
    means: &Means,
    (rate_varies, scheduled_changes): (bool, &[usize]),
    judge: impl FnOnce(usize) -> Result<Settled, Reason>,
) -> (Summary, bool) {
    let entry = &point.algorithms[algorithm];
    let named = |reason| named(point, [&entry.name, &entry.label], source, reason);
    if means.sampled.len() < point.iterations {
        return (Summary { diverged_n: (means.sampled.len() + 1) as f64, ..named(Some(Reason::Diverged)) }, false);
    }
    let [first, last] = point.steady;
    let switch = rate_varies.then(|| switch(point, means)).flatten();
    let system_changes = point.signals.iter().flat_map(|signals| signals.change_times());
    let last_change =
        system_changes.chain(scheduled_changes.iter().copied()).filter(|&n| n <= last).fold(1, usize::max);
    let changes_inside = last_change > first || switch.is_some_and(|n| n > first && n <= last);
    let verdict = if changes_inside { Err(Reason::Change) } else { judge(last_change - 1) };

    let in_window = |values: &[f64]| mean(window(point, values));
    let total = |costs: &[f64]| if costs.is_empty() { f64::NAN } else { costs.iter().sum() };
    let mut row = Summary {
        window_nmsd_db: decibels(in_window(&means.nmsd)),
        window_nmse_db: if point.has_nmse() { decibels(in_window(&means.nmse)) } else { f64::NAN },
        window_emse_db: decibels(in_window(&means.emse)),
        window_sampled: in_window(&means.sampled),
        window_multiplications: in_window(&means.multiplications),
        window_transmissions: in_window(&means.transmissions),
        window_bits: in_window(&means.bits),
        total_samples: total(&means.sampled),
        total_multiplications: total(&means.multiplications),
        total_transmissions: total(&means.transmissions),
        total_bits: total(&means.bits),
        switch_n: instant(switch),
        reach_n: instant(point.reach_db.and_then(|level| reach(means.of(point.level()), level))),
        ..named(verdict.as_ref().err().copied())
    };
    if let Ok(settled) = &verdict {
        row.settle_n = instant(settled.arrival.map(|place| place + 1));
        row.steady_nmsd_db = row.window_nmsd_db;
        row.steady_nmse_db = row.window_nmse_db;
        row.steady_emse_db = row.window_emse_db;
        row.steady_sampled = row.window_sampled;
        row.steady_multiplications = row.window_multiplications;
        (row.steady_transmissions, row.steady_bits) = (row.window_transmissions, row.window_bits);
    }
    (
        row,
        verdict.map_or_else(
            |reason| matches!(reason, Reason::Bursts | Reason::InfiniteMean),
            |settled| settled.has_bursts,
        ),
    )
}

/// A simulation's row. If it has bursts, its `means` lose their band, since Student's interval then means nothing.
pub(super) fn simulated(
    point: &Point,
    index: usize,
    simulation: &Simulation,
    measured: &[Measured],
    means: &mut Means,
) -> Summary {
    let (own, runs) = (&measured[index].tally, point.runs);
    let judge = |index: usize, means: &Means| {
        let (signals, tally, algorithm) = (&simulation.signals, &measured[index].tally, &simulation.algorithms[index]);
        let rate = algorithm.rate();
        of_curve(
            point,
            (index, Origin::Simulation),
            means,
            (rate != Rate::Constant, algorithm.scheduled_changes()),
            |last_change| {
                if simulation.has_infinite_mean(algorithm) {
                    return Err(Reason::InfiniteMean);
                }
                match (Evidence { signals, means, tally, runs, rate, window: point.window(), last_change }).verdict() {
                    Err(Reason::StartRemembered) if algorithm.leaves_taps_unseen(signals) => Err(Reason::Unrecoverable),
                    verdict => verdict,
                }
            },
        )
    };
    let (mut row, has_bursts) = judge(index, means);
    if has_bursts {
        means.margin.clear();
    }
    (row.diverged_runs, row.simulated_runs) = (own.diverged_runs as f64, runs as f64);
    if row.has_diverged() {
        return row;
    }

    let (own, runs) = measured[index].repeats();
    let (t, has_interval) = (student(0.05, runs - 1), row.converged && !has_bursts);
    let error_and_edges = |moments: Moments| {
        let (level, error) = moments.mean_and_error(runs);
        let edge = |power: f64| if has_interval && power > 0.0 { decibels(power) } else { f64::NAN };
        (DECIBELS_PER_NEPER * error / level, edge(level - t * error), edge(level + t * error))
    };
    if point.level() == Level::Nmsd {
        (row.window_nmsd_se_db, row.steady_nmsd_low_db, row.steady_nmsd_high_db) = error_and_edges(own.steady.nmsd);
    }
    if point.has_nmse() {
        (row.window_nmse_se_db, row.steady_nmse_low_db, row.steady_nmse_high_db) = error_and_edges(own.steady.nmse);
    }
    let (log_level, error) = own.log_level.mean_and_error(runs);
    (row.curve_mean_db, row.curve_mean_se_db) = (DECIBELS_PER_NEPER * log_level, DECIBELS_PER_NEPER * error);
    row.window_sampled_se = own.steady.sampled.mean_and_error(runs).1;
    row.total_samples_se = own.samples.mean_and_error(runs).1;

    let Some(other) = point.baseline.filter(|&other| other != index && row.converged) else { return row };
    let (baseline, baseline_has_bursts) = judge(other, &Means::simulated(point, &measured[other]));
    if baseline.converged {
        let pairs = own.levels.iter().zip(&measured[other].repeats().0.levels).map(|(&own, &other)| [own, other]);
        let (ratio, error) = Pairs::of(pairs).ratio_and_error();
        let margin = if has_bursts || baseline_has_bursts { f64::NAN } else { t * DECIBELS_PER_NEPER * error };
        row.paired_db = decibels(ratio);
        (row.paired_low_db, row.paired_high_db) = (row.paired_db - margin, row.paired_db + margin);
    }
    row
}

/// Says in a diverged row that it was a formula which failed, and where.
pub(super) fn blame(point: &Point, blame: &Blame, row: &mut Summary) {
    let Blame { time, node, rule, made, .. } = blame;
    let (node, line) = (&point.network.labels[*node], blame.line());
    row.fault = format!("the rule {rule} first made {made} at n = {time}, node {node}, in `{line}`");
    row.reason = Some(Reason::NotANumber);
}

/// A model's row. One that does not hold has nothing but its gaps to the simulation.
pub(super) fn predicted(
    point: &Point,
    prediction: &Prediction,
    means: &Means,
    simulated: Option<&(Means, Summary)>,
) -> Summary {
    let (nmsd, source) = (window(point, &means.nmsd), Origin::Model(prediction.model));
    let (early, late) = nmsd.split_at(nmsd.len() / 2);
    let is_at_limit = match (prediction.limit, prediction.stable) {
        (Some(limit), _) => (decibels(mean(nmsd)) - decibels(limit)).abs() <= NEAR_LIMIT,
        (None, stable) => stable.is_none() && (decibels(mean(late)) - decibels(mean(early))).abs() <= FLAT,
    };
    let judge = |change: usize| {
        is_at_limit.then_some(()).ok_or(Reason::NotAtLimit)?;
        let place = arrival(&means.nmsd[change..point.window().end], &[], point.window().start - change);
        Ok(Settled { arrival: place.map(|place| change + place), has_bursts: false })
    };
    let rate_varies = means.sampled.iter().any(|&share| share != means.sampled[0]);
    let changes = point.algorithms[prediction.algorithm].parts.scheduled_changes();
    let (mut model, _) = of_curve(point, (prediction.algorithm, source), means, (rate_varies, &changes), judge);
    // A schedule can diverge on its way to a stable stage.
    let (limit, stable) =
        if model.has_diverged() { (None, Some(false)) } else { (prediction.limit, prediction.stable) };
    (model.limit_nmsd_db, model.stable) = (limit.map_or(f64::NAN, decibels), stable);
    model.max_step_scale = prediction.max_step_scale.unwrap_or(f64::NAN);

    let mut row = match prediction.withheld {
        None => model.clone(),
        reason => named(point, [&model.algorithm, &model.label], source, reason),
    };
    if let Some((simulated, other)) =
        simulated.filter(|(_, other)| !other.has_diverged() && !model.has_diverged() && prediction.has_curves())
    {
        let stretches = means.nmsd.chunks(GAP_STRETCH).zip(simulated.nmsd.chunks(GAP_STRETCH));
        let gaps = stretches.map(|(model, simulation)| decibels(mean(model) / mean(simulation)));
        row.gap_worst_db =
            gaps.filter(|gap| gap.is_finite()).max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(f64::NAN);
        row.gap_steady_db = model.window_nmsd_db - other.window_nmsd_db;
        row.gap_sampled = model.window_sampled / other.window_sampled - 1.0;
        row.gap_switch = model.switch_n / other.switch_n - 1.0;
    }
    row
}

/// The row for predicting that each value of a series repeats the last, on the samples that the algorithms had.
pub(super) fn naive_guess(point: &Point) -> Option<Summary> {
    let (guess, signals) = (point.naive_guess?, point.signals?);
    let Source::Recorded(recorded) = &signals.source else { return None };
    let usable = recorded.usable(signals.taps);
    let square = |cell: usize| {
        let guess = if guess == NaiveGuess::Zero { 0.0 } else { recorded.input.get(cell)? };
        let error = recorded.desired.get(cell).filter(|_| usable[cell])? - guess;
        Some(error * error)
    };
    let at = |place: usize| {
        mean(&(place * recorded.nodes..(place + 1) * recorded.nodes).filter_map(square).collect::<Vec<_>>())
    };
    let level = decibels(mean(&point.window().map(at).collect::<Vec<_>>()));
    // It learns nothing, so it has no transient.
    let reason = level.is_nan().then_some(Reason::NoSamples);
    Some(Summary {
        steady_nmse_db: level,
        window_nmse_db: level,
        diverged_runs: 0.0,
        simulated_runs: 1.0,
        ..named(point, [LAST_VALUE, "Repeat the last value"], Origin::Simulation, reason)
    })
}
