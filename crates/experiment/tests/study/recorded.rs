//! Measurements from files, against recursions written out here.

use difflab_experiment::{Error, Results};

use crate::files::variants;
use crate::support::{bits, curve, row, run_with};

const RECORDED: &str = "
network: {edges: [[north, south]]}
signals: {taps: 2, recorded: {series: t.csv}}
steady: {from: 3}
algorithms:
  a: {adapt: {lms: {mu: 0.25}}, combine: none}
";
const SERIES: &str = "north,south\n1.5,2\n0.5,1\n-1,0.25\n2,-1\n1,0.5\n0.25,1.5\n";

fn series(settings: &[&str], text: &[u8]) -> Result<Results, Error> {
    run_with(RECORDED, settings, &[("t.csv", text)])
}

/// The squared errors of a lone LMS predictor with two taps.
fn squared_errors(x: &[f64]) -> Vec<f64> {
    let (mut w, mut u) = ([0.0; 2], [0.0; 2]);
    let step = |&d: &f64| {
        let e = d - w[0] * u[0] - w[1] * u[1];
        (w, u) = ([w[0] + 0.25 * e * u[0], w[1] + 0.25 * e * u[1]], [d, u[0]]);
        e * e
    };
    x.iter().map(step).collect()
}

#[test]
fn a_series_is_predicted_from_its_past_after_each_kind_of_preprocessing() {
    let columns = [[1.5, 0.5, -1.0, 2.0, 1.0, 0.25], [2.0, 1.0, 0.25, -1.0, 0.5, 1.5]];
    let changes = columns.map(|x| x.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>());
    let centred = columns.map(|x| x.map(|value| value - x.iter().sum::<f64>() / 6.0).to_vec());
    let repeating =
        10.0 * libm::log10(changes.iter().flat_map(|x| &x[1..]).map(|change| change * change).sum::<f64>() / 8.0);
    for (preprocess, prepared) in
        [("none", columns.map(Vec::from)), ("center", centred), ("difference", changes.clone())]
    {
        let results = series(&[&format!("signals.recorded.preprocess={preprocess}")], SERIES.as_bytes()).unwrap();
        let [north, south] = prepared.map(|x| squared_errors(&x));
        let found = curve(&results, "a", "simulation");
        for ((found, north), south) in found.nmse_db.iter().rev().zip(north.iter().rev()).zip(south.iter().rev()) {
            assert!((found - 10.0 * libm::log10((north + south) / 2.0)).abs() < 1e-12, "{preprocess}");
        }
        assert!(found.n.len() == 6 && found.nmsd_db.is_empty());
        assert!((row(&results, "last_value", "simulation").steady_nmse_db - repeating).abs() < 1e-12);
    }
}

#[test]
fn columns_are_matched_by_name_however_the_file_was_saved() {
    let clean = bits(&series(&[], SERIES.as_bytes()).unwrap());
    let lines = |change: &dyn Fn(usize, &str) -> String| {
        SERIES.lines().enumerate().map(|(n, line)| change(n, line) + "\n").collect::<String>()
    };
    let swapped = lines(&|_, line| line.rsplit(',').collect::<Vec<_>>().join(","));
    let dated = lines(&|n, line| if n == 0 { format!("time,{line}") } else { format!("2026-01-0{n} 12:00,{line}") });
    let others = [
        format!("# {swapped}"),
        dated,
        SERIES.replace("north,south\n", ""),
        swapped.to_uppercase(),
        SERIES.replace("south\n", "south\n°C,°C\n"),
    ];
    for bytes in variants(&swapped).into_iter().chain(others.map(String::into_bytes)) {
        let text = String::from_utf8_lossy(&bytes);
        assert!(bits(&series(&[], &bytes).unwrap_or_else(|error| panic!("{text:?}: {error}"))) == clean, "{text:?}");
    }
}

#[test]
fn numbered_nodes_are_matched_by_name_too() {
    let numbered = |text: &str| {
        bits(&series(&["network={line: {nodes: 2}}", "algorithms.a.adapt.lms.mu=[0.1, 0.3]"], text.as_bytes()).unwrap())
    };
    assert!(numbered("2,1\n0.5,1.5\n1,2.5\n-1,2\n") == numbered("1.5,0.5\n2.5,1\n2,-1\n"));
}

#[test]
fn a_missing_value_is_never_read_as_zero() {
    let with = |cell: &str| series(&[], SERIES.replace("-1,0.25", &format!("{cell},0.25")).as_bytes()).unwrap();
    let missing = with("");
    assert!(
        bits(&missing) == bits(&with("NaN"))
            && bits(&missing) == bits(&with("NA"))
            && bits(&missing) != bits(&with("0"))
    );
    // It is the desired value at n = 3, and in the regressor at n = 4 and 5.
    let found = curve(&missing, "a", "simulation");
    assert_eq!(found.sampled, [1.0, 1.0, 0.5, 0.5, 0.5, 1.0]);
    let south = squared_errors(&[2.0, 1.0, 0.25, -1.0]);
    assert!((found.nmse_db[3] - 10.0 * libm::log10(south[3])).abs() < 1e-12);

    let hollow = series(&[], SERIES.replace("-1,0.25", ",").as_bytes()).unwrap();
    assert_eq!(curve(&hollow, "a", "simulation").sampled, [1.0, 1.0, 0.0, 0.0, 0.0, 1.0]);
}

#[test]
fn input_and_desired_with_a_system_give_the_nmsd() {
    let settings = ["signals={system: [2], recorded: {input: u.csv, desired: d.csv}}", "steady=null"];
    let results =
        run_with(RECORDED, &settings, &[("u.csv", b"north,south\n1,2\n"), ("d.csv", b"south,north\n4,2\n")]).unwrap();
    // The estimates are 0.5 and 2.
    assert!((curve(&results, "a", "simulation").nmsd_db[0] - 10.0 * libm::log10(2.25 / 2.0)).abs() < 1e-12);
}

#[test]
fn what_does_not_fit_a_recording_is_refused() {
    for (setting, text, cause) in [
        ("runs=100", SERIES, "one run"),
        ("iterations=7", SERIES, "6 instants"),
        ("signals.input.variance=2", SERIES, "generated signals"),
        ("algorithms.a.models=[mean_square]", SERIES, "not recorded"),
        ("algorithms.a.combine=hastings", SERIES, "noise variances"),
        ("figure.panels=[{y: nmsd}]", SERIES, "needs signals.system"),
        ("seed=1", "north,suoth\n1,2\n", "`south`, and `suoth` is not a node"),
        ("seed=1", "1,2,3\n4,5,6\n", "transpose"),
        ("seed=1", "north,south\n1,2\n3,inf\n", "line 3, column 2"),
        ("seed=1", "north,south\n1,2\n#DIV/0!,3\n4,5\n", "line 3, column 1"),
        ("network={line: {nodes: 2}}", "time,s1\n1,0.5\n2,0.25\n", "1 columns of values for 2 nodes"),
        ("network={line: {nodes: 1}}", "1.5\n\n2\n3\n", "line 2 is blank"),
    ] {
        let message = series(&[setting], text.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn preprocessing_uses_only_the_rows_that_are_run() {
    let settings = ["signals.recorded.preprocess=center", "iterations=6"];
    let longer = series(&settings, format!("{SERIES}50,-70\n").as_bytes()).unwrap();
    assert_eq!(bits(&longer), bits(&series(&settings, SERIES.as_bytes()).unwrap()));
}

#[test]
fn preprocessing_takes_the_offsets_off_an_input_and_its_desired_values() {
    let row = |n: u32| libm::sin(f64::from(n * n));
    let table: String = (0..400).map(|n| format!("{},{}\n", 5.0 + row(n), 2.0 * row(n) - 3.0)).collect();
    for preprocess in ["center", "difference"] {
        let files = "input: {file: t.csv, variable: 1}, desired: {file: t.csv, variable: 2}";
        let signals = format!("signals={{taps: 1, recorded: {{{files}, preprocess: {preprocess}}}}}");
        let results = series(&[&signals, "network={line: {nodes: 1}}", "steady=null"], table.as_bytes()).unwrap();
        assert!(results.summary()[0].window_nmse_db < -200.0, "{preprocess}");
    }
}
