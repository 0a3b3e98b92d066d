//! A function of a few numbers, computed on a grid only where it is needed, and linear in between.
//!
//! The grid is that of the floating-point numbers with few digits. It needs no range and no scale, holds 0 and the small
//! whole numbers, and is exact for a linear function.

use rustc_hash::FxHashMap;

/// The most numbers that a function takes.
pub const MAX_ARGUMENTS: usize = 6;
/// The bits of a number below those of the grid, for 8 points to the octave, and for 64 where the function has kinks.
const SMOOTH_BITS: u32 = 49;
const FINE_BITS: u32 = 46;

/// A table that has grown to so many values starts afresh.
const MAX_VALUES: usize = 1 << 20;

#[derive(Default)]
pub struct Table {
    /// Where each corner's values start.
    corners: FxHashMap<u128, usize>,
    values: Vec<f64>,
    /// How many corners have been computed.
    pub computed: usize,
}

impl Table {
    /// Puts the function's values at a point in `out`. It is `smooth` in so many first numbers, and `compute` gives the
    /// values at a corner of the grid.
    pub fn read(
        &mut self,
        (point, smooth): (&[f64], usize),
        out: &mut [f64],
        mut compute: impl FnMut(&[f64]) -> Vec<f64>,
    ) {
        let (mut corner, mut steps) = ([0.0; MAX_ARGUMENTS], [(0.0, 0, 0.0); MAX_ARGUMENTS]);
        for (axis, &x) in point.iter().enumerate() {
            let dropped = if axis < smooth { SMOOTH_BITS } else { FINE_BITS };
            let cell = x.to_bits() >> dropped;
            let [near, far] = [cell, cell + 1].map(|cell| f64::from_bits(cell << dropped));
            (corner[axis], steps[axis]) = (near, ((x - near) / (far - near), axis, far));
        }
        // The point lies in the simplex that is reached by taking the longest step first.
        let (corner, steps) = (&mut corner[..point.len()], &mut steps[..point.len()]);
        steps.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        if self.values.len() > MAX_VALUES {
            self.corners.clear();
            self.values.clear();
        }
        out.fill(0.0);
        for taken in 0..=steps.len() {
            let weight =
                taken.checked_sub(1).map_or(1.0, |last| steps[last].0) - steps.get(taken).map_or(0.0, |next| next.0);
            if weight != 0.0 {
                let key =
                    corner.iter().fold(0, |key, x| key << (64 - FINE_BITS) | u128::from(x.to_bits() >> FINE_BITS));
                let start = *self.corners.entry(key).or_insert_with(|| {
                    self.computed += 1;
                    self.values.extend(compute(corner));
                    self.values.len() - out.len()
                });
                out.iter_mut().zip(&self.values[start..]).for_each(|(out, value)| *out += weight * value);
            }
            if let Some(&(_, axis, far)) = steps.get(taken) {
                corner[axis] = far;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_linear_function_is_exact_and_a_square_is_close() {
        let mut table = Table::default();
        for point in [[0.3, -7.1, 0.0], [1e-9, 1.0, 3.3e7], [0.31, -7.2, 1e-30]] {
            let (function, mut found) = (|x: &[f64]| vec![2.0 * x[0] - x[1] + 1e-7 * x[2], x[1] * x[1]], [0.0; 2]);
            table.read((&point, 2), &mut found, function);
            assert!((found[0] / function(&point)[0] - 1.0).abs() < 1e-14);
            assert!((found[1] / function(&point)[1] - 1.0).abs() < 0.004);
        }
    }
}
