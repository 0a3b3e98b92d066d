//! One-way, noisy and hostile links, as an experiment file gives them.

use crate::support::{INDEPENDENT, SMALL, bits, run, run_with};

const ARCS: &str = "network={arcs: [[1, 2], [2, 3], [3, 1], [1, 3], [3, 4]]}";

#[test]
fn one_way_links_are_the_same_from_a_list_and_from_files() {
    let files = [("e.csv", &b"1,2\n2,3\n3,1\n1,3\n3,4\n"[..]), ("a.csv", b"0,1,1,0\n0,0,1,0\n1,0,0,1\n0,0,0,0\n")];
    for network in ["arcs: e.csv", "edges: {file: e.csv, directed: true}", "adjacency: {file: a.csv, directed: true}"] {
        let results = run_with(SMALL, &[&format!("network={{{network}}}")], &files).unwrap();
        assert_eq!(bits(&results), bits(&run(SMALL, &[ARCS, "algorithms.a.combine=uniform"])), "{network}");
    }
}

#[test]
fn the_model_holds_on_one_way_links() {
    let results = run(SMALL, &[ARCS, INDEPENDENT, "algorithms.a.models=[mean_square]", "runs=2000"]);
    let (simulated, model) = (&results.summary()[0], &results.summary()[1]);
    assert!(model.gap_steady_db.abs() < 0.1 && (model.limit_nmsd_db - simulated.steady_nmsd_db).abs() < 0.1);
}

#[test]
fn a_matrix_of_link_noise_has_a_row_for_each_sender() {
    let noisy = "algorithms.a.link_noise={variance: [[0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 1], [0, 0, 0, 0]]}";
    let [clean, noisy] = [&[ARCS][..], &[ARCS, noisy]]
        .map(|settings| run(SMALL, settings).tables().node_summary[0].window_msd_db.clone());
    assert!(clean[..3] == noisy[..3] && noisy[3] > clean[3] + 20.0);
}

#[test]
fn results_leave_the_attackers_out() {
    let results = run(SMALL, &["algorithms.a.attack={nodes: [5], send: negating_attack}"]);
    let (row, nodes) = (&results.summary()[0], &results.tables().node_summary[0].window_msd_db);
    let honest = nodes[..4].iter().map(|level| libm::exp10(level / 10.0)).sum::<f64>() / 4.0;
    assert!(nodes[4].is_nan() && (libm::exp10(row.window_nmsd_db / 10.0) / honest - 1.0).abs() < 1e-9);
    assert_eq!([row.window_sampled, row.window_bits], [1.0, 192.0]);
}
