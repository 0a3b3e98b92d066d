//! Steady levels: given where a curve has settled, and withheld with the reason where it has not.

use rand::{RngExt, SeedableRng};

use difflab_experiment::Results;
use difflab_results::Reason;
use difflab_results::rows::Summary;

use crate::support::{INDEPENDENT, SMALL, row, run, run_with, shipped};

fn reason(results: &Results) -> &str {
    let row = row(results, "a", "simulation");
    let has_steady = !row.steady_nmse_db.is_nan();
    assert_eq!(has_steady, row.reason.is_none());
    row.reason.map_or("", Reason::key)
}

/// Five nodes' recordings of one system, with noise of variance 0.01, and `desired` missing after `usable` rows.
fn recording(seed: u64, correlation: f64, usable: usize, settings: &[&str]) -> Results {
    let mut generator = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    let mut normal = || (0..12).map(|_| generator.random::<f64>()).sum::<f64>() - 6.0;
    let (mut lines, mut input, mut desired) = ([[0.0; 4]; 5], String::new(), String::new());
    for n in 0..2000 {
        for (line, end) in lines.iter_mut().zip([",", ",", ",", ",", "\n"]) {
            *line = [
                correlation * line[0] + (1.0 - correlation * correlation).sqrt() * normal(),
                line[0],
                line[1],
                line[2],
            ];
            let response = 0.5 * (line[0] - line[1] + line[2] + line[3]) + 0.1 * normal();
            input += &format!("{}{end}", line[0]);
            desired += &format!("{}{end}", if n < usable { response } else { f64::NAN });
        }
    }
    let recorded = ["runs=null", "iterations=null", "signals={taps: 4, recorded: {input: u.csv, desired: d.csv}}"];
    let files = [("u.csv", input.as_bytes()), ("d.csv", desired.as_bytes())];
    run_with(SMALL, &[&recorded, settings].concat(), &files).unwrap()
}

#[test]
fn a_curve_that_only_looks_flat_has_not_forgotten_its_start() {
    let dtras = "algorithms.a={adapt: {lms: {mu: 0.05}}, sampling: {dtras: {gamma: 50, delta_n: 30}}}";
    let signals = "signals={taps: 10, noise: {variance: {uniform: [0.001, 0.01]}}}";
    let collapsing = "algorithms.a.adapt={variable_step: {min: 1e-6, max: 0.1, memory: 0.99, gain: 0}}";
    let creeping = "algorithms.a.adapt={variable_step: {min: 0.001, max: 0.1, memory: 0.99999, gain: 0}}";
    let frozen_in = "algorithms.a.adapt.lms.mu={schedule: [{from: 1, value: 0.1}, {from: 1400, value: 1e-5}]}";
    for settings in [
        &["signals.input.correlation=0.99", "algorithms.a.adapt.lms.mu=0.0005"][..],
        &["signals.input.correlation=0.999", "algorithms.a.adapt.lms.mu=0.01", "runs=1"],
        &["network={geometric: {nodes: 20, radius: 0.6}}", signals, dtras, "iterations=3000"],
        &[collapsing],
        &[creeping],
        &[frozen_in],
        &["algorithms.a.adapt={rls: {forgetting: 1}}"],
    ] {
        let results = run(SMALL, &[&["iterations=2000", "runs=24"], settings].concat());
        assert_eq!(reason(&results), "start not forgotten", "{settings:?}");
    }
}

#[test]
fn a_recording_is_steady_only_at_its_long_run_level() {
    let mut steady = 0;
    for seed in 0..10 {
        for (correlation, slow) in [(0.0, "0.0005"), (0.0, "1e-8"), (0.98, "0.005")] {
            let results = recording(seed, correlation, 2000, &[&format!("algorithms.a.adapt.lms.mu={slow}")]);
            assert_eq!(reason(&results), "start not forgotten", "{seed}, {correlation}, {slow}");
        }
        let fast = recording(seed, 0.0, 2000, &["algorithms.a.adapt.lms.mu=0.02"]);
        let level = row(&fast, "a", "simulation").steady_nmse_db;
        steady += usize::from((level + 20.0).abs() < 0.5);
    }
    assert_eq!(steady, 10);
}

#[test]
fn what_has_not_settled_still_shows_its_window_with_a_mark() {
    let results = run(SMALL, &["algorithms.a.adapt.lms.mu=1e-4"]);
    let (row, report) = (row(&results, "a", "simulation"), results.report());
    assert_eq!([row.window_multiplications, row.window_transmissions], [16.0, 1.0]);
    let level = format!("{:.2}*", row.window_nmsd_db);
    assert!([&*level, "1.0000*", "16.0*", "* not settled"].iter().all(|text| report.contains(text)), "{report}");
}

#[test]
fn a_window_without_a_usable_sample_says_so() {
    let results = recording(1, 0.0, 1500, &[]);
    assert!(reason(&results) == "no usable sample" && results.report().contains("holds no usable sample"));

    let series = "1.5\n0.5\n2.5\n".repeat(20) + &"NaN\n".repeat(40);
    let settings =
        ["runs=null", "iterations=null", "network={line: {nodes: 1}}", "signals={taps: 2, recorded: {series: t}}"];
    let results = run_with(SMALL, &settings, &[("t", series.as_bytes())]).unwrap();
    assert_eq!(row(&results, "last_value", "simulation").reason, Some(Reason::NoSamples));
}

#[test]
fn steady_levels_are_those_of_the_exact_model_and_are_rarely_withheld() {
    let seeds = format!("sweep=[{{seed: {:?}}}, {{runs: [1, 4, 24]}}]", Vec::from_iter(1..=100));
    let settings = [INDEPENDENT, "iterations=2000", "runs=null", &seeds, "algorithms.a.models=[mean_square]"];
    let results = run(SMALL, &[&settings[..], &["output.every=2000"]].concat());
    let error = |pair: &[Summary]| (pair[0].steady_nmsd_db - pair[1].limit_nmsd_db).abs();
    let errors: Vec<f64> = results.summary().chunks(2).map(error).collect();
    assert!(errors.iter().filter(|&&error| error > 1.0).count() <= 3);
    let withheld = [0, 1, 2].map(|axis| errors[axis..].iter().step_by(3).filter(|error| error.is_nan()).count());
    // One run of this length has a standard error of 0.4 dB, which is at the edge of what is given.
    assert!(withheld[0] <= 50 && withheld[1] <= 5 && withheld[2] <= 1, "{withheld:?}");
}

#[test]
fn a_biased_rule_and_one_that_never_meets_its_twin_exactly_settle_too() {
    for adapt in ["{leaky: {mu: 0.05, leak: 0.2}}", "{sign_error: {mu: 0.01}}", "{rls: {forgetting: 0.98}}"] {
        let results = run(SMALL, &[&format!("algorithms.a.adapt={adapt}"), "iterations=3000", "runs=16"]);
        assert_eq!(reason(&results), "", "{adapt}");
    }
}

#[test]
fn a_single_run_of_sparse_sampling_is_too_noisy_to_be_a_level() {
    // Its mean over the window scatters by 1.3 dB.
    let seeds = format!("sweep=[{{seed: {:?}}}]", Vec::from_iter(1..=100));
    let results = run(
        shipped("fig2"),
        &[
            "runs=1",
            "algorithms.full=null",
            "baseline=null",
            "algorithms.sparse=null",
            "algorithms.dtras.models=null",
            &seeds,
        ],
    );
    let steady = results.summary().iter().filter(|row| row.reason.is_none()).count();
    assert!(results.summary().len() == 100 && steady <= 3, "{steady}");
}

#[test]
fn a_curve_settles_after_the_last_change_and_where_its_model_does() {
    for change in [
        "signals.change={at: 1000, system: negated}",
        "algorithms.a.adapt.lms.mu={schedule: [{from: 1, value: 0.1}, {from: 1000, value: 0.02}]}",
    ] {
        let results =
            run(SMALL, &[INDEPENDENT, "iterations=2000", "runs=400", "algorithms.a.models=[mean_square]", change]);
        let [simulated, exact] = ["simulation", "mean_square"].map(|source| row(&results, "a", source).settle_n);
        assert!(exact > 1030.0 && (simulated - exact).abs() < 0.2 * (exact - 1000.0), "{simulated} against {exact}");
    }
}

#[test]
fn a_recording_settles_where_its_mean_does_and_not_at_a_lucky_sample() {
    // The excess error falls as (1 − μ)²ⁿ from 1, and is within 1 dB of the noise once it is 0.26 × 0.01.
    let expected = libm::log(0.0026) / (2.0 * libm::log(1.0 - 0.006));
    for seed in 0..10 {
        let results = recording(seed, 0.0, 2000, &["algorithms.a.adapt.lms.mu=0.006"]);
        let found = row(&results, "a", "simulation").settle_n;
        assert!((found / expected - 1.0).abs() < 0.15, "{found} against {expected}");
    }
}

#[test]
fn an_error_that_is_still_growing_in_slow_modes_is_not_steady() {
    let low_pass = "signals={system: [0.25, 0.25, 0.25, 0.25], input: {correlation: 0.99}, noise: {variance: 0.1}}";
    let results = run(SMALL, &[low_pass, "iterations=1000", "runs=100", "algorithms.a.adapt.lms.mu=0.01"]);
    assert_eq!(reason(&results), "start not forgotten");
}

#[test]
fn lone_nodes_are_judged_by_their_own_systems() {
    // Two nodes whose systems cancel, so that the one filter that fits both is where they start.
    let input: Vec<f64> = (0..4000).map(|n| libm::sin(f64::from(n * n))).collect();
    let table =
        |row: &dyn Fn(usize) -> [f64; 2]| (0..4000).map(row).map(|[a, b]| format!("{a:e},{b:e}\n")).collect::<String>();
    let noise = |n: usize| 0.1 * libm::sin(0.7 * (n * n) as f64);
    let (u, d) = (table(&|n| [input[n]; 2]), table(&|n| [input[n] + noise(n), noise(n) - input[n]]));
    for (step, expected) in [("1e-6", "start not forgotten"), ("0.003", "")] {
        let algorithm = format!("algorithms.a={{adapt: {{lms: {{mu: {step}}}}}, combine: none}}");
        let signals = "signals={taps: 1, recorded: {input: u, desired: d}}";
        let settings = ["runs=null", "iterations=null", "network={line: {nodes: 2}}", signals, &algorithm];
        assert_eq!(reason(&run_with(SMALL, &settings, &[("u", u.as_bytes()), ("d", d.as_bytes())]).unwrap()), expected);
    }
}

#[test]
fn each_cause_has_its_reason() {
    let uneven = "signals.noise.variance=[0.001, 0.001, 0.01, 0.01, 0.01]";
    let rare = "signals.noise.impulses={probability: 1e-6, variance: 1e4}";
    let repeated = "algorithms.a.adapt.lms.mu={schedule: [{from: 1, value: 0.1}, {from: 3400, value: 0.1}]}";
    for (settings, expected) in [
        (
            &["network={line: {nodes: 5}}", uneven, "algorithms.a.sampling={as: {beta: 0.02, delta_n: 3000}}"][..],
            "still sampling",
        ),
        (&["signals.noise.variance=0"], "rounding floor"),
        (&[rare], "too noisy"),
        (&[repeated], ""),
    ] {
        assert_eq!(reason(&run(SMALL, &[&["iterations=3500"], settings].concat())), expected, "{settings:?}");
    }
}

#[test]
fn a_short_window_does_not_move_the_arrival() {
    let arrival = |window| {
        let settings = [
            "network={ring: {nodes: 10}}",
            "signals.taps=10",
            "iterations=2000",
            "algorithms.a.adapt.lms.mu=0.05",
            window,
        ];
        row(&run(SMALL, &settings), "a", "simulation").settle_n
    };
    assert!((arrival("steady={from: 1990}") / arrival("steady=null") - 1.0).abs() < 0.15);
}

/// At the shorter length the window's expected level is still 1.1 dB above the long run's −50 dB.
#[test]
fn noise_does_not_excuse_the_tail_of_a_slow_mode() {
    let slow = "
runs: 32
network: {ring: {nodes: 4}}
signals: {taps: 4, input: {correlation: 0.99}, noise: {variance: 0.01}}
algorithms: {a: {adapt: {lms: {mu: 0.002}}}}
output: {every: 1000}
";
    assert_eq!(reason(&run(slow, &["iterations=600000"])), "start not forgotten");
    assert!((run(slow, &["iterations=1200000"]).summary()[0].steady_nmsd_db + 50.0).abs() < 0.5);
}
