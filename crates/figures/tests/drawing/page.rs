//! Reads a drawing back, as a viewer would.

use difflab_figures::Figure;

pub const BLUE: &str = "#1676C0";
pub const ORANGE: &str = "#F2AE2E";
const INK: &str = "#202020";

pub struct Shape {
    pub stroke: String,
    pub dashed: bool,
    pub shaded: bool,
    pub points: Vec<[f64; 2]>,
}

pub struct Page {
    pub shapes: Vec<Shape>,
    pub circles: Vec<[f64; 3]>,
    pub texts: Vec<String>,
}

impl Page {
    /// Checks what must hold of every figure: under 1 MB, well formed, and nothing off the page.
    pub fn of(figure: &Figure) -> Self {
        let svg = figure.svg();
        assert!(svg.len() < 1_000_000, "{} bytes", svg.len());
        let document = roxmltree::Document::parse(&svg).expect("well-formed XML");
        let numbers = |node: roxmltree::Node, name: &str| -> Vec<f64> {
            let list = node.attribute(name).unwrap_or_default().split([' ', ',']);
            list.filter(|item| !item.is_empty()).map(|item| item.parse().unwrap()).collect()
        };
        let view = numbers(document.root_element(), "viewBox");
        let mut page = Self { shapes: Vec::new(), circles: Vec::new(), texts: Vec::new() };
        for node in document.descendants().filter(|node| node.is_element()) {
            let all = ["points", "x", "y", "cx", "cy"].map(|name| numbers(node, name)).concat();
            let points = all.as_chunks::<2>().0.to_vec();
            for [x, y] in &points {
                assert!(0.0 < *x && *x < view[2] && 0.0 < *y && *y < view[3], "off the page: {node:?}");
            }
            match node.tag_name().name() {
                "text" => page.texts.push(node.text().unwrap_or_default().to_owned()),
                "circle" => page.circles.push([all[0], all[1], numbers(node, "r")[0]]),
                _ => page.shapes.push(Shape {
                    stroke: node.attribute("stroke").unwrap_or_default().to_owned(),
                    dashed: node.parent().unwrap().has_attribute("stroke-dasharray"),
                    shaded: node.has_attribute("opacity"),
                    points,
                }),
            }
        }
        page
    }

    /// Left, top, right and bottom of the first frame.
    pub fn frame(&self) -> [f64; 4] {
        let corners = &self.shapes.iter().find(|shape| shape.stroke == INK && shape.points.len() == 5).unwrap().points;
        [corners[0][0], corners[0][1], corners[2][0], corners[2][1]]
    }

    /// The lines of one colour below the legend, in shares of the first frame from its lower left corner.
    pub fn lines(&self, colour: &str) -> Vec<Vec<[f64; 2]>> {
        let [left, top, right, bottom] = self.frame();
        let share = |&[x, y]: &[f64; 2]| [(x - left) / (right - left), (bottom - y) / (bottom - top)];
        let lines = self.shapes.iter().filter(|shape| shape.stroke == colour && shape.points[0][1] >= top);
        lines.map(|shape| shape.points.iter().map(share).collect()).collect()
    }

    pub fn count(&self, text: &str) -> usize {
        self.texts.iter().filter(|line| *line == text).count()
    }

    #[track_caller]
    pub fn assert_reads(&self, expected: &str) {
        let all = format!(" {} ", self.texts.join(" "));
        assert!(all.contains(&format!(" {expected} ")), "{expected:?} is not in {all:?}");
    }
}
