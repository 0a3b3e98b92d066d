//! Whether a simulated curve has a steady level that can be published, and if not, why.
//!
//! Lack of a visible trend is not enough. The curve must show that it has forgotten its start, and its mean over the
//! window must be precise. `cargo xtask verdicts` measures how often the thresholds here lead to a wrong verdict.

use std::ops::Range;

use difflab_algorithms::{AlgorithmTally, Pairs, Rate};

use super::Reason;
use super::arrival::arrival;
use super::curves::Curve;
use super::statistics::{DECIBELS_PER_NEPER, decibels, mean, student};

/// The fewest runs whose scatter is a usable measure of noise.
const ENOUGH_RUNS: usize = 8;
/// How far the level may be from each of its twins', in dB, beyond noise. A twin with fresh state has more to forget.
const TWIN_GAPS: [f64; 2] = [0.3, 0.6];
/// The most that noise may excuse of such a gap, in dB.
const TWIN_NOISE: f64 = 0.5;
/// A change between the window's halves that is too small to matter, in dB.
const SMALL_TREND: f64 = 0.1;
/// How often noise may pass for a trend.
const FALSE_TREND: f64 = 0.001;
/// The largest standard error of a steady level, in dB. Where there are bursts it is understated, and half as much.
const MAX_ERROR: f64 = 0.6;
/// How far a steady level may plausibly be from that of the longer stretch before it, in dB.
const MAX_DOUBT: f64 = 1.0;

/// A simulated curve that reaches the last instant, with what else was measured in its runs.
pub(super) struct Evidence<'a> {
    pub curve: &'a Curve,
    pub tally: &'a AlgorithmTally,
    pub runs: usize,
    pub rate: Rate,
    /// Places in the curve, counted from 0. The last planned change is not after the window's start.
    pub window: Range<usize>,
    pub last_change: usize,
}

/// What is known of a curve that has settled.
pub(super) struct Settled {
    /// The place at which it arrives at its level.
    pub arrival: Option<usize>,
    /// Whether rare bursts make the scatter between runs understate the uncertainty of its means.
    pub has_bursts: bool,
}

impl Evidence<'_> {
    pub fn verdict(&self) -> Result<Settled, Reason> {
        let require = |holds: bool, reason: Reason| if holds { Ok(()) } else { Err(reason) };
        require(!self.in_window(&self.curve.nmse).is_nan(), Reason::NoSamples)?;
        require(!self.is_still_sampling(), Reason::StillSampling)?;
        let has_met_twins = self.tally.twins.iter().zip(TWIN_GAPS).all(|(&twin, gap)| has_met(twin, gap));
        require(has_met_twins, Reason::StartRemembered)?;
        require(!self.trends(), Reason::Trend)?;

        let since_change = self.last_change..self.window.end;
        let margin = self.curve.margin.get(since_change.clone()).filter(|_| self.runs >= ENOUGH_RUNS);
        let window_start = self.window.start - self.last_change;
        let arrival = arrival(&self.curve.level()[since_change], margin.unwrap_or_default(), window_start);
        // After twice that time, no trace of the transient is left.
        let calm = self.last_change + arrival.map_or(window_start, |place| (2 * place).min(window_start));
        let has_bursts = self.has_bursts(calm..self.window.end);
        if has_bursts {
            let windows = self.curve.level()[calm..self.window.end].rchunks(self.window.len());
            let highest =
                windows.map(|window| window.iter().sum::<f64>() / self.window.len() as f64).fold(0.0, f64::max);
            let doubt = decibels(highest / self.in_window(self.curve.level()));
            require(doubt <= MAX_DOUBT && self.error_between_runs() <= MAX_ERROR / 2.0, Reason::Bursts)?;
        }
        require(self.error_between_runs() <= MAX_ERROR, Reason::Noisy)?;
        require(self.runs >= ENOUGH_RUNS || self.agrees_with_longer_stretch(), Reason::Noisy)?;
        Ok(Settled { arrival: arrival.map(|place| self.last_change + place), has_bursts })
    }

    fn in_window(&self, values: &[f64]) -> f64 {
        mean(&values[self.window.clone()])
    }

    /// Whether AS or DTRAS has yet to stop sampling, with an error small enough that it will.
    fn is_still_sampling(&self) -> bool {
        let [sampled, nmse] = [&self.curve.sampled, &self.curve.nmse].map(|values| self.in_window(values));
        matches!(self.rate, Rate::FallsBelow(power) if sampled > 0.99 && nmse < power)
    }

    /// Whether the level changes between the halves of the window by more than noise.
    fn trends(&self) -> bool {
        let (change, error) = self.tally.steady.trend.mean_and_error(self.runs);
        let noise = error * student(FALSE_TREND, self.runs - 1);
        self.runs >= ENOUGH_RUNS && change.abs() > noise.max(SMALL_TREND / DECIBELS_PER_NEPER)
    }

    /// The standard error of the level in dB, or 0 if the runs cannot tell.
    fn error_between_runs(&self) -> f64 {
        let (level, error) = self.tally.steady.nmsd.mean_and_error(self.runs);
        (DECIBELS_PER_NEPER * error / level).max(0.0)
    }

    /// With few runs, the curve itself must show that the window's mean is precise. That mean is set beside the one over
    /// two or three windows' length, whose own error follows from how its pieces scatter.
    fn agrees_with_longer_stretch(&self) -> bool {
        let (level, length) = (self.curve.level(), self.window.len());
        let available = self.window.end - self.last_change;
        [2, 3].into_iter().any(|windows| {
            let stretch = &level[self.window.end - (windows * length).min(available)..self.window.end];
            let offset = decibels(self.in_window(level) / mean(stretch)).abs();
            // Long pieces show slow scatter, and short ones how long it lasts.
            [4 * windows, 16 * windows].into_iter().all(|pieces| offset + margin(stretch, pieces) <= MAX_DOUBT)
        })
    }

    /// Whether a few instants or a few runs carry much of the scatter of the NMSD over these places.
    fn has_bursts(&self, places: Range<usize>) -> bool {
        if self.curve.nmsd.is_empty() {
            return false;
        }
        let (sums, runs) = (&self.tally.curve[places], self.runs as f64);
        let level = self.tally.steady.nmsd.sum / runs;
        let squares = || sums.iter().map(|sums| sums.nmsd.squares / (level * level));
        let (peak, total) = (squares().fold(0.0, f64::max), squares().sum::<f64>());
        // Gaussian deviations have a mean square of at most 3 in these units, and hardly ever reach 16 times their mean.
        let has_spike = peak > 16.0 * 16.0 && peak > 0.02 * total;
        let is_heavy = total > 3.0 * runs * sums.len() as f64;
        has_spike || (is_heavy && self.skewness() > 0.2 * runs.sqrt())
    }

    /// Of the runs' mean NMSD in the window.
    fn skewness(&self) -> f64 {
        let (steady, runs) = (&self.tally.steady, self.runs as f64);
        let [first, second, third] = [steady.nmsd.sum, steady.nmsd.squares, steady.cubes].map(|sum| sum / runs);
        let variance = second - first * first;
        (third - 3.0 * first * second + 2.0 * first * first * first) / (variance * variance.sqrt())
    }
}

/// Whether the level is within `gap` dB of that of a twin which started at the answer.
fn has_met(twin: Pairs, gap: f64) -> bool {
    let (ratio, error) = twin.ratio_and_error();
    let noise = if error.is_nan() { 0.0 } else { (2.0 * DECIBELS_PER_NEPER * error).min(TWIN_NOISE) };
    decibels(ratio).abs() <= gap + noise
}

/// Half the 95% interval of the mean of a stretch, in dB, from the means of its pieces, each of which may resemble the
/// last. It is infinite if too few of them are defined.
fn margin(stretch: &[f64], pieces: usize) -> f64 {
    let means =
        (0..pieces).map(|piece| mean(&stretch[piece * stretch.len() / pieces..(piece + 1) * stretch.len() / pieces]));
    let means: Vec<f64> = means.filter(|mean| !mean.is_nan()).collect();
    let (level, count) = (mean(&means), means.len() as f64);
    let deviations: Vec<f64> = means.iter().map(|mean| mean / level - 1.0).collect();
    let squares: f64 = deviations.iter().map(|deviation| deviation * deviation).sum();
    let products: f64 = deviations.windows(2).map(|pair| pair[0] * pair[1]).sum();
    // A short series understates its correlation r by about (1 + 3r) / count.
    let measured = if squares > 0.0 { products / squares } else { 0.0 };
    let correlation = (measured + (1.0 + 3.0 * measured) / count).clamp(0.0, 1.0);
    let independent = (count * (1.0 - correlation) / (1.0 + correlation)).max(2.0);
    if means.len() < 4 {
        return f64::INFINITY;
    }
    let error = (squares / count / (independent - 1.0)).sqrt();
    student(0.05, independent.round() as usize - 1) * DECIBELS_PER_NEPER * error
}
