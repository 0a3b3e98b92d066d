//! A figure's SVG as a PGF picture, whose text LaTeX sets in the document's own font.

use resvg::usvg::roxmltree::{Document, Node};

use crate::canvas::UNITS_PER_POINT;
use crate::export::{Error, failed};

const PREAMBLE: &str = r"% Needs \usepackage{pgf, amssymb}.
% Place it with \input, at its printed size. Its text takes the document's font.
\begin{pgfpicture}
\normalfont\pgfsetroundjoin\pgfsetroundcap
";

/// LaTeX source that draws what [`Figure::svg`](crate::Figure::svg) drew. `typeset` turns a line of text into source,
/// and is the only way by which any text gets there.
///
/// # Errors
/// If `svg` is not the SVG of a figure.
pub fn pgf(svg: &str, typeset: impl Fn(&str) -> String) -> Result<String, Error> {
    let document = Document::parse(svg).map_err(failed)?;
    let root = document.root_element();
    let [_, _, width, height] = lengths(root, "viewBox")[..] else { return Err(failed("it has no size")) };
    let mut picture = Picture { source: PREAMBLE.into(), height, typeset: &typeset, settings: Default::default() };
    picture.rectangle([0.0, 0.0, width, height]);
    picture.command(r"\pgfusepath{use as bounding box}");
    root.children().filter(Node::is_element).try_for_each(|element| picture.draw(element))?;
    Ok(picture.source + "\\end{pgfpicture}%\n")
}

/// The numbers in an attribute.
fn numbers(element: Node, attribute: &str) -> Vec<f64> {
    let parts = element.attribute(attribute).unwrap_or_default().split(|c: char| !c.is_ascii_digit() && c != '.');
    parts.filter_map(|part| part.parse().ok()).collect()
}

/// The same in points.
fn lengths(element: Node, attribute: &str) -> Vec<f64> {
    numbers(element, attribute).into_iter().map(|units| units / UNITS_PER_POINT).collect()
}

fn length(element: Node, attribute: &str) -> f64 {
    lengths(element, attribute).first().copied().unwrap_or(0.0)
}

/// As xcolor's model `HTML` takes it.
fn colour(element: Node, attribute: &str) -> Option<String> {
    let digits = element.attribute(attribute)?.strip_prefix('#')?;
    Some(format!("{:06X}", u32::from_str_radix(digits, 16).ok()? & 0xFF_FFFF))
}

/// What stays in force from one shape to the next.
#[derive(Clone, Copy)]
enum Setting {
    Fill,
    Opacity,
    Stroke,
    Width,
    Dashes,
}

struct Picture<'a> {
    source: String,
    /// PGF measures upwards, and SVG downwards.
    height: f64,
    typeset: &'a dyn Fn(&str) -> String,
    /// The last command for each [`Setting`]. Repeating them would fill TeX's memory.
    settings: [String; 5],
}

impl Picture<'_> {
    fn command(&mut self, command: &str) {
        self.source += command;
        self.source.push('\n');
    }

    fn set(&mut self, setting: Setting, command: String) {
        if self.settings[setting as usize] != command {
            self.command(&command);
            self.settings[setting as usize] = command;
        }
    }

    fn point(&self, x: f64, y: f64) -> String {
        format!("{{{x:.2}bp}}{{{:.2}bp}}", self.height - y)
    }

    fn path(&mut self, coordinates: &[f64]) {
        for (index, &[x, y]) in coordinates.as_chunks().0.iter().enumerate() {
            self.command(&format!(r"\pgfpathq{}to{}", if index == 0 { "move" } else { "line" }, self.point(x, y)));
        }
    }

    fn rectangle(&mut self, [left, top, width, height]: [f64; 4]) {
        let corner = self.point(left, top + height);
        self.command(&format!(
            r"\pgfpathrectangle{{\pgfqpoint{corner}}}{{\pgfqpoint{{{width:.2}bp}}{{{height:.2}bp}}}}"
        ));
    }

    fn draw(&mut self, element: Node) -> Result<(), Error> {
        match element.tag_name().name() {
            // The page shows through where the SVG has its white ground.
            "title" | "rect" => {}
            "g" => element.children().filter(Node::is_element).try_for_each(|child| self.draw(child))?,
            "text" => self.text(element),
            "polyline" | "polygon" => self.paint(element, |picture| picture.path(&lengths(element, "points"))),
            "circle" => self.paint(element, |picture| {
                let (centre, radius) =
                    (picture.point(length(element, "cx"), length(element, "cy")), length(element, "r"));
                picture.command(&format!(r"\pgfpathcircle{{\pgfqpoint{centre}}}{{{radius:.2}bp}}"));
            }),
            "path" => self.paint(element, |picture| {
                for &[left, top, width, height, _] in lengths(element, "d").as_chunks().0 {
                    picture.rectangle([left, top, width, height]);
                }
            }),
            other => return Err(failed(format!("a figure has no element `{other}`"))),
        }
        Ok(())
    }

    /// Fills and strokes the path that `trace` makes, as the element says.
    fn paint(&mut self, element: Node, trace: impl FnOnce(&mut Self)) {
        let mut actions = Vec::new();
        if let Some(fill) = colour(element, "fill") {
            self.set(Setting::Fill, format!(r"\definecolor{{fill}}{{HTML}}{{{fill}}}\pgfsetfillcolor{{fill}}"));
            self.set_opacity(numbers(element, "opacity").first().copied().unwrap_or(1.0));
            actions.push("fill");
        }
        if let Some(stroke) = colour(element, "stroke") {
            self.set(Setting::Stroke, format!(r"\definecolor{{line}}{{HTML}}{{{stroke}}}\pgfsetstrokecolor{{line}}"));
            self.set(Setting::Width, format!(r"\pgfsetlinewidth{{{:.2}bp}}", length(element, "stroke-width")));
            let pattern = element.parent().map(|group| lengths(group, "stroke-dasharray")).unwrap_or_default();
            let dashes: String = pattern.iter().map(|length| format!("{{{length:.2}bp}}")).collect();
            let cap = if pattern.is_empty() { "round" } else { "butt" };
            self.set(Setting::Dashes, format!(r"\pgfsetdash{{{dashes}}}{{0bp}}\pgfset{cap}cap"));
            actions.push("stroke");
        }
        trace(self);
        self.command(&format!(r"\pgfusepathq{}", actions.concat()));
    }

    fn set_opacity(&mut self, opacity: f64) {
        self.set(Setting::Opacity, format!(r"\pgfsetfillopacity{{{opacity}}}"));
    }

    fn text(&mut self, element: Node) {
        // A line with mathematics is drawn in parts, and keeps what was written and its anchor beside them.
        let line = element.attribute("aria-label").or(element.text()).unwrap_or_default();
        let anchor = match element.attribute("data-anchor").or(element.attribute("text-anchor")) {
            Some("middle") => "",
            Some("end") => "right,",
            _ => "left,",
        };
        let turn = if element.has_attribute("transform") { ",rotate=90" } else { "" };
        let (at, size) = (self.point(length(element, "x"), length(element, "y")), length(element, "font-size"));
        let (ink, source) = (colour(element, "fill").unwrap_or("000000".into()), (self.typeset)(line));
        self.set_opacity(1.0);
        self.command(&format!(
            r"\pgftext[{anchor}base,at=\pgfqpoint{at}{turn}]{{\fontsize{{{size:.0}}}{{{size:.0}}}\selectfont\textcolor[HTML]{{{ink}}}{{{source}}}}}"
        ));
        // Coloured text leaves the document's colour in force.
        self.settings[Setting::Fill as usize].clear();
        self.settings[Setting::Stroke as usize].clear();
    }
}
