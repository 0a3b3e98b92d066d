//! What a study costs beside its simulation: checking, building graphs, reading and writing.

use std::fmt::Write;

use criterion::Criterion;

use difflab_experiment::examples::SHIPPED;
use difflab_experiment::{Document, Folder, Mode, Program, Results, RunOptions, Study};

fn study(settings: &[&str], file: &str) -> Study {
    let mut document = Document::from_yaml("fig2", SHIPPED[1].1, "".as_ref()).unwrap();
    settings.iter().for_each(|setting| document.set(setting).unwrap());
    if !file.is_empty() {
        document.attach("file", file.into());
    }
    Study::new(document, Program::default(), Mode::Simulate).unwrap()
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let (mut edges, mut series) = (String::new(), String::new());
    (0..100_000).for_each(|link| writeln!(edges, "{},{}", link % 20_000, link * 7 % 19_997).unwrap());
    (0..1_000_000).for_each(|cell| {
        write!(series, "{:.4}{}", libm::sin(cell.into()), if cell % 20 == 19 { '\n' } else { ',' }).unwrap()
    });
    let plain = "algorithms={full: {adapt: {lms: {mu: 0.01}}}}";
    for (name, settings, file) in [
        ("check/fig2", &[][..], ""),
        ("check/geometric, 10000 nodes", &[plain, "network={geometric: {nodes: 10000, radius: 0.045}}"], ""),
        ("read/100000 links", &[plain, "network={edges: file}"], &edges),
        (
            "read/1000000 cells",
            &[plain, "runs=1", "figure=null", "signals={taps: 4, recorded: {series: file}}"],
            &series,
        ),
    ] {
        criterion.bench_function(name, |timer| timer.iter(|| study(settings, file)));
    }

    let sweep = format!(
        "sweep=[{{algorithms.full.adapt.lms.mu: {:?}}}]",
        Vec::from_iter((1..=1000).map(|i| f64::from(i) * 1e-4))
    );
    let tiny = [plain, "runs=8", "iterations=20", "figure=null", &sweep];
    criterion
        .bench_function("sweep/1000 tiny points", |timer| timer.iter(|| study(&tiny, "").run(RunOptions::default())));

    let out = tempfile::tempdir().unwrap();
    for formats in ["svg", "pdf", "png", "mat"] {
        let results = study(&[&format!("output.formats=[{formats}]")], "").run(RunOptions::default()).unwrap();
        let save = || results.save(&Folder::open(out.path(), &[]).unwrap()).unwrap();
        save();
        criterion.bench_function(&format!("write/fig2 with {formats}"), |timer| timer.iter(save));
    }
    criterion.bench_function("read/fig2's results", |timer| timer.iter(|| Results::load(out.path()).unwrap()));
    criterion.final_summary();
}
