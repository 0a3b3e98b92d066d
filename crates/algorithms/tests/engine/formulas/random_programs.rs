//! Seeded random rules, with every body at once, against the interpreter.

use rand::RngExt;
use serde_json::{Map, Value, json};

use difflab_algorithms::{Control, InstructionSet, stream};
use difflab_topology::generate;

use super::generate::{Generator, Lines, STATES};
use super::interpret::{self, Algorithm};
use crate::bench::Bench;

const INSTANTS: usize = 5;

/// A parameter that is the same at all nodes and has a schedule, and one that differs between them.
fn parameters(n: usize, k: usize) -> [f64; 2] {
    [if n < 3 { 0.6 } else { 0.8 }, 0.1 * (k % 7) as f64 - 0.23]
}

fn text(lines: &Lines) -> String {
    lines.iter().map(|(name, tree)| format!("{name} = {tree}\n")).collect()
}

/// A random algorithm, as the interpreter takes it and as the engine does.
fn random_case(seed: u64, bench: Bench) -> (Algorithm, Bench, Value) {
    let dice = &mut stream(seed, "random programs", 0);
    let [censor, share, fails] = [0.2, 0.2, 0.3].map(|chance| dice.random_bool(chance));
    let orders: [&[&str]; 5] = [
        &["adapt"],
        &["adapt", "combine"],
        &["combine", "adapt"],
        &["adapt", "adapt", "combine"],
        &["adapt", "combine"],
    ];
    let calls = orders[dice.random_range(0..orders.len())];
    let (number, vector) = ((false, false), (true, false));
    let mut generator = Generator { dice, names: Vec::new(), has_links: !share, hears_vectors: !censor };
    let mut bodies =
        vec![("adapt", generator.body(&[("w", vector), ("u", vector), ("d", number), ("e", number)], Some("w"), &[]))];
    generator.has_links = true;
    bodies.extend([
        ("sample", generator.body(&[("w", vector), ("u", vector)], Some("sampled"), &[])),
        ("learn", generator.body(&[("w", vector), ("u", vector), ("sampled", number), ("e", number)], None, &[])),
        ("combine", generator.body(&[("x", vector), ("message", vector), ("w", vector)], Some("x"), &[])),
        ("strategy", generator.body(&[("w", vector)], Some("w"), calls)),
    ]);

    let rule = |keys: &[(&str, Lines)]| {
        let states = |on_links: bool| {
            STATES
                .iter()
                .filter(|state| state.1.1 == on_links)
                .map(|state| (state.0.into(), state.2.into()))
                .collect::<Map<_, _>>()
        };
        let schedule = [1, 3].map(|from| json!({"from": from, "value": parameters(from, 0)[0]}));
        let each: Vec<f64> = (0..bench.signals.nodes()).map(|k| parameters(1, k)[1]).collect();
        let mut rule = json!({"parameters": {"a": {"schedule": schedule}, "b": each}, "state": states(false), "link_state": states(true)});
        keys.iter().for_each(|(key, lines)| rule[*key] = text(lines).into());
        rule
    };
    let running = if calls.contains(&"combine") { 4 } else { 3 };
    let rules = json!({"all": rule(&bodies[..running]), "order": rule(&bodies[4..])});
    let mut parts = json!({"adapt": "all", "sampling": "all", "strategy": "order", "censor": censor, "link_failure": if fails { 0.3 } else { 0.0 }});
    if calls.contains(&"combine") {
        parts["combine"] = "all".into();
    }
    if share {
        parts["share"] = "uniform".into();
    }
    (Algorithm { bodies: bodies.into_iter().collect(), censor, share }, bench.with_rules(&rules), parts)
}

/// Long filters and many nodes are cut into tiles.
fn benches() -> [(Bench, std::ops::Range<u64>); 4] {
    let many = generate::geometric(45, 0.4, &mut stream(1, "network", 0)).unwrap();
    [
        (Bench::irregular(3), 0..500),
        (Bench::irregular(17), 500..600),
        (Bench::new(generate::line(1).unwrap(), 8, [0.01; 2]), 600..660),
        (Bench::new(many, 11, [0.001, 0.01]), 660..690),
    ]
}

#[test]
fn random_programs_equal_a_plain_interpreter_in_both_layouts() {
    for (seed, bench) in benches().into_iter().flat_map(|(bench, seeds)| seeds.map(move |seed| (seed, bench.clone()))) {
        let (algorithm, bench, parts) = random_case(seed, bench);
        let shown = || {
            format!(
                "seed {seed}, {parts}\n{}",
                algorithm.bodies.iter().map(|(key, lines)| format!("{key}:\n{}", text(lines))).collect::<String>()
            )
        };
        for (runs, width) in [(11, 8), (1, 1)] {
            let simulation = bench.simulation(std::slice::from_ref(&parts), runs, INSTANTS);
            assert_eq!(simulation.batch_width(), width);
            let trace = simulation.trace(runs - 1, Control::default()).unwrap();
            let (found, expected) = (&trace.algorithms[0], interpret::simulate(&algorithm, &bench, parameters, &trace));
            assert!(found.sampled == expected.sampled, "the decisions differ: {}", shown());
            for (found, expected) in [(&found.errors, &expected.errors), (&found.deviations, &expected.deviations)] {
                assert_eq!(found.len(), expected.len());
                for (cell, (a, b)) in found.iter().zip(expected).enumerate() {
                    assert!((a - b).abs() < 1e-7 * (1.0 + b.abs()), "{a} against {b} in cell {cell}: {}", shown());
                }
            }
        }
    }
}

#[test]
fn random_programs_give_the_same_bits_on_any_threads_and_instructions() {
    for (seed, bench) in
        benches().into_iter().flat_map(|(bench, seeds)| seeds.step_by(3).map(move |seed| (seed, bench.clone())))
    {
        let (_, bench, parts) = random_case(seed, bench);
        for runs in [19, 1] {
            let simulation = bench.simulation(std::slice::from_ref(&parts), runs, 70);
            let bits = |threads, instructions| {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                let control = Control { instructions, threads, ..Control::default() };
                format!("{:?}", pool.install(|| simulation.run(0..simulation.batches(), control)))
            };
            let expected = bits(1, InstructionSet::default());
            for (threads, (name, instructions)) in (2..).zip(InstructionSet::available()) {
                assert!(bits(threads, instructions) == expected, "seed {seed}: {name} differs");
            }
        }
    }
}
