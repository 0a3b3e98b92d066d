//! The signals of a batch, eq. (1), a block of instants at a time.

use super::simulation::Simulation;
use crate::random::Draws;
use crate::rows::Rows;
use crate::simd::Pack;
use crate::stages::context::{Context, Instant, Regressors};
use crate::{Generated, Real, Recorded, Regressor, Source, dot};

/// How many bytes a block may hold, so that it stays in a core's own cache.
const BLOCK_BYTES: usize = 1 << 18;

/// Each node's input lies on a line that fills backwards, so every regressor is a window on it, newest value first.
/// The input runs one instant ahead of the other signals.
pub(super) struct Feed<'a, L> {
    zero: L,
    source: &'a Source,
    context: Context,
    /// The most instants in a block.
    capacity: usize,
    /// The new values on a line at each instant: 1 for a delay line, M for independent regressors.
    hop: usize,
    lines: Vec<L>,
    stride: usize,
    /// Where the window of the block's first instant starts.
    head: usize,
    /// The instants before this block, and in it.
    done: usize,
    instants: usize,
    /// The listed system in force, and what the random walk has added to it.
    listed: Vec<f64>,
    walk: Vec<L>,
    /// The system at each instant of the block. `moves` is 0 if it is constant, and then one row serves all.
    systems: Rows<L>,
    moves: usize,
    desired: Vec<L>,
    noise: Vec<L>,
    usable: Vec<bool>,
    /// The standard deviations of the input, the noise and the impulses.
    deviations: [Vec<f64>; 3],
    /// Streams for those three, and for the walk.
    normals: [Draws<L>; 4],
    impulse_times: Draws<L>,
}

impl<'a, L: Pack> Feed<'a, L> {
    pub fn new(zero: L, simulation: &'a Simulation, context: Context) -> Self {
        let Context { nodes, taps, seed, batch, .. } = context;
        let source = &simulation.signals.source;
        let roots = |variances: &[f64]| variances.iter().map(|variance| variance.sqrt()).collect::<Vec<_>>();
        let (hop, moves, deviations, usable) = match source {
            Source::Recorded(recorded) => (1, 0, Default::default(), recorded.usable(taps)),
            Source::Generated(signals) => {
                let impulses = signals.impulses.as_ref().map_or(Vec::new(), |impulses| roots(&impulses.variance));
                let deviations = [roots(&signals.input_variance), roots(&signals.noise_variance), impulses];
                let moves = usize::from(!signals.changes.is_empty() || signals.random_walk > 0.0);
                (if signals.regressor == Regressor::Independent { taps } else { 1 }, moves, deviations, Vec::new())
            }
        };
        let fitting = BLOCK_BYTES / size_of::<L>() / (nodes * (hop + 2));
        // Long delay lines are beyond any cache, and are fetched less often if a block is not too short.
        let capacity = fitting.clamp(if hop == 1 { (1 + taps / 16).min(8) } else { 1 }, 64).min(simulation.iterations);
        // A line has room beyond a block, so that its window moves back to the top only now and then.
        let stride = ((capacity * hop).max(taps / 2) + taps) | 1;
        let mut feed = Self {
            zero,
            source,
            context,
            capacity,
            hop,
            lines: vec![zero; nodes * stride + L::SPAN - 1],
            stride,
            head: stride - taps,
            done: 0,
            instants: 0,
            listed: simulation.signals.system.clone().unwrap_or_else(|| vec![0.0; taps]),
            walk: vec![zero; taps],
            systems: Rows::zeros(zero, 1 + moves * (capacity - 1), taps),
            moves,
            desired: vec![zero; capacity * nodes],
            noise: vec![zero; capacity * nodes],
            usable,
            deviations,
            normals: ["input", "noise", "impulses", "walk"].map(|purpose| Draws::normal(zero, seed, purpose, batch)),
            impulse_times: Draws::uniform(zero, seed, "impulse times", batch),
        };
        zero.vectorize(
            #[inline(always)]
            || {
                for (tap, &listed) in feed.systems[0].iter_mut().zip(&feed.listed) {
                    *tap = zero.constant(listed);
                }
                for (k, line) in feed.lines.chunks_exact_mut(stride).take(nodes).enumerate() {
                    let window = &mut line[stride - taps..];
                    match source {
                        Source::Generated(signals) => {
                            colour(window, &mut feed.normals[0], None, feed.deviations[0][k], signals.correlation)
                        }
                        Source::Recorded(recorded) => window[0] = zero.constant(recorded.input.get(k).unwrap_or(0.0)),
                    }
                }
            },
        );
        feed
    }

    /// Moves on to the next block, of at most `remaining` instants, and says how many it holds.
    pub fn advance(&mut self, remaining: usize) -> usize {
        let taps = self.context.taps;
        self.done += self.instants;
        self.head -= self.instants * self.hop;
        self.instants = remaining.min(self.capacity);
        if self.head < self.instants * self.hop {
            let (window, top) = (self.head..self.head + taps, self.stride - taps);
            self.lines.chunks_exact_mut(self.stride).for_each(|line| line.copy_within(window.clone(), top));
            self.head = top;
        }
        self.zero.vectorize(
            #[inline(always)]
            || match self.source {
                Source::Generated(signals) => {
                    self.draw_systems(signals);
                    self.draw_input(signals);
                    self.draw_noise(signals);
                    self.add_responses::<true>();
                }
                Source::Recorded(recorded) => {
                    self.copy_recorded(recorded);
                    self.add_responses::<false>();
                }
            },
        );
        self.instants
    }

    #[inline(always)]
    pub fn instant(&self, offset: usize) -> Instant<'_, L> {
        let (nodes, time) = (self.context.nodes, self.done + offset + 1);
        Instant {
            time,
            system: &self.systems[offset * self.moves],
            padded_system: self.systems.padded(offset * self.moves),
            desired: &self.desired[offset * nodes..][..nodes],
            noise: &self.noise[offset * nodes..][..nodes],
            usable: self.usable.get((time - 1) * nodes..time * nodes).unwrap_or_default(),
            regressors: Regressors { lines: &self.lines[self.head - offset * self.hop..], stride: self.stride },
            next_regressors: Regressors {
                lines: &self.lines[self.head - (offset + 1) * self.hop..],
                stride: self.stride,
            },
        }
    }

    #[inline(always)]
    fn draw_systems(&mut self, signals: &Generated) {
        for offset in 0..self.instants * self.moves {
            if let Ok(index) = signals.changes.binary_search_by_key(&(self.done + offset + 1), |change| change.at) {
                self.listed.clone_from(&signals.changes[index].system);
            }
            if signals.random_walk > 0.0 {
                for walk in &mut self.walk {
                    *walk += self.normals[3].next() * signals.random_walk.sqrt();
                }
            }
            for ((tap, &walk), &listed) in self.systems[offset].iter_mut().zip(&self.walk).zip(&self.listed) {
                *tap = walk + listed;
            }
        }
    }

    #[inline(always)]
    fn draw_input(&mut self, signals: &Generated) {
        let (hop, draws, correlation) = (self.hop, &mut self.normals[0], signals.correlation);
        for offset in 0..self.instants {
            let start = self.head - (offset + 1) * hop;
            let lines = self.lines.chunks_exact_mut(self.stride).zip(&self.deviations[0]);
            if hop == 1 && correlation == 0.0 {
                for (line, &deviation) in lines {
                    line[start] = draws.next() * deviation;
                }
            } else {
                for (line, &deviation) in lines {
                    let last = (signals.regressor == Regressor::DelayLine).then_some(line[start + hop]);
                    colour(&mut line[start..start + hop], draws, last, deviation, correlation);
                }
            }
        }
    }

    #[inline(always)]
    fn draw_noise(&mut self, signals: &Generated) {
        for row in self.noise.chunks_exact_mut(self.context.nodes).take(self.instants) {
            for (noise, &deviation) in row.iter_mut().zip(&self.deviations[1]) {
                *noise = self.normals[1].next() * deviation;
            }
            if let Some(impulses) = &signals.impulses {
                for (noise, &deviation) in row.iter_mut().zip(&self.deviations[2]) {
                    let strikes = self.impulse_times.next().lt(impulses.probability);
                    *noise += L::select(strikes, self.normals[2].next() * deviation, 0.0);
                }
            }
        }
    }

    /// A missing value becomes 0 here, but `usable` keeps every sample that holds one from being used or measured.
    #[inline(always)]
    fn copy_recorded(&mut self, recorded: &Recorded) {
        let nodes = self.context.nodes;
        for offset in 0..self.instants {
            for node in 0..nodes {
                let cell = (self.done + offset) * nodes + node;
                let input = self.zero.constant(recorded.input.get(cell + nodes).unwrap_or(0.0));
                self.lines[node * self.stride + self.head - offset - 1] = input;
                self.desired[offset * nodes + node] = self.zero.constant(recorded.desired.get(cell).unwrap_or(0.0));
            }
        }
    }

    /// Completes d = uᵀw° + v: d from v for generated signals, and v from d for recorded ones.
    #[inline(always)]
    fn add_responses<const GENERATED: bool>(&mut self) {
        let (Context { nodes, taps, .. }, hop, head) = (self.context, self.hop, self.head);
        let (noise, desired) = (&mut self.noise[..self.instants * nodes], &mut self.desired[..self.instants * nodes]);
        let (systems, step) = (self.systems.all(), self.systems.stride * self.moves);
        for (k, line) in self.lines.chunks_exact(self.stride).take(nodes).enumerate() {
            for offset in 0..self.instants {
                let response = dot(&systems[offset * step..][..taps], &line[head - offset * hop..]);
                let cell = offset * nodes + k;
                if GENERATED {
                    desired[cell] = response + noise[cell];
                } else {
                    noise[cell] = desired[cell] - response;
                }
            }
        }
    }
}

/// Draws x ← ρ x + √(1 − ρ²) σ z, filling `out` from its end. Without a `last` value to follow, the first is drawn from
/// the stationary distribution.
#[inline(always)]
fn colour<R: Real>(out: &mut [R], draws: &mut Draws<R>, mut last: Option<R>, deviation: f64, correlation: f64) {
    let innovation = deviation * (1.0 - correlation * correlation).sqrt();
    for out in out.iter_mut().rev() {
        *out = match (last, draws.next()) {
            (Some(last), draw) if correlation != 0.0 => last * correlation + draw * innovation,
            (_, draw) => draw * deviation,
        };
        last = Some(*out);
    }
}
