//! `cargo xtask test` and `cargo xtask lint`.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use difflab_experiment::Results;

use crate::reproduce;
use crate::shell::{self, cargo, command, run};

const EXAMPLE: &str = "examples/own-rules";
/// The example as it was released, which must go on compiling and working.
const RELEASED_EXAMPLE: &str = "released/0.1.0/own-rules";

pub fn lint() -> Result<()> {
    let python = shell::python()?;
    run(&mut cargo("fmt --all --check"))?;
    run(&mut cargo(&format!("fmt --check --manifest-path {EXAMPLE}/Cargo.toml")))?;
    run(cargo("clippy --locked --workspace --all-targets -- --deny warnings").env("PYO3_PYTHON", python))?;
    let copy = copy_example(EXAMPLE)?;
    run(cargo("clippy -- --deny warnings").current_dir(&copy).env("CARGO_TARGET_DIR", shell::target()?))?;
    Ok(fs::remove_dir_all(copy)?)
}

pub fn test() -> Result<()> {
    // The verdict on stale results comes first, since it explains any snapshot that fails next.
    let stored = reproduce::run("all", true);
    // This program is running, so it must not be built again here.
    run(&mut cargo("test --release --locked --workspace --exclude difflab-python --exclude xtask"))?;
    stored?;
    example(EXAMPLE)?;
    example(RELEASED_EXAMPLE)?;

    let python = shell::python()?;
    shell::install_package(&python)?;
    crate::sdist::check(&python)?;
    for tool in ["ruff format --check .", "ruff check .", "mypy"] {
        run(&mut command(&python, &format!("-m {tool}")))?;
    }
    run(command(&python, "-m pytest --quiet").env("DIFFLAB_BINARY", shell::target()?.join("release/difflab")))
}

/// The example crate as a researcher has it: outside the workspace, depending on difflab by path.
fn copy_example(example: &str) -> Result<std::path::PathBuf> {
    let copy = std::env::temp_dir().join(format!("difflab-{}-{}", example.replace('/', "-"), std::process::id()));
    fs::create_dir_all(copy.join("src"))?;
    for entry in fs::read_dir(Path::new(example).join("src"))? {
        let entry = entry?;
        ensure!(
            fs::read_to_string(entry.path())?.lines().count() < 60,
            "{} must stay under 60 lines",
            entry.path().display()
        );
        fs::copy(entry.path(), copy.join("src").join(entry.file_name()))?;
    }
    let checkout = std::env::current_dir()?.display().to_string().replace('\\', "/");
    let way_up = vec![".."; example.split('/').count()].join("/");
    fs::write(
        copy.join("Cargo.toml"),
        fs::read_to_string(format!("{example}/Cargo.toml"))?.replace(&way_up, &checkout),
    )?;
    fs::copy(format!("{example}/experiment.yaml"), copy.join("experiment.yaml"))?;
    fs::copy("Cargo.lock", copy.join("Cargo.lock"))?;
    Ok(copy)
}

/// Builds and runs the example, and checks each of its rules against the case in which it equals a built-in one.
fn example(example: &str) -> Result<()> {
    let (copy, target) = (copy_example(example)?, shell::target()?);
    let results = |name: &str, arguments: &[&str]| {
        let mut command = cargo(&format!("run --release --quiet -- run experiment.yaml --out {name}"));
        run(command.args(arguments).current_dir(&copy).env("CARGO_TARGET_DIR", &target))?;
        anyhow::Ok(Results::load(&copy.join(name))?)
    };
    let (one, three) = (results("one", &["--threads=1"])?, results("three", &["--threads=3"])?);
    ensure!(one.curves() == three.curves(), "the example's rules depend on the number of threads");
    for row in one.summary() {
        ensure!(row.steady_nmsd_db < -35.0, "{} does not learn", row.algorithm);
    }

    let special_cases = [
        "--set=algorithms.plain.combine=uniform",
        "--set=algorithms.momentum={adapt: {momentum: {mu: 0.04, beta: 0}}, combine: uniform}",
        "--set=algorithms.backoff.sampling.backoff.longest=1",
        "--set=algorithms.backoff.combine=uniform",
        "--set=algorithms.similarity.combine.similarity.width=1e30",
    ];
    let special = results("special", &special_cases)?;
    let plain = &special.curves()[0].nmsd_db;
    for curve in special.curves() {
        let same = curve.nmsd_db.iter().zip(plain).all(|(a, b)| (a - b).abs() < 1e-9);
        ensure!(same && curve.nmsd_db.len() == plain.len(), "{} does not reduce to plain LMS", curve.algorithm);
    }
    Ok(fs::remove_dir_all(copy)?)
}
