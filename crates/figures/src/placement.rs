//! Room for node labels, inside circles or beside dots.

use crate::geometry::{Point, Rect, between, distance, is_gap};

/// Moves circles apart until none overlap. `None` if they cannot be parted without distorting the map.
pub fn separate(nodes: &[Point], radius: f64, area: &Rect) -> Option<Vec<Point>> {
    let apart = 2.0 * radius + 1.5;
    let inner = Rect::around(area.centre(), area.width() / 2.0 - radius, area.height() / 2.0 - radius);
    let mut moved = nodes.to_vec();
    for _ in 0..100 {
        let mut settled = true;
        for a in 0..moved.len() {
            for b in 0..a {
                if moved[a] == moved[b] {
                    moved[a][0] += 0.1;
                }
                let (p, q) = (moved[a], moved[b]);
                let gap = distance(p, q).max(1e-6);
                if distance(p, q) < apart - 0.2 {
                    let push = (gap - apart) / gap / 2.0;
                    (moved[a], moved[b]) = (inner.nearest(between(p, q, push)), inner.nearest(between(q, p, push)));
                    settled = false;
                }
            }
        }
        if settled {
            return (!nodes.iter().zip(&moved).any(|(&from, &to)| distance(from, to) > apart)).then_some(moved);
        }
    }
    None
}

/// A box for each label, of the given width and height, clear of all dots and other boxes and as near to its node
/// as it can be. `None` unless every one finds a place.
pub fn beside(nodes: &[Point], sizes: &[[f64; 2]], radius: f64, area: &Rect) -> Option<Vec<(usize, Rect)>> {
    let mut order: Vec<usize> = (0..sizes.len()).filter(|&i| !is_gap(&nodes[i]) && sizes[i][0] > 0.0).collect();
    let crowd = |index: usize| nodes.iter().filter(|&&other| distance(nodes[index], other) < 30.0).count();
    order.sort_by_key(|&index| std::cmp::Reverse(crowd(index)));
    // A label that finds no place chooses first in the next round.
    for _ in 0..20 {
        let mut placed: Vec<(usize, Rect)> = Vec::new();
        for &index in &order {
            let free = |place: &Rect| {
                let (node, foot) = (nodes[index], place.nearest(nodes[index]));
                place.corners().iter().all(|&corner| area.contains(corner))
                    && !nodes.iter().any(|&other| distance(other, place.nearest(other)) < radius + 0.4)
                    && placed.iter().all(|(other, taken)| {
                        let leader = [nodes[*other], taken.nearest(nodes[*other])];
                        !taken.overlaps(place) && !crosses([node, foot], taken) && !crosses(leader, place)
                    })
            };
            let Some(place) = candidates(nodes[index], sizes[index], radius).find(free) else { break };
            placed.push((index, place));
        }
        if placed.len() == order.len() {
            return Some(placed);
        }
        order[..=placed.len()].rotate_right(1);
    }
    None
}

fn crosses([from, to]: [Point; 2], place: &Rect) -> bool {
    (1..10).any(|step| place.contains(between(from, to, f64::from(step) / 10.0)))
}

/// Boxes around a node, nearest first.
fn candidates([x, y]: Point, [width, height]: [f64; 2], radius: f64) -> impl Iterator<Item = Rect> {
    const SIDES: [Point; 4] = [[1.0, 0.0], [-1.0, 0.0], [0.0, -1.0], [0.0, 1.0]];
    const CORNERS: [Point; 4] = [[1.0, -1.0], [-1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    [0.6, 4.0, 8.0, 13.0, 19.0, 26.0].into_iter().flat_map(move |clearance| {
        SIDES.into_iter().chain(CORNERS).map(move |[across, down]| {
            let reach = (radius + clearance) / distance([0.0; 2], [across, down]);
            let centre = [x + across * (reach + width / 2.0), y + down * (reach + height / 2.0)];
            Rect::around(centre, width / 2.0, height / 2.0)
        })
    })
}
