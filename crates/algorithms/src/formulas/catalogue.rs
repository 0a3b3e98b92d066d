//! The built-in rules that are formulas, and formulas for those that are Rust. Each is a file in `rules/`.

use std::sync::{Arc, LazyLock};

use serde_json::Value;

use difflab_formula::Rule;
use difflab_settings::yaml;

use crate::Error;

macro_rules! files {
    ($folder:literal: $($name:literal)+) => {
        &[$(($name, include_str!(concat!("../../rules/", $folder, $name, ".yaml")))),+]
    };
}

/// Each rule's name and file, which holds it as an experiment would, under `rules`.
pub const RULES: &[(&str, &str)] = files!("":
    "leaky" "zero_attracting" "variable_step" "sign_error" "correntropy" "lmp" "lmf" "huber" "ipnlms"
    "biased" "bias_compensated" "total_least_squares" "multitask" "round_robin"
    "adaptive_combiner" "median" "trimmed_mean" "choco" "actc" "exact_diffusion" "gradient_tracking"
    "quantize" "dither" "top_k" "random_k" "qsgd" "partial" "random_partial" "event"
    "gaussian_attack" "negating_attack" "capturing_attack"
);

/// The same for rules that run as Rust. These files are there to be copied, and tests hold them to their originals.
pub const TWINS: &[(&str, &str)] =
    files!("twins/": "lms" "nlms" "set_membership" "random" "dtras" "adaptive" "atc" "cta" "consensus");

static CHECKED: LazyLock<Vec<(&str, Arc<Rule>)>> =
    LazyLock::new(|| RULES.iter().map(|&(name, text)| (name, Arc::new(rule(text)))).collect());

pub(crate) fn checked() -> impl Iterator<Item = (&'static str, Arc<Rule>)> {
    CHECKED.iter().cloned()
}

/// The one rule in a file of the catalogue.
pub fn rule(text: &str) -> Rule {
    let tree = yaml::parse(text, &Value::Null).expect("the catalogue is YAML");
    let written = tree["rules"].as_object().and_then(|rules| rules.values().next()).expect("it holds a rule");
    Rule::check(&Error::read(written).expect("it has a rule's keys")).expect("the catalogue is tested")
}
