//! Bad settings get an error that names the file, the key and the cause.

use difflab_experiment::Error;

use crate::support::{SMALL, bits, document, run, study};

#[test]
fn each_mistake_is_named() {
    let dtras = "algorithms.a.sampling={dtras: {gamma: 5, delta_n: 10}}";
    let cases: &[(&[&str], &str, &str)] = &[
        (&["iteration=5"], "iteration", "unknown key `iteration`"),
        (&["algorithms.a.combin=none"], "algorithms.a.combin", "expected one of `label`, `models`, `adapt`"),
        (&["algorithms.a.adapt.lms.step=1"], "algorithms.a.adapt.lms.step", "expected `mu`"),
        (&["algorithms.a.adapt=lsm"], "algorithms.a.adapt", "unknown rule `lsm`, expected one of lms"),
        (&["algorithms.b.adapt.lms.mu=1"], "algorithms.b", "no algorithm `b`"),
        (&[dtras, "algorithms.a.sampling.dtras.gamma=1"], "dtras.gamma", "found 1, but it must be above 1"),
        (&["algorithms.a.sampling={random: {p: 1.5}}"], "random.p", "from 0 to 1"),
        (&["algorithms.a.adapt.lms.mu=[0.1, 0.2]"], "lms.mu", "found 2 values for 5 nodes"),
        (&["algorithms.a.adapt.lms.mu=[0.1, 0.2, -1, 0, 0]"], "lms.mu[2]", "0 or more"),
        (&["algorithms.a.adapt.lms.mu={schedule: [{from: 5, value: 1}]}"], "mu.schedule", "`from: 1`"),
        (&["algorithms.a.adapt.lms.mu=0,1"], "lms.mu", "found \"0,1\""),
        (&["signals.system=[1, 2]"], "signals.system", "found 2 values, but there are 3 taps"),
        (&["signals.noise.snr_db=3"], "signals.noise", "either `variance`"),
        (&["signals.input.correlation=1"], "input.correlation", "between -1 and 1"),
        (&["signals.change=[{at: 9, system: negated}, {at: 9, system: random}]"], "change[1].at", "after 9"),
        (&["signals.noise.variance=0", dtras], "dtras.noise", "0 at node 1; use `noise: estimated`"),
        (&["signals.noise.variance=0", "algorithms.a.combine=hastings"], "combine.hastings", "divides by"),
        (&["network={geometric: {nodes: 30, radius: 0.01}}"], "network.geometric", "try a radius near"),
        (&["network={edges: missing.csv}"], "network.edges", "missing.csv: cannot read it"),
        (&["network={adjacency: [[0, 1], [0, 0]]}"], "network.adjacency", "one-way"),
        (
            &["network={line: {nodes: 2}}", "algorithms.a.combine={matrix: [[0.5, 0.5], [0.1, 0.9]]}"],
            "combine.matrix",
            "transpose",
        ),
        (&["algorithms.a.models=[step]"], "algorithms.a.models", "assumes `dtras` sampling"),
        (&[dtras, "algorithms.a.models=[mean_square]"], "algorithms.a.models", "assumes `always` or `random`"),
        (&["algorithms.a.models=[mean_square]", "algorithms.a.strategy=consensus"], "models", "`atc`, `cta`"),
        (&["algorithms.a.models=[mean_square]", "algorithms.a.share=uniform"], "models", "without `share`"),
        (&["steady={from: 200, to: 301}"], "steady", "1 to 300"),
        (&["baseline=z"], "baseline", "the algorithms are a"),
        (&["record={quantities: [msd], nodes: [9]}"], "record.nodes", "no node `9`"),
        (&["figure.panels=[{y: nsmd}]"], "figure.panels[0].y", "found `nsmd`"),
        (&["figure.panels=[{y: nmsd, only: [z]}]"], "figure.panels[0].only", "no algorithm `z`"),
        (&["figure.panels=[{y: nmsd, y_range: [0, -40]}]"], "y_range", "below the second"),
        (&["runs=0"], "runs", "at least 1"),
        (&["runs=2.5"], "runs", "a whole number"),
        (&["sweep=[{runs: [1, 2], seed: [1]}]"], "sweep[0]", "equally many"),
        (&["sweep=[{algorithms.a.adapt.lms.mu: [0.1, -1]}]"], "lms.mu", "point algorithms.a.adapt.lms.mu = -1"),
        (&["sweep=[{runs: [1, 2]}]", "runs=5"], "runs", "the sweep would replace"),
        // The stated limits.
        (&["iterations=1e8"], "iterations", "limit is 10000000"),
        (&["signals.taps=5000"], "signals.taps", "limit is 4096"),
        (&["network={ring: {nodes: 1e9}}"], "network.ring.nodes", "limit is 100000"),
        (&["network={complete: {nodes: 90000}}"], "network.complete", "links"),
        (&["network={ring: {nodes: 1e5}}", "signals.taps=4096"], "", "limit is 4 GB"),
        (&["network={ring: {nodes: 5000}}", "algorithms.a.models=[mean_square]"], "models", "4000"),
        (&["iterations=1e7", "sweep=[{seed: [1, 2, 3, 4, 5, 6]}]"], "", "output: {every"),
    ];
    for (settings, key, cause) in cases {
        let Some(Error::Input(message)) = document(SMALL, settings).and_then(study).err() else {
            panic!("{settings:?} passed")
        };
        assert!(message.starts_with("test.yaml: ") && message.contains(key) && message.contains(cause), "{message}");
    }
}

#[test]
fn too_many_sweep_points_are_refused() {
    let axis = |key: &str| format!("{{{key}: {:?}}}", Vec::from_iter(1..=100));
    let sweep = format!("sweep=[{}, {}, {}]", axis("seed"), axis("runs"), axis("iterations"));
    let message = document(SMALL, &[&sweep]).and_then(study).err().unwrap().to_string();
    assert!(message.contains("found 1000000 points"), "{message}");
}

#[test]
fn broken_yaml_is_named() {
    for (yaml, cause) in [
        ("", "expected `key: value`"),
        ("runs: 1\nruns: 2", "duplicate"),
        ("runs: .nan", "runs: found .nan"),
        ("network:\n\tring: 3", "spaces, not tabs"),
        ("runs: [1", "line"),
        (&"[".repeat(1_000_000), "line 1: more than 500 brackets"),
    ] {
        let message = document(yaml, &[]).err().unwrap().to_string();
        assert!(message.starts_with("test.yaml: ") && message.contains(cause), "{message}");
    }
}

#[test]
fn yaml_as_people_type_it_gives_the_same_result() {
    let clean = bits(&run(&SMALL.replace("300", "1000"), &[]));
    let chained = "defaults: &base {adapt: {lms: {mu: 0.1}}}\nx-more: &more {<<: *base, combine: metropolis}\n";
    for yaml in [
        SMALL.replace("300", "1e3"),
        SMALL.replace("300", "1_000"),
        SMALL.replace("300", "1000.0").replace("0.1}", "1e-1}").replace('\n', "\r\n"),
        chained.to_string() + &SMALL.replace("300", "1000").replace("{adapt: {lms: {mu: 0.1}}}", "{<<: *more}"),
    ] {
        assert!(bits(&run(&yaml, &[])) == clean, "{yaml}");
    }
}
