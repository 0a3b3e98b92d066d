//! What the phases of an instant share.
//!
//! A phase is one rule's work at all nodes. It is compiled once for each instruction set and called through a trait
//! object, so code grows with the number of rules and not with their combinations.

use std::any::Any;
use std::ops::{Index, IndexMut};

use fearless_simd::{Level, Simd};

use crate::lanes::{Bits, Lanes};
use crate::random::Uniforms;
use crate::{Node, Rule};

/// Which batch is being run.
#[derive(Clone, Copy)]
pub(crate) struct Context {
    pub level: Level,
    pub seed: u64,
    pub batch: usize,
    pub nodes: usize,
    pub taps: usize,
    /// The lanes that hold a run which was asked for.
    pub live: Bits,
}

/// A trait object cannot have a generic method, so a rule hands over its phase as `Any`, made for [`Context::level`].
pub(super) fn recover<T: 'static>(phase: Box<dyn Any>) -> T {
    *phase.downcast().expect("a batch and its phases use one instruction set")
}

/// A vector of taps for each node.
#[derive(Clone)]
pub(super) struct Rows<S: Simd> {
    pub values: Vec<Lanes<S>>,
    pub taps: usize,
    pub stride: usize,
}

impl<S: Simd> Rows<S> {
    pub fn zeros(simd: S, nodes: usize, taps: usize) -> Self {
        // Rows a large power of two apart would compete for the same cache sets.
        let stride = taps + usize::from(taps.is_multiple_of(16));
        Self { values: vec![Lanes::splat(simd, 0.0); nodes * stride], taps, stride }
    }
}

impl<S: Simd> Index<usize> for Rows<S> {
    type Output = [Lanes<S>];

    #[inline(always)]
    fn index(&self, node: usize) -> &[Lanes<S>] {
        &self.values[node * self.stride..][..self.taps]
    }
}

impl<S: Simd> IndexMut<usize> for Rows<S> {
    #[inline(always)]
    fn index_mut(&mut self, node: usize) -> &mut [Lanes<S>] {
        &mut self.values[node * self.stride..][..self.taps]
    }
}

/// What one algorithm's phases read and write.
pub(super) struct Board<S: Simd> {
    /// w, which the adapt phase turns into ψ in place.
    pub estimates: Rows<S>,
    /// e_k(n).
    pub errors: Vec<Lanes<S>>,
    /// ζ_k(n).
    pub sampled: Vec<Bits>,
    /// Whether the link in each slot is up. Empty if links never fail.
    pub up: Vec<Bits>,
    /// c_ik(n) in each slot. Empty if the weights are the same in all runs and at all instants.
    pub weights: Vec<Lanes<S>>,
    /// The multiplications of this instant that depend on the data.
    pub spent: Lanes<S>,
    pub live: Bits,
}

/// A rule's state at all nodes, and its random stream.
pub(super) struct Memory<S: Simd> {
    pub zero: Lanes<S>,
    pub states: Vec<Lanes<S>>,
    pub width: usize,
    random: Uniforms,
}

impl<S: Simd> Memory<S> {
    pub fn new(simd: S, rule: &impl Rule, purpose: &str, context: Context) -> Self {
        let width = rule.state(0).len();
        let mut states = Vec::with_capacity(width * context.nodes);
        for node in 0..context.nodes {
            let state = rule.state(node);
            assert_eq!(state.len(), width, "a rule's state must be equally long at every node");
            states.extend(state.into_iter().map(|value| Lanes::splat(simd, value)));
        }
        let random = Uniforms::new(context.seed, purpose, context.batch);
        Self { zero: Lanes::splat(simd, 0.0), states, width, random }
    }

    #[inline(always)]
    pub fn node(&mut self, index: usize, time: usize) -> Node<'_, Lanes<S>> {
        let state = &mut self.states[index * self.width..][..self.width];
        Node { index, time, state, spent: Lanes::splat(self.zero.simd(), 0.0), random: &mut self.random }
    }
}
