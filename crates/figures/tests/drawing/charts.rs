use difflab_figures::{Axis, Model, Scale, Series};

use crate::page::{BLUE, ORANGE, Page};
use crate::samples::{axis, curve, learning_curves};
use crate::{chart, plain, ranged};

fn close(a: [f64; 2], b: [f64; 2]) -> bool {
    (a[0] - b[0]).abs() < 2e-3 && (a[1] - b[1]).abs() < 2e-3
}

#[test]
fn learning_curves_have_round_ticks_tags_and_one_legend() {
    let page = Page::of(&learning_curves(3000));
    page.assert_reads("−40 −30 −20 −10 0 NMSD (dB) 0 500 1000 1500 2000 2500 3000 Iteration n (a)");
    for once in ["(b)", "dLMS, p = 1", "DTRAS-dLMS", "Mean-square model", "Step model (paper)"] {
        assert_eq!(page.count(once), 1, "{once}");
    }
    assert_eq!(page.lines(BLUE)[0].last().unwrap()[0], 1.0);
}

#[test]
fn ticks_suit_the_range() {
    for (scale, low, high, expected) in [
        (Scale::Log, 0.02, 1.0, "0.02 0.05 0.1 0.2 0.5 1"),
        (Scale::Log, 1e-6, 1e-2, "10⁻⁶ 10⁻⁵ 10⁻⁴ 10⁻³ 10⁻²"),
        (Scale::Log, 20.0, 60.0, "20 30 40 50 60"),
        (Scale::Linear, -0.3, 0.3, "−0.3 −0.2 −0.1 0.0 0.1 0.2 0.3"),
        (Scale::Linear, 0.0, 2.5e6, "0 5×10⁵ 10⁶ 1.5×10⁶ 2×10⁶ 2.5×10⁶"),
    ] {
        Page::of(&chart(Axis::default(), Axis { scale, ..ranged(low, high) }, vec![])).assert_reads(expected);
    }
}

#[test]
fn lines_are_cut_where_they_cross_the_frame() {
    let tent = Series { x: vec![0.0, 5.0, 10.0], y: vec![0.5, 2.5, 0.5], ..Series::default() };
    let lines = Page::of(&chart(ranged(0.0, 10.0), ranged(0.0, 1.0), vec![tent])).lines(BLUE);
    assert_eq!(lines.len(), 2);
    assert!(close(lines[0][1], [0.125, 1.0]) && close(lines[1][0], [0.875, 1.0]), "{lines:?}");
}

#[test]
fn gaps_split_a_line() {
    for (scale, gap) in [(Scale::Linear, f64::NAN), (Scale::Linear, f64::NEG_INFINITY), (Scale::Log, 0.0)] {
        let series = curve(0, 100, |n| if n == 50.0 { gap } else { 1.0 });
        let lines = Page::of(&chart(Axis::default(), Axis { scale, ..Axis::default() }, vec![series])).lines(BLUE);
        assert!(close(lines[0][1], [0.49, 0.5]) && close(lines[1][0], [0.51, 0.5]), "{lines:?}");
    }
}

#[test]
fn lines_on_the_ends_of_a_range_stay_clear_of_the_frame() {
    for y in [Axis::default(), ranged(0.0, 1.0)] {
        let page = Page::of(&chart(Axis::default(), y, vec![curve(0, 50, |_| 1.0), curve(1, 50, |_| 0.0)]));
        assert!(page.lines(BLUE)[0][0][1] < 0.98 && page.lines(ORANGE)[0][0][1] > 0.02);
    }
}

#[test]
fn a_diverging_curve_leaves_at_the_top_without_stretching_the_range() {
    for slope in [0.6, -0.01] {
        let diverging = Series { diverges: true, ..curve(1, 200, |n| slope * n) };
        let page = Page::of(&plain(vec![curve(0, 3000, |n| -n / 100.0), diverging]));
        assert_eq!((page.count("−30"), page.count("10")), (1, 0));
        assert_eq!(page.lines(ORANGE)[0].last().unwrap()[1], 1.0);
    }
}

#[test]
fn a_band_without_a_low_end_reaches_the_frame_and_one_without_a_high_end_stops() {
    let high = (1..=100).map(|n| if n > 50 { f64::NAN } else { 2.0 }).collect();
    let series = Series { band: Some([vec![f64::NAN; 100], high]), ..curve(0, 100, |_| 1.0) };
    let page = Page::of(&chart(Axis::default(), ranged(0.0, 3.0), vec![series]));
    let [left, _, right, bottom] = page.frame();
    let band = &page.shapes.iter().find(|shape| shape.shaded).unwrap().points;
    let most = |axis: usize| band.iter().map(|point| point[axis]).fold(0.0, f64::max);
    assert!((most(0) - (left + right) / 2.0).abs() <= 1.0 && most(1) == bottom);
}

#[test]
fn single_peaks_survive_among_a_million_points() {
    for scale in [Scale::Linear, Scale::Log] {
        let spiky = curve(0, 1_000_000, |n| match n as u32 {
            654_321 => 0.9,
            654_322 => 0.1,
            n => 0.5 + f64::from(n % 7) / 1000.0,
        });
        let line = Page::of(&chart(Axis { scale, ..Axis::default() }, ranged(0.0, 1.0), vec![spiky])).lines(BLUE);
        assert!(line[0].len() < 2000);
        for peak in [0.9, 0.1] {
            assert!(line[0].iter().any(|point| (point[1] - peak).abs() < 1e-3));
        }
    }
}

#[test]
fn a_ragged_model_is_thinned_until_its_dashes_show() {
    let model = Some(Model { label: "Model".into(), ..Model::default() });
    let page = Page::of(&plain(vec![Series { model, ..curve(0, 100_000, |n| n % 2.0) }]));
    let dashed = page.shapes.iter().rfind(|shape| shape.dashed).unwrap();
    assert!((20..120).contains(&dashed.points.len()));
}

#[test]
fn labels_stay_plain_text() {
    let label = "=a<b & \"μ\", 5%_'x' fill=\"none\"\u{0}\n</svg>";
    let mut figure = chart(axis(label), Axis::default(), vec![Series { label: label.into(), ..curve(0, 9, |n| n) }]);
    figure.title = label.into();
    assert_eq!(Page::of(&figure).count("=a<b & \"μ\", 5%_'x' fill=\"none\" </svg>"), 2);
}

#[test]
fn long_labels_wrap_and_lose_nothing() {
    let long = |name: &str| format!("{name} of the network in steady state, averaged over all of its nodes and runs");
    let x = Axis { categories: vec!["relative degree weights".into(); 6], ..axis(&long("Rule")) };
    let page = Page::of(&chart(x, axis(&long("Error")), vec![Series { label: long("Curve"), ..curve(0, 4, |n| n) }]));
    for text in [long("Rule"), long("Error"), long("Curve"), "relative degree weights".into()] {
        page.assert_reads(&text);
        assert_eq!(page.count(&text), 0);
    }
}

#[test]
fn each_point_above_the_frame_gets_an_arrowhead() {
    let sweep = Series { points: true, ..curve(0, 5, |n| if n > 3.0 { f64::INFINITY } else { n }) };
    let page = Page::of(&plain(vec![sweep]));
    let top = page.frame()[1];
    assert_eq!(page.shapes.iter().filter(|shape| shape.points.len() == 4 && shape.points[0][1] == top).count(), 2);
}

#[test]
fn a_model_has_its_groups_colour_only_where_black_would_not_tell_whose_it_is() {
    let is_coloured = |groups: usize, offset: f64| {
        let mut series: Vec<Series> = (0..groups).map(|group| curve(group, 100, |n| n + 50.0 * group as f64)).collect();
        series.push(Series { model: Some(Model::default()), ..curve(0, 100, |n| n + offset) });
        let page = Page::of(&plain(series));
        let stroke = &page.shapes.iter().rfind(|shape| shape.dashed).unwrap().stroke;
        u8::from_str_radix(&stroke[5..], 16).unwrap() > 0x80
    };
    assert_eq!([is_coloured(2, 0.5), is_coloured(2, 25.0), is_coloured(1, 25.0)], [false, true, false]);
}

#[test]
fn a_lone_value_of_a_model_is_a_piece_of_its_line() {
    let point = |y: f64| Series { x: vec![1.0], y: vec![y], points: true, ..curve(0, 1, |n| n) };
    let model = Some(Model { label: "Theory".into(), ..Model::default() });
    let page = Page::of(&plain(vec![point(1.0), Series { model, ..point(2.0) }]));
    let dashed: Vec<_> = page.shapes.iter().filter(|shape| shape.dashed).map(|shape| &shape.points).collect();
    let [in_legend, in_chart] = dashed[..] else { panic!("{dashed:?}") };
    let length = |line: &[[f64; 2]]| line[1][0] - line[0][0];
    assert!(in_chart[0][1] > page.frame()[1] && (length(in_chart) - length(in_legend)).abs() <= 1.0);
}
