//! The signals of a batch, eq. (1), a block of instants at a time.

mod input;
mod lines;
mod systems;

use super::simulation::Simulation;
use crate::random::Draws;
use crate::simd::Pack;
use crate::stages::context::{Context, Instant};
use crate::{Distribution, Noise, Recorded, Signals, Source, dot};
use input::{Inputs, or_zero, roots};
use lines::convolve;
use systems::Truth;

/// How many bytes a block may hold, so that it stays in a core's own cache.
const BLOCK_BYTES: usize = 1 << 18;
const MOST_INSTANTS: usize = 64;

pub(super) struct Feed<'a, L> {
    zero: L,
    signals: &'a Signals,
    context: Context,
    /// The most instants in a block.
    capacity: usize,
    /// The instants before this block, and in it.
    done: usize,
    instants: usize,
    /// The instants at which a system or a noise variance changes. Each starts a block.
    changes: Vec<usize>,
    inputs: Inputs<'a, L>,
    truth: Truth<'a, L>,
    desired: Vec<L>,
    noise: Vec<L>,
    /// For each instant and node. It is empty if no sample is missing.
    usable: Vec<bool>,
    ordinary: Scaled<L>,
    impulses: Scaled<L>,
    impulse_times: Draws<L>,
}

/// A stream of unit values, and the standard deviation that they get at each node.
struct Scaled<L> {
    deviations: Vec<f64>,
    draws: Draws<L>,
}

/// About how many vectors a feed holds.
pub(super) fn vectors_held(signals: &Signals) -> f64 {
    let (length, lines) = (signals.regressor_length(), 1 + usize::from(signals.input_noise().is_some()));
    (signals.nodes() * (2 * lines * length + 24) + 3 * signals.most_clusters() * length) as f64
}

impl<'a, L: Pack> Feed<'a, L> {
    pub fn new(zero: L, simulation: &'a Simulation, context: Context) -> Self {
        let (Context { nodes, taps, seed, batch, .. }, signals) = (context, &simulation.signals);
        let (hop, clusters) = (signals.hop(), signals.most_clusters());
        let walking =
            if signals.generated().is_some_and(|generated| generated.random_walk > 0.0) { clusters - 1 } else { 0 };
        let fitting = BLOCK_BYTES / size_of::<L>() / (nodes * (hop + 2) + 2 * walking * taps);
        // The delay lines of a large network are beyond any cache, and are fetched less often if a block is not too short.
        let least = if hop == 1 && walking == 0 { (1 + taps / 16).clamp(4, 8) } else { 1 };
        let capacity = fitting.clamp(least, MOST_INSTANTS).min(simulation.iterations);

        let noise = signals.generated().map(|generated| &generated.noise);
        let impulses = noise.and_then(|noise| noise.impulses.as_ref()).map_or(Vec::new(), |own| roots(&own.variance));
        let distribution = noise.map_or(Distribution::Gaussian, |noise| noise.distribution);
        Self {
            zero,
            signals,
            context,
            capacity,
            done: 0,
            instants: 0,
            changes: signals.change_times(),
            inputs: Inputs::new(zero, signals, capacity, context),
            truth: Truth::new(zero, signals, capacity, context),
            desired: vec![zero; capacity * nodes],
            noise: vec![zero; capacity * nodes],
            usable: Some(signals.usable())
                .filter(|usable| usable.iter().fold(false, |found, is| found | !is))
                .unwrap_or_default(),
            ordinary: Scaled { deviations: Vec::new(), draws: Draws::of(distribution, zero, seed, "noise", batch) },
            impulses: Scaled { deviations: impulses, draws: Draws::normal(zero, seed, "impulses", batch) },
            impulse_times: Draws::uniform(zero, seed, "impulse times", batch),
        }
    }

    /// Moves on to the next block, of at most `remaining` instants, and says how many it holds.
    pub fn advance(&mut self, remaining: usize) -> usize {
        let passed = self.instants;
        self.done += passed;
        let (time, next) = (self.done + 1, self.changes.partition_point(|&at| at <= self.done + 1));
        self.instants = remaining.min(self.capacity).min(self.changes.get(next).map_or(usize::MAX, |at| at - time));
        self.zero.vectorize(
            #[inline(always)]
            || {
                self.truth.advance(time, self.instants);
                self.inputs.advance(passed, self.instants, self.done);
                match &self.signals.source {
                    Source::Generated(generated) => {
                        self.draw_noise(&generated.noise, time);
                        self.add_responses::<true>();
                    }
                    Source::Recorded(recorded) => {
                        self.copy_desired(recorded);
                        self.add_responses::<false>();
                    }
                }
            },
        );
        self.instants
    }

    #[inline(always)]
    pub fn instant(&self, offset: usize) -> Instant<'_, L> {
        let (nodes, time, lines) = (self.context.nodes, self.done + offset + 1, self.inputs.seen());
        Instant {
            time,
            taps: self.context.taps,
            systems: self.truth.at(offset),
            desired: &self.desired[offset * nodes..][..nodes],
            noise: &self.noise[offset * nodes..][..nodes],
            usable: self.usable.get((time - 1) * nodes..time * nodes).unwrap_or_default(),
            regressors: lines.regressors(offset),
            next_regressors: lines.regressors(offset + 1),
        }
    }

    #[inline(always)]
    fn draw_noise(&mut self, noise: &Noise, time: usize) {
        if let Ok(stage) = noise.variance.stages().binary_search_by_key(&time, |stage| stage.from) {
            self.ordinary.deviations = roots(&noise.variance.stages()[stage].values);
        }
        for row in self.noise.chunks_exact_mut(self.context.nodes).take(self.instants) {
            self.ordinary.draws.fill(row.iter_mut().zip(self.ordinary.deviations.iter().copied()));
            if let Some(impulses) = &noise.impulses {
                for (noise, &deviation) in row.iter_mut().zip(&self.impulses.deviations) {
                    let strikes = self.impulse_times.next().lt(impulses.probability);
                    *noise += L::select(strikes, self.impulses.draws.next() * deviation, 0.0);
                }
            }
        }
    }

    #[inline(always)]
    fn copy_desired(&mut self, recorded: &Recorded) {
        let nodes = self.context.nodes;
        let cells = recorded.desired.stretch(self.done * nodes..(self.done + self.instants) * nodes);
        for (desired, &cell) in self.desired.iter_mut().zip(&*cells) {
            *desired = or_zero(self.zero, cell);
        }
    }

    /// Completes d = uᵀw° + v: d from v for generated signals, and v from d for recorded ones.
    #[inline(always)]
    fn add_responses<const GENERATED: bool>(&mut self) {
        let (nodes, lines) = (self.context.nodes, &self.inputs.clean);
        let (noise, desired) = (&mut self.noise[..self.instants * nodes], &mut self.desired[..self.instants * nodes]);
        let (length, step) = (lines.length, self.truth.step() * lines.length);
        let mut responses = [self.zero; MOST_INSTANTS];
        for k in 0..nodes {
            let (systems, line) =
                (&self.truth.whole()[self.truth.cluster(k) * length..], &lines.values[k * lines.stride..]);
            if lines.hop == 1 && step == 0 {
                convolve(&systems[..length], &line[lines.start(self.instants - 1)..], self.instants, &mut responses);
            } else {
                for (offset, response) in responses[..self.instants].iter_mut().rev().enumerate() {
                    *response = dot(&systems[offset * step..][..length], &line[lines.start(offset)..]);
                }
            }
            for (offset, &response) in responses[..self.instants].iter().rev().enumerate() {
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
