//! How far one impulse can throw an algorithm. Under heavy tails, that decides whether its mean deviation is finite.

use rand::RngExt;

use super::feed::Feed;
use super::learner::Learner;
use super::powers::Powers;
use super::simulation::Simulation;
use crate::simd::{Pack, with_pack};
use crate::stages::context::{Context, Instant};
use crate::{Algorithm, InstructionSet, Level, stream};

/// Two sizes of impulse, beyond any threshold that a rule may have.
const SIZES: [f64; 2] = [1e40, 1e60];
/// The impulses last for this part of a run. A node that is sampled too rarely to meet one has not settled anyway.
const PART: usize = 10;

impl Simulation {
    /// Whether the deviation that an impulse leaves grows so fast with its size that, under this noise, the NMSD has no
    /// finite mean. LMS's grows with the square, and that of a rule which clips its error not at all.
    pub fn has_infinite_mean(&self, algorithm: &Algorithm) -> bool {
        let Some(index) = self.signals.generated().and_then(|own| own.noise.distribution.tail_index()) else {
            return false;
        };
        let (instructions, width) = (InstructionSet::default(), self.batch_width());
        let context = self.context(0, width, instructions);
        let [small, large] =
            SIZES.map(|size| with_pack!(instructions, width, zero => peak(zero, self, algorithm, context, size)));
        let order = libm::log(large / small) / libm::log(SIZES[1] / SIZES[0]);
        large.is_infinite() || order > index - 1e-6
    }
}

/// The highest NMSD while an impulse of this size strikes one random node at each instant.
fn peak<L: Pack>(zero: L, simulation: &Simulation, algorithm: &Algorithm, context: Context, size: f64) -> f64 {
    let (mut feed, mut learner) = (Feed::new(zero, simulation, context), Learner::new(zero, algorithm, context));
    let (mut done, mut peak, last) = (0, f64::MIN_POSITIVE, simulation.iterations.div_ceil(PART));
    let mut victims = stream(context.seed, "probing impulses", 0);
    while done < last {
        let instants = feed.advance(last - done);
        for now in (0..instants).map(|offset| feed.instant(offset)) {
            let mut desired = now.desired.to_vec();
            desired[victims.random_range(0..context.nodes as u32) as usize] += zero.constant(size);
            learner.step(&Instant { desired: &desired, ..now }, None);
            let level = Powers::of(&now, &learner).level(Level::Nmsd).total(context.live);
            peak = if level.is_nan() { f64::INFINITY } else { peak.max(level) };
        }
        done += instants;
    }
    peak
}
