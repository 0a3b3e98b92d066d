use difflab_figures::{NetworkMap, Panel};

use crate::numbered;
use crate::page::Page;
use crate::samples::column;

fn map(positions: Vec<[f64; 2]>, labels: Vec<String>) -> Page {
    Page::of(&column(vec![Panel::Network(NetworkMap {
        positions,
        labels,
        edges: vec![(0, 1)],
        ..NetworkMap::default()
    })]))
}

#[test]
fn both_directions_have_one_scale_and_y_points_up() {
    let dots = map(vec![[0.0, 0.0], [4.0, 0.0], [0.0, 1.0]], vec![]).circles;
    assert!(((dots[1][0] - dots[0][0]) / (dots[0][1] - dots[2][1]) - 4.0).abs() < 0.01);
}

#[test]
fn numbered_circles_do_not_overlap() {
    let page = map(vec![[0.0, 0.0], [0.5, 0.5], [0.5, 0.5], [0.51, 0.52], [1.0, 1.0]], numbered(5));
    page.assert_reads("1 2 3 4 5");
    let circles: Vec<_> = page.circles.iter().step_by(2).collect();
    for (index, a) in circles.iter().enumerate() {
        assert!(circles[..index].iter().all(|b| libm::hypot(a[0] - b[0], a[1] - b[1]) > a[2] + b[2]));
    }
}

#[test]
fn names_are_all_shown_or_all_left_out() {
    let names: Vec<String> = (0..36).map(|number| format!("STATION {number}")).collect();
    let grid = (0..36).map(|index| [f64::from(index % 6), f64::from(index / 6)]).collect();
    assert_eq!(map(grid, names.clone()).texts.len(), 36);
    assert!(map(vec![[0.0; 2]; 36], names).texts.is_empty());
}
