//! Measuring one algorithm on one batch. Nothing here feeds back into the algorithm.

use super::learner::Learner;
use super::powers::Powers;
use super::simulation::Simulation;
use super::tally::{AlgorithmTally, Moments, NodeTally, SteadyTally, Sums, TwinTally};
use crate::simd::{Bits, Lanes, Pack};
use crate::stages::context::{Context, Instant};
use crate::{Algorithm, Quantity, Real};

/// A run has diverged once its error power passes this many times the signals' scale.
const DIVERGENCE: f64 = 1e12;

/// ‖w° − w_k‖² at one node.
#[inline(always)]
pub(super) fn deviation<L: Pack>(now: &Instant<L>, learner: &Learner<L>, node: usize) -> L {
    now.systems.deviation(node, L::collect(learner.estimates().products[node].deviation))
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

/// Sums over the steady window at one node.
#[derive(Clone, Copy)]
struct NodeSums<L> {
    deviation: L,
    /// Of the error, and of the same without the noise.
    squares: L,
    excess: L,
    samples: L,
    /// The instants at which it had a usable sample.
    usable: usize,
}

/// A product that cannot overflow. It spares a logarithm at each instant.
struct Product<L: Pack> {
    exponent: Lanes<L::Simd>,
    mantissa: Lanes<L::Simd>,
    factors: usize,
}

impl<L: Pack> Product<L> {
    #[inline(always)]
    fn multiply(&mut self, factor: L) {
        let (exponent, mantissa) = (self.mantissa * factor.spread().clamp(1e-300, 1e300)).in_parts();
        (self.exponent, self.mantissa, self.factors) = (self.exponent + exponent, mantissa, self.factors + 1);
    }

    fn ln(&self) -> L {
        // A run alone has the same product in every lane.
        L::collect(self.exponent * std::f64::consts::LN_2 + self.mantissa.ln()) / L::SPAN as f64
    }
}

pub(super) struct Meter<'a, L: Pack> {
    simulation: &'a Simulation,
    first_run: usize,
    live: Bits,
    diverged: Bits,
    error_limit: f64,
    /// All nodes over the honest ones.
    per_honest: f64,
    halves: [Half<L>; 2],
    nodes: Vec<NodeSums<L>>,
    /// The same of the weight in each slot, if the weights vary.
    weights: Vec<L>,
    /// Over all instants: the sum of the samples, and the product of the levels.
    samples: L,
    levels: Product<L>,
    tally: AlgorithmTally,
}

impl<'a, L: Pack> Meter<'a, L> {
    pub fn new(zero: L, simulation: &'a Simulation, algorithm: &Algorithm, context: Context) -> Self {
        let recorded = simulation.recorded_width(algorithm);
        Self {
            simulation,
            first_run: context.batch * context.width,
            live: context.live,
            diverged: 0,
            error_limit: DIVERGENCE * simulation.signals.scale(simulation.iterations, &algorithm.start),
            per_honest: context.nodes as f64
                / (0..context.nodes).filter(|&k| !algorithm.links.attacks(k)).count() as f64,
            halves: [Half { nmsd: zero, nmse: zero, samples: zero, instants: 0, measured: 0 }; 2],
            nodes: vec![
                NodeSums { deviation: zero, squares: zero, excess: zero, samples: zero, usable: 0 };
                context.nodes
            ],
            weights: Vec::new(),
            samples: zero,
            levels: Product { exponent: zero.spread(), mantissa: zero.constant(1.0).spread(), factors: 0 },
            tally: AlgorithmTally {
                curve: Vec::with_capacity(simulation.iterations),
                recorded: Vec::with_capacity(simulation.iterations * recorded),
                ..AlgorithmTally::default()
            },
        }
    }

    pub fn all_diverged(&self) -> bool {
        self.diverged == self.live
    }

    /// Measures the instant that `learner` has just taken.
    pub fn read(&mut self, now: &Instant<L>, learner: &mut Learner<L>) -> Powers<L> {
        let powers = self.samples.vectorize(
            #[inline(always)]
            || {
                let powers = Powers::of(now, learner);
                self.add(now, learner, &powers);
                powers
            },
        );
        if self.diverged == 0 && !self.simulation.record.nodes.is_empty() {
            self.record(now, learner);
        }
        powers
    }

    #[inline(always)]
    fn add(&mut self, now: &Instant<L>, learner: &Learner<L>, powers: &Powers<L>) {
        let activity = &learner.activity;
        let (&Powers { nmsd, nmse, emse, samples, usable }, live) = (powers, self.live);
        // The second bound catches an estimate that overflows in one step, and keeps the sum of squares finite.
        let failed = live & (activity.undecided | !L::bits(nmse.le(self.error_limit) & nmsd.le(1e150)));
        if self.diverged | failed != 0 {
            let not_finite = failed & !self.diverged & (activity.undecided | !L::bits((nmse + nmsd).lt(f64::INFINITY)));
            if not_finite != 0 {
                self.tally.not_finite.get_or_insert((now.time, self.first_run + not_finite.trailing_zeros() as usize));
            }
            self.diverged |= failed;
            return;
        }
        let (undefined, samples) = (if usable == 0 { f64::NAN } else { 0.0 }, samples * self.per_honest);
        self.tally.curve.push(Sums {
            nmsd: Moments { sum: nmsd.total(live), squares: (nmsd * nmsd).total(live) },
            nmse: nmse.total(live) + undefined,
            emse: emse.total(live) + undefined,
            samples: samples.total(live),
            multiplications: activity.multiplications.total(live),
            transmissions: f64::from(activity.transmissions) * self.per_honest,
            bits: activity.bits * self.per_honest,
        });

        self.samples += samples;
        if usable > 0 {
            self.levels.multiply(powers.level(self.simulation.signals.level()));
        }
        let window = &self.simulation.steady;
        if window.contains(&now.time) {
            let half = &mut self.halves[usize::from(2 * now.time > window.start() + window.end())];
            (half.nmsd, half.nmse, half.samples) = (half.nmsd + nmsd, half.nmse + nmse, half.samples + samples);
            (half.instants, half.measured) = (half.instants + 1, half.measured + usize::from(usable > 0));
            self.add_to_nodes(now, learner);
        }
    }

    #[inline(always)]
    fn add_to_nodes(&mut self, now: &Instant<L>, learner: &Learner<L>) {
        let (activity, one) = (&learner.activity, self.samples.constant(1.0));
        let signals = activity.errors.iter().zip(now.noise).zip(&activity.sampled);
        for (k, (sums, ((&error, &noise), &sampled))) in self.nodes.iter_mut().zip(signals).enumerate() {
            sums.deviation += deviation(now, learner, k);
            sums.samples += one.only(sampled);
            if now.usable.get(k) != Some(&false) {
                sums.squares += error * error;
                sums.excess += (error - noise) * (error - noise);
                sums.usable += 1;
            }
        }
        let weights = learner.varying_weights();
        self.weights.resize(weights.len(), one.constant(0.0));
        for (sum, &weight) in self.weights.iter_mut().zip(weights) {
            *sum += weight;
        }
    }

    fn record(&mut self, now: &Instant<L>, learner: &mut Learner<L>) {
        let (record, out, live) = (&self.simulation.record, &mut self.tally.recorded, self.live);
        self.samples.vectorize(
            #[inline(always)]
            || {
                for &node in &record.nodes {
                    for quantity in &record.quantities {
                        match quantity {
                            Quantity::Msd => out.push(deviation(now, learner, node).total(live)),
                            Quantity::Weights => {
                                out.extend(learner.estimates().rows[node].iter().map(|w| w.total(live)))
                            }
                            Quantity::StepSize => {
                                out.push(learner.step_size(node, now.time).map_or(f64::NAN, |s| s.total(live)))
                            }
                            Quantity::Sampled => out.push(learner.activity.sampled[node].count_ones().into()),
                            Quantity::Error if now.usable.get(node) == Some(&false) => out.push(f64::NAN),
                            Quantity::Error => out.push(learner.activity.errors[node].total(live)),
                            Quantity::Combination => {
                                out.extend(learner.exchange.slots(node).map(|slot| learner.weight(slot).total(live)))
                            }
                            Quantity::State(name) => {
                                for state in learner.algorithm.states_named(name) {
                                    out.extend(learner.state(state, node).map(|value| value.total(live)));
                                }
                            }
                        }
                    }
                }
            },
        );
    }

    pub fn finish(mut self, learner: &Learner<L>, twins: Vec<TwinTally>) -> AlgorithmTally {
        let (live, [early, late]) = (self.live, self.halves);
        let (instants, measured) = ((early.instants + late.instants) as f64, (early.measured + late.measured) as f64);
        let (nmsd, nmse) = ((early.nmsd + late.nmsd) / instants, (early.nmse + late.nmse) / measured);
        let kind = self.simulation.signals.level();
        let level = kind.pick(nmsd, nmse);
        let of_half = |half: Half<L>| kind.pick(half.nmsd / half.instants as f64, half.nmse / half.measured as f64);
        let trend = (of_half(late).max(1e-300) / of_half(early).max(1e-300)).ln();
        let moments = |value: L| Moments { sum: value.total(live), squares: (value * value).total(live) };

        self.tally.steady = SteadyTally {
            nmsd: moments(nmsd),
            nmse: moments(nmse),
            sampled: moments((early.samples + late.samples) / (instants * self.nodes.len() as f64)),
            trend: moments(trend),
            cubes: (nmsd * nmsd * nmsd).total(live),
        };
        self.tally.twins = twins;
        self.tally.samples = moments(self.samples / self.nodes.len() as f64);
        self.tally.log_level = moments(self.levels.ln() / self.levels.factors as f64);
        self.tally.diverged_runs = self.diverged.count_ones() as usize;
        let node = |sums: &NodeSums<L>| NodeTally {
            msd: sums.deviation.total(live) / instants,
            mse: sums.squares.total(live) / sums.usable as f64,
            emse: sums.excess.total(live) / sums.usable as f64,
            sampled: sums.samples.total(live) / instants,
        };
        let unknown = NodeTally { msd: f64::NAN, mse: f64::NAN, emse: f64::NAN, sampled: f64::NAN };
        let if_honest = |(k, sums)| if learner.algorithm.links.attacks(k) { unknown } else { node(sums) };
        self.tally.nodes = self.nodes.iter().enumerate().map(if_honest).collect();
        let weight = |slot: usize| self.weights.get(slot).map_or_else(|| learner.weight(slot), |&sum| sum / instants);
        self.tally.weights = (0..learner.algorithm.links.members.len()).map(|slot| weight(slot).total(live)).collect();
        let estimates = (0..self.nodes.len()).flat_map(|k| &learner.estimates().rows[k]);
        self.tally.estimates = estimates.map(|w| w.total(live)).collect();
        self.tally.levels = (0..live.count_ones() as usize).map(|run| level.run(run)).collect();
        self.tally
    }
}
