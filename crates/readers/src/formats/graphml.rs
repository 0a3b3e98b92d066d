//! Networks from GraphML.

use std::collections::HashSet;

use roxmltree::{Document, Node, ParsingOptions};

use difflab_topology::{Graph, Network, NodeOrder};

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

/// Reads a GraphML document. Nodes are named by their ids, and placed by their attributes `x` and `y`, or
/// `Longitude` and `Latitude`, if every node has them.
pub fn read(text: &str) -> Result<Network, String> {
    check_markup(text)?;
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text.trim_start(), options)
        .map_err(|error| format!("this is not well-formed XML: {error}"))?;
    let elements = |name: &'static str| document.descendants().filter(move |node| node.tag_name().name() == name);
    if let Some(extra) = elements("graph").nth(1).or_else(|| elements("hyperedge").next()) {
        return Err(at(extra, "only one plain graph can be read, without nested graphs or hyperedges"));
    }

    let ids: Vec<&str> = elements("node").map(|node| attribute(node, "id")).collect::<Result<_, _>>()?;
    let labels = NodeOrder::of(ids.iter().copied()).map_err(|error| error.0)?;
    let end = |edge: Node, name: &str| {
        let id = attribute(edge, name)?;
        labels.place(id).ok_or_else(|| at(edge, &format!("no <node> has the id {id}")))
    };
    let edges: Vec<(usize, usize)> =
        elements("edge").map(|edge| Ok((end(edge, "source")?, end(edge, "target")?))).collect::<Result<_, String>>()?;

    let by_default = elements("graph").any(|graph| graph.attribute("edgedefault") == Some("directed"));
    let present: HashSet<_> = edges.iter().collect();
    for (edge, &(source, target)) in elements("edge").zip(&edges) {
        let directed = edge.attribute("directed").map_or(by_default, |value| value == "true");
        if directed && !present.contains(&(target, source)) {
            let advice = "links carry data both ways, so add its reverse or set edgedefault=\"undirected\"";
            return Err(at(edge, &format!("this edge is one-way; {advice}")));
        }
    }

    let key = |name: &str| {
        let named = |key: &Node| key.attribute("attr.name").is_some_and(|found| found.eq_ignore_ascii_case(name));
        elements("key").filter(|key| key.attribute("for") != Some("edge")).find(named)?.attribute("id")
    };
    let positions = [["x", "y"], ["longitude", "latitude"]].into_iter().find_map(|[x, y]| {
        let (x, y) = (key(x)?, key(y)?);
        let mut positions = vec![[0.0; 2]; ids.len()];
        for (node, id) in elements("node").zip(&ids) {
            positions[labels.place(id)?] = [number(node, x)?, number(node, y)?];
        }
        Some(positions)
    });
    let graph = Graph::from_edges(ids.len(), edges).map_err(|error| error.0)?;
    Ok(Network { graph, labels: labels.into_labels(), positions })
}

fn at(node: Node, message: &str) -> String {
    format!("line {}: {message}", node.document().text_pos_at(node.range().start).row)
}

fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Result<&'a str, String> {
    node.attribute(name).ok_or_else(|| at(node, &format!("<{}> has no `{name}`", node.tag_name().name())))
}

fn number(node: Node, key: &str) -> Option<f64> {
    let data = node.children().find(|child| child.attribute("key") == Some(key))?;
    data.text()?.trim().parse().ok().filter(|value: &f64| value.is_finite())
}
