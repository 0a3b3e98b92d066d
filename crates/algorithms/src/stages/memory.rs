//! A rule's state at all nodes.

use super::context::{Context, Instant};
use crate::random::Draws;
use crate::rows::Rows;
use crate::simd::Pack;
use crate::{Node, Rule};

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
        Node { index, time, state, spent: self.zero.constant(0.0), random: &mut self.random, seen: None }
    }

    /// A node that can look at its estimate and its regressor.
    #[inline(always)]
    pub fn seeing<'a>(&'a mut self, index: usize, now: &Instant<'a, L>, estimates: &'a Rows<L>) -> Node<'a, L> {
        Node { seen: Some((estimates, now.regressors)), ..self.node(index, now.time) }
    }
}
