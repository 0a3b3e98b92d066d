//! The engine against the models. They share no code, and with independent regressors the mean-square model is exact.

use difflab_results::Column;
use difflab_results::rows::Summary;

use crate::support::{INDEPENDENT, SMALL, curve, predict, row, run};

/// Uniform weights on an irregular graph, and a different setting at each node.
const UNEVEN: &str = "
runs: 12000
iterations: 1000
steady: {from: 800}
network: {edges: [[1, 2], [1, 3], [1, 4], [2, 3], [4, 5]]}
signals:
  taps: 8
  input: {regressor: independent, variance: [0.7, 1, 1.3, 0.8, 1.1]}
  noise: {variance: [0.002, 0.01, 0.004, 0.02, 0.001]}
algorithms:
  a:
    adapt: {lms: {mu: [0.05, 0.08, 0.04, 0.07, 0.06]}}
    sampling: {random: {p: [1, 0.5, 0.8, 0.4, 0.9]}}
    combine: uniform
    models: [mean_square]
";

#[test]
fn every_mean_square_variant_matches_simulation() {
    let (cta, nlms) = ("algorithms.a.strategy=cta", "algorithms.a.adapt={nlms: {mu: [0.4, 0.6, 0.5, 0.7, 0.5]}}");
    let (coloured, walk) = ("signals.input.correlation=0.5", "signals.random_walk.variance=1e-6");
    let change = "signals.change={at: 150, system: random}";
    let schedule = "algorithms.a.sampling.random.p={schedule: [{from: 1, value: 1}, {from: 100, value: 0.5}]}";
    for variant in [
        &[][..],
        &[cta],
        &[nlms],
        &[nlms, cta, walk, change],
        &[coloured],
        &[coloured, cta, walk, change],
        &[walk],
        &[change],
        &[schedule],
        &["signals.noise.impulses={probability: 0.2, variance: 0.03}"],
        &["algorithms.a.combine=null", "algorithms.a.strategy=centralized"],
    ] {
        let results = run(UNEVEN, variant);
        let (simulated, model) = (row(&results, "a", "simulation"), row(&results, "a", "mean_square"));
        for column in [Summary::steady_nmsd_db, Summary::steady_nmse_db, Summary::steady_emse_db] {
            assert!((column.number(simulated) - column.number(model)).abs() < 0.1, "{variant:?}: {}", column.name);
        }
        let [simulated, predicted] = ["simulation", "mean_square"].map(|source| &curve(&results, "a", source).nmsd_db);
        let worst = simulated.iter().zip(predicted).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
        assert!(worst < 0.3, "{variant:?}: {worst} dB");
    }
}

#[test]
fn the_band_covers_the_exact_model_about_95_times_in_100() {
    let results = run(UNEVEN, &["runs=100", "iterations=60000"]);
    let (simulated, exact) = (curve(&results, "a", "simulation"), row(&results, "a", "mean_square").limit_nmsd_db);
    let edges = simulated.nmsd_low_db.iter().zip(&simulated.nmsd_high_db).skip(1000);
    let coverage = edges.filter(|&(&low, &high)| low <= exact && exact <= high).count() as f64 / 59_000.0;
    assert!((0.93..0.97).contains(&coverage), "{coverage}");
}

#[test]
fn the_drift_model_follows_dtras() {
    for (gamma, delta_n) in [(3, 300), (25, 1000)] {
        let dtras = format!(
            "algorithms.a={{adapt: {{lms: {{mu: 0.05}}}}, sampling: {{dtras: {{gamma: {gamma}, delta_n: {delta_n}}}}}, models: [drift]}}"
        );
        let settings =
            ["runs=256", "iterations=7400", "steady=null", "network={geometric: {nodes: 20, radius: 0.6}}", &dtras];
        let signals =
            "signals={taps: 10, input: {regressor: independent}, noise: {variance: {uniform: [0.001, 0.01]}}}";
        let results = run(UNEVEN, &[&settings[..], &[signals]].concat());
        let gap = |column: Column<Summary>| column.number(row(&results, "a", "drift")).abs();
        assert!(
            gap(Summary::gap_switch) < 0.015 && gap(Summary::gap_steady_db) < 0.6 && gap(Summary::gap_sampled) < 0.15
        );
    }
}

#[test]
fn predict_picks_the_best_model_that_applies() {
    let dtras = "{adapt: {lms: {mu: 0.1}}, sampling: {dtras: {gamma: 9, delta_n: 50}}";
    let (linked, alone) = (format!("algorithms.b={dtras}}}"), format!("algorithms.c={dtras}, combine: none}}"));
    let results = predict(
        SMALL,
        &[&linked, &alone, "algorithms.d={adapt: rls}", "algorithms.e={adapt: {sign_error: {mu: 0.01}}}"],
    )
    .unwrap();
    let sources: Vec<_> = results.summary().iter().map(|row| row.source.key()).collect();
    assert_eq!(sources, ["mean_square", "drift", "step", "formula"]);
    assert!(predict(SMALL, &["algorithms.a.adapt=rls"]).unwrap_err().to_string().contains("this one is in Rust"));
}

#[test]
fn a_lone_node_has_its_closed_forms_and_an_unstable_one_has_no_number() {
    let stable = predict(SMALL, &[INDEPENDENT, "algorithms.a.combine=none"]).unwrap();
    let model = row(&stable, "a", "mean_square");
    assert!((model.limit_nmsd_db - 10.0 * libm::log10(0.1 * 3.0 * 0.01 / 1.5)).abs() < 1e-9);
    assert!((model.max_step_scale - 4.0).abs() < 1e-6);

    let unstable =
        predict(SMALL, &[INDEPENDENT, "algorithms.a.combine=none", "algorithms.a.adapt.lms.mu=0.401"]).unwrap();
    let model = row(&unstable, "a", "mean_square");
    assert!(model.limit_nmsd_db.is_nan() && model.steady_nmsd_db.is_nan());
    assert!(model.stable == Some(false) && unstable.report().contains("unstable"));
}

#[test]
fn noise_follows_from_the_signal_to_noise_ratio() {
    let variance = |noise: &str| {
        let signals = format!("signals={{system: [1, 2], input: {{variance: 3, correlation: 0.5}}, noise: {noise}}}");
        crate::support::drawn(&run(SMALL, &[&signals, "iterations=1"]))["noise_variance"][0].as_f64().unwrap()
    };
    // The output power is 3 (1 + 4 + 2 × 0.5 × 2).
    assert!((variance("{snr_db: 20}") - 0.21).abs() < 1e-15);
    assert!((variance("{snr_db: 20, reference: input}") - 0.03).abs() < 1e-15);
}

#[test]
fn every_extension_of_the_exact_model_matches_simulation_at_every_node() {
    let a = |setting: &str| format!("algorithms.a.{setting}");
    let (cta, consensus, share, failing) =
        (&a("strategy=cta"), &a("strategy=consensus"), &a("share=metropolis"), &a("link_failure=0.4"));
    let (noisy, partial) =
        (&a("link_noise.variance={uniform: [1e-5, 1e-3]}"), &a("send={random_partial: {count: [1, 2, 3, 1, 4]}}"));
    let (incremental, centralized, unlinked) =
        (&a("strategy=incremental"), &a("strategy=centralized"), &a("combine=null"));
    let (nlms, start) = (
        &a("adapt={nlms: {mu: 0.4}}"),
        &a("start={per_node: [[1,0,0,0], [0,2,0,0], [0,0,0,0], [1,1,1,1], [0,0,0,3]]}"),
    );
    let (coloured, each) = ("signals.input.correlation=0.5", "signals.input.correlation=[0.7, 0, -0.5, 0.2, 0.4]");
    let (walk, systems) = ("signals.random_walk.variance=1e-5", "signals.system={per_node: random}");
    let clusters = "signals.system={clusters: [{nodes: [4, 5]}, {}]}";
    let regrouped = "signals.change={at: 40, system: {clusters: [{nodes: [5]}, {nodes: [2]}, {}]}}";
    let constant = "signals.input={regressor: {constant: [[2,0,1,0], [0,2,0,1], [1,1,-2,0], [0,1,1,-2], [1,-1,1,1]]}}";
    let one_way = "network={arcs: [[1, 2], [2, 1], [2, 3], [3, 4], [4, 5], [5, 1], [1, 4]]}";
    let louder = "signals.noise.variance={schedule: [{from: 1, value: 0.01}, {from: 60, value: 0.1}]}";
    let variants: [&[&str]; 20] = [
        &[share],
        &[share, nlms, systems],
        &[share, each, consensus],
        &[consensus, failing, noisy],
        &[incremental, unlinked, walk, coloured],
        &[incremental, unlinked, clusters],
        &[centralized, unlinked, constant],
        &[centralized, unlinked, systems, walk],
        &[failing, cta, start],
        &[failing, one_way, partial, noisy],
        &[noisy, cta, louder],
        &[partial, cta, systems],
        &[partial, coloured, failing],
        &[partial, constant, clusters],
        &[clusters, regrouped, walk, coloured],
        &[constant, share],
        &[constant, cta, walk],
        &[each, walk, "signals.change={at: 40, system: random}"],
        &["signals.input.noise=[0.1, 0, 0.3, 0.05, 0.2]", walk, start],
        &["signals.input.noise=0.1", nlms, clusters],
    ];
    for variant in variants {
        let results = run(UNEVEN, &[&["signals.taps=4", "iterations=400", "steady.from=200"], variant].concat());
        let (simulated, model) = (&results.tables().node_summary[0], &results.tables().node_models[0]);
        for (a, b) in
            [(&simulated.window_msd_db, &model.window_msd_db), (&simulated.window_emse_db, &model.window_emse_db)]
        {
            assert!(
                a.len() == 5 && a.iter().zip(b).all(|(a, b)| (a - b).abs() < 0.1),
                "{variant:?}: {a:?} against {b:?}"
            );
        }
        let worst = row(&results, "a", "mean_square").gap_worst_db;
        assert!(worst.abs() < 0.25, "{variant:?}: {worst} dB");

        let long =
            predict(UNEVEN, &[&["signals.taps=4", "iterations=6000", "steady.from=5990"], variant].concat()).unwrap();
        let model = row(&long, "a", "mean_square");
        // Systems that walk apart have no limit.
        if !(variant.contains(&walk)
            && variant.iter().any(|key| key.starts_with("signals.system") || key.contains("input.noise")))
        {
            assert!((model.limit_nmsd_db - model.window_nmsd_db).abs() < 1e-6, "{variant:?}: {model:?}");
            for (factor, is_stable) in
                [(0.97, true), (1.03, false)].into_iter().filter(|_| !variant.contains(&nlms.as_str()))
            {
                let steps = [0.05, 0.08, 0.04, 0.07, 0.06].map(|mu| mu * factor * model.max_step_scale);
                let settings =
                    ["signals.taps=4", "iterations=30000", "steady=null", &a(&format!("adapt.lms.mu={steps:?}"))];
                let near = predict(UNEVEN, &[&settings, variant].concat()).unwrap();
                assert_eq!(!near.summary()[0].has_diverged(), is_stable, "{variant:?} at {factor} of its limit");
            }
        }
    }
}
