//! Messages, noisy and one-way links, outages and attacks.

mod identities;
mod oracle;

use difflab_algorithms::Control;
use difflab_topology::{Graph, Network};
use serde_json::{Value, json};

use crate::bench::Bench;
use crate::conformance::{assert_same_bits, assert_same_run};

/// Node 7 hears no one, node 5 has no listener, and the others hear 2 to 5 nodes.
pub fn one_way(taps: usize) -> Bench {
    let arcs = [
        (0, 1),
        (1, 0),
        (0, 2),
        (2, 1),
        (3, 0),
        (5, 0),
        (0, 3),
        (3, 4),
        (1, 4),
        (6, 0),
        (2, 5),
        (6, 3),
        (1, 5),
        (2, 0),
        (5, 2),
    ];
    Bench::new(Network::numbered(Graph::new(7, arcs, true).unwrap(), None), taps, [0.001, 0.01])
}

fn with(mut parts: Value, more: &Value) -> Value {
    parts.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    parts
}

/// Each rule that sends, with each that combines and with each strategy, on each kind of link.
pub fn algorithms() -> Vec<Value> {
    let sends = [
        Value::Null,
        json!({"quantize": {"depth": 5, "range": 0.6}}),
        json!({"quantize": {"depth": 3, "range": 0.11, "differential": true, "zeta": 0.7}}),
        json!({"dither": {"depth": 4, "range": 1.1}}),
        json!({"top_k": {"count": 2}}),
        json!({"random_k": {"count": 3, "zeta": 0.8}}),
        json!({"qsgd": {"levels": 4, "zeta": 0.9}}),
        json!({"partial": {"count": 3}}),
        json!({"random_partial": {"count": 2}}),
        json!({"event": {"threshold": 0.002}}),
    ];
    let others = [
        json!({}),
        json!({"combine": "median"}),
        json!({"combine": {"trimmed_mean": {"b": 1}}}),
        json!({"combine": {"choco": {"gamma": 0.4}}}),
        json!({"combine": "actc"}),
        json!({"combine": {"adaptive": {"nu": 0.1}}}),
        json!({"strategy": "cta"}),
        json!({"strategy": "consensus", "combine": "median"}),
        json!({"strategy": "exact_diffusion"}),
        json!({"strategy": "gradient_tracking"}),
    ];
    let troubled = json!({"sampling": {"random": {"p": 0.6}}, "link_failure": 0.2});
    let outages = json!([
        {"from": 1, "to": 9, "nodes": [3], "links": []},
        {"from": 20, "to": 44, "nodes": [6], "links": [[2, 1], [4, 5]]},
    ]);
    let attack = |rule: Value| json!({"attack": {"nodes": [4, 7], "send": rule}});
    let links = [
        json!({}),
        with(troubled.clone(), &json!({"censor": true})),
        json!({"outages": outages, "link_noise": {"variance": {"entries": [[1, 2, 1e-3], [4, 1, 1e-4], [2, 7, 5]]}}}),
        with(troubled.clone(), &json!({"link_noise": {"variance": 1e-4}, "outages": outages})),
        with(with(troubled.clone(), &json!({"censor": true})), &attack(json!({"gaussian_attack": {"variance": 0.1}}))),
        with(troubled.clone(), &attack(json!("negating_attack"))),
        with(troubled, &attack(json!({"capturing_attack": {"step": 0.02, "target": 0.5}}))),
    ];
    let mut all = Vec::new();
    for (send, other) in sends.iter().flat_map(|send| others.iter().map(move |other| (send, other))) {
        let parts = with(json!({"adapt": {"lms": {"mu": 0.03}}, "send": send}), other);
        all.extend(links.iter().map(|link| with(parts.clone(), link)));
    }
    all
}

#[test]
fn every_exchange_equals_the_scalar_transcription() {
    for (index, parts) in algorithms().iter().enumerate() {
        let bench = one_way([4, 5, 9][index % 3]);
        for runs in [11, 1] {
            let simulation = bench.simulation(std::slice::from_ref(parts), runs, 70);
            let trace = simulation.trace(runs - 1, Control::default()).unwrap();
            assert_same_run(&trace.algorithms[0], &oracle::simulate(&bench, parts, &trace, runs - 1).0, parts);
        }
    }
}

#[test]
fn the_nmsd_and_the_bits_are_those_of_the_honest_nodes_that_are_here() {
    let bench = one_way(8);
    // Adaptive weights also tell their neighbours when they have adapted.
    for parts in algorithms().iter().step_by(3).filter(|parts| parts["combine"]["adaptive"].is_null()) {
        let simulation = bench.simulation(std::slice::from_ref(parts), 5, 50);
        let totals = |run| oracle::simulate(&bench, parts, &simulation.trace(run, Control::default()).unwrap(), run).1;
        let runs: Vec<_> = (0..5).map(totals).collect();
        let per_honest = if parts["attack"].is_null() { 1.0 } else { 7.0 / 5.0 };
        for (n, sums) in bench.run(std::slice::from_ref(parts), 5, 50).algorithms[0].curve.iter().enumerate() {
            let [nmsd, bits] = [0, 1].map(|place| runs.iter().map(|run| run[n][place]).sum::<f64>());
            assert!((sums.nmsd.sum / nmsd - 1.0).abs() < 1e-8, "{parts}: the NMSD at {n}");
            assert!((sums.bits - bits * per_honest).abs() < 1e-9, "{parts}: {} bits against {bits} at {n}", sums.bits);
        }
    }
}

#[test]
fn threads_and_instruction_sets_change_no_bit() {
    for runs in [19, 1] {
        assert_same_bits(&one_way(11), &algorithms().into_iter().step_by(3).collect::<Vec<_>>(), runs);
    }
}
