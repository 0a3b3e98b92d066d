//! The paper's figures, on several draws of the network.

use difflab_results::rows::Summary;

use crate::support::{curve, drawn, row, run, shipped};

#[test]
fn fig2_shows_what_the_paper_claims() {
    for seed in 1..=6 {
        let results = run(shipped("fig2"), &[&format!("seed={seed}")]);
        let [full, sparse, dtras] = ["full", "sparse", "dtras"].map(|name| row(&results, name, "simulation"));
        let early = |name| &curve(&results, name, "simulation").nmsd_db[..140];
        let level = |row: &Summary| row.steady_nmsd_db;
        assert!(early("full")[139] < -30.0 && early("dtras") == early("full"));
        assert!((150.0..=158.0).contains(&dtras.switch_n), "seed {seed}");
        assert!((3.0..=7.0).contains(&(level(full) - level(dtras))), "seed {seed}");
        assert!((level(sparse) - level(dtras)).abs() <= 1.5, "seed {seed}");
        assert!((0.014..=0.027).contains(&dtras.steady_sampled), "seed {seed}");
        assert!((146.0..=150.0).contains(&row(&results, "dtras", "step").switch_n), "seed {seed}");
        // A column that is not there would read as undefined too.
        assert!([full, sparse].iter().all(|row| row.switch_n.is_nan()));
    }
}

#[test]
fn in_fig3_the_step_model_is_early_and_the_drift_model_is_not() {
    let results = run(shipped("fig3"), &[]);
    let [simulated, step, drift] =
        ["simulation", "step", "drift"].map(|source| row(&results, "dtras", source).switch_n);
    assert!((1046.0..=1050.0).contains(&step) && (1385.0..=1400.0).contains(&simulated));
    assert!((drift / simulated - 1.0).abs() < 0.015);
}

#[test]
fn fig1_shows_the_network_and_noise_of_fig2() {
    let (fig1, fig2) = (drawn(&run(shipped("fig1"), &[])), drawn(&run(shipped("fig2"), &["runs=1"])));
    for key in ["edges", "noise_variance"] {
        assert!(fig1[key].is_array() && fig1[key] == fig2[key], "{key}");
    }
}
