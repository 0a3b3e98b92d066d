//! `docs/formulas.md` in plain scalar code. Every value is held in full, for each node, link and tap, and nothing is
//! shared with the engine or the formula crate.

use std::collections::HashMap;

use difflab_algorithms::{Trace, Weights};

use super::generate::{Lines, Tree};
use crate::bench::Bench;
use crate::oracle::Expected;

/// By node, then by member of its neighbourhood with the node itself first, then by tap.
type Full = Vec<Vec<Vec<f64>>>;
type ByPlace<'a> = &'a dyn Fn(usize, usize, usize) -> f64;
type Names = HashMap<String, Full>;

/// One rule with all bodies, of which an algorithm uses all.
pub struct Algorithm {
    pub bodies: HashMap<&'static str, Lines>,
    pub censor: bool,
    pub share: bool,
}

impl Algorithm {
    /// w itself is sent as the instant ends, and anything else when it is combined.
    fn combines_estimate(&self) -> bool {
        self.bodies["strategy"].iter().any(|(_, tree)| tree.to_string() == "combine(w)")
    }
}

pub struct Interpreter<'a> {
    algorithm: &'a Algorithm,
    members: Vec<Vec<usize>>,
    taps: usize,
    /// What all bodies see, and the state.
    common: Names,
    signals: Names,
    errors: Option<Full>,
    /// What each node last sent.
    message: Full,
}

fn truth(holds: bool) -> f64 {
    f64::from(holds)
}

fn sorted(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_by(f64::total_cmp);
    values
}

fn plain(function: &str, x: &[f64]) -> f64 {
    match function {
        "+" => x[0] + x[1],
        "-" => x[0] - x[1],
        "*" => x[0] * x[1],
        "/" => x[0] / x[1],
        "^" => libm::pow(x[0], x[1]),
        "<" => truth(x[0] < x[1]),
        ">=" => truth(x[0] >= x[1]),
        "==" => truth(x[0] == x[1]),
        "and" => x[0] * x[1],
        "or" => x[0].max(x[1]),
        "not" => 1.0 - x[0],
        "negate" => -x[0],
        "where" => x[if x[0] == 0.0 { 2 } else { 1 }],
        "min" => x[0].min(x[1]),
        "max" => x[0].max(x[1]),
        "clip" => x[0].max(x[1]).min(x[2]),
        "mod" => x[0].rem_euclid(x[1]),
        "abs" => x[0].abs(),
        "sign" => truth(x[0] > 0.0) - truth(x[0] < 0.0),
        "floor" => x[0].floor(),
        "ceil" => x[0].ceil(),
        "round" => x[0].round(),
        "sqrt" => x[0].sqrt(),
        "exp" => libm::exp(x[0]),
        "log" => libm::log(x[0]),
        "log2" => libm::log2(x[0]),
        "log10" => libm::log10(x[0]),
        "tanh" => libm::tanh(x[0]),
        "cosh" => libm::cosh(x[0]),
        "sinh" => libm::sinh(x[0]),
        "atan" => libm::atan(x[0]),
        "erf" => libm::erf(x[0]),
        "sin" => libm::sin(x[0]),
        "cos" => libm::cos(x[0]),
        other => panic!("the interpreter has no {other}"),
    }
}

impl Interpreter<'_> {
    fn full(&self, value: impl Fn(usize, usize, usize) -> f64) -> Full {
        let of_node = |(k, members): (usize, &Vec<usize>)| {
            (0..members.len()).map(|link| (0..self.taps).map(|j| value(k, link, j)).collect()).collect()
        };
        self.members.iter().enumerate().map(of_node).collect()
    }

    fn choose(&self, test: &Full, yes: &Full, no: &Full) -> Full {
        self.full(|k, l, j| if test[k][l][j] != 0.0 { yes[k][l][j] } else { no[k][l][j] })
    }

    fn value(&mut self, tree: &Tree, names: &Names) -> Full {
        let (function, operands) = match tree {
            Tree::Number(number) => return self.full(|_, _, _| *number),
            Tree::Name(name) => return names.get(name).unwrap_or_else(|| &self.common[name]).clone(),
            Tree::Apply(function, operands) => (*function, operands),
        };
        let x: Vec<Full> = operands.iter().map(|operand| self.value(operand, names)).collect();
        match function {
            "adapt" => return self.adapt(&x[0]),
            "combine" => return self.combine(&x[0], &names["w"]),
            _ => {}
        }
        let is_censored = self.algorithm.censor && matches!(&operands[0], Tree::Name(name) if name == "x");
        let heard = |k: usize, l: usize, j: usize| match self.members[k][l] {
            _ if l == 0 || self.common["up"][k][l][j] == 0.0 => x[0][k][0][j],
            i if is_censored => self.message[i][0][j],
            i => x[0][i][0][j],
        };
        self.full(|k, l, j| {
            let (taps, links) = (&x[0][k][l], || x[0][k].iter().map(|link| link[j]).collect::<Vec<_>>());
            let up = || {
                links()
                    .into_iter()
                    .enumerate()
                    .filter(|&(l, _)| self.common["up"][k][l][0] == 1.0)
                    .map(|(_, x)| x)
                    .collect::<Vec<_>>()
            };
            match function {
                "sum" => taps.iter().sum(),
                "mean" => taps.iter().sum::<f64>() / taps.len() as f64,
                "largest" => sorted(taps.clone())[taps.len() - 1],
                "sumsq" => taps.iter().map(|tap| tap * tap).sum(),
                "norm" => taps.iter().map(|tap| tap * tap).sum::<f64>().sqrt(),
                "dot" => taps.iter().zip(&x[1][k][l]).map(|(a, b)| a * b).sum(),
                "top" => {
                    let mut order: Vec<usize> = (0..taps.len()).collect();
                    order.sort_by(|&a, &b| taps[b].partial_cmp(&taps[a]).unwrap());
                    truth(order.into_iter().take(x[1][k][l][j] as usize).any(|tap| tap == j))
                }
                "their" => heard(k, l, j),
                "mix" => (0..self.members[k].len()).map(|l| self.common["c"][k][l][j] * heard(k, l, j)).sum(),
                "total" => links().iter().sum(),
                "least" => sorted(links())[0],
                "most" => sorted(links()).pop().unwrap(),
                "median" => (sorted(up())[(up().len() - 1) / 2] + sorted(up())[up().len() / 2]) / 2.0,
                "trimmed" => {
                    let (others, dropped) = (sorted(up().split_off(1)), x[1][k][l][j] as usize);
                    let kept = others.get(dropped..others.len().saturating_sub(dropped)).unwrap_or_default();
                    (up()[0] + kept.iter().sum::<f64>()) / (1 + kept.len()) as f64
                }
                _ => plain(function, &x.iter().map(|operand| operand[k][l][j]).collect::<Vec<_>>()),
            }
        })
    }

    /// Runs a body, whose assignments to the state and to w count only at the nodes of `only`.
    fn run(&mut self, body: &str, mut names: Names, only: Option<&Full>) -> Names {
        for (name, tree) in &self.algorithm.bodies[body] {
            let mut value = self.value(tree, &names);
            let old = names.get(name).or(self.common.get(name));
            if let Some(old) = old.filter(|_| ["l", "m"].contains(&name.as_str())) {
                value = self.choose(&self.common["up"], &value, old);
            }
            if let (Some(only), Some(old), false) = (only, old, name.starts_with('y')) {
                value = self.choose(only, &value, old);
            }
            names.insert(name.clone(), value);
        }
        names
    }

    fn keep_state(&mut self, names: &Names) {
        for (name, ..) in super::generate::STATES.iter().filter(|(name, ..)| names.contains_key(*name)) {
            self.common.insert(name.to_string(), names[*name].clone());
        }
    }

    fn body(&mut self, body: &str, sees: &[(&str, &Full)], only: Option<&Full>) -> Names {
        let names = self.run(body, sees.iter().map(|&(name, value)| (name.into(), value.clone())).collect(), only);
        self.keep_state(&names);
        names
    }

    fn adapt(&mut self, w: &Full) -> Full {
        let [u, d, sampled] = ["u", "d", "sampled"].map(|name| self.signals[name].clone());
        let error = |own: &Self, u: &Full, d: &Full| {
            own.full(|k, _, _| d[k][0][0] - (0..own.taps).map(|j| u[k][0][j] * w[k][0][j]).sum::<f64>())
        };
        let (e, zero) = (error(self, &u, &d), self.full(|_, _, _| 0.0));
        self.errors.get_or_insert_with(|| e.clone());
        if !self.algorithm.share {
            let [u, d, e] = [u, d, e].map(|signal| self.choose(&sampled, &signal, &zero));
            return self.body("adapt", &[("w", w), ("u", &u), ("d", &d), ("e", &e)], Some(&sampled))["w"].clone();
        }
        // Uniform weights, on the samples of one place in every neighbourhood at a time. The node's own come last.
        let mut adapted = w.clone();
        for place in (0..self.members.len()).rev() {
            let member = |k: usize| self.members[k].get(place).copied().unwrap_or(k);
            let [u, d] = [&u, &d].map(|signal| self.full(|k, _, j| signal[member(k)][0][j]));
            let weight = self.full(|k, _, _| {
                let (up, size) =
                    (|l: usize| self.common["up"][k].get(l).map_or(0.0, |up| up[0]), self.members[k].len());
                let share = if place == 0 { 1.0 + (1..size).map(|l| 1.0 - up(l)).sum::<f64>() } else { up(place) };
                let listens = if self.algorithm.censor { sampled[k][0][0] } else { 1.0 };
                share / size as f64 * sampled[member(k)][0][0] * listens
            });
            let sees = [("w", w.clone()), ("e", error(self, &u, &d)), ("u", u), ("d", d)];
            let names = self.run("adapt", sees.map(|(name, value)| (name.into(), value)).into(), Some(&weight));
            adapted = self.full(|k, l, j| adapted[k][l][j] + weight[k][l][j] * (names["w"][k][l][j] - w[k][l][j]));
            if place == 0 {
                self.keep_state(&names);
            }
        }
        adapted
    }

    fn combine(&mut self, x: &Full, w: &Full) -> Full {
        let censor = self.algorithm.censor;
        if !(censor && self.algorithm.combines_estimate()) {
            self.message = if censor { self.choose(&self.signals["sampled"], x, &self.message) } else { x.clone() };
        }
        let message = self.message.clone();
        self.body("combine", &[("x", x), ("message", &message), ("w", w)], None)["x"].clone()
    }
}

pub fn simulate(
    algorithm: &Algorithm,
    bench: &Bench,
    parameters: impl Fn(usize, usize) -> [f64; 2],
    trace: &Trace,
) -> Expected {
    let (graph, taps) = (&bench.network.graph, bench.signals.taps);
    let (nodes, weights) = (graph.nodes(), Weights::metropolis(graph));
    let others = |k: usize| graph.neighbourhood(k).iter().map(|&i| i as usize).filter(move |&i| i != k);
    let members: Vec<Vec<usize>> = (0..nodes).map(|k| [k].into_iter().chain(others(k)).collect()).collect();
    let weight = |k: usize, l: usize| weights.column(k).find(|(i, _)| *i == members[k][l]).unwrap().1;
    let (common, signals) = (Names::new(), Names::new());
    let mut own =
        Interpreter { algorithm, members: members.clone(), taps, common, signals, errors: None, message: Full::new() };
    let (noise, zero) = (bench.signals.noise_variance().unwrap(), own.full(|_, _, _| 0.0));
    let first: [(&str, ByPlace); 9] = [
        ("s", &|_, _, _| 0.3),
        ("t", &|k, _, _| (k + 1) as f64 / nodes as f64),
        ("v", &|_, _, _| 0.3),
        ("z", &|_, _, j| (j + 1) as f64 / taps as f64),
        ("l", &|k, l, _| weight(k, l)),
        ("m", &|_, _, _| 0.0),
        ("degree", &|k, _, _| members[k].len() as f64),
        ("noise_variance", &|k, _, _| noise[k]),
        ("own", &|_, l, _| truth(l == 0)),
    ];
    own.common = first.into_iter().map(|(name, value)| (name.into(), own.full(value))).collect();
    own.message = zero.clone();
    let (mut w, mut expected) = (zero.clone(), Expected::default());

    for n in 1..=trace.desired.len() / nodes {
        let cell = |k: usize| (n - 1) * nodes + k;
        let ups = graph.edges().zip(trace.algorithms[0].links_up.iter().skip((n - 1) * graph.links()));
        let down: Vec<_> = ups.filter(|(_, is_up)| !**is_up).flat_map(|((a, b), _)| [(a, b), (b, a)]).collect();
        let up = |k: usize, l: usize| truth(!down.contains(&(k, members[k][l])));
        let kept = |k: usize| (0..members[k].len()).map(|l| weight(k, l) * (1.0 - up(k, l))).sum::<f64>();
        let now = [
            ("n", own.full(|_, _, _| n as f64)),
            ("a", own.full(|k, _, _| parameters(n, k)[0])),
            ("b", own.full(|k, _, _| parameters(n, k)[1])),
            ("up", own.full(|k, l, _| up(k, l))),
            ("c", own.full(|k, l, _| weight(k, l) * up(k, l) + if l == 0 { kept(k) } else { 0.0 })),
        ];
        own.common.extend(now.map(|(name, value)| (name.into(), value)));
        let (u, d) =
            (own.full(|k, _, j| trace.regressors[cell(k) * taps + j]), own.full(|k, _, _| trace.desired[cell(k)]));

        let sampled = own.body("sample", &[("w", &w), ("u", &u)], None)["sampled"].clone();
        own.signals =
            [("u", &u), ("d", &d), ("sampled", &sampled)].map(|(name, value)| (name.into(), value.clone())).into();
        // The strategy is a rule of its own, with its own state.
        let mut names: Names = own
            .common
            .iter()
            .filter_map(|(name, value)| Some((name.strip_prefix("strategy ")?.into(), value.clone())))
            .collect();
        if n == 1 {
            names = first.into_iter().take(6).map(|(name, value)| (name.into(), own.full(value))).collect();
        }
        names.insert("w".into(), w);
        let names = own.run("strategy", names, None);
        own.common.extend(super::generate::STATES.map(|(name, ..)| (format!("strategy {name}"), names[name].clone())));
        w = names["w"].clone();
        if algorithm.combines_estimate() {
            own.message = own.choose(&sampled, &w, &own.message);
        }
        let errors = own.errors.take().unwrap();
        own.body(
            "learn",
            &[("w", &w), ("u", &u), ("sampled", &sampled), ("e", &own.choose(&sampled, &errors, &zero))],
            None,
        );

        for k in 0..nodes {
            let system = &trace.systems[(n - 1) * taps..][..taps];
            expected.sampled.push(sampled[k][0][0] != 0.0);
            expected.errors.push(errors[k][0][0]);
            expected.deviations.push(w[k][0].iter().zip(system).map(|(a, b)| (a - b) * (a - b)).sum());
        }
    }
    expected
}
