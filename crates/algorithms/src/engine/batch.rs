//! One batch from start to end: signals are drawn a block of instants at a time, and each algorithm works through it.

use super::feed::Feed;
use super::learner::Learner;
use super::meter::Meter;
use super::simulation::{Control, Simulation};
use super::tally::AlgorithmTally;
use super::trace::Trace;
use super::twin::Twins;
use crate::Algorithm;
use crate::simd::Pack;

#[inline(never)]
pub(super) fn run<L: Pack>(
    zero: L,
    simulation: &Simulation,
    algorithms: &[&Algorithm],
    batch: usize,
    control: Control,
    mut trace: Option<&mut Trace>,
) -> Option<Vec<AlgorithmTally>> {
    (control.proceed)(0).then_some(())?;
    let context = simulation.context(batch, L::WIDTH, control.instructions);
    let mut feed = Feed::new(zero, simulation, context);
    let start = |algorithm| {
        let twins = Twins::new(zero, simulation, algorithm, context);
        (Learner::new(zero, algorithm, context), Meter::new(zero, simulation, algorithm, context), twins)
    };
    let mut learners: Vec<_> = algorithms.iter().copied().map(start).collect();

    let (mut done, mut reported) = (0, 0);
    while done < simulation.iterations && !learners.iter().all(|(_, meter, _)| meter.all_diverged()) {
        let instants = feed.advance(simulation.iterations - done);
        for (index, (learner, meter, twins)) in learners.iter_mut().enumerate() {
            for offset in 0..instants {
                if meter.all_diverged() && trace.is_none() {
                    break;
                }
                let now = feed.instant(offset);
                learner.step(&now, None);
                let powers = meter.read(&now, learner);
                twins.iter_mut().for_each(|twins| twins.follow(&now, learner, &powers));
                if let Some(trace) = &mut trace {
                    trace.keep(index, &now, learner);
                }
            }
        }
        done += instants;
        if (done - reported) * context.nodes * context.taps >= 1 << 16 {
            (control.proceed)((done - reported) * algorithms.len()).then_some(())?;
            reported = done;
        }
    }
    (control.proceed)((simulation.iterations - reported) * algorithms.len()).then_some(())?;
    let finish = |(learner, meter, twins): (_, Meter<L>, Option<Twins<L>>)| {
        meter.finish(&learner, twins.map(Twins::finish).unwrap_or_default())
    };
    Some(learners.into_iter().map(finish).collect())
}
