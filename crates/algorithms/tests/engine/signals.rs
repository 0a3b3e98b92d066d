//! The signals have the structure and the statistics that were asked for.

use difflab_algorithms::{Change, Control, Impulses, Process, Recorded, Regressor, Source, Trace};
use difflab_topology::generate;
use serde_json::json;

use crate::bench::Bench;

fn trace(bench: &Bench, iterations: usize) -> Trace {
    let parts = [json!({"adapt": {"lms": {"mu": 0.01}}, "sampling": {"random": {"p": 0.3}}, "link_failure": 0.2})];
    bench.simulation(&parts, 1, iterations).trace(0, Control::default()).unwrap()
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.collect();
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
fn a_delay_line_starts_full_and_shifts_at_every_instant() {
    for taps in [2, 5, 150] {
        let trace = trace(&Bench::irregular(taps), 400);
        let rows: Vec<_> = trace.regressors.chunks(taps).collect();
        assert!(trace.regressors.iter().all(|&u| u != 0.0));
        assert!(rows.iter().zip(&rows[6..]).all(|(old, new)| old[..taps - 1] == new[1..]));
    }
}

#[test]
fn a_longer_experiment_begins_with_the_signals_of_a_shorter_one() {
    let (short, long) = (trace(&Bench::irregular(3), 21), trace(&Bench::irregular(3), 300));
    assert!(
        long.desired.starts_with(&short.desired) && long.algorithms[0].errors.starts_with(&short.algorithms[0].errors)
    );
}

#[test]
fn input_noise_coins_and_walk_have_their_statistics() {
    for regressor in [Regressor::DelayLine, Regressor::Independent] {
        let bench = Bench::new(generate::line(2).unwrap(), 3, [0.0; 2]).with(|signals| {
            (signals.input.variance, signals.noise.variance) = (vec![1.0, 4.0], vec![0.0, 0.25].into());
            signals.input.process = Process::Autoregressive(vec![0.6; 2]);
            (signals.input.regressor, signals.random_walk) = (regressor.clone(), 1e-4);
            signals.noise.impulses = Some(Impulses { probability: 0.1, variance: vec![9.0, 0.0] });
        });
        let (steps, trace) = (200_000, trace(&bench, 200_001));
        let u = |n: usize, k: usize, j: usize| trace.regressors[(2 * n + k) * 3 + j];
        let v = |n: usize, k: usize| {
            trace.desired[2 * n + k] - (0..3).map(|j| u(n, k, j) * trace.systems[3 * n + j]).sum::<f64>()
        };
        let step = |n: usize| trace.systems[3 * n + 3] - trace.systems[3 * n];
        let over_time = |value: &dyn Fn(usize) -> f64| mean((0..steps).map(value));
        let across_instants = if regressor == Regressor::DelayLine { 0.6 } else { 0.0 };
        for (name, found, expected) in [
            ("input power", over_time(&|n| u(n, 1, 2) * u(n, 1, 2) / 4.0), 1.0),
            ("lag 1", over_time(&|n| u(n, 0, 0) * u(n, 0, 1)), 0.6),
            ("lag 2", over_time(&|n| u(n, 0, 0) * u(n, 0, 2)), 0.36),
            ("next instant", over_time(&|n| u(n, 0, 0) * u(n + 1, 0, 0)), across_instants),
            ("other node", over_time(&|n| u(n, 0, 0) * u(n, 1, 0) / 2.0), 0.0),
            ("noise power", over_time(&|n| v(n, 1) * v(n, 1) / 0.25), 1.0),
            ("impulse rate", over_time(&|n| f64::from(v(n, 0).abs() > 1e-9) / 0.4), 0.25),
            ("impulse power", over_time(&|n| v(n, 0) * v(n, 0) / 3.6), 0.25),
            ("walk", over_time(&|n| step(n) * step(n) / 1e-4), 1.0),
            ("sampling", over_time(&|n| f64::from(trace.algorithms[0].sampled[2 * n])), 0.3),
            ("links", over_time(&|n| f64::from(trace.algorithms[0].links_up[n])), 0.8),
        ] {
            // Each is scaled to a standard error of at most 0.005.
            assert!((found - expected).abs() < 0.02, "{name}: {found} against {expected}");
        }
    }
}

#[test]
fn a_run_has_the_same_signals_in_either_layout() {
    let parts = [json!({"adapt": {"lms": {"mu": 0.01}}, "sampling": {"random": {"p": 0.3}}})];
    let [few, many] =
        [2, 20].map(|runs| Bench::irregular(12).simulation(&parts, runs, 100).trace(1, Control::default()).unwrap());
    assert!(few.regressors == many.regressors && few.algorithms[0].sampled == many.algorithms[0].sampled);
    assert!(few.desired.iter().zip(&many.desired).all(|(a, b)| (a - b).abs() < 1e-14));
}

#[test]
fn a_change_takes_effect_at_its_own_sample() {
    let bench = Bench::irregular(1)
        .with(|signals| signals.changes = vec![Change { at: 70, system: vec![5.0], clusters: Vec::new() }]);
    assert_eq!(trace(&bench, 200).systems, [vec![1.0; 69], vec![5.0; 131]].concat());
}

#[test]
fn a_missing_value_is_neither_used_nor_measured_while_it_is_needed() {
    let mut bench = Bench::new(generate::line(1).unwrap(), 2, [0.0; 2]);
    let input = vec![Some(1.0), None, Some(2.0), Some(1.0), Some(3.0)].into();
    let desired = vec![Some(1.0), Some(7.0), Some(7.0), Some(2.0), None].into();
    bench.signals.source = Source::Recorded(Recorded { nodes: 1, input, desired, noise_variance: None });
    let tally = &bench.run(&[json!({"adapt": {"lms": {"mu": 0.5}}})], 1, 5).algorithms[0];
    // w = (0.5, 0) after n = 1. At n = 4, u = (1, 2) and e = 1.5.
    assert_eq!(tally.estimates, [1.25, 1.5]);
    assert_eq!(format!("{:?}", tally.curve.iter().map(|s| s.nmse).collect::<Vec<_>>()), "[1.0, NaN, NaN, 2.25, NaN]");
}
