//! What must not be missed: a network in pieces, a missed goal, divergence, and curves that have not settled.

use indexmap::IndexSet;

use crate::rows::Summary;
use crate::{Origin, Results, Sweep, printable};

/// The most remarks of one kind.
const MAX_REMARKS: usize = 5;

/// What there is to say of a row, after its name.
type Remark<'a> = &'a dyn Fn(&Summary) -> Option<String>;

pub fn remarks(results: &Results) -> Vec<String> {
    let rows = results.summary();
    let parts = rows.iter().map(|row| row.components as usize).fold(results.manifest.network.components, usize::max);
    let mut remarks = Vec::new();
    if parts > 1 {
        remarks.push(format!("The network is disconnected: its {parts} parts learn apart."));
    }
    let window = results.level().pick(Summary::window_nmsd_db, Summary::window_nmse_db);
    let kinds: [Remark; 4] = [&missed_goal, &divergence, &|row| unsettled(row, window.number(row)), &bursts];
    for remark in kinds {
        let sentence = |row| remark(row).map(|remark| format!("{} {remark}.", printable(&name(row, results.sweep()))));
        let all: IndexSet<_> = rows.iter().filter_map(sentence).collect();
        remarks.extend(all.iter().take(MAX_REMARKS).cloned());
        if all.len() > MAX_REMARKS {
            remarks.push(format!("The same goes for {} more.", all.len() - MAX_REMARKS));
        }
    }
    remarks.extend(results.explanations.iter().cloned());
    remarks
}

fn name(row: &Summary, sweep: &Sweep) -> String {
    let model = (row.source != Origin::Simulation).then(|| format!("{} model", row.source.key()));
    let details: Vec<_> = model.into_iter().chain(sweep.describe(row.point, &row.algorithm, None)).collect();
    if details.is_empty() { row.label.clone() } else { format!("{} ({})", row.label, details.join(", ")) }
}

fn missed_goal(row: &Summary) -> Option<String> {
    (!row.goal_missed.is_empty()).then(|| format!("misses its goal: {}", printable(&row.goal_missed)))
}

fn divergence(row: &Summary) -> Option<String> {
    let Summary { diverged_runs, simulated_runs, diverged_n, max_step_scale, .. } = *row;
    if !row.fault.is_empty() {
        return Some(format!("stopped in {diverged_runs} of {simulated_runs} runs: {}", printable(&row.fault)));
    }
    if row.source == Origin::Simulation {
        return row
            .has_diverged()
            .then(|| format!("diverged in {diverged_runs} of {simulated_runs} runs, first at n = {diverged_n}"));
    }
    let advice = (max_step_scale < 1.0).then(|| format!("; it needs step sizes under {max_step_scale:.3} times these"));
    (row.has_diverged() || row.is_unstable())
        .then(|| format!("is unstable in the mean square{}", advice.unwrap_or_default()))
}

fn unsettled(row: &Summary, window_level: f64) -> Option<String> {
    if row.converged || divergence(row).is_some() {
        return None;
    }
    let advice = match row.reason {
        _ if row.limit_nmsd_db == f64::NEG_INFINITY => "without noise it falls for ever",
        Some(reason) => reason.advice(),
        None => "it may need more iterations",
    };
    Some(match window_level.is_nan() {
        false => format!("has not settled in the steady window, where it averages {window_level:.2} dB; {advice}"),
        true => format!("has no steady level: {advice}"),
    })
}

fn bursts(row: &Summary) -> Option<String> {
    let lacks_interval = row.converged && row.simulated_runs > 1.0 && row.steady_nmsd_high_db.is_nan();
    lacks_interval.then(|| "has rare bursts, so the scatter between runs gives no honest interval".into())
}
