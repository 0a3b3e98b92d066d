//! The first and second moments of the [vectors](super::layout) along one mode.

use fearless_simd::{Level, dispatch};

use super::covariance::{Covariance, Map, Scratch};
use super::layout::{Jump, Layout, Sum};
use crate::modes::Mode;
use crate::progress::{Cancelled, Progress};

/// Values below this are set to zero, because a decay that reaches subnormal numbers is many times slower.
const NEGLIGIBLE: f64 = 1e-280;

pub struct Moments {
    pub mode: Mode,
    /// B, with a row for each tap of the mode and each vector.
    pub covariance: Covariance,
    /// The means of those rows, each with all copies of the mode. Only a formula and a change of system need them.
    pub means: Vec<f64>,
    /// A matrix of as many rows, which each step multiplies as it does the means. It is mostly empty.
    pub passengers: Vec<f64>,
    room: Vec<f64>,
    /// What chance adds to B in the present step, beside what the step's mean does.
    pub added: Vec<(usize, usize, f64)>,
}

impl Moments {
    pub fn zeros(mode: Mode, layout: Layout) -> Self {
        let rows = layout.vectors() * mode.taps;
        Self {
            covariance: Covariance::zeros(rows),
            means: vec![0.0; rows * mode.copies],
            passengers: Vec::new(),
            room: Vec::new(),
            added: Vec::new(),
            mode,
        }
    }

    /// The mean product of one tap of a sum and one of another, over all copies of the mode.
    #[inline(always)]
    pub fn product(&self, (a, tap): (&Sum, usize), (b, other_tap): (&Sum, usize)) -> f64 {
        let (taps, mut sum) = (self.mode.taps, 0.0);
        for &(i, left) in a.terms() {
            for &(j, right) in b.terms() {
                sum += left * right * self.covariance.get(i * taps + tap, j * taps + other_tap);
            }
        }
        sum
    }

    /// This mode's part of E{aᵀb}.
    #[inline(always)]
    pub fn inner(&self, a: &Sum, b: &Sum) -> f64 {
        (0..self.mode.taps).map(|tap| self.product((a, tap), (b, tap))).sum()
    }

    /// ‖E{a}‖², for white input.
    pub fn squared_mean(&self, a: &Sum) -> f64 {
        let copies = self.mode.copies;
        let mean =
            |copy: usize| a.terms().iter().map(|&(i, factor)| factor * self.means[i * copies + copy]).sum::<f64>();
        (0..copies).map(mean).map(|mean| mean * mean).sum()
    }

    /// One step of each cluster's random walk.
    pub fn walk(&mut self, layout: Layout, clusters: usize, variance: f64) {
        let (energy, taps) = (self.mode.copies as f64 * variance, self.mode.taps);
        if taps == 1 && !layout.has_systems() {
            return self.covariance.update(|_, _, entry| entry + energy);
        }
        self.covariance.update(|i, j, entry| match i % taps == j % taps {
            true => entry + energy * layout.walk(clusters, i / taps, j / taps),
            false => entry,
        });
    }

    /// Adds the jump's constants Δ: B gains Δmᵀ + mΔᵀ + ΔΔᵀ, and the means m gain Δ.
    pub fn shift(&mut self, jump: &Jump) {
        let (taps, constants) = (self.mode.taps, self.mode.coordinates(&jump.constants));
        let place = |row: usize| jump.places[row / taps] * taps + row % taps;
        let mut gains = vec![vec![0.0; jump.places.len() * taps]; jump.constants.len() * taps];
        for (row, means) in self.means.chunks_exact_mut(self.mode.copies).enumerate() {
            for (mean, constants) in means.iter_mut().zip(&constants) {
                let halfway = *mean + constants[place(row)] / 2.0;
                gains.iter_mut().zip(constants).for_each(|(gains, constant)| gains[row] += constant * halfway);
                *mean += constants[place(row)];
            }
        }
        // A jump onto the estimates cancels B, and rounding must not leave a negative power.
        self.covariance.update(|i, j, entry| match entry + (gains[place(i)][j] + gains[place(j)][i]) {
            sum if i == j && sum < 0.0 => 0.0,
            sum => sum,
        });
    }

    /// B ← A B Aᵀ plus what has been added, and m ← A m.
    pub fn advance(
        &mut self,
        map: &Map,
        (level, scratch): (Level, &mut Scratch),
        progress: &mut Progress,
    ) -> Result<(), Cancelled> {
        dispatch!(level, simd => self.covariance.transform(simd, map, scratch, progress))?;
        for (i, j, added) in self.added.drain(..) {
            *self.covariance.get_mut(i, j) += added;
        }
        for matrix in [&mut self.means, &mut self.passengers].into_iter().filter(|matrix| !matrix.is_empty()) {
            map.multiply(matrix, &mut self.room);
            std::mem::swap(matrix, &mut self.room);
            progress.work(map.size() * matrix.len() / map.rows().count())?;
        }
        Ok(())
    }

    /// Zeroes what has decayed to nothing.
    pub fn flush(&mut self) {
        self.means.iter_mut().for_each(|mean| *mean = if mean.abs() < NEGLIGIBLE.sqrt() { 0.0 } else { *mean });
        self.covariance.update(|_, _, entry| flushed(entry));
    }
}

#[inline(always)]
fn flushed(value: f64) -> f64 {
    if value.abs() < NEGLIGIBLE { 0.0 } else { value }
}
