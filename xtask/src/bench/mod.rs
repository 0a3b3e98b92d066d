//! `cargo xtask bench`: difflab and the Numba baseline in turn, on the same networks and threads.
//!
//! The machine's speed drifts, so the sides alternate, and each time is the least of several.

mod exchange;
mod formulas;
mod jax;
mod kinds;
mod sides;
mod sources;
mod studies;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use clap::ValueEnum;
use serde_json::json;

use crate::shell::{self, cargo, command};
use sides::{Baseline, Case, Measure, RULES};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Part {
    /// Fig. 2's three simulations, on one and two threads, and a single run
    Fig2,
    /// Every network size, filter length and sampling rule
    Grid,
    /// Other kinds of algorithm, network and signal, each against its own Numba kernel
    Kinds,
    /// Formulas against their built-in twins, and one against the same rule in Numba
    Formulas,
    /// Each kind of signal against the plain kind that is nearest to it
    Sources,
    /// Each way of exchanging against plain dLMS
    Exchange,
    /// Draws and sweeps against the same work as one experiment
    Studies,
    /// Ten times the nodes, iterations or runs
    Scaling,
    /// The whole command, Python and Dask
    Interfaces,
    /// Each feature on a small and a large input, through the command and through Python
    Features,
    /// Plain dLMS against JAX, which it installs. It runs only when it is named
    Jax,
}

const REPEATS: usize = 5;
/// How far apart the sides may end. Some cases have few runs, and rare samples.
const TOLERANCE_DB: f64 = 2.0;
const FIG2: Case = Case { nodes: 20, taps: 10, rules: &RULES, runs: 100, iterations: 3000, threads: 2, ring: false };

pub fn run(parts: &[Part]) -> Result<()> {
    let python = shell::python()?;
    let mut baseline = Baseline::start(&python, "baseline.py")?;
    let wanted = |part| parts.is_empty() || parts.contains(&part);
    if wanted(Part::Fig2) {
        println!("\n{HEADER}");
        compare(&mut baseline, "Fig. 2, two threads", FIG2, 3 * REPEATS)?;
        compare(&mut baseline, "Fig. 2, one thread", Case { threads: 1, ..FIG2 }, 3 * REPEATS)?;
        compare(
            &mut baseline,
            "A single run",
            Case { runs: 1, iterations: 100_000, rules: &RULES[..1], threads: 1, ..FIG2 },
            REPEATS,
        )?;
        let [one, two] = alternate([Case { threads: 1, ..FIG2 }, FIG2], 10 * REPEATS)?;
        println!("\nTwo threads are {:.2} times as fast as one.", one.seconds / two.seconds);
    }
    if wanted(Part::Grid) {
        grid(&mut baseline)?;
    }
    if wanted(Part::Kinds) {
        kinds::against_numba(&python)?;
    }
    if wanted(Part::Formulas) {
        formulas::against_twins()?;
        println!("\n{HEADER}");
        for (nodes, taps, runs, iterations) in
            [(20, 10, 80, 2000), (10, 2, 160, 2000), (200, 10, 16, 600), (20, 128, 32, 1000)]
        {
            let case = Case { nodes, taps, runs, iterations, rules: &["momentum"], ..FIG2 };
            compare(&mut baseline, &format!("The momentum formula, V = {nodes}, M = {taps}"), case, REPEATS)?;
        }
    }
    if wanted(Part::Sources) {
        sources::against_nearest()?;
    }
    if wanted(Part::Exchange) {
        exchange::against_plain()?;
    }
    if wanted(Part::Studies) {
        studies::against_one_experiment()?;
    }
    if wanted(Part::Scaling) {
        scaling()?;
    }
    if wanted(Part::Interfaces) {
        interfaces(&python)?;
    }
    if wanted(Part::Features) {
        shell::install_package(&python)?;
        shell::run(command(&python, "xtask/bench/features.py").arg(binary()?))?;
    }
    if parts.contains(&Part::Jax) {
        jax::against_scan(&python)?;
    }
    Ok(())
}

const HEADER: &str = "Times are ns per node and iteration of one algorithm, and memory is the process's peak in MB.\n\n\
    | Case | difflab | plain | tuned | × plain | × tuned | MB, difflab | MB, Numba |\n|---|---|---|---|---|---|---|---|";

/// Prints one row, and returns how many times faster difflab is than the plain and the tuned baseline.
fn compare(baseline: &mut Baseline, name: &str, case: Case, repeats: usize) -> Result<[f64; 2]> {
    let mut best = [Measure::WORST; 3];
    for _ in 0..repeats {
        let (own, results) = case.simulate()?;
        let mut numba = |grade| baseline.simulate(case, &results, &json!({"grade": grade}), TOLERANCE_DB);
        let measures = [own, numba("plain")?, numba("tuned")?];
        best = std::array::from_fn(|side| best[side].least(measures[side]));
    }
    let [own, plain, tuned] = best.map(|measure| case.nanoseconds(measure));
    // Tuning does not pay at every size, and a user would keep whichever is faster.
    let (tuned, memory) = (tuned.min(plain), [best[0].megabytes, best[2].megabytes]);
    let ratios = [plain / own, tuned / own];
    println!(
        "| {name} | {own:.1} | {plain:.1} | {tuned:.1} | {:.1} | {:.1} | {:.0} | {:.0} |",
        ratios[0], ratios[1], memory[0], memory[1]
    );
    Ok(ratios)
}

fn alternate<const N: usize>(cases: [Case; N], repeats: usize) -> Result<[Measure; N]> {
    let mut best = [Measure::WORST; N];
    for (index, case) in cases.iter().enumerate().cycle().take(repeats * N) {
        best[index] = best[index].least(case.simulate()?.0);
    }
    Ok(best)
}

fn grid(baseline: &mut Baseline) -> Result<()> {
    println!("\n{HEADER}");
    let mut ratios = Vec::new();
    for (nodes, runs, iterations) in [(10, 160, 1000), (20, 80, 1000), (200, 16, 600), (2000, 16, 300)] {
        for taps in [2, 10, 50, 128] {
            for rules in RULES.chunks(1) {
                let case = Case { nodes, taps, rules, runs, iterations, ..FIG2 };
                let repeats = if nodes * taps > 50_000 { 2 } else { REPEATS };
                ratios.push(compare(baseline, &format!("V = {nodes}, M = {taps}, {}", rules[0]), case, repeats)?);
            }
        }
    }
    for (side, name) in ["plain", "tuned"].into_iter().enumerate() {
        let mean = libm::exp(ratios.iter().map(|ratio| libm::log(ratio[side])).sum::<f64>() / ratios.len() as f64);
        let least = ratios.iter().map(|ratio| ratio[side]).fold(f64::INFINITY, f64::min);
        println!("\nAgainst {name}: geometric mean {mean:.1}, least {least:.1}.");
    }
    Ok(())
}

fn scaling() -> Result<()> {
    let base = Case { nodes: 200, runs: 32, iterations: 2000, rules: &RULES[2..], ring: true, ..FIG2 };
    let measures = alternate(
        [base, Case { nodes: 2000, ..base }, Case { iterations: 20_000, ..base }, Case { runs: 320, ..base }],
        REPEATS,
    )?;
    println!("\n| Ten times the | Times the time | MB, from {:.0} |\n|---|---|---|", measures[0].megabytes);
    for (name, measure) in ["nodes", "iterations", "runs"].into_iter().zip(&measures[1..]) {
        println!("| {name} | {:.1} | {:.0} |", measure.seconds / measures[0].seconds, measure.megabytes);
    }
    Ok(())
}

/// Builds the command.
fn binary() -> Result<PathBuf> {
    shell::run(&mut cargo("build --quiet --release --locked --package difflab-cli"))?;
    Ok(shell::target()?.join("release/difflab"))
}

fn interfaces(python: &Path) -> Result<()> {
    let (binary, out) = (binary()?, shell::target()?.join("bench-result"));
    let (mut whole, mut simulation) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..4 * REPEATS {
        let began = Instant::now();
        let output = command(&binary, "run experiments/fig2.yaml --threads 2 --out").arg(&out).output()?;
        anyhow::ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        whole = whole.min(began.elapsed().as_secs_f64());
        simulation = simulation.min(FIG2.simulate()?.0.seconds);
    }
    fs::remove_dir_all(out)?;
    println!("\n`difflab run` on Fig. 2 takes {:.0} ms, {:.2} times its simulation.", 1e3 * whole, whole / simulation);
    shell::install_package(python)?;
    shell::run(command(python, "xtask/bench/interfaces.py").arg(binary))
}
