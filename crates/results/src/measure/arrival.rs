//! `settle_n`: where a curve arrives within 1 dB of its steady level, to stay.
//!
//! A noisy curve touches that band by luck long before, and leaves it by chance long after. So the curve is averaged
//! over as many instants as its noise needs, but no more than a fifth of those since the last change. It has *left* the
//! band only where it lies 1 dB beyond anything that the same average does in the steady window, or
//! in the curve's last fifth if that is longer.

use std::ops::Range;

use crate::statistics::mean;

/// 1 dB.
const BAND: f64 = 1.258_925_411_794_167_3;
/// An average is smooth enough once it scatters by no more than this share of the level: about 0.3 dB.
const SMOOTH: f64 = 0.07;

/// The place of the arrival in `level`, which runs from the last change to the end of the steady window. That window
/// starts at `window_start`. `margin` is empty, or half the width of each value's interval.
///
/// `None` means that the window itself strays from its mean.
pub(super) fn arrival(level: &[f64], margin: &[f64], window_start: usize) -> Option<usize> {
    let (averages, margins) = (Averages::new(level), Averages::new(margin));
    let (steady, window) = (mean(&level[window_start..]), window_start.min(level.len() - level.len() / 5)..level.len());

    // The range of the window's averages over 1, 2, 4, … instants.
    let mut ranges: Vec<[f64; 2]> = Vec::new();
    loop {
        let width = 1 << ranges.len();
        let (mut range, mut scatter, mut count) = ([steady; 2], 0.0, 0.0);
        let all = (window.start..=window.end - width).map(|at| averages.over(at..at + width));
        for average in all.filter(|average| !average.is_nan()) {
            range = [range[0].min(average), range[1].max(average)];
            (scatter, count) = (scatter + (average - steady) * (average - steady), count + 1.0);
        }
        ranges.push(range);
        if (scatter / count).sqrt() <= SMOOTH * steady || 4 * width > window.len() {
            break;
        }
    }

    let order = |at: usize| ((at / 5).max(1).ilog2() as usize).min(ranges.len() - 1);
    let around = |at: usize| {
        let width = 1 << order(at);
        let start = (at - width / 2).min(level.len() - width);
        start..start + width
    };
    let has_left = |&at: &usize| {
        let (average, [lowest, highest]) = (averages.over(around(at)), ranges[order(at)]);
        // A burst in one of many runs lifts the mean, and widens its interval as much.
        let is_burst = || !margin.is_empty() && average - margins.over(around(at)) < steady;
        (average > highest * BAND && !is_burst()) || average < lowest / BAND
    };
    let after = (0..window.start).rfind(has_left).map_or(0, |at| at + 1);
    (after..level.len()).find(|&at| (steady / BAND..=steady * BAND).contains(&averages.over(around(at))))
}

/// Means over any stretch of a curve, which leave out what is undefined.
struct Averages {
    /// The sum and the count from each place to the end. Summed from there, small late values keep their digits.
    tails: Vec<[f64; 2]>,
}

impl Averages {
    fn new(values: &[f64]) -> Self {
        let mut tails = vec![[0.0; 2]; values.len() + 1];
        for (at, &value) in values.iter().enumerate().rev() {
            let [sum, count] = tails[at + 1];
            tails[at] = if value.is_nan() { [sum, count] } else { [sum + value, count + 1.0] };
        }
        Self { tails }
    }

    fn over(&self, places: Range<usize>) -> f64 {
        let ([sum, count], [later_sum, later_count]) = (self.tails[places.start], self.tails[places.end]);
        (sum - later_sum) / (count - later_count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_smooth_curve_arrives_where_it_last_enters_the_band() {
        // It falls through its final level, and comes back from below.
        let curve = |n: usize| 1.0 + 100.0 * libm::exp(-(n as f64) / 10.0) - 0.9 * libm::exp(-(n as f64) / 200.0);
        let level: Vec<f64> = (0..4000).map(curve).collect();
        let expected = (200.0 * libm::log(0.9 / (1.0 - 1.0 / BAND))).ceil() as usize;
        assert_eq!(arrival(&level, &[], 3200), Some(expected));
    }

    #[test]
    fn a_burst_in_one_run_is_no_departure() {
        let (mut level, mut margin) = (vec![1.0; 1000], vec![0.05; 1000]);
        level[..40].fill(5.0);
        (level[500], margin[500]) = (9.0, 16.0);
        assert_eq!(arrival(&level, &margin, 800), Some(40));
        assert_eq!(arrival(&level, &[0.05; 1000], 800), Some(501));
    }
}
