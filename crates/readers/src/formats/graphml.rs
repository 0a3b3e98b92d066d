//! Graphs in GraphML.

use std::collections::HashMap;

use roxmltree::{Document, Node, ParsingOptions};

use super::graph::{self, Drawing, Edge};

/// The parser keeps about 70 bytes for each element, attribute and text. The most links that a graph may have, each
/// with an id, stay below this many tags and attributes.
const MAX_MARKUP: usize = 25_000_000;
/// The most text that a document's own entities may expand to.
const MAX_ENTITY_BYTES: usize = 16 << 20;

/// Refuses what the parser would need memory out of all proportion for.
fn check_markup(text: &str) -> Result<(), String> {
    if text.bytes().filter(|byte| matches!(byte, b'<' | b'=')).count() > MAX_MARKUP {
        return Err(format!("found more than {MAX_MARKUP} tags and attributes, which is the limit"));
    }
    // Entities are declared in brackets. The parser lets one reference lead to at most 255 others.
    let declarations = &text[..text.rfind(']').unwrap_or(0)];
    let longest = declarations.len() * if declarations.contains('&') { 256 } else { 1 };
    if declarations.contains("<!ENTITY") && longest.saturating_mul(text.matches('&').count()) > MAX_ENTITY_BYTES {
        let limit = MAX_ENTITY_BYTES >> 20;
        return Err(format!("its entities could expand to more than the limit of {limit} MiB; write them out"));
    }
    Ok(())
}

pub(super) fn claims(text: &str) -> bool {
    text.starts_with("<?xml") || text.starts_with("<!") || (text.starts_with('<') && text.contains("<graph"))
}

fn is(node: &Node, tag: &str) -> bool {
    node.tag_name().name() == tag
}

pub(super) fn read(text: &str) -> Result<Drawing, String> {
    check_markup(text)?;
    let (text, skipped) = (text.trim_start(), text[..text.len() - text.trim_start().len()].matches('\n').count());
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document =
        Document::parse_with_options(text, options).map_err(|error| format!("this is not well-formed XML: {error}"))?;
    let elements = |tag: &'static str| document.descendants().filter(move |node| is(node, tag));
    let starts: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let line = |node: Node| 1 + skipped + starts.partition_point(|&end| end < node.range().start);
    let required = |node: Node, name: &str| {
        let missing = || format!("line {}: <{}> has no `{name}`", line(node), node.tag_name().name());
        node.attribute(name).map(String::from).ok_or_else(missing)
    };
    if elements("graph").next().is_none() {
        return Err("this XML file holds no <graph>; save a table as CSV or .xlsx, and a network as GraphML".into());
    } else if let Some(extra) = elements("graph").nth(1).or_else(|| elements("hyperedge").next()) {
        return Err(format!(
            "line {}: only one plain graph can be read, without nested graphs or hyperedges",
            line(extra)
        ));
    }

    // A program may declare one name under several keys, one for each type of value.
    let keys: HashMap<&str, String> = elements("key")
        .filter_map(|key| Some((key.attribute("id")?, key.attribute("attr.name")?.to_lowercase())))
        .collect();
    let defaults = elements("key").filter(|key| key.attribute("for") != Some("edge")).filter_map(|key| {
        let default = key.children().find(|child| is(child, "default"))?.text()?;
        Some((keys.get(key.attribute("id")?)?.clone(), default.to_string()))
    });
    let defaults: Vec<_> = defaults.filter(|(name, _)| ["x", "y"].contains(&name.as_str())).collect();
    let data = |element: Node| -> Vec<(String, String)> {
        let value = |data: Node| Some((keys.get(data.attribute("key")?)?.clone(), data.text()?.to_string()));
        element.children().filter_map(value).collect()
    };

    let mut drawing = Drawing::default();
    for node in elements("node") {
        let attributes = data(node).into_iter().chain(drawn_by_yed(node)).chain(defaults.iter().cloned()).collect();
        drawing.nodes.push(graph::Node { id: required(node, "id")?, attributes });
    }
    let by_default = elements("graph").any(|graph| graph.attribute("edgedefault") == Some("directed"));
    for edge in elements("edge") {
        let mut ends = [required(edge, "source")?, required(edge, "target")?];
        let mut is_directed = edge.attribute("directed").map_or(by_default, |value| value == "true");
        // yEd calls every graph directed, and draws an arrow where it means one.
        if let Some(arrows) = edge.descendants().find(|node| is(node, "Arrows")) {
            let [back, forth] =
                ["source", "target"].map(|end| arrows.attribute(end).is_some_and(|head| head != "none"));
            is_directed = back != forth;
            ends.rotate_left(usize::from(back && !forth));
        }
        let weight =
            data(edge).into_iter().find(|(name, _)| name == "weight").and_then(|(_, weight)| weight.parse().ok());
        drawing.edges.push(Edge { line: line(edge), ends, is_directed, weight });
    }
    // igraph and yEd count n0, n1 and so on. Gephi counts too, and is known by its key for labels.
    let is_counted = |id: &str| id.strip_prefix('n').is_some_and(|number| number.parse::<usize>().is_ok());
    drawing.has_made_up_ids = drawing.nodes.iter().all(|node| is_counted(&node.id)) || keys.contains_key("label");
    Ok(drawing)
}

/// The label and the place that yEd gives a node.
fn drawn_by_yed(node: Node) -> Vec<(String, String)> {
    let inside = |tag: &'static str| node.descendants().filter(move |inner| is(inner, tag));
    let label = inside("NodeLabel").find_map(|label| label.text().filter(|text| !text.trim().is_empty()));
    let [x, y] = ["x", "y"].map(|axis| inside("Geometry").find_map(|geometry| geometry.attribute(axis)));
    [("label", label), ("x", x), ("y", y)]
        .into_iter()
        .filter_map(|(name, value)| Some((name.into(), value?.into())))
        .collect()
}
