//! The model that is derived from a rule's formula.

use difflab_results::Reason;

use crate::support::{curve, predict, row, run};

const RING: &str = "
runs: 1000
iterations: 1500
network: {ring: {nodes: 6}}
signals:
  taps: 8
  input: {regressor: independent, variance: {uniform: [0.7, 1.3]}}
  noise: {variance: {uniform: [0.002, 0.02]}}
algorithms:
  a: {adapt: {lms: {mu: {uniform: [0.03, 0.06]}}}, sampling: {random: {p: 0.7}}, models: [formula]}
";

fn own(keys: &str) -> [String; 2] {
    [format!("rules.mine={keys}"), "algorithms.a.adapt=mine".into()]
}

#[test]
fn for_lms_it_is_the_exact_model_under_every_noise() {
    let schedule = "algorithms.a.adapt.lms.mu={schedule: [{from: 1, value: 0.1}, {from: 90, value: 0.03}]}";
    for variant in [
        &[][..],
        &["algorithms.a.strategy=cta", "signals.random_walk.variance=1e-6", "signals.change={at: 200, system: random}"],
        &["algorithms.a.strategy=consensus", "algorithms.a.link_failure=0.3", schedule],
        &["algorithms.a.strategy=incremental", "signals.input.noise=0.1"],
        &["signals.system={per_node: random}"],
        &["signals.noise.impulses={probability: 0.1, variance: 1}"],
        &["signals.noise.distribution=uniform"],
        &["signals.noise.distribution=laplace", "signals.noise.impulses={probability: 0.1, variance: 1}"],
        &["signals.noise.distribution={student: {degrees: 3}}"],
    ] {
        let results = predict(RING, &[&["algorithms.a.models=[mean_square, formula]"], variant].concat()).unwrap();
        let [exact, derived] = ["mean_square", "formula"].map(|source| curve(&results, "a", source));
        for (exact, derived) in [(&exact.nmsd_db, &derived.nmsd_db), (&exact.emse_db, &derived.emse_db)] {
            let worst = exact.iter().zip(derived).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
            assert!(derived.len() == 1500 && worst < 1e-6, "{variant:?}: {worst} dB");
        }
        let [exact, derived] = ["mean_square", "formula"].map(|source| row(&results, "a", source).limit_nmsd_db);
        assert!((exact - derived).abs() < 1e-6, "{variant:?}: {exact} against {derived}");
    }
}

#[test]
fn it_follows_rules_with_kinks_leaks_and_states() {
    let impulses = "signals.noise.impulses={probability: 0.05, variance: 10}";
    for (rule, noise) in [
        ("{nlms: {mu: 0.5, epsilon: 3}}", "seed=1"),
        ("{leaky: {mu: 0.05, leak: 0.1}}", "signals.change={at: 300, system: negated}"),
        ("{bias_compensated: {mu: 0.03}}", "signals.input.noise=0.2"),
        ("{sign_error: {mu: 0.008}}", impulses),
        ("{huber: {mu: 0.05, threshold: 0.2}}", "signals.noise={stable: {alpha: 1.2, scale: 0.05}}"),
        ("{correntropy: {mu: 0.05, width: 0.8}}", "signals.noise.distribution=laplace"),
        ("{set_membership: {bound: 0.15}}", "signals.noise.distribution=uniform"),
        ("{variable_step: {min: 0.01, max: 0.08, memory: 0.97, gain: 0.03}}", "signals.random_walk.variance=1e-6"),
    ] {
        let results = run(RING, &[&format!("algorithms.a.adapt={rule}"), noise]);
        let model = row(&results, "a", "formula");
        assert!(model.gap_steady_db.abs() < 0.25 && model.gap_worst_db.abs() < 0.75, "{rule}: {model:?}");
        assert!((model.limit_nmsd_db - model.steady_nmsd_db).abs() < 0.01, "{rule}: {model:?}");
    }
}

#[test]
fn the_form_is_recognised_however_it_is_written() {
    let level = |text: &str| {
        let settings = own(&format!("{{state: {{unused: zeros(M)}}, adapt: \"{text}\"}}"));
        predict(RING, &[&settings[0], &settings[1]]).unwrap().summary()[0].limit_nmsd_db
    };
    let plain = level("w = 0.999 * w + 0.3 * e * u / (1 + sumsq(u))");
    for text in [
        "error = d - dot(w, u)\\nw = w - 0.001 * w + u * error * 0.3 / (1 + norm(u)^2)",
        "x = 2 * u\\nw = (999 * w - 150 * (dot(u, w) - d) * x / (1 + dot(x, x) / 4)) / 1000\\nunused = abs(w)",
        "step = where(e > 0, abs(e) * u, -abs(e) * u)\\nw = 0.999 * w + 0.3 * step / (1 + dot(u, u))",
    ] {
        assert!((level(text) - plain).abs() < 1e-6, "{text}");
    }
}

#[test]
fn any_other_rule_is_refused_by_its_line() {
    let refusal = |settings: &[&str]| predict(RING, settings).unwrap_err().to_string();
    for (rule, words) in [
        ("{zero_attracting: {mu: 0.1, rho: 0.001}}", "`sign(w)` in the line `w = w - rho * sign(w) + mu * e * u`"),
        ("{total_least_squares: {mu: 0.1, ratio: 1}}", "`sumsq(w)` in the line `error = e / (sumsq(w) + ratio)`"),
        ("{ipnlms: {mu: 0.1}}", "`abs(w)` in the line `share ="),
        ("{biased: {mu: 0.1}}", "this state is a vector"),
        ("{multitask: {mu: 0.1, eta: 0.1}}", "looks beyond the node"),
        ("rls", "this one is in Rust"),
    ] {
        let message = refusal(&[&format!("algorithms.a.adapt={rule}")]);
        assert!(message.contains(words), "{message}");
    }
    for (keys, words) in [
        ("{adapt: w = w + e * u / n}", "/ n` in the line `w = w + e * u / n`: this follows n"),
        ("{adapt: w = w + 0.1 * uniform() * e * u}", "this is random"),
        ("{adapt: w = w + 0.01 * d * u}", "reads d"),
        ("{state: {s: uniform()}, adapt: w = w + 0.1 * s * e * u}", "`state.s`"),
    ] {
        let settings = own(keys);
        let message = refusal(&[&settings[0], &settings[1]]);
        assert!(message.contains(words), "{message}");
    }
    assert!(refusal(&["signals.input.correlation=0.5"]).contains("white Gaussian input"));
}

#[test]
fn where_it_cannot_hold_it_gives_no_number() {
    let (root, stable) =
        (own("{adapt: w = w + 0.05 * sqrt(e) * u}"), "signals.noise={stable: {alpha: 1.5, scale: 0.1}}");
    let pole = own("{adapt: w = w + 1e-4 * u / e}");
    let scattered = "algorithms.a.adapt={variable_step: {min: 0.005, max: 0.1, memory: 0.97, gain: 0.03}}";
    let impulses = "signals.noise.impulses={probability: 0.02, variance: 5}";
    for (settings, reason) in [
        (&["algorithms.a.adapt={lmf: {mu: 0.05}}"][..], Reason::MayDiverge),
        (&["algorithms.a.adapt={lmf: {mu: 0.3}}"], Reason::OutOfReach),
        (&[stable], Reason::InfiniteMean),
        (&[stable, "algorithms.a.adapt={lmp: {mu: 0.01, p: 1.8}}"], Reason::InfiniteMean),
        (&[&root[0], &root[1]], Reason::NotANumber),
        (&[&pole[0], &pole[1]], Reason::InfiniteMean),
        (&[scattered, impulses, "algorithms.a.combine=none"], Reason::Unconfirmed),
    ] {
        let results = predict(RING, settings).unwrap();
        let model = &results.summary()[0];
        assert_eq!(model.reason, Some(reason), "{settings:?}");
        assert!(model.window_nmsd_db.is_nan() && model.limit_nmsd_db.is_nan() && results.curves().is_empty());
    }
    assert!(run(RING, &["algorithms.a.adapt={lmf: {mu: 0.05}}"]).summary()[0].diverged_runs > 0.0);
}

#[test]
fn the_drift_model_follows_dtras_with_another_rule_and_under_impulses() {
    for rule in ["{lms: {mu: 0.04}}", "{sign_error: {mu: 0.006}}"] {
        let algorithm = format!(
            "algorithms.a={{adapt: {rule}, sampling: {{dtras: {{gamma: 10, delta_n: 300}}}}, models: [drift]}}"
        );
        let network = "network={geometric: {nodes: 16, radius: 0.7}}";
        let results = run(
            RING,
            &[
                &algorithm,
                network,
                "iterations=8000",
                "runs=256",
                "signals.noise.impulses={probability: 0.01, variance: 1}",
            ],
        );
        let model = row(&results, "a", "drift");
        assert!(
            model.gap_steady_db.abs() < 0.6 && model.gap_sampled.abs() < 0.1 && model.steady_sampled < 0.2,
            "{model:?}"
        );
    }
}

#[test]
fn a_model_is_drawn_along_the_nodes_with_or_without_a_simulation() {
    let panel = "figure.panels=[{x: node, y: emse}]";
    for results in [predict(RING, &[panel]).unwrap(), run(RING, &[panel, "runs=40"])] {
        let folder = tempfile::tempdir().unwrap();
        crate::support::save(&results, folder.path()).unwrap();
        let drawn = || std::fs::read_to_string(folder.path().join("figure.svg")).unwrap();
        let before = drawn();
        difflab_experiment::redraw(folder.path(), |_| Ok(())).unwrap();
        assert!(before.contains("Formula model") && before == drawn());
        assert_eq!(std::fs::read_to_string(folder.path().join("node_models.csv")).unwrap().lines().count(), 7);
    }
}
