//! Plain dLMS against a jitted scan in JAX.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::FIG2;
use super::sides::{Baseline, Case, print_duel_header};
use crate::shell::{self, command};

/// JAX is too heavy for `requirements-dev.txt`, which every test run installs.
const JAX: &str = "jax==0.10.2";

pub fn against_scan(python: &Path) -> Result<()> {
    shell::run(command(python, "-m pip install --quiet --disable-pip-version-check").arg(JAX))?;
    let mut baseline = Baseline::start(python, "jax_scan.py")?;
    print_duel_header(&["JAX"]);
    for taps in [10, 128] {
        let case = Case { taps, rules: &["always"], ..FIG2 };
        baseline.duel("Plain dLMS", case, (json!({}), &["JAX"]), || case.simulate())?;
    }
    Ok(())
}
