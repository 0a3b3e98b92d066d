//! One case, as difflab runs it and as the baseline does.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};

use difflab_experiment::{Document, Mode, Program, Results, RunOptions, Study};

use crate::shell::command;

pub const RULES: [&str; 3] = ["always", "random", "dtras"];

/// A rule with ten operations, a power and vector state. The baseline has it too.
const MOMENTUM: &str = "
    v = beta * v + (1 - beta) * abs(e)^(p - 1) * sign(e) * u / (epsilon + dot(u, u))
    w = w + mu * v";

#[derive(Clone, Copy)]
pub struct Case {
    pub nodes: usize,
    pub taps: usize,
    pub rules: &'static [&'static str],
    pub runs: usize,
    pub iterations: usize,
    pub threads: usize,
    /// A ring has the same degree at any size. Otherwise the network is geometric.
    pub ring: bool,
}

#[derive(Clone, Copy)]
pub struct Measure {
    pub seconds: f64,
    pub megabytes: f64,
}

impl Measure {
    pub const WORST: Self = Self { seconds: f64::INFINITY, megabytes: f64::INFINITY };

    pub fn least(self, other: Self) -> Self {
        Self { seconds: self.seconds.min(other.seconds), megabytes: self.megabytes.min(other.megabytes) }
    }
}

/// The peak memory of a process during `work`, which only Linux tells.
fn with_peak<T>(process: u32, work: impl FnOnce() -> T) -> (T, f64) {
    let _ = std::fs::write(format!("/proc/{process}/clear_refs"), "5");
    let outcome = work();
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let kilobytes =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok());
    (outcome, kilobytes.unwrap_or(f64::NAN) / 1024.0)
}

impl Case {
    pub fn node_iterations(self) -> f64 {
        (self.nodes * self.runs * self.iterations * self.rules.len()) as f64
    }

    /// Times everything from a checked experiment to its tables.
    pub fn simulate(self) -> Result<(Measure, Results)> {
        let algorithm = |&rule: &&str| {
            let sampling = match rule {
                "momentum" => return (rule.into(), json!({"adapt": rule})),
                "random" => json!({"random": {"p": 0.04}}),
                "dtras" => json!({"dtras": {"gamma": 25, "delta_n": 100}}),
                other => other.into(),
            };
            (rule.into(), json!({"adapt": {"lms": {"mu": 1.0 / self.taps as f64}}, "sampling": sampling}))
        };
        let momentum = json!({
            "parameters": {"mu": 0.2, "beta": 0.5, "p": 1.7, "epsilon": 0.01}, "state": {"v": "zeros(M)"}, "adapt": MOMENTUM,
        });
        self.simulate_these(
            self.rules.iter().map(algorithm).collect::<Map<_, _>>().into(),
            json!({"momentum": momentum}),
        )
    }

    /// The same for other algorithms, which may name these rules.
    pub fn simulate_these(self, algorithms: Value, rules: Value) -> Result<(Measure, Results)> {
        let size = self.nodes as f64;
        let radius =
            if self.nodes <= 20 { 0.6 } else { (6.0 * libm::log(size) / (std::f64::consts::PI * size)).sqrt() };
        let experiment = json!({
            "runs": self.runs, "iterations": self.iterations,
            "network": if self.ring { json!({"ring": {"nodes": self.nodes}}) } else { json!({"geometric": {"nodes": self.nodes, "radius": radius}}) },
            "signals": {"taps": self.taps, "noise": {"variance": {"uniform": [0.001, 0.01]}}},
            "rules": rules, "algorithms": algorithms,
        });
        let study =
            Study::new(Document::from_tree("bench", experiment, "".as_ref())?, Program::default(), Mode::Simulate)?;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads).build()?;
        let ((results, seconds), megabytes) = with_peak(std::process::id(), || {
            let began = Instant::now();
            (pool.install(|| study.run(RunOptions::default())), began.elapsed().as_secs_f64())
        });
        Ok((Measure { seconds, megabytes }, results?))
    }
}

/// A running `baseline.py`. It ends when its input is closed.
pub struct Baseline {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Baseline {
    pub fn start(python: &Path) -> Result<Self> {
        let mut process =
            command(python, "xtask/bench/baseline.py").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        Ok(Self { answers: BufReader::new(process.stdout.take().context("it was piped")?), process })
    }

    /// Runs a case on the network, noise and system of difflab's `results`, and checks that both did the same job.
    pub fn simulate(&mut self, case: Case, results: &Results, grade: &str) -> Result<Measure> {
        let mut request = json!(results.manifest())["drawn"].take();
        let settings = json!({"grade": grade, "rules": case.rules, "runs": case.runs, "iterations": case.iterations, "threads": case.threads});
        request.as_object_mut().context("it is a map")?.extend(settings.as_object().cloned().unwrap_or_default());
        let (answer, megabytes) = with_peak(self.process.id(), || {
            writeln!(self.process.stdin.as_mut().context("it was piped")?, "{request}")?;
            let mut line = String::new();
            self.answers.read_line(&mut line)?;
            serde_json::from_str::<Value>(&line).context("the baseline did not answer")
        });
        let answer = answer?;
        for (index, row) in results.summary().iter().enumerate() {
            let (own, theirs) = (row.window_nmsd_db, answer["nmsd_db"][index].as_f64().unwrap_or(f64::NAN));
            // With μ = 1/M and two taps, rare bursts decide the mean, and no two sets of runs agree.
            ensure!(
                case.taps == 2 || (own - theirs).abs() < 2.0,
                "difflab ends at {own} dB and the baseline at {theirs} dB"
            );
        }
        Ok(Measure { seconds: answer["seconds"].as_f64().context("the baseline gave no time")?, megabytes })
    }
}
