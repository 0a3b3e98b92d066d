//! Whether a simulated curve has a steady level that can be published, and if not, why.
//!
//! Lack of a visible trend is not enough. The curve must show that it has forgotten its start, and its mean over the
//! window must be precise. `cargo xtask verdicts` measures how often the thresholds here lead to a wrong verdict.

use std::ops::Range;

use difflab_algorithms::{AlgorithmTally, Generated, Level, Rate, Signals, Source, TwinKind, TwinTally};

use super::arrival::arrival;
use super::curves::Means;
use crate::Reason;
use crate::statistics::{DECIBELS_PER_NEPER, decibels, mean, student};

/// The fewest runs whose scatter is a usable measure of noise.
const ENOUGH_RUNS: usize = 8;
/// The most that noise may excuse of the gap to a twin, in dB.
const TWIN_NOISE: f64 = 0.6;
/// With few runs, levels can agree by chance. So the twin's must also be this near at each instant, on average.
const TWIN_DISTANCE: f64 = 0.15;
/// A change between the window's halves that is too small to matter, in dB.
const SMALL_TREND: f64 = 0.1;
/// How often noise may pass for a trend.
const FALSE_TREND: f64 = 0.001;
/// The largest standard error of a steady level, in dB. Bursts make it an understatement.
const MAX_ERROR: f64 = 0.6;
const MAX_ERROR_WITH_BURSTS: f64 = 0.45;
/// The same, where the curve before the window confirms the level.
const MAX_CONFIRMED_ERROR: f64 = 0.9;
/// A level that is this share of the first is decided by rounding.
pub const ROUNDING_FLOOR: f64 = 1e-25;
/// How far a steady level may plausibly be from that of the longer stretch before it, in dB.
const MAX_DOUBT: f64 = 0.9;

/// A simulated curve that reaches the last instant, with what else was measured in its runs.
pub(super) struct Evidence<'a> {
    pub signals: &'a Signals,
    pub means: &'a Means,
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
        require(!self.in_window(&self.means.nmse).is_nan(), Reason::NoSamples)?;
        require(!self.is_still_sampling(), Reason::StillSampling)?;
        let highest = self.level()[..self.window.end].iter().copied().fold(0.0, f64::max);
        require(self.in_window(self.level()) > ROUNDING_FLOOR * highest, Reason::Rounding)?;
        require(self.tally.twins.iter().all(|twin| has_met(twin, self.error_between_runs())), Reason::StartRemembered)?;
        let is_near = |twin: &TwinTally| twin.distance <= TWIN_DISTANCE * twin.levels.sides[0].sum;
        require(self.runs >= ENOUGH_RUNS || self.tally.twins.first().is_some_and(is_near), Reason::Noisy)?;
        require(!self.trends(), Reason::Trend)?;

        let since_change = self.last_change..self.window.end;
        let margin = self.means.margin.get(since_change.clone()).filter(|_| self.runs >= ENOUGH_RUNS);
        let window_start = self.window.start - self.last_change;
        let arrival = arrival(&self.level()[since_change], margin.unwrap_or_default(), window_start);
        // After twice that time, no trace of the transient is left.
        let calm = self.last_change + arrival.map_or(window_start, |place| (2 * place).min(window_start));
        let has_bursts = self.has_bursts(calm..self.window.end);
        if has_bursts {
            let windows = self.level()[calm..self.window.end].rchunks(self.window.len());
            let highest =
                windows.map(|window| window.iter().sum::<f64>() / self.window.len() as f64).fold(0.0, f64::max);
            let doubt = decibels(highest / self.in_window(self.level()));
            require(doubt <= MAX_DOUBT && self.error_between_runs() <= MAX_ERROR_WITH_BURSTS, Reason::Bursts)?;
        }
        require(self.is_precise(), Reason::Noisy)?;
        Ok(Settled { arrival: arrival.map(|place| self.last_change + place), has_bursts })
    }

    fn level(&self) -> &[f64] {
        self.means.of(self.signals.level())
    }

    fn in_window(&self, values: &[f64]) -> f64 {
        mean(&values[self.window.clone()])
    }

    /// Whether AS or DTRAS has yet to stop sampling at some node, with an error small enough that it will, or is only
    /// just stopping.
    fn is_still_sampling(&self) -> bool {
        let Rate::FallsBelow(power) = self.rate else { return false };
        let never_stops = self.tally.nodes.iter().any(|node| node.sampled / self.runs as f64 > 0.99);
        let (early, late) = self.means.sampled[self.window.clone()].split_at(self.window.len() / 2);
        (never_stops && self.in_window(&self.means.nmse) < power) || mean(early) > 1.2 * mean(late) + 0.05
    }

    fn is_precise(&self) -> bool {
        let error = self.error_between_runs();
        let has_met_impulses = match &self.signals.source {
            Source::Generated(generated) => self.error_from_impulses(generated) <= MAX_ERROR,
            Source::Recorded(_) => true,
        };
        let runs_agree = self.runs >= ENOUGH_RUNS && error <= MAX_ERROR;
        has_met_impulses && (runs_agree || (error <= MAX_CONFIRMED_ERROR && self.agrees_with_longer_stretch()))
    }

    /// The standard error of the noise power in the window, in dB, that comes from impulses. It is known, so it counts
    /// even if no run has met one.
    fn error_from_impulses(&self, signals: &Generated) -> f64 {
        let Some(impulses) = &signals.noise.impulses else { return 0.0 };
        let variance: f64 = impulses.variance.iter().map(|power| 3.0 * impulses.probability * power * power).sum();
        let error = (variance / (self.runs * self.window.len()) as f64).sqrt();
        (DECIBELS_PER_NEPER * error / signals.noise.power(self.window.end).iter().sum::<f64>()).max(0.0)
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

    /// Where the runs cannot, the curve itself may show that the window's mean is precise. That mean is set beside the
    /// one over two or three windows' length, whose own error follows from how its pieces scatter.
    fn agrees_with_longer_stretch(&self) -> bool {
        let (level, length) = (self.level(), self.window.len());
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
        if self.signals.level() == Level::Nmse {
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

/// Whether a twin has come to the algorithm's level. A gap that noise excuses may still be real, and then adds to the
/// level's own error, so the larger that is, the less is excused.
fn has_met(twin: &TwinTally, level_error: f64) -> bool {
    let (ratio, error) = twin.levels.ratio_and_error();
    let noise =
        if error.is_nan() { 0.0 } else { (2.0 * DECIBELS_PER_NEPER * error).min(TWIN_NOISE - level_error).max(0.0) };
    let allowed = match twin.kind {
        TwinKind::FromAnswer => 0.4 + noise,
        TwinKind::Displaced => 0.6 + noise,
        // State that creeps may have far to go. Only state that has no effect, such as a counter, may stay apart.
        TwinKind::FreshState | TwinKind::FreshClock if twin.state_kept > 0.5 => 0.001,
        // A level that follows n may have far to go too.
        TwinKind::FreshClock => 0.2 + noise,
        // The state has arrived, and the first twin answers for the rest.
        TwinKind::FreshState if twin.state_kept < 0.005 => return true,
        TwinKind::FreshState => 0.7 + noise,
    };
    decibels(ratio).abs() <= allowed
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
