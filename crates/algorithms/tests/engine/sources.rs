//! Each kind of input, noise and system against its definition.

use std::f64::consts::{PI, SQRT_2};

use difflab_algorithms::{Change, Control, Distribution, Filter, Generated, Process, Regressor, Trace};
use difflab_topology::generate;
use serde_json::json;

use crate::bench::Bench;

fn trace(bench: &Bench, [run, runs]: [usize; 2], iterations: usize) -> Trace {
    let parts = [json!({"adapt": {"lms": {"mu": 0}}})];
    bench.simulation(&parts, runs, iterations).trace(run, Control::default()).unwrap()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn white_noise(distribution: Distribution, layout: [usize; 2], count: usize) -> Vec<f64> {
    let mut bench =
        Bench::new(generate::line(10).unwrap(), 1, [1.0; 2]).with(|own| own.noise.distribution = distribution);
    bench.signals.system = Some(vec![0.0]);
    trace(&bench, layout, count / 10).desired
}

#[test]
fn each_noise_has_its_distribution_function() {
    let student_3 = |x: f64| 0.5 + (x / (1.0 + x * x) + libm::atan(x)) / PI;
    let student_4 = |x: f64| 0.5 + x * (x * x + 3.0) / (2.0 * libm::pow(x * x + 2.0, 1.5));
    let cases: [(Distribution, &dyn Fn(f64) -> f64); 5] = [
        (Distribution::Uniform, &|x| (0.5 + x / 12.0_f64.sqrt()).clamp(0.0, 1.0)),
        (Distribution::Laplace, &|x| 0.5 + 0.5 * (1.0 - libm::exp(-SQRT_2 * x.abs())).copysign(x)),
        (Distribution::Student(3.0), &student_3),
        (Distribution::Student(4.0), &student_4),
        (Distribution::Stable(1.0), &|x| 0.5 + libm::atan(x) / PI),
    ];
    for (distribution, share_below) in cases {
        let mut values = white_noise(distribution, [3, 8], 1_000_000);
        assert!(
            values.starts_with(&white_noise(distribution, [3, 4], 5000)),
            "{distribution:?} differs between layouts"
        );
        let lagged =
            values.windows(2).map(|pair| (share_below(pair[0].abs()) - 0.75) * (share_below(pair[1].abs()) - 0.75));
        assert!((lagged.sum::<f64>() * 48.0 / 1e6).abs() < 0.004, "{distribution:?} has memory");
        values.sort_by(f64::total_cmp);
        let gaps = values.iter().zip(0..).map(|(&x, rank)| (share_below(x) - (f64::from(rank) + 0.5) / 1e6).abs());
        // Kolmogorov's bound at the 0.1% level.
        assert!(gaps.fold(0.0, f64::max) < 1.95e-3, "{distribution:?}");
        let beyond = values.iter().filter(|&&x| share_below(x) > 1.0 - 1e-4).count();
        assert!((60..140).contains(&beyond), "{distribution:?} has {beyond} in its far tail");
    }
}

#[test]
fn stable_noise_has_its_characteristic_function() {
    for alpha in [0.7, 1.2, 1.5, 1.9] {
        let values = white_noise(Distribution::Stable(alpha), [0, 1], 1_000_000);
        for t in [0.02, 0.3, 1.0, 2.0] {
            let [real, imaginary] =
                [libm::cos, libm::sin].map(|part| values.iter().map(|x| part(t * x)).sum::<f64>() / 1e6);
            assert!(
                (real - libm::exp(-libm::pow(t, alpha))).abs() < 3e-3 && imaginary.abs() < 3e-3,
                "α = {alpha}, t = {t}"
            );
        }
    }
}

#[test]
fn a_filtered_input_is_what_its_difference_equation_makes_of_white_noise() {
    let (b, a) = ([1.0, 0.5, -0.3], [2.0, -1.8, 0.9]);
    let bench = Bench::new(generate::line(1).unwrap(), 3, [0.0; 2]).with(|own| {
        (own.input.variance, own.input.process) = (vec![4.0], Process::Filtered(Filter::new(&b, &a).unwrap()));
    });
    let (long, mut white) = (trace(&bench, [0, 1], 200_000), vec![0.0; 2]);
    for u in long.regressors.chunks(3) {
        white.push(dot(&a, u) - b[1] * white[white.len() - 1] - b[2] * white[white.len() - 2]);
    }
    for (lag, expected) in [(0, 4.0), (1, 0.0), (2, 0.0), (3, 0.0)] {
        assert!((dot(&white[200..], &white[200 + lag..]) / 2e5 - expected).abs() < 0.05, "lag {lag}");
    }
    // It is stationary from its first instant, in its oldest tap too.
    let power = bench.signals.input_variance()[0];
    assert!((dot(&long.regressors, &long.regressors) / 6e5 / power - 1.0).abs() < 0.02);
    let mut oldest = bench;
    oldest.signals.system = Some(vec![0.0, 0.0, 1.0]);
    let first = oldest.run(&[json!({"adapt": {"lms": {"mu": 0}}})], 40_000, 1).algorithms[0].curve[0].nmse / 4e4;
    assert!((first / power - 1.0).abs() < 0.03);
    assert!(Filter::new(&[1.0], &[1.0, -1.0]).is_err() && Filter::new(&[1.0], &[0.0, 1.0]).is_err());
}

#[test]
fn each_node_has_its_own_correlation_and_sees_its_own_noise() {
    let bench = Bench::new(generate::line(2).unwrap(), 2, [0.0; 2]).with(|own| {
        (own.input.process, own.input.noise_variance) = (Process::Autoregressive(vec![0.8, -0.3]), vec![0.0, 0.5]);
    });
    let (trace, system) = (trace(&bench, [0, 1], 200_000), bench.signals.system.as_ref().unwrap());
    for (k, [power, lagged, unexplained]) in [[1.0, 0.8, 0.0], [1.5, -0.3, 0.5]].into_iter().enumerate() {
        let cells = || trace.regressors.chunks(2).zip(&trace.desired).skip(k).step_by(2);
        let mean = |value: &dyn Fn(&[f64], f64) -> f64| cells().map(|(u, &d)| value(u, d)).sum::<f64>() / 2e5;
        assert!((mean(&|u, _| u[0] * u[0]) - power).abs() < 0.03 && (mean(&|u, _| u[0] * u[1]) - lagged).abs() < 0.03);
        assert!((mean(&|u, d| (d - dot(u, system)) * (d - dot(u, system))) - unexplained).abs() < 0.01);
        assert!(cells().zip(cells().skip(1)).all(|((old, _), (new, _))| old[0] == new[1]));
    }
}

#[test]
fn a_graph_filter_shifts_over_the_graph_and_constant_regressors_stay() {
    let bench = Bench::irregular(4);
    let graph = bench.network.graph.clone();
    let shifting =
        bench.clone().with(|own| own.input.regressor = Regressor::GraphFilter { graph: graph.clone(), scale: 0.4 });
    for layout in [[0, 1], [9, 11]] {
        let found = trace(&shifting, layout, 300).regressors;
        let u = |n: usize, k: usize, m: usize| found[(6 * n + k) * 4 + m];
        for (n, k, m) in (1..300).flat_map(|n| (0..6).flat_map(move |k| (1..4).map(move |m| (n, k, m)))) {
            let others = graph.neighbourhood(k).iter().map(|&i| i as usize).filter(|&i| i != k);
            assert!((u(n, k, m) - 0.4 * others.map(|i| u(n - 1, i, m - 1)).sum::<f64>()).abs() < 1e-14);
        }
        assert!(found.iter().all(|&tap| tap != 0.0));
    }
    let rows: Vec<Vec<f64>> = (0..6).map(|k| (0..4).map(|m| libm::cos(f64::from(k * m))).collect()).collect();
    let constant = bench.with(|own| own.input.regressor = Regressor::Constant(rows.clone()));
    assert_eq!(trace(&constant, [0, 1], 200).regressors, rows.concat().repeat(200));
}

#[test]
fn each_cluster_has_its_own_system_of_any_length() {
    for (taps, length) in [(3, 3), (2, 11), (10, 4)] {
        let first: Vec<f64> = (0..2 * length).map(|j| libm::sin(1.0 + j as f64)).collect();
        let mut bench = Bench::irregular(taps).with(|own| {
            own.noise.variance = vec![0.0; 6].into();
            (own.random_walk, own.changes) =
                (1e-4, vec![Change { at: 70, system: vec![9.0; 2 * length], clusters: vec![0, 1, 1, 0, 1, 0] }]);
        });
        (bench.signals.system, bench.signals.clusters) = (Some(first.clone()), vec![0, 1, 1, 0, 1, 0]);
        let (trace, whole) = (trace(&bench, [0, 1], 150), length.max(taps));
        let system = |n: usize, cluster: usize| &trace.systems[(2 * n + cluster) * whole..][..whole];
        for (n, k) in (whole..150).flat_map(|n| (0..6).map(move |k| (n, k))) {
            let past: Vec<f64> = (0..whole).map(|lag| trace.regressors[(6 * (n - lag) + k) * taps]).collect();
            let own = system(n, bench.signals.clusters[k]);
            assert!((trace.desired[6 * n + k] - dot(&past, own)).abs() < 1e-12);
            assert!((trace.algorithms[0].deviations[6 * n + k] - dot(own, own)).abs() < 1e-10);
        }
        assert!((system(68, 1)[0] - first[length]).abs() < 0.4 && (system(69, 1)[0] - 9.0).abs() < 0.4);
        assert!(system(149, 0)[0] != system(149, 1)[0] && system(149, 0)[length..].iter().all(|&tap| tap == 0.0));
    }
}

#[test]
fn a_recorded_input_is_the_same_in_each_run_and_its_noise_is_not() {
    let values: Vec<Option<f64>> = (0..40).map(|n| (n != 7).then_some(f64::from(n))).collect();
    let recorded = |own: &mut Generated| own.input.process = Process::Recorded(values.clone().into());
    let bench = Bench::new(generate::line(1).unwrap(), 2, [0.01; 2]).with(recorded);
    let [first, second] = [0, 1].map(|run| trace(&bench, [run, 8], 40));
    assert!(first.regressors == second.regressors && first.desired != second.desired);
    assert!(
        first.regressors[..6] == [0.0, 0.0, 1.0, 0.0, 2.0, 1.0] && first.usable[6..10] == [true, false, false, true]
    );
    let whole = trace(&bench.with(|own| own.input.regressor = Regressor::Independent), [0, 8], 20);
    assert!(whole.regressors[..6] == [0.0, 1.0, 2.0, 3.0, 4.0, 5.0] && whole.usable[2..5] == [true, false, true]);
}
