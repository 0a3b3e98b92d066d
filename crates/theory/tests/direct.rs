//! The steady state and the stability limit against closed forms, the recursion and the eigenvalues of Φ.

mod common;

use common::*;
use difflab_theory::{Analysis, Limit, Model, Order, Regressors, Schedule, Setting, Update};
use difflab_topology::{Graph, Weights, generate};
use rand::RngExt;

/// Symmetric, asymmetric, identity, disconnected, defective, nilpotent, complex, periodic and bipartite.
fn awkward_weights() -> Vec<Weights> {
    let apart = Graph::from_edges(6, [(0, 1), (1, 2), (3, 4)]).unwrap();
    vec![
        Weights::metropolis(&geometric(9, 0.9)),
        irregular(),
        Weights::none(&apart),
        Weights::uniform(&apart),
        one_way(6, 0.5, false),
        one_way(5, 0.0, false),
        one_way(7, 0.3, true),
        one_way(5, 0.0, true),
        one_way(2, 0.0, true),
    ]
}

#[track_caller]
fn assert_is_the_limit(model: &Model, setting: &Setting, iterations: usize) {
    let (direct, iterated) = (limit(model, setting), curves(model, setting, iterations).nmsd[iterations - 1]);
    assert!(decibels(direct / iterated).abs() < 1e-6, "{direct} against {iterated} for {model:?} in {setting:?}");
}

fn scaled(setting: &Setting, scale: f64) -> Setting {
    let step_size = Schedule::constant(setting.step_size.stages[0].1.iter().map(|mu| mu * scale).collect());
    Setting { step_size, ..setting.clone() }
}

/// Every kind of weights with every variant, and values that differ between nodes.
fn variants() -> impl Iterator<Item = (Model, Setting)> {
    awkward_weights().into_iter().enumerate().flat_map(|(kind, weights)| {
        (0..12).map(move |variant| {
            let (nodes, rng) = (weights.nodes(), &mut rng((12 * kind + variant) as u64));
            let setting = Setting {
                order: [Order::AdaptThenCombine, Order::CombineThenAdapt][variant % 2],
                random_walk: [0.0, 1e-6][variant / 2 % 2],
                update: [Update::Lms, Update::Lms, Update::Nlms][variant / 4].clone(),
                regressors: Regressors::Gaussian([0.0, 0.7, 0.0][variant / 4]),
                step_size: Schedule::constant(uniform(nodes, 0.04, 0.12, rng)),
                input_variance: uniform(nodes, 0.5, 1.5, rng),
                ..paper(weights.clone(), 4, 0.0)
            };
            let setting = with_changes(setting, &[(40, uniform(4, -1.0, 1.0, rng))]);
            (random(uniform(nodes, 0.3, 1.0, rng)), setting)
        })
    })
}

#[test]
fn the_limit_is_that_of_the_recursion_in_every_variant() {
    variants().for_each(|(model, setting)| assert_is_the_limit(&model, &setting, 20_000));
}

#[test]
fn the_limit_is_that_of_the_recursion_for_small_steps() {
    for weights in awkward_weights() {
        assert_is_the_limit(&random(vec![0.04; weights.nodes()]), &paper(weights, 10, 0.001), 500_000);
    }
}

#[test]
fn the_limit_is_that_of_the_recursion_when_some_nodes_never_adapt() {
    for (case, (_, mut setting)) in variants().enumerate().filter(|(_, (_, setting))| setting.random_walk == 0.0) {
        let (nodes, rng) = (setting.weights.nodes(), &mut rng(case as u64));
        let mut probability = vec![0.8; nodes];
        probability[0] = 0.0;
        setting.step_size.stages[0].1[rng.random_range(0..nodes)] = 0.0;
        setting.input_variance[rng.random_range(0..nodes)] = 0.0;
        assert_is_the_limit(&random(probability), &setting, 40_000);
    }
}

#[test]
fn a_node_between_a_frozen_and_an_adapting_one_is_biased() {
    let pulled = weights(3, &[(0, 0, 1.0), (0, 1, 0.1), (1, 1, 0.5), (2, 1, 0.4), (1, 2, 0.3), (2, 2, 0.7)]);
    for correlation in [0.0, 0.5] {
        let setting = Setting { regressors: Regressors::Gaussian(correlation), ..paper(pulled.clone(), 4, 0.1) };
        assert_is_the_limit(&random(vec![0.0, 0.5, 1.0]), &setting, 5000);
    }
}

#[test]
fn a_frozen_node_has_no_known_limit_if_the_system_walks_or_it_once_adapted() {
    let setting = paper(irregular(), 4, 0.1);
    let never = random(vec![0.0; 5]);
    assert_close(limit(&never, &setting), 1.0, 1e-12);
    let unknown = Analysis { limit: Limit::Unknown, max_step_scale: None };
    assert_eq!(analyse(&never, &Setting { random_walk: 1e-6, ..setting.clone() }), unknown);
    let stopped = Model::MeanSquare { probability: Schedule { stages: vec![(1, vec![1.0; 5]), (9, vec![0.0; 5])] } };
    assert_eq!(analyse(&stopped, &setting), unknown);
}

#[test]
fn closed_forms_hold_alone_and_on_the_complete_graph() {
    for (nodes, taps, p) in [(1, 1, 1.0), (2, 1, 1.0), (7, 10, 0.04), (30, 2, 1.0), (30, 64, 0.5), (100, 1, 0.01)] {
        let graph = generate::complete(nodes).unwrap().graph;
        for (weights, v) in [(Weights::none(&graph), 1.0), (Weights::uniform(&graph), nodes as f64)] {
            for mu in [0.01, 1e-6] {
                let setting = Setting { input_variance: vec![2.0; nodes], ..paper(weights.clone(), taps, mu) };
                let load = 2.0 * mu * (taps as f64 + 2.0 + p * (v - 1.0));
                let model = random(vec![p; nodes]);
                let nmsd = mu * taps as f64 * mean(noise(&setting)) / (2.0 * v - load);
                assert_close(limit(&model, &setting), nmsd, 1e-7);
                assert_close(analyse(&model, &setting).max_step_scale.unwrap(), 2.0 * v / load, 1e-9);
            }
        }
    }
}

#[test]
fn small_steps_reach_the_bounds_of_metropolis_and_hastings_weights() {
    let (graph, mu, model) = (geometric(20, 0.6), 1e-8, random(vec![1.0; 20]));
    let setting = paper(Weights::metropolis(&graph), 10, mu);
    let noise = noise(&setting);
    assert_close(limit(&model, &setting), mu * 10.0 * mean(noise) / 40.0, 1e-4);
    let hastings = Setting { weights: Weights::hastings(&graph, noise), ..setting.clone() };
    assert_close(limit(&model, &hastings), mu * 5.0 / noise.iter().map(|v| 1.0 / v).sum::<f64>(), 1e-4);
}

#[test]
fn a_step_too_small_for_floating_point_is_unknown_but_has_a_stability_limit() {
    let model = random(vec![1.0; 5]);
    let scale = analyse(&model, &paper(irregular(), 10, 1.0)).max_step_scale.unwrap();
    for mu in [1e-13, 1e-16, 1e-30] {
        let analysis = analyse(&model, &paper(irregular(), 10, mu));
        assert_eq!(analysis.limit, Limit::Unknown);
        assert_close(analysis.max_step_scale.unwrap() * mu, scale, 1e-9);
    }
}

#[test]
fn phi_has_spectral_radius_one_at_the_stability_limit() {
    // A dense eigensolver loses most digits on the defective weights, so they are left to the next test.
    for weights in [0, 1, 2, 3, 6, 7, 8].map(|kind| awkward_weights().swap_remove(kind)) {
        for (taps, p) in [(1, 1.0), (10, 1.0), (3, 0.2), (50, 0.04)] {
            let analysis = analyse(&random(vec![p; weights.nodes()]), &paper(weights.clone(), taps, 0.1));
            let eigenvalues = phi(&weights, taps, 0.1 * analysis.max_step_scale.unwrap(), p).eigenvalues().unwrap();
            assert_close(eigenvalues.iter().map(|z| libm::hypot(z.re, z.im)).fold(0.0, f64::max), 1.0, 1e-9);
        }
    }
}

#[test]
fn the_recursion_settles_below_the_stability_limit_and_diverges_above_it() {
    for (model, setting) in variants() {
        let scale = analyse(&model, &setting).max_step_scale.unwrap();
        assert_is_the_limit(&model, &scaled(&setting, 0.98 * scale), 30_000);
        assert!(curves(&model, &scaled(&setting, 1.02 * scale), 30_000).diverged);
        assert!(matches!(analyse(&model, &scaled(&setting, 0.999_999 * scale)).limit, Limit::Stable(_)));
        for excess in [1.000_001, 1.5, 4.0, 100.0, 1e200] {
            let analysis = analyse(&model, &scaled(&setting, excess * scale));
            assert_eq!(analysis.limit, Limit::Unstable, "{excess} times the limit of {setting:?}");
            assert_close(analysis.max_step_scale.unwrap(), 1.0 / excess, 1e-9);
        }
    }
}

#[test]
fn a_network_beyond_the_size_limit_is_unknown_at_once() {
    let setting = paper(Weights::metropolis(&generate::ring(2001).unwrap().graph), 10, 0.1);
    assert_eq!(analyse(&random(vec![1.0; 2001]), &setting), Analysis { limit: Limit::Unknown, max_step_scale: None });
}

#[test]
fn no_step_size_is_unstable_if_no_adapted_estimate_comes_back() {
    let (model, setting) = (random(vec![0.0, 1.0, 1.0]), paper(one_way(3, 0.0, false), 4, 5.0));
    assert_eq!(analyse(&model, &setting).max_step_scale, None);
    assert_is_the_limit(&model, &setting, 10);
}

#[test]
fn singular_loops_are_unstable() {
    // The stability limit itself, a mean error that vanishes in one step, and one that never shrinks.
    let alone = Weights::none(&generate::line(2).unwrap().graph);
    for (taps, mu) in (1..12).flat_map(|taps| [2.0 / (taps + 2) as f64, 1.0, 2.0].map(|mu| (taps, mu))) {
        assert_eq!(analyse(&random(vec![1.0; 2]), &paper(alone.clone(), taps, mu)).limit, Limit::Unstable);
    }
}
