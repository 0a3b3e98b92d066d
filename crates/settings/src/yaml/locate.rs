//! Where a value stands in YAML text.
//!
//! The parser tells a place only with an error, so the search raises one when it reaches the value.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

/// A piece of text as a YAML file writes it, with its quotes, escapes and indentation.
pub struct Written<'a> {
    yaml: &'a str,
    start: usize,
    value: &'a str,
}

impl<'a> Written<'a> {
    /// Finds the text `value` under a `path` of keys and list positions. `None` if the file has something else there.
    pub fn find(yaml: &'a str, path: &[&str], value: &'a str) -> Option<Self> {
        let is_found = Cell::new(false);
        let search = Search { path, value, is_found: &is_found };
        let place = search.deserialize(serde_yaml::Deserializer::from_str(yaml)).err()?.location()?;
        let line_start: usize = yaml.split_inclusive('\n').take(place.line() - 1).map(str::len).sum();
        let mut start = line_start + yaml[line_start..].char_indices().nth(place.column() - 1)?.0;
        if yaml[start..].starts_with('&') {
            let after_anchor = yaml[start..].trim_start_matches(|c: char| !c.is_whitespace()).trim_start();
            start = yaml.len() - after_anchor.len();
        }
        is_found.get().then_some(Self { yaml, start, value })
    }

    /// Whether it is written after `>`, which joins its lines.
    pub fn is_folded(&self) -> bool {
        self.yaml[self.start..].starts_with('>')
    }

    /// The byte of the file that holds the byte `offset` of the value.
    pub fn place_of(&self, offset: usize) -> usize {
        let written = &self.yaml[self.start..];
        let opening = match written.chars().next() {
            Some('|' | '>') => written.find('\n').unwrap_or(written.len()),
            Some('"' | '\'') => 1,
            _ => 0,
        };
        // Every visible character of the value stands in the file, in order, whatever lies between them.
        let mut place = self.start + opening;
        for (at, character) in self.value.char_indices().filter(|(_, character)| !character.is_whitespace()) {
            let Some(gap) = self.next(place, character) else { break };
            if at >= offset {
                return place + gap;
            }
            place += gap + character.len_utf8();
        }
        place
    }

    /// How far from `place` the next `character` is. Between double quotes, the `n` of `\n` is none.
    fn next(&self, place: usize, character: char) -> Option<usize> {
        let has_escapes = self.yaml[self.start..].starts_with('"');
        let is_escape = |at: usize| has_escapes && character.is_alphabetic() && self.yaml[..place + at].ends_with('\\');
        self.yaml[place..].match_indices(character).map(|(at, _)| at).find(|&at| !is_escape(at))
    }
}

#[derive(Clone, Copy)]
struct Search<'a> {
    path: &'a [&'a str],
    value: &'a str,
    is_found: &'a Cell<bool>,
}

impl Search<'_> {
    /// The rest of the search, if it goes on under `key`.
    fn under(self, key: &str) -> Option<Self> {
        self.path.split_first().filter(|(first, _)| **first == key).map(|(_, path)| Self { path, ..self })
    }
}

impl<'de> DeserializeSeed<'de> for Search<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        value.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Search<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("text")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.is_found.set(self.path.is_empty() && text == self.value);
        if self.is_found.get() { Err(E::custom("here")) } else { Ok(()) }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        for position in 0_usize.. {
            let item = match self.under(&position.to_string()) {
                Some(rest) => items.next_element_seed(rest)?,
                None => items.next_element::<IgnoredAny>()?.map(drop),
            };
            if item.is_none() {
                break;
            }
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while let Some(key) = entries.next_key::<String>()? {
            match if key == "<<" { Some(self) } else { self.under(&key) } {
                Some(rest) => entries.next_value_seed(rest)?,
                None => drop(entries.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::parse;

    #[test]
    fn a_character_is_found_however_its_text_is_written() {
        for yaml in [
            "# é\nrule:\n  body: | # n\n    μ = 1\n\n    n @ 2\n",
            "rule:\r\n  body: |\r\n    μ = 1\r\n    n @ 2\r\n",
            "rule: {title: é, body: \"μ = 1\\nn @ 2\"}",
            "rule:\n  body: 'μ'' = 1\n    n @ 2'",
            "x-text: &text |\n  n @ 2\nrule: {body: *text}",
            "x-base: &base\n  body: n @ 2\nrule: {<<: *base}",
        ] {
            let tree = parse(yaml, &serde_json::Value::Null).unwrap();
            let value = tree["rule"]["body"].as_str().unwrap();
            let written = Written::find(yaml, &["rule", "body"], value).unwrap();
            assert_eq!(written.place_of(value.find("n @").unwrap()), yaml.find("n @").unwrap(), "{yaml}");
            assert!(Written::find(yaml, &["rule", "body"], "other").is_none());
        }
    }
}
