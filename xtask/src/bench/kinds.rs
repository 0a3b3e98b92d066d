//! Other kinds of algorithm, network and signal, each against its own Numba kernel.

use std::path::Path;

use anyhow::Result;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use super::FIG2;
use super::sides::{Baseline, Case, document, print_duel_header};

const GRADES: &[&str] = &["tuned", "vectors"];
const SMALL: Case = Case { runs: 64, iterations: 2000, ..FIG2 };
const LONG_FILTER: Case = Case { taps: 64, runs: 32, ..SMALL };
/// RLS takes M² operations for each sample.
const LONG_RLS: Case = Case { taps: 32, runs: 16, ..SMALL };
const DENSE: Case = Case { nodes: 200, runs: 64, iterations: 500, ..FIG2 };
const RECORDING: Case = Case { rules: &["recording"], runs: 1, iterations: 20_000, threads: 1, ..FIG2 };

pub fn against_numba(python: &Path) -> Result<()> {
    let mut baseline = Baseline::start(python, "kinds.py")?;
    print_duel_header(GRADES);
    algorithms(&mut baseline)?;
    dense_graphs(&mut baseline)?;
    [RECORDING, Case { taps: LONG_FILTER.taps, ..RECORDING }]
        .into_iter()
        .try_for_each(|case| recording(&mut baseline, case))
}

/// Each row names its kernel in `kinds.py`, and has the parts in which it differs from plain dLMS.
fn algorithms(baseline: &mut Baseline) -> Result<()> {
    let rows: [(_, &'static [&str], _, _); _] = [
        ("Plain dLMS", &["plain"], LONG_FILTER, json!({})),
        ("RLS", &["rls"], LONG_RLS, json!({"adapt": {"rls": {"forgetting": 0.99, "delta": 0.01}}})),
        ("Shared data", &["share"], LONG_FILTER, json!({"share": "metropolis"})),
        ("Adaptive weights", &["adaptive"], LONG_FILTER, json!({"combine": {"adaptive": {"nu": 0.05}}})),
        ("CTA", &["cta"], LONG_FILTER, json!({"strategy": "cta"})),
        ("`quantize`", &["quantize"], LONG_FILTER, json!({"send": {"quantize": {"depth": 8, "range": 1}}})),
        ("`median`", &["median"], LONG_FILTER, json!({"combine": "median"})),
        ("`exact_diffusion`", &["exact_diffusion"], LONG_FILTER, json!({"strategy": "exact_diffusion"})),
        ("`round_robin`", &["round_robin"], LONG_FILTER, json!({"sampling": "round_robin"})),
    ];
    for (name, rules, larger, parts) in rows {
        for size in [SMALL, larger] {
            // With one sample in V, it takes more runs to tell whether both sides end at the same level.
            let case = Case { rules, runs: size.runs * if rules == ["round_robin"] { 8 } else { 1 }, ..size };
            compare(baseline, name, case, experiment(case, parts.clone()), &[])?;
        }
    }
    Ok(())
}

/// The second kernel knows that all weights of a complete graph are equal.
fn dense_graphs(baseline: &mut Baseline) -> Result<()> {
    let nodes = DENSE.nodes;
    for (name, rules, network) in [
        ("Half of all links", &["dense"], json!({"erdos_renyi": {"nodes": nodes, "p": 0.5}})),
        ("A complete graph", &["one_mean"], json!({"complete": {"nodes": nodes}})),
    ] {
        let case = Case { rules, ..DENSE };
        let mut experiment = experiment(case, json!({}));
        experiment["network"] = network;
        compare(baseline, name, case, experiment, &[])?;
    }
    Ok(())
}

/// White input through a system with equal taps, plus noise. Both arrays have a row for each instant.
fn recording(baseline: &mut Baseline, case: Case) -> Result<()> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut white = |variance: f64| -> Vec<f64> {
        let bound = (3.0 * variance).sqrt();
        (0..case.iterations * case.nodes).map(|_| rng.random_range(-bound..bound)).collect()
    };
    let (input, mut desired) = (white(1.0), white(0.005));
    let tap = 1.0 / (case.taps as f64).sqrt();
    for (place, value) in desired.iter_mut().enumerate() {
        let delay_line = input[..=place].iter().rev().step_by(case.nodes).take(case.taps);
        *value += tap * delay_line.sum::<f64>();
    }

    let mut experiment = experiment(case, json!({}));
    experiment["signals"]["system"] = json!(vec![tap; case.taps]);
    compare(baseline, "One recording, one thread", case, experiment, &[("input", &input), ("desired", &desired)])
}

/// An experiment with one algorithm, which adapts by LMS unless its parts say otherwise.
fn experiment(case: Case, mut parts: Value) -> Value {
    if parts["adapt"].is_null() {
        parts["adapt"] = json!({"lms": {"mu": 0.5 / case.taps as f64}});
    }
    case.experiment(json!({"only": parts}), json!({}))
}

/// Prints one row. Both sides get the `recorded` arrays, under their keys of `signals.recorded`.
fn compare(
    baseline: &mut Baseline,
    name: &str,
    case: Case,
    experiment: Value,
    recorded: &[(&str, &[f64])],
) -> Result<()> {
    let mut settings = json!({"algorithm": experiment["algorithms"]["only"]});
    let mut document = document(experiment)?;
    for &(key, values) in recorded {
        let file = format!("{key}.npy");
        document.attach_matrix(&file, case.nodes, values);
        document.set_value(&format!("signals.recorded.{key}"), json!(file))?;
        settings["recorded"][key] = json!(values);
    }
    baseline.duel(name, case, (settings, GRADES), || case.time(document.clone()))
}
