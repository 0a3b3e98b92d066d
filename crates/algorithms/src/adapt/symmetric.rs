//! The symmetric matrix P of RLS, and its two operations.

use crate::{Real, dot};

/// The rows of the triangle that share each load of a vector.
const ROWS: usize = 4;

pub(super) struct Symmetric<'a, R> {
    diagonal: &'a mut [R],
    /// The other entries. A run alone keeps whole rows, with 0 on the diagonal, since those fill its vectors. Runs side by
    /// side keep a lower triangle of the sums P_ij + P_ji, which halves their work and the memory that they touch.
    /// Either way the sizes of the numbers add up to the same, by which a twin's state is compared with the algorithm's.
    others: &'a mut [R],
}

/// The numbers that stand for `value` × I, of this size.
pub(super) fn scaled_identity(size: usize, value: f64) -> Vec<f64> {
    [vec![value; size], vec![0.0; size * size]].concat()
}

/// Where a row of the triangle starts. Row i has i entries.
#[inline(always)]
fn start_of(row: usize) -> usize {
    row * row.saturating_sub(1) / 2
}

impl<'a, R: Real> Symmetric<'a, R> {
    #[inline(always)]
    pub fn of(numbers: &'a mut [R], size: usize) -> Self {
        let (diagonal, others) = numbers.split_at_mut(size);
        Self { diagonal, others }
    }

    #[inline(always)]
    pub fn trace(&self) -> R {
        let mut sum = self.diagonal[0];
        for &entry in &self.diagonal[1..] {
            sum += entry;
        }
        sum
    }

    /// `out` = P u.
    #[inline(always)]
    pub fn multiply(&self, u: &[R], out: &mut [R]) {
        let size = u.len();
        if R::IS_ONE_RUN {
            for (i, row) in self.others.chunks_exact(size).enumerate() {
                out[i] = dot(row, u) + self.diagonal[i] * u[i];
            }
            return;
        }
        for first in 0..size % ROWS {
            self.multiply_rows::<1>(first, u, out);
        }
        for block in 0..size / ROWS {
            self.multiply_rows::<ROWS>(size % ROWS + block * ROWS, u, out);
        }
    }

    #[inline(always)]
    fn multiply_rows<const COUNT: usize>(&self, first: usize, u: &[R], out: &mut [R]) {
        let (mut rows, mut halves, mut sums) = ([u; COUNT], [u[0]; COUNT], [u[0]; COUNT]);
        for i in 0..COUNT {
            let (before, in_block) = self.others[start_of(first + i)..][..first + i].split_at(first);
            (rows[i], halves[i]) = (before, u[first + i] * 0.5);
            sums[i] = self.diagonal[first + i] * u[first + i];
            for j in 0..i {
                sums[i] += in_block[j] * halves[j];
                sums[j] += in_block[j] * halves[i];
            }
        }
        let (u, (before, in_block)) = (&u[..first], out.split_at_mut(first));
        for j in 0..first {
            let (mut mirrored, half) = (before[j], u[j] * 0.5);
            for i in 0..COUNT {
                sums[i] += rows[i][j] * half;
                mirrored += rows[i][j] * halves[i];
            }
            before[j] = mirrored;
        }
        in_block[..COUNT].copy_from_slice(&sums);
    }

    /// P ← (P − `scale` g gᵀ) × `growth`.
    #[inline(always)]
    pub fn downdate(&mut self, g: &[R], scale: R, growth: R) {
        for (entry, &own) in self.diagonal.iter_mut().zip(g) {
            *entry = (*entry - own * own * scale) * growth;
        }
        if R::IS_ONE_RUN {
            for (i, row) in self.others.chunks_exact_mut(g.len()).enumerate() {
                // g_i g_j comes first, so that P stays symmetric to the last bit. Asymmetry would grow as λ⁻ⁿ.
                for (entry, &other) in row.iter_mut().zip(g) {
                    *entry = (*entry - g[i] * other * scale) * growth;
                }
                row[i] = scale.constant(0.0);
            }
            return;
        }
        for (i, &own) in g.iter().enumerate() {
            let twice = own * scale * 2.0;
            for (sum, &other) in self.others[start_of(i)..][..i].iter_mut().zip(g) {
                *sum = (*sum - twice * other) * growth;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Pack, with_pack};
    use crate::{InstructionSet, LANES};

    /// P u and Σ |P_ij|, for P = 2 (3 I − g gᵀ / 2) with g = (1, 2, …) and u = (1, 1, …).
    fn after_one_downdate<L: Pack>(zero: L, size: usize) -> (Vec<f64>, f64) {
        let mut numbers: Vec<L> = scaled_identity(size, 3.0).into_iter().map(|value| zero.constant(value)).collect();
        let g: Vec<L> = (1..=size).map(|i| zero.constant(i as f64)).collect();
        let (mut matrix, mut product) = (Symmetric::of(&mut numbers, size), g.clone());
        matrix.downdate(&g, zero.constant(0.5), zero.constant(2.0));
        matrix.multiply(&vec![zero.constant(1.0); size], &mut product);
        (product.iter().map(|value| value.run(0)).collect(), numbers.iter().map(|value| value.abs().run(0)).sum())
    }

    #[test]
    fn both_layouts_hold_the_same_matrix() {
        for (size, width) in (1..=11).flat_map(|size| [(size, 1), (size, LANES)]) {
            let row = |i: usize| (1..=size).map(move |j| if i == j { 6.0 } else { 0.0 } - (i * j) as f64);
            let expected = ((1..=size).map(|i| row(i).sum()).collect(), (1..=size).flat_map(row).map(f64::abs).sum());
            assert_eq!(with_pack!(InstructionSet::default(), width, zero => after_one_downdate(zero, size)), expected);
        }
    }
}
