//! Small errors are held longer.

/// E{x/S} / E{1/S} for S = min(own x + others, gamma).
pub fn bias(own: f64, others: f64, gamma: f64) -> f64 {
    let (mut top, mut bottom) = (0.0, 0.0);
    for i in 0..40 {
        let u = (f64::from(i) + 0.5) / 8.0;
        let weight = libm::exp(-u * u / 2.0) / (own * u * u + others).min(gamma);
        top += weight * u * u;
        bottom += weight;
    }
    top / bottom
}
