//! The `difflab` command with three more rules: `cargo run --release -- run experiment.yaml`.

mod backoff;
mod momentum;
mod similarity;

fn main() -> std::process::ExitCode {
    let registry = difflab_cli::Registry::default()
        .adapt::<momentum::Momentum>("momentum")
        .sampling::<backoff::Backoff>("backoff")
        .combine::<similarity::Similarity>("similarity");
    difflab_cli::main(registry)
}
