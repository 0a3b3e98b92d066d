//! Two results in one chart: the new one solid, and the old one dashed over it.

use std::sync::Arc;

use indexmap::IndexSet;
use serde_json::json;

use difflab_algorithms::Level;
use difflab_figures::{Chart, Figure, Model, Panel, Series, Width};

use super::layout::Layout;
use crate::rows::{Curve, Summary};
use crate::{Origin, Results};

/// The curves of both, or for sweeps and results without curves their means over the steady window.
pub(crate) fn figure(results: [&Results; 2]) -> Figure {
    // Both must have the level that is drawn.
    let level = if results[0].level() == results[1].level() { results[0].level() } else { Level::Nmse };
    let as_curves = results.iter().all(|results| results.sweep().is_empty() && !results.curves().is_empty());
    let swept = results[1].sweep().keys().find(|key| results[0].sweep().values(key).is_some()).cloned();
    let panel = match as_curves {
        true => json!({"y": level.pick(Curve::nmsd_db, Curve::nmse_db).name}),
        false => {
            json!({"x": swept.unwrap_or("algorithm".into()), "y": level.pick(Summary::window_nmsd_db, Summary::window_nmse_db).name})
        }
    };
    let (mut overlay, mut groups): (Option<Chart>, _) = (None, IndexSet::new());
    for (results, is_old) in [(results[1], false), (results[0], true)] {
        let mut manifest = results.manifest.clone();
        Arc::make_mut(&mut manifest.experiment)["figure"] = json!({"panels": [panel]});
        let names = results.summary().iter().map(|row| row.algorithm.clone()).collect();
        let drawn =
            Layout::new(&manifest, &names).ok().and_then(|layout| super::figure::figure(results, &layout).panels.pop());
        let Some(Panel::Chart(mut chart)) = drawn else { continue };
        let (series, simulated) =
            (std::mem::take(&mut chart.series), results.summary().iter().any(|row| row.source == Origin::Simulation));
        let own_categories = chart.x.categories.clone();
        let overlay = overlay.get_or_insert(chart);
        for mut series in series.into_iter().filter(|series| series.model.is_none() == simulated) {
            // The two may list different categories.
            for x in series.x.iter_mut().filter(|_| !own_categories.is_empty()) {
                let (name, all) = (&own_categories[*x as usize], &mut overlay.x.categories);
                *x = all.iter().position(|known| known == name).unwrap_or_else(|| {
                    all.push(name.clone());
                    all.len() - 1
                }) as f64;
            }
            let label =
                series.model.iter().fold(series.label.clone(), |label, model| format!("{label}, {}", model.label));
            let (group, model) = (
                groups.insert_full(label.clone()).0,
                is_old.then(|| Model { label: "Old result".into(), ..Model::default() }),
            );
            overlay.series.push(Series {
                group,
                label,
                model,
                band: series.band.clone().filter(|_| !is_old),
                ..series
            });
        }
    }
    Figure {
        title: "Comparison".into(),
        width: Width::Page,
        panels: overlay.into_iter().map(Panel::Chart).collect(),
        ..Figure::default()
    }
}
