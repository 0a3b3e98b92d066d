//! Project tasks. `cargo xtask` builds this optimised, and runs it at the top of the checkout.

mod accuracy;
mod bench;
mod checks;
mod reproduce;
mod sdist;
mod shell;
mod verdicts;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Run experiments/NAME.yaml into results/NAME
    Reproduce {
        /// Such as fig2, or `all`
        name: String,
        /// Write nothing, and fail if the stored results are stale
        #[arg(long)]
        check: bool,
    },
    /// Run every test: Rust, the stored results, the example crate, and Python with ruff and mypy
    Test,
    /// Run rustfmt and clippy, on the example crate too
    Lint,
    /// Time difflab against the Numba baseline, side by side
    Bench {
        /// Which comparisons to make [default: all]
        parts: Vec<bench::Part>,
    },
    /// Measure the errors of the models against simulation, for docs/theory.md
    Accuracy {
        /// Which models [default: all]
        parts: Vec<accuracy::Part>,
        /// The seed of the networks and the signals
        #[arg(long, default_value_t = 2027)]
        seed: u64,
    },
    /// Measure how often verdicts are wrong on random settings, for docs/verdicts.md
    Verdicts {
        /// Which verdicts [default: all]
        parts: Vec<verdicts::Part>,
        /// The seed of the settings
        #[arg(long, default_value_t = 2028)]
        seed: u64,
    },
}

fn main() {
    if let Err(error) = perform(Task::parse()) {
        eprintln!("error: {error:#}");
        std::process::exit(1);
    }
}

fn perform(task: Task) -> anyhow::Result<()> {
    std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))?;
    match task {
        Task::Reproduce { name, check } => reproduce::run(&name, check),
        Task::Test => checks::test(),
        Task::Lint => checks::lint(),
        Task::Bench { parts } => bench::run(&parts),
        Task::Accuracy { parts, seed } => accuracy::run(&parts, seed),
        Task::Verdicts { parts, seed } => verdicts::run(&parts, seed),
    }
}
