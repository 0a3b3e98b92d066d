//! What every part must do, checked over one table of all parts.

use difflab_algorithms::{AlgorithmTrace, Bounds, Registry, Regressor, Summation};
use difflab_algorithms::{Change, Control, Distribution, Filter, Impulses, InstructionSet, Kind, PerNode, Process};
use difflab_topology::generate;
use serde_json::{Value, json};

use crate::{bench::Bench, oracle};

fn rules(kind: Kind) -> Vec<Value> {
    let schedule =
        |early: f64, late: f64| json!({"schedule": [{"from": 1, "value": early}, {"from": 60, "value": late}]});
    let cycle: Vec<_> =
        [(1, 1, 0.3), (2, 1, 0.7), (2, 2, 0.9), (3, 2, 0.1), (1, 3, 1.0), (4, 4, 1.0), (4, 5, 1.0), (6, 6, 1.0)].into();
    match kind {
        Kind::Adapt => vec![
            json!({"lms": {"mu": 0.06}}),
            json!({"lms": {"mu": [0.02, 0.03, 0.04, 0.05, 0.06, 0.07]}}),
            json!({"lms": {"mu": schedule(0.06, 0.02)}}),
            json!({"nlms": {"mu": 0.3}}),
            json!({"leaky": {"mu": 0.06, "leak": 0.01}}),
            json!({"zero_attracting": {"mu": 0.06, "rho": 0.0005}}),
            json!({"variable_step": {"min": 0.01, "max": 0.06, "memory": 0.95, "gain": 0.1}}),
            json!({"set_membership": {"bound": 0.3}}),
            json!({"sign_error": {"mu": 0.02}}),
            json!({"correntropy": {"mu": 0.06, "width": 1.5}}),
            json!({"rls": {"forgetting": 0.95, "delta": 5}}),
            json!({"lmp": {"mu": 0.04, "p": 1.6}}),
            json!({"lmf": {"mu": 0.0005}}),
            json!({"huber": {"mu": 0.06, "threshold": 0.4}}),
            json!({"ipnlms": {"mu": 0.3, "alpha": -0.5}}),
            json!({"biased": {"mu": 0.06, "mu_a": 0.2, "memory": 0.8}}),
            json!({"graph_rls": {"forgetting": 0.95, "delta": 500}}),
            json!({"bias_compensated": {"mu": 0.06, "variance": 0.05}}),
            json!({"total_least_squares": {"mu": 0.06, "ratio": 1.5}}),
            json!({"multitask": {"mu": 0.06, "eta": 2}}),
            json!({"affine_projection": {"mu": 0.2, "order": 3, "epsilon": 0.1}}),
        ],
        Kind::Sampling => vec![
            json!("always"),
            json!({"random": {"p": schedule(0.7, 0.2)}}),
            json!({"round_robin": {"period": 4}}),
            json!({"as": {"beta": 0.1, "delta_n": 20}}),
            json!({"dtras": {"gamma": 8, "delta_n": 20}}),
            json!({"dtras": {"gamma": 8, "delta_n": 20, "noise": "estimated"}}),
            json!({"dtras": {"gamma": 8, "delta_n": 20, "noise": "estimated", "reset": false}}),
        ],
        Kind::Combine => {
            ["uniform", "none", "metropolis", "hastings", "relative_degree", "relative_variance", "within_clusters"]
                .map(Value::from)
                .into_iter()
                .chain([json!({"matrix": {"entries": cycle}}), json!({"adaptive": {"nu": 0.1}})])
                .chain([json!({"adaptive_combiner": {"alpha": 0.05, "epsilon": 1e-6}})])
                .collect()
        }
        Kind::Strategy => ["atc", "cta", "consensus", "centralized", "incremental"].map(Value::from).into(),
        Kind::Send => Vec::new(),
    }
}

fn uses_links(parts: &Value) -> bool {
    parts["strategy"] != "centralized" && parts["strategy"] != "incremental"
}

/// Each adapt rule with each sampling rule, and each combination rule with each sampling rule, in every arrangement.
fn algorithms() -> Vec<Value> {
    let (adapts, samplings, combines) = (rules(Kind::Adapt), rules(Kind::Sampling), rules(Kind::Combine));
    let mut arrangements: Vec<_> = rules(Kind::Strategy).iter().map(|strategy| json!({"strategy": strategy})).collect();
    arrangements.extend([
        json!({"share": "uniform"}),
        json!({"censor": true}),
        json!({"link_failure": 0.3}),
        json!({"censor": true, "link_failure": 0.3, "share": "relative_degree"}),
        json!({"censor": true, "link_failure": 0.3, "strategy": "cta", "share": "metropolis"}),
        json!({"censor": true, "strategy": "consensus"}),
    ]);
    let pairs = adapts.iter().map(|adapt| (adapt, &combines[0])).chain(combines[1..].iter().map(|c| (&adapts[1], c)));
    let mut all = Vec::new();
    for (adapt, combine) in pairs {
        for (sampling, arrangement) in samplings.iter().flat_map(|s| arrangements.iter().map(move |a| (s, a))) {
            let mut parts = arrangement.clone();
            (parts["adapt"], parts["sampling"]) = (adapt.clone(), sampling.clone());
            if uses_links(&parts) {
                parts["combine"] = combine.clone();
            }
            if Bench::irregular(3).algorithm(&parts).is_ok() {
                all.push(parts);
            }
        }
    }
    all
}

/// Everything that signals can do, at once.
fn eventful(taps: usize) -> Bench {
    Bench::irregular(taps).with(|signals| {
        signals.input.variance = vec![0.6, 0.8, 1.0, 1.2, 0.9, 0.7];
        (signals.input.process, signals.random_walk) = (Process::Autoregressive(vec![0.4; 6]), 1e-6);
        signals.noise.impulses = Some(Impulses { probability: 0.002, variance: vec![0.5; 6] });
        signals.changes = vec![Change { at: 200, system: vec![0.3; taps], clusters: Vec::new() }];
    })
}

/// Three clusters on each kind of input and noise. Where they can be, the systems are longer than the filter.
fn varied() -> Vec<Bench> {
    let stages = json!({"schedule": [{"from": 1, "value": {"uniform": [0.001, 0.01]}}, {"from": 150, "value": 0.002}]});
    let noise = serde_json::from_value::<PerNode>(stages).unwrap().scheduled("", Bounds::ANY, 6, 1).unwrap();
    let filter = Process::Filtered(Filter::new(&[0.6, 0.2], &[1.0, -0.3]).unwrap());
    let rows = (0..6).map(|k| (1..4).map(|m| libm::cos(f64::from(k * m))).collect()).collect();
    let over_graph = Regressor::GraphFilter { graph: Bench::irregular(3).network.graph, scale: 0.4 };
    let kinds = [
        (Regressor::DelayLine, Distribution::Laplace, 5),
        (over_graph, Distribution::Student(5.0), 4),
        (Regressor::Constant(rows), Distribution::Uniform, 3),
    ];
    let bench = |(regressor, distribution, length): (Regressor, Distribution, usize)| {
        let systems = |turn: f64| {
            (0..3 * length).map(|j| libm::cos(turn * j as f64) / (2 + j % length * j % length) as f64).collect()
        };
        let mut bench = Bench::irregular(3).with(|signals| {
            (signals.input.regressor, signals.input.process) = (regressor, filter.clone());
            (signals.noise.variance, signals.noise.distribution) = (noise.clone(), distribution);
            (signals.input.noise_variance, signals.random_walk) = (vec![0.01; 6], 1e-6);
            signals.changes = vec![Change { at: 200, system: systems(0.7), clusters: vec![0, 1, 1, 2, 2, 0] }];
        });
        (bench.signals.system, bench.signals.clusters) = (Some(systems(2.0)), vec![0, 1, 1, 2, 2, 0]);
        bench
    };
    kinds.map(bench).into()
}

/// Checks both layouts: eleven runs lie side by side, and one run spreads its taps over the lanes.
pub fn assert_matches_oracle(bench: &Bench, parts: &Value) {
    for (runs, width) in [(11, 8), (1, 1)] {
        let simulation = bench.simulation(std::slice::from_ref(parts), runs, 260);
        assert_eq!(simulation.batch_width(), width);
        let trace = simulation.trace(runs - 1, Control::default()).unwrap();
        assert_same_run(&trace.algorithms[0], &oracle::simulate(bench, parts, &trace), parts);
    }
}

pub fn assert_same_run(found: &AlgorithmTrace, expected: &oracle::Expected, parts: &Value) {
    assert!(found.sampled == expected.sampled, "{parts}: the decisions differ");
    for (found, expected) in [(&found.errors, &expected.errors), (&found.deviations, &expected.deviations)] {
        assert_eq!(found.len(), expected.len());
        for (cell, (a, b)) in found.iter().zip(expected).enumerate() {
            assert!((a - b).abs() < 1e-9 * (1.0 + b.abs()), "{parts}: {a} against {b} in cell {cell}");
        }
    }
}

/// NaN is the one value that differs from itself, so tallies are compared as text.
fn bits(tally: &impl std::fmt::Debug) -> String {
    format!("{tally:?}")
}

#[test]
fn the_table_holds_every_built_in_rule() {
    let exchanges = crate::exchange::algorithms();
    let attacks: Vec<Value> = exchanges.iter().map(|parts| parts["attack"].clone()).collect();
    let all = [algorithms(), exchanges, attacks].concat();
    for (kind, key) in Kind::ALL.map(|kind| (kind, kind.key())) {
        // These only choose the probabilities of `random`, or fixed weights, and have tests of their own.
        for name in Registry::default()
            .names(kind)
            .into_iter()
            .filter(|name| !["greedy", "least_sum", "balanced"].contains(name))
        {
            assert!(all.iter().any(|parts| parts[key] == name || parts[key].get(name).is_some()), "{name} is missing");
        }
    }
    assert!(algorithms().len() > 1100, "too few combinations were accepted");
}

#[test]
fn every_combination_equals_the_scalar_transcription() {
    let bench = eventful(3);
    algorithms().iter().for_each(|parts| assert_matches_oracle(&bench, parts));
}

#[test]
fn every_source_and_start_equals_the_scalar_transcription() {
    let start = json!({"per_node": (0..6).map(|k| [0.1 * f64::from(k), -0.2, 0.3]).collect::<Vec<_>>()});
    for (first, bench) in varied().iter().enumerate() {
        for mut parts in algorithms().into_iter().skip(first).step_by(3) {
            parts["start"] = if uses_links(&parts) { start.clone() } else { json!([0.5, -0.2, 0.3]) };
            assert_matches_oracle(bench, &parts);
        }
    }
}

#[test]
fn every_filter_length_equals_the_scalar_transcription() {
    for taps in (1..=17).chain([25, 32, 61, 128, 139]) {
        let sampling = json!({"dtras": {"gamma": 8, "delta_n": 20}});
        let parts =
            json!({"adapt": {"lms": {"mu": 0.3 / (taps + 2) as f64}}, "sampling": sampling, "combine": "uniform"});
        assert_matches_oracle(&Bench::irregular(taps), &parts);
    }
}

#[test]
fn one_node_and_one_tap_work() {
    let bench = Bench::new(generate::line(1).unwrap(), 1, [0.005; 2]);
    let fitting: Vec<_> = algorithms().into_iter().filter(|parts| bench.algorithm(parts).is_ok()).collect();
    assert!(fitting.len() > 600);
    fitting.iter().for_each(|parts| assert_matches_oracle(&bench, parts));
}

#[test]
fn threads_instruction_sets_and_company_change_no_bit() {
    let some = || algorithms().into_iter().step_by(23).collect::<Vec<_>>();
    let stable = Bench::irregular(3).with(|signals| signals.noise.distribution = Distribution::Stable(1.3));
    let sources = varied().into_iter().map(|bench| (bench, some())).chain([(stable, algorithms()[..1].into())]);
    let plain =
        [(eventful(7), algorithms(), 19), (eventful(59), algorithms()[..70].into(), 3), (eventful(9), algorithms(), 2)];
    for (bench, all, runs) in
        plain.into_iter().chain(sources.flat_map(|(bench, all)| [19, 1].map(|runs| (bench.clone(), all.clone(), runs))))
    {
        assert_same_bits(&bench, &all, runs);
    }
}

pub fn assert_same_bits(bench: &Bench, all: &[Value], runs: usize) {
    let simulation = bench.simulation(all, runs, 100);
    let run = |threads: usize, instructions| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            simulation.run(0..simulation.batches(), Control { instructions, threads, ..Control::default() })
        })
        .unwrap()
    };
    let reference = run(1, InstructionSet::default());
    let expected = bits(&reference);
    for (index, (name, instructions)) in InstructionSet::available().into_iter().enumerate() {
        assert!(bits(&run(2 + 3 * index, instructions)) == expected, "{name} differs");
    }
    for (parts, in_company) in all.iter().zip(&reference.algorithms).step_by(13) {
        assert!(bits(&bench.run(std::slice::from_ref(parts), runs, 100).algorithms[0]) == bits(in_company), "{parts}");
    }
}

#[test]
fn batches_and_blocks_add_up_to_the_bits_of_the_whole() {
    let simulation = eventful(4).simulation(&algorithms()[..20], 85, 50);
    let (batches, run) = (simulation.batches(), |batches| simulation.run(batches, Control::default()).unwrap());
    for size in [1, Summation::new(batches, 0).block()] {
        let mut summation = Summation::new(batches, 0);
        (0..batches).step_by(size).for_each(|first| summation.add(run(first..batches.min(first + size)), size));
        assert_eq!(bits(&summation.finish().unwrap()), bits(&run(0..batches)));
    }
}

#[test]
fn a_tally_is_the_sum_of_its_runs_however_many() {
    let parts = json!({"adapt": {"lms": {"mu": 0.05}}, "sampling": {"random": {"p": 0.5}}, "combine": "uniform"});
    for runs in [1, 2, 7, 8, 13] {
        let simulation = eventful(3).simulation(std::slice::from_ref(&parts), runs, 40);
        let last = simulation.run(0..simulation.batches(), Control::default()).unwrap().algorithms[0].curve[39];
        let mut expected = [0.0; 5];
        for trace in (0..runs).map(|run| simulation.trace(run, Control::default()).unwrap()) {
            let (own, cells) = (&trace.algorithms[0], 39 * 6..40 * 6);
            let nmsd = own.deviations[cells.clone()].iter().sum::<f64>() / 6.0;
            (expected[0], expected[1]) = (expected[0] + nmsd, expected[1] + nmsd * nmsd);
            for cell in cells {
                let response: f64 = (0..3).map(|j| trace.regressors[cell * 3 + j] * trace.systems[39 * 3 + j]).sum();
                let excess = own.errors[cell] - (trace.desired[cell] - response);
                expected[2] += own.errors[cell] * own.errors[cell] / 6.0;
                expected[3] += excess * excess / 6.0;
                expected[4] += f64::from(own.sampled[cell]);
            }
        }
        let found = [last.nmsd.sum, last.nmsd.squares, last.nmse, last.emse, last.samples];
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12), "{found:?} against {expected:?}");
    }
}

#[test]
fn silent_input_and_zero_noise_stay_finite_or_are_refused() {
    for (input, noise) in [(0.0, 0.01), (1.0, 0.0), (0.0, 0.0)] {
        let bench = Bench::irregular(3)
            .with(|s| (s.input.variance, s.noise.variance) = (vec![input; 6], vec![noise; 6].into()));
        let mut accepted = Vec::new();
        for parts in algorithms() {
            let known = parts["sampling"]["dtras"].is_object() && parts["sampling"]["dtras"]["noise"].is_null();
            let divides = parts["combine"] == "relative_variance"
                || (noise == 0.0
                    && (known || parts["combine"] == "hastings" || parts["adapt"]["graph_rls"].is_object()));
            match bench.algorithm(&parts) {
                Ok(_) => assert!(!divides, "{parts} was accepted"),
                Err(error) => assert!(divides && error.message.contains("divides by"), "{parts}: {error}"),
            }
            accepted.extend((!divides).then_some(parts));
        }
        for (parts, tally) in accepted.iter().zip(bench.run(&accepted, 2, 600).algorithms) {
            // Consensus can be unstable where each node alone is stable, and set-membership takes steps of up to 1.
            let unstable =
                input > 0.0 && parts["strategy"] == "consensus" && parts["adapt"].get("set_membership").is_some();
            assert!(unstable || (tally.diverged_runs == 0 && tally.curve[599].nmsd.sum.is_finite()), "{parts}");
        }
    }
}

#[test]
fn senseless_combinations_are_refused_with_the_reason() {
    for (mut parts, key, reason) in [
        (json!({"strategy": "centralized", "combine": "uniform"}), "combine", "no links"),
        (json!({"strategy": "centralized", "share": "uniform"}), "share", "no links"),
        (json!({"strategy": "centralized", "link_failure": 0.1}), "link_failure", "no links"),
        (json!({"strategy": "cta", "combine": {"adaptive": {"nu": 0.1}}}), "combine", "atc"),
        (json!({"share": {"adaptive": {"nu": 0.1}}}), "share", "fixed weights"),
        (json!({"censor": true}), "censor", "always sampled"),
        (json!({"combine": "none", "link_failure": 0.1}), "link_failure", "no link is used"),
        (json!({"sampling": {"as": {"beta": 0.001, "delta_n": 10}}}), "sampling.as.beta", "largest noise variance"),
        (
            json!({"sampling": {"dtras": {"gamma": 5, "delta_n": 10, "reset": true}}}),
            "sampling.dtras.reset",
            "estimated",
        ),
    ] {
        parts["adapt"] = json!({"lms": {"mu": 0.1}});
        let error = Bench::irregular(3).algorithm(&parts).err().unwrap();
        assert!(error.key == key && error.message.contains(reason), "{error}");
    }
}
