//! What is given, kept and drawn for each node.

use difflab_experiment::redraw;
use difflab_results::statistics::{decibels, mean};

use crate::support::{SMALL, bits, document, drawn, run, run_with, save, study};

fn error(settings: &[&str]) -> String {
    document(SMALL, settings).and_then(study).err().expect("it is refused").to_string()
}

#[test]
fn rows_are_the_same_in_place_and_from_a_file() {
    let rows = "[[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [0.5, 0, 1]]";
    let named = b"node,w1,w2,w3\n5,0.5,0,1\n1,1,0,0\n2,0,1,0\n3,0,0,1\n4,1,1,0\n";
    for key in ["signals.system.per_node", "signals.input.regressor.constant", "algorithms.a.start.per_node"] {
        let from_file = run_with(SMALL, &[&format!("{key}=f.csv")], &[("f.csv", named)]).unwrap();
        assert_eq!(bits(&from_file), bits(&run(SMALL, &[&format!("{key}={rows}")])), "{key}");
        assert_ne!(bits(&from_file), bits(&run(SMALL, &[])));
    }
}

#[test]
fn a_cluster_is_the_nodes_that_have_one_system_throughout() {
    let split = "signals.change={at: 100, system: {clusters: [{nodes: [4, 5], system: negated}, {system: [1, 2, 3]}]}}";
    let results = run(
        SMALL,
        &[
            split,
            "rules.r={state: {own: cluster}, adapt: w = w + 0.1 * e * u}",
            "algorithms.a={adapt: r, combine: within_clusters}",
            "record.quantities=[own]",
        ],
    );
    let (first, nodes) = (&drawn(&run(SMALL, &[]))["system"], &results.tables().trajectories);
    assert_eq!(drawn(&results)["systems"], serde_json::json!([first, first]));
    assert_eq!(nodes.iter().map(|node| node.recorded.0[0].1[0]).collect::<Vec<_>>(), [2.0, 2.0, 2.0, 1.0, 1.0]);
    let last = results.tables().estimates[0].taps.get("w3").unwrap();
    assert!((last[0] - 3.0).abs() < 0.05 && (last[4] + first[2].as_f64().unwrap()).abs() < 0.05);
}

#[test]
fn a_start_moves_the_simulation_and_the_model_alike() {
    let far = [
        "algorithms.a.start=[5, 5, 5]",
        "algorithms.a.models=[mean_square]",
        "signals.input.regressor=independent",
        "runs=400",
    ];
    let results = run(SMALL, &far);
    assert!(results.curves()[0].nmsd_db[0] > 15.0 && results.summary()[1].gap_worst_db.abs() < 0.5);
    assert!(run(SMALL, &["algorithms.a.start=system"]).curves()[0].nmsd_db[0] < -30.0);

    let exact = "rules.r={state: {last: w}, strategy: \"psi = adapt(w); phi = psi + w - last; last = psi; w = (phi + combine(phi)) / 2\"}";
    assert!(
        run(SMALL, &[exact, "algorithms.a.strategy=r", "algorithms.a.start=2"]).summary()[0].window_nmsd_db < -25.0
    );
}

#[test]
fn the_nodes_errors_and_weights_are_those_of_the_run() {
    let rule = "rules.r={combine: \"a = their(k); x = total(a * their(x)) / total(a)\"}";
    let formula = "algorithms.b={adapt: {lms: {mu: 0.1}}, combine: r}";
    let results = run(
        SMALL,
        &[
            "runs=1",
            rule,
            formula,
            "algorithms.a.combine={adaptive: {nu: 0.1}}",
            "record.quantities=[error, combination]",
        ],
    );
    let tables = results.tables();
    for (k, node) in tables.trajectories[..5].iter().enumerate() {
        let squares: Vec<f64> = node.recorded.get("error").unwrap()[240..].iter().map(|error| error * error).collect();
        assert!((decibels(mean(&squares)) - tables.node_summary[0].window_mse_db[k]).abs() < 1e-9);
    }
    let powers: Vec<f64> =
        tables.node_summary[0].window_emse_db.iter().map(|level| libm::exp10(level / 10.0)).collect();
    assert!((decibels(mean(&powers)) - results.summary()[0].window_emse_db).abs() < 1e-9);
    // Node 5 hears itself and node 4, and its weights are the table's last two.
    let heard = |algorithm: usize| tables.trajectories[5 * algorithm + 4].recorded.get("c_from_4").unwrap();
    assert!((mean(&heard(0)[240..]) - tables.links[0].window_weight[14]).abs() < 1e-12);
    assert!(
        (heard(1)[7] - 4.0 / 9.0).abs() < 1e-15 && (&tables.links[1].from[14], &tables.links[1].to[14]) == ("4", "5")
    );
}

#[test]
fn panels_of_nodes_are_drawn_again_from_their_files() {
    let panels = "figure.panels=[input, {x: node, y: window_emse}, {y: weights, nodes: [2]}, {y: error, point: 2},
        {network: {color: window_msd, links: weights}}, {network: {color: w2, point: 2}}, {network: {color: cluster}}]";
    let settings = [
        panels,
        "record={quantities: [weights, error], nodes: [2, 5]}",
        "sweep=[{algorithms.a.adapt.lms.mu: [0.1, 0.05]}]",
    ];
    let (results, out) = (run(SMALL, &settings), tempfile::tempdir().unwrap());
    let svg = results.svg().unwrap();
    for text in ["Input power", "Window EMSE (dB)", "μ = 0.05, w3", "a, node 5", "Window MSD (dB)", "Last estimate w2"]
    {
        assert!(svg.contains(text), "{text}");
    }
    save(&results, out.path()).unwrap();
    redraw(out.path(), |_| Ok(())).unwrap();
    assert!(std::fs::read_to_string(out.path().join("figure.svg")).unwrap() == svg);
}

#[test]
fn what_does_not_fit_is_refused_with_the_reason() {
    let (stable, graph) =
        ("signals.noise={stable: {alpha: 1.5, scale: 1}}", "signals.input.regressor={graph_signal: {bandwidth: 3}}");
    for (settings, said) in [
        (&["signals.system={clusters: [{nodes: [1, 2]}]}"][..], "node 3 is in no cluster"),
        (&["signals.system={clusters: [{nodes: [1]}, {nodes: [1]}, {}]}"], "in an earlier cluster too"),
        (&["signals.system={per_node: [[1], [2]]}"], "found 2 rows for 5 nodes"),
        (&["signals.system=[[1], [2]]"], "under `per_node`"),
        (&["signals.system={per_node: random}", "algorithms.a.models=[mean_square]"], "one system for all"),
        (&[graph, "signals.taps=4"], "each regressor has 3"),
        (&[graph, "signals.input.correlation=0.5"], "this one is constant"),
        (&[graph, "algorithms.a.sampling={random: {p: [0, 1, 1, 0, 0]}}"], "cannot be recovered"),
        (&["algorithms.a.sampling={greedy: {size: 3}}"], "for constant regressors"),
        (&["signals.input.filter={a: [1, -1.1]}"], "unstable"),
        (&["signals.input.regressor=graph_filter", "signals.noise={snr_db: 10}"], "`reference: input`"),
        (&["signals.noise.distribution={student: {degrees: 2}}"], "the variance is infinite"),
        (&[stable, "signals.noise.snr_db=10"], "no SNR"),
        (&[stable, "algorithms.a.combine=hastings"], "stable noise does not have"),
        (&["algorithms.a.adapt={total_least_squares: {mu: 0.1}}"], "ratio"),
        (&["algorithms.a.start=[1, 2]"], "there are 3 taps"),
        (&["figure.panels=[{y: error, nodes: [1]}]"], "add it to `record.quantities`"),
        (&["figure.panels=[{network: {color: heat}}]"], "expected msd"),
    ] {
        assert!(error(settings).contains(said), "{}", error(settings));
    }
}
