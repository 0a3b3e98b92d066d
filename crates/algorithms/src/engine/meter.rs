//! Measuring one algorithm on one batch. Nothing here feeds back into the algorithm.

use super::learner::Learner;
use super::phase::{Board, Context};
use super::source::Instant;
use super::{AlgorithmTally, Moments, Pairs, Quantity, Simulation, SteadyTally, Sums, TwinTally};
use crate::registry::Weighting;
use crate::simd::{Bits, Lanes, Pack};
use crate::{Algorithm, LANES, Signals, Strategy};

/// A run has diverged once its error power passes this many times the signals' scale.
const DIVERGENCE: f64 = 1e12;

/// One algorithm's tally of a batch, and the steady level of each run, for pairing with another algorithm's.
pub(super) struct Outcome {
    pub tally: AlgorithmTally,
    pub levels: [f64; LANES],
}

/// What one instant gave, run by run. The errors are means over the nodes.
pub(super) struct Powers<L> {
    nmsd: L,
    nmse: L,
    emse: L,
    /// The nodes that were sampled.
    pub samples: L,
    /// The nodes that had a usable sample.
    usable: usize,
}

impl<L: Pack> Powers<L> {
    #[inline(always)]
    pub fn of(now: &Instant<L>, board: &Board<L>) -> Self {
        let [mut nmse, mut emse, mut samples] = [board.spent.constant(0.0); 3];
        let (mut deviations, one, mut usable) = (nmse.spread(), nmse.constant(1.0), 0);
        let nodes = board.readings.iter().zip(&board.errors).zip(now.noise).zip(&board.sampled);
        for (k, (((reading, &error), &noise), &sampled)) in nodes.enumerate() {
            deviations += reading.deviation;
            samples += one.only(sampled);
            if now.usable.get(k) != Some(&false) {
                nmse += error * error;
                emse += (error - noise) * (error - noise);
                usable += 1;
            }
        }
        let (per_node, per_usable) = (1.0 / now.noise.len() as f64, 1.0 / usable.max(1) as f64);
        let (nmsd, nmse, emse) = (L::collect(deviations) * per_node, nmse * per_usable, emse * per_usable);
        Self { nmsd, nmse, emse, samples, usable }
    }

    /// The NMSD, or without a system the NMSE.
    #[inline(always)]
    pub fn level(&self, signals: &Signals) -> L {
        if signals.system.is_some() { self.nmsd } else { self.nmse }
    }
}

/// Sums over one half of the steady window.
#[derive(Clone, Copy)]
struct Half<L: Pack> {
    nmsd: L,
    nmse: L,
    samples: L,
    instants: usize,
    /// The instants at which some node had a usable sample.
    measured: usize,
}

pub(super) struct Meter<'a, L: Pack> {
    simulation: &'a Simulation,
    live: Bits,
    diverged: Bits,
    error_limit: f64,
    /// The multiplications and transmissions of all nodes at an instant, as far as they do not depend on the data.
    fixed_costs: [f64; 2],
    /// What each node transmits on top of that when it is sampled. Empty if that is nothing.
    sends_when_sampled: Vec<u32>,
    halves: [Half<L>; 2],
    node_deviations: Vec<Lanes<L::Simd>>,
    /// Sums over all instants: of the samples, and of the logarithm of the level.
    samples: L,
    log_level: L,
    tally: AlgorithmTally,
}

impl<'a, L: Pack> Meter<'a, L> {
    pub fn new(zero: L, simulation: &'a Simulation, algorithm: &Algorithm, context: Context) -> Self {
        let links = &algorithm.links;
        let centralized = algorithm.strategy == Strategy::Centralized;
        let (mut multiplications, mut transmissions) = (if centralized { context.taps as f64 } else { 0.0 }, 0);
        if !algorithm.adapt.states_its_cost() {
            multiplications = f64::NAN;
        }
        let mut sends_when_sampled = Vec::new();
        for k in 0..context.nodes {
            let (size, linked) = (links.combined(k), links.slots(k).len() > 1);
            multiplications +=
                algorithm.sampling.multiplications(size) + if size > 1 { (size * context.taps) as f64 } else { 0.0 };
            if let Weighting::Changing(rule) = &algorithm.weighting {
                multiplications += rule.multiplications(size);
            }
            transmissions += usize::from(size > 1 && !algorithm.censor);
            let (estimate, sample) = (centralized || (size > 1 && algorithm.censor), linked && !links.share.is_empty());
            sends_when_sampled.push(u32::from(estimate) + u32::from(sample));
        }
        if sends_when_sampled.iter().all(|&sends| sends == 0) {
            sends_when_sampled.clear();
        }
        let recorded = simulation.record.nodes.len() * simulation.record.width(context.taps);
        Self {
            simulation,
            live: context.live,
            diverged: 0,
            error_limit: DIVERGENCE * simulation.signals.scale(simulation.iterations),
            fixed_costs: [multiplications, transmissions as f64],
            sends_when_sampled,
            halves: [Half { nmsd: zero, nmse: zero, samples: zero, instants: 0, measured: 0 }; 2],
            node_deviations: vec![zero.spread(); context.nodes],
            samples: zero,
            log_level: zero,
            tally: AlgorithmTally {
                curve: Vec::with_capacity(simulation.iterations),
                recorded: Vec::with_capacity(simulation.iterations * recorded),
                node_sampled: vec![0.0; context.nodes],
                ..AlgorithmTally::default()
            },
        }
    }

    pub fn all_diverged(&self) -> bool {
        self.diverged == self.live
    }

    /// Measures the instant that `learner` has just taken.
    pub fn read(&mut self, now: &Instant<L>, learner: &mut Learner<L>) -> Powers<L> {
        let powers = learner.board.spent.vectorize(
            #[inline(always)]
            || {
                let powers = Powers::of(now, &learner.board);
                self.add(now, &learner.board, &powers);
                powers
            },
        );
        if self.diverged == 0 && !self.simulation.record.nodes.is_empty() {
            self.record(now.time, learner);
        }
        powers
    }

    #[inline(always)]
    fn add(&mut self, now: &Instant<L>, board: &Board<L>, powers: &Powers<L>) {
        let (&Powers { nmsd, nmse, emse, samples, usable }, live) = (powers, self.live);
        // The second bound catches an estimate that overflows in one step, and keeps the sum of squares finite.
        self.diverged |= live & !L::bits(nmse.le(self.error_limit) & nmsd.le(1e150));
        if self.diverged != 0 {
            return;
        }
        let runs = f64::from(live.count_ones());
        let sent: u32 = board.sampled.iter().zip(&self.sends_when_sampled).map(|(bits, n)| bits.count_ones() * n).sum();
        let undefined = if usable == 0 { f64::NAN } else { 0.0 };
        self.tally.curve.push(Sums {
            nmsd: Moments { sum: nmsd.total(live), squares: (nmsd * nmsd).total(live) },
            nmse: nmse.total(live) + undefined,
            emse: emse.total(live) + undefined,
            samples: samples.total(live),
            multiplications: board.spent.total(live) + runs * self.fixed_costs[0],
            transmissions: f64::from(sent) + runs * self.fixed_costs[1],
        });

        self.samples += samples;
        if usable > 0 {
            self.log_level += powers.level(&self.simulation.signals).max(1e-300).ln();
        }
        let window = &self.simulation.steady;
        if window.contains(&now.time) {
            let half = &mut self.halves[usize::from(2 * now.time > window.start() + window.end())];
            (half.nmsd, half.nmse, half.samples) = (half.nmsd + nmsd, half.nmse + nmse, half.samples + samples);
            (half.instants, half.measured) = (half.instants + 1, half.measured + usize::from(usable > 0));
            for (sum, reading) in self.node_deviations.iter_mut().zip(&board.readings) {
                *sum += reading.deviation;
            }
            for (count, bits) in self.tally.node_sampled.iter_mut().zip(&board.sampled) {
                *count += f64::from(bits.count_ones());
            }
        }
    }

    fn record(&mut self, time: usize, learner: &mut Learner<L>) {
        let (record, out, live) = (&self.simulation.record, &mut self.tally.recorded, self.live);
        learner.board.spent.vectorize(
            #[inline(always)]
            || {
                for &node in &record.nodes {
                    for quantity in &record.quantities {
                        match quantity {
                            Quantity::Msd => out.push(L::collect(learner.board.readings[node].deviation).total(live)),
                            Quantity::Weights => {
                                out.extend(learner.board.estimates[node].iter().map(|w| w.total(live)))
                            }
                            Quantity::StepSize => {
                                out.push(learner.adapt.step_size(node, time).map_or(f64::NAN, |s| s.total(live)))
                            }
                            Quantity::Sampled => out.push(learner.board.sampled[node].count_ones().into()),
                        }
                    }
                }
            },
        );
    }

    pub fn finish(mut self, learner: &Learner<L>, twins: Vec<TwinTally>) -> Outcome {
        let (live, [early, late]) = (self.live, self.halves);
        let (instants, measured) = ((early.instants + late.instants) as f64, (early.measured + late.measured) as f64);
        let (nmsd, nmse) = ((early.nmsd + late.nmsd) / instants, (early.nmse + late.nmse) / measured);
        let has_system = self.simulation.signals.system.is_some();
        let level = if has_system { nmsd } else { nmse };
        let of_half = |half: Half<L>| {
            if has_system { half.nmsd / half.instants as f64 } else { half.nmse / half.measured as f64 }
        };
        let trend = (of_half(late).max(1e-300) / of_half(early).max(1e-300)).ln();
        let moments = |value: L| Moments { sum: value.total(live), squares: (value * value).total(live) };

        self.tally.steady = SteadyTally {
            nmsd: moments(nmsd),
            nmse: moments(nmse),
            sampled: moments((early.samples + late.samples) / (instants * self.node_deviations.len() as f64)),
            trend: moments(trend),
            cubes: (nmsd * nmsd * nmsd).total(live),
            paired: Pairs::default(),
        };
        self.tally.twins = twins;
        self.tally.samples = moments(self.samples / self.node_deviations.len() as f64);
        self.tally.log_level =
            moments(self.log_level / self.tally.curve.iter().filter(|s| !s.nmse.is_nan()).count() as f64);
        self.tally.diverged_runs = self.diverged.count_ones() as usize;
        self.tally.node_msd = self.node_deviations.iter().map(|&sum| L::collect(sum).total(live) / instants).collect();
        self.tally.node_sampled.iter_mut().for_each(|count| *count /= instants);
        let estimates = (0..self.node_deviations.len()).flat_map(|k| &learner.board.estimates[k]);
        self.tally.estimates = estimates.map(|w| w.total(live)).collect();
        Outcome { tally: self.tally, levels: std::array::from_fn(|run| level.run(run)) }
    }
}
