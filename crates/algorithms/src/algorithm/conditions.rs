//! The keys `link_noise`, `outages` and `attack.nodes`, checked against the network.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use difflab_topology::Network;

use crate::parts::{LinkNoise, Outage};
use crate::stages::links::{self, Links};
use crate::{Bounds, Error, Parts, PerNode};

const VARIANCE: Bounds = Bounds::new("from 0 to 1e60", |x| (0.0..=1e60).contains(&x));
const MAX_OUTAGES: usize = 10_000;

pub(super) fn apply(links: &mut Links, parts: &Parts, network: &Network, seed: u64) -> Result<(), Error> {
    if let Some(noise) = &parts.link_noise {
        links.noise = deviations(noise, links, seed).map_err(|error| error.within("link_noise"))?;
    }
    let names = || Names(network.labels.iter().map(String::as_str).zip(0..).collect());
    if let Some(attack) = &parts.attack {
        links.attackers = vec![false; links.nodes()];
        let attackers = names().nodes(&attack.nodes).map_err(|error| error.within("attack.nodes"))?;
        attackers.into_iter().for_each(|node| links.attackers[node] = true);
        if !links.attackers.contains(&false) {
            return Err(Error::new("attack.nodes", "these are all the nodes, and results cover the honest ones"));
        }
    }
    if parts.outages.len() > MAX_OUTAGES {
        return Err(Error::new("outages", format!("found {}; the limit is {MAX_OUTAGES}", parts.outages.len())));
    }
    let names = (!parts.outages.is_empty()).then(names);
    for (index, (written, names)) in parts.outages.iter().zip(names.iter().cycle()).enumerate() {
        links.outages.push(outage(written, names, network).map_err(|e| e.within(&format!("outages[{index}]")))?);
    }
    check_someone_stays(links)
}

struct Names<'a>(HashMap<&'a str, usize>);

impl Names<'_> {
    fn nodes(&self, names: &[Value]) -> Result<Vec<usize>, Error> {
        let find = |name: &Value| {
            let name = name.as_str().map_or_else(|| name.to_string(), String::from);
            self.0.get(name.as_str()).copied().ok_or_else(|| Error::new("", format!("there is no node `{name}`")))
        };
        names.iter().map(find).collect()
    }
}

/// The standard deviation in each slot.
fn deviations(noise: &LinkNoise, links: &Links, seed: u64) -> Result<Vec<f64>, Error> {
    #[derive(Deserialize)]
    struct Matrix {
        entries: Vec<(usize, usize, f64)>,
    }
    let mut variances = vec![0.0; links.members.len()];
    if noise.variance.get("entries").is_some() {
        let entries = Error::read::<Matrix>(&noise.variance)?.entries;
        for &(row, column, variance) in &entries {
            let variance = VARIANCE.check("variance", variance)?;
            let slot = (1..=links.nodes()).contains(&column).then(|| links.slot(row.wrapping_sub(1), column - 1));
            slot.flatten().into_iter().for_each(|slot| variances[slot] = variance);
        }
        if entries.iter().any(|entry| entry.2 > 0.0)
            && links.members.len() > links.nodes()
            && variances.iter().all(|&variance| variance == 0.0)
        {
            return Err(Error::new(
                "variance",
                "none of these lies on a link; a row is the sender and a column the listener",
            ));
        }
    } else if noise.variance.is_number() || noise.variance.get("uniform").is_some() {
        let drawn = Error::read::<PerNode>(&noise.variance)?;
        variances = drawn.constant("variance", VARIANCE, variances.len(), seed)?;
    } else {
        let forms = "a number, {uniform: [low, high]}, or a matrix with a row for each sender";
        return Err(Error::new("variance", format!("found {}, expected {forms}", noise.variance)));
    }
    Ok(variances.into_iter().map(f64::sqrt).collect())
}

fn outage(written: &Outage, names: &Names, network: &Network) -> Result<links::Outage, Error> {
    let (from, to) = (written.from.unwrap_or(1), written.to.unwrap_or(usize::MAX));
    if !(1..=to).contains(&from) {
        return Err(Error::new("from", format!("found {from}, but it must be at least 1 and not after `to`")));
    }
    let link = |ends: &[Value; 2]| match names.nodes(ends)?[..] {
        [a, b] if a != b && network.graph.slot(a, b).or(network.graph.slot(b, a)).is_some() => Ok([a, b]),
        [a, b] => Err(Error::new("", format!("nodes {} and {} are not linked", network.labels[a], network.labels[b]))),
        _ => unreachable!("a link has two ends"),
    };
    Ok(links::Outage {
        instants: from..to.saturating_add(1),
        nodes: names.nodes(&written.nodes).map_err(|error| error.within("nodes"))?,
        links: written.links.iter().map(link).collect::<Result<_, _>>().map_err(|error| error.within("links"))?,
    })
}

fn check_someone_stays(links: &Links) -> Result<(), Error> {
    for time in links.outages.iter().filter(|outage| !outage.nodes.is_empty()).map(|outage| outage.instants.start) {
        let mut counts: Vec<bool> = (0..links.nodes()).map(|node| !links.attacks(node)).collect();
        let outages = links.outages.iter().filter(|outage| outage.instants.contains(&time));
        outages.flat_map(|outage| &outage.nodes).for_each(|&node| counts[node] = false);
        if !counts.contains(&true) {
            return Err(Error::new("outages", format!("at n = {time} no honest node is left to measure")));
        }
    }
    Ok(())
}
