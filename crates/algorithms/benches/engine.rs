//! The engine phase by phase. Throughput is in node-iterations, on one thread.
//!
//! Phases are not called alone, so each benchmark adds one to the simplest algorithm, `phases/measuring`.

use criterion::{Criterion, Throughput};
use serde_json::{Value, json};

use difflab_algorithms::{
    Algorithm, Control, Generated, Impulses, Process, Registry, Regressor, Signals, Simulation, Source, stream,
};
use difflab_topology::generate;

const ITERATIONS: usize = 500;

#[derive(Clone, Copy)]
struct Size {
    nodes: usize,
    taps: usize,
    runs: usize,
}

const PAPER: Size = Size { nodes: 20, taps: 10, runs: 8 };

fn bench(criterion: &mut Criterion, name: &str, size: Size, mut parts: Value, change: fn(&mut Generated)) {
    let Size { nodes, taps, runs } = size;
    let network =
        generate::geometric(nodes, 0.6 * (20.0 / nodes as f64).sqrt().sqrt(), &mut stream(1, "network", 0)).unwrap();
    let mut generated = Generated::white(vec![1.0; nodes], vec![0.005; nodes]);
    change(&mut generated);
    let signals =
        Signals { taps, system: Some(vec![0.3; taps]), clusters: Vec::new(), source: Source::Generated(generated) };
    if parts["adapt"].is_null() {
        parts["adapt"] = json!({"lms": {"mu": 0.5 / taps as f64}});
    }
    let algorithm =
        Algorithm::new(&serde_json::from_value(parts).unwrap(), &Registry::default(), &network, &signals, 1).unwrap();
    let simulation = Simulation::new(signals, vec![algorithm], 1, runs, ITERATIONS);
    let (group, name) = name.split_once('/').unwrap();
    criterion
        .benchmark_group(group)
        .throughput(Throughput::Elements((nodes * runs * ITERATIONS) as u64))
        .bench_function(name, |timer| {
            timer.iter(|| simulation.run(0..simulation.batches(), Control { threads: 1, ..Control::default() }));
        });
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let criterion = &mut Criterion::default().configure_from_args();
    let idle = json!({"combine": "none", "sampling": {"round_robin": {"period": 1_000_000}}});
    bench(criterion, "phases/measuring", PAPER, idle.clone(), |_| ());
    bench(criterion, "signals/independent", PAPER, idle.clone(), |signals| {
        signals.input.regressor = Regressor::Independent
    });
    bench(criterion, "signals/coloured", PAPER, idle.clone(), |signals| {
        signals.input.process = Process::Autoregressive(vec![0.5; 20])
    });
    bench(criterion, "signals/walk", PAPER, idle.clone(), |signals| signals.random_walk = 1e-6);
    bench(criterion, "signals/impulses", PAPER, idle, |s| {
        s.noise.impulses = Some(Impulses { probability: 0.01, variance: vec![1.0; 20] })
    });
    bench(criterion, "signals/noise_free", PAPER, json!({"adapt": {"leaky": {"mu": 0.1, "leak": 9}}}), |signals| {
        signals.noise.variance = vec![0.0; 20].into();
    });

    let parts = json!({
        "phases/adapting": {"combine": "none"},
        "phases/combining": {},
        "adapt/nlms": {"adapt": {"nlms": {"mu": 0.5}}},
        "adapt/leaky": {"adapt": {"leaky": {"mu": 0.05, "leak": 0.01}}},
        "adapt/zero_attracting": {"adapt": {"zero_attracting": {"mu": 0.05, "rho": 0.001}}},
        "adapt/variable_step": {"adapt": {"variable_step": {"min": 0.01, "max": 0.05, "memory": 0.9, "gain": 0.01}}},
        "adapt/set_membership": {"adapt": {"set_membership": {"bound": 0.2}}},
        "adapt/sign_error": {"adapt": {"sign_error": {"mu": 0.01}}},
        "adapt/correntropy": {"adapt": {"correntropy": {"mu": 0.05, "width": 1}}},
        "adapt/rls": {"adapt": "rls"},
        "adapt/share": {"share": "uniform"},
        "sampling/random": {"sampling": {"random": {"p": 0.04}}},
        "sampling/round_robin": {"sampling": "round_robin"},
        "sampling/as": {"sampling": {"as": {"beta": 0.1, "delta_n": 100}}},
        "sampling/dtras": {"sampling": {"dtras": {"gamma": 25, "delta_n": 100}}},
        "sampling/estimated": {"sampling": {"dtras": {"gamma": 25, "delta_n": 100, "noise": "estimated"}}},
        "sampling/censor": {"sampling": {"random": {"p": 0.04}}, "censor": true},
        "combine/adaptive": {"combine": {"adaptive": {"nu": 0.1}}},
        "combine/link_failure": {"link_failure": 0.1},
        "strategy/cta": {"strategy": "cta"},
        "strategy/consensus": {"strategy": "consensus"},
        "strategy/centralized": {"strategy": "centralized"},
    });
    for (name, parts) in parts.as_object().unwrap() {
        bench(criterion, name, PAPER, parts.clone(), |_| ());
    }
    for (nodes, taps, runs) in [(20, 10, 1), (20, 7, 8), (20, 61, 8), (300, 13, 8), (300, 127, 8)] {
        bench(
            criterion,
            &format!("size/{nodes} nodes, {taps} taps, {runs} runs"),
            Size { nodes, taps, runs },
            json!({}),
            |_| (),
        );
    }
    criterion.final_summary();
}
