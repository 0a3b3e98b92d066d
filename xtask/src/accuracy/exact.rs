//! Each extension of the exact model against simulation, at every node.

use anyhow::Result;
use serde_json::{Value, json};

use difflab_experiment::Mode;

use super::{compute, networks, worst};

const NODES: usize = 8;

fn extensions(taps: usize) -> Value {
    let row =
        |k: usize| (0..taps).map(|tap| libm::sin(((k + 1) * (tap + 2) * (tap + k + 3)) as f64)).collect::<Vec<_>>();
    json!({
        "Shared data": {"algorithms.a.share": "uniform"},
        "Consensus": {"algorithms.a.strategy": "consensus"},
        "Incremental": {"algorithms.a.strategy": "incremental"},
        "Link failures": {"algorithms.a.link_failure": 0.4},
        "Link noise": {"algorithms.a.link_noise": {"variance": {"uniform": [1e-6, 1e-4]}}},
        "Random partial exchange": {"algorithms.a.send": {"random_partial": {"count": taps / 4}}},
        "A system for each node": {"signals.system": {"per_node": "random"}},
        "Noise on the input": {"signals.input.noise": 0.05},
        // More rows than these 8 would be needed to span 16 taps.
        "Constant regressors": (taps < NODES).then(|| json!({"signals.input.regressor": {"constant": (0..NODES).map(row).collect::<Vec<_>>()}})),
        "ρ for each node": {"signals.input.correlation": {"uniform": [-0.3, 0.6]}},
    })
}

pub fn measure(seed: u64) -> Result<()> {
    println!("\nThe worst gap in dB at any of {NODES} nodes, for M = 4, 16 and 64 on three networks, seed {seed}.\n");
    println!("| Extension | MSD | EMSE | NMSD over ten instants |\n|---|---|---|---|");
    for name in extensions(4).as_object().into_iter().flatten().map(|(name, _)| name) {
        let mut gaps = [0.0; 3];
        for (network, taps) in networks(NODES).iter().flat_map(|network| [4, 16, 64].map(|taps| (network, taps))) {
            let experiment = json!({
                "seed": seed, "runs": 64_000 / taps, "iterations": 30 * taps + 200, "steady": {"from": 15 * taps}, "network": network,
                "signals": {"taps": taps, "input": {"regressor": "independent"}, "noise": {"variance": {"uniform": [0.001, 0.01]}}},
                "algorithms": {"a": {
                    "adapt": {"lms": {"mu": {"uniform": [0.3 / taps as f64, 0.6 / taps as f64]}}},
                    "sampling": {"random": {"p": {"uniform": [0.5, 1]}}}, "models": ["mean_square"],
                }},
            });
            let Some(settings) = Some(extensions(taps)[name].take()).filter(Value::is_object) else { continue };
            let results = compute(experiment, &settings, Mode::Simulate)?;
            let (simulated, model) = (&results.tables().node_summary[0], &results.tables().node_models[0]);
            let apart = |a: &[f64], b: &[f64]| worst(a.iter().zip(b).map(|(a, b)| a - b));
            let found = [
                apart(&simulated.window_msd_db, &model.window_msd_db),
                apart(&simulated.window_emse_db, &model.window_emse_db),
                results.summary()[1].gap_worst_db,
            ];
            gaps = [0, 1, 2].map(|kind| worst([gaps[kind], found[kind]]));
        }
        println!("| {name} | {:.3} | {:.3} | {:.3} |", gaps[0], gaps[1], gaps[2]);
    }
    Ok(())
}
