//! Typed settings from a tree, with errors worded for someone who does not know Rust's types.

use std::fmt::Display;

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer, StrDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, Expected, IntoDeserializer, Unexpected, Visitor};
use serde_json::Value;

use crate::Error;

impl Error {
    /// Reads typed settings from a tree.
    pub fn read<T: DeserializeOwned>(tree: &Value) -> Result<T, Self> {
        Self::read_beside(tree, &[])
    }

    /// The same, from a map from which the caller has taken the keys `others`. An unknown key's error lists them too.
    pub fn read_beside<T: DeserializeOwned>(tree: &Value, others: &[&str]) -> Result<T, Self> {
        serde_path_to_error::deserialize(Tree(tree)).map_err(|error| {
            let (key, is_top) = (error.path().to_string(), error.path().iter().count() == 1);
            let message = match error.into_inner() {
                Mismatch::UnknownKey(found, known) => {
                    let others = others.iter().filter(|_| is_top);
                    format!("unknown key `{found}`, {}", one_of(&others.chain(known).copied().collect::<Vec<_>>()))
                }
                Mismatch::Other(message) => message,
            };
            Self::new(key.trim_matches('.'), message)
        })
    }
}

#[derive(Debug, thiserror::Error)]
enum Mismatch {
    #[error("unknown key `{}`, {}", .0, one_of(.1))]
    UnknownKey(String, &'static [&'static str]),
    #[error("{0}")]
    Other(String),
}

fn one_of(names: &[&str]) -> String {
    match names {
        [] => "there are no keys".into(),
        [only] => format!("expected `{only}`"),
        [first, second] => format!("expected `{first}` or `{second}`"),
        _ => format!("expected one of `{}`", names.join("`, `")),
    }
}

impl de::Error for Mismatch {
    fn custom<T: Display>(message: T) -> Self {
        Self::Other(message.to_string())
    }

    fn invalid_type(found: Unexpected, expected: &dyn Expected) -> Self {
        Self::Other(match found {
            Unexpected::UnitVariant => {
                "this choice needs its settings, as `name: value` or `name: {key: value}`".into()
            }
            _ => format!("found {found}, expected {expected}"),
        })
    }

    fn invalid_value(found: Unexpected, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn unknown_variant(found: &str, known: &'static [&'static str]) -> Self {
        Self::Other(format!("unknown choice `{found}`, {}", one_of(known)))
    }

    fn unknown_field(found: &str, known: &'static [&'static str]) -> Self {
        Self::UnknownKey(found.into(), known)
    }

    fn missing_field(key: &'static str) -> Self {
        Self::Other(format!("missing key `{key}`"))
    }
}

#[derive(Clone, Copy)]
struct Tree<'a>(&'a Value);

impl<'a> Tree<'a> {
    /// Goes on only if the tree `is_right`.
    fn expect<V: Visitor<'a>>(self, is_right: bool, words: &str, visitor: V) -> Result<V::Value, Mismatch> {
        if is_right { self.deserialize_any(visitor) } else { Err(self.is_not(words)) }
    }

    fn is_not(self, expected: &str) -> Mismatch {
        let found = match self.0 {
            Value::Null => "nothing".into(),
            Value::Array(_) => "a list".into(),
            Value::Object(_) => "`key: value` pairs".into(),
            Value::String(text) => format!("the text {text:?}"),
            plain => format!("`{plain}`"),
        };
        Mismatch::Other(format!("found {found}, expected {expected}"))
    }
}

impl<'a> IntoDeserializer<'a, Mismatch> for Tree<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// Methods that check the kind of value first, so that they can name what is expected.
macro_rules! expecting {
    ($($($method:ident)+ => $is_right:ident, $words:literal;)+) => {$($(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mismatch> {
            self.expect(self.0.$is_right(), $words, visitor)
        }
    )+)+};
}

impl<'a> Deserializer<'a> for Tree<'a> {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.0 {
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(count), _) => visitor.visit_u64(count),
                (_, Some(whole)) => visitor.visit_i64(whole),
                _ => visitor.visit_f64(number.as_f64().unwrap_or(f64::NAN)),
            },
            Value::String(text) => visitor.visit_borrowed_str(text),
            Value::Array(items) => SeqDeserializer::new(items.iter().map(Tree)).deserialize_any(visitor),
            Value::Object(map) => MapDeserializer::new(map.iter().map(|(key, value)| (key.as_str(), Tree(value))))
                .deserialize_any(visitor),
        }
    }

    expecting! {
        deserialize_f32 deserialize_f64 => is_number, "a number";
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 => is_u64, "a whole number, 0 or more";
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 => is_i64, "a whole number";
        deserialize_bool => is_boolean, "true or false";
        deserialize_str deserialize_string => is_string, "text";
        deserialize_seq => is_array, "a list";
        deserialize_map => is_object, "`key: value` pairs";
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_tuple<V: Visitor<'a>>(self, length: usize, visitor: V) -> Result<V::Value, Mismatch> {
        let is_right = self.0.as_array().is_some_and(|items| items.len() == length);
        self.expect(is_right, &format!("a list of {length}"), visitor)
    }

    fn deserialize_struct<V: Visitor<'a>>(self, _: &str, keys: &[&str], visitor: V) -> Result<V::Value, Mismatch> {
        let has_every_value_in_order = self.0.as_array().is_some_and(|items| items.len() <= keys.len());
        self.expect(self.0.is_object() || has_every_value_in_order, "`key: value` pairs", visitor)
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, choices: &[&str], visitor: V) -> Result<V::Value, Mismatch> {
        match self.0 {
            Value::String(name) => visitor.visit_enum(StrDeserializer::new(name)),
            Value::Object(map) if map.len() == 1 => {
                let entries = MapDeserializer::new(map.iter().map(|(key, value)| (key.as_str(), Tree(value))));
                visitor.visit_enum(MapAccessDeserializer::new(entries))
            }
            _ => Err(self.is_not(&format!("exactly one of `{}`", choices.join("`, `")))),
        }
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        i128 u128 char bytes byte_buf unit unit_struct tuple_struct identifier ignored_any
    }
}
