//! The names of nodes: how files spell them, and how a file's names are matched to a network's.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use unicode_normalization::UnicodeNormalization;

use difflab_topology::Network;

use crate::table::header::is_index_heading;
use crate::table::{Note, dialect};

/// A node's name. Programs that save every number as a float write node 3 as `3.0` or `3.000e+00`.
pub fn node_name(cell: &str) -> String {
    let is_float = cell.contains(['.', ',']) || cell.contains("e+") || cell.contains("E+");
    let whole = is_float.then(|| dialect::number(cell)).flatten().filter(|x| x.fract() == 0.0 && x.abs() < 1e15);
    whole.map_or_else(|| cell.to_string(), |value| (value as i64).to_string())
}

/// Whether the cells are the whole numbers from `first` on.
pub(crate) fn counts_from(cells: impl IntoIterator<Item = impl AsRef<str>>, first: usize) -> bool {
    cells.into_iter().zip(first..).all(|(cell, n)| cell.as_ref().parse() == Ok(n))
}

pub(crate) fn all_differ<'a>(cells: impl IntoIterator<Item = &'a str>) -> bool {
    let mut seen = HashSet::new();
    cells.into_iter().all(|cell| !cell.is_empty() && seen.insert(cell))
}

/// A name without its leading zeros, its case and the form of its accents.
fn folded(name: &str) -> String {
    name.parse::<i64>().map_or_else(|_| name.to_lowercase().nfc().collect(), |number| number.to_string())
}

/// The first names of a list, for a message.
pub(crate) fn some_of(names: &[String]) -> String {
    match names {
        [first, second, third, _, _, _, .., last] => format!("{first}, {second}, {third}, …, {last}"),
        _ => names.join(", "),
    }
}

/// The nodes that a file may name. There are none before the network is known.
#[derive(Clone, Copy, Default, Hash)]
pub(crate) struct Nodes<'a> {
    pub labels: &'a [String],
    aliases: &'a [String],
}

impl<'a> From<&'a Network> for Nodes<'a> {
    fn from(network: &'a Network) -> Self {
        Self { labels: &network.labels, aliases: &network.aliases }
    }
}

impl<'a> From<&'a [String]> for Nodes<'a> {
    fn from(labels: &'a [String]) -> Self {
        Self { labels, aliases: &[] }
    }
}

impl Nodes<'_> {
    pub fn count(self) -> usize {
        self.labels.len()
    }

    /// A test of whether a name could be a node's.
    pub fn recogniser(self) -> impl Fn(&str) -> bool + use<> {
        let known: HashSet<String> = self.labels.iter().chain(self.aliases).map(|name| folded(name)).collect();
        move |name| known.contains(&folded(name))
    }

    /// For each node, where its name stands among `names`. `None` means that the names say nothing about these nodes,
    /// which have only numbers of their own, so order must decide.
    pub fn find(self, names: &[String], note: Note) -> Result<Option<Vec<usize>>, String> {
        let by_label = match_names(names, self.labels, note);
        match by_label {
            Ok(Some(_)) => by_label,
            _ if self.aliases.is_empty() => by_label,
            _ => match match_names(names, self.aliases, note) {
                Ok(Some(places)) => Ok(Some(places)),
                _ => by_label,
            },
        }
    }
}

fn match_names(names: &[String], labels: &[String], note: Note) -> Result<Option<Vec<usize>>, String> {
    let known: HashSet<&String> = labels.iter().collect();
    // Spelling is forgiven in a name that is no node's as it stands, if it tells no nodes apart.
    let by_folded: HashMap<String, &String> = labels.iter().map(|label| (folded(label), label)).collect();
    let (mut places, mut respelt) = (HashMap::new(), None);
    for (place, name) in names.iter().enumerate() {
        let forgiven =
            by_folded.get(&folded(name)).filter(|_| !known.contains(name) && by_folded.len() == labels.len());
        let meant = forgiven.copied().unwrap_or(name);
        respelt = respelt.or(forgiven.map(|label| (name, *label)));
        if places.insert(meant, place).is_some() && known.contains(meant) {
            return Err(format!("node {meant} appears twice"));
        }
    }
    let Some(missing) = labels.iter().find(|label| !places.contains_key(*label)) else {
        respelt.inspect(|(name, label)| {
            note(format!("`{name}` is taken for the node `{label}`, which is spelt otherwise"))
        });
        return Ok(Some(labels.iter().map(|label| places[label]).collect()));
    };
    let numbered = labels.iter().all(|label| label.parse::<i64>().is_ok());
    let only_counted =
        names.len() == labels.len() && (counts_from(names, 0) || (counts_from(names, 1) && counts_from(labels, 0)));
    let strangers = !labels.iter().any(|label| places.contains_key(label));
    if (only_counted && (strangers || counts_from(labels, 0) || counts_from(labels, 1))) || (numbered && strangers) {
        return Ok(None);
    }
    let stranger = names.iter().find(|name| !known.contains(name) && !is_index_heading(name));
    let hint = stranger.map_or(String::new(), |name| format!(", and `{name}` is not a node"));
    Err(format!("nothing is named after node `{missing}`{hint}; the names must be the network's"))
}

/// The network of a list of links, in which one node may have been spelt in two ways.
pub fn network_of_pairs(
    pairs: impl IntoIterator<Item = [String; 2]>,
    is_directed: bool,
    note: &dyn Fn(String),
) -> Result<Network, String> {
    let mut spellings = IndexMap::<String, String>::new();
    let mut first_spelling = |name: String| {
        if name.is_ascii() {
            return name;
        }
        let first = spellings.entry(name.nfc().collect()).or_insert_with(|| name.clone());
        if *first != name {
            note(format!("`{first}` is written in two Unicode forms, and is taken for one node"));
        }
        first.clone()
    };
    let network = Network::from_links(pairs.into_iter().map(|pair| pair.map(&mut first_spelling)), is_directed)
        .map_err(|error| error.0)?;

    let mut seen = HashMap::new();
    let alike = network.labels.iter().filter_map(|label| Some((seen.insert(folded(label), label)?, label)));
    for (first, second) in alike.take(1) {
        // Letters, and numbers with zeros before them, are what people name different things by.
        if first.chars().count() > 1 && first.parse::<i64>().is_err() {
            let advice = "spell them alike if they are one node, or rename one if they are two";
            return Err(format!("`{first}` and `{second}` differ only in case; {advice}"));
        }
        note(format!("`{first}` and `{second}` are taken for two nodes"));
    }
    Ok(network)
}
