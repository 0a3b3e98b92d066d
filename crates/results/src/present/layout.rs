//! The `figure` and `output` keys, checked against what the experiment will give.

use indexmap::IndexSet;
use serde_json::Value;

use difflab_algorithms::Level;
use difflab_figures::{Axis, Scale, Width};

use super::spec::{self, ChartSpec, FigureSpec, Format, OutputSpec, PanelSpec, Picture};
use crate::error::Fault;
use crate::measure::LAST_VALUE;
use crate::rows::{Curve, Summary};
use crate::{Column, Manifest, Row, Sweep, Unit, settings};

/// What to draw and write for an experiment.
pub struct Layout {
    pub(crate) width: Width,
    pub(crate) formats: Vec<Format>,
    pub(crate) panels: Vec<Panel>,
}

pub(crate) enum Panel {
    Picture(Picture),
    Chart(Box<Chart>),
}

pub(crate) struct Chart {
    pub plot: Plot,
    pub x: Axis,
    pub y: Axis,
    pub only: Option<Vec<String>>,
}

/// What a chart draws against what.
pub(crate) enum Plot {
    Curves { x: Column<Curve>, y: Column<Curve> },
    Summary { x: Along, y: Column<Summary> },
}

/// What runs along the x axis, under a column of the summary.
pub(crate) enum Along {
    Column(Column<Summary>),
    Swept(String),
    Algorithm,
}

impl Layout {
    /// Checks the keys of a manifest's experiment, which has `algorithms` of these names.
    pub fn new(manifest: &Manifest, algorithms: &IndexSet<String>) -> Result<Self, Fault> {
        let figure: Option<FigureSpec> =
            Fault::read(&manifest.experiment["figure"]).map_err(|fault| fault.within("figure"))?;
        let output: Option<OutputSpec> =
            Fault::read(&manifest.experiment["output"]).map_err(|fault| fault.within("output"))?;
        let (figure, sweep) = (figure.unwrap_or_default(), Sweep::of(&manifest.experiment)?);
        let check = |spec: PanelSpec| match spec {
            PanelSpec::Picture(Picture::Noise) if manifest.drawn.noise_variance.is_none() => {
                Err(Fault::new("", "there are no noise variances to draw; set signals.noise"))
            }
            PanelSpec::Picture(picture) => Ok(Panel::Picture(picture)),
            PanelSpec::Chart(spec) => Ok(Panel::Chart(Box::new(Chart::new(*spec, manifest, algorithms, &sweep)?))),
        };
        let read = |tree: &Value| match tree {
            Value::String(_) => Fault::read(tree).map(PanelSpec::Picture),
            _ => Fault::read(tree).map(PanelSpec::Chart),
        };
        let panels = match &figure.panels {
            Some(trees) if trees.is_empty() => {
                Err(Fault::new("figure.panels", "list at least one panel, or remove this key"))
            }
            Some(trees) => (trees.iter().enumerate())
                .map(|(index, tree)| {
                    read(tree).and_then(check).map_err(|fault| fault.within(&format!("figure.panels[{index}]")))
                })
                .collect(),
            None => default_panels(manifest, algorithms, &sweep).into_iter().map(check).collect(),
        };
        let width = match figure.width {
            spec::Width::Column => Width::Column,
            spec::Width::Page => Width::Page,
        };
        let wanted = output.unwrap_or_default().formats;
        let formats = Format::ALL.into_iter().filter(|format| *format == Format::Svg || wanted.contains(format));
        Ok(Self { width, formats: formats.collect(), panels: panels? })
    }

    /// The files that present a result, and can be made again from its tables.
    pub fn files(&self) -> impl Iterator<Item = String> {
        self.formats.iter().map(|format| format.file().into())
    }

    pub(crate) fn needs_curves(&self) -> bool {
        let draws_curves =
            |panel: &Panel| matches!(panel, Panel::Chart(chart) if matches!(chart.plot, Plot::Curves { .. }));
        self.formats.contains(&Format::Mat) || self.panels.iter().any(draws_curves)
    }
}

fn default_panels(manifest: &Manifest, algorithms: &IndexSet<String>, sweep: &Sweep) -> Vec<PanelSpec> {
    let level = manifest.level().pick(Curve::nmsd_db, Curve::nmse_db).name;
    let chart = |x: Option<&String>, y: &str| {
        PanelSpec::Chart(Box::new(ChartSpec { x: x.cloned(), y: y.into(), ..ChartSpec::default() }))
    };
    if algorithms.is_empty() {
        let noise = manifest.drawn.noise_variance.as_ref().map(|_| Picture::Noise);
        [Picture::Network].into_iter().chain(noise).map(PanelSpec::Picture).collect()
    } else if sweep.is_empty() {
        vec![chart(None, level), chart(None, Curve::sampled.name)]
    } else {
        vec![chart(sweep.keys().next(), level)]
    }
}

/// The column of numbers that a name stands for: itself, or itself after `prefix` or with `_db`.
fn column<R: Row>(name: &str, prefix: &str) -> Option<Column<R>> {
    let spellings = [name.into(), format!("{name}_db"), format!("{prefix}{name}"), format!("{prefix}{name}_db")];
    spellings.iter().find_map(|name| R::column(name).filter(|column| column.unit != Unit::Text))
}

/// Whether a column of the curves grows along them, and so can be an x axis.
fn is_progress(column: &Column<Curve>) -> bool {
    *column == Curve::n || column.unit.is_cost()
}

impl Plot {
    fn new(spec: &ChartSpec, sweep: &Sweep) -> Result<Self, Fault> {
        let (of_curves, of_summary) = (column::<Curve>(&spec.y, ""), column::<Summary>(&spec.y, "steady_"));
        let default_x = match of_curves {
            Some(_) => Curve::n.name,
            None => sweep.keys().next().map_or(Summary::algorithm.name, String::as_str),
        };
        let x = spec.x.as_deref().unwrap_or(default_x);
        let unknown_y = || {
            let examples = "nmsd, nmse, emse, sampled, or a column of the summary such as steady_nmsd_db or switch_n";
            Fault::new("y", format!("found `{}`, expected {examples}", spec.y))
        };
        let x = match (column::<Curve>(x, "").filter(is_progress), of_curves, column(x, "total_")) {
            _ if sweep.values(x).is_some() => Along::Swept(x.into()),
            _ if x == Summary::algorithm.name => Along::Algorithm,
            (Some(x), Some(y), _) => return Ok(Self::Curves { x, y }),
            (_, _, Some(x)) => Along::Column(x),
            (Some(_), None, None) if of_summary.is_some() => {
                let message = format!("`{}` is one number for each algorithm, so it cannot be drawn against n", spec.y);
                return Err(Fault::new("x", message));
            }
            (Some(_), None, None) => return Err(unknown_y()),
            (None, _, None) => {
                let progress = Curve::COLUMNS.iter().filter(|column| is_progress(column)).map(|column| column.name);
                let known: Vec<_> =
                    progress.chain([Summary::algorithm.name]).chain(sweep.keys().map(String::as_str)).collect();
                return Err(Fault::new(
                    "x",
                    format!("found `{x}`, expected {}, or a column of the summary", known.join(", ")),
                ));
            }
        };
        Ok(Self::Summary { x, y: of_summary.ok_or_else(unknown_y)? })
    }
}

impl Chart {
    fn new(spec: ChartSpec, manifest: &Manifest, algorithms: &IndexSet<String>, sweep: &Sweep) -> Result<Self, Fault> {
        let plot = Plot::new(&spec, sweep)?;
        let (name, unit, y_label) = match &plot {
            Plot::Curves { y, .. } => (y.name, y.unit, y.axis_label()),
            Plot::Summary { y, .. } => (y.name, y.unit, y.axis_label()),
        };
        if algorithms.is_empty() {
            return Err(Fault::new("", "there are no algorithms to draw"));
        } else if manifest.level() == Level::Nmse && name.split('_').any(|word| ["nmsd", "emse"].contains(&word)) {
            return Err(Fault::new("y", format!("`{}` needs signals.system; without one, draw nmse", spec.y)));
        }
        for name in spec.only.iter().flatten().filter(|name| *name != LAST_VALUE) {
            settings::find_algorithm(algorithms.iter(), name).map_err(|fault| fault.within("only"))?;
        }

        let (label, spans_decades) = match &plot {
            Plot::Curves { x, .. } => (x.axis_label(), false),
            Plot::Summary { x: Along::Column(x), .. } => (x.axis_label(), false),
            Plot::Summary { x: Along::Algorithm, .. } => (String::new(), false),
            Plot::Summary { x: Along::Swept(key), .. } => {
                (swept_label(sweep.short_name(key)), spans_decades(sweep.values(key).map_or(&[], |v| v.0)))
            }
        };
        let x_scale = spec
            .x_scale
            .or(spans_decades.then_some(spec::Scale::Log).filter(|_| spec.x_range.is_none_or(|r| r[0] > 0.0)));
        let x = axis("x", spec.x_label.unwrap_or(label), spec.x_range, x_scale)?;
        if spec.y_scale == Some(spec::Scale::Log) && matches!(unit, Unit::Decibels | Unit::DecibelGap) {
            return Err(Fault::new("y_scale", "decibels are already logarithmic; remove this key"));
        }
        let whole_share = (name == Curve::sampled.name && spec.y_scale != Some(spec::Scale::Log)).then_some([0.0, 1.0]);
        let y = axis("y", spec.y_label.unwrap_or(y_label), spec.y_range.or(whole_share), spec.y_scale)?;
        Ok(Self { plot, x, y, only: spec.only })
    }
}

/// Whether swept values are spaced so that a linear axis would crowd most of them at its start.
fn spans_decades(values: &[Value]) -> bool {
    let mut numbers: Vec<f64> = values.iter().filter_map(Value::as_f64).collect();
    numbers.sort_by(f64::total_cmp);
    matches!(numbers[..], [low, _, .., high] if low > 0.0 && high >= 20.0 * low && numbers[(numbers.len() - 1) / 2] < high / 4.0)
}

fn axis(name: &str, label: String, range: Option<[f64; 2]>, scale: Option<spec::Scale>) -> Result<Axis, Fault> {
    let scale = if scale == Some(spec::Scale::Log) { Scale::Log } else { Scale::Linear };
    match range {
        Some([low, high]) if low >= high || (scale == Scale::Log && low <= 0.0) => {
            let rule = "the first end must be below the second, and above 0 on a log scale";
            Err(Fault::new(format!("{name}_range"), format!("found [{low}, {high}], but {rule}")))
        }
        _ => Ok(Axis { label, range, scale, categories: Vec::new() }),
    }
}

fn swept_label(key: &str) -> String {
    let label = match key {
        "p" => "Probability p",
        "mu" => "Step size μ",
        "gamma" => "γ",
        "delta_n" => "Δn",
        "taps" => "Filter length M",
        "nodes" => "Nodes V",
        "snr_db" => "SNR (dB)",
        "seed" => "Seed",
        other => other,
    };
    label.into()
}
