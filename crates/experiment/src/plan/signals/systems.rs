//! The keys `signals.system` and `signals.change`: what each node learns, and when.

use rand::RngExt;
use serde_json::Value;

use difflab_algorithms::{Change, stream};

use super::Scope;
use crate::error::{Context, Fault};
use crate::limits;
use crate::spec::{ChangeSpec, ClusterSpec, SignalsSpec};

/// The systems of a run. A *cluster* is the nodes that are given one system.
pub struct Systems {
    /// Cluster after cluster.
    pub first: Vec<f64>,
    /// The cluster of each node. Empty if there is one.
    pub clusters: Vec<usize>,
    pub changes: Vec<Change>,
}

#[derive(Clone, PartialEq)]
enum System {
    Random,
    Negated,
    Taps(Vec<f64>),
}

/// The systems from one instant on, as they were written.
struct Stage {
    at: usize,
    parts: Vec<System>,
    /// The part of each node.
    part_of: Vec<usize>,
}

/// The start, and each change.
pub struct WrittenSystems(Vec<Stage>);

impl WrittenSystems {
    pub fn read(spec: &SignalsSpec, scope: Scope) -> Result<Self, Fault> {
        let start = spec.system.as_ref().map_or("random".into(), |system| system.0.clone());
        let mut stages = vec![stage(0, &start, scope).at("system")?];
        if stages[0].parts.contains(&System::Negated) {
            return Err(Fault::new("system", "only a change can be `negated`"));
        }
        let Some(tree) = &spec.change else { return Ok(Self(stages)) };
        let specs: Result<Vec<ChangeSpec>, _> =
            if tree.is_array() { Fault::read(tree) } else { Fault::read(tree).map(|one| vec![one]) };
        for (index, ChangeSpec { at, system }) in specs.at("change")?.into_iter().enumerate() {
            let place = if tree.is_array() { format!("change[{index}]") } else { "change".into() };
            let (mut next, last) = (stage(at, &system.0, scope).at("system").at(&place)?, &stages[index]);
            if at <= last.at {
                return Err(Fault::new("at", format!("found {at}, but it must be after {}", last.at)).within(&place));
            } else if system.0.is_string() {
                (next.parts, next.part_of) = (vec![next.parts[0].clone(); last.parts.len()], last.part_of.clone());
            }
            stages.push(next);
        }
        Ok(Self(stages))
    }

    /// The most taps that are written out for the start.
    pub fn length(&self) -> Option<usize> {
        self.0[0].length()
    }

    /// Whether all of the start is written out.
    pub fn is_supplied(&self) -> bool {
        !self.0[0].parts.contains(&System::Random)
    }

    /// A random system has the length of those that are written out for the start, or else `taps`. A shorter one than
    /// the longest gets zeros.
    pub fn resolve(self, taps: usize, scope: Scope) -> Result<Systems, Fault> {
        let drawn = self.length().unwrap_or(taps);
        let length =
            limits::count("system", self.0.iter().filter_map(Stage::length).fold(drawn, usize::max), limits::TAPS)?;
        if let Some(other) = self.0.iter().flat_map(Stage::lengths).find(|&other| other != taps) {
            let effect = if other > taps { "no estimate can match the rest" } else { "the rest are 0" };
            scope.inputs.note(format!("a system has {other} taps and the filter {taps}; {effect}"));
        }
        if (self.0.iter().map(|stage| stage.parts.len()).sum::<usize>() * length) as f64 > limits::SYSTEM_VALUES {
            return Err(Fault::new(
                "system",
                format!("all systems together pass the limit of {:e} taps", limits::SYSTEM_VALUES),
            ));
        }

        let mut changes: Vec<Change> = Vec::new();
        for (index, Stage { at, parts, part_of }) in self.0.iter().enumerate() {
            let (mut system, origins) =
                (vec![0.0; parts.len() * length], self.0[index].origins(&self.0[index.saturating_sub(1)]));
            for (part, row) in system.chunks_mut(length).enumerate() {
                let taps = match &parts[part] {
                    System::Taps(taps) => taps.clone(),
                    System::Random => random(drawn, scope.seed, [index, part]),
                    System::Negated => {
                        let old = origins[part].ok_or_else(|| {
                            Fault::new(
                                "change",
                                format!(
                                    "the nodes of a cluster that is `negated` at n = {at} have different systems before"
                                ),
                            )
                        })?;
                        changes[index - 1].system[old * length..][..length].iter().map(|tap| -tap).collect()
                    }
                };
                row[..taps.len()].copy_from_slice(&taps);
            }
            changes.push(Change {
                at: *at,
                system,
                clusters: if parts.len() > 1 { part_of.clone() } else { Vec::new() },
            });
        }
        let Change { system: first, clusters, .. } = changes.remove(0);
        Ok(Systems { first, clusters, changes })
    }
}

impl Stage {
    /// For each of its parts, that of the `last` stage in which all its nodes were, if there is one.
    fn origins(&self, last: &Self) -> Vec<Option<usize>> {
        let (mut origins, pairs) = (vec![None; self.parts.len()], self.part_of.iter().zip(&last.part_of));
        pairs.clone().for_each(|(&new, &old)| origins[new] = Some(old));
        pairs.for_each(|(&new, &old)| origins[new] = origins[new].filter(|&origin| origin == old));
        origins
    }

    fn lengths(&self) -> impl Iterator<Item = usize> {
        self.parts.iter().filter_map(|part| if let System::Taps(taps) = part { Some(taps.len()) } else { None })
    }

    fn length(&self) -> Option<usize> {
        self.lengths().max()
    }
}

fn stage(at: usize, tree: &Value, scope: Scope) -> Result<Stage, Fault> {
    let nodes = scope.network.graph.nodes();
    let only = |key: &str| tree.as_object().filter(|map| map.len() == 1).and_then(|map| map.get(key));
    let (parts, part_of) = match (only("per_node"), only("clusters")) {
        (Some(rows), _) if rows == "random" => (vec![System::Random; nodes], (0..nodes).collect()),
        (Some(rows), _) => {
            let rows = Fault::read(rows).and_then(|rows| scope.rows(&rows)).at("per_node")?;
            (rows.into_iter().map(System::Taps).collect(), (0..nodes).collect())
        }
        (_, Some(list)) => clusters(list, scope).at("clusters")?,
        _ => (vec![system(tree, scope)?], vec![0; nodes]),
    };
    Ok(Stage { at, parts, part_of })
}

fn clusters(list: &Value, scope: Scope) -> Result<(Vec<System>, Vec<usize>), Fault> {
    let (specs, labels): (Vec<ClusterSpec>, _) = (Fault::read(list)?, &scope.network.labels);
    let (mut parts, mut part_of, mut rest) = (Vec::new(), vec![None; labels.len()], None);
    for (part, ClusterSpec { nodes, system: own }) in specs.iter().enumerate() {
        let place = format!("[{part}]");
        parts.push(own.as_ref().map_or(Ok(System::Random), |own| system(own, scope)).at("system").at(&place)?);
        let Some(names) = nodes else {
            if rest.replace(part).is_some() {
                return Err(Fault::new(place, "only one cluster can take the rest; list this one's `nodes`"));
            }
            continue;
        };
        for node in scope.nodes(names).at("nodes").at(&place)? {
            if part_of[node].replace(part).is_some_and(|other| other != part) {
                return Err(Fault::new(place, format!("node {} is in an earlier cluster too", labels[node])));
            }
        }
    }
    let advice = "list it, or add a cluster without `nodes` for the rest";
    let part = |(part, label): (Option<usize>, &String)| {
        part.or(rest).ok_or_else(|| format!("node {label} is in no cluster; {advice}"))
    };
    let part_of: Vec<usize> = part_of.into_iter().zip(labels).map(part).collect::<Result<_, _>>().at("")?;
    match (0..parts.len()).find(|part| !part_of.contains(part)) {
        Some(empty) => Err(Fault::new(format!("[{empty}]"), "this cluster has no node")),
        None => Ok((parts, part_of)),
    }
}

fn system(tree: &Value, scope: Scope) -> Result<System, Fault> {
    match tree {
        Value::String(word) if word == "random" => Ok(System::Random),
        Value::String(word) if word == "negated" => Ok(System::Negated),
        Value::Array(rows) if rows.first().is_some_and(Value::is_array) => {
            Err(Fault::new("", "found rows; a row for each node goes under `per_node`"))
        }
        Value::Array(_) | Value::Object(_) if tree.is_array() || tree.get("file").is_some() => {
            scope.taps(&Fault::read(tree)?).map(System::Taps)
        }
        other => {
            let forms = "`random`, a list of taps, {file, variable}, {per_node: ROWS} or {clusters: [{nodes, system}]}";
            Err(Fault::new("", format!("found {other}, expected {forms}")))
        }
    }
}

fn random(taps: usize, seed: u64, [stage, part]: [usize; 2]) -> Vec<f64> {
    let purpose = if part == 0 { "system".into() } else { format!("system {}", part + 1) };
    let mut generator = stream(seed, &purpose, stage);
    let system: Vec<f64> = (0..taps).map(|_| 2.0 * generator.random::<f64>() - 1.0).collect();
    let norm = system.iter().map(|tap| tap * tap).sum::<f64>().sqrt();
    system.into_iter().map(|tap| tap / norm).collect()
}
