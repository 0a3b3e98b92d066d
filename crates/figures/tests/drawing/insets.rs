use difflab_figures::{Axis, Chart, Corner, Figure, Inset, LegendPlace, Panel, Series};

use crate::page::{BLUE, Page};
use crate::ranged;
use crate::samples::{column, curve};

fn with_inset(series: Series) -> Page {
    let inset = Inset { x: ranged(400.0, 500.0), y: Axis::default(), size: [0.45, 0.45], corner: None };
    Page::of(&column(vec![Panel::Chart(Chart {
        series: vec![series],
        inset: Some(Box::new(inset)),
        ..Chart::default()
    })]))
}

#[test]
fn an_inset_keeps_clear_of_the_curve_even_if_that_takes_a_higher_range() {
    let shapes: [fn(f64) -> f64; 3] = [|n| libm::exp(-n / 100.0), |n| -libm::exp(-n / 100.0), |n| libm::sin(n / 20.0)];
    for shape in shapes {
        let lines = with_inset(curve(0, 1000, shape)).lines(BLUE);
        let [whole, enlarged] = &lines[..] else { panic!("{} lines", lines.len()) };
        let ends = |axis: usize| {
            enlarged.iter().fold([1.0, 0.0], |[low, high], point| [point[axis].min(low), point[axis].max(high)])
        };
        let ([left, right], [low, high]) = (ends(0), ends(1));
        assert!(right - left > 0.25 && high - low > 0.2, "it is enlarged");
        assert!(!whole.iter().any(|[x, y]| (left..right).contains(x) && (low..high).contains(y)));
    }
}

#[test]
fn a_legend_that_would_cover_the_inset_goes_above() {
    let is_inside = |corner: Corner| {
        let inset = Inset { x: ranged(400.0, 500.0), y: Axis::default(), size: [0.4, 0.4], corner: Some(corner) };
        let series = vec![curve(0, 1000, |n| libm::exp(-n / 20.0))];
        let chart = Chart { series, inset: Some(Box::new(inset)), ..Chart::default() };
        let legend = LegendPlace::Inside(Some(Corner::TopRight));
        let page = Page::of(&Figure { legend, ..column(vec![Panel::Chart(chart)]) });
        page.shapes.iter().all(|shape| shape.stroke != BLUE || shape.points[0][1] >= page.frame()[1])
    };
    assert_eq!([is_inside(Corner::BottomRight), is_inside(Corner::TopRight)], [true, false]);
}

#[test]
fn an_inset_beyond_the_data_says_so() {
    let notes = |length: usize| with_inset(curve(0, length, |n| n)).count("No data here");
    assert_eq!([notes(300), notes(450)], [1, 0]);
}
