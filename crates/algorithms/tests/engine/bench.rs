//! A small test bench: a network, signals, and algorithms written as JSON.

use difflab_algorithms::{Algorithm, Control, Error, Generated, Registry, Signals, Simulation, Source, Tally};
use difflab_formula::Rule;
use difflab_topology::{Graph, Network};
use serde_json::Value;

#[derive(Clone)]
pub struct Bench {
    pub network: Network,
    pub signals: Signals,
    pub registry: Registry,
}

pub fn decibels(power: f64) -> f64 {
    10.0 * libm::log10(power)
}

impl Bench {
    /// Unit input, a system of unit norm, and noise variances spread evenly over a range.
    pub fn new(network: Network, taps: usize, [low, high]: [f64; 2]) -> Self {
        let nodes = network.graph.nodes();
        let noise = (0..nodes).map(|k| low + (high - low) * (k as f64 + 0.5) / nodes as f64).collect();
        let system: Vec<f64> = (0..taps).map(|j| libm::cos(1.0 + 2.0 * j as f64)).collect();
        let norm = system.iter().map(|w| w * w).sum::<f64>().sqrt();
        let source = Source::Generated(Generated::white(vec![1.0; nodes], noise));
        let signals =
            Signals { taps, system: Some(system.iter().map(|w| w / norm).collect()), clusters: Vec::new(), source };
        Self { network, signals, registry: Registry::default() }
    }

    /// Six nodes of degrees 1 to 4, on which uniform weights are far from symmetric.
    pub fn irregular(taps: usize) -> Self {
        let graph = Graph::from_edges(6, [(0, 1), (0, 2), (0, 3), (0, 5), (1, 2), (3, 4)]).unwrap();
        Self::new(Network::numbered(graph, None), taps, [0.001, 0.01])
    }

    pub fn with(mut self, change: impl FnOnce(&mut Generated)) -> Self {
        if let Source::Generated(generated) = &mut self.signals.source {
            change(generated);
        }
        self
    }

    /// `rules` are written as in an experiment.
    pub fn with_rules(mut self, rules: &Value) -> Self {
        for (name, written) in rules.as_object().unwrap() {
            let rule = Rule::check(&Error::read(written).unwrap())
                .unwrap_or_else(|mistake| panic!("{mistake:?} in {written}"));
            self.registry = self.registry.formula(name, rule.into());
        }
        self
    }

    pub fn algorithm(&self, parts: &Value) -> Result<Algorithm, Error> {
        Algorithm::new(&Error::read(parts)?, &self.registry, &self.network, &self.signals, 1)
    }

    pub fn simulation(&self, parts: &[Value], runs: usize, iterations: usize) -> Simulation {
        let algorithms = parts.iter().map(|parts| self.algorithm(parts).unwrap_or_else(|e| panic!("{parts}: {e}")));
        Simulation::new(self.signals.clone(), algorithms.collect(), 1, runs, iterations)
    }

    pub fn run(&self, parts: &[Value], runs: usize, iterations: usize) -> Tally {
        let simulation = self.simulation(parts, runs, iterations);
        simulation.run(0..simulation.batches(), Control::default()).unwrap()
    }

    pub fn steady_db(&self, parts: &[Value], runs: usize, iterations: usize) -> Vec<f64> {
        let tally = self.run(parts, runs, iterations);
        tally.algorithms.iter().map(|algorithm| decibels(algorithm.steady.nmsd.sum / runs as f64)).collect()
    }
}
