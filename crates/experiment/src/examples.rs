//! The experiment files that ship inside the program.

/// A commented file to start from.
pub const STARTER: &str = include_str!("starter.yaml");

macro_rules! shipped {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../experiments/", $name, ".yaml")))),*]
    };
}

/// The name and the text of each file in `experiments/`.
pub const SHIPPED: &[(&str, &str)] = &shipped![
    "fig1",
    "fig2",
    "fig3",
    "less-data",
    "tracking",
    "combination-rules",
    "strategies",
    "robust",
    "sampling-rate",
    "model-accuracy"
];
