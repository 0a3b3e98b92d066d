//! A strategy's stages, as the operations that run them fast.
//!
//! Two things are decided here, so that no strategy has to think of them:
//!
//! - **Copies.** A stage that works in place takes over the memory of its source, unless something still needs that.
//! - **Inner products.** The error needs uᵀx, and the NMSD needs ‖w° − w‖². Combining takes those that will be used while
//!   the sums are in registers. After any other write, they take a pass of their own.

use difflab_formula::Body;

use crate::strategy::{Buffer, Stage, W};

/// With which regressor a response is taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Timing {
    /// u(n).
    Present,
    /// u(n + 1).
    Next,
}

/// The inner products of a buffer that are used before it is written again.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Needs {
    pub deviation: bool,
    pub response: Option<Timing>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operation {
    Decide,
    /// e = d − uᵀx, from the response of a buffer.
    TakeErrors(Buffer),
    TakeProducts(Buffer, Needs),
    Copy {
        from: Buffer,
        to: Buffer,
    },
    /// Like a copy, but `from` is left with what `to` held.
    Swap {
        from: Buffer,
        to: Buffer,
    },
    /// Sets the errors aside, or brings them back. Those that are measured are the first of an instant.
    SwapErrors,
    Adapt(Buffer),
    Send(Buffer),
    /// The attackers make their messages.
    Forge(Buffer),
    /// Messages arrive, where that differs from link to link.
    Receive(Buffer),
    Combine {
        from: Buffer,
        to: Buffer,
        needs: Needs,
    },
    Average(Buffer),
    Pool,
    Relay,
    Add {
        term: Buffer,
        to: Buffer,
    },
    Subtract {
        term: Buffer,
        from: Buffer,
    },
    Compute {
        stretch: usize,
    },
    Learn,
    /// What stands in for one of those where a formula is the part.
    Formula {
        machine: usize,
        routine: usize,
        body: Body,
    },
}

/// The operations of one instant. It begins and ends with those products of w taken that are needed.
pub(crate) struct Pipeline {
    stages: Vec<Stage>,
    /// Whether a rule that sends or combines looks at w(n − 1).
    combining_reads_estimate: bool,
    pub operations: Vec<Operation>,
}

impl Pipeline {
    pub fn new(stages: &[Stage], combining_reads_estimate: bool) -> Self {
        let mut pipeline = Self { stages: stages.to_vec(), combining_reads_estimate, operations: Vec::new() };
        for (place, &stage) in stages.iter().enumerate() {
            pipeline.add(place);
            if let Some(buffer) = written(stage).filter(|_| !matches!(stage, Stage::Combine { .. })) {
                pipeline.take_products(buffer, pipeline.needs(place + 1, buffer));
            }
        }
        // The system and the regressor move on, even if w never does.
        if stages.iter().all(|&stage| written(stage) != Some(W)) {
            pipeline.take_products(W, pipeline.needs(stages.len(), W));
        }
        pipeline
    }

    fn take_products(&mut self, buffer: Buffer, needs: Needs) {
        self.operations.extend((needs != Needs::default()).then_some(Operation::TakeProducts(buffer, needs)));
    }

    /// What the stages from `place` on need of a buffer, and then the meter and the next instant.
    fn needs(&self, place: usize, buffer: Buffer) -> Needs {
        let overwrites = |stage: &Stage| written(*stage) == Some(buffer);
        let takes_errors = |stage: &Stage| match *stage {
            Stage::Adapt { from, .. } => from == buffer,
            other => other == Stage::Pool && buffer == W,
        };
        let is_asked = |stages: &[Stage]| {
            stages.iter().find(|stage| takes_errors(stage) || overwrites(stage)).is_some_and(takes_errors)
        };
        let is_final = buffer == W && !self.stages[place..].iter().any(overwrites);
        let response = match is_asked(&self.stages[place..]) {
            true => Some(Timing::Present),
            false => (is_final && is_asked(&self.stages)).then_some(Timing::Next),
        };
        Needs { deviation: is_final, response }
    }

    /// One more than the highest number of a buffer.
    pub fn buffers(&self) -> usize {
        self.stages.iter().filter_map(|&stage| written(stage)).fold(0, |highest, buffer| buffer.0.max(highest)) + 1
    }

    /// Whether a buffer needs memory.
    pub fn uses(&self, buffer: Buffer) -> bool {
        buffer == W || self.first_use(&self.stages, buffer).is_some()
    }

    /// The buffers that nodes send to their neighbours.
    pub fn sent(&self) -> impl Iterator<Item = Buffer> {
        self.stages.iter().filter_map(|stage| if let Stage::Send(buffer) = *stage { Some(buffer) } else { None })
    }

    /// How often nodes combine in an instant.
    pub fn exchanges(&self) -> usize {
        self.stages.iter().filter(|stage| matches!(stage, Stage::Combine { .. })).count()
    }

    /// Whether all that nodes combine is freshly adapted, which weights that follow the data rely on.
    pub fn combines_adapted(&self) -> bool {
        let is_adapted = |sent| self.stages.iter().any(|stage| matches!(stage, Stage::Adapt { to, .. } if *to == sent));
        self.sent().all(|sent| sent != W && is_adapted(sent))
    }

    fn add(&mut self, place: usize) {
        let operations = match self.stages[place] {
            Stage::Decide => vec![Some(Operation::Decide)],
            Stage::Adapt { from, to } => {
                let has_adapted = self.stages[..place].iter().any(|stage| matches!(stage, Stage::Adapt { .. }));
                let (aside, errors) = (has_adapted.then_some(Operation::SwapErrors), Operation::TakeErrors(from));
                vec![aside, Some(errors), self.transfer(place, from, to), Some(Operation::Adapt(to)), aside]
            }
            Stage::Send(buffer) => vec![Some(Operation::Send(buffer))],
            Stage::Combine { from, to } => {
                vec![Some(Operation::Combine { from, to, needs: self.needs(place + 1, to) })]
            }
            Stage::Average { from, to } => vec![self.transfer(place, from, to), Some(Operation::Average(to))],
            Stage::Pool => vec![Some(Operation::TakeErrors(W)), Some(Operation::Pool)],
            Stage::Relay => vec![Some(Operation::Relay)],
            Stage::Add { term, to } => vec![Some(Operation::Add { term, to })],
            Stage::Subtract { term, from } => vec![Some(Operation::Subtract { term, from })],
            Stage::Compute { stretch, .. } => vec![Some(Operation::Compute { stretch })],
            Stage::Learn => vec![Some(Operation::Learn)],
        };
        self.operations.extend(operations.into_iter().flatten());
    }

    /// What brings the values of `from` into `to`, for the stage at `place` to work on there.
    fn transfer(&self, place: usize, from: Buffer, to: Buffer) -> Option<Operation> {
        let later_in_this_instant = self.next_use(place, from);
        let is_needed = match later_in_this_instant {
            Some(stage) => self.reads(stage, from),
            None => from == W || self.first_use(&self.stages, from).is_some_and(|stage| self.reads(stage, from)),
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
            Stage::Pool | Stage::Relay => buffer == W,
            Stage::Adapt { from, .. } | Stage::Average { from, .. } => buffer == from,
            Stage::Combine { from, .. } | Stage::Send(from) => {
                buffer == from || (self.combining_reads_estimate && buffer == W)
            }
            Stage::Add { term, to: sum } | Stage::Subtract { term, from: sum } => buffer == term || buffer == sum,
            Stage::Compute { reads, .. } => reads >> buffer.0 & 1 == 1,
        }
    }
}

fn written(stage: Stage) -> Option<Buffer> {
    match stage {
        Stage::Decide | Stage::Send(_) | Stage::Learn => None,
        Stage::Adapt { to, .. } | Stage::Combine { to, .. } | Stage::Average { to, .. } | Stage::Add { to, .. } => {
            Some(to)
        }
        Stage::Pool | Stage::Relay => Some(W),
        Stage::Subtract { from, .. } => Some(from),
        Stage::Compute { to, .. } => to,
    }
}

#[cfg(test)]
mod tests {
    use super::Operation::*;
    use super::*;
    use crate::strategy::{PHI, PSI, Strategy};

    const AT_THE_END: Needs = Needs { deviation: true, response: Some(Timing::Next) };
    const FOR_THE_ERROR: Needs = Needs { deviation: false, response: Some(Timing::Present) };

    #[test]
    fn cta_takes_each_product_once() {
        let operations = Pipeline::new(Strategy::Cta.stages(), false).operations;
        assert_eq!(operations[1], Combine { from: W, to: PHI, needs: FOR_THE_ERROR });
        assert_eq!(operations[5..], [TakeProducts(W, Needs { deviation: true, response: None }), Send(W), Learn]);
    }

    #[test]
    fn atc_copies_nothing_and_takes_its_products_while_it_combines() {
        let combine = Combine { from: PSI, to: W, needs: AT_THE_END };
        let expected = [Decide, TakeErrors(W), Swap { from: W, to: PSI }, Adapt(PSI), Send(PSI), combine, Learn];
        let pipeline = Pipeline::new(Strategy::Atc.stages(), false);
        assert!(pipeline.operations == expected && !pipeline.uses(PHI));
        assert_eq!(Pipeline::new(Strategy::Atc.stages(), true).operations[2], Copy { from: W, to: PSI });
    }

    #[test]
    fn stale_products_are_taken_again() {
        let twice = &[Stage::Adapt { from: W, to: PSI }, Stage::Adapt { from: PSI, to: W }];
        let operations = Pipeline::new(twice, false).operations;
        assert_eq!(operations[3..6], [TakeProducts(PSI, FOR_THE_ERROR), SwapErrors, TakeErrors(PSI)]);
        assert_eq!(operations.last(), Some(&TakeProducts(W, AT_THE_END)));
    }
}
