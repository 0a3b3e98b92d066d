//! Each cluster's system w°(n), with its changes and its random walk.

use crate::random::Draws;
use crate::rows::Rows;
use crate::simd::Pack;
use crate::stages::context::{Context, Systems};
use crate::{Signals, Source, dot};

pub(super) struct Truth<'a, L> {
    signals: &'a Signals,
    clusters: usize,
    /// The taps of a whole system, with zeros up to M.
    length: usize,
    /// The listed systems in force, and what the random walk has added to them.
    listed: &'a [f64],
    walk: Vec<L>,
    steps: Draws<L>,
    deviation: f64,
    /// The systems at each instant of the block: their first M taps, all their taps, and the energy of the rest. If they
    /// do not walk, the first instant's serve all.
    heads: Rows<L>,
    whole: Vec<L>,
    beyond: Vec<L>,
    /// Where each node's head starts.
    starts: Vec<u32>,
}

impl<'a, L: Pack> Truth<'a, L> {
    pub fn new(zero: L, signals: &'a Signals, capacity: usize, context: Context) -> Self {
        let (clusters, length) = (signals.cluster_count(), signals.regressor_length());
        let deviation =
            if let Source::Generated(generated) = &signals.source { generated.random_walk.sqrt() } else { 0.0 };
        let rows = clusters * if deviation > 0.0 { capacity } else { 1 };
        let (heads, listed) = (Rows::zeros(zero, rows, context.taps), signals.system.as_deref().unwrap_or_default());
        let mut truth = Self {
            signals,
            clusters,
            length,
            listed,
            walk: vec![zero; listed.len()],
            steps: Draws::normal(zero, context.seed, "walk", context.batch),
            deviation,
            starts: (0..context.nodes).map(|k| (signals.cluster(k) * heads.stride) as u32).collect(),
            heads,
            whole: vec![zero; rows * length],
            beyond: vec![zero; if length > context.taps { rows } else { 0 }],
        };
        truth.set(0);
        truth
    }

    /// Moves on to a block of so many `instants`, which starts at n = `time` and holds no later change.
    #[inline(always)]
    pub fn advance(&mut self, time: usize, instants: usize) {
        if let Ok(index) = self.signals.changes().binary_search_by_key(&time, |change| change.at) {
            self.listed = &self.signals.changes()[index].system;
            self.set(0);
        }
        for offset in 0..if self.deviation > 0.0 { instants } else { 0 } {
            for walk in &mut self.walk {
                *walk += self.steps.next() * self.deviation;
            }
            self.set(offset);
        }
    }

    #[inline(always)]
    fn set(&mut self, offset: usize) {
        let (own, length, taps) = (self.listed.len() / self.clusters, self.length, self.heads.taps);
        for (cluster, row) in (offset * self.clusters..).take(self.clusters).enumerate() {
            let whole = &mut self.whole[row * length..][..length];
            for ((tap, &walk), &listed) in
                whole.iter_mut().zip(&self.walk[cluster * own..][..own]).zip(&self.listed[cluster * own..])
            {
                *tap = walk + listed;
            }
            self.heads[row].copy_from_slice(&whole[..taps]);
            if length > taps {
                self.beyond[row] = dot(&whole[taps..], &whole[taps..]);
            }
        }
    }

    /// The rows from one instant's systems to the next.
    #[inline(always)]
    pub fn step(&self) -> usize {
        if self.deviation > 0.0 { self.clusters } else { 0 }
    }

    #[inline(always)]
    pub fn at(&self, offset: usize) -> Systems<'_, L> {
        let (row, length) = (offset * self.step(), self.length);
        Systems {
            heads: &self.heads.all()[row * self.heads.stride..],
            starts: &self.starts,
            whole: &self.whole[row * length..][..self.clusters * length],
            beyond: self.beyond.get(row..).unwrap_or_default(),
            clusters: &self.signals.clusters,
        }
    }

    /// All taps of the systems of the block, row by row.
    #[inline(always)]
    pub fn whole(&self) -> &[L] {
        &self.whole
    }
}
