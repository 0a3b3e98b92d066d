//! A strategy's stages, as the operations that run them fast.
//!
//! Two things are decided here, so that no strategy has to think of them:
//!
//! - **Copies.** A stage that works in place takes over the memory of its source, unless something still needs that.
//! - **Inner products.** The error needs uᵀx, and the NMSD needs ‖w° − w‖². Combining takes both while the sums are in
//!   registers, with the regressor of the instant that will use them. Any other write makes them stale, and they are
//!   taken again before they are used.

use crate::strategy::{Buffer, Stage};

/// With which regressor a response is taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Timing {
    /// u(n).
    Present,
    /// u(n + 1).
    Next,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operation {
    Decide,
    /// e = d − uᵀx, from the response of a buffer.
    TakeErrors(Buffer),
    TakeProducts(Buffer, Timing),
    Copy {
        from: Buffer,
        to: Buffer,
    },
    /// Like a copy, but `from` is left with what `to` held.
    Swap {
        from: Buffer,
        to: Buffer,
    },
    Adapt(Buffer),
    Send(Buffer),
    /// Sets weights that follow the data, from these adapted estimates and w(n − 1).
    Weigh(Buffer),
    Combine {
        from: Buffer,
        to: Buffer,
        timing: Timing,
    },
    Average(Buffer),
    Add {
        term: Buffer,
        to: Buffer,
    },
    Subtract {
        term: Buffer,
        from: Buffer,
    },
    Learn,
}

/// The operations of one instant. It begins and ends with the products of w taken, for the regressor that comes next.
pub(crate) struct Pipeline {
    stages: &'static [Stage],
    weights_follow_data: bool,
    pub operations: Vec<Operation>,
}

impl Pipeline {
    pub fn new(stages: &'static [Stage], weights_follow_data: bool) -> Self {
        let mut pipeline = Self { stages, weights_follow_data, operations: Vec::new() };
        let mut products = Buffer::ALL.map(|buffer| (buffer == Buffer::W).then_some(Timing::Present));
        for (place, &stage) in stages.iter().enumerate() {
            if let Stage::Adapt { from, .. } = stage
                && products[from as usize].replace(Timing::Present) != Some(Timing::Present)
            {
                pipeline.operations.push(Operation::TakeProducts(from, Timing::Present));
            }
            pipeline.add(place);
            if let Some(written) = written(stage) {
                products[written as usize] = match pipeline.operations.last() {
                    Some(&Operation::Combine { timing, .. }) => Some(timing),
                    _ => None,
                };
            }
        }
        if products[Buffer::W as usize] != Some(Timing::Next) {
            pipeline.operations.push(Operation::TakeProducts(Buffer::W, Timing::Next));
        }
        pipeline
    }

    /// Whether a buffer needs memory.
    pub fn uses(&self, buffer: Buffer) -> bool {
        self.stages.iter().any(|&stage| written(stage) == Some(buffer) || self.reads(stage, buffer))
    }

    fn add(&mut self, place: usize) {
        let operations = match self.stages[place] {
            Stage::Decide => vec![Some(Operation::Decide)],
            Stage::Adapt { from, to } => {
                vec![Some(Operation::TakeErrors(from)), self.transfer(place, from, to), Some(Operation::Adapt(to))]
            }
            Stage::Send(buffer) => vec![Some(Operation::Send(buffer))],
            Stage::Combine { from, to } => {
                let adapts_it = matches!(self.next_use(place, to), Some(Stage::Adapt { from, .. }) if from == to);
                let timing = if adapts_it { Timing::Present } else { Timing::Next };
                let weigh = self.weights_follow_data.then_some(Operation::Weigh(from));
                vec![weigh, Some(Operation::Combine { from, to, timing })]
            }
            Stage::Average { from, to } => vec![self.transfer(place, from, to), Some(Operation::Average(to))],
            Stage::Add { term, to } => vec![Some(Operation::Add { term, to })],
            Stage::Subtract { term, from } => vec![Some(Operation::Subtract { term, from })],
            Stage::Learn => vec![Some(Operation::Learn)],
        };
        self.operations.extend(operations.into_iter().flatten());
    }

    /// What brings the values of `from` into `to`, for the stage at `place` to work on there.
    fn transfer(&self, place: usize, from: Buffer, to: Buffer) -> Option<Operation> {
        let later_in_this_instant = self.next_use(place, from);
        let is_needed = match later_in_this_instant {
            Some(stage) => self.reads(stage, from),
            None => from == Buffer::W || self.first_use(self.stages, from).is_some_and(|stage| self.reads(stage, from)),
        };
        (from != to).then_some(if is_needed { Operation::Copy { from, to } } else { Operation::Swap { from, to } })
    }

    fn next_use(&self, place: usize, buffer: Buffer) -> Option<Stage> {
        self.first_use(&self.stages[place + 1..], buffer)
    }

    fn first_use(&self, stages: &[Stage], buffer: Buffer) -> Option<Stage> {
        stages.iter().copied().find(|&stage| self.reads(stage, buffer) || written(stage) == Some(buffer))
    }

    fn reads(&self, stage: Stage, buffer: Buffer) -> bool {
        match stage {
            Stage::Decide | Stage::Learn => false,
            Stage::Adapt { from, .. } | Stage::Average { from, .. } | Stage::Send(from) => buffer == from,
            Stage::Combine { from, .. } => buffer == from || (self.weights_follow_data && buffer == Buffer::W),
            Stage::Add { term, to: sum } | Stage::Subtract { term, from: sum } => buffer == term || buffer == sum,
        }
    }
}

fn written(stage: Stage) -> Option<Buffer> {
    match stage {
        Stage::Decide | Stage::Send(_) | Stage::Learn => None,
        Stage::Adapt { to, .. } | Stage::Combine { to, .. } | Stage::Average { to, .. } | Stage::Add { to, .. } => {
            Some(to)
        }
        Stage::Subtract { from, .. } => Some(from),
    }
}

#[cfg(test)]
mod tests {
    use super::Operation::*;
    use super::*;
    use crate::strategy::Buffer::{Phi, Psi, W};
    use crate::strategy::Strategy;

    #[test]
    fn atc_copies_nothing_and_takes_its_products_while_it_combines() {
        let combine = Combine { from: Psi, to: W, timing: Timing::Next };
        let expected = [Decide, TakeErrors(W), Swap { from: W, to: Psi }, Adapt(Psi), Send(Psi), combine, Learn];
        let pipeline = Pipeline::new(Strategy::Atc.stages(), false);
        assert!(pipeline.operations == expected && !pipeline.uses(Phi));
        assert_eq!(Pipeline::new(Strategy::Atc.stages(), true).operations[2], Copy { from: W, to: Psi });
    }

    #[test]
    fn stale_products_are_taken_again() {
        let twice = &[Stage::Adapt { from: W, to: Psi }, Stage::Adapt { from: Psi, to: W }];
        let operations = Pipeline::new(twice, false).operations;
        assert_eq!(operations[3..5], [TakeProducts(Psi, Timing::Present), TakeErrors(Psi)]);
        assert_eq!(operations.last(), Some(&TakeProducts(W, Timing::Next)));
    }
}
