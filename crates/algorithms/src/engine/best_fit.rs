//! The one filter that fits a recording best, in the least-squares sense. It stands in for an unknown system.

use std::ops::Range;

use crate::{Recorded, Samples};

/// Conjugate gradients find the directions that matter to the error first, so long filters need no more steps.
const MAX_STEPS: usize = 100;
const MIN_BLOCK: usize = 512;

/// Minimises Σ (d − uᵀw)² over the `usable` samples of a `group` of nodes at these `instants`, counted from 0.
pub(crate) fn best_fit(
    recorded: &Recorded,
    usable: &[bool],
    taps: usize,
    group: &[usize],
    instants: Range<usize>,
) -> Vec<f64> {
    let (nodes, mut equations) = (recorded.nodes, NormalEquations::new(taps));
    // The table is read a block of rows at a time, which stays in the cache while each node takes its column.
    let length = MIN_BLOCK.max(8 * taps);
    for block in instants.clone().step_by(length).map(|first| first..instants.end.min(first + length)) {
        for &node in group {
            let flags: Vec<bool> = block.clone().map(|n| usable[n * nodes + node]).collect();
            if recorded.hop() > 1 {
                for cell in block.clone().map(|n| n * nodes + node).filter(|&cell| usable[cell]) {
                    let regressor = recorded.input.stretch(cell * taps..(cell + 1) * taps);
                    equations.add_one(&regressor, recorded.desired.get(cell).unwrap_or(0.0));
                }
                continue;
            }
            // A column starts `taps` rows early, with zeros where the recording had not begun, as a delay line has.
            let column = |table: &Samples| -> Vec<f64> {
                let value = |row: usize| table.get(row.checked_sub(taps)? * nodes + node);
                (block.start..block.end + taps).map(|row| value(row).unwrap_or(0.0)).collect()
            };
            let (input, desired, mut start) = (column(&recorded.input), column(&recorded.desired), taps);
            for stretch in flags.chunk_by(|a, b| a == b) {
                if stretch[0] {
                    equations.add(&input, &desired, start..start + stretch.len());
                }
                start += stretch.len();
            }
        }
    }
    equations.solve()
}

/// R w = r, with R = Σ u uᵀ and r = Σ u d.
///
/// Regressors are shifts of each other, so `R[i][j]` is `R[i − 1][j − 1]` but for the samples at the ends of each
/// stretch. `matrix` holds the first row of R, and below it only those differences, above the diagonal.
struct NormalEquations {
    matrix: Vec<Vec<f64>>,
    right: Vec<f64>,
}

impl NormalEquations {
    fn new(taps: usize) -> Self {
        Self { matrix: vec![vec![0.0; taps]; taps], right: vec![0.0; taps] }
    }

    fn add(&mut self, input: &[f64], desired: &[f64], stretch: Range<usize>) {
        let (taps, Range { start, end }) = (self.right.len(), stretch);
        for lag in 0..taps {
            let delayed = &input[start - lag..end - lag];
            self.matrix[0][lag] += dot(&input[start..end], delayed);
            self.right[lag] += dot(&desired[start..end], delayed);
        }
        for i in 1..taps {
            for j in i..taps {
                self.matrix[i][j] += input[start - i] * input[start - j] - input[end - i] * input[end - j];
            }
        }
    }

    /// A regressor that is no shift of another.
    fn add_one(&mut self, u: &[f64], desired: f64) {
        for i in 0..u.len() {
            self.right[i] += u[i] * desired;
            (i..u.len()).for_each(|j| self.matrix[i][j] += u[i] * u[j] - if i > 0 { u[i - 1] * u[j - 1] } else { 0.0 });
        }
    }

    fn solve(self) -> Vec<f64> {
        let Self { mut matrix, right } = self;
        let taps = right.len();
        for i in 1..taps {
            for j in i..taps {
                matrix[i][j] += matrix[i - 1][j - 1];
            }
            for j in 0..i {
                matrix[i][j] = matrix[j][i];
            }
        }

        let (mut filter, mut residual, mut direction) = (vec![0.0; taps], right.clone(), right);
        let mut size = dot(&residual, &residual);
        let negligible = 1e-24 * size;
        for _ in 0..MAX_STEPS {
            let image: Vec<f64> = matrix.iter().map(|row| dot(row, &direction)).collect();
            let curvature = dot(&direction, &image);
            if size <= negligible || curvature <= 0.0 {
                break;
            }
            let (step, last_size) = (size / curvature, size);
            for j in 0..taps {
                filter[j] += step * direction[j];
                residual[j] -= step * image[j];
            }
            size = dot(&residual, &residual);
            for j in 0..taps {
                direction[j] = residual[j] + size / last_size * direction[j];
            }
        }
        filter
    }
}

/// Eight sums side by side, which the compiler can vectorise without changing a bit.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_residual_is_orthogonal_to_every_tap_even_with_gaps() {
        let (nodes, taps, rows) = (2, 4, 1300);
        let wave = |speed: f64, gap: usize| -> Vec<Option<f64>> {
            let value = |cell: usize| libm::sin(speed * (cell * cell) as f64) + 2.0;
            (0..nodes * rows).map(|cell| (cell % gap != 5).then(|| value(cell))).collect()
        };
        let recorded =
            Recorded { nodes, input: wave(0.37, 31).into(), desired: wave(0.11, 13).into(), noise_variance: None };
        let usable = recorded.usable(taps);
        let filter = best_fit(&recorded, &usable, taps, &[0, 1], 2..1200);

        let mut gradient = [0.0; 4];
        for cell in (2 * nodes..1200 * nodes).filter(|&cell| usable[cell]) {
            let tap = |j: usize| cell.checked_sub(j * nodes).map_or(0.0, |at| recorded.input.get(at).unwrap());
            let error = recorded.desired.get(cell).unwrap() - (0..taps).map(|j| filter[j] * tap(j)).sum::<f64>();
            (0..taps).for_each(|j| gradient[j] += error * tap(j));
        }
        assert!(gradient.iter().all(|slope| slope.abs() < 1e-8), "{gradient:?}");
    }
}
