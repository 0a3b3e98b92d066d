//! The two models of DTRAS, and what the models refuse.

mod common;

use common::*;
use difflab_theory::{
    Curves, Dtras, Limit, MAX_NODES, Model, Noise, Order, Regressors, Schedule, Setting, Systems, Update,
};
use difflab_topology::{Weights, generate};

const FIG2: Dtras = Dtras { gamma: 25.0, delta_n: 100.0 };

/// The paper's setting, with all noise variances at their mean.
fn fig2() -> Setting {
    Setting { noise: Noise::gaussian(vec![0.0055; 20]), ..paper(Weights::metropolis(&geometric(20, 0.6)), 10, 0.1) }
}

/// The first n at which some node is no longer always sampled.
fn switch(curves: &Curves) -> Option<usize> {
    curves.sampled.iter().position(|&rate| rate < 1.0).map(|index| index + 1)
}

#[test]
fn the_step_model_is_random_sampling_that_switches_by_equation_47() {
    // χ = 0.00564474 and η = 0.9999725, so n_ss = 1 + ⌈ln(5.64489e-5) / ln 0.81⌉ = 1 + ⌈46.42⌉.
    let stages = vec![(1, vec![1.0; 20]), (148, vec![0.04; 20])];
    let expected = curves(&Model::MeanSquare { probability: Schedule { stages } }, &fig2(), 1000);
    assert_eq!(curves(&Model::Step(FIG2), &fig2(), 1000), expected);
    assert_eq!(limit(&Model::Step(FIG2), &fig2()), limit(&random(vec![0.04; 20]), &fig2()));
}

#[test]
fn the_step_model_switches_where_equation_46_is_undefined() {
    let switch_of = |setting| switch(&curves(&Model::Step(FIG2), &setting, 500));
    assert_eq!(switch_of(Setting { systems: vec![Systems::common(1, vec![0.0; 10])], ..fig2() }), Some(101));
    assert_eq!(switch_of(Setting { systems: vec![Systems::common(1, vec![1e-3; 10])], ..fig2() }), Some(101));
    let complete = Weights::uniform(&generate::complete(40).unwrap().graph);
    assert_eq!(switch_of(paper(complete.clone(), 2, 1.0)), Some(102));
    assert_eq!(switch_of(paper(complete, 2, 2.0)), None);
    assert_eq!(switch_of(paper(irregular(), 2, 1e-300)), None);
}

#[test]
fn both_are_unstable_if_full_sampling_is() {
    let setting = paper(Weights::uniform(&generate::complete(20).unwrap().graph), 10, 1.5);
    assert!(matches!(analyse(&random(vec![0.04; 20]), &setting).limit, Limit::Stable(_)));
    for model in [Model::Step(FIG2), Model::Drift(FIG2)] {
        let analysis = analyse(&model, &setting);
        assert_eq!(analysis.limit, Limit::Unstable);
        assert_close(analysis.max_step_scale.unwrap(), 40.0 / (1.5 * 31.0), 1e-9);
        assert!(curves(&model, &setting, 1000).diverged);
    }
}

#[test]
fn the_drift_model_is_full_sampling_until_it_switches() {
    let (drift, full) = (curves(&Model::Drift(FIG2), &fig2(), 3000), curves(&random(vec![1.0; 20]), &fig2(), 3000));
    let before = switch(&drift).unwrap() - 1;
    assert!((140..160).contains(&before));
    assert_eq!(drift.nmsd[..before], full.nmsd[..before]);
    assert!((0.014..0.027).contains(&drift.sampled[2999]));
}

#[test]
fn the_drift_model_switches_when_the_integral_of_equation_10_says() {
    // With nothing to learn S stays at 1, and dα/dn = −μ_ζ (γ − 1) φ′(α) takes ∫ dα / φ′ = (8 + 2 sinh 4) tanh 2.
    let setting = Setting {
        systems: vec![Systems::common(1, vec![0.0; 10])],
        step_size: Schedule::constant(vec![0.0; 20]),
        ..fig2()
    };
    let pace = 4.0 / (0.259_328_7 - 0.018_321_8) * (libm::pow(0.259_328_7 / 0.018_321_8, 1.0 / 5000.0) - 1.0);
    let found = switch(&curves(&Model::Drift(Dtras { gamma: 25.0, delta_n: 5000.0 }), &setting, 10_000));
    assert_close(found.unwrap() as f64, (8.0 + 2.0 * libm::sinh(4.0)) * libm::tanh(2.0) / pace, 1e-3);
}

#[test]
fn the_drift_rate_is_near_the_exact_one_of_a_complete_graph() {
    // All nodes share one S, a chi-square of V degrees over V, so for large γ the rate is 1 / (γ E{1/S}).
    let complete = Weights::uniform(&generate::complete(20).unwrap().graph);
    let setting = Setting {
        weights: complete,
        systems: vec![Systems::common(1, vec![0.0])],
        step_size: Schedule::constant(vec![0.0; 20]),
        ..fig2()
    };
    let found = curves(&Model::Drift(Dtras { gamma: 200.0, delta_n: 10.0 }), &setting, 5000);
    assert_close(found.sampled[4999], 18.0 / 20.0 / 200.0, 0.01);
}

#[test]
fn the_drift_model_wakes_after_a_change_and_sleeps_again() {
    let setting = with_changes(fig2(), &[(2000, fig2().systems[0].rows[0].iter().map(|tap| -tap).collect())]);
    let rate = curves(&Model::Drift(FIG2), &setting, 4000).sampled;
    assert!(rate[1998] < 0.04 && rate[2020..2120].iter().all(|&rate| rate == 1.0) && rate[3999] < 0.04);
}

#[test]
fn the_drift_limit_is_that_of_its_recursion() {
    let star = Weights::metropolis(&generate::star(12).unwrap().graph);
    for weights in [irregular(), star, one_way(6, 0.4, true)] {
        let base = paper(weights.clone(), 10, 0.1);
        let variants = [
            Setting { order: Order::CombineThenAdapt, regressors: Regressors::Gaussian(0.5), ..base.clone() },
            Setting { update: Update::Nlms, ..base.clone() },
            Setting { random_walk: 1e-5, ..base.clone() },
            Setting { random_walk: 1e-3, ..base.clone() },
            Setting { step_size: Schedule::constant(uniform(weights.nodes(), 0.02, 0.1, &mut rng(3))), ..base.clone() },
            base,
        ];
        for (setting, gamma) in variants.iter().flat_map(|setting| [1.2, 2.0, 3.0, 25.0].map(|gamma| (setting, gamma)))
        {
            let model = Model::Drift(Dtras { gamma, delta_n: 100.0 });
            let (direct, iterated) = (limit(&model, setting), curves(&model, setting, 120_000).nmsd[119_999]);
            assert!(decibels(direct / iterated).abs() < 1e-6, "{direct} against {iterated}: γ = {gamma}, {setting:?}");
        }
    }
}

#[test]
fn refusals_name_the_assumption() {
    let (step, drift, always) = (Model::Step(FIG2), Model::Drift(FIG2), random(vec![1.0; 20]));
    let ring = |nodes| paper(Weights::metropolis(&generate::ring(nodes).unwrap().graph), 10, 0.1);
    let varied = uniform(20, 0.05, 0.1, &mut rng(4));
    let cases = [
        (&always, Setting { update: Update::Nlms, regressors: Regressors::Gaussian(0.5), ..fig2() }, "white input"),
        (
            &always,
            Setting { update: Update::Nlms, systems: vec![Systems::common(1, vec![1.0; 2])], ..fig2() },
            "at least 3 taps",
        ),
        (&drift, ring(MAX_NODES + 1), "at most 4000 nodes"),
        (&drift, Setting { regressors: Regressors::Gaussian(0.5), ..ring(2000) }, "at most 4 taps"),
        (&drift, Setting { noise: Noise::gaussian(vec![0.0; 20]), ..fig2() }, "divides by the noise variance"),
        (&drift, Setting { weights: Weights::none(&geometric(20, 0.6)), ..fig2() }, "gives weight to another"),
        (&Model::Step(Dtras { gamma: 1.0, ..FIG2 }), fig2(), "γ > 1"),
        (&step, Setting { update: Update::Nlms, ..fig2() }, "LMS"),
        (&step, Setting { order: Order::CombineThenAdapt, ..fig2() }, "adapt and then combine"),
        (&step, Setting { step_size: Schedule::constant(varied.clone()), ..fig2() }, "(A1)"),
        (&step, Setting { input_variance: varied, ..fig2() }, "(A4)"),
        (&step, Setting { regressors: Regressors::Gaussian(0.5), ..fig2() }, "white input"),
        (&step, Setting { random_walk: 1e-6, ..fig2() }, "never changes"),
    ];
    for (model, setting, words) in cases {
        let message = model.check(&setting).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}
