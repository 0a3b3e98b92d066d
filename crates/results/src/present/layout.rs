//! The `figure` and `output` keys, checked against what the experiment will give.

use indexmap::IndexSet;
use serde_json::Value;

use difflab_algorithms::Level;
use difflab_figures::{Axis, Font, Inset, Scale, Width};

use super::heat::Heat;
use super::inset::inset;
use super::looks::{Looks, Subjects};
use super::map::Map;
use super::spec::{self, ChartSpec, FigureSpec, Format, OutputSpec, PanelSpec, Picture};
use crate::error::Fault;
use crate::measure::LAST_VALUE;
use crate::rows::{Curve, NodeModel, NodeSummary, Summary, Trajectory};
use crate::tables::TUNED;
use crate::{Column, Command, Manifest, Row, Sweep, Unit, settings};

pub(super) const NODE_AXIS: &str = "Node k";

/// What to draw and write for an experiment.
pub struct Layout {
    pub(crate) width: Width,
    pub(crate) formats: Vec<Format>,
    pub(crate) panels: Vec<Panel>,
    /// The title of each panel, or nothing.
    pub(crate) captions: Vec<String>,
    pub(crate) font: Font,
    pub(crate) looks: Looks,
}

pub(crate) enum Panel {
    Network(Map),
    /// A value at each node, with its label.
    Stems(&'static str, Vec<f64>),
    Chart(Box<Chart>),
    Heat(Box<Heat>),
}

pub(crate) struct Chart {
    pub plot: Plot,
    pub x: Axis,
    pub y: Axis,
    pub only: Option<Vec<String>>,
    pub point: Option<usize>,
    pub inset: Option<Inset>,
}

/// What a chart draws against what.
pub(crate) enum Plot {
    Curves {
        x: Column<Curve>,
        y: Column<Curve>,
    },
    Summary {
        x: Along,
        y: Column<Summary>,
        /// Which of the tuned values, if `y` holds those.
        tuned: Option<String>,
    },
    Nodes {
        y: Column<NodeSummary>,
    },
    /// The columns that a recorded quantity fills, or one of those, at some nodes or at all.
    Trajectories {
        y: String,
        nodes: Option<Vec<String>>,
    },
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
        let stems = |label, values: &Option<Vec<f64>>, lack| {
            values.clone().map(|values| Panel::Stems(label, values)).ok_or_else(|| Fault::new("", lack))
        };
        let check = |spec: PanelSpec| match spec {
            PanelSpec::Picture(Picture::Network) => Ok(Panel::Network(Map::default())),
            PanelSpec::Picture(Picture::Noise) => stems(
                "Noise variance",
                &manifest.drawn.noise_variance,
                "there are no noise variances to draw: stable noise has none, and a recording needs signals.noise.variance",
            ),
            PanelSpec::Picture(Picture::Input) => {
                stems("Input power", &manifest.drawn.input_variance, "there is no input to draw; set signals")
            }
            PanelSpec::Map(spec) => Map::new(spec.network, manifest, algorithms, &sweep)
                .map(Panel::Network)
                .map_err(|fault| fault.within("network")),
            PanelSpec::Chart(spec) => Ok(match spec.color.clone() {
                Some(column) => Panel::Heat(Box::new(Heat::new(&column, *spec, manifest, algorithms, &sweep)?)),
                None => Panel::Chart(Box::new(Chart::new(*spec, manifest, algorithms, &sweep)?)),
            }),
        };
        let titled = |spec: PanelSpec| {
            let title = match &spec {
                PanelSpec::Picture(_) => None,
                PanelSpec::Map(map) => map.title.clone(),
                PanelSpec::Chart(chart) => chart.title.clone(),
            };
            check(spec).map(|panel| (panel, title.unwrap_or_default()))
        };
        let read = |tree: &Value| match tree {
            Value::String(_) => Fault::read(tree).map(PanelSpec::Picture),
            _ if tree.get("network").is_some() => Fault::read(tree).map(PanelSpec::Map),
            _ => Fault::read(tree).map(PanelSpec::Chart),
        };
        let panels = match &figure.panels {
            Some(trees) if trees.is_empty() => {
                Err(Fault::new("figure.panels", "list at least one panel, or remove this key"))
            }
            Some(trees) => (trees.iter().enumerate())
                .map(|(index, tree)| {
                    read(tree).and_then(titled).map_err(|fault| fault.within(&format!("figure.panels[{index}]")))
                })
                .collect(),
            None => default_panels(manifest, algorithms, &sweep).into_iter().map(titled).collect(),
        };
        let width = match figure.width {
            spec::Width::Column => Width::Column,
            spec::Width::Page => Width::Page,
        };
        let wanted = output.unwrap_or_default().formats;
        let formats = Format::ALL.into_iter().filter(|format| *format == Format::Svg || wanted.contains(format));
        let (panels, captions) = panels?;
        let looks = Looks::new(&figure, &Subjects { manifest, algorithms, sweep: &sweep })
            .map_err(|fault| fault.within("figure"))?;
        Ok(Self {
            width,
            formats: formats.collect(),
            panels,
            captions,
            font: figure.font.unwrap_or_default().into(),
            looks,
        })
    }

    /// The files that present a result, and can be made again from its tables.
    pub fn files(&self) -> impl Iterator<Item = String> {
        self.formats.iter().map(|format| format.file().into())
    }

    /// The files of the tables that those are made from, beside the summary.
    pub(crate) fn tables(&self, manifest: &Manifest) -> IndexSet<&'static str> {
        let tables = |panel: &Panel| match panel {
            Panel::Network(map) => map.files().collect(),
            Panel::Stems(..) | Panel::Heat(_) => Vec::new(),
            Panel::Chart(chart) => match chart.plot {
                Plot::Curves { .. } => vec![Curve::FILE],
                Plot::Summary { .. } => Vec::new(),
                Plot::Nodes { .. } => match manifest.files.iter().any(|file| file == NodeModel::FILE) {
                    false => vec![NodeSummary::FILE],
                    true if manifest.command == Command::Predict => vec![NodeModel::FILE],
                    true => vec![NodeSummary::FILE, NodeModel::FILE],
                },
                Plot::Trajectories { .. } => vec![Trajectory::FILE],
            },
        };
        self.panels.iter().flat_map(tables).chain(self.formats.contains(&Format::Mat).then_some(Curve::FILE)).collect()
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
pub(super) fn column<R: Row>(name: &str, prefix: &str) -> Option<Column<R>> {
    let spellings = [name.into(), format!("{name}_db"), format!("{prefix}{name}"), format!("{prefix}{name}_db")];
    spellings.iter().find_map(|name| R::column(name).filter(|column| column.unit != Unit::Text))
}

fn check_is_tuned(key: &str, manifest: &Manifest) -> Result<(), Fault> {
    let range = format!("/{}/tune", key.replace('.', "/"));
    let mut algorithms = manifest.experiment["algorithms"].as_object().into_iter().flatten();
    let unknown = format!("no algorithm tunes `{key}`; name its whole path, as in `{TUNED}adapt.lms.mu`");
    algorithms.any(|(_, tree)| tree.pointer(&range).is_some()).then_some(()).ok_or(Fault::new("y", unknown))
}

/// Whether a column of the curves grows along them, and so can be an x axis.
fn is_progress(column: &Column<Curve>) -> bool {
    *column == Curve::n || column.unit.is_cost()
}

impl Plot {
    fn new(spec: &ChartSpec, manifest: &Manifest, sweep: &Sweep) -> Result<Self, Fault> {
        let (of_curves, of_summary) = (column::<Curve>(&spec.y, ""), column::<Summary>(&spec.y, "steady_"));
        let tuned =
            spec.y.strip_prefix(TUNED).map(|key| check_is_tuned(key, manifest).map(|()| spec.y.clone())).transpose()?;
        let of_summary = of_summary.or(tuned.as_ref().map(|_| Summary::tuned));
        if spec.x.as_deref() == Some(NodeSummary::node.name) {
            let unknown =
                || Fault::new("y", format!("found `{}`, expected msd, emse, mse or sampled at each node", spec.y));
            return Ok(Self::Nodes { y: column(&spec.y, "steady_").ok_or_else(unknown)? });
        } else if spec.nodes.is_some()
            || (of_curves.is_none() && of_summary.is_none() && is_recorded(&spec.y, manifest))
        {
            return Self::trajectories(spec, manifest);
        }
        let default_x = match of_curves {
            Some(_) => Curve::n.name,
            None => sweep.keys().next().map_or(Summary::algorithm.name, String::as_str),
        };
        let x = spec.x.as_deref().unwrap_or(default_x);
        let unknown_y = || {
            let examples =
                "nmsd, nmse, emse, sampled, a column of the summary such as switch_n, or what `record` keeps";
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
                let known: Vec<_> = progress
                    .chain([Summary::algorithm.name, NodeSummary::node.name])
                    .chain(sweep.keys().map(String::as_str))
                    .collect();
                return Err(Fault::new(
                    "x",
                    format!("found `{x}`, expected {}, or a column of the summary", known.join(", ")),
                ));
            }
        };
        Ok(Self::Summary { x, y: of_summary.ok_or_else(unknown_y)?, tuned })
    }

    fn trajectories(spec: &ChartSpec, manifest: &Manifest) -> Result<Self, Fault> {
        let names = |nodes: &Vec<Value>| nodes.iter().map(settings::show).collect::<Vec<_>>();
        let recorded = manifest.experiment["record"]["nodes"].as_array().map_or(manifest.drawn.labels.clone(), names);
        let nodes = spec.nodes.as_ref().map(names);
        if !is_recorded(&spec.y, manifest) {
            Err(Fault::new("y", format!("`{}` is not recorded; add it to `record.quantities`", spec.y)))
        } else if let Some(other) = nodes.iter().flatten().find(|name| !recorded.contains(name)) {
            Err(Fault::new("nodes", format!("node `{other}` is not recorded")))
        } else if spec.x.as_ref().is_some_and(|x| x != Curve::n.name) {
            Err(Fault::new("x", "a recorded trajectory runs along n; remove this key"))
        } else {
            Ok(Self::Trajectories { y: spec.y.clone(), nodes })
        }
    }
}

/// Whether a column of the trajectories is that of a name, or one of those that the quantity of that name fills.
pub(super) fn is_column_of(column: &str, name: &str) -> bool {
    let stem =
        [("weights", "w"), ("combination", "c")].into_iter().find(|pair| pair.0 == name).map_or(name, |pair| pair.1);
    let is_ending = |rest: &str| {
        let rest = rest
            .strip_prefix('_')
            .filter(|rest| rest.starts_with(char::is_numeric))
            .unwrap_or(rest)
            .trim_start_matches(char::is_numeric);
        ["", "_db"].contains(&rest) || rest.starts_with("_from_")
    };
    let own = column.split_once('.').filter(|(part, _)| !part.contains('_')).map(|(_, own)| own);
    column == name || [column].into_iter().chain(own).filter_map(|column| column.strip_prefix(stem)).any(is_ending)
}

fn is_recorded(name: &str, manifest: &Manifest) -> bool {
    let quantities = manifest.experiment["record"]["quantities"].as_array().into_iter().flatten();
    quantities.filter_map(Value::as_str).any(|quantity| is_column_of(name, quantity))
}

/// Refuses a column that these signals cannot fill.
pub(super) fn check_is_measured(column: &str, manifest: &Manifest) -> Result<(), Fault> {
    let needs_system = column.split('_').any(|word| ["nmsd", "msd", "emse"].contains(&word));
    match manifest.level() {
        Level::Nmse if needs_system => Err(Fault::new(
            "",
            format!("`{column}` needs signals.system; without one, draw the squared error, nmse or mse"),
        )),
        _ => Ok(()),
    }
}

/// The key `point`, counted from 0.
pub(super) fn find_point(point: Option<usize>, sweep: &Sweep) -> Result<Option<usize>, Fault> {
    match point {
        Some(point) if !(1..=sweep.points()).contains(&point) => {
            Err(Fault::new("point", format!("found {point}, but the points are 1 to {}", sweep.points())))
        }
        _ => Ok(point.map(|point| point - 1)),
    }
}

impl Chart {
    fn new(spec: ChartSpec, manifest: &Manifest, algorithms: &IndexSet<String>, sweep: &Sweep) -> Result<Self, Fault> {
        let of_heat_maps = [
            ("y", sweep.values(&spec.y).is_some() && column::<Summary>(&spec.y, "steady_").is_none()),
            ("color_range", spec.color_range.is_some()),
            ("color_scale", spec.color_scale.is_some()),
            ("color_label", spec.color_label.is_some()),
            ("source", spec.source.is_some()),
        ];
        if let Some((key, _)) = of_heat_maps.into_iter().find(|&(_, is_given)| is_given) {
            return Err(Fault::new(key, "this belongs to a heat map; add `color`, such as `color: nmsd`"));
        }
        let plot = Plot::new(&spec, manifest, sweep)?;
        let (name, unit, y_label) = match &plot {
            Plot::Curves { y, .. } => (y.name, y.unit, y.axis_label()),
            Plot::Summary { y, tuned: Some(name), .. } => {
                (y.name, y.unit, format!("Tuned {}", name.rsplit('.').next().unwrap_or_default()))
            }
            Plot::Summary { y, .. } => (y.name, y.unit, y.axis_label()),
            Plot::Nodes { y } => (y.name, y.unit, y.axis_label()),
            Plot::Trajectories { y, .. } => recorded_axis(y),
        };
        if algorithms.is_empty() {
            return Err(Fault::new("", "there are no algorithms to draw"));
        }
        check_is_measured(name, manifest).map_err(|fault| fault.within("y"))?;
        for name in spec.only.iter().flatten().filter(|name| *name != LAST_VALUE) {
            settings::find_algorithm(algorithms.iter(), name).map_err(|fault| fault.within("only"))?;
        }

        let (label, spans_decades) = match &plot {
            Plot::Curves { x, .. } => (x.axis_label(), false),
            Plot::Summary { x: Along::Column(x), .. } => (x.axis_label(), false),
            Plot::Nodes { .. } => (NODE_AXIS.into(), false),
            Plot::Trajectories { .. } => (Curve::n.axis_label(), false),
            Plot::Summary { x: Along::Algorithm, .. } => (String::new(), false),
            Plot::Summary { x: Along::Swept(key), .. } => (
                swept_label(sweep.short_name(key)),
                sweep.is_log(key) || spans_decades(sweep.values(key).map_or(&[], |v| v.0)),
            ),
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
        let inset =
            spec.inset.map(|spec| inset(spec, &plot, [&x, &y], manifest, sweep).map_err(|fault| fault.within("inset")));
        Ok(Self { inset: inset.transpose()?, plot, x, y, only: spec.only, point: find_point(spec.point, sweep)? })
    }
}

/// As for a column: the name, the unit and the label.
fn recorded_axis(name: &str) -> (&'static str, Unit, String) {
    let (unit, label) = match name {
        "msd" | "msd_db" => (Unit::Decibels, "MSD (dB)"),
        "sampled" => (Unit::Share, "Sampling probability"),
        "weights" => (Unit::Plain, "Estimate w"),
        "step_size" => (Unit::Plain, "Step size μ"),
        "error" => (Unit::Plain, "Error e"),
        "combination" => (Unit::Plain, "Combination weight"),
        other => (Unit::Plain, other),
    };
    ("", unit, label.into())
}

/// Whether swept values are spaced so that a linear axis would crowd most of them at its start.
fn spans_decades(values: &[Value]) -> bool {
    let mut numbers: Vec<f64> = values.iter().filter_map(Value::as_f64).collect();
    numbers.sort_by(f64::total_cmp);
    matches!(numbers[..], [low, _, .., high] if low > 0.0 && high >= 20.0 * low && numbers[(numbers.len() - 1) / 2] < high / 4.0)
}

pub(super) fn axis(
    name: &str,
    label: String,
    range: Option<[f64; 2]>,
    scale: Option<spec::Scale>,
) -> Result<Axis, Fault> {
    let scale = if scale == Some(spec::Scale::Log) { Scale::Log } else { Scale::Linear };
    match range {
        Some([low, high]) if low >= high || (scale == Scale::Log && low <= 0.0) => {
            let rule = "the first end must be below the second, and above 0 on a log scale";
            Err(Fault::new(format!("{name}_range"), format!("found [{low}, {high}], but {rule}")))
        }
        _ => Ok(Axis { label, range, scale, categories: Vec::new() }),
    }
}

pub(super) fn swept_label(key: &str) -> String {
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
