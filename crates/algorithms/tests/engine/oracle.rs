//! Every recursion of `docs/algorithms.md` in plain scalar code with dense matrices, sharing nothing with the engine.
//! It takes the signals, the link failures and the coin flips of `random` from a trace, and decides everything else.

use difflab_algorithms::Trace;
use serde_json::Value;

use crate::bench::Bench;

pub type Matrix = Vec<Vec<f64>>;

#[derive(Default)]
pub struct Expected {
    pub sampled: Vec<bool>,
    pub errors: Vec<f64>,
    pub deviations: Vec<f64>,
}

/// A rule's name and parameters.
pub struct Part<'a>(pub &'a str, pub &'a Value);

impl<'a> Part<'a> {
    pub fn of(parts: &'a Value, key: &str, default: &'a str) -> Self {
        match &parts[key] {
            Value::Object(map) => map.iter().map(|(name, parameters)| Self(name, parameters)).next().unwrap(),
            other => Self(other.as_str().unwrap_or(default), &Value::Null),
        }
    }

    pub fn get(&self, key: &str) -> f64 {
        self.at(key, 1, 0)
    }

    fn at(&self, key: &str, n: usize, k: usize) -> f64 {
        let mut value = &self.1[key];
        if let Some(stages) = value["schedule"].as_array() {
            value = &stages.iter().rfind(|stage| stage["from"].as_u64().unwrap() <= n as u64).unwrap()["value"];
        }
        value.as_f64().or_else(|| value[k].as_f64()).unwrap_or(f64::NAN)
    }
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

pub fn sign(x: f64) -> f64 {
    if x == 0.0 { 0.0 } else { x.signum() }
}

fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-x))
}

fn slope(alpha: f64) -> f64 {
    sigmoid(alpha) * (1.0 - sigmoid(alpha)) / (sigmoid(4.0) - sigmoid(-4.0))
}

pub fn fixed_weights(rule: &Part, adapt: &Part, bench: &Bench) -> Matrix {
    let graph = &bench.network.graph;
    let (nodes, noise, input) =
        (graph.nodes(), bench.signals.noise_variance().unwrap(), bench.signals.input_variance());
    let size = |k: usize| graph.neighbourhood(k).len() as f64;
    let cluster = |k: usize| bench.signals.cluster(k);
    let alike = |k: usize| graph.neighbourhood(k).iter().filter(|&&i| cluster(i as usize) == cluster(k)).count();
    let step = |i: usize| Some(adapt.at("mu", 1, i)).filter(|mu| !mu.is_nan()).unwrap_or(1.0);
    let mut c = vec![vec![0.0; nodes]; nodes];
    for k in 0..nodes {
        for i in graph.neighbourhood(k).iter().map(|&i| i as usize) {
            c[i][k] = match rule.0 {
                "uniform" | "adaptive" => 1.0,
                "relative_degree" => size(i),
                "relative_variance" => 1.0 / (step(i) * step(i) * input[i] * noise[i]),
                "metropolis" if i != k => 1.0 / size(i).max(size(k)),
                "within_clusters" if i != k && cluster(i) == cluster(k) => 1.0 / alike(i).max(alike(k)) as f64,
                "hastings" if i != k => noise[k] / (size(k) * noise[k]).max(size(i) * noise[i]),
                "matrix" => {
                    let entry = rule.1["entries"].as_array().unwrap().iter().find(|e| e[0] == i + 1 && e[1] == k + 1);
                    entry.map_or(0.0, |entry| entry[2].as_f64().unwrap())
                }
                _ => 0.0,
            };
        }
        let total: f64 = (0..nodes).map(|i| c[i][k]).sum();
        if ["none", "metropolis", "hastings", "within_clusters"].contains(&rule.0) {
            c[k][k] = 1.0 - total;
        } else {
            (0..nodes).for_each(|i| c[i][k] /= total);
        }
    }
    c
}

pub fn without_failed_links(mut c: Matrix, up: &[Vec<bool>]) -> Matrix {
    for (i, k) in (0..up.len()).flat_map(|i| (0..up.len()).map(move |k| (i, k))).filter(|&(i, k)| !up[i][k]) {
        c[k][k] += std::mem::take(&mut c[i][k]);
    }
    c
}

/// ψ − w for one sample.
fn correction(rule: &Part, step_size: f64, w: &[f64], u: &[f64], d: f64) -> Vec<f64> {
    let e = d - dot(u, w);
    let tap = |j: usize| match rule.0 {
        "lms" | "variable_step" | "multitask" => step_size * e * u[j],
        "nlms" => step_size * e * u[j] / (1e-6 + dot(u, u)),
        "leaky" => -step_size * rule.get("leak") * w[j] + step_size * e * u[j],
        "zero_attracting" => step_size * e * u[j] - rule.get("rho") * sign(w[j]),
        "set_membership" => (1.0 - rule.get("bound") / e.abs()).max(0.0) * e * u[j] / (1e-6 + dot(u, u)),
        "sign_error" => step_size * sign(e) * u[j],
        "correntropy" => step_size * e * libm::exp(-e * e / (2.0 * rule.get("width") * rule.get("width"))) * u[j],
        "lmp" => step_size * libm::pow(e.abs(), rule.get("p") - 1.0) * sign(e) * u[j],
        "lmf" => step_size * e * e * e * u[j],
        "huber" => step_size * e.clamp(-rule.get("threshold"), rule.get("threshold")) * u[j],
        "bias_compensated" => step_size * (e * u[j] + rule.get("variance") * w[j]),
        "total_least_squares" => {
            let weighted = e / (dot(w, w) + rule.get("ratio"));
            step_size * weighted * (u[j] + weighted * w[j])
        }
        "ipnlms" => {
            let (alpha, size) = (rule.get("alpha"), w.iter().map(|w| w.abs()).sum::<f64>());
            let gain =
                |m: usize| (1.0 - alpha) / (2 * w.len()) as f64 + (1.0 + alpha) * w[m].abs() / (2.0 * size + 1e-6);
            step_size * e * gain(j) * u[j] / ((0..w.len()).map(|m| gain(m) * u[m] * u[m]).sum::<f64>() + 1e-6)
        }
        other => panic!("the oracle has no adapt rule {other}"),
    };
    (0..w.len()).map(tap).collect()
}

/// What the biased filter and affine projection keep.
#[derive(Clone)]
struct Filter {
    v: Vec<f64>,
    a: f64,
    power: f64,
    samples: Vec<(Vec<f64>, f64)>,
}

impl Filter {
    fn biased(&mut self, rule: &Part, w: &[f64], u: &[f64], d: f64) -> Vec<f64> {
        let scale = |a: f64| (sigmoid(a) - sigmoid(-4.0)) / (sigmoid(4.0) - sigmoid(-4.0));
        let v: Vec<f64> = self.v.iter().zip(w).map(|(v, w)| v + w - scale(self.a) * v).collect();
        let y = dot(u, &v);
        self.v = v.iter().zip(u).map(|(v, u)| v + rule.get("mu") * (d - y) * u).collect();
        let memory = rule.get("memory");
        self.power = if self.power > 0.0 { memory * self.power + (1.0 - memory) * y * y } else { d * d };
        if self.power > 0.0 {
            let gradient = (d - scale(self.a) * y) * y * slope(self.a);
            self.a = (self.a + rule.get("mu_a") * gradient / self.power).clamp(-4.0, 4.0);
        }
        self.v.iter().zip(w).map(|(v, w)| scale(self.a) * v - w).collect()
    }

    /// By Gauss–Jordan elimination.
    fn projection(&mut self, rule: &Part, w: &[f64], u: &[f64], d: f64) -> Vec<f64> {
        self.samples.insert(0, (u.into(), d));
        self.samples.truncate(rule.get("order") as usize);
        let (x, order) = (&self.samples, self.samples.len());
        let entry = |i: usize, j: usize| match x.get(j) {
            Some(other) => dot(&x[i].0, &other.0) + if i == j { rule.get("epsilon") } else { 0.0 },
            None => x[i].1 - dot(&x[i].0, w),
        };
        let mut rows: Matrix = (0..order).map(|i| (0..=order).map(|j| entry(i, j)).collect()).collect();
        for (pivot, i) in
            (0..order).flat_map(|pivot| (0..order).map(move |i| (pivot, i))).filter(|(pivot, i)| pivot != i)
        {
            let factor = rows[i][pivot] / rows[pivot][pivot];
            (0..=order).for_each(|j| rows[i][j] -= factor * rows[pivot][j]);
        }
        (0..w.len())
            .map(|j| rule.get("mu") * (0..order).map(|i| x[i].0[j] * rows[i][order] / rows[i][i]).sum::<f64>())
            .collect()
    }
}

/// The adaptive combiner at one node. `heard` is `None` where a link is down.
fn descend(rule: &Part, weights: &mut [f64], last: &mut Matrix, heard: &[Option<&Vec<f64>>]) {
    let up: Vec<usize> = (0..heard.len()).filter(|&i| heard[i].is_some()).collect();
    let change = |i: usize| heard[i].unwrap().iter().zip(&last[i]).map(|(now, last)| now - last).collect::<Vec<_>>();
    let slopes: Vec<f64> =
        up.iter().map(|&i| up.iter().map(|&j| weights[j] * dot(&change(i), &change(j))).sum()).collect();
    let mean = slopes.iter().sum::<f64>() / up.len() as f64;
    let steepest = slopes.iter().map(|slope| (slope - mean).abs()).fold(0.0, f64::max);
    let step = rule.get("alpha") * weights.iter().copied().fold(1.0, f64::min) / (steepest + rule.get("epsilon"));
    for (&i, slope) in up.iter().zip(slopes) {
        weights[i] -= step * (slope - mean);
        last[i].clone_from(heard[i].unwrap());
    }
}

fn rls_update(p: &mut Matrix, psi: &mut [f64], u: &[f64], d: f64, weight: f64) {
    let pu: Vec<f64> = p.iter().map(|row| dot(row, u)).collect();
    let (e, denominator) = (d - dot(u, psi), 1.0 / weight + dot(u, &pu));
    for i in 0..u.len() {
        psi[i] += pu[i] * e / denominator;
        (0..u.len()).for_each(|j| p[i][j] -= pu[i] * pu[j] / denominator);
    }
}

#[derive(Clone, Default)]
struct Sampler {
    alpha: f64,
    held: f64,
    noise: f64,
    level: f64,
    fresh: bool,
    age: usize,
    /// The age and the estimate at each look since the restart.
    looks: Vec<(usize, Vec<f64>)>,
    surprise: f64,
}

/// Eqs. (10) and (11), with the noise estimate and the reset.
fn steer(
    rule: &Part,
    bench: &Bench,
    samplers: &mut [Sampler],
    (n, c, w): (usize, &Matrix, &Matrix),
    sampled: &[bool],
    errors: &[f64],
) {
    let estimated = rule.1["noise"] == "estimated";
    for (k, node) in samplers.iter_mut().enumerate().filter(|(k, _)| sampled[*k]) {
        node.held = errors[k] * errors[k];
        if estimated && node.noise == 0.0 {
            node.noise = 1e-3 * node.held;
        } else if estimated {
            node.surprise = (node.surprise + (node.held / node.noise).min(16.0) - 3.0).max(0.0);
            node.noise += (node.held.min(6.0 * node.noise) - node.noise) / (2 * bench.signals.taps).max(20) as f64;
        }
    }
    let stages = bench.signals.noise_schedule().unwrap().stages();
    let (before, loudest) =
        (samplers.to_vec(), stages.iter().flat_map(|stage| stage.values.clone()).fold(0.0, f64::max));
    for (k, node) in samplers.iter_mut().enumerate() {
        let a: f64 = before.iter().enumerate().map(|(i, other)| c[i][k] * other.held).sum();
        let b: f64 = before.iter().enumerate().map(|(i, other)| c[i][k] * other.noise).sum();
        let (penalty, margin) = match rule.0 {
            "as" => (rule.get("beta"), rule.get("beta") - loudest),
            _ => (rule.get("gamma") * b, (rule.get("gamma") - 1.0) * b),
        };
        let growth = libm::pow(slope(0.0) / slope(4.0), 1.0 / rule.get("delta_n")) - 1.0;
        let step = 4.0 / (margin * (slope(0.0) - slope(4.0))) * growth;
        let drive = if estimated { a.max(b / 4.0) } else { a } - if sampled[k] { penalty } else { 0.0 };
        node.alpha = (node.alpha + step * slope(node.alpha) * drive).clamp(-4.0, 4.0);
        let resets = estimated && rule.1["reset"] != false;
        node.age += 1;
        if node.fresh && n % 8 == 0 && node.looks.last().is_none_or(|(age, _)| 2 * node.age >= 3 * age) {
            node.looks.push((node.age, w[k].clone()));
        }
        let is_learning = node.looks.last_chunk().is_none_or(|[(_, first), (_, second), (_, third)]| {
            let along: f64 = (0..third.len()).map(|j| (third[j] - second[j]) * (second[j] - first[j])).sum();
            along > 0.3 * (distance(first, second) * distance(second, third)).sqrt()
        });
        let moved = a > 40.0 * b || node.surprise > 20.0 || b > 3.0 * node.level || b < node.level / 3.0;
        if (estimated && b == 0.0) || (resets && moved) {
            (node.alpha, node.level, node.fresh, node.age, node.surprise) = (4.0, b, true, 0, 0.0);
            node.looks.clear();
        } else if resets && node.fresh && is_learning {
            node.alpha = node.alpha.max(0.0);
        } else if node.fresh && node.alpha < 0.0 {
            (node.level, node.fresh) = (b, false);
        }
    }
}

pub fn simulate(bench: &Bench, parts: &Value, trace: &Trace) -> Expected {
    let (graph, taps) = (&bench.network.graph, bench.signals.taps);
    let (nodes, engine) = (graph.nodes(), &trace.algorithms[0]);
    let (adapt, sampling) = (Part::of(parts, "adapt", ""), Part::of(parts, "sampling", "always"));
    let (combine, strategy) = (Part::of(parts, "combine", "metropolis"), Part::of(parts, "strategy", "atc").0);
    let censor = parts["censor"] == true;
    let fixed = match strategy {
        "centralized" | "incremental" => vec![vec![1.0 / nodes as f64; nodes]; nodes],
        _ if combine.0 == "adaptive_combiner" => fixed_weights(&Part("metropolis", &Value::Null), &adapt, bench),
        _ => fixed_weights(&combine, &adapt, bench),
    };
    let share = fixed_weights(&Part::of(parts, "share", "none"), &adapt, bench);

    let tap =
        |k: usize, j: usize| parts["start"]["per_node"][k][j].as_f64().or(parts["start"][j].as_f64()).unwrap_or(0.0);
    let mut w: Matrix = (0..nodes).map(|k| (0..taps).map(|j| tap(k, j)).collect()).collect();
    let (mut sent, noise) = (w.clone(), bench.signals.noise_schedule().unwrap());
    let is_pooled = adapt.0 == "graph_rls" && strategy == "centralized";
    let mut step_sizes = vec![adapt.get("max"); nodes];
    let start = (0..taps).map(|i| (0..taps).map(|j| if i == j { 1.0 / adapt.get("delta") } else { 0.0 }).collect());
    let mut inverses: Vec<Matrix> = vec![start.collect(); nodes];
    let mut filters = vec![Filter { v: vec![0.0; taps], a: 4.0, power: 0.0, samples: Vec::new() }; nodes];
    let sizes = (0..nodes).map(|k| graph.neighbourhood(k).len());
    let mut combiners: Vec<_> =
        sizes.map(|size| (vec![1.0 / size as f64; size], vec![vec![0.0; taps]; size])).collect();
    let mut distances = vec![vec![0.0; nodes]; nodes];
    let known = |noise: f64| if sampling.1["noise"] == "estimated" { 0.0 } else { noise };
    let sampler = |&noise: &f64| Sampler { alpha: 4.0, noise: known(noise), fresh: true, ..Sampler::default() };
    let mut samplers: Vec<Sampler> = bench.signals.noise_variance().unwrap().iter().map(sampler).collect();
    let mut expected = Expected::default();

    for n in 1..=trace.desired.len() / nodes {
        let cell = |k: usize| (n - 1) * nodes + k;
        let (u, d) = (|k: usize| &trace.regressors[cell(k) * taps..][..taps], |k: usize| trace.desired[cell(k)]);
        let mut up = vec![vec![true; nodes]; nodes];
        for ((a, b), &is_up) in graph.edges().zip(engine.links_up.iter().skip((n - 1) * graph.links())) {
            (up[a][b], up[b][a]) = (is_up, is_up);
        }
        let decide = |k: usize| match sampling.0 {
            "always" => true,
            "random" => engine.sampled[cell(k)],
            "round_robin" => (n as f64 - (k + 1) as f64) % sampling.get("period") == 0.0,
            _ => samplers[k].alpha >= 0.0,
        };
        let sampled: Vec<bool> = (0..nodes).map(decide).collect();
        let (mut c, share) = (without_failed_links(fixed.clone(), &up), without_failed_links(share.clone(), &up));
        let mix = |c: &Matrix, own: &Matrix, sent: &Matrix| -> Matrix {
            let tap =
                |k: usize, j: usize| (0..nodes).map(|i| c[i][k] * if i == k { own[i][j] } else { sent[i][j] }).sum();
            (0..nodes).map(|k| (0..taps).map(|j| tap(k, j)).collect()).collect()
        };

        // A sampling rule hears by the Metropolis weights where a formula combines.
        let mut combine_by_rule = |c: &Matrix, own: &Matrix, sent: &Matrix| {
            let mut c = c.clone();
            for (k, (weights, last)) in combiners.iter_mut().enumerate().filter(|_| combine.0 == "adaptive_combiner") {
                let members = || graph.neighbourhood(k).iter().map(|&i| i as usize);
                let heard: Vec<_> =
                    members().map(|i| up[i][k].then(|| if i == k { &own[i] } else { &sent[i] })).collect();
                descend(&combine, weights, last, &heard);
                members().zip(&*weights).for_each(|(i, &weight)| c[i][k] = weight);
            }
            mix(&without_failed_links(c, &up), own, sent)
        };
        let (combines_last, relays) = (strategy == "atc" || strategy == "centralized", strategy == "incremental");
        let combined = if combines_last { Matrix::new() } else { combine_by_rule(&c, &w, &sent) };
        let mut from = if strategy == "cta" { &combined } else { &w }.clone();
        let mut errors: Vec<f64> = (0..nodes).map(|k| d(k) - dot(u(k), &from[k])).collect();
        let mut psi = from.clone();
        for k in (0..nodes).filter(|&k| sampled[k] || !censor) {
            if relays {
                from[k] = psi[(k + nodes - 1) % nodes].clone();
                (psi[k], errors[k]) = (from[k].clone(), d(k) - dot(u(k), &from[k]));
            }
            let share = |l: usize| if is_pooled { 1.0 } else { share[l][k] };
            let step_size = if adapt.0 == "variable_step" { step_sizes[k] } else { adapt.at("mu", n, k) };
            let before = filters[k].clone();
            for (order, l) in (0..nodes).filter(|&l| sampled[l] && share(l) > 0.0).enumerate() {
                if adapt.0.ends_with("rls") {
                    let weight = share(l) / if adapt.0 == "rls" { 1.0 } else { noise.first()[l] };
                    let forgetting = if order == 0 { adapt.get("forgetting") } else { 1.0 };
                    inverses[k].iter_mut().flatten().for_each(|entry| *entry /= forgetting);
                    rls_update(&mut inverses[k], &mut psi[k], u(l), d(l), weight);
                } else {
                    let mut filter = before.clone();
                    let change = match adapt.0 {
                        "biased" => filter.biased(&adapt, &from[k], u(l), d(l)),
                        "affine_projection" => filter.projection(&adapt, &from[k], u(l), d(l)),
                        _ => correction(&adapt, step_size, &from[k], u(l), d(l)),
                    };
                    if l == k {
                        filters[k] = filter;
                    }
                    (0..taps).for_each(|j| psi[k][j] += share(l) * change[j]);
                }
            }
            if adapt.0 == "multitask" && sampled[k] {
                let members = graph.neighbourhood(k).iter().map(|&i| i as usize);
                let apart: Vec<_> =
                    members.filter(|&i| up[i][k] && bench.signals.cluster(i) != bench.signals.cluster(k)).collect();
                for (&i, j) in apart.iter().flat_map(|i| (0..taps).map(move |j| (i, j))) {
                    psi[k][j] += step_size * adapt.get("eta") * (from[i][j] - from[k][j]) / apart.len() as f64;
                }
            }
            if adapt.0 == "variable_step" && sampled[k] {
                let next = adapt.get("memory") * step_size + adapt.get("gain") * errors[k] * errors[k];
                step_sizes[k] = next.clamp(adapt.get("min"), adapt.get("max"));
            }
        }
        if strategy == "consensus" {
            (0..nodes).for_each(|k| (0..taps).for_each(|j| psi[k][j] += combined[k][j] - w[k][j]));
        }
        (0..nodes).filter(|&k| sampled[k] || !censor).for_each(|k| sent[k].clone_from(&psi[k]));
        if combine.0 == "adaptive" {
            for k in 0..nodes {
                let members = || graph.neighbourhood(k).iter().map(|&i| i as usize);
                for i in members().filter(|&i| up[i][k] && psi[i] != w[i]) {
                    let gap = distance(&psi[i], &w[k]);
                    distances[i][k] = (1.0 - combine.get("nu")) * distances[i][k] + combine.get("nu") * gap;
                }
                let known: Vec<f64> = members().map(|i| distances[i][k]).filter(|&s| s > 0.0).collect();
                let mean = if known.is_empty() { 1.0 } else { known.iter().sum::<f64>() / known.len() as f64 };
                let score = |i: usize| 1.0 / if distances[i][k] > 0.0 { distances[i][k] } else { mean };
                members().for_each(|i| c[i][k] = score(i) / members().map(score).sum::<f64>());
            }
            c = without_failed_links(c, &up);
        }
        w = if combines_last { combine_by_rule(&c, &psi, &sent) } else { psi };
        if sampling.0 == "as" || sampling.0 == "dtras" {
            for (k, node) in samplers.iter_mut().enumerate().filter(|_| sampling.1["noise"] != "estimated") {
                node.noise = noise.at(n, k);
            }
            steer(&sampling, bench, &mut samplers, (n, &c, &w), &sampled, &errors);
        }
        let (clusters, length) = (bench.signals.most_clusters(), bench.signals.regressor_length());
        for (k, w) in w.iter().enumerate() {
            let (within, beyond) =
                trace.systems[((n - 1) * clusters + bench.signals.cluster(k)) * length..][..length].split_at(taps);
            expected.deviations.push(distance(w, within) + dot(beyond, beyond));
        }
        expected.sampled.extend(sampled);
        expected.errors.extend(errors);
    }
    expected
}
