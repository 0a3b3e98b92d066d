//! Running other programs.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// A program with arguments that hold no spaces.
pub fn command(program: impl AsRef<OsStr>, arguments: &str) -> Command {
    let mut command = Command::new(program);
    // Tests and benchmarks must compute what they check and time.
    command.env("DIFFLAB_CACHE", "off");
    command.args(arguments.split_whitespace());
    command
}

pub fn cargo(arguments: &str) -> Command {
    command(std::env::var_os("CARGO").unwrap_or("cargo".into()), arguments)
}

pub fn run(command: &mut Command) -> Result<()> {
    eprintln!("$ {command:?}");
    let status = command.status().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}

/// Where cargo builds: two levels above this program.
pub fn target() -> Result<PathBuf> {
    Ok(std::env::current_exe()?.ancestors().nth(2).context("xtask is not in a target folder")?.into())
}

/// The interpreter of a virtual environment that holds the tools of `requirements-dev.txt`, made if need be.
pub fn python() -> Result<PathBuf> {
    let environment = target()?.join("venv");
    let python = environment.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    if !Path::exists(&python) {
        run(command(if cfg!(windows) { "python" } else { "python3" }, "-m venv").arg(&environment))?;
    }
    run(&mut command(&python, "-m pip install --quiet --disable-pip-version-check -r requirements-dev.txt"))?;
    Ok(python)
}

/// Builds the package from this checkout and installs it, as a user would.
pub fn install_package(python: &Path) -> Result<()> {
    run(&mut command(
        python,
        "-m pip install --quiet --disable-pip-version-check --force-reinstall --no-deps ./crates/python",
    ))
}
