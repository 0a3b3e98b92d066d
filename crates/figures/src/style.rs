//! Colours, markers and dashes.

use plotters::style::{RGBColor, WHITE};

use crate::canvas::Canvas;
use crate::geometry::Point;

pub const INK: RGBColor = RGBColor(0x20, 0x20, 0x20);
pub const GRID: RGBColor = RGBColor(0xE2, 0xE2, 0xE2);
pub const MEASURED_WIDTH: f64 = 1.1;
pub const MODEL_WIDTH: f64 = 0.75;
pub const THIN: f64 = 0.5;

/// Okabe and Ito's hues for colour-blind readers, light enough for dark dashes to show on them. The first three are
/// also even steps of grey.
const COLOURS: [u32; 8] = [0x1676C0, 0xF2AE2E, 0x24B98E, 0xD55E00, 0x7CC6F0, 0xCC79A7, 0xA03A6C, 0x999999];

/// The corners of each marker, in points. The one with none is a circle.
const SHAPES: [&[Point]; 5] = [
    &[],
    &[[-1.7, -1.7], [1.7, -1.7], [1.7, 1.7], [-1.7, 1.7]],
    &[[0.0, -2.6], [2.3, 1.5], [-2.3, 1.5]],
    &[[0.0, -2.5], [2.1, 0.0], [0.0, 2.5], [-2.1, 0.0]],
    &[[0.0, 2.6], [2.3, -1.5], [-2.3, -1.5]],
];

const DASHES: [&[f64]; 4] = [&[3.6, 2.4], &[1.0, 1.6], &[5.0, 1.8, 1.0, 1.8], &[8.0, 3.0]];

pub fn colour(group: usize) -> RGBColor {
    let [_, red, green, blue] = COLOURS[group % COLOURS.len()].to_be_bytes();
    RGBColor(red, green, blue)
}

/// Dark enough to show on the group's colour, in grey too.
pub fn shade(group: usize) -> RGBColor {
    let RGBColor(red, green, blue) = colour(group);
    RGBColor(red / 5, green / 5, blue / 5)
}

pub fn dashes(style: usize) -> &'static [f64] {
    DASHES[style % DASHES.len()]
}

/// Ten groups differ by marker alone, and forty by marker and colour.
pub fn marker(canvas: &mut Canvas, group: usize, at: Point) {
    if (group / SHAPES.len()).is_multiple_of(2) {
        shape(canvas, group, at, colour(group), (shade(group), 0.4));
    } else {
        shape(canvas, group, at, WHITE, (colour(group), 0.8));
    }
}

/// Stands for a model where it has a value but no line.
pub fn model_marker(canvas: &mut Canvas, group: usize, [x, y]: Point) {
    for lean in [-2.2, 2.2] {
        canvas.line(&[[x - 2.2, y - lean], [x + 2.2, y + lean]], shade(group), 0.7);
    }
}

/// Points up, with its tip on `at`.
pub fn arrowhead(canvas: &mut Canvas, group: usize, [x, y]: Point) {
    canvas.polygon(&[[x, y], [x + 2.3, y + 6.0], [x, y + 4.5], [x - 2.3, y + 6.0]], colour(group));
}

fn shape(canvas: &mut Canvas, group: usize, at: Point, fill: RGBColor, (edge, width): (RGBColor, f64)) {
    let corners: Vec<Point> = SHAPES[group % SHAPES.len()].iter().map(|[x, y]| [at[0] + x, at[1] + y]).collect();
    if corners.is_empty() {
        canvas.disc(at, 1.9, fill);
        canvas.ring(at, 1.9, edge, width);
    } else {
        canvas.polygon(&corners, fill);
        canvas.outline(&corners, edge, width);
    }
}
