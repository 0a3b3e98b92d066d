//! A map of nodes and links.

use plotters::style::text_anchor::HPos;
use plotters::style::{Color, RGBColor, WHITE};

use crate::canvas::Canvas;
use crate::figure::NetworkMap;
use crate::geometry::{GAP, Point, Rect, between, distance, extent, is_gap};
use crate::{placement, shading, style, text};

const LINK: RGBColor = RGBColor(0x9A, 0xA3, 0xAB);
const HEAVY_LINK: RGBColor = RGBColor(0x5A, 0x63, 0x6B);
const FAINT_LINK: RGBColor = RGBColor(0xC8, 0xCD, 0xD2);
/// The widths of a weighted link, in points.
const WIDEST: f64 = 2.6;
const HAIR: f64 = 0.15;
/// The length of an arrowhead, in points.
const ARROW: f64 = 4.5;
const BYTES_OF_BAR: usize = 5000;
const NODE_FILL: RGBColor = RGBColor(0xDD, 0xEC, 0xF7);
const NUMBER_SIZE: f64 = 7.0;
/// Beyond this, labels cannot fit in circles.
const MAX_LABELS: usize = 100;
/// Beyond this, labels beside nodes bury the map.
const MAX_NAMES: usize = 50;
/// The most that a dot takes.
const BYTES_PER_DOT: usize = 56;
/// The most that a link takes, with its share of the element around it.
const BYTES_PER_LINK: usize = 32;

/// Draws the map from the top of `cell`, and returns how far down it reaches.
pub fn draw(canvas: &mut Canvas, map: &NetworkMap, cell: &Rect, budget: usize) -> f64 {
    let Some(shading) = &map.shading else { return draw_nodes_and_links(canvas, map, &[], cell, budget) };
    let bottom = draw_nodes_and_links(
        canvas,
        map,
        &shading.fills(map.positions.len()),
        cell,
        budget.saturating_sub(BYTES_OF_BAR),
    );
    shading.draw_bar(canvas, cell, bottom)
}

/// `fills` are the nodes' own colours, if they have any.
fn draw_nodes_and_links(canvas: &mut Canvas, map: &NetworkMap, fills: &[RGBColor], cell: &Rect, budget: usize) -> f64 {
    let count = map.positions.len();
    let names: Vec<String> = match count {
        ..=MAX_LABELS => map.labels.iter().take(count).map(|label| canvas.font.shorten(label, 130.0)).collect(),
        _ => Vec::new(),
    };
    let circle = (canvas.font.widest(&names) * NUMBER_SIZE / text::SIZE / 2.0 + 1.2).max(5.0);
    let numbered = !names.is_empty() && names.iter().all(|name| name.chars().count() <= 3);
    let margin = if numbered || names.is_empty() { [circle + 3.0; 2] } else { [0.1 * cell.width(), 10.0] };
    let (nodes, area) = fit(&map.positions, cell, margin);

    if let Some(nodes) = numbered.then(|| placement::separate(&nodes, circle, &area)).flatten() {
        let link_stride = links(canvas, map, &nodes, budget / 2);
        for (index, &node) in nodes.iter().enumerate().filter(|(_, node)| !is_gap(node)) {
            let fill = fills.get(index).copied();
            canvas.disc(node, circle, fill.unwrap_or(NODE_FILL));
            canvas.ring(node, circle, fill.map_or(style::colour(0), |_| style::INK), fill.map_or(0.7, |_| 0.4));
            let write = |canvas: &mut Canvas| {
                canvas.text(names.get(index).map_or("", String::as_str), node, NUMBER_SIZE, HPos::Center)
            };
            if fill.is_some_and(shading::is_dark) { canvas.in_white(write) } else { write(canvas) }
        }
        return note(canvas, &area, 1, link_stride);
    }

    let radius = (0.16 * (area.width() * area.height() / count.max(1) as f64).sqrt()).clamp(0.45, 2.0);
    // A colour needs more room, and a ring.
    let (radius, dot) = if fills.is_empty() { (radius, BYTES_PER_DOT) } else { (1.6 * radius, 3 * BYTES_PER_DOT) };
    let node_stride = (count * dot).div_ceil((budget * 2 / 3).max(1)).max(1);
    let link_stride = links(canvas, map, &nodes, budget.saturating_sub(count / node_stride * dot));
    let sizes: Vec<[f64; 2]> = names
        .iter()
        .filter(|_| count <= MAX_NAMES)
        .map(|name| [canvas.font.width(name) * text::SMALL / text::SIZE, text::SMALL + 0.6])
        .collect();
    let boxes = placement::beside(&nodes, &sizes, radius, &area).unwrap_or_default();
    for (_, place) in &boxes {
        canvas.polygon(&place.corners(), WHITE.mix(0.75));
    }
    for (index, place) in &boxes {
        let (node, foot) = (nodes[*index], place.nearest(nodes[*index]));
        if distance(node, foot) > radius + 2.0 {
            canvas.line(&[node, foot], style::INK, 0.3);
        }
        canvas.text(&names[*index], place.centre(), text::SMALL, HPos::Center);
    }
    for (index, &node) in nodes.iter().enumerate().step_by(node_stride).filter(|(_, node)| !is_gap(node)) {
        canvas.disc(node, radius, fills.get(index).copied().unwrap_or(style::colour(0)));
        if !fills.is_empty() {
            canvas.ring(node, radius, style::INK, 0.1 * radius);
        }
    }
    note(canvas, &area, node_stride, link_stride)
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

/// Draws one link in every so many, all if the budget allows, and returns that number.
fn links(canvas: &mut Canvas, map: &NetworkMap, nodes: &[Point], budget: usize) -> usize {
    let node = |index: usize| nodes.get(index).copied().filter(|node| !is_gap(node));
    let mut stride = 1;
    canvas.within(budget, |canvas, coarseness| {
        stride = (map.edges.len() * BYTES_PER_LINK / budget.max(1)).max(1) * coarseness as usize;
        arrows(canvas, map, &node, stride);
        if !map.weights.is_empty() {
            return weighted_links(canvas, map, &node, stride);
        }
        let mut edges: Vec<(usize, usize)> = map.edges.iter().copied().step_by(stride).collect();
        edges.sort_unstable();
        let width = (5.0 / (edges.len() as f64).sqrt()).clamp(0.15, 0.6);
        // One line for each node, out and back along its links, is a third the size of one for each link.
        for star in edges.chunk_by(|a, b| a.0 == b.0) {
            let spokes = star.iter().filter_map(|&(from, to)| Some([node(from)?, node(to)?]));
            let path: Vec<Point> = spokes.flatten().collect();
            if !path.is_empty() {
                canvas.line(&path[usize::from(path.len() > 2)..], LINK, width);
            }
        }
    });
    stride
}

/// An arrowhead in the middle of each one-way link.
fn arrows(canvas: &mut Canvas, map: &NetworkMap, node: &dyn Fn(usize) -> Option<Point>, stride: usize) {
    let first = map.edges.len().saturating_sub(map.one_way);
    let shown = map.edges.iter().enumerate().step_by(stride).filter(|(place, _)| *place >= first);
    for (from, to) in shown.filter_map(|(_, &(from, to))| node(from).zip(node(to))).filter(|(from, to)| from != to) {
        let half = (ARROW / distance(from, to)).min(0.3) / 2.0;
        let (tip, [x, y]) = (between(from, to, 0.5 + half), between(from, to, 0.5 - half));
        let side = [0.4 * (tip[1] - y), 0.4 * (x - tip[0])];
        canvas.polygon(&[tip, [x + side[0], y + side[1]], [x - side[0], y - side[1]]], HEAVY_LINK);
    }
}

/// The heaviest half-link is [`WIDEST`]. One with next to no weight shows as a faint hair.
fn weighted_links(canvas: &mut Canvas, map: &NetworkMap, node: &dyn Fn(usize) -> Option<Point>, stride: usize) {
    let heaviest = map.weights.iter().flatten().fold(f64::MIN_POSITIVE, |heaviest, &weight| heaviest.max(weight));
    let widest = (25.0 / (map.edges.len() as f64).sqrt()).clamp(0.6, WIDEST);
    for (&(a, b), weights) in map.edges.iter().zip(&map.weights).step_by(stride) {
        let Some((a, b)) = node(a).zip(node(b)) else { continue };
        for (end, weight) in [a, b].into_iter().zip(weights) {
            let width = widest * weight / heaviest;
            let (colour, width) = if width > HAIR { (HEAVY_LINK, width) } else { (FAINT_LINK, HAIR) };
            canvas.line(&[end, between(a, b, 0.5)], colour, width);
        }
    }
}

/// Says under the map if it shows only a sample, and returns the bottom.
fn note(canvas: &mut Canvas, area: &Rect, node_stride: usize, link_stride: usize) -> f64 {
    let sampled = [("node", node_stride), ("link", link_stride)].into_iter().filter(|&(_, stride)| stride > 1);
    let parts: Vec<String> = sampled.map(|(kind, stride)| format!("1 {kind} in {stride}")).collect();
    if parts.is_empty() {
        return area.bottom;
    }
    let at = [area.centre()[0], area.bottom + text::SMALL / 2.0];
    canvas.text(&format!("Showing {}", parts.join(", ")), at, text::SMALL, HPos::Center);
    area.bottom + text::LEADING
}
