//! Resolving what may be written in place or named as a file, for one network.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::Value;

use difflab_algorithms::{Bounds, NodeValues, PerNode};
use difflab_readers::{Files, node_name};
use difflab_results::settings::show;
use difflab_topology::spectrum::Band;
use difflab_topology::{Graph, Network};

use crate::error::{Context, Fault};
use crate::spec::{Data, FileSpec};

/// The last graph whose spectrum was wanted, with the band. Successive points mostly share those.
pub(super) type LastBand = Mutex<Option<(Graph, Arc<Band>)>>;

#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub inputs: &'a Files,
    pub network: &'a Network,
    pub seed: u64,
    pub last_band: &'a LastBand,
}

impl Scope<'_> {
    /// Replaces every `{file, variable}` in a tree with that file's value for each node.
    pub fn load_files(&self, tree: &mut Value) -> Result<(), Fault> {
        match tree {
            Value::Object(map) if map.contains_key("file") => {
                *tree = FileSpec::read(tree)?.open(self.inputs).vector(Some(self.network)).at("")?.into();
                Ok(())
            }
            Value::Object(map) => map.iter_mut().try_for_each(|(key, value)| self.load_files(value).at(key)),
            Value::Array(items) => items
                .iter_mut()
                .enumerate()
                .try_for_each(|(index, item)| self.load_files(item).at(&format!("[{index}]"))),
            _ => Ok(()),
        }
    }

    fn loaded(&self, key: &str, value: &PerNode) -> Result<PerNode, Fault> {
        let mut tree = serde_json::to_value(value).expect("it is a tree");
        self.load_files(&mut tree).at(key)?;
        Fault::read(&tree)
    }

    /// The `key` also names the stream from which values are drawn.
    pub fn per_node(&self, key: &str, value: &PerNode, bounds: Bounds) -> Result<Vec<f64>, Fault> {
        self.loaded(key, value)?.constant(key, bounds, self.network.graph.nodes(), self.seed)
    }

    /// The same, where it may follow a schedule.
    pub fn scheduled(&self, key: &str, value: &PerNode, bounds: Bounds) -> Result<NodeValues, Fault> {
        self.loaded(key, value)?.scheduled(key, bounds, self.network.graph.nodes(), self.seed)
    }

    /// A list of taps or coefficients.
    pub fn taps(&self, data: &Data) -> Result<Vec<f64>, Fault> {
        let taps: Vec<f64> = match data {
            Data::List(items) if items.is_empty() => return Err(Fault::new("", "this list is empty")),
            Data::List(items) => Fault::read(&items[..].into())?,
            Data::File(file) => file.open(self.inputs).vector(None).at("")?,
        };
        taps.into_iter().map(|tap| Bounds::AMPLITUDE.check("", tap)).collect()
    }

    /// Such a list for each node, all of one length.
    pub fn rows(&self, data: &Data) -> Result<Vec<Vec<f64>>, Fault> {
        let row = |(index, row): (usize, &Value)| {
            if let Some(only) = row.as_f64() { Ok(vec![only]) } else { Fault::read(row).at(&format!("[{index}]")) }
        };
        let rows: Vec<Vec<f64>> = match data {
            Data::List(rows) => rows.iter().enumerate().map(row).collect::<Result<_, _>>()?,
            Data::File(file) => file.open(self.inputs).rows(self.network).at("")?,
        };
        let nodes = self.network.graph.nodes();
        if rows.len() != nodes {
            return Err(Fault::new("", format!("found {} rows for {nodes} nodes", rows.len())));
        } else if let Some(odd) = rows.iter().position(|row| row.len() != rows[0].len().max(1)) {
            let message =
                format!("found {} values, but every row needs as many as the first, and at least 1", rows[odd].len());
            return Err(Fault::new(format!("[{odd}]"), message));
        }
        rows.iter().flatten().try_for_each(|&tap| Bounds::AMPLITUDE.check("", tap).map(drop)).map(|()| rows)
    }

    /// The nodes of these names, counted from 0.
    pub fn nodes(&self, names: &[Value]) -> Result<Vec<usize>, Fault> {
        let Network { labels, aliases, .. } = self.network;
        let places: HashMap<&String, usize> = aliases.iter().zip(0..).chain(labels.iter().zip(0..)).collect();
        let find = |name: &Value| {
            let (name, [first, last]) = (node_name(&show(name)), [&labels[0], &labels[labels.len() - 1]]);
            let unknown = || format!("there is no node `{name}`; the names run from `{first}` to `{last}`");
            places.get(&name).copied().ok_or_else(unknown).at("")
        };
        names.iter().map(find).collect()
    }

    pub fn band(&self, width: usize) -> Result<Arc<Band>, Fault> {
        let (mut last, graph) = (self.last_band.lock().unwrap_or_else(PoisonError::into_inner), &self.network.graph);
        if let Some((_, band)) = last.as_ref().filter(|(other, band)| other == graph && band.rows[0].len() == width) {
            return Ok(band.clone());
        }
        let band = Arc::new(Band::of(graph, width).at("")?);
        *last = Some((graph.clone(), band.clone()));
        Ok(band)
    }
}
