//! Each cluster's system w°(n), with its changes and its random walk.

use crate::random::Draws;
use crate::rows::Rows;
use crate::simd::Pack;
use crate::stages::context::{Context, Systems};
use crate::{Change, Signals, Source, dot};

pub(super) struct Truth<'a, L> {
    signals: &'a Signals,
    nodes: usize,
    /// The rows that one instant has room for, and each node's now.
    most_clusters: usize,
    clusters: &'a [usize],
    /// The taps of a system, and the same with zeros up to M.
    own_length: usize,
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
        let (most_clusters, length) = (signals.most_clusters(), signals.regressor_length());
        let deviation =
            if let Source::Generated(generated) = &signals.source { generated.random_walk.sqrt() } else { 0.0 };
        let rows = most_clusters * if deviation > 0.0 { capacity } else { 1 };
        let (heads, listed) = (Rows::zeros(zero, rows, context.taps), signals.system.as_deref().unwrap_or_default());
        let mut truth = Self {
            signals,
            most_clusters,
            clusters: &signals.clusters,
            own_length: signals.system_length(),
            length,
            listed,
            walk: vec![zero; listed.len()],
            steps: Draws::normal(zero, context.seed, "walk", context.batch),
            deviation,
            nodes: context.nodes,
            starts: Vec::new(),
            heads,
            whole: vec![zero; rows * length],
            beyond: vec![zero; if length > context.taps { rows } else { 0 }],
        };
        truth.find_starts();
        truth.set(0);
        truth
    }

    #[inline(always)]
    pub fn cluster(&self, node: usize) -> usize {
        self.clusters.get(node).copied().unwrap_or(0)
    }

    fn find_starts(&mut self) {
        self.starts = self.clusters.iter().map(|cluster| (cluster * self.heads.stride) as u32).collect();
    }

    fn apply(&mut self, change: &'a Change) {
        let (own, mut walk) = (self.own_length, vec![self.walk[0]; change.system.len()]);
        for k in (0..self.nodes).rev() {
            let (old, new) = (self.cluster(k), change.clusters.get(k).copied().unwrap_or(0));
            walk[new * own..][..own].copy_from_slice(&self.walk[old * own..][..own]);
        }
        (self.listed, self.clusters, self.walk) = (&change.system, &change.clusters, walk);
        self.find_starts();
    }

    /// Moves on to a block of so many `instants`, which starts at n = `time` and holds no later change.
    #[inline(always)]
    pub fn advance(&mut self, time: usize, instants: usize) {
        if let Ok(index) = self.signals.changes().binary_search_by_key(&time, |change| change.at) {
            self.apply(&self.signals.changes()[index]);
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
        let (own, length, taps) = (self.own_length, self.length, self.heads.taps);
        for (cluster, row) in (offset * self.most_clusters..).take(self.listed.len() / own.max(1)).enumerate() {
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
        if self.deviation > 0.0 { self.most_clusters } else { 0 }
    }

    #[inline(always)]
    pub fn at(&self, offset: usize) -> Systems<'_, L> {
        let (row, length) = (offset * self.step(), self.length);
        Systems {
            heads: &self.heads.all()[row * self.heads.stride..],
            starts: &self.starts,
            whole: &self.whole[row * length..][..self.most_clusters * length],
            beyond: self.beyond.get(row..).unwrap_or_default(),
            clusters: self.clusters,
        }
    }

    /// All taps of the systems of the block, row by row.
    #[inline(always)]
    pub fn whole(&self) -> &[L] {
        &self.whole
    }
}
