//! Formula rules as parts of an experiment.

use std::fs;
use std::sync::Arc;

use difflab_algorithms::{Error as RuleError, NoParameters, Node, Real, Registry, Rule, Sampling, Setup, dot};
use difflab_experiment::{Dispatch, Document, Mode, Program, Results, RunOptions, Study, run_task};
use difflab_results::Reason;

use crate::support::{SMALL, bits, curve, document, predict, row, run, run_with, save, study};

const RULES: &str = "
rules:
  heavy:
    parameters: {mu: required, beta: 0.5}
    state: {v: zeros(M), steps: 0}
    adapt: |
      v = beta * v + e * u
      steps = steps + 1
      w = w + mu * v
";

fn with_rules(rules: &str) -> String {
    format!("{SMALL}{rules}")
}

fn error(yaml: &str, settings: &[&str]) -> String {
    document(yaml, settings).and_then(study).err().expect("it is refused").to_string()
}

fn recorded<'a>(results: &'a Results, algorithm: &str, column: &str) -> &'a [f64] {
    let row = results.tables().trajectories.iter().find(|row| row.algorithm == algorithm).unwrap();
    row.recorded.get(column).unwrap_or_else(|| panic!("there is no column {column}"))
}

#[test]
fn a_parameter_takes_every_form_and_can_be_swept() {
    let schedule = "{schedule: [{from: 1, value: 0.1}, {from: 100, value: {uniform: [0.01, 0.05]}}]}";
    for mu in ["0.1", "[0.1, 0.05, 0.02, 0.1, 0.2]", "{uniform: [0.05, 0.1]}", "{file: mu.csv}", schedule] {
        let level = |adapt: &str, more: &[&str]| {
            let set = format!("algorithms.a.adapt={adapt}");
            let results =
                run_with(&with_rules(RULES), &[more, &[&set]].concat(), &[("mu.csv", b"0.1\n0.2\n0.1\n0.05\n0.1")])
                    .unwrap();
            (curve(&results, "a", "simulation").nmsd_db[299], row(&results, "a", "simulation").settle_n.to_bits())
        };
        let built_in = level(&format!("{{lms: {{mu: {mu}}}}}"), &[]);
        let given = level(&format!("{{heavy: {{mu: {mu}, beta: 0}}}}"), &[]);
        let by_default = level("heavy", &[&format!("rules.heavy.parameters={{mu: {mu}, beta: 0}}")]);
        assert!((given.0 - built_in.0).abs() < 1e-9 && given == by_default, "{mu}");
    }
    let sweep = "sweep=[{algorithms.a.adapt.heavy.beta: [0, 0.5]}, {rules.heavy.state.v: [zeros(M), ones(M)]}]";
    let results = run(&with_rules(RULES), &["algorithms.a.adapt={heavy: {mu: 0.05}}", sweep]);
    let first: Vec<f64> = results.curves().iter().map(|curve| curve.nmsd_db[0]).collect();
    assert!(first[0] == first[1] && first[0] == first[2] && first[0] != first[3]);
}

#[test]
fn a_parameter_may_have_any_name() {
    let rule = "rules.odd={parameters: {baseline: 2, µ: 1, k: 3}, adapt: w = w + μ * baseline / k * e * u}";
    let odd = run(SMALL, &[rule, "algorithms.a.adapt={odd: {baseline: 3, μ: 0.1}}"]);
    assert!((odd.curves()[0].nmsd_db[299] - run(SMALL, &[]).curves()[0].nmsd_db[299]).abs() < 1e-9);
}

#[test]
fn any_named_state_can_be_recorded() {
    let results = run(
        &with_rules(RULES),
        &[
            "rules.heard={link_state: {who: 0}, combine: \"who = their(k); x = mix(x)\"}",
            "algorithms.b={adapt: {heavy: {mu: 0.05}}, sampling: {round_robin: {period: 2}}, combine: heard}",
            "algorithms.c={adapt: {lms: {mu: 0.1}}, sampling: {dtras: {gamma: 9, delta_n: 20}}}",
            "record={quantities: [steps, v, who, alpha, step_size, weights], nodes: [4]}",
        ],
    );
    assert_eq!(recorded(&results, "b", "steps")[..5], [0.0, 1.0, 1.0, 2.0, 2.0]);
    assert_eq!(
        ["who_from_4", "who_from_1", "who_from_5"].map(|name| recorded(&results, "b", name)[7]),
        [4.0, 1.0, 5.0]
    );
    assert!((recorded(&results, "b", "step_size")[9] - 0.05).abs() < 1e-15 && recorded(&results, "b", "v3")[1] != 0.0);
    assert!(recorded(&results, "c", "alpha")[0] > 3.0 && recorded(&results, "c", "alpha")[299] < 1.0);
    assert!(recorded(&results, "a", "w1")[299] != 0.0);
    assert!(error(SMALL, &["record={quantities: [v]}"]).contains("unknown choice `v`"));
}

#[test]
fn included_rules_are_stored_with_the_result() {
    let home = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(home.path().join(name), text).unwrap();
    fs::create_dir(home.path().join("shelf")).unwrap();
    write("shelf/all.yaml", "include: [heavy.yaml, all.yaml]");
    write("shelf/heavy.yaml", &RULES.replace("required", "{file: mu.csv}"));
    write("shelf/mu.csv", "0.1\n0.2\n0.1\n0.05\n0.1");
    write("study.yaml", &format!("{}include: [shelf/all.yaml]", SMALL.replace("{lms: {mu: 0.1}}", "heavy")));
    let open = |name: &str| study(Document::open(&home.path().join(name))?)?.run(RunOptions::default());
    let first = open("study.yaml").unwrap();
    save(&first, &home.path().join("out")).unwrap();

    write("shelf/heavy.yaml", &RULES.replace("mu * v", "mu * vv"));
    assert_eq!(bits(&open("out/manifest.json").unwrap()), bits(&first));
    let message = open("study.yaml").unwrap_err().to_string();
    assert!(message.contains("heavy.yaml:9:20") && message.contains("did you mean `v`"), "{message}");

    write("shelf/all.yaml", &format!("include: heavy.yaml{RULES}"));
    assert!(open("study.yaml").unwrap_err().to_string().contains("both have a rule `heavy`"));
    write("shelf/all.yaml", "heavy: {adapt: w = w}");
    assert!(open("study.yaml").unwrap_err().to_string().contains("has no `rules`"));
}

#[test]
fn a_mistake_is_shown_in_the_files_own_line() {
    let yaml = with_rules(&RULES.replace("e * u", "u'*w"));
    let line = 1 + yaml.lines().position(|line| line.contains("u'*w")).unwrap();
    let expected = format!("{line} |       v = beta * v + u'*w\n   |                       ^\n");
    assert!(error(&yaml, &[]).contains(&expected), "{}", error(&yaml, &[]));
    assert!(error(&yaml.replace('\n', "\r\n"), &[]).contains(&expected));
    for (from, to, said) in [
        ("adapt: |\n      v", "adapt:\n      v", "YAML joins the lines"),
        ("adapt: |\n", "adapt: >\n      # momentum\n", "write `|`"),
        ("steps: 0}", "steps: max(0, 1)}", "in quotes"),
        ("state:", "states:", "unknown key `states`"),
    ] {
        assert!(error(&with_rules(&RULES.replace(from, to)), &[]).contains(said), "{to}");
    }
}

#[test]
fn parts_that_do_not_fit_a_formula_are_refused() {
    let hears =
        "rules.r={adapt: w = mix(w) + 0.1 * e * u, combine: x = mix(x), parameters: {a: 1}, require: [a < degree]}";
    for (parts, said) in [
        ("{adapt: r, share: uniform}", "hears its neighbours itself"),
        ("{adapt: r, strategy: centralized}", "can only `mix` numbers"),
        ("{adapt: r, sampling: {random: {p: 0.5}}, censor: true}", "a silent node could not send"),
        ("{adapt: r, weights: uniform}", "of a `combine` formula"),
        ("{adapt: r, combine: r, weights: r}", "choose fixed weights"),
        ("{adapt: {r: {a: 0}}, combine: {r: {a: 1}}}", "give it once"),
        ("{adapt: {r: {a: 2}}}", "adapt.r.a: found 2 at node 5, but the rule requires a < degree"),
        ("{adapt: r, sampling: r}", "`r` goes under `adapt:`"),
        ("{adapt: r, models: [mean_square]}", "`lms` or `nlms`"),
        ("{adapt: {lms: {mu: 0.1}}, combine: r, models: [mean_square]}", "fixed combination weights"),
    ] {
        let message = error(SMALL, &[hears, &format!("algorithms.a={parts}")]);
        assert!(message.contains(said), "{message}");
    }
}

#[test]
fn state_is_shared_as_written_or_refused() {
    let (gain, counter) = ("adapt: w = w + g * e * u", "adapt: \"g = g + 1; w = w + 0.1 * e * u\"");
    let learned = "sample: sampled = true, learn: g = 0.1";
    let twice = "strategy: w = combine(combine(adapt(w))), combine: x = g * mix(x)";
    for (bodies, parts, said) in [
        (format!("{gain}, strategy: \"g = 1 / n; w = combine(adapt(w))\""), "strategy: r", "only after calling"),
        (format!("{counter}, strategy: \"y = g; w = y * adapt(w)\""), "strategy: r", "only after calling"),
        (format!("{counter}, {twice}"), "strategy: r, combine: r", "has a state of its own"),
        (format!("{gain}, {learned}"), "strategy: atc", "name the rule under `sampling:` too"),
    ] {
        let settings =
            [format!("rules.r={{state: {{g: 0}}, {bodies}}}"), format!("algorithms.a={{adapt: r, {parts}}}")];
        let message = error(SMALL, &[&settings[0], &settings[1]]);
        assert!(message.contains(said), "{message}");
    }
    let after = format!("rules.r={{state: {{g: 0.1}}, {gain}, strategy: \"w = combine(adapt(w)); g = 0.1\"}}");
    let after = run(SMALL, &[&after, "algorithms.a={adapt: r, strategy: r}"]);
    assert!((after.curves()[0].nmsd_db[299] - run(SMALL, &[]).curves()[0].nmsd_db[299]).abs() < 1e-9);

    for (state, recorded) in [("{v: zeros(M), v1: 7}", "[v, v1]"), ("{msd: 0}", "[msd]")] {
        let rule = format!("rules.r={{state: {state}, adapt: w = w}}");
        let message = error(SMALL, &[&rule, "algorithms.a.adapt=r", &format!("record.quantities={recorded}")]);
        assert!(message.contains("has two meanings"), "{message}");
    }
}

#[test]
fn each_rule_and_each_exchange_draws_numbers_of_its_own() {
    let results = run(
        SMALL,
        &[
            "rules.p={state: {a: normal()}, adapt: w = w + 0.1 * e * u}",
            "rules.q={state: {b: normal()}, sample: sampled = true}",
            "rules.noisy={combine: x = x + normal(M)}",
            "rules.difference={strategy: \"y = adapt(w); w = y + combine(y) - combine(y + 0 * w)\"}",
            "algorithms.a={adapt: p, sampling: q, combine: noisy, strategy: difference}",
            "record={quantities: [a, b]}",
        ],
    );
    assert_ne!(recorded(&results, "a", "a")[0], recorded(&results, "a", "b")[0]);
    assert!(results.summary()[0].window_nmsd_db > 0.0);
}

#[test]
fn every_vector_that_a_strategy_hears_is_sent_once() {
    for (strategy, sent) in [
        ("adapt(median(their(w)))", 1.0),
        ("combine(adapt(median(their(w))))", 2.0),
        ("adapt((combine(w) + median(their(w))) / 2)", 1.0),
    ] {
        let results = run(SMALL, &[&format!("rules.r.strategy=w = {strategy}"), "algorithms.a.strategy=r"]);
        assert_eq!(results.summary()[0].window_transmissions, sent, "{strategy}");
    }
}

#[test]
fn a_level_that_follows_n_has_not_settled() {
    for (body, is_settled) in [
        ("w = w + 2 / (n + 50) * e * u", false),
        ("w = w + 0.2 / n^0.25 * e * u", false),
        ("p = p + (sumsq(u) - p) / n; w = w + 0.1 * e * u / p", true),
        ("w = w + where(n < 100, 0.1, 0.05) * e * u", true),
    ] {
        let rule = format!("rules.r={{state: {{p: 0}}, adapt: \"{body}\"}}");
        for iterations in ["iterations=3000", "iterations=20000"] {
            let results = run(SMALL, &[&rule, "algorithms.a.adapt=r", iterations, "runs=16"]);
            assert_eq!(results.summary()[0].converged, is_settled, "{body}, {iterations}");
        }
    }
}

#[test]
fn a_decision_without_a_usable_sample_is_no_fault() {
    let rule = "rules.r.sample=sampled = abs(dot(u, w)) / norm(u) >= 0";
    let signals = "signals={taps: 1, recorded: {input: {file: u.csv}, desired: {file: u.csv}}}";
    let settings = [rule, signals, "network={line: {nodes: 1}}", "algorithms.a.sampling=r", "iterations=4", "runs=1"];
    let results = run_with(SMALL, &settings, &[("u.csv", b"1\nNaN\n2\n1\n")]).unwrap();
    assert_eq!(results.curves()[0].sampled, [1.0, 0.0, 1.0, 1.0]);
}

#[test]
fn a_users_rule_hides_a_built_in_one_from_the_models_too() {
    let own = "rules.lms={parameters: {mu: required}, adapt: w = w}";
    assert_eq!(run(SMALL, &[own]).curves()[0].nmsd_db[299].round(), 0.0);
    let predicted = predict(SMALL, &[own]).unwrap();
    assert_eq!((predicted.summary()[0].source.key(), predicted.curves()[0].nmsd_db[299].round()), ("formula", 0.0));
    let named_like_a_strategy =
        ["rules.centralized={strategy: w = combine(adapt(w))}", "algorithms.a.strategy=centralized"];
    assert_eq!(bits(&run(SMALL, &named_like_a_strategy)), bits(&run(SMALL, &[])));
}

#[test]
fn nan_is_traced_to_its_first_instant_node_and_line() {
    let late = "where(n == 7 and k == 3, -1, 1)";
    for (key, rule, made, line) in [
        ("adapt", format!("adapt: \"g = sqrt({late})\\nw = w + 0.1 * g * e * u\""), "NaN", "g = sqrt("),
        ("adapt", format!("adapt: \"w = w + e * u / (5 + 5 * {late})\""), "an infinite value", "w = w + e"),
        // The state is not used until much later, and its neighbours hear it first.
        (
            "sampling",
            format!("state: {{s: 0}}, learn: \"s = s + log({late})\", sample: sampled = n < 40 or mix(s) < 1"),
            "NaN",
            "s = s + log",
        ),
        ("combine", format!("combine: \"a = 1 + {late}\\nx = total(a * their(x)) / a\""), "NaN", "x = total"),
        ("strategy", format!("strategy: \"y = adapt(w) * {late}^0.3\\nw = combine(y)\""), "NaN", "y = adapt"),
    ] {
        for runs in ["runs=1", "runs=20"] {
            let yaml = format!("{SMALL}rules:\n  bad: {{{rule}}}");
            let results =
                run(&yaml, &[runs, &format!("algorithms.a.{key}=bad"), "algorithms.b={adapt: {lms: {mu: 0.1}}}"]);
            let (bad, report) = (row(&results, "a", "simulation"), results.report());
            assert!(
                bad.fault.starts_with(&format!("the rule bad first made {made} at n = 7, node 3, in `{line}")),
                "{report}"
            );
            assert!(
                bad.reason == Some(Reason::NotANumber)
                    && report.contains("test.yaml:10:")
                    && !report.contains("diverged")
            );
            assert!(row(&results, "b", "simulation").window_nmsd_db < -20.0);
        }
    }
    let unstable = run(&with_rules(RULES), &["algorithms.a.adapt={heavy: {mu: 5}}"]);
    assert!(unstable.summary()[0].reason == Some(Reason::Diverged) && unstable.summary()[0].fault.is_empty());
}

#[test]
fn workers_give_the_bits_of_a_local_run() {
    let settings = ["algorithms.a.adapt={heavy: {mu: 0.05}}", "rules.heavy.state.v=normal(M)", "runs=40000"];
    let study = Arc::new(study(document(&with_rules(RULES), &settings).unwrap()).unwrap());
    let (mut dispatch, mut tasks) = (Dispatch::new(study.clone()), 0);
    while let Some(task) = dispatch.next_task().unwrap() {
        dispatch.accept(&run_task(&task, &Registry::default()).unwrap()).unwrap();
        tasks += 1;
    }
    assert!(tasks > 1);
    assert_eq!(bits(&dispatch.finish().unwrap()), bits(&study.run(RunOptions::default()).unwrap()));
}

#[test]
fn a_strategy_with_an_invariant_is_found_settled() {
    let exact = "rules.exact={state: {last: zeros(M)}, strategy: \"psi = adapt(w); phi = psi + w - last; last = psi; w = (phi + combine(phi)) / 2\"}";
    assert!(run(SMALL, &[exact, "algorithms.a.strategy=exact", "iterations=2000", "runs=40"]).summary()[0].converged);
}

#[test]
fn the_biased_filter_finds_the_best_factor() {
    let (mu, taps, noise) = (0.01, 10.0, 10.0);
    let results = run(
        SMALL,
        &[
            "network={line: {nodes: 1}}",
            "signals={taps: 10, noise: {variance: 10}, input: {regressor: independent}}",
            "algorithms.a.adapt={biased: {mu: 0.01}}",
            "record={quantities: [scale]}",
            "iterations=20000",
            "runs=64",
        ],
    );
    let best = 1.0 / (1.0 + mu * taps * noise / (2.0 - mu * (taps + 2.0)));
    let found = recorded(&results, "a", "scale")[10_000..].iter().sum::<f64>() / 10_000.0;
    assert!((found - best).abs() < 0.05, "{found} against {best}");
}

/// Samples while the estimate and the regressor point the same way.
struct Aligned;

impl Rule for Aligned {
    type Parameters = NoParameters;

    fn new(_: NoParameters, _: &Setup) -> Result<Self, RuleError> {
        Ok(Self)
    }
}

impl Sampling for Aligned {
    fn sample<R: Real>(&self, node: &mut Node<R>) -> R::Mask {
        dot(node.estimate(), node.regressor()).ge(0.0)
    }
}

#[test]
fn a_rust_sampling_rule_sees_the_estimate_and_may_hide_a_built_in_one() {
    let program = Program::from(Registry::default().sampling::<Aligned>("random"));
    let in_rust =
        Study::new(document(SMALL, &["algorithms.a.sampling=random"]).unwrap(), program, Mode::Simulate).unwrap();
    let in_rust = in_rust.run(RunOptions::default()).unwrap();
    let formula = run(SMALL, &["rules.aligned.sample=sampled = dot(w, u) >= 0", "algorithms.a.sampling=aligned"]);
    assert_eq!(in_rust.curves()[0].nmsd_db, formula.curves()[0].nmsd_db);
    assert!((formula.summary()[0].window_sampled - 0.5).abs() < 0.05);
}
