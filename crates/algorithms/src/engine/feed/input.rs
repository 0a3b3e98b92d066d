//! Filling the lines with regressors. They run one instant ahead of the other signals.

use difflab_topology::Graph;

use super::Scaled;
use super::lines::Lines;
use crate::random::Draws;
use crate::simd::Pack;
use crate::stages::context::Context;
use crate::{Input, Process, Real, Regressor, Samples, Signals, Source};

pub(super) struct Inputs<'a, L> {
    /// What the systems see, and what the nodes do if that is noisy.
    pub clean: Lines<L>,
    noisy: Option<Lines<L>>,
    origin: Origin<'a>,
    nodes: usize,
    is_uncorrelated: bool,
    /// The white values that make the input, and the noise on it.
    white: Scaled<L>,
    noise: Scaled<L>,
    /// A filter's state at each node, and room for one regressor.
    states: Vec<L>,
    scratch: Vec<L>,
}

#[derive(Clone, Copy)]
enum Origin<'a> {
    Drawn(&'a Input),
    Recorded(&'a Samples),
    Constant(&'a [Vec<f64>]),
}

/// A missing value becomes 0, but no sample that holds one is used or measured.
#[inline(always)]
pub(super) fn or_zero<L: Pack>(zero: L, cell: f64) -> L {
    zero.constant(if cell.is_nan() { 0.0 } else { cell })
}

pub(super) fn roots(variances: &[f64]) -> Vec<f64> {
    variances.iter().map(|variance| variance.sqrt()).collect()
}

impl<'a, L: Pack> Inputs<'a, L> {
    /// With the first instant's regressors in place.
    pub fn new(zero: L, signals: &'a Signals, capacity: usize, context: Context) -> Self {
        let (origin, [white, noise]) = match &signals.source {
            Source::Recorded(recorded) => (Origin::Recorded(&recorded.input), Default::default()),
            Source::Generated(generated) => {
                let input = &generated.input;
                let origin = match (&input.regressor, &input.process) {
                    (Regressor::Constant(rows), _) => Origin::Constant(rows),
                    (_, Process::Recorded(samples)) => Origin::Recorded(samples),
                    _ => Origin::Drawn(input),
                };
                (origin, [roots(&input.variance), roots(&input.noise_variance)])
            }
        };
        let clean = Lines::new(zero, context.nodes, [signals.regressor_length(), signals.hop()], capacity);
        let normals = |purpose| Draws::normal(zero, context.seed, purpose, context.batch);
        let mut inputs = Self {
            noisy: (!noise.is_empty()).then(|| clean.clone()),
            scratch: vec![zero; clean.length],
            clean,
            origin,
            nodes: context.nodes,
            is_uncorrelated: matches!(origin, Origin::Drawn(Input { process: Process::Autoregressive(correlations), .. }) if correlations.iter().all(|&own| own == 0.0)),
            white: Scaled { deviations: white, draws: normals("input") },
            noise: Scaled { deviations: noise, draws: normals("input noise") },
            states: Vec::new(),
        };
        zero.vectorize(
            #[inline(always)]
            || inputs.begin(zero),
        );
        inputs
    }

    /// What the nodes see.
    #[inline(always)]
    pub fn seen(&self) -> &Lines<L> {
        self.noisy.as_ref().unwrap_or(&self.clean)
    }

    /// A drawn input is stationary from the start, and a recorded one starts after zeros.
    #[inline(always)]
    fn begin(&mut self, zero: L) {
        let Lines { head, length, hop, .. } = self.clean;
        match self.origin {
            Origin::Constant(_) => self.fill(head, length, 0),
            Origin::Recorded(_) => self.fill(head, hop, 0),
            Origin::Drawn(Input {
                process: Process::Autoregressive(correlation),
                regressor: Regressor::DelayLine | Regressor::Independent,
                ..
            }) => {
                for (k, line) in self.clean.each(self.nodes).enumerate() {
                    colour(&mut line[head..], &mut self.white.draws, None, self.white.deviations[k], correlation[k]);
                }
            }
            Origin::Drawn(input) => self.warm_up(zero, input),
        }
        if let Some(noisy) = &mut self.noisy {
            noisy.head = self.clean.head;
        }
        self.add_noise(self.clean.head, length);
    }

    #[inline(always)]
    fn warm_up(&mut self, zero: L, input: &Input) {
        let Lines { head, length, .. } = self.clean;
        match &input.process {
            Process::Filtered(filter) => {
                self.states = vec![zero; self.nodes * filter.state_length()];
                for (state, &deviation) in
                    self.states.chunks_exact_mut(filter.state_length()).zip(&self.white.deviations)
                {
                    for _ in filter.response() {
                        filter.step(state, self.white.draws.next() * deviation);
                    }
                }
            }
            _ => {
                for (line, &deviation) in self.clean.each(self.nodes).zip(&self.white.deviations) {
                    line[head] = self.white.draws.next() * deviation;
                }
            }
        }
        for _ in 0..length {
            self.clean.advance(0, 1);
            self.fill(self.clean.start(1), self.clean.hop, 0);
            self.clean.advance(1, 0);
        }
    }

    /// Leaves some `passed` instants behind, and makes the regressors that follow each of the `coming` ones. `done` are
    /// all instants before those.
    #[inline(always)]
    pub fn advance(&mut self, passed: usize, coming: usize, done: usize) {
        self.clean.advance(passed, coming);
        self.noisy.iter_mut().for_each(|noisy| noisy.advance(passed, coming));
        for offset in 1..=coming {
            let (start, hop) = (self.clean.start(offset), self.clean.hop);
            self.fill(start, hop, done + offset);
            self.add_noise(start, hop);
        }
    }

    /// Puts `count` new values at `start` on each line. A recording gives those of its `row`.
    #[inline(always)]
    fn fill(&mut self, start: usize, count: usize, row: usize) {
        let (zero, nodes) = (self.scratch[0].constant(0.0), self.nodes);
        match self.origin {
            Origin::Constant(_) if count == 0 => {}
            Origin::Constant(rows) => {
                for (line, row) in self.clean.each(nodes).zip(rows) {
                    line[start..start + count]
                        .iter_mut()
                        .zip(row)
                        .for_each(|(tap, &value)| *tap = zero.constant(value));
                }
            }
            Origin::Recorded(samples) => {
                let cells = samples.stretch(row * nodes * count..(row + 1) * nodes * count);
                if count == 1 {
                    self.clean.each(nodes).zip(&*cells).for_each(|(line, &cell)| line[start] = or_zero(zero, cell));
                    return;
                }
                for (line, cells) in self.clean.each(nodes).zip(cells.chunks_exact(count)) {
                    line[start..].iter_mut().zip(cells).for_each(|(tap, &cell)| *tap = or_zero(zero, cell));
                }
            }
            Origin::Drawn(input) => {
                self.draw(input, start);
                if let Regressor::GraphFilter { graph, scale } = &input.regressor {
                    self.shift(graph, *scale, start);
                }
            }
        }
    }

    #[inline(always)]
    fn draw(&mut self, input: &Input, start: usize) {
        let (hop, draws) = (self.clean.hop, &mut self.white.draws);
        let lines = self.clean.each(self.nodes).zip(&self.white.deviations);
        match &input.process {
            Process::Autoregressive(correlation) if matches!(input.regressor, Regressor::Independent) => {
                for ((line, &deviation), &correlation) in lines.zip(correlation) {
                    colour(&mut line[start..start + hop], draws, None, deviation, correlation);
                }
            }
            Process::Autoregressive(_) if self.is_uncorrelated => {
                draws.fill(lines.map(|(line, &deviation)| (&mut line[start], deviation)));
            }
            Process::Autoregressive(correlation) => {
                for ((line, &deviation), &correlation) in lines.zip(correlation) {
                    let last = line[start + hop];
                    colour(&mut line[start..start + 1], draws, Some(last), deviation, correlation);
                }
            }
            Process::Filtered(filter) => {
                for ((line, &deviation), state) in lines.zip(self.states.chunks_exact_mut(filter.state_length())) {
                    line[start] = filter.step(state, draws.next() * deviation);
                }
            }
            Process::Recorded(_) => unreachable!("it is not drawn"),
        }
    }

    /// All taps of a graph filter but the first.
    #[inline(always)]
    fn shift(&mut self, graph: &Graph, scale: f64, start: usize) {
        let (stride, length, zero) = (self.clean.stride, self.clean.length, self.scratch[0].constant(0.0));
        let sums = &mut self.scratch[1..];
        for k in 0..self.nodes {
            sums.fill(zero);
            for &i in graph.neighbourhood(k).iter().filter(|&&i| i as usize != k) {
                let last = &self.clean.values[i as usize * stride + start + length..][..length - 1];
                sums.iter_mut().zip(last).for_each(|(sum, &tap)| *sum += tap);
            }
            let taps = &mut self.clean.values[k * stride + start + 1..][..length - 1];
            taps.iter_mut().zip(&*sums).for_each(|(tap, &sum)| *tap = sum * scale);
        }
    }

    #[inline(always)]
    fn add_noise(&mut self, start: usize, count: usize) {
        let Some(noisy) = &mut self.noisy else { return };
        for ((seen, clean), &deviation) in
            noisy.each(self.nodes).zip(self.clean.each(self.nodes)).zip(&self.noise.deviations)
        {
            for (seen, &clean) in seen[start..start + count].iter_mut().zip(&clean[start..]) {
                *seen = clean + self.noise.draws.next() * deviation;
            }
        }
    }
}

/// Draws x ← ρ x + √(1 − ρ²) σ z, filling `out` from its end. Without a `last` value to follow, the first is drawn from
/// the stationary distribution.
#[inline(always)]
fn colour<R: Real>(out: &mut [R], draws: &mut Draws<R>, mut last: Option<R>, deviation: f64, correlation: f64) {
    if correlation == 0.0 {
        return draws.fill(out.iter_mut().rev().map(|out| (out, deviation)));
    }
    let innovation = deviation * (1.0 - correlation * correlation).sqrt();
    for out in out.iter_mut().rev() {
        *out = match last {
            Some(last) => last * correlation + draws.next() * innovation,
            None => draws.next() * deviation,
        };
        last = Some(*out);
    }
}
