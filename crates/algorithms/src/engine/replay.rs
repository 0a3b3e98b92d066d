//! Running a failed run again, to find which formula failed.

use super::feed::Feed;
use super::learner::Learner;
use super::simulation::{Control, Simulation};
use super::tally::AlgorithmTally;
use crate::simd::{Pack, with_pack};
use crate::stages::context::Context;
use crate::{Algorithm, Blame};

impl Simulation {
    /// If a run of an algorithm ended in NaN or an infinity that one of its formulas made, where that began.
    pub fn blame(&self, algorithm: usize, tally: &AlgorithmTally, control: Control) -> Option<Blame> {
        let (algorithm, (last, run)) = (&self.algorithms[algorithm], tally.not_finite?);
        let width = (!algorithm.formulas.is_empty()).then(|| self.batch_width())?;
        let context = Context { watched: Some(run % width), ..self.context(run / width, width, control.instructions) };
        with_pack!(control.instructions, width, zero => replay(zero, self, algorithm, context, last))
    }
}

fn replay<L: Pack>(
    zero: L,
    simulation: &Simulation,
    algorithm: &Algorithm,
    context: Context,
    last: usize,
) -> Option<Blame> {
    let (mut feed, mut learner) = (Feed::new(zero, simulation, context), Learner::new(zero, algorithm, context));
    let mut done = 0;
    while done < last {
        let instants = feed.advance(last - done);
        (0..instants).for_each(|offset| learner.step(&feed.instant(offset), None));
        done += instants;
    }
    learner.blame()
}
