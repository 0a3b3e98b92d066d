//! The keys `figure.styles` and `figure.legend`: how each series looks, and what the legend calls it.

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use difflab_figures::{LegendPlace, Model, ModelColour, Style};

use super::spec::FigureSpec;
use super::spec::looks::{LegendKeys, LegendPosition, ModelColor, StyleSpec};
use crate::error::Fault;
use crate::measure::LAST_VALUE;
use crate::rows::Summary;
use crate::{Manifest, ModelName, Origin, Sweep, settings};

/// Narrower lines vanish in print, and wider ones hide their markers.
const WIDTHS: std::ops::RangeInclusive<f64> = 0.2..=3.0;

pub(crate) struct Looks {
    pub legend: LegendPlace,
    labels: Choices<String>,
    styles: Choices<StyleSpec>,
    model_colour: ModelColour,
}

/// What a key of `styles` or `labels` stands for.
#[derive(PartialEq, Eq, Hash)]
enum Subject {
    Algorithm(String),
    Model(ModelName),
    /// One entry of the legend, by the text that it would have.
    Entry(String),
}

type Choices<T> = IndexMap<Subject, T>;

/// What an experiment has that a key may name.
pub(super) struct Subjects<'a> {
    pub manifest: &'a Manifest,
    pub algorithms: &'a IndexSet<String>,
    pub sweep: &'a Sweep,
}

impl Subjects<'_> {
    fn find(&self, key: &str) -> Result<Subject, Fault> {
        let model = ModelName::ALL.into_iter().find(|model| model.key() == key || model.title() == key);
        if self.algorithms.contains(key) || key == LAST_VALUE {
            Ok(Subject::Algorithm(key.into()))
        } else if let Some(model) = model {
            Ok(Subject::Model(model))
        } else if self.algorithms.iter().any(|algorithm| self.is_entry_of(key, algorithm)) {
            Ok(Subject::Entry(key.into()))
        } else {
            let algorithms = self.algorithms.iter().cloned().collect::<Vec<_>>().join(", ");
            let models = ModelName::ALL.map(ModelName::key).join(", ");
            let known =
                format!("an algorithm ({algorithms}), a model ({models}), or the whole text of a legend's entry");
            Err(Fault::new("", format!("found `{key}`, expected {known}")))
        }
    }

    /// Whether some chart could give an algorithm this text: its label, then swept settings, then what is recorded.
    fn is_entry_of(&self, text: &str, algorithm: &str) -> bool {
        let (experiment, sweep) = (&self.manifest.experiment, self.sweep);
        let swept = sweep.values(&format!("algorithms.{algorithm}.label")).map_or(&[][..], |(values, _)| values);
        let own = experiment["algorithms"][algorithm]["label"].as_str().unwrap_or(algorithm);
        let is_detail = |rest: &str| {
            rest.is_empty() || (experiment["record"].is_object() && rest.starts_with(", ") && !rest.contains(" = "))
        };
        let is_setting = |rest: &str| {
            let left_out = (0..sweep.leading_keys().count()).map(Some).chain([None]);
            let mut described = left_out
                .flat_map(|except| (0..sweep.points()).map(move |point| sweep.describe(point, algorithm, except)));
            described.any(|settings| rest.strip_prefix(&format!(", {}", settings.join(", "))).is_some_and(is_detail))
        };
        let labels = swept.iter().map(settings::show).chain([own.into()]);
        labels.filter_map(|label| text.strip_prefix(&label)).any(|rest| is_detail(rest) || is_setting(rest))
    }
}

impl Looks {
    /// Its faults name keys within `figure`.
    pub(super) fn new(figure: &FigureSpec, subjects: &Subjects) -> Result<Self, Fault> {
        let legend = match &figure.legend {
            None => Ok(LegendKeys::default()),
            Some(position @ Value::String(_)) => {
                Fault::read(position).map(|position| LegendKeys { position, ..LegendKeys::default() })
            }
            Some(keys @ Value::Object(_)) => Fault::read(keys),
            Some(other) => {
                let expected = "a position, such as `below` or `none`, or {position, labels}";
                Err(Fault::new("", format!("found `{}`, expected {expected}", settings::show(other))))
            }
        };
        let LegendKeys { position, labels } = legend.map_err(|fault| fault.within("legend"))?;
        let label = |(key, text): (String, String)| {
            Ok((subjects.find(&key).map_err(|fault| fault.within(&format!("legend.labels.{key}")))?, text))
        };
        let style = |(key, style): (&String, &StyleSpec)| {
            let checked =
                subjects.find(key).and_then(|subject| check(style, &subject).map(|()| (subject, style.clone())));
            checked.map_err(|fault| fault.within(&format!("styles.{key}")))
        };
        Ok(Self {
            legend: LegendPosition::into(position),
            labels: labels.into_iter().map(label).collect::<Result<_, Fault>>()?,
            styles: figure.styles.iter().map(style).collect::<Result<_, _>>()?,
            model_colour: match figure.model_color.unwrap_or_default() {
                ModelColor::Auto => ModelColour::Automatic,
                ModelColor::Algorithm => ModelColour::Group,
                ModelColor::Black => ModelColour::Fixed([0; 3]),
            },
        })
    }

    /// The legend's text and the style of a row's series, which `settings` tell from the algorithm's others.
    pub(super) fn entry(&self, row: &Summary, settings: &[String]) -> (String, Style) {
        let after =
            |label: &str| [label].into_iter().chain(settings.iter().map(String::as_str)).collect::<Vec<_>>().join(", ");
        let (entry, algorithm) = (Subject::Entry(after(&row.label)), Subject::Algorithm(row.algorithm.clone()));
        let text = match (self.labels.get(&entry), self.labels.get(&algorithm)) {
            (Some(text), _) => text.clone(),
            (None, Some(label)) if label.is_empty() => String::new(),
            (None, label) => after(label.unwrap_or(&row.label)),
        };
        let chosen = || [&entry, &algorithm].into_iter().filter_map(|subject| self.styles.get(subject));
        let style = Style {
            colour: chosen().find_map(|style| style.color.as_ref()).map(|color| color.parts),
            line: chosen().find_map(|style| style.line).map(Into::into),
            width: chosen().find_map(|style| style.width),
            marker: chosen().find_map(|style| style.marker).map(Into::into),
            filled: chosen().find_map(|style| style.filled),
        };
        (text, style)
    }

    pub(super) fn model(&self, source: Origin) -> Option<Model> {
        let Origin::Model(name) = source else { return None };
        let style = self.styles.get(&Subject::Model(name)).cloned().unwrap_or_default();
        Some(Model {
            style: name as usize,
            label: self.labels.get(&Subject::Model(name)).map_or(name.title(), String::as_str).into(),
            line: style.line.map(Into::into),
            width: style.width,
            colour: style.color.map_or(self.model_colour, |color| ModelColour::Fixed(color.parts)),
        })
    }
}

fn check(style: &StyleSpec, subject: &Subject) -> Result<(), Fault> {
    let of_markers = style.marker.map(|_| "marker").or(style.filled.map(|_| "filled"));
    if let Some(width) = style.width.filter(|width| !WIDTHS.contains(width)) {
        Err(Fault::new("width", format!("found {width}, expected {} to {} points", WIDTHS.start(), WIDTHS.end())))
    } else if let (Some(key), Subject::Model(_)) = (of_markers, subject) {
        Err(Fault::new(key, "markers belong to algorithms; a model takes `color`, `line` and `width`"))
    } else {
        Ok(())
    }
}
