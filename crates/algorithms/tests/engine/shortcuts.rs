//! The quicker ways that some sizes, graphs and rules take, against the scalar transcription.

use difflab_algorithms::stream;
use difflab_topology::generate;
use serde_json::{Value, json};

use crate::bench::Bench;
use crate::conformance::{assert_matches_oracle, assert_same_bits};

fn assert_right(bench: &Bench, all: &[Value]) {
    all.iter().for_each(|parts| assert_matches_oracle(bench, parts));
    [11, 1].into_iter().for_each(|runs| assert_same_bits(bench, all, runs));
}

#[test]
fn complete_and_dense_graphs_equal_the_scalar_transcription() {
    let dense = generate::erdos_renyi(50, 0.5, &mut stream(1, "network", 0)).unwrap();
    for (network, taps) in [(generate::complete(9).unwrap(), 17), (generate::complete(9).unwrap(), 3), (dense, 12)] {
        let lms = json!({"lms": {"mu": 0.3 / (taps + 2) as f64}});
        let all = [
            json!({"adapt": lms}),
            json!({"adapt": lms, "combine": "relative_variance", "sampling": {"random": {"p": 0.3}}}),
            json!({"adapt": lms, "combine": "hastings", "strategy": "cta"}),
            json!({"adapt": lms, "combine": "uniform", "strategy": "consensus"}),
            json!({"adapt": lms, "censor": true, "sampling": {"random": {"p": 0.3}}}),
            json!({"adapt": lms, "link_failure": 0.2}),
            json!({"adapt": lms, "combine": "none", "share": "uniform"}),
        ];
        let mut bench = Bench::new(network, taps, [0.001, 0.01]);
        assert_right(&bench, &all);
        bench.signals.clusters = (0..bench.signals.nodes()).map(|node| node % 2).collect();
        bench.signals.system = Some((0..2 * taps).map(|tap| 1.0 / (1 + tap) as f64).collect());
        assert_right(&bench, &all[..3]);
    }
}

#[test]
fn shared_samples_and_rls_equal_it_at_every_length() {
    for taps in (1..=13).chain([19, 24, 33]) {
        let (lms, random) = (json!({"lms": {"mu": 0.3 / (taps + 2) as f64}}), json!({"random": {"p": 0.5}}));
        let all = [
            json!({"adapt": lms, "share": "uniform", "sampling": random}),
            json!({"adapt": {"nlms": {"mu": 0.3, "epsilon": 1e-6}}, "share": "metropolis", "link_failure": 0.2}),
            json!({"adapt": {"rls": {"forgetting": 0.98, "delta": 5}}, "sampling": random}),
            json!({"adapt": lms, "combine": {"adaptive": {"nu": 0.1}}}),
        ];
        assert_right(&Bench::irregular(taps), &all);
    }
}

#[test]
fn the_mean_logarithm_of_the_level_is_that_of_the_curve() {
    let tally = Bench::irregular(4).run(&[json!({"adapt": {"lms": {"mu": 0.05}}})], 1, 3000).algorithms.remove(0);
    let expected = tally.curve.iter().map(|sums| libm::log(sums.nmsd.sum)).sum::<f64>() / 3000.0;
    assert!((tally.log_level.sum - expected).abs() < 1e-12, "{} against {expected}", tally.log_level.sum);
}

#[test]
fn a_strategy_that_never_moves_w_keeps_the_first_deviation() {
    let rules = json!({"still": {"state": {"p": "zeros(M)"}, "strategy": "p = combine(adapt(p)); w = w"}});
    let parts = [json!({"adapt": {"lms": {"mu": 0.05}}, "strategy": "still"})];
    let tally = Bench::irregular(3).with_rules(&rules).run(&parts, 8, 20).algorithms.remove(0);
    assert_eq!(tally.curve.len(), 20);
    assert!(tally.curve.iter().all(|sums| (sums.nmsd.sum / 8.0 - 1.0).abs() < 1e-12));
}
