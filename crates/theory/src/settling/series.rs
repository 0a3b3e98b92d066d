//! What a change of the moments adds up to over all later instants, as far as their mean steps carry it.

use faer::Mat;

use crate::direct::{Failure, multiply, scale_and_flush};
use crate::progress::Progress;
use crate::recursion::{Network, Rates};

/// The longest memory is 2 to the power of this many instants.
const MAX_DOUBLINGS: usize = 36;

/// Each mode's B.
pub fn read(network: &Network) -> Vec<Mat<f64>> {
    let rows = network.layout.vectors() * network.modes[0].mode.taps;
    network.modes.iter().map(|moments| Mat::from_fn(rows, rows, |i, j| moments.covariance.get(i, j))).collect()
}

/// Sets each mode's B to `base` + `factor` × `change`.
pub fn write(network: &mut Network, base: &[Mat<f64>], factor: f64, change: &[Mat<f64>]) {
    for ((moments, base), change) in network.modes.iter_mut().zip(base).zip(change) {
        moments.covariance.update(|i, j, _| base[(i, j)] + factor * (change[(i, j)] + change[(j, i)]) / 2.0);
    }
}

/// Takes one instant from the moments `before`, and gives Σ_t Aᵗ Δ Aᵗᵀ, where Δ is their change and A the mean step.
///
/// Adding that to the moments leads to where they would settle if chance went on adding what it does now. The means
/// are put where they would settle.
pub fn after_an_instant(
    network: &mut Network,
    before: &[Mat<f64>],
    rates: Rates,
    progress: &mut Progress,
) -> Result<Vec<Mat<f64>>, Failure> {
    let (rows, estimates) = (before[0].nrows(), network.layout.estimates * network.modes[0].mode.taps);
    for moments in &mut network.modes {
        moments.passengers = (0..rows * rows).map(|cell| f64::from(cell / rows == cell % rows)).collect();
    }
    network.advance(rates, progress)?;
    let (mut sums, [mut half, mut whole]) = (read(network), [(); 2].map(|()| Mat::zeros(rows, rows)));
    for ((sum, before), moments) in sums.iter_mut().zip(before).zip(&mut network.modes) {
        let step = std::mem::take(&mut moments.passengers);
        let mut power = Mat::from_fn(rows, rows, |i, j| step[i * rows + j]);
        *sum -= before;
        for doublings in 0.. {
            match power.submatrix(0, 0, estimates, estimates).squared_norm_l2() {
                memory if memory < 1e-18 => break,
                memory if memory > 1e60 || memory.is_nan() => return Err(Failure::Unstable),
                _ if doublings == MAX_DOUBLINGS => return Err(Failure::Unknown),
                _ => multiply(&mut half, &power, sum, progress)?,
            }
            multiply(&mut whole, &half, &power.transpose().to_owned(), progress)?;
            *sum += &whole;
            multiply(&mut half, &power, &power, progress)?;
            std::mem::swap(&mut power, &mut half);
            scale_and_flush(&mut power, 1.0);
        }
        let (means, copies) = (moments.means.clone(), moments.mode.copies);
        for (cell, mean) in moments.means.iter_mut().enumerate() {
            *mean = (estimates..rows).map(|j| power[(cell / copies, j)] * means[j * copies + cell % copies]).sum();
        }
    }
    Ok(sums)
}
