//! Random settings.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64, trial: usize) -> Self {
        Self(difflab_algorithms::stream(seed, "verdicts", trial))
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.0.random_bool(probability)
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.0.random_range(0..choices.len())].clone()
    }

    /// Uniform on a logarithmic scale.
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low * libm::pow(high / low, self.0.random())
    }

    pub fn count(&mut self, low: usize, high: usize) -> usize {
        self.between(low as f64, (high + 1) as f64) as usize
    }

    pub fn seed(&mut self) -> u32 {
        self.0.random()
    }

    pub fn normal(&mut self) -> f64 {
        let (radius, angle): (f64, f64) = (self.0.random(), self.0.random());
        (-2.0 * libm::log(1.0 - radius)).sqrt() * libm::cos(std::f64::consts::TAU * angle)
    }

    /// Taps of unit norm.
    pub fn system(&mut self, taps: usize) -> Vec<f64> {
        let system: Vec<f64> = (0..taps).map(|_| self.normal()).collect();
        let norm = system.iter().map(|tap| tap * tap).sum::<f64>().sqrt();
        system.into_iter().map(|tap| tap / norm).collect()
    }

    pub fn network(&mut self, nodes: usize) -> Value {
        match self.pick(&["geometric", "geometric", "ring", "line", "star", "complete"]) {
            "geometric" => json!({"geometric": {"nodes": nodes, "radius": 2.8 / (nodes as f64).sqrt()}}),
            kind => json!({kind: {"nodes": nodes}}),
        }
    }
}
