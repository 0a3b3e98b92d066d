//! Sweeps, and cutting a study into tasks.

use std::sync::Arc;

use difflab_experiment::{Dispatch, Program, RunOptions, run_task};
use difflab_results::rows::Curve;
use difflab_results::{Row, Values};

use crate::support::{SMALL, bits, curve, document, run, study};

const SWEEP: &str = "sweep=[{seed: [1, 2, 3]}, {signals.taps: [2, 4], algorithms.a.adapt.lms.mu: [0.1, 0.05]}]";

#[test]
fn each_point_is_the_experiment_with_its_values_set() {
    let results = run(SMALL, &[SWEEP]);
    let point = &results.curves()[3];
    let alone = run(SMALL, &["seed=2", "signals.taps=4", "algorithms.a.adapt.lms.mu=0.05"]);
    assert_eq!(point.nmsd_db, curve(&alone, "a", "simulation").nmsd_db);
    let table = results.table(Curve::FILE);
    let cell = |key| table.blocks[3].values[table.header.get_index_of(key).unwrap()].clone();
    assert_eq!(
        ["point", "seed", "signals.taps", "algorithms.a.adapt.lms.mu"].map(cell),
        [4.0, 2.0, 4.0, 0.05].map(Values::Number)
    );
    assert!(results.summary().len() == 6 && results.svg().unwrap().contains("a, M = 4"));
}

#[test]
fn a_point_can_be_evaluated_alone_with_other_values() {
    let study = study(document(SMALL, &[SWEEP]).unwrap()).unwrap();
    let evaluate =
        |point, mu: f64| study.evaluate(point, &[("algorithms.a.adapt.lms.mu", mu.into())], RunOptions::default());
    let alone = run(SMALL, &["seed=2", "signals.taps=4", "algorithms.a.adapt.lms.mu=0.07"]);
    assert_eq!(evaluate(3, 0.07).unwrap().summary, alone.summary());
    assert!(evaluate(3, -1.0).unwrap_err().is_bad_input() && evaluate(6, 0.07).unwrap_err().is_bad_input());
}

#[test]
fn points_that_share_their_signals_have_the_bits_of_lone_ones() {
    let base = ["runs=20", "draws=2", "baseline=b", "algorithms.b={adapt: {nlms: {mu: 0.5}}, models: [mean_square]}"];
    let sweep = "sweep=[{algorithms.a.adapt.lms.mu: {from: 0.02, to: 2, steps: 20, scale: log}}, {seed: [1, 2]}]";
    let study = study(document(SMALL, &[&base[..], &[sweep]].concat()).unwrap()).unwrap();
    let together = study.run(RunOptions::default()).unwrap();
    for (point, rows) in together.summary().chunks(3).enumerate() {
        let mut alone = study.evaluate(point, &[], RunOptions::default()).unwrap().summary;
        alone.iter_mut().for_each(|row| row.point = point);
        assert_eq!(rows, alone);
    }
}

#[test]
fn whole_choices_can_be_swept() {
    let results = run(SMALL, &["sweep=[{algorithms.a.combine: [none, {adaptive: {nu: 0.1}}]}]"]);
    let values: Vec<_> = results
        .summary()
        .iter()
        .map(|row| results.sweep().cell("algorithms.a.combine", row.point).text().into_owned())
        .collect();
    assert_eq!(values, ["none", "{adaptive: {nu: 0.1}}"]);
}

#[test]
fn tasks_add_up_to_the_bits_of_a_local_run() {
    let long =
        ["runs=293", "iterations=70000", "signals.taps=6", "output.every=100", "algorithms.a.models=[mean_square]"];
    for (settings, least_tasks) in [(&long[..], 4), (&[SWEEP], 6), (&["algorithms=null"], 0)] {
        let study = Arc::new(study(document(SMALL, settings).unwrap()).unwrap());
        let (mut dispatch, rules) = (Dispatch::new(study.clone()), Program::default().registry);
        let tasks: Vec<_> = std::iter::from_fn(|| dispatch.next_task().unwrap()).collect();
        assert!(tasks.len() >= least_tasks && (tasks.is_empty() || dispatch.finish().is_none()), "{}", tasks.len());
        for task in tasks {
            dispatch.accept(&run_task(&task, &rules).unwrap()).unwrap();
        }
        let (spread, local) = (dispatch.finish().unwrap(), study.run(RunOptions::default()).unwrap());
        assert!(bits(&spread) == bits(&local) && spread.summary() == local.summary());
    }
}
