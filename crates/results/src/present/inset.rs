//! A chart's key `inset`, checked against the chart.

use difflab_figures::{Axis, Inset, Scale};

use super::layout::{Along, Plot, axis};
use super::spec::{self, InsetSpec};
use crate::error::Fault;
use crate::rows::Curve;
use crate::{Manifest, Sweep};

const DEFAULT_SIZE: [f64; 2] = [0.5, 0.48];
/// A smaller inset has no room for its ticks, and a larger one leaves none for the chart.
const SIZES: std::ops::RangeInclusive<f64> = 0.25..=0.9;

/// The inset of a chart with the axes `x` and `y`, whose scales it takes.
pub(super) fn inset(
    spec: InsetSpec,
    plot: &Plot,
    [x, y]: [&Axis; 2],
    manifest: &Manifest,
    sweep: &Sweep,
) -> Result<Inset, Fault> {
    let no_scale =
        || Fault::new("", "this chart lists names along x, so there is no range to enlarge; remove this key");
    let instants = || {
        manifest.experiment["iterations"]
            .as_f64()
            .filter(|_| sweep.values("iterations").is_none())
            .map(|last| [1.0, last])
    };
    let data = match plot {
        Plot::Nodes { .. } | Plot::Summary { x: Along::Algorithm, .. } => return Err(no_scale()),
        Plot::Summary { x: Along::Swept(key), .. } => {
            let values = sweep.values(key).map_or(&[][..], |(values, _)| values);
            let widen = |[low, high]: [f64; 2], value: f64| [low.min(value), high.max(value)];
            let ends = values.iter().try_fold([f64::MAX, f64::MIN], |ends, value| Some(widen(ends, value.as_f64()?)));
            Some(ends.ok_or_else(no_scale)?)
        }
        Plot::Trajectories { .. } => instants(),
        Plot::Curves { x, .. } if *x == Curve::n => instants(),
        Plot::Curves { .. } | Plot::Summary { x: Along::Column(_), .. } => None,
    };
    let [from, to] = spec.x_range;
    let scale = |axis: &Axis| (axis.scale == Scale::Log).then_some(spec::Scale::Log);
    let (x, y) =
        (axis("x", String::new(), Some([from, to]), scale(x))?, axis("y", String::new(), spec.y_range, scale(y))?);
    if let Some([low, high]) = data.filter(|&[low, high]| to < low || from > high) {
        return Err(Fault::new("x_range", format!("found [{from}, {to}], but the data run from {low} to {high}")));
    }
    let size @ [width, height] = spec.size.unwrap_or(DEFAULT_SIZE);
    if !size.iter().all(|share| SIZES.contains(share)) {
        let expected = format!("shares of the chart's width and height, from {} to {}", SIZES.start(), SIZES.end());
        return Err(Fault::new("size", format!("found [{width}, {height}], expected {expected}")));
    }
    Ok(Inset { x, y, size, corner: spec.position.into() })
}
