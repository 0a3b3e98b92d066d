//! Short ways to run an experiment and look at what it gave.

use std::path::Path;

use difflab_experiment::examples::SHIPPED;
use difflab_experiment::{Document, Error, Folder, Mode, Program, Results, RunOptions, Study};
use difflab_results::rows::{Curve, Summary};

/// One algorithm `a` on five nodes, quick enough to vary freely.
pub const SMALL: &str = "
runs: 8
iterations: 300
network: {edges: [[1, 2], [1, 3], [1, 4], [2, 3], [4, 5]]}
signals: {taps: 3, noise: {variance: 0.01}}
algorithms:
  a: {adapt: {lms: {mu: 0.1}}}
output: {formats: [svg]}
";

pub const INDEPENDENT: &str = "signals.input.regressor=independent";

pub fn shipped(name: &str) -> &'static str {
    SHIPPED.iter().find(|example| example.0 == name).unwrap().1
}

pub fn document(yaml: &str, settings: &[&str]) -> Result<Document, Error> {
    let mut document = Document::from_yaml("test.yaml", yaml, Path::new(""))?;
    settings.iter().try_for_each(|setting| document.set(setting))?;
    Ok(document)
}

pub fn study(document: Document) -> Result<Study, Error> {
    Study::new(document, Program::default(), Mode::Simulate)
}

pub fn run(yaml: &str, settings: &[&str]) -> Results {
    run_with(yaml, settings, &[]).unwrap()
}

/// Runs with input files, given by name and content.
pub fn run_with(yaml: &str, settings: &[&str], files: &[(&str, &[u8])]) -> Result<Results, Error> {
    let mut document = document(yaml, settings)?;
    files.iter().for_each(|(name, bytes)| document.attach(name, bytes.to_vec()));
    study(document)?.run(RunOptions::default())
}

pub fn predict(yaml: &str, settings: &[&str]) -> Result<Results, Error> {
    Study::new(document(yaml, settings)?, Program::default(), Mode::Predict)?.run(RunOptions::default())
}

pub fn save(results: &Results, path: &Path) -> Result<(), Error> {
    Ok(results.save(&Folder::open(path, &results.files()?)?)?)
}

pub fn row<'a>(results: &'a Results, algorithm: &str, source: &str) -> &'a Summary {
    results.summary().iter().find(|row| row.algorithm == algorithm && row.source.key() == source).unwrap()
}

pub fn curve<'a>(results: &'a Results, algorithm: &str, source: &str) -> &'a Curve {
    results.curves().iter().find(|curve| curve.algorithm == algorithm && curve.source.key() == source).unwrap()
}

/// The curves as text, in which undefined values equal each other.
pub fn bits(results: &Results) -> String {
    format!("{:?}", results.curves())
}

/// What was drawn or read for an experiment.
pub fn drawn(results: &Results) -> serde_json::Value {
    serde_json::json!(results.manifest())["drawn"].take()
}

/// Every file below a folder, with its content.
pub fn contents(path: &Path) -> Vec<(String, Vec<u8>)> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(path).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        match std::fs::read(entry.path()) {
            Ok(bytes) => files.push((name, bytes)),
            Err(_) => files
                .extend(contents(&entry.path()).into_iter().map(|(inner, bytes)| (format!("{name}/{inner}"), bytes))),
        }
    }
    files.sort();
    files
}
