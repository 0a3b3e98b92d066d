//! Generators, readers and weights against counts and values worked out on paper.

use difflab_topology::{Graph, MAX_NODES, Network, Reach, Weights, generate};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn pairs(text: &str) -> Network {
    let pairs: Vec<_> = text.split(' ').filter_map(|p| p.split_once('-')).map(|(a, b)| [a.into(), b.into()]).collect();
    Network::from_pairs(pairs).unwrap()
}

fn names(count: usize) -> Vec<String> {
    (1..=count).map(|node| node.to_string()).collect()
}

fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    libm::hypot(a[0] - b[0], a[1] - b[1])
}

#[test]
fn standard_networks_have_their_link_counts() {
    for (network, links) in [
        (generate::complete(6), 15),
        (generate::ring(6), 6),
        (generate::ring(2), 1),
        (generate::ring(1), 0),
        (generate::line(6), 5),
        (generate::star(6), 5),
        (generate::grid(3, 4), 17),
    ] {
        let graph = network.unwrap().graph;
        assert_eq!((graph.links(), graph.components().len()), (links, 1));
    }
}

#[test]
fn sizes_past_the_limits_are_refused() {
    assert!(generate::ring(0).is_err() && generate::grid(3, 0).is_err() && generate::star(0).is_err());
    assert!(generate::ring(MAX_NODES + 1).is_err() && generate::grid(usize::MAX, 2).is_err());
    assert!(generate::complete(50_000).unwrap_err().0.contains("links"));
}

#[test]
fn random_networks_are_connected_or_refused_with_a_value_that_works() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    assert_eq!(generate::geometric(20, 0.6, rng).unwrap().graph.components().len(), 1);
    let message = generate::geometric(200, 0.01, rng).unwrap_err().0;
    assert!(generate::geometric(200, message.rsplit(' ').next().unwrap().parse().unwrap(), rng).is_ok());
    assert!(generate::erdos_renyi(20, 0.0, rng).is_err());
    assert_eq!(generate::erdos_renyi(20, 1.0, rng).unwrap().graph.links(), 190);
    // Binomial: mean 7980, deviation 85.
    assert!(generate::erdos_renyi(400, 0.1, rng).unwrap().graph.links().abs_diff(7980) < 350);
}

#[test]
fn proximity_matches_a_search_over_all_pairs() {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    let points: Vec<[f64; 2]> = (0..80).map(|_| [rng.random(), 2.0 * rng.random::<f64>()]).collect();
    let all = || (0..80).flat_map(|a| (0..80).map(move |b| (a, b)));
    let gap = |a: usize, b: usize| distance(points[a], points[b]);
    let found = |reach| Network::from_positions(&names(80), &points, reach).unwrap().graph;
    assert_eq!(found(Reach::Radius(0.3)), Graph::from_edges(80, all().filter(|&(a, b)| gap(a, b) < 0.3)).unwrap());
    let among_three = |&(a, b): &(usize, usize)| (0..80).filter(|&c| gap(a, c) < gap(a, b)).count() <= 3;
    assert_eq!(found(Reach::Nearest(3)), Graph::from_edges(80, all().filter(among_three)).unwrap());
}

#[test]
fn ties_for_nearest_go_to_the_earlier_node() {
    let rng = &mut ChaCha8Rng::seed_from_u64(3);
    // One point, a line, and lattices with and without crowding; at scales where distances vanish or overflow.
    for (columns, rows) in [(1, 1), (1, 40), (3, 3), (30, 30)] {
        for scale in [1.0, 0.1, 1e-170, 1e160] {
            let mut coordinate = |places: i32| f64::from(rng.random_range(0..places)) * scale;
            let points: Vec<[f64; 2]> = (0..150).map(|_| [coordinate(columns), coordinate(rows)]).collect();
            let gap = |a: usize, b: usize| points[a].iter().zip(points[b]).map(|(p, q)| (p - q) * (p - q)).sum::<f64>();
            for count in [1, 4, 40, 500] {
                let nearest = |a: usize| {
                    let mut others: Vec<usize> = (0..150).filter(|&b| b != a).collect();
                    others.sort_by(|&b, &c| gap(a, b).total_cmp(&gap(a, c)));
                    others.into_iter().take(count).map(move |b| (a, b))
                };
                let found = Network::from_positions(&names(150), &points, Reach::Nearest(count)).unwrap().graph;
                assert!(
                    found == Graph::from_edges(150, (0..150).flat_map(nearest)).unwrap(),
                    "{columns} {scale} {count}"
                );
            }
        }
    }
}

#[test]
fn the_most_nodes_in_one_place_are_all_nearest_to_the_first() {
    let network = Network::from_positions(&names(MAX_NODES), &vec![[1.5, 2.5]; MAX_NODES], Reach::Nearest(1));
    assert!(network.unwrap().graph == generate::star(MAX_NODES).unwrap().graph);
}

#[test]
fn pairs_are_refused_as_soon_as_they_name_too_many_nodes() {
    let endless = (0_u64..).map(|node| [node, node + 1].map(|end| end.to_string()));
    assert!(Network::from_pairs(endless).unwrap_err().0.contains("more than 100000 nodes"));
}

#[test]
fn labels_sort_by_value_only_when_all_are_integers() {
    assert_eq!(pairs("10-2 2-1 1-2 7-7").labels, ["1", "2", "7", "10"]);
    assert_eq!(pairs("10-2 2-1 1-2 7-7").graph.links(), 2);
    assert_eq!(pairs("10-b b-1").labels, ["10", "b", "1"]);
}

#[test]
fn weights_match_values_worked_out_on_a_line() {
    let graph = generate::line(3).unwrap().graph;
    let noise = [1.0, 2.0, 4.0];
    for (weights, expected) in [
        (Weights::none(&graph), [1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0]),
        (Weights::uniform(&graph), [0.5, 0.5, 1.0 / 3.0, 1.0 / 3.0, 1.0 / 3.0, 0.5, 0.5]),
        (Weights::metropolis(&graph), [2.0, 1.0, 1.0, 1.0, 1.0, 1.0, 2.0].map(|third| third / 3.0)),
        (Weights::relative_degree(&graph), [0.4, 0.6, 2.0 / 7.0, 3.0 / 7.0, 2.0 / 7.0, 0.6, 0.4]),
        (Weights::hastings(&graph, &noise), [10.0, 2.0, 4.0, 5.0, 3.0, 6.0, 6.0].map(|twelfth| twelfth / 12.0)),
        (Weights::relative_variance(&graph, &noise), [14.0, 7.0, 12.0, 6.0, 3.0, 14.0, 7.0].map(|part| part / 21.0)),
    ] {
        assert!(weights.values().iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-15), "{weights:?}");
    }
}

#[test]
fn a_supplied_matrix_is_checked() {
    let line = generate::line(3).unwrap();
    let uniform = Weights::uniform(&line.graph);
    let entries: Vec<_> = (0..3).flat_map(|k| uniform.column(k).map(move |(i, c)| (i, k, c))).collect();
    assert_eq!(Weights::from_entries(&line, &entries).unwrap(), uniform);

    let printed: Vec<_> = entries.iter().map(|&(i, k, c)| (i, k, (c * 1e4).round() / 1e4)).collect();
    let total: f64 = Weights::from_entries(&line, &printed).unwrap().column(1).map(|(_, c)| c).sum();
    assert!((total - 1.0).abs() < 1e-15);

    let transposed: Vec<_> = entries.iter().map(|&(i, k, c)| (k, i, c)).collect();
    assert!(Weights::from_entries(&line, &transposed).unwrap_err().0.contains("transpose"));
    assert!(Weights::from_entries(&line, &[(0, 2, 1.0)]).unwrap_err().0.contains("not linked"));
}

#[test]
fn a_layout_unfolds_a_grid_and_separates_parts() {
    let grid = generate::grid(6, 6).unwrap().graph;
    let graph = Graph::from_edges(39, grid.edges().chain([(36, 37)])).unwrap();
    let points = Network::numbered(graph.clone(), None).layout();
    assert!(graph.edges().all(|(a, b)| distance(points[a], points[b]) < 1.6));
    assert!((0..39).all(|a| (0..a).all(|b| distance(points[a], points[b]) > 0.7)));
}

#[test]
fn links_on_the_ground_follow_the_haversine_distance() {
    // A city at 60° north, across the date line.
    let place = |k: usize| [libm::sin(7.0 * k as f64) * 0.1, libm::cos((k * k) as f64) * 0.05];
    let places: Vec<_> = (0..60).map(place).map(|[x, y]| [x - 180.0_f64.copysign(x), 60.0 + y]).collect();
    let kilometres = |a: usize, b: usize| {
        let [[east, north], [other_east, other_north]] = [a, b].map(|k| places[k].map(f64::to_radians));
        let half = |angle: f64| libm::sin(angle / 2.0) * libm::sin(angle / 2.0);
        let sum = half(north - other_north) + libm::cos(north) * libm::cos(other_north) * half(east - other_east);
        2.0 * 6371.0088 * libm::asin(sum.sqrt())
    };
    let nearest = |a: usize| (0..60).filter(|&b| b != a).min_by(|&b, &c| kilometres(a, b).total_cmp(&kilometres(a, c)));
    let pairs = || (0..60).flat_map(|a| (a + 1..60).map(move |b| (a, b)));
    let graph = |reach| Network::from_positions(&names(60), &places, reach).unwrap().graph;
    assert!(graph(Reach::RadiusOnGround(3.0)).edges().eq(pairs().filter(|&(a, b)| kilometres(a, b) < 3.0)));
    assert!(
        graph(Reach::NearestOnGround(1))
            .edges()
            .eq(pairs().filter(|&(a, b)| nearest(a) == Some(b) || nearest(b) == Some(a)))
    );
}
