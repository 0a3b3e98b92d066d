//! Drawing and converting a typical figure.
#![allow(missing_docs, reason = "criterion's macros define public functions")]

use criterion::{Criterion, criterion_group, criterion_main};

#[path = "../tests/drawing/samples.rs"]
mod samples;

fn figures(criterion: &mut Criterion) {
    for count in [3000, 1_000_000] {
        let figure = samples::learning_curves(count);
        criterion.bench_function(&format!("svg, 14 curves of {count}"), |bencher| bencher.iter(|| figure.svg()));
    }
    let svg = samples::learning_curves(3000).svg();
    criterion.bench_function("pdf", |bencher| bencher.iter(|| difflab_figures::pdf(&svg)));
    criterion.bench_function("png", |bencher| bencher.iter(|| difflab_figures::png(&svg)));
}

criterion_group!(name = benches; config = Criterion::default().sample_size(10); targets = figures);
criterion_main!(benches);
