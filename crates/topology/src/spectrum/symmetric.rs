//! Small dense symmetric matrices. Only sums, products, quotients and roots are taken, in a fixed order, so every result
//! has the same bits on every machine.

use std::ops::{Index, IndexMut};

/// A square matrix that its user keeps symmetric.
#[derive(Debug, Clone)]
pub struct Symmetric {
    size: usize,
    entries: Vec<f64>,
}

/// Eigenvalues in ascending order, each with a unit vector.
#[derive(Debug, Clone)]
pub struct Eigen {
    /// λ_j.
    pub values: Vec<f64>,
    /// q_j.
    pub vectors: Vec<Vec<f64>>,
}

impl Index<usize> for Symmetric {
    type Output = [f64];

    fn index(&self, row: usize) -> &[f64] {
        &self.entries[row * self.size..][..self.size]
    }
}

impl IndexMut<usize> for Symmetric {
    fn index_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.entries[row * self.size..][..self.size]
    }
}

/// aᵀb. Four sums side by side let the compiler vectorise it without changing a bit.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<4>(), b[..a.len()].as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        (0..4).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

/// `out` += `gain` × `direction`.
pub fn add_scaled(out: &mut [f64], gain: f64, direction: &[f64]) {
    out.iter_mut().zip(direction).for_each(|(out, direction)| *out += gain * direction);
}

impl Symmetric {
    /// `value` times the identity.
    pub fn diagonal(size: usize, value: f64) -> Self {
        let mut matrix = Self { size, entries: vec![0.0; size * size] };
        (0..size).for_each(|i| matrix[i][i] = value);
        matrix
    }

    /// Adds `weight` × r rᵀ.
    pub fn add_outer(&mut self, weight: f64, row: &[f64]) {
        (0..self.size).for_each(|i| add_scaled(&mut self[i], weight * row[i], row));
    }

    /// The x of A x = b, by Cholesky's factors. `None` unless A is positive definite.
    pub fn solve(mut self, mut b: Vec<f64>) -> Option<Vec<f64>> {
        for i in 0..self.size {
            for j in 0..=i {
                let rest = self[i][j] - dot(&self[i][..j], &self[j][..j]);
                self[i][j] = if i == j { Some(rest).filter(|rest| *rest > 0.0)?.sqrt() } else { rest / self[j][j] };
            }
            b[i] = (b[i] - dot(&self[i][..i], &b)) / self[i][i];
        }
        for i in (0..self.size).rev() {
            b[i] /= self[i][i];
            let known = b[i];
            add_scaled(&mut b[..i], -known, &self[i]);
        }
        Some(b)
    }

    /// Householder's reduction to three diagonals, and then the QL method.
    pub fn eigen(self) -> Eigen {
        let (mut diagonal, mut beside, mut basis) = self.tridiagonal();
        diagonalise(&mut diagonal, &mut beside, Some(&mut basis));
        let mut order: Vec<usize> = (0..diagonal.len()).collect();
        order.sort_by(|&a, &b| diagonal[a].total_cmp(&diagonal[b]));
        Eigen {
            values: order.iter().map(|&j| diagonal[j]).collect(),
            vectors: order.iter().map(|&j| basis[j].into()).collect(),
        }
    }

    /// The diagonal of T = Q A Qᵀ, the entries beside it with a 0 after them, and Q.
    fn tridiagonal(mut self) -> (Vec<f64>, Vec<f64>, Self) {
        let size = self.size;
        let (mut beside, mut basis) = (vec![0.0; size], Self::diagonal(size, 1.0));
        for row in 0..size.saturating_sub(1) {
            // The reflection I − v vᵀ leaves one entry of this row beyond the diagonal.
            let (first, mut v) = (row + 1, self[row][row + 1..].to_vec());
            beside[row] = v[0];
            if dot(&v[1..], &v[1..]) < 1e-280 {
                continue;
            }
            beside[row] = -dot(&v, &v).sqrt().copysign(v[0]);
            v[0] -= beside[row];
            let scale = (2.0 / dot(&v, &v)).sqrt();
            v.iter_mut().for_each(|entry| *entry *= scale);

            let mut image: Vec<f64> = (first..size).map(|i| dot(&self[i][first..], &v)).collect();
            let overlap = dot(&image, &v) / 2.0;
            add_scaled(&mut image, -overlap, &v);
            let mut along = vec![0.0; size];
            for (i, (&own, &mapped)) in (first..).zip(v.iter().zip(&image)) {
                add_scaled(&mut self[i][first..], -own, &image);
                add_scaled(&mut self[i][first..], -mapped, &v);
                add_scaled(&mut along, own, &basis[i]);
            }
            (first..).zip(&v).for_each(|(i, &own)| add_scaled(&mut basis[i], -own, &along));
        }
        ((0..size).map(|i| self[i][i]).collect(), beside, basis)
    }

    fn rotate_rows(&mut self, row: usize, cosine: f64, sine: f64) {
        let (upper, lower) = self.entries[row * self.size..][..2 * self.size].split_at_mut(self.size);
        for (a, b) in upper.iter_mut().zip(lower) {
            (*a, *b) = (cosine * *a - sine * *b, sine * *a + cosine * *b);
        }
    }
}

/// Turns the `diagonal` of a tridiagonal matrix into its eigenvalues, by QL steps with Wilkinson's shift. The rows of
/// `basis` turn with it.
pub(super) fn diagonalise(diagonal: &mut [f64], beside: &mut [f64], mut basis: Option<&mut Symmetric>) {
    let size = diagonal.len();
    let negligible = f64::EPSILON * (0..size).map(|i| diagonal[i].abs() + beside[i].abs()).fold(0.0, f64::max);
    for low in 0..size {
        while let high = (low..size - 1).find(|&i| beside[i].abs() <= negligible).unwrap_or(size - 1)
            && high > low
        {
            let ratio = (diagonal[low + 1] - diagonal[low]) / (2.0 * beside[low]);
            let shift = diagonal[low] - beside[low] / (ratio + libm::hypot(ratio, 1.0).copysign(ratio));
            let (mut cosine, mut sine, mut moved, mut pivot) = (1.0, 1.0, 0.0, diagonal[high] - shift);
            for i in (low..high).rev() {
                let (bulge, kept) = (sine * beside[i], cosine * beside[i]);
                beside[i + 1] = libm::hypot(bulge, pivot);
                (sine, cosine) =
                    if beside[i + 1] == 0.0 { (0.0, 1.0) } else { (bulge / beside[i + 1], pivot / beside[i + 1]) };
                let lower = diagonal[i + 1] - moved;
                let mixed = (diagonal[i] - lower) * sine + 2.0 * cosine * kept;
                moved = sine * mixed;
                (diagonal[i + 1], pivot) = (lower + moved, cosine * mixed - kept);
                basis.iter_mut().for_each(|basis| basis.rotate_rows(i, cosine, sine));
            }
            (diagonal[low], beside[low], beside[high]) = (diagonal[low] - moved, pivot, 0.0);
        }
    }
}
