//! Links between nodes that are close, in the plane or on the ground.

use std::f64::consts::FRAC_PI_2;

use crate::{Error, Graph, graph::check_size, nearest::Tree};

/// Which nodes count as close.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reach {
    /// Those less than this far apart.
    Radius(f64),
    /// Those of which either is among the other's k nearest. A tie goes to the earlier node.
    Nearest(usize),
    /// For longitudes and latitudes in degrees: those less than so many kilometres apart.
    RadiusOnGround(f64),
    /// For those too: the nearest.
    NearestOnGround(usize),
}

/// The Earth's mean radius in kilometres.
const EARTH: f64 = 6371.0088;

pub(crate) fn squared_distance<const AXES: usize>(a: [f64; AXES], b: [f64; AXES]) -> f64 {
    (0..AXES).map(|axis| (a[axis] - b[axis]) * (a[axis] - b[axis])).sum()
}

pub(crate) fn link(points: &[[f64; 2]], reach: Reach) -> Result<Graph, Error> {
    match reach {
        Reach::Radius(radius) => within(points, radius),
        Reach::Nearest(count) => nearest(points, count),
        Reach::RadiusOnGround(kilometres) => {
            let half_angle = kilometres / EARTH / 2.0;
            within(
                &on_sphere(points)?,
                if half_angle < FRAC_PI_2 { 2.0 * libm::sin(half_angle) } else { f64::INFINITY },
            )
        }
        Reach::NearestOnGround(count) => nearest(&on_sphere(points)?, count),
    }
}

/// On the unit sphere, straight distances have the order of those over the ground.
fn on_sphere(points: &[[f64; 2]]) -> Result<Vec<[f64; 3]>, Error> {
    let place = |&[longitude, latitude]: &[f64; 2]| {
        if longitude.abs() > 360.0 || latitude.abs() > 90.0 {
            let advice = "head the columns `longitude` and `latitude` if they are degrees, and otherwise `x` and `y`";
            return Err(Error(format!(
                "longitude {longitude} and latitude {latitude} are no place on Earth; {advice}"
            )));
        }
        let ((east, ahead), (north, level)) =
            (libm::sincos(longitude.to_radians()), libm::sincos(latitude.to_radians()));
        Ok([level * ahead, level * east, north])
    };
    points.iter().map(place).collect()
}

fn nearest<const AXES: usize>(points: &[[f64; AXES]], count: usize) -> Result<Graph, Error> {
    let count = count.min(points.len() - 1);
    check_size(points.len(), points.len() * count / 2)?;
    let tree = Tree::new(points);
    let links = |node| tree.nearest(node, points[node], count).map(move |other| (node, other));
    Graph::from_edges(points.len(), (0..points.len()).flat_map(links))
}

/// The first of the axes along which a box is longest.
pub(crate) fn longest_axis<const AXES: usize>(extents: [f64; AXES]) -> usize {
    (1..AXES).fold(0, |longest, axis| if extents[axis] > extents[longest] { axis } else { longest })
}

/// Sweeps along the longest axis, so that each node meets only those in a strip around it.
fn within<const AXES: usize>(points: &[[f64; AXES]], radius: f64) -> Result<Graph, Error> {
    let extent = |axis: usize| {
        let values = || points.iter().map(|point| point[axis]);
        values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min)
    };
    let axis = longest_axis::<AXES>(std::array::from_fn(extent));
    let mut sorted: Vec<(usize, [f64; AXES])> = points.iter().copied().enumerate().collect();
    sorted.sort_by(|a, b| a.1[axis].total_cmp(&b.1[axis]));
    let mut edges = Vec::new();
    for (rank, &(node, here)) in sorted.iter().enumerate() {
        let strip = sorted[rank + 1..].iter().take_while(|(_, there)| there[axis] - here[axis] < radius);
        let close = strip.filter(|(_, there)| squared_distance(here, *there).sqrt() < radius);
        edges.extend(close.map(|&(other, _)| (node, other)));
        check_size(points.len(), edges.len())?;
    }
    Graph::from_edges(points.len(), edges)
}
