//! The `difflab` command as a library, so that a researcher's crate can be that command with more rules.
//!
//! ```
//! use difflab_cli::{Program, Registry};
//!
//! let program = Program::from(Registry::default());
//! assert_eq!(difflab_cli::run(["difflab", "--version"], program), 0);
//! ```

mod arguments;
mod error;
mod init;
mod inspect;
mod rules;
mod simulate;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

pub use difflab_algorithms::Registry;
pub use difflab_experiment::Program;
use difflab_experiment::{Document, Mode, Results, compare, printable, redraw, schema_of};
pub use simulate::progress_bar;

use arguments::{Arguments, Command};
use error::Error;

/// The whole of a `main` function: runs the process's command line with these rules.
pub fn main(registry: Registry) -> ExitCode {
    run(std::env::args_os(), registry.into()).into()
}

/// Runs a command line, whose first word is the program's name. Returns 0 on success, 2 for bad input, and 1 if
/// results could not be written.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>, program: Program) -> u8 {
    let outcome = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => execute(arguments.command, program),
        Err(usage) => {
            let _ = usage.print();
            return if usage.use_stderr() { 2 } else { 0 };
        }
    };
    match outcome {
        Ok(text) => {
            // The work is saved by now, so a reader that has closed the pipe is no failure.
            let _ = std::io::stdout().write_all(text.as_bytes());
            0
        }
        Err(error) => {
            match &error {
                Error::Experiment(difflab_experiment::Error::Formula { .. }) => eprintln!("error: {error}"),
                _ => eprintln!("error: {}", printable(&error.to_string())),
            }
            error.exit_code()
        }
    }
}

/// Does what a command says, and returns what to print.
fn execute(command: Command, program: Program) -> Result<String, Error> {
    match command {
        Command::Run { study, export_signals } => {
            simulate::run(&study, program, export_signals.then_some(Mode::SimulateAndExport))
        }
        Command::Predict { study } => simulate::run(&study, program, Some(Mode::Predict)),
        Command::Init { example } => init::write(example.as_deref(), &program.registry),
        Command::Inspect(file) => inspect::describe(file),
        Command::Rules { name: None } => Ok(rules::list(&program.registry)),
        Command::Rules { name: Some(name) } => rules::print(&name, &program.registry),
        Command::Schema { file: None } => Ok(init::schema(&program.registry)),
        Command::Schema { file: Some(file) } => {
            Ok(format!("{:#}\n", schema_of(&Document::open(&file)?, &program.registry)?))
        }
        Command::Plot { folder, from, set } => {
            redraw(&folder, |document| {
                from.iter().try_for_each(|path| document.restyle(&Document::open(path)?))?;
                set.iter().try_for_each(|assignment| document.set(assignment))
            })?;
            Ok(format!("Redrew {}\n", folder.display()))
        }
        Command::Compare { old, new, out } => {
            let (old, new) = (Results::load(&old)?, Results::load(&new)?);
            let comparison = compare(&old, &new);
            comparison.save(&out)?;
            Ok(format!("{}\nWrote the overlay and comparison.csv to {}\n", comparison.report(), out.display()))
        }
    }
}
