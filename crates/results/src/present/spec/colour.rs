//! A colour, as an experiment writes it.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

use difflab_figures::Colour;

use crate::settings;

/// The first eight are those that algorithms get by default, in their order.
const NAMES: [(&str, u32); 12] = [
    ("blue", 0x1676C0),
    ("amber", 0xF2AE2E),
    ("green", 0x24B98E),
    ("orange", 0xD55E00),
    ("sky", 0x7CC6F0),
    ("pink", 0xCC79A7),
    ("wine", 0xA03A6C),
    ("grey", 0x999999),
    ("gray", 0x999999),
    ("red", 0xD62728),
    ("purple", 0x7B4FB0),
    ("black", 0x000000),
];

#[derive(Debug, Clone)]
pub struct WrittenColour {
    written: String,
    pub parts: Colour,
}

impl WrittenColour {
    /// Refuses a key without a value, which is what YAML makes of `color: #1676C0`.
    pub fn read<'a, D: Deserializer<'a>>(tree: D) -> Result<Option<Self>, D::Error> {
        let refusal = |found: &str| {
            let names = NAMES.map(|(name, _)| name).join(", ");
            de::Error::custom(format!("found {found}, expected '#RRGGBB' with its quotes, or one of {names}"))
        };
        let written = match Value::deserialize(tree)? {
            Value::String(written) => written,
            Value::Null => return Err(refusal("nothing")),
            other => return Err(refusal(&format!("`{}`", settings::show(&other)))),
        };
        let named = NAMES.iter().find(|(name, _)| *name == written).map(|(_, code)| *code);
        let [_, red, green, blue] =
            named.or_else(|| code(&written)).ok_or_else(|| refusal(&format!("`{written}`")))?.to_be_bytes();
        Ok(Some(Self { written, parts: [red, green, blue] }))
    }
}

fn code(written: &str) -> Option<u32> {
    let digits = written.strip_prefix('#').filter(|digits| digits.chars().all(|digit| digit.is_ascii_hexdigit()))?;
    let digits = match digits.len() {
        3 => digits.chars().flat_map(|digit| [digit; 2]).collect(),
        6 => digits.to_owned(),
        _ => return None,
    };
    u32::from_str_radix(&digits, 16).ok()
}

impl Serialize for WrittenColour {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.written.serialize(out)
    }
}
