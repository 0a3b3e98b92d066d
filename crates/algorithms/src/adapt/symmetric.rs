//! The symmetric matrix P of RLS, and its two operations.

use crate::{Real, dot};

/// The rows of the triangle that share each load of a vector.
const ROWS: usize = 4;

pub(super) struct Symmetric<'a, R> {
    diagonal: &'a mut [R],
    /// The other entries. A run alone keeps whole rows, with 0 on the diagonal, since those fill its vectors. Runs side by
    /// side keep only the rows of the lower triangle, which halves their work and the memory that they touch.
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

    /// Each entry of the triangle also stands for its mirror image.
    #[inline(always)]
    fn multiply_rows<const COUNT: usize>(&self, first: usize, u: &[R], out: &mut [R]) {
        let (mut rows, mut own, mut sums) = ([u; COUNT], [u[0]; COUNT], [u[0]; COUNT]);
        for i in 0..COUNT {
            let (before, in_block) = self.others[start_of(first + i)..][..first + i].split_at(first);
            (rows[i], own[i]) = (before, u[first + i]);
            sums[i] = self.diagonal[first + i] * own[i];
            for j in 0..i {
                sums[i] += in_block[j] * own[j];
                sums[j] += in_block[j] * own[i];
            }
        }
        let (u, (before, in_block)) = (&u[..first], out.split_at_mut(first));
        for j in 0..first {
            let mut mirrored = before[j];
            for i in 0..COUNT {
                sums[i] += rows[i][j] * u[j];
                mirrored += rows[i][j] * own[i];
            }
            before[j] = mirrored;
        }
        in_block[..COUNT].copy_from_slice(&sums);
    }

    /// P ← (P − `scale` g gᵀ) × `growth`.
    #[inline(always)]
    pub fn downdate(&mut self, g: &[R], scale: R, growth: R) {
        let mut rest = &mut *self.others;
        for (i, (diagonal, &own)) in self.diagonal.iter_mut().zip(g).enumerate() {
            let (row, scaled);
            ((row, rest), scaled) = (rest.split_at_mut(if R::IS_ONE_RUN { g.len() } else { i }), own * scale);
            for (entry, &other) in row.iter_mut().zip(g) {
                // In whole rows g_i g_j comes first, so that P stays symmetric to the last bit. Asymmetry would grow as λ⁻ⁿ.
                *entry = (*entry - if R::IS_ONE_RUN { own * other * scale } else { scaled * other }) * growth;
            }
            *diagonal = (*diagonal - scaled * own) * growth;
            if R::IS_ONE_RUN {
                row[i] = own.constant(0.0);
            }
        }
    }
}
