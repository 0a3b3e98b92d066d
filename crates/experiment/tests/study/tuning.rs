//! Tuning, against closed forms and against grids.

use std::sync::Arc;

use difflab_experiment::{Dispatch, Program, Results, RunOptions, run_task};
use difflab_results::rows::Summary;

use crate::support::{bits, document, predict, row, run, run_with, save, study};

/// Lone nodes, whose steady NMSD is μMσ_v² / (2 − μ(M + 2)).
const ALONE: &str = "
runs: 200
iterations: 2000
network: {ring: {nodes: 6}}
signals: {taps: 4, input: {regressor: independent}, noise: {variance: 0.01}}
baseline: plain
reach_db: -20
algorithms:
  plain: {adapt: {lms: {mu: 0.05}}, combine: none}
  a: {adapt: {lms: {mu: {tune: [0.0001, 2]}}}, combine: none, goal: {steady_nmsd_db: -30}}
output: {formats: [svg]}
";

fn level(mu: f64) -> f64 {
    10.0 * libm::log10(mu * 4.0 * 0.01 / (2.0 - 6.0 * mu))
}

fn tuned(row: &Summary, key: &str) -> f64 {
    row.tuned.get(&format!("tuned.{key}")).unwrap()[0]
}

#[test]
fn one_step_size_lands_on_its_closed_form_by_simulation_and_by_a_model() {
    // No model covers a strategy's formula, so the second search has none to start from.
    let unguided = ["rules.own={strategy: w = adapt(w)}", "algorithms.a.strategy=own"];
    for (results, source, most) in [
        (run(ALONE, &[]), "simulation", 4),
        (run(ALONE, &unguided), "simulation", 11),
        (predict(ALONE, &[]).unwrap(), "mean_square", 11),
    ] {
        let (row, found) = (row(&results, "a", source), &results.manifest().tuned[0]);
        assert!(
            (level(tuned(row, "adapt.lms.mu")) + 30.0).abs() < 0.1 && (row.steady_nmsd_db + 30.0).abs() < 0.1,
            "{row:?}"
        );
        assert!(found.values["adapt.lms.mu"] == tuned(row, "adapt.lms.mu") && found.candidates <= most, "{found:?}");
        assert!(row.goal_missed.is_empty() && results.report().contains("adapt.lms.mu = 0.04"));
    }
}

#[test]
fn the_report_is_a_plain_run_with_the_tuned_values_on_other_signals_than_the_search() {
    let results = run(ALONE, &["runs=8"]);
    let found = row(&results, "a", "simulation");
    let plain = run(ALONE, &["runs=8", &format!("algorithms.a.adapt.lms.mu={}", tuned(found, "adapt.lms.mu"))]);
    assert_eq!(bits(&results), bits(&plain));
    // On the signals of the search it would be within 0.015 dB at every seed.
    let seeds = run(ALONE, &["runs=8", "sweep=[{seed: [1, 2, 3, 4, 5, 6]}]"]);
    let misses = seeds.summary().iter().filter(|row| row.algorithm == "a").map(|row| (row.steady_nmsd_db + 30.0).abs());
    assert!((0.03..0.6).contains(&misses.fold(0.0, f64::max)));
}

#[test]
fn goals_follow_the_baseline_a_budget_and_a_sweep() {
    let sign = "algorithms.a={adapt: {sign_error: {mu: {tune: [0.001, 0.1]}}}, goal: {steady_nmsd_db: baseline}}";
    let figure = "figure.panels=[{y: nmsd}, {y: tuned.adapt.sign_error.mu}]";
    let results = run(ALONE, &[sign, figure, "sweep=[{algorithms.plain.adapt.lms.mu: [0.02, 0.08]}]"]);
    let svg = results.svg().unwrap();
    assert!(
        ["s μ = 0.02", "s μ = 0.08", "Tuned mu"].iter().all(|words| svg.contains(words)) && !svg.contains("No data")
    );
    assert!(results.summary().iter().filter(|row| row.algorithm == "a").all(|row| row.paired_db.abs() < 0.1));
    let folder = tempfile::tempdir().unwrap();
    save(&results, folder.path()).unwrap();
    let stored = Results::load(folder.path()).unwrap();
    assert_eq!(
        tuned(&stored.summary()[3], "adapt.sign_error.mu"),
        results.manifest().tuned[1].values["adapt.sign_error.mu"]
    );
    assert_eq!(stored.manifest().tuned, results.manifest().tuned);

    let reach = run(ALONE, &["algorithms.a.combine=metropolis", "algorithms.a.goal={reach_n: baseline}"]);
    let [own, other] = ["a", "plain"].map(|name| row(&reach, name, "simulation").reach_n);
    assert!((own / other - 1.0).abs() < 0.03);

    let dtras = "algorithms.a={adapt: {lms: {mu: 0.1}}, sampling: {dtras: {gamma: {tune: [1.5, 100]}, delta_n: 50}}, goal: {steady_sampled: 0.1}}";
    assert!((row(&run(ALONE, &[dtras]), "a", "simulation").steady_sampled / 0.1 - 1.0).abs() < 0.03);

    let partial = "algorithms.a={adapt: {lms: {mu: 0.1}}, send: {partial: {count: {tune: [0, 4]}}}, goal: {steady_bits: {max: 150}}}";
    assert_eq!(tuned(row(&run(ALONE, &[partial]), "a", "simulation"), "send.partial.count"), 2.0);
}

#[test]
fn two_parameters_do_as_well_as_a_grid() {
    let goal = "goal: {minimize: steady_nmsd_db, reach_n: {max: 200}, steady_sampled: {max: 0.5}}";
    let both = format!(
        "algorithms.a={{adapt: {{lms: {{mu: {{tune: [0.003, 0.5]}}}}}}, sampling: {{random: {{p: {{tune: [0.02, 1]}}}}}}, {goal}}}"
    );
    let found = predict(ALONE, &[&both]).unwrap();
    let axis = |low: f64, high: f64| {
        (0..30).map(|step| low * libm::pow(high / low, f64::from(step) / 29.0)).map(|x| x.min(high)).collect::<Vec<_>>()
    };
    let sweep = format!(
        "sweep=[{{algorithms.a.adapt.lms.mu: {:?}}}, {{algorithms.a.sampling.random.p: {:?}}}]",
        axis(0.003, 0.5),
        axis(0.02, 1.0)
    );
    let grid = predict(
        ALONE,
        &[&both, &sweep, "algorithms.a.goal=null", "baseline=null", "algorithms.plain=null", "output.every=1000"],
    )
    .unwrap();
    let meets = |row: &&Summary| row.reach_n <= 200.0 && row.steady_sampled <= 0.5;
    let best = grid.summary().iter().filter(meets).map(|row| row.steady_nmsd_db).fold(0.0, f64::min);
    let found = row(&found, "a", "mean_square");
    assert!(meets(&found) && found.steady_nmsd_db <= best, "{found:?} against {best}");
}

#[test]
fn what_diverges_or_has_not_settled_never_wins_and_a_missed_goal_says_so() {
    let lowest = run(ALONE, &["algorithms.a.goal={steady_nmsd_db: -60}"]);
    let found = row(&lowest, "a", "simulation");
    assert!(found.converged && (found.steady_nmsd_db - level(tuned(found, "adapt.lms.mu"))).abs() < 0.3, "{found:?}");
    assert!(lowest.report().contains("a misses its goal: steady_nmsd_db should be -60.00, and the nearest is -4"));

    let narrow = run(ALONE, &["algorithms.a.adapt.lms.mu.tune=[0.1, 0.2]"]);
    assert!(narrow.report().contains("at the end of the range with adapt.lms.mu = 0.1"), "{}", narrow.report());

    let hopeless = run(ALONE, &["algorithms.a.adapt.lms.mu.tune=[1e-7, 1e-5]"]);
    assert!(
        row(&hopeless, "a", "simulation").tuned.0.is_empty()
            && hopeless.report().contains("none of 11 candidates settles")
    );

    let adrift = run(ALONE, &["algorithms.plain.adapt.lms.mu=1e-6", "algorithms.a.goal={steady_nmsd_db: baseline}"]);
    assert!(
        adrift.report().contains("the baseline has no steady_nmsd_db (start not forgotten)"),
        "{}",
        adrift.report()
    );
}

#[test]
fn a_winner_at_the_edge_of_settling_settles_on_the_signals_of_the_report() {
    let dtras = "algorithms.a={adapt: {lms: {mu: {tune: [0.002, 0.2]}}}, sampling: {dtras: {gamma: {tune: [2, 50]}, delta_n: 100}}, goal: {reach_n: {max: 300}}}";
    let results = run(ALONE, &[dtras, "runs=16", "sweep=[{seed: [1, 2, 3, 4, 5, 6, 7, 8]}]"]);
    assert!(results.summary().iter().all(|row| row.converged && row.goal_missed.is_empty()), "{}", results.report());
}

#[test]
fn a_budget_is_kept_with_few_runs_although_settling_times_are_noisy() {
    let sparse = "algorithms.a={adapt: {lms: {mu: 0.03}}, sampling: {random: {p: {tune: [0.05, 1]}}}, goal: {steady_sampled: {max: 0.5}}}";
    let seeds = "sweep=[{seed: {from: 1, to: 16, steps: 16}}]";
    let results = run(ALONE, &[sparse, seeds, "runs=8", "iterations=1500", "signals.taps=8", "signals.input=null"]);
    assert!(
        results
            .manifest()
            .tuned
            .iter()
            .all(|tuned| tuned.values["sampling.random.p"] < 0.51 && tuned.missed.is_empty())
    );
}

#[test]
fn each_mistake_is_named_before_anything_runs() {
    for (settings, words) in [
        (&["algorithms.a.goal=null"][..], "there is no `goal`"),
        (&["algorithms.a.goal={nmsd: 3}"], "did you mean `steady_nmsd_db`?"),
        (&["algorithms.a.goal={steady_sampled: {most: 0.1}}"], "expected `max` or `min`"),
        (&["algorithms.a.goal={steady_sampled: 10}"], "a share from 0 to 1"),
        (&["algorithms.a.goal={steady_nmsd_db: {min: -30, max: -40}}"], "above `max`"),
        (&["signals.taps={tune: [2, 8]}"], "signals.taps: only the numbers of an algorithm"),
        (&["figure.panels=[{y: tuned.mu}]"], "no algorithm tunes `mu`"),
        (&["algorithms.a.goal={steady_sampled: low}"], "expected a number, `baseline`"),
        (&["algorithms.a.goal={reach_n: 50}", "reach_db=null"], "`reach_db`"),
        (&["algorithms.a.goal={reach_n: baseline}", "baseline=null"], "top-level key `baseline`"),
        (&["algorithms.a.goal={reach_n: baseline}", "baseline=a"], "the baseline itself"),
        (&["algorithms.a.adapt.lms.mu.tune=[2, 1]"], "algorithms.a.adapt.lms.mu.tune: found [2,1]"),
        (
            &["algorithms.a.adapt.lms.mu=0.1", "algorithms.a.sampling={random: {p: {tune: [0.1, 2.5]}}}"],
            "sampling.random.p",
        ),
        (&["algorithms.a.adapt={lms: {step: {tune: [0.1, 0.2]}}}"], "`step`"),
    ] {
        let message = run_with(ALONE, settings, &[]).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_cluster_tunes_and_draws_to_the_same_bits() {
    let settings = [
        "runs=16",
        "draws=3",
        "network={geometric: {nodes: 7, radius: 1}}",
        "algorithms.a.combine=null",
        "algorithms.a.goal={steady_nmsd_db: baseline}",
        "sweep=[{seed: [1, 2]}]",
    ];
    let study = Arc::new(study(document(ALONE, &settings).unwrap()).unwrap());
    let (mut dispatch, rules, mut work) = (Dispatch::new(study.clone()), Program::default().registry, 0);
    loop {
        let tasks: Vec<_> = std::iter::from_fn(|| dispatch.next_task().unwrap()).collect();
        if tasks.is_empty() {
            break;
        }
        tasks.iter().for_each(|task| work += dispatch.accept(&run_task(task, &rules).unwrap()).unwrap());
    }
    let (spread, local) = (dispatch.finish().unwrap(), study.run(RunOptions::default()).unwrap());
    assert!(bits(&spread) == bits(&local) && spread.summary() == local.summary() && work == study.work());
}

#[test]
fn reach_n_is_the_first_instant_from_which_the_curve_stays_below() {
    let results = predict(ALONE, &["algorithms.a=null", "signals.change={at: 500, system: negated}"]).unwrap();
    // From ‖2w°‖² = 4 the error falls by the factor 1 − 2μ + 6μ² at each instant.
    let floor = libm::exp10(level(0.05) / 10.0);
    let steps = libm::log((0.01 - floor) / 4.0) / libm::log(1.0 - 0.1 + 6.0 * 0.0025);
    assert_eq!(results.summary()[0].reach_n, 499.0 + steps.ceil());
    assert!(predict(ALONE, &["algorithms.a=null", "reach_db=-50"]).unwrap().summary()[0].reach_n.is_nan());
}
