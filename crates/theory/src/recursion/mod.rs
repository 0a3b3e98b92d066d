//! The one recursion behind every model: eqs. (30) and (31), without forming Φ.
//!
//! With `B[i][j] = E{w̃_iᵀ w̃_j}`, one such matrix per mode of the input, instant n is
//!
//! ```text
//! B      += what the system's walk or jump adds
//! MSE_k   = σ_uk² D_k + σ_vk²                      eq. (42)
//! X       = B after adapting                       see `adaptation`
//! B       = Cᵀ X C
//! ```
//!
//! CTA runs through the same vectors as ATC and only reports the other one: its NMSD is tr X / V, not tr B / V.

mod covariance;
mod moments;

use fearless_simd::{Level, Simd, dispatch};

use crate::modes::Mode;
use crate::progress::{Cancelled, Progress};
use crate::setting::mean;
use crate::{Curves, Order, Setting};
use covariance::{Columns, Scratch};
use moments::Moments;

/// The error power, over the signals' scale, at which a curve has diverged.
const DIVERGED: f64 = 1e12;
/// B is at its fixed point once no node's error has moved by more than rounding for this many steps in a row.
const STILL_STEPS: usize = 32;
const ROUNDING: f64 = 2.0 * f64::EPSILON;
const FLUSH_INTERVAL: usize = 64;

/// A model of which nodes are sampled.
pub trait Sampling {
    /// Sets the probabilities of instant `n`, at which the nodes have the error powers `mse`. Says if any changed.
    fn update(&mut self, n: usize, mse: &[f64], probability: &mut [f64]) -> bool;
}

pub fn run(
    setting: &Setting,
    sampling: &mut dyn Sampling,
    iterations: usize,
    progress: &mut Progress,
) -> Result<Curves, Cancelled> {
    dispatch!(Level::new(), simd => run_with(simd, setting, sampling, iterations, progress))
}

#[inline(always)]
fn run_with<S: Simd>(
    simd: S,
    setting: &Setting,
    sampling: &mut dyn Sampling,
    iterations: usize,
    progress: &mut Progress,
) -> Result<Curves, Cancelled> {
    let nodes = setting.nodes();
    let (columns, mut scratch) = (Columns::new(&setting.weights), Scratch::new(nodes));
    let mut modes: Vec<_> = Mode::all(setting).into_iter().map(|mode| Moments::new(mode, nodes)).collect();
    let (noise, scale) = (mean(&setting.noise_variance), desired_power(setting, &modes));
    let walk_power = mean(&setting.input_variance) * setting.taps() as f64 * setting.random_walk;

    let [mut probability, mut weighted, mut previous, mut mse] = [(); 4].map(|()| vec![0.0; nodes]);
    let mut step_size = setting.step_size.last();
    let mut changes = setting.changes.iter().map(|(at, _)| *at).peekable();
    let (mut still, mut nmsd, mut emse, mut sampled) = (0, 0.0, 0.0, 0.0);
    let mut curves = Curves::default();

    for n in 1..=iterations {
        while changes.next_if(|&at| at <= n).is_some() {
            modes.iter_mut().for_each(Moments::jump);
            still = 0;
        }
        if still < STILL_STEPS {
            std::mem::swap(&mut weighted, &mut previous);
            weighted.fill(0.0);
            for moments in &mut modes {
                if setting.random_walk > 0.0 {
                    moments.walk(setting.random_walk);
                }
                for (sum, deviation) in weighted.iter_mut().zip(&moments.deviation) {
                    *sum += moments.mode.eigenvalue * deviation;
                }
            }
            emse = 0.0;
            for k in 0..nodes {
                let excess = setting.input_variance[k] * weighted[k];
                mse[k] = excess + setting.noise_variance[k];
                emse += excess;
            }
            emse /= nodes as f64;
        }

        let mut retuned = sampling.update(n, &mse, &mut probability);
        if let Some(stage) = setting.step_size.starting_at(n) {
            (step_size, retuned) = (stage, true);
        }
        if retuned {
            for moments in &mut modes {
                moments.adaptation.set(setting, &moments.mode, step_size, &probability);
                if still >= STILL_STEPS && setting.random_walk > 0.0 {
                    moments.walk(setting.random_walk);
                }
            }
            (sampled, still) = (mean(&probability), 0);
        }

        if still < STILL_STEPS {
            nmsd = 0.0;
            for moments in &mut modes {
                moments.advance(simd, &weighted, &columns, &mut scratch, progress)?;
                if n % FLUSH_INTERVAL == 0 {
                    moments.flush();
                }
                nmsd += mean(match setting.order {
                    Order::AdaptThenCombine => &moments.deviation,
                    Order::CombineThenAdapt => &moments.adapted,
                });
            }
            let unmoved = weighted.iter().zip(&previous).all(|(new, old)| (new - old).abs() <= ROUNDING * new);
            still = if unmoved { still + 1 } else { 0 };
        }
        for moments in &mut modes {
            moments.advance_means(setting, progress)?;
        }

        let nmse = emse + noise;
        if !(nmsd + nmse).is_finite() || nmse > DIVERGED * (scale + walk_power * n as f64) {
            curves.diverged = true;
            break;
        }
        curves.nmsd.push(nmsd);
        curves.nmse.push(nmse);
        curves.emse.push(emse);
        curves.sampled.push(sampled);
        progress.step();
        progress.work(100 + 10 * nodes + setting.weights.values().len())?;
    }
    progress.report()?;
    Ok(curves)
}

/// The network's mean of E{d²}, for the strongest of the listed systems.
fn desired_power(setting: &Setting, modes: &[Moments]) -> f64 {
    let power = |system| modes.iter().map(|Moments { mode, .. }| mode.eigenvalue * mode.energy(system)).sum();
    let strongest = (0..=setting.changes.len()).map(power).fold(0.0, f64::max);
    mean(&setting.input_variance) * strongest + mean(&setting.noise_variance)
}

#[cfg(test)]
mod tests {
    use difflab_topology::{Weights, generate};

    use super::*;
    use crate::{Schedule, Update};

    #[test]
    fn every_simd_level_gives_the_same_bits() {
        let per_node = |scale: f64| (0..35).map(|k| scale * f64::from(5 + k % 6)).collect::<Vec<_>>();
        let setting = Setting {
            weights: Weights::uniform(&generate::grid(5, 7).unwrap().graph),
            order: Order::AdaptThenCombine,
            update: Update::Lms,
            step_size: Schedule::constant(per_node(0.01)),
            input_variance: per_node(0.13),
            correlation: 0.6,
            noise_variance: per_node(0.001),
            system: vec![0.3, -0.5, 0.7],
            changes: vec![(50, vec![0.1, 0.2, 0.3])],
            random_walk: 1e-6,
        };
        let probability = Schedule::constant(per_node(0.09));
        let curves = |level| {
            let progress = &mut Progress::new(&|_| true);
            dispatch!(level, simd => run_with(simd, &setting, &mut &probability, 200, progress)).unwrap()
        };
        assert_eq!(curves(Level::new()), curves(Level::baseline()));
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = Level::new().as_avx2() {
            assert_eq!(curves(Level::Avx2(avx2)), curves(Level::baseline()));
        }
    }
}
