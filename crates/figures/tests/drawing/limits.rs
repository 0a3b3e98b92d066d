//! [`Page::of`] makes the assertions that these tests share.

use difflab_figures::{
    Axis, Cell, Chart, Corner, Figure, Font, HeatMap, Inset, LegendPlace, Model, NetworkMap, Panel, Scale, Series,
    Shading, Stems, Style, Width,
};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::page::{BLUE, Page};
use crate::samples::{column, curve};
use crate::{numbered, plain};

#[test]
fn dense_charts_stay_small_and_keep_every_series() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    for (groups, count, points, gaps) in [(12, 200_000, false, 0.0), (200, 3000, false, 0.5), (3, 10_000, true, 0.1)] {
        let series = |group| {
            let series = curve(group, count, |_| if rng.random_bool(gaps) { f64::NAN } else { rng.random() });
            Series { band: Some([-0.1, 0.1].map(|d| series.y.iter().map(|y| y + d).collect())), points, ..series }
        };
        let page = Page::of(&Figure { width: Width::Page, ..plain((0..groups).map(series).collect()) });
        assert!(page.lines(BLUE).len() >= groups / 8);
        assert!(page.shapes.iter().filter(|shape| shape.shaded).count() >= groups);
    }
}

#[test]
fn what_is_left_out_is_said() {
    let page = Page::of(&plain((0..5000).map(|group| curve(group, 10, |n| n)).collect()));
    page.assert_reads("and 4960 more");
    page.assert_reads("series not drawn");
    let panel = plain(vec![curve(0, 5000, |n| n % 7.0)]).panels.remove(0);
    Page::of(&column(vec![panel; 100])).assert_reads("(z) 74 panels not drawn");
}

#[test]
fn huge_networks_and_stems_stay_small() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let count = 100_000;
    let map = NetworkMap {
        one_way: 3,
        weights: Vec::new(),
        shading: None,
        positions: (0..count).map(|_| [rng.random(), rng.random()]).collect(),
        labels: numbered(count),
        edges: (0..2_000_000).map(|_| (rng.random_range(0..count), rng.random_range(0..count))).collect(),
    };
    let mut values: Vec<f64> = (0..count).map(|_| rng.random()).collect();
    values[54_321] = 10.0;
    let stems = Stems { x_label: String::new(), y_label: String::new(), labels: numbered(count), values };
    let page = Page::of(&column(vec![Panel::Stems(stems), Panel::Network(map)]));
    page.assert_reads("Showing 1 node in");
    assert_eq!(page.lines(BLUE).iter().filter(|stem| stem[1][1] > 0.9).count(), 1);
}

#[test]
fn any_data_gives_a_valid_figure() {
    for seed in 0..3000 {
        let mut random = Random(ChaCha8Rng::seed_from_u64(seed));
        let width = if seed % 2 == 0 { Width::Column } else { Width::Page };
        let places = [
            LegendPlace::Above,
            LegendPlace::Below,
            LegendPlace::Right,
            LegendPlace::Inside(None),
            LegendPlace::Hidden,
        ];
        let (font, legend) =
            (if seed % 3 == 0 { Font::Serif } else { Font::Sans }, places[seed as usize % places.len()]);
        let (panels, captions) = (random.list(4, Random::panel), random.list(2, Random::text));
        let figure = Figure { title: random.text(), width, panels, captions, font, legend };
        Page::of(&figure);
        if seed < 20 {
            difflab_figures::pdf(&figure.svg()).unwrap();
            difflab_figures::pgf(&figure.svg(), str::to_owned).unwrap();
        }
    }
}

struct Random(ChaCha8Rng);

impl Random {
    fn list<T>(&mut self, most: usize, item: impl Fn(&mut Self) -> T) -> Vec<T> {
        (0..self.0.random_range(0..=most)).map(|_| item(self)).collect()
    }

    fn maybe<T>(&mut self, item: impl Fn(&mut Self) -> T) -> Option<T> {
        self.list(1, item).pop()
    }

    fn number(&mut self) -> f64 {
        let odd = [0.0, 1.0, 1.0 + 1e-15, 1.0 + 1e-8, 1e300, 1e-300, 5e-324, f64::MAX, f64::INFINITY, f64::NAN];
        let size = if self.0.random() { self.0.random_range(0.0..5.0) } else { *odd.choose(&mut self.0).unwrap() };
        if self.0.random_bool(0.2) { -size } else { size }
    }

    fn numbers(&mut self) -> Vec<f64> {
        self.list(8, Self::number)
    }

    fn text(&mut self) -> String {
        let long = "W".repeat(90);
        let parts = [
            "7",
            " ",
            "<&\"",
            "\u{1}",
            "\u{ffff}",
            "μ",
            "節",
            "e\u{301}",
            "a few words ",
            "]]>",
            r"$\sigma_v^2 < 1$",
            "$",
            &long,
        ];
        self.list(3, |random| *parts.choose(&mut random.0).unwrap()).concat()
    }

    fn axis(&mut self) -> Axis {
        Axis {
            label: self.text(),
            range: self.maybe(|random| [random.number(), random.number()]),
            scale: if self.0.random() { Scale::Log } else { Scale::Linear },
            categories: if self.0.random_bool(0.2) { self.list(30, Self::text) } else { Vec::new() },
        }
    }

    fn series(&mut self) -> Series {
        Series {
            group: *[0, 1, 7, usize::MAX].choose(&mut self.0).unwrap(),
            label: self.text(),
            model: self.maybe(|random| Model {
                style: random.0.random_range(0..9),
                label: random.text(),
                ..Model::default()
            }),
            style: Style::default(),
            x: self.numbers(),
            y: self.numbers(),
            band: self.maybe(|random| [random.numbers(), random.numbers()]),
            points: self.0.random(),
            diverges: self.0.random(),
        }
    }

    fn panel(&mut self) -> Panel {
        let labels = self.list(8, Self::text);
        match self.0.random_range(0..5) {
            0 => Panel::Stems(Stems { x_label: self.text(), y_label: self.text(), labels, values: self.numbers() }),
            1 => Panel::Network(NetworkMap {
                one_way: 3,
                weights: self.list(8, |random| [random.number(), random.number()]),
                shading: self.0.random_bool(0.5).then(|| Shading::Scale { label: self.text(), values: self.numbers() }),
                positions: self.list(8, |random| [random.number(), random.number()]),
                labels,
                edges: self.list(8, |random| (random.0.random_range(0..9), random.0.random_range(0..9))),
            }),
            2 => Panel::Heat(HeatMap {
                x: self.axis(),
                y: self.axis(),
                colour: self.axis(),
                columns: self.numbers(),
                rows: self.numbers(),
                cells: self.list(40, |random| {
                    *[Cell::Value(random.number()), Cell::Unsettled, Cell::Diverged].choose(&mut random.0).unwrap()
                }),
            }),
            _ => Panel::Chart(Chart {
                x: self.axis(),
                y: self.axis(),
                series: self.list(3, Self::series),
                inset: self.maybe(|random| {
                    Box::new(Inset {
                        x: random.axis(),
                        y: random.axis(),
                        size: [random.number(), random.number()],
                        corner: random.maybe(|_| Corner::TopLeft),
                    })
                }),
            }),
        }
    }
}
