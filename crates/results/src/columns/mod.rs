//! What a column is, and the macro that turns a list of them into a typed row.

mod field;
mod texts;
mod unit;

use std::borrow::Cow;

pub(crate) use field::Field;
pub use field::{Named, Values};
pub use texts::Texts;
pub use unit::Unit;

/// One column of the table whose rows are `R`.
pub struct Column<R> {
    /// What files and experiments call it.
    pub name: &'static str,
    /// What it measures.
    pub unit: Unit,
    pub(crate) label: &'static str,
    /// The last of these heads it on a screen.
    pub(crate) headings: &'static [&'static str],
    pub(crate) field: fn(&R) -> &dyn Field,
    pub(crate) field_mut: fn(&mut R) -> &mut dyn Field,
}

impl<R> Clone for Column<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Column<R> {}

impl<R> PartialEq for Column<R> {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl<R> Column<R> {
    /// What a row holds in it.
    pub fn values(self, row: &R) -> Values<'_> {
        (self.field)(row).values()
    }

    /// That as one number, or NaN.
    pub fn number(self, row: &R) -> f64 {
        if let Values::Number(value) = self.values(row) { value } else { f64::NAN }
    }

    /// That as a list of numbers, or nothing.
    pub fn numbers(self, row: &R) -> &[f64] {
        if let Values::Numbers(values) = self.values(row) { values } else { &[] }
    }

    /// Its label with its unit.
    pub fn axis_label(self) -> String {
        format!("{}{}", self.label, self.unit.in_axis_label())
    }

    pub(crate) fn heading(self) -> &'static str {
        self.headings[self.headings.len() - 1]
    }
}

/// A row of a table. If some of its fields are lists, it stands for a block of as many lines in the file.
pub trait Row: Default + 'static {
    /// The table's file.
    const FILE: &'static str;
    /// Its columns in order.
    const COLUMNS: &'static [Column<Self>];

    /// The point of the sweep, counted from 0.
    fn point(&self) -> usize;
    /// The same, to set it.
    fn point_mut(&mut self) -> &mut usize;

    /// The column of that name.
    fn column(name: &str) -> Option<Column<Self>> {
        Self::COLUMNS.iter().copied().find(|column| column.name == name)
    }

    /// How many lines it takes in the file.
    fn lines(&self) -> usize {
        Self::COLUMNS.iter().filter_map(|column| (column.field)(self).length()).max().unwrap_or(1)
    }

    /// Its values under the names that they have in the file.
    fn named_values(&self) -> Vec<(Cow<'_, str>, Values<'_>)> {
        Self::COLUMNS.iter().flat_map(|column| (column.field)(self).named_values(column.name)).collect()
    }
}

/// Declares a row: a struct with a field for each column, and a [`Column`] of the same name beside each field.
macro_rules! table {
    (
        $(#[$about:meta])* $row:ident in $file:literal {
            $($name:ident: $type:ty, $unit:ident, $label:literal $([$heading:literal])?;)+
        }
    ) => {
        $(#[$about])*
        #[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
        pub struct $row {
            $(#[doc = $label] pub $name: $type,)+
            /// The point of the sweep, counted from 0.
            pub point: usize,
        }

        impl Default for $row {
            /// A row in which nothing is defined.
            fn default() -> Self {
                Self { $($name: $crate::columns::Field::undefined(),)+ point: 0 }
            }
        }

        impl PartialEq for $row {
            /// Undefined numbers equal each other, unless they are in a list.
            fn eq(&self, other: &Self) -> bool {
                use $crate::columns::Row;
                self.point == other.point && self.named_values() == other.named_values()
            }
        }

        #[expect(non_upper_case_globals, reason = "a column is spelt as its field is")]
        impl $row {
            $(
                #[doc = $label]
                pub const $name: $crate::columns::Column<Self> = $crate::columns::Column {
                    name: stringify!($name),
                    unit: $crate::columns::Unit::$unit,
                    label: $label,
                    headings: &[$label $(, $heading)?],
                    field: |row| &row.$name,
                    field_mut: |row| &mut row.$name,
                };
            )+
        }

        impl $crate::columns::Row for $row {
            const FILE: &'static str = $file;
            const COLUMNS: &'static [$crate::columns::Column<Self>] = &[$(Self::$name),+];

            fn point(&self) -> usize {
                self.point
            }

            fn point_mut(&mut self) -> &mut usize {
                &mut self.point
            }
        }
    };
}
pub(crate) use table;
