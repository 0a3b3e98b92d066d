//! Figures like the ones that difflab draws, shared with the benchmark.

use difflab_figures::{Axis, Chart, Figure, Model, Panel, Series, Width};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub fn column(panels: Vec<Panel>) -> Figure {
    Figure { title: "Sample".into(), width: Width::Column, panels, ..Figure::default() }
}

pub fn axis(label: &str) -> Axis {
    Axis { label: label.into(), ..Axis::default() }
}

pub fn curve(group: usize, count: usize, value: impl FnMut(f64) -> f64) -> Series {
    let x: Vec<f64> = (1..=count).map(|n| n as f64).collect();
    Series { group, label: format!("Group {group}"), y: x.iter().copied().map(value).collect(), x, ..Series::default() }
}

/// Error and sampling probability of three algorithms, with noise, bands and models.
pub fn learning_curves(count: usize) -> Figure {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let decay = |n: f64, rate: f64, floor: f64| 10.0 * libm::log10(libm::exp(-rate * n) + libm::exp10(floor / 10.0));
    let error = |group: usize, n: f64, switch: f64| match group {
        1 => decay(n, 0.005, -38.0),
        2 if n > switch => decay(n - switch + 1300.0, 0.0055, -37.0).min(decay(n, 0.1, -31.0)),
        _ => decay(n, 0.1, -31.0),
    };
    let sampled = |group: usize, n: f64, switch: f64| [1.0, 0.04, if n > switch { 0.022 } else { 1.0 }][group];
    let (mut errors, mut rates) = (Vec::new(), Vec::new());
    for (group, label) in ["dLMS, p = 1", "dLMS, p = 0.04", "DTRAS-dLMS"].into_iter().enumerate() {
        let mut measured = curve(group, count, |n| error(group, n, 154.0) + rng.random_range(-0.5..0.5));
        measured.band = Some([-0.8, 0.7].map(|offset| measured.y.iter().map(|y| y + offset).collect()));
        errors.push(Series { label: label.into(), ..measured });
        let jitter = |p: f64, noise: f64| if p < 1.0 { p + noise } else { p };
        rates.push(curve(group, count, |n| jitter(sampled(group, n, 154.0), rng.random_range(-0.006..0.006))));
    }
    let names = ["Mean-square model", "Step model (paper)", "Drift model (difflab)"];
    for (group, style, switch) in [(0, 0, 0.0), (1, 0, 0.0), (2, 1, 148.0), (2, 2, 156.0)] {
        let model = Some(Model { style, label: names[style].into(), ..Model::default() });
        errors.push(Series { model: model.clone(), ..curve(group, count, |n| error(group, n, switch)) });
        rates.push(Series { model, ..curve(group, count, |n| sampled(group, n, switch)) });
    }
    let panel = |label, series| Panel::Chart(Chart { x: axis("Iteration n"), y: axis(label), series, inset: None });
    column(vec![panel("NMSD (dB)", errors), panel("Sampling probability", rates)])
}
