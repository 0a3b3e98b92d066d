//! The command line.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, value_parser};

use difflab_algorithms::InstructionSet;
use difflab_experiment::examples::SHIPPED;

/// Simulate and predict adaptive diffusion networks.
#[derive(Parser)]
#[command(
    name = "difflab",
    version,
    after_help = "\
Examples:
  difflab init                          write experiment.yaml, a commented starter
  difflab run experiment.yaml           simulate it into results/experiment
  difflab predict experiment.yaml       answer from the models alone
  difflab init fig2                     write the experiment behind the paper's Fig. 2"
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Simulate an experiment, with the models that it lists
    #[command(after_help = "\
Examples:
  difflab run study.yaml --out results/long --set iterations=1e4 --set runs=400
  difflab run study.yaml --set algorithms.dtras.sampling.dtras.gamma=10
  difflab run results/study/manifest.json     make a stored result again

What has been computed before comes from the cache, so an interrupted sweep goes on from its finished points.")]
    Run {
        #[command(flatten)]
        study: StudyArguments,
        /// Also write the first run's signals, sampling decisions, weights and system
        #[arg(long)]
        export_signals: bool,
    },
    /// Compute an experiment's models without simulating; where it lists none, the best that applies
    #[command(after_help = "Example:\n  difflab predict study.yaml --set signals.taps=64")]
    Predict {
        #[command(flatten)]
        study: StudyArguments,
    },
    /// Write a commented starter or a shipped experiment, and its JSON Schema, into this folder
    #[command(after_help = "Examples:\n  difflab init\n  difflab init fig2")]
    Init {
        /// A shipped experiment
        #[arg(value_parser = PossibleValuesParser::new(SHIPPED.iter().map(|example| example.0)))]
        example: Option<String>,
    },
    /// Draw a stored result again, without simulating
    #[command(after_help = "\
Examples:
  difflab plot results/study --set figure.width=page --set 'output.formats=[pdf, png]'
  difflab plot results/study --from study.yaml")]
    Plot {
        /// The result's folder
        folder: PathBuf,
        /// Take the figure, the title, the labels and the formats from this experiment file
        #[arg(long, value_name = "FILE")]
        from: Option<PathBuf>,
        /// Change one of those settings
        #[arg(long, value_name = "KEY=VALUE")]
        set: Vec<String>,
    },
    /// Say what differs between two results, and whether it is more than Monte Carlo noise
    #[command(after_help = "Example:\n  difflab compare results/before results/after")]
    Compare {
        /// The earlier result's folder
        old: PathBuf,
        /// The later result's folder
        new: PathBuf,
        /// Where to write the overlay and the table
        #[arg(long, value_name = "DIR", default_value = "results/comparison")]
        out: PathBuf,
    },
    /// Say what an input file holds, and how each key of an experiment would read it
    #[command(
        after_help = "Examples:\n  difflab inspect sensors.xlsx\n  difflab inspect air.csv --missing -200 --transpose"
    )]
    Inspect(FileArguments),
    /// List the rules, or print one as a formula to copy and change
    #[command(after_help = "Examples:\n  difflab rules\n  difflab rules nlms > my-rules.yaml")]
    Rules {
        /// The rule to print
        name: Option<String>,
    },
    /// Print the JSON Schema of experiment files
    #[command(after_help = "Example:\n  difflab schema study.yaml > difflab.schema.json")]
    Schema {
        /// An experiment whose own rules the schema should know too
        file: Option<PathBuf>,
    },
}

#[derive(Args)]
pub struct StudyArguments {
    /// An experiment file, or the manifest.json of a result
    pub file: PathBuf,
    /// Where to write [default: results/NAME, or results/NAME-predicted; for a manifest, its own folder]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Change a setting: a dotted key, and a value in YAML (null removes the key)
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// The number of threads, which changes no result [default: all cores]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// The SIMD instructions to simulate with, which change no result [default: the fastest]
    #[arg(long, value_name = "SET", value_parser = instruction_sets())]
    pub simd: Option<InstructionSet>,
    /// Compute everything afresh, and keep nothing in the cache. DIFFLAB_CACHE=off does the same
    #[arg(long)]
    pub no_cache: bool,
}

#[derive(Args)]
pub struct FileArguments {
    /// A table, a matrix, a sound or a graph
    pub file: String,
    /// A variable, an array, a column or a channel of the file
    #[arg(long, value_name = "NAME")]
    pub variable: Option<String>,
    /// A workbook's sheet, by its name or its place from 1
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// Whether a table has a header, or on which line
    #[arg(long, value_name = "true|false|LINE", num_args = 0..=1, default_missing_value = "true")]
    pub header: Option<String>,
    /// The column that names the nodes
    #[arg(long, value_name = "NAME")]
    pub node_column: Option<String>,
    /// The column of times, in long format
    #[arg(long, value_name = "NAME")]
    pub time_column: Option<String>,
    /// Let rows and columns change places
    #[arg(long)]
    pub transpose: bool,
    /// What stands for a missing value; `[]` says that no number does
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    pub missing: Vec<String>,
    /// Take a one-way link for a link
    #[arg(long)]
    pub symmetrize: bool,
    /// Keep the directions of links
    #[arg(long)]
    pub directed: bool,
}

fn instruction_sets() -> impl TypedValueParser<Value = InstructionSet> {
    let sets = InstructionSet::available();
    PossibleValuesParser::new(sets.iter().map(|set| set.0))
        .map(move |name| sets.iter().find(|set| set.0 == name).expect("it is a possible value").1)
}
