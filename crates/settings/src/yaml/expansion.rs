//! How large YAML becomes once its aliases are written out, found without writing them out.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde_json::Value;

use crate::Error;

/// What an experiment may grow to through its aliases.
const EXPANDED_BYTES: usize = 16 << 20;
/// What each key, value, list and map counts for, beside the bytes of its text.
const VALUE_BYTES: usize = 8;
/// A file may always count for this many times its length, which covers `1,1,1` written in full.
const PLAIN_FACTOR: usize = 5;
/// A number is parsed again at each alias, and its length is hidden from the count.
const DIGITS: usize = 400;

/// Refuses a `text`, which `parser` reads, whose aliases would take the experiment `beside` past the limit.
pub fn check<'a>(text: &str, parser: impl Deserializer<'a>, beside: &Value) -> Result<(), Error> {
    if !(text.contains('&') && text.contains('*')) {
        return Ok(());
    }
    if text.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() > DIGITS) {
        return Err(Error::new("", format!("found a number of more than {DIGITS} digits; 17 are enough")));
    }
    let left = Cell::new(Some(EXPANDED_BYTES));
    // Counting stops at an error, which is either the end of the budget or one that the real parse will report.
    let _ = Budget(&left).deserialize(beside);
    left.set(left.get().max(Some(PLAIN_FACTOR * text.len())));
    let _ = Budget(&left).deserialize(parser);
    if left.get().is_none() {
        let (limit, advice) = (EXPANDED_BYTES >> 20, "put long lists in files, and name those with `file`");
        return Err(Error::new("", format!("its aliases expand to more than the limit of {limit} MiB; {advice}")));
    }
    Ok(())
}

/// Walks over values and keeps none. It holds the bytes that are left, or `None` once they are overdrawn.
#[derive(Clone, Copy)]
struct Budget<'a>(&'a Cell<Option<usize>>);

impl Budget<'_> {
    fn spend<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        self.0.set(self.0.get().and_then(|left| left.checked_sub(bytes)));
        self.0.get().map(drop).ok_or_else(|| E::custom("too large"))
    }
}

impl<'de> DeserializeSeed<'de> for Budget<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        self.spend(VALUE_BYTES)?;
        value.deserialize_any(self)
    }
}

/// Accepts the kinds of value that hold no text.
macro_rules! without_text {
    ($($method:ident($($kind:ty)?)),*) => {
        $(fn $method<E>(self $(, _: $kind)?) -> Result<(), E> {
            Ok(())
        })*
    };
}

impl<'de> Visitor<'de> for Budget<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("any value")
    }

    without_text!(visit_unit(), visit_none(), visit_bool(bool), visit_f64(f64));
    without_text!(visit_i64(i64), visit_u64(u64), visit_i128(i128), visit_u128(u128));

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.spend(text.len())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while entries.next_entry_seed(self, self)?.is_some() {}
        Ok(())
    }

    /// A value with a tag.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<(), A::Error> {
        let ((), value) = tagged.variant_seed(self)?;
        value.newtype_variant_seed(self)
    }
}
