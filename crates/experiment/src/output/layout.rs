//! The `figure` and `output` keys, checked against what the experiment will give.

use indexmap::IndexSet;
use serde_json::Value;

use difflab_figures::{Axis, Scale, Width};

use crate::Manifest;
use crate::document::Sweep;
use crate::error::{Context, Fault};
use crate::plan::{LAST_VALUE, find_algorithm};
use crate::report::{CURVE_COLUMNS, SUMMARY_COLUMNS};
use crate::spec::{self, ChartSpec, FigureSpec, Format, OutputSpec, PanelSpec, Picture};

const COSTS: [&str; 3] = ["samples", "multiplications", "transmissions"];
const NOT_NUMBERS: [&str; 5] = ["algorithm", "source", "label", "converged", "stable"];

pub(crate) struct Layout {
    pub width: Width,
    pub formats: Vec<Format>,
    pub panels: Vec<Panel>,
    pub sweep: Sweep,
}

pub(crate) enum Panel {
    Picture(Picture),
    Chart(Box<Chart>),
}

pub(crate) struct Chart {
    pub along: Along,
    /// The column on the y axis.
    pub column: &'static str,
    pub x: Axis,
    pub y: Axis,
    pub only: Option<Vec<String>>,
}

/// What runs along the x axis.
pub(crate) enum Along {
    /// A column of the curves.
    Curve(&'static str),
    /// A column of the summary.
    Summary(&'static str),
    Swept(String),
    Algorithm,
}

impl Layout {
    pub fn new(manifest: &Manifest, algorithms: &IndexSet<String>) -> Result<Self, Fault> {
        let figure: Option<FigureSpec> = Fault::read(&manifest.experiment["figure"]).at("figure")?;
        let output: Option<OutputSpec> = Fault::read(&manifest.experiment["output"]).at("output")?;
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
                .map(|(index, tree)| read(tree).and_then(check).at(&format!("figure.panels[{index}]")))
                .collect(),
            None => default_panels(manifest, algorithms, &sweep).into_iter().map(check).collect(),
        };
        let width = match figure.width {
            spec::Width::Column => Width::Column,
            spec::Width::Page => Width::Page,
        };
        Ok(Self { width, formats: output.unwrap_or_default().formats, panels: panels?, sweep })
    }

    pub fn needs_curves(&self) -> bool {
        let draws_curves =
            |panel: &Panel| matches!(panel, Panel::Chart(chart) if matches!(chart.along, Along::Curve(_)));
        self.formats.contains(&Format::Mat) || self.panels.iter().any(draws_curves)
    }
}

fn default_panels(manifest: &Manifest, algorithms: &IndexSet<String>, sweep: &Sweep) -> Vec<PanelSpec> {
    let level = if manifest.drawn.system.is_some() { "nmsd" } else { "nmse" };
    let chart = |x: Option<&String>, y: &str| {
        PanelSpec::Chart(Box::new(ChartSpec { x: x.cloned(), y: y.into(), ..ChartSpec::default() }))
    };
    if algorithms.is_empty() {
        let noise = manifest.drawn.noise_variance.as_ref().map(|_| Picture::Noise);
        [Picture::Network].into_iter().chain(noise).map(PanelSpec::Picture).collect()
    } else if sweep.is_empty() {
        vec![chart(None, level), chart(None, "sampled")]
    } else {
        vec![chart(sweep.keys().next(), level)]
    }
}

/// The column that a name stands for: itself, or itself after `prefix` or with `_db`.
fn column(columns: &[&'static str], name: &str, prefix: &str) -> Option<&'static str> {
    let spellings = [name.into(), format!("{name}_db"), format!("{prefix}{name}"), format!("{prefix}{name}_db")];
    spellings
        .iter()
        .find_map(|name| columns.iter().copied().find(|known| known == name && !NOT_NUMBERS.contains(known)))
}

impl Chart {
    fn new(spec: ChartSpec, manifest: &Manifest, algorithms: &IndexSet<String>, sweep: &Sweep) -> Result<Self, Fault> {
        let curve = |name: &str| column(&CURVE_COLUMNS, name, "");
        let summary = |name: &str, prefix| column(&SUMMARY_COLUMNS, name, prefix);
        let default_x =
            if curve(&spec.y).is_some() { "n" } else { sweep.keys().next().map_or("algorithm", String::as_str) };
        let x = spec.x.as_deref().unwrap_or(default_x);
        let along = match (curve(x).filter(|x| *x == "n" || COSTS.contains(x)), curve(&spec.y), summary(x, "total_")) {
            _ if sweep.values(x).is_some() => Along::Swept(x.into()),
            _ if x == "algorithm" => Along::Algorithm,
            (Some(x), Some(_), _) => Along::Curve(x),
            (_, _, Some(x)) => Along::Summary(x),
            (Some(_), None, None) if summary(&spec.y, "").is_some() => {
                return Err(Fault::new(
                    "x",
                    format!("`{}` is one number for each algorithm, so it cannot be drawn against n", spec.y),
                ));
            }
            (Some(x), None, None) => Along::Curve(x),
            _ => {
                let known: Vec<_> = ["n"]
                    .into_iter()
                    .chain(COSTS)
                    .chain(["algorithm"])
                    .chain(sweep.keys().map(String::as_str))
                    .collect();
                return Err(Fault::new(
                    "x",
                    format!("found `{x}`, expected {}, or a column of the summary", known.join(", ")),
                ));
            }
        };
        let column = if matches!(along, Along::Curve(_)) { curve(&spec.y) } else { summary(&spec.y, "steady_") };
        let examples = "nmsd, nmse, emse, sampled, or a column of the summary such as steady_nmsd_db or switch_n";
        let column = column.ok_or_else(|| Fault::new("y", format!("found `{}`, expected {examples}", spec.y)))?;
        if algorithms.is_empty() {
            return Err(Fault::new("", "there are no algorithms to draw"));
        } else if manifest.drawn.system.is_none() && (column.contains("nmsd") || column.contains("emse")) {
            return Err(Fault::new("y", format!("`{}` needs signals.system; without one, draw nmse", spec.y)));
        }
        for name in spec.only.iter().flatten().filter(|name| *name != LAST_VALUE) {
            find_algorithm(algorithms.iter(), name).at("only")?;
        }

        let (label, spans_decades) = match &along {
            Along::Curve(x) | Along::Summary(x) => (axis_label(x), false),
            Along::Algorithm => (String::new(), false),
            Along::Swept(key) => {
                (swept_label(sweep.short_name(key)), spans_decades(sweep.values(key).map_or(&[], |v| v.0)))
            }
        };
        let x_scale = spec
            .x_scale
            .or(spans_decades.then_some(spec::Scale::Log).filter(|_| spec.x_range.is_none_or(|r| r[0] > 0.0)));
        let x = axis("x", spec.x_label.unwrap_or(label), spec.x_range, x_scale)?;
        if spec.y_scale == Some(spec::Scale::Log) && column.ends_with("_db") {
            return Err(Fault::new("y_scale", "decibels are already logarithmic; remove this key"));
        }
        let whole_share = (column == "sampled" && spec.y_scale != Some(spec::Scale::Log)).then_some([0.0, 1.0]);
        let y =
            axis("y", spec.y_label.unwrap_or_else(|| axis_label(column)), spec.y_range.or(whole_share), spec.y_scale)?;
        Ok(Self { along, column, x, y, only: spec.only })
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

fn axis_label(column: &str) -> String {
    let label = match column {
        "n" => "Iteration n",
        "sampled" => "Sampling probability",
        "steady_sampled" => "Steady sampling probability",
        "switch_n" => "Switch instant",
        "settle_n" => "Settling instant",
        "paired_db" => "Difference from baseline (dB)",
        "limit_nmsd_db" => "NMSD in the limit (dB)",
        other => {
            let words = other.split('_').map(|word| match word {
                "nmsd" | "nmse" | "emse" => word.to_uppercase(),
                "db" => "(dB)".into(),
                _ if COSTS.contains(&word) => format!("{word} per node"),
                _ => word.into(),
            });
            let text = words.collect::<Vec<_>>().join(" ");
            return text[..1].to_uppercase() + &text[1..];
        }
    };
    label.into()
}
