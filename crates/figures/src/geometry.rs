//! Points and rectangles on the page, in printer's points with y downwards, and clipping to them.

pub type Point = [f64; 2];

/// Interrupts a line.
pub const GAP: Point = [f64::NAN; 2];

pub fn is_gap(point: &Point) -> bool {
    point[0].is_nan() || point[1].is_nan()
}

pub fn distance(a: Point, b: Point) -> f64 {
    let (dx, dy) = (b[0] - a[0], b[1] - a[1]);
    (dx * dx + dy * dy).sqrt()
}

/// The point a share `t` of the way from `a` to `b`.
pub fn between(a: Point, b: Point, t: f64) -> Point {
    [a[0] + t * (b[0] - a[0]), a[1] + t * (b[1] - a[1])]
}

/// The unbroken stretches of a line.
pub fn pieces(line: &[Point]) -> impl Iterator<Item = &[Point]> {
    line.split(is_gap).filter(|piece| !piece.is_empty())
}

/// The least and the greatest of the finite values.
pub fn extent(values: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
    let empty = [f64::INFINITY, f64::NEG_INFINITY];
    let widen = |[low, high]: [f64; 2], v: f64| [if v < low { v } else { low }, if v > high { v } else { high }];
    let [low, high] = values.filter(|v| v.is_finite()).fold(empty, widen);
    (low <= high).then_some([low, high])
}

#[derive(Debug, Clone, Copy)]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Rect {
    pub fn around([x, y]: Point, half_width: f64, half_height: f64) -> Self {
        Self { left: x - half_width, top: y - half_height, right: x + half_width, bottom: y + half_height }
    }

    pub fn width(&self) -> f64 {
        self.right - self.left
    }

    pub fn height(&self) -> f64 {
        self.bottom - self.top
    }

    pub fn centre(&self) -> Point {
        [(self.left + self.right) / 2.0, (self.top + self.bottom) / 2.0]
    }

    pub fn corners(&self) -> [Point; 4] {
        [[self.left, self.top], [self.right, self.top], [self.right, self.bottom], [self.left, self.bottom]]
    }

    pub fn contains(&self, [x, y]: Point) -> bool {
        self.left <= x && x <= self.right && self.top <= y && y <= self.bottom
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.left < other.right && other.left < self.right && self.top < other.bottom && other.top < self.bottom
    }

    pub fn grown(&self, by: f64) -> Self {
        Self { left: self.left - by, top: self.top - by, right: self.right + by, bottom: self.bottom + by }
    }

    /// The part that is inside another, if any is.
    pub fn within(&self, outer: &Self) -> Option<Self> {
        let ([left, top], [right, bottom]) =
            (outer.nearest([self.left, self.top]), outer.nearest([self.right, self.bottom]));
        (self.overlaps(outer) && left <= right && top <= bottom).then_some(Self { left, top, right, bottom })
    }

    /// The point of the rectangle that is closest to the given one.
    pub fn nearest(&self, [x, y]: Point) -> Point {
        [x.max(self.left).min(self.right), y.max(self.top).min(self.bottom)]
    }

    /// The part of a line that is inside, with gaps where it is not.
    pub fn clip_line(&self, line: &[Point]) -> Vec<Point> {
        if line.iter().all(|point| is_gap(point) || self.contains(*point)) {
            return line.to_vec();
        }
        self.sides().iter().fold(line.to_vec(), |line, side| side.clip(&line))
    }

    /// The part of a polygon that is inside (Sutherland and Hodgman).
    pub fn clip_polygon(&self, polygon: Vec<Point>) -> Vec<Point> {
        self.sides().iter().fold(polygon, |mut ring, side| {
            ring.extend(ring.first().copied());
            ring = side.clip(&ring);
            ring.retain(|point| !is_gap(point));
            ring
        })
    }

    fn sides(&self) -> [Side; 4] {
        [(0, self.left, 1.0), (0, self.right, -1.0), (1, self.top, 1.0), (1, self.bottom, -1.0)]
            .map(|(axis, at, inward)| Side { axis, at, inward })
    }
}

struct Side {
    axis: usize,
    at: f64,
    inward: f64,
}

impl Side {
    fn clip(&self, line: &[Point]) -> Vec<Point> {
        let depth = |point: Point| (point[self.axis] - self.at) * self.inward;
        let mut kept = Vec::with_capacity(line.len());
        let mut previous = GAP;
        for &point in line {
            let (from, to) = (depth(previous), depth(point));
            if (from < 0.0 && to >= 0.0) || (from >= 0.0 && to < 0.0) {
                let mut crossing = between(previous, point, from / (from - to));
                crossing[self.axis] = self.at;
                kept.push(crossing);
            }
            if to >= 0.0 {
                kept.push(point);
            } else if !kept.last().is_none_or(is_gap) {
                kept.push(GAP);
            }
            previous = point;
        }
        kept
    }
}
