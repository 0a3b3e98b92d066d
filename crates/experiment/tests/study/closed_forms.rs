//! Graph signals, several tasks, and noisy or heavy-tailed data, against closed forms.

use difflab_experiment::Results;
use difflab_results::Reason;
use difflab_results::statistics::decibels;
use difflab_topology::spectrum::{Band, Eigen, Symmetric, dot};
use difflab_topology::{Graph, generate};

use crate::support::{document, drawn, run, study};

const GRAPH: &str = "
runs: 200
iterations: 4000
steady: {from: 2000}
network: {grid: {rows: 3, columns: 4}}
signals: {input: {regressor: {graph_signal: {bandwidth: 4}}}, noise: {variance: 0.01}}
algorithms:
  a: {adapt: {lms: {mu: 0.6}}, strategy: centralized}
output: {formats: []}
";
const UNEQUAL: &str = "signals.noise.variance={uniform: [0.001, 0.02]}";

const LONE: &str = "
runs: 200
iterations: 12000
steady: {from: 4000}
network: {line: {nodes: 1}}
signals: {system: [0.6, -0.8], input: {regressor: independent}, noise: {variance: 1}}
algorithms:
  a: {adapt: {lms: {mu: 0.002}}}
output: {formats: []}
";

fn grid() -> Graph {
    generate::grid(3, 4).unwrap().graph
}

fn rows() -> Vec<Vec<f64>> {
    Band::of(&grid(), 4).unwrap().rows
}

/// Of Σ weight r rᵀ.
fn spectrum(weights: impl IntoIterator<Item = f64>) -> Eigen {
    let mut sum = Symmetric::diagonal(4, 0.0);
    rows().iter().zip(weights).for_each(|(row, weight)| sum.add_outer(weight, row));
    sum.eigen()
}

/// tr(H⁻¹G).
fn trace(probabilities: &[f64], noise: &[f64]) -> f64 {
    let Eigen { values, vectors } = spectrum(probabilities.iter().copied());
    let form =
        |row: &[f64]| values.iter().zip(&vectors).map(|(value, q)| dot(q, row) * dot(q, row) / value).sum::<f64>();
    rows().iter().enumerate().map(|(k, row)| probabilities[k] * noise[k] * form(row)).sum()
}

fn sampled(results: &Results) -> &[f64] {
    &results.tables().node_summary[0].window_sampled
}

fn noise(results: &Results) -> Vec<f64> {
    serde_json::from_value(drawn(results)["noise_variance"].take()).unwrap()
}

fn last_estimates(results: &Results, tap: &str) -> Vec<f64> {
    results.tables().estimates[0].taps.get(tap).unwrap().into()
}

#[track_caller]
fn assert_level(results: &Results, expected: f64, within: f64) {
    let gap = results.summary()[0].steady_nmsd_db - decibels(expected);
    println!("{}: {gap:+.3} dB", std::panic::Location::caller());
    assert!(gap.abs() < within, "{gap} dB");
}

#[test]
fn graph_lms_at_a_centre_and_distributed() {
    let fixed = run(GRAPH, &["algorithms.a.sampling={greedy: {size: 6}}"]);
    let mu = 0.6 / 12.0;
    let sum: f64 = spectrum(sampled(&fixed).iter().copied()).values.iter().map(|value| 1.0 / (2.0 - mu * value)).sum();
    assert_level(&fixed, mu * 0.01 * sum, 0.1);

    let p = [0.9, 0.2, 0.5, 0.7, 0.3, 0.6, 0.1, 0.8, 0.4, 0.9, 0.3, 0.6];
    let random = format!("algorithms.a.sampling={{random: {{p: {p:?}}}}}");
    let small_step = [UNEQUAL, &random, "algorithms.a.adapt.lms.mu=0.03", "iterations=30000", "steady.from=10000"];
    for more in [&[][..], &["algorithms.a.strategy=atc"]] {
        let results = run(GRAPH, &[&small_step, more].concat());
        assert_level(&results, 0.03 / 24.0 * trace(&p, &noise(&results)), 0.2);
    }
}

#[test]
fn graph_rls_is_one_filter_for_all_samples() {
    let parts =
        "algorithms.a={adapt: {graph_rls: {forgetting: 0.95}}, strategy: centralized, sampling: {greedy: {size: 7}}}";
    let results = run(GRAPH, &[UNEQUAL, parts]);
    let weights = sampled(&results).iter().zip(noise(&results)).map(|(p, noise)| p / noise);
    assert_level(&results, 0.05 / 1.95 * spectrum(weights).values.iter().map(|value| 1.0 / value).sum::<f64>(), 0.1);
    assert!((results.summary()[0].steady_transmissions - 7.0 / 12.0).abs() < 1e-12);
}

#[test]
fn a_greedy_set_grows_by_the_best_node() {
    for criterion in ["determinant", "eigenvalue"] {
        let mut set = vec![0.0; 12];
        for size in 1..=9 {
            let merit = |node: usize| {
                let values = spectrum((0..12).map(|k| if k == node { 1.0 } else { set[k] })).values;
                let counted = &values[4_usize.saturating_sub(size)..];
                if criterion == "eigenvalue" { counted[0] } else { counted.iter().product() }
            };
            let best = (0..12)
                .filter(|&k| set[k] == 0.0)
                .reduce(|best, k| if merit(k) > merit(best) * (1.0 + 1e-9) { k } else { best });
            set[best.unwrap()] = 1.0;
            let sampling = format!("algorithms.a.sampling={{greedy: {{size: {size}, criterion: {criterion}}}}}");
            match document(GRAPH, &[&sampling, "runs=1"]).and_then(study) {
                Ok(study) => assert_eq!(sampled(&study.run(Default::default()).unwrap()), set, "{criterion}, {size}"),
                Err(error) => assert!(size < 4 && error.to_string().contains("cannot be recovered"), "{error}"),
            }
        }
    }
}

#[test]
fn the_least_probabilities_meet_their_rate_and_their_msd() {
    let design = |more: &str| format!("algorithms.a.sampling={{least_sum: {{rate: 0.1{more}}}}}");
    let free = run(GRAPH, &[UNEQUAL, &design("")]);
    let level = free.summary()[0].steady_nmsd_db;
    let bound = run(GRAPH, &[UNEQUAL, &design(&format!(", msd_db: {}", level - 1.0))]);
    for results in [&free, &bound] {
        assert!((spectrum(sampled(results).iter().copied()).values[0] - 0.1).abs() < 0.003);
    }
    // The constant eigenvector has the power Σp / V, so no less than sampling all nodes alike will do.
    let sums = [&free, &bound].map(|results| sampled(results).iter().sum::<f64>());
    assert!((sums[0] - 1.2).abs() < 0.01 && sums[0] < sums[1]);
    assert_level(&bound, libm::exp10((level - 1.0) / 10.0), 0.2);
    let error = document(GRAPH, &[UNEQUAL, &design(", msd_db: -60")]).and_then(study).err().unwrap();
    assert!(error.to_string().contains("the least at this rate is -"), "{error}");
}

#[test]
fn cooperation_over_different_systems_ends_at_its_biased_mean() {
    let systems = [1.0, -1.0, 0.5, 2.0];
    let per_node = format!("signals.system={{per_node: {:?}}}", systems.map(|tap| [tap]));
    let settings =
        [&per_node, "network={star: {nodes: 4}}", "signals.noise.variance=0.001", "iterations=4000", "runs=400"];
    let results = run(
        LONE,
        &[&settings[..], &["steady.from=2000", "algorithms.a={adapt: {lms: {mu: 0.01}}, combine: uniform}"]].concat(),
    );
    let mut mean = [0.0; 4];
    for _ in 0..4000 {
        let psi: [f64; 4] = std::array::from_fn(|k| 0.99 * mean[k] + 0.01 * systems[k]);
        mean = std::array::from_fn(|k| if k == 0 { psi.iter().sum::<f64>() / 4.0 } else { (psi[0] + psi[k]) / 2.0 });
    }
    assert!(last_estimates(&results, "w1").iter().zip(mean).all(|(found, mean)| (found - mean).abs() < 0.015));
    assert_level(&results, (0..4).map(|k| (mean[k] - systems[k]) * (mean[k] - systems[k])).sum::<f64>() / 4.0, 0.1);
}

#[test]
fn the_multitask_rule_without_a_pull_is_separate_networks() {
    let clusters = "signals.system={clusters: [{nodes: [1, 2, 3], system: [1, 0]}, {system: [0, 1]}]}";
    let level = |network: &str, parts: &str| {
        run(LONE, &[clusters, network, parts, "runs=8", "iterations=200", "steady=null"]).curves()[0].nmsd_db[199]
    };
    let apart = level("network.edges=[[1, 2], [2, 3], [4, 5]]", "algorithms.a.adapt.lms.mu=0.05");
    let parts = "algorithms.a={adapt: {multitask: {mu: 0.05, eta: 0}}, combine: within_clusters}";
    assert!((level("network={ring: {nodes: 5}}", parts) - apart).abs() < 1e-9);
}

#[test]
fn noise_on_the_input_shrinks_lms_and_not_the_rules_that_know_of_it() {
    for (rule, factor) in [("lms", 0.8), ("bias_compensated", 1.0), ("total_least_squares", 1.0)] {
        let adapt = format!("algorithms.a.adapt={{{rule}: {{mu: 0.002}}}}");
        let results = run(LONE, &["signals.input.noise=0.25", "signals.noise.variance=0.1", &adapt]);
        assert!((last_estimates(&results, "w2")[0] / -0.8 - factor).abs() < 0.01, "{rule}");
    }
}

#[test]
fn a_clipped_error_has_the_level_of_its_score_under_each_noise() {
    let (edge, root, angle) = (3.0_f64.sqrt(), 2.0_f64.sqrt(), std::f64::consts::PI);
    // E f², and E f′, for f = clip(v, ±1).
    for (noise, square, slope) in [
        ("{variance: 1, distribution: uniform}", 1.0 - 2.0 / (3.0 * edge), 1.0 / edge),
        ("{variance: 1, distribution: laplace}", 1.0 - (1.0 + root) * libm::exp(-root), 1.0 - libm::exp(-root)),
        ("{variance: 1, distribution: {student: {degrees: 3}}}", 1.0 - 2.0 / angle, 0.5 + 1.0 / angle),
        ("{stable: {alpha: 1, scale: 1}}", 2.0 / angle, 0.5),
    ] {
        let results = run(
            LONE,
            &[&format!("signals.noise={noise}"), "algorithms.a.adapt={huber: {mu: 0.002, threshold: 1}}", "runs=800"],
        );
        assert_level(&results, 0.002 * square / slope, 0.2);
    }
}

#[test]
fn infinite_variance_leaves_no_nmse_and_lms_no_level() {
    let stable = ["signals.noise={stable: {alpha: 1.9, scale: 0.1}}", "runs=16"];
    for (adapt, is_finite) in [("{lms: {mu: 0.002}}", false), ("{lmp: {mu: 0.002, p: 1.5}}", true), ("rls", false)] {
        let results = run(LONE, &[&stable[..], &[&format!("algorithms.a.adapt={adapt}")]].concat());
        let (row, curve) = (&results.summary()[0], &results.curves()[0]);
        assert_eq!(row.reason, (!is_finite).then_some(Reason::InfiniteMean), "{adapt}");
        assert!(row.window_nmse_db.is_nan() && curve.nmse_db.is_empty() && row.window_emse_db < -20.0);
        assert!(results.tables().node_summary[0].window_mse_db.is_empty());
    }
    let unstable = run(LONE, &[&stable[..], &["algorithms.a.adapt.lms.mu=3"]].concat());
    assert_eq!(unstable.summary()[0].reason, Some(Reason::Diverged));
}

#[test]
fn a_moving_average_input_has_its_exact_errors() {
    let signals = "signals={system: [1, 1, 1], input: {filter: {b: [1, 0.8]}}, noise: {variance: 0}}";
    let results =
        run(LONE, &[signals, "algorithms.a.adapt.lms.mu=0.061", "iterations=3", "steady=null", "runs=2000000"]);
    for (found, exact) in results.curves()[0].nmse_db.iter().zip([8.12, 4.549241, 3.937479]) {
        assert!((found - decibels(exact)).abs() < 0.03, "{found} dB against {exact}");
    }
}

#[test]
fn a_short_filter_takes_the_rest_of_the_system_for_noise() {
    let signals = "signals={taps: 2, system: [1, 0.5, 0.25], noise: {variance: 0.01}}";
    let results = run(LONE, &[signals]);
    assert_level(&results, 0.0625, 0.1);
    assert!((results.summary()[0].steady_nmse_db - decibels(0.0725)).abs() < 0.05);
    assert!((last_estimates(&run(LONE, &[signals, "signals.taps=4"]), "w4")[0]).abs() < 0.002);
}

#[test]
fn noise_follows_its_schedule_and_an_snr_holds_for_every_input() {
    let schedule = "signals.noise.variance={schedule: [{from: 1, value: 4}, {from: 1000, value: 0.25}]}";
    let results = run(LONE, &[schedule]);
    assert_level(&results, 0.002 * 0.25, 0.2);
    assert!(results.summary()[0].settle_n > 1000.0);
    assert_eq!(run(LONE, &[schedule, "steady.from=900", "runs=8"]).summary()[0].reason, Some(Reason::Change));

    for input in [
        "{filter: {a: [1, -0.7]}}",
        "{correlation: 0.9, variance: 3}",
        "{regressor: {constant: [[2, 1]]}, noise: 1e-9}",
    ] {
        let signals = format!("signals={{system: {{per_node: [[0.6, -0.8]]}}, input: {input}, noise: {{snr_db: 0}}}}");
        let idle = [
            "algorithms.a.adapt.lms.mu=0",
            "signals.system={per_node: [[0.6, -0.8], [1, 1]]}",
            "network={line: {nodes: 2}}",
        ];
        let results =
            run(LONE, &[&signals.replace("[[2, 1]]", "[[2, 1], [0, 1]]"), idle[0], idle[1], idle[2], "runs=16"]);
        let nodes = &results.tables().node_summary[0];
        assert!(
            (0..2).all(|k| (nodes.window_mse_db[k] - nodes.window_emse_db[k] - decibels(2.0)).abs() < 0.1),
            "{input}"
        );
    }
}

#[test]
fn nodes_that_do_not_cooperate_cannot_recover_a_graph_signal() {
    let results = run(GRAPH, &["runs=8", "algorithms.a={adapt: {lms: {mu: 0.6}}, combine: none}"]);
    assert_eq!(results.summary()[0].reason, Some(Reason::Unrecoverable));
}

#[test]
fn an_infinite_mean_is_found_whichever_nodes_are_sampled() {
    let stable = ["signals.noise={stable: {alpha: 1.9, scale: 0.1}}", "network={ring: {nodes: 30}}", "runs=8"];
    for sampling in ["round_robin", "{random: {p: 0.02}}"] {
        let results = run(LONE, &[&stable[..], &[&format!("algorithms.a.sampling={sampling}")]].concat());
        assert_eq!(results.summary()[0].reason, Some(Reason::InfiniteMean), "{sampling}");
    }
}
