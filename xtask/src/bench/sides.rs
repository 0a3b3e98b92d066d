//! One case, as difflab runs it and as the baseline does.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};

use difflab_experiment::{Document, Mode, Program, Results, RunOptions, Study};

use super::REPEATS;
use crate::shell::command;

pub const RULES: [&str; 3] = ["always", "random", "dtras"];

/// Tight enough to tell most kinds of algorithm from plain dLMS.
const DUEL_TOLERANCE_DB: f64 = 0.3;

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
    /// The time for each node and iteration of one algorithm.
    pub fn nanoseconds(self, measure: Measure) -> f64 {
        1e9 * measure.seconds / (self.nodes * self.runs * self.iterations * self.rules.len()) as f64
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
        self.time(document(self.experiment(algorithms, rules))?)
    }

    pub fn experiment(self, algorithms: Value, rules: Value) -> Value {
        let size = self.nodes as f64;
        let radius =
            if self.nodes <= 20 { 0.6 } else { (6.0 * libm::log(size) / (std::f64::consts::PI * size)).sqrt() };
        json!({
            "runs": self.runs, "iterations": self.iterations,
            "network": if self.ring { json!({"ring": {"nodes": self.nodes}}) } else { json!({"geometric": {"nodes": self.nodes, "radius": radius}}) },
            "signals": {"taps": self.taps, "noise": {"variance": {"uniform": [0.001, 0.01]}}},
            "rules": rules, "algorithms": algorithms,
        })
    }

    /// Checks an experiment, and then times it on this case's threads.
    pub fn time(self, document: Document) -> Result<(Measure, Results)> {
        let study = Study::new(document, Program::default(), Mode::Simulate)?;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads).build()?;
        let ((results, seconds), megabytes) = with_peak(std::process::id(), || {
            let began = Instant::now();
            (pool.install(|| study.run(RunOptions::default())), began.elapsed().as_secs_f64())
        });
        Ok((Measure { seconds, megabytes }, results?))
    }
}

pub fn document(experiment: Value) -> Result<Document> {
    Ok(Document::from_tree("bench", experiment, "".as_ref())?)
}

/// A running simulator of `xtask/bench`. It ends when its input is closed.
pub struct Baseline {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Baseline {
    pub fn start(python: &Path, script: &str) -> Result<Self> {
        let mut process = command(python, &format!("xtask/bench/{script}"))
            // The case says how many threads there are, so BLAS must start none of its own.
            .env("OPENBLAS_NUM_THREADS", "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        Ok(Self { answers: BufReader::new(process.stdout.take().context("it was piped")?), process })
    }

    /// Runs a case on the network, noise and system of difflab's `results`, and checks that both end within
    /// `tolerance_db` of each other. `settings` is a map of what else the script needs.
    pub fn simulate(&mut self, case: Case, results: &Results, settings: &Value, tolerance_db: f64) -> Result<Measure> {
        let drawn = json!(results.manifest())["drawn"].take();
        let size =
            json!({"rules": case.rules, "runs": case.runs, "iterations": case.iterations, "threads": case.threads});
        let request: BTreeMap<_, _> =
            [&drawn, &size, settings].into_iter().filter_map(Value::as_object).flatten().collect();
        let request = serde_json::to_string(&request)?;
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
                case.taps == 2 || (own - theirs).abs() < tolerance_db,
                "with {}, difflab ends at {own} dB and the baseline at {theirs} dB",
                case.rules[index]
            );
        }
        Ok(Measure { seconds: answer["seconds"].as_f64().context("the baseline gave no time")?, megabytes })
    }

    /// Times `own` and some `grades` of this baseline in turn, and prints a row of the table that [`print_duel_header`] began.
    pub fn duel(
        &mut self,
        name: &str,
        case: Case,
        (mut settings, grades): (Value, &[&str]),
        own: impl Fn() -> Result<(Measure, Results)>,
    ) -> Result<()> {
        let (mut best, mut rivals) = (Measure::WORST, vec![Measure::WORST; grades.len()]);
        for _ in 0..REPEATS {
            let (measure, results) = own()?;
            best = best.least(measure);
            for (rival, &grade) in rivals.iter_mut().zip(grades) {
                settings["grade"] = grade.into();
                *rival = rival.least(self.simulate(case, &results, &settings, DUEL_TOLERANCE_DB)?);
            }
        }
        let cells =
            |rival: &Measure| format!(" {:.1} | {:.2} |", case.nanoseconds(*rival), rival.seconds / best.seconds);
        let (own, rivals) = (case.nanoseconds(best), rivals.iter().map(cells).collect::<String>());
        println!("| {name} | {} | {} | {own:.1} |{rivals}", case.nodes, case.taps);
        Ok(())
    }
}

pub fn print_duel_header(grades: &[&str]) {
    let rivals: String = grades.iter().map(|grade| format!(" {grade} | × {grade} |")).collect();
    println!("\nTimes are ns per node and iteration. Each × says how many times as fast difflab is.\n");
    println!("| Case | V | M | difflab |{rivals}\n{}|", "|---".repeat(4 + 2 * grades.len()));
}
