//! The one recursion behind every model: eqs. (30) and (31), without forming Φ.
//!
//! B holds the mean products of all nodes' errors, one such matrix for each mode of the input. Each step of an instant
//! maps the errors linearly, by a matrix A in the mean, and so
//!
//! ```text
//! B = A B Aᵀ + what the step's chance adds
//! ```
//!
//! [`samples`] gives both for adapting, [`exchange`] for combining, and [`network`] puts them in order.

mod covariance;
mod exchange;
mod layout;
mod moments;
mod network;
mod samples;

use std::ops::Range;

use fearless_simd::Level;

use crate::modes::Mode;
use crate::progress::{Cancelled, Progress};
use crate::setting::{dot, mean};
use crate::{Curves, Distribution, Nodes, Setting};
use exchange::Exchange;
use layout::Layout;
pub use network::Network;

/// The error power, over the signals' scale, at which a curve has diverged.
pub const DIVERGED: f64 = 1e12;
/// B is at its fixed point once no node's error has moved by more than rounding for this many steps in a row.
const STILL_STEPS: usize = 32;
const ROUNDING: f64 = 2.0 * f64::EPSILON;
const FLUSH_INTERVAL: usize = 64;

/// How each node is sampled at one instant.
#[derive(Clone, Copy)]
pub struct Rates<'a> {
    pub probability: &'a [f64],
    /// The share of an impulse's harm that is undone at once, by the samples that it provokes. Empty if none is.
    pub healed: &'a [f64],
}

/// A model of which nodes are sampled.
pub trait Sampling {
    /// Those of instant `n`.
    fn rates(&self, n: usize) -> Rates<'_>;
    /// Sees the network after that instant.
    fn observe(&mut self, _network: &Network) {}
    /// Goes to where it comes to rest if the network stays as it is. It says whether it does.
    fn rest(&mut self, _network: &Network, _progress: &mut Progress) -> Result<bool, Cancelled> {
        Ok(true)
    }
}

/// How large a setting's recursion is.
pub struct Size {
    pub modes: usize,
    /// The rows of each mode's B, and the taps that it follows together.
    pub rows: usize,
    pub taps: usize,
    /// The products that chance adds at each instant, for each mode and pair of taps.
    pub pairs: usize,
}

impl Size {
    pub fn of(setting: &Setting) -> Self {
        let (modes, taps) = Mode::count_and_taps(setting);
        let users = |k: usize| setting.share.as_ref().map_or(1, |share| share.graph().neighbourhood(k).len());
        let pairs = Exchange::pair_count(setting) + (0..setting.nodes()).map(|k| users(k) * users(k)).sum::<usize>();
        Self { modes, rows: Layout::new(setting).vectors() * taps, taps, pairs }
    }

    /// About how many multiply-adds an instant takes.
    pub fn work(&self, setting: &Setting) -> f64 {
        let links =
            if Layout::new(setting).estimates == 1 { 1 } else { setting.weights.values().len() / setting.nodes() };
        let [modes, rows, taps, pairs] = [self.modes, self.rows, self.taps, self.pairs].map(|count| count as f64);
        modes * (2.0 * rows * rows * (taps + links as f64) + 100.0 * pairs * taps * taps)
    }
}

/// The curves of so many `iterations`, and each node's means over the places `window` in them.
pub fn run(
    (setting, level): (&Setting, Level),
    sampling: &mut dyn Sampling,
    (iterations, window): (usize, Range<usize>),
    progress: &mut Progress,
) -> Result<Curves, Cancelled> {
    let (mut network, nodes) = (Network::new(setting, level), setting.nodes());
    let walk_power = mean(&setting.input_variance) * setting.taps() as f64 * setting.random_walk;
    // Systems that walk apart keep changing B, even where the errors have settled.
    let can_rest = setting.random_walk == 0.0 || !network.layout.has_systems();
    let (scale, mut still, mut curves) = (scale(setting), 0, Curves::default());
    let [mut probability, mut excess, mut msd] = [(); 3].map(|()| vec![0.0; nodes]);
    let mut sums = [(); 4].map(|()| vec![0.0; nodes]);

    for n in 1..=iterations {
        let rates = sampling.rates(n);
        if network.prepare(n, progress)? || probability != rates.probability {
            probability.copy_from_slice(rates.probability);
            still = 0;
        }
        if still < STILL_STEPS {
            network.advance(rates, progress)?;
            if n % FLUSH_INTERVAL == 0 {
                network.modes.iter_mut().for_each(|moments| moments.flush());
            }
            let movement = network.rule.as_mut().map_or(0.0, |rule| std::mem::take(&mut rule.movement));
            let unmoved = [(&mut excess, &network.excess), (&mut msd, &network.msd)].map(|(old, new)| {
                let unmoved = old.iter().zip(new).all(|(old, new)| (new - old).abs() <= ROUNDING * new.abs());
                old.copy_from_slice(new);
                unmoved
            });
            still = if can_rest && unmoved == [true; 2] && movement <= ROUNDING { still + 1 } else { 0 };
        }
        network.rule.iter_mut().for_each(|rule| rule.count_risk(&probability));
        sampling.observe(&network);

        let (nmsd, nmse) = (mean(&msd), mean(&network.mse));
        if !(nmsd + nmse).is_finite() || nmse > DIVERGED * (scale + walk_power * n as f64) {
            curves.diverged = true;
            break;
        }
        curves.nmsd.push(nmsd.max(0.0));
        curves.nmse.push(nmse);
        curves.emse.push(mean(&excess));
        curves.sampled.push(mean(&probability));
        if window.contains(&(n - 1)) {
            for (sums, values) in sums.iter_mut().zip([&msd, &excess, &network.mse, &probability]) {
                sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value.max(0.0));
            }
        }
        progress.step();
        progress.work(100 + 10 * nodes)?;
    }
    progress.report()?;
    if !curves.diverged {
        let [msd, emse, mse, sampled] = sums.map(|sums| sums.iter().map(|sum| sum / window.len() as f64).collect());
        (curves.nodes, curves.doubt) = (Nodes { msd, emse, mse, sampled }, network.rule.and_then(|rule| rule.doubt));
    }
    Ok(curves)
}

/// The order of size of E{d²}, and of the error at the start.
pub fn scale(setting: &Setting) -> f64 {
    let vectors = setting.systems.iter().flat_map(|systems| &systems.rows).chain(&setting.start);
    let energy = vectors.map(|vector| dot(vector, vector)).fold(0.0, f64::max);
    let noise =
        setting.noise.variance.stages.iter().map(|(from, _)| mean(&setting.noise.power(*from))).fold(0.0, f64::max);
    let link_noise = setting.links.noise.iter().map(|link| link.2).fold(0.0, f64::max);
    let seen: Vec<f64> = (0..setting.nodes()).map(|k| setting.seen_variance(k)).collect();
    let has_no_limit = matches!(setting.noise.distribution, Distribution::Stable(_));
    mean(&seen) * (energy + link_noise) + if has_no_limit { DIVERGED * noise } else { noise }
}

#[cfg(test)]
mod tests {
    use difflab_topology::{Weights, generate};

    use super::*;
    use crate::{Regressors, Schedule, Systems};

    #[test]
    fn every_simd_level_gives_the_same_bits() {
        let per_node = |scale: f64| (0..35).map(|k| scale * f64::from(5 + k % 6)).collect::<Vec<_>>();
        let weights = Weights::uniform(&generate::grid(5, 7).unwrap().graph);
        let mut setting = Setting {
            step_size: Schedule::constant(per_node(0.01)),
            input_variance: per_node(0.13),
            regressors: Regressors::Gaussian(0.6),
            random_walk: 1e-6,
            ..Setting::new(weights, 0.0, per_node(0.001), vec![0.3, -0.5, 0.7])
        };
        setting.systems.push(Systems::common(50, vec![0.1, 0.2, 0.3]));
        let probability = Schedule::constant(per_node(0.09));
        let curves =
            |level| run((&setting, level), &mut &probability, (200, 100..200), &mut Progress::new(&|_| true)).unwrap();
        assert_eq!(curves(Level::new()), curves(Level::baseline()));
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = Level::new().as_avx2() {
            assert_eq!(curves(Level::Avx2(avx2)), curves(Level::baseline()));
        }
    }
}
