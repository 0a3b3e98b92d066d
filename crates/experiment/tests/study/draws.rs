//! Averages over networks.

use rand::RngExt;

use difflab_experiment::Results;
use difflab_results::statistics::{decibels, mean, student};

use crate::support::{bits, row, run, run_with};

const RANDOM: &str = "
runs: 8
iterations: 600
network: {geometric: {nodes: 8, radius: 0.9}}
signals: {taps: 4, input: {regressor: independent}, noise: {variance: {uniform: [0.001, 0.02]}}}
baseline: alone
algorithms:
  alone: {adapt: {lms: {mu: 0.05}}, combine: none}
  a: {adapt: {lms: {mu: 0.05}}, models: [mean_square]}
";

#[test]
fn draws_are_the_mean_of_single_networks_with_the_interval_of_their_spread() {
    let seeds: Vec<u64> =
        [1].into_iter().chain((1..12).map(|draw| difflab_algorithms::stream(1, "draw", draw).random())).collect();
    let (averaged, each) = (run(RANDOM, &["draws=12"]), run(RANDOM, &[&format!("sweep=[{{seed: {seeds:?}}}]")]));
    let powers = |name: &str, source: &str| {
        let rows = each.summary().iter().filter(|row| row.algorithm == name && row.source.key() == source);
        rows.map(|row| libm::exp10(row.window_nmsd_db / 10.0)).collect::<Vec<_>>()
    };
    assert_eq!((averaged.summary().len(), averaged.curves().len()), (3, 3));
    let model = row(&averaged, "a", "mean_square");
    assert!((model.steady_nmsd_db - decibels(mean(&powers("a", "mean_square")))).abs() < 1e-9);
    assert!((model.limit_nmsd_db - model.steady_nmsd_db).abs() < 1e-6);

    let (found, own) = (row(&averaged, "a", "simulation"), powers("a", "simulation"));
    let error =
        (own.iter().map(|power| (power - mean(&own)) * (power - mean(&own))).sum::<f64>() / (11.0 * 12.0)).sqrt();
    assert!((found.steady_nmsd_high_db - decibels(mean(&own) + student(0.05, 11) * error)).abs() < 1e-9);
    assert!((found.paired_db - decibels(mean(&own) / mean(&powers("alone", "simulation")))).abs() < 1e-9);
    let taps = |results: &Results| results.tables().estimates[1].taps.0[0].1[0];
    assert!((taps(&averaged) - taps(&run(RANDOM, &[]))).abs() < 1e-12);
    assert!(
        run_with(RANDOM, &["draws=2", "record.quantities=[weights]"], &[])
            .is_err_and(|error| error.to_string().contains("different systems"))
    );
    assert_eq!((found.draws, found.simulated_runs), (12.0, 96.0));
    assert_eq!(bits(&run(RANDOM, &["draws=1"])), bits(&run(RANDOM, &[])));
}

#[test]
fn what_lies_on_links_needs_the_same_links_in_every_draw() {
    let weights = ["draws=3", "record={quantities: [combination]}"];
    assert!(run_with(RANDOM, &weights, &[]).unwrap_err().to_string().contains("different links"));
    let ring = run(RANDOM, &[&weights[..], &["network={ring: {nodes: 4}}"]].concat());
    assert!(ring.tables().links[1].window_weight.iter().all(|weight| (weight - 1.0 / 3.0).abs() < 1e-12));
}
