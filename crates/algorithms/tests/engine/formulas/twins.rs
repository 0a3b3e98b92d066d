//! The built-in rules against the formulas that `difflab rules` prints for them.

use serde_json::{Value, json};

use difflab_algorithms::{Control, catalogue};

use crate::bench::Bench;

/// The same parts, with the formula for each rule under these keys.
fn as_formulas(parts: &Value, keys: &[&str]) -> Value {
    let mut parts = parts.clone();
    for key in keys {
        parts[key] = match parts[key].take() {
            Value::String(name) => format!("my_{name}").into(),
            rule => {
                rule.as_object().unwrap().iter().map(|(name, given)| (format!("my_{name}"), given.clone())).collect()
            }
        };
    }
    parts
}

#[test]
fn each_twin_equals_its_original_in_every_arrangement() {
    let mut bench = Bench::irregular(5);
    for (name, text) in catalogue::TWINS {
        bench.registry = bench.registry.formula(&format!("my_{name}"), catalogue::rule(text).into());
    }
    let (random, dtras) = (json!({"random": {"p": 0.4}}), json!({"dtras": {"gamma": 8, "delta_n": 20}}));
    let (nlms, adaptive) = (json!({"nlms": {"mu": [0.2, 0.3, 0.4, 0.5, 0.6, 0.7]}}), json!({"adaptive": {"nu": 0.1}}));
    let (censored, failing) = (json!({"censor": true}), json!({"link_failure": 0.3}));
    let (shared, central) = (json!({"share": "uniform", "link_failure": 0.2}), json!({"strategy": "centralized"}));
    let all = [json!({}), censored.clone(), failing.clone(), shared];
    let with_centre = [&all[..], &[central, json!({"combine": "none"})]].concat();
    // The costs of the last three differ, since the Rust rules look φ′ up and scale their scores.
    for (parts, keys, arrangements, costs_agree) in [
        (json!({"sampling": random}), &["adapt", "sampling"][..], &with_centre[..], true),
        (json!({"adapt": nlms, "sampling": random}), &["adapt"], &with_centre, true),
        (json!({"adapt": {"set_membership": {"bound": 0.3}}, "sampling": random}), &["adapt"], &with_centre, true),
        (json!({"strategy": "atc", "sampling": dtras}), &["strategy"], &all, true),
        (json!({"strategy": "cta", "sampling": random}), &["strategy", "adapt"], &all, true),
        (json!({"strategy": "consensus", "sampling": random}), &["strategy"], &all, true),
        (json!({"strategy": "atc", "combine": adaptive, "sampling": random}), &["strategy"], &all, true),
        (json!({"sampling": dtras}), &["sampling"], &with_centre, false),
        (json!({"sampling": dtras, "combine": adaptive}), &["sampling"], &all, false),
        (json!({"combine": adaptive, "sampling": random}), &["combine"], &[json!({}), censored, failing], false),
    ] {
        for (arrangement, runs) in arrangements.iter().flat_map(|arrangement| [(arrangement, 11), (arrangement, 1)]) {
            let mut original = json!({"adapt": {"lms": {"mu": 0.06}}});
            for more in [&parts, arrangement] {
                original.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
            }
            let simulation = bench.simulation(&[as_formulas(&original, keys), original.clone()], runs, 300);
            let tally = simulation.run(0..simulation.batches(), Control::default()).unwrap();
            let [twin, built_in] = &tally.algorithms[..] else { panic!("there are two") };
            assert_eq!([twin.curve.len(), built_in.curve.len()], [300; 2], "{original}");
            for (a, b) in twin.curve.iter().zip(&built_in.curve) {
                assert!(
                    (a.nmsd.sum / b.nmsd.sum - 1.0).abs() < 1e-9 && (a.nmse / b.nmse - 1.0).abs() < 1e-9,
                    "{original}"
                );
                assert_eq!([a.samples, a.transmissions], [b.samples, b.transmissions], "{original}");
                assert!(!costs_agree || a.multiplications == b.multiplications, "{original}");
            }
            assert_eq!(
                simulation.algorithms[0].rate() == difflab_algorithms::Rate::Constant,
                original["sampling"] == random
            );
        }
    }
}
