//! The mean and the mean square of the correction g u − l w of any rule, from its formula.
//!
//! Given w̃, the output error uᵀw̃ is Gaussian. Its power t and each state are taken as independent, and each stands in as
//! two values with its first three moments. What is left are [integrals] over the error, for each Gaussian part of the noise.

mod batch;
mod integrals;
mod panels;
mod runaway;
mod state;
mod table;

use difflab_formula::{Form, Input};
use rustc_hash::FxHashMap;

use crate::noise::Mixture;
use crate::{Doubt, Schedule, Setting};
use integrals::{CHANGES, Integrals, LEAK, LEAK_SQUARED, LEAKED_PULL, PULL, SPREAD};
use state::State;
use table::{MAX_ARGUMENTS, Table};

/// Each state doubles the values at which a rule is integrated.
pub const MAX_STATES: usize = 4;
/// The most runs in which a rule may be expected to run away.
const MAX_RISK: f64 = 1e-3;
/// The instants between two looks at the error from which a rule with states runs away.
const RISK_INTERVAL: usize = 32;
/// About how many multiply-adds reading a table and a corner's integrals over e take.
const READING_WORK: usize = 1000;
const CORNER_WORK: usize = 50_000;

/// A rule of the form ψ = w + g u − l w, with what it is given at each node.
#[derive(Debug, Clone, PartialEq)]
pub struct Formula {
    /// The rule.
    pub form: Form,
    /// Each input of the form other than e and ‖u‖². For a state, it is the first value.
    pub given: Vec<(Input, Schedule)>,
}

impl Formula {
    fn read(&self, input: Input, (n, node): (usize, usize), states: &[f64]) -> f64 {
        let place = self.form.states.iter().position(|&(place, _)| input == Input::State(place));
        let given = || self.given.iter().find(|(other, _)| *other == input).expect("it is given").1.at(n)[node];
        place.and_then(|place| states.get(place).copied()).unwrap_or_else(given)
    }

    /// The largest g/e for very large errors, at a node whose ‖u‖² is `energy`, with the states as they start.
    pub fn far_slope(&self, node: usize, energy: f64) -> f64 {
        let (mut batch, error) = (batch::Batch::new(&self.form), 1e9);
        let slope = |n: usize| {
            batch.fix(|input| self.read(input, (n, node), &[]));
            batch.run([(error, energy)].into_iter());
            batch.value(self.form.gain)[0] / error
        };
        let stages = self.given.iter().flat_map(|(_, values)| &values.stages);
        stages.map(|(from, _)| *from).chain([1]).map(slope).fold(0.0, f64::max)
    }
}

/// What one sample does to an estimate whose error is w̃. The correction is g u − l w.
#[derive(Debug, Clone, Copy, Default)]
pub struct Gains {
    /// E{g u} and E{l g u}, as multiples of w̃.
    pub pull: f64,
    pub leaked_pull: f64,
    /// E‖g u‖².
    pub spread: f64,
    /// E{l} and E{l²}.
    pub leak: f64,
    pub leak_squared: f64,
}

/// A node's error without the measurement noise.
#[derive(Debug, Clone, Copy, Default)]
pub struct Error {
    /// The mean of t = σ_u² ‖w̃‖², and the part of that which the mean of w̃ makes.
    pub power: f64,
    pub bias: f64,
    /// The power that noise on the input adds.
    pub added: f64,
    /// The share of an impulse's harm that the sampling undoes at once.
    pub healed: f64,
}

impl Error {
    /// t over its mean, if w̃ is Gaussian and scatters equally in all directions.
    fn relative_power(self, taps: usize) -> State {
        let bias = if self.power > self.bias { self.bias / self.power } else { 1.0 };
        let scatter = (1.0 - bias) / taps as f64;
        State { mean: 1.0, second: 2.0 * scatter * (1.0 + bias), third: 8.0 * scatter * scatter * (1.0 + 2.0 * bias) }
    }
}

struct Node {
    /// Its place among the shared tables.
    shared: usize,
    noise: Mixture,
    /// The means over a noise of many parts.
    own: Table,
    states: Vec<State>,
    critical_error: f64,
    /// The latest one.
    error: Error,
}

/// A formula at all nodes, with its states.
pub struct Rule<'a> {
    setting: &'a Setting,
    formula: &'a Formula,
    integrals: Integrals<'a>,
    noise: Mixture,
    nodes: Vec<Node>,
    /// The integrals, which nodes with the same parameters share.
    shared: Vec<Table>,
    places: FxHashMap<Vec<u64>, usize>,
    /// The instant whose parameters are in force.
    time: usize,
    /// The largest share of a node's step that any estimate takes.
    largest_weight: f64,
    /// Room for the terms of the series, and for their sums.
    room: [Vec<f64>; 2],
    samples: usize,
    risk: f64,
    /// The largest relative change of a state, and the multiply-adds done, since they were last taken.
    pub movement: f64,
    pub work: usize,
    pub doubt: Option<Doubt>,
}

impl<'a> Rule<'a> {
    pub fn new(setting: &'a Setting, formula: &'a Formula, largest_weight: f64) -> Self {
        let (integrals, noise) =
            (Integrals::new(&formula.form, setting.taps()), Mixture::of(setting.noise.distribution));
        let node = |k: usize| {
            let start = |&(place, _): &(usize, usize)| State {
                mean: formula.read(Input::State(place), (1, k), &[]),
                ..State::default()
            };
            let (noise, states) = (noise.clone(), formula.form.states.iter().map(start).collect());
            Node {
                shared: 0,
                noise,
                own: Table::default(),
                states,
                critical_error: f64::INFINITY,
                error: Error::default(),
            }
        };
        Self {
            setting,
            formula,
            nodes: (0..setting.nodes()).map(node).collect(),
            noise,
            shared: Vec::new(),
            places: FxHashMap::default(),
            time: 1,
            largest_weight,
            room: [integrals.means() * integrals.terms(), integrals.means()].map(|length| vec![0.0; length]),
            integrals,
            samples: 0,
            risk: 0.0,
            movement: 0.0,
            work: 0,
            doubt: None,
        }
    }

    /// Takes the parameters and the noise of an instant.
    pub fn retune(&mut self, n: usize) {
        self.time = n;
        for k in 0..self.nodes.len() {
            let noise = self.noise.scaled(&self.setting.noise, n, k);
            let energy = self.formula.form.program.reads(Input::Energy).then(|| self.setting.seen_variance(k));
            let given = self.formula.given.iter().map(|(_, values)| values.at(n)[k]);
            let (key, next) = (given.chain(energy).chain([noise.reach]).map(f64::to_bits).collect(), self.places.len());
            let node = &mut self.nodes[k];
            (node.shared, node.noise, node.own) = (*self.places.entry(key).or_insert(next), noise, Table::default());
            self.find_critical_error(k);
        }
        self.shared.resize_with(self.places.len(), Table::default);
    }

    fn find_critical_error(&mut self, k: usize) {
        let largest = |state: &State| state.mean + 2.0 * state.second.max(0.0).sqrt().copysign(state.mean);
        let states: Vec<f64> = self.nodes[k].states.iter().map(largest).collect();
        let (batch, variance) = (&mut self.integrals.batch, self.setting.seen_variance(k));
        batch.fix(|input| self.formula.read(input, (self.time, k), &states));
        let energy = variance * self.setting.taps() as f64;
        if runaway::has_pole(&self.formula.form, batch, energy) {
            self.doubt.get_or_insert(Doubt::InfiniteMean);
        }
        self.nodes[k].critical_error =
            runaway::critical_error(&self.formula.form, batch, (variance, energy), self.largest_weight);
    }

    /// The gains at a node with this error. Its states move on, if it is sampled.
    pub fn sample(&mut self, k: usize, error: Error, probability: f64) -> Gains {
        let (count, mut points) = (self.nodes[k].states.len(), [([(0.0, 0.0); 2], 0); 1 + MAX_STATES]);
        points[0] = error.relative_power(self.setting.taps()).points();
        points[1..].iter_mut().zip(&self.nodes[k].states).for_each(|(points, state)| *points = state.points());
        let (mut sums, mut moments) = ([0.0; CHANGES], [[0.0; 3]; MAX_STATES]);
        self.nodes[k].error = error;
        for choice in 0..2_usize << count {
            let (mut chance, mut arguments) = (1.0, [0.0; MAX_ARGUMENTS]);
            for (place, (points, kinds)) in points[..=count].iter().enumerate() {
                let side = choice >> place & 1;
                chance *= if side < *kinds { points[side].0 } else { 0.0 };
                arguments[1 + place] = points[side].1;
            }
            if chance == 0.0 {
                continue;
            }
            let relative = arguments[1];
            (arguments[0], arguments[1]) = (relative * error.power, error.added);
            self.find_means(k, &arguments[..2 + count]);
            let means = &self.room[1];
            for (place, sum) in sums.iter_mut().enumerate() {
                *sum += chance * means[place] * if matches!(place, PULL | LEAKED_PULL) { relative } else { 1.0 };
            }
            for (place, state) in self.nodes[k].states.iter().enumerate() {
                let [first, second, third] = [0, 1, 2].map(|power| probability * means[CHANGES + 3 * place + power]);
                let x = arguments[2 + place] - state.mean;
                moments[place][0] += chance * first;
                moments[place][1] += chance * (x * x + 2.0 * x * first + second);
                moments[place][2] += chance * (x * x * x + 3.0 * x * (x * first + second) + third);
            }
        }
        for (state, moments) in self.nodes[k].states.iter_mut().zip(moments) {
            let (old, size) = (*state, state.mean.abs() + state.second.abs().sqrt());
            *state = old.moved(moments);
            self.movement =
                self.movement.max(moments[0].abs() / size).max((state.second - old.second).abs() / (size * size));
        }
        if sums.iter().chain(moments.iter().map(|moments| &moments[0])).any(|sum| !sum.is_finite()) {
            let is_steep = self.nodes[k].critical_error.is_finite();
            self.doubt.get_or_insert(if is_steep { Doubt::Runaway } else { Doubt::Undefined });
            self.nodes[k].states.fill(State::default());
            return Gains::default();
        }
        let variance = self.setting.seen_variance(k);
        Gains {
            pull: variance * sums[PULL],
            leaked_pull: variance * sums[LEAKED_PULL],
            spread: variance * sums[SPREAD].max(0.0),
            leak: sums[LEAK],
            leak_squared: sums[LEAK_SQUARED],
        }
    }

    /// Moves the states on as if the errors stayed as they last were.
    pub fn relax_states(&mut self, probability: &[f64], instants: usize) {
        for k in (0..self.nodes.len()).filter(|_| !self.formula.form.states.is_empty()) {
            for _ in 0..instants {
                self.movement = 0.0;
                self.sample(k, self.nodes[k].error, probability[k]);
                if self.movement < 1e-12 {
                    break;
                }
            }
        }
    }

    /// Counts the chance of running away at the last instant.
    pub fn count_risk(&mut self, probability: &[f64]) {
        self.samples += 1;
        let looks_again = self.samples.is_multiple_of(RISK_INTERVAL) && !self.formula.form.states.is_empty();
        for k in 0..if self.risk > MAX_RISK { 0 } else { self.nodes.len() } {
            // A state may lift the gain from 0, so a rule that looks safe is looked at again, if ever more rarely.
            if looks_again && (self.nodes[k].critical_error.is_finite() || self.samples.is_power_of_two()) {
                self.find_critical_error(k);
            }
            let Node { critical_error, error, noise, .. } = &self.nodes[k];
            if critical_error.is_finite() {
                self.risk += probability[k] * runaway::chance(*critical_error, error.power + error.added, noise);
            }
        }
        if self.risk > MAX_RISK {
            self.doubt.get_or_insert(Doubt::Runaway);
        }
    }

    /// Puts the means over the error in the second room. The `arguments` are the two powers and the states.
    fn find_means(&mut self, k: usize, arguments: &[f64]) {
        let Self { integrals, formula, room: [terms, means], doubt, work, .. } = self;
        let Node { shared, noise, own, error, .. } = &mut self.nodes[k];
        let (table, at) = (&mut self.shared[*shared], (self.time, k));
        let (input, length, known) = ((self.setting.seen_variance(k), noise.reach), integrals.terms(), table.computed);
        let smooth = if integrals.batch.breaks_along_states { 0 } else { MAX_STATES };
        let mut add_octave = |arguments: &[f64], octave: usize, means: &mut [f64]| {
            let mut point = [0.0; MAX_ARGUMENTS];
            point[..arguments.len() - 1].copy_from_slice(&arguments[1..]);
            for part in &noise.octaves[octave] {
                // Panels cannot be so much narrower than a uniform noise.
                point[0] = (arguments[0] + arguments[1] + part.variance).max(1e-12 * input.1 * input.1).max(1e-290);
                table.read((&point[..arguments.len() - 1], 1 + smooth), terms, |corner| {
                    integrals.batch.fix(|input| formula.read(input, at, &corner[1..]));
                    integrals.at(corner[0], &corner[1..], input)
                });
                let share = arguments[0] / point[0];
                for (place, (mean, terms)) in means.iter_mut().zip(terms.chunks_exact(length)).enumerate() {
                    let lasting = if place == SPREAD && part.has_impulse { 1.0 - error.healed } else { 1.0 };
                    *mean += lasting * part.probability * terms.iter().rev().fold(0.0, |sum, term| sum * share + term);
                }
            }
        };
        if let [_] = noise.octaves[..] {
            means.fill(0.0);
            add_octave(arguments, 0, means);
        } else {
            let count = means.len();
            own.read((arguments, 2 + smooth), means, |corner| {
                let mut octaves = vec![vec![0.0; count]; noise.octaves.len()];
                octaves.iter_mut().enumerate().for_each(|(octave, means)| add_octave(corner, octave, means));
                let total = |mean: usize| {
                    let series: Vec<f64> = octaves.iter().map(|means| means[mean]).collect();
                    // A state's higher moments may be infinite. They then only push its rarer value further out.
                    let matters = mean < CHANGES || (mean - CHANGES).is_multiple_of(3);
                    let rest = if noise.has_tail && matters { tail(&series) } else { Some(0.0) };
                    rest.is_none().then(|| doubt.get_or_insert(Doubt::InfiniteMean));
                    series.iter().sum::<f64>() + rest.unwrap_or(f64::INFINITY)
                };
                (0..count).map(total).collect()
            });
        }
        *work += READING_WORK + CORNER_WORK * integrals.lines() * (table.computed - known);
    }
}

/// The sum of the terms that follow a series which has become geometric. `None` if they do not shrink.
fn tail(series: &[f64]) -> Option<f64> {
    let [.., before, last] = *series else { return Some(0.0) };
    match last / before {
        _ if last.abs() <= 1e-12 * series.iter().map(|term| term.abs()).sum::<f64>() => Some(0.0),
        ratio if ratio < 0.995 => Some(last * ratio.max(0.0) / (1.0 - ratio)),
        _ => None,
    }
}
