//! What each way of exchanging reduces to, its closed forms, and its bits counted on paper.

use difflab_algorithms::{Control, Regressor, Weights};
use difflab_topology::generate;
use serde_json::{Value, json};

use super::{one_way, with};
use crate::bench::{Bench, decibels};

fn lms(more: &Value) -> Value {
    with(json!({"adapt": {"lms": {"mu": 0.05}}}), more)
}

fn deviations(bench: &Bench, more: &Value) -> Vec<f64> {
    let simulation = bench.simulation(&[lms(more)], 8, 300);
    simulation.trace(0, Control::default()).unwrap().algorithms.remove(0).deviations
}

/// Each node's last estimate, averaged over the runs.
fn estimates(bench: &Bench, more: &Value, runs: usize, iterations: usize) -> Vec<f64> {
    bench.run(&[lms(more)], runs, iterations).algorithms[0].estimates.iter().map(|sum| sum / runs as f64).collect()
}

#[test]
fn each_scheme_reduces_to_a_plainer_one() {
    let (all, atc) = (json!({"top_k": {"count": 4}}), json!({}));
    for (scheme, plainer) in [
        (json!({"send": {"partial": {"count": 4}}}), &atc),
        (json!({"send": {"random_partial": {"count": 4}}}), &atc),
        (json!({"send": {"partial": {"count": 0}}}), &json!({"combine": "none"})),
        (json!({"send": {"random_partial": {"count": 0}}}), &json!({"combine": "none"})),
        (json!({"send": {"event": {"threshold": 0}}}), &atc),
        (json!({"send": all, "combine": {"choco": {"gamma": 1}}}), &atc),
        (json!({"send": {"random_k": {"count": 4}}, "combine": "actc"}), &atc),
        (json!({"send": {"quantize": {"depth": 53, "range": 4}}}), &atc),
        (json!({"combine": {"trimmed_mean": {"b": 0}}}), &json!({"combine": "uniform"})),
        (json!({"link_noise": {"variance": 0}, "attack": {"nodes": [], "send": "gaussian_attack"}}), &atc),
    ] {
        for bench in [Bench::irregular(4), one_way(4)] {
            let pairs = deviations(&bench, &scheme).into_iter().zip(deviations(&bench, plainer));
            assert!(pairs.map(|(a, b)| (a - b).abs()).fold(0.0, f64::max) < 1e-13, "{scheme}");
        }
    }
}

#[test]
fn choco_and_balanced_weights_keep_the_mean_of_the_network() {
    let start = json!({"per_node": (0..6).map(|k| [f64::from(k * k), 1.0 - f64::from(k), 0.5]).collect::<Vec<_>>()});
    let resting = json!({"adapt": {"lms": {"mu": 0}}, "start": start});
    let mut cyclic = Bench::irregular(3);
    cyclic.network.graph =
        difflab_topology::Graph::new(6, [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (5, 0), (0, 3), (2, 0)], true)
            .unwrap();
    let choco = json!({"send": {"top_k": {"count": 1}}, "combine": {"choco": {"gamma": 0.3}}});
    for (bench, parts) in [(Bench::irregular(3), choco), (cyclic, json!({"combine": "balanced"}))] {
        let last = estimates(&bench, &with(resting.clone(), &parts), 1, 2000);
        assert!(last.iter().zip([55.0 / 6.0, -1.5, 0.5].iter().cycle()).all(|(a, b)| (a - b).abs() < 1e-9), "{last:?}");
    }
    assert!(Weights::balanced(&one_way(1).network.graph).is_err());
}

#[test]
fn what_is_not_finite_harms_only_a_node_that_uses_it() {
    let rules = json!({"nan": {"send": "message = sqrt(-1 - x * x)"}, "infinite": {"send": "message = inf * (1 + x * x)"}, "huge": {"send": "message = 1e30 * (1 + x * x)"}});
    let bench = Bench::new(generate::complete(5).unwrap(), 3, [0.01; 2]).with_rules(&rules);
    let ignoring: Vec<_> = (1..=5).flat_map(|k| (2..=5).map(move |i| (i, k, 0.25))).collect();
    let run = |more: &Value, rule: &str| {
        let parts = lms(&with(json!({"attack": {"nodes": [1], "send": rule}}), more));
        bench.run(&[parts], 8, 500).algorithms.remove(0)
    };
    for rule in ["nan", "infinite"] {
        for defence in [
            json!({"combine": "median"}),
            json!({"combine": {"trimmed_mean": {"b": 1}}}),
            json!({"combine": {"adaptive": {"nu": 0.1}}}),
            json!({"combine": {"matrix": {"entries": ignoring}}}),
            json!({"combine": "actc", "weights": {"matrix": {"entries": ignoring}}}),
            json!({"outages": [{"nodes": [1]}]}),
        ] {
            let [found, finite] = [rule, "huge"].map(|rule| run(&defence, rule));
            assert!(
                found.diverged_runs == 0 && (found.steady.nmsd.sum / finite.steady.nmsd.sum - 1.0).abs() < 1e-6,
                "{rule}, {defence}"
            );
        }
        assert_eq!(run(&json!({}), rule).diverged_runs, 8);
    }
}

#[test]
fn a_trimmed_mean_stays_in_the_honest_range() {
    let bench = Bench::new(generate::complete(7).unwrap(), 2, [0.01; 2]);
    let start = json!({"per_node": [[0, 0], [0, 0], [1, -3], [2, -1], [1.5, -2], [1.2, -1], [2, -3]]});
    let attack = json!({"nodes": [1, 2], "send": {"gaussian_attack": {"variance": 100}}});
    let parts =
        json!({"adapt": {"lms": {"mu": 0}}, "start": start, "attack": attack, "combine": {"trimmed_mean": {"b": 2}}});
    for iterations in 1..20 {
        let last = estimates(&bench, &parts, 1, iterations);
        assert!(last[4..].chunks(2).all(|w| (1.0..=2.0).contains(&w[0]) && (-3.0..=-1.0).contains(&w[1])));
    }
}

fn independent(bench: Bench) -> Bench {
    bench.with(|signals| signals.input.regressor = Regressor::Independent)
}

fn assert_levels(bench: &Bench, parts: &Value, expected: &[f64]) {
    for (node, expected) in bench.run(&[lms(parts)], 400, 5000).algorithms[0].nodes.iter().zip(expected) {
        let gap = decibels(node.msd / 400.0 / expected);
        println!("{parts}: {gap:+.3} dB");
        assert!(gap.abs() < 0.1);
    }
}

#[test]
fn the_incremental_strategy_has_its_closed_form() {
    let (bench, mu, taps) = (independent(Bench::irregular(4)), 0.05, 4.0);
    let (factor, mut levels) = (1.0 - 2.0 * mu + mu * mu * (taps + 2.0), vec![0.0]);
    for noise in bench.signals.noise_variance().unwrap().iter().cycle().take(6 * 200) {
        levels.push(factor * levels[levels.len() - 1] + mu * mu * taps * noise);
    }
    assert_levels(&bench, &json!({"strategy": "incremental"}), &levels[levels.len() - 6..]);
}

/// B_ij = E w̃_iᵀ w̃_j goes to Cᵀ A C + M diag(Σ_(i ≠ k) c_ik² σ²), where A is the same for the adapted estimates.
#[test]
fn noisy_links_have_their_closed_form() {
    let (bench, mu, taps, variance) = (independent(one_way(4)), 0.05, 4.0, 1e-3);
    let (c, noise) = (Weights::uniform(&bench.network.graph), bench.signals.noise_variance().unwrap());
    let mut b = [[0.0; 7]; 7];
    for _ in 0..1000 {
        let adapted = |i: usize, j: usize| match i == j {
            true => (1.0 - 2.0 * mu + mu * mu * (taps + 2.0)) * b[i][i] + mu * mu * taps * noise[i],
            false => (1.0 - mu) * (1.0 - mu) * b[i][j],
        };
        let mixed = |k: usize, l: usize| {
            c.column(k)
                .flat_map(|(i, a)| c.column(l).map(move |(j, b)| (i, j, a * b)))
                .map(|(i, j, weight)| weight * adapted(i, j))
                .sum::<f64>()
        };
        let added = |k: usize| c.column(k).filter(|&(i, _)| i != k).map(|(_, c)| taps * c * c * variance).sum::<f64>();
        b = std::array::from_fn(|k| std::array::from_fn(|l| mixed(k, l) + if k == l { added(k) } else { 0.0 }));
    }
    assert_levels(&bench, &json!({"link_noise": {"variance": variance}}), &(0..7).map(|k| b[k][k]).collect::<Vec<_>>());
}

#[test]
fn exact_diffusion_and_gradient_tracking_end_at_the_mean_of_the_systems() {
    let mut bench = independent(Bench::new(generate::line(4).unwrap(), 1, [0.001; 2]));
    (bench.signals.system, bench.signals.clusters) = (Some(vec![1.0, -1.0, 0.5, 3.5]), vec![0, 1, 2, 3]);
    let bias = |strategy: &str| {
        let last = estimates(&bench, &json!({"strategy": strategy}), 4000, 400);
        last.iter().map(|w| (w - 1.0).abs()).fold(0.0, f64::max)
    };
    assert!(bias("exact_diffusion") < 0.02 && bias("gradient_tracking") < 0.02 && bias("atc") > 0.2);
}

/// On a line of three nodes with 4 taps, in the fifth instant. An index takes 2 bits.
#[test]
fn bits_are_as_counted_on_paper() {
    let rules = json!({
        "nosy": {"adapt": "w = w + 0.01 * mix(e) * mix(u) * (total(their(sumsq(u) > -1)) > 0) / total(their(degree))"},
        "half": {"send": "entries = tap > 2; message = x"},
    });
    let bench = Bench::new(generate::line(3).unwrap(), 4, [0.01; 2]).with_rules(&rules);
    let in_turn = json!({"sampling": "round_robin", "censor": true});
    for (parts, transmissions, bits) in [
        (json!({}), 3, 3 * 256),
        (json!({"combine": "none"}), 0, 0),
        (json!({"share": "uniform"}), 6, 3 * 256 + 3 * 320),
        (json!({"strategy": "centralized"}), 3, 3 * 256),
        (json!({"strategy": "incremental", "sampling": "round_robin"}), 3, 3 * 256),
        (json!({"strategy": "gradient_tracking"}), 6, 6 * 256),
        (in_turn.clone(), 1, 256),
        (json!({"sampling": {"dtras": {"gamma": 5, "delta_n": 100}}}), 3, 3 * 256 + 3 * 64),
        (json!({"adapt": "nosy"}), 6, 3 * 256 + 3 * 256 + 3 * 64),
        (json!({"combine": {"adaptive": {"nu": 0.1}}, "sampling": "round_robin"}), 3, 3 * 256 + 2),
        (json!({"send": "half"}), 3, 3 * 128),
        (json!({"send": {"quantize": {"depth": 5, "range": 1}}}), 3, 3 * 20),
        (with(in_turn, &json!({"send": {"top_k": {"count": 3}}})), 1, 3 * 66),
        (json!({"send": {"qsgd": {"levels": 3}}}), 3, 3 * (64 + 4 * 3)),
        (json!({"send": {"partial": {"count": 1}}}), 3, 3 * 64),
        (json!({"send": {"random_partial": {"count": 1}}}), 3, 3 * 66),
        (json!({"send": {"event": {"threshold": 100}}}), 0, 0),
        (json!({"outages": [{"from": 5, "nodes": [3]}]}), 2, 2 * 256),
    ] {
        for runs in [1, 11] {
            let sums = bench.run(&[lms(&parts)], runs, 5).algorithms[0].curve[4];
            assert_eq!(
                [sums.transmissions, sums.bits].map(|sum| sum / runs as f64),
                [transmissions, bits].map(f64::from),
                "{parts}"
            );
        }
    }
}

#[test]
fn an_index_takes_the_fewest_bits_that_can_hold_it() {
    for taps in (0..=10).flat_map(|power| [1_usize << power, (1 << power) + 1]) {
        let bench = Bench::new(generate::line(2).unwrap(), taps, [0.01; 2]);
        let bits = bench.run(&[lms(&json!({"send": {"top_k": {"count": 1}}}))], 1, 1).algorithms[0].curve[0].bits;
        assert_eq!(bits / 2.0, f64::from(64 + taps.next_power_of_two().ilog2()), "{taps} taps");
    }
}

#[test]
fn what_cannot_work_on_these_links_is_refused() {
    let (event, attack) = (json!({"event": {"threshold": 1}}), json!({"nodes": [1], "send": "negating_attack"}));
    for (parts, key, reason) in [
        (json!({"combine": "metropolis"}), "combine.metropolis", "both ways"),
        (json!({"send": event, "combine": "none"}), "send", "combine none"),
        (json!({"attack": attack, "strategy": "incremental"}), "attack", "no links"),
        (json!({"send": event, "adapt": {"multitask": {"mu": 0.1, "eta": 1}}}), "send", "get past it"),
        (json!({"send": {"capturing_attack": {"step": 1, "target": 1}}}), "send", "only an `attack`"),
        (json!({"outages": [{"links": [[5, 7]]}]}), "outages[0].links", "not linked"),
        (json!({"outages": [{"from": 3, "nodes": [2, 3, 4, 5, 6, 7]}], "attack": attack}), "outages", "at n = 3"),
        (json!({"link_noise": {"variance": -1}}), "link_noise.variance", "from 0"),
    ] {
        let error = one_way(3).algorithm(&lms(&parts)).err().unwrap();
        assert!(error.key == key && error.message.contains(reason), "{error}");
    }
}
