//! The models on a delay line, where they assume what is not so.

use difflab_results::Reason;
use difflab_results::rows::Summary;

use crate::support::{INDEPENDENT, SMALL, predict, row, run, shipped};

fn says_nothing(row: &Summary) -> bool {
    let numbers = [row.steady_nmsd_db, row.window_nmsd_db, row.limit_nmsd_db, row.max_step_scale, row.settle_n];
    row.reason == Some(Reason::Unconfirmed) && row.stable.is_none() && numbers.iter().all(|value| value.is_nan())
}

#[test]
fn a_model_that_simulation_contradicts_gives_no_level_and_no_verdict() {
    let diverging =
        ["network={ring: {nodes: 10}}", "signals.taps=10", "signals.input.correlation=0.9", "iterations=4000"];
    let predicted = predict(SMALL, &diverging).unwrap();
    assert!(says_nothing(row(&predicted, "a", "mean_square")) && predicted.curves().is_empty());
    assert!(predicted.report().contains("assumes independent regressors"));

    for runs in ["runs=2", "runs=100"] {
        let beside = run(SMALL, &[&diverging[..], &["algorithms.a.models=[mean_square]", runs]].concat());
        assert!(says_nothing(row(&beside, "a", "mean_square")), "{runs}");
    }
    let independent = predict(SMALL, &[&diverging[..], &[INDEPENDENT]].concat()).unwrap();
    assert!(row(&independent, "a", "mean_square").max_step_scale > 1.5);
}

#[test]
fn bursts_that_a_slow_transient_hides_are_found_too() {
    let settings =
        ["signals.taps=10", "signals.input.correlation=0.99", "algorithms.a={adapt: {lms: {mu: 0.02}}, combine: none}"];
    assert!(says_nothing(row(
        &predict(SMALL, &[&settings[..], &["iterations=2000"]].concat()).unwrap(),
        "a",
        "mean_square"
    )));
}

#[test]
fn the_paper_s_figures_are_predicted_but_not_at_twice_their_step() {
    for figure in ["fig2", "fig3"] {
        for model in predict(shipped(figure), &[]).unwrap().summary() {
            assert!((-39.0..-33.0).contains(&model.limit_nmsd_db) && model.stable == Some(true));
            assert!(model.max_step_scale.is_nan());
        }
    }
    let twice = predict(shipped("fig2"), &["algorithms.full.adapt.lms.mu=0.2"]).unwrap();
    assert!(says_nothing(row(&twice, "full", "mean_square")));
}

#[test]
fn an_unstable_model_is_believed_where_the_simulation_diverges() {
    let results = predict(SMALL, &["algorithms.a.adapt.lms.mu=2"]).unwrap();
    assert_eq!(row(&results, "a", "mean_square").stable, Some(false));
}

#[test]
fn a_limit_needs_a_long_pilot_however_short_the_experiment() {
    let settings = ["network={ring: {nodes: 10}}", "signals.taps=10", "signals.input.correlation=0.9", "iterations=1"];
    assert!(says_nothing(row(&predict(SMALL, &settings).unwrap(), "a", "mean_square")));
}

#[test]
fn small_steps_are_no_excuse_when_the_input_is_slower_still() {
    let signals =
        "signals={taps: 1, input: {correlation: 0.99}, noise: {variance: 0.001}, random_walk: {variance: 1e-4}}";
    let settings = ["network={line: {nodes: 1}}", signals, "iterations=5000", "algorithms.a.adapt.lms.mu=0.05"];
    assert!(says_nothing(row(&predict(SMALL, &settings).unwrap(), "a", "mean_square")));
}

#[test]
fn impulses_too_rare_for_a_pilot_are_not_held_against_a_model() {
    let settings = ["iterations=2000", "signals.noise.impulses={probability: 1e-6, variance: 1e5}"];
    assert_eq!(row(&predict(SMALL, &settings).unwrap(), "a", "mean_square").reason, None);
}
