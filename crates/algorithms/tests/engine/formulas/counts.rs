//! Costs that are counted from the text, against counts made on paper.

use serde_json::{Value, json};

use difflab_topology::generate;

use crate::bench::Bench;

const M: f64 = 5.0;

/// The multiplications and the transmissions of a node, on a ring, whose neighbourhoods have three members.
fn costs(rule: &Value, parts: &Value) -> [f64; 2] {
    let bench = Bench::new(generate::ring(4).unwrap(), M as usize, [0.01; 2]).with_rules(&json!({"mine": rule}));
    let sums = bench.run(std::slice::from_ref(parts), 11, 4).algorithms[0].curve[3];
    [sums.multiplications / 44.0, sums.transmissions / 44.0]
}

#[test]
fn the_catalogue_costs_what_the_docs_say() {
    for (adapt, expected) in [
        (json!({"leaky": {"mu": 0.1, "leak": 0.1}}), 3.0 * M + 1.0),
        (json!({"zero_attracting": {"mu": 0.1, "rho": 0.001}}), 2.0 * M + 1.0),
        (json!({"variable_step": {"min": 0.01, "max": 0.1, "memory": 0.9, "gain": 0.1}}), 2.0 * M + 4.0),
        (json!({"set_membership": {"bound": 0}}), 3.0 * M + 1.0),
        (json!({"set_membership": {"bound": 100}}), M),
        (json!({"sign_error": {"mu": 0.1}}), 2.0 * M),
        (json!({"correntropy": {"mu": 0.1, "width": 3}}), 2.0 * M + 4.0),
        (json!({"lmp": {"mu": 0.01, "p": 1.5}}), 2.0 * M + 2.0),
        (json!({"lmf": {"mu": 0.001}}), 2.0 * M + 3.0),
        (json!({"huber": {"mu": 0.1, "threshold": 1}}), 2.0 * M + 1.0),
        (json!({"ipnlms": {"mu": 0.1}}), 5.0 * M + 4.0),
        (json!({"bias_compensated": {"mu": 0.1}}), 3.0 * M + 1.0),
        (json!({"total_least_squares": {"mu": 0.1, "ratio": 1}}), 4.0 * M + 4.0),
        (json!({"biased": {"mu": 0.1}}), 5.0 * M + 18.0),
        (json!({"affine_projection": {"mu": 0.1, "order": 3}}), 9.0 * M + 19.0),
    ] {
        let parts = json!({"adapt": adapt, "combine": "none", "sampling": {"round_robin": {"period": 2}}});
        assert_eq!(costs(&json!({"adapt": "w = w"}), &parts), [expected / 2.0, 0.0], "{adapt}");
    }
}

#[test]
fn a_users_formulas_cost_what_their_text_says() {
    let (lms, combining) = (2.0 * M + 1.0, 3.0 * M);
    for (key, mut rule, expected) in [
        // However a product is ordered, its numbers meet first. What follows from the parameters alone is stored.
        ("adapt", json!({"adapt": "w = w + u * e * mu / sqrt(2 * mu)"}), [lms + 1.0 + combining, 1.0]),
        ("adapt", json!({"adapt": "w = w + tanh(u) * (mu / n)"}), [3.0 * M + 1.0 + combining, 1.0]),
        ("adapt", json!({"adapt": "w = where(k <= 1, w + mu * e * u, w)"}), [M + (M + 1.0) / 4.0 + combining, 1.0]),
        ("adapt", json!({"adapt": "w = mix(w) + mu * e * u"}), [lms + 2.0 * combining, 2.0]),
        ("sampling", json!({"sample": "sampled = mix(sumsq(u)) > 0"}), [lms + M + 3.0 + combining, 1.0]),
        ("combine", json!({"combine": "x = total(c * their(x))"}), [lms + combining, 1.0]),
        ("combine", json!({"combine": "x = median(their(x))"}), [lms, 1.0]),
        ("combine", json!({"combine": "x = x + mix(x - w) - (x - w)"}), [lms + combining, 1.0]),
        ("combine", json!({"combine": "x = mix(x) + mu * mix(w)"}), [lms + 2.0 * combining + M, 2.0]),
        ("combine", json!({"combine": "x = x"}), [lms, 0.0]),
        ("strategy", json!({"strategy": "w = combine(combine(adapt(w)))"}), [lms + 2.0 * combining, 2.0]),
        ("strategy", json!({"strategy": "w = mu * adapt(adapt(w))"}), [2.0 * lms + M, 0.0]),
    ] {
        rule["parameters"] = json!({"mu": 0.05});
        let mut parts = json!({"adapt": {"lms": {"mu": 0.05}}});
        parts[key] = "mine".into();
        assert_eq!(costs(&rule, &parts), expected, "{rule}");
    }
}
