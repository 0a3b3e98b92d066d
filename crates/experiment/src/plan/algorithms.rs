//! The `rules` and `algorithms` keys, with the files that they name read in.

use indexmap::IndexMap;
use serde_json::{Value, json};

use difflab_formula::Definition;
use difflab_readers::Square;
use difflab_results::measure::Entry;
use difflab_topology::Weights;

use super::Scope;
use super::network::square;
use crate::error::{Context, Fault};
use crate::limits;
use crate::spec::{AlgorithmSpec, Data, read_rule};

type Rules = IndexMap<String, Definition>;

pub fn rules(written: Option<&IndexMap<String, Value>>, scope: Scope) -> Result<Rules, Fault> {
    if let Some(count) = written.map(IndexMap::len).filter(|&count| count > limits::RULES) {
        return Err(Fault::new("rules", format!("found {count} rules; the limit is {}", limits::RULES)));
    }
    let rule = |(name, tree): (&String, &Value)| {
        let mut definition = read_rule(name, tree)?;
        for (key, default) in &mut definition.parameters {
            scope.load_files(default).at(&format!("rules.{name}.parameters.{key}"))?;
        }
        Ok((name.clone(), definition))
    };
    written.into_iter().flatten().map(rule).collect()
}

pub fn resolve(specs: &IndexMap<String, Value>, rules: &Rules, scope: Scope) -> Result<Vec<Entry>, Fault> {
    if specs.len() > limits::ALGORITHMS {
        return Err(Fault::new("", format!("found {} algorithms; the limit is {}", specs.len(), limits::ALGORITHMS)));
    }
    specs.iter().map(|(name, tree)| entry(name, tree.clone(), rules, scope).at(name)).collect()
}

fn entry(name: &str, mut tree: Value, rules: &Rules, scope: Scope) -> Result<Entry, Fault> {
    if name.trim().is_empty() {
        return Err(Fault::new("", "an algorithm needs a name"));
    }
    let is_hidden = rules.get("matrix").is_some_and(|rule| rule.combine.is_some());
    for key in ["combine", "weights", "share"].into_iter().filter(|_| !is_hidden) {
        if let Some(matrix) =
            tree.pointer_mut(&format!("/{key}/matrix")).filter(|matrix| matrix.get("entries").is_none())
        {
            *matrix = Fault::read(matrix).and_then(|data| weights(&data, scope)).at(&format!("{key}.matrix"))?;
        }
    }
    if let Some(start) = tree.get_mut("start") {
        load_start(start, scope).at("start")?;
    }
    if let Some(variance) = tree
        .pointer_mut("/link_noise/variance")
        .filter(|own| own.is_array() || own.is_string() || own.get("file").is_some())
    {
        *variance = Fault::read(variance).and_then(|data| on_links(&data, scope)).at("link_noise.variance")?;
    }
    name_nodes(&mut tree, scope)?;
    if tree.get("file").is_none() {
        scope.load_files(&mut tree)?;
    }
    let AlgorithmSpec { label, parts, models, goal: _ } = AlgorithmSpec::read(&tree)?;
    if let Some(twice) = (0..models.len()).find(|&index| models[..index].contains(&models[index])) {
        return Err(Fault::new("models", format!("{} is listed twice", models[twice].key())));
    }
    Ok(Entry { name: name.into(), label: label.unwrap_or_else(|| name.into()), parts, models })
}

/// Gives the nodes of an attack and of outages the names that results have for them.
fn name_nodes(tree: &mut Value, scope: Scope) -> Result<(), Fault> {
    let rename = |list: Option<&mut Value>| {
        let Some(Value::Array(names)) = list else { return Ok(()) };
        *names = scope.nodes(names)?.into_iter().map(|node| json!(scope.network.labels[node])).collect();
        Ok::<_, Fault>(())
    };
    rename(tree.pointer_mut("/attack/nodes")).at("attack.nodes")?;
    for (index, outage) in tree.get_mut("outages").and_then(Value::as_array_mut).into_iter().flatten().enumerate() {
        rename(outage.get_mut("nodes")).at(&format!("outages[{index}].nodes"))?;
        let mut links = outage.get_mut("links").and_then(Value::as_array_mut).into_iter().flatten();
        links.try_for_each(|ends| rename(Some(ends))).at(&format!("outages[{index}].links"))?;
    }
    Ok(())
}

/// A matrix with a value for each link.
fn on_links(data: &Data, scope: Scope) -> Result<Value, Fault> {
    let matrix = match data {
        Data::List(rows) if !rows.iter().all(Value::is_array) => {
            return Err(Fault::new("", "expected one number, or a matrix with a row for each sender"));
        }
        Data::List(rows) => square(rows)?,
        Data::File(file) => file.open(scope.inputs).weights(scope.network).at("")?,
    };
    listed(&matrix, scope).at("")
}

/// Its files hold taps, and not a value for each node.
fn load_start(start: &mut Value, scope: Scope) -> Result<(), Fault> {
    if let Some(rows) = start.get_mut("per_node") {
        *rows = Fault::read(rows).and_then(|rows| scope.rows(&rows)).at("per_node")?.into();
    } else if start.get("file").is_some() {
        *start = scope.taps(&Fault::read(start)?)?.into();
    }
    Ok(())
}

fn weights(data: &Data, scope: Scope) -> Result<Value, Fault> {
    match data {
        Data::List(rows) => entries(&square(rows)?, scope).at(""),
        Data::File(file) => {
            let file = file.open(scope.inputs);
            entries(&file.weights(scope.network).at("")?, scope).map_err(|cause| file.error(cause)).at("")
        }
    }
}

/// The parameters of the `matrix` rule. They are checked here too, where an error can name the file.
fn entries(matrix: &Square, scope: Scope) -> Result<Value, String> {
    let parameters = listed(matrix, scope)?;
    Weights::from_entries(scope.network, &matrix.entries).map_err(|error| error.0)?;
    Ok(parameters)
}

fn listed(Square { size, entries, .. }: &Square, scope: Scope) -> Result<Value, String> {
    if *size != scope.network.graph.nodes() {
        return Err(format!("found a {size} × {size} matrix for {} nodes", scope.network.graph.nodes()));
    }
    Ok(json!({"entries": entries.iter().map(|&(row, column, c)| (row + 1, column + 1, c)).collect::<Vec<_>>()}))
}
