//! Colours, markers and dashes.

use plotters::style::{RGBColor, WHITE};

use crate::canvas::Canvas;
use crate::figure::Series;
use crate::geometry::Point;
use crate::look::{Line, Marker, Model, ModelColour};

pub const INK: RGBColor = RGBColor(0x20, 0x20, 0x20);
pub const GRID: RGBColor = RGBColor(0xE2, 0xE2, 0xE2);
const MEASURED_WIDTH: f64 = 1.1;
const MODEL_WIDTH: f64 = 0.75;
pub const THIN: f64 = 0.5;
/// A length of line that shows its pattern.
pub const SAMPLE: f64 = 15.6;

/// Okabe and Ito's hues for colour-blind readers, light enough for dark dashes to show on them. The first three are
/// also even steps of grey.
const COLOURS: [u32; 8] = [0x1676C0, 0xF2AE2E, 0x24B98E, 0xD55E00, 0x7CC6F0, 0xCC79A7, 0xA03A6C, 0x999999];
const MARKERS: [Marker; 5] = [Marker::Circle, Marker::Square, Marker::Triangle, Marker::Diamond, Marker::TriangleDown];
const MODEL_LINES: [Line; 4] = [Line::Dashed, Line::Dotted, Line::DashDot, Line::LongDash];

pub fn colour(group: usize) -> RGBColor {
    let [_, red, green, blue] = COLOURS[group % COLOURS.len()].to_be_bytes();
    RGBColor(red, green, blue)
}

/// How a line is drawn.
#[derive(Clone, Copy)]
pub struct Stroke {
    pub colour: RGBColor,
    line: Line,
    width: f64,
}

impl Stroke {
    /// A model's, which has `colour` unless it has been given one of its own.
    pub fn of_model(model: &Model, colour: RGBColor) -> Self {
        let colour = match model.colour {
            ModelColour::Fixed([red, green, blue]) => RGBColor(red, green, blue),
            ModelColour::Automatic | ModelColour::Group => colour,
        };
        let line = model.line.unwrap_or(MODEL_LINES[model.style % MODEL_LINES.len()]);
        Self { colour, line, width: model.width.unwrap_or(MODEL_WIDTH) }
    }

    pub fn draw(self, canvas: &mut Canvas, lines: impl Iterator<Item = Vec<Point>>) {
        let draw = |canvas: &mut Canvas| lines.for_each(|line| canvas.line(&line, self.colour, self.width));
        match self.line {
            Line::None => {}
            Line::Solid => draw(canvas),
            Line::Dashed => canvas.dashed(&[3.6, 2.4], draw),
            Line::Dotted => canvas.dashed(&[1.0, 1.6], draw),
            Line::DashDot => canvas.dashed(&[5.0, 1.8, 1.0, 1.8], draw),
            Line::LongDash => canvas.dashed(&[8.0, 3.0], draw),
        }
    }

    pub fn is_broken(self) -> bool {
        !matches!(self.line, Line::Solid | Line::None)
    }
}

/// The look of a group: what was chosen for it, and otherwise what its number picks.
#[derive(Clone, Copy)]
pub struct Pen {
    pub stroke: Stroke,
    marker: Marker,
    filled: bool,
}

impl Pen {
    /// Ten groups differ by marker alone, and forty by marker and colour.
    pub fn of(Series { group, style, .. }: &Series) -> Self {
        let colour = style.colour.map_or(colour(*group), |[red, green, blue]| RGBColor(red, green, blue));
        let (line, width) = (style.line.unwrap_or(Line::Solid), style.width.unwrap_or(MEASURED_WIDTH));
        Self {
            stroke: Stroke { colour, line, width },
            marker: style.marker.unwrap_or(MARKERS[group % MARKERS.len()]),
            filled: style.filled.unwrap_or((group / MARKERS.len()).is_multiple_of(2)),
        }
    }

    /// Shows on the group's colour, in grey too: nearly black, unless that colour is.
    pub fn shade(self) -> RGBColor {
        let RGBColor(red, green, blue) = self.stroke.colour;
        if red.max(green).max(blue) < 0x60 {
            RGBColor(0xA0, 0xA0, 0xA0)
        } else {
            RGBColor(red / 5, green / 5, blue / 5)
        }
    }

    /// Still the group's colour, but deep enough to show on it.
    pub fn tone(self) -> RGBColor {
        let RGBColor(red, green, blue) = self.stroke.colour;
        RGBColor(red - red / 4, green - green / 4, blue - blue / 4)
    }

    pub fn marker(self, canvas: &mut Canvas, at: Point) {
        let colour = self.stroke.colour;
        let (fill, edge, width) = match self.filled {
            true => (colour, RGBColor(colour.0 / 5, colour.1 / 5, colour.2 / 5), 0.4),
            false => (WHITE, colour, 0.8),
        };
        let corners: &[Point] = match self.marker {
            Marker::None => return,
            Marker::Cross => return cross(canvas, at, colour),
            Marker::Plus => {
                let arms = [[[-2.6, 0.0], [2.6, 0.0]], [[0.0, -2.6], [0.0, 2.6]]];
                return arms.iter().for_each(|arm| canvas.line(&moved(arm, at), colour, 0.7));
            }
            Marker::Circle => {
                canvas.disc(at, 1.9, fill);
                return canvas.ring(at, 1.9, edge, width);
            }
            Marker::Square => &[[-1.7, -1.7], [1.7, -1.7], [1.7, 1.7], [-1.7, 1.7]],
            Marker::Triangle => &[[0.0, -2.6], [2.3, 1.5], [-2.3, 1.5]],
            Marker::Diamond => &[[0.0, -2.5], [2.1, 0.0], [0.0, 2.5], [-2.1, 0.0]],
            Marker::TriangleDown => &[[0.0, 2.6], [2.3, -1.5], [-2.3, -1.5]],
        };
        canvas.polygon(&moved(corners, at), fill);
        canvas.outline(&moved(corners, at), edge, width);
    }

    /// Points up, with its tip on `at`.
    pub fn arrowhead(self, canvas: &mut Canvas, [x, y]: Point) {
        canvas.polygon(&[[x, y], [x + 2.3, y + 6.0], [x, y + 4.5], [x - 2.3, y + 6.0]], self.stroke.colour);
    }
}

fn cross(canvas: &mut Canvas, [x, y]: Point, colour: RGBColor) {
    for lean in [-2.2, 2.2] {
        canvas.line(&[[x - 2.2, y - lean], [x + 2.2, y + lean]], colour, 0.7);
    }
}

fn moved(points: &[Point], at: Point) -> Vec<Point> {
    points.iter().map(|[x, y]| [at[0] + x, at[1] + y]).collect()
}
