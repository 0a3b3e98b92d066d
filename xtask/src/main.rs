//! Project tasks. `cargo xtask` builds this optimised, and runs it at the top of the checkout.

mod reproduce;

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
}

fn main() -> anyhow::Result<()> {
    let task = Task::parse();
    std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))?;
    match task {
        Task::Reproduce { name, check } => reproduce::run(&name, check),
    }
}
