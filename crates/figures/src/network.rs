//! A map of nodes and links.

use std::collections::HashSet;

use plotters::style::text_anchor::HPos;
use plotters::style::{Color, RGBColor, WHITE};

use crate::canvas::Canvas;
use crate::figure::NetworkMap;
use crate::geometry::{GAP, Point, Rect, distance, extent, is_gap};
use crate::{placement, style, text};

const LINK: RGBColor = RGBColor(0x9A, 0xA3, 0xAB);
const NODE_FILL: RGBColor = RGBColor(0xDD, 0xEC, 0xF7);
const NUMBER_SIZE: f64 = 7.0;
const NAME_SIZE: f64 = 6.0;
/// No more labels than this can fit on a panel.
const MAX_LABELS: usize = 100;
/// The most that a link takes, with its share of the element around it.
const BYTES_PER_LINK: usize = 32;

/// Draws the map from the top of `cell`, and returns how far down it reaches.
pub fn draw(canvas: &mut Canvas, map: &NetworkMap, cell: &Rect, budget: usize) -> f64 {
    let count = map.positions.len();
    let names: Vec<String> = match count {
        ..=MAX_LABELS => map.labels.iter().take(count).map(|label| text::shorten(label, 130.0)).collect(),
        _ => Vec::new(),
    };
    let circle = (text::widest(&names) * NUMBER_SIZE / text::SIZE / 2.0 + 1.2).max(5.0);
    let numbered = !names.is_empty() && names.iter().all(|name| name.chars().count() <= 3);
    let margin = if numbered || names.is_empty() { [circle + 3.0; 2] } else { [0.1 * cell.width(), 10.0] };
    let (nodes, area) = fit(&map.positions, cell, margin);

    if let Some(nodes) = numbered.then(|| placement::separate(&nodes, circle, &area)).flatten() {
        links(canvas, map, &nodes, &area, budget / 2);
        for (index, &node) in nodes.iter().enumerate().filter(|(_, node)| !is_gap(node)) {
            canvas.disc(node, circle, NODE_FILL);
            canvas.ring(node, circle, style::colour(0), 0.7);
            canvas.text(names.get(index).map_or("", String::as_str), node, NUMBER_SIZE, HPos::Center);
        }
        return area.bottom;
    }

    let radius = (0.16 * (area.width() * area.height() / count.max(1) as f64).sqrt()).clamp(0.45, 2.0);
    let mut dots = Canvas::default();
    dots.within(budget * 3 / 5, |canvas, coarseness| {
        // Dots that share a square of the grid would print as one anyway.
        let mut taken = HashSet::new();
        for &node in nodes.iter().filter(|node| !is_gap(node)) {
            if taken.insert(node.map(|at| (at / (0.4 * coarseness)) as i64)) {
                canvas.disc(node, radius.max(0.2 * coarseness), style::colour(0));
            }
        }
    });
    let bottom = links(canvas, map, &nodes, &area, budget - dots.bytes());
    let sizes: Vec<[f64; 2]> =
        names.iter().map(|name| [text::width(name) * NAME_SIZE / text::SIZE, NAME_SIZE + 0.6]).collect();
    let boxes = placement::beside(&nodes, &sizes, radius, &area).unwrap_or_default();
    for (_, place) in &boxes {
        canvas.polygon(&place.corners(), WHITE.mix(0.75));
    }
    for (index, place) in &boxes {
        let (node, foot) = (nodes[*index], place.nearest(nodes[*index]));
        if distance(node, foot) > radius + 2.0 {
            canvas.line(&[node, foot], style::INK, 0.3);
        }
        canvas.text(&names[*index], place.centre(), NAME_SIZE, HPos::Center);
    }
    canvas.append(dots);
    bottom
}

/// Positions on the page, at one scale for both directions, and the part of `cell` that they need.
fn fit(positions: &[Point], cell: &Rect, margin: [f64; 2]) -> (Vec<Point>, Rect) {
    let valid = |position: &Point| position.iter().all(|value| value.is_finite());
    // Halved, so that no difference overflows.
    let ends = |axis: usize| extent(positions.iter().filter(|p| valid(p)).map(|p| p[axis] / 2.0)).unwrap_or_default();
    let ([left, right], [low, high]) = (ends(0), ends(1));
    let per_point = ((right - left) / (cell.width() - 2.0 * margin[0]))
        .max((high - low) / (cell.height() - 2.0 * margin[1]))
        .max(f64::MIN_POSITIVE);
    let area = Rect { bottom: cell.top + ((high - low) / per_point + 2.0 * margin[1]).max(40.0), ..*cell };
    let [x, y] = area.centre();
    let place = |p: &Point| {
        let offset = [p[0] / 2.0 - left - (right - left) / 2.0, p[1] / 2.0 - low - (high - low) / 2.0];
        if valid(p) { [x + offset[0] / per_point, y - offset[1] / per_point] } else { GAP }
    };
    (positions.iter().map(place).collect(), area)
}

/// Draws the links, or an even sample of them with a note under `area` that says so. Returns the bottom.
fn links(canvas: &mut Canvas, map: &NetworkMap, nodes: &[Point], area: &Rect, budget: usize) -> f64 {
    let node = |index: usize| nodes.get(index).copied().filter(|node| !is_gap(node));
    let mut stride = 1;
    canvas.within(budget, |canvas, coarseness| {
        stride = (map.edges.len() * BYTES_PER_LINK / budget.max(1)).max(1) * coarseness as usize;
        let mut edges: Vec<(usize, usize)> = map.edges.iter().copied().step_by(stride).collect();
        edges.sort_unstable();
        let width = (9.0 / (edges.len() as f64).sqrt()).clamp(0.15, 0.6);
        // One line for each node, out and back along its links, is a third the size of one for each link.
        for star in edges.chunk_by(|a, b| a.0 == b.0) {
            let spokes = star.iter().filter_map(|&(from, to)| Some([node(from)?, node(to)?]));
            let path: Vec<Point> = spokes.flatten().collect();
            if !path.is_empty() {
                canvas.line(&path[usize::from(path.len() > 2)..], LINK, width);
            }
        }
    });
    if stride == 1 {
        return area.bottom;
    }
    let note = format!("1 link in {stride} is drawn");
    canvas.text(&note, [area.centre()[0], area.bottom + NAME_SIZE / 2.0], NAME_SIZE, HPos::Center);
    area.bottom + text::LEADING
}
