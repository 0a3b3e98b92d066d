//! `cargo xtask reproduce`.

use std::fs;
use std::path::Path;

use anyhow::{Result, bail, ensure};

use difflab_experiment::{Document, Folder, Mode, Program, Results, RunOptions, Study, compare};
use difflab_results::Error;

pub fn run(name: &str, check: bool) -> Result<()> {
    let mut names: Vec<String> = (fs::read_dir("experiments")?.flatten())
        .filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(".yaml")?.into()))
        .collect();
    names.sort();
    if name != "all" {
        ensure!(
            names.iter().any(|known| known == name),
            "there is no experiments/{name}.yaml; choose all, {}",
            names.join(", ")
        );
        names = vec![name.into()];
    }

    let mut stale = Vec::new();
    for name in names {
        let document = Document::open(format!("experiments/{name}.yaml").as_ref())?;
        let (study, path) =
            (Study::new(document, Program::default(), Mode::Simulate)?, Path::new("results").join(&name));
        if !check {
            let folder = open(&path, study.files())?;
            let results = compute(&study, Some(&folder))?;
            results.save(&folder)?;
            println!("{}\nWrote {}\n", results.report(), path.join("figure.svg").display());
        } else if let Some(report) = staleness(&path, &compute(&study, None)?)? {
            println!("{} is stale.\n{report}", path.display());
            stale.push(format!("cargo xtask reproduce {name}"));
        } else {
            println!("{} is up to date.", path.display());
        }
    }
    if !stale.is_empty() {
        bail!(
            "stored results are stale. If the change is meant, run this and commit results/:\n  {}",
            stale.join("\n  ")
        );
    }
    Ok(())
}

pub fn compute(study: &Study, folder: Option<&Folder>) -> Result<Results> {
    let bar = difflab_cli::progress_bar(study.work());
    let proceed = &|work| {
        bar.inc(work);
        true
    };
    let results = study.run(RunOptions { proceed, folder, ..RunOptions::default() });
    bar.finish_and_clear();
    Ok(results?)
}

/// Git holds a result without its long tables. After a pull, those left from an earlier run no longer match the
/// manifest, and would be taken for the user's own.
fn open(path: &Path, files: &[String]) -> Result<Folder> {
    let untracked = ["curves.csv", "estimates.csv", "node_summary.csv", "node_models.csv"].map(|name| path.join(name));
    loop {
        match Folder::open(path, files) {
            Err(Error::Edited(file)) if untracked.contains(&file) => fs::remove_file(file)?,
            outcome => return Ok(outcome?),
        }
    }
}

/// How the stored result differs from a fresh one, if it does.
fn staleness(path: &Path, fresh: &Results) -> Result<Option<String>> {
    let stored = match Results::load(path) {
        Ok(stored) => stored,
        Err(error) => return Ok(Some(format!("{error}\n"))),
    };
    let comparison = compare(&stored, fresh);
    let same_figure = fs::read_to_string(path.join("figure.svg")).ok() == Some(fresh.svg()?);
    let figure = if same_figure { "" } else { "The figure differs.\n" };
    Ok((!same_figure || !comparison.identical()).then(|| format!("{figure}{}", comparison.report())))
}
