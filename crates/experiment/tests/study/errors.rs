//! Bad settings get an error that names the file, the key and the cause.

use std::sync::Arc;

use difflab_experiment::{Dispatch, Error, Program, run_task};

use crate::support::{SMALL, bits, document, run, run_with, study};

#[test]
fn each_mistake_is_named() {
    let dtras = "algorithms.a.sampling={dtras: {gamma: 5, delta_n: 10}}";
    let cases: &[(&[&str], &str, &str)] = &[
        (&["iteration=5"], "iteration", "unknown key `iteration`"),
        (&["algorithms.a.combin=none"], "algorithms.a.combin", "expected one of `label`, `models`, `goal`, `adapt`"),
        (&["algorithms.a.adapt.lms.step=1"], "algorithms.a.adapt.lms.step", "expected `mu`"),
        (&["algorithms.a.adapt=lsm"], "algorithms.a.adapt", "unknown rule `lsm`, expected one of lms"),
        (&["algorithms.b.adapt.lms.mu=1"], "algorithms.b", "no algorithm `b`"),
        (&[dtras, "algorithms.a.sampling.dtras.gamma=1"], "dtras.gamma", "found 1, but it must be above 1"),
        (&["algorithms.a.sampling={random: {p: 1.5}}"], "random.p", "from 0 to 1"),
        (&["algorithms.a.adapt.lms.mu=[0.1, 0.2]"], "lms.mu", "found 2 values for 5 nodes"),
        (&["algorithms.a.adapt.lms.mu=[0.1, 0.2, -1, 0, 0]"], "lms.mu[2]", "0 or more"),
        (&["algorithms.a.adapt.lms.mu={schedule: [{from: 5, value: 1}]}"], "mu.schedule", "`from: 1`"),
        (&["algorithms.a.adapt.lms.mu=0,1"], "lms.mu", "found \"0,1\""),
        (&["signals.system=[]"], "signals.system", "empty"),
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
        (&["algorithms.a.models=[mean_square]", "algorithms.a.strategy=exact_diffusion"], "models", "`atc`, `cta`"),
        (
            &["algorithms.a.models=[mean_square]", "algorithms.a.send={event: {threshold: 1}}"],
            "models",
            "whole estimates",
        ),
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
        let Some(error @ Error::Setting { .. }) = document(SMALL, settings).and_then(study).err() else {
            panic!("{settings:?} passed")
        };
        let message = error.to_string();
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
fn aliases_may_expand_only_so_far() {
    let list = |item: &str, count: usize| format!("[{}]", vec![item; count].join(","));
    let aliased = |value: &str, alias: &str, count: usize| format!("{{x-a: &a {value}, x-b: {}}}", list(alias, count));
    let keys: String = (0..5000).map(|key| format!("k{key}: 1, ")).collect();
    for yaml in [
        aliased(&list("1", 20_000), "*a", 20_000),
        aliased(&"x".repeat(50_000), "*a", 20_000),
        aliased(&"x".repeat(50_000), "{*a : 1}", 20_000),
        aliased(&format!("{{{keys}}}"), "{<<: *a}", 10_000),
        aliased(&format!("!tagged {}", list("1", 20_000)), "*a", 20_000),
        format!("{{x-a: &a {}, x-b: &b {}, x-c: {}}}", list("1", 9000), list("*a", 100), list("*b", 100)),
    ] {
        for refused in [document(&yaml, &[]), document(SMALL, &[&format!("figure={yaml}")])] {
            assert!(refused.unwrap_err().to_string().contains("its aliases expand to more than the limit of 16 MiB"));
        }
    }
    let long_number = aliased(&format!("0.{}", "1".repeat(50_000)), "*a", 20_000);
    assert!(document(&long_number, &[]).unwrap_err().to_string().contains("more than 400 digits"));

    // Settings share one budget with the file.
    let [first, second] = ["a", "b"].map(|key| format!("{key}=[&a {}, {}]", "x".repeat(10_000), list("*a", 1000)));
    assert!(document(SMALL, &[&first]).is_ok() && document(SMALL, &[&first, &second]).is_err());
}

#[test]
fn tables_beyond_the_limits_are_refused() {
    let (wide, series) = ("network={line: {nodes: 1000}}", "signals={taps: 1, recorded: {series: f}}");
    let full_row = vec!["0.5"; 1000].join(",") + "\n";
    for (settings, text, cause) in [
        (&["network={edges: f}"][..], "1,2\n".repeat(10_002_000), "the limit is 5000000 links"),
        (&["network={positions: {file: f, nearest: 1}}"], "1,2\n".repeat(102_000), "the limit is 100000 nodes"),
        (&["network={adjacency: f}"], ("1,".repeat(3199) + "1\n").repeat(3200), "holds more than 5000000 links"),
        (&["signals.system={file: f}"], "1\n".repeat(30_000_001), "more than 30000000 lines"),
        (&["signals.system={file: f}"], "1,".repeat(1_000_001), "line 1 has more than 1000000 cells"),
        (&[wide, series], full_row.repeat(9) + &",\n".repeat(50_000) + &full_row, "the limit is 50000000 values"),
    ] {
        let message = run_with(SMALL, settings, &[("f", text.as_bytes())]).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_worker_refuses_the_same_version_built_from_other_sources() {
    let mut dispatch = Dispatch::new(Arc::new(study(document(SMALL, &[]).unwrap()).unwrap()));
    let (mut task, rules) = (dispatch.next_task().unwrap().unwrap(), Program::default().registry);
    assert!(run_task(&task, &rules).is_ok());
    // A task starts with the version, a plus and the hash.
    let hash = task.iter().position(|&byte| byte == b'+').unwrap() + 1;
    task[hash..hash + 5].copy_from_slice(b"other");
    let message = run_task(&task, &rules).unwrap_err().to_string();
    assert!(message.contains(concat!("the driver has ", env!("CARGO_PKG_VERSION"), "+other")), "{message}");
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
