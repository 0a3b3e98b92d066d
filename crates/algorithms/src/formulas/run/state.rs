//! A machine's state, as `record` and the twins see it.

use super::Machine;
use crate::formulas::tape::{Combiner, Ending};
use crate::simd::Pack;
use crate::stages::links::Links;

impl<'a, L: Pack> Machine<'a, L> {
    /// The numbers of one state at a node: link by link, and within that tap by tap.
    pub fn state(&self, state: usize, node: usize, links: &Links) -> impl Iterator<Item = &L> + use<'_, 'a, L> {
        let (shape, register) = (self.compiled.registers[state].shape, &self.registers[state]);
        let rows = if shape.on_links { links.slots(node) } else { node..node + 1 };
        rows.flat_map(move |row| if shape.is_vector { &register[row] } else { &register.all()[row..=row] })
    }

    /// The numbers of all states at all nodes.
    pub fn states<'b>(&'b self, links: &'b Links) -> impl Iterator<Item = &'b L> {
        let states = 0..self.compiled.rule.rule.states.len();
        states.flat_map(move |state| (0..links.nodes()).flat_map(move |node| self.state(state, node, links)))
    }

    /// The weights that its `combine` body last gave the links, slot by slot. They are empty if they are the algorithm's
    /// fixed ones, and `None` if the body does not end in a weighted sum.
    pub fn weights(&self) -> Option<&[L]> {
        self.compiled.routines.iter().find_map(|routine| match routine.ending {
            Ending::Combine { by: Combiner::Weights(place), .. } => Some(self.registers[place.register].all()),
            Ending::Combine { by: Combiner::FixedWeights, .. } => Some(&[][..]),
            _ => None,
        })
    }

    /// Counts `n` from 1 again after this instant, if the rule drifts with it.
    pub fn restart_clock(&mut self, time: usize) {
        self.clock_start = if self.compiled.rule.drifts { time } else { 0 };
    }

    /// Goes on from where another machine is: with its random numbers, and with those of its states that are `wanted`,
    /// given whether they are vectors.
    /// A state that follows the estimate moves with it, by `displacement(node, tap)`.
    pub fn take_over(
        &mut self,
        other: &Machine<L>,
        wanted: impl Fn(bool) -> bool,
        links: &Links,
        displacement: impl Fn(usize, usize) -> L,
    ) {
        let rule = &self.compiled.rule;
        self.routines.iter_mut().zip(&other.routines).for_each(|(own, other)| own.chance = other.chance.clone());
        for (state, &place) in self.compiled.registers[..rule.rule.states.len()].iter().enumerate() {
            if !wanted(place.shape.is_vector) {
                continue;
            }
            self.registers[state].all_mut().copy_from_slice(other.registers[state].all());
            let mut bodies = self.compiled.routines.iter().filter_map(|routine| routine.body);
            if place.shape.is_vector && bodies.any(|body| rule.follows_estimate(body, state)) {
                for row in 0..if place.shape.on_links { links.members.len() } else { links.nodes() } {
                    let node = if place.shape.on_links { links.members[row] as usize } else { row };
                    self.registers[state][row]
                        .iter_mut()
                        .enumerate()
                        .for_each(|(tap, held)| *held += displacement(node, tap));
                }
            }
        }
    }
}
