//! The signals of a batch, eq. (1), a block of instants at a time.

use fearless_simd::Simd;

use super::Simulation;
use super::phase::Context;
use crate::lanes::Lanes;
use crate::random::{Normals, Uniforms};
use crate::{Generated, Real, Recorded, Regressor, Source, dot};

/// How many vectors a block may hold, so that it stays in a core's own cache.
const BLOCK_VECTORS: usize = 4096;

/// The signals at one instant.
pub(super) struct Instant<'a, S: Simd> {
    /// n, counted from 1.
    pub time: usize,
    /// w°(n).
    pub system: &'a [Lanes<S>],
    pub desired: &'a [Lanes<S>],
    pub noise: &'a [Lanes<S>],
    /// Whether each node has a usable sample. Empty if all have.
    pub usable: &'a [bool],
    lines: &'a [Lanes<S>],
    stride: usize,
}

impl<'a, S: Simd> Instant<'a, S> {
    #[inline(always)]
    pub fn regressor(&self, node: usize) -> &'a [Lanes<S>] {
        &self.lines[node * self.stride..][..self.system.len()]
    }
}

/// Each node's input lies on a line that fills backwards, so every regressor is a window on it, newest value first.
pub(super) struct Feed<'a, S: Simd> {
    simd: S,
    source: &'a Source,
    context: Context,
    /// The most instants in a block.
    capacity: usize,
    /// The new values on a line at each instant: 1 for a delay line, M for independent regressors.
    hop: usize,
    lines: Vec<Lanes<S>>,
    stride: usize,
    /// Where the newest value lay before this block.
    head: usize,
    /// The instants before this block, and in it.
    done: usize,
    instants: usize,
    /// The listed system in force, and what the random walk has added to it.
    listed: Vec<f64>,
    walk: Vec<Lanes<S>>,
    systems: Vec<Lanes<S>>,
    desired: Vec<Lanes<S>>,
    noise: Vec<Lanes<S>>,
    usable: Vec<bool>,
    draws: Vec<Lanes<S>>,
    deviations: [Vec<f64>; 3],
    /// Streams for the input, the noise, the impulses and the walk.
    normals: [Normals<S>; 4],
    impulse_times: Uniforms,
}

impl<'a, S: Simd> Feed<'a, S> {
    pub fn new(simd: S, simulation: &'a Simulation, context: Context) -> Self {
        let Context { nodes, taps, seed, batch, .. } = context;
        let source = &simulation.signals.source;
        let roots = |variances: &[f64]| variances.iter().map(|variance| variance.sqrt()).collect::<Vec<_>>();
        let (hop, deviations, usable) = match source {
            Source::Recorded(recorded) => (1, Default::default(), recorded.usable(taps)),
            Source::Generated(signals) => {
                let impulses = signals.impulses.as_ref().map_or(Vec::new(), |impulses| roots(&impulses.variance));
                let deviations = [roots(&signals.input_variance), roots(&signals.noise_variance), impulses];
                (if signals.regressor == Regressor::Independent { taps } else { 1 }, deviations, Vec::new())
            }
        };
        let capacity = (BLOCK_VECTORS / (nodes * (2 * hop + 2))).clamp(1, 64).min(simulation.iterations);
        // A line has room beyond a block, so that its window moves back to the top only now and then.
        let stride = ((capacity * hop).max(taps / 2) + taps) | 1;
        let zeros = |count| vec![Lanes::splat(simd, 0.0); count];
        let mut feed = Self {
            simd,
            source,
            context,
            capacity,
            hop,
            lines: zeros(nodes * stride),
            stride,
            head: stride - taps,
            done: 0,
            instants: 0,
            listed: simulation.signals.system.clone().unwrap_or_else(|| vec![0.0; taps]),
            walk: zeros(taps),
            systems: zeros(capacity * taps),
            desired: zeros(capacity * nodes),
            noise: zeros(capacity * nodes),
            usable,
            draws: zeros((capacity * nodes * hop).max(taps)),
            deviations,
            normals: ["input", "noise", "impulses", "walk"].map(|purpose| Normals::new(simd, seed, purpose, batch)),
            impulse_times: Uniforms::new(seed, "impulse times", batch),
        };
        if let (Source::Generated(signals), 1) = (source, hop) {
            for (line, &deviation) in feed.lines.chunks_mut(stride).zip(&feed.deviations[0]) {
                feed.normals[0].fill(&mut feed.draws[..taps]);
                simd.vectorize(
                    #[inline(always)]
                    || colour(&mut line[stride - taps..], &feed.draws[..taps], None, deviation, signals.correlation),
                );
            }
        }
        feed
    }

    /// Moves on to the next block, of at most `remaining` instants, and says how many it holds.
    pub fn advance(&mut self, remaining: usize) -> usize {
        let taps = self.context.taps;
        self.done += self.instants;
        self.head -= self.instants * self.hop;
        self.instants = remaining.min(self.capacity);
        if self.head < self.instants * self.hop {
            if self.hop == 1 {
                let (window, top) = (self.head..self.head + taps, self.stride - taps);
                self.lines.chunks_mut(self.stride).for_each(|line| line.copy_within(window.clone(), top));
            }
            self.head = self.stride - taps;
        }
        self.simd.vectorize(
            #[inline(always)]
            || match self.source {
                Source::Generated(signals) => {
                    self.draw_systems(signals);
                    self.draw_input(signals);
                    self.draw_noise(signals);
                    self.add_responses(1.0);
                }
                Source::Recorded(recorded) => {
                    self.copy_recorded(recorded);
                    self.add_responses(-1.0);
                }
            },
        );
        self.instants
    }

    #[inline(always)]
    pub fn instant(&self, offset: usize) -> Instant<'_, S> {
        let Context { nodes, taps, .. } = self.context;
        let time = self.done + offset + 1;
        Instant {
            time,
            system: &self.systems[offset * taps..][..taps],
            desired: &self.desired[offset * nodes..][..nodes],
            noise: &self.noise[offset * nodes..][..nodes],
            usable: self.usable.get((time - 1) * nodes..time * nodes).unwrap_or_default(),
            lines: &self.lines[self.head - (offset + 1) * self.hop..],
            stride: self.stride,
        }
    }

    #[inline(always)]
    fn draw_systems(&mut self, signals: &Generated) {
        let taps = self.context.taps;
        if self.done > 0 && signals.changes.is_empty() && signals.random_walk == 0.0 {
            return;
        }
        for (offset, system) in self.systems.chunks_mut(taps).take(self.instants).enumerate() {
            if let Ok(index) = signals.changes.binary_search_by_key(&(self.done + offset + 1), |change| change.at) {
                self.listed.clone_from(&signals.changes[index].system);
            }
            if signals.random_walk > 0.0 {
                self.normals[3].fill(&mut self.draws[..taps]);
                for (walk, &step) in self.walk.iter_mut().zip(&self.draws) {
                    *walk += step * signals.random_walk.sqrt();
                }
            }
            for ((tap, &walk), &listed) in system.iter_mut().zip(&self.walk).zip(&self.listed) {
                *tap = walk + listed;
            }
        }
    }

    #[inline(always)]
    fn draw_input(&mut self, signals: &Generated) {
        let (nodes, hop) = (self.context.nodes, self.hop);
        let draws = &mut self.draws[..self.instants * nodes * hop];
        self.normals[0].fill(draws);
        for (offset, draws) in draws.chunks_exact(nodes * hop).enumerate() {
            let start = self.head - (offset + 1) * hop;
            let lines = self.lines.chunks_exact_mut(self.stride).zip(&self.deviations[0]);
            if signals.regressor == Regressor::DelayLine {
                for ((line, &deviation), &draw) in lines.zip(draws) {
                    let last = Some(line[start + 1]);
                    colour(&mut line[start..=start], &[draw], last, deviation, signals.correlation);
                }
            } else {
                for ((line, &deviation), draws) in lines.zip(draws.chunks_exact(hop)) {
                    colour(&mut line[start..start + hop], draws, None, deviation, signals.correlation);
                }
            }
        }
    }

    #[inline(always)]
    fn draw_noise(&mut self, signals: &Generated) {
        let nodes = self.context.nodes;
        let noise = &mut self.noise[..self.instants * nodes];
        self.normals[1].fill(noise);
        for row in noise.chunks_exact_mut(nodes) {
            for (noise, &deviation) in row.iter_mut().zip(&self.deviations[1]) {
                *noise = *noise * deviation;
            }
        }
        if let Some(impulses) = &signals.impulses {
            let draws = &mut self.draws[..noise.len()];
            self.normals[2].fill(draws);
            for ((noise, &draw), &deviation) in noise.iter_mut().zip(&*draws).zip(self.deviations[2].iter().cycle()) {
                let strikes = self.impulse_times.next(draw).lt(impulses.probability);
                *noise += Lanes::select(strikes, draw * deviation, 0.0);
            }
        }
    }

    /// A missing value becomes 0 here, but `usable` keeps every sample that holds one from being used or measured.
    #[inline(always)]
    fn copy_recorded(&mut self, recorded: &Recorded) {
        let Context { nodes, taps, .. } = self.context;
        for offset in 0..self.instants {
            for (tap, &listed) in self.systems[offset * taps..].iter_mut().zip(&self.listed) {
                *tap = Lanes::splat(self.simd, listed);
            }
            for node in 0..nodes {
                let cell = (self.done + offset) * nodes + node;
                let input = Lanes::splat(self.simd, recorded.input[cell].unwrap_or(0.0));
                self.lines[node * self.stride + self.head - offset - 1] = input;
                self.desired[offset * nodes + node] = Lanes::splat(self.simd, recorded.desired[cell].unwrap_or(0.0));
            }
        }
    }

    /// Completes d = uᵀw° + v: d from v if `sign` is positive, and v from d if not.
    #[inline(always)]
    fn add_responses(&mut self, sign: f64) {
        let Context { nodes, taps, .. } = self.context;
        let (known, unknown) =
            if sign > 0.0 { (&self.noise, &mut self.desired) } else { (&self.desired, &mut self.noise) };
        let rows = known.chunks_exact(nodes).zip(unknown.chunks_exact_mut(nodes)).zip(self.systems.chunks_exact(taps));
        for (offset, ((known, unknown), system)) in rows.take(self.instants).enumerate() {
            let start = self.head - (offset + 1) * self.hop;
            for ((&known, unknown), line) in known.iter().zip(unknown).zip(self.lines.chunks_exact(self.stride)) {
                *unknown = known + dot(system, &line[start..]) * sign;
            }
        }
    }
}

/// Turns standard normal draws into x ← ρ x + √(1 − ρ²) σ z, filling `out` from its end. Without a `last` value to
/// follow, the first is drawn from the stationary distribution.
#[inline(always)]
fn colour<R: Real>(out: &mut [R], draws: &[R], mut last: Option<R>, deviation: f64, correlation: f64) {
    let innovation = deviation * (1.0 - correlation * correlation).sqrt();
    for (out, &draw) in out.iter_mut().rev().zip(draws) {
        *out = match last {
            Some(last) if correlation != 0.0 => last * correlation + draw * innovation,
            _ => draw * deviation,
        };
        last = Some(*out);
    }
}
