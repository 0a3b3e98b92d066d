//! Exact identities, closed forms and counts.

use difflab_algorithms::{Control, Recorded, Regressor, Source, Sums};
use difflab_topology::generate;
use serde_json::{Value, json};

use crate::bench::{Bench, decibels};

fn lms(mu: f64, mut others: Value) -> Value {
    others["adapt"] = json!({"lms": {"mu": mu}});
    others
}

fn independent(bench: Bench) -> Bench {
    bench.with(|signals| signals.input.regressor = Regressor::Independent)
}

#[test]
fn certain_sampling_and_no_leak_are_plain_lms() {
    let parts = [
        lms(0.05, json!({})),
        lms(0.05, json!({"sampling": {"random": {"p": 1}}})),
        lms(0.05, json!({"sampling": {"round_robin": {"period": 1}}})),
        json!({"adapt": {"leaky": {"mu": 0.05, "leak": 0}}}),
        json!({"adapt": {"zero_attracting": {"mu": 0.05, "rho": 0}}}),
    ];
    let tally = Bench::irregular(5).run(&parts, 9, 200);
    let errors = |curve: &[Sums]| curve.iter().map(|sums| (sums.nmsd, sums.nmse)).collect::<Vec<_>>();
    assert!(tally.algorithms.iter().all(|other| errors(&other.curve) == errors(&tally.algorithms[0].curve)));
}

#[test]
fn lone_rls_is_regularised_least_squares() {
    let (forgetting, delta) = (0.97, 0.5);
    let parts = [json!({"adapt": {"rls": {"forgetting": forgetting, "delta": delta}}})];
    let simulation = Bench::new(generate::line(1).unwrap(), 2, [0.1; 2]).simulation(&parts, 1, 30);
    let trace = simulation.trace(0, Control::default()).unwrap();
    let (mut r, mut p) = ([delta, 0.0, delta], [0.0; 2]);
    for (u, d) in trace.regressors.chunks(2).zip(&trace.desired) {
        r = [forgetting * r[0] + u[0] * u[0], forgetting * r[1] + u[0] * u[1], forgetting * r[2] + u[1] * u[1]];
        p = [forgetting * p[0] + u[0] * d, forgetting * p[1] + u[1] * d];
    }
    let expected = [r[2] * p[0] - r[1] * p[1], r[0] * p[1] - r[1] * p[0]].map(|x| x / (r[0] * r[2] - r[1] * r[1]));
    let found = &simulation.run(0..1, Control::default()).unwrap().algorithms[0].estimates;
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12), "{found:?} against {expected:?}");
}

#[test]
fn rls_survives_a_million_steps_of_rich_silent_or_constant_input() {
    let (rls, steps) = ([json!({"adapt": {"rls": {"forgetting": 0.9}}})], 1_000_000);
    let rich = Bench::new(generate::line(1).unwrap(), 4, [0.01; 2]);
    assert!(rich.steady_db(&rls, 1, steps)[0] < -20.0);
    assert!(rich.clone().with(|signals| signals.input.variance = vec![0.0]).steady_db(&rls, 1, steps)[0].abs() < 1e-9);
    let mut constant = rich;
    let (input, desired) = (
        vec![Some(1.3); steps].into(),
        (0..steps).map(|n| Some(2.0 + 0.01 * libm::sin(n as f64))).collect::<Vec<_>>().into(),
    );
    constant.signals.source = Source::Recorded(Recorded { nodes: 1, input, desired, noise_variance: None });
    assert!(constant.run(&rls, 1, steps).algorithms[0].steady.nmse.sum < 1e-3);
}

#[test]
fn lone_and_complete_networks_reach_their_closed_forms() {
    let (mu, taps, nodes, noise) = (0.05, 6.0, 5.0, 0.0055);
    let bench = independent(Bench::new(generate::complete(5).unwrap(), 6, [0.001, 0.01]));
    let half = json!({"random": {"p": 0.5}});
    let parts = [
        lms(mu, json!({"combine": "none", "sampling": half})),
        lms(mu, json!({"sampling": half})),
        lms(mu, json!({"strategy": "centralized"})),
    ];
    let complete = |p: f64| mu * taps * noise / (2.0 * nodes - mu * (taps + 2.0 + p * (nodes - 1.0)));
    let expected = [mu * taps * noise / (2.0 - mu * (taps + 2.0)), complete(0.5), complete(1.0)];
    for (found, expected) in bench.steady_db(&parts, 400, 10_000).into_iter().zip(expected) {
        assert!((found - decibels(expected)).abs() < 0.1, "{found} against {}", decibels(expected));
    }
}

#[test]
fn metropolis_and_hastings_reach_their_small_step_limits() {
    let (mu, bench) = (0.0005, independent(Bench::irregular(4)));
    let noise = bench.signals.noise_variance().unwrap();
    let limits = [noise.iter().sum::<f64>() / 36.0, 1.0 / noise.iter().map(|variance| 1.0 / variance).sum::<f64>()];
    let mut simulation = bench.simulation(&[lms(mu, json!({})), lms(mu, json!({"combine": "hastings"}))], 96, 150_000);
    simulation.steady = 30_000..=150_000;
    let tally = simulation.run(0..12, Control::default()).unwrap();
    for (algorithm, limit) in tally.algorithms.iter().zip(limits) {
        let gap = decibels(algorithm.steady.nmsd.sum / 96.0 / (mu * 2.0 * limit));
        assert!(gap.abs() < 0.3, "{gap} dB");
    }
}

#[test]
fn two_stable_nodes_diverge_under_consensus_only() {
    let bench = Bench::new(generate::line(2).unwrap(), 1, [0.01; 2]);
    let combine = json!({"matrix": {"entries": [[1, 1, 0.15], [2, 1, 0.85], [1, 2, 0.85], [2, 2, 0.15]]}});
    let parts = ["atc", "cta", "consensus"]
        .map(|s| json!({"adapt": {"lms": {"mu": [0.4, 0.6]}}, "combine": combine, "strategy": s}));
    let tally = bench.run(&parts, 50, 3000);
    assert_eq!(tally.algorithms.iter().map(|a| a.diverged_runs).collect::<Vec<_>>(), [0, 0, 50]);
    assert!(tally.algorithms[2].curve.len() < 3000 && tally.algorithms[2].curve.iter().all(|s| s.nmsd.sum.is_finite()));
}

#[test]
fn costs_match_counts_on_a_ring() {
    // Four nodes, five taps, neighbourhoods of three. An LMS sample costs 11 and combining costs 15.
    let half = json!({"round_robin": {"period": 2}});
    for (parts, expected) in [
        (json!({}), [4.0, 4.0 * 26.0, 4.0]),
        (json!({"combine": "none"}), [4.0, 44.0, 0.0]),
        (json!({"sampling": half}), [2.0, 22.0 + 60.0, 4.0]),
        (json!({"sampling": half, "censor": true}), [2.0, 22.0 + 60.0, 2.0]),
        (json!({"sampling": half, "strategy": "centralized"}), [2.0, 22.0 + 5.0, 2.0]),
        (json!({"share": "uniform"}), [4.0, 12.0 * 12.0 + 60.0, 8.0]),
        (json!({"sampling": {"dtras": {"gamma": 9, "delta_n": 100}}}), [4.0, 4.0 * (26.0 + 6.0), 4.0]),
    ] {
        let tally = Bench::new(generate::ring(4).unwrap(), 5, [0.01; 2]).run(&[lms(0.05, parts.clone())], 3, 4);
        let sums = tally.algorithms[0].curve[3];
        assert_eq!([sums.samples, sums.multiplications, sums.transmissions].map(|sum| sum / 3.0), expected, "{parts}");
    }
}
