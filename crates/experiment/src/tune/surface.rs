//! A smooth guess at the scores between the candidates that have been tried: cubic radial functions on a plane.
//!
//! Along one parameter this is the natural cubic spline. The arithmetic has a fixed order, so a search takes the same path
//! on every machine.

/// Lets the surface pass beside candidates that are so close that noise sets the slope between them.
const SMOOTHING: f64 = 1e-7;

pub struct Surface<'a> {
    centres: Vec<&'a [f64]>,
    /// For each centre, the constant and each axis, the coefficient of each score.
    coefficients: Vec<Vec<f64>>,
}

pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
}

fn basis<'a>(centres: &'a [&[f64]], at: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
    let radial = centres.iter().map(move |centre| distance(centre, at)).map(|radius| radius * radius * radius);
    radial.chain([1.0]).chain(at.iter().copied())
}

impl<'a> Surface<'a> {
    /// Through these places and their scores. `None` if they do not span the parameters.
    pub fn new(known: &[(&'a [f64], &[f64])]) -> Option<Self> {
        let centres: Vec<&[f64]> = known.iter().map(|(place, _)| *place).collect();
        let (count, (first, scores)) = (known.len(), known.first()?);
        let mut rows: Vec<Vec<f64>> =
            known.iter().map(|(at, scores)| basis(&centres, at).chain(scores.iter().copied()).collect()).collect();
        (0..count).for_each(|place| rows[place][place] += SMOOTHING);
        for column in count..count + 1 + first.len() {
            let zeros = std::iter::repeat_n(0.0, 1 + first.len() + scores.len());
            rows.push((0..count).map(|place| rows[place][column]).chain(zeros).collect());
        }
        solved(rows).map(|coefficients| Self { centres, coefficients })
    }

    pub fn scores(&self, at: &[f64]) -> Vec<f64> {
        let mut scores = vec![0.0; self.coefficients[0].len()];
        for (value, coefficients) in basis(&self.centres, at).zip(&self.coefficients) {
            scores.iter_mut().zip(coefficients).for_each(|(score, coefficient)| *score += value * coefficient);
        }
        scores
    }
}

/// Gauss-Jordan elimination, on rows that have their right-hand sides after them.
fn solved(mut rows: Vec<Vec<f64>>) -> Option<Vec<Vec<f64>>> {
    let size = rows.len();
    for column in 0..size {
        let best = (column..size).max_by(|&a, &b| rows[a][column].abs().total_cmp(&rows[b][column].abs()))?;
        rows.swap(column, best);
        let divisor = Some(rows[column][column]).filter(|pivot| pivot.abs() > 1e-13)?;
        let pivot: Vec<f64> = rows[column].iter().map(|entry| entry / divisor).collect();
        for row in &mut rows {
            let factor = row[column];
            row.iter_mut().zip(&pivot).for_each(|(entry, pivot)| *entry -= factor * pivot);
        }
        rows[column] = pivot;
    }
    Some(rows.into_iter().map(|row| row[size..].to_vec()).collect())
}
