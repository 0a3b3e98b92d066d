//! Spectra against their closed forms.

use std::f64::consts::{PI, TAU};

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use difflab_topology::spectrum::{Band, Symmetric, dot, largest_eigenvalue};
use difflab_topology::{Graph, generate};

fn column(band: &Band, j: usize) -> Vec<f64> {
    band.rows.iter().map(|row| row[j]).collect()
}

#[test]
fn a_line_has_cosines_and_a_ring_a_cosine_and_then_a_sine() {
    let (line, ring) = (Band::of(&generate::line(9).unwrap().graph, 4).unwrap(), generate::ring(12).unwrap().graph);
    for (k, j) in (0..9).flat_map(|k| (1..4).map(move |j| (k, j))) {
        let expected = (2.0_f64 / 9.0).sqrt() * libm::cos(PI * j as f64 * (k as f64 + 0.5) / 9.0);
        assert!((line.rows[k][j] - expected).abs() < 1e-12);
    }
    let band = Band::of(&ring, 3).unwrap();
    for (k, row) in band.rows.iter().enumerate() {
        let (sine, cosine) = libm::sincos(TAU * k as f64 / 12.0);
        let expected = [0.5_f64.sqrt(), cosine, sine].map(|entry| entry / 6.0_f64.sqrt());
        assert!((0..3).all(|j| (row[j] - expected[j]).abs() < 1e-12));
    }
    assert_eq!((band.whole_widths, Band::of(&ring, 4).unwrap().whole_widths), (None, Some([3, 5])));
}

#[test]
fn every_basis_is_orthonormal_and_of_rising_eigenvectors() {
    let random = &mut ChaCha8Rng::seed_from_u64(1);
    let regular = [generate::complete(17), generate::star(30), generate::grid(6, 6), generate::line(1)];
    let drawn = (0..20).map(|size| generate::erdos_renyi(5 + 3 * size, 0.3, random));
    let in_parts = Graph::from_edges(7, [(0, 3), (1, 2), (4, 5)]).unwrap();
    for graph in regular.into_iter().chain(drawn).map(|network| network.unwrap().graph).chain([in_parts]) {
        let (nodes, mut last) = (graph.nodes(), -1e-9);
        let band = Band::of(&graph, nodes).unwrap();
        for (j, vector) in (0..nodes).map(|j| (j, column(&band, j))) {
            let at = |k: usize| graph.neighbourhood(k).iter().map(|&i| vector[k] - vector[i as usize]).sum();
            let image: Vec<f64> = (0..nodes).map(at).collect();
            let value = dot(&image, &vector);
            assert!(value > last - 1e-9 && (0..nodes).all(|k| (image[k] - value * vector[k]).abs() < 1e-9));
            assert!((0..=j).all(|i| (dot(&column(&band, i), &vector) - f64::from(i == j)).abs() < 1e-10));
            last = value;
        }
    }
}

#[test]
fn the_largest_eigenvalue_of_known_graphs() {
    let path = |nodes: f64| 2.0 * libm::cos(PI / (nodes + 1.0));
    for (network, expected) in [
        (generate::ring(50), 2.0),
        (generate::star(26), 5.0),
        (generate::line(200), path(200.0)),
        (generate::grid(20, 30), path(20.0) + path(30.0)),
        (generate::line(1), 0.0),
    ] {
        assert!((largest_eigenvalue(&network.unwrap().graph) - expected).abs() < 1e-10, "{expected}");
    }
}

#[test]
fn only_a_positive_definite_system_is_solved() {
    let mut matrix = Symmetric::diagonal(3, 2.0);
    matrix.add_outer(1.0, &[1.0, 2.0, 3.0]);
    let found = matrix.clone().solve(vec![4.0, 2.0, 8.0]).unwrap();
    assert!(found.iter().zip([1.0, -1.0, 1.0]).all(|(found, expected)| (found - expected).abs() < 1e-14));
    matrix.add_outer(-2.0, &[1.0, 2.0, 3.0]);
    assert!(matrix.solve(vec![1.0; 3]).is_none());
}
