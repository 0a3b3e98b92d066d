//! Graphs in GML, which is keys with values, of which some are lists in brackets.

use logos::Logos;

use super::graph::{Drawing, Edge, Node};

#[derive(Logos, Clone, Copy, PartialEq)]
#[logos(skip r"\s+")]
#[logos(skip(r"#[^\n]*", allow_greedy = true))]
enum Token {
    #[token("[")]
    Open,
    #[token("]")]
    Close,
    #[regex(r#""[^"]*""#)]
    #[regex(r##"[^\s\[\]"#]+"##)]
    Word,
}

/// A few keys, such as `Creator`, may stand before the graph.
pub(super) fn claims(text: &str) -> bool {
    let tokens: Vec<_> = Token::lexer(text).spanned().take(16).collect();
    tokens.chunks_exact(2).any(|pair| &text[pair[0].1.clone()] == "graph" && pair[1].0 == Ok(Token::Open))
}

pub(super) fn read(text: &str) -> Result<Drawing, String> {
    let mut drawing = Drawing { has_made_up_ids: true, ..Drawing::default() };
    let (mut tokens, mut path, mut own) =
        (Token::lexer(text).spanned(), Vec::<&str>::new(), Vec::<(String, String)>::new());
    let is_from_yed = text.contains("\"yFiles\"");
    let (mut is_directed, mut graphs, mut line, mut counted) = (false, 0, 1, 0);
    while let Some((token, span)) = tokens.next() {
        (line, counted) = (line + text[counted..span.start].matches('\n').count(), span.start);
        let damaged = || format!("line {line}: this is not well-formed GML");
        if token == Ok(Token::Close) {
            let attribute = |name: &str| own.iter().find(|(key, _)| key == name).map(|(_, value)| value.clone());
            let required = |name: &str| attribute(name).ok_or_else(|| format!("line {line}: this has no `{name}`"));
            match path[..] {
                ["graph", "node"] => {
                    drawing.nodes.push(Node { id: required("id")?, attributes: std::mem::take(&mut own) })
                }
                ["graph", "edge"] => {
                    let (ends, weight) =
                        ([required("source")?, required("target")?], attribute("weight").and_then(|x| x.parse().ok()));
                    // yEd calls every graph directed, and draws an arrow where it means one.
                    let is_drawn_plain =
                        is_from_yed && attribute("targetarrow").is_some() == attribute("sourcearrow").is_some();
                    drawing.edges.push(Edge { line, ends, is_directed: !is_drawn_plain, weight });
                    own.clear();
                }
                _ => {}
            }
            path.pop().ok_or_else(damaged)?;
            continue;
        }
        let (key, (value, place)) =
            (&text[span], tokens.next().filter(|_| token == Ok(Token::Word)).ok_or_else(damaged)?);
        match (value, &path[..]) {
            (Ok(Token::Open), _) => {
                graphs += usize::from(key == "graph");
                path.push(key);
            }
            (Ok(Token::Word), ["graph"]) if key == "directed" => is_directed = &text[place] == "1",
            (Ok(Token::Word), ["graph", "node" | "edge"] | ["graph", "node" | "edge", "graphics"]) => {
                own.push((key.to_lowercase(), unescaped(text[place].trim_matches('"'))));
            }
            (Ok(Token::Word), _) => {}
            _ => return Err(damaged()),
        }
    }
    if !path.is_empty() || graphs != 1 {
        return Err("expected one whole GML graph; this is cut short, or holds several".into());
    }
    drawing.edges.iter_mut().for_each(|edge| edge.is_directed &= is_directed);
    Ok(drawing)
}

/// GML writes `&`, `"` and all that is not ASCII as HTML does.
fn unescaped(text: &str) -> String {
    html_escape::decode_html_entities(text).into_owned()
}
