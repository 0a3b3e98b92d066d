//! The recursion against the paper's Φ, and against the full covariance of all taps of all nodes.

mod common;

use std::sync::atomic::{AtomicUsize, Ordering};

use common::*;
use difflab_theory::{Model, Noise, Order, Regressors, Schedule, Setting, Update};
use difflab_topology::{Weights, generate};
use faer::{Col, Mat, Scale};

#[test]
fn matches_a_literal_phi() {
    // 27 nodes fill more than one panel of the SIMD layout.
    for (weights, p) in [(irregular(), 1.0), (irregular(), 0.3), (Weights::uniform(&geometric(27, 0.6)), 0.7)] {
        let (setting, nodes) = (paper(weights.clone(), 10, 0.1), weights.nodes());
        let (c, phi) = (dense(&weights), phi(&weights, 10, 0.1, p));
        let sigma = c.transpose() * Col::from_fn(nodes, |k| noise(&setting)[k]).as_diagonal() * &c;
        let drive = Col::from_fn(nodes * nodes, |i| 0.01 * p * 10.0 * sigma[(i % nodes, i / nodes)]);
        let found = curves(&random(vec![p; nodes]), &setting, 1000);
        let (mut beta, mut before) = (Col::<f64>::ones(nodes * nodes), 1.0);
        for n in 0..1000 {
            beta = &phi * &beta + &drive;
            let nmsd = (0..nodes).map(|k| beta[k * nodes + k]).sum::<f64>() / nodes as f64;
            assert_close(found.nmsd[n], nmsd, 1e-12);
            assert_close(found.emse[n], before, 1e-12);
            assert_close(found.nmse[n], before + mean(noise(&setting)), 1e-12);
            assert_close(found.sampled[n], p, 1e-12);
            before = nmsd;
        }
    }
}

/// (NMSD, EMSE) of LMS from the VM × VM covariance K and Gaussian fourth moments, with no modes and no short cuts.
fn full_covariance(setting: &Setting, probability: &Schedule, iterations: usize) -> Vec<(f64, f64)> {
    let (nodes, taps) = (setting.weights.nodes(), setting.taps());
    let Regressors::Gaussian(correlation) = setting.regressors else { unreachable!() };
    let (size, c) = (nodes * taps, dense(&setting.weights));
    let shape = Mat::from_fn(taps, taps, |a, b| libm::pow(correlation, a.abs_diff(b) as f64));
    let same_tap = Mat::from_fn(size, size, |i, j| f64::from(i % taps == j % taps));
    let combine = Mat::from_fn(size, size, |k, i| same_tap[(k, i)] * c[(i / taps, k / taps)]);
    let at = |schedule: &Schedule, n| schedule.stages.iter().rfind(|stage| stage.0 <= n).unwrap().1.clone();
    let trace = |matrix: &Mat<f64>| matrix.diagonal().column_vector().sum();

    let mut system = &setting.systems[0].rows[0];
    let mut m = Col::from_fn(size, |i| system[i % taps]);
    let mut covariance = &m * m.transpose();
    let mut results = Vec::new();
    for n in 1..=iterations {
        covariance += Scale(setting.random_walk) * &same_tap;
        if let Some(new) = setting.systems[1..].iter().find(|new| new.from == n).map(|new| &new.rows[0]) {
            covariance -= &m * m.transpose();
            m += Col::from_fn(size, |i| new[i % taps] - system[i % taps]);
            covariance += &m * m.transpose();
            system = new;
        }
        if setting.order == Order::CombineThenAdapt {
            (covariance, m) = (&combine * &covariance * combine.transpose(), &combine * &m);
        }
        let (mu, p) = (at(&setting.step_size, n), at(probability, n));
        let (mut keep, mut extra, mut emse) = (Mat::<f64>::identity(size, size), Mat::<f64>::zeros(size, size), 0.0);
        for k in 0..nodes {
            let (r, first) = (Scale(setting.input_variance[k]) * &shape, k * taps);
            let weighted = &r * covariance.submatrix(first, first, taps, taps);
            let fourth = Scale(2.0) * &weighted * &r + Scale(trace(&weighted) + noise(setting)[k]) * &r;
            let block = Scale(p[k] * mu[k] * mu[k]) * (fourth - Scale(p[k]) * &weighted * &r);
            extra.submatrix_mut(first, first, taps, taps).copy_from(block);
            let block = Mat::<f64>::identity(taps, taps) - Scale(p[k] * mu[k]) * &r;
            keep.submatrix_mut(first, first, taps, taps).copy_from(block);
            emse += trace(&weighted) / nodes as f64;
        }
        (covariance, m) = (&keep * &covariance * &keep + extra, &keep * &m);
        if setting.order == Order::AdaptThenCombine {
            (covariance, m) = (&combine * &covariance * combine.transpose(), &combine * &m);
        }
        results.push((trace(&covariance) / nodes as f64, emse));
    }
    results
}

#[test]
fn every_variant_of_lms_matches_the_full_covariance() {
    for variant in 0..12 {
        let rng = &mut rng(variant as u64);
        // The late events come after the recursion has stopped at a fixed point, and must restart it.
        let mut stages = |times: [usize; 3], low, high| Schedule {
            stages: times.map(|from| (from, uniform(5, low, high, rng))).to_vec(),
        };
        let (step_size, probability) = (stages([1, 30, 900], 0.15, 0.25), stages([1, 12, 1800], 0.6, 1.0));
        let setting = Setting {
            order: [Order::AdaptThenCombine, Order::CombineThenAdapt][variant % 2],
            random_walk: [0.0, 1e-4][variant / 2 % 2],
            regressors: Regressors::Gaussian([0.0, 0.6, -0.5][variant / 4]),
            step_size,
            input_variance: vec![0.7, 1.0, 0.0, 1.2, 0.9],
            ..paper(irregular(), 3, 0.0)
        };
        let setting = with_changes(setting, &[1, 8, 20, 2700].map(|at| (at, uniform(3, -1.0, 1.0, rng))));
        let expected = full_covariance(&setting, &probability, 2800);
        let found = curves(&Model::MeanSquare { probability }, &setting, 2800);
        for (n, (nmsd, emse)) in expected.into_iter().enumerate() {
            assert_close(found.nmsd[n], nmsd, 1e-11);
            assert_close(found.emse[n], emse, 1e-11);
        }
    }
}

#[test]
fn nlms_follows_its_closed_form_on_one_node() {
    let alone = Weights::none(&generate::line(1).unwrap().graph);
    let setting = Setting { update: Update::Nlms, input_variance: vec![3.0], ..paper(alone, 8, 0.5) };
    let steady = 0.5 * 8.0 * noise(&setting)[0] / (1.5 * 6.0 * 3.0);
    for (n, &nmsd) in curves(&random(vec![0.4]), &setting, 500).nmsd.iter().enumerate() {
        assert_close(nmsd, steady + (1.0 - steady) * libm::pow(1.0 - 0.4 * 0.75 / 8.0, (n + 1) as f64), 1e-12);
    }
}

#[test]
fn a_diverging_curve_ends_early_with_finite_values() {
    for mu in [0.6, 1e3, 1e300] {
        let found = curves(&random(vec![1.0; 5]), &paper(irregular(), 10, mu), 10_000);
        assert!(found.diverged && found.nmsd.len() < 1000);
        assert!([&found.nmse, &found.emse, &found.sampled].iter().all(|curve| curve.len() == found.nmsd.len()));
        assert!(found.nmsd.iter().chain(&found.nmse).all(|value| value.is_finite()));
    }
}

#[test]
fn without_noise_the_error_falls_to_zero() {
    let setting = Setting { noise: Noise::gaussian(vec![0.0; 5]), ..paper(irregular(), 10, 0.1) };
    let found = curves(&random(vec![1.0; 5]), &setting, 10_000);
    assert_eq!((found.diverged, found.nmsd[9999]), (false, 0.0));
    assert_eq!(limit(&random(vec![1.0; 5]), &setting), 0.0);
}

#[test]
fn progress_adds_up_and_can_cancel() {
    let (model, setting) = (random(vec![0.1; 50]), paper(Weights::metropolis(&geometric(50, 0.4)), 10, 0.01));
    let (steps, calls) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let count = |done| {
        steps.fetch_add(done, Ordering::Relaxed);
        calls.fetch_add(1, Ordering::Relaxed);
        true
    };
    assert!(model.curves(&setting, 5000, 0..1, &count).is_some());
    assert_eq!(steps.into_inner(), 5000);
    assert!(calls.into_inner() > 10);
    assert_eq!(model.curves(&setting, usize::MAX, 0..1, &|_| false), None);
    let calls = AtomicUsize::new(0);
    assert_eq!(model.analyse(&setting, &|_| calls.fetch_add(1, Ordering::Relaxed) < 2), None);
}
