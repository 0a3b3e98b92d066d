//! What the phases of an instant share.
//!
//! A phase is one rule's work at all nodes. It is compiled once for each instruction set and layout, and called through
//! a trait object, so code grows with the number of rules and not with their combinations.

use std::any::Any;

use super::mix::Reading;
use super::rows::Rows;
use crate::random::Draws;
use crate::simd::{Bits, Pack};
use crate::{InstructionSet, Node, Rule};

/// Which batch is being run.
#[derive(Clone, Copy)]
pub(crate) struct Context {
    pub instructions: InstructionSet,
    /// The runs that a batch holds.
    pub width: usize,
    pub seed: u64,
    pub batch: usize,
    pub nodes: usize,
    pub taps: usize,
    /// The lanes that hold a run which was asked for.
    pub live: Bits,
}

/// A trait object cannot have a generic method, so a rule hands over its phase as `Any`, made for its [`Context`].
pub(super) fn erase<T: 'static>(phase: T) -> Box<dyn Any> {
    Box::new(phase)
}

pub(super) fn recover<T: 'static>(phase: Box<dyn Any>) -> T {
    *phase.downcast().expect("a batch and its phases use one instruction set")
}

/// What one algorithm's phases read and write.
pub(super) struct Board<L: Pack> {
    /// w, which the adapt phase turns into ψ in place.
    pub estimates: Rows<L>,
    /// What the last combination step read off each estimate.
    pub readings: Vec<Reading<L>>,
    /// e_k(n).
    pub errors: Vec<L>,
    /// ζ_k(n).
    pub sampled: Vec<Bits>,
    /// Whether the link in each slot is up. Empty if links never fail.
    pub up: Vec<Bits>,
    /// c_ik(n) in each slot. Empty if the weights are the same in all runs and at all instants.
    pub weights: Vec<L>,
    /// The multiplications of this instant that depend on the data.
    pub spent: L,
    pub live: Bits,
}

/// A rule's state at all nodes, and its random stream.
pub(super) struct Memory<L: Pack> {
    pub zero: L,
    pub states: Vec<L>,
    pub width: usize,
    random: Draws<L>,
}

impl<L: Pack> Memory<L> {
    pub fn new(zero: L, rule: &impl Rule, purpose: &'static str, context: Context) -> Self {
        let width = rule.state(0).len();
        let mut states = Vec::with_capacity(width * context.nodes);
        for node in 0..context.nodes {
            let state = rule.state(node);
            assert_eq!(state.len(), width, "a rule's state must be equally long at every node");
            states.extend(state.into_iter().map(|value| zero.constant(value)));
        }
        let random = Draws::uniform(zero, context.seed, purpose, context.batch);
        Self { zero, states, width, random }
    }

    #[inline(always)]
    pub fn node(&mut self, index: usize, time: usize) -> Node<'_, L> {
        let state = &mut self.states[index * self.width..][..self.width];
        Node { index, time, state, spent: self.zero.constant(0.0), random: &mut self.random }
    }
}
