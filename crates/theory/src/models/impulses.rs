//! What impulses do to DTRAS.
//!
//! One instant of sampling takes γ off the sum of eq. (10). What an impulse adds beyond that is a *spike*: the node that
//! measured it samples again at once, so it counts for one instant, and lifts α above 0 at all who hear it. They then
//! sample until α is back, and so undo much of what the impulse did to their estimates.

use std::f64::consts::FRAC_2_PI;

use super::dtras::ALPHA_MAX;
use crate::Setting;

/// The instants for which a disturbance is followed through the network.
const FOLLOWED: usize = 64;

/// E{max(0, x − `level`)}, for x chi-square of one degree.
pub fn beyond(level: f64) -> f64 {
    if level > 1000.0 {
        return 0.0;
    }
    (1.0 - level) * libm::erfc((level / 2.0).sqrt()) + (FRAC_2_PI * level).sqrt() * libm::exp(-level / 2.0)
}

/// The share of a spike that counts at a node whose α is above 0, if it would lift that by `jump` in the mean.
pub fn unclipped(jump: f64, alpha: f64) -> f64 {
    if jump > 0.0 { 1.0 - beyond((ALPHA_MAX - alpha) / jump) } else { 1.0 }
}

/// How many times its size a spike counts at a node whose α is 0.
///
/// α jumps by J = `jump` × x with the slope φ′(0), and sinks with the smaller slopes up there. Since 1/φ′ is
/// proportional to 1 + cosh α, that takes as long as (J + sinh J)/2 would with the first slope.
pub fn amplification(jump: f64) -> f64 {
    const POINTS: u32 = 16;
    if jump < 1e-6 {
        return 1.0;
    }
    let counted = |size: f64| (size + libm::sinh(size)) / 2.0;
    // The midpoint rule on the normal variable under x, up to where α is clipped.
    let end = (ALPHA_MAX / jump).sqrt().min(7.0);
    let (step, normal) = (end / f64::from(POINTS), |point: u32| (f64::from(point) + 0.5) * end / f64::from(POINTS));
    let below: f64 = (0..POINTS).map(normal).map(|z| counted(jump * z * z) * libm::exp(-z * z / 2.0)).sum();
    (below * step * FRAC_2_PI.sqrt() + counted(ALPHA_MAX) * libm::erfc(end / 2.0_f64.sqrt())) / jump
}

/// How long a disturbance of one node's estimate stays among those who hear that node, as combining spreads it.
pub struct Stay(Vec<f64>);

impl Stay {
    pub fn new(setting: &Setting, node: usize) -> Self {
        let hearers = setting.weights.graph().neighbourhood(node);
        let mut shares: Vec<f64> = (0..setting.nodes()).map(|k| f64::from(k == node)).collect();
        let mut sums = vec![0.0];
        for instant in 0..FOLLOWED {
            shares = (0..shares.len()).map(|k| setting.combined(&shares, k)).collect();
            let near: f64 = hearers.iter().map(|&k| shares[k as usize]).sum();
            sums.push(sums[instant] + near / shares.iter().sum::<f64>().max(f64::MIN_POSITIVE));
        }
        Self(sums)
    }

    /// The sum over so many instants of the share that is still there.
    fn over(&self, instants: f64) -> f64 {
        let whole = (instants as usize).min(FOLLOWED - 1);
        self.0[whole] + (instants - whole as f64) * (self.0[whole + 1] - self.0[whole])
    }

    /// The share of the impulses' harm that the samples which they provoke undo, each by its `pull`. An impulse of x times
    /// the mean power provokes x × `burst` samples, and does harm in proportion to x, which makes 3 the typical x.
    pub fn healed(&self, burst: f64, pull: f64) -> f64 {
        let growth = 1.0 + 4.0 * pull.max(0.0) * self.over(3.0 * burst) / 3.0;
        1.0 - 1.0 / (growth * growth.sqrt())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_jumps_count_as_they_are_and_huge_ones_as_the_way_down_from_the_top() {
        assert!((beyond(0.0) - 1.0).abs() < 1e-15 && (beyond(1.0) - 0.483_941_449).abs() < 1e-9);
        assert!((amplification(1e-3) - 1.0).abs() < 1e-4 && unclipped(1e-3, 1.0) == 1.0);
        assert!((amplification(1e9) * 1e9 / (2.0 + libm::sinh(4.0) / 2.0) - 1.0).abs() < 1e-3);
    }
}
