//! Each way of exchanging against plain dLMS.

use anyhow::Result;
use serde_json::{Value, json};

use super::sides::Case;
use super::{FIG2, REPEATS};

const CASES: [Case; 4] = [
    Case { runs: 32, iterations: 2000, threads: 1, ..FIG2 },
    Case { nodes: 200, runs: 16, iterations: 500, threads: 1, ..FIG2 },
    Case { taps: 64, runs: 16, iterations: 500, threads: 1, ..FIG2 },
    Case { runs: 1, iterations: 20_000, threads: 1, ..FIG2 },
];

fn schemes() -> Value {
    json!({
        "`quantize`": {"send": {"quantize": {"depth": 8, "range": 1}}},
        "`dither`": {"send": {"dither": {"depth": 8, "range": 1}}},
        "`partial`": {"send": {"partial": {"count": 3}}},
        "`random_partial`": {"send": {"random_partial": {"count": 3}}},
        "`event`": {"send": {"event": {"threshold": 0.001}}},
        "`qsgd`": {"send": {"qsgd": {"levels": 15}}},
        "`top_k` with `choco`": {"send": {"top_k": {"count": 3}}, "combine": {"choco": {"gamma": 0.05}}},
        "`median`": {"combine": "median"},
        "`trimmed_mean`": {"combine": {"trimmed_mean": {"b": 1}}},
        "`link_noise`": {"link_noise": {"variance": 1e-6}},
        "An attack": {"attack": {"nodes": [1], "send": "negating_attack"}},
        "`incremental`": {"strategy": "incremental"},
        "`exact_diffusion`": {"strategy": "exact_diffusion"},
        "`gradient_tracking`": {"strategy": "gradient_tracking"},
    })
}

pub fn against_plain() -> Result<()> {
    let heading = |case: Case| format!("V = {}, M = {}, runs: {}", case.nodes, case.taps, case.runs);
    println!("\nThe time of each scheme over that of plain dLMS, on one thread.\n");
    println!("| Scheme | {} |\n|---|{}", CASES.map(heading).join(" | "), "---|".repeat(CASES.len()));
    for (name, parts) in schemes().as_object().into_iter().flatten() {
        let ratios: Vec<String> = CASES.into_iter().map(|case| ratio(case, parts)).collect::<Result<_>>()?;
        println!("| {name} | {} |", ratios.join(" | "));
    }
    Ok(())
}

fn ratio(case: Case, scheme: &Value) -> Result<String> {
    let (mut sides, mut least) = ([scheme.clone(), json!({})], [f64::INFINITY; 2]);
    sides.iter_mut().for_each(|parts| parts["adapt"] = json!({"lms": {"mu": 0.2 / case.taps as f64}}));
    for side in (0..2).cycle().take(2 * REPEATS) {
        least[side] = least[side].min(case.simulate_these(json!({"only": sides[side]}), json!({}))?.0.seconds);
    }
    Ok(format!("{:.2}", least[0] / least[1]))
}
