//! Ranges in sweeps, and the keys under `figure`, read back from the drawing.

use std::fs;

use difflab_experiment::{Results, redraw};
use serde_json::{Value, json};

use crate::support::{SMALL, document, run, save, study};

const MU: &str = "algorithms.a.adapt.lms.mu";
const SECOND: &str = "algorithms.b={adapt: {lms: {mu: 0.05}}}";
/// A step that is too slow to settle, one that settles, and one that diverges, each with two filter lengths.
const GRID: &str = "sweep=[{algorithms.a.adapt.lms.mu: [0.001, 0.1, 10]}, {signals.taps: [2, 3]}]";
const HEAT: &str = "figure.panels=[{x: algorithms.a.adapt.lms.mu, y: signals.taps, color: nmsd}]";
const UNSETTLED: &str = "#DCDCDC";
const DIVERGED: &str = "#F4C4BC";

fn svg(settings: &[&str]) -> String {
    run(SMALL, settings).svg().unwrap()
}

fn refusal(settings: &[&str]) -> String {
    document(SMALL, settings).and_then(study).err().expect("it is refused").to_string()
}

fn swept(key: &str, range: &str) -> Value {
    let tree = json!({"sweep": [{key: serde_json::from_str::<Value>(range).unwrap()}]});
    let sweep = difflab_results::Sweep::of(&tree).unwrap();
    (0..sweep.points()).map(|point| sweep.settings(point)[0].1.clone()).collect()
}

fn attribute<'a>(element: &'a str, name: &str) -> &'a str {
    element.split(&format!(" {name}=\"")).nth(1).and_then(|rest| rest.split('"').next()).unwrap()
}

/// Where each line of exactly this text stands.
fn places(svg: &str, text: &str) -> Vec<[i32; 2]> {
    let lines = svg.lines().filter(|line| line.ends_with(&format!(">{text}</text>")));
    lines.map(|line| ["x", "y"].map(|name| attribute(line, name).parse().unwrap())).collect()
}

/// The left end and the width of each tile of a colour.
fn tiles(svg: &str, colour: &str) -> Vec<[i32; 2]> {
    let path = svg.lines().find(|line| line.starts_with(&format!("<path fill=\"{colour}\""))).unwrap();
    let numbers = attribute(path, "d").split(|c: char| !c.is_ascii_digit()).filter_map(|part| part.parse().ok());
    numbers.collect::<Vec<i32>>().chunks(5).map(|tile| [tile[0], tile[2]]).collect()
}

#[test]
fn ranges_give_the_numbers_that_one_would_type() {
    for (key, range, expected) in [
        (MU, r#"{"from": 0.1, "to": 0.7, "steps": 7}"#, "[0.1,0.2,0.3,0.4,0.5,0.6,0.7]"),
        (MU, r#"{"from": 0.2, "to": -0.1, "steps": 4}"#, "[0.2,0.1,0,-0.1]"),
        (MU, r#"{"from": 0, "to": 1, "steps": 4}"#, "[0,0.333333,0.666667,1]"),
        (MU, r#"{"from": 0, "to": 0.015625, "steps": 3}"#, "[0,0.0078125,0.015625]"),
        (MU, r#"{"from": 0.001, "to": 0.1, "steps": 5, "scale": "log"}"#, "[0.001,0.00316228,0.01,0.0316228,0.1]"),
        (MU, r#"{"from": 0.12345678901234566, "to": 3, "steps": 2}"#, "[0.12345678901234566,3]"),
        (MU, r#"{"from": 1, "to": 2, "steps": 3}"#, "[1,1.5,2]"),
        (MU, r#"{"from": 2, "to": 32, "steps": 5, "scale": "log"}"#, "[2,4,8,16,32]"),
        ("signals.taps", r#"{"from": 10, "to": 100, "steps": 4, "scale": "log"}"#, "[10,22,46,100]"),
    ] {
        assert_eq!(swept(key, range).to_string(), expected, "{range}");
    }
    let fine = swept(MU, r#"{"from": 1000, "to": 1000.001, "steps": 19999}"#);
    let fine: Vec<f64> = fine.as_array().unwrap().iter().filter_map(Value::as_f64).collect();
    assert!(fine.windows(2).all(|pair| ((pair[1] - pair[0]) * 19998.0 / 0.001 - 1.0).abs() < 0.03));
}

#[test]
fn a_range_runs_as_its_list_does_and_is_stored() {
    let ranged = run(SMALL, &["sweep=[{signals.taps: {from: 2, to: 6, steps: 3}}]"]);
    assert_eq!(ranged.summary(), run(SMALL, &["sweep=[{signals.taps: [2, 4, 6]}]"]).summary());
    let folder = tempfile::tempdir().unwrap();
    save(&ranged, folder.path()).unwrap();
    assert_eq!(Results::load(folder.path()).unwrap().sweep().settings(2), [("signals.taps", &json!(6))]);
}

#[test]
fn bad_ranges_are_refused_by_their_key() {
    for (range, expected) in [
        ("{from: 1, to: 2, steps: 1}", "taps.steps: found 1, expected 2 to 20000"),
        ("{from: 1, to: 2, steps: 1e15}", "taps.steps: found 1000000000000000"),
        ("{from: 0, to: 2, steps: 3, scale: log}", "taps.from: found 0, but a log scale"),
        ("{from: 2, to: 2, steps: 3}", "taps.to: both ends are 2"),
        ("{from: 1, to: 3, steps: 9}", "taps.steps: this key takes whole numbers"),
        ("{from: 1, to: 3}", "missing key `steps`"),
        ("{from: 1, to: 3, step: 1}", "unknown key `step`"),
        ("3", "expected a list or a range"),
    ] {
        let message = refusal(&[&format!("sweep=[{{signals.taps: {range}}}]")]);
        assert!(message.contains("sweep[0].signals.taps") && message.contains(expected), "{message}");
    }
    let large = "sweep=[{seed: {from: 1, to: 200, steps: 200}}, {runs: {from: 1, to: 200, steps: 200}}]";
    assert!(refusal(&[large]).contains("found 40000 points"));
}

#[test]
fn a_heat_map_marks_what_has_no_steady_value_on_log_cells() {
    let svg = svg(&["iterations=1000", "runs=32", GRID, HEAT]);
    let (unsettled, diverged) = (tiles(&svg, UNSETTLED), tiles(&svg, DIVERGED));
    assert_eq!((unsettled.len(), diverged.len()), (2, 2));
    // Three columns of one width, with the settled one between the others.
    let ([left, width], [right, other_width]) = (unsettled[0], diverged[0]);
    assert!((width - other_width).abs() <= 1 && (right - left - 2 * width).abs() <= 2);
    for text in ["Not settled", "Diverged", "Steady NMSD (dB)", "Step size μ", "Filter length M", "0.001"] {
        assert_eq!(places(&svg, text).len(), 1, "{text}");
    }
}

#[test]
fn point_chooses_the_slice_of_a_third_axis() {
    let sweep = "sweep=[{algorithms.a.adapt.lms.mu: [0.1, 10]}, {signals.taps: [2, 3]}, {seed: [1, 2]}]";
    let panel = |rest: &str| format!("figure.panels=[{{x: seed, y: signals.taps, color: window_nmsd{rest}}}]");
    assert!(refusal(&[sweep, &panel("")]).contains("add `point`"));
    assert!(!svg(&[sweep, &panel(", point: 4")]).contains(DIVERGED));
    assert_eq!(tiles(&svg(&[sweep, &panel(", point: 5")]), DIVERGED).len(), 4);
}

#[test]
fn bad_figures_are_refused_by_their_key() {
    let heat = |rest: &str| format!("figure.panels=[{{x: {MU}, y: signals.taps, {rest}}}]");
    let cases: &[(&[&str], &str)] = &[
        (&[HEAT], "color: `nmsd` here asks for a heat map, which needs a `sweep` of two axes"),
        (&[GRID, HEAT, SECOND], "only: a heat map shows one algorithm"),
        (&[GRID, &heat("color: nmds")], "color: found `nmds`"),
        (&[GRID, &heat("title: Map")], "y: this belongs to a heat map"),
        (&[GRID, &heat("color: nmsd, source: step")], "source: found `step`, expected `simulation`"),
        (&[GRID, &heat("color: nmsd, color_range: [1, 0]")], "color_range: found [1, 0]"),
        (&[GRID, "figure.panels=[{x: seed, y: signals.taps, color: nmsd}]"], "x: found `seed`"),
        (&["figure.panels=[{y: nmsd, inset: {x_range: [400, 500]}}]"], "inset.x_range: found [400, 500]"),
        (&["figure.panels=[{y: nmsd, inset: {x_range: [1, 9], size: [2, 1]}}]"], "inset.size: found [2, 1]"),
        (&["figure.panels=[{x: node, y: msd, inset: {x_range: [1, 2]}}]"], "inset: this chart lists names"),
        (&["figure.styles.c.color=red"], "figure.styles.c: found `c`, expected an algorithm (a)"),
        (&["figure.styles.a.color=rouge"], "figure.styles.a.color: found `rouge`"),
        (&["figure.styles={a: {color: null}}"], "with its quotes"),
        (&["figure.styles.a.color=[1, 0, 0]"], "color: found `[1, 0, 0]`, expected '#RRGGBB'"),
        (&["figure.legend=false"], "figure.legend: found `false`, expected a position"),
        (&["figure.styles.a.width=50"], "figure.styles.a.width: found 50"),
        (&["figure.styles.step.marker=plus"], "figure.styles.step.marker"),
        (&["figure.legend=left"], "figure.legend: unknown choice `left`"),
        (&[GRID, "figure.legend={labels: {'a, M = 5': x}}"], "figure.legend.labels.a, M = 5"),
        (&["figure.font=times"], "expected `sans` or `serif`"),
    ];
    for (settings, expected) in cases {
        let message = refusal(settings);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn any_entry_is_renamed_or_hidden() {
    let labels = "figure.legend.labels={a: First, 'a, M = 3': Longer, b: '', mean_square: Theory}";
    let sweep = "sweep=[{signals.taps: [2, 3]}]";
    let svg = svg(&[SECOND, "algorithms.a.models=[mean_square]", sweep, "figure.panels=[{y: nmsd}]", labels]);
    for (text, count) in [("First, M = 2", 1), ("Longer", 1), ("Theory", 1), ("b, M = 2", 0), (", M = 2", 0)] {
        assert_eq!(places(&svg, text).len(), count, "{text}");
    }
}

#[test]
fn a_legend_stands_by_the_panel_that_it_explains() {
    let svg = svg(&[SECOND, "figure.panels=[network, {y: nmsd, only: [a]}, {y: nmsd, only: [b]}]"]);
    let heights = ["(a)", "a", "(b)", "b", "(c)"].map(|text| places(&svg, text)[0][1]);
    assert!(heights.is_sorted(), "{heights:?}");
}

#[test]
fn a_legend_goes_where_it_is_told() {
    let place = |position: &str| {
        let svg = svg(&["figure.panels=[{y: nmsd}]", &format!("figure.legend={position}")]);
        (places(&svg, "a").pop(), places(&svg, "Iteration n")[0])
    };
    let ((below, label), (left, _), (right, _)) = (place("below"), place("bottom_left"), place("top_right"));
    let [below, left, right] = [below, left, right].map(Option::unwrap);
    assert!(below[1] > label[1] && left[0] < label[0] && label[0] < right[0] && right[1] < left[1]);
    assert_eq!(place("none").0, None);
}

#[test]
fn a_stored_result_is_restyled_without_simulating() {
    let folder = tempfile::tempdir().unwrap();
    save(&run(SMALL, &[]), folder.path()).unwrap();
    assert!(!folder.path().join("figure.pgf").exists());
    let settings = [
        "figure.font=serif",
        "figure.styles.a={color: '#c01', line: dotted, marker: none}",
        r"figure.panels=[{y: nmsd, title: 'With $\sigma_v^2$', inset: {x_range: [240, 260]}}]",
        "output.formats=[pdf, pgf]",
    ];
    redraw(folder.path(), |document| settings.iter().try_for_each(|setting| document.set(setting))).unwrap();
    let read = |name: &str| String::from_utf8_lossy(&fs::read(folder.path().join(name)).unwrap()).into_owned();
    let svg = read("figure.svg");
    // In the legend, the chart and its inset.
    assert_eq!(svg.matches("stroke=\"#CC0011\"").count(), 3);
    assert!(svg.contains("stroke-dasharray=\"20 32\"") && !svg.contains("<circle") && places(&svg, "260").len() == 1);
    assert!(read("figure.pdf").contains("DejaVuSerifCondensed-Italic") && !read("figure.pdf").contains("DejaVuSans"));
    assert!(read("figure.pgf").contains(r"With $\sigma _{v}^{2}$"));
}
