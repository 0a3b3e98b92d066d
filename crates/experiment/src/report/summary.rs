//! `summary.csv`: one row for each algorithm and source.
//!
//! `window_*` is always the mean over the steady window. `steady_*` repeats it only if the curve has settled there.

use difflab_algorithms::{AlgorithmTally, Moments, Rate, Simulation, Source, Tally};

use super::curves::Curve;
use super::statistics::{DECIBELS_PER_NEPER, decibels, mean, student, trends};
use crate::plan::{LAST_VALUE, Plan, Prediction};
use crate::spec::Preprocess;
use crate::{Block, Cell};

#[rustfmt::skip]
pub(crate) const SUMMARY_COLUMNS: [&str; 42] = [
    "algorithm", "source", "steady_nmsd_db", "steady_nmse_db", "steady_emse_db", "steady_sampled", "converged",
    "switch_n", "settle_n", "diverged_runs", "limit_nmsd_db", "max_step_scale", "stable", "diverged_n",
    "steady_nmsd_low_db", "steady_nmsd_high_db", "steady_nmse_low_db", "steady_nmse_high_db",
    "paired_db", "paired_low_db", "paired_high_db",
    "steady_multiplications", "steady_transmissions", "total_samples", "total_multiplications", "total_transmissions",
    "gap_steady_db", "gap_worst_db", "gap_sampled", "gap_switch",
    "window_nmsd_db", "window_nmsd_se_db", "window_nmse_db", "window_nmse_se_db", "window_sampled", "window_sampled_se",
    "curve_mean_db", "curve_mean_se_db", "total_samples_se", "simulated_runs", "components", "label",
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

/// What any curve gives. `settled` says whether its level has stopped moving.
fn common(plan: &Plan, algorithm: usize, source: &str, curve: &Curve, settled: bool, rate_varies: bool) -> Block {
    let entry = &plan.algorithms[algorithm];
    let mut row = blank(plan, &entry.name, &entry.label, source);
    if curve.sampled.len() < plan.iterations {
        row.set("converged", false).set("diverged_n", curve.sampled.len() + 1);
        return row;
    }
    let steady = |values: &[f64]| mean(window(plan, values));
    let rate = steady(&curve.sampled);
    let halfway = (1.0 + rate) / 2.0;
    // A rule decides nothing while a recording has no usable sample, and a rate that starts low has not switched.
    let decided = (1..).zip(&curve.sampled).filter(|(n, _)| rate_varies && !curve.nmse[n - 1].is_nan());
    let switch =
        decided.skip_while(|(_, share)| **share < halfway).find(|(_, share)| **share < halfway).map(|(n, _)| n);
    let inside = |n: usize| n > plan.steady[0] && n <= plan.steady[1];
    let changes = plan.signals.iter().flat_map(|signals| signals.changes()).map(|change| change.at);
    let converged =
        settled && !switch.is_some_and(inside) && !changes.chain(entry.parts.scheduled_changes()).any(inside);

    row.set("converged", converged).set("switch_n", switch).set("window_sampled", rate);
    row.set("window_nmsd_db", decibels(steady(&curve.nmsd))).set("window_nmse_db", decibels(steady(&curve.nmse)));
    for (name, costs) in [
        ("samples", &curve.sampled),
        ("multiplications", &curve.multiplications),
        ("transmissions", &curve.transmissions),
    ] {
        row.set(&format!("total_{name}"), (!costs.is_empty()).then(|| costs.iter().sum::<f64>()));
    }
    if converged {
        for (name, powers) in [("nmsd", &curve.nmsd), ("nmse", &curve.nmse), ("emse", &curve.emse)] {
            row.set(&format!("steady_{name}_db"), decibels(steady(powers)));
        }
        row.set("steady_sampled", rate).set("steady_multiplications", steady(&curve.multiplications));
        row.set("steady_transmissions", steady(&curve.transmissions));
        let (level, one_decibel) = (steady(curve.level()), libm::exp10(0.1));
        let near = |&power: &f64| power <= level * one_decibel && power >= level / one_decibel;
        row.set("settle_n", curve.level().iter().position(near).map(|at| at + 1));
    }
    row
}

fn has_settled(plan: &Plan, tally: &AlgorithmTally, curve: &Curve, rate: Rate) -> bool {
    let [sampled, nmse] = [&curve.sampled, &curve.nmse].map(|values| mean(window(plan, values)));
    if matches!(rate, Rate::FallsBelow(power) if sampled > 0.99 && nmse < power) {
        return false;
    }
    let (level, window) = (curve.level(), window(plan, curve.level()));
    let start = level.iter().find(|power| !power.is_nan());
    start.is_some_and(|start| {
        !window.is_empty() && !trends(tally.steady.trend, plan.runs, window, libm::log(start / mean(window)))
    })
}

pub(super) fn simulated(plan: &Plan, index: usize, simulation: &Simulation, tally: &Tally, curve: &Curve) -> Block {
    let own = &tally.algorithms[index];
    let judge = |index: usize, curve: &Curve| {
        let rate = simulation.algorithms[index].rate();
        common(
            plan,
            index,
            "simulation",
            curve,
            has_settled(plan, &tally.algorithms[index], curve, rate),
            rate != Rate::Constant,
        )
    };
    let mut row = judge(index, curve);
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
            row.set(&format!("steady_{name}_{edge}_db"), (converged && power > 0.0).then(|| decibels(power)));
        }
    }
    let (log_level, error) = own.log_level.mean_and_error(plan.runs);
    row.set("curve_mean_db", DECIBELS_PER_NEPER * log_level).set("curve_mean_se_db", DECIBELS_PER_NEPER * error);
    row.set("window_sampled_se", own.steady.sampled.mean_and_error(plan.runs).1);
    row.set("total_samples_se", own.samples.mean_and_error(plan.runs).1);

    let steady = |&other: &usize| judge(other, &Curve::simulated(plan, &tally.algorithms[other])).converged();
    if let Some(other) =
        plan.baseline.filter(|&other| other != index && converged).filter(steady).map(|other| &tally.algorithms[other])
    {
        let level = |tally: &AlgorithmTally| if has_system { tally.steady.nmsd } else { tally.steady.nmse };
        let (difference, error) = paired(level(own), level(other), own.steady.paired, plan.runs as f64);
        row.set("paired_db", difference)
            .set("paired_low_db", difference - t * error)
            .set("paired_high_db", difference + t * error);
    }
    row
}

/// The ratio of two means in dB, and its standard error, from the scatter of a/ā − b/b̄ over the same runs.
fn paired(a: Moments, b: Moments, products: f64, runs: f64) -> (f64, f64) {
    let scatter = a.squares / (a.sum * a.sum) + b.squares / (b.sum * b.sum) - 2.0 * products / (a.sum * b.sum);
    (decibels(a.sum / b.sum), DECIBELS_PER_NEPER * (scatter.max(0.0) * runs / (runs - 1.0)).sqrt())
}

pub(super) fn predicted(
    plan: &Plan,
    prediction: &Prediction,
    curve: &Curve,
    simulated: Option<&(Curve, Block)>,
) -> Block {
    let nmsd = window(plan, &curve.nmsd);
    let settled = match (prediction.limit, prediction.stable) {
        (Some(limit), _) => (decibels(mean(nmsd)) - decibels(limit)).abs() <= NEAR_LIMIT,
        (None, stable) => stable.is_none() && drift(nmsd, decibels).abs() <= FLAT,
    };
    let rate_varies = curve.sampled.iter().any(|&share| share != curve.sampled[0]);
    let mut row = common(plan, prediction.algorithm, prediction.model.key(), curve, settled, rate_varies);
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
    row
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
    row.set("steady_nmse_db", power).set("window_nmse_db", power).set("converged", true);
    row.set("diverged_runs", 0).set("simulated_runs", 1);
    Some(row)
}
