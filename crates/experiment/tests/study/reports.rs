//! What the summary says, and what it refuses to say.

use difflab_algorithms::{Adapt, NoParameters, Node, Real, Registry, Rule, Sample, Sampling, Setup};
use difflab_experiment::{Mode, Program, RunOptions, Study, compare};

use crate::support::{INDEPENDENT, SMALL, bits, curve, document, row, run, shipped, study};

#[test]
fn divergence_is_a_result() {
    let wild = "algorithms.wild={adapt: {lms: {mu: 2}}, models: [mean_square]}";
    let results = run(SMALL, &[wild, "runs=21"]);
    let summary = row(&results, "wild", "simulation");
    assert_eq!((summary.diverged_runs, summary.converged), (21.0, false));
    assert!(summary.steady_nmsd_db.is_nan() && summary.window_nmsd_db.is_nan());
    let nmsd = &curve(&results, "wild", "simulation").nmsd_db;
    assert!(nmsd.len() < 300 && nmsd.iter().all(|level| level.is_finite()) && nmsd[nmsd.len() - 1] > 60.0);
    assert!(results.report().contains("wild diverged in 21 of 21 runs"));
    assert!(!(results.report() + &results.svg().unwrap()).contains("NaN"));
    assert_eq!(curve(&results, "a", "simulation"), curve(&run(SMALL, &["runs=21"]), "a", "simulation"));
}

#[test]
fn a_curve_that_has_not_settled_has_no_steady_state() {
    for runs in ["runs=1", "runs=3", "runs=100"] {
        let results = run(shipped("fig2"), &["algorithms.sparse.adapt.lms.mu=0.01", runs]);
        for source in ["simulation", "mean_square"] {
            let slow = row(&results, "sparse", source);
            assert!(!slow.converged && slow.steady_nmsd_db.is_nan(), "{runs}");
            assert!((slow.window_nmsd_db + 9.0).abs() < 1.5 && slow.paired_db.is_nan());
        }
        assert!(row(&results, "full", "simulation").converged, "{runs}");
        assert!(results.report().contains("has not settled"));
    }
    for crawl in [
        "algorithms.a.adapt.lms.mu=1e-7",
        "signals.change={at: 270, system: negated}",
        "algorithms.a.adapt.lms.mu={schedule: [{from: 1, value: 0.1}, {from: 299, value: 0.01}]}",
        "algorithms.a.sampling={dtras: {gamma: 25, delta_n: 1000}}",
    ] {
        let results = run(SMALL, &[crawl, "algorithms.b={adapt: {lms: {mu: 0.1}}}", "baseline=a"]);
        assert!(!row(&results, "a", "simulation").converged, "{crawl}");
        assert!(row(&results, "b", "simulation").paired_db.is_nan(), "{crawl}");
    }
}

#[test]
fn a_paired_interval_is_that_of_the_run_by_run_differences() {
    let other = "algorithms.b={adapt: {lms: {mu: 0.11}}}";
    // Run r is the same whatever the number of runs, so differences of sums give each run's level.
    let sums = |name: &str| -> Vec<f64> {
        let sum = |runs: usize| {
            runs as f64
                * libm::exp10(
                    row(&run(SMALL, &[other, &format!("runs={runs}")]), name, "simulation").window_nmsd_db / 10.0,
                )
        };
        [0.0].into_iter().chain((1..=10).map(sum)).collect()
    };
    let (a, b) = (sums("a"), sums("b"));
    let scatter: f64 =
        (0..10).map(|r| 10.0 * ((b[r + 1] - b[r]) / b[10] - (a[r + 1] - a[r]) / a[10])).map(|d| d * d).sum();
    let margin = 2.262157 * (scatter / 90.0).sqrt() * 10.0 / std::f64::consts::LN_10;

    let results = run(SMALL, &[other, "runs=10", "baseline=a"]);
    let paired = row(&results, "b", "simulation");
    assert!((paired.paired_db - 10.0 * libm::log10(b[10] / a[10])).abs() < 1e-9);
    assert!((paired.paired_high_db - paired.paired_db - margin).abs() < 1e-5);
    assert!(3.0 * margin < paired.steady_nmsd_high_db - paired.steady_nmsd_db);
}

#[test]
fn per_node_tables_add_up_to_the_network_curves() {
    let variable = "algorithms.a.adapt={variable_step: {min: 0.02, max: 0.1, memory: 0.9, gain: 0.01}}";
    let results = run(
        SMALL,
        &[
            variable,
            "record={quantities: [msd, weights, step_size]}",
            "algorithms.a.sampling={round_robin: {period: 2}}",
        ],
    );
    let power = |db: f64| libm::exp10(db / 10.0);
    let nodes = &results.tables().trajectories;
    let recorded = |node: usize, name: &str| nodes[node].recorded.get(name).unwrap();
    let mean = (0..5).map(|node| power(recorded(node, "msd_db")[99])).sum::<f64>() / 5.0;
    assert!((mean / power(curve(&results, "a", "simulation").nmsd_db[99]) - 1.0).abs() < 1e-12);
    assert!((recorded(1, "step_size")[0] - 0.1).abs() < 1e-15 && (recorded(1, "step_size")[299] - 0.02).abs() < 1e-15);
    assert_eq!(recorded(4, "w2")[299], results.tables().estimates[0].taps.get("w2").unwrap()[4]);

    let (steady, summary) = (&results.tables().node_summary[0], row(&results, "a", "simulation"));
    let mean = steady.window_msd_db.iter().map(|&db| power(db)).sum::<f64>() / 5.0;
    assert!((mean / power(summary.window_nmsd_db) - 1.0).abs() < 1e-12);
    assert!(steady.window_sampled == [0.5; 5] && (summary.total_samples - 150.0).abs() < 1e-9);
}

#[test]
fn a_disconnected_network_runs_and_says_so() {
    let results = run(SMALL, &["network={edges: [[1, 2], [3, 4], [5, 5]]}", "algorithms.a.models=[mean_square]"]);
    assert!(
        results.report().contains("disconnected: its 3 parts") && row(&results, "a", "simulation").components == 3.0
    );
}

#[test]
fn exporting_changes_no_result() {
    let exported = Study::new(document(SMALL, &[]).unwrap(), Program::default(), Mode::SimulateAndExport).unwrap();
    let exported = exported.run(RunOptions::default()).unwrap();
    assert_eq!(bits(&exported), bits(&run(SMALL, &[])));
    assert_eq!(exported.tables().exported_signals.len(), 5);
}

#[test]
fn a_long_run_keeps_its_figure_small() {
    let results = run(SMALL, &["iterations=1e6", "runs=1", "network={line: {nodes: 2}}"]);
    assert!(curve(&results, "a", "simulation").n.len() == 1_000_000 && results.svg().unwrap().len() < 1_000_000);
}

#[test]
fn a_rule_that_states_no_cost_is_not_free() {
    struct Mute;
    impl Rule for Mute {
        type Parameters = NoParameters;

        fn new(_: NoParameters, _: &Setup) -> Result<Self, difflab_algorithms::Error> {
            Ok(Self)
        }
    }
    impl Adapt for Mute {
        fn adapt<R: Real>(&self, _: &mut Node<R>, sample: &Sample<R>, estimate: &mut [R]) {
            sample.step(estimate, sample.error * 0.1);
        }
    }
    impl Sampling for Mute {
        fn sample<R: Real>(&self, node: &mut Node<R>) -> R::Mask {
            node.constant(1.0).gt(0.0)
        }
    }
    let rules = Registry::default().adapt::<Mute>("mute").sampling::<Mute>("mute");
    let others = ["algorithms.b={adapt: mute}", "algorithms.c={adapt: {lms: {mu: 0.1}}, sampling: mute}", "runs=64"];
    let study = Study::new(document(SMALL, &others).unwrap(), rules.into(), Mode::Simulate).unwrap();
    let results = study.run(RunOptions::default()).unwrap();
    // 2M + 1 to adapt, and M for each of the 15 members of the five neighbourhoods.
    assert_eq!(row(&results, "a", "simulation").steady_multiplications, 16.0);
    for name in ["b", "c"] {
        let unknown = row(&results, name, "simulation");
        assert_eq!(unknown.steady_transmissions, 1.0);
        let costs = [unknown.steady_multiplications, unknown.window_multiplications, unknown.total_multiplications];
        assert!(costs.iter().all(|cost| cost.is_nan()));
        assert!(curve(&results, name, "simulation").multiplications.is_empty());
    }
}

#[test]
fn no_control_character_reaches_the_screen() {
    let settings = [r#"title="a\e[2Jb\u009b""#, r#"algorithms.a.label="c\a\rd""#, "algorithms.a.adapt.lms.mu=1e-5"];
    let (results, other) = (run(SMALL, &settings), run(SMALL, &[]));
    let error = document(SMALL, &[r#"baseline="\e[2J""#]).and_then(study).err().unwrap();
    for text in [results.report(), results.remarks().concat(), compare(&other, &results).report(), error.to_string()] {
        assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
    }
    assert!(results.report().starts_with("a [2Jb \n") && results.remarks()[0].starts_with("c  d has not settled"));
}

#[test]
fn progress_adds_up_and_goes_on_through_long_solves() {
    let settings = [INDEPENDENT, "network={ring: {nodes: 300}}", "iterations=2"];
    let study = Study::new(document(SMALL, &settings).unwrap(), Program::default(), Mode::Predict).unwrap();
    let reports = std::sync::Mutex::new(Vec::new());
    let proceed = &|work| {
        reports.lock().unwrap().push(work);
        true
    };
    study.run(RunOptions { proceed, ..RunOptions::default() }).unwrap();
    let reports = reports.into_inner().unwrap();
    assert_eq!(reports.iter().sum::<u64>(), study.work());
    assert!(
        reports.iter().filter(|&&work| work > 0).count() > 20 && reports.iter().all(|&work| work < study.work() / 2)
    );
}
