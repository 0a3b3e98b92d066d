//! The types that a row's field may have, and how each is seen as a column.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::texts::Texts;
use crate::verdict::Verdict;
use crate::{Origin, Reason};

/// What one row holds in one column: a value for all its lines, or one for each.
#[derive(Debug, Clone, PartialEq)]
pub enum Values<'a> {
    /// Undefined.
    Empty,
    /// A number other than NaN.
    Number(f64),
    /// `true` or `false`.
    Flag(bool),
    /// Text.
    Text(Cow<'a, str>),
    /// A number for each line, with NaN where it is undefined.
    Numbers(&'a [f64]),
    /// Text for each line.
    Texts(&'a Texts),
}

impl Values<'_> {
    /// A single value as text. A list has none.
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Number(value) => value.to_string().into(),
            Self::Flag(flag) => flag.to_string().into(),
            Self::Text(text) => Cow::from(&**text),
            Self::Empty | Self::Numbers(_) | Self::Texts(_) => "".into(),
        }
    }
}

/// Columns of numbers whose names only the experiment decides, such as one for each tap.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Named(pub Vec<(String, Vec<f64>)>);

impl Named {
    /// The columns `stem1`, `stem2` and so on.
    pub(crate) fn numbered(stem: &str, columns: impl Iterator<Item = Vec<f64>>) -> Self {
        Self((1..).zip(columns).map(|(number, values)| (format!("{stem}{number}"), values)).collect())
    }

    /// Adds a cell of a file to the column of that name.
    pub(crate) fn read_into(&mut self, name: &str, text: &str) -> Option<()> {
        let place = self.0.iter().position(|column| column.0 == name).unwrap_or_else(|| {
            self.0.push((name.into(), Vec::new()));
            self.0.len() - 1
        });
        self.0[place].1.read(text)
    }

    /// The column of that name.
    pub fn get(&self, name: &str) -> Option<&[f64]> {
        self.0.iter().find(|column| column.0 == name).map(|column| &column.1[..])
    }
}

/// A type that a column can hold.
pub trait Field {
    /// Itself, if it takes the columns of a file that no other field has.
    fn as_named(&mut self) -> Option<&mut Named> {
        None
    }

    fn undefined() -> Self
    where
        Self: Sized;

    fn values(&self) -> Values<'_>;

    /// Takes the text of one cell. A list takes it as its next value. `None` means that the text does not fit.
    fn read(&mut self, text: &str) -> Option<()>;

    /// The length of a list.
    fn length(&self) -> Option<usize> {
        None
    }

    /// Its columns in a file, for a field of this name.
    fn named_values(&self, name: &'static str) -> Vec<(Cow<'_, str>, Values<'_>)> {
        vec![(name.into(), self.values())]
    }
}

fn number(text: &str) -> Option<f64> {
    if text.is_empty() { Some(f64::NAN) } else { text.parse().ok() }
}

impl Field for f64 {
    fn undefined() -> Self {
        f64::NAN
    }

    fn values(&self) -> Values<'_> {
        if self.is_nan() { Values::Empty } else { Values::Number(*self) }
    }

    fn read(&mut self, text: &str) -> Option<()> {
        number(text).map(|value| *self = value)
    }
}

/// A field with one value, which it shows as `$values` and reads with `$read`.
macro_rules! single {
    ($($type:ty, $undefined:expr, |$own:ident| $values:expr, $read:expr;)+) => {$(
        impl Field for $type {
            fn undefined() -> Self {
                $undefined
            }

            fn values(&self) -> Values<'_> {
                let $own = self;
                $values
            }

            fn read(&mut self, text: &str) -> Option<()> {
                let read: fn(&str) -> Option<Self> = $read;
                read(text).map(|value| *self = value)
            }
        }
    )+};
}

single! {
    bool, false, |flag| Values::Flag(*flag), |text| text.parse().ok();
    String, String::new(), |text| Values::Text(text.into()), |text| Some(text.into());
    Origin, Origin::Simulation, |origin| Values::Text(origin.key().into()), Origin::from_key;
    Reason, Reason::Trend, |reason| Values::Text(reason.key().into()), Reason::from_key;
    Verdict, Verdict::Same, |verdict| Values::Text(verdict.key().into()), Verdict::from_key;
}

impl<T: Field> Field for Option<T> {
    fn undefined() -> Self {
        None
    }

    fn values(&self) -> Values<'_> {
        self.as_ref().map_or(Values::Empty, T::values)
    }

    fn read(&mut self, text: &str) -> Option<()> {
        if text.is_empty() { Some(()) } else { self.insert(T::undefined()).read(text) }
    }
}

impl Field for Vec<f64> {
    fn undefined() -> Self {
        Self::new()
    }

    fn values(&self) -> Values<'_> {
        if self.iter().all(|value| value.is_nan()) { Values::Empty } else { Values::Numbers(self) }
    }

    fn read(&mut self, text: &str) -> Option<()> {
        number(text).map(|value| self.push(value))
    }

    fn length(&self) -> Option<usize> {
        Some(self.len())
    }
}

impl Field for Texts {
    fn undefined() -> Self {
        Self::default()
    }

    fn values(&self) -> Values<'_> {
        Values::Texts(self)
    }

    fn read(&mut self, text: &str) -> Option<()> {
        self.push(text);
        Some(())
    }

    fn length(&self) -> Option<usize> {
        Some(self.iter().len())
    }
}

impl Field for Named {
    fn as_named(&mut self) -> Option<&mut Named> {
        Some(self)
    }

    fn undefined() -> Self {
        Self::default()
    }

    fn values(&self) -> Values<'_> {
        Values::Empty
    }

    /// No column of a file has the field's own name.
    fn read(&mut self, _: &str) -> Option<()> {
        None
    }

    fn named_values(&self, _: &'static str) -> Vec<(Cow<'_, str>, Values<'_>)> {
        self.0.iter().map(|(name, values)| (name.into(), Values::Numbers(values))).collect()
    }
}
