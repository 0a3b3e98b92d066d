//! The page: plotters' SVG backend, addressed in points, with a way to keep within a byte budget.

use plotters::coord::Shift;
use plotters::element::{Drawable, PointCollection};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::font::{Face, Font};
use crate::geometry::{Point, Rect};
use crate::maths::{self, Piece, Run};
use crate::text;

/// plotters has integer coordinates, so it draws at this magnification and the `viewBox` undoes it.
pub const UNITS_PER_POINT: f64 = 20.0;
/// plotters divides font sizes by this.
const FONT_FACTOR: f64 = 1.24;
/// Attributes that plotters repeats on every element, and the root supplies. Without its `dy`, text sits on `y`.
const INHERITED: [&str; 6] = [
    r#" opacity="1""#,
    r#" fill="none""#,
    r#" stroke="none""#,
    r#" stroke-width="1""#,
    r#" font-family="sans-serif""#,
    r#" dy="0.76em""#,
];

fn units(points: f64) -> i32 {
    (points * UNITS_PER_POINT + 0.5) as i32
}

/// Text as XML holds it, in an element or an attribute.
fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn coordinate([x, y]: Point) -> (i32, i32) {
    (units(x), units(y))
}

fn coordinates(points: &[Point]) -> Vec<(i32, i32)> {
    points.iter().copied().map(coordinate).collect()
}

/// Grows downwards as it is drawn on, so that its height need not be known before the end.
pub struct Canvas {
    pub font: Font,
    body: String,
}

impl Canvas {
    pub fn new(font: Font) -> Self {
        Self { font, body: String::new() }
    }

    pub fn bytes(&self) -> usize {
        self.body.len()
    }

    /// Calls `draw` with a coarseness of 1, 2, 4 and so on, and keeps the first result that fits in `budget` bytes.
    pub fn within(&mut self, budget: usize, mut draw: impl FnMut(&mut Self, f64)) {
        let start = self.bytes();
        for doublings in 0..12 {
            draw(self, f64::from(1 << doublings));
            if self.bytes() - start <= budget {
                return;
            }
            self.body.truncate(start);
        }
    }

    /// Dashes the lines that `draw` draws. plotters' own dashes would take an element each.
    pub fn dashed(&mut self, pattern: &[f64], draw: impl FnOnce(&mut Self)) {
        let lengths: Vec<String> = pattern.iter().map(|&length| units(length).to_string()).collect();
        self.body += &format!("<g stroke-dasharray=\"{}\" stroke-linecap=\"butt\">\n", lengths.join(" "));
        draw(self);
        self.body += "</g>\n";
    }

    /// Turns the text that `write` writes white.
    pub fn in_white(&mut self, write: impl FnOnce(&mut Self)) {
        let start = self.bytes();
        write(self);
        let written = self.body.split_off(start);
        self.body += &written.replace(r##" fill="#000000""##, r##" fill="#FFFFFF""##);
    }

    pub fn line(&mut self, points: &[Point], colour: RGBColor, width: f64) {
        self.draw(&PathElement::new(coordinates(points), colour.stroke_width(units(width) as u32)));
    }

    pub fn outline(&mut self, corners: &[Point], colour: RGBColor, width: f64) {
        self.line(&[corners, &corners[..1]].concat(), colour, width);
    }

    pub fn polygon(&mut self, corners: &[Point], colour: impl Color) {
        self.draw(&Polygon::new(coordinates(corners), colour.filled()));
    }

    /// Rectangles as one element, which takes a third of the bytes of one for each.
    pub fn tiles(&mut self, tiles: &[Rect], RGBColor(red, green, blue): RGBColor) {
        let colour = format!("#{red:02X}{green:02X}{blue:02X}");
        // Without the hairline, viewers let the ground shine through between neighbours.
        self.body += &format!(r#"<path fill="{colour}" stroke="{colour}" stroke-width="4" d=""#);
        for tile in tiles {
            let [left, top, right, bottom] = [tile.left, tile.top, tile.right, tile.bottom].map(units);
            self.body += &format!("M{left} {top}h{}v{}H{left}z", right - left, bottom - top);
        }
        self.body += "\"/>\n";
    }

    pub fn disc(&mut self, centre: Point, radius: f64, colour: RGBColor) {
        self.draw(&Circle::new(coordinate(centre), units(radius), colour.filled()));
    }

    pub fn ring(&mut self, centre: Point, radius: f64, colour: RGBColor, width: f64) {
        self.draw(&Circle::new(coordinate(centre), units(radius), colour.stroke_width(units(width) as u32)));
    }

    /// One clean line of text, with its digits centred on the height of `at`.
    pub fn text(&mut self, line: &str, [x, y]: Point, size: f64, anchor: HPos) {
        self.write(line, [x, y + 0.36 * size], size, anchor, FontTransform::None);
    }

    /// As [`Self::text`], turned to read upwards.
    pub fn upright_text(&mut self, line: &str, [x, y]: Point, size: f64, anchor: HPos) {
        self.write(line, [x + 0.36 * size, y], size, anchor, FontTransform::Rotate270);
    }

    fn write(&mut self, line: &str, baseline: Point, size: f64, anchor: HPos, turn: FontTransform) {
        let pieces = maths::pieces(line);
        if pieces.iter().any(|piece| matches!(piece, Piece::Maths(_))) {
            return self.write_runs(line, &maths::runs(&pieces, self.font), baseline, size, anchor, turn);
        }
        let font = ("sans-serif", f64::from(units(size)) * FONT_FACTOR).into_font().transform(turn);
        let style = TextStyle::from(font).pos(Pos::new(anchor, VPos::Top));
        self.draw(&Text::new(line.to_owned(), coordinate(baseline), style));
    }

    /// A line with mathematics, which plotters has no element for.
    fn write_runs(&mut self, line: &str, runs: &[Run], baseline: Point, size: f64, anchor: HPos, turn: FontTransform) {
        // Viewers disagree on how to anchor text that steps back, so it starts at the left and is moved there.
        let (anchor, share) = match anchor {
            HPos::Left => ("start", 0.0),
            HPos::Center => ("middle", 0.5),
            HPos::Right => ("end", 1.0),
        };
        let (x, y) = coordinate(baseline);
        let turn = if matches!(turn, FontTransform::None) {
            String::new()
        } else {
            format!(r#" transform="rotate(270, {x}, {y})""#)
        };
        self.body += &format!(
            r##"<text x="{x}" y="{y}" font-size="{}" fill="#000000"{turn} xml:space="preserve" data-anchor="{anchor}" aria-label="{}">"##,
            units(size),
            escaped(line)
        );
        let length = |share: f64| (share * size * UNITS_PER_POINT).round() as i32;
        let shift = share * runs.last().map_or(0.0, |run| run.right);
        let (mut pen, mut rise) = (shift, 0.0);
        for run in runs {
            // A viewer goes on from where its own font left off. Our exports start afresh from `data-x`.
            self.body += &format!(r#"<tspan data-x="{}""#, x + length(pen - shift));
            let own_size = if run.size == 1.0 { 0 } else { length(run.size) };
            for (name, value) in
                [("dx", length(run.left - pen)), ("dy", length(rise) - length(run.rise)), ("font-size", own_size)]
            {
                self.body.extend((value != 0).then(|| format!(r#" {name}="{value}""#)));
            }
            self.body += match run.face {
                Face::Upright => "",
                Face::Italic => r#" font-style="italic""#,
                Face::Bold => r#" font-weight="bold""#,
            };
            self.body += &format!(">{}</tspan>", escaped(&run.text));
            (pen, rise) = (run.right, run.rise);
        }
        self.body += "</text>\n";
    }

    /// Has plotters draw a document of one element, and keeps the element.
    fn draw<E>(&mut self, element: &E)
    where
        for<'a> &'a E: PointCollection<'a, (i32, i32)>,
        for<'a> E: Drawable<SVGBackend<'a>>,
    {
        let mut document = String::with_capacity(512);
        let area: DrawingArea<_, Shift> = SVGBackend::with_string(&mut document, (1 << 20, 1 << 20)).into();
        area.draw(element).expect("writing to a string cannot fail");
        drop(area);
        let mut rest = document.split_once('\n').map_or("", |(_, rest)| rest.trim_end_matches("</svg>\n"));
        // plotters escapes quotes in text, so whatever ends in one is an attribute.
        while let Some((name, after)) = rest.split_once('"') {
            let (attribute, after) = rest.split_at(name.len() + after.find('"').map_or(1, |at| at + 2));
            let bare = INHERITED.iter().find_map(|inherited| attribute.strip_suffix(inherited));
            self.body += bare.unwrap_or(attribute);
            rest = after;
        }
        self.body.extend(rest.split('\n'));
        self.body.push('\n');
    }

    pub fn finish(self, title: &str, width: f64, height: f64) -> String {
        let title = escaped(&maths::plain(&text::clean(title)));
        let (right, bottom) = coordinate([width, height]);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}pt\" height=\"{height}pt\" \
             viewBox=\"0 0 {right} {bottom}\" font-family=\"{}\" fill=\"none\" stroke-linejoin=\"round\" \
             stroke-linecap=\"round\">\n<title>{title}</title>\n\
             <rect width=\"{right}\" height=\"{bottom}\" fill=\"#FFFFFF\"/>\n{}</svg>\n",
            self.font.families(),
            self.body
        )
    }
}
