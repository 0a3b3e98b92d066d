//! Fewer points for the same picture, in one pass.

use crate::geometry::{GAP, Point, is_gap};

/// Which extremes of a column to keep.
#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    Top,
    Bottom,
    Both,
}

/// The extremes of each column of the page, in their order, and the two ends of each piece.
/// A gap that begins and ends within one column is too narrow to see, and is closed.
pub fn extremes(line: impl IntoIterator<Item = Point>, column_width: f64, keep: Keep) -> Vec<Point> {
    let per_width = 1.0 / column_width;
    let mut kept = Vec::new();
    let mut column: Option<Column> = None;
    let mut broken = true;
    for point in line {
        if is_gap(&point) {
            broken = true;
            continue;
        }
        let index = (point[0] * per_width) as i64;
        match &mut column {
            Some(column) if column.index == index => column.add(point),
            _ => {
                if let Some(full) = column.replace(Column::new(index, point)) {
                    full.write(&mut kept, keep, broken);
                }
                if broken {
                    kept.push(point);
                }
            }
        }
        broken = false;
    }
    if let Some(last) = column {
        last.write(&mut kept, keep, true);
    }
    kept.dedup();
    kept
}

struct Column {
    index: i64,
    top: Point,
    bottom: Point,
    last: Point,
    top_first: bool,
}

impl Column {
    fn new(index: i64, point: Point) -> Self {
        Self { index, top: point, bottom: point, last: point, top_first: true }
    }

    fn add(&mut self, point: Point) {
        if point[1] < self.top[1] {
            (self.top, self.top_first) = (point, false);
        } else if point[1] > self.bottom[1] {
            (self.bottom, self.top_first) = (point, true);
        }
        self.last = point;
    }

    fn write(&self, kept: &mut Vec<Point>, keep: Keep, ends_piece: bool) {
        match keep {
            Keep::Top => kept.push(self.top),
            Keep::Bottom => kept.push(self.bottom),
            Keep::Both if self.top_first => kept.extend([self.top, self.bottom]),
            Keep::Both => kept.extend([self.bottom, self.top]),
        }
        if ends_piece {
            kept.extend([self.last, GAP]);
        }
    }
}

/// Drops the points of an unbroken line that lie within `tolerance`, vertically, of the line through the rest.
pub fn straighten(piece: &[Point], tolerance: f64) -> Vec<Point> {
    const ANY: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
    let Some(&(mut anchor)) = piece.first() else { return Vec::new() };
    let mut kept = vec![anchor];
    // The slopes from the anchor that pass close enough to every point since.
    let mut slopes = ANY;
    for pair in piece.windows(2) {
        let (previous, point) = (pair[0], pair[1]);
        let slope = (point[1] - anchor[1]) / (point[0] - anchor[0]);
        if !(anchor[0] < previous[0] && previous[0] < point[0] && (slopes[0]..=slopes[1]).contains(&slope)) {
            kept.push(previous);
            (anchor, slopes) = (previous, ANY);
        }
        let (run, rise) = (point[0] - anchor[0], point[1] - anchor[1]);
        slopes = [slopes[0].max((rise - tolerance) / run), slopes[1].min((rise + tolerance) / run)];
    }
    kept.extend(piece.last());
    kept.dedup();
    kept
}
