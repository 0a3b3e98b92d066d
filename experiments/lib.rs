//! The experiment files that ship inside the program.
//!
//! This folder is a crate because a source package holds only the files that lie inside one.
//!
//! ```
//! assert!(difflab_examples::SHIPPED.iter().any(|(name, text)| *name == "fig2" && text.contains("dtras")));
//! ```

macro_rules! shipped {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!($name, ".yaml")))),*]
    };
}

/// The name and the text of each file in `experiments/`.
pub const SHIPPED: &[(&str, &str)] = &shipped![
    "fig1",
    "fig2",
    "fig3",
    "less-data",
    "fair",
    "dtras-map",
    "tracking",
    "low-snr",
    "combination-rules",
    "strategies",
    "robust",
    "graph-sampling",
    "multitask",
    "less-radio",
    "noisy-links",
    "attacks",
    "sampling-rate",
    "model-accuracy"
];
