//! `summary.csv`: one row for each algorithm and source.
//!
//! `window_*` is always the mean over the steady window. `steady_*` repeats it only if the curve has settled there.

use difflab_algorithms::{Rate, Simulation, Source, Tally};

use super::Reason;
use super::arrival::arrival;
use super::curves::Curve;
use super::settling::{Evidence, Settled};
use super::statistics::{DECIBELS_PER_NEPER, decibels, mean, student};
use crate::plan::{LAST_VALUE, Plan, Prediction};
use crate::spec::Preprocess;
use crate::{Block, Cell};

#[rustfmt::skip]
pub(crate) const SUMMARY_COLUMNS: [&str; 46] = [
    "algorithm", "source", "steady_nmsd_db", "steady_nmse_db", "steady_emse_db", "steady_sampled", "converged",
    "switch_n", "settle_n", "diverged_runs", "limit_nmsd_db", "max_step_scale", "stable", "diverged_n",
    "steady_nmsd_low_db", "steady_nmsd_high_db", "steady_nmse_low_db", "steady_nmse_high_db",
    "paired_db", "paired_low_db", "paired_high_db",
    "steady_multiplications", "steady_transmissions", "total_samples", "total_multiplications", "total_transmissions",
    "gap_steady_db", "gap_worst_db", "gap_sampled", "gap_switch",
    "window_nmsd_db", "window_nmsd_se_db", "window_nmse_db", "window_nmse_se_db", "window_sampled", "window_sampled_se",
    "curve_mean_db", "curve_mean_se_db", "total_samples_se", "simulated_runs", "components", "label",
    "reason", "window_emse_db", "window_multiplications", "window_transmissions",
];

/// A model has settled when it is this close to its limit, in dB.
const NEAR_LIMIT: f64 = 0.1;
/// A model without a known limit has settled when it moves less than this between the window's halves, in dB.
const FLAT: f64 = 0.01;
/// The instants over which curves are averaged before their worst gap is taken.
const GAP_STRETCH: usize = 10;

fn blank(plan: &Plan, name: &str, label: &str, source: &str) -> Block {
    let mut row = Block::new(1);
    for column in SUMMARY_COLUMNS {
        row.set(column, Cell::Empty);
    }
    row.set("algorithm", name).set("source", source).set("label", label);
    row.set("components", plan.network.graph.components().len());
    row
}

/// The steady window of a curve, or nothing if it ends too soon.
fn window<'a>(plan: &Plan, values: &'a [f64]) -> &'a [f64] {
    if values.len() == plan.iterations { &values[plan.steady[0] - 1..plan.steady[1]] } else { &[] }
}

/// The change in the mean from the first half of a window to the second, after `convert`.
fn drift(window: &[f64], convert: fn(f64) -> f64) -> f64 {
    let (early, late) = window.split_at(window.len() / 2);
    convert(mean(late)) - convert(mean(early))
}

/// The instant at which the sampling rate falls, if it does.
fn switch(plan: &Plan, curve: &Curve) -> Option<usize> {
    let halfway = (1.0 + mean(window(plan, &curve.sampled))) / 2.0;
    // A rule decides nothing while a recording has no usable sample, and a rate that starts low has not switched.
    let decided = (1..).zip(&curve.sampled).filter(|(n, _)| !curve.nmse[n - 1].is_nan());
    decided.skip_while(|(_, share)| **share < halfway).find(|(_, share)| **share < halfway).map(|(n, _)| n)
}

/// What any curve gives, and whether it has settled with bursts. `judge` gets the place of the last planned change, if
/// the curve has not diverged and no change lies inside the window.
fn common(
    plan: &Plan,
    algorithm: usize,
    source: &str,
    curve: &Curve,
    rate_varies: bool,
    judge: impl FnOnce(usize) -> Result<Settled, Reason>,
) -> (Block, bool) {
    let entry = &plan.algorithms[algorithm];
    let mut row = blank(plan, &entry.name, &entry.label, source);
    if curve.sampled.len() < plan.iterations {
        row.set("diverged_n", curve.sampled.len() + 1);
        set_verdict(&mut row, Err(Reason::Diverged));
        return (row, false);
    }
    let [first, last] = plan.steady;
    let switch = switch(plan, curve).filter(|_| rate_varies);
    let system_changes = plan.signals.iter().flat_map(|signals| signals.changes()).map(|change| change.at);
    let last_change = system_changes.chain(entry.parts.scheduled_changes()).filter(|&n| n <= last).fold(1, usize::max);
    let changes_inside = last_change > first || switch.is_some_and(|n| n > first && n <= last);
    let settled = if changes_inside { Err(Reason::Change) } else { judge(last_change - 1) };
    let verdict = settled.as_ref().map(drop).map_err(|&reason| reason);
    set_verdict(&mut row, verdict);
    row.set("switch_n", switch);

    let in_window = |values: &[f64]| mean(window(plan, values));
    for (name, value) in [
        ("nmsd_db", decibels(in_window(&curve.nmsd))),
        ("nmse_db", decibels(in_window(&curve.nmse))),
        ("emse_db", decibels(in_window(&curve.emse))),
        ("sampled", in_window(&curve.sampled)),
        ("multiplications", in_window(&curve.multiplications)),
        ("transmissions", in_window(&curve.transmissions)),
    ] {
        row.set(&format!("window_{name}"), value).set(&format!("steady_{name}"), verdict.ok().map(|()| value));
    }
    for (name, costs) in [
        ("samples", &curve.sampled),
        ("multiplications", &curve.multiplications),
        ("transmissions", &curve.transmissions),
    ] {
        row.set(&format!("total_{name}"), (!costs.is_empty()).then(|| costs.iter().sum::<f64>()));
    }
    row.set("settle_n", settled.as_ref().ok().and_then(|settled| settled.arrival).map(|place| place + 1));
    (row, settled.map_or_else(|reason| reason == Reason::Bursts, |settled| settled.has_bursts))
}

fn set_verdict(row: &mut Block, verdict: Result<(), Reason>) {
    row.set("converged", verdict.is_ok()).set("reason", verdict.err().map(Reason::key));
}

/// A simulation's row. If it has bursts, its `curve` loses its band, since Student's interval then means nothing.
pub(super) fn simulated(plan: &Plan, index: usize, simulation: &Simulation, tally: &Tally, curve: &mut Curve) -> Block {
    let own = &tally.algorithms[index];
    let judge = |index: usize, curve: &Curve| {
        let (rate, window) = (simulation.algorithms[index].rate(), plan.steady[0] - 1..plan.steady[1]);
        common(plan, index, "simulation", curve, rate != Rate::Constant, |last_change| {
            Evidence {
                signals: &simulation.signals,
                curve,
                tally: &tally.algorithms[index],
                runs: plan.runs,
                rate,
                window,
                last_change,
            }
            .verdict()
        })
    };
    let (mut row, has_bursts) = judge(index, curve);
    if has_bursts {
        curve.margin.clear();
    }
    row.set("diverged_runs", own.diverged_runs).set("simulated_runs", plan.runs);
    if row.diverged() {
        return row;
    }

    let (converged, t) = (row.converged(), student(0.05, plan.runs - 1));
    let has_system = !curve.nmsd.is_empty();
    for (name, moments) in
        [("nmsd", own.steady.nmsd), ("nmse", own.steady.nmse)].into_iter().skip(usize::from(!has_system))
    {
        let (level, error) = moments.mean_and_error(plan.runs);
        row.set(&format!("window_{name}_se_db"), DECIBELS_PER_NEPER * error / level);
        for (edge, power) in [("low", level - t * error), ("high", level + t * error)] {
            row.set(
                &format!("steady_{name}_{edge}_db"),
                (converged && !has_bursts && power > 0.0).then(|| decibels(power)),
            );
        }
    }
    let (log_level, error) = own.log_level.mean_and_error(plan.runs);
    row.set("curve_mean_db", DECIBELS_PER_NEPER * log_level).set("curve_mean_se_db", DECIBELS_PER_NEPER * error);
    row.set("window_sampled_se", own.steady.sampled.mean_and_error(plan.runs).1);
    row.set("total_samples_se", own.samples.mean_and_error(plan.runs).1);

    let Some(other) = plan.baseline.filter(|&other| other != index && converged) else { return row };
    let (baseline, baseline_has_bursts) = judge(other, &Curve::simulated(plan, &tally.algorithms[other]));
    if baseline.converged() {
        let (ratio, error) = own.steady.paired.ratio_and_error();
        let margin = if has_bursts || baseline_has_bursts { f64::NAN } else { t * DECIBELS_PER_NEPER * error };
        let difference = decibels(ratio);
        row.set("paired_db", difference)
            .set("paired_low_db", difference - margin)
            .set("paired_high_db", difference + margin);
    }
    row
}

/// A model's row. One that does not hold has nothing but its gaps to the simulation.
pub(super) fn predicted(
    plan: &Plan,
    prediction: &Prediction,
    holds: bool,
    curve: &Curve,
    simulated: Option<&(Curve, Block)>,
) -> Block {
    let nmsd = window(plan, &curve.nmsd);
    let settled = match (prediction.limit, prediction.stable) {
        (Some(limit), _) => (decibels(mean(nmsd)) - decibels(limit)).abs() <= NEAR_LIMIT,
        (None, stable) => stable.is_none() && drift(nmsd, decibels).abs() <= FLAT,
    };
    let rate_varies = curve.sampled.iter().any(|&share| share != curve.sampled[0]);
    let (mut row, _) = common(plan, prediction.algorithm, prediction.model.key(), curve, rate_varies, |change| {
        let place = || arrival(&curve.nmsd[change..plan.steady[1]], &[], plan.steady[0] - 1 - change);
        let settled = settled.then(|| Settled { arrival: place().map(|place| change + place), has_bursts: false });
        settled.ok_or(Reason::NotAtLimit)
    });
    // A schedule can diverge on its way to a stable stage.
    let (limit, stable) = if row.diverged() { (None, Some(false)) } else { (prediction.limit, prediction.stable) };
    row.set("limit_nmsd_db", limit.map(decibels)).set("stable", stable);
    row.set("max_step_scale", prediction.max_step_scale);
    if let Some((simulated, other)) = simulated.filter(|(_, other)| !other.diverged() && !row.diverged()) {
        let stretches = curve.nmsd.chunks(GAP_STRETCH).zip(simulated.nmsd.chunks(GAP_STRETCH));
        let gaps = stretches.map(|(model, simulation)| decibels(mean(model) / mean(simulation)));
        let worst = gaps.filter(|gap| gap.is_finite()).max_by(|a, b| a.abs().total_cmp(&b.abs()));
        let [sampled, switch] = ["window_sampled", "switch_n"].map(|name| row.number(name) / other.number(name) - 1.0);
        let steady = row.number("window_nmsd_db") - other.number("window_nmsd_db");
        row.set("gap_steady_db", steady)
            .set("gap_worst_db", worst)
            .set("gap_sampled", sampled)
            .set("gap_switch", switch);
    }
    if holds {
        return row;
    }
    let mut withheld = blank(plan, row.text("algorithm"), row.text("label"), row.text("source"));
    for gap in ["gap_steady_db", "gap_worst_db", "gap_sampled", "gap_switch"] {
        withheld.set(gap, row.number(gap));
    }
    set_verdict(&mut withheld, Err(Reason::Unconfirmed));
    withheld
}

/// The row for predicting that each value of a series repeats the last, on the samples that the algorithms had.
pub(super) fn last_value(plan: &Plan) -> Option<Block> {
    let (preprocess, signals) = (plan.series?, plan.signals.as_ref()?);
    let Source::Recorded(recorded) = &signals.source else { return None };
    let usable = recorded.usable(signals.taps);
    let square = |cell: usize| {
        let guess = if preprocess == Preprocess::Difference { 0.0 } else { recorded.input[cell]? };
        let error = recorded.desired[cell].filter(|_| usable[cell])? - guess;
        Some(error * error)
    };
    let at = |n: usize| mean(&((n - 1) * recorded.nodes..n * recorded.nodes).filter_map(square).collect::<Vec<_>>());
    let power = decibels(mean(&(plan.steady[0]..=plan.steady[1]).map(at).collect::<Vec<_>>()));
    let mut row = blank(plan, LAST_VALUE, "Repeat the last value", "simulation");
    // It learns nothing, so it has no transient.
    row.set("steady_nmse_db", power).set("window_nmse_db", power);
    set_verdict(&mut row, if power.is_nan() { Err(Reason::NoSamples) } else { Ok(()) });
    row.set("diverged_runs", 0).set("simulated_runs", 1);
    Some(row)
}
