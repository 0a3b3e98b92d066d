//! The first and second moments of the weight errors along one mode, and how they move when the system does.

use fearless_simd::Simd;

use super::covariance::{Columns, Covariance, Scratch};
use crate::Setting;
use crate::adaptation::Adaptation;
use crate::modes::Mode;
use crate::progress::{Cancelled, Progress};
use crate::setting::dot;

/// Values below this are set to zero, because a decay that reaches subnormal numbers is many times slower.
const NEGLIGIBLE: f64 = 1e-280;

pub struct Moments {
    pub mode: Mode,
    pub adaptation: Adaptation,
    /// B.
    covariance: Covariance,
    /// The diagonal of B.
    pub deviation: Vec<f64>,
    /// The diagonal of the latest X.
    pub adapted: Vec<f64>,
    /// The mean error per node, for each coordinate of the mode. Only a change of system needs it.
    means: Vec<Vec<f64>>,
    /// Which of the mode's systems is in force.
    system: usize,
}

impl Moments {
    /// The moments of w(0) = 0.
    pub fn new(mode: Mode, nodes: usize) -> Self {
        let energy = mode.energy(0);
        let mut covariance = Covariance::zeros(nodes);
        covariance.update(|_, _, _| energy);
        let means = match mode.systems.len() {
            1 => Vec::new(),
            _ => mode.systems[0].iter().map(|&tap| vec![tap; nodes]).collect(),
        };
        let (deviation, adapted) = (vec![energy; nodes], vec![energy; nodes]);
        Self { mode, adaptation: Adaptation::default(), covariance, deviation, adapted, means, system: 0 }
    }

    /// One step of the random walk, which every node's error shares.
    #[inline(always)]
    pub fn walk(&mut self, variance: f64) {
        let energy = self.mode.dimension * variance;
        self.covariance.update(|_, _, entry| entry + energy);
        self.deviation.iter_mut().for_each(|entry| *entry += energy);
    }

    /// The jump by Δ to the next system: `B[i][j]` gains Δᵀ(m_i + m_j) + ‖Δ‖², and each mean error m gains Δ.
    pub fn jump(&mut self) {
        let (old, new) = (&self.mode.systems[self.system], &self.mode.systems[self.system + 1]);
        let jump: Vec<f64> = new.iter().zip(old).map(|(new, old)| new - old).collect();
        let mut gain = vec![dot(&jump, &jump) / 2.0; self.deviation.len()];
        for (means, delta) in self.means.iter_mut().zip(&jump) {
            for (gain, mean) in gain.iter_mut().zip(means) {
                *gain += delta * *mean;
                *mean += delta;
            }
        }
        // A jump onto the estimates cancels B, and rounding must not leave a negative power.
        self.covariance.update(|i, j, entry| match entry + (gain[i] + gain[j]) {
            sum if i == j && sum < 0.0 => 0.0,
            sum => sum,
        });
        self.deviation = (0..gain.len()).map(|k| self.covariance.diagonal(k)).collect();
        self.system += 1;
        if self.system + 1 == self.mode.systems.len() {
            self.means.clear();
        }
    }

    /// Adapts and combines, given D per node.
    #[inline(always)]
    pub fn advance<S: Simd>(
        &mut self,
        simd: S,
        weighted: &[f64],
        columns: &Columns,
        scratch: &mut Scratch,
        progress: &mut Progress,
    ) -> Result<(), Cancelled> {
        let keep = &self.adaptation.keep;
        for k in 0..weighted.len() {
            let deviation = self.deviation[k];
            self.adapted[k] = keep[k] * keep[k] * deviation + self.adaptation.added(k, deviation, weighted[k]);
        }
        self.covariance.advance(simd, (keep, &self.adapted), columns, scratch, progress)?;
        for (k, deviation) in self.deviation.iter_mut().enumerate() {
            *deviation = self.covariance.diagonal(k);
        }
        Ok(())
    }

    /// m ← Cᵀ (a ∘ m).
    pub fn advance_means(&mut self, setting: &Setting, progress: &mut Progress) -> Result<(), Cancelled> {
        for means in &mut self.means {
            let adapted: Vec<f64> = means.iter().zip(&self.adaptation.keep).map(|(mean, keep)| mean * keep).collect();
            for (k, mean) in means.iter_mut().enumerate() {
                *mean = flushed(setting.combined(&adapted, k));
            }
            progress.work(4 * setting.weights.values().len())?;
        }
        Ok(())
    }

    /// Zeroes what has decayed to nothing.
    #[inline(always)]
    pub fn flush(&mut self) {
        self.covariance.update(|_, _, entry| flushed(entry));
        self.deviation.iter_mut().for_each(|entry| *entry = flushed(*entry));
    }
}

#[inline(always)]
fn flushed(value: f64) -> f64 {
    if value.abs() < NEGLIGIBLE { 0.0 } else { value }
}
