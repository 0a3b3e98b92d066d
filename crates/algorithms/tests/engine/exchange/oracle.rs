//! LMS over links that alter what is sent, in plain scalar code, sharing nothing with the engine. It takes the signals,
//! the coin flips of `random` and the random link failures from a trace, and draws all else from the seed.

use difflab_algorithms::{Trace, stream};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use crate::bench::Bench;
use crate::oracle::{Expected, Matrix, Part, distance, dot, fixed_weights, sign, without_failed_links};

struct Dice(ChaCha8Rng, Option<f64>);

impl Dice {
    fn uniform(&mut self) -> f64 {
        (f64::from(self.0.random::<u32>()) + 0.5) / 4294967296.0
    }

    fn normal(&mut self) -> f64 {
        self.1.take().unwrap_or_else(|| {
            let radius = (-2.0 * libm::log(self.uniform())).sqrt();
            let (sine, cosine) = libm::sincos((self.uniform() - 0.5) * std::f64::consts::TAU);
            self.1 = Some(radius * sine);
            radius * cosine
        })
    }
}

/// What is the same for all exchanges of an instant.
struct Now<'a> {
    bench: &'a Bench,
    parts: &'a Value,
    sampled: Vec<bool>,
    is_here: Vec<bool>,
    up: Vec<Vec<bool>>,
    c: Matrix,
}

impl Now<'_> {
    fn attacks(&self, k: usize) -> bool {
        self.parts["attack"]["nodes"].as_array().is_some_and(|nodes| nodes.contains(&(k + 1).into()))
    }

    /// The node itself comes first.
    fn members(&self, k: usize) -> Vec<usize> {
        let all = self.bench.network.graph.neighbourhood(k).iter().map(|&i| i as usize);
        [k].into_iter().chain(all.filter(|&i| i != k)).collect()
    }

    fn is_charged(&self, k: usize) -> bool {
        let has_listener = (0..self.sampled.len()).any(|other| self.members(other)[1..].contains(&k));
        has_listener && self.is_here[k] && !self.attacks(k)
    }
}

struct Exchange {
    message: Matrix,
    entries: Vec<Vec<bool>>,
    /// The messages that each node has made.
    made: Vec<usize>,
    /// From each node to each.
    forged: Vec<Matrix>,
    distances: Matrix,
    /// For the honest nodes, the attackers and the links.
    dice: [Dice; 3],
    bits: f64,
}

fn largest(scores: &[f64], count: f64) -> Vec<bool> {
    let beats = |j: usize, own: usize| scores[j] > scores[own] || (scores[j] == scores[own] && j < own);
    (0..scores.len()).map(|own| ((0..scores.len()).filter(|&j| beats(j, own)).count() as f64) < count).collect()
}

/// Node k's n-th message, its taps and its bits.
fn compress(rule: &Part, [n, k]: [usize; 2], x: &[f64], last: &[f64], coins: &[f64]) -> (Vec<f64>, Vec<bool>, f64) {
    let (taps, m, count) = (x.len(), x.len() as f64, rule.get("count"));
    let zeta = Some(rule.get("zeta")).filter(|zeta| !zeta.is_nan()).unwrap_or(1.0);
    let change: Vec<f64> = x.iter().zip(last).map(|(x, last)| x - last).collect();
    let with_index = count * (64.0 + f64::from(taps.next_power_of_two().ilog2()));
    let whole = |tap: &dyn Fn(usize) -> f64, bits: f64| ((0..taps).map(tap).collect(), vec![true; taps], bits);
    match rule.0 {
        "" => whole(&|j| x[j], 64.0 * m),
        "event" if dot(&change, &change) > rule.get("threshold") => whole(&|j| x[j], 64.0 * m),
        "event" => whole(&|j| last[j], 0.0),
        "partial" => {
            let turn: Vec<usize> = (0..count as usize).map(|j| ((n - 1 + k) * count as usize + j) % taps).collect();
            (x.into(), (0..taps).map(|j| turn.contains(&j)).collect(), 64.0 * count)
        }
        "random_partial" => (x.into(), largest(coins, count), with_index),
        "top_k" | "random_k" => {
            let sizes: Vec<f64> = change.iter().map(|tap| tap.abs()).collect();
            let chosen = largest(if rule.0 == "top_k" { &sizes } else { coins }, count);
            whole(&|j| if chosen[j] { last[j] + zeta * change[j] } else { last[j] }, with_index)
        }
        "quantize" | "dither" => {
            let (range, depth) = (rule.get("range"), rule.get("depth"));
            // The median of two levels lies exactly between them, so rounding must meet the same last bit as in the rule.
            let highest = libm::exp2(depth - 1.0) - 1.0;
            let scale = highest / range;
            let tap = |j: usize| {
                let base = if rule.1["differential"] == true { last[j] } else { 0.0 };
                let exact = scale * x[j] - scale * base;
                let level = if rule.0 == "dither" { (exact + coins[j]).floor() } else { exact.round() };
                base + zeta / scale * level.clamp(-highest, highest)
            };
            whole(&tap, depth * m)
        }
        "qsgd" => {
            let (size, s) = (dot(&change, &change).sqrt(), rule.get("levels"));
            let rounded = |j: usize| sign(change[j]) * size / s * (s * change[j].abs() / size + coins[j]).floor();
            let bits = 64.0 + m * f64::from((2 * s as usize + 1).next_power_of_two().ilog2());
            whole(&|j| if size > 0.0 { last[j] + zeta * rounded(j) } else { last[j] }, bits)
        }
        other => panic!("the oracle has no rule {other} to send by"),
    }
}

impl Exchange {
    fn new(place: usize, [nodes, taps]: [usize; 2], run: usize) -> Self {
        let (zeros, more) =
            (vec![vec![0.0; taps]; nodes], if place == 0 { String::new() } else { format!(" {place}") });
        let purposes = [format!("send{more}"), format!("normal attack{more}"), format!("link noise {place}")];
        Self {
            message: zeros.clone(),
            entries: vec![vec![false; taps]; nodes],
            made: vec![0; nodes],
            forged: vec![zeros; nodes],
            distances: vec![vec![0.0; nodes]; nodes],
            dice: purposes.map(|purpose| Dice(stream(1, &purpose, run), None)),
            bits: 0.0,
        }
    }

    fn send(&mut self, now: &Now, x: &Matrix, w: &Matrix) {
        let (rule, attack) = (Part::of(now.parts, "send", ""), Part::of(&now.parts["attack"], "send", ""));
        for (k, x) in x.iter().enumerate() {
            let coins: Vec<f64> = x.iter().map(|_| self.dice[0].uniform()).collect();
            let normals: Vec<f64> = x.iter().map(|_| self.dice[1].normal()).collect();
            if now.sampled[k] || now.parts["censor"] != true {
                self.made[k] += 1;
                let bits;
                (self.message[k], self.entries[k], bits) =
                    compress(&rule, [self.made[k], k], x, &self.message[k], &coins);
                self.bits += if now.is_charged(k) { bits } else { 0.0 };
            }
            for (to, j) in (0..w.len()).flat_map(|to| (0..x.len()).map(move |j| (to, j))) {
                self.forged[k][to][j] = match attack.0 {
                    "gaussian_attack" => attack.get("variance").sqrt() * normals[j],
                    "negating_attack" => -x[j],
                    _ => w[to][j] + attack.get("step") * (attack.get("target") - w[to][j]),
                };
            }
        }
    }

    /// What node k has from a neighbour i, or `None` at a tap that was not sent.
    fn arrival(&mut self, now: &Now, [i, k]: [usize; 2]) -> Vec<Option<f64>> {
        let (is_forged, variance) = (now.attacks(i) && !now.attacks(k), &now.parts["link_noise"]["variance"]);
        let listed = variance["entries"].as_array().and_then(|all| all.iter().find(|e| e[0] == i + 1 && e[1] == k + 1));
        let deviation = listed.map_or(variance, |entry| &entry[2]).as_f64().unwrap_or(0.0).sqrt();
        let has_gaps = !is_forged && Part::of(now.parts, "send", "").0.ends_with("partial");
        let sent = if is_forged { &self.forged[i][k] } else { &self.message[i] };
        let tap = |(j, tap): (usize, &f64)| {
            Some(tap + deviation * self.dice[2].normal()).filter(|_| !has_gaps || self.entries[i][j])
        };
        sent.iter().enumerate().map(tap).collect()
    }

    fn combine(&mut self, now: &Now, x: &Matrix, w: &Matrix) -> Matrix {
        let (rule, taps) = (Part::of(now.parts, "combine", "uniform"), x[0].len());
        let mut combined = Matrix::new();
        for (k, own) in x.iter().enumerate() {
            let (members, is_message) = (now.members(k), ["choco", "actc"].contains(&rule.0));
            let mut heard = vec![if is_message { self.message[k].clone() } else { own.clone() }];
            for &i in &members[1..] {
                let filled =
                    self.arrival(now, [i, k]).into_iter().zip(own).map(|(tap, own)| tap.unwrap_or(*own)).collect();
                heard.push(if now.up[i][k] { filled } else { heard[0].clone() });
            }
            let weights: Vec<f64> = match rule.0 {
                "adaptive" => {
                    for (&i, heard) in members.iter().zip(&heard).filter(|(i, _)| now.up[**i][k] && x[**i] != w[**i]) {
                        self.distances[i][k] += rule.get("nu") * (distance(heard, &w[k]) - self.distances[i][k]);
                    }
                    let known: Vec<f64> = members.iter().map(|&i| self.distances[i][k]).filter(|&s| s > 0.0).collect();
                    let mean = if known.is_empty() { 1.0 } else { known.iter().sum::<f64>() / known.len() as f64 };
                    let score = |&i: &usize| 1.0 / if self.distances[i][k] > 0.0 { self.distances[i][k] } else { mean };
                    members.iter().map(|i| score(i) / members.iter().map(score).sum::<f64>()).collect()
                }
                _ => members.iter().map(|&i| now.c[i][k]).collect(),
            };
            let tap = |j: usize| {
                let counts = |i: usize| now.up[i][k] || !["median", "trimmed_mean"].contains(&rule.0);
                let mut values: Vec<f64> =
                    members.iter().zip(&heard).filter(|(i, _)| counts(**i)).map(|(_, heard)| heard[j]).collect();
                match rule.0 {
                    "choco" => own[j] + rule.get("gamma") * (dot(&weights, &values) - values[0]),
                    "median" => {
                        values.sort_by(f64::total_cmp);
                        (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
                    }
                    "trimmed_mean" => {
                        let (mut others, b) = (values.split_off(1), rule.get("b") as usize);
                        others.sort_by(f64::total_cmp);
                        values.extend(others.get(b..others.len().saturating_sub(b)).unwrap_or_default());
                        values.iter().sum::<f64>() / values.len() as f64
                    }
                    _ => dot(&weights, &values),
                }
            };
            combined.push((0..taps).map(tap).collect());
        }
        combined
    }

    fn run(&mut self, now: &Now, x: &Matrix, w: &Matrix) -> Matrix {
        self.send(now, x, w);
        self.combine(now, x, w)
    }
}

fn sum(terms: &[(f64, &Matrix)]) -> Matrix {
    let tap = |k: usize, j: usize| terms.iter().map(|(gain, term)| gain * term[k][j]).sum();
    (0..terms[0].1.len()).map(|k| (0..terms[0].1[0].len()).map(|j| tap(k, j)).collect()).collect()
}

fn instant<'a>(n: usize, bench: &'a Bench, parts: &'a Value, trace: &Trace) -> Now<'a> {
    let (graph, engine, nodes) = (&bench.network.graph, &trace.algorithms[0], bench.network.graph.nodes());
    let (mut up, mut is_here) = (vec![vec![true; nodes]; nodes], vec![true; nodes]);
    let failures = engine.links_up.iter().skip((n - 1) * graph.links()).filter(|_| !parts["link_failure"].is_null());
    graph.edges().zip(failures).for_each(|((a, b), &is_up)| (up[a][b], up[b][a]) = (is_up, is_up));
    let is_on =
        |outage: &&Value| (outage["from"].as_u64().unwrap()..=outage["to"].as_u64().unwrap()).contains(&(n as u64));
    let node = |name: &Value| name.as_u64().unwrap() as usize - 1;
    for outage in parts["outages"].as_array().into_iter().flatten().filter(is_on) {
        for [a, b] in outage["links"].as_array().unwrap().iter().map(|ends| [node(&ends[0]), node(&ends[1])]) {
            (up[a][b], up[b][a]) = (false, false);
        }
        for k in outage["nodes"].as_array().unwrap().iter().map(node) {
            is_here[k] = false;
            (0..nodes).filter(|&i| i != k).for_each(|i| (up[i][k], up[k][i]) = (false, false));
        }
    }
    let is_drawn = |k: usize| parts["sampling"].is_null() || engine.sampled[(n - 1) * nodes + k];
    let weights = fixed_weights(&Part("uniform", &Value::Null), &Part("", &Value::Null), bench);
    let (sampled, c) = ((0..nodes).map(|k| is_here[k] && is_drawn(k)).collect(), without_failed_links(weights, &up));
    Now { bench, parts, sampled, is_here, up, c }
}

/// Also gives, for each instant, the NMSD of the nodes that count and the bits that the honest ones send in all.
pub fn simulate(bench: &Bench, parts: &Value, trace: &Trace, run: usize) -> (Expected, Vec<[f64; 2]>) {
    let (nodes, taps, mu) = (bench.network.graph.nodes(), bench.signals.taps, Part::of(parts, "adapt", "").get("mu"));
    let [mut first, mut second] = [0, 1].map(|place| Exchange::new(place, [nodes, taps], run));
    let [mut w, mut previous, mut tracked] = [(); 3].map(|()| vec![vec![0.0; taps]; nodes]);
    let (mut expected, mut totals) = (Expected::default(), Vec::new());
    for n in 1..=trace.desired.len() / nodes {
        let now = &instant(n, bench, parts, trace);
        let mut adapt = |from: &Matrix| -> Matrix {
            let node = |(k, from): (usize, &Vec<f64>)| {
                let u = &trace.regressors[((n - 1) * nodes + k) * taps..][..taps];
                let error = trace.desired[(n - 1) * nodes + k] - dot(u, from);
                expected.errors.push(error);
                from.iter().zip(u).map(|(w, u)| if now.sampled[k] { w + mu * error * u } else { *w }).collect()
            };
            from.iter().enumerate().map(node).collect()
        };
        w = match Part::of(parts, "strategy", "atc").0 {
            "atc" => first.run(now, &adapt(&w), &w),
            name @ ("cta" | "consensus") => {
                let phi = first.combine(now, &w, &w);
                let next = if name == "cta" { adapt(&phi) } else { sum(&[(1.0, &phi), (-1.0, &w), (1.0, &adapt(&w))]) };
                first.send(now, &next, &next);
                next
            }
            "exact_diffusion" => {
                let psi = adapt(&w);
                let phi = sum(&[(1.0, &psi), (1.0, &w), (-1.0, &previous)]);
                previous = psi;
                sum(&[(0.5, &phi), (0.5, &first.run(now, &phi, &w))])
            }
            "gradient_tracking" => {
                let correction = sum(&[(1.0, &adapt(&w)), (-1.0, &w)]);
                tracked = sum(&[(1.0, &first.run(now, &tracked, &w)), (1.0, &correction), (-1.0, &previous)]);
                previous = correction;
                second.run(now, &sum(&[(1.0, &w), (1.0, &tracked)]), &w)
            }
            other => panic!("the oracle has no strategy {other}"),
        };
        let deviations: Vec<f64> = w.iter().map(|w| distance(w, &trace.systems[(n - 1) * taps..][..taps])).collect();
        let counted: Vec<f64> =
            (0..nodes).filter(|&k| now.is_here[k] && !now.attacks(k)).map(|k| deviations[k]).collect();
        let bits = std::mem::take(&mut first.bits) + std::mem::take(&mut second.bits);
        totals.push([counted.iter().sum::<f64>() / counted.len() as f64, bits]);
        expected.deviations.extend(deviations);
        expected.sampled.extend(&now.sampled);
    }
    (expected, totals)
}
