//! A chart with `color`: a column of the summary over two swept keys.

use indexmap::IndexSet;
use serde_json::Value;

use difflab_figures::{Axis, Cell, HeatMap};

use super::layout::{axis, check_is_measured, column, find_point, swept_label};
use super::spec::{ChartSpec, Scale};
use crate::error::Fault;
use crate::measure::LAST_VALUE;
use crate::rows::Summary;
use crate::{Column, Command, Manifest, Origin, Reason, Results, Sweep, Unit, settings};

pub(crate) struct Heat {
    x: Side,
    y: Side,
    column: Column<Summary>,
    colour: Axis,
    algorithm: String,
    source: Option<Origin>,
    /// Where the map lies along the sweep's other axes.
    position: Vec<usize>,
}

/// A swept key along one side of the map.
struct Side {
    axis: Axis,
    /// Its axis of the sweep.
    swept: usize,
    /// Of the cells, in rising order.
    middles: Vec<f64>,
    /// The cell of each of the key's values.
    cells: Vec<usize>,
}

impl Side {
    /// `name` is `x` or `y`.
    fn new(
        name: &str,
        key: Option<&String>,
        written: (Option<String>, Option<[f64; 2]>, Option<Scale>),
        sweep: &Sweep,
    ) -> Result<Self, Fault> {
        let (label, range, scale) = written;
        let Some((key, (values, swept))) = key.and_then(|key| Some((key, sweep.values(key)?))) else {
            let found = key.map_or("nothing".into(), |key| format!("`{key}`"));
            let known = sweep.keys().cloned().collect::<Vec<_>>().join(", ");
            return Err(Fault::new(name, format!("found {found}, but a heat map needs a swept key here: {known}")));
        };
        let label = label.unwrap_or_else(|| swept_label(sweep.short_name(key)));
        let mut middles: Vec<f64> = values.iter().filter_map(Value::as_f64).collect();
        middles.sort_by(f64::total_cmp);
        middles.dedup();
        // What is not a number, or comes twice, has no place of its own on a scale.
        if middles.len() < values.len() || values.len() == 1 {
            if let Some(key) = range.map(|_| "range").or(scale.map(|_| "scale")) {
                return Err(Fault::new(
                    format!("{name}_{key}"),
                    "this side lists its values, and has no scale; remove this key",
                ));
            }
            let axis = Axis { label, categories: values.iter().map(settings::show).collect(), ..Axis::default() };
            let cells: Vec<usize> = (0..values.len()).collect();
            return Ok(Self { axis, swept, middles: cells.iter().map(|&cell| cell as f64).collect(), cells });
        }
        if scale == Some(Scale::Log) && middles[0] <= 0.0 {
            let message = format!("the sweep takes {}, and a log scale needs values above 0", middles[0]);
            return Err(Fault::new(format!("{name}_scale"), message));
        }
        let suits_log = (sweep.is_log(key) || is_geometric(&middles)) && range.is_none_or(|[low, _]| low > 0.0);
        let axis = axis(name, label, range, scale.or(suits_log.then_some(Scale::Log)))?;
        let cells =
            values.iter().filter_map(Value::as_f64).map(|value| middles.partition_point(|&middle| middle < value));
        Ok(Self { axis, swept, cells: cells.collect(), middles })
    }
}

/// Whether rising values make cells of more equal widths on a log scale.
fn is_geometric(values: &[f64]) -> bool {
    let unevenness = |measure: fn(f64) -> f64| {
        let gaps = values.windows(2).map(|pair| measure(pair[1]) - measure(pair[0]));
        gaps.clone().fold(0.0, f64::max) / gaps.fold(f64::INFINITY, f64::min)
    };
    values[0] > 0.0 && unevenness(libm::log10) < unevenness(|value| value)
}

impl Heat {
    /// `name` is what `color` says.
    pub fn new(
        name: &str,
        spec: ChartSpec,
        manifest: &Manifest,
        algorithms: &IndexSet<String>,
        sweep: &Sweep,
    ) -> Result<Self, Fault> {
        if sweep.leading_keys().count() < 2 {
            let needs = "which needs a `sweep` of two axes, each starting with `- `";
            let message =
                format!("`{name}` here asks for a heat map, {needs}; a line's colour goes in `figure.styles`");
            return Err(Fault::new("color", message));
        } else if let Some(key) = spec.inset.as_ref().map(|_| "inset").or(spec.nodes.as_ref().map(|_| "nodes")) {
            return Err(Fault::new(key, "a heat map has none; remove this key, or `color`"));
        }
        let x = Side::new("x", spec.x.as_ref(), (spec.x_label, spec.x_range, spec.x_scale), sweep)?;
        let y = Side::new("y", Some(&spec.y), (spec.y_label, spec.y_range, spec.y_scale), sweep)?;
        if x.swept == y.swept {
            return Err(Fault::new("y", "`x` and `y` move together in the sweep; choose keys of two different axes"));
        }
        let point = find_point(spec.point, sweep)?;
        if point.is_none() && sweep.points() > x.cells.len() * y.cells.len() {
            return Err(Fault::new(
                "",
                "the sweep has further axes; add `point`, and the map is the one through that point",
            ));
        }

        let known = "nmsd, nmse, emse, sampled, or another column of the summary such as switch_n";
        let found = column::<Summary>(name, "steady_").or_else(|| column(name, "total_"));
        let column = found.ok_or_else(|| Fault::new("color", format!("found `{name}`, expected {known}")))?;
        check_is_measured(column.name, manifest).map_err(|fault| fault.within("color"))?;
        if spec.color_scale == Some(Scale::Log) && matches!(column.unit, Unit::Decibels | Unit::DecibelGap) {
            return Err(Fault::new("color_scale", "decibels are already logarithmic; remove this key"));
        }
        let colour =
            axis("color", spec.color_label.unwrap_or(column.axis_label()), spec.color_range, spec.color_scale)?;
        let algorithm = algorithm(spec.only, algorithms)?;
        let source =
            spec.source.map(|name| source(&name, &algorithm, manifest, sweep).map_err(|fault| fault.within("source")));
        Ok(Self {
            x,
            y,
            column,
            colour,
            algorithm,
            source: source.transpose()?,
            position: sweep.position(point.unwrap_or(0)),
        })
    }

    pub fn draw(&self, results: &Results) -> HeatMap {
        let place = |row: &Summary| {
            let position = results.sweep().position(row.point);
            let mut others = (0..position.len()).filter(|&axis| axis != self.x.swept && axis != self.y.swept);
            let [column, row] = [&self.x, &self.y].map(|side| side.cells[position[side.swept]]);
            others.all(|axis| position[axis] == self.position[axis]).then_some(row * self.x.cells.len() + column)
        };
        let own = results.summary().iter().filter(|row| row.algorithm == self.algorithm);
        // Some columns, such as a model's gap, are empty for simulations.
        let is_filled = |row: &&Summary| !self.column.number(row).is_nan();
        let simulated = own.clone().find(|row| row.source == Origin::Simulation);
        let is_of_models = ["gap_", "limit_", "max_step_"].iter().any(|start| self.column.name.starts_with(start));
        let first = simulated.filter(|_| !is_of_models).or(own.clone().find(is_filled)).or(own.clone().next());
        let source = self.source.or(first.map(|row| row.source));

        let mut cells = vec![Cell::Value(f64::NAN); self.x.cells.len() * self.y.cells.len()];
        for row in own.filter(|row| Some(row.source) == source) {
            if let Some(place) = place(row) {
                cells[place] = self.cell(row);
            }
        }
        let (columns, rows) = (self.x.middles.clone(), self.y.middles.clone());
        HeatMap { x: self.x.axis.clone(), y: self.y.axis.clone(), colour: self.colour.clone(), columns, rows, cells }
    }

    fn cell(&self, row: &Summary) -> Cell {
        let value = self.column.number(row);
        let tells_of_divergence =
            [Summary::diverged_runs, Summary::diverged_n, Summary::max_step_scale].contains(&self.column);
        let has_diverged = row.has_diverged() || row.is_unstable() || row.reason == Some(Reason::NotANumber);
        match row.reason {
            _ if tells_of_divergence => Cell::Value(value),
            _ if has_diverged => Cell::Diverged,
            Some(_) if value.is_nan() => Cell::Unsettled,
            _ => Cell::Value(value),
        }
    }
}

fn algorithm(only: Option<Vec<String>>, algorithms: &IndexSet<String>) -> Result<String, Fault> {
    let real = || algorithms.iter().filter(|name| *name != LAST_VALUE);
    match &only.unwrap_or_else(|| real().cloned().collect())[..] {
        [name] if name == LAST_VALUE => Ok(name.clone()),
        [name] => settings::find_algorithm(real(), name).map(|_| name.clone()).map_err(|fault| fault.within("only")),
        _ if algorithms.is_empty() => Err(Fault::new("", "there are no algorithms to draw")),
        _ => {
            let known = real().cloned().collect::<Vec<_>>().join(", ");
            Err(Fault::new("only", format!("a heat map shows one algorithm; write `only: [NAME]` with one of {known}")))
        }
    }
}

fn source(name: &str, algorithm: &str, manifest: &Manifest, sweep: &Sweep) -> Result<Origin, Fault> {
    let listed = manifest.experiment["algorithms"][algorithm]["models"].as_array();
    let key = format!("algorithms.{algorithm}.models");
    // Then only the results will tell which models there are.
    let is_open = sweep.keys().any(|swept| key.starts_with(swept.as_str()) || swept.starts_with(&key))
        || (manifest.command == Command::Predict && listed.is_none_or(Vec::is_empty));
    let simulated = (manifest.command != Command::Predict).then_some(Origin::Simulation.key());
    let known: Vec<&str> =
        simulated.into_iter().chain(listed.into_iter().flatten().filter_map(Value::as_str)).collect();
    Origin::from_key(name)
        .filter(|&source| known.contains(&name) || (is_open && source != Origin::Simulation))
        .ok_or_else(|| {
            let known = known.iter().map(|name| format!("`{name}`, ")).collect::<String>();
            Fault::new("", format!("found `{name}`, expected {known}or a model that is in `{key}`"))
        })
}
