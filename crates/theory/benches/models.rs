//! The models of Fig. 2, and the recursion and the direct solves against the plain ways to the same answers.

#[path = "../tests/common/mod.rs"]
mod common;

use common::*;
use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use difflab_theory::{Dtras, Model, Setting};
use difflab_topology::Weights;

/// A geometric network with about a dozen neighbours per node, or the paper's for 20 nodes.
fn setting(nodes: usize, mu: f64) -> Setting {
    let radius = (16.0 / nodes as f64).sqrt().min(0.6);
    paper(Weights::metropolis(&geometric(nodes, radius)), 10, mu)
}

fn models(nodes: usize) -> [(&'static str, Model); 4] {
    let dtras = Dtras { gamma: 25.0, delta_n: 100.0 };
    let (full, sparse) = (random(vec![1.0; nodes]), random(vec![0.04; nodes]));
    [("full", full), ("sparse", sparse), ("step", Model::Step(dtras)), ("drift", Model::Drift(dtras))]
}

fn each_model(criterion: &mut Criterion) {
    for nodes in [20, 100] {
        let setting = setting(nodes, 0.1);
        let mut group = criterion.benchmark_group(format!("{nodes} nodes"));
        for (name, model) in models(nodes) {
            group.bench_function(format!("curves/{name}"), |b| b.iter(|| curves(&model, &setting, 3000)));
            group.bench_function(format!("analyse/{name}"), |b| b.iter(|| analyse(&model, &setting)));
        }
    }
}

/// The throughput is in steps, at a step size so small that no fixed point cuts the work short.
fn step(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("step");
    group.sampling_mode(SamplingMode::Flat);
    for (nodes, steps) in [(100, 1000), (250, 400), (500, 200), (1000, 100), (2000, 50)] {
        let (model, setting) = (random(vec![0.04; nodes]), setting(nodes, 0.001));
        let name = format!("recursion/{nodes} nodes, {} links", setting.weights.graph().links());
        group.throughput(Throughput::Elements(steps as u64));
        group.bench_function(name, |b| b.iter(|| curves(&model, &setting, steps)));
    }
    // Φ takes 800 MB, so it is built only if this benchmark is chosen.
    let matrix = std::cell::LazyCell::new(|| phi(&setting(100, 0.001).weights, 10, 0.001, 0.04));
    group.throughput(Throughput::Elements(1)).bench_function("product with phi/100 nodes", |b| {
        let (matrix, beta) = (&*matrix, faer::Col::<f64>::ones(10_000));
        b.iter(|| matrix * &beta);
    });
}

/// The direct side also finds the stability limit.
fn steady_state(criterion: &mut Criterion) {
    let (model, setting) = (random(vec![0.04; 100]), setting(100, 0.001));
    let iterations = std::cell::LazyCell::new(|| {
        let limit = limit(&model, &setting);
        1 + curves(&model, &setting, 400_000).nmsd.iter().position(|nmsd| decibels(nmsd / limit) < 0.01).unwrap()
    });
    let mut group = criterion.benchmark_group("steady state");
    group.sampling_mode(SamplingMode::Flat);
    group.bench_function("direct", |b| b.iter(|| analyse(&model, &setting)));
    group.bench_function("iterating to 0.01 dB", |b| {
        let iterations = *iterations;
        b.iter(|| curves(&model, &setting, iterations));
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = each_model, step, steady_state
}
criterion_main!(benches);
