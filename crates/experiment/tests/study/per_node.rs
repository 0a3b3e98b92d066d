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
    let named = b"node,w2,w1,w3\n5,0,0.5,1\n1,0,1,0\n2,1,0,0\n3,0,0,1\n4,1,1,0\n";
    for key in ["signals.system.per_node", "signals.input.regressor.constant", "algorithms.a.start.per_node"] {
        let from_file = run_with(SMALL, &[&format!("{key}=f.csv")], &[("f.csv", named)]).unwrap();
        assert_eq!(bits(&from_file), bits(&run(SMALL, &[&format!("{key}={rows}")])), "{key}");
        assert_ne!(bits(&from_file), bits(&run(SMALL, &[])));
    }
}

#[test]
fn clusters_change_with_the_systems() {
    let split = "signals.change={at: 100, system: {clusters: [{nodes: [4, 5], system: negated}, {system: [1, 2, 3]}]}}";
    let follower = "rules.r={state: {own: 0}, combine: 'own = cluster; same = their(cluster) == cluster; \
                    x = total(same * their(x)) / total(same)'}";
    let results = run(SMALL, &[split, follower, "algorithms.a.combine=r", "record.quantities=[own]"]);
    let (first, nodes) = (&drawn(&results)["system"], &results.tables().trajectories);
    let clusters = |n: usize| nodes.iter().map(|node| node.recorded.0[0].1[n - 1]).collect::<Vec<_>>();
    assert_eq!([clusters(99), clusters(100)], [[1.0; 5], [2.0, 2.0, 2.0, 1.0, 1.0]]);
    let last = results.tables().estimates[0].taps.get("w3").unwrap();
    assert!((last[0] - 3.0).abs() < 0.05 && (last[4] + first[2].as_f64().unwrap()).abs() < 0.05);
    assert!(error(&[split, "algorithms.a.combine=within_clusters"]).contains("the clusters change at n = 100"));
}

#[test]
fn a_change_has_no_effect_before_it_and_merged_clusters_walk_as_one() {
    let walk = "signals.random_walk.variance=1e-4";
    let split = run(SMALL, &[walk, "signals.change={at: 200, system: {per_node: random}}"]);
    assert_eq!(split.curves()[0].nmsd_db[..199], run(SMALL, &[walk]).curves()[0].nmsd_db[..199]);

    let merged = [walk, "signals.system={per_node: random}", "signals.change={at: 100, system: [1, 2, 3]}"];
    let level = |results: &difflab_experiment::Results| results.summary()[0].window_nmsd_db;
    assert!((level(&run(SMALL, &merged)) - level(&run(SMALL, &[walk]))).abs() < 1.5);
}

#[test]
fn an_input_is_read_by_its_columns_or_by_its_key() {
    let table = |header: &str, width: usize| {
        let row =
            |n: usize| (0..width).map(|j| format!("{:.3}", libm::sin((n * n + 7 * j) as f64))).collect::<Vec<_>>();
        header.to_string() + &(0..300).map(|n| row(n).join(",") + "\n").collect::<String>()
    };
    let read = |text: &str, more: &[&str]| {
        run_with(SMALL, &[&["signals.recorded={input: u.csv}"], more].concat(), &[("u.csv", text.as_bytes())])
    };
    let numbered = table("0,1,2,3,4,5,6,7,8,9,10,11,12,13,14\n", 15);
    assert!(read(&numbered, &[]).err().unwrap().to_string().contains("`whole_regressors: true` or `false`"));
    let [whole, by_node] = [true, false].map(|is_whole| {
        read(
            &numbered,
            &["signals.recorded.input.header=true", &format!("signals.recorded.whole_regressors={is_whole}")],
        )
        .unwrap()
    });
    assert!(bits(&whole) == bits(&read(&table("", 15), &[]).unwrap()) && bits(&whole) != bits(&by_node));

    let one = table("", 1);
    let repeated: String = one.lines().map(|value| [value; 5].join(",") + "\n").collect();
    assert_eq!(bits(&read(&one, &[]).unwrap()), bits(&read(&repeated, &[]).unwrap()));
}

#[test]
fn a_first_column_that_could_name_the_nodes_needs_a_key() {
    let files = [("f.csv", &b"2,0.2,0,0\n1,0.1,0,0\n3,0.3,0,0\n5,0.5,0,0\n4,0.4,0,0\n"[..])];
    let read = |keys: &str| run_with(SMALL, &[&format!("signals.system.per_node={{file: f.csv{keys}}}")], &files);
    assert!(read("").err().unwrap().to_string().contains("add `node_column: 1`"));
    assert_eq!(drawn(&read(", node_column: 1").unwrap())["systems"][0], serde_json::json!([0.1, 0.0, 0.0]));
    assert_eq!(drawn(&read(", header: false").unwrap())["systems"][0][0], 2.0);
}

#[test]
fn what_would_mislead_is_refused() {
    let other_point =
        ["sweep=[{signals.noise.variance: [1, 2]}]", "figure.panels=[{network: {color: noise, point: 2}}]"];
    assert!(error(&other_point).contains("only the first point's are kept"));
    let alone = ["signals.system={per_node: random}", "algorithms.a.combine=within_clusters"];
    assert!(error(&alone).contains("no two neighbours are in one cluster"));
    let design = "algorithms.a={adapt: {nlms: {mu: 0.1}}, sampling: {least_sum: {rate: 0.1, msd_db: -20}}}";
    assert!(error(&["signals.input.regressor={graph_signal: {bandwidth: 3}}", design]).contains("the MSD of `lms`"));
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
        (&["signals.input.filter={a: [1, 0.5]}", "algorithms.a.models=[mean_square]"], "autoregressive input"),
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
