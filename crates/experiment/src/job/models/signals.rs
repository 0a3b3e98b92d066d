//! The signals in the terms of a model.

use difflab_algorithms::{Distribution, Generated, Input, Noise, Process, Regressor, Signals, Source};
use difflab_theory::{self as theory, Regressors, Setting, Systems};
use difflab_topology::Weights;

use super::{Refusal, Subject};

impl Subject<'_> {
    /// The paper's algorithm on the plan's signals, and whether their regressors are independent of each other.
    pub(super) fn signals(self, weights: Weights) -> Result<(Setting, bool), Refusal> {
        let signals = self.plan.signals.as_ref().expect("an algorithm has signals");
        let Signals { taps, system: Some(system), clusters, source: Source::Generated(generated) } = signals else {
            return Err(Refusal::Assumes("generated Gaussian signals, not recorded ones"));
        };
        let Generated { input, noise, changes, random_walk } = generated;
        let Input { variance: _, process, regressor, noise_variance: input_noise } = input;
        let regressors = match (regressor, process) {
            (Regressor::Constant(rows), _) => Regressors::Constant(rows.clone()),
            (Regressor::GraphFilter { .. }, _) => return Err(Refusal::Assumes("regressors that no neighbour shares")),
            (Regressor::DelayLine | Regressor::Independent, Process::Autoregressive(each)) => {
                input.correlation().map_or_else(|| Regressors::GaussianPerNode(each.clone()), Regressors::Gaussian)
            }
            (_, Process::Filtered(_) | Process::Recorded(_)) => {
                return Err(Refusal::Assumes("white or autoregressive input"));
            }
        };
        let length = signals.systems().map_or(0, |systems| systems[0].len());
        if length > *taps || (length < *taps && *random_walk > 0.0) {
            return Err(Refusal::Assumes("a system as long as the filter"));
        }
        let systems = |from: usize, all: &[f64], clusters: &[usize]| {
            let padded = |system: &[f64]| system.iter().copied().chain(std::iter::repeat(0.0)).take(*taps).collect();
            Systems { from, rows: all.chunks(length).map(padded).collect(), clusters: clusters.into() }
        };
        let later = changes.iter().map(|change| systems(change.at, &change.system, &change.clusters));
        let setting = Setting {
            regressors,
            input_variance: signals.input_variance(),
            input_noise: input_noise.clone(),
            noise: self.noise(noise),
            systems: [systems(1, system, clusters)].into_iter().chain(later).collect(),
            random_walk: *random_walk,
            ..Setting::new(weights, 0.0, Vec::new(), Vec::new())
        };
        Ok((setting, *regressor != Regressor::DelayLine))
    }

    fn noise(self, Noise { variance, distribution, impulses }: &Noise) -> theory::Noise {
        theory::Noise {
            variance: self.schedule(variance.stages()),
            distribution: match *distribution {
                Distribution::Gaussian => theory::Distribution::Gaussian,
                Distribution::Uniform => theory::Distribution::Uniform,
                Distribution::Laplace => theory::Distribution::Laplace,
                Distribution::Student(degrees) => theory::Distribution::Student(degrees),
                Distribution::Stable(alpha) => theory::Distribution::Stable(alpha),
            },
            impulses: impulses.as_ref().map(|impulses| (impulses.probability, impulses.variance.clone())),
        }
    }
}
