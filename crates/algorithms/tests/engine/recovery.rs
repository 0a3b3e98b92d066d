//! DTRAS with estimated noise: as good as with known noise, and quick to recover from a change.

use difflab_algorithms::{Change, Sums, stream};
use difflab_topology::generate;
use serde_json::{Value, json};

use crate::bench::{Bench, decibels};

fn paper(noise: [f64; 2]) -> Bench {
    Bench::new(generate::geometric(20, 0.6, &mut stream(1, "network", 0)).unwrap(), 10, noise)
}

fn dtras(mu: f64, delta_n: usize, noise: &str) -> Value {
    json!({"adapt": {"lms": {"mu": mu}}, "sampling": {"dtras": {"gamma": 25, "delta_n": delta_n, "noise": noise}}})
}

fn flipped(bench: Bench, at: usize) -> Bench {
    let system = bench.signals.system.iter().flatten().map(|w| -w).collect();
    bench.with(|signals| signals.changes = vec![Change { at, system, clusters: Vec::new() }])
}

#[test]
fn estimated_noise_ends_within_a_decibel_of_known_noise() {
    let steady = paper([0.001, 0.01]).steady_db(&[dtras(0.1, 100, "known"), dtras(0.1, 100, "estimated")], 400, 3000);
    assert!((steady[0] - steady[1]).abs() < 1.0, "{steady:?}");
}

#[test]
fn recovery_takes_at_most_twice_as_long_as_with_full_sampling() {
    let lone = Bench::new(generate::line(1).unwrap(), 10, [0.005; 2]);
    for (bench, mu, delta_n, at, level) in [
        (paper([0.001, 0.01]), 0.1, 100, 1500, -20.0),
        (paper([0.001, 0.01]), 0.01, 1000, 6000, -20.0),
        (paper([1e-6; 2]), 0.1, 100, 1500, -20.0),
        (paper([0.0; 2]), 0.1, 100, 1500, -20.0),
        (paper([0.1, 0.4]), 0.01, 1000, 6000, -20.0),
        (lone, 0.01, 1000, 6000, -20.0),
        (paper([0.001, 0.01]), 0.01, 100, 4000, -40.0),
        (paper([0.1, 0.4]), 0.01, 100, 4000, -20.0),
        (paper([0.1, 0.4]), 0.003, 100, 4000, -20.0),
        (paper([0.02, 0.05]), 0.01, 50, 4000, -30.0),
    ] {
        let parts = [json!({"adapt": {"lms": {"mu": mu}}}), dtras(mu, delta_n, "estimated")];
        let tally = flipped(bench, at).run(&parts, 104, at + 1500);
        let recovery = |curve: &[Sums]| curve[at..].iter().position(|sums| decibels(sums.nmsd.sum / 104.0) < level);
        let [full, sparse] = [0, 1].map(|index| recovery(&tally.algorithms[index].curve));
        assert!(sparse.is_some_and(|sparse| sparse <= 2 * full.unwrap()), "μ = {mu}: {sparse:?} against {full:?}");
    }
}

#[test]
fn a_change_that_is_only_moderately_above_the_noise_still_restarts_sampling() {
    let tally = flipped(paper([0.1, 0.4]), 2000).run(&[dtras(0.1, 100, "estimated")], 104, 2100);
    let share = |n: usize| tally.algorithms[0].curve[n - 1].samples / (104.0 * 20.0);
    assert!(share(1999) < 0.05 && share(2060) > 0.25, "{} then {}", share(1999), share(2060));
}

#[test]
fn the_scale_of_the_signals_changes_no_decision() {
    let decisions = |scale: f64| {
        let mut bench = paper([0.001 * scale * scale, 0.01 * scale * scale]);
        bench.signals.system.iter_mut().flatten().for_each(|w| *w *= scale);
        let parts = [dtras(0.1, 100, "known"), dtras(0.1, 100, "estimated")];
        let trace = flipped(bench, 700).simulation(&parts, 1, 1400).trace(0, Default::default()).unwrap();
        trace.algorithms.into_iter().map(|algorithm| algorithm.sampled).collect::<Vec<_>>()
    };
    assert!(decisions(1.0) == decisions(1024.0) && decisions(1.0) == decisions(1.0 / 1024.0));
}

#[test]
fn adaptive_weights_learn_and_relearn_when_nodes_seldom_adapt() {
    let bench = Bench::irregular(6)
        .with(|signals| signals.changes = vec![Change { at: 3000, system: vec![-0.4; 6], clusters: Vec::new() }]);
    let lms = json!({"lms": {"mu": 0.05}});
    let (random, dtras) = (json!({"random": {"p": 0.1}}), json!({"dtras": {"gamma": 10, "delta_n": 200}}));
    for (adapt, sampling, censor) in [
        (&lms, &random, false),
        (&lms, &random, true),
        (&lms, &dtras, false),
        (&lms, &dtras, true),
        (&lms, &json!({"as": {"beta": 0.05, "delta_n": 200}}), false),
        (&json!({"set_membership": {"bound": 0.15}}), &json!("always"), false),
    ] {
        let with = |combine| json!({"adapt": adapt, "sampling": sampling, "combine": combine, "censor": censor});
        let alone = json!({"adapt": adapt, "sampling": sampling, "combine": "none"});
        let parts = [with(json!({"adaptive": {"nu": 0.2}})), with(json!("metropolis")), alone];
        let [adaptive, metropolis, alone] = bench.steady_db(&parts, 32, 9000)[..] else { panic!("three were run") };
        assert!(
            adaptive < alone - 2.0 && adaptive < metropolis + 2.0,
            "{}: {adaptive}, {metropolis}, {alone}",
            parts[0]
        );
    }
}
