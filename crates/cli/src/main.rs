//! The `difflab` command, with the built-in rules.

fn main() -> std::process::ExitCode {
    difflab_cli::main(difflab_cli::Registry::default())
}
