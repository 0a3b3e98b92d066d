use difflab_figures::{Cell, HeatMap, Panel};

use crate::page::Page;
use crate::samples::column;

fn map(side: usize, cell: impl Fn(usize) -> Cell) -> Panel {
    let middles: Vec<f64> = (1..=side).map(|middle| middle as f64).collect();
    let cells = (0..side * side).map(cell).collect();
    Panel::Heat(HeatMap { columns: middles.clone(), rows: middles, cells, ..HeatMap::default() })
}

#[test]
fn the_bar_spans_the_values_and_the_key_lists_only_marks_that_occur() {
    let cells = [Cell::Value(-40.0), Cell::Value(-20.0), Cell::Diverged, Cell::Value(f64::NAN)];
    let page = Page::of(&column(vec![map(2, |place| cells[place])]));
    page.assert_reads("−40 −35 −30 −25 −20 1 2 1 2 Diverged No value");
    assert_eq!(page.count("Not settled"), 0);
}

#[test]
fn the_largest_sweep_is_drawn_whole_and_several_say_that_they_are_thinned() {
    let largest = map(141, |place| Cell::Value(place as f64));
    assert!(!Page::of(&column(vec![largest.clone()])).texts.concat().contains("Showing"));
    Page::of(&column(vec![largest; 4])).assert_reads("Showing 1 row and column in 2");
}
