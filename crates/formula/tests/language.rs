//! What formulas mean, what their mistakes say, and that no text breaks the checker.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use difflab_formula::{At, Body, Definition, Evaluator, Input, Inputs, Mistake, Rule, limits};

fn check(mut rule: Value) -> Result<Rule, Mistake> {
    if rule.get("parameters").is_none() {
        rule["parameters"] = json!({"mu": "required", "beta": 0.9});
    }
    Rule::check(&serde_json::from_value::<Definition>(rule).unwrap())
}

/// Three taps, at a node with two neighbours. Every input is k + tap, with both counted from 1.
struct Counting;

impl Inputs for Counting {
    fn taps(&self) -> usize {
        3
    }

    fn members(&self, _: usize) -> Vec<usize> {
        vec![0, 1, 2]
    }

    fn read(&self, input: Input, at: At) -> f64 {
        if input == Input::Taps { 3.0 } else { (at.node + at.tap + 2) as f64 }
    }
}

fn first_value(rule: &Rule, body: Body) -> f64 {
    let program = rule.body(body).unwrap();
    Evaluator::new(program, &Counting).value(program.result().unwrap(), At::default())
}

#[test]
fn expressions_mean_what_they_do_in_print() {
    for (text, expected) in [
        ("-e^2", -4.0),
        ("e^3^2", 512.0),
        ("e^-1 * 3", 1.5),
        ("12 / e / 3", 2.0),
        ("1 - e - 3", -4.0),
        ("e * -3 + +1", -5.0),
        ("1 < e <= 2", 1.0),
        ("3 > e > 1.5", 1.0),
        ("not e > 3 and e > 1 or 0", 1.0),
        ("1e-1 + .5 + 2. + 1.E1", 12.6),
        ("e · 3 − 1 ≥ 5", 1.0),
        ("(e +\n 1) *\n 2  # goes on", 6.0),
        ("dot(u, w) + sumsq(u) + norm(u)^2", 87.0),
        ("sum(u) + mean(u) + largest(u)", 16.0),
        ("dot(top(u, 2), u)", 7.0),
        ("round(2.5) + round(-0.5) + mod(-1, 3)", 4.0),
        ("median(their(e)) + most(their(e)) + least(their(e)) + total(1)", 12.0),
        ("trimmed(their(e), 0) + trimmed(their(e), 1)", 5.0),
        ("where(e > 9, log(-e), 1) + (e > 9 and sqrt(-e) > 0)", 1.0),
        ("µ + μ", 4.0),
    ] {
        let rule = check(
            json!({"parameters": {"μ": 1}, "sample": "sampled = 1", "adapt": format!("y = {text}\nw = y * ones(M);")}),
        );
        let found = first_value(&rule.unwrap_or_else(|mistake| panic!("{text}: {mistake:?}")), Body::Adapt);
        assert!((found - expected).abs() < 1e-12, "{text} is {found}");
    }
    for text in ["sign(log(-e))", "max(0, log(-e))", "log(-e) > 0", "where(log(-e), 1, 1)", "not log(-e)"] {
        assert!(
            first_value(&check(json!({"adapt": format!("w = ({text}) * u")})).unwrap(), Body::Adapt).is_nan(),
            "{text}"
        );
    }
}

#[test]
fn mistakes_point_at_their_cause_and_say_what_would_work() {
    for (body, text, marked, said) in [
        ("adapt", "w = w + muu * e * u", "muu", "did you mean `mu`"),
        ("adapt", "w = w + μ * e * u", "μ", "did you mean `mu`"),
        ("adapt", "w = W + mu * e * u", "W", "did you mean `w`"),
        ("adapt", "w = w + rho * e * u", "rho", "`rho: required` under `parameters`"),
        ("adapt", "w = w + mu * sgn(e) * u", "sgn", "`sign(x)`"),
        ("adapt", "w = w + mu * tanhh(e) * u", "tanhh", "did you mean `tanh`"),
        ("adapt", "w = w + 2mu * e * u", "2mu", "`2 * mu`"),
        ("adapt", "w = w + 2e * u", "2e", "`2 * e`"),
        ("adapt", "w = w + mu e u", "mu e", "`mu * e`"),
        ("adapt", "w = w + mu(d - 1) * u", "mu", "`mu * (…)`"),
        ("adapt", "w = w + (d - u'*w) * u", "'", "`dot(u, w)`"),
        ("adapt", "w = w + (d - u.T @ w) * u", ".", "`dot(u, w)`"),
        ("adapt", "w = w + (d - uᵀw) * u", "uᵀw", "`dot(u, w)`"),
        ("adapt", "w = w + (d - u·w) * u", "u·w", "`dot(a, b)`"),
        ("adapt", "w = w + e * u\nW = w - sign(w)", "W", "this last line does nothing"),
        ("sample", "sampled = 0.3", "0.3", "`uniform() < p`"),
        ("sample", "sampled = 1 / (1 + exp(-mu))", "1 / (1 + exp(-mu))", "`uniform() < p`"),
        ("combine", "x = total(c * x)", "c * x", "`their(…)`"),
        ("combine", "a = their(k); x = total(a * x) / total(a)", "a * x", "`their(…)`"),
        ("adapt", "w = w + total(c * e^2) * u", "c * e^2", "`their(…)`"),
        ("adapt", "w = w + e .* u", ".*", "write `*`"),
        ("adapt", "w = w + e**3 * u", "**", "`^`"),
        ("adapt", "w = w + np.sign(e) * u", ".", "bare name"),
        ("adapt", "if e > 1\n  w = w + u\nend", "if", "`where(condition, yes, no)`"),
        ("adapt", "w = w + u % step", "%", "`#`"),
        ("adapt", "w = w + |e| * u", "|", "`abs(e)`"),
        ("adapt", "w[n] = w", "[", "no index"),
        ("adapt", "w(n + 1) = w(n)", "(", "no index"),
        ("adapt", "w = w + (e * u\ny = 2", "(", "never closed"),
        ("adapt", "w = w + e * u)", ")", "closes nothing"),
        ("adapt", "w = w +", "+", "where a value belongs"),
        ("adapt", "w = w\n + u", "+", "end it with this operator"),
        ("adapt", "w = w + 0,5 * u", ",", "decimals with a point"),
        ("adapt", "y = e w = w + y * u", "w", "`: |`"),
        ("adapt", "w = where(e = 0, w, u)", "=", "`==`"),
        ("adapt", "w = w + max(u) * u", "max(u)", "`largest(x)`"),
        ("adapt", "w = zeros(M, 1)", "zeros(M, 1)", "`zeros(M)`"),
        ("adapt", "w = dot(e, u) * u", "e", "takes a vector of M taps here, but this is a number"),
        ("adapt", "w = dot(u, w)", "dot(u, w)", "`w` is a vector of M taps, but this is a number"),
        ("adapt", "held = e * u\nw = w", "e * u", "`held` is a number, but this is a vector of M taps"),
        ("adapt", "v = beta * v + e * u\nw = w + v", "v", "`state: {v: zeros(M)}`"),
        ("adapt", "hled = e\nw = w", "hled", "did you mean `held`"),
        ("adapt", "mu = mu / 2\nw = w", "mu", "is a parameter"),
        ("adapt", "psi = w + mu * e * u", "psi", "add `w = psi`"),
        ("adapt", "w = adapt(w)", "adapt", "only a strategy"),
        ("sample", "sampled = abs(e) > 1", "e", "`sample` cannot see `e`"),
        ("sample", "sampled = abs(u) > 1", "abs(u) > 1", "`sampled` is a number, but this is a vector"),
        ("sample", "held = 1", "held", "never assigns its result, `sampled`"),
        ("combine", "x = their(x)", "their(x)", "reduce the links"),
        ("combine", "x = total(x)", "x", "`total(their(x))`"),
        ("combine", "w = mix(x)", "w", "assign `x`"),
        ("combine", "x = mix(x) + u", "u", "`combine` cannot see `u`"),
        ("strategy", "w = combine(w)", "w", "never uses `adapt(…)`"),
    ] {
        let mistake = check(json!({"state": {"held": 0}, body: text})).unwrap_err();
        let (span, all) = (mistake.span.clone().unwrap(), format!("{}; {}", mistake.message, mistake.advice));
        assert!(text[span] == *marked && all.contains(said) && mistake.path == [body], "{text}: {mistake:?}");
    }
}

#[test]
fn mistakes_beside_the_bodies_name_their_key() {
    for (mut rule, path, said) in [
        (json!({"state": {"v": "e"}}), "state.v", "no value before a run starts"),
        (json!({"state": {"v": [0, 0]}}), "state.v", "`zeros(M)`"),
        (json!({"state": {"v": "c"}}), "state.v", "`link_state`"),
        (json!({"state": {"mu": 0}}), "state.mu", "already has a meaning"),
        (json!({"state": {"v": "max(1", "2)": null}}), "state", "in quotes"),
        (json!({"parameters": {"step size": 1}}), "parameters", "cannot be a name"),
        (json!({"parameters": {"mu": "requierd"}}), "parameters.mu", "`required`"),
        (json!({"parameters": {"mu": "ones(M)"}}), "parameters.mu", "a plain number"),
        (json!({"require": ["mu > 0", "nu > 0"]}), "require.1", "unknown name `nu`"),
        (json!({"learn": "y = e"}), "learn", "`sample: sampled = true`"),
    ] {
        rule["adapt"] = "w = w".into();
        let mistake = check(rule.clone()).unwrap_err();
        let all = format!("{}; {}", mistake.message, mistake.advice);
        assert!(mistake.path.join(".") == path && all.contains(said), "{rule}: {mistake:?}");
    }
}

#[test]
fn text_past_a_limit_is_refused_and_text_within_them_fits_a_small_stack() {
    let lines = |count: usize| "w = tanh(w)\n".repeat(count);
    let nested = |depth: usize| format!("w = {}w{}", "abs(".repeat(depth), ")".repeat(depth));
    let chain = |terms: usize| format!("w = w{}", "+u".repeat(terms));
    let work = move || {
        for text in [lines(1600), nested(limits::NESTING - 1), chain(limits::EQUATION / 2 - 2)] {
            assert!(first_value(&check(json!({"adapt": text})).unwrap(), Body::Adapt).is_finite());
        }
        let signs = format!("w = {}w", "-".repeat(5000));
        let operations = "w=w*w+u\n".repeat(limits::OPERATIONS / 2);
        for text in [lines(2000), nested(limits::NESTING), chain(limits::EQUATION), signs, operations] {
            assert!(check(json!({"adapt": text})).unwrap_err().message.contains("limit"));
        }
        let calls = format!("w = adapt(w){}", " + combine(w)".repeat(limits::CALLS));
        assert!(check(json!({"strategy": calls})).unwrap_err().message.contains("limit"));
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn no_text_breaks_the_checker_or_the_display_of_its_mistakes() {
    let words: Vec<&str> =
        "w u e x d n M c own held v mu sampled = = + - * / ^ < == and or not ( ( ) ) , ; 0 1 2.5 1e999 \
        where dot their mix total top trimmed zeros uniform adapt combine # ' . .* [ if μ ² − é \u{301} \u{202e} \0 😀"
            .split(' ')
            .chain(["\n", "\r\n", "\t", " "])
            .collect();
    let starts = [
        (Body::Adapt, "v = 0.9 * v + e * u \n w = w + mu * v / ( 1 + dot ( u , u ) )"),
        (Body::Sample, "sampled = mix ( held ) > mu or uniform ( ) < 0.05"),
        (Body::Combine, "x = total ( c * their ( x ) ) + trimmed ( their ( w ) , 1 )"),
        (Body::Strategy, "v = adapt ( w ) \n w = where ( n < 2 , v , combine ( v ) )"),
    ];
    let (dice, mut accepted) = (&mut ChaCha8Rng::seed_from_u64(1), 0);
    for _ in 0..30_000 {
        let (body, start) = *starts.choose(dice).unwrap();
        let mut pieces: Vec<&str> = start.split(' ').collect();
        for _ in 0..dice.random_range(1..5) {
            let place = dice.random_range(0..pieces.len());
            let removed = place..place + dice.random_range(0..2);
            pieces.splice(removed, dice.random_bool(0.8).then(|| *words.choose(dice).unwrap()));
        }
        let text = pieces.join(if dice.random_bool(0.7) { " " } else { "" });
        match check(json!({"state": {"held": 0, "v": "zeros(M)"}, body.key(): text})) {
            Ok(rule) => accepted += usize::from(first_value(&rule, body).is_finite()),
            Err(mistake) => {
                let excerpt = mistake.excerpt("rule", &text, mistake.span.clone().unwrap());
                assert!(excerpt.contains('^') && !mistake.advice.is_empty(), "{text:?}: {excerpt}");
            }
        }
    }
    assert!(accepted > 500, "only {accepted} texts got past the parser");
}
