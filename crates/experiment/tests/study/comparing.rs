//! Telling a change in the science from a reshuffle of the noise.

use difflab_experiment::{Results, compare};

use crate::support::{SMALL, run, save, shipped};

/// DTRAS on a fixed network, system and noise, so that the seed changes only the runs.
fn dtras(settings: &[&str]) -> Results {
    let fixed = [
        "runs=64",
        "iterations=1500",
        "signals.system=[0.6, -0.6, 0.5]",
        "algorithms.a.sampling={dtras: {gamma: 10, delta_n: 100}}",
    ];
    run(SMALL, &[&fixed[..], settings].concat())
}

#[test]
fn other_runs_of_the_same_experiment_are_within_noise() {
    let results: Vec<_> = (1..=41).map(|seed| dtras(&[&format!("seed={seed}")])).collect();
    let alarms = results.windows(2).filter(|pair| compare(&pair[0], &pair[1]).moved()).count();
    // One in a hundred is expected.
    assert!(alarms <= 2, "{alarms} of 40");
}

#[test]
fn a_real_change_is_found_and_named() {
    let old = dtras(&[]);
    for change in
        ["algorithms.a.adapt.lms.mu=0.13", "algorithms.a.sampling.dtras.delta_n=110", "algorithms.a.adapt.lms.mu=3"]
    {
        let new = dtras(&[change]);
        let (comparison, (key, value)) = (compare(&old, &new), change.split_once('=').unwrap());
        let report = comparison.report();
        assert!(
            comparison.moved() && report.contains(&format!("{key}: ")) && report.contains(&format!("→ {value}")),
            "{report}"
        );
    }
}

#[test]
fn a_tiny_change_reshuffles_the_simulation_and_moves_only_the_models() {
    let (old, new) = (run(shipped("fig2"), &[]), run(shipped("fig2"), &["algorithms.dtras.adapt.lms.mu=0.1001"]));
    let comparison = compare(&old, &new);
    assert!(!comparison.identical() && comparison.report().contains("0 simulated quantities beyond Monte Carlo noise"));
}

#[test]
fn a_single_run_is_compared_with_its_own_point_of_a_sweep() {
    let (single, sweep) = (run(SMALL, &[]), run(SMALL, &["sweep=[{algorithms.a.adapt.lms.mu: [0.02, 0.1]}]"]));
    let report = compare(&single, &sweep).report();
    assert!(
        report.contains("only in NEW: a, mu = 0.02") && report.contains("are the same") && !report.contains("seed"),
        "{report}"
    );
}

#[test]
fn a_stored_result_is_identical_to_itself_and_is_never_replaced_by_a_comparison() {
    let (out, overlay, fresh) =
        (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap(), dtras(&["algorithms.a.models=[drift]"]));
    save(&fresh, out.path()).unwrap();
    let stored = Results::load(out.path()).unwrap();
    let comparison = compare(&stored, &fresh);
    assert!(comparison.identical() && comparison.report().contains("are the same"));
    assert!(comparison.save(out.path()).unwrap_err().to_string().contains("must not replace"));
    comparison.save(overlay.path()).unwrap();
    assert!(std::fs::read_to_string(overlay.path().join("figure.svg")).unwrap().contains("Old result"));
}

/// Lone nodes whose step is so large that rare bursts carry the mean, or that a few runs diverge.
#[test]
fn bursts_and_rare_divergence_are_within_noise() {
    for step in [0.27, 0.36] {
        let algorithm = format!("algorithms.a={{adapt: {{lms: {{mu: {step}}}}}, combine: none}}");
        let settings =
            ["runs=100", "iterations=600", "signals={system: [0.5, 0.5, -0.5, 0.5], noise: {variance: 0.01}}"];
        let repeat = |seed| run(SMALL, &[&settings[..], &[&algorithm, &format!("seed={seed}")]].concat());
        let results: Vec<_> = (1..=120).map(repeat).collect();
        let alarms = results.chunks(2).filter(|pair| compare(&pair[0], &pair[1]).moved()).count();
        assert!(alarms <= 2, "{alarms} of 60 at {step}");
        let rows = || results.iter().map(|results| &results.summary()[0]);
        assert!(rows().all(|row| row.steady_nmsd_high_db.is_nan()));
        let diverged = rows().filter(|row| row.diverged_runs > 0.0).count();
        assert!(step == 0.27 || (10..110).contains(&diverged), "{diverged}");
    }
}

#[test]
fn what_bursts_or_divergence_leave_untested_is_not_called_noise() {
    let lone = |step: f64| {
        let algorithm = format!("algorithms.a={{adapt: {{lms: {{mu: {step}}}}}, combine: none}}");
        run(SMALL, &["runs=100", "iterations=600", "signals.taps=4", &algorithm])
    };
    let (calm, bursting) = (lone(0.02), lone(0.3));
    assert!(compare(&calm, &bursting).report().contains("window_nmsd_db  cannot tell"));
}
